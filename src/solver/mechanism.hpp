#pragma once

#include "solver/braking.hpp"
#include "solver/mechanism_laws.hpp"
#include "solver/mechanism_plan.hpp"
#include "solver/step_context.hpp"

namespace scree {

/// A body of a mechanism at the start of a step, or what one is tied to.
struct MachinePart {
  Body body{.fixed = true};  ///< Never wrapped at periodic faces.
  bool present = false;
  Screw load;
  Vec3 flutter;
};

/// What a step gives all mechanisms. The lists are in the order of Scene::joints.
struct JointInputs {
  std::span<const JointState> states;
  std::span<const MotorGoal> goals;
  std::span<const Vec3> flutters;
};

struct MechanismOutcome {
  std::vector<Pose> poses;     ///< Of the parts, at the end of the step.
  bool shifted = false;        ///< Whether those differ from where their velocities take them.
  std::vector<double> shifts;  ///< By how much, at most, on the surface of each moving part.
  std::vector<JointState> joints;
  std::vector<Vec3> flutters;     ///< Of the moving parts, and then of the joints.
  std::vector<bool> unsatisfied;  ///< For each joint.
  double spring_energy = 0;
};

/// The block of one mechanism: it answers the contact impulses on its bodies with their velocities. Nothing
/// that it keeps from one solve changes the next.
///
/// A light link between heavy loads would flutter faster than a step can follow, so it gets a flywheel that
/// slows it. The flywheel is dragged along by a damper, which calms the flutter and takes next to nothing
/// from slow motions. A part's *flutter* is the angular velocity by which it leads its flywheel, and a
/// distance joint's is the same for the velocity across it.
class Mechanism {
 public:
  explicit Mechanism(const MechanismPlan& plan)
      : plan_(plan), system_(plan.rows, plan.moving, plan.rows_on_loops()) {}

  void begin(std::vector<MachinePart> parts, const JointInputs& inputs, const StepContext& context);

  /// Velocities that satisfy the rows as they are now bent. One solve with the factors at hand.
  void respond(std::span<const Screw> contact_impulses);

  /// Velocities whose curved paths end with every joint closed. Bends the rows to suit.
  void respond_exactly(std::span<const Screw> contact_impulses);

  /// Leaves the rows bent as they are until the next begin(). Moves then close what is left open.
  void stop_bending() { may_bend_ = false; }

  /// Whether contacts that hardly move have sped it up in the last response, through a great leverage.
  /// `whole_energy` is the scene's kinetic energy.
  [[nodiscard]] bool is_levered(std::span<const Screw> contact_impulses, double whole_energy) const;

  [[nodiscard]] std::span<const Screw> velocities() const { return velocities_; }

  /// After the last response; in a relaxing solve, of the parts as they stand. Closes whatever is still open.
  MechanismOutcome finish();

 private:
  using JointTie = MechanismPlan::JointTie;
  using SpringTie = MechanismPlan::SpringTie;

  struct SpringLoad {
    std::array<double, 3> mobilities{};  ///< Along its rows.
    Vec3 force;                          ///< On its second body.
  };

  /// Where the solve meant one row of a spring to end.
  struct SpringGoal {
    const SpringTie* tie = nullptr;
    std::size_t row = 0;
    Vec3 along;
    double length = 0;

    [[nodiscard]] JointRow miss(std::span<const Pose> poses) const;
  };

  // mechanism_rows.cpp
  void set_joint_rows(std::size_t joint, const MotorGoal& goal);
  void aim_cross_rows(std::size_t first_row, const std::array<Vec3, 2>& anchors);
  void set_cross_law(std::size_t row, double stiffness, double kept, const Vec3& flutter);
  [[nodiscard]] Linkage linkage() const;
  void set_servo_speeds(std::span<const MotorGoal> goals);
  [[nodiscard]] double tolerance_of(const JointRow& row) const;
  void measure_rates(std::span<const Screw> velocities);

  // mechanism_springs.cpp
  void set_spring_rows();
  double jointed_mobility(std::size_t row);
  SpringLoad load_of(const SpringTie& tie);
  [[nodiscard]] bool is_stiff(std::size_t spring, std::size_t direction) const;
  void calm_springs();
  /// Takes the solved forces where they are greater, and says whether one needs more inertia across it.
  bool reload_springs();
  void measure_springs(std::span<const Pose> poses);
  [[nodiscard]] std::vector<SpringGoal> goals_of_stiff_springs() const;

  // mechanism_flywheels.cpp
  [[nodiscard]] Vec3 load_point(const JointTie& tie, const Vec3& anchor) const;
  [[nodiscard]] std::vector<Vec3> inertias_needed(std::span<const JointState> reactions) const;
  void add_inertia(std::span<const JointState> reactions, std::span<const Vec3> needed);
  [[nodiscard]] bool lacks_inertia_across(std::size_t cross_row, double tension, double length) const;
  bool stiffen();
  [[nodiscard]] std::vector<Vec3> next_flutters() const;
  [[nodiscard]] bool flywheels_drive() const;
  void brake_flywheels(double part);

  // mechanism.cpp
  void set_parts();
  [[nodiscard]] std::vector<Pose> poses_after(std::span<const Screw> velocities, double time) const;
  [[nodiscard]] JointState loaded_state(std::size_t joint) const;
  void bend_rows(std::span<const Screw> contact_impulses);
  [[nodiscard]] Vec3 common_drift() const;
  [[nodiscard]] double twice_energy(std::span<const Screw> velocities) const;
  [[nodiscard]] bool is_slight(double twice_change, double part, double twice_whole) const;
  void straighten_wild_rows(std::span<const Screw> contact_impulses);

  // mechanism_closure.cpp
  double set_closing_rows(std::span<const Pose> poses, std::span<const JointState> ends,
                          std::span<const SpringGoal> springs, std::vector<double>& openings);
  [[nodiscard]] std::vector<double> reaches() const;
  std::vector<double> move_to_close(MechanismOutcome& outcome, std::span<const SpringGoal> springs);
  bool retreat_to_close(MechanismOutcome& outcome, double bearable);
  void close_joints(MechanismOutcome& outcome);

  [[nodiscard]] bool is_present(const RowEnds& ends) const {
    return parts_[ends[0]].present && parts_[ends[1]].present;
  }
  static PosePair pair_of(std::span<const Pose> poses, const RowEnds& ends) {
    return {poses[ends[0]], poses[ends[1]]};
  }

  const MechanismPlan& plan_;
  RowSystem system_;
  const Scene* scene_ = nullptr;
  double step_ = 0;
  bool relaxing_ = false;
  Restraint restraint_ = Restraint::motors;
  bool may_bend_ = true;
  Vec3 gravity_kick_;

  std::vector<MachinePart> parts_;
  std::vector<Pose> start_poses_;
  std::vector<Screw> start_velocities_;
  std::vector<Mobility> mobilities_;  ///< With the flywheels.
  std::vector<Vec3> inertias_;        ///< Without them.
  std::vector<Screw> velocities_;
  std::vector<JointState> states_;  ///< Of its joints, at the start.
  std::vector<Vec3> joint_flutters_;
  std::vector<Drive> drives_;
  std::vector<SpringLoad> spring_loads_;
  std::vector<double> rates_;  ///< Each row's change over the step, divided by it.
  double size_ = 0;            ///< The least radius of a part.
  double mass_ = 0;            ///< Of all moving parts.
  double tolerance_ = 0;       ///< Of a gap.
};

}  // namespace scree
