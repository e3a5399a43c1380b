"""A run's folder as one object."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar, overload
from urllib.parse import unquote

from scree.arrays import Reals
from scree.checkpoints import Checkpoint, read_checkpoint
from scree.maps import ProbeMap, samples_in
from scree.results import Frame, InputError, read_frame, read_json, read_series, read_summary, step_files

Item = TypeVar("Item")


class Files(Sequence[Item]):
    """What files of one kind hold, oldest first. Each is read when it is asked for, and is not kept."""

    def __init__(self, paths: list[Path], readers: list[Callable[[], Item]]) -> None:
        self.paths = paths  # Of each item. Several maps may share one.
        self._readers = readers

    def __len__(self) -> int:
        return len(self.paths)

    def __iter__(self) -> Iterator[Item]:
        return (read() for read in self._readers)

    @overload
    def __getitem__(self, index: int) -> Item: ...

    @overload
    def __getitem__(self, index: slice) -> "Files[Item]": ...

    def __getitem__(self, index: int | slice) -> "Item | Files[Item]":
        if isinstance(index, slice):
            return Files(self.paths[index], self._readers[index])
        return self._readers[index]()


def whole_files(paths: list[Path], read: Callable[[Path], Item]) -> Files[Item]:
    return Files(paths, [partial(read, path) for path in paths])


def _maps_in(folder: Path) -> Files[ProbeMap]:
    samples = [(path, read) for path in step_files(folder) for read in samples_in(path)]
    return Files([path for path, _ in samples], [read for _, read in samples])


@dataclass(frozen=True)
class Run:
    folder: Path
    summary: dict[str, Any]  # Empty until the run has ended.
    setup: dict[str, Any]
    frames: Files[Frame]
    checkpoints: Files[Checkpoint]
    maps: dict[str, Files[ProbeMap]]  # By probe.

    @cached_property
    def series(self) -> dict[str, Reals]:
        """Every column of series.csv, with NaN for an empty cell."""
        return read_series(self.folder)

    def columns_by_owner(self) -> dict[str, dict[str, Reals]]:
        """The columns NAME.KEY of the series, as [NAME][KEY]."""
        owners: dict[str, dict[str, Reals]] = {}
        for column, values in self.series.items():
            owner, _, key = column.rpartition(".")
            if owner:
                owners.setdefault(owner, {})[key] = values
        return owners


def load(folder: str | os.PathLike[str]) -> Run:
    """What a run has written so far. Raises InputError, here or when a damaged file is read."""
    path = Path(folder)
    if not path.is_dir():
        raise InputError(f"{path}: no such folder; give the folder that a run wrote")
    maps = {unquote(probe.name): _maps_in(probe) for probe in sorted(path.glob("probes/*"))}
    run = Run(path, read_summary(path), read_json(path / "setup.json"),
              whole_files(step_files(path / "frames"), read_frame),
              whole_files(step_files(path / "checkpoints"), read_checkpoint),
              {name: files for name, files in maps.items() if files})
    if not (run.summary or run.frames or run.checkpoints or (path / "series.csv").exists()):
        raise InputError(f"{path}: holds no results: no summary.json, series.csv or frames")
    return run
