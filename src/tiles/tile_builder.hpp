#pragma once

#include "tiles/directory.hpp"
#include "tiles/sorting_kernels.hpp"

namespace scree {

/// Makes tiles from what has arrived at them. Keeps its memory from tile to tile.
class TileBuilder {
 public:
  explicit TileBuilder(const Lattice& lattice) : lattice_(lattice) {}

  /// Uses up the destination's old tile, whose pairs hand their impulses on.
  Tile build(Destination destination, std::span<const Arrival> upcoming);

 private:
  [[nodiscard]] Vec3 centre_of(const Destination& destination) const;
  void place_bodies(Destination& destination, Tile& tile);
  void index_ids();
  [[nodiscard]] std::uint32_t place_of(const Tile& tile, BodyId id, const Image& image) const;
  void inherit_impulses(const Destination& destination, Tile& tile);
  void accept_feature_impulse(const StoredImpulse& stored, std::uint32_t second, Tile& tile) const;
  void accept_impulses(const Destination& destination, Tile& tile) const;

  const Lattice& lattice_;
  const SortingKernels kernels_ = sorting_kernels();
  PairSearch search_;
  Tile spare_;  ///< The last old tile, for its memory.
  Buffer<std::uint32_t> new_places_;
  Buffer<BodyId> ids_;                  ///< Of the tile's bodies, which are too large to search.
  Buffer<std::uint32_t> places_by_id_;  ///< A hash table with open addressing.
  int id_shift_ = 0;
};

}  // namespace scree
