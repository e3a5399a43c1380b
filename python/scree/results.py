"""Reads what a run wrote: its summary, series and frames."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

import h5py
import numpy as np
from numpy.typing import NDArray

from scree.arrays import Flags, Indices, Reals
from scree.walls import Ball, Funnel, Plane, Surface, Wall, rotation_matrix


class InputError(Exception):
    """A file is missing or is not what it should be. The message names it."""


@dataclass(frozen=True)
class Shapes:
    """The surfaces of the bodies that are not uniform spheres."""

    triangles: Reals  # Of shape (count, 3 corners, 3 axes).
    id: NDArray[np.uint64]  # Of each triangle's body.
    speed: Reals


@dataclass(frozen=True)
class Frame:
    time: float
    id: NDArray[np.uint64]
    radius: Reals
    position: Reals
    velocity: Reals
    angular_velocity: Reals
    fixed: Flags
    walls: list[Wall]
    shapes: Shapes


def read_summary(folder: Path) -> dict[str, Any]:
    """Empty while the run has written none."""
    path = folder / "summary.json"
    if not path.exists():
        return {}
    try:
        summary = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot read the summary: {error}") from error
    if not isinstance(summary, dict):
        raise InputError(f"{path}: a summary is a JSON object")
    return summary


def read_series(folder: Path, columns: Sequence[str]) -> dict[str, Reals]:
    """The named columns of series.csv. Empty while the run has written no row."""
    path = folder / "series.csv"
    return dict(zip(columns, read_columns(path, columns).T)) if path.exists() else {}


def read_columns(path: Path, columns: Sequence[str]) -> Reals:
    """A table of the named columns of a series or an export, with NaN for an empty cell."""
    try:
        with path.open(encoding="utf-8", errors="replace", newline="") as file:
            # A line without its end is one that a running job is still writing.
            rows = csv.reader(line for line in file if line.endswith("\n"))
            header = next(rows, columns)
            for column in columns:
                if column not in header:
                    raise InputError(f'{path}: has no column "{column}"')
            places = [header.index(column) for column in columns]
            return np.array([[float(row[place] or "nan") for place in places] for row in rows])
    except (OSError, ValueError, IndexError, csv.Error) as error:
        raise InputError(f"{path}: cannot read the table: {error}") from error


def frame_files(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted((folder / "frames").glob("*.h5"))


def read_frame(path: Path) -> Frame:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        with h5py.File(path, "r") as file:
            return Frame(
                time=np.asarray(file.attrs["time"]).item(),
                id=file["id"][:],
                radius=file["radius"][:],
                position=file["position"][:],
                velocity=file["velocity"][:],
                angular_velocity=file["angular_velocity"][:],
                fixed=file["fixed"][:] != 0,
                walls=_read_walls(file),
                shapes=_read_shapes(file),
            )
    except (OSError, KeyError, ValueError) as error:
        raise InputError(f"{path}: not a scree frame: {error}") from error


def _read_shapes(file: h5py.File) -> Shapes:
    if "shapes" not in file:
        return Shapes(np.empty((0, 3, 3)), np.empty(0, np.uint64), np.empty(0))
    vertices, corners = _read_surface(file["shapes"])
    return Shapes(vertices[corners], file["shapes/id"][:], file["shapes/speed"][:])


def _read_surface(group: h5py.Group) -> tuple[Reals, Indices]:
    return group["vertices"][:].astype(float), group["triangles"][:].astype(np.int64)


def _read_walls(file: h5py.File) -> list[Wall]:
    walls: list[Wall] = []
    columns = [file["walls"][name][:] for name in ("kind", "dimensions", "position", "orientation")]
    for row, (kind, dimensions, position, orientation) in enumerate(zip(*columns)):
        rotation = rotation_matrix(orientation)
        match kind.decode():
            case "plane":
                walls.append(Plane(position, rotation @ dimensions))
            case "tube" | "funnel":
                walls.append(Funnel(position, rotation[:, 2], *dimensions))
            case "sphere":
                walls.append(Ball(position, dimensions[0]))
            case "box" | "capsule" | "cylinder" | "convex" | "compound" | "mesh":
                vertices, corners = _read_surface(file["wall_surfaces"])
                own = file["wall_surfaces/group"][:] == file["walls/group"][row]
                walls.append(Surface(vertices, corners[own]))
            case unknown:
                raise ValueError(f'unknown kind of wall "{unknown}"')
    return walls
