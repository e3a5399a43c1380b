#pragma once

#include <functional>
#include <map>

#include "analysis/probe.hpp"
#include "io/run_folder.hpp"

namespace scree {

/// The maps of probes: a file for each sample in probes/NAME/, and probes/NAME.xdmf for ParaView.
class ProbeFiles {
 public:
  explicit ProbeFiles(RunFolder folder) : folder_(std::move(folder)) {}

  /// Lists what an earlier run has left, and makes each index match it. On rank 0.
  void take_stock(const std::function<void(const std::string&)>& warn);

  /// Collective.
  void write(const World& world, const ProbeSpec& probe, const ProbeMap& map);

 private:
  RunFolder folder_;
  std::map<std::filesystem::path, std::string>
      grids_;  ///< The XML so far for each probe's folder, on rank 0.
};

/// A probe's name as a folder's. Bytes other than letters, digits, `_` and `-` are written as in a URL.
std::string folder_name_of(const ProbeSpec& probe);

}  // namespace scree
