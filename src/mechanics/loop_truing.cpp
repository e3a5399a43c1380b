#include "mechanics/loop_truing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/random.hpp"
#include "mechanics/loop_fit.hpp"

namespace scree {
namespace {

/// In radians, for an axis, and for an anchor as the nearest other one sees it. Three digits are this far
/// off.
constexpr double rounded_angle = 0.002;

/// Openings are in units of half a loop's size. A fit that leaves more than is bearable is not used.
constexpr double true_opening = 1e-12;
constexpr double bearable_opening = 1e-8;
constexpr double unnoticed = 1e-9;  ///< An opening or a change that is not worth a warning.

constexpr std::size_t most_joints = 100;

/// A loop must close in many postures, spread over a wide motion, for that to hold between them too.
constexpr std::size_t enough_postures = 20;
constexpr std::uint64_t walks = 12;
constexpr int postures_in_a_walk = 8;
constexpr int strokes_between_postures = 4;
constexpr double stroke = 0.1;
constexpr double least_headway = 1e-3 * stroke;

/// What stands still is one node. A body with a prescribed motion counts as free.
TiedNodes nodes_of(const JointSpec& joint, const Scene& scene) {
  const auto node_of = [&](const BodyChoice& body) {
    return body && !scene.bodies[*body].stands_still() ? *body + 1 : 0;
  };
  return {node_of(joint.bodies[0]), node_of(joint.bodies[1])};
}

/// The points at which joints turn. Other anchors may lie anywhere.
std::vector<Vec3> pivots_of(std::span<const JointSpec> joints) {
  std::vector<Vec3> pivots;
  for (const JointSpec& joint : joints) {
    if (Joint{joint.type}.has_hinge()) {
      pivots.insert(pivots.end(), joint.anchors.begin(), joint.anchors.end());
    }
  }
  return pivots;
}

/// Returns the unit of length that it brings the joints to.
double centre_and_scale(std::span<JointSpec> joints) {
  const std::vector<Vec3> pivots = pivots_of(joints);
  Vec3 low = pivots.empty() ? Vec3{} : pivots.front();
  Vec3 high = low;
  for (const Vec3& pivot : pivots) {
    low = min(low, pivot);
    high = max(high, pivot);
  }
  const double unit = low == high ? 1 : 0.5 * norm(high - low);
  for (JointSpec& joint : joints) {
    for (Vec3& anchor : joint.anchors) {
      anchor = Joint{joint.type}.has_hinge() ? (1 / unit) * (anchor - 0.5 * (low + high)) : Vec3{};
    }
  }
  return unit;
}

BareLoop loop_of(std::span<const std::size_t> members, const Scene& scene) {
  BareLoop loop;
  std::map<std::size_t, std::size_t> bodies;
  for (const std::size_t member : members) {
    loop.joints.push_back(scene.joints[member]);
    loop.ends.push_back(nodes_of(scene.joints[member], scene));
    for (std::size_t& end : loop.ends.back()) {
      end = bodies.try_emplace(end, bodies.size()).first->second;
    }
  }
  loop.bodies = bodies.size();
  return loop;
}

/// Postures that a loop can reach, or nearly.
struct Samples {
  std::vector<Posture> postures;
  double opening = 0;  ///< The widest.
};

/// Pushes the bodies at random, and then on the way that they took, for as long as the loop yields.
void walk(BareLoop& loop, Random random, int postures, Samples& samples) {
  const auto any_vector = [&] {
    return Vec3{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)};
  };
  std::vector<Screw> heading(loop.bodies);
  std::generate(heading.begin() + 1, heading.end(), [&] { return Screw{any_vector(), any_vector()}; });
  Posture posture(loop.bodies);
  double headway = 1;
  for (int strokes = 1; strokes <= postures * strokes_between_postures; ++strokes) {
    const Posture before = posture;
    for (std::size_t body = 1; body < loop.bodies; ++body) {
      posture[body] = moved(before[body], (stroke / headway) * heading[body]);
    }
    const double opening = fit_loop(loop, {&posture, 1});
    headway = 0;
    for (std::size_t body = 1; body < loop.bodies; ++body) {
      const Quaternion turn = posture[body].orientation * conjugate(before[body].orientation);
      heading[body] = {posture[body].position - before[body].position, 2 * Vec3{turn.x, turn.y, turn.z}};
      headway = std::max({headway, norm(heading[body].linear), norm(heading[body].angular)});
    }
    if (!(headway > least_headway && opening < 2 * rounded_angle)) {
      return;
    }
    if (strokes % strokes_between_postures == 0) {
      samples.postures.push_back(posture);
      samples.opening = std::max(samples.opening, opening);
    }
  }
}

/// A few short walks are enough to tell that a loop is true, or rigid.
Samples samples_of(BareLoop& loop) {
  Samples samples;
  for (std::uint64_t index = 0; index < walks; ++index) {
    const bool is_strained = samples.opening > true_opening;
    if (samples.postures.size() < (is_strained ? enough_postures : 2)) {
      walk(loop, {index}, is_strained ? postures_in_a_walk : 1, samples);
    }
  }
  return samples;
}

bool has_one_axis(const JointSpec& joint) { return joint.has_axis() && joint.type != JointType::universal; }

double angle_between(const JointSpec& written, const JointSpec& fitted, std::span<const Vec3> pivots) {
  double angle = norm(fitted.axis - written.axis);
  if (written.type == JointType::universal) {
    angle = std::max(angle, norm(fitted.second_axis - written.second_axis));
  }
  for (std::size_t end = 0; end < 2 && Joint{written.type}.has_hinge(); ++end) {
    for (const Vec3& pivot : pivots) {
      const double distance = pivot == written.anchors[end] ? 2 : norm(pivot - written.anchors[end]);
      angle = std::max(angle, norm(fitted.anchors[end] - written.anchors[end]) / distance);
    }
  }
  return angle;
}

BareLoop with_parallel_axes(BareLoop loop) {
  for (JointSpec& joint : loop.joints) {
    const auto leader = std::ranges::find_if(loop.joints, [&](const JointSpec& other) {
      return has_one_axis(other) && norm(cross(other.axis, joint.axis)) < rounded_angle;
    });
    if (has_one_axis(joint)) {
      joint.axis = std::copysign(1.0, dot(leader->axis, joint.axis)) * leader->axis;
    }
  }
  return loop;
}

struct Truing {
  BareLoop loop;
  double opening = 0;
  std::size_t joint = 0;  ///< The one that changed most.
  double angle = 0;
};

Truing fit_of(const BareLoop& written, std::vector<Posture> postures, const Looseness& loose) {
  Truing truing{loose.hinge_axes ? written : with_parallel_axes(written)};
  // Or the joints would share in what the bodies can mend alone.
  for (Posture& posture : postures) {
    fit_loop(truing.loop, {&posture, 1});
  }
  truing.opening = fit_loop(truing.loop, postures, loose);
  const std::vector<Vec3> pivots = pivots_of(written.joints);
  for (std::size_t i = 0; i < written.joints.size(); ++i) {
    if (const double angle = angle_between(written.joints[i], truing.loop.joints[i], pivots);
        angle > truing.angle) {
      truing.joint = i;
      truing.angle = angle;
    }
  }
  return truing;
}

// As few of the last joints change as will do, so that an upright door stays upright. Parallel axes come
// first: many kinds of loop meet there, and a free fit could end on an odd one or between them.
Truing best_truing(BareLoop written) {
  const Samples samples = samples_of(written);
  const std::size_t joints = written.joints.size();
  Truing best{written, samples.opening, joints - 1};
  for (const bool hinge_axes : {false, true}) {
    for (std::size_t loose = 1; loose < 2 * joints && best.opening > true_opening; loose *= 2) {
      Truing truing = fit_of(written, samples.postures, {std::min(loose, joints), hinge_axes});
      if (truing.angle <= rounded_angle && truing.opening < std::min(best.opening, bearable_opening)) {
        best = std::move(truing);
      }
    }
  }
  return best;
}

/// Its `joint` is one of the scene's.
Truing true_up(std::span<const std::size_t> members, Scene& scene) {
  BareLoop written = loop_of(members, scene);
  const double unit = centre_and_scale(written.joints);
  Truing truing = best_truing(written);
  for (std::size_t i = 0; i < members.size(); ++i) {
    const JointSpec& fitted = truing.loop.joints[i];
    JointSpec& joint = scene.joints[members[i]];
    joint.axis = fitted.axis;
    joint.second_axis = fitted.second_axis;
    for (std::size_t end = 0; end < 2; ++end) {
      joint.anchors[end] += unit * (fitted.anchors[end] - written.joints[i].anchors[end]);
    }
  }
  truing.joint = members[truing.joint];
  return truing;
}

std::string subject_of(const Truing& worst, std::size_t loops, const Scene& scene) {
  const JointSpec& joint = scene.joints[worst.joint];
  return fmt::format("{}: the loop of joint \"{}\"{}", joint.where, joint.name,
                     loops > 1 ? fmt::format(", the worst of {},", loops) : "");
}

}  // namespace

