// Steps a scene on simulated ranks, each on its own host, and prints the times as JSON.
// Usage: scree_smpi PLATFORM.xml SCENE.toml WARM_UP_STEPS STEPS [TIMES.json] [--cfg=SETTING...]
//
// SimGrid times computing by the host's CPU clock. With --cfg=smpi/simulate-computation:no and TIMES.json,
// which lists the seconds of each rank's pieces of computing, it charges those instead. A clocked run waits
// for a line of input after each reduction (turns.py), so give it /dev/null when it runs alone.
//
// The ranks are SimGrid actors in this one process. The solver has no mutable globals, so they need no
// private copies of the program, which is all that smpirun would add.

#include <fmt/format.h>
#include <malloc.h>
#include <mpi.h>
#include <simgrid/plugins/load.h>

#include <ctime>
#include <fstream>
#include <nlohmann/json.hpp>
#include <simgrid/s4u.hpp>
#include <sstream>

#include "analysis/state_hash.hpp"
#include "core/random.hpp"
#include "own_caches.hpp"
#include "piece_clock.hpp"
#include "scene/parse.hpp"
#include "scree/error.hpp"
#include "tiles/curve_cuts.hpp"

namespace scree {
namespace {

using Json = nlohmann::ordered_json;

struct Job {
  Scene scene;
  int warm_up_steps = 0;
  int steps = 0;
  std::optional<std::vector<std::vector<double>>> piece_seconds;
};

/// Of one rank, since it started.
Json counters(const Communicator& ranks) {
  const double now = MPI_Wtime();
  const Traffic& traffic = ranks.traffic();
  return {{"seconds", now},
          {"computing_seconds", computing_seconds()},
          {"messages", traffic.messages},
          {"bytes", traffic.bytes},
          {"reductions", traffic.reductions},
          {"reduction_bytes", traffic.reduction_bytes},
          {"deliveries", traffic.deliveries}};
}

std::size_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

/// Every rank cuts the whole curve when it rebalances, which only counts at sizes that cannot be simulated.
double cutting_seconds_per_tile() {
  constexpr std::size_t ranks = 100'000;
  std::vector<std::uint64_t> weights(4 * ranks);
  Random random{1};
  std::ranges::generate(weights, [&] { return 1'000'000 + random.bits() % 200'000; });
  const std::clock_t start = std::clock();
  lightest_runs(weights, std::vector<std::uint64_t>(ranks));
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / static_cast<double>(weights.size());
}

void run_rank(const Job& job, Json& result) {
  const Communicator ranks(MPI_COMM_WORLD);
  Json& own = result["ranks"][ranks.rank()];
  std::optional<World> world(std::in_place, job.scene, ranks,
                             [](const ImportSpec&) -> std::vector<PackedSphere> {
                               throw InputError("a simulated run cannot import");
                             });
  for (int step = 0; step < job.warm_up_steps; ++step) {
    world->advance();
  }
  ranks.barrier();
  own["counters"].push_back(counters(ranks));
  PieceClock& clock = PieceClock::of_this_rank();
  clock.start(job.piece_seconds ? std::optional(job.piece_seconds->at(ranks.rank())) : std::nullopt);
  for (int step = 0; step < job.steps; ++step) {
    const StepReport report = world->advance();
    clock.end_piece();
    own["counters"].push_back(counters(ranks));
    own["work"].push_back(world->load().work);
    if (ranks.is_root()) {
      result["steps"].push_back(
          {{"bodies", report.bodies}, {"contacts", report.contacts}, {"sweeps", report.sweeps}});
    }
  }
  const std::vector<double> piece_seconds = clock.stop();
  own["tiles"] = world->tile_count();
  result["state_hash"] = fmt::format("{:016x}", state_hash(*world));
  // No other rank runs between these lines, so the difference is what this one held.
  const std::size_t with_world = heap_bytes();
  world.reset();
  own["memory_bytes"] = with_world - heap_bytes();
  own["piece_seconds"] = piece_seconds;
  own["piece_places"] = clock.places();
}

void simulate(simgrid::s4u::Engine& engine, const Job& job) {
  const std::vector<simgrid::s4u::Host*> hosts = engine.get_all_hosts();
  Json result{{"steps", Json::array()}, {"state_hash", ""}, {"ranks", std::vector<Json>(hosts.size())}};
  SMPI_app_instance_register("scree", nullptr, static_cast<int>(hosts.size()));
  for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
    const auto actor = simgrid::s4u::Actor::init(std::to_string(rank), hosts[rank]);
    actor->set_property("instance_id", "scree");
    actor->set_property("rank", std::to_string(rank));
    actor->start([&] {
      MPI_Init(nullptr, nullptr);
      try {
        run_rank(job, result);
      } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        std::_Exit(1);
      }
      MPI_Finalize();
    });
  }
  if (!job.piece_seconds) {
    give_ranks_their_own_caches();
  }
  engine.run();
  result["cutting_seconds_per_tile"] = cutting_seconds_per_tile();
  fmt::print("{}\n", result.dump());
}

}  // namespace
}  // namespace scree

int main(int argc, char** argv) {
  smpi_init_options();
  sg_host_load_plugin_init();
  simgrid::s4u::Engine engine(&argc, argv);
  if (argc != 5 && argc != 6) {
    fmt::print(stderr, "usage: scree_smpi PLATFORM.xml SCENE.toml WARM_UP_STEPS STEPS [TIMES.json]\n");
    return 2;
  }
  try {
    std::ostringstream text;
    text << std::ifstream(argv[2]).rdbuf();
    scree::Job job{scree::parse_scene(text.str(), argv[2], {}), std::stoi(argv[3]), std::stoi(argv[4]), {}};
    if (argc == 6) {
      job.piece_seconds = scree::Json::parse(std::ifstream(argv[5])).get<std::vector<std::vector<double>>>();
    }
    SMPI_init();
    engine.load_platform(argv[1]);
    scree::simulate(engine, job);
    SMPI_finalize();
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
