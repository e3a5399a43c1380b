"""Draws a frame: its bodies at true size, coloured by speed, in a view and in a cut."""

import argparse
import itertools
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from scree.arrays import Flags, Indices, Reals
from scree.raster import Canvas, paint_discs, paint_triangles, sphere_brightness, triangle_brightness
from scree.results import Frame, InputError, read_frame
from scree.walls import Wall, join, slice_triangles

NOISE = 1e-9  # In sizes of the scene.
PANEL_PIXELS = 1200
WALL_COLOUR = "#c2410c"
FIXED_COLOUR = (0.7, 0.7, 0.7, 1.0)


@dataclass(frozen=True)
class _Bodies:
    """The spheres, and the triangles of all other bodies."""

    position: Reals
    radius: Reals
    colours: Reals
    triangles: Reals
    triangle_colours: Reals


@dataclass(frozen=True)
class Staging:
    """What the frames of a film share."""

    bounds: Reals  # The lowest and the highest corner.
    scale: ScalarMappable
    cut: Reals  # A point of the plane, which lies across y.
    pixels: int = PANEL_PIXELS


def stage(frames: Iterable[Frame], pixels: int = PANEL_PIXELS) -> Staging:
    corners, fastest, cut, most = [np.empty((0, 3))], [], np.zeros(3), 0
    for frame in frames:
        shown = _is_finite(frame)
        position, radius = frame.position[shown], frame.radius[shown, None]
        corners += [wall.extent() for wall in frame.walls]
        if len(position) == 0:
            continue
        corners.append(np.array([(position - radius).min(axis=0), (position + radius).max(axis=0)]))
        speed = np.linalg.norm(frame.velocity[shown], axis=1)
        # A few fast spheres must not flatten the colours of the rest.
        fastest.append(float(np.quantile(speed, 0.99)) or speed.max())
        if len(position) >= most:
            # Through a body's centre, or the cut could pass between two layers of a lattice.
            cut, most = position[np.argsort(position[:, 1])[len(position) // 2]], len(position)
    points = np.concatenate(corners)
    if len(points) == 0:
        points = np.array([[-1.0] * 3, [1.0] * 3])
    margin = 0.02 * np.ptp(points, axis=0).max()
    bounds = np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])
    top_speed = float(np.quantile(fastest, 0.7)) or max(fastest) if fastest else 0
    if top_speed < NOISE * np.ptp(bounds, axis=0).max():
        top_speed = 0
    # By the square root, so that a slow bed still shows beside a fast jet.
    scale = ScalarMappable(PowerNorm(0.5, 0, top_speed or 1), colormaps["viridis"])
    return Staging(bounds, scale, cut if most else bounds.mean(axis=0), pixels)


def without_noise(coordinate: float, bounds: Reals) -> float:
    """Zero if it differs from that only by rounding."""
    return coordinate if abs(coordinate) > NOISE * np.ptp(bounds) else 0


def caption(frame: Frame) -> str:
    noun = "bodies" if len(frame.shapes.id) else "spheres"
    return f"{len(frame.radius):,} {noun} at t = {frame.time:g}"


def draw_frame(frame: Frame) -> Figure:
    figure = Figure(figsize=(13, 7), dpi=120, layout="constrained")
    figure.suptitle(caption(frame))
    staging = stage([frame])
    view, cut = figure.subplots(1, 2)
    draw_view(view, frame, staging)
    view.set_title("View")
    draw_cut(cut, frame, staging)
    figure.colorbar(staging.scale, ax=[view, cut], label="speed", shrink=0.7, extend="max")
    return figure


def draw_thumbnail(frame: Frame, cut_away: bool = False) -> Figure:
    figure = Figure(figsize=(4, 4), dpi=100)
    staging = stage([frame], 800)
    draw_view(figure.add_axes((0, 0, 1, 1)), frame, staging, cut_away)
    return figure


def _is_finite(frame: Frame) -> Flags:
    """A failed run may hold a body that is not."""
    return np.asarray(np.isfinite(frame.position).all(axis=1) & np.isfinite(frame.velocity).all(axis=1))


def _bodies_of(frame: Frame, scale: ScalarMappable, behind: float = -np.inf) -> _Bodies:
    shown = _is_finite(frame) & (frame.position[:, 1] >= behind)
    round_ = shown & ~np.isin(frame.id, frame.shapes.id)
    colours = scale.to_rgba(np.linalg.norm(frame.velocity[round_], axis=1))
    colours[frame.fixed[round_]] = FIXED_COLOUR
    faces = np.isfinite(frame.shapes.triangles).all(axis=(1, 2))
    faces &= frame.shapes.triangles[:, :, 1].max(axis=1) >= behind
    return _Bodies(frame.position[round_], frame.radius[round_], colours, frame.shapes.triangles[faces],
                   scale.to_rgba(frame.shapes.speed[faces]))


def camera_at(azimuth: float = -65, elevation: float = 18) -> Reals:
    """Columns: to the right, upward, toward the eye. Angles are in degrees."""
    around, above = np.radians([azimuth, elevation])
    toward_eye = np.array([np.cos(around) * np.cos(above), np.sin(around) * np.cos(above), np.sin(above)])
    right = np.array([-np.sin(around), np.cos(around), 0])
    return np.column_stack([right, np.cross(toward_eye, right), toward_eye])


