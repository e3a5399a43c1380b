"""Times scree solve and Siconos's solvers to an error of 1e-8 under Coulomb's law, and prints a table."""

import argparse
import math
import tempfile
from pathlib import Path

from bench.fclib.check import read_problem
from bench.fclib.plots import draw_histories, draw_profile
from bench.fclib.solvers import SICONOS, Runner, Timing

METHODS = ["automatic", "newton", "accelerated", "apgd", "gauss-seidel", "jacobi"]
TRACE_LIMIT = ["--max-sweeps", "10000"]


def name_of(file: Path) -> str:
    return file.stem.removeprefix("converted-").replace("|", "/")


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def milliseconds(timing: Timing) -> str:
    return timing.note if math.isinf(timing.seconds) else f"{float(f'{1e3 * timing.seconds:.3g}'):g}"


def compare(runner: Runner, files: list[Path]) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {solver: [] for solver in ["scree", *SICONOS]}
    print_row("Problem", "Contacts", "scree's error", *seconds)
    print_row(*["---"] * (3 + len(seconds)))
    for file in files:
        problem = read_problem(file)
        timings = [runner.time_scree(file), *(runner.time_siconos(problem, way) for way in SICONOS.values())]
        print_row(name_of(file), str(len(problem.friction)), timings[0].note, *map(milliseconds, timings))
        for times, timing in zip(seconds.values(), timings):
            times.append(timing.seconds)
    totals = [sum(min(time, runner.cap) for time in times) for times in seconds.values()]
    print_row("Total, with the cap for each miss", "", "", *(f"{1e3 * total:.0f}" for total in totals))
    both = [pair for pair in zip(seconds["scree"], seconds["Siconos NSGS"]) if math.isfinite(pair[1])]
    ours, theirs = (1e3 * sum(pair[side] for pair in both) for side in (0, 1))
    print_row(f"Total of the {len(both)} NSGS solves", "", "", f"{ours:.0f}", f"{theirs:.0f}", "", "", "")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="drivers/bench/fclib/run.sh", description=__doc__)
    parser.add_argument("problems", type=Path, help="a folder of FCLIB files")
    parser.add_argument("--out", type=Path, default=Path("."), help="the folder for the two plots")
    parser.add_argument("--cap", type=int, default=5, help="processor seconds for one solve (default 5)")
    parser.add_argument("--trace", nargs="*", default=[], metavar="NAME",
                        help="plot error against time for the problems whose names hold these")
    parser.add_argument("--scree", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--peer", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    files = sorted(arguments.problems.glob("*.hdf5"))
    if not files:
        parser.error(f"{arguments.problems} holds no .hdf5 file")
    arguments.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(arguments.scree.resolve(), arguments.peer.resolve(), Path(scratch), arguments.cap)
        draw_profile(compare(runner, files), arguments.out / "fclib-profile.png")
        histories = {
            name_of(file): {way: runner.history(file, "--method", way, *TRACE_LIMIT) for way in METHODS}
            for file in files
            if any(part in file.name for part in arguments.trace)
        }
        if histories:
            draw_histories(histories, arguments.out / "fclib-methods.png")


if __name__ == "__main__":
    main()
