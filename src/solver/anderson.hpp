#pragma once

#include <vector>

namespace scree {

/// Anderson's acceleration of the iteration x += residual(x). Of the points seen so far, it steps from the
/// combination whose residual is least.
class AndersonMixer {
 public:
  void advance(std::vector<double>& point, const std::vector<double>& residual);

 private:
  /// From one call to the next. The changes of the residual are kept orthonormal.
  struct Change {
    std::vector<double> residual;
    std::vector<double> image;  ///< Of point + residual.
  };

  void remember(Change change);

  std::vector<Change> changes_;
  Change last_;
};

}  // namespace scree
