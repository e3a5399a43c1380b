#include "core/quaternion.hpp"

#include "support/vectors.hpp"

namespace scree {
namespace {

Vec3 by_rodrigues(const Vec3& axis, double angle, const Vec3& v) {
  return std::cos(angle) * v + std::sin(angle) * cross(axis, v) + (1 - std::cos(angle)) * dot(axis, v) * axis;
}

TEST(Quaternion, TurnsAsRodriguesFormulaSays) {
  Random random{1};
  // The series gives way to sine and cosine at 0.2.
  for (const double angle : {0.0, 1e-200, 1e-9, 0.01, 0.1999999, 0.2000001, 1.0, std::numbers::pi, 7.0}) {
    const Vec3 axis = random_direction(random);
    const Vec3 v = random_direction(random);
    EXPECT_TRUE(is_near(rotate(rotation_by(angle * axis), v), by_rodrigues(axis, angle, v), 4e-15)) << angle;
  }
}

TEST(Quaternion, TakesAFurtherTurnInWorldAxes) {
  const Quaternion q = turned(rotation_by({0, 0, radians(90)}), {radians(90), 0, 0});
  EXPECT_TRUE(is_near(rotate(q, {1, 0, 0}), {0, 0, 1}, 1e-15));
}

TEST(Quaternion, KeepsItsLengthAndAngleOverAMillionTurns) {
  const Vec3 axis = direction({1, 2, -3});
  Quaternion q;
  for (int turn = 0; turn < 1'000'000; ++turn) {
    q = turned(q, 0.013 * axis);
  }
  EXPECT_NEAR(squared_norm(q), 1, 1e-15);
  EXPECT_TRUE(is_near(rotate(q, {1, 0, 0}), by_rodrigues(axis, 13000, {1, 0, 0}), 1e-10));
}

TEST(Pose, TurnsBeforeItMovesAndCanBeUndone) {
  const Pose pose{{1, 2, 3}, rotation_by({0, 0, radians(90)})};
  EXPECT_TRUE(is_near(to_world(pose, {2, 0, 1}), {1, 4, 4}, 1e-14));
  EXPECT_TRUE(is_near(to_local(pose, {1, 4, 4}), {2, 0, 1}, 1e-14));
}

}  // namespace
}  // namespace scree
