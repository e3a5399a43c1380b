"""Piles of boxes and of stones, and the overlap of such bodies, by which every program is judged."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.transform import Rotation

from bench.pile import DIAMETER, Pile, write_box_scene
from bench.plan import Lattice
from bench.workbench import Workbench
from scree.arrays import Reals

PAIRS_AT_ONCE = 200


@dataclass(frozen=True, eq=False)
class Grain:
    """A convex polyhedron about its centre of mass, in its principal axes."""

    name: str
    vertices: Reals
    keys: str  # Its shape, as a scene gives it.

    @property
    def radius(self) -> float:
        return float(np.linalg.norm(self.vertices, axis=1).max())

    @cached_property
    def hull(self) -> ConvexHull:
        return ConvexHull(self.vertices)

    @property
    def diameter(self) -> float:
        """Of a sphere of the same volume."""
        return float(np.cbrt(6 / np.pi * self.hull.volume))

    @property
    def moments(self) -> Reals:
        """Of inertia, for a mass of 1."""
        spread = np.diag(_centre_and_spread(self.vertices)[1])
        return np.asarray(spread.sum() - spread)


def _centre_and_spread(vertices: Reals) -> tuple[Reals, Reals]:
    """The mean and covariance of a hull's volume. The origin must be inside it."""
    faces = vertices[ConvexHull(vertices).simplices]
    shares = np.abs(np.linalg.det(faces))
    shares /= shares.sum()
    sums = faces.sum(axis=1)
    centre = shares @ sums / 4
    squares = np.einsum("f,fci,fcj->ij", shares, faces, faces) + np.einsum("f,fi,fj->ij", shares, sums, sums)
    return centre, squares / 20 - np.outer(centre, centre)


def box() -> Grain:
    size = DIAMETER * np.array([1, 0.8, 0.65])
    corners = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
    return Grain("boxes", corners * size, f'shape = "box"\nsize = {size.tolist()}')


def stone(corners: int = 16) -> Grain:
    """An uneven spiral of points on an ellipsoid."""
    height = 1 - (2 * np.arange(corners) + 1) / corners
    angle = np.arange(corners) * np.pi * (3 - np.sqrt(5))
    ring = np.sqrt(1 - height**2)
    points = np.column_stack([ring * np.cos(angle), ring * np.sin(angle), height])
    points *= DIAMETER * np.array([0.7, 0.6, 0.5]) * np.random.default_rng(1).uniform(0.85, 1, (corners, 1))
    centre, spread = _centre_and_spread(points)
    points = (points - centre) @ np.linalg.eigh(spread)[1]
    return Grain("stones", points, f'shape = "convex"\npoints = {points.tolist()}')


@dataclass(frozen=True)
class GrainPile:
    """The pile of spheres, enlarged until each holds a grain in any orientation."""

    grain: Grain
    lattice: Lattice

    @property
    def size(self) -> list[float]:
        return [self._enlargement * length for length in Pile(self.lattice).size]

    @cached_property
    def position(self) -> Reals:
        return self._enlargement * Pile(self.lattice).start.position

    @cached_property
    def orientation(self) -> Reals:
        """Quaternions w, x, y, z."""
        draws = np.random.default_rng(2).normal(size=(len(self.position), 4))
        return np.asarray(draws / np.linalg.norm(draws, axis=1, keepdims=True))

    @property
    def _enlargement(self) -> float:
        return 2 * self.grain.radius / DIAMETER

    def write_scene(self, bench: Workbench) -> Path:
        bodies = "".join(f"[[body]]\n{self.grain.keys}\n"
                         f"position = {position.tolist()}\norientation = {orientation.tolist()}\n"
                         for position, orientation in zip(self.position, self.orientation))
        return write_box_scene(bench, bench.fresh_folder(f"scene-{self.grain.name}"), self.size, bodies)

    def penetration(self, position: Reals, orientation: Reals) -> float:
        """The deepest overlap, in diameters."""
        turns = Rotation.from_quat(np.roll(orientation, -1, axis=1)).as_matrix()
        x, y, z = (position[:, None] + self.grain.vertices @ turns.transpose(0, 2, 1)).T
        length, width, _ = self.size
        deepest = -min(x.min(), (length - x).min(), y.min(), (width - y).min(), z.min())
        return float(max(deepest, grain_penetration(self.grain, position, turns)) / self.grain.diameter)


def grain_penetration(grain: Grain, position: Reals, turns: Reals) -> float:
    """The deepest overlap of two grains, over all their separating axes. `turns` are rotation matrices."""
    faces = grain.hull.simplices
    ends = np.unique(np.sort(np.concatenate([faces[:, :2], faces[:, 1:], faces[:, ::2]]), axis=1), axis=0)
    to_world = turns.transpose(0, 2, 1)
    edges = (grain.vertices[ends[:, 1]] - grain.vertices[ends[:, 0]]) @ to_world
    normals = grain.hull.equations[:, :3] @ to_world
    vertices = position[:, None] + grain.vertices @ to_world

    def depths(first: Reals, second: Reals, axes: Reals) -> Reals:
        lengths = np.linalg.norm(axes, axis=2)
        a, b = first @ axes.transpose(0, 2, 1), second @ axes.transpose(0, 2, 1)
        depth = np.minimum(a.max(axis=1) - b.min(axis=1), b.max(axis=1) - a.min(axis=1))
        has_length = lengths > 1e-9 * grain.radius**2
        depth = np.divide(depth, lengths, out=np.full_like(depth, np.inf), where=has_length)
        return np.asarray(depth.min(axis=1))

    pairs = KDTree(position).query_pairs(2 * grain.radius, output_type="ndarray")
    deepest = 0.0
    for batch in np.array_split(pairs, 1 + len(pairs) // PAIRS_AT_ONCE):
        i, j = batch.T
        by_faces = depths(vertices[i], vertices[j], np.concatenate([normals[i], normals[j]], axis=1))
        i, j, by_faces = (values[by_faces > deepest] for values in (i, j, by_faces))
        across = np.cross(edges[i, :, None], edges[j, None]).reshape(len(i), len(ends)**2, 3)
        deepest = np.minimum(by_faces, depths(vertices[i], vertices[j], across)).max(initial=deepest)
    return float(deepest)
