"""Runs examples as far as their pictures in docs/examples.md, and draws those."""

import argparse
import io
import subprocess
from pathlib import Path

from PIL import Image, ImageChops, ImageOps

import scree
from scree.picture import draw_thumbnail

HERE = Path(__file__).parent
PICTURES = HERE.parent / "docs" / "pictures"
TIMES = {"hopper": 1.3, "small_silo": 2.5, "silo": 5.2, "repose": 2, "heap": 3, "settling": 0.5, "drum": 2,
         "screw": 1.5, "jacks": 1.5, "arch": 2.5, "wall": 0.9, "shaker": 10, "pawl": 2, "penetrometer": 2,
         "rover": 1.2, "chute": 0.3, "shear_cell": 1.5}
CUT_AWAY = {"hopper", "small_silo", "silo", "shaker", "penetrometer"}
IN_README = ["hopper", "drum", "wall", "screw"]
SIDE = 240


def save_small(picture: Image.Image, name: str) -> None:
    reduced = picture.quantize(64, method=Image.Quantize.MAXCOVERAGE, kmeans=2)
    reduced.save(PICTURES / f"{name}.png", optimize=True)


def draw(frame: scree.Frame, name: str) -> None:
    png = io.BytesIO()
    draw_thumbnail(frame, name in CUT_AWAY).savefig(png, format="png", dpi=200)
    picture = Image.open(png).convert("RGB")
    picture = picture.crop(ImageChops.invert(picture).getbbox())
    save_small(ImageOps.pad(picture, (SIDE, SIDE), Image.Resampling.LANCZOS, color="white"), name)


def join_for_readme() -> None:
    strip = Image.new("RGB", ((SIDE + 16) * len(IN_README), SIDE), "white")
    for place, name in enumerate(IN_README):
        strip.paste(Image.open(PICTURES / f"{name}.png"), ((SIDE + 16) * place, 0))
    save_small(strip, "examples")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=TIMES)
    parser.add_argument("--set", action="append", default=[], help="as for scree run")
    parser.add_argument("--scree", default=HERE.parent / "build" / "scree", help="the program")
    options = parser.parse_args()
    for name in options.names:
        out = Path("pictures.out") / name
        settings = [f"time.end={TIMES[name]}", f"output.every={TIMES[name]}", *options.set]
        subprocess.run([options.scree, "run", HERE / f"{name}.toml", "--out", out, "--overwrite", "--quiet",
                        *(f"--set={setting}" for setting in settings)], check=True)
        draw(scree.load(out).frames[-1], name)
    if set(options.names) & set(IN_README):
        join_for_readme()


if __name__ == "__main__":
    main()
