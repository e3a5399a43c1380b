#include "io/frame_index.hpp"

#include <fmt/core.h>

#include <array>
#include <string_view>

#include "io/files.hpp"

// Nothing that the user named goes into the XML: paths are relative, and group names stay in the frames.

namespace scree {
namespace {

struct Field {
  std::string_view dataset;
  std::string_view kind;
  std::string_view number_type;
  int precision;
  std::string_view row_shape;
};

constexpr Field position{"position", "Vector", "Float", 8, " 3"};
// VTK takes the last two dimensions as a matrix's own, so a quaternion must be 4 x 1.
constexpr std::array<Field, 8> attributes{{{"id", "Scalar", "Int", 8, ""},
                                           {"group", "Scalar", "UInt", 4, ""},
                                           {"radius", "Scalar", "Float", 8, ""},
                                           {"orientation", "Matrix", "Float", 8, " 4 1"},
                                           {"velocity", "Vector", "Float", 8, " 3"},
                                           {"angular_velocity", "Vector", "Float", 8, " 3"},
                                           {"fixed", "Scalar", "UChar", 1, ""},
                                           {"rank", "Scalar", "Int", 4, ""}}};

constexpr Field vertices{"vertices", "Vector", "Float", 4, " 3"};
constexpr Field triangles{"triangles", "Vector", "Int", 8, " 3"};
constexpr std::array<Field, 3> triangle_attributes{
    {attributes[0], attributes[1], {"speed", "Scalar", "Float", 4, ""}}};

std::string data_item(const Field& field, const std::string& file, std::uint64_t rows,
                      std::string_view group = "") {
  return fmt::format(
      R"(<DataItem Dimensions="{}{}" NumberType="{}" Precision="{}" Format="HDF">{}:/{}{}</DataItem>)", rows,
      field.row_shape, field.number_type, field.precision, file, group, field.dataset);
}

std::string grid_of(const FrameEntry& frame) {
  const std::string file = RunFolder("").frame(frame.step).generic_string();
  std::string text = fmt::format(R"(   <Grid Name="bodies" GridType="Uniform">
    <Time Value="{}"/>
    <Topology TopologyType="Polyvertex" NumberOfElements="{}" NodesPerElement="1"/>
    <Geometry GeometryType="XYZ">{}</Geometry>
)",
                                 frame.time, frame.bodies, data_item(position, file, frame.bodies));
  for (const Field& field : attributes) {
    text += fmt::format("    <Attribute Name=\"{}\" AttributeType=\"{}\" Center=\"Node\">{}</Attribute>\n",
                        field.dataset, field.kind, data_item(field, file, frame.bodies));
  }
  return text + "   </Grid>\n";
}

std::string surface_grid_of(const FrameEntry& frame, const SurfaceSize& size, std::string_view group) {
  if (size.triangles == 0) {
    return {};
  }
  const std::string file = RunFolder("").frame(frame.step).generic_string();
  std::string text =
      fmt::format(R"(   <Grid Name="surfaces" GridType="Uniform">
    <Time Value="{}"/>
    <Topology TopologyType="Triangle" NumberOfElements="{}">{}</Topology>
    <Geometry GeometryType="XYZ">{}</Geometry>
)",
                  frame.time, size.triangles, data_item(triangles, file, size.triangles, group),
                  data_item(vertices, file, size.vertices, group));
  for (const Field& field : triangle_attributes) {
    text +=
        fmt::format("    <Attribute Name=\"{}\" AttributeType=\"Scalar\" Center=\"Cell\">{}</Attribute>\n",
                    field.dataset, data_item(field, file, size.triangles, group));
  }
  return text + "   </Grid>\n";
}

void write_index(const std::filesystem::path& file, const std::string& grids) {
  replace_file(file, R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
 <Domain>
  <Grid Name="frames" GridType="Collection" CollectionType="Temporal">
)" + grids + "  </Grid>\n </Domain>\n</Xdmf>\n");
}

}  // namespace

void write_frame_index(const RunFolder& folder, const std::vector<FrameEntry>& frames) {
  std::string bodies;
  std::string shapes;
  std::string walls;
  for (const FrameEntry& frame : frames) {
    // VTK reports an error for a grid without points.
    if (frame.bodies > 0) {
      bodies += grid_of(frame);
    }
    shapes += surface_grid_of(frame, frame.shapes, "shapes/");
    walls += surface_grid_of(frame, frame.walls, "wall_surfaces/");
  }
  write_index(folder.frame_index(), bodies);
  if (!shapes.empty()) {
    write_index(folder.shape_index(), shapes);
  }
  if (!walls.empty()) {
    write_index(folder.wall_index(), walls);
  }
}

}  // namespace scree
