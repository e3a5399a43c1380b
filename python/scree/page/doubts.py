"""Where a run should not be trusted, and what to change."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scree.arrays import Reals
from scree.checkpoints import read_unconverged_steps
from scree.page.film import chosen_frames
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


def _span_of(times: Reals) -> str:
    return f"between t = {times[0]:g} and {times[-1]:g}" if len(times) > 1 else f"at t = {times[0]:g}"


def _about_convergence(run: Run) -> Iterator[Doubt]:
    limit = run.setup.get("max_sweeps", np.inf) if run.setup.get("tolerance") else np.inf
    at_limit = run.series["time"][run.series["sweeps"] >= limit] if "sweeps" in run.series else np.empty(0)
    count = run.summary.get("unconverged_steps")
    lead = ""
    if count is None:
        stored = read_unconverged_steps(run.checkpoints.paths[-1]) if run.checkpoints else 0
        count = max(len(at_limit), stored)
        lead = "At least "
    if count > 0:
        steps = run.summary.get("steps", run.series["step"][-1] if run.series else count)
        # The series shows only those that used up their sweeps, and an earlier stage may have had more.
        which = "" if len(at_limit) == count else f" {len(at_limit):,} of them"
        when = f",{which} {_span_of(at_limit)}" if 0 < len(at_limit) <= count else ""
        yield Doubt(f"{lead}{count:,} of {steps:,.0f} steps did not converge{when}.",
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


def _step_lengths(run: Run) -> Reals:
    """For each row of the series, as a staged run may have changed it."""
    lengths = np.diff(run.series["time"]) / np.diff(run.series["step"])
    return np.concatenate([lengths[:1], lengths]) if len(lengths) else np.array([run.setup["step"]])


def _rms_speeds(run: Run) -> Reals:
    """For each row of the series; 0 where it is not known."""
    if not (run.setup.get("has_machine") and run.frames):
        energy = np.nan_to_num(run.series["kinetic_energy"]) / np.maximum(run.series["bodies"], 1)
        return np.asarray(np.sqrt(2 * energy / run.setup["typical_mass"]))
    # One heavy or spinning part of a machine would decide the energy.
    speeds = np.zeros_like(run.series["time"])
    for frame in chosen_frames(run.frames):
        if len(velocity := frame.velocity[~frame.fixed]):
            row = np.abs(run.series["time"] - frame.time).argmin()
            speeds[row] = max(speeds[row], np.sqrt(np.mean(np.sum(velocity**2, axis=1))))
    return speeds


def _about_the_step(run: Run) -> Iterator[Doubt]:
    crowded = run.series["contacts"] > 2 * np.maximum(run.series["bodies"], 10)
    if not crowded.any():
        return
    steps, speeds = _step_lengths(run)[crowded], _rms_speeds(run)[crowded]
    diameter, gravity = run.setup["typical_diameter"], float(np.linalg.norm(run.setup["gravity"]))
    if (fall := gravity * steps.max()**2 / diameter) > LONGEST_FALL:
        yield Doubt("The step is too long for a bed to come to rest.",
                    f"Gravity times its square is {fall:.2g} of a diameter. "
                    f"Set time.step to {np.sqrt(0.25 * LONGEST_FALL * diameter / gravity):.1g} or less.")
    if (path := (speeds * steps).max() / diameter) > LONGEST_CROWDED_PATH:
        yield Doubt("The step is long for the speeds reached.",
                    f"Crowded bodies moved {path:.2g} diameters in one. Unless they moved together, or a "
                    "machine holds the energy, set "
                    f"time.step to {0.5 * LONGEST_CROWDED_PATH * diameter / speeds.max():.1g} or less.")
