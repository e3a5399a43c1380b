"""Piles of boxes and stones against the peers, and the cost of one large body among spheres."""

import numpy as np

from bench.findings import Findings, at_least, at_most, holds, number
from bench.grains import GrainPile, box, stone
from bench.peer_runs import ITERATIONS, run_grain_peer
from bench.pile import DIAMETER, Pile, pile_scene
from bench.scree_runs import final_columns, run_scree
from bench.workbench import Workbench
from scree.arrays import Reals

SPEED_UP_TARGETS = {"Chrono": 10, "Bullet": 4}
PATIENCE = 2
INTRUDER_SHARE = 0.5  # Of the box's width.


def shapes_section(bench: Workbench) -> Findings:
    duration = bench.plan.pile_time
    rows, goals = [], []
    for grain in (box(), stone()):
        pile = GrainPile(grain, bench.plan.small_pile)
        label = f"{len(pile.position):,} {grain.name}"
        ours = run_scree(bench, f"scree-{grain.name}", pile.write_scene(bench))
        our_accuracy = _accuracy(pile, final_columns(bench, ours, "x y z qw qx qy qz vx vy vz"))
        rows.append([label, "scree", number(ours.seconds / duration), "1", *map(number, our_accuracy)])
        for peer, target in SPEED_UP_TARGETS.items():
            seconds, final = run_grain_peer(bench, peer, pile, PATIENCE * target * ours.seconds)
            costs = [number(seconds / duration), number(seconds / ours.seconds)]
            goals.append(at_least(f"{label}: times faster than {peer}", seconds / ours.seconds, target))
            if final is None:
                rows.append([label, peer, *(f"over {cost}" for cost in costs), "-", "-"])
                no_worse = None
            else:
                accuracy = _accuracy(pile, final)
                rows.append([label, peer, *costs, *map(number, accuracy)])
                no_worse = our_accuracy[0] <= accuracy[0] and our_accuracy[1] <= accuracy[1]
            goals.append(holds(f"{label}: penetration and speed no worse than {peer}'s", no_worse))
    method = (f"Grains in random orientations drop in a box for {duration:g} s, from one start in every "
              f"program. A stone is a hull of 16 points. The peers run {ITERATIONS} iterations a step. "
              f"Penetration is by separating axes on each final state; d is the diameter of equal volume. "
              f"Bullet's margin lies outside a hull, which hides 0.01 d of its stones' penetration. A "
              f"peer is stopped once it has taken {PATIENCE} times as long as the target needs.")
    header = ["Grains", "Program", "CPU s per simulated s", "Time / scree's", "Penetration / d",
              "RMS speed, m/s"]
    return Findings("Boxes and stones", method, header, rows, goals)


def intruder_section(bench: Workbench) -> Findings:
    pile = Pile(bench.plan.small_pile)
    length, width, height = pile.size
    across = INTRUDER_SHARE * width
    scene = pile_scene(bench, pile)
    alone = run_scree(bench, "scree-no-intruder", scene)
    rows, goals = [["none", number(alone.seconds), number(alone.sweeps / alone.steps), "-"]], []
    for shape, size in {"sphere": f"radius = {across / 2}", "box": f"size = {[across] * 3}"}.items():
        variant = scene.with_name(f"{shape}.toml")
        variant.write_text(f'{scene.read_text()}\n[[body]]\nshape = "{shape}"\n{size}\n'
                           f"position = {[length / 2, width / 2, height + across / 2]}\n")
        run = run_scree(bench, f"scree-intruder-{shape}", variant)
        slower = 100 * (run.seconds / alone.seconds - 1)
        rows.append([shape, number(run.seconds), number(run.sweeps / run.steps), number(slower)])
        goals.append(at_most(f"One large {shape}: % slower", slower, 30))
    method = (f"The pile of {pile.count:,} spheres, with a body {across / DIAMETER:.1f} diameters across "
              f"and of the same density that falls with it from just above.")
    return Findings("Intruder", method, ["Intruder", "CPU s", "Mean sweeps", "% slower"], rows, goals)


def _accuracy(pile: GrainPile, final: Reals) -> tuple[float, float]:
    """From rows of position, orientation and velocity."""
    speed = float(np.sqrt(np.mean(np.sum(final[:, 7:]**2, axis=1))))
    return pile.penetration(final[:, :3], final[:, 3:7]), speed
