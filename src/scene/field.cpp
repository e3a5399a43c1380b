#include "scene/field.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scree/error.hpp"

namespace scree {
namespace {

std::optional<std::size_t> index_of(std::string_view word, const Words& words) {
  const auto found = std::ranges::find(words, word);
  return found == words.end() ? std::nullopt : std::optional<std::size_t>(found - words.begin());
}

/// "top_radius" for "top_diameter".
std::string as_radius(std::string key) {
  constexpr std::string_view diameter = "diameter";
  return key.ends_with(diameter) ? key.replace(key.size() - diameter.size(), diameter.size(), "radius") : "";
}

}  // namespace

void Field::fail(std::string_view complaint) const {
  throw InputError(fmt::format("{} {}", title(), complaint));
}

void Field::must_be(std::string_view expected) const {
  constexpr std::size_t longest_quotation = 80;
  const std::string found = write_value(*node_);
  fail(fmt::format("must be {}{}", expected, found.size() <= longest_quotation ? ", not " + found : ""));
}

double Field::real_or_infinite() const {
  if (const auto* integer = std::get_if<std::int64_t>(&node_->value)) {
    return static_cast<double>(*integer);
  }
  const auto* number = std::get_if<double>(&node_->value);
  if (number == nullptr || std::isnan(*number)) {
    must_be("a number");
  }
  return *number;
}

double Field::real() const {
  const double number = real_or_infinite();
  if (std::isinf(number)) {
    must_be("finite");
  }
  return number;
}

double Field::positive() const {
  if (real() <= 0) {
    must_be("positive");
  }
  return real();
}

double Field::non_negative() const {
  if (real() < 0) {
    must_be("zero or more");
  }
  return real();
}

std::int64_t Field::whole(std::int64_t least, std::int64_t most) const {
  std::int64_t number = 0;
  if (const auto* integer = std::get_if<std::int64_t>(&node_->value)) {
    number = *integer;
  } else if (real() == std::floor(real()) && std::abs(real()) <= 0x1p53) {
    number = static_cast<std::int64_t>(real());
  } else {
    must_be("a whole number");
  }
  if (number < least) {
    must_be(fmt::format("at least {}", least));
  }
  if (number > most) {
    must_be(fmt::format("at most {}", most));
  }
  return number;
}

int Field::positive_int() const { return static_cast<int>(whole(1, std::numeric_limits<int>::max())); }

bool Field::flag() const {
  if (!node_->is<bool>()) {
    must_be("true or false");
  }
  return std::get<bool>(node_->value);
}

const std::string& Field::text() const {
  if (!node_->is<std::string>()) {
    must_be("text in quotes");
  }
  return std::get<std::string>(node_->value);
}

const std::string& Field::file_path() const {
  // In double quotes, the \t of "meshes\tube.stl" has become a tab.
  if (std::ranges::any_of(text(), [](unsigned char letter) { return letter < ' ' || letter == '\\'; })) {
    fail("has a backslash or a control character; write paths with /");
  }
  return text();
}

Vec3 Field::vector(double (Field::*component)() const) const {
  const std::vector<Field> parts = items(3, "three numbers, [x, y, z]");
  return {(parts[0].*component)(), (parts[1].*component)(), (parts[2].*component)()};
}

Vec3 Field::unit_vector() const {
  const Vec3 given = vector();
  if (!std::isnormal(squared_norm(given))) {
    must_be("a direction, such as [0, 0, 1]");
  }
  return direction(given);
}

std::size_t Field::choice(const Words& known, const Words& unsupported) const {
  if (index_of(text(), unsupported)) {
    fail(fmt::format("= \"{}\" is not supported; use {}", text(), alternatives(known)));
  }
  const auto index = index_of(text(), known);
  if (!index) {
    must_be(alternatives(known));
  }
  return *index;
}

std::size_t Field::reference(std::string_view kind, const Words& names) const {
  const auto index = index_of(text(), names);
  if (!index) {
    fail(fmt::format("names the unknown {} \"{}\"; {}", kind, text(), suggest(text(), names)));
  }
  return *index;
}

std::vector<Field> Field::items() const {
  if (!node_->is<Node::Array>()) {
    must_be("a list in square brackets");
  }
  std::vector<Field> fields;
  fields.reserve(node_->children.size());
  for (const Node& child : node_->children) {
    fields.emplace_back(child, fmt::format("{}[{}]", path_, fields.size()));
  }
  return fields;
}

std::vector<Field> Field::items(std::size_t count, std::string_view expected) const {
  if (!node_->is<Node::Array>() || node_->children.size() != count) {
    must_be(expected);
  }
  return items();
}

std::vector<Field> Field::members() const {
  expect_table();
  std::vector<Field> fields;
  fields.reserve(node_->children.size());
  for (const Node& child : node_->children) {
    fields.push_back(member(child));
  }
  return fields;
}

void Field::expect_keys(const Words& known, const Words& unsupported) const {
  expect_table();
  for (const Node& child : node_->children) {
    if (index_of(child.key, known)) {
      continue;
    }
    if (index_of(child.key, unsupported)) {
      member(child).fail("is not supported; remove it");
    }
    if (const std::string radius = as_radius(child.key); index_of(radius, known)) {
      member(child).fail(fmt::format("is not a key; give half of it as \"{}\"", radius));
    }
    // In TOML a key belongs to the last heading above it, which catches many people out.
    const bool misplaced = child.key == "gravity" || child.key == "seed";
    throw InputError(fmt::format(
        "{}: unknown key \"{}\"{}; {}", child.where, child.key, path_.empty() ? "" : " in [" + path_ + "]",
        misplaced ? "it belongs at the top, above every [heading]" : suggest(child.key, known)));
  }
}

std::optional<Field> Field::find(std::string_view key) const {
  expect_table();
  const Node* child = node_->find(key);
  return child != nullptr ? std::optional(member(*child)) : std::nullopt;
}

Field Field::require(std::string_view key) const {
  const auto field = find(key);
  if (!field) {
    fail(fmt::format("needs the key \"{}\"; add it", key));
  }
  return *field;
}

void Field::refuse(std::string_view key, std::string_view reason) const {
  if (const auto field = find(key)) {
    field->fail(fmt::format("{}; remove it", reason));
  }
}

Field Field::member(const Node& child) const {
  return {child, path_.empty() ? child.key : path_ + '.' + child.key};
}

void Field::expect_table() const {
  if (!node_->is<Node::Table>()) {
    must_be("a table of keys");
  }
}

std::vector<Field> entries_of(const Field& root, const Words& kinds) {
  std::vector<Field> fields;
  for (const Entry& entry : entries_in_order(root.node())) {
    if (std::ranges::count(kinds, entry.array->key) > 0) {
      fields.emplace_back(*entry.table, entry.array->key + '.' + entry.table->key);
    }
  }
  return fields;
}

}  // namespace scree
