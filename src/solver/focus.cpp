#include "solver/focus.hpp"

#include <algorithm>
#include <iterator>

namespace scree {
namespace {

bool any_swept(std::span<const std::uint32_t> swept, std::uint32_t first_slot, std::uint32_t holders) {
  return std::ranges::count(swept.subspan(first_slot, holders), 1U) > 0;
}

/// Every rank that holds a body sees all of its slots, so both ends of a message keep the same ones.
HaloPlan narrowed_halo(const Tiling& tiling, std::span<const std::uint32_t> swept) {
  HaloPlan narrow{.slots = tiling.halo.slots};
  std::vector<bool> is_live(tiling.halo.neighbours.empty() ? 0 : narrow.slots);
  for (const Tile& tile : tiling.tiles) {
    for (const SharedBody& shared : tile.on_rank_border ? tile.shared : std::span<const SharedBody>()) {
      if (any_swept(swept, shared.first_slot, shared.holders)) {
        std::fill_n(is_live.begin() + shared.first_slot, shared.holders, true);
      }
    }
  }
  const auto keeps = [&](std::uint32_t slot) { return is_live[slot]; };
  for (const auto& [rank, whole] : tiling.halo.neighbours) {
    HaloPlan::Neighbour part;
    std::ranges::copy_if(whole.sent, std::back_inserter(part.sent), keeps);
    std::ranges::copy_if(whole.received, std::back_inserter(part.received), keeps);
    if (!part.sent.empty()) {
      narrow.neighbours[rank] = std::move(part);
    }
  }
  return narrow;
}

}  // namespace

template <class Real>
void Focus<Real>::begin_solve(std::size_t tiles) {
  tiles_.resize(tiles);
  sweeps_ = 0;
  for (Watched& tile : tiles_) {
    tile.sweeps_in_focus = 0;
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
void Focus<Real>::start(const Tiling& tiling, std::span<const Block<Real>> blocks, int side,
                        std::span<const std::uint32_t> swept) {
  is_on_ = true;
  halo_ = narrowed_halo(tiling, swept);
  for (std::size_t tile = 0; tile < blocks.size(); ++tile) {
    Rim* rim = rim_of(tile);
    if (rim == nullptr) {
      continue;
    }
    rim->links.clear();
    rim->velocities[0].clear();
    for (Link<Real> link : blocks[tile].links) {
      if (any_swept(swept, link.first_slot, link.holders)) {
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
  sweeps_ += sweeps;
  for (Watched& tile : tiles_) {
    tile.sweeps_in_focus += tile.is_quiet ? 0 : sweeps;
  }
}

template class Focus<float>;
template class Focus<double>;

}  // namespace scree
