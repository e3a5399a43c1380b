"""Discharge through a hole: rate = C x bulk density x sqrt(g) x (D - k d)^2.5."""

import numpy as np
from matplotlib.axes import Axes

from scree import Run
from validation.laboratory import DEFAULTS, DENSITY, DIAMETER, GRAVITY, Figures, Laboratory, during, slope

OPENINGS = np.array([6.0, 8, 11, 14])  # In diameters.
TIMES = [0.4, 1.3, 1.95, 2.55, 3.1]  # When each opens, and the end.
TRANSIENT = 0.2
TALLER = {"fill.bed.count": 17000, "fill.bed.region.height": 0.82, "body.wall.length": 2,
          "fill.returned.region.base": [0, 0, 0.36], "time.end": TIMES[2]}


def _rate(run: Run, opening: int) -> float:
    """In units of bulk density x sqrt(g) x d^2.5."""
    window = TIMES[opening] + TRANSIENT, TIMES[opening + 1]
    bulk_density = DENSITY * during(run, "bulk.solid_fraction", *window).mean()
    rate = slope(during(run, "time", *window), during(run, "outlet.mass", *window))
    return float(rate / (bulk_density * GRAVITY**0.5 * DIAMETER**2.5))


def study(laboratory: Laboratory, law: Axes, history: Axes) -> Figures:
    run = laboratory.run("beverloo", "low")
    rates = np.array([_rate(run, opening) for opening in range(len(OPENINGS))])
    gradient, intercept = np.polyfit(OPENINGS, rates**0.4, 1)
    figures = {"C": gradient**2.5, "k": -intercept / gradient}
    figures |= {f"Rate at {opening:g} d over that for C = 0.58, k = 1.5": rate / (0.58 * (opening - 1.5)**2.5)
                for opening, rate in zip(OPENINGS, rates)}

    widths = np.linspace(5, 15, 50)
    law.fill_between(widths, 0.55 * (widths - 2)**2.5, 0.65 * (widths - 1)**2.5, color="0.85",
                     label="C 0.55 to 0.65, k 1 to 2")
    law.plot(OPENINGS, rates, label=laboratory.variant, **laboratory.style)
    law.set(xlabel="opening / d", ylabel=r"rate / ($\rho_b \sqrt{g}\, d^{2.5}$)", yscale="log")
    history.plot(run.series["time"], run.series["outlet.mass"], label=laboratory.variant, linewidth=1)
    history.set(xlabel="time (s)", ylabel="mass discharged (kg)")
    if laboratory.variant == DEFAULTS:
        taller = laboratory.run("beverloo", "tall", TALLER)
        law.plot(OPENINGS[:2], [_rate(taller, 0), _rate(taller, 1)], "k+", label="fill 1.7 times as high")
        figures["Rate at 8 d under a fill 1.7 times as high, over the above"] = _rate(taller, 1) / rates[1]
    return figures
