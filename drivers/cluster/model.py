"""A model of a step's time on any number of ranks, from what the simulated weak study counted."""

import math
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from cluster.simulated import BYTES_PER_SECOND, LATENCY, OVERHEAD, Simulation, weak_study
from scree.scaling_table import as_text

TARGET_RANKS = 100_000
MOST_STEPS_BETWEEN_SEARCHES, SHARE_OF_SEARCHES = 20, 0.01  # As in dynamics/balance.cpp.
BYTES_PER_LISTED_TILE = 16
HOP = LATENCY + 2 * OVERHEAD


@dataclass(frozen=True)
class Model:
    """What one rank does in a step. None of it depends on the rank count."""

    computing: float
    sweeps: float
    messages: float
    message_bytes: float
    reductions: float
    reduction_bytes: float
    deliveries: float
    tiles: float
    cutting_seconds_per_tile: float
    jitter: float = 0
    """The standard deviation of a rank's computing time between two reductions, as a part of that time."""

    @staticmethod
    def of(run: Simulation) -> "Model":
        counted = (max(run.per_step(name))
                   for name in ("messages", "bytes", "reductions", "reduction_bytes", "deliveries"))
        messages, message_bytes, reductions, reduction_bytes, deliveries = counted
        return Model(mean(run.per_step("computing_seconds")), run.record["steps"][-1]["sweeps"], messages,
                     message_bytes, reductions, reduction_bytes, deliveries, mean(run.of_ranks("tiles")),
                     run.record["cutting_seconds_per_tile"])

    def terms(self, ranks: int) -> dict[str, float]:
        """Seconds a step. Nothing overlaps, and balancing searches as often as it may."""
        rounds = math.ceil(math.log2(ranks))
        per_tile = BYTES_PER_LISTED_TILE / BYTES_PER_SECOND + self.cutting_seconds_per_tile
        search = ranks * self.tiles * per_tile + 3 * rounds * HOP
        spacing = min(1 + search // (SHARE_OF_SEARCHES * self.computing), MOST_STEPS_BETWEEN_SEARCHES)
        return {
            "computing": self.computing,
            "neighbours": (self.sweeps * LATENCY + 2 * OVERHEAD * self.messages
                           + self.message_bytes / BYTES_PER_SECOND),
            "reductions": rounds * ((self.reductions + self.deliveries) * HOP
                                    + self.reduction_bytes / BYTES_PER_SECOND),
            "balancing": search / spacing,
            # Each reduction waits for the slowest rank: the expected greatest of so many normal deviates.
            "slowest_rank": self.computing * self.jitter * math.sqrt(2 * math.log(ranks)),
        }

    def seconds(self, ranks: int) -> float:
        return sum(self.terms(ranks).values())

    def fitted_to(self, run: Simulation) -> "Model":
        """With the jitter that explains the rest of that run's time."""
        rest = run.point().seconds_per_step - self.seconds(run.ranks)
        unit = self.computing * math.sqrt(2 * math.log(run.ranks))
        return Model(**{**vars(self), "jitter": max(rest, 0) / unit})


def model(build: Path, out: Path) -> None:
    results = weak_study(build, out)
    # The smallest run has fewer neighbours than a rank can have, and the largest is kept as a check.
    replayed, clocked = results["replayed"], results["clocked"]
    steady, jittery = Model.of(replayed[1]), Model.of(clocked[1]).fitted_to(clocked[1])
    for each, runs in [(steady, replayed), (jittery, clocked)]:
        simulated = {run.ranks: 1000 * run.point().seconds_per_step for run in runs}
        print(f"Modelled: milliseconds a step of the weak study, with a jitter of {each.jitter:.1%}")
        rows = [{"ranks": ranks, **{name: 1000 * time for name, time in each.terms(ranks).items()},
                 "total": 1000 * each.seconds(ranks), "simulated": simulated.get(ranks, "-"),
                 "efficiency": each.seconds(runs[0].ranks) / each.seconds(ranks)}
                for ranks in (*simulated, 4096, TARGET_RANKS)]
        print(as_text(rows, list(rows[0])))
        growth = {name: time - each.terms(runs[0].ranks)[name]
                  for name, time in each.terms(TARGET_RANKS).items()}
        print(f"What limits {TARGET_RANKS:,} ranks most: {max(growth, key=lambda name: growth[name])}")
