"""Paints discs and triangles into pixels. Matplotlib's own patches are too slow, and cannot be shaded."""

from dataclasses import dataclass

import numpy as np

from scree.arrays import Flags, Indices, Reals

PIXELS_AT_ONCE = 2_000_000
SMALLEST_RADIUS = 0.71  # In pixels: the least that always covers a pixel's centre.


@dataclass(frozen=True)
class Canvas:
    """Square pixels over a rectangle of the picture's plane. Row 0 is the lowest."""

    corner: Reals
    pixel: float
    columns: int
    rows: int

    @staticmethod
    def around(points: Reals, longest_side: int) -> "Canvas":
        span = np.ptp(points, axis=0)
        pixel = float(span.max()) / longest_side
        columns, rows = (span / pixel).astype(int) + 1
        return Canvas(points.min(axis=0), pixel, columns, rows)

    @property
    def extent(self) -> tuple[float, float, float, float]:
        left, bottom = self.corner
        return left, left + self.columns * self.pixel, bottom, bottom + self.rows * self.pixel

    def to_pixels(self, points: Reals) -> Reals:
        """Pixel centres are at whole numbers."""
        return (points - self.corner) / self.pixel - 0.5

    def holds(self, column: Indices, row: Indices) -> Flags:
        return (column >= 0) & (column < self.columns) & (row >= 0) & (row < self.rows)


def paint_discs(canvas: Canvas, centres: Reals, radii: Reals) -> Indices:
    """For each pixel the last disc that covers it, or -1."""
    centres = canvas.to_pixels(centres)
    radii = np.maximum(radii / canvas.pixel, SMALLEST_RADIUS)
    reaches = np.floor(radii + 0.5).astype(int)
    owner = np.full((canvas.rows, canvas.columns), -1)
    for reach in np.unique(reaches):
        discs = np.flatnonzero(reaches == reach)
        offsets = np.arange(-reach, reach + 1)
        batch_size = max(1, PIXELS_AT_ONCE // len(offsets)**2)
        for start in range(0, len(discs), batch_size):
            batch = discs[start:start + batch_size]
            x, y = centres[batch, 0, None], centres[batch, 1, None]
            columns, rows = np.rint(x).astype(int) + offsets, np.rint(y).astype(int) + offsets
            distance_squared = (columns - x)[:, None, :]**2 + (rows - y)[:, :, None]**2
            covered = distance_squared <= radii[batch, None, None]**2
            disc, row, column = np.nonzero(covered & canvas.holds(columns[:, None, :], rows[:, :, None]))
            row, column = rows[disc, row], columns[disc, column]
            # Of several writes to one pixel the last stays, and a batch is in rising order.
            owner[row, column] = np.maximum(owner[row, column], batch[disc])
    return owner


def paint_triangles(canvas: Canvas, triangles: Reals) -> tuple[Indices, Reals]:
    """For each pixel the nearest triangle, or -1, and its depth. A corner is x, y and nearness to the eye."""
    corners = canvas.to_pixels(triangles[:, :, :2])
    lowest = np.ceil(corners.min(axis=1)).astype(int)
    spans = (np.floor(corners.max(axis=1)).astype(int) - lowest + 1).max(axis=1)
    sides = corners[:, 1:] - corners[:, :1]
    area = sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]
    owner = np.full((canvas.rows, canvas.columns), -1)
    depth = np.full(owner.shape, -np.inf)
    for span in np.unique(spans[spans > 0]):
        alike = np.flatnonzero((spans == span) & (area != 0))
        offsets = np.indices((span, span)).reshape(2, -1).T
        for batch in np.array_split(alike, 1 + len(alike) * span**2 // PIXELS_AT_ONCE):
            pixels = lowest[batch, None] + offsets
            weights = (pixels - corners[batch, :1]) @ np.linalg.inv(sides[batch])
            inside = (weights >= 0).all(axis=2) & (weights.sum(axis=2) <= 1)
            which, place = np.nonzero(inside & canvas.holds(pixels[..., 0], pixels[..., 1]))
            column, row = pixels[which, place].T
            heights = triangles[batch[which], :, 2]
            near = heights[:, 0] + (weights[which, place] * (heights[:, 1:] - heights[:, :1])).sum(axis=1)
            np.maximum.at(depth, (row, column), near)
            wins = near == depth[row, column]
            owner[row[wins], column[wins]] = batch[which[wins]]
    return owner, depth


def triangle_brightness(triangles: Reals) -> Reals:
    """The light on the side of each triangle that faces the eye."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    lengths = np.copysign(np.maximum(np.linalg.norm(normals, axis=1), np.finfo(float).tiny), normals[:, 2])
    return _brightness(*(normals.T / lengths))


def sphere_brightness(canvas: Canvas, owner: Indices, centres: Reals, radii: Reals) -> Reals:
    """For each painted pixel, in row order, the light on a sphere there from the upper left."""
    row, column = np.nonzero(owner >= 0)
    disc = owner[row, column]
    radius = np.maximum(radii[disc] / canvas.pixel, SMALLEST_RADIUS)
    x, y = (np.column_stack([column, row]) - canvas.to_pixels(centres[disc])).T / radius
    return _brightness(x, y, np.sqrt(np.maximum(0, 1 - x**2 - y**2)))


def _brightness(x: Reals, y: Reals, z: Reals) -> Reals:
    return np.asarray(0.35 + 0.65 * np.clip(-0.35 * x + 0.45 * y + 0.82 * z, 0, 1))
