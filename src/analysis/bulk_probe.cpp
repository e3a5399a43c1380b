// Averages over a region, or over each of its bins.

#include <algorithm>

#include "analysis/bins.hpp"
#include "analysis/loaded_contacts.hpp"
#include "analysis/probe.hpp"
#include "core/exact_sum.hpp"
#include "parallel/routing.hpp"

namespace scree {
namespace {

/// Where each total starts among a bin's sums.
namespace total {
constexpr std::size_t bodies = 0;
constexpr std::size_t volume = 1;
constexpr std::size_t mass = 2;
constexpr std::size_t momentum = 3;
constexpr std::size_t twice_energy = 6;
constexpr std::size_t partners = 7;
constexpr std::size_t fabric = 8;
constexpr std::size_t virial = 14;
constexpr std::size_t count = 23;
}  // namespace total

using Sums = std::array<double, total::count>;

struct BinSums {
  std::uint64_t bin = 0;
  Sums sums{};
};

struct TileBinSums {
  std::uint64_t key = 0;
  BinSums row;
};

/// Adds up one tile at a time, in the tile's own order.
class TileSummer {
 public:
  TileSummer(const Moment& now, const ProbeSpec& spec, const Bins& bins)
      : now_(now),
        spec_(spec),
        bins_(bins),
        lattice_(now.state.ledger.lattice),
        slots_(bins.size(), unused) {}

  /// The bins that the tile adds to.
  const std::vector<BinSums>& sum(std::size_t index) {
    for (const BinSums& row : rows_) {
      slots_[row.bin] = unused;
    }
    rows_.clear();
    const Tile& tile = now_.state.tiling.tiles[index];
    if (!bins_.may_meet(lattice_.box_of(tile.index), 2 * tile.largest_reach)) {
      return rows_;
    }
    centres_.clear();
    for (std::size_t i = 0; i < tile.bodies.size(); ++i) {
      const Body& body = tile.bodies[i];
      centres_.push_back(
          bins_.start_at(lattice_.is_periodic() ? lattice_.wrap(body.position) : body.position));
      if (tile.holdings[i].home && counts(body)) {
        add_body(body, centres_.back());
      }
    }
    if (!now_.has_contacts) {
      return rows_;
    }
    for (const LoadedContact& contact : contacts_.of_tile(now_.state, index)) {
      const auto add = [&](const Body* body, const Vec3& arm, const Vec3& force) {
        if (body != nullptr && counts(*body)) {
          const Bins::Start& centre = centres_[body - tile.bodies.data()];
          if (centre.bin && contact.starts_pair) {
            add_partner(*centre.bin, contact.normal);
          }
          add_stress(centre, body->radius, arm, force);
        }
      };
      add(contact.first, contact.first_arm, -contact.force);
      add(contact.second, contact.second_arm, contact.force);
    }
    return rows_;
  }

 private:
  static constexpr std::uint32_t unused = UINT32_MAX;

  /// A body that spans a period is a wall, and has no volume to speak of.
  [[nodiscard]] bool counts(const Body& body) const {
    return is_measured(body, spec_) && !(body.shaped && now_.state.scene.groups[body.group].spans_any());
  }

  Sums& sums_of(std::uint32_t bin) {
    if (slots_[bin] == unused) {
      slots_[bin] = static_cast<std::uint32_t>(rows_.size());
      rows_.push_back({bin});
    }
    return rows_[slots_[bin]].sums;
  }

  /// The terms come by value, so that the compiler may add them side by side.
  template <std::size_t Count>
  void add_to(std::uint32_t bin, std::size_t first, double share, std::array<double, Count> terms) {
    Sums& sums = sums_of(bin);
    for (std::size_t i = 0; i < Count; ++i) {
      sums[first + i] += share * terms[i];
    }
  }

