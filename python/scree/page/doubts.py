"""Where a run should not be trusted, and what to change."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scree.run import Run

# In typical diameters.
DEEPEST_OVERLAP = 0.02
LONGEST_FALL = 0.02  # Gravity times the step squared.
LONGEST_CROWDED_PATH = 0.5


class Doubt(NamedTuple):
    lead: str
    advice: str


def doubts_about(run: Run) -> list[Doubt]:
    doubts = [*_about_the_end(run), *_about_convergence(run)]
    if run.setup.get("typical_diameter") and run.series:
        doubts += [*_about_overlap(run), *_about_the_step(run)]
    return doubts + [Doubt("At the start:", f"{warning}.") for warning in run.setup.get("warnings", [])]


def _about_the_end(run: Run) -> Iterator[Doubt]:
    status = run.summary.get("status")
    if status == "failed":
        yield Doubt("The run failed.", f"{run.summary.get('error', 'It gave no reason')}.")
    elif status == "stopped":
        yield Doubt("The run was stopped before its end.", "Continue it with --resume.")
    elif status is None:
        yield Doubt("The run has not ended.", "It is still going, or it was killed and needs --resume. "
                    "This page shows what it has written so far.")


def _about_convergence(run: Run) -> Iterator[Doubt]:
    limit = run.setup.get("max_sweeps", np.inf) if run.setup.get("tolerance") else np.inf
    at_limit = run.series["time"][run.series["sweeps"] >= limit] if "sweeps" in run.series else np.empty(0)
    count = run.summary.get("unconverged_steps", len(at_limit))
    if count > 0:
        steps = run.summary.get("steps", len(run.series.get("time", [])))
        when = f", between t = {at_limit[0]:g} and {at_limit[-1]:g}" if len(at_limit) else ""
        yield Doubt(f"{count:,} of {steps:,} steps did not converge{when}.",
                    "Forces in those steps are inexact. That matters little in a passing impact, but much "
                    "where you read a load. Shorten time.step, raise solver.max_sweeps, or pour a bed "
                    "instead of dropping it whole.")


def _about_overlap(run: Run) -> Iterator[Doubt]:
    depths = np.nan_to_num(run.series["max_penetration"]) / run.setup["typical_diameter"]
    deepest = max(depths.max(), (run.summary.get("max_penetration") or 0) / run.setup["typical_diameter"])
    if deepest > DEEPEST_OVERLAP:
        yield Doubt(f"Bodies overlapped by up to {deepest:.1%} of a diameter.",
                    f"{np.mean(depths > DEEPEST_OVERLAP):.1%} of the series' rows are above "
                    f"{DEEPEST_OVERLAP:.0%}. Unless you have given the contacts a stiffness, shorten "
                    "time.step, and look for a moving wall that crushes bodies.")


def _about_the_step(run: Run) -> Iterator[Doubt]:
    step, diameter = run.setup["step"], run.setup["typical_diameter"]
    gravity = float(np.linalg.norm(run.setup["gravity"]))
    bodies = run.series["bodies"]
    crowded = run.series["contacts"] > 2 * np.maximum(bodies, 10)
    if not crowded.any():
        return
    if gravity * step**2 > LONGEST_FALL * diameter:
        yield Doubt("The step is too long for a bed to come to rest.",
                    f"Gravity times its square is {gravity * step**2 / diameter:.2g} of a diameter. "
                    f"Set time.step to {np.sqrt(0.25 * LONGEST_FALL * diameter / gravity):.1g} or less.")
    energy = np.nan_to_num(run.series["kinetic_energy"][crowded] / bodies[crowded])
    speed = np.sqrt(2 * energy.max() / run.setup["typical_mass"])
    longest = LONGEST_CROWDED_PATH * diameter
    if speed * step > longest:
        yield Doubt("The step is long for the speeds reached.",
                    f"Crowded bodies moved {speed * step / diameter:.2g} diameters in one. Unless they moved "
                    f"together, set time.step to {0.5 * longest / speed:.1g} or less.")
