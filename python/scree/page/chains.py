"""Draws the force chains in a slab."""

from dataclasses import dataclass

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from scree.arrays import Reals
from scree.picture import draw_wall_cuts, without_noise
from scree.results import attribute, opened
from scree.run import Run
from scree.walls import Wall

SLAB_IN_LINKS = 3
LONGEST = 3.5  # In links. Lines to the centre of a vessel or a tool would hide the chains.
MOST_LINES = 40_000
LARGEST_BINNED = 15  # In mean forces.


@dataclass(frozen=True)
class Network:
    time: float
    ends: Reals
    force: Reals  # Sizes.
    walls: list[Wall]
    grain_radius: float  # The least.


def network_of(run: Run) -> Network | None:
    """That of the frame with the most contacts, or else of the last checkpoint."""
    counts = []
    for path in run.frames.paths:
        with opened(path, "frame") as file:
            counts.append(attribute(file, "contacts") if "contacts" in file.attrs else 0)
    if any(counts):
        # The latest of those near the most, by when the first impacts have passed.
        frame = run.frames[int(np.flatnonzero(np.array(counts) >= 0.95 * max(counts))[-1])]
        assert frame.contacts is not None
        force = np.linalg.norm(frame.contacts.force, axis=1)
        return Network(frame.time, frame.contacts.ends, force, frame.walls, _least(frame.radius))
    if not run.checkpoints:
        return None
    state = run.checkpoints[-1]
    inner = ~state.contacts.touches_wall
    if not inner.any():
        return None
    end = state.position[state.rows_of(state.contacts.second[inner])]
    last = run.frames[-1] if run.frames else None
    return Network(state.time, np.stack([end - state.contacts.branch[inner], end], axis=1),
                   np.linalg.norm(state.contacts.force[inner], axis=1),
                   last.walls if last and last.time == state.time else [], _least(state.radius))


def _least(radii: Reals) -> float:
    return float(radii.min()) if len(radii) else 0


def draw_network(network: Network) -> Figure:
    figure = Figure(figsize=(11.5, 6), dpi=100, layout="constrained")
    figure.get_layout_engine().set(h_pad=0.15)
    slab, spread = figure.subplots(1, 2, width_ratios=(2.2, 1))
    ends, relative = network.ends, network.force / network.force.mean()
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    # Concentric bodies have a link of no length.
    link = max(np.median(lengths), network.grain_radius)
    depth = ends[:, :, 1].mean(axis=1)
    middle = np.sort(depth)[len(depth) // 2]
    shown = np.flatnonzero((np.abs(depth - middle) <= SLAB_IN_LINKS / 2 * link) & (lengths < LONGEST * link))
    shown = shown[np.argsort(relative[shown])][-MOST_LINES:]
    bounds = np.array([ends.min(axis=(0, 1)) - link, ends.max(axis=(0, 1)) + link])
    links_across = np.ptp(bounds[:, ::2], axis=0).max() / link
    lines = LineCollection(ends[shown][:, :, ::2], array=relative[shown], cmap="magma_r",
                           norm=Normalize(-0.5, 6), capstyle="round",
                           linewidths=np.minimum(relative[shown], 8) * min(1.0, 16 / links_across) + 0.15)
    slab.add_collection(lines)
    draw_wall_cuts(slab, network.walls, bounds, np.array([0, middle, 0]))
    slab.set(xlim=bounds[:, 0], ylim=bounds[:, 2], aspect="equal", xlabel="x", ylabel="z",
             title=f"Near y = {without_noise(middle, bounds):.3g} at t = {network.time:g}")
    figure.colorbar(lines, label="force / mean force", shrink=0.7, extend="max").ax.set_ylim(0, 6)
    top = min(relative.max(), LARGEST_BINNED)
    spread.hist(np.minimum(relative, top), bins=40, range=(0, top), log=True)
    spread.set(xlabel="force / mean force" + "\nThe last bar holds all above." * bool(relative.max() > top),
               box_aspect=1, title=f"{len(relative):,} contacts\nmean {network.force.mean():.3g}, "
                                   f"largest {network.force.max():.3g}")
    return figure
