#pragma once

#include <optional>

#include "mechanics/loop_fit.hpp"

namespace scree {

/// Joints that let a loop run free, and differ little from those that it has.
struct Mending {
  std::vector<JointSpec> joints;
  double opening = 0;     ///< What is left, in units of half the loop's size.
  std::size_t joint = 0;  ///< The one that differs most,
  double angle = 0;       ///< in its axis, or in its anchor as the nearest other one sees it.

  /// Whether rounding can explain the difference, and the loop then closes well enough to run.
  [[nodiscard]] bool is_usable() const;
};

/// None if the loop runs free as it is, or is plainly rigid.
std::optional<Mending> mend(BareLoop loop);

}  // namespace scree
