"""Every stored number is that of one rank, also when each rank holds several runs of the curve."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np

TOP = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("SCREE_PROGRAM", TOP / "build" / "scree"))

ADDITIONS = """
[[fill]]
shape = "box"
size = [0.03, 0.02, 0.01]
count = 60
region = { min = [0, -0.1, 0.09], max = [2.2, 0.1, 0.13] }

[[probe]]
name = "layers"
region = { min = [0, -0.1, 0], max = [2.4, 0.1, 0.2] }
bins = [1, 1, 4]

[output]
every = 0.1
contacts = true

[checkpoint]
every = 0.1
keep = 20
"""


def datasets(file):
    with h5py.File(file) as opened:
        names = []
        opened.visit(names.append)
        return {name: opened[name][()] for name in names if isinstance(opened[name], h5py.Dataset)}


class StirredBed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        scene = cls.folder / "stirred.toml"
        scene.write_text((TOP / "tests" / "data" / "stirred.toml").read_text() + ADDITIONS)
        allowed = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                   "OMPI_MCA_mpi_yield_when_idle": "1"}
        for ranks in 1, 3:
            subprocess.run(["mpirun", "--oversubscribe", "-n", str(ranks), PROGRAM, "run", scene, "--quiet",
                            "--set", "time.end=1", "--set", "body.ball.mass=15",
                            "--out", cls.folder / str(ranks)],
                           check=True, timeout=300, env=os.environ | allowed)

    def test_the_stirred_tiles_are_dealt_out(self):
        owners = [datasets(frame)["rank"] for frame in (self.folder / "3" / "frames").glob("*.h5")]
        self.assertTrue(any((np.diff(ranks) < 0).any() for ranks in owners))

    def test_the_files_are_those_of_one_rank(self):
        files = sorted(file.relative_to(self.folder / "1") for file in (self.folder / "1").rglob("*.h5"))
        self.assertEqual({file.parts[0] for file in files}, {"checkpoints", "frames", "probes"})
        for file in files:
            alone, shared = (datasets(self.folder / ranks / file) for ranks in "13")
            self.assertEqual(alone.keys(), shared.keys())
            for name in alone.keys() - {"rank"}:
                np.testing.assert_array_equal(shared[name], alone[name], f"{file}: {name}")

    def test_so_is_the_hash(self):
        alone, shared = (json.loads((self.folder / ranks / "summary.json").read_text()) for ranks in "13")
        self.assertEqual(shared["state_hash"], alone["state_hash"])
