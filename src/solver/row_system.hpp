#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "mechanics/joint.hpp"

namespace scree {

/// A row's impulse as a falling function of its speed. On a riser the speed is held, by any impulse in a
/// range; on the treads between risers the impulse is constant. With no riser the row does nothing.
struct Staircase {
  struct Riser {
    double speed = 0;
    double most = HUGE_VAL;
    double least = -HUGE_VAL;
  };

  std::array<Riser, 4> risers;  ///< By rising speed. Each starts at the impulse where the last ended.
  std::size_t count = 0;

  static Staircase held_at(double speed) { return {{{{speed}}}, 1}; }

  /// The impulse just before a riser, or after the last.
  [[nodiscard]] double tread(std::size_t riser) const {
    return riser < count ? risers[riser].most : (count > 0 ? risers[count - 1].least : 0);
  }
};

/// What a unit of impulse does to a body.
struct Mobility {
  double linear = 0;
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vec3 angular;  ///< About each of the axes.

  [[nodiscard]] Vec3 turning(const Vec3& moment) const {
    return (angular.x * dot(axes[0], moment)) * axes[0] + (angular.y * dot(axes[1], moment)) * axes[1] +
           (angular.z * dot(axes[2], moment)) * axes[2];
  }

  /// The kinetic energy, doubled; or 0 if no impulse moves the body.
  [[nodiscard]] double twice_energy(const Screw& velocity) const;
};

using RowEnds = std::array<std::uint32_t, 2>;

/// Its law sees the speed  gradient . velocities + remainder + compliance x impulse.
struct SystemRow {
  RowEnds ends{};
  JointRow gradient;
  Staircase law;
  double compliance = 0;
  double remainder = 0;
  double slack = 0;  ///< A speed too small to matter.

  double impulse = 0;
  std::size_t stair = 0;  ///< The riser that it is held on, or else the next one.
  bool held = false;

  /// Sets where the next solve starts from.
  void start_at(double guess);

  [[nodiscard]] double rate(std::span<const Screw> velocities) const {
    return gradient.rate(velocities[ends[0]], velocities[ends[1]]);
  }

  /// The speed that a unit impulse gives it, if its two bodies are free.
  [[nodiscard]] double own_mobility(std::span<const Mobility> bodies) const;
};

/// The rows of one mechanism, solved together by a sparse factorisation of those that are held. It is
/// renewed whenever a row joins or leaves them.
class RowSystem {
 public:
  /// Bodies from `moving` on follow a prescribed motion. Only rows that lie on a loop can be redundant.
  RowSystem(std::span<const RowEnds> ends, std::size_t moving, std::vector<bool> on_loop);
  ~RowSystem();
  RowSystem(RowSystem&& other) noexcept;
  RowSystem& operator=(RowSystem&& other) noexcept;

  [[nodiscard]] std::span<SystemRow> rows() { return rows_; }
  [[nodiscard]] std::span<const SystemRow> rows() const { return rows_; }

  /// Must follow any change of gradients or compliances. There is a mobility for every body.
  void assemble(std::span<const Mobility> mobilities);

  /// Changes free velocities into those at which every row obeys its law.
  void solve(std::span<Screw> velocities);

  /// The speed that the row would have without its own compliance. It includes the trace of softness that
  /// lets redundant rows be factorised, so that a remainder can cancel that too.
  [[nodiscard]] double speed(std::size_t row, std::span<const Screw> velocities) const;

  /// Drops the part of the impulses by which redundant rows only strain against each other.
  void even_out();

  /// The speed that a unit impulse gives a free row, if those that are held stay so.
  [[nodiscard]] double mobility_of(std::size_t row);

 private:
  struct Factors;

  void push(std::size_t row, double impulse, std::span<Screw> velocities) const;

  /// Replaces the speeds that held rows lack by the impulses that make them up.
  void solve_held(std::vector<double>& values);
  bool advance_to(const std::vector<double>& impulses);
  bool hold_overrunning(std::span<const Screw> velocities);

  /// Of the held rows, from rest.
  [[nodiscard]] std::vector<double> speeds_from(const std::vector<double>& impulses);
  [[nodiscard]] std::vector<double> strain();

  std::vector<bool> on_loop_;
  std::vector<SystemRow> rows_;
  std::vector<std::array<Screw, 2>> responses_;  ///< Of each row's ends to a unit impulse.
  std::vector<double> softness_;
  std::vector<double> values_;
  std::vector<Screw> scratch_;
  std::unique_ptr<Factors> factors_;
};

}  // namespace scree
