#include "solver/mechanism_exchange.hpp"

#include <algorithm>
#include <bit>

namespace scree {
namespace {

/// `start` plus a part of the way from `from` to `to`.
Screw moved_by(const Screw& start, double part, const Screw& from, const Screw& to) {
  return {start.linear + part * (to.linear - from.linear),
          start.angular + part * (to.angular - from.angular)};
}

Screw carried_on(const Screw& latest, const Screw& older, double momentum) {
  return moved_by(latest, momentum, older, latest);
}

bool is_same(const Screw& a, const Screw& b) { return a.linear == b.linear && a.angular == b.angular; }

/// Rows are bent anew after 4, 16, 64 ... sweeps, so that contacts meet the paths that bodies will take.
bool is_time_to_bend(int sweeps) {
  const auto count = static_cast<unsigned>(sweeps);
  return sweeps >= 4 && std::has_single_bit(count) && std::countr_zero(count) % 2 == 0;
}

}  // namespace

void MechanismExchange::begin(double mass_unit) {
  mass_unit_ = mass_unit;
  settlings_ = 0;
  const std::size_t members = layout_.members.size();
  slots_.assign(layout_.halo.slots, {});
  start_impulses_.assign(members, {});
  start_rows_.assign(members, {});
  trailing_.assign(members, {});
  impulses_.fill(start_impulses_);
  velocities_[0].assign(members, {});
  for (const Local& local : layout_.locals) {
    solve(local, 0, false);
  }
  velocities_[1] = velocities_[0];
  aim(0, 0);
}

void MechanismExchange::solve(const Local& local, int side, bool exactly) {
  const std::span<const Screw> impulses =
      std::span(impulses_[side]).subspan(local.first_member, local.members);
  if (exactly) {
    local.mechanism->respond_exactly(impulses);
  } else {
    local.mechanism->respond(impulses);
  }
  std::ranges::copy(local.mechanism->velocities().first(local.members),
                    &velocities_[side][local.first_member]);
}

void MechanismExchange::aim(int from, double momentum, const Lag& lag) {
  stride_ = lag.stride;
  for (const Local& local : layout_.locals) {
    for (std::size_t i = local.first_member; i < local.first_member + local.members; ++i) {
      const Member& member = layout_.members[i];
      Screw& velocity = trailing_[i];
      velocity = lag.last_stride != 1 && lag.stride != 1
                     ? moved_by(velocity, lag.made_up(), velocity, velocities_[from][i])
                     : carried_on(velocities_[from][i], velocities_[1 - from][i], momentum);
      start_rows_[i] = {velocity.linear, member.gyration.spin(velocity.angular)};
      start_impulses_[i] = carried_on(impulses_[from][i], impulses_[1 - from][i], momentum);
      // A tile without contacts is not swept.
      std::ranges::fill(std::span(slots_).subspan(member.first_slot, member.end_slot - member.first_slot),
                        Screw{});
    }
  }
}

template <class Real>
void MechanismExchange::impose(std::size_t tile, Row<Real>* rows) const {
  for (const Copy& copy : layout_.copies[tile]) {
    Row<Real>& row = rows[copy.row];
    row = Row<Real>::of(start_rows_[copy.member].linear, row[3], start_rows_[copy.member].angular, row[7]);
  }
}

template <class Real>
void MechanismExchange::collect(std::size_t tile, const Block<Real>& block, int side) {
  for (const Copy& copy : layout_.copies[tile]) {
    const auto start = Row<Real>::of(start_rows_[copy.member].linear, 0, start_rows_[copy.member].angular, 0);
    Screw& sum = slots_[copy.slot];
    const auto add = [&](const Row<Real>& row) {
      const Vec3 change = row.front() - start.front();
      const Vec3 spin_change = row.back() - start.back();
      // Only a body that the tile touches is sure to have its masses in the row.
      if (change != Vec3{} || spin_change != Vec3{}) {
        sum.linear += (mass_unit_ / row[3]) * change;
        sum.angular += (mass_unit_ / row[7]) * spin_change;
      }
    };
    add(block.velocities[side][copy.row]);
    for (const Clone& clone : std::ranges::equal_range(block.clones, copy.row, {}, &Clone::body)) {
      add(block.velocities[side][clone.row]);
    }
  }
}

void MechanismExchange::exchange() {
  if (!layout_.halo.neighbours.empty()) {
    const auto phase = clock_.enter(Phase::exchange);
    halo_.start(layout_.halo, std::span(slots_));
    halo_.finish();
  }
}

Screw MechanismExchange::sum_of_slots(const Member& member) const {
  Screw sum;
  for (std::uint32_t slot = member.first_slot; slot < member.end_slot; ++slot) {
    sum.linear += slots_[slot].linear;
    sum.angular += slots_[slot].angular;
  }
  return sum;
}

double MechanismExchange::correction_of(std::size_t index, const Screw& impulse) const {
  const Member& member = layout_.members[index];
  const Screw& velocity = trailing_[index];
  const Vec3 swept_spin = start_rows_[index].angular + impulse.angular / (stride_ * member.spin_mass);
  return std::max(
      norm(velocity.linear - start_rows_[index].linear - impulse.linear / (stride_ * member.mass)),
      norm(member.gyration.spin(velocity.angular) - swept_spin));
}

double MechanismExchange::settle(int side) {
  exchange();
  const bool exactly = is_time_to_bend(settlings_++);
  double worst = 0;
  std::vector<Screw> changes;
  for (const Local& local : layout_.locals) {
    changes.clear();
    bool changed = false;
    for (std::size_t i = local.first_member; i < local.first_member + local.members; ++i) {
      const Member& member = layout_.members[i];
      const Screw& change = changes.emplace_back(sum_of_slots(member));
      impulses_[side][i] = {start_impulses_[i].linear + change.linear,
                            start_impulses_[i].angular + member.gyration.moment(change.angular)};
      velocities_[side][i] = velocities_[1 - side][i];
      changed = changed || !is_same(impulses_[side][i], impulses_[1 - side][i]);
    }
    if (!changed && !exactly) {
      continue;
    }
    solve(local, side, exactly);
    for (std::size_t i = 0; i < local.members; ++i) {
      const std::size_t member = local.first_member + i;
      const Screw& solved = velocities_[side][member];
      trailing_[member] =
          stride_ == 1 ? solved
                       : moved_by(trailing_[member], 1 / stride_, velocities_[1 - side][member], solved);
      if (!is_same(changes[i], {})) {
        worst = std::max(worst, correction_of(member, changes[i]));
      }
    }
  }
  return worst;
}

void MechanismExchange::collect_totals(std::size_t tile, const Row<double>* net_impulses) {
  for (const Copy& copy : layout_.copies[tile]) {
    slots_[copy.slot] = {net_impulses[copy.row].front(), net_impulses[copy.row].back()};
  }
}

void MechanismExchange::settle_totals(int side, bool exactly) {
  exchange();
  summed_side_ = side;
  jolt_ = 0;
  std::vector<Screw> before;
  for (const Local& local : layout_.locals) {
    bool is_touched = false;
    before.clear();
    for (std::size_t i = local.first_member; i < local.first_member + local.members; ++i) {
      const Screw sum = sum_of_slots(layout_.members[i]);
      impulses_[side][i] = {sum.linear, layout_.members[i].gyration.moment(sum.angular)};
      is_touched = is_touched || !is_same(sum, {});
      before.push_back(velocities_[side][i]);
    }
    solve(local, side, exactly);
    for (std::size_t i = 0; i < local.members && is_touched; ++i) {
      const std::size_t member = local.first_member + i;
      const Screw change = velocities_[side][member] - before[i];
      jolt_ =
          std::max({jolt_, norm(change.linear), norm(layout_.members[member].gyration.spin(change.angular))});
    }
  }
}

bool MechanismExchange::is_levered(double whole_energy) const {
  return std::ranges::any_of(layout_.locals, [&](const Local& local) {
    return local.mechanism->is_levered(
        std::span(impulses_[summed_side_]).subspan(local.first_member, local.members), whole_energy);
  });
}

void MechanismExchange::stop_bending() {
  for (const Local& local : layout_.locals) {
    local.mechanism->stop_bending();
  }
}

void MechanismExchange::impose_totals(std::size_t tile, int side, Row<double>* net_impulses) const {
  for (const Copy& copy : layout_.copies[tile]) {
    const Member& member = layout_.members[copy.member];
    const Screw& velocity = velocities_[side][copy.member];
    net_impulses[copy.row] = Row<double>::of(
        member.mass * (velocity.linear - member.free_velocity.linear), 0,
        member.spin_mass * member.gyration.spin(velocity.angular - member.free_velocity.angular), 0);
  }
}

template void MechanismExchange::impose(std::size_t, Row<float>*) const;
template void MechanismExchange::impose(std::size_t, Row<double>*) const;
template void MechanismExchange::collect(std::size_t, const Block<float>&, int);
template void MechanismExchange::collect(std::size_t, const Block<double>&, int);

}  // namespace scree
