#include <gmock/gmock.h>

#include <set>

#include "support/worlds.hpp"

namespace scree {
namespace {

using testing::ElementsAre;

const std::string header = "[time]\nstep = 0.01\nend = 1\n[materials.stone]\ndensity = 2000\n";
const std::string floor_entry = "[[body]]\nshape = 'plane'\n";
const std::string ball_entry =
    "[[body]]\nname = 'ball'\nshape = 'sphere'\nradius = 0.1\nposition = [5, 5, 5]\n";
const std::string import_entry = "[[import]]\nname = 'bed'\nfile = 'bed.csv'\n";

std::string fill_entry(const std::string& name, int count) {
  return fmt::format(
      "[[fill]]\nname = '{}'\nradius = 0.05\ncount = {}\nregion = {{ min = [0, 0, 3], max = [1, 1, 4] }}\n",
      name, count);
}

/// In a row along x, one apart.
std::vector<PackedSphere> spheres_with_ids(const std::vector<BodyId>& ids) {
  std::vector<PackedSphere> spheres;
  spheres.reserve(ids.size());
  for (const BodyId id : ids) {
    spheres.push_back({.id = id, .radius = 0.1, .pose = {{static_cast<double>(spheres.size()), 0, 1}}});
  }
  return spheres;
}

std::vector<BodyId> ids_of(const std::vector<Body>& bodies) {
  std::vector<BodyId> ids(bodies.size());
  std::transform(bodies.begin(), bodies.end(), ids.begin(), [](const Body& body) { return body.id; });
  return ids;
}

TEST(Ids, FollowTheOrderOfTheSceneAndNotOfArrival) {
  World world = world_of(header + fill_entry("late", 3) + floor_entry + ball_entry + fill_entry("early", 2),
                         {"fill.late.rate=50", "body.ball.from=0.05"});
  run_until(world, 0.1);
  EXPECT_THAT(ids_of(bodies_of(world, "late")), ElementsAre(1, 2, 3));
  EXPECT_EQ(world.ledger().named_bodies[0].id, 4);
  EXPECT_THAT(ids_of(bodies_of(world, "ball")), ElementsAre(5));
  EXPECT_THAT(ids_of(bodies_of(world, "early")), ElementsAre(6, 7));
}

TEST(Ids, OfAnImportAreKeptAndLaterOnesFollow) {
  const BodyId large = 1ULL << 40U;
  const World world =
      world_of(header + floor_entry + import_entry + ball_entry, {}, spheres_with_ids({2, 17, large}));
  EXPECT_THAT(ids_of(bodies_of(world, "bed")), ElementsAre(2, 17, large));
  EXPECT_THAT(ids_of(bodies_of(world, "ball")), ElementsAre(large + 1));
}

TEST(Ids, OfAnImportChangeOnlyWhereTheyAreTaken) {
  const World world = world_of(header + fill_entry("first", 3) + import_entry + fill_entry("last", 4), {},
                               spheres_with_ids({1, 3, 4, 9}));
  const std::vector<BodyId> ids = ids_of(bodies_of(world));
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 11);
  EXPECT_LT(ids.back(), world.ledger().next_id);
  EXPECT_THAT(ids_of(bodies_of(world, "first")), ElementsAre(1, 2, 3));
  const std::vector<Body> bed = bodies_of(world, "bed");
  EXPECT_THAT(ids_of(bed), ElementsAre(4, 9, testing::Gt(9), testing::Gt(9)));
  EXPECT_EQ(bed[0].position.x, 2);
  EXPECT_EQ(bed[1].position.x, 3);
}

TEST(Ids, OfTwoImportsOfOneFileDiffer) {
  const World world = world_of(header + import_entry + "[[import]]\nfile = 'bed.csv'\nscale = 3\n", {},
                               spheres_with_ids({1, 2, 5}));
  const std::vector<BodyId> ids = ids_of(bodies_of(world));
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 6);
  EXPECT_THAT(ids_of(bodies_of(world, "bed")), ElementsAre(1, 2, 5));
}

TEST(Import, ScalesLengthsAndKeepsDensities) {
  std::vector<PackedSphere> spheres = spheres_with_ids({1, 2});
  spheres[1].mass = 5;
  const std::vector<Body> bodies =
      bodies_of(world_of(header + import_entry, {"import.bed.scale=2"}, spheres));
  EXPECT_DOUBLE_EQ(bodies[0].mass, 2000 * sphere_volume(0.2));
  EXPECT_EQ(bodies[1].mass, 40);
  EXPECT_EQ(bodies[1].radius, 0.2);
  EXPECT_EQ(bodies[1].position, (Vec3{2, 0, 2}));
}

TEST(Import, FixesTheNamedTypesAndRefusesAnAbsentOne) {
  std::vector<PackedSphere> spheres = spheres_with_ids({1, 2});
  spheres[0].type = 2;
  spheres[0].velocity = {1, 0, 0};
  World world = world_of(header + import_entry, {"import.bed.fixed_types=[2]"}, spheres);
  EXPECT_EQ(world.advance().bodies, 1);
  EXPECT_EQ(bodies_of(world)[0].position, (Vec3{0, 0, 1}));
  EXPECT_LT(bodies_of(world)[1].position.z, 1);
  EXPECT_THAT(message_of<InputError>(
                  [&] { world_of(header + import_entry, {"import.bed.fixed_types=[3]"}, spheres); }),
              testing::HasSubstr("fixed_types names type 3"));
}

}  // namespace
}  // namespace scree
