#include "io/checksum.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/checksum.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {
namespace {

/// Hashing has a loop of its own, since it vectorises only for values of up to 8 bytes.
struct HashEach {
  const std::byte* values;
  std::span<std::uint64_t> hashes;

  template <class Size>
  void operator()(Size size) const {
    // Most columns of the impulses hold one value for long.
    if (std::memcmp(values, values + size, (hashes.size() - 1) * size) == 0) {
      std::ranges::fill(hashes, XXH3_64bits(values, size));
      return;
    }
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      hashes[i] = XXH3_64bits(values + i * size, size);
    }
  }
};

}  // namespace

// The row's number is mixed in after hashing: as a seed, XXH3 would only xor it with a short input, and two
// swapped rows could cancel.
[[gnu::flatten]] std::uint64_t sum_rows(std::uint64_t salt, std::uint64_t first_row,
                                        std::span<const std::byte> values, std::size_t size) {
  constexpr std::uint64_t row_stride = 0x9e3779b97f4a7c15ULL;
  std::array<std::uint64_t, 256> hashes;
  const std::size_t rows = values.size() / size;
  std::uint64_t sum = 0;
  for (std::size_t done = 0; done < rows; done += hashes.size()) {
    const std::size_t count = std::min(rows - done, hashes.size());
    with_size(size, HashEach{&values[done * size], std::span(hashes).first(count)});
    for (std::size_t i = 0; i < count; ++i) {
      sum += scramble(hashes[i] + salt + (first_row + done + i) * row_stride);
    }
  }
  return sum;
}

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree {

HWY_EXPORT(sum_rows);

Checksum checksum_of(std::string_view dataset, std::uint64_t first_row, std::span<const std::byte> values,
                     std::size_t size) {
  return {
      HWY_DYNAMIC_DISPATCH(sum_rows)(XXH3_64bits(dataset.data(), dataset.size()), first_row, values, size)};
}

}  // namespace scree
#endif
