#pragma once

#include "scene/scene.hpp"
#include "solver/hidden_parts.hpp"
#include "solver/shape_block.hpp"

namespace scree {

/// The parts of the full contact law that some pair of materials has. Sweeps skip the others.
struct LawsInUse {
  bool any = false;
  bool rebound = false;
  bool turning = false;  ///< Rolling or spinning friction.
  bool cohesion = false;
  bool compliance = false;
};

/// What the full law needs for each contact of a batch. docs/contact-laws.md derives them.
template <class Real>
struct LawLanes {
  Lanes<Real> friction;
  Lanes<Real> rolling;
  Lanes<Real> spinning;
  /// The speed at which the two are to part; below 0, that which uses up all that a spring can still yield.
  Lanes<Real> rebound;
  Lanes<Real> rebound_limit;  ///< The greatest load that may be spent on that.
  Lanes<Real> cohesion;       ///< The load is the normal impulse plus this.
  Lanes<Real> softness;       ///< The speed at which a unit of load makes the contact yield.
  Lanes<Real> shear_softness;
  VectorLanes<Real> bristle;  ///< The impulse of its spring as it stands, in the axes of the impulses.
};

/// What is kept of a contact from its assembly to the end of the step.
struct LawContact {
  const ContactProperties* properties = nullptr;
  ShapePair pair;
  std::uint32_t feature = 0;
  std::uint32_t slot = 0;
  float approach = 0;          ///< The speed at which it would close if nothing held it.
  float next_rebound = 0;      ///< What it is owed if it closes in this step.
  float next_static_slip = 0;  ///< See ContactMemory; for if its friction ends at the bound.
  float credit = 0;            ///< These two are those of a Rebound.
  float drag = 0;
  /// At the start, in the axes of the impulse. Zero for free spheres, whose friction gives a rebound nothing.
  std::array<float, 3> slip{};
};

/// The full law's share of a block's spheres, or of its patches' points. Batches are numbered as there.
template <class Real>
struct LawPart {
  Buffer<LawLanes<Real>> terms;
  /// The angular impulse of rolling and spinning friction on `second`, over the effective radius, in the axes
  /// of the impulses. Empty unless LawsInUse::turning.
  std::array<Buffer<VectorLanes<Real>>, 2> couples;
  std::vector<LawContact> contacts;

  /// `impulse` is the block's own, and the bending is in its axes.
  [[nodiscard]] HiddenParts hidden_parts(std::size_t slot, const Vec3& impulse, double mass_unit) const {
    const LawLanes<Real>& lanes = terms[slot / batch_size];
    const std::size_t lane = slot % batch_size;
    return {mass_unit * lanes.cohesion[lane],
            lanes.shear_softness[lane] * (lane_of(lanes.bristle, lane) - impulse)};
  }

  void clear() {
    terms.clear();
    couples[0].clear();
    couples[1].clear();
    contacts.clear();
  }

  void grow(std::size_t batches, bool turning) {
    terms.resize(batches, {});
    couples[0].resize(turning ? batches : 0, {});
    couples[1].resize(turning ? batches : 0, {});
  }
};

// A contact's turning is the relative angular velocity times the effective radius, and so a speed.

/// What each sphere's spin counts for in the turning.
template <class Real>
using SphereTurning = std::array<Lanes<Real>, 2>;

/// Likewise for each body and direction of a patch.
template <class Real>
struct PatchTurning {
  std::array<std::array<VectorLanes<Real>, 3>, 2> levers;
  VectorLanes<Real> drift;  ///< What a turning wall adds.
};

/// Present in every block of a scene that has more than plain friction.
template <class Real>
struct LawBlock {
  LawsInUse used;
  LawPart<Real> spheres;
  LawPart<Real> points;
  Buffer<SphereTurning<Real>> sphere_turnings;  ///< For each batch, if LawsInUse::turning.
  Buffer<PatchTurning<Real>> patch_turnings;
  std::size_t patches = 0;  ///< How many of the block's patches have their terms.
  /// In a scene with mechanisms, the fastest rebound that is owed here between two [[body]] entries.
  double rebound_of_machine = 0;
};

}  // namespace scree
