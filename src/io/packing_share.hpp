#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "io/line_reader.hpp"
#include "io/packing.hpp"

namespace scree {

/// Counts every sphere of a file, and keeps those of one share.
class PackingShare {
 public:
  PackingShare(const LineReader& lines, int share, int shares)
      : lines_(&lines), share_(static_cast<BodyId>(share)), shares_(static_cast<BodyId>(shares)) {}

  [[nodiscard]] bool holds(BodyId id) const { return id % shares_ == share_; }
  [[nodiscard]] std::uint64_t total() const { return total_; }

  /// Takes the sphere on the current line.
  void add(const PackedSphere& sphere);
  void clear();

  /// The spheres in id order. Fails if an id is repeated.
  std::vector<PackedSphere>& sorted();

  /// Fails if the file had no spheres.
  PackingFile finish(std::string format);

 private:
  const LineReader* lines_;
  BodyId share_;
  BodyId shares_;
  std::uint64_t total_ = 0;
  std::vector<PackedSphere> spheres_;
  std::vector<std::pair<BodyId, std::uint64_t>> unchecked_lines_;
};

}  // namespace scree
