"""Reads what the built program writes: with our package, with ParaView and with LAMMPS and LIGGGHTS."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np

import scree
from scree import report
from scree.maps import average

TOP = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("SCREE_PROGRAM", TOP / "build" / "scree"))
ODD_NAME = "../a:<b>&"

IN_PARAVIEW = """
import json, sys
from paraview import simple
found = {}
for kind, key in (simple.XDMFReader, "FileNames"), (simple.Xdmf3ReaderS, "FileName"):
    for file in sys.argv[1:]:
        reader = kind(**{key: [file]})
        reader.UpdatePipelineInformation()
        for time in list(reader.TimestepValues):
            reader.UpdatePipeline(time)
            data = reader.GetDataInformation()
            found.setdefault(file, []).append([time, data.GetNumberOfCells(), *data.GetBounds()])
print(json.dumps(found))
"""

MAPS_IN_PARAVIEW = """
import json, sys
from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy
found = []
for kind, key in (simple.XDMFReader, "FileNames"), (simple.Xdmf3ReaderS, "FileName"):
    reader = kind(**{key: [sys.argv[1]]})
    reader.UpdatePipelineInformation()
    for time in list(reader.TimestepValues):
        reader.UpdatePipeline(time)
        data = servermanager.Fetch(reader)
        columns = {name: vtk_to_numpy(data.GetCellData().GetArray(name)).tolist() for name in sys.argv[2:]}
        found.append([time, vtk_to_numpy(data.GetPoints().GetData()).tolist(), columns])
