#pragma once

#include <array>
#include <map>

#include "tiles/pair_search.hpp"
#include "tiles/partition.hpp"

namespace scree {

/// A tile while bodies are being sorted: who owns it, and what is on its way there.
struct Destination {
  /// A body of the old tile that does not simply stay, but may come back by mail.
  struct Unplaced {
    BodyId id;
    std::uint32_t old_place;
  };

  TileIndex index{};
  std::uint64_t key = 0;
  int rank = 0;
  Tile* old_tile = nullptr;
  Buffer<Arrival> arrivals;
  Buffer<Unplaced> unplaced;
  std::vector<SharedBody> shared;
  std::vector<const StoredImpulse*> impulses;
  bool on_rank_border = false;
};

/// Finds destinations by index, and makes them as they are asked for.
class Directory {
 public:
  explicit Directory(const Partition& partition) : partition_(partition) {}

  Destination& operator[](const TileIndex& index) {
    // Bodies come tile by tile, so nearly every request is for one of the last tile's neighbours.
    Destination*& recent = recent_[(index[0] & 3) + 4 * (index[1] & 3) + 16 * (index[2] & 3)];
    if (recent == nullptr || recent->index[0] != index[0] || recent->index[1] != index[1] ||
        recent->index[2] != index[2]) {
      recent = &find(index);
    }
    return *recent;
  }

  std::map<TileIndex, Destination>& all() { return destinations_; }

 private:
  Destination& find(const TileIndex& index) {
    const auto [place, is_new] = destinations_.try_emplace(index);
    Destination& destination = place->second;
    if (is_new) {
      destination.index = index;
      destination.key = hilbert_key(index);
      destination.rank = partition_.rank_of(destination.key);
    }
    return destination;
  }

  const Partition& partition_;
  std::map<TileIndex, Destination> destinations_;
  std::array<Destination*, 64> recent_{};
};

}  // namespace scree