std::vector<std::string> true_up_loops(Scene& scene) {
  std::vector<TiedNodes> ties;
  ties.reserve(scene.joints.size());
  for (const JointSpec& joint : scene.joints) {
    ties.push_back(nodes_of(joint, scene));
  }
  std::vector<Truing> mended;
  std::vector<Truing> binding;
  for (const std::vector<std::size_t>& members : loops_among(ties)) {
    const Truing truing = members.size() <= most_joints ? true_up(members, scene) : Truing{};
    if (truing.angle > unnoticed) {
      mended.push_back(truing);
    }
    if (truing.opening > unnoticed) {
      binding.push_back(truing);
    }
  }
  std::vector<std::string> warnings;
  if (!mended.empty()) {
    const Truing worst = std::ranges::max(mended, {}, &Truing::angle);
    warnings.push_back(
        fmt::format("{} is out of true by {:.2g} radians, so its anchors and axes are moved to fit",
                    subject_of(worst, mended.size(), scene), worst.angle));
  }
  if (!binding.empty()) {
    const Truing worst = std::ranges::max(binding, {}, &Truing::opening);
    warnings.push_back(
        fmt::format("{} is locked by a misfit of only {:.1g} of its size; if it should move, write its "
                    "anchors and axes to more digits",
                    subject_of(worst, binding.size(), scene), 0.5 * worst.opening));
  }
  return warnings;
}

}  // namespace scree
