#include <algorithm>

#include "solver/mechanism.hpp"

// The rows of a mechanism's springs. One of no rest length is a spring along each of its three rows, and
// passes smoothly through zero. The rows across any other only calm its swing.

namespace scree {
namespace {

double length_of(const Spring& spring, const PosePair& poses, const Vec3& along) {
  return (spring.rest_length == 0 ? offset_row(spring.anchors, poses, along)
                                  : length_row(spring.anchors, poses))
      .value;
}

std::size_t elastic_rows(const Spring& spring) { return spring.rest_length == 0 ? 3 : 1; }

}  // namespace

// What a spring moves is all that the joints carry along with its ends.
void Mechanism::find_spring_mobilities() {
  if (std::ranges::any_of(plan_.springs, &SpringTie::is_jointed)) {
    system_.assemble(mobilities_);
  }
  spring_loads_.assign(plan_.springs.size(), {});
  for (std::size_t spring = 0; spring < plan_.springs.size(); ++spring) {
    const SpringTie& tie = plan_.springs[spring];
    for (std::size_t i = 0; i < 3 && is_present(tie.ends); ++i) {
      const std::size_t row = tie.first_row + i;
      spring_loads_[spring].mobilities[i] =
          tie.is_jointed ? system_.mobility_of(row) : own_mobility(system_.rows()[row]);
    }
  }
}

void Mechanism::set_spring_rows() {
  if (plan_.springs.empty()) {
    return;
  }
  for (const SpringTie& tie : plan_.springs) {
    if (is_present(tie.ends)) {
      system_.rows()[tie.first_row].gradient =
          length_row(tie.spring.anchors, pair_of(start_poses_, tie.ends));
      aim_cross_rows(tie.first_row + 1, tie.spring.anchors);
    }
  }
  find_spring_mobilities();
  const std::vector<Pose> last_poses = poses_after(start_velocities_, -step_);
  for (std::size_t index = 0; index < plan_.springs.size(); ++index) {
    const SpringTie& tie = plan_.springs[index];
    if (!is_present(tie.ends)) {
      continue;
    }
    Spring spring = tie.spring;
    const JointRow& line = system_.rows()[tie.first_row].gradient;
    // A very stiff spring would turn an error within the tolerance into a huge force.
    if (std::abs(line.value - spring.rest_length) > tolerance_) {
      spring_loads_[index].force = spring.force(line.value, 0) * line.linear;
    }
    for (std::size_t i = 0; i < elastic_rows(spring); ++i, spring.damping = 0) {
      SystemRow& row = system_.rows()[tie.first_row + i];
      const double before = length_of(spring, pair_of(last_poses, tie.ends), row.gradient.linear);
      spring_law(spring, row.gradient.value, (row.gradient.value - before) / step_,
                 spring_loads_[index].mobilities[i], step_)
          .apply_to(row);
    }
  }
}

void Mechanism::calm_springs() {
  for (std::size_t index = 0; index < plan_.springs.size(); ++index) {
    const SpringTie& tie = plan_.springs[index];
    const SpringLoad& load = spring_loads_[index];
    const JointRow& line = system_.rows()[tie.first_row].gradient;
    const double across = -dot(load.force, line.linear) / std::max(line.value, tolerance_);
    for (std::size_t i = elastic_rows(tie.spring); i < 3 && is_present(tie.ends); ++i) {
      set_cross_law(tie.first_row + i, across, 1 - stiffness_grade(across, 0, load.mobilities[i], step_), {});
    }
  }
}

bool Mechanism::reload_springs() {
  bool lacking = false;
  for (std::size_t index = 0; index < plan_.springs.size(); ++index) {
    const SpringTie& tie = plan_.springs[index];
    Vec3 solved;
    for (const SystemRow& row : system_.rows().subspan(tie.first_row, elastic_rows(tie.spring))) {
      solved += (row.impulse / step_) * row.gradient.linear;
    }
    Vec3& force = spring_loads_[index].force;
    force = squared_norm(solved) > squared_norm(force) ? solved : force;
    if (const JointRow& line = system_.rows()[tie.first_row].gradient;
        tie.spring.rest_length > 0 && is_present(tie.ends)) {
      lacking = lacking || lacks_inertia_across(tie.first_row + 1, -dot(force, line.linear), line.value);
    }
  }
  return lacking;
}

void Mechanism::measure_springs(std::span<const Pose> poses) {
  for (const SpringTie& tie : plan_.springs) {
    for (std::size_t i = tie.first_row; i < tie.first_row + elastic_rows(tie.spring); ++i) {
      const JointRow& start = system_.rows()[i].gradient;
      rates_[i] = (length_of(tie.spring, pair_of(poses, tie.ends), start.linear) - start.value) / step_;
    }
  }
}

}  // namespace scree
