#pragma once

#include <gtest/gtest.h>

#include "core/simd.hpp"

namespace scree {

/// Runs `check` on every vector target. The best comes last, and so stays in use.
template <class Check>
void on_every_simd_target(Check check) {
  const std::vector<std::string> targets = available_simd_targets();
  for (auto target = targets.rbegin(); target != targets.rend(); ++target) {
    SCOPED_TRACE("vector target " + *target);
    use_simd_target(*target);
    ASSERT_EQ(simd_target(), *target);
    check();
  }
}

}  // namespace scree
