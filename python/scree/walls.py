"""The walls of a frame as lines to draw: their outlines and their sections."""

import itertools
from dataclasses import dataclass

import numpy as np

from scree.arrays import Indices, Reals

CREASE_COSINE = np.cos(np.radians(30))
ANGLES = np.linspace(0, 2 * np.pi, 181)

Segments = Reals  # Of shape (count, 2 ends, 3 axes).


@dataclass(frozen=True)
class Plane:
    """Endless, so drawn only within the bounds given: a lowest and a highest corner."""

    position: Reals
    normal: Reals

    def extent(self) -> Reals:
        return np.empty((0, 3))

    def outline(self, bounds: Reals, toward_eye: Reals) -> Segments:
        return slice_triangles(_box_triangles(bounds), self.position, self.normal)

    def section(self, bounds: Reals, point: Reals, normal: Reals) -> Segments:
        edges = self.outline(bounds, normal)
        if len(edges) == 0:
            return edges
        centres = np.broadcast_to(edges.mean(axis=(0, 1)), (len(edges), 1, 3))
        return slice_triangles(np.concatenate([edges, centres], axis=1), point, normal)


@dataclass(frozen=True)
class Funnel:
    """A tube is a funnel with equal radii."""

    position: Reals
    axis: Reals
    bottom_radius: float
    top_radius: float
    length: float

    def extent(self) -> Reals:
        """Points that a picture should hold."""
        return self._rims().reshape(-1, 3)

    def outline(self, bounds: Reals, toward_eye: Reals) -> Segments:
        """Both rims, and the lines where the surface turns away from the eye."""
        bottom, top = self._rims()
        facing = np.cross(np.diff(bottom + top, axis=0), (top - bottom)[:-1]) @ toward_eye > 0
        turning = np.flatnonzero(facing != np.roll(facing, 1))
        return np.concatenate([join(bottom), join(top), np.stack([bottom[turning], top[turning]], axis=1)])

    def section(self, bounds: Reals, point: Reals, normal: Reals) -> Segments:
        bottom, top = self._rims()
        triangles = [np.stack([bottom[:-1], bottom[1:], top[1:]], axis=1),
                     np.stack([bottom[:-1], top[1:], top[:-1]], axis=1)]
        return slice_triangles(np.concatenate(triangles), point, normal)

    def _rims(self) -> Reals:
        half = self.axis * self.length / 2
        return np.array([_circle(self.position - half, self.axis, self.bottom_radius),
                         _circle(self.position + half, self.axis, self.top_radius)])


@dataclass(frozen=True)
class Ball:
    position: Reals
    radius: float

    def extent(self) -> Reals:
        return np.array([self.position - self.radius, self.position + self.radius])

    def outline(self, bounds: Reals, toward_eye: Reals) -> Segments:
        return self.section(bounds, self.position, toward_eye)

    def section(self, bounds: Reals, point: Reals, normal: Reals) -> Segments:
        distance = (point - self.position) @ normal
        if abs(distance) >= self.radius:
            return np.empty((0, 2, 3))
        return join(_circle(self.position + distance * normal, normal, np.sqrt(self.radius**2 - distance**2)))


@dataclass(frozen=True)
class Surface:
    """Any other wall, as triangles."""

    vertices: Reals
    corners: Indices

    def extent(self) -> Reals:
        return self.vertices[np.unique(self.corners)]

    def outline(self, bounds: Reals, toward_eye: Reals) -> Segments:
        """Free edges, creases, and the edges where the surface turns away from the eye."""
        turns = np.concatenate([np.roll(self.corners, turn, axis=1) for turn in range(3)])
        turns[:, :2].sort(axis=1)
        turns = turns[np.lexsort((turns[:, 1], turns[:, 0]))]
        start, end, apex = self.vertices[turns.T]
        # Both triangles of an edge take it in one direction, so their winding in the file does not matter.
        normals = np.cross(end - start, apex - start)
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), np.finfo(float).tiny)
        facing = normals @ toward_eye > 0
        smooth = ((turns[1:, :2] == turns[:-1, :2]).all(axis=1) & (facing[1:] != facing[:-1])
                  & ((normals[1:] * normals[:-1]).sum(axis=1) < -CREASE_COSINE))
        drawn = ~(np.append(smooth, False) | np.append(False, smooth))
        return np.stack([start[drawn], end[drawn]], axis=1)

    def section(self, bounds: Reals, point: Reals, normal: Reals) -> Segments:
        return slice_triangles(self.vertices[self.corners], point, normal)


Wall = Plane | Funnel | Ball | Surface


def join(points: Reals) -> Segments:
    return np.stack([points[:-1], points[1:]], axis=1)


def rotation_matrix(orientation: Reals) -> Reals:
    """Of a unit quaternion w, x, y, z."""
    w, x, y, z = orientation
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.asarray(np.eye(3) + 2 * w * cross + 2 * cross @ cross)


def slice_triangles(triangles: Reals, point: Reals, normal: Reals) -> Segments:
    """Where triangles cross a plane."""
    height = (triangles - point) @ normal
    next_height = np.roll(height, -1, axis=1)
    crosses = (height > 0) != (next_height > 0)  # True of two edges of a triangle, or of none.
    start, end = triangles[crosses], np.roll(triangles, -1, axis=1)[crosses]
    share = height[crosses] / (height - next_height)[crosses]
    return np.reshape(start + share[:, None] * (end - start), (-1, 2, 3))


def _circle(centre: Reals, axis: Reals, radius: float) -> Reals:
    across = np.cross(axis, np.eye(3)[np.argmin(np.abs(axis))])
    across *= radius / np.linalg.norm(across)
    offsets = np.outer(np.cos(ANGLES), across) + np.outer(np.sin(ANGLES), np.cross(axis, across))
    return np.asarray(centre + offsets)


def _box_triangles(bounds: Reals) -> Reals:
    corners = np.array(list(itertools.product(*bounds.T))).reshape(2, 2, 2, 3)
    faces = np.array([np.take(corners, side, axis).reshape(4, 3) for axis in range(3) for side in range(2)])
    return np.concatenate([faces[:, :3], faces[:, 1:]])
