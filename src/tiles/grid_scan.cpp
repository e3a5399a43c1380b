#include "core/upcoming.hpp"
#include "tiles/pair_search.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tiles/grid_scan.cpp"
#include <hwy/foreach_target.h>

#include "tiles/lane_lists-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {
namespace {

static_assert(PairList::padding >= widest_vector);

using Level = PairSearch::Level;

constexpr auto lanes = static_cast<std::uint32_t>(hn::MaxLanes(IndexTag()));

/// Bodies go through the stages this many at a time.
constexpr std::uint32_t bodies_at_once = 32;

/// One body against a vector of the sorted bodies from `start` on, as far as they lie before `end`.
struct Look {
  std::uint32_t body;
  std::uint32_t start;
  std::uint32_t end;
};

/// Listing the looks first keeps the branches on the lengths of rows out of the long chains of the tests.
HWY_INLINE Look* add_looks(Look* looks, std::uint32_t body, std::uint32_t start, std::uint32_t end) {
  *looks++ = {body, start, end};
  if constexpr (lanes < widest_vector) {
    start += lanes;
    *looks = {body, start, end};
    looks += start < end ? 1 : 0;
  }
  while (HWY_UNLIKELY((start += lanes) < end)) {
    *looks++ = {body, start, end};
  }
  return looks;
}

/// Where some consecutive bodies look in their own level.
struct Windows {
  std::array<std::uint32_t, bodies_at_once> left;  ///< Cells of the body's own row.
  std::array<std::uint32_t, bodies_at_once> right;

  HWY_INLINE Windows(const PairSearch::Grid& grid, const Level level, std::size_t first, std::size_t count) {
    const auto& [x, y, z] = grid.anchors;
    for (std::size_t i = 0, body = first; i < count; ++i, ++body) {
      const float range = grid.reaches[body] + level.largest_reach;
      const std::uint32_t row = level.row_start(level.cell_along(1, y[body]), level.cell_along(2, z[body]));
      left[i] = row + level.cell_along(0, x[body] - range);
      right[i] = row + level.cell_along(0, x[body] + range) + 1;
    }
  }
};

/// Half of the neighbouring rows: the other half finds this body.
HWY_INLINE Look* look_in_own_level(Look* looks, const Level& level, std::uint32_t body,
                                   const std::uint32_t* left, const std::uint32_t* right) {
  const std::ptrdiff_t next_row = level.cells[0];
  const std::ptrdiff_t next_layer = next_row * level.cells[1];
  looks = add_looks(looks, body, body + 1, right[0]);
  looks = add_looks(looks, body, left[next_row], right[next_row]);
  looks = add_looks(looks, body, left[next_layer - next_row], right[next_layer - next_row]);
  looks = add_looks(looks, body, left[next_layer], right[next_layer]);
  return add_looks(looks, body, left[next_layer + next_row], right[next_layer + next_row]);
}

HWY_NOINLINE Look* look_in_finer_level(Look* looks, const PairSearch::Grid& grid, const Level& level,
                                       std::uint32_t body) {
  const float range = grid.reaches[body] + level.largest_reach;
  std::array<std::int32_t, 3> low{};
  std::array<std::int32_t, 3> high{};
  for (int axis = 0; axis < 3; ++axis) {
    low[axis] = level.cell_along(axis, grid.anchors[axis][body] - range);
    high[axis] = level.cell_along(axis, grid.anchors[axis][body] + range);
  }
  for (std::int32_t z = low[2]; z <= high[2]; ++z) {
    for (std::int32_t y = low[1]; y <= high[1]; ++y) {
      const std::uint32_t* row = grid.cell_starts.data() + level.row_start(y, z);
      looks = row[low[0]] < row[high[0] + 1] ? add_looks(looks, body, row[low[0]], row[high[0] + 1]) : looks;
    }
  }
  return looks;
}

/// Appends what the looks find to the `count` pairs so far, and returns the new count.
HWY_NOINLINE std::size_t take_looks(const PairSearch::Grid& grid, std::span<const Look> looks,
                                    std::size_t count, PairSearch::Found& found,
                                    std::span<const Arrival> upcoming) {
  if (const std::size_t needed = count + looks.size() * lanes + PairList::padding;
      needed > found.second.size()) {
    found.second.resize(2 * needed);
  }
  const IndexTag integers;
  const hn::RebindToFloat<IndexTag> floats;
  const float* x = grid.anchors[0].data();
  const float* y = grid.anchors[1].data();
  const float* z = grid.anchors[2].data();
  const float* reaches = grid.reaches.data();
  const auto* claims = reinterpret_cast<const std::int32_t*>(grid.claims.data());
  std::uint32_t* seconds = found.second.data();
  std::uint32_t* ends = found.starts.data() + 1;
  std::uint32_t fetched = Arrival::none;
  for (const auto [body, start, end] : looks) {
    const auto dx = hn::LoadU(floats, x + start) - hn::Set(floats, x[body]);
    const auto dy = hn::LoadU(floats, y + start) - hn::Set(floats, y[body]);
    const auto dz = hn::LoadU(floats, z + start) - hn::Set(floats, z[body]);
    const auto reach = hn::LoadU(floats, reaches + start) + hn::Set(floats, reaches[body]);
    const auto near = hn::RebindMask(integers, dx * dx + dy * dy + dz * dz < reach * reach);
    const auto owned = hn::Or(hn::LoadU(integers, claims + start), hn::Set(integers, claims[body])) ==
                       hn::Set(integers, Holding::owned_pair);
    const auto in_row = hn::Iota(integers, 0) < hn::Set(integers, static_cast<std::int32_t>(end - start));
    count += list_lanes(hn::And(hn::And(owned, in_row), near), start, seconds + count);
    ends[body] = count;
    if (body != fetched && body < upcoming.size()) {
      Upcoming(std::span(upcoming[body].body, 1)).fetch(3);
      fetched = body;
    }
  }
  return count;
}

}  // namespace

