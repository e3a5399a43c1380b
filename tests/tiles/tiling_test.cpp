#include <algorithm>
#include <map>
#include <tuple>

#include "support/simd_targets.hpp"
#include "support/tilings.hpp"
#include "support/vectors.hpp"
#include "tiles/bounds.hpp"
#include "tiles/wall_pairs.hpp"

namespace scree {
namespace {

/// Random bodies that may overlap. The smallest have diameter 1.
struct Cloud {
  std::string name;
  Lattice lattice;
  double width = 0;  ///< Along an axis that is not periodic.
  int count = 0;
  double size_ratio = 1;
  double longest_path = 0;
};

void PrintTo(const Cloud& cloud, std::ostream* out) { *out << cloud.name; }

const std::vector<Cloud> clouds{{"equal_sizes", lattice_of(4), 10, 600, 1, 0.1},
                                {"one_huge_tile", lattice_of(1e5), 10, 600, 2, 0.1},
                                {"tiles_as_small_as_bodies", lattice_of(1), 6, 200, 2, 0.3},
                                {"fifty_to_one", lattice_of(12), 40, 1500, 50, 0.3},
                                {"fast", lattice_of(5), 25, 400, 2, 8},
                                {"crowded", lattice_of(12), 2, 150, 3, 0.1},
                                {"period_of_one_tile", lattice_of(7, {1, 1, 1}), 0, 250, 3, 0.3},
                                {"period_of_two_diameters", lattice_of(2, {1, 1, 0}), 20, 80, 1, 1.5},
                                {"period_of_two_tiles", lattice_of(4, {2, 2, 2}), 0, 300, 4, 0.3},
                                {"mixed_periods", lattice_of(4, {5, 0, 1}), 8, 400, 2, 1},
                                {"periodic_fifty_to_one", lattice_of(12, {9, 0, 0}), 10, 800, 50, 1.5}};

Vec3 path_of(const Cloud& cloud, BodyId id, std::uint64_t step) {
  Random random{id, step};
  return cloud.longest_path * random.uniform() * random_direction(random);
}

/// Body `id` is at place `id - 1`.
std::vector<Body> bodies_of(const Cloud& cloud, std::uint64_t seed) {
  Random random{seed};
  Vec3 size;
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = cloud.lattice.period[axis] > 0 ? cloud.lattice.period[axis] : cloud.width;
  }
  std::vector<Body> bodies;
  for (int i = 0; i < cloud.count; ++i) {
    Body& body = bodies.emplace_back();
    body.id = bodies.size();
    body.radius = 0.5 * std::pow(cloud.size_ratio, i == 9 ? 1 : std::pow(random.uniform(), 10));
    body.position = random_point(random, {}, size);
    body.fixed = random.uniform() < 0.2;
    Image unseen{};
    renew_bounds(body, unseen, body.fixed ? Vec3{} : path_of(cloud, body.id, 0), cloud.lattice, 1);
  }
  return bodies;
}

/// Two ids, and by how many periods the second is moved. Each pair has one key, in whichever order it comes.
struct PairKey {
  BodyId first = 0;
  BodyId second = 0;
  TileIndex periods{};

