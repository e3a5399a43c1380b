#include "mechanics/loop_mending.hpp"

#include <algorithm>

#include "core/random.hpp"

namespace scree {
namespace {

/// Three digits are this far off. Up to the second angle, a lock is still unlikely to be meant.
constexpr double rounded_angle = 0.002;
constexpr double suspect_angle = 0.02;

constexpr double true_opening = 1e-12;
constexpr double bearable_opening = 1e-8;

/// A fit has found the misfit if it leaves no more than this part of the opening.
constexpr double unexplained = 0.01;

/// A loop must close in many postures, spread over a wide motion, for that to hold between them too.
constexpr std::size_t enough_postures = 20;
constexpr std::uint64_t walks = 12;
constexpr int postures_in_a_walk = 8;
constexpr int strokes_between_postures = 4;
constexpr double stroke = 0.1;
constexpr double least_headway = 1e-3 * stroke;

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

/// Each closed as far as its bodies can close it, or the joints would share in that.
std::vector<Posture> settled(BareLoop& loop, std::vector<Posture> postures) {
  for (Posture& posture : postures) {
    fit_loop(loop, {&posture, 1});
  }
  return postures;
}

Mending mending_of(const BareLoop& written, BareLoop fitted, std::span<Posture> postures,
                   const Looseness& loose) {
  Mending mending{.opening = fit_loop(fitted, postures, loose)};
  mending.joints = std::move(fitted.joints);
  const std::vector<Vec3> pivots = pivots_of(written.joints);
  for (std::size_t i = 0; i < written.joints.size(); ++i) {
    if (const double angle = angle_between(written.joints[i], mending.joints[i], pivots);
        angle > mending.angle) {
      mending.joint = i;
      mending.angle = angle;
    }
  }
  return mending;
}

// As few of the last joints change as will do, so that an upright door stays upright. Parallel axes come
// first: many kinds of loop meet there, and a free fit could end on an odd one or between them.
std::optional<Mending> best_mending(BareLoop written) {
  const Samples samples = samples_of(written);
  if (samples.opening <= true_opening) {
    return std::nullopt;
  }
  const std::size_t joints = written.joints.size();
  const auto flaw = [](const Mending& each) {
    return std::pair(!each.is_usable(), each.is_usable() ? each.opening : each.angle);
  };
  std::optional<Mending> best;
  for (const bool hinge_axes : {false, true}) {
    BareLoop guess = hinge_axes ? written : with_parallel_axes(written);
    const std::vector<Posture> starts = settled(guess, samples.postures);
    for (std::size_t loose = 1; loose < 2 * joints; loose *= 2) {
      std::vector<Posture> postures = starts;
      Mending mending = mending_of(written, guess, postures, {std::min(loose, joints), hinge_axes});
      if (!(mending.opening <= std::max(unexplained * samples.opening, true_opening) &&
            mending.angle <= suspect_angle)) {
        continue;
      }
      if (fit_loop(written, postures) <= true_opening) {
        return std::nullopt;  // The walks had only bent a slender linkage.
      }
      if (mending.is_usable() && mending.opening <= true_opening) {
        return mending;
      }
      if (!best || flaw(mending) < flaw(*best)) {
        best = std::move(mending);
      }
    }
  }
  return best;
}

}  // namespace

bool Mending::is_usable() const { return angle <= rounded_angle && opening <= bearable_opening; }

std::optional<Mending> mend(BareLoop loop) {
  const std::vector<JointSpec> given = loop.joints;
  const double unit = centre_and_scale(loop.joints);
  std::optional<Mending> mending = best_mending(loop);
  for (std::size_t i = 0; mending && i < given.size(); ++i) {
    for (std::size_t end = 0; end < 2; ++end) {
      Vec3& anchor = mending->joints[i].anchors[end];
      anchor = given[i].anchors[end] + unit * (anchor - loop.joints[i].anchors[end]);
    }
  }
  return mending;
}

}  // namespace scree
