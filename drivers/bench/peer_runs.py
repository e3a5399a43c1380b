"""Runs Chrono, Bullet, LIGGGHTS and LAMMPS."""

import gzip
import json
import math
import re
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from bench.grains import GrainPile
from bench.pile import DENSITY, DIAMETER, FRICTION, GRAVITY, STEP, Pile, scree_pile
from bench.spheres import Spheres
from bench.workbench import BenchError, Workbench, fill_template
from scree.arrays import Reals
from scree.results import frame_files, read_frame

PILE_PEERS = ("Chrono", "Bullet", "LIGGGHTS")
ITERATIONS = 100
SAMPLE_STEPS = 2
LAMMPS_CHUTE_STEP = 1e-4


@dataclass(frozen=True)
class PeerRun:
    seconds: float  # Of the timed steps alone.
    simulated_time: float
    final: Spheres
    solve_seconds: float = 0  # This and the next only for the hard-contact peers.
    contact_updates: int = 0

    @property
    def cost(self) -> float:
        """CPU seconds for each unit of simulated time."""
        return self.seconds / self.simulated_time


def run_pile_peer(bench: Workbench, peer: str, pile: Pile, label: str, start: Spheres, untimed_steps: int,
                  timed_steps: int) -> PeerRun:
    """Steps are the pile's; LIGGGHTS covers the same time in its own shorter ones."""
    folder = bench.fresh_folder(f"{peer.lower()}-pile-{pile.name}-{label}")
    if peer == "LIGGGHTS":
        run = _run_liggghts(bench, folder, pile, start, untimed_steps, timed_steps)
    else:
        job = _pile_job(pile.size, start) | {"untimed_steps": untimed_steps, "timed_steps": timed_steps}
        run = _run_job(bench, folder, bench.peers / f"{peer.lower()}_peer", job)
    return _recorded(bench, folder, run)


@cache
def sample_pile_peer(bench: Workbench, peer: str, pile: Pile) -> list[PeerRun]:
    """A few steps from scree's state at each sample time. One untimed step builds the peer's pair lists."""
    frames = [read_frame(file) for file in frame_files(scree_pile(bench, pile).results)]
    samples = []
    for time in bench.plan.sample_times:
        frame = min(frames, key=lambda candidate: abs(candidate.time - time))
        by_id = np.argsort(frame.id)
        start = Spheres(*(getattr(frame, field.name)[by_id] for field in fields(Spheres)))
        samples.append(run_pile_peer(bench, peer, pile, f"at-{time:g}", start, 1, SAMPLE_STEPS))
    return samples


def run_grain_peer(bench: Workbench, peer: str, pile: GrainPile, duration: float) -> tuple[float, Reals]:
    """The seconds taken, and each grain's position, orientation and velocity."""
    grain = pile.grain
    folder = bench.fresh_folder(f"{peer.lower()}-{grain.name}")
    at_rest = np.zeros_like(pile.position)
    radius = np.full(len(at_rest), grain.diameter / 2)
    job = _pile_job(pile.size, Spheres(pile.position, radius, at_rest, at_rest))
    for body, orientation in zip(job["spheres"], pile.orientation):
        body["orientation"] = orientation.tolist()
    job |= {"grain": {"vertices": grain.vertices.tolist(), "is_box": grain.name == "boxes",
                      "moments": grain.moments.tolist()},
            "timed_steps": round(duration / STEP)}
    result = _execute_job(bench, folder, bench.peers / f"{peer.lower()}_peer", job)
    bench.record(folder.name, {key: value for key, value in result.items() if key != "spheres"})
    final = [body["position"] + body["orientation"] + body["velocity"] for body in result["spheres"]]
    return result["step_seconds"], np.array(final)


def run_lammps_chute(bench: Workbench, data: Path, duration: float) -> PeerRun:
    folder = bench.fresh_folder("lammps-chute")
    content = data.read_bytes()
    (folder / "chute.data").write_bytes(gzip.decompress(content) if data.suffix == ".gz" else content)
    steps = round(duration / LAMMPS_CHUTE_STEP)
    script = fill_template("chute.lammps.in", step=LAMMPS_CHUTE_STEP, timed_steps=steps)
    return _recorded(bench, folder, _run_script(bench, folder, "lmp", script, steps, LAMMPS_CHUTE_STEP))


def _recorded(bench: Workbench, folder: Path, run: PeerRun) -> PeerRun:
    bench.record(folder.name, {key: value for key, value in vars(run).items() if key != "final"})
    return run


