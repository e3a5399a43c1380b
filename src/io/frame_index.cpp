#include "io/frame_index.hpp"

#include <fmt/core.h>

#include "io/xdmf.hpp"

// Nothing that the user named goes into the XML: paths are relative, and group names stay in the frames.

namespace scree {
namespace {

constexpr XdmfField position{"position", "Vector", "Float", 8, " 3"};
constexpr std::array<XdmfField, 7> attributes{{{"id", "Scalar", "Int", 8},
                                               {"group", "Scalar", "UInt", 4},
                                               {"radius"},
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
  const std::string extras = place_in(frame, "paraview/");
  const std::string cells =
      frame.has_paraview_group ? xdmf_data({"cells", "", "Int", 8}, extras, frame.bodies) : "";
  std::string text = fmt::format(R"(   <Grid Name="bodies" GridType="Uniform">
    <Time Value="{}"/>
    <Topology TopologyType="Polyvertex" NumberOfElements="{}" NodesPerElement="1">{}</Topology>
    <Geometry GeometryType="XYZ">{}</Geometry>
)",
                                 frame.time, frame.bodies, cells, xdmf_data(position, place, frame.bodies));
  for (const XdmfField& field : attributes) {
    text += xdmf_attribute(field, "Node", place, frame.bodies);
  }
  if (frame.has_paraview_group) {
    text += xdmf_attribute({"qw", "Scalar", "Float", 4}, "Node", extras, frame.bodies) +
            xdmf_attribute({"qxyz", "Vector", "Float", 4, " 3"}, "Node", extras, frame.bodies);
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
    // Without an empty grid, ParaView would go on showing a wall that has gone.
    const auto add = [&](std::string& grids, const std::string& grid) {
      grids += grid.empty() && !grids.empty() ? xdmf_empty_grid(frame.time) : grid;
    };
    add(shapes, surface_grid(frame, frame.shapes, "shapes/"));
    add(walls, surface_grid(frame, frame.walls, "wall_surfaces/"));
    add(contacts, contact_grid(frame));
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
