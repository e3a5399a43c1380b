#pragma once

#include <cstddef>

namespace scree {

/// For untouched memory that is about to be filled, which faults on small pages would slow. The system may
/// refuse.
void ask_for_huge_pages(void* memory, std::size_t bytes);

}  // namespace scree
