#include "analysis/probes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace scree {
namespace {

/// Where the scene gives no interval.
constexpr std::uint64_t steps_between_samples = 20;
constexpr std::uint64_t steps_between_maps = 200;

std::unique_ptr<Probe> make_probe(const ProbeSpec& spec, const World& world) {
  switch (spec.type) {
    case ProbeType::flow:
      return make_flow_probe(spec);
    case ProbeType::wall:
      return make_wall_probe(spec, world);
    case ProbeType::mixing:
      return make_mixing_probe(spec);
    case ProbeType::residence:
      return make_residence_probe(spec, world.ledger());
    case ProbeType::bulk:
      break;
  }
  return make_bulk_probe(spec);
}

std::string cell_of(double value) { return std::isnan(value) ? "" : fmt::to_string(value); }

/// Formats only what has changed: some probes sample in every step, and seldom find news.
void update_cells(const std::vector<double>& fresh, std::vector<double>& values,
                  std::vector<std::string>& cells) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::bit_cast<std::uint64_t>(fresh[i]) != std::bit_cast<std::uint64_t>(values[i])) {
      values[i] = fresh[i];
      cells[i] = cell_of(fresh[i]);
    }
  }
}

std::string key_of(const ProbeSpec& spec) { return spec.name + '\n' + spec.definition; }

}  // namespace

Probes::Probes(const World& world, const ProbeMemory& memory) {
  for (const auto& spec : world.scene().probes) {
    Entry entry{spec, make_probe(*spec, world)};
    entry.values.assign(entry.probe->columns().size(), std::nan(""));
    const auto stored = memory.find(key_of(*spec));
    entry.is_new =
        stored == memory.end() || stored->second.size() < entry.values.size() + entry.probe->totals().size();
    if (!entry.is_new) {
      std::copy_n(stored->second.begin(), entry.values.size(), entry.values.begin());
      entry.probe->restore(std::span(stored->second).subspan(entry.values.size()));
    }
    std::ranges::transform(entry.values, std::back_inserter(entry.cells), cell_of);
    entries_.push_back(std::move(entry));
  }
}

void Probes::measure(const World& world) {
  const Scene& scene = world.scene();
  const Clock& clock = world.ledger().clock;
  const Moment now{world.state(), clock.step > 0};
  const auto falls_due = [&](const std::optional<double>& interval, std::uint64_t steps) {
    return clock.step == 0 || (interval ? clock.is_due(interval) : clock.step % steps == 0);
  };
  maps_.clear();
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    auto& [spec, probe, values, cells, is_new] = entries_[i];
    probe->follow(now);
    // Step 1 is the first that has forces.
    if (is_new || clock.step == 1 || probe->needs_every_step() ||
        falls_due(spec->every ? spec->every : scene.output.series_every, steps_between_samples)) {
      update_cells(probe->sample(now), values, cells);
      is_new = false;
    }
    if (probe->has_map() && (clock.has_reached(scene.time.end) ||
                             falls_due(spec->every ? spec->every : scene.output.every, steps_between_maps))) {
      maps_.emplace_back(i, probe->map(now));
    }
  }
}

std::vector<std::string> Probes::columns() const {
  std::vector<std::string> names;
  for (const Entry& entry : entries_) {
    for (const std::string& column : entry.probe->columns()) {
      names.push_back(entry.spec->name + '.' + column);
    }
  }
  return names;
}

std::vector<double> Probes::values() const {
  std::vector<double> all;
  for (const Entry& entry : entries_) {
    all.insert(all.end(), entry.values.begin(), entry.values.end());
  }
  return all;
}

void Probes::add_cells(std::vector<std::string_view>& row) const {
  for (const Entry& entry : entries_) {
    row.insert(row.end(), entry.cells.begin(), entry.cells.end());
  }
}

ProbeMemory Probes::memory() const {
  ProbeMemory memory;
  for (const Entry& entry : entries_) {
    if (!entry.is_new) {
      std::vector<double>& numbers = memory[key_of(*entry.spec)] = entry.values;
      const std::vector<double> totals = entry.probe->totals();
      numbers.insert(numbers.end(), totals.begin(), totals.end());
    }
  }
  return memory;
}

}  // namespace scree
