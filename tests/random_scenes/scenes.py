"""A small, short, valid scene for each seed. Together they use the keys of docs/scenes.md.

From the floor up there are an imported base, a bed with a moving tool in it, named bodies, and a pour.
"""

import itertools
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dice import Dice, Table
from mechanisms import add_mechanisms
from shapes import SOLIDS, solid, terrain

EXACT_SCHEMES = ["stewart-trinkle", "anitescu-potra", "full-rank", "box-friction", "trapezoidal"]
LISTS = ["pair", "body", "fill", "import", "sink", "joint", "spring", "load", "probe"]


@dataclass
class Case:
    seed: int
    file: Path
    stop: float  # When to interrupt the run.
    floor: float  # No centre may end below this height.
    top_speed: float  # Far above what the scene's energy allows.
    may_vanish: int  # Bodies that are removed at their `until`.
    may_escape: bool


def write_scene(seed: int, folder: Path) -> Case:
    folder.mkdir(parents=True, exist_ok=True)
    draft = Draft(Dice(seed), folder)
    dice, scene = draft.dice, draft.scene
    file = folder / "scene.toml"
    file.write_text(as_toml(scene))
    return Case(
        seed,
        file,
        stop=dice.uniform(0.1, 0.9) * scene["time"]["end"],
        floor=-math.inf if "z" in scene["domain"]["periodic"] else dice.point([0, 0, -0.5])[2],
        top_speed=50 * dice.speed,
        may_vanish=sum("until" in body and not body["fixed"] for body in scene["body"]),
        may_escape=scene["domain"].get("escape") == "remove",
    )


