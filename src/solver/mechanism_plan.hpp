#pragma once

#include <algorithm>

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

  /// A tree has one tie less than bodies. All that it is tied to counts as one body.
  [[nodiscard]] bool has_loops() const {
    return joints.size() + springs.size() >= std::min(parts.size(), moving + 1);
  }
};

/// In the order of their first bodies.
std::vector<MechanismPlan> plan_mechanisms(const Scene& scene);

}  // namespace scree
