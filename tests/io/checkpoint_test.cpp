#include "io/checkpoint.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "core/random.hpp"
#include "scratch_folder.hpp"

namespace scree {
namespace {

constexpr std::uint64_t far = 1ULL << 40U;

template <class Row>
Rows<Row> source_of(const std::vector<Row>& rows) {
  return {RowPlaces::in_rank_order(rows.size(), Communicator::self()),
          [&](const auto& visit) { visit(rows); }};
}

/// The bytes of every field, without the padding between them.
template <class Row>
std::string fields_of(const Table<Row>& table, const std::vector<Row>& rows) {
  std::string bytes;
  for (const Column& column : table.layout.columns) {
    for (const Row& row : rows) {
      bytes.append(reinterpret_cast<const char*>(&row) + column.offset, column.type.bytes());
    }
  }
  return bytes;
}

class Checkpoint : public ::testing::Test, protected testing::ScratchFolder {
 protected:
  Checkpoint() {
    Ledger& ledger = header.ledger;
    ledger.clock = {far + 1, 0.1, far, 7.5};
    ledger.lattice.tiles_in_period = {3, 0, 4};
    ledger.next_id = 2 * far;
    ledger.named_bodies = {{far, Presence::gone, {{1, 2, 3}, {0, 1, 0, 0}}}};
    ledger.fills = {{1, far, 5, 2.5, {}}, {7, 8, 6, 3.5, {0.1, 0.2}}};
    ledger.totals.contact_updates = far + 2;
    ledger.last_step.converged = false;
  }

  void store(std::uint32_t count) {
    Random random{count};
    const auto vector = [&] { return Vec3{random.normal(), random.normal(), random.normal()}; };
    for (std::uint32_t i = 0; i < count; ++i) {
      bodies.push_back({vector(), random.uniform(), vector(), random.uniform(), vector(), random.uniform(),
                        vector(), random.uniform(), rotation_by(vector()), far + i, i % 3, i % 2 == 0});
      impulses.push_back({far + i,
                          2 * far + i,
                          {0.5F, -1, static_cast<float>(i)},
                          {-4, 5, 6},
                          i,
                          {-1, 0, 1},
                          {1, 1, -1},
                          i % 2 == 1});
    }
    write_checkpoint(path("state.h5"), ranks, {}, header, source_of(bodies), source_of(impulses));
  }

  void expect_stored_state(const std::string& file) {
    const CheckpointReader reader(path(file), ranks);
    const std::vector<Body> found_bodies = reader.read_bodies();
    const std::vector<StoredImpulse> found_impulses = reader.read_impulses();
    EXPECT_TRUE(fields_of(body_table(), found_bodies) == fields_of(body_table(), bodies));
    EXPECT_TRUE(fields_of(impulse_table(), found_impulses) == fields_of(impulse_table(), impulses));
    EXPECT_EQ(reader.header().scene_text, header.scene_text);
    EXPECT_EQ(reader.header().scene_file, header.scene_file);
    const Ledger& ledger = reader.header().ledger;
    EXPECT_EQ(ledger.clock.step, far + 1);
    EXPECT_EQ(ledger.clock.time(), 7.6);
    EXPECT_EQ(ledger.lattice.tiles_in_period, header.ledger.lattice.tiles_in_period);
    EXPECT_EQ(ledger.next_id, 2 * far);
    EXPECT_EQ(ledger.named_bodies.at(0).presence, Presence::gone);
    EXPECT_EQ(ledger.named_bodies.at(0).pose.orientation.x, 1);
    EXPECT_EQ(ledger.fills.at(0).count, far);
    EXPECT_THAT(ledger.fills.at(1).returning, ::testing::ElementsAre(0.1, 0.2));
    EXPECT_EQ(ledger.totals.contact_updates, far + 2);
    EXPECT_FALSE(ledger.last_step.converged);
  }

  bool is_seen_as_damaged(const std::string& bytes) {
    write("changed.h5", bytes);
    try {
      expect_stored_state("changed.h5");
      return false;
    } catch (const DamagedCheckpoint&) {
      return true;
    }
  }

  Communicator ranks = Communicator::self();
  CheckpointHeader header{"seed = 3 # é\n", "scenes/a.toml", {}};
  std::vector<Body> bodies;
  std::vector<StoredImpulse> impulses;
};

TEST_F(Checkpoint, RowsThatWereMiscountedLeaveNoFile) {
  const std::vector<Body> two(2);
  for (const std::uint64_t count : {1, 3}) {
    const Rows<Body> miscounted{RowPlaces::in_rank_order(count, ranks), source_of(two).for_each_run};
    EXPECT_THROW(write_checkpoint(path("state.h5"), ranks, {}, header, miscounted, source_of(impulses)),
                 std::logic_error);
    EXPECT_FALSE(std::filesystem::exists(path("state.h5")));
  }
}

TEST_F(Checkpoint, KeepsEveryFieldOverSeveralPieces) {
  store(2 * rows_per_piece + 5);
  expect_stored_state("state.h5");
  EXPECT_FALSE(exists("state.h5.partial"));
  EXPECT_NO_THROW(CheckpointReader(path("state.h5"), ranks).verify());
}

TEST_F(Checkpoint, AFlippedBitIsSeenOrChangesNothing) {
  store(40);
  const std::string whole = read("state.h5");
  int seen = 0;
  for (std::size_t at = 0; at < whole.size(); at += 61) {
    std::string bytes = whole;
    bytes[at] = static_cast<char>(bytes[at] ^ (1U << (at % 8)));
    seen += is_seen_as_damaged(bytes) ? 1 : 0;
  }
  EXPECT_GT(seen, 300);
}

TEST_F(Checkpoint, SeesAChangedSceneOrLedgerSwappedRowsAndALostEnd) {
  store(4);
  const std::string whole = read("state.h5");
  const auto place_of = [&](const auto& value) {
    return whole.find(std::string(reinterpret_cast<const char*>(&value), sizeof(value)));
  };
  for (const std::size_t at : {whole.find("seed = 3"), place_of(header.ledger.clock.stretch_time)}) {
    std::string bytes = whole;
    bytes.at(at) ^= 1;
    EXPECT_TRUE(is_seen_as_damaged(bytes));
  }
  std::string swapped = whole;
  const auto ids = swapped.begin() + static_cast<std::ptrdiff_t>(place_of(std::array{far, far + 1}));
  std::swap_ranges(ids, ids + sizeof(BodyId), ids + sizeof(BodyId));
  EXPECT_TRUE(is_seen_as_damaged(swapped));
  EXPECT_TRUE(is_seen_as_damaged(whole.substr(0, whole.size() - 1)));
  EXPECT_TRUE(is_seen_as_damaged(""));
}

TEST_F(Checkpoint, ANewerVersionIsRefusedAndNotCalledDamaged) {
  Hdf5File::create(path("new.h5")).set_count("/", "checkpoint_version", checkpoint_version + 1);
  EXPECT_THAT([&] { CheckpointReader(path("new.h5"), ranks); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("needs a newer scree")));
}

}  // namespace
}  // namespace scree
