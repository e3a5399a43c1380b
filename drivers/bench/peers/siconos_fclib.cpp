// Usage: siconos_fclib SOLVER TOLERANCE PROBLEM IMPULSES
// Solves the local problem that fclib/solvers.py has written, with one of Siconos's solvers at its default
// settings. Writes the impulses, and prints the processor seconds of the solve alone.

#include <CSparseMatrix.h>
#include <FrictionContactProblem.h>
#include <Friction_cst.h>
#include <NonSmoothDrivers.h>
#include <NumericsMatrix.h>
#include <NumericsSparseMatrix.h>
#include <RollingFrictionContactProblem.h>
#include <SolverOptions.h>
#include <SparseBlockMatrix.h>

#include <cstdio>
#include <ctime>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace {

const std::map<std::string, int> solvers{{"nsgs", SICONOS_FRICTION_3D_NSGS},
                                         {"admm", SICONOS_FRICTION_3D_ADMM},
                                         {"newton", SICONOS_FRICTION_3D_NSN_AC},
                                         {"prox", SICONOS_FRICTION_3D_PROX},
                                         {"rolling-nsgs", SICONOS_ROLLING_FRICTION_3D_NSGS},
                                         {"rolling-admm", SICONOS_ROLLING_FRICTION_3D_ADMM}};

/// Under a limit on processor time, the clock of the whole process moves only in ticks.
double processor_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

/// Its length and then its numbers, all as doubles.
std::vector<double> read_vector(std::istream& input) {
  double length = 0;
  input.read(reinterpret_cast<char*>(&length), sizeof length);
  std::vector<double> values(static_cast<std::size_t>(length));
  input.read(reinterpret_cast<char*>(values.data()),
             static_cast<std::streamsize>(values.size() * sizeof length));
  return values;
}

/// Gauss-Seidel is quickest on blocks, and the others factor compressed columns.
NumericsMatrix* read_matrix(std::istream& input, int size, int block_size) {
  const std::vector<double> rows = read_vector(input);
  const std::vector<double> columns = read_vector(input);
  const std::vector<double> values = read_vector(input);
  NumericsMatrix* matrix = NM_create(NM_SPARSE, size, size);
  NM_triplet_alloc(matrix, static_cast<CS_INT>(values.size()));
  matrix->matrix2->origin = NSM_TRIPLET;
  for (std::size_t i = 0; i < values.size(); ++i) {
    NM_entry(matrix, static_cast<int>(rows[i]), static_cast<int>(columns[i]), values[i]);
  }
  NM_csc(matrix);
  if (block_size == 0) {
    return matrix;
  }
  if (block_size == 5) {  // Siconos 4.4 aborts on sparse blocks of this size.
    NumericsMatrix* dense = NM_create(NM_DENSE, size, size);
    NM_to_dense(matrix, dense);
    return dense;
  }
  SparseBlockStructuredMatrix* blocks = SBM_new();
  SBM_from_csparse(block_size, NM_csc(matrix), blocks);
  return NM_new_SBM(size, size, blocks);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 4 || !solvers.contains(words[0])) {
    std::fputs("usage: siconos_fclib SOLVER TOLERANCE PROBLEM IMPULSES\n", stderr);
    return 2;
  }
  std::ifstream input(words[2], std::ios::binary);
  std::vector<double> offsets = read_vector(input);
  std::vector<double> friction = read_vector(input);
  std::vector<double> rolling_friction = read_vector(input);
  const auto size = static_cast<int>(offsets.size());
  const auto contacts = static_cast<int>(friction.size());
  const int components = rolling_friction.empty() ? 3 : 5;
  NumericsMatrix* matrix = read_matrix(input, size, words[0].ends_with("nsgs") ? components : 0);

  SolverOptions* options = solver_options_create(solvers.at(words[0]));
  options->dparam[SICONOS_DPARAM_TOL] = std::stod(words[1]);
  options->iparam[SICONOS_IPARAM_MAX_ITER] = 100'000'000;  // The caller limits the time.
  std::vector<double> impulses(size);
  std::vector<double> velocities(size);
  const double start = processor_seconds();
  if (rolling_friction.empty()) {
    FrictionContactProblem problem{components, contacts, matrix, offsets.data(), friction.data()};
    fc3d_driver(&problem, impulses.data(), velocities.data(), options);
  } else {
    RollingFrictionContactProblem problem{components,     contacts,        matrix,
                                          offsets.data(), friction.data(), rolling_friction.data()};
    rolling_fc3d_driver(&problem, impulses.data(), velocities.data(), options);
  }
  std::printf("\nseconds %g\n", processor_seconds() - start);
  std::ofstream(words[3], std::ios::binary)
      .write(reinterpret_cast<const char*>(impulses.data()),
             static_cast<std::streamsize>(size * sizeof(double)));
}
