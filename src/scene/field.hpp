#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/vec3.hpp"
#include "scene/document.hpp"
#include "scene/spelling.hpp"

namespace scree {

/// A value of a scene under its dotted name. Each way to read it checks it, and throws an InputError that
/// says where it is.
class Field {
 public:
  Field(const Node& node, std::string path) : node_(&node), path_(std::move(path)) {}

  [[nodiscard]] const Node& node() const { return *node_; }

  /// As in `silo.toml:14: fill.pebbles.radius`.
  [[nodiscard]] std::string title() const { return node_->where + ": " + path_; }
  [[noreturn]] void fail(std::string_view complaint) const;
  [[noreturn]] void must_be(std::string_view expected) const;

  [[nodiscard]] double real() const;
  [[nodiscard]] double real_or_infinite() const;
  [[nodiscard]] double positive() const;
  [[nodiscard]] double non_negative() const;
  [[nodiscard]] std::int64_t whole(std::int64_t least,
                                   std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;
  [[nodiscard]] int positive_int() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] const std::string& file_path() const;
  [[nodiscard]] Vec3 vector(double (Field::*component)() const = &Field::real) const;
  [[nodiscard]] Vec3 unit_vector() const;

  /// The index of the text in `known`. Words in `unsupported` are refused as such, and not as misspelt.
  [[nodiscard]] std::size_t choice(const Words& known, const Words& unsupported = {}) const;

  /// The index of the text among the names of the scene's materials, fills or the like.
  [[nodiscard]] std::size_t reference(std::string_view kind, const Words& names) const;

  [[nodiscard]] std::vector<Field> items() const;
  [[nodiscard]] std::vector<Field> items(std::size_t count, std::string_view expected) const;
  [[nodiscard]] std::vector<Field> members() const;

  /// Call it first on a table, so that a misspelt key is not reported as a missing one.
  void expect_keys(const Words& known, const Words& unsupported = {}) const;
  [[nodiscard]] std::optional<Field> find(std::string_view key) const;
  [[nodiscard]] Field require(std::string_view key) const;

  /// Fails if the table has a key that would have no effect.
  void refuse(std::string_view key, std::string_view reason) const;

  /// Reads a key, if it is there, into `target`, which otherwise keeps its default.
  template <class Target, class Reader>
  void read(std::string_view key, Target& target, Reader reader) const {
    if (const auto field = find(key)) {
      target = ((*field).*reader)();
    }
  }

  /// The same for an enum, whose values `known` spells in order.
  template <class Enum>
  void read_choice(std::string_view key, Enum& target, const Words& known,
                   const Words& unsupported = {}) const {
    if (const auto field = find(key)) {
      target = static_cast<Enum>(field->choice(known, unsupported));
    }
  }

 private:
  [[nodiscard]] Field member(const Node& child) const;
  void expect_table() const;

  const Node* node_;
  std::string path_;
};

/// The [[entries]] of the given kinds, in the order written.
std::vector<Field> entries_of(const Field& root, const Words& kinds);

}  // namespace scree
