"""The scaling study: its scenes, its arithmetic, and one small study of each kind on the built program."""

import contextlib
import csv
import io
import math
import os
import subprocess
import tempfile
import tomllib
import unittest
from pathlib import Path

from scree.scaling import CHECKOUT, main, parse_arguments
from scree.scaling_cases import CASES, evenest_factors
from scree.scaling_plan import plan_study
from scree.scaling_table import Point, table_of

PROGRAM = Path(os.environ.get("SCREE_PROGRAM", CHECKOUT / "build/scree"))
POUR = str(CHECKOUT / "tests/data/pour.toml")
DROP = str(CHECKOUT / "tests/data/drop.toml")


class InScratchFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" it's")))


class Planning(InScratchFolder):
    def plan(self, *words):
        return plan_study(parse_arguments([*words, "--out", str(self.folder)]))

    def test_tiles_are_laid_out_evenly(self):
        self.assertEqual(evenest_factors(32, 2), [8, 4])
        self.assertEqual(evenest_factors(7, 2), [7, 1])
        self.assertEqual(evenest_factors(72, 3), [6, 4, 3])

    def test_every_case_has_its_bodies_in_whole_tiles(self):
        for name, case in CASES.items():
            for tiles in (2, 12, 1024):
                scene = tomllib.loads(case.scene_of(tiles))
                self.assertEqual(scene["time"]["step"], case.step)
                bodies = sum(fill["count"] for fill in scene["fill"])
                self.assertAlmostEqual(bodies / tiles, 1950, delta=130, msg=name)
                periods = scene["domain"]["max"][:len(scene["domain"]["periodic"])]
                edge = scene["solver"]["tile_size"]
                self.assertEqual(math.prod(round(side / edge) for side in periods), tiles)

    def test_a_strong_study_warms_up_once_and_times_the_same_steps(self):
        plan = self.plan("strong", "pile", "--ranks", "4,1", "--steps", "10", "--sweeps", "7")
        (warm_up,) = plan.warm_ups
        self.assertEqual(warm_up.ranks, 4)
        self.assertLessEqual({"solver.tolerance=0", "solver.max_sweeps=7", "time.end=1.0"},
                             set(warm_up.arguments))
        self.assertEqual([run.ranks for run in plan.timed], [1, 4])
        for run in plan.timed:
            self.assertEqual(run.arguments[0], str(warm_up.folder / "checkpoints/step-000000000200.h5"))
            self.assertIn("time.end=1.05", run.arguments)

    def test_a_scene_grows_by_the_keys_given(self):
        plan = self.plan("weak", DROP, "--ranks", "3", "--warm-up", "0", "--per-rank", "fill.a.count=10")
        self.assertIn("fill.a.count=30.0", plan.timed[0].arguments)

    def test_efficiency_allows_for_the_bodies(self):
        def point(ranks, bodies, seconds):
            return Point(ranks, bodies, 0, 0, seconds, {}, {})

        strong = table_of([point(2, 100, 8.0), point(8, 100, 2.5)])[1]
        weak = table_of([point(2, 100, 8.0), point(8, 400, 10.0)])[1]
        for row in (strong, weak):
            self.assertAlmostEqual(row["speedup"], 3.2)
            self.assertAlmostEqual(row["efficiency"], 0.8)

    def test_bad_input_is_refused_before_anything_is_written(self):
        for words, message in [
            (["strong", "pile", "--ranks", "1,x"], '"x" is not a whole number'),
            (["strong", "piel"], "neither a file nor one of the cases"),
            (["strong", DROP, "--bodies", "5"], "--bodies sizes a built-in case"),
            (["strong", "gas", "--per-rank", "a=1"], "--per-rank is for a weak study"),
            (["strong", "gas", "--set", "time.end=1"], "use --warm-up and --steps"),
            (["strong", "gas", "--sweeps", "5", "--tolerance", "1"], "not allowed with"),
            (["strong", "gas", "--collect"], "holds no finished run"),
            (["weak", DROP], "--per-rank"),
            (["weak", POUR, "--set", "fill.grains.count=5"], "sets this key itself"),
        ]:
            with self.subTest(words), contextlib.redirect_stderr(io.StringIO()) as errors:
                self.assertEqual(main(["--ranks", "1", "--out", str(self.folder / "out"), *words]), 2)
                self.assertIn(message, errors.getvalue())
                self.assertEqual(list(self.folder.iterdir()), [])


@unittest.skipUnless(PROGRAM.exists(), "scree is not built")
class Studies(InScratchFolder):
    def scree(self, *words):
        settings = {"OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_mpi_yield_when_idle": "1"}
        command = [PROGRAM, "scaling", *words, "--ranks", "1,2", "--steps", "2", "--out", "study"]
        return subprocess.run(command, cwd=self.folder, env={**os.environ, **settings}, capture_output=True,
                              text=True)

    def study(self, *words):
        done = self.scree(*words)
        self.assertEqual(done.returncode, 0, done.stderr)
        with (self.folder / "study/scaling.csv").open() as file:
            return list(csv.DictReader(file))

    def test_the_dense_case_has_six_contacts_a_sphere(self):
        one, two = self.study("strong", "dense", "--bodies", "7800", "--warm-up", "1", "--sweeps", "8")
        self.assertEqual(list(one)[:8], ["ranks", "bodies", "contacts", "mean_sweeps", "seconds_per_step",
                                         "speedup", "efficiency", "detect"])
        # Each of 10 layers has 3 a sphere within it and 3 to the next; the outer two have 1 to a wall.
        contacts = str(780 * (10 * 3 + 9 * 3 + 2))
        for row in (one, two):
            self.assertEqual((row["bodies"], row["contacts"], row["mean_sweeps"]), ("7800", contacts, "8"))
        for plot in ("speedup", "efficiency", "phases"):
            self.assertTrue((self.folder / f"study/{plot}.png").read_bytes().startswith(b"\x89PNG"))
        self.assertIn("already holds a study", self.scree("strong", "dense").stderr)

    def test_a_refused_key_leaves_the_folder_as_it_was(self):
        def files():
            return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

        words = ["strong", "gas", "--bodies", "2000", "--warm-up", "0", "--overwrite"]
        for _ in ("empty", "with a study"):
            before = files()
            refused = self.scree(*words, "--bodies", "4000", "--set", "solver.tolerence=0.1")
            self.assertEqual(refused.returncode, 2, refused.stderr)
            self.assertEqual(files(), before)
            self.study(*words)

    def test_a_scene_keeps_its_own_output(self):
        one, _ = self.study("strong", POUR, "--warm-up", "3", "--sweeps", "8",
                            "--set", "output.series_every=1")
        self.assertEqual((one["bodies"], one["mean_sweeps"]), ("63", "8"))
        self.assertEqual(len((self.folder / "study/ranks-1/series.csv").read_text().splitlines()), 1)

    def test_a_periodic_scene_is_stretched_with_its_pour(self):
        one, two = self.study("weak", POUR, "--warm-up", "3")
        # The ball, and the mean of what 2500 a second has poured by steps 4 and 5.
        self.assertEqual(int(one["bodies"]), 1 + (50 + 62) // 2)
        self.assertAlmostEqual(int(two["bodies"]), 1 + (100 + 125) / 2, delta=0.5)


if __name__ == "__main__":
    unittest.main()
