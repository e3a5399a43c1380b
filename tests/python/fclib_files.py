"""Writes FCLIB files with h5py, makes problems to put in them, and runs the built program."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np
import scipy.sparse as sparse

TOP = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("SCREE_PROGRAM", TOP / "build" / "scree"))
STORAGES = ("triplets", "columns", "rows")


def matrix_datasets(dense, storage):
    entries = sparse.coo_matrix(dense)
    if storage == "triplets":
        count, outer, inner = entries.nnz, entries.col, entries.row
    else:
        entries, count = (entries.tocsc(), -1) if storage == "columns" else (entries.tocsr(), -2)
        outer, inner = entries.indptr, entries.indices
    sizes = {"m": dense.shape[0], "n": dense.shape[1], "nz": count, "nzmax": entries.nnz}
    arrays = {"p": outer, "i": inner, "x": entries.data}
    return {**{key: np.int32([size]) for key, size in sizes.items()}, **arrays}


def write_problem(file, problem, storage="triplets", changes=None):
    """Capitals name matrices. `changes` replaces datasets, or with None leaves them out."""
    form = "local" if "W" in problem else "global_rolling" if "mu_r" in problem else "global"
    datasets = {"spacedim": np.int32([len(problem["q" if "W" in problem else "w"]) // len(problem["mu"])])}
    for name, values in problem.items():
        if name.isupper():
            parts = matrix_datasets(np.array(values, float), storage)
            datasets.update({f"{name}/{key}": part for key, part in parts.items()})
        else:
            datasets[f"vectors/{name}"] = np.array(values, float)
    with h5py.File(file, "w") as stored:
        for name, values in {**datasets, **(changes or {})}.items():
            if values is not None:
                stored[f"fclib_{form}/{name}"] = values


def random_problem(seed, components=3, rolling=False, equalities=0):
    """Twelve contacts among six bodies, in the global form. Nothing overlaps, so it has a solution."""
    random = np.random.default_rng(seed)
    bodies, contacts = 6, 12
    factors = random.normal(size=(bodies, 6, 6))
    jacobian = np.zeros((bodies, 6, contacts, components))
    for contact in range(contacts):
        jacobian[random.choice(bodies, 2, replace=False), :, contact] = random.normal(size=(2, 6, components))
    gaps = np.zeros((contacts, components))
    gaps[:, 0] = random.uniform(0, 0.1, contacts)
    problem = {
        "M": sparse.block_diag([factor @ factor.T + 3 * np.eye(6) for factor in factors]).toarray(),
        "H": jacobian.reshape(6 * bodies, -1),
        "f": random.normal(size=6 * bodies),
        "w": gaps.ravel(),
        "mu": np.append(random.uniform(0.1, 0.6, contacts - 1), 0),
    }
    if rolling:
        problem["mu_r"] = np.append(0, random.uniform(0.05, 0.3, contacts - 1))
    if equalities:
        problem["G"] = random.normal(size=(6 * bodies, equalities))
        problem["b"] = random.normal(scale=1e-3, size=equalities)
    return problem


def local_form(problem):
    inverse, contacts = np.linalg.inv(problem["M"]), problem["H"]
    local = {"W": contacts.T @ inverse @ contacts, "mu": problem["mu"]}
    local["q"] = contacts.T @ inverse @ problem["f"] + problem["w"]
    if "G" in problem:
        rows = problem["G"]
        local.update(V=contacts.T @ inverse @ rows, R=rows.T @ inverse @ rows)
        local["s"] = rows.T @ inverse @ problem["f"] + problem["b"]
    return local


def solution_of(file):
    with h5py.File(file) as stored:
        return {name: values[()] for name, values in stored["solution"].items()}


class ProgramTest(unittest.TestCase):
    """Works in a scratch folder."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def scree(self, *arguments, status=0, ranks=1):
        launcher = ["mpirun", "--oversubscribe", "-n", str(ranks)] if ranks > 1 else []
        # Without its daemon and its search for a network, a lone Open MPI process starts ten times as fast.
        quick = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self"}
        done = subprocess.run(
            [*launcher, PROGRAM, *arguments],
            cwd=self.folder,
            env={**os.environ, **({} if launcher else quick)},
            capture_output=True,
            text=True,
            timeout=600,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done