  void add_body(const Body& body, const Bins::Start& centre) {
    if (centre.bin) {
      ++sums_of(*centre.bin)[total::bodies];
    }
    const double volume = now_.state.scene.groups[body.group].volume(body.radius);
    const double radius = body.shaped ? std::cbrt(volume / sphere_volume(1)) : body.radius;
    const Vec3 momentum = body.mass * body.velocity;
    const std::array terms{volume,     body.mass,  momentum.x,
                           momentum.y, momentum.z, dot(momentum, body.velocity)};
    bins_.share_ball(centre.point, radius,
                     [&](std::uint32_t bin, double share) { add_to(bin, total::volume, share, terms); });
  }

  void add_partner(std::uint32_t bin, const Vec3& n) {
    add_to(bin, total::partners, 1,
           std::array{1.0, n.x * n.x, n.x * n.y, n.x * n.z, n.y * n.y, n.y * n.z, n.z * n.z});
  }

  // The force acts along the line from the centre to the point, so the stress on any plane is the force that
  // crosses it, however thin the bins.
  void add_stress(const Bins::Start& centre, double radius, const Vec3& arm, const Vec3& force) {
    const Vec3 x = force.x * arm;
    const Vec3 y = force.y * arm;
    const Vec3 z = force.z * arm;
    const std::array terms{x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z};
    bins_.share_line(centre, arm, 2 * radius,
                     [&](std::uint32_t bin, double share) { add_to(bin, total::virial, -share, terms); });
  }

  const Moment& now_;
  const ProbeSpec& spec_;
  const Bins& bins_;
  const Lattice lattice_;
  std::vector<std::uint32_t> slots_;
  std::vector<BinSums> rows_;
  std::vector<Bins::Start> centres_;  ///< Of the tile's bodies.
  ContactLister contacts_;
};

/// For each of the rank's tiles, the bins that it adds to.
using TileParts = std::vector<std::vector<BinSums>>;

TileParts parts_of_tiles(const Moment& now, const ProbeSpec& spec, const Bins& bins) {
  TileSummer summer(now, spec, bins);
  TileParts parts;
  for (std::size_t tile = 0; tile < now.state.tiling.tiles.size(); ++tile) {
    parts.push_back(summer.sum(tile));
  }
  return parts;
}

void add_sums(const Sums& part, Sums& whole) {
  std::ranges::transform(whole, part, whole.begin(), std::plus());
}

void add_averages(const Sums& sums, double volume, std::vector<double>& values) {
  const auto per = [&](std::size_t part, std::size_t whole) {
    return sums[whole] > 0 ? sums[part] / sums[whole] : std::nan("");
  };
  const Vec3 velocity{per(total::momentum, total::mass), per(total::momentum + 1, total::mass),
                      per(total::momentum + 2, total::mass)};
  const double spread = per(total::twice_energy, total::mass) - squared_norm(velocity);
  values.insert(values.end(), {sums[total::volume] / volume, per(total::partners, total::bodies), velocity.x,
                               velocity.y, velocity.z});
  for (std::size_t i = 0; i < 9; ++i) {
    values.push_back(sums[total::virial + i] / volume);
  }
  values.push_back(spread < 0 ? 0 : spread / 3);
  for (std::size_t i = 0; i < 6; ++i) {
    values.push_back(per(total::fabric + i, total::partners));
  }
  values.push_back(sums[total::bodies]);
}

class BulkProbe final : public Probe {
 public:
  explicit BulkProbe(const ProbeSpec& spec) : spec_(spec) {}

  [[nodiscard]] std::vector<std::string> columns() const override {
    return {"solid_fraction",
            "coordination",
            "vx",
            "vy",
            "vz",
            "sxx",
            "sxy",
            "sxz",
            "syx",
            "syy",
            "syz",
            "szx",
            "szy",
            "szz",
            "temperature",
            "fabric_xx",
            "fabric_xy",
            "fabric_xz",
            "fabric_yy",
            "fabric_yz",
            "fabric_zz",
            "bodies"};
  }

  void follow(const Moment& /*now*/) override { parts_.reset(); }

