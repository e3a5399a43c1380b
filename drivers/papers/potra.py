"""Potra, Anitescu, Gavrea and Trinkle (2006), section 10, and a spinning top."""

import numpy as np

from papers.studio import Series, Studio, columns, example, order
from scree.arrays import Reals

VARIANTS: dict[str, tuple[str, ...]] = {
    "default": (),
    "variant 1": ("lcp.variant=1",),
    "variant 2": ("lcp.variant=2",),
}

# Their tables, for steps from 2^-5 down.
TABLE_10_1 = (2.38e-3, 6.14e-4, 1.54e-4, 3.95e-5, 1.01e-5, 2.42e-6, 6.15e-7)
TABLE_10_1_LOWER_ROD = (3.18e-3, 8.29e-4, 2.14e-4, 5.48e-5, 1.37e-5, 3.44e-6, 8.60e-7)
TABLE_10_2 = (5.197e-5, 1.025e-5, 2.555e-6, 6.551e-7, 1.549e-7, 3.959e-8)
TABLE_10_3 = (8.023e-5, 2.310e-5, 5.619e-6, 1.395e-6, 3.652e-7, 8.246e-8)

# The bobs at 2.5 s by event-driven integration, and where the block sticks in closed form.
BOBS_AT_END = np.array([0.021946258, -0.999759152, 0.023851310, -1.999757337])
BLOCK_AT_REST = 3.004348569727


def energy(series: Series) -> Reals:
    return series["kinetic_energy"] + series["potential_energy"]


def error_table(studio: Studio, errors: dict[str, list[float]]) -> None:
    powers = range(5, 5 + len(errors["default"]))
    rows: list[list[object]] = [[f"2^-{power}", *(column[row] for column in errors.values())]
                                for row, power in enumerate(powers)]
    steps = [2.0**-power for power in powers]
    rows.append(["Order", *(f"{order(steps, column):.2f}" for column in errors.values())])
    studio.table(["Step", *errors], rows)


def pendulum(studio: Studio) -> None:
    studio.say("## Double pendulum\n\nThe error of the positions at 2.5 s, "
               "and of the lower rod's squared length.")
    errors: dict[str, list[float]] = {}
    for name, overrides in VARIANTS.items():
        runs = [studio.run(example("double_pendulum"), f"time.step={2.0**-power}", *overrides)
                for power in range(5, 12)]
        errors[name] = [float(np.linalg.norm(columns(run, ["upper", "lower"], "x z")[-1] - BOBS_AT_END))
                        for run in runs]
    errors["paper, table 10.1"] = list(TABLE_10_1)
    errors["rod, variant 2"] = [abs(float(run["lower_rod.position"][-1])**2 - 1) for run in runs]
    errors["rod, paper"] = list(TABLE_10_1_LOWER_ROD)
    error_table(studio, errors)
    series = studio.run(example("double_pendulum"))
    panels = studio.panels(("t", "x"), ("t", "total energy"))
    for bob in ("upper", "lower"):
        panels[0].plot(series["time"], series[f"{bob}.x"], label=bob)
    panels[1].plot(series["time"], energy(series))
    studio.save("double_pendulum", panels)


def block(studio: Studio) -> None:
    studio.say("## Pushed block\n\nThe error of the position at 2 s.")
    errors: dict[str, list[float]] = {}
    panels = studio.panels(("t", "x"), *(("t", f"velocity, {name}") for name in VARIANTS))
    for (name, overrides), panel in zip(VARIANTS.items(), panels[1:]):
        runs = [studio.run(example("pushed_block"), f"time.step={2.0**-power}", "time.end=2", *overrides)
                for power in range(5, 11)]
        errors[name] = [abs(float(run["block.x"][-1]) - BLOCK_AT_REST) for run in runs]
        series = studio.run(example("pushed_block"), *overrides)
        panels[0].plot(series["time"], series["block.x"], label=name)
        panel.plot(series["time"], series["block.vx"], linewidth=0.6)
    error_table(studio, errors | {"paper, variant 1": list(TABLE_10_2), "paper, variant 2": list(TABLE_10_3)})
    studio.save("pushed_block", panels)


def carts(studio: Studio) -> None:
    studio.say("## Two carts\n\nThe paper shows that the energy stays bounded, and gives no number.")
    panels = studio.panels(("t", "distance between the carts"), ("t", "total energy"),
                           ("t", "stretch of the spring"), ("t", "total energy"))
    at_rest_length = ("time.end=2", "spring.damper.damping=10", "spring.spring.rest_length=1.1",
                      "body.stopper.position=[-0.6, 0, 0]", "body.left.velocity=[-3, 0, 0]",
                      "body.right.velocity=[-3, 0, 0]")
    cases: list[tuple[str, float, tuple[str, ...]]] = []
    for value in (1e2, 1e3, 1e6):
        cases.append(("damping", value, (f"spring.damper.damping={value}",)))
    for value in (1e2, 1e4, 1e6):
        cases.append(("stiffness", value, (*at_rest_length, f"spring.spring.stiffness={value}")))
    rows: list[list[object]] = []
    for name, value, overrides in cases:
        series = studio.run(example("two_carts"), *overrides)
        length = series["right.x"] - series["left.x"] if name == "damping" else series["left.x"] - 0.1
        for panel, values in zip(panels[:2] if name == "damping" else panels[2:], (length, energy(series))):
            panel.plot(series["time"], values, label=f"{name} {value:.0e}", linewidth=0.8)
        rows.append([f"{name} {value:.0e}", float(energy(series)[0]), float(energy(series)[1:].max()),
                     float(np.ptp(length))])
    studio.table(["", "Energy at the start", "Greatest energy after", "Range of the length"], rows)
    studio.save("two_carts", panels)


def top(studio: Studio) -> None:
    studio.say("## Spinning top\n\nThe error of the position and quaternion at 1 s, against a step of 2^-14.")
    finest = studio.run(example("spinning_top"), f"time.step={2.0**-14}")
    pose = "x y z qw qx qy qz"
    steps = [2.0**-power for power in range(7, 12)]
    runs = [studio.run(example("spinning_top"), f"time.step={step}") for step in steps]
    errors = [float(np.linalg.norm(columns(run, ["top"], pose)[-1] - columns(finest, ["top"], pose)[-1]))
              for run in runs]
    studio.table(["Step", *(f"2^{np.log2(step):.0f}" for step in steps), "Order"],
                 [["Error", *errors, f"{order(steps, errors):.2f}"]])
    panels = studio.panels(("x", "y"), ("t", "z"))
    panels[0].plot(finest["top.x"], finest["top.y"])
    panels[1].plot(finest["time"], finest["top.z"])
    studio.save("spinning_top", panels)
