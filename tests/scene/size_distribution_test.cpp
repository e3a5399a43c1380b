#include "scene/size_distribution.hpp"

#include <gtest/gtest.h>

namespace scree {
namespace {

TEST(SizeDistribution, DrawsAgreeWithMomentsAndLargestSize) {
  for (const SizeDistribution& sizes :
       std::vector<SizeDistribution>{UniformSizes{2, 2}, UniformSizes{1, 3}, LogNormalSizes{2, 0.4},
                                     SieveSizes{{3, 1, 2}, {0.2, 0.5, 0.3}}}) {
    constexpr int draws = 400'000;
    Random random{1};
    double mean = 0;
    double mean_cube = 0;
    double largest = 0;
    for (int i = 0; i < draws; ++i) {
      const double size = draw_size(sizes, random);
      mean += size / draws;
      mean_cube += size * size * size / draws;
      largest = std::max(largest, size);
    }
    EXPECT_NEAR(mean / size_moment(sizes, 1), 1, 0.003);
    EXPECT_NEAR(mean_cube / size_moment(sizes, 3), 1, 0.01);
    EXPECT_LE(largest, largest_size(sizes));
    EXPECT_GT(largest, 0.99 * largest_size(sizes));
  }
}

}  // namespace
}  // namespace scree
