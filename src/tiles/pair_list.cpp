#include "tiles/pair_list.hpp"

namespace scree {

void PairList::erase(std::size_t from, std::size_t to) {
  const std::size_t count = size() - (to - from);
  const auto cut = [&](auto& values, std::size_t length) {
    values.erase(values.begin() + from, values.begin() + to);
    values.resize(count);
    values.resize(length, {});
    // Among shapes, few pairs or none are left.
    if (2 * length < values.capacity()) {
      values.shrink_to_fit();
    }
  };
  const std::size_t padded = (count + padding - 1) / padding * padding;
  cut(first, padded);
  cut(second, padded);
  cut(impulses, count);
}

}  // namespace scree