  // Bins no finer than the bodies cost little more than the whole region does, and then serve the map too.
  std::vector<double> sample(const Moment& now) override {
    const Ledger& ledger = now.state.ledger;
    const Bins whole(*spec_.region, {1, 1, 1}, ledger.lattice);
    const bool from_bins = spec_.bins && bins_at(now).narrowest() >= ledger.typical_diameter;
    const TileParts undivided = from_bins ? TileParts() : parts_of_tiles(now, spec_, whole);
    std::vector<ExactSum> exact(total::count);
    for (const std::vector<BinSums>& part : from_bins ? binned_parts(now) : undivided) {
      Sums of_tile{};
      for (const BinSums& row : part) {
        add_sums(row.sums, of_tile);
      }
      for (std::size_t i = 0; i < total::count && !part.empty(); ++i) {
        exact[i].add(of_tile[i]);
      }
    }
    now.state.ranks.merge_each(std::span(exact));
    Sums sums{};
    std::ranges::transform(exact, sums.begin(), &ExactSum::value);
    std::vector<double> values;
    add_averages(sums, whole.volume(0), values);
    return values;
  }

  [[nodiscard]] bool has_map() const override { return spec_.bins.has_value(); }

  // Exact sums for every bin would be too large. Instead each rank takes a run of bins, and adds the tiles'
  // parts in the order of their keys.
  [[nodiscard]] ProbeMap map(const Moment& now) override {
    const Communicator& ranks = now.state.ranks;
    const Bins bins = bins_at(now);
    const std::uint64_t run = (bins.size() + ranks.size() - 1) / ranks.size();
    Mail<TileBinSums> mail;
    const Tile* tile = now.state.tiling.tiles.data();
    for (const std::vector<BinSums>& part : binned_parts(now)) {
      for (const BinSums& row : part) {
        mail[static_cast<int>(row.bin / run)].push_back({tile->key, row});
      }
      ++tile;
    }
    parts_.reset();
    const std::uint64_t first = std::min<std::uint64_t>(run * ranks.rank(), bins.size());
    std::vector<Sums> own(std::min(run, bins.size() - first));
    std::vector<TileBinSums> parts = all_items(ranks.deliver(std::move(mail)));
    if (now.state.tiling.partition.is_dealt()) {
      std::ranges::sort(parts, {}, &TileBinSums::key);
    }
    for (const auto& [key, row] : parts) {
      add_sums(row.sums, own[row.bin - first]);
    }
    ProbeMap map{.columns = columns(), .placing_columns = 4, .corners_per_row = 8};
    map.columns.insert(map.columns.begin(), {"x", "y", "z", "volume"});
    for (std::uint32_t bin = first; bin < first + own.size(); ++bin) {
      const auto [low, high, round] = bins.box(bin);
      const Vec3 middle = 0.5 * (low + high);
      map.rows.insert(map.rows.end(), {middle.x, middle.y, middle.z, bins.volume(bin)});
      add_averages(own[bin - first], bins.volume(bin), map.rows);
      for (const double z : {low.z, high.z}) {
        map.corners.insert(map.corners.end(),
                           {{low.x, low.y, z}, {high.x, low.y, z}, {high.x, high.y, z}, {low.x, high.y, z}});
      }
    }
    return map;
  }

 private:
  [[nodiscard]] Bins bins_at(const Moment& now) const {
    return {*spec_.region, *spec_.bins, now.state.ledger.lattice};
  }

  const TileParts& binned_parts(const Moment& now) {
    if (!parts_) {
      parts_ = parts_of_tiles(now, spec_, bins_at(now));
    }
    return *parts_;
  }

  const ProbeSpec& spec_;
  std::optional<TileParts> parts_;  ///< Of this step.
};

}  // namespace

std::unique_ptr<Probe> make_bulk_probe(const ProbeSpec& spec) { return std::make_unique<BulkProbe>(spec); }

}  // namespace scree
