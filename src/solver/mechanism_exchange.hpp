#pragma once

#include "core/phase_clock.hpp"
#include "parallel/halo.hpp"
#include "solver/lag.hpp"
#include "solver/mechanism.hpp"

namespace scree {

/// Joins mechanisms to the tiles' sweeps. After a sweep, the ranks that hold any body of a mechanism send
/// each other the contact impulses on it. Each adds them in the order of the tiles and solves the whole
/// mechanism, and the next sweep starts from that answer. The sides are those of Block.
class MechanismExchange {
 public:
  /// A tile's copy of a member, which is a moving body of a mechanism.
  struct Copy {
    std::uint32_t row = 0;
    std::uint32_t member = 0;
    std::uint32_t slot = 0;
  };

  struct Member {
    Gyration gyration;
    double mass = 0;
    double spin_mass = 0;  ///< The impulse, as a row holds it, for a unit of spin.
    Screw free_velocity;   ///< What integration starts from.
    std::uint32_t first_slot = 0;
    std::uint32_t end_slot = 0;
  };

  /// A mechanism of which this rank holds a part. Its members are consecutive.
  struct Local {
    Mechanism* mechanism = nullptr;
    std::size_t first_member = 0;
    std::size_t members = 0;
  };

  struct Layout {
    std::vector<std::vector<Copy>> copies;  ///< For each tile.
    std::vector<Member> members;
    std::vector<Local> locals;
    HaloPlan halo;
  };

  MechanismExchange(const Communicator& ranks, PhaseClock& clock)
      : clock_(clock), halo_(Communicator(ranks.native())) {}

  [[nodiscard]] Layout& layout() { return layout_; }

  /// Follows a change of the layout. Side 0 gets the velocities without any contact, and is aimed at.
  void begin(double mass_unit);

  /// Sets where a sweep starts: at side `from`, plus `momentum` times its lead over the other, or short of
  /// it by the lag.
  void aim(int from, double momentum, const Lag& lag = {});

  /// Writes that start into a tile's velocity rows.
  template <class Real>
  void impose(std::size_t tile, Row<Real>* rows) const;

  /// Notes the impulses that have changed those rows since, before clones are averaged.
  template <class Real>
  void collect(std::size_t tile, const Block<Real>& block, int side);

  /// Solves for `side`. Returns the most that this has changed the surface speed of a body in contact, which
  /// the contacts have yet to answer.
  double settle(int side);

  /// The same three steps for a tile's whole impulses. It gets back those of contacts, joints, springs and
  /// loads together.
  void collect_totals(std::size_t tile, const Row<double>* net_impulses);
  void settle_totals(int side, bool exactly);
  void impose_totals(std::size_t tile, int side, Row<double>* net_impulses) const;

  /// The most that the last settle_totals() changed a surface speed in a mechanism that has loaded contacts.
  [[nodiscard]] double jolt() const { return jolt_; }

  /// Ends a cycle of such changes, for the rest of the solve.
  void stop_bending();

  /// Of any mechanism after the last settle_totals(); see Mechanism.
  [[nodiscard]] bool is_levered(double whole_energy) const;

  /// From the last settle_totals().
  [[nodiscard]] const Screw& contact_impulse(std::size_t member) const {
    return impulses_[summed_side_][member];
  }

 private:
  void exchange();
  [[nodiscard]] Screw sum_of_slots(const Member& member) const;
  void solve(const Local& local, int side, bool exactly);
  [[nodiscard]] double correction_of(std::size_t index, const Screw& impulse) const;

  PhaseClock& clock_;
  HaloExchange halo_;
  Layout layout_;
  double mass_unit_ = 1;
  std::vector<Screw> slots_;  ///< As rows hold impulses.
  std::array<std::vector<Screw>, 2> impulses_;
  std::array<std::vector<Screw>, 2> velocities_;
  std::vector<Screw> start_impulses_;
  std::vector<Screw> trailing_;  ///< The velocities that lagged sweeps see.
  double stride_ = 1;
  double jolt_ = 0;
  std::vector<Screw> start_rows_;  ///< Velocity and spin.
  int settlings_ = 0;
  int summed_side_ = 0;
};

}  // namespace scree
