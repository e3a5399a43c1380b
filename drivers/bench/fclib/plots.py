"""The two figures of docs/fclib.md."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from bench.fclib.check import Vector


def draw_profile(seconds: dict[str, list[float]], file: Path) -> None:
    """Dolan and Moré's performance profile."""
    figure = Figure(figsize=(6, 3), layout="constrained")
    axes = figure.subplots()
    quickest = np.min(list(seconds.values()), axis=0)
    factors = np.logspace(0, 4, 400)
    for (solver, times), style in zip(seconds.items(), ["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))]):
        solved = [np.mean(np.isfinite(times) & (times <= factor * quickest)) for factor in factors]
        axes.step(factors, solved, where="post", label=solver, linestyle=style)
    axes.set(xscale="log", xlim=(1, factors[-1]), ylim=(0, 1.03))
    axes.set(xlabel="within this factor of the quickest solver", ylabel="share of problems solved")
    axes.legend(fontsize="small", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    _save(figure, file)


def draw_histories(histories: dict[str, dict[str, tuple[Vector, Vector]]], file: Path) -> None:
    """A panel for each problem, with the least error so far against time for each method."""
    figure = Figure(figsize=(8.5, 2.9), layout="constrained")
    panels = figure.subplots(1, len(histories), sharey=True, squeeze=False)[0]
    for axes, (problem, methods) in zip(panels, histories.items()):
        for method, (seconds, errors) in methods.items():
            axes.loglog(1e3 * seconds, np.minimum.accumulate(errors), label=method, linewidth=1.2)
        axes.set(xlabel="milliseconds", ylim=(1e-8, 1))
        axes.set_title(problem, fontsize="small", parse_math=False)
    panels[0].set_ylabel("error")
    panels[-1].legend(fontsize="small", loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    _save(figure, file)


def _save(figure: Any, file: Path) -> None:
    figure.savefig(file, dpi=90)
