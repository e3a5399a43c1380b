#include "parallel/row_places.hpp"

#include <algorithm>

namespace scree {

RowPlaces RowPlaces::in_rank_order(std::uint64_t own_rows, const Communicator& ranks) {
  const std::uint64_t first = ranks.sum_over_lower_ranks(own_rows);
  RowPlaces places{.all_rows = ranks.sum(own_rows)};
  if (own_rows > 0) {
    places.ranges.push_back({first, own_rows});
  }
  return places;
}

RowPlaces RowPlaces::by_parts(std::span<const std::uint64_t> own_rows, const Communicator& ranks) {
  const std::vector<std::uint64_t> rows = ranks.sum_each(own_rows);
  RowPlaces places;
  for (std::size_t part = 0; part < rows.size(); ++part) {
    if (own_rows[part] > 0) {
      places.ranges.push_back({places.all_rows, own_rows[part]});
    }
    places.all_rows += rows[part];
  }
  return places;
}

std::uint64_t RowPlaces::own_rows() const {
  std::uint64_t rows = 0;
  for (const RowRange& range : ranges) {
    rows += range.count;
  }
  return rows;
}

RowPlaces RowPlaces::times(std::uint64_t factor) const {
  RowPlaces places{ranges, factor * all_rows};
  for (RowRange& range : places.ranges) {
    range = {factor * range.first, factor * range.count};
  }
  return places;
}

RowRange RowCursor::take(std::uint64_t most) {
  if (ahead_.empty()) {
    return {};
  }
  const RowRange rows{ahead_.front().first + taken_, std::min(most, ahead_.front().count - taken_)};
  taken_ += rows.count;
  if (taken_ == ahead_.front().count) {
    ahead_ = ahead_.subspan(1);
    taken_ = 0;
  }
  return rows;
}

}  // namespace scree
