#include "tiles/pair_search.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace scree {
namespace {

/// Bodies on one level differ in reach by no more than this.
constexpr float level_ratio = 1.6F;

/// Cells are shorter along x, where a search reads a run of them at once.
constexpr float cuts_along_x = 3;

void size_cells(PairSearch::Level& level) {
  const double most_cells = 8.0 * level.bodies + 64;
  for (float width = 2 * level.largest_reach;; width *= 1.25F) {
    double total = 1;
    for (int axis = 0; axis < 3; ++axis) {
      level.cells_per_length[axis] = (axis == 0 ? cuts_along_x : 1) / width;
      const double count = std::floor((level.high[axis] - level.low[axis]) * level.cells_per_length[axis]);
      // One cell more than the empty sides need, in case rounding carries the last body over.
      level.cells[axis] = static_cast<std::int32_t>(std::min(count, most_cells)) + (axis == 0 ? 1 : 4);
      total *= level.cells[axis];
    }
    if (total <= most_cells) {
      return;
    }
  }
}

}  // namespace

inline void PairSearch::Extent::include(const Ball& ball) {
#pragma GCC unroll 1
  for (std::size_t i = 0; i < ball.size(); ++i) {
    low[i] = std::min(low[i], ball[i]);
    high[i] = std::max(high[i], ball[i]);
  }
  ++bodies;
}

void PairSearch::gather_balls(std::span<const Arrival> arrivals, const Vec3& centre, const Lattice& lattice) {
  const bool periodic = lattice.is_periodic();
  for (std::size_t i = 0; i < arrivals.size(); ++i) {
    prefetch(arrivals[std::min(i + 2 * lookahead, arrivals.size() - 1)].body);
    const Body& body = *arrivals[i].body;
    ids_[i] = body.id;
    const Vec3 at =
        (periodic ? body.anchor + lattice.shift_of(arrivals[i].holding.image) : body.anchor) - centre;
    balls_[i] = {static_cast<float>(at.x), static_cast<float>(at.y), static_cast<float>(at.z),
                 static_cast<float>(body.reach)};
  }
}

// With several levels, leaves each body's in cells_.
void PairSearch::choose_levels() {
  Extent whole;
  for (const Ball& ball : balls_) {
    whole.include(ball);
  }
  const float finest_limit = level_ratio * whole.low[3];
  std::vector<Extent> extents{whole};
  if (whole.high[3] > finest_limit) {
    extents.clear();
    for (std::size_t i = 0; i < balls_.size(); ++i) {
      std::uint32_t level = 0;
      for (float limit = finest_limit; balls_[i][3] > limit; limit *= level_ratio) {
        ++level;
      }
      cells_[i] = level;
      extents.resize(std::max<std::size_t>(extents.size(), level + 1));
      extents[level].include(balls_[i]);
    }
  }

  grid_.levels.assign(extents.size(), {});
  std::uint32_t cells = 0;
  for (std::size_t coarsest = extents.size(); coarsest > 0; --coarsest) {
    if (const auto& [low, high, bodies] = extents[coarsest - 1]; bodies > 0) {
      Level& level = grid_.levels[coarsest - 1];
      level = {.low = {low[0], low[1], low[2]},
               .high = {high[0], high[1], high[2]},
               .largest_reach = high[3],
               .bodies = bodies,
               .first_cell = cells};
      size_cells(level);
      cells = level.row_start(0, level.cells[2]);
    }
  }
  grid_.cell_starts.assign(cells + 2, 0);
}

void PairSearch::find_cells() {
  const auto cell_of = [](const Level& level, const Ball& at) {
    return level.row_start(level.cell_along(1, at[1]), level.cell_along(2, at[2])) +
           level.cell_along(0, at[0]);
  };
  if (grid_.levels.size() == 1) {
    std::ranges::transform(balls_, cells_.begin(),
                           [&, only = grid_.levels.front()](const Ball& at) { return cell_of(only, at); });
  } else {
    std::ranges::transform(balls_, cells_, cells_.begin(), [&](const Ball& at, std::uint32_t level) {
      return cell_of(grid_.levels[level], at);
    });
  }
}

