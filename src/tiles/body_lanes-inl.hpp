// Turns runs of bodies on their side, so that plain loops over them compile to vector code. Included once for
// each vector target.
#if defined(SCREE_TILES_BODY_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_TILES_BODY_LANES_INL
#undef SCREE_TILES_BODY_LANES_INL
#else
#define SCREE_TILES_BODY_LANES_INL
#endif

#include <hwy/highway.h>

#include <cstring>
#include <span>

#include "tiles/tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

inline constexpr std::size_t run_length = 16;

template <class T>
struct alignas(64) RunOf : std::array<T, run_length> {};

/// The items from `start` on that make one run. Only the last run is short.
template <class Item>
HWY_INLINE std::span<Item> run_at(Item* items, std::size_t count, std::size_t start) {
  return {items + start, std::min(run_length, count - start)};
}

/// Starts loading a later run. Prefetching past the end of an array is harmless.
template <class Item>
HWY_INLINE void fetch_run_ahead(std::span<Item> run) {
  constexpr std::size_t bytes = run_length * sizeof(Item);
  for (std::size_t offset = 0; offset < bytes; offset += 64) {
    __builtin_prefetch(std::as_bytes(run).data() + 3 * bytes + offset);
  }
}

/// Four neighbouring doubles of each item in a run: a vector and a scalar, or a quaternion.
struct Quads {
  std::array<RunOf<double>, 4> parts;

  [[nodiscard]] HWY_INLINE Vec3 vector(std::size_t lane) const {
    return {parts[0][lane], parts[1][lane], parts[2][lane]};
  }
  [[nodiscard]] HWY_INLINE double scalar(std::size_t lane) const { return parts[3][lane]; }
  [[nodiscard]] HWY_INLINE Quaternion quaternion(std::size_t lane) const {
    return {parts[0][lane], parts[1][lane], parts[2][lane], parts[3][lane]};
  }

  HWY_INLINE void set(std::size_t lane, const Vec3& value) {
    parts[0][lane] = value.x;
    parts[1][lane] = value.y;
    parts[2][lane] = value.z;
  }
  HWY_INLINE void set(std::size_t lane, const Vec3& value, double last) {
    set(lane, value);
    parts[3][lane] = last;
  }
};

/// Where a body's quads start.
namespace quad {
inline constexpr std::size_t position_and_radius = offsetof(Body, position);
inline constexpr std::size_t velocity_and_mass = offsetof(Body, velocity);
inline constexpr std::size_t spin_and_inertia = offsetof(Body, angular_velocity);
inline constexpr std::size_t anchor_and_reach = offsetof(Body, anchor);
inline constexpr std::size_t orientation = offsetof(Body, orientation);

static_assert(offsetof(Body, radius) == position_and_radius + sizeof(Vec3) &&
              offsetof(Body, mass) == velocity_and_mass + sizeof(Vec3) &&
              offsetof(Body, inertia) == spin_and_inertia + sizeof(Vec3) &&
              offsetof(Body, reach) == anchor_and_reach + sizeof(Vec3));
}  // namespace quad

#if HWY_CAP_GE256
/// A vector holds one quad or, with 512 bits, those of two items that are four apart.
using QuadsTag = hn::FixedTag<double, HWY_CAP_GE512 ? 8 : 4>;
using FourQuads = std::array<hn::Vec<QuadsTag>, 4>;

/// Undoes itself.
HWY_INLINE FourQuads transpose_quads(const FourQuads& in) {
  const QuadsTag tag;
  const FourQuads mixed{hn::InterleaveLower(tag, in[0], in[1]), hn::InterleaveUpper(tag, in[0], in[1]),
                        hn::InterleaveLower(tag, in[2], in[3]), hn::InterleaveUpper(tag, in[2], in[3])};
  return {hn::OddEvenBlocks(hn::SwapAdjacentBlocks(mixed[2]), mixed[0]),
          hn::OddEvenBlocks(hn::SwapAdjacentBlocks(mixed[3]), mixed[1]),
          hn::OddEvenBlocks(mixed[2], hn::SwapAdjacentBlocks(mixed[0])),
          hn::OddEvenBlocks(mixed[3], hn::SwapAdjacentBlocks(mixed[1]))};
}

/// `stride` counts the doubles from one item to the next.
HWY_INLINE void read_full_run(const double* first, std::size_t stride, Quads& out) {
  const hn::FixedTag<double, 4> one;
  const auto load = [&](std::size_t lane) HWY_ATTR {
#if HWY_CAP_GE512
    return hn::Combine(QuadsTag(), hn::LoadU(one, first + (lane + 4) * stride),
                       hn::LoadU(one, first + lane * stride));
#else
    return hn::LoadU(one, first + lane * stride);
#endif
  };
  for (std::size_t lane = 0; lane < run_length; lane += hn::Lanes(QuadsTag())) {
    const FourQuads parts = transpose_quads({load(lane), load(lane + 1), load(lane + 2), load(lane + 3)});
    for (std::size_t part = 0; part < 4; ++part) {
      hn::Store(parts[part], QuadsTag(), out.parts[part].data() + lane);
    }
  }
}

