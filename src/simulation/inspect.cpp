#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/float_environment.hpp"
#include "geometry/mass_properties.hpp"
#include "geometry/triangle_mesh.hpp"
#include "io/checkpoint.hpp"
#include "io/files.hpp"
#include "io/mesh_file.hpp"
#include "io/packing.hpp"
#include "parallel/memory.hpp"
#include "scree/tools.hpp"

namespace scree {
namespace {

FileDescription describe_checkpoint(const std::filesystem::path& file, const Communicator& ranks) {
  const CheckpointReader checkpoint(file, ranks);
  checkpoint.verify();
  const Ledger& ledger = checkpoint.header().ledger;
  return {{{"kind", "checkpoint"},
           {"version", checkpoint.version()},
           {"scene", checkpoint.header().scene_file},
           {"step", ledger.clock.step},
           {"time", ledger.clock.time()},
           {"bodies", ledger.last_step.bodies},
           {"fixed_bodies", checkpoint.body_count() - ledger.last_step.bodies},
           {"impulses", checkpoint.impulse_count()},
           {"checksums", "verified"}}};
}

struct Extent {
  Vec3 low = all_axes(never);
  Vec3 high = all_axes(-never);
  double smallest_radius = never;
  double largest_radius = 0;
  std::uint64_t with_mass = 0;

  void merge(const Extent& other) {
    low = min(low, other.low);
    high = max(high, other.high);
    smallest_radius = std::min(smallest_radius, other.smallest_radius);
    largest_radius = std::max(largest_radius, other.largest_radius);
    with_mass += other.with_mass;
  }
};

FileDescription describe_packing(const std::filesystem::path& file, const Communicator& ranks) {
  const PackingFile packing = read_packing(file, ranks, memory_of(ranks));
  Extent extent;
  for (const PackedSphere& sphere : packing.spheres) {
    const Vec3& centre = sphere.pose.position;
    const double radius = sphere.radius;
    extent.merge(
        {centre - all_axes(radius), centre + all_axes(radius), radius, radius, sphere.mass ? 1U : 0U});
  }
  extent = ranks.merged(extent);
  return {{{"kind", "packing"},
           {"format", packing.format},
           {"bodies", packing.total},
           {"bodies_with_mass", extent.with_mass},
           {"smallest_radius", extent.smallest_radius},
           {"largest_radius", extent.largest_radius},
           {"min", std::array{extent.low.x, extent.low.y, extent.low.z}},
           {"max", std::array{extent.high.x, extent.high.y, extent.high.z}}}};
}

FileDescription describe_mesh(const std::filesystem::path& file, const Communicator& ranks) {
  Mesh mesh;
  ranks.together([&] { mesh = make_mesh(read_mesh_file(file), file.string()); });
  const TriangleMesh& surface = *mesh.surface;
  const auto& [low, high, cylinder] = surface.bounds;
  FileDescription description{{{"kind", "mesh"},
                               {"triangles", std::uint64_t{surface.given_triangle_count}},
                               {"triangles_kept", std::uint64_t{surface.triangles.size()}},
                               {"vertices", std::uint64_t{surface.vertices.size()}},
                               {"min", std::array{low.x, low.y, low.z}},
                               {"max", std::array{high.x, high.y, high.z}},
                               {"closed", surface.closed}}};
  if (surface.closed) {
    description.facts.emplace_back("volume", mass_properties(mesh).volume);
  }
  return description;
}

std::string text_of(bool fact) { return fact ? "yes" : "no"; }
std::string text_of(const std::array<double, 3>& point) {
  return fmt::format("{:g}", fmt::join(point, ", "));
}
std::string text_of(double value) { return fmt::format("{:g}", value); }
std::string text_of(std::uint64_t count) { return std::to_string(count); }
std::string text_of(const std::string& text) { return text; }

}  // namespace

FileDescription inspect(const std::filesystem::path& file) {
  const DefaultFloatEnvironment floats;
  const Communicator ranks = Communicator::world();
  if (const std::string extension = extension_of(file); extension == ".stl" || extension == ".obj") {
    return describe_mesh(file, ranks);
  }
  return is_checkpoint(file, ranks) ? describe_checkpoint(file, ranks) : describe_packing(file, ranks);
}

std::string FileDescription::as_text() const {
  std::string text;
  for (const auto& [name, value] : facts) {
    text +=
        fmt::format("{:<18}{}\n", name, std::visit([](const auto& held) { return text_of(held); }, value));
  }
  return text;
}

std::string FileDescription::as_json() const {
  nlohmann::ordered_json json;
  for (const auto& fact : facts) {
    std::visit([&](const auto& held) { json[fact.first] = held; }, fact.second);
  }
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace scree
