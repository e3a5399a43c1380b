"""Runs scree and reads what it wrote."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

from bench.spheres import Spheres
from bench.workbench import Workbench
from scree.arrays import Reals
from scree.results import read_columns, read_series


@dataclass(frozen=True)
class ScreeRun:
    """Times and counts cover this run alone, not one that it continued."""

    scene: Path
    options: Sequence[str]
    results: Path
    summary: dict[str, Any]
    sweeps: int

    @property
    def seconds(self) -> float:
        return float(self.summary["step_seconds"])

    @property
    def steps(self) -> int:
        return int(self.summary["steps_this_run"])

    @property
    def contact_updates(self) -> int:
        return int(self.summary["contact_updates_this_run"])

    def phase_seconds(self, *phases: str) -> float:
        return sum(float(self.summary["phases"][phase]["mean"]) for phase in phases)


def set_keys(settings: dict[str, object]) -> list[str]:
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


def run_scree(bench: Workbench, name: str, scene: Path, options: Sequence[str] = (), *,
              end: float | None = None, ranks: int | None = None) -> ScreeRun:
    """Runs on the benchmark's core, or under mpirun if given a number of ranks."""
    return _launch(bench, bench.fresh_folder(name), scene, options, _until(end), ranks)


def continue_scree(bench: Workbench, name: str, earlier: ScreeRun, duration: float, *,
                   options: Sequence[str] = (), ranks: int | None = None) -> ScreeRun:
    """Goes on from a copy of an earlier run, which can so be continued many times."""
    folder = bench.fresh_folder(name)
    shutil.copytree(earlier.results, folder / "results")
    extra = ["--resume", *options, *_until(earlier.summary["time"] + duration)]
    return _launch(bench, folder, earlier.scene, earlier.options, extra, ranks)


def final_spheres(bench: Workbench, run: ScreeRun) -> Spheres:
    """The moving spheres at the end of a run."""
    return Spheres.from_table(final_columns(bench, run, "x y z radius vx vy vz wx wy wz"))


def final_columns(bench: Workbench, run: ScreeRun, names: str) -> Reals:
    folder = run.results.parent
    bench.execute([bench.scree, "export", run.results, "final.csv"], folder)
    return read_columns(folder / "final.csv", names.split())


def _until(end: float | None) -> list[str]:
    return [] if end is None else set_keys({"time.end": f"{end:.12g}"})


def _launch(bench: Workbench, folder: Path, scene: Path, options: Sequence[str], extra: Sequence[str],
            ranks: int | None) -> ScreeRun:
    results = folder / "results"
    command: list[str | Path] = [bench.scree, "run", scene, "--out", results, "--quiet", *options, *extra]
    if ranks is None:
        bench.execute(bench.pinned(*command), folder)
    else:
        binding = ["--oversubscribe", "--bind-to", "core:overload-allowed"]
        bench.execute(["mpirun", "-n", str(ranks), *binding, *command], folder)
    summary = json.loads((results / "summary.json").read_text())
    series = read_series(results, ["step", "sweeps"])
    sweeps = int(series["sweeps"][series["step"] > summary["steps"] - summary["steps_this_run"]].sum())
    bench.record(folder.name, {**summary, "sweeps_this_run": sweeps})
    return ScreeRun(scene, options, results, summary, sweeps)
