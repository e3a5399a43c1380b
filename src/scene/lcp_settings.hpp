#pragma once

#include <optional>

#include "scree/lcp.hpp"

namespace scree {

/// Which velocity the trapezoidal scheme constrains.
enum class Variant {
  projected,  ///< The mean over the step; then the new one is brought into line.
  end,        ///< The new one: `variant = 1`.
  mean,       ///< The mean alone: `variant = 2`.
};

/// The [lcp] table. What is absent follows from the bodies; docs/schemes.md says how.
struct LcpSettings {
  int directions = 8;
  LcpSolver solver = LcpSolver::lemke;
  std::optional<double> phantom_inertia;
  std::optional<double> stick_speed;
  std::optional<double> active_distance;
  std::optional<double> min_step;
  bool project_drift = true;
  Variant variant = Variant::projected;
};

}  // namespace scree
