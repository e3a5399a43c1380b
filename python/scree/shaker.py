"""Redraws the shaker plots of Anitescu and Tasora (2010) from runs of scree."""

import argparse
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scree.results import InputError, read_series, read_summary

DIAMETER = 0.026
STEP = 0.002  # The paper's: a fiftieth of a turn.
PHASES = ("solve", "detect", "assemble", "integrate")


@dataclass(frozen=True)
class Plan:
    """The paper's sizes. The crank is up to speed at 0.6 s."""

    start: float = 0.8
    steps: int = 300
    small: int = 300
    large: int = 1000
    counts: tuple[int, ...] = (300, 500, 750, 1000, 1250, 1500)
    omegas: tuple[float, ...] = (0.2, 0.5, 1.0)
    histories: tuple[int, ...] = (2, 5, 10, 20, 40, 80)
    sweep_limits: tuple[int, ...] = (20, 40, 80)


QUICK = Plan(0.3, 10, 40, 80, (40, 80), (0.5, 1.0), (2, 8), (8, 20))


@dataclass(frozen=True)
class Shaker:
    program: Path
    scene: Path
    out: Path
    plan: Plan

    def run(self, name: str, source: Path, settings: dict[str, object]) -> Path:
        folder = self.out / "runs" / name
        command = [str(self.program), "run", str(source), "--out", str(folder), "--overwrite", "--quiet"]
        common: dict[str, object] = {"output.every": 1000, "time.step": STEP}
        for key, value in (common | settings).items():
            command += ["--set", f"{key}={value}"]
        print(name, file=sys.stderr, flush=True)
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode != 0:
            raise InputError(f"{name} ended with status {done.returncode}: {done.stderr.strip()}")
        return folder

    def shaken(self, count: int) -> Path:
        """The checkpoint of a box in full swing."""
        folder = self.run(f"start-{count}", self.scene,
                          {"fill.grains.count": count, "time.end": self.plan.start, "solver.tolerance": 0.05})
        return max((folder / "checkpoints").glob("*.h5"))

    def go_on(self, name: str, checkpoint: Path, steps: int, **solver: object) -> Path:
        settings = {f"solver.{key}": value for key, value in solver.items()}
        return self.run(name, checkpoint, {"time.end": self.plan.start + steps * STEP, **settings})


def plot_convergence(axes: Axes, shaker: Shaker, checkpoint: Path) -> None:
    methods: dict[str, dict[str, object]] = {
        f"gauss-seidel, ω = {omega:g}": {"method": "gauss-seidel", "omega": omega}
        for omega in shaker.plan.omegas
    }
    methods["accelerated"] = {}
    for index, (label, solver) in enumerate(methods.items()):
        residuals = []
        for sweeps in shaker.plan.histories:
            folder = shaker.go_on(f"history-{index}-{sweeps}", checkpoint, 1, tolerance=0, max_sweeps=sweeps,
                                  **solver)
            residuals.append(read_series(folder, ["residual"])["residual"][-1])
        axes.semilogy(shaker.plan.histories, residuals, "o-", label=label)
    axes.set(title=f"Convergence in one step, {shaker.plan.small} spheres", xlabel="Sweeps",
             ylabel="Residual")
    axes.legend()


def plot_errors(speed_axes: Axes, depth_axes: Axes, shaker: Shaker, checkpoint: Path) -> None:
    for sweeps in shaker.plan.sweep_limits:
        folder = shaker.go_on(f"errors-{sweeps}", checkpoint, shaker.plan.steps, tolerance=0,
                              max_sweeps=sweeps)
        series = read_series(folder, ["time", "residual", "max_penetration"])
        label = f"{sweeps} sweeps"
        speed_axes.semilogy(series["time"], series["residual"], linewidth=1, label=label)
        depth_axes.plot(series["time"], series["max_penetration"] / DIAMETER, linewidth=1, label=label)
    speed_axes.set(title="Error in speed", xlabel="Time, s", ylabel="Residual")
    depth_axes.set(title="Error in position", xlabel="Time, s", ylabel="Deepest overlap / d")
    speed_axes.legend()
    depth_axes.legend()


def plot_phases(axes: Axes, shaker: Shaker, folder: Path) -> None:
    summary = read_summary(folder)
    times = [1000 * summary["phases"][phase]["mean"] / summary["steps_this_run"] for phase in PHASES]
    axes.bar_label(axes.bar(PHASES, times), fmt="%.2f")
    axes.set(title=f"Time by phase, {shaker.plan.large} spheres, 40 sweeps", ylabel="ms a step")


def plot_cost(count_axes: Axes, cost_axes: Axes, folders: dict[int, Path]) -> None:
    contacts, times = [], []
    for count, folder in folders.items():
        series = read_series(folder, ["time", "contacts"])
        count_axes.plot(series["time"], series["contacts"], linewidth=1, label=f"{count} spheres")
        summary = read_summary(folder)
        contacts.append(series["contacts"].mean())
        times.append(1000 * summary["step_seconds"] / summary["steps_this_run"])
    count_axes.set(title="Contacts given to the solver", xlabel="Time, s", ylabel="Contacts")
    count_axes.legend(fontsize="small")
    slope, offset = np.polyfit(contacts, times, 1)
    cost_axes.plot(contacts, times, "o")
    cost_axes.axline((0, offset), slope=slope, linewidth=1, label=f"{1000 * slope:.2f} µs a contact")
    cost_axes.set(title="Cost at 40 sweeps", xlabel="Mean contacts", ylabel="ms a step", xlim=0, ylim=0)
    cost_axes.legend()


def draw(shaker: Shaker) -> Figure:
    plan = shaker.plan
    starts = {count: shaker.shaken(count) for count in plan.counts}
    timed = {count: shaker.go_on(f"cost-{count}", start, plan.steps, tolerance=0, max_sweeps=40)
             for count, start in starts.items()}
    figure = Figure(figsize=(15, 8.5), dpi=110, layout="constrained")
    axes = [figure.add_subplot(2, 3, place) for place in range(1, 7)]
    plot_convergence(axes[0], shaker, starts[plan.small])
    plot_errors(axes[1], axes[2], shaker, starts[plan.small])
    plot_phases(axes[3], shaker, timed[plan.large])
    plot_cost(axes[4], axes[5], timed)
    return figure


def main() -> int:
    parser = argparse.ArgumentParser(prog="jobs/shaker_plots.sh", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("shaker_plots.out"), metavar="DIR",
                        help="where shaker.png and the runs go (default shaker_plots.out)")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, only to check the script itself")
    parser.add_argument("--scree", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--scene", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    picture = arguments.out / "shaker.png"
    shaker = Shaker(arguments.scree, arguments.scene, arguments.out, QUICK if arguments.quick else Plan())
    try:
        draw(shaker).savefig(picture)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    print(picture)
    return 0


if __name__ == "__main__":
    sys.exit(main())
