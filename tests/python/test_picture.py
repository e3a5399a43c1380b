import unittest

import h5py
import numpy as np

from sample_run import SILO_WALLS, UPRIGHT, FolderTest, write_frame
from scree import picture
from scree.raster import Canvas, paint_discs
from scree.results import read_frame

BOUNDS = np.array([[-2.0, -2, -2], [2, 2, 3]])
ACROSS = np.array([0.0, 1, 0])


class RasterTest(unittest.TestCase):
    def test_matches_painting_one_disc_after_another(self):
        random = np.random.default_rng(1)
        canvas = Canvas(np.zeros(2), 1.0, 60, 40)
        centres, radii = random.uniform(-5, 65, (200, 2)), random.uniform(1, 6, 200)
        y, x = np.indices((40, 60)) + 0.5
        expected = np.full((40, 60), -1)
        for disc, (centre, radius) in enumerate(zip(centres, radii)):
            expected[np.hypot(x - centre[0], y - centre[1]) <= radius] = disc
        np.testing.assert_array_equal(paint_discs(canvas, centres, radii), expected)


class PictureTest(FolderTest):
    def frame(self, *arguments, **keywords):
        write_frame(self.folder / "frame.h5", *arguments, **keywords)
        return read_frame(self.folder / "frame.h5")

    def test_spheres_have_their_true_size_in_both_panels(self):
        figure = picture.draw_frame(self.frame([[0, 0, 0], [0, 0, 3]], [0.5, 0.25]))
        for axes in figure.axes[:2]:
            left, right, bottom, top = axes.images[0].get_extent()
            painted = np.mean(axes.images[0].get_array().min(axis=2) < 1) * (right - left) * (top - bottom)
            self.assertAlmostEqual(painted, np.pi * (0.5**2 + 0.25**2), delta=0.01)

    def test_triangles_replace_the_bounding_sphere_and_outline_a_wall(self):
        write_frame(self.folder / "frame.h5", [0, 0, 0], 1, walls=[("mesh", (0, 0, 0), (0, 0, 0), UPRIGHT)])
        square = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) / 2
        with h5py.File(self.folder / "frame.h5", "a") as file:
            file["walls/group"] = [0]
            for name in "shapes", "wall_surfaces":
                for column, values in {"vertices": square, "triangles": [[0, 1, 2], [0, 3, 2]], "id": [1, 1],
                                       "group": [0, 0], "speed": [0.0, 0.0]}.items():
                    file[f"{name}/{column}"] = values
        frame = read_frame(self.folder / "frame.h5")
        image = picture.draw_frame(frame).axes[0].images[0]
        left, right, bottom, top = image.get_extent()
        painted = np.mean(image.get_array().min(axis=2) < 1) * (right - left) * (top - bottom)
        self.assertAlmostEqual(painted, np.sin(np.radians(18)), delta=0.005)
        self.assertEqual(len(frame.walls[0].outline(BOUNDS, np.array([0, 0, 1.0]))), 4)

    def test_sections_lie_on_their_walls(self):
        walls = self.frame([], 1, walls=SILO_WALLS).walls
        sections = [wall.section(BOUNDS, 0.1 * ACROSS, ACROSS).reshape(-1, 3) for wall in walls]
        tube, funnel, plane, ball = sections
        np.testing.assert_allclose(np.hypot(tube[:, 0], tube[:, 1]), 1, atol=1e-3)
        np.testing.assert_allclose(np.hypot(funnel[:, 0], funnel[:, 1]), 0.5 + funnel[:, 2], atol=1e-3)
        np.testing.assert_allclose([plane.min(axis=0), plane.max(axis=0)], [[-2, 0.1, 0], [2, 0.1, 0]])
        np.testing.assert_allclose(np.linalg.norm(ball - [0, 0, 2], axis=1), 0.2)
        self.assertEqual([tube[:, 2].min(), tube[:, 2].max()], [0.5, 2.5])

    def test_wall_follows_its_orientation(self):
        quarter_turn_about_y = (np.sqrt(0.5), 0, np.sqrt(0.5), 0)
        wall, = self.frame([], 1, walls=[("plane", (0, 0, 1), (0, 0, 0), quarter_turn_about_y)]).walls
        np.testing.assert_allclose(wall.normal, [1, 0, 0], atol=1e-12)

    def test_draws_an_empty_frame_and_one_of_a_failed_run(self):
        for position in ([], [[0, 0, 0], [np.nan, 0, 0]]):
            self.frame(position, 0.1)
            out = self.folder / f"{len(position)}.png"
            self.assertEqual(self.call(picture.main, self.folder / "frame.h5", out), (0, ""))
            self.assertTrue(out.read_bytes().startswith(b"\x89PNG"))

    def test_missing_frame_is_bad_input(self):
        status, message = self.call(picture.main, self.folder / "absent.h5", self.folder / "out.png")
        self.assertEqual(status, 2)
        self.assertIn("absent.h5: no such file", message)
