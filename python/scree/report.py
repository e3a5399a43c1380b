"""Writes DIR/report.html: the last frame, the series and the summary of a run, in one file."""

import argparse
import base64
import io
import sys
from html import escape
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from scree.arrays import Reals
from scree.picture import draw_frame
from scree.results import InputError, frame_files, read_frame, read_series, read_summary

STYLE = """
body { font-family: system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
img { width: 100%; }
table { border-collapse: collapse; }
th, td { padding: 0.2rem 1rem 0.2rem 0; text-align: left; vertical-align: top; overflow-wrap: anywhere; }
th { font-weight: 500; white-space: nowrap; }
tr + tr { border-top: 1px solid #ddd; }
"""
PLOTTED_COLUMNS = ("kinetic_energy", "potential_energy", "sweeps", "max_penetration")
NO_FRAMES = "This run wrote no frames, so there is no picture. Set `every` under [output] to get them."


def report_page(folder: Path) -> str:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder; give the folder that a run wrote")
    summary, frames = read_summary(folder), frame_files(folder)
    series = read_series(folder, ("time", *PLOTTED_COLUMNS))
    if not (summary or series or frames):
        raise InputError(f"{folder}: holds no results: no summary.json, series.csv or frames")

    sections = {
        "Last frame": _image(draw_frame(read_frame(frames[-1])), "The bodies, coloured by speed")
        if frames else _paragraph(NO_FRAMES),
        "Series": _image(_draw_series(series), "Energy, sweeps and penetration against time")
        if series else _paragraph("series.csv has no rows yet."),
        "Summary": _table(summary) if summary else _paragraph("The run has not written its summary yet."),
    }
    title = escape(f"scree: {folder.resolve().name}")
    body = "".join(f"<h2>{heading}</h2>\n{content}\n" for heading, content in sections.items())
    return (f'<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n<title>{title}</title>\n'
            f"<style>{STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>\n{body}</body>\n</html>\n")


def _draw_series(series: dict[str, Reals]) -> Figure:
    figure = Figure(figsize=(13, 6), dpi=100, layout="constrained")
    panels = figure.subplots(2, 2, sharex=True)
    for axes, column in zip(panels.flat, PLOTTED_COLUMNS):
        axes.plot(series["time"], series[column], linewidth=1, marker="." if len(series["time"]) < 50 else "")
        axes.set_title(column.replace("_", " "))
        axes.grid(alpha=0.3)
    for axes in panels[-1]:
        axes.set_xlabel("time")
    return figure


def _image(figure: Figure, description: str) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png")
    encoded = base64.b64encode(png.getvalue()).decode()
    return f'<img alt="{description}" src="data:image/png;base64,{encoded}">'


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _table(entries: dict[str, Any]) -> str:
    rows = (f"<tr><th>{escape(key)}</th><td>{_cell(value)}</td></tr>\n" for key, value in entries.items())
    return "<table>\n" + "".join(rows) + "</table>"


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        if any(isinstance(inner, dict) for inner in value.values()):
            return _table(value)
        return ", ".join(f"{escape(key)} {_cell(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    return escape(f"{value:.6g}" if isinstance(value, float) else str(value))


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m scree.report", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder that a run wrote")
    folder = parser.parse_args(arguments).folder
    report = folder / "report.html"
    try:
        report.write_text(report_page(folder), encoding="utf-8", errors="replace")
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except OSError as error:
        print(f"{report}: cannot write the report: {error.strerror}", file=sys.stderr)
        return 1
    if not frame_files(folder):
        print(NO_FRAMES, file=sys.stderr)
    print(f"Wrote {report}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