std::size_t scan_grid_on_target(const PairSearch::Grid& grid, PairSearch::Found& found,
                                std::span<const Arrival> upcoming) {
  // A body sees each other at most once, and each of its rows in a finer level holds one at least.
  const std::size_t most_of_a_body = grid.claims.size();
  constexpr std::size_t enough = 8 * bodies_at_once;
  Buffer<Look> room(enough + most_of_a_body);
  Look* looks = room.data();
  std::size_t count = 0;
  found.starts[0] = 0;
  std::uint32_t body = 0;
  for (std::size_t own = 0; own < grid.levels.size(); ++own) {
    const Level level = grid.levels[own];
    const auto finer_levels = std::span(grid.levels).subspan(own + 1);
    const std::uint32_t* cell_starts = grid.cell_starts.data();
    for (const std::uint32_t end = body + level.bodies; body < end;) {
      const std::uint32_t taken = std::min(bodies_at_once, end - body);
      const Windows windows(grid, level, body, taken);
      for (std::uint32_t i = 0; i < taken; ++i, ++body) {
        looks = look_in_own_level(looks, level, body, cell_starts + windows.left[i],
                                  cell_starts + windows.right[i]);
        for (const Level& finer : finer_levels) {
          looks = look_in_finer_level(looks, grid, finer, body);
        }
        if (looks >= room.data() + enough) {
          count = take_looks(grid, {room.data(), looks}, count, found, upcoming);
          looks = room.data();
        }
      }
    }
  }
  return take_looks(grid, {room.data(), looks}, count, found, upcoming);
}

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree {

HWY_EXPORT(scan_grid_on_target);

std::size_t scan_grid(const PairSearch::Grid& grid, PairSearch::Found& found,
                      std::span<const Arrival> upcoming) {
  return HWY_DYNAMIC_DISPATCH(scan_grid_on_target)(grid, found, upcoming);
}

}  // namespace scree
#endif
