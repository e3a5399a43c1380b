#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "analysis/state_hash.hpp"
#include "core/random.hpp"
#include "io/checkpoint.hpp"
#include "io/export.hpp"
#include "io/files.hpp"
#include "io/packing.hpp"
#include "parallel/many_ranks.hpp"
#include "parallel/routing.hpp"

namespace scree {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Empty for a third of the pairs.
std::vector<std::uint64_t> letters(std::uint64_t round, std::uint64_t from, std::uint64_t to) {
  Random random{round, from, to};
  std::vector<std::uint64_t> items(random.bits() % 3 * (random.bits() % 300));
  std::ranges::generate(items, [&] { return random.bits(); });
  return items;
}

TEST_F(ManyRanks, MailArrivesWholeAndInOrderWhetherSentDirectlyOrRouted) {
  for (std::uint64_t round = 0; round < 10; ++round) {
    Mail<std::uint64_t> outgoing;
    Mail<std::uint64_t> expected;
    for (int other = 0; other < ranks.size(); ++other) {
      outgoing[other] = letters(round, ranks.rank(), other);
      expected[other] = letters(round, other, ranks.rank());
    }
    Mail<std::uint64_t> incoming = round % 2 == 0 ? ranks.deliver(outgoing) : route(ranks, outgoing);
    for (int other = 0; other < ranks.size(); ++other) {
      incoming.try_emplace(other);
    }
    EXPECT_EQ(incoming, expected);
  }
}

TEST_F(ManyRanks, RoutingToAllWritesToOneRankInEachHop) {
  Mail<int> outgoing;
  for (int other = 0; other < ranks.size(); ++other) {
    outgoing[other] = {other};
  }
  EXPECT_THAT(all_items(route(ranks, outgoing)), ::testing::Each(ranks.rank()));
  const auto hops = static_cast<std::uint64_t>(std::ceil(std::log2(ranks.size())));
  EXPECT_EQ(ranks.traffic().messages, 2 * hops) << "a notice and a parcel";
}

struct Total {
  std::uint64_t value = 0;
  void merge(const Total& other) { value += other.value; }
};

TEST_F(ManyRanks, LongCollectivesGoInPieces) {
  std::vector<std::uint64_t> expected;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    std::ranges::copy(letters(7, rank, 1), std::back_inserter(expected));
  }
  EXPECT_GT(expected.size() * sizeof(std::uint64_t), ranks.limits().bytes);
  EXPECT_EQ(ranks.gather_all(letters(7, ranks.rank(), 1)), expected);

  const std::string text = fmt::format("{}", fmt::join(expected, " "));
  EXPECT_EQ(ranks.broadcast(ranks.rank() == 1 ? text : "", 1), text);

  std::vector<Total> totals(500);
  for (std::uint64_t i = 0; i < totals.size(); ++i) {
    totals[i].value = i << 33U;
  }
  ranks.merge_each(std::span(totals));
  for (std::uint64_t i = 0; i < totals.size(); ++i) {
    EXPECT_EQ(totals[i].value, (i << 33U) * ranks.size());
  }
}

TEST_F(ManyRanks, ARunAndItsExportsAreThoseOfOneRank) {
  const Scene scene = pour_scene();
  World spread(scene, ranks, PackingLoader());
  World whole(scene, alone, PackingLoader());
  for (int step = 0; step < 30; ++step) {
    spread.advance();
    whole.advance();
  }
  EXPECT_GT(spread.load().rebalances, 0);
  EXPECT_EQ(spread.load().all_work.total(), whole.load().work);
  EXPECT_EQ(state_hash(spread), state_hash(whole));

  const auto text_of = [&](const World& world, const std::filesystem::path& target) {
    std::vector<Body> bodies;
    world.for_each_body([&](const Body& body) { bodies.push_back(body); });
    write_export(target, export_format_of(target), scene, world.ledger(), bodies, world.ranks());
    return read_file_start(target, 1U << 24U);
  };
  for (const std::string extension : {".csv", ".data", ".dump"}) {
    const std::string expected = text_of(whole, folder.path("whole" + extension));
    EXPECT_GT(std::ranges::count(expected, '\n'), 300);
    EXPECT_TRUE(text_of(spread, shared("spread" + extension)) == expected) << extension;
  }
}

