#pragma once

#include <cstdint>
#include <vector>

#include "geometry/piece.hpp"

namespace scree::geometry {

/// The pieces of two shapes that may be near each other. They are in the frame of the host, which is the more
/// wall-like of the two shapes; the other is the guest.
struct PiecePairs {
  struct Pair {
    std::uint32_t host;
    std::uint32_t guest;
  };

  Frame host_frame;
  bool host_is_first = true;
  bool exact_funnel = false;  ///< The hosts are two lines of a funnel, which stand for it only at this pose.
  Funnel funnel;              ///< The host at its scale, if it is one.
  std::vector<Piece> hosts;
  std::vector<Piece> guests;
  std::vector<Pair> pairs;  ///< In order of guest.

  /// The guest's travel in the host's frame, from the second shape's relative to the first.
  [[nodiscard]] Vec3 guest_travel(const Vec3& travel) const {
    return host_frame.inward(host_is_first ? travel : -travel);
  }
};

enum class Purpose {
  contact,    ///< A mesh gets its skin against another thin surface.
  distance,   ///< True surfaces, at this pose.
  round_wall  ///< Only the guests, as the host is a funnel that needs no pieces.
};

/// The result is this thread's workspace, which spares allocation: it holds until the next call.
const PiecePairs& nearby_pieces(const PlacedShape& first, const PlacedShape& second, double margin,
                                Purpose purpose);

}  // namespace scree::geometry
