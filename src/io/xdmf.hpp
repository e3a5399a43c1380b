#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The XML that shows HDF5 datasets to ParaView. No argument is escaped, so none may hold a user's text.

namespace scree {

struct XdmfField {
  std::string_view dataset;
  std::string_view kind = "Scalar";
  std::string_view number_type = "Float";
  int precision = 8;
  std::string_view row_shape{};
  /// Where in the file its values begin, if they are only a part of the dataset.
  std::optional<std::uint64_t> address{};
};

/// `place` is a file and a group, as in "frames/a.h5:/shapes/".
std::string xdmf_data(const XdmfField& field, const std::string& place, std::uint64_t rows);

/// `centre` is "Node" or "Cell".
std::string xdmf_attribute(const XdmfField& field, std::string_view centre, const std::string& place,
                           std::uint64_t rows);

/// Lines, triangles or boxes, in two datasets.
struct XdmfCells {
  std::string place;
  std::string_view topology;
  std::uint64_t count = 0;
  std::uint64_t corners = 0;  ///< Of each.
  std::uint64_t vertices = 0;
  std::string_view geometry = "vertices";
};

/// One time of a series, with a value of each field for each cell. Empty if there are no cells.
std::string xdmf_grid(double time, const XdmfCells& cells, const std::vector<XdmfField>& fields);

/// A time with nothing to see.
std::string xdmf_empty_grid(double time);

/// Replaces the file with a time series of `count` grids, holding only one at a time. On one rank.
void write_xdmf(const std::filesystem::path& file, std::size_t count,
                const std::function<std::string(std::size_t)>& grid);

}  // namespace scree
