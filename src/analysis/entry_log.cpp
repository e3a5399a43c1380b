#include "analysis/entry_log.hpp"

#include <algorithm>
#include <bit>

namespace scree {

EntryLog::EntryLog(const Ledger& ledger, std::size_t most_batches) : most_batches_(most_batches) {
  for (const FillState& fill : ledger.fills) {
    next_ids_.push_back(fill.first_id + (ledger.clock.step > 0 ? fill.placed : 0));
  }
  next_ids_.push_back(ledger.next_id);
}

void EntryLog::note(const Ledger& ledger, double time) {
  for (std::size_t i = 0; i < next_ids_.size(); ++i) {
    const BodyId end =
        i < ledger.fills.size() ? ledger.fills[i].first_id + ledger.fills[i].placed : ledger.next_id;
    if (end > next_ids_[i]) {
      batches_.insert(std::ranges::upper_bound(batches_, next_ids_[i], {}, &Batch::first),
                      {next_ids_[i], end, time});
      next_ids_[i] = end;
    }
  }
  if (batches_.size() > most_batches_) {
    coarsen();
  }
}

// Only the older half is merged, as most of its bodies have left.
void EntryLog::coarsen() {
  std::vector<double> times(batches_.size());
  std::ranges::transform(batches_, times.begin(), &Batch::time);
  std::ranges::sort(times);
  const double median = times[times.size() / 2];
  std::size_t kept = 0;
  for (std::size_t i = 0; i < batches_.size(); ++i) {
    Batch batch = batches_[i];
    if (i + 1 < batches_.size()) {
      const Batch& next = batches_[i + 1];
      if (next.first == batch.end && batch.time <= next.time && next.time <= median) {
        const double weight =
            static_cast<double>(next.end - next.first) / static_cast<double>(next.end - batch.first);
        batch = {batch.first, next.end, batch.time + weight * (next.time - batch.time)};
        ++i;
      }
    }
    batches_[kept++] = batch;
  }
  batches_.resize(kept);
}

std::optional<double> EntryLog::time_of(BodyId id) const {
  const auto batch = std::ranges::upper_bound(batches_, id, {}, &Batch::end);
  return batch != batches_.end() && batch->first <= id ? std::optional(batch->time) : std::nullopt;
}

// Ids go as their bits, since a double would round those above 2^53.
void EntryLog::store(std::vector<double>& numbers) const {
  for (const BodyId id : next_ids_) {
    numbers.push_back(std::bit_cast<double>(id));
  }
  for (const Batch& batch : batches_) {
    numbers.insert(numbers.end(),
                   {std::bit_cast<double>(batch.first), std::bit_cast<double>(batch.end), batch.time});
  }
}

void EntryLog::restore(std::span<const double> numbers) {
  std::size_t at = 0;
  for (BodyId& id : next_ids_) {
    id = std::bit_cast<BodyId>(numbers[at++]);
  }
  batches_.clear();
  for (; at + 2 < numbers.size(); at += 3) {
    batches_.push_back(
        {std::bit_cast<BodyId>(numbers[at]), std::bit_cast<BodyId>(numbers[at + 1]), numbers[at + 2]});
  }
}

}  // namespace scree
