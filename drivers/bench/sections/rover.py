"""What a machine adds to the cost of the bed that it crosses."""

import shutil
from pathlib import Path

from bench.findings import Findings, at_most, number
from bench.scree_runs import ScreeRun, continue_scree, run_scree, set_keys
from bench.workbench import CHECKOUT, BenchError, Workbench

ROVER = CHECKOUT / "examples" / "rover.toml"
FIRST_PART = '[[body]]\nname = "chassis"'
GRAINS, LENGTH, WIDTH, HEIGHT = 50_000, 2.4, 0.9, 0.35
FIXED_SWEEPS = 56


def _bed_alone(bench: Workbench) -> Path:
    text, found, _ = ROVER.read_text().partition(FIRST_PART)
    if not found:
        raise BenchError(f"{ROVER} has no chassis, where the rover begins")
    bed = bench.fresh_folder("scene-rover-bed") / "bed.toml"
    bed.write_text(text)
    return bed


def _stretched(grains: int, along: float, across: float) -> list[str]:
    length, side = along * LENGTH, across * WIDTH / 2
    return set_keys({"fill.bed.count": grains,
                     "fill.bed.region.min": [0, -side, 0], "fill.bed.region.max": [length, side, HEIGHT],
                     "body.finish.position": [length, 0, 0],
                     "body.right.position": [0, -side, 0], "body.left.position": [0, side, 0]})


def _take_turns(bench: Workbench, label: str, lead_ins: dict[str, ScreeRun],
                options: list[str], ranks: int | None) -> dict[str, list[ScreeRun]]:
    """The scenes go on in turn, so that a slow spell of the machine falls on both."""
    start, end = bench.plan.rover_times
    turns = bench.plan.rover_turns
    runs = {name: [lead_in] for name, lead_in in lead_ins.items()}
    for turn in range(turns):
        for name, earlier in runs.items():
            earlier.append(continue_scree(bench, f"scree-{name}-{label}-{turn}", earlier[-1],
                                          (end - start) / turns, options=options, ranks=ranks))
            if turn > 0:
                shutil.rmtree(earlier[-2].results)
    return {name: all_runs[1:] for name, all_runs in runs.items()}


def _seconds(runs: list[ScreeRun]) -> float:
    return sum(run.seconds for run in runs)


def rover_section(bench: Workbench) -> Findings:
    start, end = bench.plan.rover_times
    scenes = {"bed": _bed_alone(bench), "rover": ROVER}
    fixed = set_keys({"solver.tolerance": 0, "solver.max_sweeps": FIXED_SWEEPS})
    rows, goals = [], []
    for along, across in bench.plan.rover_stretches:
        grains = round(GRAINS * along * across)
        lead_ins = {name: run_scree(bench, f"scree-{name}-{grains}", scene, _stretched(grains, along, across),
                                    end=start, ranks=2) for name, scene in scenes.items()}
        solvers: dict[str, tuple[list[str], int | None]] = {"default": ([], None),
                                                            "default, 2 ranks": ([], 2)}
        if grains == GRAINS:
            solvers[f"{FIXED_SWEEPS} sweeps"] = (fixed, None)
        for index, (solver, (options, ranks)) in enumerate(solvers.items()):
            timed = _take_turns(bench, f"{grains}-{index}", lead_ins, options, ranks)
            for name, runs in timed.items():
                steps = sum(run.steps for run in runs)
                rows.append([f"{grains:,}", solver, name, number(1000 * _seconds(runs) / steps),
                             number(sum(run.sweeps for run in runs) / steps),
                             number(sum(run.contact_updates for run in runs) / steps / 1e6),
                             number(_seconds(runs) / _seconds(timed["bed"]))])
            if solver == "default":
                goals.append(at_most(f"The rover's step / the bed's alone, {grains:,} grains",
                                     _seconds(timed["rover"]) / _seconds(timed["bed"]), 1.3))
    method = (f"`examples/rover.toml` and its bed alone, from {start:g} to {end:g} s, timed by turns. "
              f"By then that bed is at rest. The larger beds are longer and wider, and no deeper. "
              f"At a fixed number of sweeps, both scenes do the same work on the grains.")
    header = ["Grains", "Solver", "Scene", "ms a step", "Mean sweeps", "Million updates a step",
              "Time / the bed's"]
    return Findings("Rover", method, header, rows, goals)
