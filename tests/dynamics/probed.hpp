#pragma once

#include <fmt/format.h>

#include "analysis/loaded_contacts.hpp"
#include "analysis/probes.hpp"
#include "support/worlds.hpp"

namespace scree::probe_scenes {

/// Runs a scene to its end, and keeps what its probes then say.
class Probed {
 public:
  explicit Probed(const std::string& text, const Overrides& overrides = {})
      : world(world_of(text, overrides)), probes_(world) {
    probes_.measure(world);
    while (!world.ledger().clock.has_reached(world.scene().time.end)) {
      world.advance([&] {
        probes_.measure(world);
        network = own_links(world.state());
      });
    }
    maps_ = probes_.take_maps();
  }

  double operator[](const std::string& column) const {
    const std::vector<std::string> columns = probes_.columns();
    return probes_.values().at(std::ranges::find(columns, column) - columns.begin());
  }

  [[nodiscard]] std::vector<double> map(std::size_t which, const std::string& column) const {
    const ProbeMap& map = maps_.at(which).second;
    std::vector<double> values;
    for (std::size_t at = std::ranges::find(map.columns, column) - map.columns.begin(); at < map.rows.size();
         at += map.columns.size()) {
      values.push_back(map.rows[at]);
    }
    return values;
  }

  World world;
  std::vector<NetworkLink> network;

 private:
  Probes probes_;
  std::vector<std::pair<std::size_t, ProbeMap>> maps_;
};

inline std::string scene_with(const std::string& gravity, double end, double friction = 0) {
  return fmt::format(
      "gravity = {}\ntime = {{ step = 0.005, end = {} }}\n"
      "materials.m = {{ density = 1000, friction = {} }}\n",
      gravity, end, friction);
}

}  // namespace scree::probe_scenes
