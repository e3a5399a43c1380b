"""Piles of boxes and stones against the peers, and the cost of one large body among spheres."""

from statistics import mean

import numpy as np

from bench.findings import Findings, at_least, at_most, holds, number
from bench.grains import GrainPile, box, stone
from bench.peer_runs import ITERATIONS, run_grain_peer
from bench.pile import DIAMETER, Pile, pile_scene
from bench.scree_runs import ScreeRun, final_columns, run_scree
from bench.workbench import Workbench
from scree.arrays import Reals

SPEED_UP_TARGETS = {"Chrono": 10, "Bullet": 4}
INTRUDER_SHARE = 0.5  # Of the box's width.


def shapes_section(bench: Workbench) -> Findings:
    duration = bench.plan.grain_time
    rows, goals = [], []
    for grain in (box(), stone()):
        pile = GrainPile(grain, bench.plan.small_pile)
        label = f"{len(pile.position):,} {grain.name}"
        ours = run_scree(bench, f"scree-{grain.name}", pile.write_scene(bench), end=duration)
        our_accuracy = _accuracy(pile, final_columns(bench, ours, "x y z qw qx qy qz vx vy vz"))
        rows.append([label, "scree", number(ours.seconds / duration), "1", *map(number, our_accuracy)])
        for peer, target in SPEED_UP_TARGETS.items():
            seconds, final = run_grain_peer(bench, peer, pile, duration)
            accuracy = _accuracy(pile, final)
            rows.append([label, peer, number(seconds / duration), number(seconds / ours.seconds),
                         *map(number, accuracy)])
            goals.append(at_least(f"{label}: times faster than {peer}", seconds / ours.seconds, target))
            no_worse = our_accuracy[0] <= accuracy[0] and our_accuracy[1] <= accuracy[1]
            goals.append(holds(f"{label}: penetration and speed no worse than {peer}'s", no_worse))
    method = (f"Grains in random orientations drop in a box for {duration:g} s, from one start in every "
              f"program. A stone is a hull of 16 points. The peers run {ITERATIONS} iterations a step. "
              f"Penetration is by separating axes on each final state; d is the diameter of equal volume. "
              "Bullet's margin lies outside a hull, which hides 0.01 d of its stones' penetration.")
    header = ["Grains", "Program", "CPU s per simulated s", "Time / scree's", "Penetration / d",
              "RMS speed, m/s"]
    return Findings("Boxes and stones", method, header, rows, goals)


def intruder_section(bench: Workbench) -> Findings:
    piles = [Pile(bench.plan.small_pile, seed) for seed in range(1, bench.plan.intruder_seeds + 1)]
    length, width, height = piles[0].size
    across = INTRUDER_SHARE * width
    place = f"position = {[length / 2, width / 2, height + across / 2]}"
    entries = {"none": "",
               "sphere": f'[[body]]\nshape = "sphere"\nradius = {across / 2}\n{place}',
               "box": f'[[body]]\nshape = "box"\nsize = {[across] * 3}\n{place}'}
    runs: dict[str, list[ScreeRun]] = {shape: [] for shape in entries}
    for pile in piles:
        scene = pile_scene(bench, pile)
        for shape, entry in entries.items():
            variant = scene.with_name(f"{shape}.toml")
            variant.write_text(f"{scene.read_text()}\n{entry}\n")
            runs[shape].append(run_scree(bench, f"scree-intruder-{shape}-{pile.seed}", variant))

    rows, goals = [], []
    alone = mean(run.seconds for run in runs["none"])
    for shape, repeats in runs.items():
        seconds = mean(run.seconds for run in repeats)
        sweeps = [run.sweeps / run.steps for run in repeats]
        slower = 100 * (seconds / alone - 1)
        rows.append([shape, number(seconds), number(mean(sweeps)), f"{min(sweeps):.0f} to {max(sweeps):.0f}",
                     "-" if shape == "none" else number(slower)])
        if shape != "none":
            goals.append(at_most(f"One large {shape}: % slower", slower, 30))
    method = (f"The pile of {piles[0].count:,} spheres, with a body {across / DIAMETER:.1f} diameters across "
              f"and of the same density that falls with it from just above. The fall is chaotic, so these "
              f"are means over {len(piles)} jitters of the lattice.")
    header = ["Intruder", "CPU s", "Mean sweeps", "Their range", "% slower"]
    return Findings("Intruder", method, header, rows, goals)


def _accuracy(pile: GrainPile, final: Reals) -> tuple[float, float]:
    """From rows of position, orientation and velocity."""
    speed = float(np.sqrt(np.mean(np.sum(final[:, 7:]**2, axis=1))))
    return pile.penetration(final[:, :3], final[:, 3:7]), speed
