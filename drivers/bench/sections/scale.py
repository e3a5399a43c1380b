"""How time and memory grow with the number of spheres."""

import math
import shutil
import time
from functools import cache

import numpy as np

from bench.findings import Findings, at_most, holds, number
from bench.pile import DENSITY, DIAMETER, FRICTION, STEP
from bench.scree_runs import ScreeRun, run_scree
from bench.workbench import BenchError, Workbench, fill_template

SWEEPS = 30
TIMED_STEPS = 3
# Of the square diameter: the floor area that one sphere of a layer takes.
FOOTPRINT = {"cubic": 1.0, "hexagonal": math.sqrt(3) / 2}


def size_section(bench: Workbench) -> Findings:
    rows, costs = [], []
    for count in (bench.plan.small_bed, bench.plan.large_bed):
        run = _bed_run(bench, count, "hexagonal", TIMED_STEPS, SWEEPS)
        contact_steps = run.contact_updates / SWEEPS
        costs.append(run.seconds / contact_steps)
        sweep_rate = run.contact_updates / run.phase_seconds("solve", "exchange")
        rows.append([f"{count:,}", f"{run.summary['contacts']:,}", number(1e9 * costs[-1]),
                     number(sweep_rate / 1e6)])
    bandwidth = _memory_bandwidth()
    bench.record("memory-bandwidth", {"bytes_per_second": bandwidth})
    method = (f"A hexagonal bed {bench.plan.bed_layers} layers deep takes {TIMED_STEPS} steps of {SWEEPS} "
              f"sweeps. One core moves {number(bandwidth / 1e9)} GB/s to and from memory here, adding one "
              f"array of 256 MB to another.")
    header = ["Spheres", "Contacts", "ns per contact and step", "Million updates/s, with the exchange"]
    figure = f"Time per contact at {bench.plan.large_bed:,} spheres / at {bench.plan.small_bed:,}"
    return Findings("Size", method, header, rows, [at_most(figure, costs[1] / costs[0], 1.5)])


def memory_section(bench: Workbench) -> Findings:
    large, huge = bench.plan.large_bed, bench.plan.huge_bed
    few_steps, few_sweeps = 2, 8
    runs = [("hexagonal", _bed_run(bench, large, "hexagonal", TIMED_STEPS, SWEEPS)),
            ("cubic", _bed_run(bench, large, "cubic", few_steps, few_sweeps))]
    goals = [at_most(f"Peak bytes a contact at {large:,} spheres, {packing}", _bytes_a_contact(run), 300)
             for packing, run in runs]
    method = ("The peak resident memory of the whole process, with its last checkpoint. A hexagonal bed has "
              "about 6 contacts a sphere and a cubic one 3; a poured bed lies between.")
    huge_goal = f"{huge:,} spheres take steps"
    try:
        runs.append(("cubic", _bed_run(bench, huge, "cubic", few_steps, few_sweeps)))
        goals.append(holds(huge_goal, runs[-1][1].steps == few_steps))
    except BenchError as error:
        method += f"\n\n{error}"
        goals.append(holds(huge_goal, False))
    rows = [[f"{run.summary['bodies']:,}", packing, f"{run.summary['contacts']:,}",
             number(run.summary["peak_memory_bytes"] / 1e9), number(_bytes_a_contact(run)),
             number(run.sweeps / run.steps), number(run.seconds / run.steps)] for packing, run in runs]
    header = ["Spheres", "Packing", "Contacts", "Peak, GB", "Bytes a contact", "Sweeps", "CPU s a step"]
    return Findings("Memory", method, header, rows, goals)


def _bytes_a_contact(run: ScreeRun) -> float:
    return float(run.summary["peak_memory_bytes"] / run.summary["contacts"])


@cache
def _bed_run(bench: Workbench, count: int, packing: str, steps: int, sweeps: int) -> ScreeRun:
    layers = bench.plan.bed_layers
    # A diameter more than the layers need, for the lattice's ragged edge.
    width = DIAMETER * (math.sqrt(count / layers * FOOTPRINT[packing]) + 1)
    scene = bench.fresh_folder(f"scene-bed-{packing}-{count}") / "bed.toml"
    scene.write_text(fill_template(
        "bed.toml.in", step=STEP, end=steps * STEP, sweeps=sweeps, density=DENSITY, friction=FRICTION,
        radius=DIAMETER / 2, diameter=DIAMETER, count=count, packing=packing, width=width,
        height=(layers + 2) * DIAMETER,
    ))
    run = run_scree(bench, f"scree-bed-{packing}-{count}", scene)
    shutil.rmtree(run.results / "checkpoints")  # Gigabytes that nothing reads.
    return run


def _memory_bandwidth() -> float:
    """Bytes a second, read and written, over arrays far larger than any cache."""
    total, addend = np.ones(32_000_000), np.ones(32_000_000)
    best = math.inf
    for _ in range(5):
        start = time.perf_counter()
        total += addend
        best = min(best, time.perf_counter() - start)
    return 3 * total.nbytes / best