def draw_view(axes: Axes, frame: Frame, staging: Staging, cut_away: bool = False) -> None:
    """`cut_away` leaves out the spheres and triangles in front of the cut."""
    bodies = _bodies_of(frame, staging.scale, staging.cut[1] if cut_away else -np.inf)
    camera, bounds = camera_at(), staging.bounds
    seen = bodies.position @ camera
    far_to_near = np.argsort(seen[:, 2])
    seen, radius = seen[far_to_near], bodies.radius[far_to_near]
    canvas = Canvas.around(np.array(list(itertools.product(*bounds.T))) @ camera[:, :2], staging.pixels)
    owner = paint_discs(canvas, seen[:, :2], radius)
    image = _coloured(owner, bodies.colours[far_to_near])
    image[owner >= 0, :3] *= sphere_brightness(canvas, owner, seen[:, :2], radius)[:, None]

    # The extra entry is what an owner of -1 picks.
    depth = np.append(seen[:, 2], -np.inf)[owner]
    triangles = bodies.triangles @ camera
    triangle, triangle_depth = paint_triangles(canvas, triangles)
    nearer = triangle_depth > depth
    image[nearer] = bodies.triangle_colours[triangle[nearer]]
    image[nearer, :3] *= triangle_brightness(triangles)[triangle[nearer], None]
    depth = np.maximum(depth, triangle_depth)
    axes.imshow(image, extent=canvas.extent, origin="lower")

    for wall in frame.walls:
        pieces = _subdivided(wall.outline(bounds, camera[:, 2]) @ camera, 4 * canvas.pixel)
        middles = pieces.mean(axis=1)
        column, row = np.rint(canvas.to_pixels(middles[:, :2])).astype(int).T
        in_front = middles[:, 2] >= depth[row.clip(0, canvas.rows - 1), column.clip(0, canvas.columns - 1)]
        _draw_lines(axes, pieces[in_front, :, :2])
    axes.set_axis_off()


def draw_cut(axes: Axes, frame: Frame, staging: Staging) -> None:
    bodies, point = _bodies_of(frame, staging.scale), staging.cut
    position, radius, colours = bodies.position, bodies.radius, bodies.colours
    normal = np.array([0.0, 1.0, 0.0])
    offset = position[:, 1] - point[1]
    met = np.abs(offset) < radius
    centres, radii = position[met][:, ::2], np.sqrt(radius[met]**2 - offset[met]**2)
    canvas = Canvas.around(staging.bounds[:, ::2], staging.pixels)
    axes.imshow(_coloured(paint_discs(canvas, centres, radii), colours[met]), extent=canvas.extent,
                origin="lower")
    beyond = bodies.triangles[:, :, 1] > point[1]
    crossing = beyond.any(axis=1) & ~beyond.all(axis=1)
    if crossing.any():
        axes.add_collection(LineCollection(slice_triangles(bodies.triangles, point, normal)[:, :, ::2],
                                           colors=bodies.triangle_colours[crossing]), autolim=False)
    draw_wall_cuts(axes, frame.walls, staging.bounds, point)
    axes.locator_params(axis="x", nbins=5)
    axes.set(title=f"Cut at y = {without_noise(point[1], staging.bounds):.3g}", xlabel="x", ylabel="z")


def draw_wall_cuts(axes: Axes, walls: list[Wall], bounds: Reals, point: Reals) -> None:
    for wall in walls:
        _draw_lines(axes, wall.section(bounds, point, np.array([0.0, 1.0, 0.0]))[:, :, ::2])


def _coloured(owner: Indices, colours: Reals) -> Reals:
    white = [1.0, 1.0, 1.0, 1.0]  # What an owner of -1 picks.
    return np.vstack([colours, white])[owner]


def _subdivided(segments: Reals, longest: float) -> Reals:
    pieces = [np.empty((0, 2, 3))]
    for start, end in segments:
        points = np.linspace(start, end, int(np.linalg.norm(end - start) / longest) + 2)
        pieces.append(join(points))
    return np.concatenate(pieces)


def _draw_lines(axes: Axes, segments: Reals) -> None:
    lines = LineCollection(segments, colors=WALL_COLOUR, linewidths=1.1, capstyle="round")
    axes.add_collection(lines, autolim=False)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m scree.picture", description=__doc__)
    parser.add_argument("frame", type=Path, metavar="FRAME.h5")
    parser.add_argument("out", type=Path, metavar="OUT.png", help="the extension picks the format")
    parser.add_argument("--thumbnail", action="store_true", help="only the view, small and without labels")
    parser.add_argument("--cut-away", action="store_true", help="a thumbnail without the front half")
    options = parser.parse_args(arguments)
    try:
        frame = read_frame(options.frame)
        small = options.thumbnail or options.cut_away
        figure = draw_thumbnail(frame, options.cut_away) if small else draw_frame(frame)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    try:
        figure.savefig(options.out)
    except (OSError, ValueError) as error:
        print(f"{options.out}: cannot write the picture: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
