"""Judges the /solution of FCLIB files. It shares no code with scree, and no formula that it could avoid.

Usage: python3 -m bench.fclib.check [--cone] SOLVED.hdf5...
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.sparse as sparse
from numpy.typing import NDArray
from scipy.sparse.linalg import splu

Vector = NDArray[np.float64]


@dataclass
class Problem:
    """With x the impulses and then the multipliers, their velocities are local @ x + offsets, or for a global
    problem jacobian.T @ v + offsets, where mass @ v = jacobian @ x + momenta."""

    components: int
    friction: Vector
    rolling_friction: Vector | None
    offsets: Vector
    local: Any = None
    jacobian: Any = None
    mass: Any = None
    momenta: Any = None

    def body_velocities(self, unknowns: Vector) -> Vector:
        return np.asarray(splu(self.mass).solve(self.jacobian @ unknowns + self.momenta))

    def velocities(self, unknowns: Vector) -> Vector:
        if self.local is not None:
            return np.asarray(self.local @ unknowns + self.offsets)
        return np.asarray(self.jacobian.T @ self.body_velocities(unknowns) + self.offsets)

    def error(self, unknowns: Vector, coulomb: bool = True) -> float:
        rows = len(self.friction) * self.components
        velocities = self.velocities(unknowns)
        squares = float(np.sum(velocities[rows:] ** 2))
        for contact, (impulse, velocity) in enumerate(
            zip(unknowns[:rows].reshape(-1, self.components), velocities[:rows].reshape(-1, self.components))
        ):
            coefficients = [self.friction[contact]]
            if self.rolling_friction is not None:
                coefficients.append(self.rolling_friction[contact])
            trial = impulse - velocity
            if coulomb:
                trial[0] -= np.linalg.norm(velocity[1:].reshape(len(coefficients), -1), axis=1) @ coefficients
            squares += float(np.sum((impulse - _nearest_in_cone(trial, np.array(coefficients))) ** 2))
        return float(np.sqrt(squares) / (np.linalg.norm(self.velocities(0 * unknowns)) or 1))


def _nearest_in_cone(point: Vector, coefficients: Vector) -> Vector:
    """Finds the normal part by brute force: the distance is convex in it, with a kink for each disc."""
    discs = point[1:].reshape(len(coefficients), -1)
    lengths = np.linalg.norm(discs, axis=1)
    kinks = lengths[coefficients > 0] / coefficients[coefficients > 0]
    normals = np.sort([0, *kinks, max([0, point[0], *kinks]) + abs(point[0])])
    slopes = [x - point[0] - coefficients @ np.maximum(lengths - coefficients * x, 0) for x in normals]
    normal = float(np.interp(0, slopes, normals))
    kept = np.minimum(1, coefficients * normal / np.where(lengths > 0, lengths, 1))
    return np.concatenate([[normal], (kept[:, None] * discs).ravel()])


def _matrix(group: Any) -> Any:
    rows, columns, count = (int(np.ravel(group[key])[0]) for key in ("m", "n", "nz"))
    outer, inner, values = (np.ravel(group[key]) for key in ("p", "i", "x"))
    if count >= 0:
        return sparse.coo_matrix((values[:count], (inner[:count], outer[:count])), (rows, columns)).tocsc()
    kind, lines = (sparse.csc_matrix, columns) if count == -1 else (sparse.csr_matrix, rows)
    return kind((values[: outer[lines]], inner[: outer[lines]], outer[: lines + 1]), (rows, columns)).tocsc()


def read_problem(file: Path) -> Problem:
    with h5py.File(file) as stored:
        group = next(stored[name] for name in stored if name.startswith("fclib_"))
        vectors = {name: np.ravel(values) for name, values in group["vectors"].items()}
        offsets = np.concatenate([vectors[name] for name in "qwsb" if name in vectors])
        problem = Problem(int(np.ravel(group["spacedim"])[0]), vectors["mu"], vectors.get("mu_r"), offsets)
        if "W" in group:
            problem.local = _matrix(group["W"])
            if "V" in group:
                coupling = _matrix(group["V"])
                problem.local = sparse.bmat([[problem.local, coupling], [coupling.T, _matrix(group["R"])]])
            return problem
        mass = _matrix(group["M"])
        if not sparse.tril(mass, -1).count_nonzero() or not sparse.triu(mass, 1).count_nonzero():
            mass = mass + mass.T - sparse.diags(mass.diagonal())
        problem.mass = mass.tocsc()
        problem.jacobian = sparse.hstack([_matrix(group[name]) for name in "HG" if name in group]).tocsc()
        problem.momenta = vectors["f"]
        return problem


def error_of_file(file: Path, coulomb: bool = True) -> float:
    """From the stored impulses and multipliers alone."""
    with h5py.File(file) as stored:
        unknowns = np.concatenate([stored["solution"][name] for name in "rl" if name in stored["solution"]])
    return read_problem(file).error(unknowns, coulomb)


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints the error of each file's /solution.")
    parser.add_argument("--cone", action="store_true", help="judge by the convex law, not Coulomb's")
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    for file in arguments.files:
        print(f"{error_of_file(file, not arguments.cone):.2e}  {file}")


if __name__ == "__main__":
    main()
