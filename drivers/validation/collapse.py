"""A collapsing column: run-out / radius is 1.24 a below an aspect ratio a of 1.7, then 1.6 sqrt(a)."""

import numpy as np
from matplotlib.axes import Axes

from scree import Frame
from scree.arrays import Reals
from validation.laboratory import DEFAULTS, DIAMETER, Figures, Laboratory, Settings

COUNTS = [400, 800, 1500, 3000]
RADIUS = 0.06
RELEASE = 4  # The last frame in which the column stands.
EDGE_COVER = 0.25

# What the run-out depends on: a marker, counts and settings for each.
CAUSES: dict[str, tuple[str, list[int], Settings]] = {
    "twice the radius": ("x", [3200, 6400], {"body.tube.radius": 0.12, "fill.grains.region.radius": 0.12}),
    "rolling friction 0.1": ("+", [800, 3000], {"materials.sand.rolling_friction": 0.1}),
    "no rolling friction": ("1", [800, 3000], {"materials.sand.rolling_friction": 0}),
}


def published(aspect: Reals) -> Reals:
    return np.where(aspect < 1.7, 1.24 * aspect, 1.6 * np.sqrt(aspect))


def _edge(frame: Frame) -> float:
    """Where the grains' shadows first add up to less than a quarter of the floor. Strays lie beyond."""
    distance = np.hypot(frame.position[:, 0], frame.position[:, 1])
    radii = np.arange(RADIUS / 2, distance.max() + 2 * DIAMETER, DIAMETER / 10)
    cover = np.array([(frame.radius[np.abs(distance - radius) < DIAMETER]**2).sum() for radius in radii])
    return float(radii[np.argmax(cover / (4 * radii * DIAMETER) < EDGE_COVER)])


def _collapse(laboratory: Laboratory, name: str, count: int, settings: Settings) -> tuple[float, float]:
    """The aspect ratio, and the run-out over the radius."""
    run = laboratory.run("collapse", f"{name}{count}", {"fill.grains.count": count, **settings})
    radius = settings.get("body.tube.radius", RADIUS)
    return 2 * run.frames[RELEASE].position[:, 2].mean() / radius, _edge(run.frames[-1]) / radius - 1


def _collapses(laboratory: Laboratory, name: str, counts: list[int],
               settings: Settings) -> tuple[Reals, Reals]:
    aspects, runouts = np.array([_collapse(laboratory, name, count, settings) for count in counts]).T
    return aspects, runouts


def study(laboratory: Laboratory, law: Axes, shares: Axes) -> Figures:
    series = {laboratory.variant: (*_collapses(laboratory, "rough", COUNTS, {}), laboratory.style)}
    if laboratory.variant == DEFAULTS:
        for label, (marker, counts, settings) in CAUSES.items():
            style = {"color": "k", "marker": marker, "linestyle": "none"}
            series[label] = *_collapses(laboratory, label, counts, settings), style
    fine = np.linspace(0, 5, 100)
    law.plot(fine, published(fine), "k", linewidth=1, label="experiments")
    shares.axhline(1, color="k", linewidth=1, label="experiments")
    figures: Figures = {}
    for label, (aspects, runouts, style) in series.items():
        ratios = runouts / published(aspects)
        law.plot(aspects, runouts, label=label, **style)
        shares.plot(aspects, ratios, **style)
        lead = "Run-out over the published one" if label == laboratory.variant else f"The same with {label}"
        # Rounded coarsely, so that the variants share their rows.
        figures |= {f"{lead}, a near {2.0**round(np.log2(aspect)):g}": ratio
                    for aspect, ratio in zip(aspects, ratios)}
    law.set(xlabel="aspect ratio a", ylabel="run-out / radius")
    shares.set(xlabel="aspect ratio a", ylabel="run-out over the published one", ylim=(0, None))
    return figures
