"""How much each section runs."""

from dataclasses import dataclass

Lattice = tuple[int, int, int]


@dataclass(frozen=True)
class Plan:
    small_pile: Lattice
    large_pile: Lattice
    pile_time: float
    sample_times: tuple[float, ...]  # Multiples of 0.1, close together early, while the cost still climbs.
    settled_time: float
    grain_time: float  # Boxes still tumble when spheres have settled.
    intruder_seeds: int
    rover_times: tuple[float, float]  # From when the bed alone is still.
    rover_turns: int
    rover_stretches: tuple[tuple[float, float], ...]  # Of the bed's length and width.
    silo_settling: float | None  # None is until the scene removes its lid.
    silo_draining: float
    chute_shared_time: float
    chute_flow_time: float
    ranks_pile: Lattice
    ranks_time: float
    ranks_repeats: int
    bed_layers: int
    small_bed: int
    large_bed: int
    huge_bed: int
    bits_pile: Lattice
    bits_ranks: tuple[int, ...]
    depths: tuple[int, ...]
    rest_time: float
    heavy_time: float
    friction_time: float | None  # None is the whole scene.


FULL = Plan(
    small_pile=(20, 20, 20),
    large_pile=(33, 33, 33),
    pile_time=1.5,
    sample_times=(0.0, 0.1, 0.2, 0.6, 1.5),
    settled_time=0.5,
    grain_time=2.5,
    intruder_seeds=16,
    rover_times=(1.0, 2.0),
    rover_turns=5,
    rover_stretches=((1, 1), (2, 2.5), (4, 5)),
    silo_settling=None,
    silo_draining=2.0,
    chute_shared_time=0.6,
    chute_flow_time=2.4,
    ranks_pile=(100, 50, 20),
    ranks_time=0.1,
    ranks_repeats=3,
    bed_layers=20,
    small_bed=100_000,
    large_bed=1_000_000,
    huge_bed=10_000_000,
    bits_pile=(40, 30, 6),
    bits_ranks=(1, 2, 3, 7),
    depths=(25, 50, 100, 200),
    rest_time=10.0,
    heavy_time=4.0,
    friction_time=None,
)

QUICK = Plan(
    small_pile=(5, 5, 5),
    large_pile=(7, 7, 7),
    pile_time=0.5,
    sample_times=(0.0, 0.1, 0.5),
    settled_time=0.05,
    grain_time=0.5,
    intruder_seeds=2,
    rover_times=(0.6, 0.61),
    rover_turns=2,
    rover_stretches=((1, 1),),
    silo_settling=0.03,
    silo_draining=0.03,
    chute_shared_time=0.03,
    chute_flow_time=0.06,
    ranks_pile=(30, 10, 4),
    ranks_time=0.02,
    ranks_repeats=2,
    bed_layers=5,
    small_bed=1000,
    large_bed=10_000,
    huge_bed=20_000,
    bits_pile=(30, 8, 3),
    bits_ranks=(1, 3),
    depths=(5, 10),
    rest_time=0.6,
    heavy_time=0.05,
    friction_time=0.1,
)
