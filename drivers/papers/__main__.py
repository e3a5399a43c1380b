"""Reruns the papers' examples, and writes their tables and figures."""

import argparse
import sys
from pathlib import Path

from papers import peiret, potra, stewart_trinkle
from papers.studio import RunFailed, Studio

SECTIONS = {
    "rod": stewart_trinkle.rod,
    "balls": stewart_trinkle.balls,
    "pendulum": potra.pendulum,
    "block": potra.block,
    "carts": potra.carts,
    "top": potra.top,
    "cube": peiret.cube,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="drivers/papers/run.sh", description=__doc__)
    parser.add_argument("--scree", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--out", type=Path, default=Path("papers.out"), help="for tables.md and the figures")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS),
                        help="the examples to run")
    arguments = parser.parse_args()
    try:
        arguments.out.mkdir(parents=True, exist_ok=True)
        studio = Studio(arguments.scree, arguments.out)
        for name in arguments.only:
            SECTIONS[name](studio)
        (arguments.out / "tables.md").write_text("\n".join(studio.lines), encoding="utf-8")
    except (OSError, RunFailed) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
