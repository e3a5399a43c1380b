"""Writes DIR/report.html: warnings, pictures and plots of a run, in one file."""

import argparse
import sys
from pathlib import Path

from scree.page import markup
from scree.page.chains import draw_network, network_of
from scree.page.doubts import doubts_about
from scree.page.film import chosen_frames, film_of
from scree.page.map_plots import draw_maps
from scree.page.plots import draw_panels, draw_phases, in_families, panels_of_owner
from scree.picture import draw_frame
from scree.results import InputError, frame_files
from scree.run import Run, load

NO_FRAMES = "This run wrote no frames, so there is no picture. Set `every` under [output] to get them."
NO_CONTACTS = ("No frame or checkpoint holds forces between bodies. Frames do with `contacts = true` under "
               "[output].")


def report_page(folder: Path) -> str:
    run = load(folder)
    return markup.page(f"scree: {folder.resolve().name}", _opening(run), {
        "Pictures": _pictures(run),
        "Force chains": _force_chains(run),
        "Measurements": _measurements(run),
        "Energy and solver": _solver(run),
        "Timings": _timings(run),
        "Summary": _summary(run),
    })


def _opening(run: Run) -> str:
    doubts = "".join(markup.notice("warning", *doubt) for doubt in doubts_about(run))
    if not run.series:
        return doubts
    if not doubts and run.setup:
        doubts = markup.notice("clear", "No warnings.",
                               "Every step converged, overlaps stayed small, and the step suits the scene. "
                               "Before you rely on a figure, see that it stays when you halve the step.")
    last = {name: values[-1] for name, values in run.series.items()}
    return doubts + markup.paragraph(f"The series reaches t = {last['time']:g} at step {last['step']:,.0f}, "
                                     f"with {last['bodies']:,.0f} moving bodies.")


def _pictures(run: Run) -> str:
    if not run.frames:
        return markup.paragraph(NO_FRAMES)
    frames = chosen_frames(run.frames)
    film = markup.embedded(film_of(frames), "gif", "The run as a film") if len(frames) > 1 else ""
    last, fullest = frames[-1], max(reversed(frames), key=lambda frame: len(frame.id))
    still = fullest if len(last.id) < len(fullest.id) / 2 else last
    return film + markup.image(draw_frame(still), "The bodies, coloured by speed")


def _force_chains(run: Run) -> str:
    network = network_of(run)
    if network is None or not network.force.any():
        return markup.paragraph(NO_CONTACTS)
    return markup.image(draw_network(network), "Contact forces")


def _measurements(run: Run) -> str:
    parts = []
    for name, columns in run.columns_by_owner().items():
        parts.append(markup.subheading(name))
        if definition := run.setup.get("probes", {}).get(name):
            parts.append(markup.paragraph(f"Probe: {definition}."))
        if panels := panels_of_owner(columns, run.series["time"]):
            parts.append(markup.image(draw_panels(panels, run.series["time"]), f"{name} against time"))
        else:
            parts.append(markup.paragraph("It has no values yet."))
        if name in run.maps:
            figure, caption = draw_maps(run.maps[name])
            parts += [markup.paragraph(caption), markup.image(figure, f"The map of {name}")]
    return "".join(parts)


def _solver(run: Run) -> str:
    columns = {name: values for name, values in run.series.items()
               if "." not in name and name not in ("step", "time")}
    if not columns:
        return markup.paragraph("series.csv has no rows yet.")
    return markup.image(draw_panels(in_families(columns), run.series["time"]),
                        "Energy, sweeps and penetration against time")


def _timings(run: Run) -> str:
    if "phases_by_rank" not in run.summary:
        return markup.paragraph("A run writes its timings when it ends.") if not run.summary else ""
    return markup.image(draw_phases(run.summary["phases_by_rank"]), "Time in each phase, and on each rank")


def _summary(run: Run) -> str:
    entries = {key: value for key, value in run.summary.items() if key != "phases_by_rank"}
    scene = markup.listing(f"The scene, {run.setup['scene_file']}", run.setup["scene"]) if run.setup else ""
    return (markup.table(entries) if entries else "") + scene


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
