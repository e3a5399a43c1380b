#include "tiles/partition.hpp"

#include <algorithm>
#include <numeric>

namespace scree {
namespace {

struct Weight {
  std::uint64_t value = 0;
  void merge(const Weight& other) { value += other.value; }
};

/// Answers "how much lies before this key" for all ranks together, so that no rank lists every tile.
class WeightAlongCurve {
 public:
  WeightAlongCurve(std::vector<WeightedTile> tiles, const Communicator& ranks) : ranks_(ranks) {
    std::sort(tiles.begin(), tiles.end(), [](const auto& a, const auto& b) { return a.key < b.key; });
    for (const WeightedTile& tile : tiles) {
      keys_.push_back(tile.key);
      before_.push_back(before_.back() + tile.weight);
    }
  }

  [[nodiscard]] std::uint64_t total() const { return ranks_.sum(before_.back()); }

  [[nodiscard]] std::vector<Weight> before(const std::vector<std::uint64_t>& keys,
                                           std::uint64_t ahead) const {
    std::vector<Weight> weights;
    weights.reserve(keys.size());
    for (const std::uint64_t key : keys) {
      weights.push_back({before_[std::lower_bound(keys_.begin(), keys_.end(), key + ahead) - keys_.begin()]});
    }
    ranks_.merge_each(std::span(weights));
    return weights;
  }

 private:
  const Communicator& ranks_;
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint64_t> before_{0};
};

/// Light tiles are joined up to this part of a rank's share, so that the list grows with the ranks alone.
constexpr std::uint64_t parts_of_share = Partition::most_stretches_of_rank / 2 - 1;

}  // namespace

std::vector<std::size_t> lightest_cuts(const std::vector<std::uint64_t>& weights, std::size_t runs) {
  std::vector<std::uint64_t> before{0};
  std::uint64_t heaviest_weight = 0;
  for (const std::uint64_t weight : weights) {
    before.push_back(before.back() + weight);
    heaviest_weight = std::max(heaviest_weight, weight);
  }
  // The earliest that each run can start if neither it nor any later one exceeds the limit.
  std::vector<std::size_t> cuts(runs + 1, weights.size());
  const auto fits = [&](std::uint64_t limit) {
    std::size_t start = weights.size();
    for (std::size_t run = runs; run-- > 0;) {
      while (start > 0 && before[cuts[run + 1]] - before[start - 1] <= limit) {
        --start;
      }
      cuts[run] = start;
    }
    return start == 0;
  };
  std::uint64_t limit = before.back() / runs;
  for (std::uint64_t enough = limit + heaviest_weight + 1; limit < enough;) {
    const std::uint64_t middle = limit + (enough - limit) / 2;
    if (fits(middle)) {
      enough = middle;
    } else {
      limit = middle + 1;
    }
  }
  fits(limit);
  for (std::size_t run = 1; run < runs; ++run) {
    const double even =
        static_cast<double>(before.back()) * static_cast<double>(run) / static_cast<double>(runs);
    std::size_t& cut = cuts[run];
    cut = std::max(cut, cuts[run - 1]);
    while (cut < weights.size() && before[cut + 1] - before[cuts[run - 1]] <= limit &&
           0.5 * static_cast<double>(before[cut] + before[cut + 1]) < even) {
      ++cut;
    }
  }
  return cuts;
}

Partition Partition::of_ordered(const std::vector<WeightedTile>& tiles, const Communicator& ranks) {
  std::uint64_t own = 0;
  for (const WeightedTile& tile : tiles) {
    own += tile.weight;
  }
  const std::uint64_t light = ranks.sum(own) / ranks.size() / parts_of_share;
  std::vector<WeightedTile> stretches;
  for (const WeightedTile& tile : tiles) {
    if (!stretches.empty() && stretches.back().weight + tile.weight <= light) {
      stretches.back().weight += tile.weight;
    } else {
      stretches.push_back(tile);
    }
  }
  stretches = ranks.gather_all(stretches);
  std::vector<std::uint64_t> weights(stretches.size());
  std::ranges::transform(stretches, weights.begin(), &WeightedTile::weight);
  const std::vector<std::size_t> cuts = lightest_cuts(weights, ranks.size());

  Partition partition;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (rank > 0) {
      partition.first_keys_.push_back(cuts[rank] < stretches.size() ? stretches[cuts[rank]].key : UINT64_MAX);
    }
    const auto run = std::span(weights).subspan(cuts[rank], cuts[rank + 1] - cuts[rank]);
    partition.heaviest_run_ =
        std::max(partition.heaviest_run_, std::accumulate(run.begin(), run.end(), std::uint64_t{0}));
  }
  return partition;
}

Partition::Partition(std::vector<WeightedTile> tiles, const Communicator& ranks)
    : first_keys_(ranks.size() - 1) {
  const WeightAlongCurve curve(std::move(tiles), ranks);
  const std::uint64_t total = curve.total();
  const auto share_before = [&](std::size_t cut) {
    return static_cast<double>(total) * static_cast<double>(cut + 1) / ranks.size();
  };
  // Bit by bit, find the tile in which each cut would fall.
  for (std::uint64_t bit = 1ULL << 62U; bit > 0; bit >>= 1U) {
    const std::vector<Weight> weights = curve.before(first_keys_, bit);
    for (std::size_t cut = 0; cut < first_keys_.size(); ++cut) {
      first_keys_[cut] += static_cast<double>(weights[cut].value) <= share_before(cut) ? bit : 0;
    }
  }
  const std::vector<Weight> without = curve.before(first_keys_, 0);
  const std::vector<Weight> with = curve.before(first_keys_, 1);
  for (std::size_t cut = 0; cut < first_keys_.size(); ++cut) {
    const bool cut_after =
        0.5 * static_cast<double>(without[cut].value + with[cut].value) < share_before(cut);
    first_keys_[cut] += cut_after ? 1 : 0;
  }
}

int Partition::rank_of(std::uint64_t key) const {
  return static_cast<int>(std::upper_bound(first_keys_.begin(), first_keys_.end(), key) -
                          first_keys_.begin());
}

}  // namespace scree