  [[nodiscard]] PairKey reversed() const { return {second, first, {-periods[0], -periods[1], -periods[2]}}; }
  [[nodiscard]] PairKey ordered() const { return std::min(*this, reversed()); }
  friend auto operator<=>(const PairKey&, const PairKey&) = default;
};

/// `wraps` holds how often each body has been wrapped, so that a pair keeps its key through it.
PairKey key_of(const Tile& tile, std::size_t pair, const std::vector<Image>& wraps) {
  const std::uint32_t first = tile.pairs.first[pair];
  const std::uint32_t second = tile.pairs.second[pair];
  PairKey key{tile.bodies[first].id, tile.bodies[second].id};
  for (int axis = 0; axis < 3; ++axis) {
    key.periods[axis] = (tile.holdings[second].image[axis] - wraps[key.second - 1][axis]) -
                        (tile.holdings[first].image[axis] - wraps[key.first - 1][axis]);
  }
  return key;
}

/// The search is in single precision, so bounds this near to touching may go either way.
constexpr double undecided = 1e-4;

/// The gap between the bounds of each pair that overlaps or nearly does.
std::map<PairKey, double> brute_force_pairs(const std::vector<Body>& bodies, const Lattice& lattice) {
  TileRange images{};
  for (int axis = 0; axis < 3; ++axis) {
    images.high[axis] = lattice.period[axis] > 0 ? 3 : 0;
    images.low[axis] = -images.high[axis];
  }
  std::map<PairKey, double> gaps;
  images.for_each([&](const TileIndex& periods) {
    const Vec3 shift{periods[0] * lattice.period.x, periods[1] * lattice.period.y,
                     periods[2] * lattice.period.z};
    for (auto first = bodies.begin(); first != bodies.end(); ++first) {
      for (auto second = first + (periods == TileIndex{} ? 1 : 0); second != bodies.end(); ++second) {
        const double gap = norm(second->anchor + shift - first->anchor) - first->reach - second->reach;
        if (gap < undecided && !(first->fixed && second->fixed)) {
          gaps[PairKey{first->id, second->id, periods}.ordered()] = gap;
        }
      }
    }
  });
  return gaps;
}

void expect_each_pair_once(const Tiling& tiling, std::map<PairKey, double> unseen, std::size_t bodies) {
  ASSERT_GT(unseen.size(), bodies / 2);
  const std::vector<Image> no_wraps(bodies);
  for (const Tile& tile : tiling.tiles) {
    for (std::size_t pair = 0; pair < tile.pairs.size(); ++pair) {
      const PairKey key = key_of(tile, pair, no_wraps).ordered();
      ASSERT_EQ(unseen.erase(key), 1) << "repeated or apart: " << key.first << " and " << key.second;
    }
  }
  for (const auto& [key, gap] : unseen) {
    ASSERT_GT(gap, -undecided) << "missed: " << key.first << " and " << key.second;
  }
}

/// Moves every copy of every body, and sorts the tiles again.
void move_on(const Cloud& cloud, std::uint64_t step, std::vector<Body>& bodies, std::vector<Image>& wraps,
             Tiling& tiling) {
  const auto move = [&](Body& body, Image& image) {
    if (!body.fixed) {
      body.position += path_of(cloud, body.id, step);
      renew_bounds(body, image, path_of(cloud, body.id, step + 1), cloud.lattice, 1);
    }
  };
  for (Body& body : bodies) {
    move(body, wraps[body.id - 1]);
  }
  for (Tile& tile : tiling.tiles) {
    for (std::size_t i = 0; i < tile.bodies.size(); ++i) {
      move(tile.bodies[i], tile.holdings[i].image);
    }
  }
  sort_into_tiles(tiling, Communicator::world());
}

/// One that tells its pair, and turns round with it. A body never touches its own image.
PairImpulse mark_of(const PairKey& key) {
  const PairKey ordered = key.ordered();
  const float sign = key.first == key.second ? 0 : (key == ordered ? 1 : -1);
  const auto periods =
      static_cast<float>(ordered.periods[0] + 10 * ordered.periods[1] + 100 * ordered.periods[2]);
  return {sign * static_cast<float>(ordered.first), sign * static_cast<float>(ordered.second),
          sign * periods};
}

template <class Visit>
void for_each_impulse(Tiling& tiling, const std::vector<Image>& wraps, Visit visit) {
  for (Tile& tile : tiling.tiles) {
    for (std::size_t pair = 0; pair < tile.pairs.size(); ++pair) {
      visit(key_of(tile, pair, wraps), tile.pairs.impulses[pair]);
    }
  }
}

/// All of a tiling that a solve depends on, in order.
auto contents_of(const Tiling& tiling) {
  std::vector<std::tuple<TileIndex, BodyId, BodyId, Image, Image, PairImpulse>> contents;
  for (const Tile& tile : tiling.tiles) {
    for (std::size_t pair = 0; pair < tile.pairs.size(); ++pair) {
      const std::uint32_t first = tile.pairs.first[pair];
      const std::uint32_t second = tile.pairs.second[pair];
      contents.emplace_back(tile.index, tile.bodies[first].id, tile.bodies[second].id,
                            tile.holdings[first].image, tile.holdings[second].image,
                            tile.pairs.impulses[pair]);
    }
  }
  return contents;
}

/// Moves some bodies, each with the given chance. Returns where their copies are.
ChangedBodies move_some(const Cloud& cloud, std::uint64_t step, double chance, Tiling& tiling) {
  ChangedBodies changed;
  for (Tile& tile : tiling.tiles) {
    changed.emplace_back();
    for (std::uint32_t i = 0; i < tile.bodies.size(); ++i) {
      Body& body = tile.bodies[i];
      if (!body.fixed && Random{body.id, step + 1000}.uniform() < chance) {
        body.position += 3 * path_of(cloud, body.id, step);
        renew_bounds(body, tile.holdings[i].image, path_of(cloud, body.id, step + 1), cloud.lattice, 1);
        changed.back().push_back(i);
      }
    }
  }
  return changed;
}

/// How each tile holds each body, with its place among the body's slots. Checks that no two bodies share any.
auto holdings_of(const Tiling& tiling) {
  std::vector<std::tuple<TileIndex, BodyId, Image, int, bool, std::uint32_t, std::uint32_t>> holdings;
  std::map<BodyId, std::uint32_t> first_slots;
  std::vector<int> users(tiling.halo.slots);
  for (const Tile& tile : tiling.tiles) {
    std::vector<SharedBody> slots(tile.bodies.size());
    for (const SharedBody& shared : tile.shared) {
      slots[shared.body] = shared;
      EXPECT_EQ(++users.at(shared.own_slot), 1);
      EXPECT_EQ(first_slots.emplace(tile.bodies[shared.body].id, shared.first_slot).first->second,
                shared.first_slot);
    }
    for (std::size_t i = 0; i < tile.bodies.size(); ++i) {
      const Holding& held = tile.holdings[i];
      holdings.emplace_back(tile.index, tile.bodies[i].id, held.image, held.claims, held.home,
                            slots[i].own_slot - slots[i].first_slot, slots[i].holders);
    }
  }
  return holdings;
}

class Tiles : public testing::TestWithParam<Cloud> {
 protected:
  void mark_all_pairs() {
    for_each_impulse(tiling, wraps, [](const PairKey& key, PairImpulse& impulse) { impulse = mark_of(key); });
  }

