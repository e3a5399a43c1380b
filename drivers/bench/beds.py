"""Periodic beds on a floor, for the sections on convergence."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.pile import DENSITY, DIAMETER, FRICTION, GRAVITY, STEP
from bench.scree_runs import ScreeRun
from bench.workbench import Workbench, fill_template
from scree.arrays import Reals
from scree.results import read_series

GRAIN_MASS = DENSITY * math.pi / 6 * DIAMETER**3


@dataclass(frozen=True, eq=False)
class Bed:
    name: str
    position: Reals
    radius: Reals
    period: tuple[float, float]

    def write_scene(self, bench: Workbench, end: float, load: str = "") -> Path:
        folder = bench.fresh_folder(f"scene-{self.name}")
        np.savetxt(folder / "start.xyzr", np.column_stack([self.position, self.radius]), fmt="%.17g")
        scene = folder / "bed.toml"
        scene.write_text(fill_template("periodic_bed.toml.in", step=STEP, end=end, length=self.period[0],
                                       width=self.period[1], density=DENSITY, friction=FRICTION, load=load))
        return scene

    def share_on_floor(self, run: ScreeRun) -> Reals:
        """The floor's load over the bed's weight, at each step."""
        weight = GRAVITY * GRAIN_MASS * np.sum((2 * self.radius / DIAMETER)**3)
        return np.asarray(-read_series(run.results, ["floor.fz"])["floor.fz"] / weight)


def _cells(across: int, layers: int) -> Reals:
    return np.indices((layers, across, across)).reshape(3, -1).T[:, ::-1].astype(float)


def hexagonal_bed(across: int, layers: int) -> Bed:
    """Equal spheres that already touch. `across` must be even."""
    x, y, z = _cells(across, layers).T
    row = math.sqrt(3) / 2
    position = np.column_stack([(x + (y + z) % 2 / 2), row * (y + z % 2 / 3), 0.5 + math.sqrt(2 / 3) * z])
    return Bed(f"hexagonal-{layers}", DIAMETER * position, np.full(len(x), DIAMETER / 2),
               (across * DIAMETER, across * row * DIAMETER))


def loose_bed(across: int, layers: int, name: str = "loose") -> Bed:
    """Unequal spheres, a little apart, that collapse into a random packing."""
    random = np.random.default_rng(1)
    cells = _cells(across, layers)
    cells[:, :2] += 0.5 * (cells[:, 2:] % 2)
    position = (cells + [0, 0, 0.7]) * [1.1, 1.1, 0.78] + random.uniform(-0.03, 0.03, cells.shape)
    period = 1.1 * across
    position[:, :2] %= period
    return Bed(f"{name}-{layers}", DIAMETER * position, DIAMETER * random.uniform(0.4, 0.52, len(cells)),
               (period * DIAMETER, period * DIAMETER))
