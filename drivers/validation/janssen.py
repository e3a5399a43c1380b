"""The load on a column's floor: saturation x (1 - exp(-weight / saturation))."""

import numpy as np
from matplotlib.axes import Axes

from scree import Run
from validation.laboratory import DENSITY, DIAMETER, GRAVITY, Figures, Laboratory, during

COUNTS = [150, 300, 600, 1200, 2400]
RADIUS = 0.04
WALL_FRICTION = 0.3
SOLID_FRACTION = 0.56
STEADY = 1.1


def _weight_and_load(run: Run) -> tuple[float, float]:
    return GRAVITY * run.checkpoints[-1].mass.sum(), -during(run, "floor.fz", STEADY).mean()


def study(laboratory: Laboratory, law: Axes, history: Axes) -> Figures:
    runs = [laboratory.run("janssen", str(count), {"fill.grains.count": count}) for count in COUNTS]
    weights, loads = np.array([_weight_and_load(run) for run in runs]).T
    smooth = _weight_and_load(
        laboratory.run("janssen", "smooth", {"fill.grains.count": 1200, "materials.steel.friction": 0}))

    candidates = np.geomspace(0.01, 10, 5000)[:, None] * weights[-1]
    misfits = np.sqrt(((-candidates * np.expm1(-weights / candidates) / loads - 1)**2).mean(axis=1))
    saturation = candidates[misfits.argmin(), 0]
    depth = saturation / (SOLID_FRACTION * DENSITY * GRAVITY * np.pi * RADIUS**2)

    fine = np.linspace(0, weights[-1], 100)
    law.plot(fine[:55], fine[:55], "k:", label="the whole weight")
    law.plot(fine, -saturation * np.expm1(-fine / saturation), color=laboratory.style["color"], linewidth=0.8)
    law.plot(weights, loads, label=laboratory.variant, **laboratory.style)
    law.plot(*smooth, "k+", label="frictionless wall")
    law.set(xlabel="weight of the column (N)", ylabel="load on the floor (N)")
    window = len(runs[-1].series["time"]) // 40
    smoothed = [np.convolve(runs[-1].series[name], np.ones(window) / window, "valid")
                for name in ("time", "floor.fz")]
    history.plot(smoothed[0], -smoothed[1], label=laboratory.variant, linewidth=1)
    history.set(xlabel="time (s)", ylabel="load under the tallest (N)", ylim=(0, weights[-1]))
    return {"Load over weight, tallest column": loads[-1] / weights[-1],
            "Saturation depth / d": depth / DIAMETER,
            "Janssen's K": RADIUS / (2 * WALL_FRICTION * depth),
            "RMS distance from the fitted curve, %": 100 * misfits.min(),
            "Load minus weight with a frictionless wall, %": 100 * (smooth[1] / smooth[0] - 1)}
