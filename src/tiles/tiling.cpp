#include "tiles/tiling.hpp"

#include <algorithm>

#include "tiles/directory.hpp"
#include "tiles/tile_builder.hpp"

namespace scree {
namespace {

/// Where a growing list will soon be written.
template <class List>
const auto* room_ahead(const List& list) {
  return list.data() + std::min(list.size() + lookahead, list.capacity());
}

/// Sets the fields that differ between a tile's pairs, in place: a copy of the whole would wait for each.
template <class IdOf>
void describe_pair(const Tile& tile, std::size_t pair, IdOf id_of, StoredImpulse& stored) {
  const std::uint32_t one = tile.pairs.first[pair];
  const std::uint32_t other = tile.pairs.second[pair];
  // All ones or none, since the order is too random for a branch.
  const std::uint32_t reversed = 0U - static_cast<std::uint32_t>(id_of(one) > id_of(other));
  const std::uint32_t first = one ^ ((one ^ other) & reversed);
  const std::uint32_t second = one ^ other ^ first;
  stored.first = id_of(first);
  stored.second = id_of(second);
  for (int axis = 0; axis < 3; ++axis) {
    const auto bits = std::bit_cast<std::uint32_t>(tile.pairs.impulses[pair][axis]);
    // Adding zero turns -0 into 0, whose sign would depend on the vector target.
    stored.impulse[axis] = std::bit_cast<float>(bits ^ (reversed << 31U)) + 0.0F;
  }
  stored.first_image = tile.holdings[first].image;
  stored.second_image = tile.holdings[second].image;
}

/// Carries out one sorting: first what leaves, then what arrives.
class Sorting {
 public:
  Sorting(Tiling& tiling, const Communicator& ranks)
      : tiling_(tiling), lattice_(tiling.lattice), ranks_(ranks), directory_(tiling.partition) {}

  void run(std::vector<Body> newcomers, std::vector<StoredImpulse> impulses,
           const std::function<void(Tile&)>& set_bounds, const std::function<void(Tile&)>& inspect) {
    own_mail_.reserve(newcomers.size() + tiling_.halo.slots / 2);
    impulse_mail_[ranks_.rank()].reserve(tiling_.halo.slots / 2);
    for (const Body& body : newcomers) {
      post(body);
    }
    newcomers = std::vector<Body>();
    for (const StoredImpulse& impulse : impulses) {
      impulse_mail_[directory_[impulse.tile].rank].push_back(impulse);
    }
    impulses = std::vector<StoredImpulse>();
    for (Tile& tile : tiling_.tiles) {
      if (set_bounds) {
        set_bounds(tile);
      }
      send_bodies(tile);
      send_impulses(tile);
    }

    const Mail<Body> bodies = ranks_.deliver(std::move(body_mail_));
    const Mail<StoredImpulse> moved_impulses = ranks_.deliver(std::move(impulse_mail_));
    tiling_.halo = {};
    receive(bodies);
    receive(moved_impulses);
    build_tiles({}, inspect);
    tiling_.slots_when_compact = tiling_.halo.slots;
  }

  /// The other bodies keep their slots. The changed ones get new slots, and their old ones lie idle. So the
  /// halo only grows, and a tile that is still marked as on the border has a neighbouring rank.
  void run(const ChangedBodies& changed) {
    std::vector<Tile>& tiles = tiling_.tiles;
    for (std::size_t index = 0; index < tiles.size(); ++index) {
      if (!changed[index].empty()) {
        reopen(tiles[index], changed[index]);
      }
    }
    const Mail<Body> bodies = ranks_.deliver(std::move(body_mail_));
    receive(bodies);
    std::vector<Tile> untouched;
    for (Tile& tile : tiles) {
      const Destination& same = directory_[tile.index];
      if (same.old_tile == nullptr && same.arrivals.empty()) {
        untouched.push_back(std::move(tile));
      } else if (same.old_tile == nullptr) {
        reopen(tile, {});
      }
    }
    const Mail<StoredImpulse> moved_impulses = ranks_.deliver(std::move(impulse_mail_));
    receive(moved_impulses);
    build_tiles(std::move(untouched), {});
  }

 private:
  // Two ranks see the bodies that they share in the same order: by sender, and then as sent.
  void receive(const Mail<Body>& bodies) {
    const bool periodic = lattice_.is_periodic();
    for (const auto& [sender, letters] : bodies) {
      for (const Body& body : letters) {
        prefetch(letters.data() + std::min<std::size_t>(&body - letters.data() + lookahead, letters.size()));
        periodic ? receive<true>(body) : receive<false>(body);
      }
    }
  }

  void receive(const Mail<StoredImpulse>& impulses) {
    for (const auto& [sender, letters] : impulses) {
      for (const StoredImpulse& impulse : letters) {
        directory_[impulse.tile].impulses.push_back(&impulse);
      }
    }
  }

