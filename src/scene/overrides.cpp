#include "scene/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "scene/spelling.hpp"
#include "scene/toml_screen.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

constexpr std::uint64_t after_the_file = std::numeric_limits<std::uint64_t>::max();

struct Override {
  std::string where;
  std::vector<std::string> path;
  std::string value;
};

std::string without_margins(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

/// Quotes protect a name that has a dot or an equals sign in it.
Override split_override(const std::string& text) {
  Override result{.where = "--set " + text};
  std::string part;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      quoted = !quoted;
    } else if (quoted || (text[i] != '.' && text[i] != '=')) {
      part += text[i];
    } else {
      result.path.push_back(without_margins(part));
      part.clear();
      if (text[i] == '=') {
        result.value = without_margins(text.substr(i + 1));
        break;
      }
    }
  }
  if (result.value.empty() || std::ranges::count(result.path, "") > 0) {
    throw InputError(result.where + ": expected key=value, as in time.end=5");
  }
  if (result.path.size() > deepest_nesting) {
    throw InputError(result.where + ": " + nesting_complaint());
  }
  // A checkpoint stores the changed scene as TOML, which could not be read back.
  if (!is_utf8(text)) {
    throw InputError(result.where + ": is not UTF-8 text; use a UTF-8 locale, or set the key in the scene");
  }
  return result;
}

/// TOML; or, as shells eat quotes, a bare string; or a number that TOML is too strict for, such as .5.
Node read_value(const Override& change) {
  const std::string& text = change.value;
  if (auto parsed = parse_value(text, change.where, change.path.size())) {
    return *parsed;
  }
  if (text.find_first_of("[{\"'") == 0) {
    throw InputError(change.where +
                     ": the value is not valid TOML; in a list, .5 must be 0.5, and text needs quotes that "
                     "survive the shell, as in --set 'domain.periodic=[\"x\"]'");
  }
  double number = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (fault == std::errc{} && end == text.data() + text.size()) {
    return {.value = number, .where = change.where};
  }
  return {.value = text, .where = change.where};
}

void place_after_the_file(Node& node) {
  node.place = after_the_file;
  for (Node& child : node.children) {
    place_after_the_file(child);
  }
}

/// A table gains a key that it lacks, but an entry must exist: a misspelt name would otherwise make one.
Node& reach(Node& parent, const std::string& key, const Override& change) {
  if (const auto found = std::ranges::find(parent.children, key, &Node::key);
      found != parent.children.end()) {
    return *found;
  }
  if (parent.is<Node::Table>()) {
    return parent.children.emplace_back(Node{.key = key, .where = change.where, .place = after_the_file});
  }
  if (parent.children.empty() || parent.children.front().key.empty()) {
    throw InputError(
        fmt::format("{}: \"{}\" has no part \"{}\"; set its whole value", change.where, parent.key, key));
  }
  Words names;
  for (const Node& entry : parent.children) {
    names.push_back(entry.key);
  }
  throw InputError(
      fmt::format("{}: no [[{}]] is named \"{}\"; {}", change.where, parent.key, key, suggest(key, names)));
}

void apply(Node& document, const Override& change) {
  Node* target = &document;
  for (const std::string& key : change.path) {
    target = &reach(*target, key, change);
  }
  Node value = read_value(change);
  place_after_the_file(value);
  target->value = std::move(value.value);
  target->children = std::move(value.children);
  target->where = change.where;
}

}  // namespace

void apply_overrides(Node& document, const std::vector<std::string>& overrides) {
  for (const std::string& text : overrides) {
    name_entries(document);
    apply(document, split_override(text));
  }
}

bool from_override(const Node& node) { return node.place == after_the_file; }

}  // namespace scree
