// Lists the indices that pass a test, without a branch for each. Included once for each vector target.
#if defined(SCREE_TILES_LANE_LISTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_TILES_LANE_LISTS_INL
#undef SCREE_TILES_LANE_LISTS_INL
#else
#define SCREE_TILES_LANE_LISTS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

#include "core/buffer.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// The most lanes of any target. A list needs this much room past its end.
inline constexpr std::size_t widest_vector = 16;

using IndexTag = hn::CappedTag<std::int32_t, widest_vector>;

#if HWY_TARGET == HWY_AVX2
/// For each set of eight lanes, their numbers in order. Highway's own Compress copies its table on every
/// call.
alignas(64) inline constexpr auto lanes_of_set = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (std::size_t set = 0; set < table.size(); ++set) {
    for (std::uint8_t lane = 0, count = 0; lane < 8; ++lane) {
      if ((set >> lane & 1U) != 0) {
        table[set][count++] = lane;
      }
    }
  }
  return table;
}();
#endif

/// A bit for each lane of the mask.
template <class Tag, class Mask>
HWY_INLINE std::uint32_t bits_of(Tag tag, Mask mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(tag, mask, bytes.data());
  return bytes[0] | static_cast<std::uint32_t>(bytes[1]) << 8U;
}

/// Writes `first` plus the number of each chosen lane, and returns how many there are.
HWY_INLINE std::size_t list_lanes(hn::Mask<IndexTag> chosen, std::uint32_t first, std::uint32_t* list) {
  const IndexTag tag;
#if HWY_TARGET == HWY_AVX2
  const std::uint8_t* in_order = lanes_of_set[bits_of(tag, chosen)].data();
  const auto lanes = hn::PromoteTo(tag, hn::LoadU(hn::Rebind<std::uint8_t, IndexTag>(), in_order));
#else
  const auto lanes = hn::Compress(hn::Iota(tag, 0), chosen);
#endif
  hn::StoreU(lanes + hn::Set(tag, static_cast<std::int32_t>(first)), tag,
             reinterpret_cast<std::int32_t*>(list));
  return hn::CountTrue(tag, chosen);
}

/// Fills the list with the indices under `count` that pass. The test should be simple enough to vectorise.
template <class Test>
HWY_INLINE void list_where(std::size_t count, Buffer<std::uint32_t>& list, Test passes) {
  list.clear();
  list.resize(count + widest_vector);
  const IndexTag tag;
  constexpr std::size_t stretch = 4 * widest_vector;
  alignas(64) std::array<std::int32_t, stretch> passed;
  std::uint32_t* end = list.data();
  std::size_t start = 0;
  for (; start + stretch <= count; start += stretch) {
    for (std::size_t i = 0; i < stretch; ++i) {
      passed[i] = passes(start + i) ? 1 : 0;
    }
    for (std::size_t i = 0; i < stretch; i += hn::Lanes(tag)) {
      end += list_lanes(hn::Load(tag, &passed[i]) > hn::Zero(tag), start + i, end);
    }
  }
#pragma GCC unroll 1
  for (; start < count; ++start) {
    *end = start;
    end += passes(start) ? 1 : 0;
  }
  list.resize(end - list.data());
}

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