  const Cloud& cloud = GetParam();
  std::vector<Body> bodies = bodies_of(cloud, 0);
  std::vector<Image> wraps{bodies.size(), Image{}};
  Tiling tiling = tiling_of(cloud.lattice, bodies);
};

TEST_P(Tiles, FindEachPairOnceOnEveryVectorTarget) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    bodies = bodies_of(cloud, seed);
    const std::map<PairKey, double> expected = brute_force_pairs(bodies, cloud.lattice);
    const auto on_best_target = contents_of(tiling_of(cloud.lattice, bodies));
    on_every_simd_target([&] {
      tiling = tiling_of(cloud.lattice, bodies);
      expect_each_pair_once(tiling, expected, bodies.size());
      EXPECT_TRUE(contents_of(tiling) == on_best_target);
    });
  }
}

TEST_P(Tiles, KeepOneHomeForEachBodyAndAllPairsAsBodiesMove) {
  for (std::uint64_t step = 0; step < 4; ++step) {
    move_on(cloud, step, bodies, wraps, tiling);
  }
  std::vector<int> homes(bodies.size());
  for (const Tile& tile : tiling.tiles) {
    for (std::size_t i = 0; i < tile.bodies.size(); ++i) {
      homes[tile.bodies[i].id - 1] += tile.holdings[i].home ? 1 : 0;
    }
  }
  EXPECT_EQ(homes, std::vector<int>(bodies.size(), 1));
  expect_each_pair_once(tiling, brute_force_pairs(bodies, cloud.lattice), bodies.size());
}

TEST_P(Tiles, LetImpulsesFollowTheirPairs) {
  std::size_t followed = 0;
  for (std::uint64_t step = 0; step < 8; ++step) {
    std::map<PairKey, bool> known;
    mark_all_pairs();
    for_each_impulse(tiling, wraps, [&](const PairKey& key, PairImpulse&) { known[key.ordered()] = true; });
    move_on(cloud, step, bodies, wraps, tiling);
    int wrong = 0;
    for_each_impulse(tiling, wraps, [&](const PairKey& key, const PairImpulse& impulse) {
      followed += known[key.ordered()] ? 1 : 0;
      wrong += impulse == (known[key.ordered()] ? mark_of(key) : PairImpulse{}) ? 0 : 1;
    });
    ASSERT_EQ(wrong, 0) << "step " << step;
  }
  EXPECT_GT(followed, bodies.size());
  EXPECT_EQ(wraps != std::vector<Image>(bodies.size()), cloud.lattice.is_periodic());
}

