// The net count and mass of the bodies whose centres have crossed a plane.

#include "analysis/probe.hpp"
#include "core/exact_sum.hpp"
#include "dynamics/world_state.hpp"
#include "geometry/bounds_tree.hpp"

namespace scree {
namespace {

/// A path's start is known only to rounding, so a body that stops just on the plane could count twice or not
/// at all. Moved by this many diameters, the plane lies at no round number.
constexpr double plane_shift = 1.3247179572447460e-7;

struct Crossings {
  std::int64_t count = 0;
  ExactSum mass;

  void merge(const Crossings& other) {
    count += other.count;
    mass.merge(other.mass);
  }
};

class FlowProbe final : public Probe {
 public:
  explicit FlowProbe(const ProbeSpec& spec) : spec_(spec) {}

  [[nodiscard]] std::vector<std::string> columns() const override { return {"count", "mass"}; }
  [[nodiscard]] bool needs_every_step() const override { return true; }

  std::vector<double> sample(const Moment& now) override {
    const WorldState& state = now.state;
    Crossings crossings;
    for (const Tile& tile : state.tiling.tiles) {
      if (now.has_contacts && (!state.bent_paths.empty() || is_near(tile, state.ledger.lattice))) {
        add_crossings(state, tile, crossings);
      }
    }
    crossings = state.ranks.merged(crossings);
    count_ += static_cast<double>(crossings.count);
    mass_ += crossings.mass.value();
    return totals();
  }

  [[nodiscard]] std::vector<double> totals() override { return {count_, mass_}; }
  void restore(std::span<const double> totals) override {
    count_ = totals[0];
    mass_ = totals[1];
  }

 private:
  [[nodiscard]] double height(const Vec3& point) const { return dot(spec_.normal, point - spec_.position); }

  [[nodiscard]] bool is_near(const Tile& tile, const Lattice& lattice) const {
    const Vec3 slant = geometry::absolute(spec_.normal);
    const Region box = lattice.box_of(tile.index);
    return dot(slant, lattice.period) > 0 || !(std::abs(height(geometry::middle(box))) >
                                               0.5 * dot(slant, box.max - box.min) + 2 * tile.largest_reach);
  }

  /// 1 along the normal, -1 against it, and otherwise 0.
  [[nodiscard]] int crossing(const Vec3& end, const Vec3& path, const Lattice& lattice) const {
    const double after = height(end);
    const double before = after - dot(spec_.normal, path);
    if ((before > 0) == (after > 0) ||
        (spec_.region && !contains(*spec_.region, lattice.wrap(end - (after / (after - before)) * path)))) {
      return 0;
    }
    return after > 0 ? 1 : -1;
  }

  void add_crossings(const WorldState& state, const Tile& tile, Crossings& crossings) const {
    const Lattice& lattice = state.ledger.lattice;
    const bool repeats = dot(geometry::absolute(spec_.normal), lattice.period) > 0;
    const Vec3 shift = (plane_shift * state.ledger.typical_diameter) * spec_.normal;
    for (std::size_t i = 0; i < tile.bodies.size(); ++i) {
      const Body& body = tile.bodies[i];
      const Vec3 path = last_path_of(state, body);
      const Vec3 end = body.position - shift;
      int sign = crossing(repeats ? lattice.wrap(end) : end, path, lattice);
      if (repeats && sign == 0) {
        // A path across a periodic face has a part on either side of the box.
        sign = crossing(lattice.wrap(end - path) + path, path, lattice);
      }
      if (sign != 0 && tile.holdings[i].home && is_measured(body, spec_)) {
        crossings.count += sign;
        crossings.mass.add(sign * body.mass);
      }
    }
  }

  const ProbeSpec& spec_;
  double count_ = 0;
  double mass_ = 0;
};

}  // namespace

std::unique_ptr<Probe> make_flow_probe(const ProbeSpec& spec) { return std::make_unique<FlowProbe>(spec); }

}  // namespace scree
