"""Writes the meshes of the examples, and the two scenes that are mostly lists of blocks."""

from math import cos, pi, sin
from pathlib import Path
from typing import Callable

HERE = Path(__file__).parent
NOTE = "# Written by examples/generate.py.\n"
ARCH_BLOCKS = 36

Point = tuple[float, float, float]
Polygon = list[Point]


def sheet(point_at: Callable[[float, float], Point], rows: int, columns: int = 1) -> list[Polygon]:
    """Quadrilaterals over the unit square of two parameters."""
    return [[point_at((row + a) / rows, (column + b) / columns) for a, b in ((0, 0), (1, 0), (1, 1), (0, 1))]
            for row in range(rows) for column in range(columns)]


def write_obj(name: str, polygons: list[Polygon]) -> None:
    numbers: dict[str, int] = {}
    faces = []
    for polygon in polygons:
        corners = [" ".join(f"{round(x, 9) + 0.0:.9g}" for x in point) for point in polygon]
        faces.append(" ".join(str(numbers.setdefault(corner, len(numbers) + 1)) for corner in corners))
    lines = [f"v {vertex}\n" for vertex in numbers] + [f"f {face}\n" for face in faces]
    (HERE / "meshes" / name).write_text(NOTE + "".join(lines))


def write_stl(name: str, quadrilaterals: list[Polygon]) -> None:
    facets = ["facet normal 0 0 0\n outer loop\n"
              + "".join(f"  vertex {x:g} {y:g} {z:g}\n" for x, y, z in corners) + " endloop\nendfacet\n"
              for a, b, c, d in quadrilaterals for corners in ((a, b, c), (a, c, d))]
    (HERE / "meshes" / f"{name}.stl").write_text(f"solid {name}\n{''.join(facets)}endsolid {name}\n")


def hopper() -> list[Polygon]:
    """Square and open at both ends, in millimetres. The outlet is at the origin."""
    rings: list[Polygon] = [[(half, half, z), (-half, half, z), (-half, -half, z), (half, -half, z)]
                            for half, z in ((35, 0), (100, 110), (100, 300))]
    return [[low[side - 1], low[side], high[side], high[side - 1]]
            for low, high in zip(rings, rings[1:]) for side in range(4)]


def drum(radius: float = 0.25, length: float = 0.16, sides: int = 36, lifters: int = 4) -> list[Polygon]:
    """About y."""
    def at(turn: float, along: float, depth: float = 0) -> Point:
        reach, angle = radius - depth, 2 * pi * turn
        return reach * cos(angle), (along - 0.5) * length, reach * sin(angle)

    ends = [[at(side / sides, end) for side in range(sides)] for end in (0, 1)]
    blades = [[at(blade / lifters, end, depth) for end, depth in ((0, 0), (1, 0), (1, 0.04), (0, 0.04))]
              for blade in range(lifters)]
    return sheet(at, sides) + ends + blades


def screw(radius: float = 0.098, shaft: float = 0.02, length: float = 0.8, turns: int = 4) -> list[Polygon]:
    """Along x, from the origin."""
    def flight(along: float, out: float) -> Point:
        reach, angle = shaft + out * (radius - shaft), 2 * pi * turns * along
        return along * length, reach * cos(angle), reach * sin(angle)

    def rod(turn: float, along: float) -> Point:
        return along * length, shaft * cos(2 * pi * turn), shaft * sin(2 * pi * turn)

    return sheet(flight, 24 * turns) + sheet(rod, 24)


def trough(radius: float = 0.1, length: float = 0.8, height: float = 0.2) -> list[Polygon]:
    """A U along x, closed at the origin."""
    bottom = [(radius * cos(pi * i / 16), -radius * sin(pi * i / 16)) for i in range(17)]
    profile = [(radius, height), *bottom, (-radius, height)]
    sides = [[(0, *a), (0, *b), (length, *b), (length, *a)] for a, b in zip(profile, profile[1:])]
    return [*sides, [(0, *point) for point in profile]]


def voussoir(thickness: float = 0.115, width: float = 0.3) -> list[Polygon]:
    """The two joints of the first block of an arch of radius 1: its hull is the block."""
    def joint(angle: float) -> Polygon:
        return [((1 + out * thickness) * cos(angle), side * width, (1 + out * thickness) * sin(angle))
                for out, side in ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))]

    return [joint(0), joint(pi / ARCH_BLOCKS)]


def write_scene(name: str, title: str, end: float, bodies: list[str]) -> None:
    ground = 'name = "ground", shape = "plane", track = true'
    listed = "".join(f"  {{ {body} }},\n" for body in [ground, *bodies])
    (HERE / name).write_text(f"# {title}\n{NOTE}\nbody = [\n{listed}]\n\n"
                             f"[time]\nstep = 0.005\nend = {end}\n\n"
                             "[materials.stone]\ndensity = 2000\nfriction = 0.7\n\n[output]\nevery = 0.1\n")


def main() -> None:
    for shape in drum, screw, trough, voussoir:
        write_obj(f"{shape.__name__}.obj", shape())
    write_stl("hopper", hopper())
    blocks = ['shape = "convex", file = "meshes/voussoir.obj", '
              f"orientation = {{ axis = [0, -1, 0], degrees = {180 * block / ARCH_BLOCKS:g} }}"
              for block in range(ARCH_BLOCKS)]
    weight = 'name = "weight", shape = "box", size = [0.2, 0.2, 0.2], position = [0, 0, 1.17], from = 2'
    write_scene("arch.toml", "A dry arch, just thick enough to stand, until a block is set on its crown.",
                3.5, [*blocks, weight])
    bricks = ['shape = "box", size = [0.2, 0.1, 0.07], '
              f"position = [{0.2 * brick + 0.1 * (course % 2) - 0.9:.1f}, 0, {0.035 + 0.07 * course:.3f}]"
              for course in range(14) for brick in range(10 - course % 2)]
    ball = ('name = "ball", shape = "sphere", radius = 0.2, position = [0, 1, 0.6], velocity = [0, -6, 0], '
            "from = 0.5")
    write_scene("wall.toml", "A dry brick wall, knocked down by a ball.", 2, [*bricks, ball])


if __name__ == "__main__":
    main()
