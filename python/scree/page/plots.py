"""Plots of the series and the timings. No name from the scene goes into a figure, where $ has a meaning."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from scree.arrays import Indices, Reals

Panels = dict[str, dict[str, Reals]]  # Curves by label, under each title.

FAMILIES = {
    "position": "x y z",
    "orientation": "qw qx qy qz",
    "velocity": "vx vy vz",
    "angular velocity": "wx wy wz",
    "force": "fx fy fz",
    "torque": "tx ty tz",
    "normal stress": "sxx syy szz",
    "shear stress": "sxy sxz syx syz szx szy",
    "fabric": "fabric_xx fabric_yy fabric_zz fabric_xy fabric_xz fabric_yz",
    "residence time": "mean_time time_deviation min_time max_time",
}
FAMILY_OF = {key: family for family, keys in FAMILIES.items() for key in keys.split()}
PLACE = ("position", "orientation", "velocity", "angular velocity")


def grid_of_axes(count: int, height: float = 2.7) -> tuple[Figure, list[Axes]]:
    rows, columns = math.ceil(count / 3), min(count, 3)
    figure = Figure(figsize=(3.85 * columns, height * rows), dpi=100, layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def in_families(columns: dict[str, Reals]) -> Panels:
    panels: Panels = {}
    for key, values in columns.items():
        if np.isfinite(values).any():
            panels.setdefault(FAMILY_OF.get(key, key.replace("_", " ")), {})[key] = values
    return panels


def _restarts_of(total: Reals) -> Indices:
    """The rows at which it leaps back to about zero, as when a staged run has changed its probe."""
    changes = np.abs(np.diff(total))
    usual = np.median(changes[changes > 0]) if (changes > 0).any() else np.inf
    near_zero = np.abs(total[1:]) <= np.minimum(3 * usual, np.abs(total[:-1]) / 2)
    return 1 + np.flatnonzero(near_zero & (changes > 2 * usual))


def rate_of(total: Reals, time: Reals) -> Reals:
    """Over a window of a twentieth of the run, since bodies come one at a time."""
    half = (time[-1] - time[0]) / 40
    rate = np.full_like(time, np.nan)
    for rows in np.split(np.arange(len(time)), _restarts_of(total)):
        if len(rows) > 1:
            before, after = (np.clip(time[rows] + side, *time[rows[[0, -1]]]) for side in (-half, half))
            rate[rows] = (np.interp(after, time, total) - np.interp(before, time, total)) / (after - before)
    return rate


def panels_of_owner(columns: dict[str, Reals], time: Reals) -> Panels:
    panels = in_families(columns)
    if "qw" in columns and all(np.nanmax(values) == np.nanmin(values)
                               for family in PLACE for values in panels.get(family, {}).values()):
        panels = {title: curves for title, curves in panels.items() if title not in PLACE}
    if "mass" in panels and len(time) > 1:
        panels["mass rate"] = {"rate": rate_of(columns["mass"], time)}
    return panels


def draw_panels(panels: Panels, time: Reals) -> Figure:
    figure, all_axes = grid_of_axes(len(panels))
    for axes, (title, curves) in zip(all_axes, panels.items()):
        for label, values in curves.items():
            axes.plot(time, values, label=label, linewidth=1, marker="." if len(time) < 50 else "")
        label_axes(axes, title, "time")
    return figure


def label_axes(axes: Axes, title: str, along: str) -> None:
    axes.set_title(title, fontsize="medium")
    axes.set_xlabel(along)
    axes.grid(alpha=0.3)
    if len(axes.lines) > 1:
        axes.legend(fontsize="x-small", ncols=1 + (len(axes.lines) > 3), framealpha=0.6)


def draw_phases(seconds: dict[str, list[float]]) -> Figure:
    """`seconds` has a value for each rank, under each phase."""
    figure = Figure(figsize=(11.5, 3.2), dpi=100, layout="constrained")
    by_phase, by_rank = figure.subplots(1, 2)
    table = np.array(list(seconds.values()))
    mean = table.mean(axis=1)
    spread = np.abs([table.min(axis=1) - mean, table.max(axis=1) - mean])
    colours = [f"C{phase}" for phase in range(len(table))]
    by_phase.barh(list(seconds), mean, xerr=spread, color=colours)
    by_phase.invert_yaxis()
    by_phase.set(xlabel="seconds", title="Mean over ranks, and range")
    edges = np.arange(table.shape[1] + 1) - 0.5
    for top, own, colour in zip(table.cumsum(axis=0), table, colours):
        by_rank.stairs(top, edges, baseline=top - own, fill=True, color=colour)
    by_rank.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    by_rank.set(xlabel="rank", ylabel="seconds", title="Each rank")
    return figure
