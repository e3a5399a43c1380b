#pragma once

#include "exact/record.hpp"

namespace scree::exact {

/// The value at which a constraint should end.
struct Aim {
  Key key;
  double value = 0;
};

/// The stretches that straight rows meant stiff springs to reach in `duration`, at the rates of `moving`. A
/// curved path misses them slightly, and such a spring would turn that into a great deal of energy.
std::vector<Aim> aims_of_stiff_springs(const Cluster& cluster, const State& start, const State& moving,
                                       double duration);

/// Moves the bodies by the least that closes joints and undoes overlap, and leaves their velocities alone.
/// Other constraints are drawn to their aims, as far as that allows.
void project_positions(const Cluster& cluster, const std::vector<Aim>& aims, Record& record);

}  // namespace scree::exact
