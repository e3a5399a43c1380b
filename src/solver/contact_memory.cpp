#include "solver/contact_memory.hpp"

#include <algorithm>

namespace scree {
namespace {

/// The two lowest bits of a record's feature. The rest is the point's, without FeatureImpulse::mark.
enum Kind : std::uint32_t { couple_record = 1, bristle_record = 2, impact_record = 3 };
constexpr std::uint32_t kind_bits = 3;

std::uint32_t stem_of(std::uint32_t feature) { return (feature << 2U) & ~FeatureImpulse::mark; }

auto key_of(const FeatureImpulse& record) { return std::pair(record.pair.key(), record.feature); }

}  // namespace

void write_memory(const ShapePair& pair, std::uint32_t feature, const ContactMemory& memory, Tile& tile) {
  const auto write = [&](Kind kind, const Vec3& value) {
    const PairImpulse stored = floats_of(value);
    if (is_loaded(stored)) {
      tile.memories.push_back({pair, stem_of(feature) | kind, stored});
    }
  };
  write(couple_record, memory.couple);
  write(bristle_record, memory.bristle);
  write(impact_record, {memory.rebound, memory.credit, memory.static_slip});
}

void sort_memories(Tile& tile) {
  std::vector<FeatureImpulse>& records = tile.memories;
  if (!std::ranges::is_sorted(records, {}, key_of)) {
    std::ranges::stable_sort(records, {}, key_of);
  }
  records.erase(std::ranges::unique(records, {}, key_of).begin(), records.end());
}

bool belongs_to(const FeatureImpulse& record, std::uint32_t feature) {
  return (record.feature & ~kind_bits) == stem_of(feature);
}

void read_memory(const FeatureImpulse& record, double share, ContactMemory& memory) {
  const Vec3 value = vector_of(record.impulse);
  const std::uint32_t kind = record.feature & kind_bits;
  if (kind == impact_record) {
    // Records change sign when their two bodies change places.
    memory.rebound = std::max(memory.rebound, std::abs(value.x));
    memory.credit += share * std::abs(value.y);
    memory.static_slip = std::max(memory.static_slip, std::abs(value.z));
  } else {
    (kind == couple_record ? memory.couple : memory.bristle) += share * value;
  }
}

std::span<const FeatureImpulse> MemoryReader::records_of(const ShapePair& pair) {
  const auto key = pair.key();
  if (next_ > 0 && records_[next_ - 1].pair.key() >= key) {
    next_ = std::ranges::partition_point(records_, [&](const auto& old) { return old.pair.key() < key; }) -
            records_.begin();
  }
  while (next_ < records_.size() && records_[next_].pair.key() < key) {
    ++next_;
  }
  const std::size_t first = next_;
  while (next_ < records_.size() && records_[next_].pair.key() == key) {
    ++next_;
  }
  return records_.subspan(first, next_ - first);
}

}  // namespace scree
