#include "solver/ballast.hpp"

#include "solver/shape_block.hpp"

namespace scree {

double most_ballast(const Tiling& tiling, const StepContext& context, const Communicator& ranks) {
  // Each round of ballast leaves about this part of the heavy body's error.
  constexpr double part = 0.01;
  struct Masses {
    double lightest = HUGE_VAL;
    double heaviest = 0;

    void merge(const Masses& other) {
      lightest = std::min(lightest, other.lightest);
      heaviest = std::max(heaviest, other.heaviest);
    }
  } masses;
  for (const Tile& tile : tiling.tiles) {
    for (const Body& body : tile.bodies) {
      masses.merge(body.fixed ? Masses{} : Masses{body.mass, body.mass});
    }
  }
  masses = ranks.merged(masses);
  return part * masses.heaviest > 2 * masses.lightest ? part * masses.heaviest / context.mass_unit : 0;
}

template <class Real>
void add_loads(Block<Real>& block, int side) {
  const auto add = [&](const auto& batch, std::size_t lane, double load) {
    block.net_impulses[batch.first[lane]][3] += load;
    block.net_impulses[batch.second[lane]][3] += load;
  };
  for (std::uint32_t slot = batch_size; slot < block.batches.size() * batch_size; ++slot) {
    add(block.batches[slot / batch_size], slot % batch_size, norm(impulse_at(block.impulses[side], slot)));
  }
  if (!block.shapes) {
    return;
  }
  for (const PatchBatch<Real>& batch : block.shapes->batches) {
    for (std::uint32_t slot = 0; slot < batch.points * batch_size; ++slot) {
      add(batch, slot % batch_size,
          norm(impulse_at(block.shapes->impulses[side], batch.first_point * batch_size + slot)));
    }
  }
}

template <class Real>
void add_ballast(const Tile& tile, const Ballast& ballast, Block<Real>& block, int side) {
  for (std::size_t body = 0; body < tile.bodies.size(); ++body) {
    Row<Real>& row = block.velocities[side][body];
    const double mass = std::min(ballast.mass_per_load * block.net_impulses[body][3], ballast.most_mass);
    const auto factor = static_cast<Real>(std::clamp(mass * row[3], 1.0, ballast.most_factor));
    row[3] /= factor;
    row[7] /= factor;
  }
}

template void add_loads(Block<float>&, int);
template void add_loads(Block<double>&, int);
template void add_ballast(const Tile&, const Ballast&, Block<float>&, int);
template void add_ballast(const Tile&, const Ballast&, Block<double>&, int);

}  // namespace scree
