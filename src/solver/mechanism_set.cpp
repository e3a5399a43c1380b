#include "solver/mechanism_set.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "core/periods.hpp"
#include "solver/pushes.hpp"
#include "tiles/shaped_body.hpp"

namespace scree {
namespace {

constexpr std::uint32_t no_member = UINT32_MAX;

MachinePart fixed_part(const BodyChoice& choice, const StepContext& context) {
  MachinePart part{.present = !choice};
  for (const Wall& wall : context.walls) {
    if (choice && wall.group == context.scene->bodies[*choice].group) {
      part.present = true;
      part.body.position = wall.start.position;
      part.body.orientation = wall.start.orientation;
      part.body.velocity = wall.velocity;
      part.body.angular_velocity = wall.angular_velocity;
    }
  }
  return part;
}

void describe(const Body& body, const StepContext& context, MechanismExchange::Member& member) {
  member.gyration = gyration_of(body, *context.scene);
  member.mass = body.mass;
  member.spin_mass = body.shaped ? body.mass : body.inertia / (body.radius * body.radius);
  member.free_velocity = {context.velocity(body, {}), context.angular_velocity(body, member.gyration, {})};
}

}  // namespace

MechanismSet::MechanismSet(const Scene& scene, const Communicator& ranks, PhaseClock& clock)
    : scene_(scene),
      ranks_(ranks),
      plans_(plan_mechanisms(scene)),
      member_of_group_(scene.groups.size(), no_member),
      mechanisms_(plans_.size()),
      exchange_(ranks, clock) {
  for (const MechanismPlan& plan : plans_) {
    first_members_.push_back(bodies_.size());
    for (const BodyChoice& body : std::span(plan.parts).first(plan.moving)) {
      member_of_group_[scene.bodies[body.value_or(0)].group] = static_cast<std::uint32_t>(bodies_.size());
      bodies_.push_back(body.value_or(0));
    }
  }
  first_members_.push_back(bodies_.size());
}

void MechanismSet::locate(const Tiling& tiling) {
  auto& copies = exchange_.layout().copies;
  copies.assign(tiling.tiles.size(), {});
  GroupBits members = 0;
  for (const std::size_t body : bodies_) {
    members |= bit_of(scene_.bodies[body].group);
  }
  for (std::size_t index = 0; index < copies.size(); ++index) {
    const Tile& tile = tiling.tiles[index];
    for (std::uint32_t row = 0, end = tile.contents.end_of(members); row < end; ++row) {
      if (const std::uint32_t member = member_of_group_[tile.bodies[row].group]; member != no_member) {
        copies[index].push_back({row, member});
      }
    }
  }
}

void MechanismSet::gather(const Tiling& tiling, const MechanismRecords& records) {
  MechanismExchange::Layout& layout = exchange_.layout();
  std::vector<Sighting> own;
  std::vector<Body> homes;
  for (std::uint32_t index = 0; index < layout.copies.size(); ++index) {
    const Tile& tile = tiling.tiles[index];
    for (std::uint32_t place = 0; place < layout.copies[index].size(); ++place) {
      const MechanismExchange::Copy& copy = layout.copies[index][place];
      own.push_back({copy.member, tile.key, tile.holdings[copy.row], ranks_.rank(), index, place});
      if (tile.holdings[copy.row].home) {
        homes.push_back(tile.bodies[copy.row]);
      }
    }
  }
  sightings_ = ranks_.gather_all(own);
  std::ranges::sort(sightings_, {}, [](const Sighting& seen) {
    return std::tuple(seen.member, seen.tile_key, seen.holding.image);
  });
  layout.members.assign(bodies_.size(), {});
  for (std::uint32_t slot = 0; slot < sightings_.size(); ++slot) {
    const Sighting& seen = sightings_[slot];
    MechanismExchange::Member& member = layout.members[seen.member];
    member.first_slot = member.end_slot == 0 ? slot : member.first_slot;
    member.end_slot = slot + 1;
    if (seen.rank == ranks_.rank()) {
      layout.copies[seen.tile][seen.place].slot = slot;
    }
  }
  parts_.assign(bodies_.size(), {});
  unwrappings_.assign(bodies_.size(), {});
  for (const Body& body : ranks_.gather_all(homes)) {
    const std::uint32_t member = member_of_group_[body.group];
    unwrappings_[member] =
        whole_periods_in(records.centres[bodies_[member]] - body.position, tiling.lattice.period);
    parts_[member] = {body, true, {}, records.flutters[bodies_[member]]};
    parts_[member].body.position += unwrappings_[member];
  }
}

/// Every rank with a copy in one mechanism writes to every other.
void MechanismSet::plan_messages(std::span<const Sighting> sightings) {
  HaloPlan& halo = exchange_.layout().halo;
  std::set<int> others;
  std::vector<std::uint32_t> own_slots;
  for (const Sighting& seen : sightings) {
    const auto slot = static_cast<std::uint32_t>(&seen - sightings_.data());
    if (seen.rank == ranks_.rank()) {
      own_slots.push_back(slot);
    } else {
      others.insert(seen.rank);
      halo.neighbours[seen.rank].received.push_back(slot);
    }
  }
  for (const int rank : others) {
    std::ranges::copy(own_slots, std::back_inserter(halo.neighbours[rank].sent));
  }
}

void MechanismSet::set_loads(double time) {
  for (const LoadSpec& load : scene_.loads) {
    if (MachinePart& part = parts_[member_of_group_[scene_.bodies[load.body].group]]; part.present) {
      part.load.linear += load.force.at(time);
      part.load.angular += load.torque.at(time);
    }
  }
}

std::vector<MachinePart> MechanismSet::parts_of(std::size_t mechanism, const StepContext& context) const {
  const MechanismPlan& plan = plans_[mechanism];
  std::vector<MachinePart> parts;
  parts.reserve(plan.parts.size());
  for (std::size_t i = 0; i < plan.parts.size(); ++i) {
    parts.push_back(i < plan.moving ? parts_[first_members_[mechanism] + i]
                                    : fixed_part(plan.parts[i], context));
  }
  return parts;
}

void MechanismSet::begin(const Tiling& tiling, const StepContext& context, const MechanismRecords& records) {
  gather(tiling, records);
  // Every rank evaluates every formula, so that all fail alike.
  std::vector<MotorGoal> goals(records.joints.size());
  if (!context.relaxing) {
    set_loads(records.time + 0.5 * context.step);
    for (std::size_t member = 0; context.pushes != nullptr && member < parts_.size(); ++member) {
      const Screw& applied = context.pushes->member_loads[bodies_[member]];
      parts_[member].load.linear += applied.linear;
      parts_[member].load.angular += applied.angular;
    }
    const auto is_present = [&](const BodyChoice& body) {
      const std::uint32_t member = body ? member_of_group_[scene_.bodies[*body].group] : no_member;
      return member != no_member ? parts_[member].present : fixed_part(body, context).present;
    };
    for (std::size_t joint = 0; joint < goals.size(); ++joint) {
      if (const JointSpec& spec = scene_.joints[joint];
          spec.motor && std::ranges::all_of(spec.bodies, is_present)) {
        goals[joint] = motor_goal(*spec.motor, records.joints[joint].position, records.time, context.step);
      }
    }
  }
  MechanismExchange::Layout& layout = exchange_.layout();
  layout.locals.clear();
  layout.halo = {.slots = sightings_.size()};
  led_.clear();
  for (std::size_t index = 0; index < plans_.size(); ++index) {
    const std::size_t first = first_members_[index];
    const std::size_t end = first_members_[index + 1];
    const std::span<const Sighting> copies(std::ranges::lower_bound(sightings_, first, {}, &Sighting::member),
                                           std::ranges::lower_bound(sightings_, end, {}, &Sighting::member));
    if (std::ranges::count(copies, ranks_.rank(), &Sighting::rank) == 0) {
      continue;
    }
    if (copies.front().rank == ranks_.rank()) {
      led_.push_back(index);
    }
    plan_messages(copies);
    for (std::size_t member = first; member < end; ++member) {
      describe(parts_[member].body, context, layout.members[member]);
    }
    if (!mechanisms_[index]) {
      mechanisms_[index] = std::make_unique<Mechanism>(plans_[index]);
    }
    mechanisms_[index]->begin(parts_of(index, context),
                              {records.joints, goals, records.flutters.last(goals.size())}, context);
    layout.locals.push_back({mechanisms_[index].get(), first, end - first});
  }
  exchange_.begin(context.mass_unit);
}

void MechanismSet::report(std::size_t mechanism, MechanismReports& reports) {
  MechanismOutcome outcome = mechanisms_[mechanism]->finish();
  const MechanismPlan& plan = plans_[mechanism];
  for (std::size_t i = 0; i < plan.moving; ++i) {
    if (const std::size_t member = first_members_[mechanism] + i; parts_[member].present) {
      reports.members.push_back({bodies_[member], outcome.poses[i], exchange_.contact_impulse(member),
                                 outcome.flutters[i], std::exchange(outcome.spring_energy, 0),
                                 outcome.shifted, outcome.shifts[i]});
    }
  }
  for (std::size_t i = 0; i < plan.joints.size(); ++i) {
    reports.joints.push_back(
        {plan.joints[i].index, outcome.joints[i], outcome.flutters[plan.moving + i], outcome.unsatisfied[i]});
  }
}

MechanismReports MechanismSet::finish(Tiling& tiling) {
  MechanismReports reports;
  for (const std::size_t mechanism : led_) {
    report(mechanism, reports);
  }
  reports = {ranks_.gather_all(reports.members), ranks_.gather_all(reports.joints)};
  std::ranges::sort(reports.members, {}, &MemberReport::body);
  std::ranges::sort(reports.joints, {}, &JointReport::joint);
  const auto& copies = exchange_.layout().copies;
  for (std::size_t tile = 0; tile < copies.size(); ++tile) {
    for (const MechanismExchange::Copy& copy : copies[tile]) {
      const auto found =
          std::ranges::lower_bound(reports.members, bodies_[copy.member], {}, &MemberReport::body);
      if (parts_[copy.member].present && found->shifted) {
        Body& body = tiling.tiles[tile].bodies[copy.row];
        body.position = found->pose.position - unwrappings_[copy.member];
        body.orientation = found->pose.orientation;
      }
    }
  }
  return reports;
}

}  // namespace scree
