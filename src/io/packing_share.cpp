#include "io/packing_share.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace scree {

void PackingShare::add(const PackedSphere& sphere) {
  ++total_;
  if (holds(sphere.id)) {
    spheres_.push_back(sphere);
    unchecked_lines_.emplace_back(sphere.id, lines_->number());
  }
}

void PackingShare::clear() {
  total_ = 0;
  spheres_.clear();
  unchecked_lines_.clear();
}

std::vector<PackedSphere>& PackingShare::sorted() {
  auto places = std::exchange(unchecked_lines_, {});
  if (!std::ranges::is_sorted(places)) {
    std::ranges::sort(places);
    std::ranges::sort(spheres_, {}, &PackedSphere::id);
  }
  const auto repeat = std::ranges::adjacent_find(places, {}, [](const auto& place) { return place.first; });
  if (repeat != places.end()) {
    lines_->fail_at(std::next(repeat)->second,
                    fmt::format("id {} repeats that of line {}; give each sphere its own id", repeat->first,
                                repeat->second));
  }
  return spheres_;
}

PackingFile PackingShare::finish(std::string format) {
  if (total_ == 0) {
    lines_->fail(
        "found no spheres; a packing is a LAMMPS data or dump file, rows of x y z r, or CSV with a header");
  }
  return {std::move(format), total_, std::move(sorted())};
}

}  // namespace scree
