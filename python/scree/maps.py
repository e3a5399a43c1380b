"""Reads the profiles, fields, wall maps and histograms of probes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from scree.arrays import Reals
from scree.results import InputError, attribute, opened, text_of

# An average over time counts each sample by how much there was to measure.
WEIGHTS = {"vx": ["solid_fraction"], "vy": ["solid_fraction"], "vz": ["solid_fraction"],
           "temperature": ["solid_fraction"], "coordination": ["bodies"],
           "fabric": ["bodies", "coordination"]}


@dataclass(frozen=True)
class ProbeMap:
    time: float
    definition: str
    columns: dict[str, Reals]  # Each of shape `bins`, or with one value for each triangle or class.
    corners: Reals  # Of each bin or triangle in the order of the file: of shape (count, corners, 3 axes).

    def __getitem__(self, column: str) -> Reals:
        return self.columns[column]


def _steps_in(file: h5py.File) -> list[int]:
    """A run writes a sample's step last, so the whole samples are those whose steps rise."""
    steps: list[int] = file["about/step"][:].tolist()
    return steps[:next((i for i in range(1, len(steps)) if steps[i] <= steps[i - 1]), len(steps))]


def samples_in(path: Path) -> list[Callable[[], ProbeMap]]:
    """A reader for each sample of a file. A damaged file has one, which raises InputError."""
    try:
        with opened(path, "probe's map") as file:
            return [partial(_read_map, path, index, step) for index, step in enumerate(_steps_in(file))]
    except InputError:
        return [partial(_read_map, path, 0, int(path.stem.removeprefix("step-")))]


def _read_map(path: Path, index: int, step: int) -> ProbeMap:
    with opened(path, "probe's map") as file:
        # Before and after, because a resumed run may drop the sample and write another in its place.
        if file["about/step"][index] == step:
            sample = _sample_of(file, index)
            if file["about/step"][index] == step:
                return sample
    raise InputError(f"{path}: no longer holds step {step}; load the run again")


def _sample_of(file: h5py.File, index: int) -> ProbeMap:
    rows, count = int(attribute(file, "rows")), int(attribute(file, "corners"))

    def own_part(column: h5py.Dataset) -> Reals:
        first = index * rows if len(column) > rows else 0
        return np.asarray(column[first:first + rows])

    columns = {name: own_part(file[name]) for name in text_of(file["about/columns"]).split()}
    if "bins_x" in file.attrs:
        bins = [int(attribute(file, f"bins_{axis}")) for axis in "xyz"]
        columns = {name: values.reshape(bins, order="F") for name, values in columns.items()}
    vertices = f"vertices/{index if attribute(file, 'moves') else 0}"
    corners = file[vertices][:].astype(float).reshape(-1, count, 3) if count else np.empty((0, 0, 3))
    return ProbeMap(float(file["about/time"][index]), text_of(file["about/definition"]), columns, corners)


def average(maps: Iterable[ProbeMap]) -> ProbeMap:
    """The mean of a bulk probe's maps over time. If a staged run has changed the probe, of the last kind."""
    return average_with_times(maps)[0]


def average_with_times(maps: Iterable[ProbeMap]) -> tuple[ProbeMap, list[float]]:
    """The same, and the times of the samples that went into it."""
    times: list[float] = []
    last: ProbeMap | None = None
    sums: dict[str, Reals] = {}
    weights: dict[str, Reals] = {}
    for sample in maps:
        if last is None or sample.definition != last.definition:
            sums = {name: np.zeros_like(values) for name, values in sample.columns.items()}
            weights = {name: np.zeros_like(values) for name, values in sample.columns.items()}
            times = []
        times.append(sample.time)
        last = sample
        for name, values in sample.columns.items():
            weight = np.isfinite(values).astype(float)
            for factor in WEIGHTS.get(name.split("_")[0], []):
                weight *= np.nan_to_num(sample[factor])
            sums[name] += weight * np.nan_to_num(values)
            weights[name] += weight
    if last is None:
        raise ValueError("there are no maps to average")
    with np.errstate(invalid="ignore"):
        return replace(last, columns={name: sums[name] / weights[name] for name in sums}), times