std::span<const std::uint32_t> PairSearch::sort(std::span<const Arrival> arrivals, const Vec3& centre,
                                                const Lattice& lattice) {
  const std::size_t count = arrivals.size();
  balls_.resize(count);
  ids_.resize(count);
  cells_.resize(count);
  order_.resize(count);
  gather_balls(arrivals, centre, lattice);
  choose_levels();
  find_cells();

  // A counting sort. Counts go two places on, so that placing the bodies leaves each cell's start.
  Buffer<std::uint32_t>& starts = grid_.cell_starts;
  for (const std::uint32_t cell : cells_) {
    ++starts[cell + 2];
  }
  std::uint32_t total = 0;
  for (std::uint32_t& start : starts) {
    start = total += start;
  }
  for (std::uint32_t i = 0; i < count; ++i) {
    order_[starts[cells_[i] + 1]++] = i;
  }
  const auto identity = [&](std::uint32_t i) { return std::tie(ids_[i], arrivals[i].holding.image); };
  // Most bodies are alone in their cells, and listing the others first saves guessing at each.
  crowded_.resize(count + 1);
  std::size_t crowded = 0;
  for (std::uint32_t place = 1; place < count; ++place) {
    crowded_[crowded] = place;
    crowded += cells_[order_[place]] == cells_[order_[place - 1]] ? 1 : 0;
  }
  for (const std::size_t place : std::span(crowded_).first(crowded)) {
    const std::uint32_t moving = order_[place];
    std::size_t to = place;
    for (const std::size_t start = starts[cells_[moving]];
         to > start && identity(moving) < identity(order_[to - 1]); --to) {
      order_[to] = order_[to - 1];
    }
    order_[to] = moving;
  }
  std::erase_if(grid_.levels, [](const Level& level) { return level.bodies == 0; });
  std::reverse(grid_.levels.begin(), grid_.levels.end());

  // The kernel reads whole vectors, past the last body too.
  const std::size_t padded = count + PairList::padding;
  const auto pad = [&](auto& values) {
    values.resize(count);
    values.resize(padded, 0);
  };
  std::for_each(grid_.anchors.begin(), grid_.anchors.end(), pad);
  pad(grid_.reaches);
  pad(grid_.claims);
  for (std::size_t place = 0; place < count; ++place) {
    const Ball ball = balls_[order_[place]];
    for (int axis = 0; axis < 3; ++axis) {
      grid_.anchors[axis][place] = ball[axis];
    }
    grid_.reaches[place] = ball[3];
    grid_.claims[place] = arrivals[order_[place]].holding.claims;
  }
  found_.starts.resize(count + 1);
  return order_;
}

void PairSearch::find_pairs(PairList& pairs, std::span<const Arrival> upcoming) {
  const std::size_t count = scan_grid(grid_, found_, upcoming);
  const std::size_t padded = (count + PairList::padding - 1) / PairList::padding * PairList::padding;
  pairs.second.clear();
  resize_tightly(pairs.second, padded);
  std::fill(std::copy_n(found_.second.begin(), count, pairs.second.begin()), pairs.second.end(), 0);
  // Each body writes whole stretches, and the next overwrites what was too much.
  pairs.first.clear();
  resize_tightly(pairs.first, padded + PairList::padding);
  for (std::uint32_t body = 0; body + 1 < found_.starts.size(); ++body) {
    std::uint32_t start = found_.starts[body];
    do {
      std::fill_n(pairs.first.data() + start, PairList::padding, body);
    } while ((start += PairList::padding) < found_.starts[body + 1]);
  }
  pairs.first.resize(count);
  pairs.first.resize(padded, 0);
  pairs.impulses.clear();
  resize_tightly(pairs.impulses, count);
  std::fill_n(reinterpret_cast<float*>(pairs.impulses.data()), 3 * count, 0.0F);
}

}  // namespace scree
