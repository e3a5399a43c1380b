#include "solver/pair_kernels.hpp"

#include <bit>

#include "tiles/bounds.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/pair_kernels.cpp"
#include <hwy/foreach_target.h>

#include "solver/contact_law-inl.hpp"
#include "tiles/body_lanes-inl.hpp"
#include "tiles/lane_lists-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {
namespace {

static_assert(PairList::padding == batch_size && run_length == batch_size);

/// A relative path under this many envelopes widens only its own pair's.
constexpr double negligible_path = 1;

template <class Tag, class Real>
HWY_INLINE hn::Vec<Tag> contact_diameter(Tag tag, const RowLanes<Real>& pair, std::size_t lane) {
  return hn::Set(tag, 4) / at_least_tiny(hn::Load(tag, pair[7].data() + lane));
}

template <class Real>
HWY_INLINE void set_lane(RowLanes<Real>& lanes, std::size_t lane, const Vec3& front, double third,
                         const Vec3& back, double seventh) {
  lanes[0][lane] = static_cast<Real>(front.x);
  lanes[1][lane] = static_cast<Real>(front.y);
  lanes[2][lane] = static_cast<Real>(front.z);
  lanes[3][lane] = static_cast<Real>(third);
  lanes[4][lane] = static_cast<Real>(back.x);
  lanes[5][lane] = static_cast<Real>(back.y);
  lanes[6][lane] = static_cast<Real>(back.z);
  lanes[7][lane] = static_cast<Real>(seventh);
}

template <class Real>
HWY_INLINE void store_rows(const RowLanes<Real>& lanes, std::span<Row<Real>> rows) {
#if HWY_CAP_GE256
  if constexpr (std::is_same_v<Real, float>) {
    if (HWY_LIKELY(rows.size() == batch_size)) {
      return transpose_out(lanes, rows.data());
    }
  }
#endif
  for (std::size_t lane = 0; lane < rows.size(); ++lane) {
    for (std::size_t i = 0; i < 8; ++i) {
      rows[lane][i] = lanes[i][lane];
    }
  }
}

template <class Real>
bool load_rows(const Tile& tile, const StepContext& shared_context, const Row<double>* net_impulses,
               Row<Real>* motions, Row<Real>* velocities) {
  const StepContext context = shared_context;
  const Vec3 centre = tile.centre;
  const Vec3 period = context.lattice.period;
  const std::size_t count = tile.bodies.size();
  Quads positions;
  Quads speeds;
  Quads linear_impulses{};
  Quads angular_impulses{};
  Quads others;
  RowLanes<Real> rows;
  RunOf<std::int64_t> strays{};
  for (std::size_t start = 0; start < count; start += run_length) {
    const auto bodies = run_at(tile.bodies.data(), count, start);
    const HoldingLanes holdings(tile, start);
    fetch_run_ahead(bodies);
    read_quads(bodies, quad::position_and_radius, positions);
    read_quads(bodies, quad::velocity_and_mass, speeds);
    if (net_impulses != nullptr) {
      fetch_run_ahead(run_at(net_impulses, count, start));
      read_quads(run_at(net_impulses, count, start), 0, linear_impulses);
    }
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < run_length; ++lane) {
      const Vec3 velocity = choose(
          holdings.is_movable(lane),
          context.velocity(speeds.vector(lane), speeds.scalar(lane), linear_impulses.vector(lane)), {});
      const Vec3 shift{holdings.image(lane, 0) * period.x, holdings.image(lane, 1) * period.y,
                       holdings.image(lane, 2) * period.z};
      speeds.set(lane, velocity);
      set_lane(rows, lane, positions.vector(lane) + shift - centre, positions.scalar(lane),
               context.step * velocity, 1 / positions.scalar(lane));
    }
    store_rows(rows, run_at(motions, count, start));

    if (net_impulses != nullptr) {
      read_quads(bodies, quad::anchor_and_reach, others);
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < run_length; ++lane) {
        const Bounds bounds{others.vector(lane), others.scalar(lane)};
        const Vec3 end = positions.vector(lane) + context.step * speeds.vector(lane);
        strays[lane] = bounds.hold(end, positions.scalar(lane), 0) ? strays[lane] : 1;
      }
    }
    if (velocities == nullptr) {
      continue;
    }
    read_quads(bodies, quad::spin_and_inertia, others);
    if (net_impulses != nullptr) {
      read_quads(run_at(net_impulses, count, start), sizeof(Row<double>) / 2, angular_impulses);
    }
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < run_length; ++lane) {
      const bool movable = holdings.is_movable(lane);
      const double radius = positions.scalar(lane);
      const double mobility = radius * radius / others.scalar(lane);
      const double lightness = context.mass_unit * (1 / speeds.scalar(lane));
      const Vec3 spin =
          (context.coasting() * radius) * others.vector(lane) + mobility * angular_impulses.vector(lane);
      set_lane(rows, lane, speeds.vector(lane), movable ? lightness : 0, choose(movable, spin, {}),
               movable ? context.mass_unit * mobility : 0);
    }
    store_rows(rows, run_at(velocities, count, start));
  }
  motions[count] = {};
  return std::ranges::count(strays, 1) == 0;
}

