#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/upcoming.hpp"
#include "solver/block.hpp"
#include "tiles/tile.hpp"

namespace scree {

/// Gives contacts colours so that no two of a colour share a moving row: greedily, in the order given.
/// A body that runs out of colours gets a clone, so one with thousands of contacts costs no more colours.
/// A heavy one gets up to a batch of clones sooner, so that its contacts fill few colours instead of many.
class Colouring {
 public:
  static constexpr std::size_t most_colours = 32;

  struct Contact {
    std::uint32_t first;
    std::uint32_t second;
  };

  /// A contact that uses a clone's row.
  struct Moved {
    std::uint32_t contact;
    Contact rows;
  };

  /// Row `holdings.size()` is the idle one. Clones take rows from `first_free_row` on.
  void colour(std::span<const Contact> contacts, std::span<const Holding> holdings,
              std::span<const std::uint32_t> heavy_bodies, std::uint32_t first_free_row,
              Upcoming upcoming = {});

  [[nodiscard]] std::span<const std::uint8_t> colours() const { return colours_; }
  [[nodiscard]] const std::array<std::uint32_t, most_colours + 1>& sizes() const { return sizes_; }
  [[nodiscard]] const std::vector<Moved>& moved() const { return moved_; }
  [[nodiscard]] const std::vector<Clone>& clones() const { return clones_; }

  /// How many contacts use the body's own row.
  [[nodiscard]] std::uint32_t contacts_of(std::uint32_t body) const;

 private:
  struct Use {
    std::uint32_t taken;
    std::uint32_t can_take;  ///< No bit for a row that sweeps do not change, and all for any other.
  };

  void colour_with_clones(std::span<const Contact> contacts, std::span<const std::uint32_t> heavy_bodies,
                          std::uint32_t first_free_row);

  Buffer<Use> uses_;
  Buffer<std::uint8_t> colours_;
  std::array<std::uint32_t, most_colours + 1> sizes_{};
  std::vector<Moved> moved_;
  std::vector<Clone> clones_;
};

/// The places of the tile's moving bodies that have at least this mass.
std::vector<std::uint32_t> heavy_bodies_of(const Tile& tile, double heavy_mass);

}  // namespace scree