def _pile_job(box: list[float], start: Spheres) -> dict[str, Any]:
    # Slabs, not planes: a plane's endless bounds would pair it with every sphere.
    length, width, height = box
    thickness = 4 * DIAMETER
    outer = [length + 2 * thickness, width + 2 * thickness, height + 2 * thickness]
    walls = []
    for axis, offset in [(2, 0), (0, 0), (0, length + thickness), (1, 0), (1, width + thickness)]:
        centre, size = [length / 2, width / 2, height / 2], list(outer)
        centre[axis], size[axis] = offset - thickness / 2, thickness
        walls.append({"centre": centre, "size": size})
    columns = {name: values.tolist() for name, values in vars(start).items()}
    return {"spheres": [dict(zip(columns, row)) for row in zip(*columns.values())], "walls": walls,
            "gravity": GRAVITY, "density": DENSITY, "friction": FRICTION, "step": STEP,
            "iterations": ITERATIONS}


def _execute_job(bench: Workbench, folder: Path, program: Path, job: dict[str, Any]) -> Any:
    (folder / "job.json").write_text(json.dumps(job))
    bench.execute(bench.pinned(program, "job.json", "result.json"), folder)
    return json.loads((folder / "result.json").read_text())


def _run_job(bench: Workbench, folder: Path, program: Path, job: dict[str, Any]) -> PeerRun:
    result = _execute_job(bench, folder, program, job)
    final = Spheres(*(np.array([row[field.name] for row in result["spheres"]]) for field in fields(Spheres)))
    return PeerRun(result["step_seconds"], job["timed_steps"] * job["step"], final, result["solve_seconds"],
                   result["contact_updates"])


def _run_liggghts(bench: Workbench, folder: Path, pile: Pile, start: Spheres, untimed_steps: int,
                  timed_steps: int) -> PeerRun:
    # The softest grains, and so the longest step, that keep a pile of this depth near 0.002 d.
    modulus = 1.5e9 if pile.lattice[2] <= 20 else 2.5e9
    poisson = 0.3
    shear_modulus = modulus / (2 * (1 + poisson))
    rayleigh_step = math.pi * DIAMETER / 2 * math.sqrt(DENSITY / shear_modulus) / (0.1631 * poisson + 0.8766)
    step = rayleigh_step / 5
    steps = round(timed_steps * STEP / step)
    length, width, _ = pile.size
    _write_liggghts_data(folder / "start.data", pile, start)
    script = fill_template(
        "pile.liggghts.in", skin=0.05 * DIAMETER, check_every=10, modulus=modulus, poisson=poisson,
        friction=FRICTION, gravity=GRAVITY, length=length, width=width, step=step,
        untimed_steps=untimed_steps, timed_steps=steps,
    )
    return _run_script(bench, folder, "liggghts", script, steps, step)


def _write_liggghts_data(path: Path, pile: Pile, spheres: Spheres) -> None:
    ids = np.arange(1, pile.count + 1)
    with path.open("w") as file:
        file.write(f"pile\n\n{pile.count} atoms\n1 atom types\n\n")
        for axis, extent in zip("xyz", pile.size):
            file.write(f"{-DIAMETER} {extent + 4 * DIAMETER} {axis}lo {axis}hi\n")
        file.write("\nAtoms\n\n")
        np.savetxt(file, np.column_stack([ids, 2 * spheres.radius, spheres.position]),
                   fmt=f"%d 1 %.17g {DENSITY} %.17g %.17g %.17g")
        file.write("\nVelocities\n\n")
        np.savetxt(file, np.column_stack([ids, spheres.velocity, spheres.angular_velocity]), fmt="%.17g")


def _run_script(bench: Workbench, folder: Path, program: str, script: str, steps: int,
                step: float) -> PeerRun:
    """Runs LAMMPS or LIGGGHTS, whose loop time leaves out set-up."""
    (folder / "input").write_text(script)
    output = bench.execute(bench.pinned(program, "-in", "input", "-log", "none"), folder)
    loop = re.search(rf"Loop time of (\S+) on 1 procs for {steps} steps", output)
    if loop is None:
        raise BenchError(f"{folder.name}: {program} printed no loop time for {steps} steps")
    dump_header_lines = 9
    final = Spheres.from_table(np.loadtxt(folder / "final.dump", skiprows=dump_header_lines))
    return PeerRun(float(loop[1]), steps * step, final)
