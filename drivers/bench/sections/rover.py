"""What a machine adds to the cost of the bed that it crosses."""

from bench.findings import Findings, at_most, number
from bench.scree_runs import continue_scree, run_scree, set_keys
from bench.workbench import CHECKOUT, BenchError, Workbench

ROVER = CHECKOUT / "examples" / "rover.toml"
FIRST_PART = '[[body]]\nname = "chassis"'
FIXED_SWEEPS = 56


def rover_section(bench: Workbench) -> Findings:
    start, end = bench.plan.rover_times
    bed_text, found, _ = ROVER.read_text().partition(FIRST_PART)
    if not found:
        raise BenchError(f"{ROVER} has no chassis, where the rover begins")
    bed = bench.fresh_folder("scene-rover-bed") / "bed.toml"
    bed.write_text(bed_text)

    scenes = {"bed": bed, "rover": ROVER}
    lead_ins = {name: run_scree(bench, f"scree-{name}", scene, end=start) for name, scene in scenes.items()}
    fixed = set_keys({"solver.tolerance": 0, "solver.max_sweeps": FIXED_SWEEPS})
    solvers: dict[str, list[str]] = {"default": [], f"{FIXED_SWEEPS} sweeps": fixed}
    rows, goals = [], []
    for index, (solver, options) in enumerate(solvers.items()):
        runs = {name: continue_scree(bench, f"scree-{name}-{index}", lead_in, end - start, options=options)
                for name, lead_in in lead_ins.items()}
        for name, run in runs.items():
            rows.append([solver, name, number(1000 * run.seconds / run.steps), number(run.sweeps / run.steps),
                         number(run.contact_updates / run.steps / 1e6),
                         number(run.seconds / runs["bed"].seconds)])
        if not options:
            ratio = runs["rover"].seconds / runs["bed"].seconds
            goals.append(at_most("The rover's step / the bed's alone", ratio, 1.3))
    method = (f"`examples/rover.toml` and its bed alone, from {start:g} to {end:g} s. By then that bed is at "
              f"rest. At a fixed number of sweeps, both do the same work on the grains.")
    header = ["Solver", "Scene", "ms a step", "Mean sweeps", "Million updates a step", "Time / the bed's"]
    return Findings("Rover", method, header, rows, goals)
