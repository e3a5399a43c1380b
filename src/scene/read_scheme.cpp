#include "scene/read_scheme.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "scene/lcp_settings.hpp"

namespace scree {
namespace {

using enum Scheme;
using Schemes = std::vector<Scheme>;

bool is_among(Scheme scheme, const Schemes& schemes) { return std::ranges::count(schemes, scheme) > 0; }

std::string refusal(Scheme scheme, const Schemes& able) {
  Words names;
  for (const Scheme other : able) {
    names.push_back(scheme_words[static_cast<std::size_t>(other)]);
  }
  return fmt::format(R"(has no effect under time.scheme = "{}"; remove it, or use "{}")",
                     scheme_words[static_cast<std::size_t>(scheme)], fmt::join(names, R"(" or ")"));
}

void allow_only(const Field& table, std::string_view key, Scheme scheme, const Schemes& able) {
  if (const auto given = table.find(key); given && !is_among(scheme, able)) {
    given->fail(refusal(scheme, able));
  }
}

void read_directions(const Field& table, Scheme scheme, LcpSettings& lcp) {
  if (const auto given = table.find("directions")) {
    lcp.directions = static_cast<int>(given->whole(3, 1024));
    if (scheme == box_friction && lcp.directions != 4) {
      given->must_be(R"(4 under "box-friction", which has two axes; "full-rank" takes more)");
    }
    if (scheme == full_rank && lcp.directions % 2 != 0) {
      given->must_be(R"(even under "full-rank", where each axis has two)");
    }
  }
}

void read_pivoting(const Field& table, Scheme scheme, LcpSettings& lcp) {
  if (const auto given = table.find("solver")) {
    lcp.solver = static_cast<LcpSolver>(given->choice(lcp_solver_words));
    if (lcp.solver != LcpSolver::lemke &&
        (!is_among(scheme, {full_rank, box_friction}) || lcp.directions > 4)) {
      given->fail(fmt::format(R"(= "{}" needs a matrix of full rank, which only "full-rank" and )"
                              R"("box-friction" give, with 4 directions; use one of those, or "lemke")",
                              given->text()));
    }
  }
}

void read_lcp(const Field& table, Scheme scheme, LcpSettings& lcp) {
  table.expect_keys({"directions", "solver", "phantom_inertia", "stick_speed", "active_distance", "min_step",
                     "project_drift", "variant"});
  allow_only(table, "phantom_inertia", scheme, {full_rank});
  allow_only(table, "stick_speed", scheme, {full_rank, box_friction});
  allow_only(table, "min_step", scheme, {trapezoidal});
  allow_only(table, "variant", scheme, {trapezoidal});
  read_directions(table, scheme, lcp);
  read_pivoting(table, scheme, lcp);
  table.read("phantom_inertia", lcp.phantom_inertia, &Field::positive);
  table.read("stick_speed", lcp.stick_speed, &Field::positive);
  table.read("active_distance", lcp.active_distance, &Field::positive);
  table.read("min_step", lcp.min_step, &Field::positive);
  if (const auto variant = table.find("variant")) {
    lcp.variant = variant->whole(1, 2) == 1 ? Variant::end : Variant::mean;
    lcp.project_drift = false;
  }
  table.read("project_drift", lcp.project_drift, &Field::flag);
}

/// A contact law that not every scheme has.
struct Law {
  std::string_view key;
  Schemes able;
  std::function<bool(const ContactProperties&)> is_used;
};

void check_laws(const Field& root, const Scene& scene) {
  const Schemes compliant{ccp, full_rank, box_friction};
  const std::vector<Law> laws{
      {"restitution", {ccp, trapezoidal}, [](const auto& law) { return law.restitution > 0; }},
      {"cohesion", {ccp}, [](const auto& law) { return law.cohesion > 0; }},
      {"static_friction", compliant, [](const auto& law) { return law.static_friction > law.friction; }},
      {"stiffness", compliant, [](const auto& law) { return law.stiffness != never; }},
      {"tangential_stiffness", compliant, [](const auto& law) { return law.tangential_stiffness != never; }}};
  std::vector<Field> tables = entries_of(root, {"pair"});
  if (const auto materials = root.find("materials")) {
    std::ranges::copy(materials->members(), std::back_inserter(tables));
  }
  for (const Law& law : laws) {
    if (is_among(scene.time.scheme, law.able) || std::ranges::none_of(scene.contacts, law.is_used)) {
      continue;
    }
    for (const Field& table : tables) {
      if (const auto given = table.find(law.key); given && given->real() > 0) {
        given->fail(refusal(scene.time.scheme, law.able));
      }
    }
  }
}

}  // namespace

void read_scheme(const Field& root, Scene& scene) {
  const Scheme scheme = scene.time.scheme;
  const auto table = root.find("lcp");
  if (scheme == ccp) {
    if (table) {
      table->fail(refusal(ccp, {stewart_trinkle, anitescu_potra, full_rank, box_friction, trapezoidal}));
    }
    return;
  }
  LcpSettings lcp{.directions = is_among(scheme, {full_rank, box_friction}) ? 4 : 8};
  if (table) {
    read_lcp(*table, scheme, lcp);
  }
  scene.lcp = std::make_shared<const LcpSettings>(lcp);
  if (const auto solver = root.find("solver")) {
    for (const Field& setting : solver->members()) {
      if (const std::string& key = setting.node().key; key != "tile_size") {
        allow_only(*solver, key, scheme,
                   key == "restitution_threshold" ? Schemes{ccp, trapezoidal} : Schemes{ccp});
      }
    }
  }
  check_laws(root, scene);
}

}  // namespace scree
