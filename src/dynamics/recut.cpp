#include "dynamics/recut.hpp"

#include <algorithm>

namespace scree {
namespace {

/// Light tiles are joined up to this part of a rank's share, so that the list grows with the ranks alone.
constexpr std::uint64_t parts_of_share = most_stretches_of_rank / 2 - 1;

/// A focus that is scattered more widely than this is not worth its borders.
constexpr std::uint64_t most_runs_of_rank = most_stretches_of_rank / 2;

constexpr double cost_of_dealing = 1.05;

/// All ranks' tiles, joined, in the order of their keys.
std::vector<TileWork> gather_stretches(const std::vector<TileWork>& tiles, const Partition& present,
                                       const Communicator& ranks) {
  Work own;
  for (const TileWork& tile : tiles) {
    own += tile.work;
  }
  const std::vector<std::uint64_t> all = ranks.sum_each(std::array{own.common, own.focused});
  const Work light{all[0] / ranks.size() / parts_of_share, all[1] / ranks.size() / parts_of_share};
  const auto may_join = [&](const TileWork& stretch, const TileWork& tile) {
    return stretch.work.common + tile.work.common <= light.common &&
           stretch.work.focused + tile.work.focused <= light.focused &&
           present.run_of(stretch.key) == present.run_of(tile.key);
  };
  std::vector<TileWork> stretches;
  for (const TileWork& tile : tiles) {
    if (!stretches.empty() && may_join(stretches.back(), tile)) {
      stretches.back().work += tile.work;
    } else {
      stretches.push_back(tile);
    }
  }
  stretches = ranks.gather_all(stretches);
  if (present.is_dealt()) {
    std::ranges::sort(stretches, {}, &TileWork::key);
  }
  return stretches;
}

}  // namespace

double with_borders(std::uint64_t duration, const Partition& partition) {
  return (partition.is_dealt() ? cost_of_dealing : 1) * static_cast<double>(duration);
}

Recut recut(const std::vector<TileWork>& tiles, const Partition& present, const Communicator& ranks) {
  const std::vector<TileWork> stretches = gather_stretches(tiles, present, ranks);
  std::vector<Work> row(stretches.size());
  std::ranges::transform(stretches, row.begin(), &TileWork::work);
  const auto with = [&](const std::vector<int>& owners) {
    Recut found;
    for (std::size_t i = 0; i < owners.size(); ++i) {
      found.partition.hand_over(i == 0 ? 0 : stretches[i].key, owners[i]);
    }
    found.duration = with_borders(duration_of(row, owners, ranks.size()), found.partition);
    return found;
  };
  Recut cut = with(cut_row(row, ranks.size()));
  if (std::ranges::any_of(row, [](const Work& work) { return work.focused > 0; })) {
    Recut dealt = with(deal_row(row, ranks.size()));
    if (dealt.duration < cut.duration && dealt.partition.runs() <= most_runs_of_rank * ranks.size()) {
      return dealt;
    }
  }
  return cut;
}

}  // namespace scree
