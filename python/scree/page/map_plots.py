"""Plots of the profiles, fields, wall maps and histograms of probes."""

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from scree.arrays import Reals
from scree.maps import ProbeMap, average_with_times
from scree.page.plots import grid_of_axes, in_families, label_axes
from scree.picture import camera_at
from scree.raster import Canvas, paint_triangles, triangle_brightness
from scree.run import Files

MOST_AVERAGED = 100


def draw_maps(maps: Files[ProbeMap]) -> tuple[Figure, str]:
    """A figure and its caption."""
    last = maps[-1]
    if "wear" in last.columns:
        return _draw_wall(last), f"Until t = {last.time:g}."
    if "from" in last.columns:
        return _draw_histogram(last), f"Until t = {last.time:g}."
    later = maps[len(maps) // 2:]
    later = later[(len(later) - 1) % (1 + len(later) // MOST_AVERAGED)::1 + len(later) // MOST_AVERAGED]
    mean, times = average_with_times(later)
    caption = f"The mean of {len(times)} samples from t = {times[0]:g} to {last.time:g}."
    varying = [axis for axis in range(3) if mean["x"].shape[axis] > 1]
    if len(varying) <= 1:
        return _draw_profile(mean, varying[0] if varying else 2), caption
    across = 1 if len(varying) == 3 else 3 - sum(varying)
    return _draw_field(mean, across), caption + " This is the middle layer of bins." * (len(varying) == 3)


def _draw_profile(mean: ProbeMap, axis: int) -> Figure:
    panels = in_families({name: values.ravel() for name, values in mean.columns.items()
                          if name not in ("x", "y", "z", "volume", "bodies")})
    figure, all_axes = grid_of_axes(len(panels))
    for axes, (title, curves) in zip(all_axes, panels.items()):
        for label, values in curves.items():
            axes.plot(mean["xyz"[axis]].ravel(), values, ".-", label=label, linewidth=1)
        label_axes(axes, title, "xyz"[axis])
    return figure


def _draw_field(mean: ProbeMap, across: int) -> Figure:
    fields = {"solid fraction": mean["solid_fraction"], "coordination": mean["coordination"],
              "speed": np.sqrt(mean["vx"]**2 + mean["vy"]**2 + mean["vz"]**2),
              "pressure": (mean["sxx"] + mean["syy"] + mean["szz"]) / 3, "szz": mean["szz"],
              "temperature": mean["temperature"]}
    right, up = (axis for axis in range(3) if axis != across)
    low, high = mean.corners.min(axis=(0, 1)), mean.corners.max(axis=(0, 1))
    extent = low[right], high[right], low[up], high[up]
    figure, all_axes = grid_of_axes(len(fields), height=3.4)
    for axes, (title, values) in zip(all_axes, fields.items()):
        layer = np.take(values, values.shape[across] // 2, axis=across)
        figure.colorbar(axes.imshow(layer.T, origin="lower", extent=extent))
        axes.set(title=title, xlabel="xyz"[right], ylabel="xyz"[up])
    return figure


def _draw_wall(last: ProbeMap) -> Figure:
    """In two halves, each seen from the other's side, since a vessel would hide its own inside."""
    figure = Figure(figsize=(11.5, 3.6), dpi=100, layout="constrained")
    all_axes = figure.subplots(1, 4).reshape(2, 2)
    scales = {column: ScalarMappable(Normalize(0, _top_of(last[column])), "YlOrRd")
              for column in ("mean_pressure", "wear")}
    far = last["y"] >= (last.corners[:, :, 1].min() + last.corners[:, :, 1].max()) / 2
    for half, azimuth, side, column_of_axes in zip((far, ~far), (-75, 105), "+-", all_axes.T):
        seen = last.corners @ camera_at(azimuth, elevation=30)
        canvas = Canvas.around(seen[:, :, :2].reshape(-1, 2), 500)
        owner, _ = paint_triangles(canvas, seen[half])
        light = 0.6 + 0.4 * triangle_brightness(seen[half])[:, None]
        for axes, (column, scale) in zip(column_of_axes, scales.items()):
            colours = light * scale.to_rgba(last[column][half])[:, :3]
            axes.imshow(np.vstack([colours, np.ones(3)])[owner], origin="lower")
            axes.set_title(f"{column.replace('_', ' ')}, {side}y half", fontsize="medium")
            axes.set_axis_off()
    for pair, scale in zip(all_axes, scales.values()):
        figure.colorbar(scale, ax=list(pair), shrink=0.8, extend="max")
    return figure


def _top_of(values: Reals) -> float:
    """A few struck triangles must not darken the rest."""
    return float(np.quantile(values[values > 0], 0.97)) if (values > 0).any() else 1


def _draw_histogram(last: ProbeMap) -> Figure:
    figure, (axes,) = grid_of_axes(1)
    axes.stairs(last["count"], np.append(last["from"], last["to"][-1]), fill=True)
    label_axes(axes, "bodies", "residence time")
    return figure
