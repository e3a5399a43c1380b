#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "dynamics/world_state.hpp"

namespace scree {

/// A contact point that carried force in the step just taken, even if cohesion cancelled it.
struct LoadedContact {
  const Wall* wall = nullptr;  ///< Exactly one of `wall` and `first` is set.
  const Body* first = nullptr;
  const Body* second = nullptr;
  Vec3 normal;     ///< Toward `second`.
  Vec3 first_arm;  ///< From each body's centre to the point.
  Vec3 second_arm;
  Vec3 force;               ///< On `second`: the impulse over the step's length.
  bool starts_pair = true;  ///< False for the further points between the same two.
  HiddenParts hidden;       ///< Not filled in between two spheres.
};

/// A contact as a frame stores it.
struct NetworkLink {
  BodyId first = 0;
  BodyId second = 0;
  Vec3 point;
  Vec3 normal;
  Vec3 force;
  std::array<std::array<float, 3>, 2> ends{};  ///< The two centres, or a wall's point and the centre.
  bool touches_wall = false;
};

/// Lists one tile's loaded contacts at a time, and keeps its memory for the next.
class ContactLister {
 public:
  /// Those that one of the rank's tiles owns, in an order that no rank count changes. They last until the
  /// next call. Only between a step's integration and its migration.
  const std::vector<LoadedContact>& of_tile(const WorldState& state, std::size_t tile,
                                            std::optional<GroupId> only_wall = std::nullopt);

  void add_links(const WorldState& state, std::size_t tile, std::vector<NetworkLink>& links);

 private:
  void add_wall_contacts(const WorldState& state, std::size_t tile, std::optional<GroupId> only_wall);
  void add_patch_points(const WorldState& state, std::size_t tile, std::optional<GroupId> only_wall);
  bool is_new(std::size_t pair) { return std::exchange(seen_[pair], 1) == 0; }

  std::vector<LoadedContact> contacts_;
  std::vector<std::uint8_t> seen_;  ///< By pair.
};

/// This rank's part of the contact network, at the same moment.
std::vector<NetworkLink> own_links(const WorldState& state);

struct ContactNetwork {
  std::vector<NetworkLink> links;
  RowPlaces places;
};

/// The same links, with their places in the whole. Collective.
ContactNetwork contact_network(const WorldState& state);

}  // namespace scree
