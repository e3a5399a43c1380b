#include "core/huge_pages.hpp"

#include <sys/mman.h>

#include <memory>

namespace scree {

void ask_for_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = 2U << 20U;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr) {
    ::madvise(memory, bytes - bytes % huge_page, MADV_HUGEPAGE);
  }
}

}  // namespace scree
