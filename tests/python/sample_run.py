"""Writes the files of a run, as docs/outputs.md describes them."""

import contextlib
import io
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np

UPRIGHT = (1, 0, 0, 0)
SILO_WALLS = [
    ("tube", (1, 1, 2), (0, 0, 1.5), UPRIGHT),
    ("funnel", (0.5, 1, 0.5), (0, 0, 0.25), UPRIGHT),
    ("plane", (0, 0, 1), (0, 0, 0), UPRIGHT),
    ("sphere", (0.2, 0, 0), (0, 0, 2), UPRIGHT),
]


def write_frame(path, position, radius, velocity=0.0, walls=(), time=1.5):
    position = np.reshape(position, (-1, 3)).astype(float)
    count = len(position)
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        file.attrs["time"] = time
        file["id"] = np.arange(1, count + 1, dtype=np.uint64)
        file["group"] = file["rank"] = np.zeros(count, dtype=np.uint32)
        file["group_names"] = np.array(["sand"], dtype="S4")
        file["orientation"] = np.tile(np.array(UPRIGHT, dtype=float), (count, 1))
        file["radius"] = np.full(count, radius, dtype=float)
        file["position"] = position
        file["velocity"] = np.full((count, 3), velocity, dtype=float)
        file["angular_velocity"] = np.zeros((count, 3))
        file["fixed"] = np.zeros(count, dtype=np.uint8)
        file["walls/kind"] = np.array([wall[0] for wall in walls], dtype="S6")
        for place, (name, width) in enumerate([("dimensions", 3), ("position", 3), ("orientation", 4)], 1):
            file[f"walls/{name}"] = np.array([wall[place] for wall in walls], dtype=float).reshape(-1, width)


class FolderTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def call(self, main, *arguments):
        """Returns the exit status and the standard error of a command."""
        errors = io.StringIO()
        with contextlib.redirect_stderr(errors), contextlib.redirect_stdout(io.StringIO()):
            status = main([str(argument) for argument in arguments])
        return status, errors.getvalue()
