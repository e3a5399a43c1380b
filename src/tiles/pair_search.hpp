#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "tiles/tile.hpp"

namespace scree {

/// A body on its way into a tile.
struct Arrival {
  static constexpr std::uint32_t none = UINT32_MAX;

  const Body* body = nullptr;
  Holding holding;
  std::uint32_t old_place = none;  ///< In the same tile, if it simply stays.
  std::uint32_t shared = none;     ///< An index into Tile::shared.
};

/// Orders a tile's bodies on a grid with one level for each class of size, and finds the pairs that the tile
/// owns. The order depends only on the bodies' bounds and ids. Keeps its memory from tile to tile.
class PairSearch {
 public:
  /// Returns the arrivals' indices in the new order.
  std::span<const std::uint32_t> sort(std::span<const Arrival> arrivals, const Vec3& centre,
                                      const Lattice& lattice);

  /// Of the arrivals, in their own order.
  [[nodiscard]] std::span<const BodyId> ids() const { return ids_; }

  [[nodiscard]] double largest_reach() const { return grid_.levels.front().largest_reach; }

  /// The pairs of the sorted bodies, with no impulses. Fetches the `upcoming` bodies meanwhile.
  void find_pairs(PairList& pairs, std::span<const Arrival> upcoming);

  struct Level {
    std::array<float, 3> low{};
    std::array<float, 3> high{};
    std::array<float, 3> cells_per_length{};
    std::array<std::int32_t, 3> cells{};
    float largest_reach = 0;
    std::uint32_t bodies = 0;
    std::uint32_t first_cell = 0;

    /// Along y and z an empty cell lies on either side, so that every body has neighbouring rows.
    [[nodiscard]] std::int32_t cell_along(int axis, float coordinate) const {
      const float margin = axis == 0 ? 0 : 1;
      const float scaled = (coordinate - low[axis]) * cells_per_length[axis] + margin;
      return static_cast<std::int32_t>(std::min(std::max(scaled, 0.0F), static_cast<float>(cells[axis] - 1)));
    }
    [[nodiscard]] std::uint32_t row_start(std::int32_t y, std::int32_t z) const {
      return first_cell + static_cast<std::uint32_t>((z * cells[1] + y) * cells[0]);
    }
  };

  /// The sorted bodies, for the vector kernel.
  struct Grid {
    std::vector<Level> levels;  ///< Largest bodies first.
    Buffer<std::uint32_t> cell_starts;
    std::array<Buffer<float>, 3> anchors;
    Buffer<float> reaches;
    Buffer<std::uint32_t> claims;
  };

  struct Found {
    Buffer<std::uint32_t> second;
    Buffer<std::uint32_t> starts;  ///< Of each body's pairs, and then the end.

    /// Gives the impulse on `other` to the pair of two bodies, if they are one. Either may be Arrival::none.
    void set_impulse(std::uint32_t one, std::uint32_t other, const PairImpulse& impulse,
                     PairList& pairs) const {
      const std::uint32_t greater = std::max(one, other);
      const std::uint32_t pair = greater == Arrival::none ? greater : place_of(std::min(one, other), greater);
      if (pair != Arrival::none) {
        const auto sign = static_cast<float>(2 * static_cast<int>(one < other) - 1);
        pairs.impulses[pair] = {sign * impulse[0], sign * impulse[1], sign * impulse[2]};
      }
    }

    [[nodiscard]] std::uint32_t place_of(std::uint32_t lower, std::uint32_t greater) const {
      const std::uint32_t start = starts[lower];
      const std::uint32_t count = starts[lower + 1] - start;
      const std::uint32_t* partners = second.data() + start;
      std::uint32_t before = 0;
      if (count <= PairList::padding) {
        // Counting over a fixed length is vector code with no branch to mispredict.
#pragma GCC unroll 1
        for (std::int32_t i = 0; i < static_cast<std::int32_t>(PairList::padding); ++i) {
          before += static_cast<std::uint32_t>(i < static_cast<std::int32_t>(count)) &
                    static_cast<std::uint32_t>(static_cast<std::int32_t>(partners[i]) <
                                               static_cast<std::int32_t>(greater));
        }
      } else {
        before = static_cast<std::uint32_t>(std::lower_bound(partners, partners + count, greater) - partners);
      }
      return before < count && partners[before] == greater ? start + before : Arrival::none;
    }
  };

  [[nodiscard]] const Found& found() const { return found_; }

 private:
  /// An anchor, from the tile's centre, and then a reach.
  using Ball = std::array<float, 4>;

  /// The least and the greatest of each of those four numbers.
  struct Extent {
    Ball low{HUGE_VALF, HUGE_VALF, HUGE_VALF, HUGE_VALF};
    Ball high{-HUGE_VALF, -HUGE_VALF, -HUGE_VALF, -HUGE_VALF};
    std::uint32_t bodies = 0;

    void include(const Ball& ball);
  };

  void gather_balls(std::span<const Arrival> arrivals, const Vec3& centre, const Lattice& lattice);
  void choose_levels();
  void find_cells();

  Buffer<Ball> balls_;
  Buffer<BodyId> ids_;
  Buffer<std::uint32_t> cells_;
  Buffer<std::uint32_t> order_;
  Buffer<std::uint32_t> crowded_;
  Grid grid_;
  Found found_;
};

/// Lists the overlapping bounds in order, and returns how many there are.
std::size_t scan_grid(const PairSearch::Grid& grid, PairSearch::Found& found,
                      std::span<const Arrival> upcoming);

}  // namespace scree
