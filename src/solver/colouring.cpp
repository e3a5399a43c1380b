#include "solver/colouring.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace scree {
namespace {

/// With fewer contacts than this for each clone, splitting the mass would slow the solve.
constexpr std::uint32_t fewest_in_row = 4;

/// std::popcount is a library call on the baseline instruction set.
std::uint32_t count_bits(std::uint32_t bits) {
  bits -= (bits >> 1U) & 0x55555555U;
  bits = (bits & 0x33333333U) + ((bits >> 2U) & 0x33333333U);
  return (((bits + (bits >> 4U)) & 0x0f0f0f0fU) * 0x01010101U) >> 24U;
}

}  // namespace

void Colouring::colour(std::span<const Contact> contacts, std::span<const Holding> holdings,
                       std::span<const std::uint32_t> heavy_bodies, std::uint32_t first_free_row,
                       Upcoming upcoming) {
  uses_.resize(holdings.size() + 1);
  for (std::size_t body = 0; body < holdings.size(); ++body) {
    uses_[body] = {0, (holdings[body].claims & Holding::movable) != 0 ? UINT32_MAX : 0};
  }
  uses_.back() = {0, 0};
  for (const std::uint32_t body : heavy_bodies) {
    uses_[body].taken = UINT32_MAX;  // This leaves its contacts to the second pass.
  }
  colours_.resize(contacts.size());
  moved_.clear();
  clones_.clear();

  std::array<std::uint32_t, most_colours + 1> sizes{};
  Use* uses = uses_.data();
  std::uint8_t* colour = colours_.data();
  for (const Contact contact : contacts) {
    upcoming.fetch(1);
    const Use first = uses[contact.first];
    const Use second = uses[contact.second];
    const std::uint64_t taken = first.taken | second.taken;
    const std::uint64_t lowest_free = ~taken & (taken + 1);
    uses[contact.first].taken = first.taken | (static_cast<std::uint32_t>(lowest_free) & first.can_take);
    uses[contact.second].taken = second.taken | (static_cast<std::uint32_t>(lowest_free) & second.can_take);
    const int index = __builtin_ctzll(lowest_free);
    *colour++ = static_cast<std::uint8_t>(index);
    ++sizes[index];
  }
  sizes_ = sizes;
  for (const std::uint32_t body : heavy_bodies) {
    uses_[body].taken = 0;
  }
  if (sizes_[most_colours] > 0) {
    colour_with_clones(contacts, heavy_bodies, first_free_row);
  }
}

void Colouring::colour_with_clones(std::span<const Contact> contacts,
                                   std::span<const std::uint32_t> heavy_bodies,
                                   std::uint32_t first_free_row) {
  std::vector<Use> uses(uses_.begin(), uses_.end());
  std::vector<std::uint32_t> rows(uses.size());
  std::iota(rows.begin(), rows.end(), 0);
  const auto clone = [&](std::uint32_t body) {
    rows[body] = first_free_row + static_cast<std::uint32_t>(clones_.size());
    uses[body].taken = 0;
    clones_.push_back({body, rows[body]});
  };
  std::vector<std::uint32_t> left;
  std::vector<std::uint32_t> contacts_left(uses.size());
  for (std::uint32_t i = 0; i < contacts.size(); ++i) {
    if (colours_[i] == most_colours) {
      left.push_back(i);
      ++contacts_left[contacts[i].first];
      ++contacts_left[contacts[i].second];
    }
  }
  std::vector<std::uint32_t> most_in_row(uses.size(), UINT32_MAX);
  for (const std::uint32_t body : heavy_bodies) {
    most_in_row[body] =
        std::max<std::uint32_t>(fewest_in_row, (contacts_left[body] + batch_size - 1) / batch_size);
  }
  for (const std::uint32_t i : left) {
    const auto [first, second] = contacts[i];
    for (const std::uint32_t body : {first, second}) {
      if (count_bits(uses[body].taken) == most_in_row[body]) {
        clone(body);
      }
    }
    while ((uses[first].taken | uses[second].taken) == UINT32_MAX) {
      clone(count_bits(uses[first].taken) >= count_bits(uses[second].taken) ? first : second);
    }
    const int colour = std::countr_one(uses[first].taken | uses[second].taken);
    for (const std::uint32_t body : {first, second}) {
      uses[body].taken |= (1U << colour) & uses[body].can_take;
    }
    colours_[i] = static_cast<std::uint8_t>(colour);
    ++sizes_[colour];
    moved_.push_back({i, {rows[first], rows[second]}});
  }
  sizes_[most_colours] = 0;
}

std::uint32_t Colouring::contacts_of(std::uint32_t body) const { return count_bits(uses_[body].taken); }

std::vector<std::uint32_t> heavy_bodies_of(const Tile& tile, double heavy_mass) {
  std::vector<std::uint32_t> places;
  const bool has_any = tile.contents.greatest_mass() >= heavy_mass;
  for (std::uint32_t place = 0; has_any && place < tile.bodies.size(); ++place) {
    if (tile.bodies[place].mass >= heavy_mass && !tile.bodies[place].fixed) {
      places.push_back(place);
    }
  }
  return places;
}

}  // namespace scree
