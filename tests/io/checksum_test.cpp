#include "io/checksum.hpp"

#include <gtest/gtest.h>
#include <xxhash.h>

#include <vector>

#include "core/random.hpp"
#include "core/simd.hpp"

namespace scree {
namespace {

constexpr std::string_view dataset = "bodies/id";

/// As docs/checkpoints.md defines it.
std::uint64_t by_definition(std::uint64_t first_row, const std::vector<std::byte>& values, std::size_t size) {
  std::uint64_t sum = 0;
  for (std::uint64_t i = 0; i < values.size() / size; ++i) {
    sum += scramble(XXH3_64bits(&values[i * size], size) + XXH3_64bits(dataset.data(), dataset.size()) +
                    (first_row + i) * 0x9e3779b97f4a7c15ULL);
  }
  return sum;
}

TEST(Checksum, MeetsItsDefinitionOnEveryVectorTarget) {
  constexpr std::uint64_t first_row = 5'000'000'000;
  Random random{1};
  for (const std::string& target : available_simd_targets()) {
    use_simd_target(target);
    for (const std::size_t size : {1, 3, 4, 8, 12, 16, 24, 32}) {
      for (const std::size_t rows : {0, 1, 255, 256, 700}) {
        // All alike, then alike but for the last byte, then ever less so.
        std::vector<std::byte> values(rows * size, std::byte{7});
        for (const std::size_t changed : {std::size_t{0}, std::size_t{1}, values.size() / 2, values.size()}) {
          for (std::byte& byte : std::span(values).last(std::min(changed, values.size()))) {
            byte = static_cast<std::byte>(random.bits());
          }
          EXPECT_EQ(checksum_of(dataset, first_row, values, size).sum, by_definition(first_row, values, size))
              << target << ": " << rows << " rows of " << size;
        }
      }
    }
  }
  use_simd_target(available_simd_targets().front());
}

}  // namespace
}  // namespace scree
