import importlib.util
import unittest

import numpy as np

if importlib.util.find_spec("scipy") is None:
    raise unittest.SkipTest("the benchmark needs SciPy")

from bench.grains import GrainPile, box, grain_penetration, stone
from bench.pile import DIAMETER, Pile
from bench.spheres import Spheres, box_penetration, pair_penetration, rms_speed


def spheres(*rows):
    """From rows of x y z radius, and optionally vx."""
    return Spheres.from_table(np.array([[*row, *[0.0] * (10 - len(row))] for row in rows]))


class AccuracyTest(unittest.TestCase):
    def test_deepest_pair(self):
        row = spheres((0, 0, 0, 1), (1.9, 0, 0, 1), (3.1, 0, 0, 0.5), (-9, 0, 0, 1))
        self.assertAlmostEqual(pair_penetration(row), 0.3)

    def test_pair_across_a_periodic_seam(self):
        pair = spheres((-1e-20, 0, -3, 0.5), (19.25, 0, -3, 0.5))
        self.assertEqual(pair_penetration(pair), 0)
        self.assertAlmostEqual(pair_penetration(pair, (10, 0, 0)), 0.25)

    def test_each_wall_of_the_box(self):
        for centre in [(0.9, 2, 2), (5.1, 2, 2), (2, 0.9, 2), (2, 3.1, 2), (2, 2, 0.9)]:
            self.assertAlmostEqual(box_penetration(spheres((*centre, 1)), 6, 4), 0.1)

    def test_boxes_that_overlap_by_their_faces(self):
        position = np.array([[0, 0, 0], [0.9 * DIAMETER, 0.01, 0], [9, 9, 9]])
        self.assertAlmostEqual(grain_penetration(box(), position, np.array([np.eye(3)] * 3)), 0.1 * DIAMETER)
        np.testing.assert_allclose(box().moments[2], DIAMETER**2 * 1.64 / 12)

    def test_grains_start_without_overlap(self):
        pile = GrainPile(stone(), (3, 3, 3))
        self.assertEqual(pile.penetration(pile.position, pile.orientation), 0)

    def test_rms_speed(self):
        self.assertAlmostEqual(rms_speed(spheres((0, 0, 0, 1, 1), (5, 0, 0, 1, -7))), 5)

    def test_pile_starts_inside_its_box_without_overlap(self):
        pile = Pile((6, 5, 4))
        self.assertEqual(len(pile.start.radius), 120)
        self.assertEqual(pile.penetration(pile.start), 0)
        np.testing.assert_allclose(pile.start.position.max(axis=0), np.array(pile.size) - DIAMETER / 2,
                                   atol=0.05 * DIAMETER)
