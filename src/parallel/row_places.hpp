#pragma once

#include <span>
#include <vector>

#include "core/row_range.hpp"
#include "parallel/communicator.hpp"

namespace scree {

/// Where one rank's rows lie, one after another, in a table of the rows of all ranks.
struct RowPlaces {
  std::vector<RowRange> ranges;  ///< None is empty.
  std::uint64_t all_rows = 0;

  /// Collective.
  static RowPlaces in_rank_order(std::uint64_t own_rows, const Communicator& ranks);

  /// For a table of parts that each come from one rank. `own_rows` is 0 for the others' parts. Collective.
  static RowPlaces by_parts(std::span<const std::uint64_t> own_rows, const Communicator& ranks);

  [[nodiscard]] std::uint64_t own_rows() const;

  /// Those in a table that has so many rows for each of these.
  [[nodiscard]] RowPlaces times(std::uint64_t factor) const;
};

/// Walks through the places, which must outlive it.
class RowCursor {
 public:
  explicit RowCursor(const RowPlaces& places) : ahead_(places.ranges) {}

  /// The next rows: `most`, or fewer where a range ends, and none after the last.
  RowRange take(std::uint64_t most);

 private:
  std::span<const RowRange> ahead_;
  std::uint64_t taken_ = 0;  ///< Of the first range ahead.
};

}  // namespace scree
