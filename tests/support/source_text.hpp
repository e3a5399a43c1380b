#pragma once

#include <fstream>
#include <sstream>
#include <string>

namespace scree {

/// The text of a file, by its path from the top of the checkout.
inline std::string source_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(SCREE_SOURCE_DIR "/" + path).rdbuf();
  return text.str();
}

}  // namespace scree