template <class Real>
bool screen(const PairList& pairs, const Row<Real>* motions, Real* clearances, Real* agitation) {
  const hn::ScalableTag<Real> tag;
  const std::uint32_t* first = pairs.first.data();
  const std::uint32_t* second = pairs.second.data();
  const std::size_t count = pairs.size();
  RowLanes<Real> pair;
  Lanes<Real> paths;
  bool agitated = false;
  Upcoming warm_start{std::span(pairs.impulses)};
  for (std::size_t start = 0; start < count; start += batch_size) {
    warm_start.fetch(3);
    gather(motions, first + start, second + start, motion_signs<Real>, pair);
    std::uint32_t closing = 0;
    for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(tag)) {
      const auto offset = load3(tag, &pair[0], lane);
      const auto path = load3(tag, &pair[4], lane);
      const auto margin = hn::Set(tag, static_cast<Real>(envelope)) * contact_diameter(tag, pair, lane);
      const auto clearance = hn::Sqrt(dot(offset, offset)) - hn::Load(tag, pair[3].data() + lane) - margin;
      const auto length = hn::Sqrt(dot(path, path));
      hn::StoreU(hn::IfThenElse(clearance < length, hn::Set(tag, -1), clearance), tag,
                 clearances + start + lane);
      const auto counts =
          length > hn::Max(clearance, hn::Set(tag, static_cast<Real>(negligible_path)) * margin);
      hn::Store(length, tag, paths.data() + lane);
      closing |= bits_of(tag, counts) << lane;
    }
    agitated |= closing != 0;
    for (; closing != 0; closing &= closing - 1) {
      const std::size_t lane = std::countr_zero(closing);
      for (const std::uint32_t body : {first[start + lane], second[start + lane]}) {
        agitation[body] = std::max(agitation[body], paths[lane]);
      }
    }
  }
  return agitated;
}

template <class Real>
void select(const PairList& pairs, const Real* clearances, const Real* agitation,
            Buffer<std::uint32_t>& kept) {
  if (agitation == nullptr) {
    return list_where(pairs.size(), kept, [&](std::size_t pair) HWY_ATTR { return clearances[pair] < 0; });
  }
  const std::uint32_t* first = pairs.first.data();
  const std::uint32_t* second = pairs.second.data();
  list_where(pairs.size(), kept, [&](std::size_t pair) HWY_ATTR {
    const Real one = agitation[first[pair]];
    const Real other = agitation[second[pair]];
    return clearances[pair] < std::max(one, other);
  });
}

/// Takes the normal where the two first touch, or else pass nearest.
template <class Real>
void aim_along_path(Batch<Real>& batch, const RowLanes<Real>& pair, std::size_t lane, double step) {
  const Vec3 offset{pair[0][lane], pair[1][lane], pair[2][lane]};
  const Vec3 path{pair[4][lane], pair[5][lane], pair[6][lane]};
  const Separation plane = encounter(Sphere{pair[3][lane]}, offset, path, 0, 0).from_start;
  for (int axis = 0; axis < 3; ++axis) {
    batch.normal[axis][lane] = static_cast<Real>(plane.normal[axis]);
  }
  batch.bias[lane] = static_cast<Real>(std::max(plane.gap, 0.0) / step);
}

