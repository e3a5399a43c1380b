"""Times scree beside its peers and prints Markdown tables. Progress goes to standard error."""

import argparse
import os
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import Callable

from bench.findings import Findings, Goal, goals_markdown, table
from bench.machine import describe_machine
from bench.plan import FULL, QUICK
from bench.sections.convergence import cold_section, friction_section, heavy_section, rest_section
from bench.sections.flow import chute_section, overhead_section, silo_section
from bench.sections.parallel import bits_section, ranks_section
from bench.sections.peers import pile_section, sweep_section
from bench.sections.rover import rover_section
from bench.sections.scale import memory_section, size_section
from bench.sections.shapes import intruder_section, shapes_section
from bench.workbench import CHECKOUT, BenchError, Skipped, Workbench

SECTIONS: dict[str, Callable[[Workbench], Findings]] = {
    "pile": pile_section,
    "sweep": sweep_section,
    "shapes": shapes_section,
    "intruder": intruder_section,
    "rover": rover_section,
    "overhead": overhead_section,
    "silo": silo_section,
    "chute": chute_section,
    "rest": rest_section,
    "cold": cold_section,
    "heavy": heavy_section,
    "friction": friction_section,
    "ranks": ranks_section,
    "size": size_section,
    "memory": memory_section,
    "bits": bits_section,
}


def parse_arguments() -> argparse.Namespace:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(prog="drivers/bench/run.sh", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION",
                        help=f"any of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, only to check the benchmark itself")
    parser.add_argument("--chute-data", type=path, metavar="FILE",
                        help="the data file of LAMMPS's chute benchmark, gzipped or not")
    parser.add_argument("--core", type=int, default=max(os.sched_getaffinity(0)), help="the core to run on")
    parser.add_argument("--out", type=path, default=CHECKOUT / "build-bench", metavar="DIR",
                        help="where results.json and every run's files go (default build-bench)")
    parser.add_argument("--scree", type=path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--peers", type=path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for name in arguments.sections:
        if name not in SECTIONS:
            parser.error(f'no section "{name}"; choose from {", ".join(SECTIONS)}')
    return arguments


def main() -> int:
    arguments = parse_arguments()
    arguments.out.mkdir(parents=True, exist_ok=True)
    bench = Workbench(QUICK if arguments.quick else FULL, arguments.scree, arguments.peers,
                      arguments.chute_data, arguments.core, arguments.out)
    machine = describe_machine(bench)
    bench.record("machine", machine)
    bench.record("plan", asdict(bench.plan))
    print("## Machine\n\n" + table(("Part", "Description"), list(machine.items())))
    print("Only stepping is timed, and on one pinned core unless a section says otherwise.\n")
    if arguments.quick:
        print("This is a quick run: its sizes are too small for the figures to mean anything.\n")

    status = 0
    goals: list[Goal] = []
    for name in arguments.sections or SECTIONS:
        print(f"{name}:", file=sys.stderr)
        start = time.monotonic()
        try:
            findings = SECTIONS[name](bench)
            goals += findings.goals
            print(findings.markdown(), flush=True)
        except Skipped as reason:
            print(f"The {name} section is skipped: {reason}.\n", flush=True)
        except BenchError as error:
            print(f"The {name} section failed: {error}\n", flush=True)
            status = 1
        print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    if goals:
        print(goals_markdown(goals), end="")
    bench.record("targets", [asdict(goal) for goal in goals])
    return status


if __name__ == "__main__":
    sys.exit(main())
