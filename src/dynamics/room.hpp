#pragma once

#include <map>
#include <vector>

#include "dynamics/world_state.hpp"

namespace scree {

/// A place that a body has, or asks for.
struct Ball {
  Vec3 centre;
  double radius = 0;
  std::uint64_t precedence = 0;  ///< Of two that ask for the same room, the lower gets it.
};

/// Balls in a hashed grid with a level for each doubling of the radius.
class BallGrid {
 public:
  void insert(const Ball& ball);

  /// Whether the ball overlaps one of lower precedence.
  [[nodiscard]] bool blocks(const Ball& ball) const;

 private:
  struct Entry {
    Ball ball;
    std::size_t next;  ///< In the same bucket, plus one; 0 ends the chain.
  };
  struct Level {
    double largest_radius = 0;
    std::vector<Entry> entries;
    std::vector<std::size_t> buckets;
  };

  static void chain(Level& level, std::size_t entry);
  static bool blocks(const Level& level, const Ball& ball);

  std::map<int, Level> levels_;
};

/// The free space in and about some regions, for placing bodies. Each part of space is judged by one rank,
/// whoever asks, so the answers do not depend on the rank count. All but clears_walls() is collective.
class Room {
 public:
  /// Takes in the walls, the bodies in tiles and the `newcomers`, as far as they lie near the regions. A
  /// shaped [[body]] counts as a wall, so that a moving container can be filled.
  Room(const WorldState& state, const std::vector<Body>& newcomers, const std::vector<Region>& regions);

  /// For a ball of one of the regions.
  [[nodiscard]] bool clears_walls(const Ball& ball, const Region& region) const;

  /// Which of these overlap no body.
  [[nodiscard]] std::vector<bool> are_free(const std::vector<Ball>& balls) const;

  /// Which of these overlap none of lower precedence that any rank has asked about in this call.
  [[nodiscard]] std::vector<bool> prevail(const std::vector<Ball>& balls) const;

  void occupy(const std::vector<Ball>& balls);

 private:
  /// A closed mesh may be a solid or a container. Bodies go on the side that has most of their region.
  struct Side {
    std::size_t wall;
    Region region;
    bool inside;
  };

  struct WallBounds {
    Vec3 centre;
    double radius = HUGE_VAL;
    Vec3 period;  ///< Along the axes that a moving body spans.

    [[nodiscard]] Vec3 nearest_image(const Vec3& point) const;
  };

  struct Question {
    Ball ball;
    std::size_t index;
  };

  void add_as_wall(const WorldState& state, const Body& body);
  [[nodiscard]] bool is_enclosed(const Vec3& point, std::size_t wall) const;
  [[nodiscard]] bool is_mostly_enclosed(const Region& region, std::size_t wall) const;
  [[nodiscard]] Mail<Question> ask(const std::vector<Ball>& balls) const;
  [[nodiscard]] std::vector<bool> answer(const Mail<Question>& questions, const BallGrid& grid,
                                         std::size_t asked) const;

  const Communicator& ranks_;
  const Lattice& lattice_;
  std::vector<Wall> walls_;
  std::vector<WallBounds> wall_bounds_;
  std::vector<Side> sides_;
  BallGrid occupied_;
  bool empty_ = true;  ///< On all ranks.
};

/// Whether the region covers the whole period along the axis, so that a body may lie across its ends.
bool spans_period(const Region& region, const Lattice& lattice, int axis);

}  // namespace scree
