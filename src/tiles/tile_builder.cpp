#include "tiles/tile_builder.hpp"

#include <algorithm>
#include <bit>

#include "core/upcoming.hpp"

namespace scree {
namespace {

constexpr std::uint32_t none = Arrival::none;

std::size_t bucket_of(BodyId id, int shift) { return (id * 0x9e3779b97f4a7c15ULL) >> shift; }

bool same(const Image& a, const Image& b) { return a[0] == b[0] && a[1] == b[1] && a[2] == b[2]; }

/// Takes over the spare buffer's memory, unless that would keep far more than is needed.
template <class T>
void reuse(Buffer<T>& spare, Buffer<T>& buffer, std::size_t expected) {
  if (spare.capacity() <= expected + expected / 8) {
    buffer = std::move(spare);
    buffer.clear();
  }
}

}  // namespace

Tile TileBuilder::build(Destination destination, std::span<const Arrival> upcoming) {
  Tile tile;
  tile.index = destination.index;
  tile.key = destination.key;
  tile.on_rank_border = destination.on_rank_border;
  tile.centre = centre_of(destination);
  reuse(spare_.bodies, tile.bodies, destination.arrivals.size());
  place_bodies(destination, tile);
  tile.largest_reach = 1.001 * search_.largest_reach();
  index_ids();
  search_.find_pairs(tile.pairs, upcoming);
  if (destination.old_tile != nullptr) {
    inherit_impulses(destination, tile);
    spare_ = std::move(*destination.old_tile);
  }
  accept_impulses(destination, tile);
  if (tile.contents.end_of_shapes() > 0) {
    set_shape_pairs_apart(tile);
  }
  return tile;
}

Vec3 TileBuilder::centre_of(const Destination& destination) const {
  const Region box = lattice_.box_of(destination.index);
  const double width = std::max({box.max.x - box.min.x, box.max.y - box.min.y, box.max.z - box.min.z});
  // In a tile that is very large for its bodies, the middle is too far from them for single precision.
  constexpr double most_radii = 128;
  if (std::any_of(destination.arrivals.begin(), destination.arrivals.end(),
                  [&](const Arrival& arrival) { return most_radii * arrival.body->radius > width; })) {
    return 0.5 * (box.min + box.max);
  }
  Vec3 low = all_axes(HUGE_VAL);
  Vec3 high = -low;
  for (const Arrival& arrival : destination.arrivals) {
    const Vec3 anchor = arrival.body->anchor + lattice_.shift_of(arrival.holding.image);
    low = min(low, anchor);
    high = max(high, anchor);
  }
  return max(box.min, min(box.max, 0.5 * (low + high)));
}

void TileBuilder::place_bodies(Destination& destination, Tile& tile) {
  Upcoming(std::span(destination.shared)).fetch(destination.shared.size() / 4);
  const std::span<const std::uint32_t> order = search_.sort(destination.arrivals, tile.centre, lattice_);
  resize_tightly(tile.bodies, order.size());
  resize_tightly(tile.holdings, order.size());
  ids_.resize(order.size());
  // The last entry of each of these takes the writes that have no place, which saves two branches.
  const std::size_t old_count = destination.old_tile != nullptr ? destination.old_tile->bodies.size() : 0;
  new_places_.assign(old_count + 1, none);
  const std::size_t shared_count = destination.shared.size();
  destination.shared.emplace_back();
  Upcoming handed_on = destination.old_tile != nullptr
                           ? Upcoming(std::span(destination.old_tile->pairs.impulses))
                           : Upcoming();
  bool has_images = false;
  for (std::uint32_t place = 0; place < order.size(); ++place) {
    const Arrival& arrival = destination.arrivals[order[place]];
    handed_on.fetch(place % 2);
    ids_[place] = search_.ids()[order[place]];
    tile.holdings[place] = arrival.holding;
    has_images |= (arrival.holding.image[0] | arrival.holding.image[1] | arrival.holding.image[2]) != 0;
    new_places_[std::min<std::size_t>(arrival.old_place, old_count)] = place;
    destination.shared[std::min<std::size_t>(arrival.shared, shared_count)].body = place;
  }
  tile.has_images = has_images;
  tile.contents = kernels_.copy_bodies(destination.arrivals.data(), order, tile.bodies.data());
  destination.shared.pop_back();
  // Nearly all have two holders or four. Keeping like with like makes the loops over holders predictable.
  tile.shared.resize(shared_count);
  std::size_t front = 0;
  std::size_t back = shared_count;
  for (const SharedBody& shared : destination.shared) {
    const bool two = shared.holders == 2;
    tile.shared[two ? front : back - 1] = shared;
    front += two ? 1 : 0;
    back -= two ? 0 : 1;
  }
}

void TileBuilder::index_ids() {
  const std::size_t buckets = std::bit_ceil(4 * ids_.size());
  id_shift_ = 64 - std::countr_zero(buckets);
  places_by_id_.assign(buckets, none);
  for (std::uint32_t place = 0; place < ids_.size(); ++place) {
    std::size_t bucket = bucket_of(ids_[place], id_shift_);
    while (places_by_id_[bucket] != none) {
      bucket = (bucket + 1) & (buckets - 1);
    }
    places_by_id_[bucket] = place;
  }
}

std::uint32_t TileBuilder::place_of(const Tile& tile, BodyId id, const Image& image) const {
  for (std::size_t bucket = bucket_of(id, id_shift_);; bucket = (bucket + 1) & (places_by_id_.size() - 1)) {
    const std::uint32_t place = places_by_id_[bucket];
    if (place == none || (ids_[place] == id && same(tile.holdings[place].image, image))) {
      return place;
    }
  }
}

void TileBuilder::inherit_impulses(const Destination& destination, Tile& tile) {
  const Tile& old_tile = *destination.old_tile;
  for (const auto& [id, old_place] : destination.unplaced) {
    new_places_[old_place] = place_of(tile, id, old_tile.holdings[old_place].image);
  }
  kernels_.inherit_impulses(old_tile.pairs, new_places_.data(), search_.found(), tile.pairs);
}

void TileBuilder::accept_feature_impulse(const StoredImpulse& stored, std::uint32_t second,
                                         Tile& tile) const {
  const std::uint32_t first =
      stored.second_touches_wall ? 0 : place_of(tile, stored.first, stored.first_image);
  if (first == none || second == none) {
    return;
  }
  const float sign = first > second ? -1 : 1;
  auto& points = (stored.feature & FeatureImpulse::mark) != 0 ? tile.feature_impulses : tile.memories;
  points.push_back(
      {{stored.second_touches_wall ? stored.first : 0, std::min(first, second), std::max(first, second)},
       stored.feature,
       {sign * stored.impulse[0], sign * stored.impulse[1], sign * stored.impulse[2]}});
}

void TileBuilder::accept_impulses(const Destination& destination, Tile& tile) const {
  tile.wall_pairs.reserve(spare_.wall_pairs.size());
  for (const StoredImpulse* stored : destination.impulses) {
    const std::uint32_t second = place_of(tile, stored->second, stored->second_image);
    if (stored->feature != 0) {
      accept_feature_impulse(*stored, second, tile);
    } else if (!stored->second_touches_wall) {
      search_.found().set_impulse(place_of(tile, stored->first, stored->first_image), second, stored->impulse,
                                  tile.pairs);
    } else if (second != none) {
      tile.wall_pairs.push_back({second, none, stored->first, stored->impulse});
    }
  }
  sort_impulses(tile.feature_impulses);
  sort_impulses(tile.memories);
  std::sort(tile.wall_pairs.begin(), tile.wall_pairs.end(), [](const WallPair& a, const WallPair& b) {
    return std::pair(a.wall_id, a.body) < std::pair(b.wall_id, b.body);
  });
}

}  // namespace scree
