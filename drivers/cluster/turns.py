"""Runs several programs by turns on one core, so that only one computes at a time.

A program ends its turn by printing an empty line, and goes on when it reads one.
"""

import os
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack


def take_turns(commands: Sequence[Sequence[str]]) -> list[str]:
    """Returns what else each printed. Raises CalledProcessError for the first that fails."""
    core = max(os.sched_getaffinity(0))
    processes: dict[int, subprocess.Popen[str]] = {}
    printed: dict[int, str] = {}
    with ExitStack() as cleanup:
        while len(printed) < len(commands):
            for index, command in enumerate(commands):
                if index in printed:
                    continue
                is_new = index not in processes
                if is_new:
                    processes[index] = cleanup.enter_context(subprocess.Popen(
                        command, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                        preexec_fn=lambda: os.sched_setaffinity(0, {core})))
                    cleanup.callback(processes[index].kill)
                if (text := _play(processes[index], is_new)) is not None:
                    printed[index] = text
    return [printed[index] for index in range(len(commands))]


def _play(process: subprocess.Popen[str], is_new: bool) -> str | None:
    """Returns what it printed, if this turn was its last."""
    assert process.stdin and process.stdout
    if not is_new:
        print(file=process.stdin, flush=True)
    line = process.stdout.readline()
    if line == "\n":
        return None
    text: str = line + process.stdout.read()
    if process.wait() != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return text
