#pragma once

#include "core/quaternion.hpp"

namespace scree {

/// A velocity and an angular velocity, or a force and a torque, in world axes.
struct Screw {
  Vec3 linear;
  Vec3 angular;
};

inline Screw operator+(const Screw& a, const Screw& b) {
  return {a.linear + b.linear, a.angular + b.angular};
}
inline Screw operator-(const Screw& a, const Screw& b) {
  return {a.linear - b.linear, a.angular - b.angular};
}
inline Screw operator*(double factor, const Screw& a) { return {factor * a.linear, factor * a.angular}; }
inline Screw& operator+=(Screw& a, const Screw& b) { return a = a + b; }

inline Pose moved(const Pose& pose, const Screw& move) {
  return {pose.position + move.linear, turned(pose.orientation, move.angular)};
}

}  // namespace scree