/// Long enough for several batches, with the velocities in another order than the atoms.
std::string data_file(int atoms) {
  std::string text = fmt::format("title\n\n{} atoms\n\nAtoms # sphere\n\n", atoms);
  for (int id = atoms; id > 0; --id) {
    text += fmt::format("{0} 1 1 1 {0} 0 0\n", id);
  }
  text += "\nVelocities\n\n";
  for (int id = 1; id <= atoms; ++id) {
    text += fmt::format("{0} 0 {0} 0\n", id);
  }
  return text;
}

TEST_F(ManyRanks, APackingIsDealtOutWithItsVelocities) {
  constexpr int atoms = 20'000;
  folder.write("bed.data", data_file(atoms));
  const Communicator roomy = limited(1U << 20U);
  const PackingFile packing = read_packing(shared("bed.data"), roomy);
  EXPECT_EQ(packing.total, atoms);
  EXPECT_EQ(packing.format, "LAMMPS data");
  EXPECT_EQ(ranks.sum(packing.spheres.size()), atoms);
  EXPECT_LE(packing.spheres.size(), atoms / ranks.size() + 1);
  EXPECT_TRUE(std::ranges::all_of(packing.spheres, [](const PackedSphere& sphere) {
    return sphere.pose.position.x == static_cast<double>(sphere.id) &&
           sphere.velocity.y == sphere.pose.position.x;
  }));
}

TEST_F(ManyRanks, APackingKeepsOnlyItsLastSnapshot) {
  const std::string atoms = "ITEM: ATOMS id x y z radius\n";
  folder.write("two.dump", "ITEM: NUMBER OF ATOMS\n2\n" + atoms + "1 0 0 0 1\n2 0 0 0 1\n" +
                               "ITEM: NUMBER OF ATOMS\n1\n" + atoms + "3 0 0 0 1\n");
  EXPECT_EQ(ranks.sum(read_packing(shared("two.dump"), ranks).spheres.size()), 1);
}

TEST_F(ManyRanks, AllHearOfThePackingsFirstFault) {
  folder.write("bad.csv", "id,x,y,z,r\n3,0,0,0,1\n1,0,0,0,1\n3,1,1,1,1\n1,0,0,0,1\n2,oops,0,0,1\n");
  EXPECT_THAT([&] { read_packing(shared("bad.csv"), ranks); },
              ThrowsMessage<InputError>(HasSubstr("bad.csv:4: id 3 repeats that of line 2")));
  EXPECT_THAT([&] { read_packing(shared("absent.csv"), ranks); },
              ThrowsMessage<InputError>(HasSubstr("cannot be opened")));
}

// These two take gigabytes. tests/cluster/large.sh runs them.

TEST_F(ManyRanks, DISABLED_AMessageOfOver4GiBArrives) {
  constexpr std::uint64_t count = (std::uint64_t{1} << 29U) + 1000;
  Mail<std::uint64_t> outgoing;
  outgoing[1].resize(ranks.is_root() ? count : 0);
  std::iota(outgoing[1].begin(), outgoing[1].end(), std::uint64_t{0});
  Mail<std::uint64_t> incoming = Communicator::world().deliver(std::move(outgoing));
  EXPECT_EQ(incoming[0].size(), ranks.rank() == 1 ? count : 0);
  std::uint64_t next = 0;
  EXPECT_TRUE(std::ranges::all_of(incoming[0], [&](std::uint64_t item) { return item == next++; }));
}

TEST_F(ManyRanks, DISABLED_ACheckpointOfOver4GiBReadsBack) {
  const std::uint64_t each = 28'000'000 / ranks.size();
  const std::filesystem::path file = shared("large.h5");
  const auto bodies = [&](const auto& visit) {
    Body body;
    for (body.id = each * ranks.rank(); body.id < each * (ranks.rank() + 1); ++body.id) {
      body.reach = static_cast<double>(body.id);
      visit(body);
    }
  };
  write_checkpoint(file, ranks, {}, {}, in_runs<Body>(RowPlaces::in_rank_order(each, ranks), bodies),
                   {{}, [](const auto& /*visit*/) {}});
  EXPECT_GT(std::filesystem::file_size(file), std::uint64_t{1} << 32U);
  const CheckpointReader reader(file, ranks);
  EXPECT_EQ(reader.body_count(), each * ranks.size());
  EXPECT_NO_THROW(reader.verify());
}

}  // namespace
}  // namespace scree