template <class Real>
void set_geometry(Block<Real>& block, std::size_t first_batch, const Row<Real>* motions,
                  const StepContext& context) {
  const hn::ScalableTag<Real> tag;
  const auto part = static_cast<Real>(context.push_out.part);
  const auto most = static_cast<Real>(context.push_out.most);
  const auto rate = static_cast<Real>(1 / context.step);
  RowLanes<Real> pair;
  Lanes<Real> gaps;
  Lanes<Real> diameters;
  for (std::size_t index = first_batch; index < block.batches.size(); ++index) {
    Batch<Real>& batch = block.batches[index];
    const VectorLanes<Real>& warm = block.impulses[1][index];
    gather(motions, batch.first.data(), batch.second.data(), motion_signs<Real>, pair);
    std::uint32_t fast = 0;
    for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(tag)) {
      const auto offset = load3(tag, &pair[0], lane);
      const auto distance = hn::Sqrt(dot(offset, offset));
      auto normal = scaled(hn::Set(tag, 1) / at_least_tiny(distance), offset);
      // Two bodies with one centre part along z.
      normal.z = hn::IfThenElse(distance > hn::Zero(tag), normal.z, hn::Set(tag, 1));
      store3(normal, tag, batch.normal.data(), lane);
      const auto gap = distance - hn::Load(tag, pair[3].data() + lane);
      const auto diameter = contact_diameter(tag, pair, lane);
      hn::Store(gap, tag, gaps.data() + lane);
      hn::Store(diameter, tag, diameters.data() + lane);
      const auto path = load3(tag, &pair[4], lane);
      const auto limit = hn::Set(tag, static_cast<Real>(long_path)) * diameter;
      fast |= bits_of(tag, hn::And(gap > hn::Zero(tag), dot(path, path) > limit * limit)) << lane;
    }
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < batch_size; ++lane) {
      const bool pressed = std::abs(warm[0][lane]) + std::abs(warm[1][lane]) + std::abs(warm[2][lane]) > 0;
      batch.bias[lane] = rate * allowed_approach(gaps[lane], diameters[lane], part, most, pressed);
    }
    for (; fast != 0; fast &= fast - 1) {
      aim_along_path(batch, pair, std::countr_zero(fast), context.step);
    }
  }
}

template <class Real>
Overlap check_paths(const PairList& pairs, const Row<Real>* motions, const std::uint32_t* slot_of_pair,
                    double most_overlap, Buffer<std::uint32_t>& missed, Upcoming upcoming) {
  const hn::ScalableTag<Real> tag;
  const std::size_t count = pairs.size();
  RowLanes<Real> pair;
  Lanes<Real> lengths{};
  Lanes<Real> relative{};
  for (std::size_t start = 0; start < count; start += batch_size) {
    upcoming.fetch(5);
    __builtin_prefetch(pairs.first.data() + start + batches_ahead * batch_size);
    __builtin_prefetch(pairs.second.data() + start + batches_ahead * batch_size);
    gather(motions, pairs.first.data() + start, pairs.second.data() + start, motion_signs<Real>, pair);
    for (std::size_t lane = count - start; lane < batch_size; ++lane) {
      pair[3][lane] = 0;
    }
    std::uint32_t sinking = 0;
    for (std::size_t lane = 0; lane < batch_size; lane += hn::Lanes(tag)) {
      const auto offset = load3(tag, &pair[0], lane);
      const auto path = load3(tag, &pair[4], lane);
      const auto reach = hn::Load(tag, pair[3].data() + lane);
      const auto per_diameter = hn::Set(tag, 0.25) * hn::Load(tag, pair[7].data() + lane);
      const auto end = plus_scaled(offset, hn::Set(tag, 1), path);
      const auto overlap = reach - hn::Sqrt(dot(end, end));
      raise_to(lengths, lane, tag, overlap);
      raise_to(relative, lane, tag, overlap * per_diameter);
      const auto fraction = hn::Neg(dot(offset, path)) / at_least_tiny(dot(path, path));
      const auto nearest =
          plus_scaled(offset, hn::Min(hn::Max(fraction, hn::Zero(tag)), hn::Set(tag, 1)), path);
      const auto deepest = (reach - hn::Sqrt(dot(nearest, nearest))) * per_diameter;
      sinking |= bits_of(tag, deepest > hn::Set(tag, static_cast<Real>(most_overlap))) << lane;
    }
    for (; sinking != 0 && slot_of_pair != nullptr; sinking &= sinking - 1) {
      const auto index = static_cast<std::uint32_t>(start + std::countr_zero(sinking));
      if (slot_of_pair[index] == 0) {
        missed.push_back(index);
      }
    }
  }
  return {largest(lengths) + 0.0, largest(relative) + 0.0};
}

template <class Real>
PairKernels<Real> table() {
  return {&load_rows<Real>, &screen<Real>, &select<Real>, &set_geometry<Real>, &check_paths<Real>};
}

}  // namespace

auto pair_tables() { return std::pair(table<float>(), table<double>()); }

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree {

HWY_EXPORT(pair_tables);

template <class Real>
PairKernels<Real> pair_kernels() {
  return std::get<PairKernels<Real>>(HWY_DYNAMIC_DISPATCH(pair_tables)());
}

template PairKernels<float> pair_kernels();
template PairKernels<double> pair_kernels();

}  // namespace scree
#endif
