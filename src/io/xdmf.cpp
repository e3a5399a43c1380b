#include "io/xdmf.hpp"

#include <fmt/format.h>

#include "io/files.hpp"

namespace scree {

std::string xdmf_data(const XdmfField& field, const std::string& place, std::uint64_t rows) {
  // As plain bytes, because one of ParaView's two readers finds nothing in a hyperslab.
  const std::string source = field.address ? fmt::format(R"(Format="Binary" Endian="Little" Seek="{}">{})",
                                                         *field.address, place.substr(0, place.rfind(':')))
                                           : fmt::format(R"(Format="HDF">{}{})", place, field.dataset);
  return fmt::format(R"(<DataItem Dimensions="{}{}" NumberType="{}" Precision="{}" {}</DataItem>)", rows,
                     field.row_shape, field.number_type, field.precision, source);
}

std::string xdmf_attribute(const XdmfField& field, std::string_view centre, const std::string& place,
                           std::uint64_t rows) {
  return fmt::format("    <Attribute Name=\"{}\" AttributeType=\"{}\" Center=\"{}\">{}</Attribute>\n",
                     field.dataset, field.kind, centre, xdmf_data(field, place, rows));
}

// VTK reports an error for a grid without points, so it has one, but no cell.
std::string xdmf_empty_grid(double time) {
  return fmt::format(R"(   <Grid Name="cells" GridType="Uniform">
    <Time Value="{}"/>
    <Topology TopologyType="Polyvertex" NumberOfElements="0" NodesPerElement="1"/>
    <Geometry GeometryType="XYZ"><DataItem Dimensions="1 3" Format="XML">0 0 0</DataItem></Geometry>
   </Grid>
)",
                     time);
}

std::string xdmf_grid(double time, const XdmfCells& cells, const std::vector<XdmfField>& fields) {
  if (cells.count == 0) {
    return {};
  }
  const std::string row_shape = fmt::format(" {}", cells.corners);
  const char* type = cells.corners == 2 ? "Polyline" : (cells.corners == 3 ? "Triangle" : "Hexahedron");
  std::string text =
      fmt::format(R"(   <Grid Name="cells" GridType="Uniform">
    <Time Value="{}"/>
    <Topology TopologyType="{}" NumberOfElements="{}" NodesPerElement="{}">{}</Topology>
    <Geometry GeometryType="XYZ">{}</Geometry>
)",
                  time, type, cells.count, cells.corners,
                  xdmf_data({cells.topology, "", "Int", 8, row_shape}, cells.place, cells.count),
                  xdmf_data({cells.geometry, "", "Float", 4, " 3"}, cells.place, cells.vertices));
  for (const XdmfField& field : fields) {
    text += xdmf_attribute(field, "Cell", cells.place, cells.count);
  }
  return text + "   </Grid>\n";
}

void write_xdmf(const std::filesystem::path& file, std::size_t count,
                const std::function<std::string(std::size_t)>& grid) {
  OutputFile output(partial_path(file), OutputFile::Mode::replace);
  output.write(R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
 <Domain>
  <Grid Name="frames" GridType="Collection" CollectionType="Temporal">
)");
  for (std::size_t i = 0; i < count; ++i) {
    output.write(grid(i));
  }
  output.write("  </Grid>\n </Domain>\n</Xdmf>\n");
  output.close();
  publish(file, Flush::later);  // A resumed run writes it anew.
}

}  // namespace scree
