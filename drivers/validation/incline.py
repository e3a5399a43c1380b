"""Steady flow down a rough incline: Bagnold's profile, and a mean speed that grows as depth^1.5."""

import numpy as np
from matplotlib.axes import Axes

from scree.maps import average
from validation.laboratory import DIAMETER, GRAVITY, Figures, Laboratory, during, slope

ENDS = {450: 6.0, 900: 11.0, 1300: 17.0}  # By count. A deeper flow takes longer to become steady.
STEADY = 0.6  # The part of a run that is left out.
SOLID_FRACTION = 0.57
CELL_HEIGHT = 0.4
BASE_HEIGHT = 0.004


def study(laboratory: Laboratory, profiles: Axes, law: Axes) -> Figures:
    depths, speeds, misfits, drifts = [], [], [], []
    for (count, end), opacity in zip(ENDS.items(), (0.25, 1, 1)):
        run = laboratory.run("incline", str(count), {
            "fill.grains.count": count, "fill.grains.region.max": [0.06, 0.06, 0.55 * count / 900],
            "time.end": end, "output.series_every": 0.02})
        speed = during(run, "flow.vx", STEADY * end)
        depth = CELL_HEIGHT * during(run, "flow.solid_fraction", STEADY * end).mean() / SOLID_FRACTION
        mean = average(sample for sample in run.maps["flow"] if sample.time >= STEADY * end)
        inside = mean["solid_fraction"].ravel() > SOLID_FRACTION / 2
        height = np.clip((mean["z"].ravel()[inside] - BASE_HEIGHT) / depth, 0, 1)
        relative = mean["vx"].ravel()[inside] / speed.mean()
        misfits.append(np.sqrt(np.mean((relative - 5 / 3 * (1 - (1 - height)**1.5))**2)))
        drifts.append(slope(np.linspace(0, 1, len(speed)), speed) / speed.mean())
        profiles.plot(relative, height, label=laboratory.variant, alpha=opacity,
                      **laboratory.style | {"markersize": 2.5})
        depths.append(depth / DIAMETER)
        speeds.append(speed.mean() / np.sqrt(GRAVITY * DIAMETER))

    height = np.linspace(0, 1, 50)
    profiles.plot(5 / 3 * (1 - (1 - height)**1.5), height, "k", linewidth=1, label="Bagnold")
    profiles.set(xlabel="speed / mean speed", ylabel="height / depth")
    powers = np.array(depths)**1.5
    law.plot(powers, speeds, label=laboratory.variant, **laboratory.style)
    law.plot([0, powers[-1]], [0, speeds[-1]], color=laboratory.style["color"], linewidth=0.8)
    law.set(xlabel="(depth / d)$^{1.5}$", ylabel=r"mean speed / $\sqrt{g d}$")
    return {"Exponent of depth": slope(np.log(depths), np.log(speeds)),
            "The same without the shallowest flow": slope(np.log(depths[1:]), np.log(speeds[1:])),
            "Mean speed / sqrt(g d) of the deepest": speeds[-1],
            "RMS distance from Bagnold's profile there, % of the mean speed": 100 * misfits[-1],
            "The same in the shallowest flow": 100 * misfits[0],
            "Drift of the deepest flow's speed while it is measured, %": 100 * drifts[-1],
            "Drift of the shallowest flow's, %": 100 * drifts[0]}
