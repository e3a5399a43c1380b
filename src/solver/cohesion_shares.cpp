#include "solver/cohesion_shares.hpp"

#include <algorithm>

#include "geometry/frame.hpp"
#include "solver/law_terms.hpp"

namespace scree {
namespace {

constexpr double cosine_of_same_face = 0.99;

/// In contact diameters. An outline is widened by this, so that an edge or a lone point has some area.
constexpr double width_of_rim = 0.02;

}  // namespace

std::size_t CohesionShares::face_with(const Vec3& normal) {
  const auto found = std::ranges::find_if(
      faces_, [&](const Face& face) { return dot(face.normal, normal) > cosine_of_same_face; });
  const std::size_t face = found - faces_.begin();
  if (found == faces_.end()) {
    faces_.push_back({normal});
  }
  return face;
}

// Andrew's monotone chain. The corners are sorted, and the outline ends with its first again.
void CohesionShares::trace_outline(std::span<const Corner> corners) {
  outline_.clear();
  const auto extend = [&](const Corner& next, std::size_t start_of_chain) {
    while (
        outline_.size() >= start_of_chain + 2 &&
        cross(outline_.back().place - outline_[outline_.size() - 2].place, next.place - outline_.back().place)
                .z <= 0) {
      outline_.pop_back();
    }
    outline_.push_back(next);
  };
  for (const Corner& corner : corners) {
    extend(corner, 0);
  }
  const std::size_t rightmost = outline_.size() - 1;
  for (std::size_t i = corners.size() - 1; i-- > 0;) {
    extend(corners[i], rightmost);
  }
}

// Each edge gives its two ends the triangle that it makes with the centroid, which leaves their mean there.
double CohesionShares::weigh_outline(double rim) {
  if (outline_.size() == 1) {
    shares_[outline_[0].point] = rim * rim;
    return rim * rim;
  }
  const Vec3 origin = outline_[0].place;
  Vec3 moment;
  double doubled_area = 0;
  for (std::size_t i = 1; i < outline_.size(); ++i) {
    const Vec3 from = outline_[i - 1].place - origin;
    const Vec3 to = outline_[i].place - origin;
    const double part = std::abs(cross(from, to).z);
    moment += part * (from + to) / 3;
    doubled_area += part;
  }
  const Vec3 centroid = doubled_area > 0 ? origin + moment / doubled_area : origin;
  double area = 0;
  for (std::size_t i = 1; i < outline_.size(); ++i) {
    const Corner& from = outline_[i - 1];
    const Corner& to = outline_[i];
    const double part = 0.5 * std::abs(cross(from.place - centroid, to.place - centroid).z) +
                        rim * norm(to.place - from.place) +
                        rim * rim / static_cast<double>(outline_.size() - 1);
    shares_[from.point] += part / 2;
    shares_[to.point] += part / 2;
    area += part;
  }
  return area;
}

std::span<const double> CohesionShares::of_pair(std::span<const ContactPatch> patches,
                                                const ShapeContacts& contacts) {
  const double diameter = patches[0].diameter;
  faces_.clear();
  corners_.clear();
  std::size_t points = 0;
  for (const ContactPatch& patch : patches) {
    for (const PatchPoint& point : contacts.points_of(patch)) {
      if (point.gap < touching_gap * diameter && !patch.is_flush && !patch.is_hidden) {
        const std::size_t face = face_with(patch.normal);
        const Vec3 place = geometry::frame_around(faces_[face].normal).inward(point.second_arm);
        corners_.push_back({face, points, {place.x, place.y, 0}});
      }
      ++points;
    }
  }
  shares_.assign(points, 0);
  std::ranges::sort(corners_, {}, [](const Corner& corner) {
    return std::tuple(corner.face, corner.place.x, corner.place.y, corner.point);
  });
  for (std::size_t face = 0; face < faces_.size(); ++face) {
    const auto [first, last] = std::ranges::equal_range(corners_, face, {}, &Corner::face);
    trace_outline({first, last});
    faces_[face].area = weigh_outline(width_of_rim * diameter);
  }
  // Faces share the cohesion as far as they face the same way, so that a floor loses none of it to a side.
  for (const Corner& corner : corners_) {
    double area = 0;
    for (const Face& face : faces_) {
      area += std::max(0.0, dot(face.normal, faces_[corner.face].normal)) * face.area;
    }
    shares_[corner.point] /= area;
  }
  return shares_;
}

}  // namespace scree
