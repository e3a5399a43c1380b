#include "tiles/partition.hpp"

#include <algorithm>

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

}  // namespace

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
  std::uint64_t given = 0;
  for (std::size_t cut = 0; cut < first_keys_.size(); ++cut) {
    const bool cut_after =
        0.5 * static_cast<double>(without[cut].value + with[cut].value) < share_before(cut);
    first_keys_[cut] += cut_after ? 1 : 0;
    const std::uint64_t before_cut = (cut_after ? with : without)[cut].value;
    heaviest_run_ = std::max(heaviest_run_, before_cut - given);
    given = before_cut;
  }
  heaviest_run_ = std::max(heaviest_run_, total - given);
}

int Partition::rank_of(std::uint64_t key) const {
  return static_cast<int>(std::upper_bound(first_keys_.begin(), first_keys_.end(), key) -
                          first_keys_.begin());
}

}  // namespace scree
