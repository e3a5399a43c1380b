#include <gtest/gtest.h>

#include <set>
#include <string>

#include "geometry/brute_force.hpp"
#include "geometry/passage.hpp"
#include "geometry/proximity.hpp"
#include "geometry/sample_shapes.hpp"

namespace scree {
namespace {

using namespace samples;

struct Sample {
  std::string name;
  Shape shape;
  bool convex = true;
};

/// The fixed shapes are last.
const std::vector<Sample>& all_samples() {
  static const std::vector<Sample> all = [] {
    Random random{7};
    TriangleSoup open_box = box_soup({1.6, 1.8, 1.2});
    open_box.triangles.resize(8);
    return std::vector<Sample>{{"Sphere", Sphere{0.4}},
                               {"Box", Box{{0.6, 0.9, 1.3}}},
                               {"Capsule", Capsule{0.3, 0.9}},
                               {"Cylinder", Cylinder{0.45, 0.8}},
                               {"Stone", stone(random, 14)},
                               {"Pebble", stone(random, 48)},
                               {"Jack", jack(), false},
                               {"ClosedMesh", make_mesh(box_soup({0.7, 0.8, 1.1}), "closed"), false},
                               {"OpenMesh", make_mesh(open_box, "open"), false},
                               {"Plane", Plane{direction({1, 2, 3})}},
                               {"Funnel", Funnel{0.8, 2.2, 1.5}, false},
                               {"HoledPlate", Funnel{0.5, 2, 0}, false}};
  }();
  return all;
}

constexpr std::size_t movable_count = 9;

std::vector<std::pair<std::size_t, std::size_t>> all_pairs() {
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t first = 0; first < all_samples().size(); ++first) {
    for (std::size_t second = 0; second <= std::min(first, movable_count - 1); ++second) {
      pairs.emplace_back(first, second);
    }
  }
  return pairs;
}

class ShapePair : public testing::TestWithParam<std::pair<std::size_t, std::size_t>> {
 protected:
  /// Draws a pose in which the shapes are apart. Every third has their axes in line, where ties abound.
  void place_apart(int trial) {
    const bool aligned = trial % 3 == 0;
    const auto rotation = [&] {
      return aligned ? rotation_by({std::numbers::pi / 2 * static_cast<double>(random_.bits() % 2), 0, 0})
                     : random_rotation(random_);
    };
    do {
      first_ = {&one_.shape, {{3, -2, 5}, rotation()}, random_.uniform(0.7, 1.5)};
      Vec3 offset = random_.uniform(0, 2.5) * random_direction(random_);
      offset.y = aligned && trial % 4 == 0 ? 0 : offset.y;
      second_ = {&other_.shape, {first_.pose.position + offset, rotation()}, random_.uniform(0.7, 1.5)};
      if (trial % 2 == 0) {
        std::swap(first_, second_);
      }
      gap_ = distance(first_, second_, 10);
    } while (gap_ < 0.02 || gap_ > 0.8);
  }

  /// A funnel is met as facets, and a mesh has a skin against another thin surface.
  [[nodiscard]] double allowed_error() const {
    const bool funnel = std::holds_alternative<Funnel>(one_.shape);
    if (std::holds_alternative<Mesh>(other_.shape) && !std::holds_alternative<Plane>(one_.shape)) {
      return 0.012;
    }
    return funnel ? 1.2e-3 : 3e-4;
  }

  [[nodiscard]] PlacedShape second_after(const Vec3& travel) const {
    return {second_.shape, {second_.pose.position + travel, second_.pose.orientation}, second_.scale};
  }

  static ContactPoint nearest_of(const std::vector<ContactPoint>& points) {
    return *std::ranges::min_element(points, {}, &ContactPoint::gap);
  }

