"""Runs a strong or weak scaling study, here or under SLURM, and writes scaling.csv and its plots."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Callable, NoReturn, Sequence

from scree.scaling_cases import CASES, StudyError
from scree.scaling_plan import DEFAULT_BODIES, Plan, plan_study
from scree.scaling_table import as_text, read_point, table_of, write_results

CHECKOUT = Path(__file__).resolve().parents[2]
JOBS = CHECKOUT / "jobs"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise StudyError(f"scree scaling: {message}; see scree scaling --help")


def _whole(text: str, least: int = 1) -> int:
    if not text.strip().isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f'"{text}" is not a whole number of {least} or more')
    return int(text)


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="scree scaling", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("kind", choices=("strong", "weak"))
    add("case", metavar="CASE", help=f"{', '.join(CASES)}, SCENE.toml, or for a strong study CHECKPOINT.h5")
    add("--ranks", required=True, type=lambda text: sorted({_whole(part) for part in text.split(",")}),
        metavar="1,2,4")
    add("--out", required=True, type=lambda text: Path(text).absolute(), metavar="DIR")
    add("--bodies", type=_whole, metavar="N", help=f"of a built-in case: in all if strong (default "
        f"{DEFAULT_BODIES['strong']}), for each rank if weak (default {DEFAULT_BODIES['weak']})")
    add("--steps", type=_whole, default=50, metavar="N", help="timed steps (default 50)")
    add("--warm-up", type=lambda text: _whole(text, 0), metavar="N", help="untimed steps before them")
    accuracy = parser.add_mutually_exclusive_group()
    accuracy.add_argument("--sweeps", type=_whole, metavar="N", help="exactly this many in every step")
    accuracy.add_argument("--tolerance", type=float, metavar="T", help="solve every step to this residual")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change a key of the scene")
    add("--per-rank", action="append", default=[], metavar="KEY=NUMBER",
        help="in a weak study of a scene, set a key to the number times the ranks")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--submit", action="store_true", help="make each run a SLURM job")
    how.add_argument("--collect", action="store_true", help="only write the results of runs already made")
    add("--sbatch", action="append", default=[], metavar="OPTION", help="as in --sbatch=--time=30")
    add("--overwrite", action="store_true", help="replace a study in DIR")
    add("--program", default=str(CHECKOUT / "build/scree"), help=argparse.SUPPRESS)
    return parser.parse_args(arguments)


def prepare_folder(study: argparse.Namespace, plan: Plan) -> Callable[[], None]:
    """Returns what undoes it."""
    if study.out.exists() and not study.out.is_dir():
        raise StudyError(f"{study.out}: is not a folder; choose another with --out")
    table = study.out / "scaling.csv"
    targets = [table, *plan.scenes, *(run.folder for run in plan.warm_ups + plan.timed)]
    if not study.overwrite and any(target.exists() for target in targets):
        raise StudyError(f"{study.out}: already holds a study; add --overwrite, or choose another --out")
    new_folders = [folder for folder in [study.out, *study.out.parents] if not folder.exists()]
    study.out.mkdir(parents=True, exist_ok=True)
    # A run that fails must not leave an earlier study's figures to be collected.
    stale = [table, *plan.scenes, *(run.folder / "summary.json" for run in plan.timed)]
    removed = {file: file.read_bytes() for file in stale if file.exists()}
    for file in removed:
        file.unlink()
    for file, text in plan.scenes.items():
        file.write_text(text)

    def undo() -> None:
        for scene in plan.scenes:
            scene.unlink()
        for old, content in removed.items():
            old.write_bytes(content)
        for folder in new_folders:
            folder.rmdir()

    return undo


def run_here(study: argparse.Namespace, plan: Plan, undo: Callable[[], None]) -> None:
    if "SLURM_JOB_ID" not in os.environ and study.ranks[-1] > len(os.sched_getaffinity(0)):
        print(f"warning: {study.ranks[-1]} ranks outnumber the cores here, so their times say little",
              file=sys.stderr)
    for done, run in enumerate(plan.warm_ups + plan.timed):
        print(f"{run.folder.name}: running on {run.ranks}", flush=True)
        ended = subprocess.run([JOBS / "launch.sh", str(run.ranks), study.program, "run", *run.arguments],
                               stdin=subprocess.DEVNULL)
        # Only a run can tell a bad --set, and one that refuses it touches no file.
        if ended.returncode == 2 and done == 0:
            undo()
        ended.check_returncode()


def submit(study: argparse.Namespace, plan: Plan) -> None:
    def job(name: str, ranks: int, conditions: list[str], *command: str | Path) -> str:
        log = str(study.out / f"{name}.log").replace("%", "%%")
        words: list[str | Path] = [JOBS / "submit.sh", "--parsable", *study.sbatch, f"--ntasks={ranks}",
                                   f"--job-name=scree-{name}", f"--output={log}", *conditions, *command]
        reply = subprocess.run(words, env={**os.environ, "SCREE_PROGRAM": study.program}, text=True,
                               stdout=subprocess.PIPE, check=True)
        number = reply.stdout.strip().split(";")[0]
        print(f"{name}: job {number}", flush=True)
        return number

    jobs: dict[Path, str] = {}
    for run in plan.warm_ups + plan.timed:
        after = [f"--dependency=afterok:{jobs[run.after]}", "--kill-on-invalid-dep=yes"] if run.after else []
        jobs[run.folder] = job(run.folder.name, run.ranks, after, JOBS / "run.sbatch", *run.arguments)
    options = [f"--{key}={value}" for key, value in [("sweeps", study.sweeps), ("tolerance", study.tolerance)]
               if value is not None]
    options += ["--collect", f"--out={study.out}", "--ranks=" + ",".join(map(str, study.ranks))]
    job("collect", 1, ["--dependency=afterany:" + ":".join(jobs.values())], JOBS / "scaling.sbatch",
        study.kind, study.case, *options)
    print(f"The last job writes {study.out / 'scaling.csv'}")


def collect(study: argparse.Namespace) -> None:
    folders = [study.out / f"ranks-{ranks}" for ranks in study.ranks]
    points = [read_point(folder) for folder in folders]
    title = f"{study.kind.capitalize()} scaling of {Path(study.case).name}"
    if study.sweeps is not None:
        title += f", at {study.sweeps} sweeps"
    if study.tolerance is not None:
        title += f", at a tolerance of {study.tolerance:g}"
    write_results(points, study.out, title)
    # Every run ends with a checkpoint, and nothing continues these.
    for folder in folders:
        shutil.rmtree(folder / "checkpoints", ignore_errors=True)
    rows = table_of(points)
    print(as_text(rows, list(rows[0])[:7]))
    print(f"Wrote scaling.csv, speedup.png, efficiency.png and phases.png in {study.out}")


def main(arguments: Sequence[str]) -> int:
    try:
        study = parse_arguments(arguments)
        if not study.collect:
            plan = plan_study(study)
            if study.submit and not shutil.which("sbatch"):
                raise StudyError("--submit: there is no sbatch here; run this on a login node")
            undo = prepare_folder(study, plan)
            if study.submit:
                submit(study, plan)
            else:
                run_here(study, plan, undo)
        if not study.submit:
            collect(study)
    except StudyError as error:
        print(error, file=sys.stderr)
        return 2
    except subprocess.CalledProcessError as error:
        return 2 if error.returncode == 2 else 1  # It has said why.
    except OSError as error:
        print(f"{error.filename}: {error.strerror}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
