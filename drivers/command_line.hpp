#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "scree/run.hpp"
#include "scree/solve.hpp"

namespace scree::driver {

/// --help and --version.
struct PrintCommand {
  std::string text;
};

struct RunCommand {
  RunOptions options;
  std::optional<std::string> simd;
};

struct CheckCommand {
  std::filesystem::path scene;
  std::vector<std::string> overrides;
};

struct InspectCommand {
  std::filesystem::path file;
  bool json = false;
};

struct ExportCommand {
  std::filesystem::path source;
  std::filesystem::path target;
};

struct ReportCommand {
  std::filesystem::path folder;
};

/// The study's arguments, which Python reads.
struct ScalingCommand {
  std::vector<std::string> arguments;
};

using Command = std::variant<PrintCommand, RunCommand, CheckCommand, InspectCommand, ExportCommand,
                             SolveOptions, ReportCommand, ScalingCommand>;

/// Throws InputError.
Command parse_command_line(int argc, char** argv);

}  // namespace scree::driver
