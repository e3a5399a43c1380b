#include "tiles/partition.hpp"

#include <algorithm>
#include <numeric>

namespace scree {
namespace {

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

  [[nodiscard]] std::vector<std::uint64_t> before(const std::vector<std::uint64_t>& keys,
                                                  std::uint64_t ahead) const {
    std::vector<std::uint64_t> weights;
    weights.reserve(keys.size());
    for (const std::uint64_t key : keys) {
      weights.push_back(before_[std::lower_bound(keys_.begin(), keys_.end(), key + ahead) - keys_.begin()]);
    }
    return ranks_.sum_each(weights);
  }

 private:
  const Communicator& ranks_;
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint64_t> before_{0};
};

}  // namespace

Partition::Partition(std::vector<WeightedTile> tiles, const Communicator& ranks)
    : first_keys_(ranks.size() - 1), ranks_(ranks.size()) {
  std::iota(ranks_.begin(), ranks_.end(), 0);
  const WeightAlongCurve curve(std::move(tiles), ranks);
  const std::uint64_t total = curve.total();
  const auto share_before = [&](std::size_t cut) {
    return static_cast<double>(total) * static_cast<double>(cut + 1) / ranks.size();
  };
  // Bit by bit, find the tile in which each cut would fall.
  for (std::uint64_t bit = 1ULL << 62U; bit > 0; bit >>= 1U) {
    const std::vector<std::uint64_t> weights = curve.before(first_keys_, bit);
    for (std::size_t cut = 0; cut < first_keys_.size(); ++cut) {
      first_keys_[cut] += static_cast<double>(weights[cut]) <= share_before(cut) ? bit : 0;
    }
  }
  const std::vector<std::uint64_t> without = curve.before(first_keys_, 0);
  const std::vector<std::uint64_t> with = curve.before(first_keys_, 1);
  for (std::size_t cut = 0; cut < first_keys_.size(); ++cut) {
    const bool cut_after = 0.5 * static_cast<double>(without[cut] + with[cut]) < share_before(cut);
    first_keys_[cut] += cut_after ? 1 : 0;
  }
}

void Partition::hand_over(std::uint64_t key, int rank) {
  if (key == (first_keys_.empty() ? 0 : first_keys_.back())) {
    ranks_.back() = rank;
  } else if (rank != ranks_.back()) {
    first_keys_.push_back(key);
    ranks_.push_back(rank);
  }
}

std::size_t Partition::run_of(std::uint64_t key) const {
  return std::ranges::upper_bound(first_keys_, key) - first_keys_.begin();
}

bool Partition::is_dealt() const { return !std::ranges::is_sorted(ranks_); }

}  // namespace scree
