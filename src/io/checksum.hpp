#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace scree {

/// Adds up over any split of the rows, yet depends on every row's place.
struct Checksum {
  std::uint64_t sum = 0;

  void merge(const Checksum& other) { sum += other.sum; }
};

/// Of a dataset's rows from `first_row` on, whose `values` have `size` bytes each.
Checksum checksum_of(std::string_view dataset, std::uint64_t first_row, std::span<const std::byte> values,
                     std::size_t size);

/// Calls `work` with the size as a constant where it is a usual one. Copying and hashing then take a few
/// instructions in place of a call.
template <class Work>
auto with_size(std::size_t size, Work work) {
  switch (size) {
    case 1:
      return work(std::integral_constant<std::size_t, 1>());
    case 3:
      return work(std::integral_constant<std::size_t, 3>());
    case 4:
      return work(std::integral_constant<std::size_t, 4>());
    case 8:
      return work(std::integral_constant<std::size_t, 8>());
    case 12:
      return work(std::integral_constant<std::size_t, 12>());
    case 24:
      return work(std::integral_constant<std::size_t, 24>());
    case 32:
      return work(std::integral_constant<std::size_t, 32>());
    default:
      return work(size);
  }
}

}  // namespace scree
