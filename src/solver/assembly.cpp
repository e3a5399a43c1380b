#include "solver/assembly.hpp"

#include <algorithm>
#include <cstring>

namespace scree {
namespace {

template <class T>
void grow_with_zeros(Buffer<T>& buffer, std::size_t size) {
  const std::size_t old_size = buffer.size();
  resize_tightly(buffer, size);
  std::memset(static_cast<void*>(buffer.data() + old_size), 0, (size - old_size) * sizeof(T));
}

bool has_one_friction(const Scene& scene) {
  return std::all_of(scene.contacts.begin(), scene.contacts.end(), [&](const ContactProperties& contact) {
    return contact.friction == scene.contacts[0].friction;
  });
}

}  // namespace

template <class Real>
void Assembler<Real>::append(const Tile& tile, const StepContext& context, const NewContacts& contacts,
                             const Row<Real>* motions, bool warm, Block<Real>& block, Upcoming upcoming) {
  if (contacts.size() == 0) {
    return;
  }
  const auto idle_row = static_cast<std::uint32_t>(tile.bodies.size());
  rows_.resize(contacts.size());
  Colouring::Contact* row = rows_.data();
  for (const std::uint32_t pair : contacts.pairs) {
    *row++ = {tile.pairs.first[pair], tile.pairs.second[pair]};
  }
  for (const WallContact& contact : contacts.walls) {
    *row++ = {idle_row, tile.wall_pairs[contact.pair].body};
  }
  colouring_.colour(
      rows_, tile.holdings, heavy_bodies_of(tile, context.heavy_mass),
      static_cast<std::uint32_t>(block.velocities[0].size()),
      Upcoming(std::span(block.batches.data(), block.batches.capacity()).subspan(block.batches.size())));
  grow_with_zeros(block.velocities[0], block.velocities[0].size() + colouring_.clones().size());

  const std::size_t first_batch = block.batches.size();
  const Real impulse_scale = warm ? static_cast<Real>(1 / context.mass_unit) : 0;
  open_batches(idle_row, block);
  place_pairs(tile, contacts, impulse_scale, block, upcoming);
  kernels_.set_geometry(block, first_batch, motions, context);
  place_walls(tile, context, contacts, impulse_scale, block);
  set_friction(tile, context, contacts, block);
  for (std::size_t i = 0; i < tile.shared.size(); ++i) {
    block.shared_contacts[i] += colouring_.contacts_of(tile.shared[i].body);
  }
  if (!colouring_.moved().empty()) {
    place_clones(tile, contacts, block);
  }
  block.contacts += contacts.size();
}

template <class Real>
void Assembler<Real>::open_batches(std::uint32_t idle_row, Block<Real>& block) {
  std::uint32_t batches = block.colour_starts.back();
  const std::size_t old_colours = block.colour_starts.size();
  for (std::size_t colour = 0; colour < Colouring::most_colours && colouring_.sizes()[colour] > 0; ++colour) {
    next_slots_[colour] = batches * batch_size;
    batches += (colouring_.sizes()[colour] + batch_size - 1) / batch_size;
    block.colour_starts.push_back(batches);
  }
  resize_tightly(block.batches, batches);
  grow_with_zeros(block.impulses[0], batches);
  grow_with_zeros(block.impulses[1], batches);
  const auto idle = [&](std::uint32_t batch) {
    block.batches[batch].first.values.fill(idle_row);
    block.batches[batch].second.values.fill(idle_row);
  };
  // Pairs leave the end of each colour open: for walls, or for good.
  std::array<std::uint32_t, Colouring::most_colours> pair_ends = next_slots_;
  for (std::size_t colour = 0; colour + old_colours < block.colour_starts.size(); ++colour) {
    pair_ends[colour] += colouring_.sizes()[colour];
  }
  for (std::size_t contact = rows_.size(); contact > 0 && rows_[contact - 1].first == idle_row; --contact) {
    --pair_ends[colouring_.colours()[contact - 1]];
  }
  for (std::size_t colour = 0; colour + old_colours < block.colour_starts.size(); ++colour) {
    for (std::uint32_t batch = pair_ends[colour] / batch_size;
         batch < block.colour_starts[old_colours + colour]; ++batch) {
      idle(batch);
    }
  }
}

template <class Real>
void Assembler<Real>::place_pairs(const Tile& tile, const NewContacts& contacts, Real impulse_scale,
                                  Block<Real>& block, Upcoming upcoming) {
  std::array<std::uint32_t, Colouring::most_colours> next_slots = next_slots_;
  const std::uint8_t* colours = colouring_.colours().data();
  const Colouring::Contact* rows = rows_.data();
  const PairImpulse* last_impulses = tile.pairs.impulses.data();
  Batch<Real>* batches = block.batches.data();
  VectorLanes<Real>* impulses = block.impulses[1].data();
  std::uint32_t* slot_of_pair = block.slot_of_pair.data();
  for (const std::uint32_t pair : contacts.pairs) {
    upcoming.fetch(1);
    const std::uint32_t slot = next_slots[*colours++]++;
    const std::uint32_t batch = slot / batch_size;
    const std::uint32_t lane = slot % batch_size;
    slot_of_pair[pair] = slot;
    batches[batch].first[lane] = rows->first;
    batches[batch].second[lane] = rows->second;
    ++rows;
    for (int axis = 0; axis < 3; ++axis) {
      impulses[batch][axis][lane] = impulse_scale * last_impulses[pair][axis];
    }
  }
  next_slots_ = next_slots;
}

template <class Real>
void Assembler<Real>::place_walls(const Tile& tile, const StepContext& context, const NewContacts& contacts,
                                  Real impulse_scale, Block<Real>& block) {
  const std::uint8_t* colours = colouring_.colours().data() + contacts.pairs.size();
  for (WallContact contact : contacts.walls) {
    contact.slot = next_slots_[*colours++]++;
    const WallPair& pair = tile.wall_pairs[contact.pair];
    const std::uint32_t lane = contact.slot % batch_size;
    Batch<Real>& batch = block.batches[contact.slot / batch_size];
    batch.second[lane] = pair.body;
    if (contact.velocity != Vec3{}) {
      batch.first[lane] = static_cast<std::uint32_t>(block.velocities[0].size());
      resize_tightly(block.velocities[0], batch.first[lane] + 1);
      block.velocities[0].back() = Row<Real>::of(contact.velocity, 0, {}, 0);
    }
    const double approach = allowed_approach(contact.separation.gap, 2 * tile.bodies[pair.body].radius,
                                             context.push_out.part, context.push_out.most);
    batch.bias[lane] = static_cast<Real>((approach - contact.sag) / context.step);
    for (int axis = 0; axis < 3; ++axis) {
      batch.normal[axis][lane] = static_cast<Real>(contact.separation.normal[axis]);
      block.impulses[1][contact.slot / batch_size][axis][lane] = impulse_scale * pair.impulse[axis];
    }
    block.wall_contacts.push_back(contact);
  }
}

template <class Real>
std::uint32_t Assembler<Real>::slot_of(std::size_t contact, const NewContacts& contacts,
                                       const Block<Real>& block) const {
  return contact < contacts.pairs.size()
             ? block.slot_of_pair[contacts.pairs[contact]]
             : block.wall_contacts[block.wall_contacts.size() + contact - contacts.size()].slot;
}

template <class Real>
void Assembler<Real>::set_friction(const Tile& tile, const StepContext& context, const NewContacts& contacts,
                                   Block<Real>& block) const {
  const Scene& scene = *context.scene;
  block.same_friction = context.relaxing || has_one_friction(scene);
  if (block.same_friction) {
    block.friction[0].values.fill(context.relaxing ? 0 : static_cast<Real>(scene.contacts[0].friction));
    return;
  }
  grow_with_zeros(block.friction, block.batches.size());
  const std::size_t pairs = contacts.pairs.size();
  for (std::size_t i = 0; i < contacts.size(); ++i) {
    const GroupId first = i < pairs
                              ? tile.bodies[rows_[i].first].group
                              : context.walls[tile.wall_pairs[contacts.walls[i - pairs].pair].wall].group;
    const std::uint32_t slot = slot_of(i, contacts, block);
    block.friction[slot / batch_size][slot % batch_size] =
        static_cast<Real>(scene.contact(first, tile.bodies[rows_[i].second].group).friction);
  }
}

template <class Real>
void Assembler<Real>::place_clones(const Tile& tile, const NewContacts& contacts, Block<Real>& block) const {
  std::vector<std::uint32_t> moved_contacts(tile.bodies.size() + 1);
  for (const Colouring::Moved& moved : colouring_.moved()) {
    const std::uint32_t slot = slot_of(moved.contact, contacts, block);
    Batch<Real>& batch = block.batches[slot / batch_size];
    if (moved.contact < contacts.pairs.size()) {
      batch.first[slot % batch_size] = moved.rows.first;
    }
    batch.second[slot % batch_size] = moved.rows.second;
    ++moved_contacts[rows_[moved.contact].first];
    ++moved_contacts[rows_[moved.contact].second];
  }
  for (std::size_t i = 0; i < tile.shared.size(); ++i) {
    block.shared_contacts[i] += moved_contacts[tile.shared[i].body];
  }
  block.clones.insert(block.clones.end(), colouring_.clones().begin(), colouring_.clones().end());
  std::stable_sort(block.clones.begin(), block.clones.end(),
                   [](const Clone& a, const Clone& b) { return a.body < b.body; });
}

template <class Real>
void Assembler<Real>::store_impulses(const Block<Real>& block, int side, const StepContext& context,
                                     Tile& tile) {
  block_kernels_.store_impulses(block, side, static_cast<Real>(context.mass_unit), by_slot_,
                                tile.pairs.impulses);
  for (WallPair& pair : tile.wall_pairs) {
    pair.impulse = {};
  }
  for (const WallContact& contact : block.wall_contacts) {
    const Vec3 impulse = context.mass_unit * impulse_at(block.impulses[side], contact.slot);
    for (int axis = 0; axis < 3; ++axis) {
      tile.wall_pairs[contact.pair].impulse[axis] += static_cast<float>(impulse[axis]);
    }
  }
}

template class Assembler<float>;
template class Assembler<double>;

}  // namespace scree
