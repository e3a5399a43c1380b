"""Runs granular experiments at the default step and tolerance and at half of each, and compares them."""

import argparse
import io
import subprocess
import sys
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from validation import beverloo, collapse, compression, incline, janssen, shear
from validation.laboratory import VARIANTS, Figures, Laboratory

CASES = {"beverloo": beverloo.study, "janssen": janssen.study, "compression": compression.study,
         "collapse": collapse.study, "incline": incline.study, "shear": shear.study}


def _health(laboratory: Laboratory) -> Figures:
    summaries = [run.summary for run in laboratory.runs]
    steps = sum(summary["steps"] for summary in summaries)
    return {"Mean sweeps": sum(summary["mean_sweeps"] * summary["steps"] for summary in summaries) / steps,
            "Unconverged steps, %": 100 * sum(summary["unconverged_steps"] for summary in summaries) / steps}


def _table(columns: dict[str, Figures]) -> str:
    names = dict.fromkeys(name for figures in columns.values() for name in figures)
    rows = [["", *(variant.capitalize() for variant in columns)], ["---"] * (1 + len(columns))]
    rows += [[name, *(f"{figures[name]:.3g}" if name in figures else "" for figures in columns.values())]
             for name in names]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _save_small(figure: Figure, path: Path) -> None:
    png = io.BytesIO()
    figure.savefig(png, format="png")
    Image.open(png).convert("RGB").quantize(64, method=Image.Quantize.FASTOCTREE).save(path, optimize=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="drivers/validation/run.sh", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}; by default all")
    parser.add_argument("--out", type=Path, default=Path("validation.out"),
                        help="for runs and plots; finished runs found there are not repeated")
    parser.add_argument("--variant", action="append", choices=VARIANTS, help="repeatable; by default all")
    parser.add_argument("--scree", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    for case in set(options.cases) - set(CASES):
        parser.error(f"unknown case {case!r}; choose from {', '.join(CASES)}")
    for case in options.cases or CASES:
        figure = Figure(figsize=(9, 3.6), dpi=100, layout="constrained")
        left, right = figure.subplots(1, 2)
        columns = {}
        for variant in options.variant or VARIANTS:
            laboratory = Laboratory(options.scree, options.out, variant)
            try:
                columns[variant] = CASES[case](laboratory, left, right) | _health(laboratory)
            except subprocess.CalledProcessError as failure:
                return failure.returncode
        for axes in left, right:
            axes.grid(alpha=0.3)
            # Each variant draws the published curves again.
            handles = {label: handle for handle, label in zip(*axes.get_legend_handles_labels())}
            axes.legend(handles.values(), handles, fontsize="small")
        _save_small(figure, options.out / f"{case}.png")
        print(f"## {case}\n\n{_table(columns)}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
