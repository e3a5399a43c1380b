#pragma once

#include "core/exact_sum.hpp"
#include "solver/step_context.hpp"

namespace scree {

/// Finds the factor on the last step's impulses from the objective's slopes along them, tile by tile.
class WarmScale {
 public:
  WarmScale() = default;
  explicit WarmScale(const StepContext& context);

  /// Takes a tile's slope with no impulses applied,
  void add_at_zero(double slope) { at_zero_.add(slope); }
  /// and with all of them.
  void add_at_one(double slope, std::size_t contacts);

  void merge(const WarmScale& other);

  /// The factor less 1. Side 0 holds no impulse, so that is the momentum of the first sweep.
  [[nodiscard]] double momentum() const;

 private:
  bool has_heavy_body_ = false;
  double still_slope_ = 0;  ///< For each contact.
  ExactSum at_zero_;
  ExactSum at_one_;
  std::uint64_t contacts_ = 0;
  std::uint64_t still_contacts_ = 0;
  std::uint64_t still_tiles_ = 0;
};

}  // namespace scree
