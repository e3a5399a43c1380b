#pragma once

#include <optional>
#include <span>
#include <vector>

#include "dynamics/ledger.hpp"

namespace scree {

/// When poured and recycled bodies entered. Those of one step and fill have consecutive ids, so it needs no
/// word for each body. Beyond `most_batches`, it keeps only the mean time of neighbouring batches.
class EntryLog {
 public:
  /// Bodies that are there after step 0 stay unknown.
  explicit EntryLog(const Ledger& ledger, std::size_t most_batches = 1U << 16U);

  /// Gives this time to what has entered since the last call.
  void note(const Ledger& ledger, double time);
  [[nodiscard]] std::optional<double> time_of(BodyId id) const;

  void store(std::vector<double>& numbers) const;
  void restore(std::span<const double> numbers);

 private:
  struct Batch {
    BodyId first = 0;
    BodyId end = 0;
    double time = 0;
  };

  void coarsen();

  std::size_t most_batches_;
  std::vector<BodyId> next_ids_;  ///< For each fill, and then for recycled bodies.
  std::vector<Batch> batches_;    ///< By id.
};

}  // namespace scree
