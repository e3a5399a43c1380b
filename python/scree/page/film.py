"""A short animation of a run's frames."""

import io

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from scree.picture import caption, draw_cut, draw_view, stage
from scree.results import Frame, read_frame
from scree.run import Files, whole_files

MOST_PICTURES = 24
MOST_BYTES_READ = 2e9


def chosen_frames(frames: Files[Frame]) -> Files[Frame]:
    """Evenly spread, and fewer if they are large."""
    affordable = int(MOST_BYTES_READ / max(path.stat().st_size for path in frames.paths))
    places = np.linspace(0, len(frames) - 1, min(len(frames), MOST_PICTURES, max(affordable, 2)))
    return whole_files([frames.paths[round(place)] for place in places], read_frame)


def film_of(frames: Files[Frame]) -> bytes:
    """A GIF."""
    staging = stage(frames, pixels=520)
    figure = Figure(figsize=(9.6, 4.6), dpi=100)
    canvas = FigureCanvasAgg(figure)
    view, cut = figure.add_axes((0, 0.02, 0.42, 0.88)), figure.add_axes((0.49, 0.11, 0.38, 0.76))
    figure.colorbar(staging.scale, cax=figure.add_axes((0.9, 0.2, 0.015, 0.6)), label="speed", extend="max")
    pictures = []
    for frame in frames:
        view.clear()
        cut.clear()
        draw_view(view, frame, staging)
        draw_cut(cut, frame, staging)
        figure.suptitle(caption(frame), x=0.21)
        canvas.draw()
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        pictures.append(picture.quantize(255, method=Image.Quantize.FASTOCTREE))
    gif = io.BytesIO()
    pictures[0].save(gif, format="gif", save_all=True, append_images=pictures[1:], loop=0,
                     duration=[200] * (len(pictures) - 1) + [1200])
    return gif.getvalue()
