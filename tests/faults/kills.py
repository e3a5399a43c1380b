#!/usr/bin/python3
"""Kills a run again and again, resumes it on a random rank count each time, and compares the end with a run
that was never killed. The seed fixes the rank counts, the victims and the delays."""

import argparse
import collections
import random
import shutil
import signal
import tempfile
import time
from pathlib import Path

import jobs
from jobs import require


def modified(file: Path) -> int:
    return file.stat().st_mtime_ns if file.exists() else 0


def unfinished(folder: Path) -> set[tuple[Path, int]]:
    return {(file, modified(file)) for file in folder.rglob("*.partial")}


def kill_once(folder: Path, chance: random.Random) -> list[str]:
    """Returns words for the tally."""
    ranks = chance.randint(1, 4)
    victim = chance.choice(["one rank", "every rank", "every rank and mpirun", "mpirun"])
    which = chance.randrange(ranks)
    # Most of a short job is the start of MPI, so the delay usually counts from a change to the folder.
    moment, longest = chance.choices([("launch", 0.4), ("lock", 0.03), ("setup", 0.4)], [1, 2, 7])[0]
    delay = chance.uniform(0, longest)

    sign = folder / ("run.lock" if moment == "lock" else "setup.json")
    before, left_by_others = modified(sign), unfinished(folder)
    with jobs.Job(folder, ranks, ["--resume"]) as job:
        jobs.wait_until(lambda: moment == "launch" or modified(sign) != before or job.has_ended(), str(sign))
        time.sleep(delay)
        require(all(map(jobs.is_alive, job.ranks())), f"it ended by itself:\n{job.output()}")
        jobs.kill({"one rank": [job.ranks()[which]], "every rank": job.ranks(), "mpirun": [job.process.pid],
                   "every rank and mpirun": [*job.ranks(), job.process.pid]}[victim])
        if moment == "launch":
            job.end_stuck_launcher()
        status, output = job.finish()
    endings = [-signal.SIGKILL, 128 + signal.SIGKILL]
    if moment == "launch":
        endings.append(-signal.SIGPIPE)  # mpirun may answer a rank that has just died.
    require(status in endings, f"it ended with status {status}:\n{output}")
    jobs.require_no_damage(output)
    cut = {file.relative_to(folder).parts[0] for file, _ in unfinished(folder) - left_by_others}
    return [f"killed {victim if ranks > 1 else 'the only rank'}", *(f"cut a write of {name}" for name in cut)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    scratch = Path(tempfile.mkdtemp(prefix="scree-kills-"))
    print(f"Working in {scratch}, which stays after a failure.")
    killed, whole = scratch / "killed", scratch / "whole"

    chance = random.Random(options.seed)
    tally: collections.Counter[str] = collections.Counter()
    step = 35  # A run that ends writes every probe's map, and here all are due anyway.
    jobs.run_cleanly(killed, 1, jobs.until_step(step))
    for kill in range(1, options.kills + 1):
        words = kill_once(killed, chance)
        before, step = step, jobs.newest_step(killed)
        require(step >= before, f"the checkpoint of step {before} is lost")
        tally.update(words + ["came after a new checkpoint"] * (step > before))
        print(f"{kill}: {', '.join(words)}; the checkpoint is at step {step}", flush=True)

    end = ["--resume", *jobs.until_step(step + 10)]
    jobs.run_cleanly(killed, chance.randint(1, 4), end)
    jobs.run_cleanly(whole, 1, end)
    jobs.require_same_results(killed, whole)
    for kind, count in sorted(tally.items()):
        print(f"{count:5} {kind}")
    require(options.kills < 100 or tally["cut a write of checkpoints"] > 0, "no kill cut a checkpoint")
    summary = jobs.summary(whole)
    print(f"After {options.kills} kills the results equal those of an unbroken run: "
          f"{summary['steps']} steps, {summary['removed']} bodies recycled, hash {summary['state_hash']}.")
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
