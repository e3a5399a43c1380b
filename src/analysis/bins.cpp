#include "analysis/bins.hpp"

namespace scree {

Bins::Bins(const Region& region, const std::array<int, 3>& counts, const Lattice& lattice)
    : region_(region), counts_(counts), period_(lattice.period), origin_(region.min) {
  const Vec3 size = region.max - region.min;
  density_ = {counts[0] / size.x, counts[1] / size.y, counts[2] / size.z};
  if (region.cylinder) {
    origin_ += Vec3{0.5 * size.x, 0.5 * size.y, 0};
    density_ = {2 * density_.x, 0, density_.z};
  }
}

double Bins::volume(std::uint32_t bin) const {
  const double even = scree::volume(region_) / size();
  return region_.cylinder ? even * (2 * (bin % counts_[0]) + 1) / counts_[0] : even;
}

Region Bins::box(std::uint32_t bin) const {
  Region box;
  for (int axis = 0; axis < 3; ++axis) {
    const bool around = density_[axis] == 0;
    const double index = around ? -0.5 : bin % counts_[axis];
    const double density = around ? density_.x : density_[axis];
    box.min[axis] = origin_[axis] + index / density;
    box.max[axis] = origin_[axis] + (index + 1) / density;
    bin /= counts_[axis];
  }
  return box;
}

bool Bins::may_meet(const Region& box, double reach) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (period_[axis] == 0 &&
        (box.max[axis] + reach < region_.min[axis] || box.min[axis] - reach > region_.max[axis])) {
      return false;
    }
  }
  return true;
}

Vec3 Bins::place_of_ball(const Vec3& centre, double radius) const {
  Vec3 place = place_of(centre);
  if (region_.cylinder) {
    // A ring's faces curve away, so a ball's volume lies a little farther out than its centre.
    const double half = radius * density_.x;
    place.x =
        std::min(std::sqrt(place.x * place.x + 0.2 * half * half), std::max(place.x, counts_[0] - half));
  }
  return place;
}

Bins::Span Bins::span(int axis, double middle, double radius) const {
  const double half = radius * density_[axis];
  const double count = counts_[axis];
  const auto first = static_cast<int>(std::clamp(middle - half, 0.0, count));
  if (middle - half >= first && middle + half <= first + 1) {
    return {first, std::min(first + 1, counts_[axis])};
  }
  return {first, static_cast<int>(std::clamp(middle + half + 1, 0.0, count)), middle, half,
          region_.cylinder && axis == 0};
}

double Bins::next_crossing(const Vec3& from, const Vec3& along, double done) const {
  // Without it, rounding could find the face just passed again and again.
  constexpr double nudge = 1e-7;
  double next = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double now = from[axis] + done * along[axis];
    const double end = from[axis] + along[axis];
    const double count = counts_[axis];
    if (along[axis] > 0 && now + nudge < count) {
      const double face = now + nudge < 0 ? 0 : static_cast<int>(now + nudge) + 1;
      next = face < end ? std::min(next, (face - from[axis]) / along[axis]) : next;
    } else if (along[axis] < 0 && now - nudge > 0) {
      const double face = static_cast<int>(std::min(now - nudge, count));
      next = face > end ? std::min(next, (face - from[axis]) / along[axis]) : next;
    }
  }
  return next > done ? next : 1;
}

}  // namespace scree
