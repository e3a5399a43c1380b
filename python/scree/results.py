"""Reads what a run wrote: its summary, series and frames."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

import h5py
import numpy as np
from numpy.typing import NDArray

from scree.arrays import Flags, Reals
from scree.walls import Ball, Funnel, Plane, Wall, rotation_matrix


class InputError(Exception):
    """A file is missing or is not what it should be. The message names it."""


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
                walls=_read_walls(file["walls"]),
            )
    except (OSError, KeyError, ValueError) as error:
        raise InputError(f"{path}: not a scree frame: {error}") from error


def _read_walls(group: h5py.Group) -> list[Wall]:
    walls: list[Wall] = []
    columns = [group[name][:] for name in ("kind", "dimensions", "position", "orientation")]
    for kind, dimensions, position, orientation in zip(*columns):
        rotation = rotation_matrix(orientation)
        match kind.decode():
            case "plane":
                walls.append(Plane(position, rotation @ dimensions))
            case "tube" | "funnel":
                walls.append(Funnel(position, rotation[:, 2], *dimensions))
            case "sphere":
                walls.append(Ball(position, dimensions[0]))
            case unknown:
                raise ValueError(f'unknown kind of wall "{unknown}"')
    return walls
