#include <fmt/format.h>

#include "core/float_environment.hpp"
#include "io/export.hpp"
#include "scree/tools.hpp"
#include "simulation/export_problem.hpp"
#include "simulation/loading.hpp"

namespace scree {

namespace fs = std::filesystem;

void export_state(const fs::path& source, const fs::path& target) {
  const DefaultFloatEnvironment floats;
  const Communicator ranks = Communicator::world();
  const auto format = names_fclib_file(target) ? std::nullopt : std::optional(export_format_of(target));
  std::error_code unknown;
  if (ranks.any(!fs::is_directory(fs::absolute(target).parent_path(), unknown))) {
    throw InputError(
        fmt::format("{}: there is no folder {}", target.string(), target.parent_path().string()));
  }
  const auto export_checkpoint = [&](const fs::path& file) {
    if (!format) {
      return export_problem(file, target, ranks);
    }
    const CheckpointReader checkpoint(file, ranks);
    const CheckpointHeader& header = checkpoint.header();
    const Scene scene = stored_scene(header, {}, ranks);
    write_export(target, *format, scene, header.ledger, checkpoint.read_bodies(), ranks);
  };
  if (ranks.any(fs::is_directory(source, unknown))) {
    Console console(ranks, true);
    if (!read_newest_checkpoint(RunFolder(source), ranks, console, export_checkpoint)) {
      throw InputError(
          fmt::format("{}: holds no checkpoint; give the output folder of a run", source.string()));
    }
  } else if (is_checkpoint(source, ranks)) {
    export_checkpoint(source);
  } else {
    throw InputError(fmt::format("{}: neither a checkpoint nor the output folder of a run", source.string()));
  }
}

}  // namespace scree
