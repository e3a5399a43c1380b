#include "dynamics/room.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/periods.hpp"
#include "core/random.hpp"
#include "dynamics/preparation.hpp"
#include "geometry/proximity.hpp"
#include "geometry/triangle_mesh.hpp"
#include "parallel/routing.hpp"
#include "tiles/shaped_body.hpp"

namespace scree {
namespace {

/// Bodies that only touch, as on a lattice, must not count as overlapping through rounding.
constexpr double touching = 1e-9;

using Cell = std::array<std::int64_t, 3>;

Cell cell_of(const Vec3& point, double largest_radius) {
  const Vec3 scaled = point / (4 * largest_radius);
  const auto whole = [](double x) {
    return static_cast<std::int64_t>(std::floor(std::clamp(x, -1e18, 1e18)));
  };
  return {whole(scaled.x), whole(scaled.y), whole(scaled.z)};
}

template <class Index>
std::uint64_t hash_of(const Index& cell) {
  return scramble(static_cast<std::uint64_t>(cell[0]) * 0x9e3779b97f4a7c15ULL +
                  static_cast<std::uint64_t>(cell[1]) * 0xc2b2ae3d27d4eb4fULL +
                  static_cast<std::uint64_t>(cell[2]));
}

bool is_blocked_by(const Ball& ball, const Ball& other) {
  const double reach = (1 - touching) * (ball.radius + other.radius);
  return squared_norm(ball.centre - other.centre) < reach * reach && other.precedence < ball.precedence;
}

bool is_near(const std::vector<Region>& regions, const Lattice& lattice, const Vec3& low, const Vec3& high) {
  return std::any_of(regions.begin(), regions.end(), [&](const Region& region) {
    for (int axis = 0; axis < 3; ++axis) {
      if (lattice.period[axis] == 0 && (high[axis] < region.min[axis] || low[axis] > region.max[axis])) {
        return false;
      }
    }
    return true;
  });
}

}  // namespace

void BallGrid::chain(Level& level, std::size_t entry) {
  const Cell cell = cell_of(level.entries[entry].ball.centre, level.largest_radius);
  std::size_t& bucket = level.buckets[hash_of(cell) & (level.buckets.size() - 1)];
  level.entries[entry].next = bucket;
  bucket = entry + 1;
}

void BallGrid::insert(const Ball& ball) {
  const int exponent = std::ilogb(ball.radius);
  Level& level = levels_[exponent];
  level.entries.push_back({ball, 0});
  if (level.entries.size() <= level.buckets.size() && ball.radius <= level.largest_radius) {
    chain(level, level.entries.size() - 1);
    return;
  }
  level.largest_radius = std::max(level.largest_radius, 1.1 * ball.radius);
  level.buckets.assign(std::bit_ceil(2 * level.entries.size()), 0);
  for (std::size_t entry = 0; entry < level.entries.size(); ++entry) {
    chain(level, entry);
  }
}

bool BallGrid::blocks(const Level& level, const Ball& ball) {
  const double range = ball.radius + level.largest_radius;
  if (std::pow(0.5 * range / level.largest_radius + 1, 3) > static_cast<double>(level.entries.size())) {
    return std::any_of(level.entries.begin(), level.entries.end(),
                       [&](const Entry& entry) { return is_blocked_by(ball, entry.ball); });
  }
  const Cell low = cell_of(ball.centre - all_axes(range), level.largest_radius);
  const Cell high = cell_of(ball.centre + all_axes(range), level.largest_radius);
  for (Cell cell = low; cell[2] <= high[2]; ++cell[2]) {
    for (cell[1] = low[1]; cell[1] <= high[1]; ++cell[1]) {
      for (cell[0] = low[0]; cell[0] <= high[0]; ++cell[0]) {
        for (std::size_t next = level.buckets[hash_of(cell) & (level.buckets.size() - 1)]; next != 0;
             next = level.entries[next - 1].next) {
          if (is_blocked_by(ball, level.entries[next - 1].ball)) {
            return true;
          }
        }
      }
    }
  }
  return false;
}

bool BallGrid::blocks(const Ball& ball) const {
  return std::any_of(levels_.begin(), levels_.end(),
                     [&](const auto& level) { return blocks(level.second, ball); });
}

Room::Room(const WorldState& state, const std::vector<Body>& newcomers, const std::vector<Region>& regions)
    : ranks_(state.ranks), lattice_(state.ledger.lattice), walls_(present_walls(state, WallMotion::frozen)) {
  wall_bounds_.resize(walls_.size());
  std::vector<bool> is_solid(state.scene.groups.size());
  for (const BodySpec& spec : state.scene.bodies) {
    is_solid[spec.group] = state.scene.groups[spec.group].solid != nullptr;
  }
  std::vector<Body> solids;
  std::vector<Ball> balls;
  const auto consider = [&](const Body& body) {
    if (is_near(regions, lattice_, body.position - all_axes(body.radius),
                body.position + all_axes(body.radius))) {
      if (is_solid[body.group]) {
        solids.push_back(body);
      } else {
        balls.push_back({lattice_.wrap(body.position), body.radius});
      }
    }
  };
  std::for_each(newcomers.begin(), newcomers.end(), consider);
  for_each_home_body(state.tiling, consider);
  occupy(balls);
  if (std::ranges::count(is_solid, true) > 0) {
    for (const Body& body : ranks_.gather_all(solids)) {
      add_as_wall(state, body);
    }
  }
  for (std::size_t wall = 0; wall < walls_.size(); ++wall) {
    if (const auto* mesh = std::get_if<Mesh>(&walls_[wall].shape); mesh != nullptr && mesh->surface->closed) {
      for (const Region& region : regions) {
        sides_.push_back({wall, region, is_mostly_enclosed(region, wall)});
      }
    }
  }
}

void Room::add_as_wall(const WorldState& state, const Body& body) {
  const BodySpec& spec = *std::ranges::find(state.scene.bodies, body.group, &BodySpec::group);
  TileRange images{};
  Vec3 spanned;
  for (int axis = 0; axis < 3; ++axis) {
    spanned[axis] = state.scene.groups[body.group].spans[axis] ? lattice_.period[axis] : 0;
    images.high[axis] = lattice_.period[axis] > spanned[axis] ? 1 : 0;
    images.low[axis] = -images.high[axis];
  }
  images.for_each([&](const TileIndex& image) {
    const Vec3& period = lattice_.period;
    const Vec3 centre =
        lattice_.wrap(body.position) + Vec3{image[0] * period.x, image[1] * period.y, image[2] * period.z};
    const Pose origin =
        place_solid(solid_of(body, state.scene), body.radius, {centre, body.orientation}).pose;
    walls_.push_back(wall_at_rest(spec, body.id, origin));
    wall_bounds_.push_back({centre, body.radius, spanned});
  });
}

Vec3 Room::WallBounds::nearest_image(const Vec3& point) const {
  return point - whole_periods_in(point - centre, period);
}

bool Room::is_enclosed(const Vec3& point, std::size_t wall) const {
  return encloses({&walls_[wall].shape, walls_[wall].start}, wall_bounds_[wall].nearest_image(point));
}

bool Room::is_mostly_enclosed(const Region& region, std::size_t wall) const {
  constexpr int samples = 5;
  int majority = 0;
  for (int sample = 0; sample < samples * samples * samples; ++sample) {
    Vec3 point = region.min;
    for (int axis = 0, rest = sample; axis < 3; ++axis, rest /= samples) {
      point[axis] += (rest % samples + 0.5) / samples * (region.max[axis] - region.min[axis]);
    }
    if (contains(region, point)) {
      majority += is_enclosed(point, wall) ? 1 : -1;
    }
  }
  return majority > 0;
}

bool Room::clears_walls(const Ball& ball, const Region& region) const {
  const auto is_hit = [&](const Wall& wall) {
    const WallBounds& bounds = wall_bounds_[&wall - walls_.data()];
    const Vec3 centre = bounds.nearest_image(ball.centre);
    return norm(centre - bounds.centre) < ball.radius + bounds.radius &&
           is_within(wall, centre, ball.radius, -touching * ball.radius);
  };
  const auto is_wrong = [&](const Side& side) {
    return side.region == region && is_enclosed(ball.centre, side.wall) != side.inside;
  };
  return std::ranges::none_of(walls_, is_hit) && std::ranges::none_of(sides_, is_wrong);
}

Mail<Room::Question> Room::ask(const std::vector<Ball>& balls) const {
  Mail<Question> questions;
  std::vector<std::pair<int, Image>> asked;
  for (std::size_t index = 0; index < balls.size(); ++index) {
    const Ball& ball = balls[index];
    asked.clear();
    lattice_.range_of(ball.centre, ball.radius).for_each([&](const TileIndex& tile) {
      const TileImage seen = lattice_.wrap(tile);
      const std::pair judge(static_cast<int>(hash_of(seen.tile) % ranks_.size()), seen.image);
      if (std::find(asked.begin(), asked.end(), judge) == asked.end()) {
        asked.push_back(judge);
        questions[judge.first].push_back(
            {{ball.centre + lattice_.shift_of(seen.image), ball.radius, ball.precedence}, index});
      }
    });
  }
  return route(ranks_, std::move(questions));
}

std::vector<bool> Room::answer(const Mail<Question>& questions, const BallGrid& grid,
                               std::size_t asked) const {
  Mail<std::size_t> refusals;
  for (const auto& [asker, list] : questions) {
    for (const Question& question : list) {
      // Stored bodies have precedence 0.
      if (grid.blocks({question.ball.centre, question.ball.radius, question.ball.precedence + 1})) {
        refusals[asker].push_back(question.index);
      }
    }
  }
  std::vector<bool> granted(asked, true);
  for (const auto& [judge, indices] : route(ranks_, std::move(refusals))) {
    for (const std::size_t index : indices) {
      granted[index] = false;
    }
  }
  return granted;
}

std::vector<bool> Room::are_free(const std::vector<Ball>& balls) const {
  return empty_ ? std::vector<bool>(balls.size(), true) : answer(ask(balls), occupied_, balls.size());
}

std::vector<bool> Room::prevail(const std::vector<Ball>& balls) const {
  const Mail<Question> questions = ask(balls);
  BallGrid rivals;
  for (const auto& [asker, list] : questions) {
    for (const Question& question : list) {
      rivals.insert({question.ball.centre, question.ball.radius, question.ball.precedence + 1});
    }
  }
  return answer(questions, rivals, balls.size());
}

void Room::occupy(const std::vector<Ball>& balls) {
  if (!ranks_.any(!balls.empty())) {
    return;
  }
  empty_ = false;
  for (const auto& [asker, list] : ask(balls)) {
    for (const Question& question : list) {
      occupied_.insert({question.ball.centre, question.ball.radius, 0});
    }
  }
}

bool spans_period(const Region& region, const Lattice& lattice, int axis) {
  return lattice.period[axis] > 0 && (axis == 2 || !region.cylinder) &&
         region.max[axis] - region.min[axis] >= (1 - touching) * lattice.period[axis];
}

}  // namespace scree
