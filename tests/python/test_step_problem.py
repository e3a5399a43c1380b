"""A step's problem, exported as FCLIB and solved there, must give what the simulator's methods give."""

import ctypes
import ctypes.util
import json

import h5py
import numpy as np
from numpy.testing import assert_allclose

from bench.fclib.check import read_problem
from fclib_files import ProgramTest, solution_of

# Spheres and boxes on a belt, in several tiles, with two coefficients of friction.
SCENE = """
time = { step = 0.005, end = 0.3 }
solver = { tile_size = 0.2 }
domain = { min = [-0.15, -0.15, -1], max = [0.15, 0.15, 2], periodic = ["x", "y"] }
materials.rough = { density = 1000, friction = 0.5 }
materials.smooth = { density = 3000, friction = 0.2 }

[[body]]
shape = "plane"
normal = [0, 0, 1]
surface_velocity = [0.2, 0.1, 0]
material = "rough"

[[fill]]
name = "balls"
shape = "sphere"
radius = [0.025, 0.035]
count = 40
material = "rough"
region = { min = [-0.15, -0.15, 0], max = [0.15, 0.15, 0.3] }

[[fill]]
name = "boxes"
shape = "box"
size = [0.04, 0.05, 0.07]
count = 6
material = "smooth"
region = { min = [-0.15, -0.15, 0], max = [0.15, 0.15, 0.3] }
"""


def settings(*pairs):
    return [word for pair in pairs for word in ("--set", pair)]


class StepProblemTest(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "scene.toml").write_text(SCENE)

    def run_scene(self, folder, *pairs, source="scene.toml", ranks=1):
        self.scree("run", source, "--out", folder, "--quiet", *settings(*pairs), ranks=ranks)
        return json.loads((self.folder / folder / "summary.json").read_text())

    def last_checkpoint(self, folder):
        return max((self.folder / folder / "checkpoints").iterdir())

    def test_the_exported_problem_is_the_next_step(self):
        self.run_scene("first", "solver.friction_law=cone")
        self.scree("export", "first", "step.hdf5", ranks=2)
        library = ctypes.CDLL(ctypes.util.find_library("fclib") or "libfclib.so")
        self.assertTrue(library.fclib_read_global(bytes(self.folder / "step.hdf5")))
        problem = read_problem(self.folder / "step.hdf5")
        self.assertEqual(set(problem.friction), {0.2, 0.5})
        self.scree("solve", "step.hdf5", "--friction-law", "cone", "--output", "step.hdf5")
        expected = solution_of(self.folder / "step.hdf5")["v"].reshape(-1, 6)
        self.assertGreater(np.abs(expected.ravel() - problem.body_velocities(0 * problem.offsets)).max(), 1)
        close = ["time.end=0.305", "solver.tolerance=0", "solver.max_sweeps=3000", "solver.precision=double"]
        for method in ("accelerated", "apgd"):
            self.run_scene(method, *close, f"solver.method={method}", source=self.last_checkpoint("first"))
            self.scree("export", method, "state.csv")
            state = np.genfromtxt(self.folder / "state.csv", delimiter=",", names=True)
            with h5py.File(self.folder / "step.hdf5") as stored:
                self.assertEqual(list(stored["scree/body_id"]), list(state["id"]))
            velocities = np.transpose([state[name] for name in ("vx", "vy", "vz", "wx", "wy", "wz")])
            assert_allclose(velocities[:, :3], expected[:, :3], atol=1e-5, err_msg=method)
            # A box's angular velocity changes further as it turns freely.
            assert_allclose(velocities[:40, 3:], expected[:40, 3:], atol=1e-3, err_msg=method)

    def test_apgd_keeps_the_bits_across_ranks_restarts_and_vector_targets(self):
        whole = self.run_scene("whole", "solver.method=apgd")
        self.assertLess(whole["max_penetration"], 1e-3)
        self.assertNotEqual(whole["state_hash"], self.run_scene("other")["state_hash"])
        self.run_scene("half", "solver.method=apgd", "time.end=0.2", ranks=3)
        narrower = ["--simd", "AVX2"] if whole["simd"] == "AVX-512" else []
        self.scree("run", self.last_checkpoint("half"), "--out", "rest", *narrower, *settings("time.end=0.3"))
        rest = json.loads((self.folder / "rest" / "summary.json").read_text())
        self.assertEqual(rest["state_hash"], whole["state_hash"])

    def test_what_neither_can_hold_is_refused_by_name(self):
        cohesive = "materials.rough.cohesion=0.1"
        named = '[[body]]\nname = "b"\nshape = "sphere"\nradius = 0.03\nposition = [0, 0, 1]\n'
        load = 'material = "rough"\n[[load]]\nbody = "b"\nforce = [1, 0, 0]\n'
        (self.folder / "loaded.toml").write_text(SCENE + named + load)
        refusal = self.scree("check", "loaded.toml", *settings("solver.method=apgd"), status=2)
        self.assertIn('"apgd" is not supported with [[load]]', refusal.stderr)
        self.run_scene("cohesive", cohesive, "time.end=0")
        self.assertIn("has cohesion", self.scree("export", "cohesive", "step.hdf5", status=2).stderr)
        self.run_scene("apart", "time.end=0", "fill.balls.count=1", "fill.boxes.count=1")
        self.assertIn("nothing is in contact", self.scree("export", "apart", "step.hdf5", status=2).stderr)
        self.assertFalse((self.folder / "step.hdf5").exists())
