"""scree solve, judged by closed forms, by a check that shares no code with it, and by FCLIB's own library."""

import ctypes
import ctypes.util
import unittest

import h5py
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from bench.fclib.check import error_of_file, read_problem
from fclib_files import STORAGES, TOP, ProgramTest, local_form, random_problem, solution_of, write_problem

REAL_PROBLEMS = sorted((TOP.parent / "shared" / "data" / "fclib").glob("*.hdf5"))
METHODS = ("automatic", "newton", "accelerated", "gauss-seidel", "jacobi", "apgd")

# A unit mass that hits the ground at 1 and slides at 5.
SLIDER = {"W": np.eye(3), "q": [-1, 3, 4], "mu": [0.5]}


class SolveTest(ProgramTest):
    def solve(self, problem, *options, storage="triplets", changes=None, **keywords):
        write_problem(self.folder / "in.hdf5", problem, storage, changes)
        self.solved = self.folder / "out.hdf5"
        self.done = self.scree("solve", "in.hdf5", "--output", self.solved, *options, **keywords)
        return solution_of(self.solved)

    def test_a_sliding_mass_meets_both_closed_forms(self):
        coulomb = self.solve(SLIDER)
        assert_allclose(coulomb["r"], [1, -0.3, -0.4], atol=1e-7)
        assert_allclose(coulomb["u"], [0, 2.7, 3.6], atol=1e-7)
        self.assertGreater(error_of_file(self.solved, coulomb=False), 0.1)
        cone = self.solve(SLIDER, "--friction-law", "cone")
        assert_allclose(cone["r"], [2.8, -0.84, -1.12], atol=1e-7)
        self.assertGreater(error_of_file(self.solved), 0.1)

    def test_rolling_friction_stops_at_its_bound(self):
        problem = {"M": np.eye(5), "H": np.eye(5), "f": [-2, 0.1, 0, 0, 3], "w": np.zeros(5)}
        solution = self.solve({**problem, "mu": [0.5], "mu_r": [0.25]})
        assert_allclose(solution["v"], [0, 0, 0, 0, 2.5], atol=1e-7)

    def test_every_method_solves_every_form_under_both_laws(self):
        problems = [
            random_problem(1, equalities=2),
            local_form(random_problem(2, equalities=3)),
            local_form(random_problem(3, components=2)),
            random_problem(4, components=5, rolling=True, equalities=1),
            random_problem(5, components=3, rolling=True),
        ]
        for index, problem in enumerate(problems):
            for method, law in ((method, law) for method in METHODS for law in ("coulomb", "cone")):
                with self.subTest(problem=index, method=method, law=law):
                    solution = self.solve(problem, "--method", method, "--friction-law", law)
                    self.assertLess(error_of_file(self.solved, law == "coulomb"), 1.001e-8)
                    unknowns = np.append(solution["r"], solution.get("l", []))
                    stated = read_problem(self.solved)
                    velocities = stated.velocities(unknowns)[: len(solution["r"])]
                    assert_allclose(solution["u"], velocities, atol=1e-11)
                    if "M" in problem:
                        assert_allclose(solution["v"], stated.body_velocities(unknowns), atol=1e-11)

    def test_every_way_to_store_a_problem_gives_one_solution(self):
        problem = random_problem(6, equalities=2)
        expected = self.solve(problem)["r"]
        for storage in STORAGES:
            for mass in (problem["M"], np.triu(problem["M"]), np.tril(problem["M"])):
                assert_allclose(self.solve({**problem, "M": mass}, storage=storage)["r"], expected, atol=1e-9)
        untidy = {"W/nz": 4, "W/i": [0, 1, 2, 2, -7], "W/p": [0.0, 1, 2, 2, 99]}
        untidy.update({"W/x": np.float32([1, 1, 0.5, 0.5, np.nan]), "vectors/q": [[-1], [3], [4]]})
        assert_allclose(self.solve(SLIDER, changes=untidy)["r"], [1, -0.3, -0.4], atol=1e-7)

    def test_ranks_change_nothing(self):
        alone = self.solve(random_problem(7), "--method", "apgd")
        assert_array_equal(self.solve(random_problem(7), "--method", "apgd", ranks=3)["r"], alone["r"])
        self.assertEqual(self.done.stdout.count("solved:"), 1)

    def test_newton_finishes_by_itself_under_a_heavy_load(self):
        masses = np.append(np.ones(19), 1e6)
        column = np.kron(np.eye(20) - np.eye(20, k=1), np.eye(3))
        weights = np.kron(masses, [-1, 0, 0])
        problem = {"M": np.diag(masses.repeat(3)), "H": column, "f": weights, "w": 0 * weights}
        solution = self.solve({**problem, "mu": [0.3] * 20}, "--history", "history.csv")
        assert_allclose(solution["r"][::3], np.cumsum(masses[::-1])[::-1], rtol=1e-6)
        history = np.genfromtxt(self.folder / "history.csv", delimiter=",", names=True)
        self.assertEqual(history["error"][0], 1)
        self.assertLessEqual(history["error"][-1], 1e-8)
        self.assertGreater(history["newton_steps"][-1], 0)
        self.assertLess(history["sweeps"][-1], 1000)

    def test_a_miss_exits_1_with_its_true_error_and_best_solution(self):
        self.solve(random_problem(8), "--max-sweeps", "3", status=1)
        error = error_of_file(self.solved)
        self.assertIn(f"missed the tolerance of 1e-08: error {error:.2e}", self.done.stderr)
        squeezed = {"W": np.kron([[1, -1], [-1, 1]], np.eye(3)), "q": [-1, 0, 0, -1, 0, 0], "mu": [0.1, 0.1]}
        for method in METHODS:
            self.assertTrue(np.isfinite(self.solve(squeezed, "--method", method, status=1)["r"]).all())

    def test_a_bad_file_is_refused_by_its_dataset(self):
        whole = random_problem(9, components=5, rolling=True, equalities=1)
        mass = {"M": np.ones((3, 3)), "H": np.eye(3), "f": [-1, 0, 0], "w": [0, 0, 0], "mu": [0.5]}
        for problem, storage, changes, message in [
            (SLIDER, "rows", {"vectors/q": None}, "/fclib_local/vectors/q: is missing"),
            (SLIDER, "rows", {"vectors/q": [1, 2]}, "/vectors/q: holds 2 numbers, but W/m calls for 3"),
            (SLIDER, "rows", {"vectors/q": [1, np.nan, 2]}, "/vectors/q: entry 1 is nan"),
            (SLIDER, "rows", {"vectors/mu": [-1]}, "/vectors/mu: entry 0 is -1, and must not be negative"),
            (SLIDER, "rows", {"vectors/mu": "high"}, "/vectors/mu: does not hold numbers"),
            (SLIDER, "rows", {"vectors/s": [1]}, "/V/n: is missing"),
            (SLIDER, "rows", {"spacedim": [4]}, "/spacedim: is 4, and must be 2 or 3"),
            (SLIDER, "rows", {"spacedim": [2]}, "/W/m: is 3, and must be a multiple of spacedim"),
            (SLIDER, "rows", {"W/n": [6]}, "/W/n: is 6, but W/m calls for 3"),
            (SLIDER, "rows", {"W/nz": [-3]}, "/W/nz: is -3"),
            (SLIDER, "rows", {"W/i": [0, 1, 3]}, "/W/i: entry 2 is 3, and must be an index from 0 to 2"),
            (SLIDER, "columns", {"W/p": [0, 2, 1, 3]}, "/W/p: must start at 0 and never fall"),
            (SLIDER, "columns", {"W/p": [0, 1, 2, 2**31]}, "/W/p: entry 3"),
            (SLIDER, "columns", {"W/x": [1.0]}, "/W/x: holds 1 numbers"),
            (SLIDER, "triplets", {"W/p": [0, -1, 2]}, "/W/p: entry 1 is -1"),
            (whole, "triplets", {"vectors/mu_r": [0.1]}, "/fclib_global_rolling/vectors/mu_r: holds 1"),
            (whole, "triplets", {"G/m": [35]}, "/G/m: is 35, but M/m calls for 36"),
            (mass, "triplets", {}, "/fclib_global/M: is singular"),
            ({**mass, "M": np.diag([1, 0, 1])}, "rows", {}, "/fclib_global/M: is not positive definite"),
        ]:
            with self.subTest(message):
                write_problem(self.folder / "bad.hdf5", problem, storage, changes)
                errors = self.scree("solve", "bad.hdf5", "--output", "out.hdf5", status=2).stderr
                self.assertTrue(errors.startswith("bad.hdf5: /fclib_"), errors)
                self.assertIn(message, errors)
                self.assertFalse((self.folder / "out.hdf5").exists())

    def test_other_files_and_bad_options_are_refused(self):
        write_problem(self.folder / "in.hdf5", SLIDER)
        h5py.File(self.folder / "empty.hdf5", "w").close()
        (self.folder / "text.hdf5").write_text("W q mu")
        (self.folder / "cut.hdf5").write_bytes((self.folder / "in.hdf5").read_bytes()[:3000])
        for arguments, message in [
            ("empty.hdf5", "not an FCLIB file: it has no /fclib_local"),
            ("text.hdf5", "not an FCLIB file: it is not HDF5"),
            ("cut.hdf5", "truncated"),
            ("absent.hdf5", "No such file"),
            ("in.hdf5 --method lemke", '--method: "lemke" is not one of'),
            ("in.hdf5 --tolerance 0", "--tolerance"),
            ("in.hdf5 --output no/out.hdf5", "there is no folder no"),
            ("in.hdf5 --history in.hdf5", "--history would replace"),
        ]:
            self.assertIn(message, self.scree("solve", *arguments.split(), status=2).stderr)

    def test_fclibs_own_library_reads_the_solution(self):
        library = ctypes.CDLL(ctypes.util.find_library("fclib") or "libfclib.so")
        library.fclib_read_solution.restype = ctypes.POINTER(ctypes.POINTER(ctypes.c_double))
        problem = random_problem(10, equalities=2)
        for form, stated in (("global", problem), ("local", local_form(problem))):
            solution = self.solve(stated)
            self.scree("solve", self.solved, "--output", self.solved)
            self.assertTrue(getattr(library, f"fclib_read_{form}")(bytes(self.solved)))
            vectors = library.fclib_read_solution(bytes(self.solved))
            for name, values in solution.items():
                assert_array_equal(vectors["vurl".index(name)][: len(values)], values)

    @unittest.skipUnless(REAL_PROBLEMS, "../shared/data/fclib is absent")
    def test_real_problems_reach_eight_digits(self):
        for file, law in ((file, law) for file in REAL_PROBLEMS for law in ("coulomb", "cone")):
            with self.subTest(file=file.name, law=law):
                self.scree("solve", file, "--output", "out.hdf5", "--friction-law", law)
                self.assertLessEqual(error_of_file(self.folder / "out.hdf5", law == "coulomb"), 1e-8)
