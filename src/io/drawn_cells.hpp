#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "io/shared_file.hpp"

// The datasets of points and cells that ParaView draws.

namespace scree {

using VertexRow = std::array<float, 3>;

/// Writes `cells` in a group, where each takes the next few of its `vertices`. Collective.
template <std::size_t Corners>
void write_separate_cells(SharedFile& file, const Communicator& ranks, const std::string& group,
                          std::uint64_t own_cells) {
  using Cell = std::array<std::uint64_t, Corners>;
  const RowPlaces places = RowPlaces::in_rank_order(own_cells, ranks);
  const std::uint64_t first = RowCursor(places).take(own_cells).first;
  file.write<Cell>(list_table<Cell>(group, "cells"), places, [&](const auto& visit) {
    for (std::uint64_t next = first * Corners; next < (first + own_cells) * Corners;) {
      Cell cell{};
      for (std::uint64_t& corner : cell) {
        corner = next++;
      }
      visit(cell);
    }
  });
}

}  // namespace scree
