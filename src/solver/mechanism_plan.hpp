#pragma once

#include "solver/row_system.hpp"

namespace scree {

/// Moving bodies that joints and springs connect, or one that only carries a load.
struct MechanismPlan {
  /// A joint's rows are those that close it, then one for its coordinate if anything acts there, and then,
  /// for a distance joint, two across it.
  struct JointTie {
    std::size_t index = 0;  ///< Into Scene::joints.
    Joint joint;
    RowEnds ends{};
    std::size_t first_row = 0;
    std::size_t closing_rows = 0;
    bool driven = false;

    [[nodiscard]] std::size_t coordinate_row() const { return first_row + closing_rows; }
    [[nodiscard]] std::size_t cross_row() const { return coordinate_row() + (driven ? 1 : 0); }
    [[nodiscard]] std::size_t end_row() const {
      return cross_row() + (joint.type == JointType::distance ? 2 : 0);
    }
  };

  /// A spring has one row along it and two across.
  struct SpringTie {
    Spring spring;
    RowEnds ends{};
    std::size_t first_row = 0;
    bool is_jointed = false;  ///< Whether a joint holds one of its moving bodies.
  };

  std::vector<BodyChoice> parts;  ///< The moving bodies in the scene's order, then what they are tied to.
  std::size_t moving = 0;
  std::vector<JointTie> joints;
  std::vector<SpringTie> springs;
  std::vector<RowEnds> rows;

  /// For each row, whether it may repeat others: if it is a joint's on a loop of joints, or a spring's on
  /// any.
  [[nodiscard]] std::vector<bool> rows_on_loops() const;
};

/// In the order of their first bodies.
std::vector<MechanismPlan> plan_mechanisms(const Scene& scene);

}  // namespace scree
