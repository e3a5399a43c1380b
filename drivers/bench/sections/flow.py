"""The two flowing scenes, and what a step costs besides its sweeps."""

import json
import re
from functools import cache
from pathlib import Path

from bench.findings import Findings, at_most, number
from bench.peer_runs import LAMMPS_CHUTE_STEP, run_lammps_chute
from bench.pile import benchmark_piles, scree_pile
from bench.scree_runs import ScreeRun, continue_scree, final_spheres, run_scree, set_keys
from bench.spheres import pair_penetration
from bench.workbench import CHECKOUT, BenchError, Skipped, Workbench
from scree.results import read_series

SILO = CHECKOUT / "examples" / "silo.toml"
CHUTE = CHECKOUT / "examples" / "chute.toml"
CHUTE_PERIOD = (40.0, 20.0, 0.0)
OVERHEAD_PHASES = ("detect", "assemble", "integrate")


def silo_section(bench: Workbench) -> Findings:
    rows = []
    began = 0.0
    for stage, run in zip(("settling", "draining"), _silo_runs(bench)):
        ended = run.summary["time"]
        diameter = 2 * final_spheres(bench, run).radius.min()
        worst = read_series(run.results, ["max_penetration"])["max_penetration"][-run.steps:].max()
        rows.append([stage, f"{began:g} to {ended:g}", f"{run.summary['contacts']:,}",
                     number(run.sweeps / run.steps), number(run.seconds / (ended - began)),
                     number(worst / diameter)])
        began = ended
    header = ["Stage", "Time, s", "Contacts at its end", "Mean sweeps", "CPU s per simulated s",
              "Worst penetration / d"]
    return Findings("Silo", "`examples/silo.toml`, before and after its lid is removed.", header, rows)


def chute_section(bench: Workbench) -> Findings:
    ours, _ = _chute_runs(bench)
    duration = ours.summary["time"]
    lammps = run_lammps_chute(bench, _chute_data(bench), duration)
    rows = []
    for program, step, seconds, final in [
        ("scree", duration / ours.steps, ours.seconds, final_spheres(bench, ours)),
        ("LAMMPS", LAMMPS_CHUTE_STEP, lammps.seconds, lammps.final),
    ]:
        penetration = pair_penetration(final, CHUTE_PERIOD) / (2 * final.radius.min())
        speed = float(final.velocity[:, 0].mean())
        bench.record(f"{program.lower()}-chute-accuracy",
                     {"penetration_in_diameters": penetration, "mean_speed": speed})
        rows.append([program, f"{step:g}", number(seconds / duration), number(seconds / ours.seconds),
                     number(penetration), f"{speed:.4f}"])
    method = (f"LAMMPS's chute benchmark, for {duration:g} of its time units from the same data file: "
              f"`examples/chute.toml` against Hookean grains. Penetration is between moving grains, at the "
              f"end.")
    header = ["Program", "Step", "CPU s per time unit", "Time / scree's", "Penetration / d",
              "Mean speed down the slope"]
    return Findings("Chute", method, header, rows)


def overhead_section(bench: Workbench) -> Findings:
    cases = []
    for pile in benchmark_piles(bench):
        settled = continue_scree(bench, f"scree-settled-{pile.name}", scree_pile(bench, pile),
                                 bench.plan.settled_time)
        cases.append((f"settled pile of {pile.count:,}", settled, 15))
    cases.append(("draining silo", _silo_runs(bench)[1], 30))
    method = ("The cost of each phase in a step, in sweeps. One sweep is the time of solve and exchange "
              "over the number of sweeps. Each case continues from a checkpoint.")
    try:
        cases.append(("chute", _chute_runs(bench)[1], 30))
    except Skipped as reason:
        method += f" The chute is left out: {reason}."

    rows, goals = [], []
    for case, run, target in cases:
        sweep = run.phase_seconds("solve", "exchange") / run.sweeps
        costs = [run.phase_seconds(phase) / run.steps / sweep for phase in OVERHEAD_PHASES]
        rows.append([case, number(1000 * sweep), number(run.sweeps / run.steps), *map(number, costs)])
        goals.append(at_most(f"Detect, assemble and integrate, in sweeps: {case}", sum(costs), target))
    header = ["Case", "One sweep, ms", "Mean sweeps", *(phase.capitalize() for phase in OVERHEAD_PHASES)]
    return Findings("Overhead", method, header, rows, goals)


@cache
def _silo_runs(bench: Workbench) -> tuple[ScreeRun, ScreeRun]:
    settling = run_scree(bench, "scree-silo-settling", SILO, end=bench.plan.silo_settling or _lid_time())
    return settling, continue_scree(bench, "scree-silo-draining", settling, bench.plan.silo_draining)


def _lid_time() -> float:
    until = re.search(r"^until\s*=\s*([\d.]+)", SILO.read_text(), re.MULTILINE)
    if until is None:
        raise BenchError(f"{SILO} has no lid: no body there has `until`")
    return float(until[1])


@cache
def _chute_runs(bench: Workbench) -> tuple[ScreeRun, ScreeRun]:
    """The span that LAMMPS runs too, and the flow after it, when the imported overlaps have relaxed."""
    data = set_keys({"import.bed.file": json.dumps(str(_chute_data(bench)), ensure_ascii=False)})
    shared = run_scree(bench, "scree-chute", CHUTE, data, end=bench.plan.chute_shared_time)
    return shared, continue_scree(bench, "scree-chute-flow", shared, bench.plan.chute_flow_time)


def _chute_data(bench: Workbench) -> Path:
    if bench.chute_data is None or not bench.chute_data.is_file():
        raise Skipped("--chute-data names no file; it takes bench/data.chute of the LAMMPS sources")
    return bench.chute_data
