#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace scree {

using Words = std::vector<std::string_view>;

/// As in `"a", "b" or "c"`.
std::string alternatives(const Words& words);

/// Advice on a word that is not among `known`. It always names the nearest one.
std::string suggest(std::string_view word, const Words& known);

}  // namespace scree