  void post(const Body& body) {
    if (ranks_.size() == 1) {
      prefetch(room_ahead(own_mail_));
      own_mail_.push_back(body);
      return;
    }
    holder_ranks_.clear();
    lattice_.range_of(body.anchor, body.reach).for_each([&](const TileIndex& index) {
      note_rank(directory_[lattice_.wrap(index).tile].rank);
    });
    for (const int rank : holder_ranks_) {
      body_mail_[rank].push_back(body);
    }
  }

  void note_rank(int rank) {
    if (std::find(holder_ranks_.begin(), holder_ranks_.end(), rank) == holder_ranks_.end()) {
      holder_ranks_.push_back(rank);
    }
  }

  void send_bodies(Tile& tile) {
    Destination& same = directory_[tile.index];
    const bool stays_here = same.rank == ranks_.rank();
    if (stays_here) {
      same.old_tile = &tile;
      same.shared.reserve(tile.shared.size() + tile.shared.size() / 8 + 1);
      same.impulses.reserve(tile.wall_pairs.size() + tile.shared.size() / 4);
      same.arrivals.reserve(tile.bodies.size() + tile.bodies.size() / 16);
    }
    kernels_.locate_bounds(tile, lattice_, stays_here, located_);
    const std::size_t earlier = same.arrivals.size();
    same.arrivals.resize(earlier + located_.staying.size());
    Arrival* arrival = same.arrivals.data() + earlier;
    for (const std::uint32_t i : located_.staying) {
      const auto claims = Located::all_axes_here | (tile.holdings[i].claims & Holding::movable);
      *arrival++ = {&tile.bodies[i], {{}, static_cast<std::uint8_t>(claims), true}, i};
    }
    if (stays_here) {
      same.unplaced.resize(located_.others.size());
      std::ranges::transform(located_.others, same.unplaced.begin(), [&](std::uint32_t i) {
        return Destination::Unplaced{tile.bodies[i].id, i};
      });
    }
    for (const std::uint32_t i : located_.leaving) {
      post(tile.bodies[i]);
    }
  }

  /// Posts the changed bodies whose home the tile is, and lets all unchanged ones arrive as they are held
  /// now.
  void reopen(Tile& tile, std::span<const std::uint32_t> changed) {
    Destination& same = directory_[tile.index];
    same.old_tile = &tile;
    same.on_rank_border |= tile.on_rank_border;
    const std::size_t earlier = same.arrivals.size();
    same.arrivals.resize(earlier + tile.bodies.size());
    Arrival* arrivals = same.arrivals.data() + earlier;
    for (std::uint32_t i = 0; i < tile.bodies.size(); ++i) {
      arrivals[i] = {&tile.bodies[i], tile.holdings[i], i};
    }
    for (const std::uint32_t i : changed) {
      arrivals[i].body = nullptr;
      same.unplaced.push_back({tile.bodies[i].id, i});
      if (tile.holdings[i].home) {
        post(tile.bodies[i]);
      }
    }
    for (const SharedBody& shared : tile.shared) {
      if (arrivals[shared.body].body != nullptr) {
        arrivals[shared.body].shared = static_cast<std::uint32_t>(same.shared.size());
        same.shared.push_back(shared);
      }
    }
    std::erase_if(same.arrivals, [](const Arrival& arrival) { return arrival.body == nullptr; });
    kernels_.locate_bounds(tile, lattice_, true, located_);
    send_impulses(tile);
  }

  /// Leaves in the tile's pairs only the loaded ones that it still owns.
  void send_impulses(Tile& tile) {
    PairList& pairs = tile.pairs;
    kernels_.list_loaded(pairs, loaded_);
    // Each pair is written to both lists, and kept in one: which one is too random for a branch.
    leaving_.resize(loaded_.size() + 1);
    std::size_t staying = 0;
    std::size_t leaving = 0;
    for (const std::uint32_t pair : loaded_) {
      const bool stays = (located_.claims[pairs.first[pair]] | located_.claims[pairs.second[pair]]) ==
                         Located::all_axes_here;
      loaded_[staying] = pair;
      leaving_[leaving] = pair;
      staying += static_cast<std::size_t>(stays);
      leaving += static_cast<std::size_t>(!stays);
    }
    for (const std::uint32_t pair : std::span(leaving_).first(leaving)) {
      send_to_owner(stored_impulse(tile, pair), pairs.first[pair], pairs.second[pair]);
    }
    for (std::size_t i = 0; i < staying; ++i) {
      const std::uint32_t pair = loaded_[i];
      pairs.first[i] = pairs.first[pair];
      pairs.second[i] = pairs.second[pair];
      pairs.impulses[i] = pairs.impulses[pair];
    }
    pairs.impulses.resize(staying);
    for (const WallPair& pair : tile.wall_pairs) {
      if (is_loaded(pair.impulse)) {
        send_home(stored_impulse(tile, pair), tile.bodies[pair.body]);
      }
    }
    send_features(tile, tile.feature_impulses);
    send_features(tile, tile.memories);
  }

