#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tiny_obj_loader.h>

#include <charconv>

#include "io/mesh_formats.hpp"
#include "scree/error.hpp"

namespace scree {
namespace {

/// The vertex, counted from 1, in a word such as 7, -2/4 or 7//3.
long long vertex_number(const MeshText& text, std::string_view word, long long vertex_count) {
  const std::string_view digits = word.substr(0, word.find('/'));
  long long number = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc{} || stop != digits.data() + digits.size() || number == 0 || number > vertex_count ||
      number < -vertex_count) {
    text.fail(fmt::format("the face uses vertex \"{:.40}\", but the vertices before it are 1 to {}", digits,
                          vertex_count));
  }
  return number > 0 ? number : vertex_count + 1 + number;
}

/// tinyobjloader cuts a quad along its shorter diagonal, which may lie outside a concave one. So those are
/// cut here.
std::string face_lines(const MeshText& text, const std::vector<Vec3>& vertices) {
  std::vector<long long> ring;
  for (std::size_t word = 1; word < text.words().size(); ++word) {
    ring.push_back(vertex_number(text, text.words()[word], std::ssize(vertices)));
  }
  for (std::size_t start = 0; ring.size() == 4 && start < 2; ++start) {
    const auto number = [&](std::size_t corner) { return ring[(start + corner) % 4]; };
    const auto edge_to = [&](std::size_t corner) {
      return vertices[number(corner) - 1] - vertices[number(0) - 1];
    };
    const bool diagonal_is_outside = dot(cross(edge_to(1), edge_to(2)), cross(edge_to(2), edge_to(3))) < 0;
    if (diagonal_is_outside) {
      return fmt::format("f {0} {1} {3}\nf {1} {2} {3}\n", number(0), number(1), number(2), number(3));
    }
  }
  return fmt::format("f {}\n", fmt::join(ring, " "));
}

/// Reads the vertices, and returns them and the faces as plain OBJ text. tinyobjloader alone would take a
/// coordinate that is missing or not a number for zero, and would drop a broken face without naming its line.
std::string checked_geometry(MeshText& text, std::vector<Vec3>& vertices) {
  std::string geometry;
  while (text.next_line()) {
    if (text.starts_with("v")) {
      const Vec3& vertex = vertices.emplace_back(text.point());
      geometry += fmt::format("v {} {} {}\n", vertex.x, vertex.y, vertex.z);
    } else if (text.starts_with("f")) {
      if (text.words().size() < 4) {
        text.fail("a face needs at least three vertices; is the file cut short?");
      }
      geometry += face_lines(text, vertices);
    } else if (text.starts_with("surf")) {
      text.fail("free-form surfaces cannot be used; export the part as polygons");
    }
  }
  return geometry;
}

}  // namespace

TriangleSoup parse_obj(std::string_view bytes, const std::string& file_name) {
  TriangleSoup soup;
  MeshText text(bytes, file_name);
  tinyobj::ObjReader reader;
  if (!reader.ParseFromString(checked_geometry(text, soup.vertices), "")) {
    throw InputError(fmt::format("{}: {}", file_name, reader.Error()));
  }
  for (const tinyobj::shape_t& shape : reader.GetShapes()) {
    const auto vertex = [&](std::size_t at) {
      return static_cast<std::uint32_t>(shape.mesh.indices[at].vertex_index);
    };
    for (std::size_t at = 0; at + 2 < shape.mesh.indices.size(); at += 3) {
      soup.triangles.push_back({vertex(at), vertex(at + 1), vertex(at + 2)});
    }
  }
  return soup;
}

}  // namespace scree
