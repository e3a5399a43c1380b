#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "dynamics/world.hpp"
#include "scene/probe_spec.hpp"

namespace scree {

/// The world as probes see it: at the end of a step, before bodies leave or enter.
struct Moment {
  const World::State& state;
  bool has_contacts = true;  ///< False at step 0.
};

/// A profile, a field, a map of a wall or a histogram. Joined in rank order, the ranks' rows give the whole.
struct ProbeMap {
  std::vector<std::string> columns;
  std::vector<double> rows;         ///< One after another.
  std::size_t placing_columns = 0;  ///< So many of the first only say where a row lies, and how large it is.
  std::size_t corners_per_row = 0;
  std::vector<Vec3> corners;  ///< Of each row's box or triangle, to draw it with.
};

/// One measurement. Its results are the same on any rank count. Calls with a Moment are collective.
class Probe {
 public:
  Probe() = default;
  virtual ~Probe() = default;
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;

  /// What follows "NAME." in the series.
  [[nodiscard]] virtual std::vector<std::string> columns() const = 0;

  /// Sees every step, before any sample or map of it.
  virtual void follow(const Moment& /*now*/) {}

  /// A value for each column, NaN where there is none.
  virtual std::vector<double> sample(const Moment& now) = 0;

  /// One that counts events cannot skip a step.
  [[nodiscard]] virtual bool needs_every_step() const { return false; }

  [[nodiscard]] virtual bool has_map() const { return false; }
  [[nodiscard]] virtual ProbeMap map(const Moment& /*now*/) { return {}; }

  /// What it has added up so far, for a checkpoint. Collective, and the same on every rank.
  [[nodiscard]] virtual std::vector<double> totals() { return {}; }
  virtual void restore(std::span<const double> /*totals*/) {}
};

/// The spec must outlast its probe.
std::unique_ptr<Probe> make_bulk_probe(const ProbeSpec& spec);
std::unique_ptr<Probe> make_mixing_probe(const ProbeSpec& spec);
std::unique_ptr<Probe> make_flow_probe(const ProbeSpec& spec);
std::unique_ptr<Probe> make_wall_probe(const ProbeSpec& spec, const World& world);
std::unique_ptr<Probe> make_residence_probe(const ProbeSpec& spec, const Ledger& ledger);

inline bool is_measured(const Body& body, const ProbeSpec& spec) {
  return !body.fixed && (!spec.fill || body.group == *spec.fill);
}

}  // namespace scree