  const Sample& one_ = all_samples()[GetParam().first];
  const Sample& other_ = all_samples()[GetParam().second];
  Random random_{GetParam().first, GetParam().second};
  PlacedShape first_;
  PlacedShape second_;
  double gap_ = 0;
};

// Two points on the surfaces bound the distance from above, and the sampled surfaces bound it from below.
TEST_P(ShapePair, NearestContactMatchesBruteForce) {
  for (int trial = 0; trial < 16; ++trial) {
    SCOPED_TRACE(trial);
    place_apart(trial);
    const std::vector<ContactPoint> points = contacts(first_, second_, 1);
    ASSERT_FALSE(points.empty());
    const auto [point, normal, gap, feature, leeway, is_flush, is_hidden, orbit] = nearest_of(points);
    ASSERT_NEAR(gap, gap_, allowed_error());
    EXPECT_NEAR(norm(normal), 1, 1e-12);
    const double surface_error = allowed_error() + 1e-3;
    EXPECT_NEAR(brute_force::signed_distance(first_, point - 0.5 * gap * normal), 0, surface_error);
    EXPECT_NEAR(brute_force::signed_distance(second_, point + 0.5 * gap * normal), 0, surface_error);
    for (const auto& [from, to, side] : {std::tuple{first_, second_, 1.0}, {second_, first_, -1.0}}) {
      for (const Vec3& sample : brute_force::surface_points(from)) {
        ASSERT_GT(brute_force::signed_distance(to, sample), gap - allowed_error());
        ASSERT_TRUE(!one_.convex || !other_.convex ||
                    side * dot(sample - point, normal) < allowed_error() - 0.5 * gap);
      }
    }
    EXPECT_TRUE(contacts(first_, second_, gap_ - allowed_error()).empty());
    const std::vector<std::uint32_t> features = features_of(points);
    EXPECT_EQ(std::set(features.begin(), features.end()).size(), points.size());
    EXPECT_TRUE(!one_.convex || !other_.convex || points.size() <= 4);
  }
}

TEST_P(ShapePair, GapPassesSmoothlyThroughTouching) {
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    place_apart(trial);
    const ContactPoint apart = nearest_of(contacts(first_, second_, 1));
    for (const double target : {1e-3, 0.0, -1e-3}) {
      const PlacedShape moved = second_after((target - apart.gap) * apart.normal);
      const std::vector<ContactPoint> points = contacts(first_, moved, 0.1);
      ASSERT_FALSE(points.empty());
      const ContactPoint nearest = nearest_of(points);
      // A corner that has sunk in may have a shorter way out than the way it came.
      ASSERT_GT(nearest.gap, target - allowed_error());
      ASSERT_LT(nearest.gap, std::max(target, 0.0) + allowed_error());
      const Vec3 retreat = (0.01 - nearest.gap) * nearest.normal;
      ASSERT_TRUE(!one_.convex || !other_.convex ||
                  !overlaps(first_, second_after((target - apart.gap) * apart.normal + retreat), 0.0099));
      ASSERT_NEAR(brute_force::signed_distance(first_, nearest.point), 0, allowed_error() + 2e-3);
      ASSERT_NEAR(brute_force::signed_distance(moved, nearest.point), 0, allowed_error() + 2e-3);
    }
  }
}

TEST_P(ShapePair, TravelThatKeepsEveryGapOpenCrossesNothing) {
  constexpr double margin = 1;
  for (int trial = 0; trial < 150; ++trial) {
    SCOPED_TRACE(trial);
    place_apart(trial);
    const Vec3 wish = margin * random_direction(random_);
    double allowed = 1;
    for (const ContactPoint& point : contacts(first_, second_, margin, trial % 4 < 2 ? wish : Vec3{})) {
      if (point.gap + dot(point.normal, wish) < 0) {
        allowed = std::min(allowed, point.gap / -dot(point.normal, wish));
      }
    }
    // Neighbouring facets within 0.02 radians share a contact.
    const double slack = allowed_error() + (one_.convex ? 0.003 : 0.02 * margin);
    EXPECT_GT(least_gap(contacts(first_, second_after(allowed * wish), 0.1)), -slack);
  }
}

INSTANTIATE_TEST_SUITE_P(Every, ShapePair, testing::ValuesIn(all_pairs()), [](const auto& pair) {
  return all_samples()[pair.param.first].name + all_samples()[pair.param.second].name;
});

TEST(Passage, MatchesAWalkAlongThePath) {
  constexpr int steps = 20;
  Random random{5};
  int hits = 0;
  for (std::size_t trial = 0; trial < 108; ++trial) {
    SCOPED_TRACE(trial);
    const PlacedShape first{&all_samples()[trial % 6].shape, {}};
    const Shape& second = all_samples()[trial / 6 % 6].shape;
    const Pose start{3 * random_direction(random), random_rotation(random)};
    const Vec3 travel = 2 * (random_direction(random) - start.position);
    const auto gap_at = [&](double time) {
      return distance(first, {&second, {start.position + time * travel, start.orientation}}, 10);
    };
    const geometry::Passage passage = geometry::follow_path(
        geometry::convex_piece(*first.shape, {}, 1), geometry::convex_piece(second, start, 1), travel, 0);
    hits += passage.hits ? 1 : 0;
    EXPECT_NEAR(gap_at(passage.time), passage.then.gap, 1e-4);
    EXPECT_EQ(passage.hits, passage.then.gap < 1e-5);
    for (int step = 0; step <= steps; ++step) {
      ASSERT_GT(gap_at((passage.hits ? passage.time : 1) * step / steps), passage.then.gap - 1e-4);
    }
  }
  EXPECT_GT(hits, 10);
  EXPECT_LT(hits, 98);
}

TEST(DeepOverlap, NoDirectionPartsConvexShapesSooner) {
  Random random{3};
  for (std::size_t trial = 0; trial < 108; ++trial) {
    SCOPED_TRACE(trial);
    const PlacedShape first{&all_samples()[trial % 6].shape, {}};
    const Pose pose = trial < 36 ? Pose{} : Pose{0.3 * random_direction(random), random_rotation(random)};
    PlacedShape second{&all_samples()[trial / 6 % 6].shape, pose};
    const std::vector<ContactPoint> points = contacts(first, second, 0);
    ASSERT_FALSE(points.empty());
    const double depth = -least_gap(points);
    second.pose.position = pose.position + depth * points[0].normal;
    EXPECT_NEAR(distance(first, second, 1), 0, 0.02 * depth);
    for (int attempt = 0; attempt < 30; ++attempt) {
      second.pose.position = pose.position + 0.97 * depth * random_direction(random);
      ASSERT_TRUE(overlaps(first, second));
    }
  }
}

}  // namespace
}  // namespace scree
