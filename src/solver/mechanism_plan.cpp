#include "solver/mechanism_plan.hpp"

#include <algorithm>

#include "core/disjoint_sets.hpp"
#include "mechanics/loops.hpp"

namespace scree {
namespace {

class Planner {
 public:
  explicit Planner(const Scene& scene)
      : scene_(scene),
        connected_(scene.bodies.size()),
        used_(scene.bodies.size()),
        places_(scene.bodies.size()) {
    for (const JointSpec& joint : scene.joints) {
      connect(joint.bodies);
    }
    jointed_ = used_;
    for (const SpringSpec& spring : scene.springs) {
      connect(spring.bodies);
    }
    for (const LoadSpec& load : scene.loads) {
      used_[load.body] = true;
    }
  }

  std::vector<MechanismPlan> plan() {
    for (std::size_t body = 0; body < used_.size(); ++body) {
      if (used_[body]) {
        const std::size_t leader = connected_.root(body);
        const std::size_t mechanism = leader == body ? plans_.size() : places_[leader].mechanism;
        plans_.resize(std::max(plans_.size(), mechanism + 1));
        places_[body] = {mechanism, static_cast<std::uint32_t>(plans_[mechanism].moving++)};
        plans_[mechanism].parts.emplace_back(body);
      }
    }
    for (std::size_t index = 0; index < scene_.joints.size(); ++index) {
      const JointSpec& spec = scene_.joints[index];
      MechanismPlan& plan = plan_of(spec.bodies);
      MechanismPlan::JointTie tie{index, joint_of(spec, scene_), ends_in(plan, spec.bodies),
                                  plan.rows.size()};
      tie.closing_rows = joint_rows(tie.joint, {}).count;
      tie.driven = spec.limits || spec.motor || spec.friction > 0;
      plan.rows.resize(tie.end_row(), tie.ends);
      plan.joints.push_back(tie);
    }
    for (const SpringSpec& spec : scene_.springs) {
      MechanismPlan& plan = plan_of(spec.bodies);
      const bool is_jointed = std::ranges::any_of(
          spec.bodies, [&](const BodyChoice& body) { return mover(body) && jointed_[body.value_or(0)]; });
      plan.springs.push_back(
          {spring_of(spec, scene_), ends_in(plan, spec.bodies), plan.rows.size(), is_jointed});
      plan.rows.resize(plan.rows.size() + 3, plan.springs.back().ends);
    }
    return std::move(plans_);
  }

 private:
  struct Place {
    std::size_t mechanism = 0;
    std::uint32_t part = 0;
  };

  [[nodiscard]] std::optional<std::size_t> mover(const BodyChoice& body) const {
    return body && !scene_.bodies[*body].fixed ? body : std::nullopt;
  }

  void connect(const std::array<BodyChoice, 2>& bodies) {
    const std::size_t first = mover(bodies[0]).value_or(bodies[1].value_or(0));
    const std::size_t second = mover(bodies[1]).value_or(first);
    used_[first] = used_[second] = true;
    connected_.join(first, second);
  }

  MechanismPlan& plan_of(const std::array<BodyChoice, 2>& bodies) {
    return plans_[places_[mover(bodies[0]).value_or(bodies[1].value_or(0))].mechanism];
  }

  RowEnds ends_in(MechanismPlan& plan, const std::array<BodyChoice, 2>& bodies) const {
    RowEnds ends{};
    for (std::size_t end = 0; end < 2; ++end) {
      if (const auto body = mover(bodies[end])) {
        ends[end] = places_[*body].part;
        continue;
      }
      const auto fixed = plan.parts.begin() + static_cast<std::ptrdiff_t>(plan.moving);
      ends[end] =
          static_cast<std::uint32_t>(std::find(fixed, plan.parts.end(), bodies[end]) - plan.parts.begin());
      if (ends[end] == plan.parts.size()) {
        plan.parts.push_back(bodies[end]);
      }
    }
    return ends;
  }

  const Scene& scene_;
  DisjointSets connected_;
  std::vector<bool> used_;
  std::vector<bool> jointed_;
  std::vector<Place> places_;
  std::vector<MechanismPlan> plans_;
};

}  // namespace

std::vector<bool> MechanismPlan::rows_on_loops() const {
  std::vector<TiedNodes> ties;
  std::vector<std::array<std::size_t, 2>> row_ranges;
  const auto add = [&](const RowEnds& ends, std::size_t first_row, std::size_t end_row) {
    // All that the mechanism is tied to counts as one body.
    ties.push_back({std::min<std::size_t>(ends[0], moving), std::min<std::size_t>(ends[1], moving)});
    row_ranges.push_back({first_row, end_row});
  };
  std::vector<bool> on_loop(rows.size());
  const auto mark_from = [&](std::size_t first_tie) {
    for (const std::vector<std::size_t>& loop : loops_among(ties)) {
      for (const std::size_t tie : loop) {
        for (std::size_t row = row_ranges[tie][0]; row < row_ranges[tie][1] && tie >= first_tie; ++row) {
          on_loop[row] = true;
        }
      }
    }
  };
  for (const JointTie& tie : joints) {
    add(tie.ends, tie.first_row, tie.end_row());
  }
  mark_from(0);
  for (const SpringTie& tie : springs) {
    add(tie.ends, tie.first_row, tie.first_row + 3);
  }
  mark_from(joints.size());
  return on_loop;
}

std::vector<MechanismPlan> plan_mechanisms(const Scene& scene) { return Planner(scene).plan(); }

}  // namespace scree