HWY_INLINE void write_full_run(const Quads& in, double* first, std::size_t stride) {
  const hn::FixedTag<double, 4> one;
  for (std::size_t lane = 0; lane < run_length; lane += hn::Lanes(QuadsTag())) {
    const auto load = [&](std::size_t part) HWY_ATTR { return hn::Load(QuadsTag(), &in.parts[part][lane]); };
    const FourQuads quads = transpose_quads({load(0), load(1), load(2), load(3)});
    for (std::size_t i = 0; i < 4; ++i) {
#if HWY_CAP_GE512
      hn::StoreU(hn::LowerHalf(one, quads[i]), one, first + (lane + i) * stride);
      hn::StoreU(hn::UpperHalf(one, quads[i]), one, first + (lane + i + 4) * stride);
#else
      hn::StoreU(quads[i], one, first + (lane + i) * stride);
#endif
    }
  }
}
#endif

/// Reads the quad at `offset` bytes into each item. Lanes past a short run get zeros.
template <class Item>
HWY_INLINE void read_quads(std::span<Item> run, std::size_t offset, Quads& out) {
  const auto* first = reinterpret_cast<const double*>(std::as_bytes(run).data() + offset);
  constexpr std::size_t stride = sizeof(Item) / sizeof(double);
#if HWY_CAP_GE256
  if (HWY_LIKELY(run.size() == run_length)) {
    return read_full_run(first, stride, out);
  }
#endif
#pragma GCC unroll 1
  for (std::size_t lane = 0; lane < run_length; ++lane) {
    std::array<double, 4> values{};
    if (lane < run.size()) {
      std::memcpy(values.data(), first + lane * stride, sizeof(values));
    }
    out.set(lane, {values[0], values[1], values[2]}, values[3]);
  }
}

HWY_INLINE void write_quads(const Quads& in, std::span<Body> run, std::size_t offset) {
  auto* first = reinterpret_cast<double*>(std::as_writable_bytes(run).data() + offset);
  constexpr std::size_t stride = sizeof(Body) / sizeof(double);
#if HWY_CAP_GE256
  if (HWY_LIKELY(run.size() == run_length)) {
    return write_full_run(in, first, stride);
  }
#endif
#pragma GCC unroll 1
  for (std::size_t lane = 0; lane < run.size(); ++lane) {
    const std::array values{in.parts[0][lane], in.parts[1][lane], in.parts[2][lane], in.parts[3][lane]};
    std::memcpy(first + lane * stride, values.data(), sizeof(values));
  }
}

/// How a tile holds a run of bodies. Lanes past a short run are neither movable nor at home.
class HoldingLanes {
 public:
  HWY_INLINE HoldingLanes(const Tile& tile, std::size_t start) {
    static_assert(sizeof(Holding) == sizeof(std::uint64_t) && std::endian::native == std::endian::little);
    const auto run = run_at(tile.holdings.data(), tile.holdings.size(), start);
    if (HWY_LIKELY(run.size() == run_length)) {
      std::memcpy(bits_.data(), run.data(), sizeof(bits_));
    } else {
      bits_.fill(0);
      std::memcpy(bits_.data(), run.data(), run.size_bytes());
    }
  }

  [[nodiscard]] HWY_INLINE bool is_movable(std::size_t lane) const { return (bits_[lane] & movable) != 0; }
  [[nodiscard]] HWY_INLINE bool is_home(std::size_t lane) const { return (bits_[lane] & home) != 0; }
  [[nodiscard]] HWY_INLINE bool is_movable_home(std::size_t lane) const {
    return (bits_[lane] & (movable | home)) == (movable | home);
  }
  [[nodiscard]] HWY_INLINE std::int32_t image(std::size_t lane, int axis) const {
    static_assert(offsetof(Holding, image) == 0);
    return static_cast<std::int32_t>(static_cast<std::uint32_t>(bits_[lane]) << (24 - 8 * axis)) >> 24;
  }

 private:
  static constexpr std::uint64_t movable = std::uint64_t{Holding::movable} << (8 * offsetof(Holding, claims));
  static constexpr std::uint64_t home = std::uint64_t{1} << (8 * offsetof(Holding, home));

  RunOf<std::uint64_t> bits_;
};

/// Part by part, since choosing between whole structs would be a branch.
HWY_INLINE Vec3 choose(bool condition, const Vec3& yes, const Vec3& no) {
  const auto part = [&](double first, double second) HWY_ATTR { return condition ? first : second; };
  return {part(yes.x, no.x), part(yes.y, no.y), part(yes.z, no.z)};
}

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
