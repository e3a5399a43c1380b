"""The state of a set of spheres, and the accuracy measures that every program is judged by."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from scree.arrays import Reals


@dataclass(frozen=True)
class Spheres:
    position: Reals
    radius: Reals
    velocity: Reals
    angular_velocity: Reals

    @staticmethod
    def from_table(table: Reals) -> "Spheres":
        """Takes rows of x y z radius vx vy vz wx wy wz."""
        return Spheres(table[:, 0:3], table[:, 3], table[:, 4:7], table[:, 7:10])


def rms_speed(spheres: Spheres) -> float:
    return float(np.sqrt(np.mean(np.sum(spheres.velocity**2, axis=1))))


def pair_penetration(spheres: Spheres, period: tuple[float, float, float] = (0, 0, 0)) -> float:
    """The deepest overlap of two spheres. An axis with a period of 0 is not periodic."""
    periods = np.array(period, dtype=float)
    wraps = periods > 0
    position = spheres.position.copy()
    # Twice, because a tiny negative coordinate rounds up to the period itself.
    position[:, wraps] = position[:, wraps] % periods[wraps] % periods[wraps]
    tree = KDTree(position, boxsize=periods)
    first, second = tree.query_pairs(2 * spheres.radius.max(), output_type="ndarray").T
    offset = position[first] - position[second]
    offset[:, wraps] -= periods[wraps] * np.round(offset[:, wraps] / periods[wraps])
    overlap = spheres.radius[first] + spheres.radius[second] - np.linalg.norm(offset, axis=1)
    return float(overlap.max(initial=0))


def box_penetration(spheres: Spheres, length: float, width: float) -> float:
    """The deepest overlap with the floor or sides of an open box that has a corner at the origin."""
    x, y, z = spheres.position.T
    nearest_wall = np.min([x, length - x, y, width - y, z], axis=0)
    return float((spheres.radius - nearest_wall).max(initial=0))
