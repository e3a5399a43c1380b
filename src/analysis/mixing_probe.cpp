// Lacey's index of how well one fill is mixed with all other bodies.

#include "analysis/bins.hpp"
#include "analysis/probe.hpp"
#include "dynamics/world_state.hpp"

namespace scree {
namespace {

struct Headcount {
  std::uint64_t all = 0;
  std::uint64_t marked = 0;

  void merge(const Headcount& other) {
    all += other.all;
    marked += other.marked;
  }
  [[nodiscard]] double share() const { return static_cast<double>(marked) / static_cast<double>(all); }
};

/// Bins count by their bodies, so nearly empty ones at a free surface do not sway it.
double lacey_index(const std::vector<Headcount>& bins, const Headcount& whole) {
  const auto bodies = static_cast<double>(whole.all);
  double variance = 0;
  double occupied = 0;
  for (const Headcount& bin : bins) {
    if (bin.all > 0) {
      const double excess = bin.share() - whole.share();
      variance += static_cast<double>(bin.all) / bodies * excess * excess;
      ++occupied;
    }
  }
  const double apart = whole.share() * (1 - whole.share());
  const double shuffled = apart * (occupied - 1) / (bodies - 1);
  return occupied > 1 && occupied < bodies && apart > 0 ? (apart - variance) / (apart - shuffled)
                                                        : std::nan("");
}

class MixingProbe final : public Probe {
 public:
  explicit MixingProbe(const ProbeSpec& spec) : spec_(spec) {}

  [[nodiscard]] std::vector<std::string> columns() const override { return {"mixing_index", "share"}; }

  std::vector<double> sample(const Moment& now) override {
    const Lattice& lattice = now.state.ledger.lattice;
    const Bins bins(*spec_.region, *spec_.bins, lattice);
    std::vector<Headcount> counts(bins.size());
    for_each_home_body(now.state.tiling, [&](const Body& body) {
      if (const auto bin = bins.bin_of(lattice.wrap(body.position)); bin && !body.fixed) {
        counts[*bin].merge({1, is_measured(body, spec_) ? 1U : 0U});
      }
    });
    now.state.ranks.merge_each(std::span(counts));
    Headcount whole;
    for (const Headcount& bin : counts) {
      whole.merge(bin);
    }
    return {lacey_index(counts, whole), whole.share()};
  }

 private:
  const ProbeSpec& spec_;
};

}  // namespace

std::unique_ptr<Probe> make_mixing_probe(const ProbeSpec& spec) {
  return std::make_unique<MixingProbe>(spec);
}

}  // namespace scree
