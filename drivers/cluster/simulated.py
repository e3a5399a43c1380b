"""Scaling of the real solver on SimGrid's simulated network.

A "clocked" run times each piece of computing by this host's CPU clock, whose scatter makes ranks wait for
each other. Every point is clocked several times, and its "replayed" run charges each piece the time that is
typical of that code on that rank.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from cluster.pieces import typical_seconds
from cluster.turns import take_turns
from scree.scaling_cases import dense_scene
from scree.scaling_table import Point, as_text, table_of, write_results

LATENCY = 1e-6
BYTES_PER_SECOND = 100e9 / 8
OVERHEAD = 0.25e-6  # Processor time to send a message, and again to receive it.
WARM_UP_STEPS, STEPS = 1, 2
REPEATS = 3

# A route has two links. CM02 takes the links at their word, where SMPI's own model would apply the
# corrections of a TCP cluster. Computing of under 5 microseconds is not charged: that is the loop between
# two MPI calls, where the clock would mostly time the simulator.
PLATFORM = """<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-{last}" speed="1Gf" bw="{bandwidth}Bps"
           lat="{latency}s" sharing_policy="SPLITDUPLEX"/>
</platform>
"""
SETTINGS = [
    "network/model:CM02", "network/TCP-gamma:0", "network/crosstraffic:0", "surf/precision:1e-9",
    "smpi/host-speed:1Gf", "smpi/cpu-threshold:5e-6", "smpi/test:0",
    "smpi/async-small-thresh:65536",
    *(f"smpi/{call}:0:{OVERHEAD}:0" for call in ("os", "ois", "or")),
    "smpi/allreduce:rdb", "smpi/bcast:binomial_tree", "smpi/barrier:ompi_bruck", "smpi/allgather:bruck",
    "smpi/allgatherv:ompi_bruck",
]


@dataclass(frozen=True)
class Simulation:
    """What scree_smpi printed."""

    record: Any

    @property
    def ranks(self) -> int:
        return len(self.record["ranks"])

    def per_step(self, counter: str) -> list[float]:
        """For each rank."""
        return [(rank["counters"][-1][counter] - rank["counters"][0][counter]) / len(self.record["steps"])
                for rank in self.record["ranks"]]

    def of_ranks(self, name: str) -> list[Any]:
        return [rank[name] for rank in self.record["ranks"]]

    def point(self) -> Point:
        last = self.record["steps"][-1]
        computing = mean(self.per_step("computing_seconds"))
        seconds = max(self.per_step("seconds"))
        work = [steps[-1] for steps in self.of_ranks("work")]
        return Point(self.ranks, last["bodies"], last["contacts"], last["sweeps"], seconds,
                     {"computing": computing, "waiting": seconds - computing},
                     {"imbalance": max(work) / mean(work), "messages": max(self.per_step("messages")),
                      "megabytes_sent": max(self.per_step("bytes")) / 1e6,
                      "megabytes_held": max(self.of_ranks("memory_bytes")) / 1e6})


@dataclass(frozen=True)
class Job:
    """One run of scree_smpi. It keeps its result, so that an interrupted study goes on where it was."""

    program: Path
    folder: Path
    ranks: int
    scene: str
    piece_seconds: list[list[float]] | None = None

    def file(self, extension: str) -> Path:
        return self.folder / f"ranks-{self.ranks}.{extension}"

    def inputs(self) -> dict[Path, str]:
        """In the order of the program's arguments."""
        platform = PLATFORM.format(last=self.ranks - 1, bandwidth=BYTES_PER_SECOND, latency=LATENCY / 2)
        times = {self.file("times"): json.dumps(self.piece_seconds)} if self.piece_seconds else {}
        return {self.file("xml"): platform, self.file("toml"): self.scene, **times}

    def is_done(self) -> bool:
        result = self.file("json")
        return (result.exists() and result.stat().st_mtime >= self.program.stat().st_mtime
                and all(path.exists() and path.read_text() == text for path, text in self.inputs().items()))

    def prepare(self) -> list[str]:
        """Writes the inputs, and returns the command."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self.file("json").unlink(missing_ok=True)
        for path, text in self.inputs().items():
            path.write_text(text)
        platform, scene, *times = self.inputs()
        settings = [*SETTINGS, "smpi/simulate-computation:no"] if times else SETTINGS
        words = (self.program, platform, scene, WARM_UP_STEPS, STEPS, *times, "--log=root.thres:error",
                 *(f"--cfg={setting}" for setting in settings))
        return [str(word) for word in words]


def simulate(jobs: Sequence[Job]) -> list[Simulation]:
    """The jobs take turns from reduction to reduction, so that all meet the same spells of the host."""
    if not all(job.is_done() for job in jobs):
        print(f"simulating {jobs[0].folder}", file=sys.stderr, flush=True)
        for job, printed in zip(jobs, take_turns([job.prepare() for job in jobs])):
            job.file("json").write_text(printed)
    return [Simulation(json.loads(job.file("json").read_text())) for job in jobs]


def study(build: Path, folder: Path, scenes: dict[int, str]) -> dict[str, list[Simulation]]:
    program = build / "scree_smpi"
    repeats = [simulate([Job(program, folder / f"repeat-{repeat}", *point) for point in scenes.items()])
               for repeat in range(REPEATS)]
    clocked, replays = [], []
    for place, (ranks, scene) in enumerate(scenes.items()):
        runs = [repeat[place] for repeat in repeats]
        in_order = sorted(runs, key=lambda run: run.point().seconds_per_step)
        print(f"Simulated, clocked: milliseconds a step on {ranks} ranks:",
              *(f"{1000 * run.point().seconds_per_step:.1f}" for run in in_order))
        clocked.append(in_order[REPEATS // 2])
        of_each_rank = zip(runs[0].of_ranks("piece_places"), *(run.of_ranks("piece_seconds") for run in runs))
        times = [typical_seconds(places, seconds) for places, *seconds in of_each_rank]
        replays.append(Job(program, folder / "replayed", ranks, scene, times))
    return {"clocked": clocked, "replayed": simulate(replays)}


def weak_study(build: Path, out: Path) -> dict[str, list[Simulation]]:
    return study(build, out / "weak", {ranks: dense_scene(4 * ranks) for ranks in (8, 32, 256)})


def _report(results: dict[str, list[Simulation]], folder: Path, title: str) -> None:
    for timing, simulations in results.items():
        points = [simulation.point() for simulation in simulations]
        (folder / timing).mkdir(exist_ok=True)
        write_results(points, folder / timing, f"SIMULATED, {timing}: {title}", "simulated")
        rows = table_of(points)
        print(f"Simulated, {timing}: {title}")
        print(as_text(rows, [name for name in rows[0] if name not in ("contacts", "mean_sweeps", "speedup")]))


def weak(build: Path, out: Path) -> None:
    _report(weak_study(build, out), out / "weak", "weak scaling of the dense case")


def strong(build: Path, out: Path) -> None:
    results = study(build, out / "strong", dict.fromkeys((8, 32, 128), dense_scene(128)))
    _report(results, out / "strong", "strong scaling of the dense case")
    print("State hashes:", *{simulation.record["state_hash"] for simulation in results["clocked"]})
