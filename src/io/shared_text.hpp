#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "parallel/communicator.hpp"

namespace scree {

using TextSink = std::function<void(std::string_view)>;

/// Gives this rank's text, the same each time.
using TextSource = std::function<void(const TextSink&)>;

/// Writes the sections one after another, each joined in rank order, and then gives the file its name.
/// Collective. A failure throws Error on all ranks.
void write_shared_text(const std::filesystem::path& file, const Communicator& ranks,
                       const std::map<std::string, std::string>& io_hints,
                       const std::vector<TextSource>& sections);

}  // namespace scree