  void send_features(const Tile& tile, const std::vector<FeatureImpulse>& points) {
    for (const FeatureImpulse& point : points) {
      if (point.pair.wall_id == 0) {
        send_to_owner(stored_impulse(tile, point), point.pair.first, point.pair.second);
      } else {
        send_home(stored_impulse(tile, point), tile.bodies[point.pair.second]);
      }
    }
  }

  void send_to_owner(StoredImpulse impulse, std::uint32_t first, std::uint32_t second) {
    TileIndex owner = impulse.tile;
    for (int axis = 0; axis < 3; ++axis) {
      owner[axis] += std::max(located_.lowest[axis][first], located_.lowest[axis][second]);
    }
    const TileImage wrapped = lattice_.wrap(owner);
    impulse.tile = wrapped.tile;
    for (int axis = 0; axis < 3; ++axis) {
      impulse.first_image[axis] = static_cast<std::int8_t>(impulse.first_image[axis] + wrapped.image[axis]);
      impulse.second_image[axis] = static_cast<std::int8_t>(impulse.second_image[axis] + wrapped.image[axis]);
    }
    impulse_mail_[directory_[impulse.tile].rank].push_back(impulse);
  }

  void send_home(StoredImpulse impulse, const Body& body) {
    const TileImage home = lattice_.wrap(lattice_.index_of(body.anchor));
    impulse.tile = home.tile;
    impulse.second_image = home.image;
    impulse_mail_[directory_[impulse.tile].rank].push_back(impulse);
  }

  // A closure that is passed through memory would stall every body.
  template <bool Periodic>
  [[gnu::flatten]] void receive(const Body& body) {
    const TileRange range = lattice_.range_of(body.anchor, body.reach);
    const TileIndex home = lattice_.index_of(body.anchor);
    const auto holders = static_cast<std::uint32_t>(body.fixed ? 1 : range.count());
    HaloPlan& halo = tiling_.halo;
    const auto first_slot = static_cast<std::uint32_t>(halo.slots);
    std::uint32_t slot = first_slot;
    holder_ranks_.clear();

    range.for_each([&](const TileIndex& index) {
      const TileImage seen = Periodic ? lattice_.wrap(index) : TileImage{index, {}};
      Destination& destination = directory_[seen.tile];
      if (destination.rank == ranks_.rank()) {
        __builtin_prefetch(room_ahead(destination.arrivals));
        __builtin_prefetch(room_ahead(destination.shared));
        Arrival& arrival = destination.arrivals.emplace_back();
        std::uint32_t claims = 0;
        bool at_home = true;
        for (int axis = 0; axis < 3; ++axis) {
          claims |= index[axis] == range.low[axis] ? 1U << axis : 0;
          at_home &= index[axis] == home[axis];
          arrival.holding.image[axis] = seen.image[axis];  // Reading all three at once would stall.
        }
        arrival.body = &body;
        arrival.holding.claims = with_mobility(claims, body);
        arrival.holding.home = at_home;
        arrival.old_place = Arrival::none;
        arrival.shared = holders > 1 ? static_cast<std::uint32_t>(destination.shared.size()) : Arrival::none;
        if (holders > 1) {
          SharedBody& shared = destination.shared.emplace_back();
          shared.own_slot = slot;
          shared.first_slot = first_slot;
          shared.holders = holders;
        }
      } else if (holders > 1) {
        halo.neighbours[destination.rank].received.push_back(slot);
        note_rank(destination.rank);
      }
      ++slot;
    });
    halo.slots += holders > 1 ? holders : 0;
    for (const int rank : holder_ranks_) {
      // A tile that holds several images of the body is listed once for each.
      std::vector<std::uint32_t>& sent = halo.neighbours[rank].sent;
      std::uint32_t own_slot = first_slot;
      range.for_each([&](const TileIndex& index) {
        Destination& destination = directory_[lattice_.wrap(index).tile];
        if (destination.rank == ranks_.rank()) {
          sent.push_back(own_slot);
          destination.on_rank_border = true;
        }
        ++own_slot;
      });
    }
  }

