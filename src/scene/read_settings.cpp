#include <fmt/format.h>

#include <cmath>

#include "scene/read_scheme.hpp"
#include "scene/sections.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

TimeSettings read_time(const Field& table) {
  table.expect_keys({"step", "end", "scheme"});
  TimeSettings time{table.require("step").positive(), table.require("end").non_negative()};
  table.read_choice("scheme", time.scheme, scheme_words);
  // Checkpoints are named by twelve digits of the step.
  constexpr double most_steps = 1e12;
  if (time.end / time.step >= most_steps) {
    table.require("end").fail(
        fmt::format("is {:g} steps of {:g} away, and the limit is {:g}; shorten the run or lengthen the step",
                    time.end / time.step, time.step, most_steps));
  }
  return time;
}

SolverSettings read_solver(const Field& table) {
  table.expect_keys({"friction_law", "method", "tolerance", "max_sweeps", "inner_sweeps", "precision",
                     "tile_size", "omega", "lambda", "symmetric", "restitution_threshold"});
  SolverSettings solver;
  table.read_choice("friction_law", solver.friction_law, friction_law_words);
  table.read_choice("method", solver.method, method_words);
  table.read_choice("precision", solver.precision, precision_words);
  table.read("tolerance", solver.tolerance, &Field::non_negative);
  table.read("max_sweeps", solver.max_sweeps, &Field::positive_int);
  table.read("inner_sweeps", solver.inner_sweeps, &Field::positive_int);
  table.read("restitution_threshold", solver.restitution_threshold, &Field::non_negative);
  table.read("tile_size", solver.tile_size, &Field::positive);
  if (solver.method == Method::apgd && solver.inner_sweeps != 1) {
    table.require("inner_sweeps").must_be(R"(1 with the method "apgd", which exchanges after every sweep)");
  }
  if (solver.method == Method::accelerated || solver.method == Method::apgd) {
    for (const char* key : {"omega", "lambda"}) {
      table.refuse(key, R"(applies only to the methods "gauss-seidel" and "jacobi")");
    }
  }
  if (solver.method != Method::gauss_seidel) {
    table.refuse("symmetric", R"(applies only to the method "gauss-seidel")");
  }
  table.read("omega", solver.omega, &Field::positive);
  table.read("lambda", solver.lambda, &Field::positive);
  table.read("symmetric", solver.symmetric, &Field::flag);
  if (solver.lambda > 1) {
    table.require("lambda").must_be("at most 1");
  }
  return solver;
}

ParallelSettings read_parallel(const Field& table) {
  table.expect_keys({"balance", "io_hints"});
  ParallelSettings parallel;
  table.read("balance", parallel.balance, &Field::flag);
  if (const auto hints = table.find("io_hints")) {
    for (const Field& hint : hints->members()) {
      const Node& node = hint.node();
      const std::string value = node.is<std::int64_t>() || node.is<bool>() ? write_value(node) : hint.text();
      // The least that an MPI library in use accepts: Open MPI's limits.
      if (node.key.empty() || node.key.size() > 35 || value.empty() || value.size() > 255) {
        hint.fail("must have a name of 1 to 35 characters and a value of 1 to 255, as MPI requires");
      }
      parallel.io_hints[node.key] = value;
    }
  }
  return parallel;
}

Domain read_domain(const Field& table) {
  table.expect_keys({"min", "max", "periodic", "escape"});
  Domain domain;
  domain.where = table.node().where;
  const auto lower = table.find("min");
  const auto upper = table.find("max");
  domain.min = lower ? lower->vector(&Field::real_or_infinite) : domain.min;
  domain.max = upper ? upper->vector(&Field::real_or_infinite) : domain.max;
  for (int axis = 0; axis < 3; ++axis) {
    if (domain.min[axis] >= domain.max[axis]) {
      table.require(upper ? "max" : "min")
          .fail(fmt::format("leaves no room along {}: min is {} and max is {}; max must be the larger",
                            axis_words[axis], domain.min[axis], domain.max[axis]));
    }
  }
  if (const auto periodic = table.find("periodic")) {
    for (const Field& item : periodic->items()) {
      const auto axis = static_cast<int>(item.choice(axis_words));
      if (domain.periodic[axis]) {
        periodic->fail(fmt::format("names {} twice; name each axis once", axis_words[axis]));
      }
      if (!std::isfinite(domain.max[axis] - domain.min[axis])) {
        periodic->fail(fmt::format("needs a period along {}; give finite min and max", axis_words[axis]));
      }
      domain.periodic[axis] = true;
    }
  }
  if (!lower && !upper) {
    table.refuse("escape", "has no effect without min or max");
  }
  table.read_choice("escape", domain.escape, escape_words);
  return domain;
}

OutputSettings read_output(const Field& table) {
  table.expect_keys({"every", "series_every", "contacts"});
  OutputSettings output;
  table.read("every", output.every, &Field::positive);
  table.read("series_every", output.series_every, &Field::positive);
  table.read("contacts", output.contacts, &Field::flag);
  if (output.contacts && !output.every) {
    table.refuse("contacts", "has no effect without frames; set output.every too");
  }
  return output;
}

CheckpointSettings read_checkpoint(const Field& table) {
  table.expect_keys({"every", "wall_minutes", "keep"});
  CheckpointSettings checkpoint;
  table.read("every", checkpoint.every, &Field::positive);
  table.read("wall_minutes", checkpoint.wall_minutes, &Field::positive);
  table.read("keep", checkpoint.keep, &Field::positive_int);
  return checkpoint;
}

}  // namespace

void read_settings(const Field& root, Scene& scene) {
  if (const auto gravity = root.find("gravity")) {
    scene.gravity = gravity->vector();
  }
  if (const auto seed = root.find("seed")) {
    scene.seed = static_cast<std::uint64_t>(seed->whole(0));
  }
  if (!root.find("time")) {
    throw InputError(root.node().where + ": the scene has no [time]; add it, with step and end");
  }
  scene.domain.where = root.node().where;
  const auto read_table = [&](std::string_view key, auto& target, auto reader) {
    if (const auto table = root.find(key)) {
      target = reader(*table);
    }
  };
  read_table("time", scene.time, read_time);
  read_table("solver", scene.solver, read_solver);
  read_table("parallel", scene.parallel, read_parallel);
  read_table("domain", scene.domain, read_domain);
  read_table("output", scene.output, read_output);
  read_table("checkpoint", scene.checkpoint, read_checkpoint);
}

Words named_axes(const std::array<bool, 3>& axes) {
  Words names;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (axes[axis]) {
      names.push_back(axis_words[axis]);
    }
  }
  return names;
}

void check_periods(const Field& radius, double largest_radius, const Domain& domain) {
  for (int axis = 0; axis < 3; ++axis) {
    const double period = domain.max[axis] - domain.min[axis];
    if (domain.periodic[axis] && period < 4 * largest_radius * (1 - 1e-12)) {
      radius.fail(
          fmt::format("gives a diameter of {:g}, but the periodic length along {} is {:g}; "
                      "make the period at least two diameters",
                      2 * largest_radius, axis_words[axis], period));
    }
  }
}

}  // namespace scree
