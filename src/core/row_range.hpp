#pragma once

#include <cstdint>

namespace scree {

struct RowRange {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

}  // namespace scree
