"""Peiret, Kovecses and Font-Llagunes (2017), the example."""

import numpy as np

from papers.studio import Series, Studio, columns, example, without


def distance(series: Series, reference: Series) -> float:
    """The farthest that the centre's path on the ground strays from the reference's, whatever the timing."""
    path = columns(reference, ["cube"], "x y")
    starts, spans = path[:-1], np.diff(path, axis=0)
    worst = 0.0
    for point in columns(series, ["cube"], "x y"):
        along = np.clip(((point - starts) * spans).sum(axis=1) / ((spans**2).sum(axis=1) + 1e-300), 0, 1)
        worst = max(worst, float(np.linalg.norm(starts + along[:, None] * spans - point, axis=1).min()))
    return worst


def cube(studio: Studio) -> None:
    studio.say("## Sliding cube\n\nHow far the centre's path strays from that of `ccp` at a step of "
               "0.05 ms, in metres. The paper finds `full-rank` the closest, and gives no number.")
    scene = example("sliding_cube")
    rigid = without(scene, "[lcp]", "[[pair]]")
    reference = studio.run(rigid, "time.scheme=ccp", "time.step=5e-5", "solver.tolerance=1e-4",
                           "solver.precision=double")
    schemes = {"full-rank": (scene,), "box-friction": (scene, "time.scheme=box-friction"),
               "anitescu-potra": (rigid, "time.scheme=anitescu-potra", "lcp.directions=4")}
    steps = (0.01, 0.001)
    panels = studio.panels(*(("x", f"y, at a step of {step}") for step in steps))
    rows: list[list[object]] = [[f"`{name}`"] for name in schemes]
    for step, panel in zip(steps, panels):
        panel.plot(reference["cube.x"], reference["cube.y"], "k--", label="Coulomb")
        for row, (name, arguments) in zip(rows, schemes.items()):
            series = studio.run(*arguments, f"time.step={step}")
            panel.plot(series["cube.x"], series["cube.y"], label=name)
            row.append(distance(series, reference))
    studio.table(["Two axes", "Step 10 ms", "Step 1 ms"], rows)
    usual = columns(studio.run(scene), ["cube"], "x y")
    inertias = (1e-8, 1e-6, 1e-4, 1e-2)
    runs = [studio.run(scene, f"lcp.phantom_inertia={inertia}") for inertia in inertias]
    changes = [float(np.abs(columns(run, ["cube"], "x y") - usual).max()) for run in runs]
    studio.table(["Phantom inertia, kg", *inertias], [["Change in the path, by block pivoting", *changes]])
    studio.save("sliding_cube", panels)
