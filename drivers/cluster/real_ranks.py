"""What is measured on real ranks: the balance of work, checkpoints, and the steps that are also simulated."""

import json
import shutil
import subprocess
from pathlib import Path
from statistics import median
from typing import Any

from scree.scaling_cases import dense_scene
from scree.scaling_table import as_text

SILO = Path(__file__).parent / "silo.toml"
CHECKPOINT_TILES = 26 * 20  # Just over a million spheres.
REPEATS = 15


def _mpirun(ranks: int, *command: str | Path) -> str:
    return subprocess.run(["mpirun", "--oversubscribe", "-n", str(ranks), *command], check=True, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE).stdout


def _run(build: Path, ranks: int, source: Path, folder: Path, *settings: str) -> Any:
    words = [word for setting in settings for word in ("--set", setting)]
    _mpirun(ranks, build / "scree", "run", source, "--out", folder, "--overwrite", "--quiet", *words)
    return json.loads((folder / "summary.json").read_text())


def balance(build: Path, out: Path) -> None:
    rows = []
    for setting in ("true", "false"):
        summary = _run(build, 8, SILO, out / f"balance-{setting}", f"parallel.balance={setting}")
        rows.append({"balance": setting, **summary["balance"], "drained": summary["removed"],
                     "state_hash": summary["state_hash"]})
    print("The busiest of 8 ranks' counted work against the mean, in a draining silo")
    print(as_text(rows, list(rows[0])))


def cores(build: Path, out: Path) -> None:
    rows = []
    for tiles_per_rank in (16, 4, 1):
        scene = out / "cores.toml"
        scene.write_text(dense_scene(2 * tiles_per_rank))
        summary = _run(build, 2, scene, out / "cores", "time.end=5e-4")
        rows.append({"spheres_a_rank": summary["bodies"] // 2,
                     "ms_a_step": 1000 * summary["step_seconds"] / summary["steps"]})
    print("The dense case on two real ranks, to set beside the simulated ranks' computing")
    print(as_text(rows, list(rows[0])))


def checkpoint(build: Path, out: Path) -> None:
    scene = out / "million.toml"
    scene.write_text(dense_scene(CHECKPOINT_TILES))
    first = _run(build, 4, scene, out / "million", "time.end=1e-5", "solver.max_sweeps=4")
    file = next((out / "million/checkpoints").glob("*.h5"))
    again = _run(build, 4, file, out / "million-again")
    print(f"A checkpoint of {first['bodies']:,} spheres, {file.stat().st_size / 1e6:.0f} MB")
    for what, summary in [("filled, stepped and written", first), ("read and written", again)]:
        memory = summary["per_rank"]["peak_memory_bytes"]
        others = (summary["peak_memory_bytes"] - memory["rank_0"]) / (summary["ranks"] - 1)
        print(f"Rank 0's peak memory against the mean of 3 others, {what}: {memory['rank_0'] / others:.3f}")

    rows = []
    for ranks in (1, 2):
        names, *lines = _mpirun(ranks, build / "scree_checkpoint_speed", file, out, str(REPEATS)).splitlines()
        columns = zip(*(map(float, line.split()) for line in lines))
        seconds: dict[str, float] = {name: median(times) for name, times in zip(names.split(), columns)}
        del seconds["bytes"]
        rows.append({"ranks": ranks, **seconds, "write_speed": seconds["plain_write"] / seconds["write"],
                     "read_speed": seconds["plain_read"] / seconds["read"]})
    print(f"Seconds, the median of {REPEATS}, and speeds as parts of the plain file's")
    print(as_text(rows, list(rows[0])))
    shutil.rmtree(out / "million-again")
