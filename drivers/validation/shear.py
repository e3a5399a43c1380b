"""Shear under a constant load: a dense sample peaks and dilates, a loose one compacts, and both meet."""

import numpy as np
from matplotlib.axes import Axes

from validation.laboratory import DEFAULTS, DENSITY, Figures, Laboratory, during

START = 0.8
STRAIN_RATE = 0.6
FLOOR_AREA = 0.16 * 0.08
HALF_LID = 0.002
PACKING_FRICTION = {"dense": 0.0, "loose": 0.9}
SMOOTHING = 0.04  # In strain.
LATE = 0.9


def study(laboratory: Laboratory, strength: Axes, packing: Axes) -> Figures:
    figures: Figures = {}
    for (sample, friction), line in zip(PACKING_FRICTION.items(), ("-", "--")):
        run = laboratory.run("shear", sample, {"materials.glass.friction": friction, "time.end": START}, {})
        strain = STRAIN_RATE * (during(run, "time", START) - START)
        window = round(SMOOTHING / (strain[1] - strain[0]))
        middles, xx, zz, xz = (np.convolve(values, np.ones(window) / window, "valid") for values in (
            strain, *(during(run, f"cell.s{part}", START) for part in ("xx", "zz", "xz"))))
        angle = np.degrees(np.arcsin(np.hypot(xx - zz, 2 * xz) / (xx + zz)))
        state = run.checkpoints[-1]
        volume = np.sort(state.mass)[:-1].sum() / DENSITY  # The heaviest is the lid.
        solid_fraction = volume / (FLOOR_AREA * (during(run, "lid.z", START) - HALF_LID))

        style = {"color": laboratory.style["color"], "linestyle": line, "linewidth": 1}
        strength.plot(middles, angle, label=laboratory.variant if sample == "dense" else None, **style)
        packing.plot(strain, solid_fraction,
                     label=sample if laboratory.variant == DEFAULTS else None, **style)
        figures |= {f"Peak friction angle, {sample}": angle[middles < LATE / 2].max(),
                    f"Late friction angle, {sample}": angle[middles > LATE].mean(),
                    f"First solid fraction, {sample}": solid_fraction[0],
                    f"Late solid fraction, {sample}": solid_fraction[strain > LATE].mean()}
    strength.set(xlabel="shear strain", ylabel="friction angle (degrees)")
    packing.set(xlabel="shear strain", ylabel="solid fraction")
    return figures
