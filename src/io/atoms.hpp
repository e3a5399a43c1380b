#pragma once

#include <map>
#include <span>

#include "parallel/communicator.hpp"
#include "scene/scene.hpp"
#include "tiles/body.hpp"

// Bodies as the uniform spheres of a packing. The ranks may share them in any way, and calls are collective.

namespace scree {

/// By whether a body is fixed, and its group. From 1: the groups that have moving bodies, then those that
/// have fixed ones.
using AtomTypes = std::map<std::pair<bool, GroupId>, int>;

AtomTypes atom_types(std::span<const Body> bodies, const Scene& scene, const Communicator& ranks);

/// The first group of which some body is no uniform sphere, or null.
const Group* group_unlike_atoms(std::span<const Body> bodies, const Scene& scene, const Communicator& ranks);

}  // namespace scree
