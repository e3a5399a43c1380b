#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace scree {

template <class T>
struct UnclearedAllocator : std::allocator<T> {
  template <class U>
  struct rebind {  // NOLINT(readability-identifier-naming): the standard fixes this name
    using other = UnclearedAllocator<U>;  // NOLINT(readability-identifier-naming)
  };

  template <class U>
  void construct(U* /*place*/) noexcept {}
  template <class U, class... Arguments>
  void construct(U* place, Arguments&&... arguments) {
    std::construct_at(place, std::forward<Arguments>(arguments)...);
  }
};

/// A vector of plain values that resize() does not clear, for arrays that are rewritten in every step.
template <class T>
using Buffer = std::vector<T, UnclearedAllocator<T>>;

/// Resizes with little to spare: a vector's doubling would cost more memory than the contacts themselves.
template <class T>
void resize_tightly(Buffer<T>& buffer, std::size_t size) {
  if (size > buffer.capacity()) {
    buffer.reserve(size + (buffer.capacity() > 0 ? size / 16 : 0));
  }
  buffer.resize(size);
}

}  // namespace scree
