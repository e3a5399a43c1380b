#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "core/vec3.hpp"

namespace scree {

/// A number, or a formula in the time t.
class Expression {
 public:
  Expression() = default;
  explicit Expression(double constant) : constant_(constant) {}

  /// `where` starts every error, as in `silo.toml:14: velocity of "lid"`. Throws InputError.
  static Expression parse(const std::string& formula, const std::string& where);

  /// The straight line with this value at `time`.
  static Expression line(double time, double value, double slope);

  /// Throws Error if the value is not finite.
  [[nodiscard]] double at(double time) const;

  /// For output, which must not end a run: the value then, or if it has none in the middle of a step nearby.
  [[nodiscard]] double around(double time, double step) const;

  /// By how much it has risen since `earlier`; 0 if it had no finite value then.
  [[nodiscard]] double rise(double earlier, double time) const;

  [[nodiscard]] bool is_constant() const { return formula_ == nullptr && slope_ == 0; }

  /// The number, or the formula in quotes.
  [[nodiscard]] std::string text() const;

 private:
  struct Formula;
  [[nodiscard]] double unchecked_at(double time) const;

  double constant_ = 0;
  double slope_ = 0;
  double since_ = 0;
  std::shared_ptr<Formula> formula_;
};

struct VectorExpression {
  std::array<Expression, 3> components;

  [[nodiscard]] Vec3 at(double time) const {
    return {components[0].at(time), components[1].at(time), components[2].at(time)};
  }

  [[nodiscard]] Vec3 around(double time, double step) const {
    return {components[0].around(time, step), components[1].around(time, step),
            components[2].around(time, step)};
  }

  [[nodiscard]] Vec3 rise(double earlier, double time) const {
    return {components[0].rise(earlier, time), components[1].rise(earlier, time),
            components[2].rise(earlier, time)};
  }

  [[nodiscard]] std::string text() const;

  [[nodiscard]] bool is_zero() const {
    return std::ranges::all_of(components, &Expression::is_constant) && at(0) == Vec3{};
  }
};

}  // namespace scree