class Draft:
    def __init__(self, dice: Dice, folder: Path) -> None:
        self.dice = dice
        self.folder = folder
        self.width = dice.uniform(5, 7)
        self.scheme = dice.choice(EXACT_SCHEMES) if dice.chance(0.15) else "ccp"
        self.exact = self.scheme != "ccp"
        self.method = dice.choice(["accelerated"] * 6 + ["gauss-seidel", "jacobi", "apgd"])
        self.only_spheres = self.method == "jacobi" or dice.chance(0.25)
        self.step = dice.uniform(0.04, 0.12) * dice.time
        self.end = self.step * dice.randint(30, 60)
        self.floor_shakes = False
        self.scene: Table = {key: [] for key in LISTS}
        self.add_settings()
        self.add_materials()
        self.add_container()
        self.add_tool()
        self.add_named_bodies()
        self.add_grains()
        self.add_sink()
        self.add_probes()
        self.add_beam()

    def moment(self) -> float:
        return self.dice.uniform(0.05, 0.9) * self.end

    def material(self) -> Table:
        return {"material": self.dice.choice(list(self.scene["materials"]))}

    def shape(self, radius: float) -> Table:
        kind = "sphere" if self.only_spheres else self.dice.choice(SOLIDS)
        return solid(self.dice, kind, radius, self.folder)

    def region(self, bottom: float, top: float, share: float = 1) -> Table:
        dice, half = self.dice, 0.5 * share * self.width
        if dice.chance(0.3):
            radius, height = dice.lengths([0.999 * half, top - bottom])
            return {"base": dice.point([0, 0, bottom]), "radius": radius, "height": height}
        return {"min": dice.point([-half, -half, bottom]), "max": dice.point([half, half, top])}

    def add_settings(self) -> None:
        dice = self.dice
        gravity = dice.choice([[0, 0, -1]] * 4 + [[0.4, 0.1, -1]] * 2 + [[0, 0, 0]])
        solver: Table = {"tile_size": dice.uniform(1.8, 3.5) * dice.length}
        if not self.exact:
            solver |= {"method": self.method, "max_sweeps": dice.choice([40, 100])}
            solver |= dice.some(0.3, friction_law="cone", precision="double")
            solver |= dice.some(0.3, tolerance=dice.spread(0.01, 0.2))
            if self.method != "apgd":
                solver |= dice.some(0.2, inner_sweeps=dice.randint(2, 3))
            if self.method in ("gauss-seidel", "jacobi"):
                solver |= dice.some(0.3, omega=dice.uniform(0.2, 1), **{"lambda": dice.uniform(0.5, 1)})
            if self.method == "gauss-seidel":
                solver |= dice.some(0.5, symmetric=True)
        output = dice.some(0.2, every=self.moment() + 0.3 * self.end, series_every=2.5 * self.step)
        self.scene |= {
            "seed": dice.getrandbits(40),
            "gravity": [value * dice.speed / dice.time for value in gravity],
            "time": {"step": self.step, "end": self.end, "scheme": self.scheme},
            "solver": solver,
            "parallel": dice.some(0.2, balance=False),
            "output": output | (dice.some(0.5, contacts=True) if "every" in output else {}),
        }
        if self.scheme in ("stewart-trinkle", "anitescu-potra", "trapezoidal"):
            self.scene["lcp"] = {"directions": dice.randint(3, 6)}

    def contact_law(self, has_laws: bool) -> Table:
        dice = self.dice
        law = {"friction": dice.choice([0, 0.3, dice.uniform(0, 1.2)])}
        if not has_laws:
            return law
        law |= dice.some(0.3, rolling_friction=dice.uniform(0, 0.3), spinning_friction=dice.uniform(0, 0.3))
        if self.scheme in ("ccp", "trapezoidal"):
            law |= dice.some(0.5, restitution=dice.choice([1, dice.random()]))
        if self.scheme == "ccp":
            law |= dice.some(0.4, cohesion=dice.spread(0.01, 3) * dice.force)
        if self.scheme in ("ccp", "full-rank", "box-friction"):
            law |= dice.some(0.3, static_friction=law["friction"] + dice.uniform(0, 0.3))
            for prefix in ("", "tangential_"):
                if dice.chance(0.3) and (not prefix or law["friction"] > 0):
                    law[prefix + "stiffness"] = dice.spread(1e4, 1e8) * dice.force / dice.length
                    if dice.chance(0.5):
                        law[prefix + "damping"] = dice.spread(1, 100) * dice.force / dice.speed
        return law

    def add_materials(self) -> None:
        dice = self.dice
        has_laws = (self.exact or self.method == "accelerated") and dice.chance(0.6)
        names = ["a", "b", "c"][: dice.randint(1, 3)]
        self.scene["materials"] = {
            name: {"density": dice.spread(0.5, 5) * dice.density} | self.contact_law(has_laws)
            for name in names
        }
        if len(names) > 1 and dice.chance(0.4):
            self.scene["pair"].append({"materials": names[:2]} | self.contact_law(has_laws))

    def add_wall(self, name: str, place: list[float], keys: Table) -> None:
        wall = {"name": name, "fixed": True, "position": self.dice.point(place)} | self.material()
        self.scene["body"].append(wall | self.dice.some(0.3, track=True) | keys)

    def add_container(self) -> None:
        dice, half = self.dice, self.width / 2
        shake = [dice.signal(dice.speed), 0, dice.wave(0.1 * dice.speed)]
        belt = [dice.signal(dice.speed), dice.signal(dice.speed), 0]
        periodic = list(dice.choice(["", "", "", "x", "y", "xy", "xy", "z", "xyz"]))
        if "z" not in periodic:
            motion = dice.some(0.2, velocity=shake, surface_velocity=belt)
            self.add_wall("floor", [0, 0, 0], {"shape": "plane"} | motion)
            self.floor_shakes = "velocity" in motion
        domain: Table = {"periodic": periodic} | dice.some(0.2 * (len(periodic) < 3), escape="remove")
        bounded = [axis in periodic or "escape" in domain for axis in "xyz"]
        low = [end if closed else -math.inf for end, closed in zip([-half, -half, -0.5], bounded)]
        high = [end if closed else math.inf for end, closed in zip([half, half, 10], bounded)]
        self.scene["domain"] = domain | {"min": dice.point(low), "max": dice.point(high)}
        if "escape" not in domain:
            self.add_sides(periodic)

    def add_sides(self, periodic: list[str]) -> None:
        dice, half = self.dice, self.width / 2
        if not periodic and dice.chance(0.5):
            tube = {"shape": "tube", "radius": 1.42 * half * dice.length, "length": 30 * dice.length}
            self.add_wall("tube", [0, 0, 5], tube | dice.some(0.4, angular_velocity=[0, 0, 0.4 / dice.time]))
        elif dice.chance(0.8):
            for axis, sign in itertools.product(range(2), (-1, 1)):
                if "xy"[axis] not in periodic:
                    normal = [sign * (axis == other) for other in range(3)]
                    place = [-half * value for value in normal]
                    self.add_wall(f"side{axis}{sign + 1}", place, {"shape": "plane", "normal": normal})

    def add_tool(self) -> None:
        """It stays clear of the floor and the sides, as a grain that is pinched there has no way out."""
        dice = self.dice
        kind = dice.choice(["none", "solid", "solid", "funnel", "terrain"])
        if kind == "solid":
            keys = self.shape(0.8) | {"orientation": dice.orientation()}
            keys |= dice.some(0.6, angular_velocity=[dice.signal(1.5 / dice.time) for _ in range(3)])
            keys |= dice.some(0.5, velocity=[dice.wave(0.2 * dice.speed) for _ in range(3)])
        elif kind == "funnel":
            radii = dice.lengths([dice.uniform(0.7, 1.5), 0.45 * self.width, dice.choice([0, 1])])
            keys = {"shape": "funnel"} | dict(zip(["bottom_radius", "top_radius", "length"], radii))
        elif kind == "terrain" and not self.only_spheres:
            keys = terrain(dice, 0.5 * self.width, self.folder)
            keys |= dice.some(0.3, surface_velocity=dice.vector(dice.speed))
        else:
            return
        self.add_wall("tool", [0, 0, 3.2], keys | self.lifetime())

    def lifetime(self) -> Table:
        start, end = sorted([self.moment(), self.moment()])
        return self.dice.some(0.15, until=end + self.step, **{"from": start})

    def add_named_bodies(self) -> None:
        dice = self.dice
        places = list(itertools.product([-1.2, 1.2], [-1.2, 1.2], [6]))
        bodies = []
        for index, place in enumerate(dice.sample(places, dice.randint(2 * self.exact, 4))):
            body = {"name": f"part{index}", "fixed": False, "position": dice.point(place)} | self.material()
            body |= self.shape(dice.uniform(0.4, 0.9)) | {"orientation": dice.orientation()}
            body |= dice.some(0.5, track=True, velocity=dice.vector(2 * dice.speed))
            body |= dice.some(0.5, angular_velocity=dice.vector(3 / dice.time))
            body |= dice.some(0.2, mass=dice.spread(0.2, 30) * dice.mass)
            if "mass" in body and not self.only_spheres:
                moments = [dice.uniform(0.1, 0.2) * body["mass"] * dice.length**2 for _ in "xyz"]
                body |= dice.some(0.5, inertia=moments)
            bodies.append(body)
        joined = dice.randint(0, len(bodies) if self.exact or self.method != "apgd" else 0)
        for body in bodies[joined:]:
            body |= self.lifetime()
        for body in bodies[:joined]:
            body |= dice.some(0.1, until=self.moment())
        for body in bodies[joined:]:
            others = [other["name"] for other in bodies if other is not body]
            body |= dice.some(0.2, ignores=others)
        grounds = ["world"] + [wall["name"] for wall in self.scene["body"] if wall["name"] == "tube"]
        self.scene["body"] += bodies
        add_mechanisms(dice, self.scene, bodies[:joined], grounds)

    def add_beam(self) -> None:
        """It has no end along x, and the pour lands on it."""
        dice = self.dice
        if self.scene["domain"]["periodic"] == ["x", "y"] and self.method != "apgd" and not self.only_spheres:
            size = dice.lengths([dice.uniform(1.3, 3) * self.width, 0.3, 0.3])
            beam = {"name": "beam", "fixed": False, "shape": "box", "size": size, "spans": ["x", "y"]}
            self.scene["body"].append(beam | {"position": dice.point([0, 0, 7.2])} | self.material())
            self.scene["joint"].append({"type": "prismatic", "bodies": ["world", "beam"], "axis": [3, 1, 0]})

    def grain(self) -> Table:
        """At most 0.6 in bounding radius."""
        dice = self.dice
        keys = self.shape(0.5)
        unit = keys.pop("radius") if keys["shape"] == "sphere" else keys.get("scale", 1)
        small, large = dice.uniform(0.4, 0.9) * unit, unit
        sizes = [large, [small, large], {"median": 0.7 * large, "sigma": 0.12}]
        sizes.append({"values": [small, large], "mass_fractions": [0.1, 0.9]})
        if keys["shape"] == "sphere":
            return keys | {"radius": dice.choice(sizes)}
        return keys | {"scale": dice.choice(sizes)} | dice.some(0.3, orientation=dice.orientation())

    def add_fill(self, name: str, count: int, keys: Table) -> None:
        dice = self.dice
        fill = {"name": name, "count": count} | self.grain() | self.material()
        fill |= dice.some(0.4, packing=dice.choice(["cubic", "hexagonal"]))
        self.scene["fill"].append(fill | {"velocity": [*dice.vector(dice.speed)[:2], -dice.speed]} | keys)

    def add_grains(self) -> None:
        dice = self.dice
        most = 3 if self.exact else 14
        bed = self.region(1, 5)
        for name in ["bed", "more"][: dice.randint(1, 2)]:
            self.add_fill(name, dice.randint(most // 2, most), {"region": bed})
        if dice.chance(0.6):
            rate = {"rate": dice.uniform(1, 5) * most / self.end} | dice.some(0.3, **{"from": self.moment()})
            self.add_fill("pour", dice.randint(1, 3 * most), {"region": self.region(7, 9.5, 0.8)} | rate)
            if dice.chance(0.3):
                pour = self.scene["fill"][-1]
                pour["mass_rate"] = 0.2 * dice.mass * pour.pop("rate")
        if not self.exact and dice.chance(0.3):
            self.add_import()

    def add_import(self) -> None:
        """A layer of spheres that overlap a little, as those of soft-contact codes do."""
        dice, side = self.dice, int(self.width - 0.5)
        rows = ["x,y,z,radius,type"]
        for i, j in itertools.product(range(side), repeat=2):
            place = dice.point([i - (side - 1) / 2, j - (side - 1) / 2, 0.5])
            rows.append(",".join(map(repr, [*place, dice.uniform(0.4, 0.505) * dice.length, 1 + i * j % 2])))
        (self.folder / "base.csv").write_text("\n".join(rows) + "\n")
        fixed = dice.some(0.6 * (not self.floor_shakes), fixed_types=dice.choice([[1], [2], [1, 2]]))
        self.scene["import"].append({"name": "base", "file": "base.csv"} | self.material() | fixed)

    def add_sink(self) -> None:
        dice = self.dice
        if dice.chance(0.5):
            sink = {"name": "drain", "region": self.region(0, dice.uniform(0.7, 2), dice.uniform(0.3, 1))}
            self.scene["sink"].append(sink | dice.some(0.7, recycle=self.scene["fill"][-1]["name"]))

    def add_probes(self) -> None:
        dice = self.dice
        bins = [dice.randint(1, 3), 1, dice.randint(2, 5)]
        probes: list[Table] = [
            {"type": "bulk", "region": self.region(0, 4)} | dice.some(0.5, bins=bins),
            {"type": "mixing", "fill": "bed", "region": self.region(0, 6), "bins": bins},
        ]
        for wall in self.scene["body"]:
            if wall["name"] in ("tool", "tube"):
                resolution = dice.some(0.3, resolution=2 * dice.length)
                probes.append({"type": "wall", "body": wall["name"]} | resolution)
        for probe in probes:
            probe |= dice.some(0.3, every=self.moment() + 0.3 * self.end, fill="bed")
        probes.append({"type": "flow", "position": dice.point([0, 0, 2]), "normal": dice.vector()})
        if self.scene["sink"]:
            probes.append({"type": "residence", "sink": "drain"})
        self.scene["probe"] = [probe for probe in probes if dice.chance(0.35)]


def spell(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {spell(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(spell, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps(value)


def as_toml(scene: Table) -> str:
    def keys_of(table: Table) -> str:
        return "".join(f"{key} = {spell(value)}\n" for key, value in table.items())

    tables = {key: value for key, value in scene.items() if isinstance(value, dict)}
    parts = [keys_of({key: value for key, value in scene.items() if key not in LISTS and key not in tables})]
    parts += [f"[{key}]\n{keys_of(table)}" for key, table in tables.items() if table]
    parts += [f"[[{key}]]\n{keys_of(entry)}" for key in LISTS for entry in scene[key]]
    return "\n".join(parts)
