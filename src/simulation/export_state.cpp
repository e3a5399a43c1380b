#include <fmt/core.h>

#include "io/export.hpp"
#include "scree/tools.hpp"
#include "simulation/loading.hpp"

namespace scree {
namespace {

namespace fs = std::filesystem;

void export_alone(const fs::path& source, const fs::path& target, const Communicator& alone) {
  const ExportFormat format = export_format_of(target);
  if (!fs::is_directory(fs::absolute(target).parent_path())) {
    throw InputError(
        fmt::format("{}: there is no folder {}", target.string(), target.parent_path().string()));
  }
  const auto export_checkpoint = [&](const fs::path& file) {
    const CheckpointReader checkpoint(file, alone);
    const CheckpointHeader& header = checkpoint.header();
    write_export(target, format, stored_scene(header, {}, alone), header.ledger, checkpoint.read_bodies());
  };
  if (fs::is_directory(source)) {
    Console console(alone, true);
    if (!read_newest_checkpoint(RunFolder(source), alone, console, export_checkpoint)) {
      throw InputError(
          fmt::format("{}: holds no checkpoint; give the output folder of a run", source.string()));
    }
  } else if (is_checkpoint(source, alone)) {
    export_checkpoint(source);
  } else {
    throw InputError(fmt::format("{}: neither a checkpoint nor the output folder of a run", source.string()));
  }
}

}  // namespace

// The formats are sorted text, which one rank writes as fast as many.
void export_state(const fs::path& source, const fs::path& target) {
  const Communicator ranks = Communicator::world();
  ranks.together([&] {
    if (ranks.is_root()) {
      export_alone(source, target, Communicator::self());
    }
  });
}

}  // namespace scree
