#include "mechanics/loop_truing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "mechanics/loop_mending.hpp"

namespace scree {
namespace {

constexpr std::size_t most_joints = 100;
constexpr double unnoticed = 1e-9;  ///< An angle or an opening that is not worth a warning.

using Members = std::vector<std::size_t>;

/// The ends of each joint. Fixed bodies that travel alike are one node, and the rest count as free.
std::vector<TiedNodes> ties_of(const Scene& scene) {
  std::map<std::string, std::size_t> travellers{{VectorExpression{}.text(), 0}};
  const auto node_of = [&](const BodyChoice& body) -> std::size_t {
    if (!body) {
      return 0;
    }
    const BodySpec& spec = scene.bodies[*body];
    return spec.fixed && spec.angular_velocity.is_zero()
               ? travellers.try_emplace(spec.velocity.text(), *body + 1).first->second
               : *body + 1;
  };
  std::vector<TiedNodes> ties;
  ties.reserve(scene.joints.size());
  for (const JointSpec& joint : scene.joints) {
    ties.push_back({node_of(joint.bodies[0]), node_of(joint.bodies[1])});
  }
  return ties;
}

/// The joints that act together, for each time at which that changes.
std::vector<Members> stages_of(const Scene& scene) {
  std::vector<std::array<double, 2>> lives;
  std::set<double> times;
  for (const JointSpec& joint : scene.joints) {
    std::array life{0.0, never};
    for (const BodyChoice& body : joint.bodies) {
      life = body ? std::array{std::max(life[0], scene.bodies[*body].from),
                               std::min(life[1], scene.bodies[*body].until)}
                  : life;
    }
    lives.push_back(life);
    times.insert(life.begin(), life.end());
  }
  std::vector<Members> stages;
  for (const double time : times) {
    Members& stage = stages.emplace_back();
    for (std::size_t joint = 0; joint < lives.size(); ++joint) {
      if (lives[joint][0] <= time && time < lives[joint][1]) {
        stage.push_back(joint);
      }
    }
  }
  return stages;
}

/// The smaller first. Bearings between the same two nodes are also taken alone, whatever else they are part
/// of.
std::vector<Members> loops_of(const Scene& scene, std::span<const TiedNodes> ties) {
  std::set<Members> found;
  for (const Members& stage : stages_of(scene)) {
    std::vector<TiedNodes> acting;
    std::map<std::pair<std::size_t, std::size_t>, Members> bearings;
    for (const std::size_t joint : stage) {
      acting.push_back(ties[joint]);
      bearings[std::minmax(ties[joint][0], ties[joint][1])].push_back(joint);
    }
    for (Members loop : loops_among(acting)) {
      std::ranges::transform(loop, loop.begin(), [&](std::size_t place) { return stage[place]; });
      found.insert(std::move(loop));
    }
    for (const auto& [ends, joints] : bearings) {
      found.insert(joints);
    }
  }
  std::erase_if(found, [](const Members& loop) { return loop.size() < 2 || loop.size() > most_joints; });
  std::vector<Members> loops(found.begin(), found.end());
  std::ranges::stable_sort(loops, {}, &Members::size);
  return loops;
}

BareLoop bare_loop(const Members& members, const Scene& scene, std::span<const TiedNodes> ties) {
  BareLoop loop;
  std::map<std::size_t, std::size_t> bodies;
  for (const std::size_t member : members) {
    loop.joints.push_back(scene.joints[member]);
    loop.ends.push_back(ties[member]);
    for (std::size_t& end : loop.ends.back()) {
      end = bodies.try_emplace(end, bodies.size()).first->second;
    }
  }
  loop.bodies = bodies.size();
  return loop;
}

void warn_of(std::span<const Mending> loops, std::string_view outcome, std::vector<std::string>& warnings) {
  if (!loops.empty()) {
    const Mending& worst = *std::ranges::max_element(loops, {}, &Mending::angle);
    const JointSpec& joint = worst.joints[worst.joint];
    warnings.push_back(fmt::format(
        "{}: the loop of joint \"{}\"{} is out of true by {:.2g} radians{}", joint.where, joint.name,
        loops.size() > 1 ? fmt::format(", the worst of {},", loops.size()) : "", worst.angle, outcome));
  }
}

}  // namespace

std::vector<std::string> true_up_loops(Scene& scene) {
  const std::vector<TiedNodes> ties = ties_of(scene);
  std::vector<Mending> mended;
  std::vector<Mending> binding;
  for (const Members& members : loops_of(scene, ties)) {
    const std::optional<Mending> mending = mend(bare_loop(members, scene, ties));
    if (!mending) {
      continue;
    }
    for (std::size_t i = 0; i < members.size() && mending->is_usable(); ++i) {
      scene.joints[members[i]] = mending->joints[i];
    }
    if (mending->angle > unnoticed) {
      (mending->is_usable() && mending->opening <= unnoticed ? mended : binding).push_back(*mending);
    }
  }
  std::vector<std::string> warnings;
  warn_of(mended, ", so its anchors and axes are moved to fit", warnings);
  warn_of(binding, " and binds; if it should move, write its anchors and axes to more digits", warnings);
  return warnings;
}

}  // namespace scree
