#pragma once

#include <string>
#include <vector>

namespace scree::matrix {

/// A list of entries in any order. Those at one place add up.
struct SparseMatrix {
  struct Entry {
    int row = 0;
    int column = 0;
    double value = 0;
  };

  int rows = 0;
  int columns = 0;
  std::vector<Entry> entries;
};

/// A contact problem as bare matrices, in one of FCLIB's forms. It asks for impulses r and velocities u that
/// obey a friction law, and for multipliers l:
///
///     local:    u = W r + V l + q,                        V' r + R l + s = 0
///     global:   u = H' v + w,    M v = H r + G l + f,     G' v + b = 0
struct Problem {
  enum class Form { local, global, global_rolling };

  Form form = Form::local;
  int components = 3;  ///< Of a contact: the normal one, the tangential ones, and any of rolling.
  std::vector<double> friction;
  std::vector<double> rolling_friction;  ///< A length. Only in the rolling form.

  SparseMatrix contact_matrix;           ///< W or H.
  std::vector<double> contact_offsets;   ///< q or w.
  SparseMatrix equality_matrix;          ///< V or G.
  std::vector<double> equality_offsets;  ///< s or b. Empty without equalities.
  SparseMatrix equality_response;        ///< R.
  SparseMatrix mass;                     ///< M.
  std::vector<double> momenta;           ///< f.
  std::string mass_source;               ///< Where M came from, to start an error with.
};

struct Solution {
  std::vector<double> impulses;         ///< r.
  std::vector<double> velocities;       ///< u.
  std::vector<double> multipliers;      ///< l.
  std::vector<double> body_velocities;  ///< v. Empty in the local form.
};

}  // namespace scree::matrix
