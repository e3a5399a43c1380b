#include <fmt/core.h>
#include <toml++/toml.h>

#include <functional>

#include "scene/document.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

using LineNamer = std::function<std::string(toml::source_index)>;

Node convert(const toml::node& source, const LineNamer& name_line) {
  const toml::source_position start = source.source().begin;
  Node node;
  node.where = name_line(start.line);
  node.place = (std::uint64_t{start.line} << 32U) | start.column;
  if (const auto* table = source.as_table()) {
    for (const auto& [key, child] : *table) {
      node.children.push_back(convert(child, name_line));
      node.children.back().key = key.str();
    }
  } else if (const auto* array = source.as_array()) {
    node.value = Node::Array{};
    for (const toml::node& child : *array) {
      node.children.push_back(convert(child, name_line));
    }
  } else if (const auto* flag = source.as_boolean()) {
    node.value = flag->get();
  } else if (const auto* whole = source.as_integer()) {
    node.value = whole->get();
  } else if (const auto* real = source.as_floating_point()) {
    node.value = real->get();
  } else if (const auto* text = source.as_string()) {
    node.value = text->get();
  } else {
    throw InputError(node.where + ": no key takes a date or a time of day; give a number, or text in quotes");
  }
  return node;
}

}  // namespace

Node parse_document(const std::string& text, const std::string& file) {
  if (text.find('\0') != std::string::npos) {
    throw InputError(file + ":1: this is a binary or UTF-16 file; save the scene as UTF-8 text");
  }
  const LineNamer name_line = [&](toml::source_index line) { return fmt::format("{}:{}", file, line); };
  try {
    Node document = convert(toml::parse(text), name_line);
    document.where = name_line(1);
    return document;
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}: not valid TOML at column {}: {}", name_line(error.source().begin.line),
                                 error.source().begin.column, error.description()));
  }
}

std::optional<Node> parse_value(const std::string& text, const std::string& where) {
  try {
    Node document = convert(toml::parse("value = " + text), [&](toml::source_index) { return where; });
    if (document.children.size() != 1) {
      return std::nullopt;
    }
    return std::move(document.children.front());
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

}  // namespace scree