TEST_P(Tiles, AreRebuiltTheSameFromBodiesAndImpulsesInAnyOrder) {
  move_on(cloud, 0, bodies, wraps, tiling);
  mark_all_pairs();
  std::vector<StoredImpulse> impulses;
  for (const Tile& tile : tiling.tiles) {
    for (std::size_t pair = 0; pair < tile.pairs.size(); ++pair) {
      impulses.push_back(stored_impulse(tile, pair));
    }
  }
  std::reverse(impulses.begin(), impulses.end());
  std::sort(bodies.begin(), bodies.end(),
            [](const Body& a, const Body& b) { return scramble(a.id) < scramble(b.id); });
  EXPECT_TRUE(contents_of(tiling_of(cloud.lattice, bodies, impulses)) == contents_of(tiling));
}

TEST_P(Tiles, AreTheSameIfOnlyTheChangedBodiesAreSorted) {
  std::size_t most_idle_slots = 0;
  for (std::uint64_t step = 0; step < 60; ++step) {
    mark_all_pairs();
    const ChangedBodies changed = move_some(cloud, step, step % 2 == 0 ? 0.005 : 0.1, tiling);
    Tiling whole = tiling;
    sort_into_tiles(whole, Communicator::world());
    sort_changed_bodies(tiling, Communicator::world(), changed);
    ASSERT_TRUE(contents_of(tiling) == contents_of(whole)) << "step " << step;
    ASSERT_TRUE(holdings_of(tiling) == holdings_of(whole)) << "step " << step;
    most_idle_slots = std::max(most_idle_slots, tiling.halo.slots - whole.halo.slots);
    ASSERT_LT(tiling.halo.slots, 2 * whole.halo.slots + 500) << "idle slots pile up";
  }
  EXPECT_TRUE(most_idle_slots > 0 || tiling.halo.slots == 0) << "all bodies were sorted every time";
}

TEST(Tiling, LeavesAloneTheTilesThatAChangedBodyNeitherLeavesNorEnters) {
  std::vector<Body> bodies;
  for (const double x : {1.0, 5.0, 9.0}) {
    bodies.push_back(
        {.position = {x, 2, 0}, .radius = 0.5, .anchor = {x, 2, 0}, .reach = 0.6, .id = bodies.size() + 1});
  }
  Tiling tiling = tiling_of(lattice_of(4), bodies);
  ChangedBodies changed;
  for (Tile& tile : tiling.tiles) {
    tile.wall_pairs_are_current = true;
    changed.emplace_back(tile.index[0] == 0 ? 1 : 0, 0);
    tile.bodies[0].anchor.x += tile.index[0] == 0 ? 5 : 0;
  }
  sort_changed_bodies(tiling, Communicator::world(), changed);
  ASSERT_EQ(tiling.tiles.size(), 2);
  for (const Tile& tile : tiling.tiles) {
    EXPECT_EQ(tile.bodies.size(), tile.index[0] == 1 ? 2 : 1);
    EXPECT_EQ(tile.wall_pairs_are_current, tile.index[0] == 2);
  }
}

TEST_P(Tiles, ListEachBodyAtAWallOnceAndKeepItsImpulse) {
  const std::vector<Wall> walls{
      wall_at_rest({.shape = Plane{direction({1, 2, 3})}}, 9001, {{1, 1, 1}}),
      wall_at_rest({.shape = Funnel{1, 4, 6}}, 9002, {{2, 1, 3}, rotation_by({1, 0, 0.5})})};
  using WallImpulses = std::map<std::pair<BodyId, BodyId>, PairImpulse>;
  WallImpulses last;
  for (std::uint64_t step = 0; step < 4; ++step) {
    WallImpulses expected;
    for (const Wall& wall : walls) {
      for (const Body& body : bodies) {
        if (!body.fixed && separation_at_start(wall, body.anchor, body.reach).gap < 0) {
          expected[{wall.id, body.id}] = last[{wall.id, body.id}];
        }
      }
    }
    WallImpulses found;
    last.clear();
    for (Tile& tile : tiling.tiles) {
      find_wall_pairs(tile, cloud.lattice, walls, 1);
      for (WallPair& pair : tile.wall_pairs) {
        const BodyId id = tile.bodies[pair.body].id;
        ASSERT_TRUE(found.emplace(std::pair(pair.wall_id, id), pair.impulse).second);
        last[{pair.wall_id, id}] = pair.impulse = mark_of({pair.wall_id, id});
      }
    }
    ASSERT_FALSE(found.empty());
    ASSERT_TRUE(found == expected) << "step " << step;
    move_on(cloud, step, bodies, wraps, tiling);
  }
}

INSTANTIATE_TEST_SUITE_P(Random, Tiles, testing::ValuesIn(clouds), testing::PrintToStringParamName());

}  // namespace
}  // namespace scree
