#include "geometry/compound_overlap.hpp"

#include "geometry/hull.hpp"
#include "geometry/separation.hpp"

namespace scree::geometry {
namespace {

/// The points start + t heading.
struct Line {
  Vec3 start;
  Vec3 heading;
};

/// A range of t.
struct Chord {
  double enter = -infinity;
  double leave = infinity;

  [[nodiscard]] bool empty() const { return !(enter < leave); }
};

constexpr Chord no_chord{infinity, -infinity};

Chord common(const Chord& a, const Chord& b) {
  return {std::max(a.enter, b.enter), std::min(a.leave, b.leave)};
}

Chord below_plane(const Line& line, const Vec3& normal, double height) {
  const double room = height - dot(normal, line.start);
  const double rate = dot(normal, line.heading);
  if (rate == 0) {
    return room > 0 ? Chord{} : no_chord;
  }
  return rate > 0 ? Chord{-infinity, room / rate} : Chord{room / rate, infinity};
}

Chord in_slab(const Line& line, const Vec3& normal, double half_width) {
  return common(below_plane(line, normal, half_width), below_plane(line, -normal, half_width));
}

Chord in_ball(const Line& line, double radius) {
  const double speed_squared = squared_norm(line.heading);
  if (speed_squared == 0) {
    return norm(line.start) < radius ? Chord{} : no_chord;
  }
  const double nearest = -dot(line.start, line.heading) / speed_squared;
  const double room = square(radius) - squared_norm(line.start + nearest * line.heading);
  if (room <= 0) {
    return no_chord;
  }
  const double half = std::sqrt(room / speed_squared);
  return {nearest - half, nearest + half};
}

Chord in_cylinder(const Line& line, double radius, double half_length) {
  const Vec3 axis{0, 0, 1};
  return common(in_ball({without(line.start, axis), without(line.heading, axis)}, radius),
                in_slab(line, axis, half_length));
}

Chord in_capsule(const Line& line, double radius, double half_length) {
  const Vec3 end{0, 0, half_length};
  Chord whole = no_chord;
  for (const Chord& chord :
       {in_cylinder(line, radius, half_length), in_ball({line.start - end, line.heading}, radius),
        in_ball({line.start + end, line.heading}, radius)}) {
    if (!chord.empty()) {
      whole = {std::min(whole.enter, chord.enter), std::max(whole.leave, chord.leave)};
    }
  }
  return whole;
}

Chord chord_through(const Piece& piece, const Line& outside) {
  const Line line{piece.frame.point_inward(outside.start), piece.frame.inward(outside.heading)};
  Chord chord;
  switch (piece.kind) {
    case Piece::Kind::capsule:
      return in_capsule(line, piece.rounding, piece.half.z);
    case Piece::Kind::cylinder:
      return in_cylinder(line, piece.half.x, piece.half.z);
    case Piece::Kind::box:
      for (int axis = 0; axis < 3; ++axis) {
        chord = common(chord, in_slab(line, Frame{}.axes[axis], piece.half[axis]));
      }
      return chord;
    case Piece::Kind::hull:
      for (const Hull::Face& face : piece.hull->faces) {
        chord = common(
            chord, below_plane(line, face.normal, dot(face.normal, piece.hull->vertices[face.corners[0]])));
      }
      return chord;
    default:
      return in_ball(line, piece.rounding);
  }
}

/// Subtracts the union of the chords, as a thread that holds `weight` for each unit of t.
void subtract_thread(const Line& line, std::vector<Chord>& chords, double weight, Moments& moments) {
  std::sort(chords.begin(), chords.end(), [](const Chord& a, const Chord& b) {
    return std::pair(a.enter, a.leave) < std::pair(b.enter, b.leave);
  });
  double covered = -infinity;
  for (const Chord& chord : chords) {
    const double length = chord.leave - std::max(chord.enter, covered);
    if (length > 0) {
      moments.add_point(-weight * length, line.start + (chord.leave - 0.5 * length) * line.heading);
      moments.add_product(-weight * length * square(length) / 12, line.heading, line.heading);
      covered = chord.leave;
    }
  }
}

/// Integrates exactly along a grid of lines through the piece. The lines are skew to its faces, so that a
/// chord's length varies continuously across the grid and the error falls with the square of the spacing.
void subtract_shared(const Piece& piece, const std::vector<const Piece*>& others, Moments& moments) {
  constexpr int lines_across = 192;
  constexpr double slope_x = 0.3183;
  constexpr double slope_y = 0.2357;
  Frame box{piece.frame.origin, piece.frame.axes};
  for (Vec3& axis : box.axes) {
    const double high = extent(piece, axis) - dot(piece.frame.origin, axis);
    const double low = -extent(piece, -axis) - dot(piece.frame.origin, axis);
    box.origin += (0.5 * (high + low)) * axis;
    axis = (0.5 * (high - low)) * axis;
  }
  const double step_x = 2 * (1 + slope_x) / lines_across;
  const double step_y = 2 * (1 + slope_y) / lines_across;
  const double weight = step_x * step_y * dot(box.axes[0], cross(box.axes[1], box.axes[2]));
  std::vector<Chord> chords;
  for (int row = 0; row < lines_across; ++row) {
    for (int column = 0; column < lines_across; ++column) {
      const Vec3 node{(column + 0.5 - 0.5 * lines_across) * step_x, (row + 0.5 - 0.5 * lines_across) * step_y,
                      0};
      const Line line{box.point_outward(node), box.outward({slope_x, slope_y, 1})};
      const Chord own = chord_through(piece, line);
      if (own.empty()) {
        continue;
      }
      chords.clear();
      for (const Piece* other : others) {
        if (const Chord shared = common(own, chord_through(*other, line)); !shared.empty()) {
          chords.push_back(shared);
        }
      }
      subtract_thread(line, chords, weight, moments);
    }
  }
}

}  // namespace

void subtract_overlap(const std::vector<Part>& parts, const Vec3& origin, Moments& moments) {
  std::vector<Piece> pieces;
  pieces.reserve(parts.size());
  for (const Part& part : parts) {
    pieces.push_back(convex_piece(part.shape, {part.pose.position - origin, part.pose.orientation}, 1));
  }
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    std::vector<const Piece*> others;
    for (std::size_t earlier = 0; earlier < index; ++earlier) {
      if (separation(pieces[earlier], pieces[index], 0).gap < -1e-9 * pieces[index].thickness) {
        others.push_back(&pieces[earlier]);
      }
    }
    if (!others.empty()) {
      subtract_shared(pieces[index], others, moments);
    }
  }
}

}  // namespace scree::geometry
