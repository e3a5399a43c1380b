"""Turns the arguments of a scaling study into the runs that make it up. Writes nothing."""

import argparse
import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from scree.scaling_cases import CASES, StudyError, read_scene, stretched, tiles_for

DEFAULT_BODIES = {"strong": 64_000, "weak": 8000}
DEFAULT_WARM_UP = 20


@dataclass(frozen=True)
class Run:
    ranks: int
    folder: Path
    arguments: list[str]
    """Of `scree run`."""
    after: Path | None = None
    """The folder of the run that it continues."""


@dataclass
class Plan:
    scenes: dict[Path, str] = field(default_factory=dict)
    warm_ups: list[Run] = field(default_factory=list)
    timed: list[Run] = field(default_factory=list)


@dataclass(frozen=True)
class Start:
    """Where a scene or a checkpoint begins."""

    step_length: float
    step: int = 0
    time: float = 0

    def end_after(self, steps: int) -> str:
        return f"time.end={self.time + steps * self.step_length!r}"


def plan_study(study: argparse.Namespace) -> Plan:
    _refuse_what_has_no_effect(study)
    case = CASES.get(study.case)
    settings = _solver_settings(study) + study.set
    start = Start(case.step) if case else _start_of(study)
    for setting in study.set:
        key, _, value = setting.partition("=")
        if key.strip() == "time.step":
            start = Start(_number(value, f"--set {setting}"), start.step, start.time)
    warm_up = study.warm_up
    if warm_up is None:
        warm_up = case.warm_up_steps if case else DEFAULT_WARM_UP

    plan = Plan()
    for ranks in study.ranks:
        weak = study.kind == "weak"
        suffix = f"-{ranks}" if weak else ""
        source, growth = Path(study.case).absolute(), []
        if case:
            source = study.out / f"{study.case}{suffix}.toml"
            tiles = tiles_for(study.bodies or DEFAULT_BODIES[study.kind])
            plan.scenes[source] = case.scene_of(tiles * ranks if weak else tiles)
        elif weak:
            growth = _growth(study, ranks)
        own, earlier = settings + growth, None
        if warm_up > 0:
            # The same bits on any rank count, so a strong study warms up once, on the most ranks.
            earlier = study.out / f"warm-up{suffix}"
            if weak or not plan.warm_ups:
                plan.warm_ups.append(_run(ranks if weak else study.ranks[-1], source, earlier,
                                          [*own, start.end_after(warm_up)]))
            source, own = earlier / "checkpoints" / f"step-{start.step + warm_up:012d}.h5", []
        own += [start.end_after(warm_up + study.steps)]
        plan.timed.append(_run(ranks, source, study.out / f"ranks-{ranks}", own, earlier))
    return plan


def _run(ranks: int, source: Path, folder: Path, settings: list[str], after: Path | None = None) -> Run:
    words = [word for setting in settings for word in ("--set", setting)]
    return Run(ranks, folder, [str(source), "--out", str(folder), "--overwrite", "--quiet", *words], after)


def _refuse_what_has_no_effect(study: argparse.Namespace) -> None:
    built_in = study.case in CASES
    if not built_in and not Path(study.case).is_file():
        raise StudyError(f"{study.case}: neither a file nor one of the cases {', '.join(CASES)}")
    if study.bodies is not None and not built_in:
        raise StudyError("--bodies sizes a built-in case; change a scene with --set or --per-rank")
    if study.per_rank and (built_in or study.kind == "strong"):
        raise StudyError("--per-rank is for a weak study of a scene of your own")
    if study.sbatch and not study.submit:
        raise StudyError("--sbatch needs --submit")
    if any(setting.partition("=")[0].strip() == "time.end" for setting in study.set):
        raise StudyError("a study sets time.end itself; use --warm-up and --steps")


def _solver_settings(study: argparse.Namespace) -> list[str]:
    if study.sweeps is not None:
        return ["solver.tolerance=0", f"solver.max_sweeps={study.sweeps}"]
    if study.tolerance is not None:
        return [f"solver.tolerance={study.tolerance!r}"] + ["solver.max_sweeps=500"] * (study.case in CASES)
    return []


def _number(text: str, where: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise StudyError(f'{where}: "{text}" is not a number') from None


def _start_of(study: argparse.Namespace) -> Start:
    file = Path(study.case).absolute()
    if file.suffix.lower() == ".h5":
        if study.kind == "weak":
            raise StudyError(f"{file}: a checkpoint cannot grow; give a scene, or run a strong study")
        import h5py
        try:
            with h5py.File(file, "r") as checkpoint:
                clock = {name: values[0].item() for name, values in checkpoint["ledger/clock"].items()}
        except (OSError, KeyError) as error:
            raise StudyError(f"{file}: not a checkpoint ({error})") from error
        length, step = clock["step_length"], clock["step"]
        return Start(length, step, clock["stretch_time"] + (step - clock["stretch_step"]) * length)
    try:
        return Start(float(read_scene(file)["time"]["step"]))
    except (ValueError, KeyError, TypeError) as error:
        raise _fault_of_scene(study, error) from error


def _fault_of_scene(study: argparse.Namespace, error: Exception) -> StudyError:
    """The program's own message has the line and the cause."""
    checked = subprocess.run([study.program, "check", Path(study.case).absolute()], capture_output=True,
                             text=True, errors="replace")
    return StudyError(checked.stderr.strip() if checked.returncode else f"{study.case}: {error}")


def _growth(study: argparse.Namespace, ranks: int) -> list[str]:
    keys: dict[str, object] = {}
    for setting in study.per_rank:
        key, _, value = setting.partition("=")
        keys[key.strip()] = _number(value, f"--per-rank {setting}") * ranks
    if not keys:
        try:
            keys = stretched(read_scene(Path(study.case)), Path(study.case), ranks)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise _fault_of_scene(study, error) from error
    for setting in study.set:
        given = setting.partition("=")[0].strip()
        if any(f"{key}.".startswith(f"{given}.") for key in keys):
            raise StudyError(f"--set {given}: the study sets this key itself; change it in the scene")
    return [f"{key}={json.dumps(value).replace('Infinity', 'inf')}" for key, value in keys.items()]
