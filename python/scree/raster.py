"""Paints discs into pixels. Matplotlib's own patches are too slow for a million, and cannot be shaded."""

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


def sphere_brightness(canvas: Canvas, owner: Indices, centres: Reals, radii: Reals) -> Reals:
    """For each painted pixel, in row order, the light on a sphere there from the upper left."""
    row, column = np.nonzero(owner >= 0)
    disc = owner[row, column]
    radius = np.maximum(radii[disc] / canvas.pixel, SMALLEST_RADIUS)
    x, y = (np.column_stack([column, row]) - canvas.to_pixels(centres[disc])).T / radius
    z = np.sqrt(np.maximum(0, 1 - x**2 - y**2))
    return np.asarray(0.35 + 0.65 * np.clip(-0.35 * x + 0.45 * y + 0.82 * z, 0, 1))
