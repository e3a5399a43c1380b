#pragma once

#include <utility>

#include "parallel/communicator.hpp"

namespace scree {

/// Does what Communicator::deliver does, for mail that may be addressed to every rank. Each hop covers one
/// digit of the distance to the addressee, so a rank writes to few others however many there are. Collective.
template <class T>
Mail<T> route(const Communicator& ranks, Mail<T> outgoing) {
  const std::int64_t size = ranks.size();
  const std::int64_t base = ranks.limits().fan_out;
  if (size <= base) {
    return ranks.deliver(std::move(outgoing));
  }
  struct Letter {
    int from;
    int to;
    T item;
  };
  Mail<Letter> held;
  for (const auto& [to, items] : std::exchange(outgoing, {})) {
    for (const T& item : items) {
      held[to].push_back({ranks.rank(), to, item});
    }
  }
  for (std::int64_t stride = 1; stride < size; stride *= base) {
    Mail<Letter> next;
    for (const auto& [carrier, letters] : std::exchange(held, {})) {
      for (const Letter& letter : letters) {
        const std::int64_t digit = (letter.to - ranks.rank() + size) % size / stride % base;
        next[static_cast<int>((ranks.rank() + digit * stride) % size)].push_back(letter);
      }
    }
    held = ranks.deliver(std::move(next));
  }
  Mail<T> incoming;
  for (const auto& [carrier, letters] : held) {
    for (const Letter& letter : letters) {
      incoming[letter.from].push_back(letter.item);
    }
  }
  return incoming;
}

/// All the items, in the order of their senders.
template <class T>
std::vector<T> all_items(Mail<T> mail) {
  std::vector<T> all;
  for (auto& [sender, items] : mail) {
    all.insert(all.end(), items.begin(), items.end());
    items = std::vector<T>();
  }
  return all;
}

}  // namespace scree
