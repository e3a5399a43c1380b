#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "core/simd.hpp"

namespace scree {

/// Runs `check` on every vector target. The best comes last, and so stays in use.
template <class Check>
void on_every_simd_target(Check check) {
  std::vector<std::string> targets = available_simd_targets();
  std::reverse(targets.begin(), targets.end());
  for (const std::string& target : targets) {
    SCOPED_TRACE("vector target " + target);
    use_simd_target(target);
    ASSERT_EQ(simd_target(), target);
    check();
  }
}

}  // namespace scree
