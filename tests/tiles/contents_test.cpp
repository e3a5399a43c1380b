#include "tiles/contents.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "support/tilings.hpp"
#include "support/vectors.hpp"
#include "tiles/ignored_pairs.hpp"

namespace scree {
namespace {

/// More than there are bits, so that some share one.
constexpr GroupId groups = 100;

/// Overlapping bodies, mostly of group 0. The others may be the largest of their tile, or the smallest.
std::vector<Body> crowd(std::uint64_t seed, double shaped_part) {
  Random random{seed};
  std::vector<Body> bodies(600);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    Body& body = bodies[i];
    body.id = i + 1;
    body.group = i < groups ? static_cast<GroupId>(i) : 0;
    body.anchor = body.position = random_point(random, {}, all_axes(7));
    body.reach = body.radius = body.group == 0 ? 0.5 : 0.2 * std::pow(8, random.uniform());
    body.shaped = random.uniform() < shaped_part && body.group != 0;
  }
  return bodies;
}

using Places = std::vector<std::array<std::uint32_t, 2>>;

Places sphere_pairs_of(const Tile& tile) {
  const PairList& pairs = tile.pairs;
  const std::size_t padded = (pairs.size() + PairList::padding - 1) / PairList::padding * PairList::padding;
  EXPECT_EQ(pairs.first.size(), padded);
  EXPECT_EQ(pairs.second.size(), padded);
  Places places;
  for (std::size_t pair = 0; pair < padded; ++pair) {
    places.push_back({pairs.first.at(pair), pairs.second.at(pair)});
    EXPECT_EQ(places.back()[1] == 0, pair >= pairs.size());
  }
  places.resize(pairs.size());
  return places;
}

Places shape_pairs_of(const Tile& tile) {
  Places places;
  for (const ShapePair& pair : tile.shape_pairs) {
    places.push_back({pair.first, pair.second});
  }
  return places;
}

TEST(Contents, EndJustAfterTheLastBodyOfAKind) {
  for (const Tile& tile : tiling_of(lattice_of(4), crowd(1, 0.2)).tiles) {
    const auto end_where = [&](auto is_of_kind) {
      return tile.bodies.rend() - std::find_if(tile.bodies.rbegin(), tile.bodies.rend(), is_of_kind);
    };
    EXPECT_EQ(tile.contents.end_of_shapes(), end_where([](const Body& body) { return body.shaped; }));
    for (GroupId group = 0; group < groups; ++group) {
      const GroupBits sought = bit_of(group) | bit_of(group / 2);
      EXPECT_EQ(tile.contents.end_of(sought),
                end_where([&](const Body& body) { return (bit_of(body.group) & sought) != 0; }));
    }
  }
}

TEST(Contents, HideNoPairWithAShape) {
  const Tiling spheres = tiling_of(lattice_of(4), crowd(2, 0));
  const Tiling mixed = tiling_of(lattice_of(4), crowd(2, 0.1));
  ASSERT_EQ(mixed.tiles.size(), spheres.tiles.size());
  std::size_t set_apart = 0;
  for (std::size_t index = 0; index < mixed.tiles.size(); ++index) {
    const Tile& tile = mixed.tiles[index];
    std::array<Places, 2> expected;
    for (const auto& pair : sphere_pairs_of(spheres.tiles[index])) {
      expected[tile.bodies[pair[0]].shaped || tile.bodies[pair[1]].shaped ? 1 : 0].push_back(pair);
    }
    EXPECT_EQ(sphere_pairs_of(tile), expected[0]);
    EXPECT_EQ(shape_pairs_of(tile), expected[1]);
    set_apart += expected[1].size();
  }
  EXPECT_GT(set_apart, 50);
}

TEST(Contents, HideNoJoinedPair) {
  Scene scene;
  for (GroupId one = 1; one < 40; ++one) {
    for (GroupId other = one + 1; other < 40; ++other) {
      scene.ignored_pairs.push_back({one, other});
    }
  }
  std::size_t dropped = 0;
  for (Tile& each : tiling_of(lattice_of(4), crowd(3, 0.3)).tiles) {
    Tiling alone;
    Tile& tile = alone.tiles.emplace_back(std::move(each));
    const auto unjoined = [&](Places places) {
      dropped += std::erase_if(places, [&](const auto& pair) {
        return std::ranges::all_of(pair, [&](std::uint32_t body) {
          return tile.bodies[body].group > 0 && tile.bodies[body].group < 40;
        });
      });
      return places;
    };
    const std::array expected{unjoined(sphere_pairs_of(tile)), unjoined(shape_pairs_of(tile))};
    const auto mark = [&](std::size_t pair) {
      return PairImpulse{static_cast<float>(tile.pairs.first[pair]),
                         static_cast<float>(tile.pairs.second[pair]), 1};
    };
    for (std::size_t pair = 0; pair < tile.pairs.size(); ++pair) {
      tile.pairs.impulses[pair] = mark(pair);
    }
    drop_ignored_pairs(alone, {}, scene);
    EXPECT_EQ(sphere_pairs_of(tile), expected[0]);
    EXPECT_EQ(shape_pairs_of(tile), expected[1]);
    for (std::size_t pair = 0; pair < tile.pairs.size(); ++pair) {
      EXPECT_EQ(tile.pairs.impulses[pair], mark(pair));
    }
  }
  EXPECT_GT(dropped, 10);
}

}  // namespace
}  // namespace scree
