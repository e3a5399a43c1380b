"""Starts runs, by default of faults.toml, and compares what they leave."""

import contextlib
import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import h5py
import numpy as np

HERE = Path(__file__).resolve().parent
PROGRAM = Path(os.environ.get("SCREE_PROGRAM", HERE.parents[1] / "build" / "scree")).resolve()
SCENE = HERE / "faults.toml"
STEP = 0.005
PATIENCE_SECONDS = 240
OPEN_MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_mpi_yield_when_idle": "1", "OMPI_MCA_odls_base_sigkill_timeout": "0"}


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise AssertionError(complaint)


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        require(time.monotonic() < deadline, f"waited in vain for {what}")
        time.sleep(0.005)


def is_alive(process: int) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def kill(processes: Sequence[int], signal_number: int = signal.SIGKILL) -> None:
    for process in processes:
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, signal_number)


def until_step(step: int) -> list[str]:
    return ["--set", f"time.end={step * STEP}"]


def launcher(ranks: int) -> list[str]:
    return ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)] if ranks > 1 else []


class Job:
    """One start of a run, with each rank under the command `wrapper`. A `with` kills what is left of it."""

    started = 0

    def __init__(self, folder: Path, ranks: int, options: Sequence[str], wrapper: Sequence[str] = (),
                 source: Path = SCENE) -> None:
        Job.started += 1
        own = folder.parent / f"job{Job.started}"
        own.mkdir()
        self.log, self.id_file = own / "log", own / "ranks"
        self.id_file.touch()
        note_id = ["sh", "-c", 'echo $$ >> "$0"; exec "$@"', str(self.id_file)]
        run = [str(PROGRAM), "run", str(source), "--out", str(folder), *options]
        # A killed Open MPI leaves its files behind.
        litter = {"TMPDIR": str(own), "OMPI_MCA_btl_vader_backing_directory": str(own)}
        with self.log.open("w") as log:
            self.process = subprocess.Popen([*launcher(ranks), *note_id, *wrapper, *run], stdout=log,
                                            stderr=log, stdin=subprocess.DEVNULL,
                                            env=os.environ | OPEN_MPI | litter)
        wait_until(lambda: len(self.ranks()) == ranks or self.has_ended(), "the ranks to start")

    def __enter__(self) -> "Job":
        return self

    def __exit__(self, *_: object) -> None:
        if not self.has_ended():
            kill([*self.ranks(), self.process.pid])
            self.process.wait()

    def ranks(self) -> list[int]:
        return [int(word) for word in self.id_file.read_text().split()]

    def has_ended(self) -> bool:
        return self.process.poll() is not None

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def wait_for_ranks(self) -> None:
        wait_until(lambda: not any(map(is_alive, self.ranks())), "the ranks to end")

    def end_stuck_launcher(self, grace_seconds: float = 20) -> None:
        """Open MPI's mpirun can deadlock when a rank dies while MPI starts. The ranks must still end."""
        self.wait_for_ranks()
        try:
            self.process.wait(grace_seconds)
        except subprocess.TimeoutExpired:
            self.process.kill()

    def finish(self) -> tuple[int, str]:
        """Its exit status and output."""
        self.wait_for_ranks()
        wait_until(self.has_ended, "the launcher to end")
        return self.process.returncode, self.output()


def run(folder: Path, ranks: int, options: Sequence[str], wrapper: Sequence[str] = (),
        source: Path = SCENE) -> tuple[int, str]:
    with Job(folder, ranks, options, wrapper, source) as job:
        return job.finish()


def require_no_damage(output: str, harmless: Sequence[str] = ()) -> None:
    """A run warns of every checkpoint, frame or row that it finds damaged or missing."""
    for line in output.splitlines():
        if line.startswith("warning:"):
            require(any(words in line for words in ["converge", *harmless]), line)


def run_cleanly(folder: Path, ranks: int, options: Sequence[str]) -> None:
    harmless = [] if any(folder.glob("checkpoints/*.h5")) else ["the run starts again"]
    status, output = run(folder, ranks, options)
    require(status == 0, output)
    require_no_damage(output, harmless)


def newest_step(folder: Path) -> int:
    return max((int(file.stem.removeprefix("step-")) for file in folder.glob("checkpoints/*.h5")), default=0)


def summary(folder: Path) -> dict[str, object]:
    return dict(json.loads((folder / "summary.json").read_text()))


def contents(file: Path) -> dict[str, bytes]:
    """Every dataset of an HDF5 file, but for the owners of the bodies."""
    found: dict[str, bytes] = {}

    def note(name: str, item: h5py.HLObject) -> None:
        if isinstance(item, h5py.Dataset) and name != "rank":
            found[name] = np.asarray(item).tobytes()

    with h5py.File(file, "r") as opened:
        opened.visititems(note)
    return found


def require_same_results(folder: Path, whole: Path) -> None:
    names = [{file.relative_to(top) for file in top.rglob("*")} for top in (folder, whole)]
    require(names[0] == names[1], f"only one folder has {sorted(map(str, names[0] ^ names[1]))}")
    for key in ("status", "steps", "state_hash", "inserted", "removed", "contact_updates"):
        require(summary(folder)[key] == summary(whole)[key], f"{key} differs")
    for name in names[0]:
        if name.suffix in (".csv", ".xdmf"):
            require((folder / name).read_bytes() == (whole / name).read_bytes(), f"{name} differs")
        elif name.suffix == ".h5" and name.parts[0] != "checkpoints":
            require(contents(folder / name) == contents(whole / name), f"{name} differs")
