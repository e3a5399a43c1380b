#include "solver/colouring.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "core/random.hpp"

namespace scree {
namespace {

constexpr std::uint32_t bodies = 300;
constexpr std::uint32_t idle_row = bodies;
constexpr std::uint32_t first_clone_row = bodies + 5;

bool is_fixed(std::uint32_t row) { return row == idle_row || (row < bodies && row % 10 == 9); }

/// Half of the contacts start at one of the first `hubs` rows, and some at a wall.
std::vector<Colouring::Contact> random_contacts(std::uint64_t seed, std::uint32_t hubs) {
  Random random{seed};
  std::vector<Colouring::Contact> contacts;
  while (contacts.size() < 1200) {
    const auto first = static_cast<std::uint32_t>(random.bits() % (contacts.size() % 2 == 0 ? hubs : bodies));
    const auto second = static_cast<std::uint32_t>(random.bits() % bodies);
    if (first != second && !is_fixed(second)) {
      contacts.push_back({random.uniform() < 0.1 ? idle_row : first, second});
    }
  }
  return contacts;
}

std::vector<Holding> holdings() {
  std::vector<Holding> all(bodies);
  for (std::uint32_t body = 0; body < bodies; ++body) {
    all[body].claims = is_fixed(body) ? 0 : Holding::movable;
  }
  return all;
}

void expect_no_colour_to_use_a_moving_row_twice(const std::vector<std::uint32_t>& heavy) {
  Colouring colouring;
  for (const std::uint32_t hubs : {bodies, 1U, 3U, 12U, bodies}) {
    SCOPED_TRACE(hubs);
    const std::vector<Colouring::Contact> contacts = random_contacts(hubs, hubs);
    colouring.colour(contacts, holdings(), heavy, first_clone_row);
    EXPECT_EQ(colouring.clones().empty(), hubs == bodies && heavy.empty());

    std::map<std::uint32_t, std::uint32_t> body_of_clone;
    for (const Clone& clone : colouring.clones()) {
      ASSERT_EQ(clone.row, first_clone_row + body_of_clone.size());
      ASSERT_FALSE(is_fixed(clone.body));
      body_of_clone[clone.row] = clone.body;
    }
    const auto body_of = [&](std::uint32_t row) {
      return row < first_clone_row ? row : body_of_clone.at(row);
    };
    std::vector<Colouring::Contact> rows = contacts;
    for (const Colouring::Moved& moved : colouring.moved()) {
      ASSERT_EQ(body_of(moved.rows.first), contacts[moved.contact].first);
      ASSERT_EQ(body_of(moved.rows.second), contacts[moved.contact].second);
      rows[moved.contact] = moved.rows;
    }

    std::set<std::pair<std::size_t, std::uint32_t>> used;
    std::array<std::uint32_t, Colouring::most_colours + 1> sizes{};
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t colour = colouring.colours()[i];
      ASSERT_LT(colour, Colouring::most_colours);
      ++sizes[colour];
      for (const std::uint32_t row : {rows[i].first, rows[i].second}) {
        ASSERT_TRUE(is_fixed(row) || used.emplace(colour, row).second)
            << "row " << row << ", colour " << colour;
      }
    }
    EXPECT_EQ(colouring.sizes(), sizes);
  }
}

TEST(Colouring, LetsNoColourUseAMovingRowTwice) {
  expect_no_colour_to_use_a_moving_row_twice({});
  expect_no_colour_to_use_a_moving_row_twice({0, 1, 2, 100});
}

TEST(Colouring, FillsWholeBatchesWithTheContactsOfAHeavyBody) {
  std::vector<Colouring::Contact> contacts;
  for (std::uint32_t grain = 1; grain <= 6 * batch_size; ++grain) {
    contacts.push_back({0, grain});
  }
  Colouring colouring;
  colouring.colour(contacts, holdings(), std::array{0U}, first_clone_row);
  for (std::size_t colour = 0; colour < Colouring::most_colours; ++colour) {
    EXPECT_EQ(colouring.sizes()[colour], colour < 6 ? batch_size : 0);
  }
}

}  // namespace
}  // namespace scree
