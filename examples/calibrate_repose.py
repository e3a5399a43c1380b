"""Finds the rolling friction at which the heap of repose.toml stands at a measured angle."""

import argparse
import shutil
import subprocess
from pathlib import Path

import numpy as np

import scree

HERE = Path(__file__).parent
BUILT = HERE.parent / "build" / "scree"


def angle_of(heap: scree.Checkpoint) -> float:
    """Of a cone fitted to the highest grain in each patch of the flank, in degrees."""
    x, y, z = heap.position.T
    distance, tops = np.hypot(x, y), z + heap.radius
    patch = 3 * heap.radius.mean()
    _, patches = np.unique(np.floor(heap.position[:, :2] / patch), axis=0, return_inverse=True)
    highest = np.array([np.where(patches.ravel() == each, tops, -np.inf).argmax()
                        for each in np.unique(patches)])
    # The tip is rounded, and the foot ragged.
    reach = np.quantile(distance, 0.98)
    flank = highest[(distance[highest] > 0.2 * reach) & (distance[highest] < 0.9 * reach)]
    return float(np.degrees(np.arctan(-np.polyfit(distance[flank], tops[flank], 1)[0])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("angle", type=float, help="in degrees")
    parser.add_argument("--trials", type=float, nargs="+", default=[0.05, 0.1, 0.2, 0.4],
                        help="the rolling frictions to run")
    parser.add_argument("--scree", default=BUILT if BUILT.exists() else "scree", help="the program")
    parser.add_argument("--out", type=Path, default=Path("repose.out"))
    options = parser.parse_args()
    if not shutil.which(options.scree):
        parser.error(f"{options.scree}: no such program; name it with --scree")

    trials, angles = sorted(options.trials), []
    for trial in trials:
        out = options.out / f"{trial:g}"
        subprocess.run([options.scree, "run", HERE / "repose.toml", "--out", out, "--overwrite", "--quiet",
                        "--set", f"materials.grain.rolling_friction={trial}"], check=True)
        angles.append(angle_of(scree.load(out).checkpoints[-1]))
        print(f"rolling_friction {trial:g}: {angles[-1]:.1f} degrees", flush=True)
    if not min(angles) <= options.angle <= max(angles):
        raise SystemExit(f"{options.angle:g} degrees is outside these; change --trials or the friction")
    # Scatter can make the angle dip, which interpolation cannot follow.
    found = np.interp(options.angle, np.maximum.accumulate(angles), trials)
    print(f"For {options.angle:g} degrees, set rolling_friction = {found:.2g}")


if __name__ == "__main__":
    main()
