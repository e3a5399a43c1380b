#include "solver/mass_splitting.hpp"

#include <span>

#include "core/runs.hpp"

namespace scree {
namespace {

/// Calls `visit` with each body that has clones, and those clones.
template <class Visit>
void for_each_family(std::span<const Clone> clones, Visit visit) {
  for_each_run(clones, &Clone::body, [&](std::span<const Clone> family) { visit(family[0].body, family); });
}

}  // namespace

template <class Real>
void copy_to_clones(Block<Real>& block, int side) {
  for (const Clone& clone : block.clones) {
    block.velocities[side][clone.row] = block.velocities[side][clone.body];
  }
}

template <class Real>
void average_clones(Block<Real>& block, int side) {
  Buffer<Row<Real>>& rows = block.velocities[side];
  for_each_family(block.clones, [&](std::uint32_t body, std::span<const Clone> clones) {
    Vec3 velocity = rows[body].front();
    Vec3 spin = rows[body].back();
    for (const Clone& clone : clones) {
      velocity += rows[clone.row].front();
      spin += rows[clone.row].back();
    }
    const auto parts = static_cast<double>(clones.size() + 1);
    rows[body] = Row<Real>::of(velocity / parts, rows[body][3], spin / parts, rows[body][7]);
  });
}

template <class Real>
void split_masses(Block<Real>& block, int side) {
  const auto split = [&](std::uint32_t row, Real parts) {
    block.velocities[side][row][3] *= parts;
    block.velocities[side][row][7] *= parts;
  };
  for (const Link<Real>& link : block.links) {
    split(link.row, 1 / link.share);
  }
  for_each_family(block.clones, [&](std::uint32_t body, std::span<const Clone> clones) {
    split(body, static_cast<Real>(clones.size() + 1));
  });
  copy_to_clones(block, side);
}

template void copy_to_clones(Block<float>&, int);
template void copy_to_clones(Block<double>&, int);
template void average_clones(Block<float>&, int);
template void average_clones(Block<double>&, int);
template void split_masses(Block<float>&, int);
template void split_masses(Block<double>&, int);

}  // namespace scree
