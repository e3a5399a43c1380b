"""Times one solver on one problem. A time counts only if check.py accepts the solution."""

import math
import os
import re
import resource
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.sparse as sparse
from scipy.sparse.linalg import spsolve

from bench.fclib.check import Problem, Vector, error_of_file

TOLERANCE = 1e-8
SICONOS = {"Siconos NSGS": "nsgs", "Siconos ADMM": "admm", "Siconos Newton": "newton", "Siconos PROX": "prox"}


@dataclass
class Timing:
    """Processor seconds, which are infinite if the tolerance was missed, and a word on how it ended."""

    seconds: float
    note: str


@dataclass
class Runner:
    scree: Path
    peer: Path
    scratch: Path
    cap: int

    def history(self, file: Path, *options: str) -> tuple[Vector, Vector]:
        """The seconds and errors of a scree solve."""
        table = self.scratch / "history.csv"
        command = [self.scree, "solve", file.resolve(), "--quiet", "--history", table, *options]
        done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
        if done.returncode != 0 and "missed the tolerance" not in done.stderr:
            raise SystemExit(done.stderr)
        rows = np.loadtxt(table, delimiter=",", skiprows=1, ndmin=2)
        return rows[:, 2], rows[:, 3]

    def time_scree(self, file: Path) -> Timing:
        solved = self.scratch / "solved.hdf5"
        seconds = min(self.history(file, "--output", str(solved))[0][-1] for _ in range(3))
        error = error_of_file(solved)
        return Timing(seconds if error <= TOLERANCE and seconds <= self.cap else math.inf, f"{error:.1e}")

    def time_siconos(self, problem: Problem, solver: str) -> Timing:
        """Siconos scales its error otherwise, so its tolerance is lowered until the check is met. Only the
        last run is timed."""
        if problem.rolling_friction is not None:
            solver = "rolling-" + solver
        planar = problem.components != (3 if problem.rolling_friction is None else 5)
        equalities = len(problem.offsets) > problem.components * len(problem.friction)
        if planar or equalities or solver in ("rolling-newton", "rolling-prox"):
            return Timing(math.inf, "n/a")
        self._write_local_form(problem)
        tolerance = TOLERANCE
        for _ in range(8):
            timing = self._run_peer(solver, tolerance)
            if math.isinf(timing.seconds):
                return timing
            impulses = np.fromfile(self.scratch / "impulses")
            error = problem.error(impulses) if np.isfinite(impulses).all() else math.inf
            if error <= TOLERANCE:
                again = [self._run_peer(solver, tolerance) for _ in range(2 if timing.seconds < 0.5 else 0)]
                return min([timing, *again], key=lambda run: run.seconds)
            if error > 1e-2:
                break
            tolerance *= 0.7 * TOLERANCE / error
        return Timing(math.inf, "fails")

    def _write_local_form(self, problem: Problem) -> None:
        matrix = problem.local
        if matrix is None:
            matrix = problem.jacobian.T @ spsolve(problem.mass, problem.jacobian)
        entries = sparse.coo_matrix(matrix)
        rolling = [] if problem.rolling_friction is None else problem.rolling_friction
        offsets = problem.velocities(0 * problem.offsets)
        vectors = [offsets, problem.friction, rolling, entries.row, entries.col, entries.data]
        np.concatenate([[len(vector), *vector] for vector in vectors]).tofile(self.scratch / "problem")

    def _run_peer(self, solver: str, tolerance: float) -> Timing:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_CPU, (self.cap, self.cap))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

        done = subprocess.run(
            [str(self.peer), solver, str(tolerance), "problem", "impulses"],
            cwd=self.scratch,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
            preexec_fn=limit,
            capture_output=True,
            text=True,
        )
        if done.returncode in (-signal.SIGKILL, -signal.SIGXCPU):
            return Timing(math.inf, "cap")
        found = re.search(r"^seconds (\S+)$", done.stdout, re.MULTILINE)
        return Timing(float(found[1]), "") if found else Timing(math.inf, "aborts")
