"""Where the benchmark's programs are, how they are started, and the record of what they returned."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Any, Sequence

from bench.plan import Plan

CHECKOUT = Path(__file__).resolve().parents[2]


class BenchError(Exception):
    """A section could not be measured."""


class Skipped(BenchError):
    """A section lacks something that the user need not have."""


def fill_template(name: str, **values: object) -> str:
    return Template((Path(__file__).parent / "scenes" / name).read_text()).substitute(values)


@dataclass(eq=False)
class Workbench:
    plan: Plan
    scree: Path
    peers: Path
    chute_data: Path | None
    core: int
    out: Path
    records: dict[str, Any] = field(default_factory=dict)

    def fresh_folder(self, name: str) -> Path:
        folder = self.out / "runs" / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def pinned(self, *command: str | Path) -> list[str | Path]:
        # The shell forks. A direct child of this process would inherit its peak memory.
        return ["taskset", "--cpu-list", str(self.core), "sh", "-c", '"$@"; exit', "sh", *command]

    def execute(self, command: Sequence[str | Path], folder: Path) -> str:
        """Runs a command in a folder and returns its output, which is also kept there."""
        print(f"  {folder.name}", file=sys.stderr, flush=True)
        done = subprocess.run(
            command, cwd=folder, env={**os.environ, "OMP_NUM_THREADS": "1"}, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        )
        with (folder / "output.log").open("a") as log:
            log.write(done.stdout)
        if done.returncode != 0:
            ending = "\n".join(done.stdout.splitlines()[-8:])
            raise BenchError(f"{folder.name} ended with status {done.returncode}:\n{ending}")
        return done.stdout

    def record(self, name: str, result: Any) -> None:
        """Saves at once, so that an interrupted benchmark keeps what it has measured."""
        self.records[name] = result
        (self.out / "results.json").write_text(json.dumps(self.records, indent=1) + "\n")
