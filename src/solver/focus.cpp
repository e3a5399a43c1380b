#include "solver/focus.hpp"

#include <algorithm>

namespace scree {

template <class Real>
void Focus<Real>::begin_solve(std::size_t tiles) {
  tiles_.resize(tiles);
  for (Watched& tile : tiles_) {
    tile.sweeps_spared = 0;
  }
}

template <class Real>
std::optional<QuietBlocks> Focus<Real>::choose(std::span<const Block<Real>> blocks,
                                               const std::function<bool(const SweepMeasure&)>& is_quiet,
                                               const Communicator& ranks) {
  QuietBlocks quiet;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    Watched& tile = tiles_[index];
    tile.is_quiet = is_quiet(tile.seen);
    quiet.all_contacts += blocks[index].contacts;
    if (tile.is_quiet) {
      quiet.measure.merge(tile.seen);
      quiet.contacts += blocks[index].contacts;
    }
  }
  quiet = ranks.merged(quiet);
  const bool pays = 3 * quiet.contacts >= quiet.all_contacts && quiet.contacts < quiet.all_contacts;
  return pays ? std::optional(quiet) : std::nullopt;
}

template <class Real>
void Focus<Real>::start(std::span<const Block<Real>> blocks, int side, std::span<const std::uint32_t> swept) {
  is_on_ = true;
  for (std::size_t tile = 0; tile < blocks.size(); ++tile) {
    Rim* rim = rim_of(tile);
    if (rim == nullptr) {
      continue;
    }
    rim->links.clear();
    rim->velocities[0].clear();
    for (Link<Real> link : blocks[tile].links) {
      if (std::ranges::count(swept.subspan(link.first_slot, link.holders), 1U) > 0) {
        rim->velocities[0].push_back(blocks[tile].velocities[side][link.row]);
        link.row = static_cast<std::uint32_t>(rim->links.size());
        rim->links.push_back(link);
      }
    }
    rim->velocities[1] = rim->velocities[0];
  }
}

template <class Real>
void Focus<Real>::end(int sweeps) {
  is_on_ = false;
  for (Watched& tile : tiles_) {
    tile.sweeps_spared += tile.is_quiet ? sweeps : 0;
  }
}

template class Focus<float>;
template class Focus<double>;

}  // namespace scree
