#pragma once

#include "mechanics/joint.hpp"
#include "mechanics/loops.hpp"

namespace scree {

/// Joints, and the bodies that they tie, by number. Every body starts with the identity as its pose, and body
/// 0 stays.
struct BareLoop {
  std::vector<JointSpec> joints;
  std::vector<TiedNodes> ends;
  std::size_t bodies = 0;
};

/// A pose for each body.
using Posture = std::vector<Pose>;

/// The anchors of this many last joints may move, and the axes of those that only slide.
struct Looseness {
  std::size_t joints = 0;
  bool hinge_axes = false;  ///< Whether their other axes may too.
};

/// Closes a loop of about unit size in every posture, by moving their bodies and what is loose. It gives up
/// where only a long move would gain, and returns the opening that is left.
double fit_loop(BareLoop& loop, std::span<Posture> postures, const Looseness& loose = {});

}  // namespace scree
