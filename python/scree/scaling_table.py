"""The results of a scaling study: scaling.csv and its plots."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any, Sequence

from scree.scaling_cases import StudyError


@dataclass(frozen=True)
class Point:
    ranks: int
    bodies: int
    contacts: int
    mean_sweeps: float
    seconds_per_step: float
    phases: dict[str, float]
    """Seconds a step, averaged over ranks."""
    extras: dict[str, float]


def read_point(folder: Path) -> Point:
    """From the folder of a timed run."""
    try:
        summary = json.loads((folder / "summary.json").read_text())
        with (folder / "series.csv").open(newline="", encoding="utf-8") as series:
            rows = list(csv.DictReader(series))
    except (OSError, ValueError) as error:
        raise StudyError(f"{folder}: holds no finished run; see its job's log") from error
    steps = summary["steps_this_run"]
    if summary["status"] != "finished":
        raise StudyError(f"{folder}: the run {summary['status']} after {steps} steps; see its job's log")
    # A sparse series may have no row in the timed steps.
    rows = [row for row in rows if int(row["step"]) > summary["steps"] - steps] or [summary]
    bodies, contacts = (mean(int(row[name]) for row in rows) for name in ("bodies", "contacts"))
    sweeps = summary["sweeps_this_run"] / steps
    if bodies < 1:
        raise StudyError(f"{folder}: the timed steps have no bodies; give a longer --warm-up")
    return Point(summary["ranks"], round(bodies), round(contacts), sweeps, summary["step_seconds"] / steps,
                 {name: spread["mean"] / steps for name, spread in summary["phases"].items()},
                 {"imbalance": summary["balance"]["imbalance"],
                  "memory_per_rank": summary["per_rank"]["peak_memory_bytes"]["max"]})


def table_of(points: Sequence[Point]) -> list[dict[str, Any]]:
    """Speed is bodies stepped in a second, so one definition serves strong and weak studies."""
    first = points[0]
    rows = []
    for point in points:
        speedup = point.bodies / point.seconds_per_step / (first.bodies / first.seconds_per_step)
        rows.append({"ranks": point.ranks, "bodies": point.bodies, "contacts": point.contacts,
                     "mean_sweeps": point.mean_sweeps, "seconds_per_step": point.seconds_per_step,
                     "speedup": speedup, "efficiency": speedup * first.ranks / point.ranks,
                     **point.phases, **point.extras})
    return rows


def cell(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def as_text(rows: Sequence[dict[str, Any]], names: Sequence[str]) -> str:
    lines = [list(names)] + [[cell(row[name]) for name in names] for row in rows]
    widths = [max(len(line[column]) for line in lines) for column in range(len(names))]
    return "\n".join("  ".join(text.rjust(width) for text, width in zip(line, widths)) for line in lines)


def write_results(points: Sequence[Point], folder: Path, title: str, name: str = "scaling") -> None:
    rows = table_of(points)
    with (folder / f"{name}.csv").open("w", newline="") as file:
        lines = [list(rows[0])] + [[cell(value) for value in row.values()] for row in rows]
        csv.writer(file, lineterminator="\n").writerows(lines)
    # Output lies outside the steps, and here is mostly the closing checkpoint.
    _plot(rows, [phase for phase in points[0].phases if phase != "io"], folder, title)


def _plot(rows: Sequence[dict[str, Any]], phases: Sequence[str], folder: Path, title: str) -> None:
    from matplotlib.figure import Figure

    ranks = [row["ranks"] for row in rows]

    def new_axes(label: str) -> Any:
        axes = Figure(figsize=(6.4, 4.4), layout="constrained").add_subplot(xlabel="Ranks", ylabel=label)
        axes.set_title(title.replace("$", r"\$"), fontsize="medium", wrap=True)
        return axes

    def against_ideal(column: str, label: str, ideal: list[float]) -> Any:
        axes = new_axes(label)
        axes.plot(ranks, ideal, "--", color="grey", label="ideal")
        axes.plot(ranks, [row[column] for row in rows], "o-", label="scree")
        axes.set_xscale("log")
        axes.set_xticks(ranks, map(str, ranks))
        axes.grid(alpha=0.3)
        axes.legend()
        return axes

    ideal = [count / ranks[0] for count in ranks]
    speedup = against_ideal("speedup", f"Speed-up over {ranks[0]} rank{'s' * (ranks[0] > 1)}", ideal)
    speedup.set_yscale("log")
    speedup.set_yticks(ideal, [f"{value:g}" for value in ideal])
    efficiency = against_ideal("efficiency", "Parallel efficiency", [1.0] * len(ranks))
    efficiency.set_ylim(0, 1.1 * max(row["efficiency"] for row in rows))

    times = new_axes("Milliseconds a step, mean over ranks")
    bottom = [0.0] * len(rows)
    for phase in phases:
        heights = [1000 * row[phase] for row in rows]
        times.bar(list(map(str, ranks)), heights, bottom=bottom, label=phase)
        bottom = [below + height for below, height in zip(bottom, heights)]
    times.legend(loc="upper left", bbox_to_anchor=(1, 1))

    for file, axes in [("speedup.png", speedup), ("efficiency.png", efficiency), ("phases.png", times)]:
        axes.minorticks_off()
        axes.figure.savefig(folder / file, dpi=150)
