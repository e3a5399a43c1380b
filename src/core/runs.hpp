#pragma once

#include <functional>
#include <span>

namespace scree {

/// Visits each run of neighbouring items that have the same key.
template <class Item, class Key, class Visit>
void for_each_run(std::span<Item> items, Key key, Visit visit) {
  while (!items.empty()) {
    std::size_t count = 1;
    while (count < items.size() && std::invoke(key, items[count]) == std::invoke(key, items[0])) {
      ++count;
    }
    visit(items.first(count));
    items = items.subspan(count);
  }
}

}  // namespace scree
