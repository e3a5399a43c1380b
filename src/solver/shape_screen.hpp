#pragma once

#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "geometry/contact.hpp"
#include "solver/movers.hpp"

namespace scree {

/// Rules out most of a tile's shape pairs with vector code, before any goes to the geometry. For two hulls it
/// also finds the corners at which they are nearest. Keeps its memory from tile to tile.
class ShapeScreen {
 public:
  /// A solid about its centre of mass, in units of its bounding radius.
  struct Form {
    Vec3 half_box;
    std::vector<std::array<float, 3>> corners;  ///< Only of a small hull.
  };

  struct Verdict {
    float clearance = 0;  ///< If positive, the gap is at least this, and the pair cannot close in the step.
    NearestCorners guess;
  };

  /// For the vector kernels, two rows for each body:
  ///
  /// | 0-2                 | 3               | 4-6         | 7                                  |
  /// | centre              | bounding radius | path        | how far turning moves its surface  |
  /// | orientation x, y, z | orientation w   | half of box | inner radius                       |
  struct Bodies {
    std::array<Buffer<Row<float>>, 2> rows;
    std::vector<const Form*> forms;  ///< Null until a pair needs the body.
  };

  /// One verdict for each of the tile's shape pairs. The movers must have been loaded for that tile.
  std::span<const Verdict> judge(const Tile& tile, Movers& movers);

 private:
  void load(const Tile& tile, std::uint32_t place, Movers& movers);

  std::unordered_map<const Solid*, Form> known_forms_;
  Bodies bodies_;
  std::vector<std::uint32_t> undecided_;
  std::vector<Verdict> verdicts_;
};

/// Gives a clearance to those of the `chosen` pairs whose bounding boxes stay apart.
void screen_boxes(const ShapeScreen::Bodies& bodies, std::span<const ShapePair> pairs,
                  std::span<const std::uint32_t> chosen, ShapeScreen::Verdict* verdicts);

/// Takes up to `steps` of the Gilbert-Johnson-Keerthi iteration for pairs whose forms both have corners.
void screen_hulls(const ShapeScreen::Bodies& bodies, std::span<const ShapePair> pairs,
                  std::span<const std::uint32_t> chosen, int steps, ShapeScreen::Verdict* verdicts);

inline constexpr std::size_t most_screened_corners = 48;

}  // namespace scree
