#include "io/frame_index.hpp"

#include <fmt/core.h>

#include "io/xdmf.hpp"

// Nothing that the user named goes into the XML: paths are relative, and group names stay in the frames.

namespace scree {
namespace {

constexpr XdmfField position{"position", "Vector", "Float", 8, " 3"};
// VTK takes the last two dimensions as a matrix's own, so a quaternion must be 4 x 1.
constexpr std::array<XdmfField, 8> attributes{{{"id", "Scalar", "Int", 8},
                                               {"group", "Scalar", "UInt", 4},
                                               {"radius"},
                                               {"orientation", "Matrix", "Float", 8, " 4 1"},
                                               {"velocity", "Vector", "Float", 8, " 3"},
                                               {"angular_velocity", "Vector", "Float", 8, " 3"},
                                               {"fixed", "Scalar", "UChar", 1},
                                               {"rank", "Scalar", "Int", 4}}};

std::string place_in(const FrameEntry& frame, const std::string& group) {
  return RunFolder("").frame(frame.step).generic_string() + ":/" + group;
}

std::string body_grid(const FrameEntry& frame) {
  // VTK reports an error for a grid without points.
  if (frame.bodies == 0) {
    return {};
  }
  const std::string place = place_in(frame, "");
  std::string text = fmt::format(R"(   <Grid Name="bodies" GridType="Uniform">
    <Time Value="{}"/>
    <Topology TopologyType="Polyvertex" NumberOfElements="{}" NodesPerElement="1"/>
    <Geometry GeometryType="XYZ">{}</Geometry>
)",
                                 frame.time, frame.bodies, xdmf_data(position, place, frame.bodies));
  for (const XdmfField& field : attributes) {
    text += fmt::format("    <Attribute Name=\"{}\" AttributeType=\"{}\" Center=\"Node\">{}</Attribute>\n",
                        field.dataset, field.kind, xdmf_data(field, place, frame.bodies));
  }
  return text + "   </Grid>\n";
}

std::string surface_grid(const FrameEntry& frame, const SurfaceSize& size, const std::string& group) {
  return xdmf_grid(frame.time, {place_in(frame, group), "triangles", size.triangles, 3, size.vertices},
                   {attributes[0], attributes[1], {"speed", "Scalar", "Float", 4}});
}

std::string contact_grid(const FrameEntry& frame) {
  return xdmf_grid(frame.time, {place_in(frame, "contacts/"), "cells", frame.contacts, 2, 2 * frame.contacts},
                   {{"force", "Vector", "Float", 8, " 3"},
                    {"normal", "Vector", "Float", 8, " 3"},
                    {"touches_wall", "Scalar", "UChar", 1}});
}

}  // namespace

void write_frame_index(const RunFolder& folder, const std::vector<FrameEntry>& frames) {
  std::string bodies;
  std::string shapes;
  std::string walls;
  std::string contacts;
  for (const FrameEntry& frame : frames) {
    bodies += body_grid(frame);
    shapes += surface_grid(frame, frame.shapes, "shapes/");
    walls += surface_grid(frame, frame.walls, "wall_surfaces/");
    contacts += contact_grid(frame);
  }
  write_xdmf(folder.frame_index(), bodies);
  for (const auto& [file, grids] : {std::pair(folder.shape_index(), &shapes),
                                    {folder.wall_index(), &walls},
                                    {folder.contact_index(), &contacts}}) {
    if (!grids->empty()) {
      write_xdmf(file, *grids);
    }
  }
}

}  // namespace scree
