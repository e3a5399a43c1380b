#include "analysis/state_hash.hpp"

#include <xxhash.h>

#include <array>
#include <cstring>

namespace scree {
namespace {

/// Hashes the fields alone, as a struct's padding is arbitrary.
template <class... Fields>
std::uint64_t hash_of(const Fields&... fields) {
  std::array<char, (sizeof(Fields) + ...)> bytes{};
  char* next = bytes.data();
  ((std::memcpy(next, &fields, sizeof(Fields)), next += sizeof(Fields)), ...);
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace

std::uint64_t state_hash(const World& world) {
  std::uint64_t sum = 0;
  world.for_each_body([&](const Body& body) {
    sum += hash_of(body.id, body.group, body.fixed, body.radius, body.mass, body.inertia, body.position,
                   body.orientation, body.velocity, body.angular_velocity, body.anchor, body.reach);
  });
  world.for_each_impulse([&](const StoredImpulse& stored) {
    sum += hash_of(stored.first, stored.second, stored.feature, stored.first_image, stored.second_image,
                   stored.impulse);
  });
  sum = world.ranks().sum(sum);
  for (const NamedBodyState& named : world.ledger().named_bodies) {
    sum += hash_of(named.id, named.presence, named.pose);
  }
  for (const JointState& joint : world.ledger().joints) {
    sum += hash_of(joint.position, joint.speed, joint.drive, joint.force, joint.torque);
  }
  return sum;
}

}  // namespace scree