  void build_tiles(std::vector<Tile> untouched, const std::function<void(Tile&)>& inspect) {
    std::vector<Destination*> occupied;
    for (auto& [index, destination] : directory_.all()) {
      if (!destination.arrivals.empty()) {
        occupied.push_back(&destination);
      }
    }
    std::sort(occupied.begin(), occupied.end(), [](const auto* a, const auto* b) { return a->key < b->key; });
    std::vector<Tile> tiles(occupied.size());
    TileBuilder builder(lattice_);
    // Backward, since the tiles that were sent last are still in the cache.
    for (std::size_t i = occupied.size(); i > 0; --i) {
      const auto upcoming = i > 1 ? occupied[i - 2]->arrivals : std::span<const Arrival>();
      tiles[i - 1] = builder.build(std::move(*occupied[i - 1]), upcoming);
      if (inspect) {
        inspect(tiles[i - 1]);
      }
    }
    const auto others = tiles.insert(tiles.end(), std::make_move_iterator(untouched.begin()),
                                     std::make_move_iterator(untouched.end()));
    std::ranges::inplace_merge(tiles, others, {}, &Tile::key);
    tiling_.tiles = std::move(tiles);
    tiling_.wall_pairs_are_current = false;
  }

  static std::uint8_t with_mobility(std::uint32_t claims, const Body& body) {
    return static_cast<std::uint8_t>(claims | (body.fixed ? 0 : Holding::movable));
  }

  Tiling& tiling_;
  const Lattice lattice_;
  const Communicator& ranks_;
  Directory directory_;
  Mail<Body> body_mail_;
  std::vector<Body>& own_mail_ = body_mail_[ranks_.rank()];
  Mail<StoredImpulse> impulse_mail_;
  const SortingKernels kernels_ = sorting_kernels();
  Located located_;  ///< Of the tile being sent.
  Buffer<std::uint32_t> loaded_;
  Buffer<std::uint32_t> leaving_;
  std::vector<int> holder_ranks_;
};

}  // namespace

void sort_into_tiles(Tiling& tiling, const Communicator& ranks, std::vector<Body> newcomers,
                     std::vector<StoredImpulse> impulses, const std::function<void(Tile&)>& set_bounds,
                     const std::function<void(Tile&)>& inspect) {
  Sorting(tiling, ranks).run(std::move(newcomers), std::move(impulses), set_bounds, inspect);
}

void sort_changed_bodies(Tiling& tiling, const Communicator& ranks, const ChangedBodies& changed) {
  // Idle slots are still cleared and sent, and only a sorting of all bodies drops them.
  constexpr std::size_t slots_for_each_idle_one = 8;
  constexpr std::size_t harmless_slots = 256;
  const std::size_t added = tiling.halo.slots - tiling.slots_when_compact;
  if (ranks.any(added > harmless_slots + tiling.slots_when_compact / slots_for_each_idle_one)) {
    sort_into_tiles(tiling, ranks);
  } else {
    Sorting(tiling, ranks).run(changed);
  }
}

StoredImpulse stored_impulse(const Tile& tile, std::size_t pair) {
  StoredImpulse stored{.tile = tile.index};
  describe_pair(
      tile, pair, [&](std::uint32_t body) { return tile.bodies[body].id; }, stored);
  return stored;
}

StoredImpulse stored_impulse(const Tile& tile, const WallPair& pair) {
  const PairImpulse impulse{pair.impulse[0] + 0.0F, pair.impulse[1] + 0.0F, pair.impulse[2] + 0.0F};
  return {pair.wall_id, tile.bodies[pair.body].id,      impulse, tile.index, 0,
          {},           tile.holdings[pair.body].image, true};
}

std::size_t count_impulses(const Tile& tile) {
  return std::ranges::count_if(tile.pairs.impulses, [](const auto& impulse) { return is_loaded(impulse); }) +
         std::ranges::count_if(tile.wall_pairs, is_loaded, &WallPair::impulse) +
         tile.feature_impulses.size() + tile.memories.size();
}

[[gnu::flatten]] void list_impulses(const Tile& tile, std::vector<StoredImpulse>& list) {
  Buffer<BodyId> ids(tile.bodies.size());
  std::ranges::transform(tile.bodies, ids.begin(), &Body::id);
  Buffer<std::uint32_t> loaded;
  sorting_kernels().list_loaded(tile.pairs, loaded);
  list.assign(loaded.size(), {.tile = tile.index});
  for (std::size_t i = 0; i < loaded.size(); ++i) {
    describe_pair(
        tile, loaded[i], [&](std::uint32_t body) { return ids[body]; }, list[i]);
  }
  for (const WallPair& pair : tile.wall_pairs) {
    if (is_loaded(pair.impulse)) {
      list.push_back(stored_impulse(tile, pair));
    }
  }
  for (const auto* points : {&tile.feature_impulses, &tile.memories}) {
    for (const FeatureImpulse& point : *points) {
      list.push_back(stored_impulse(tile, point));
    }
  }
}

}  // namespace scree
