"""Runs a scene, and collects tables and figures."""

import csv
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Iterable, Sequence

import numpy as np
from matplotlib.figure import Figure

from scree.arrays import Reals

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "papers"

Series = dict[str, Reals]


class RunFailed(Exception):
    """scree refused a scene or failed in it. The message is its own."""


def example(name: str) -> str:
    return (EXAMPLES / f"{name}.toml").read_text(encoding="utf-8")


def without(scene: str, *headings: str) -> str:
    """The scene less the tables that have these headings."""
    return "\n\n".join(table for table in scene.split("\n\n") if not table.startswith(headings))


def columns(series: Series, bodies: Iterable[str], names: str) -> Reals:
    """A row for each step. `names` are separated by spaces."""
    return np.column_stack([series[f"{body}.{name}"] for body in bodies for name in names.split()])


def order(steps: Sequence[float], errors: Sequence[float]) -> float:
    """The slope of the best line through the logarithms."""
    return float(np.polyfit(np.log(steps), np.log(errors), 1)[0])


class Studio:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder
        self.lines: list[str] = []

    def run(self, scene: str, *overrides: str) -> Series:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch) / "scene.toml"
            file.write_text(without(scene, "[output]"), encoding="utf-8")
            command = [str(self.program), "run", str(file), "--quiet", "--out", f"{scratch}/out"]
            for override in overrides:
                command += ["--set", override]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                raise RunFailed(done.stderr.strip())
            with open(f"{scratch}/out/series.csv", encoding="utf-8", newline="") as stream:
                header, *rows = csv.reader(stream)
        return dict(zip(header, np.array(rows, dtype=float).T))

    def say(self, text: str) -> None:
        self.lines.append(text + "\n")
        print(text + "\n", flush=True)

    def table(self, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
        def line(cells: Sequence[object]) -> str:
            return "| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |"

        self.say("\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)]))

    @staticmethod
    def panels(*labels: tuple[str, str]) -> list[Any]:
        """Side by side in one figure, each with the labels of its two axes."""
        figure = Figure(figsize=(4.6 * len(labels), 3.8), layout="constrained")
        return [figure.add_subplot(1, len(labels), place + 1, xlabel=x, ylabel=y)
                for place, (x, y) in enumerate(labels)]

    def save(self, name: str, panels: Sequence[Any]) -> None:
        for panel in panels:
            if panel.get_legend_handles_labels()[0]:
                panel.legend(fontsize="small")
        panels[0].figure.savefig(self.folder / f"{name}.png", dpi=110)
        self.say(f"![{name}]({name}.png)")
