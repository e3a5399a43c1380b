#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>

#include "tiles/lattice.hpp"

namespace scree {

/// A region cut into equal boxes, or a cylinder into rings and layers. Bins are numbered with x running
/// fastest. Points must lie in or next to the periodic box; what reaches across a face comes in at the other.
class Bins {
 public:
  Bins(const Region& region, const std::array<int, 3>& counts, const Lattice& lattice);

  [[nodiscard]] std::uint32_t size() const { return counts_[0] * counts_[1] * counts_[2]; }
  [[nodiscard]] double volume(std::uint32_t bin) const;
  [[nodiscard]] double narrowest() const { return 1 / std::max({density_.x, density_.y, density_.z}); }

  /// A ring is given by its cut on the side of positive x.
  [[nodiscard]] Region box(std::uint32_t bin) const;

  /// Whether anything within `reach` of a box could lie in a bin.
  [[nodiscard]] bool may_meet(const Region& box, double reach) const;

  [[nodiscard]] std::optional<std::uint32_t> bin_of(const Vec3& point) const {
    return bin_at(place_of(point));
  }

  /// A point from which many lines start.
  struct Start {
    Vec3 point;
    Vec3 place;
    std::optional<std::uint32_t> bin;
  };
  [[nodiscard]] Start start_at(const Vec3& point) const {
    const Vec3 place = place_of(point);
    return {point, place, bin_at(place)};
  }

  /// Calls `visit(bin, share)` with the shares of a ball's volume. They add up to 1, and are exact where
  /// faces along only one axis cut the ball.
  template <class Visit>
  void share_ball(const Vec3& centre, double radius, Visit visit) const {
    for_each_image(centre, radius, [&](const Vec3& image) {
      const Vec3 middle = place_of_ball(image, radius);
      const Span x = span(0, middle.x, radius);
      const Span y = span(1, middle.y, radius);
      const Span z = span(2, middle.z, radius);
      for (int k = z.first; k < z.end; ++k) {
        const double of_layer = z.share(k);
        for (int j = y.first; j < y.end; ++j) {
          const double of_row = y.share(j);
          for (int i = x.first; i < x.end; ++i) {
            visit(number(i, j, k), x.share(i) * of_row * of_layer);
          }
        }
      }
    });
  }

  /// The same for the length of a line, which is no longer than `reach`.
  template <class Visit>
  void share_line(const Start& start, const Vec3& line, double reach, Visit visit) const {
    // Most lines lie in one bin or cross one face, and the bins lie within one period.
    const Vec3 end = place_of(start.point + line);
    if (const auto end_bin = bin_at(end); start.bin && end_bin) {
      if (*start.bin == *end_bin) {
        visit(*end_bin, 1.0);
        return;
      }
      if (const auto before = only_crossing(start.place, end)) {
        visit(*start.bin, *before);
        visit(*end_bin, 1 - *before);
        return;
      }
    }
    for_each_image(start.point, reach, [&](const Vec3& image) {
      const Vec3 from = place_of(image);
      const Vec3 along = place_of(image + line) - from;
      for (double done = 0; done < 1;) {
        const double next = next_crossing(from, along, done);
        if (const auto bin = bin_at(from + (0.5 * (done + next)) * along)) {
          visit(*bin, next - done);
        }
        done = next;
      }
    });
  }

 private:
  /// The bins along one axis that a ball reaches.
  struct Span {
    int first = 0;
    int end = 0;
    double middle = 0;
    double half = 0;  ///< 0 if the ball lies wholly in one.
    bool from_axis = false;

    [[nodiscard]] double below(int face) const {
      const double height = std::clamp((face - middle) / half, -1.0, 1.0);
      return from_axis && face == 0 ? 0 : 0.5 + 0.25 * height * (3 - height * height);
    }
    [[nodiscard]] double share(int bin) const { return half == 0 ? 1 : below(bin + 1) - below(bin); }
  };

  /// In units of bins from the lowest corner.
  [[nodiscard]] Vec3 place_of(const Vec3& point) const {
    Vec3 offset = point - origin_;
    if (region_.cylinder) {
      offset = {std::sqrt(offset.x * offset.x + offset.y * offset.y), 0, offset.z};
    }
    return {offset.x * density_.x, offset.y * density_.y, offset.z * density_.z};
  }
  [[nodiscard]] std::uint32_t number(int i, int j, int k) const {
    return i + counts_[0] * (j + counts_[1] * k);
  }
  [[nodiscard]] std::optional<std::uint32_t> bin_at(const Vec3& place) const {
    if (place.x >= 0 && place.y >= 0 && place.z >= 0 && place.x < counts_[0] && place.y < counts_[1] &&
        place.z < counts_[2]) {
      return number(static_cast<int>(place.x), static_cast<int>(place.y), static_cast<int>(place.z));
    }
    return std::nullopt;
  }
  [[nodiscard]] Vec3 place_of_ball(const Vec3& centre, double radius) const;
  [[nodiscard]] Span span(int axis, double middle, double radius) const;

  /// The fraction of a line between two bins at which it meets a face, if it meets only one.
  [[nodiscard]] static std::optional<double> only_crossing(const Vec3& from, const Vec3& to) {
    int faces = 0;
    double to_face = 0;
    double length = 0;
    const auto add_axis = [&](double start, double end) {
      const int first = static_cast<int>(start);
      const int last = static_cast<int>(end);
      const int crossed = std::abs(last - first);
      faces += crossed;
      to_face += crossed * (std::max(first, last) - start);
      length += crossed * (end - start);
    };
    add_axis(from.x, to.x);
    add_axis(from.y, to.y);
    add_axis(from.z, to.z);
    return faces == 1 ? std::optional(to_face / length) : std::nullopt;
  }

  /// The fraction of a line, after `done`, at which it next meets a face of the bins; at most 1.
  [[nodiscard]] double next_crossing(const Vec3& from, const Vec3& along, double done) const;

  template <class Visit>
  void for_each_image(const Vec3& point, double reach, Visit visit) const {
    if (period_ == Vec3{}) {
      if (may_meet({point, point}, reach)) {
        visit(point);
      }
      return;
    }
    TileRange images{};
    for (int axis = 0; axis < 3; ++axis) {
      const double low = region_.min[axis] - reach - point[axis];
      const double high = region_.max[axis] + reach - point[axis];
      const double period = period_[axis];
      images.low[axis] = period > 0 && low < -period ? -1 : (low < 0 ? 0 : 1);
      images.high[axis] = period > 0 && high > period ? 1 : (high > 0 ? 0 : -1);
    }
    images.for_each([&](const TileIndex& image) {
      visit(point + Vec3{image[0] * period_.x, image[1] * period_.y, image[2] * period_.z});
    });
  }

  Region region_;
  std::array<int, 3> counts_;
  Vec3 period_;
  Vec3 origin_;
  Vec3 density_;  ///< Bins in a unit of length; 0 around a cylinder.
};

}  // namespace scree