print(json.dumps(found))
"""

IN_LAMMPS = """
units si
atom_style sphere
atom_modify map array sort 0 0
boundary p f f
newton off
read_data end.data
dump all all custom 1 end.dump id type x y z radius mass vx vy vz omegax omegay omegaz
dump_modify all first yes
run 0
"""


@unittest.skipUnless(PROGRAM.exists(), "the program is not built")
class RealRunTest(unittest.TestCase):
    """A run with every type of probe, whose body count changes, and which was killed and resumed."""

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        pour, probes = ((TOP / "tests" / "data" / name).read_text() for name in ("pour.toml", "probes.toml"))
        (cls.folder / "all.toml").write_text(f"{pour}contacts = true\n{probes}")
        cls.call(PROGRAM, "run", "all.toml", "--set=time.end=0.3", "--set=checkpoint.every=0.15")
        (cls.folder / "all.out" / "checkpoints" / "step-000000000060.h5").unlink()
        cls.call(PROGRAM, "run", "all.toml", "--set=time.end=0.3", "--resume")
        cls.results = scree.load(cls.folder / "all.out")

    @classmethod
    def call(cls, *command):
        done = subprocess.run(command, cwd=cls.folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def test_series_frames_and_checkpoints_agree(self):
        run = self.results
        frame, state = run.frames[-1], run.checkpoints[-1]
        np.testing.assert_allclose([each.time for each in run.frames], [0, 0.1, 0.2, 0.3])
        self.assertEqual((state.step, state.time, len(state.id)), (60, frame.time, run.series["bodies"][-1]))
        np.testing.assert_allclose(state.position[state.rows_of(frame.id)], frame.position, atol=1e-15)
        self.assertEqual(frame.position[frame.of_group("ball"), 0], run.series["ball.x"][-1])
        on_paddle = frame.contacts.touches_wall & (frame.contacts.first == 2)
        np.testing.assert_allclose(-frame.contacts.force[on_paddle, 1].sum(), run.series["paddle.fy"][-1])

        inner = ~state.contacts.touches_wall
        reach = sum(state.radius[state.rows_of(ids[inner])]
                    for ids in (state.contacts.first, state.contacts.second))
        self.assertGreater(inner.sum(), 100)
        np.testing.assert_allclose(np.linalg.norm(state.contacts.branch[inner], axis=1), reach, rtol=0.1)

    def test_forces_lie_in_the_friction_cones_about_their_normals(self):
        contacts = self.results.frames[-1].contacts
        load = np.sum(contacts.force * contacts.normal, axis=1)
        slope = np.linalg.norm(np.cross(contacts.force, contacts.normal), axis=1) / load
        self.assertAlmostEqual(slope.max(), 0.5, 3)

    def test_a_large_wall_is_drawn_finely_and_inside_the_periodic_box(self):
        (self.folder / "post.toml").write_text("""
            time = { step = 0.1, end = 1 }
            output.every = 1
            probe = [{ name = 'skin', type = 'wall', body = 'body1' }]
            domain = { min = [0, -9, -9], max = [4, 9, 9], periodic = ['x'] }
            body = [{ shape = 'sphere', radius = 1, fixed = true, velocity = [9, 0, 0] },
                    { shape = 'sphere', radius = 0.01, mass = 1, position = [0, 5, 0] }]""")
        self.call(PROGRAM, "run", "post.toml")
        with h5py.File(self.folder / "post.out/frames/step-000000000010.h5") as frame:
            np.testing.assert_allclose(frame["walls/position"][0], [1, 0, 0])
            middles = frame["wall_surfaces/vertices"][:][frame["wall_surfaces/triangles"][:]].mean(axis=1)
        np.testing.assert_allclose(np.linalg.norm(middles - [1, 0, 0], axis=1), 1, atol=0.003)
        self.assertAlmostEqual(scree.load(self.folder / "post.out").maps["skin"][-1]["x"].mean(), 1)

    def test_a_wall_has_no_row_in_a_checkpoint(self):
        with self.assertRaisesRegex(KeyError, "no body 2"):
            self.results.checkpoints[-1].rows_of(np.array([2], dtype=np.uint64))

    def test_glued_bodies_in_free_fall_get_a_report(self):
        (self.folder / "glued.toml").write_text("""
            time = { step = 0.01, end = 0.02 }
            output = { every = 0.02, contacts = true }
            materials.glue = { density = 1000, friction = 0.5, cohesion = 1 }
            body = [{ shape = 'sphere', radius = 1 }, { shape = 'sphere', radius = 1, position = [2, 0, 0] }]
            gravity = [0, 0, 0]""")
        self.call(PROGRAM, "run", "glued.toml")
        self.assertEqual(len(scree.load(self.folder / "glued.out").frames[-1].contacts.force), 1)
        self.assertIn("holds forces between bodies", report.report_page(self.folder / "glued.out"))

    def test_a_field_adds_up_to_the_series_and_is_indexed_by_axis(self):
        field = self.results.maps[ODD_NAME][-1]
        np.testing.assert_allclose(field["z"][2, 1], [0.05, 0.15, 0.25, 0.35])
        np.testing.assert_allclose(field["y"][0, :, 3], [0.15, 0.45])
        for column in "solid_fraction", "szz", "sxy":
            whole = self.results.series[f"{ODD_NAME}.{column}"][-1]
            self.assertAlmostEqual(field[column].mean() / whole, 1, 6)
        # The first sample is nearly empty, which must not leave holes in the mean.
        self.assertTrue(np.isfinite(average(self.results.maps[ODD_NAME])["vz"]).all())

    def test_report_is_self_contained_and_shows_everything(self):
        page = report.report_page(self.results.folder)
        self.assertNotIn("<b>", page)
        self.assertEqual(re.findall(r'(?:src|href)="(?!data:|#)', page), [])
        described = re.findall(r'<img alt="([^"]*)"', page)
        for picture in ("The run as a film", "Contact forces", "paddle against time", "mix against time",
                        "The map of skin", "The map of stay", "The map of ../a:&lt;b&gt;&amp;",
                        "Time in each phase, and on each rank"):
            self.assertIn(picture, described)

    @unittest.skipUnless(importlib.util.find_spec("paraview"), "python3-paraview is not installed")
    def test_paraview_finds_each_time_once_with_its_own_bodies(self):
        files = [f"all.out/{name}.xdmf" for name in ("frames", "contacts", "walls", "probes/skin")]
        files += map(str, self.results.folder.glob("probes/%*.xdmf"))
        done = self.call(sys.executable, "-c", IN_PARAVIEW, *files)
        self.assertNotIn("ERR", done.stderr)
        bodies, contacts, walls, skin, field = map(np.array, json.loads(done.stdout).values())
        frames = 2 * list(self.results.frames)  # Once for each reader.
        np.testing.assert_allclose(bodies[:, :2], [(frame.time, len(frame.id)) for frame in frames])
        np.testing.assert_allclose(bodies[:, -1], [frame.position[:, 2].max() for frame in frames], rtol=1e-6)
        np.testing.assert_allclose(contacts[:, :2], [(frame.time, len(frame.contacts.force))
                                                     for frame in frames if frame.time > 0])
        self.assertEqual(len(walls), len(frames))
        np.testing.assert_allclose(skin[-1, 2:], [0.25, 0.55, 0.2, 0.4, 0.07, 0.13], atol=1e-6)
        np.testing.assert_allclose(field[-1, 1:], [24, 0, 0.8, 0, 0.6, 0, 0.4], atol=1e-6)

    @unittest.skipUnless(importlib.util.find_spec("paraview"), "python3-paraview is not installed")
    def test_paraview_finds_the_values_and_corners_of_every_map(self):
        rising = "all.toml", "--out=rising.out", "--set=body.baffle.velocity=[0, 0, 0.1]"
        self.call(PROGRAM, "run", *rising, "--set=time.end=0.1")
        self.call(PROGRAM, "run", *rising, "--set=time.end=0.3", "--resume")
        moved = scree.load(self.folder / "rising.out").maps["skin"]
        np.testing.assert_allclose([sample.corners[..., 2].max() - 0.1 * sample.time for sample in moved],
                                   0.13, atol=1e-6)
        for maps in self.results.maps[ODD_NAME], self.results.maps["skin"], moved:
            done = self.call(sys.executable, "-c", MAPS_IN_PARAVIEW, f"{maps.paths[0].parent}.xdmf",
                             *maps[0].columns)
            self.assertNotIn("ERR", done.stderr)
            for (time, points, columns), sample in zip(json.loads(done.stdout), 2 * list(maps), strict=True):
                self.assertAlmostEqual(time, sample.time)
                np.testing.assert_array_equal(points, sample.corners.reshape(-1, 3))
                for name, values in sample.columns.items():
                    np.testing.assert_array_equal(columns[name], values.ravel(order="F"), name)

    def test_a_damaged_map_file_is_named_when_it_is_read(self):
        folder = shutil.copytree(self.results.folder, self.folder / "damaged.out")
        (folder / "probes" / "skin" / "step-000000000000.h5").write_text("damaged")
        maps = scree.load(folder).maps
        self.assertEqual(maps["stay"][-1].time, 0.3)
        with self.assertRaisesRegex(scree.InputError, "skin/step-000000000000.h5: not a scree probe's map"):
            maps["skin"][0]

    def round_trip(self, program, script):
        self.call(PROGRAM, "export", "all.out", "end.data")
        (self.folder / "in.read").write_text(script)
        self.call(program, "-in", "in.read")
        (self.folder / "back.toml").write_text(
            "time = { step = 0.005, end = 0 }\n[[import]]\nfile = 'end.dump'\n")
        self.call(PROGRAM, "run", "back.toml", "--overwrite")
        ours, theirs = self.results.checkpoints[-1], scree.load(self.folder / "back.out").checkpoints[-1]
        for column in "id", "radius", "mass", "velocity", "angular_velocity":
            np.testing.assert_allclose(getattr(theirs, column), getattr(ours, column), 1e-5, err_msg=column)
        np.testing.assert_allclose(theirs.position, ours.position, atol=2e-3)  # An import removes overlaps.

    @unittest.skipUnless(shutil.which("lmp"), "LAMMPS is not installed")
    def test_lammps_reads_our_data_and_we_its_dump(self):
        self.round_trip("lmp", IN_LAMMPS)

    @unittest.skipUnless(shutil.which("liggghts"), "LIGGGHTS is not installed")
    def test_liggghts_reads_our_data_and_we_its_dump(self):
        self.round_trip("liggghts", IN_LAMMPS.replace("newton off", "newton off\ncommunicate single vel yes"))
