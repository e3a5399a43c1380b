"""Reads a checkpoint."""

from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from scree.arrays import Flags, Ids, Indices, Reals
from scree.results import opened, text_of

SHAPE_FEATURES = 1 << 31


@dataclass(frozen=True)
class StoredContacts:
    """The loaded contacts of the last step. A checkpoint keeps neither their points nor their normals."""

    first: Ids  # A wall's if `touches_wall`.
    second: Ids
    touches_wall: Flags
    force: Reals  # On `second`.
    branch: Reals  # From the centre of `first` to that of `second`; NaN for a wall.


@dataclass(frozen=True)
class Checkpoint:
    """Bodies are in the order of their ids, and inside the box along periodic axes."""

    step: int
    time: float
    scene: str
    unconverged_steps: int  # Since step 0.
    id: Ids
    group: Indices
    fixed: Flags
    radius: Reals
    mass: Reals
    position: Reals
    orientation: Reals
    velocity: Reals
    angular_velocity: Reals
    contacts: StoredContacts

    def rows_of(self, ids: Ids) -> Indices:
        """Raises KeyError for the id of a wall, or of a body that is not there."""
        if len(absent := np.setdiff1d(ids, self.id)):
            raise KeyError(f"the checkpoint of step {self.step} has no body {absent[0]}")
        return np.searchsorted(self.id, ids)


def _unconverged_steps(file: h5py.File) -> int:
    return int(file["ledger/totals/unconverged_steps"][0])


def read_unconverged_steps(path: Path) -> int:
    """Without reading the bodies."""
    with opened(path, "checkpoint") as file:
        return _unconverged_steps(file)


def read_checkpoint(path: Path) -> Checkpoint:
    with opened(path, "checkpoint") as file:
        order = np.argsort(file["bodies/id"][:])
        bodies = {name: values[:][order] for name, values in file["bodies"].items()}
        clock = {name: values[0].item() for name, values in file["ledger/clock"].items()}
        origin, period = file["ledger/lattice/origin"][0], file["ledger/lattice/period"][0]
        position = bodies["position"]
        periods_beyond = np.floor((position - origin) / np.where(period > 0, period, np.inf))
        return Checkpoint(
            step=clock["step"],
            time=clock["stretch_time"] + (clock["step"] - clock["stretch_step"]) * clock["step_length"],
            scene=text_of(file["scene/text"]),
            unconverged_steps=_unconverged_steps(file),
            id=bodies["id"],
            group=bodies["group"].astype(np.int64),
            fixed=bodies["fixed"] != 0,
            radius=bodies["radius"],
            mass=bodies["mass"],
            position=position - periods_beyond * period,
            orientation=bodies["orientation"],
            velocity=bodies["velocity"],
            angular_velocity=bodies["angular_velocity"],
            contacts=_read_contacts(file["impulses"], bodies["id"], position, period, clock["step_length"]),
        )


def _read_contacts(table: h5py.Group, ids: Ids, position: Reals, period: Reals,
                   step: float) -> StoredContacts:
    # Other rows hold what the contact laws remember.
    forces = (table["feature"][:] == 0) | (table["feature"][:] >= SHAPE_FEATURES)
    first, second = table["first"][:][forces], table["second"][:][forces]
    touches_wall = table["second_touches_wall"][:][forces] != 0
    branch = (table["second_image"][:].astype(float) - table["first_image"][:])[forces] * period
    branch[touches_wall] = np.nan
    branch[~touches_wall] += (position[np.searchsorted(ids, second[~touches_wall])]
                              - position[np.searchsorted(ids, first[~touches_wall])])
    force = table["impulse"][:][forces].astype(float) / step
    return StoredContacts(first, second, touches_wall, force, branch)
