"""Stewart and Trinkle (1996), section 4."""

import numpy as np

from papers.studio import Series, Studio, columns, example, order
from scree.arrays import Reals

BALLS = ("thrown", "first", "second", "third")

# Their table 1: the errors of velocity and position, and the variation.
TABLE_1 = {
    0.02: (0.5050, 0.2505, 19.4046),
    0.01: (0.3523, 0.2015, 19.1728),
    0.005: (0.1657, 0.0838, 19.1702),
    0.0025: (0.0700, 0.0298, 19.0862),
}
FINEST_STEP = 0.00125
FINEST_VARIATION = 19.0690


def rod(studio: Studio) -> None:
    studio.say("## Spinning rod")
    panels = studio.panels(("x", "z"), ("t", "vertical velocity"), ("t", "angular velocity"),
                           ("t", "horizontal velocity"))
    rows: list[list[object]] = [["paper", "0.383", "0.548", "0.568"]]
    for step in (0.04, 0.01, 0.0025, 0.000625):
        series = studio.run(example("spinning_rod"), f"time.step={step}")
        time = series["time"]
        for panel, values in zip(panels[1:], (series["rod.vz"], -series["rod.wy"], series["rod.vx"])):
            panel.plot(time, values, label=f"h = {step}")
        moving = np.abs(columns(series, ["rod"], "vx vz wy")).max(axis=1) > 1e-6
        moments = (time[series["rod.fz"] > 0][0], time[series["rod.z"] < 0.05 + 1e-6][0], time[moving][-1])
        rows.append([f"h = {step}", *(f"{moment:.3f}" for moment in moments)])
    tilt = 2 * np.arctan2(series["rod.qy"], series["rod.qw"])
    for row in range(0, int(0.6 / step), int(0.03 / step)):
        reach = np.array([-0.25, 0.25])
        panels[0].plot(series["rod.x"][row] + reach * np.sin(tilt[row]),
                       series["rod.z"][row] + reach * np.cos(tilt[row]), color="C0")
    panels[0].set_aspect("equal")
    studio.table(["", "First impact, s", "Second end lands, s", "At rest, s"], rows)
    studio.save("spinning_rod", panels)


def velocities(series: Series) -> Reals:
    return columns(series, BALLS, "vx vy vz wx wy wz")


def variation(series: Series) -> float:
    """That of the component which varies most."""
    return float(np.abs(np.diff(velocities(series), axis=0)).sum(axis=0).max())


def balls(studio: Studio) -> None:
    studio.say("## Four balls")
    finest = studio.run(example("four_balls"), f"time.step={FINEST_STEP}")
    rows: list[list[object]] = []
    errors = []
    for step, published in TABLE_1.items():
        series = studio.run(example("four_balls"), f"time.step={step}")
        # A velocity holds over the step that it ends, and the 24 coordinates are its integrals.
        held = np.repeat(velocities(series)[1:], round(step / FINEST_STEP), axis=0)
        difference = held - velocities(finest)[1:]
        errors.append(FINEST_STEP * float(np.abs(difference).max(axis=1).sum()))
        position_error = FINEST_STEP * float(np.abs(difference.cumsum(axis=0)).max())
        rows.append([step, errors[-1], published[0], position_error, published[1], f"{variation(series):.2f}",
                     f"{published[2]:.2f}"])
    rows.append([FINEST_STEP, "", "", "", "", f"{variation(finest):.2f}", f"{FINEST_VARIATION:.2f}"])
    studio.table(["Step", "Velocity error", "Paper", "Position error", "Paper", "Variation", "Paper"], rows)
    studio.say(f"Observed order of the velocity: {order(list(TABLE_1), errors):.2f}.")
    panels = studio.panels(("x", "z"), ("x", "y"))
    for ball in BALLS:
        for panel, axis in zip(panels, "zy"):
            panel.plot(finest[f"{ball}.x"], finest[f"{ball}.{axis}"], label=ball)
    studio.save("four_balls", panels)
