#include "io/summary.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "io/files.hpp"

namespace scree {

double Summary::mean_sweeps() const {
  const std::uint64_t steps = ledger.clock.step;
  return steps == 0 ? 0 : static_cast<double>(ledger.totals.sweeps) / static_cast<double>(steps);
}

void write_summary(const std::filesystem::path& file, const Summary& summary) {
  using Json = nlohmann::ordered_json;
  const Ledger& ledger = summary.ledger;
  Json json;
  json["status"] = summary.status;
  if (summary.error) {
    json["error"] = *summary.error;
  }
  json["time"] = ledger.clock.time();
  json["steps"] = ledger.clock.step;
  json["ranks"] = summary.ranks;
  json["simd"] = summary.simd;
  json["bodies"] = ledger.last_step.bodies;
  json["contacts"] = ledger.last_step.contacts;
  json["tiles"] = summary.cost.tiles;
  json["inserted"] = ledger.totals.inserted;
  json["removed"] = ledger.totals.removed;
  json["state_hash"] = summary.state_hash ? Json(fmt::format("{:016x}", *summary.state_hash)) : Json();
  json["mean_sweeps"] = summary.mean_sweeps();
  json["unconverged_steps"] = ledger.totals.unconverged_steps;
  json["max_penetration"] = ledger.totals.max_penetration;
  json["contact_updates"] = ledger.totals.contact_updates;
  json["wall_seconds"] = summary.cost.wall_seconds;
  json["steps_this_run"] = summary.steps_this_run;
  json["sweeps_this_run"] = summary.sweeps_this_run;
  json["contact_updates_this_run"] = summary.contact_updates_this_run;
  json["step_seconds"] = summary.cost.step_seconds;
  const auto spread = [](const PhaseSpread& of) {
    return Json{{"min", of.min}, {"mean", of.mean}, {"max", of.max}};
  };
  for (std::size_t i = 0; i < phase_names.size(); ++i) {
    json["phases"][std::string(phase_names[i])] = spread(summary.cost.phases[i]);
  }
  for (std::size_t i = 0; i < summary.rank_seconds.size(); ++i) {
    json["phases_by_rank"][std::string(phase_names[i % phase_names.size()])].push_back(
        summary.rank_seconds[i]);
  }
  json["peak_memory_bytes"] = summary.cost.peak_memory_bytes;
  json["balance"] = {{"imbalance", summary.imbalance.overall()},
                     {"worst_imbalance", summary.imbalance.worst},
                     {"rebalances", summary.cost.rebalances}};
  json["per_rank"] = {{"peak_memory_bytes", spread(summary.cost.memory_bytes)},
                      {"messages", spread(summary.cost.messages)},
                      {"message_bytes", spread(summary.cost.message_bytes)}};
  json["per_rank"]["peak_memory_bytes"]["rank_0"] = summary.cost.root_memory_bytes;
  json["version"] = summary.version;
  json["commit"] = summary.commit;
  json["command_line"] = summary.command_line;
  // A path on the command line need not be UTF-8.
  replace_file(file, json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

bool tells_of_checkpoint(const std::filesystem::path& file) {
  const nlohmann::json json = nlohmann::json::parse(std::ifstream(file), nullptr, false);
  return json.contains("status") && (json["status"] == "finished" || json["status"] == "stopped");
}

}  // namespace scree
