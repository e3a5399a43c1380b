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

std::string data_item(const Field& field, const std::string& file, std::uint64_t rows) {
  return fmt::format(
      R"(<DataItem Dimensions="{}{}" NumberType="{}" Precision="{}" Format="HDF">{}:/{}</DataItem>)", rows,
      field.row_shape, field.number_type, field.precision, file, field.dataset);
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

}  // namespace

void write_frame_index(const RunFolder& folder, const std::vector<FrameEntry>& frames) {
  std::string text = R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
 <Domain>
  <Grid Name="frames" GridType="Collection" CollectionType="Temporal">
)";
  for (const FrameEntry& frame : frames) {
    // VTK reports an error for a grid without points.
    if (frame.bodies > 0) {
      text += grid_of(frame);
    }
  }
  replace_file(folder.frame_index(), text + "  </Grid>\n </Domain>\n</Xdmf>\n");
}

}  // namespace scree
