#pragma once

namespace scree {

/// In a lagged sweep every body acts as if it had `stride` times its mass, so the impulses change that much
/// more. The velocities then trail those that the impulses give, and make up a part of that before each
/// sweep. A sweep with a stride of 1 makes up all of it. The next one must have no momentum.
struct Lag {
  /// The part made up, times the stride. At 1 this is momentum in other variables; from about 1.5 it
  /// diverges.
  static constexpr double haste = 1.35;

  double last_stride = 1;
  double stride = 1;

  [[nodiscard]] bool is_on() const { return last_stride != 1 || stride != 1; }
  [[nodiscard]] double made_up() const { return stride == 1 ? 1 : haste / stride; }
};

}  // namespace scree
