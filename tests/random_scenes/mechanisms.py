"""Random joints, springs and loads. The joints form trees, so they never contradict each other."""

import math

from dice import Dice, Table

JOINTS = ["spherical", "revolute", "prismatic", "cylindrical", "universal", "fixed", "distance"]


def add_mechanisms(dice: Dice, scene: Table, links: list[Table], grounds: list[str]) -> None:
    """`links` are moving bodies that appear together, and `grounds` name what they may be fastened to."""
    for index, link in enumerate(links):
        other = dice.choice([None, *links[:index], *links[:index]])
        bodies = [other["name"] if other else dice.choice(grounds), link["name"]]
        far = other["position"] if other else near(dice, link["position"], 1)
        ends = [far, near(dice, link["position"], 0.2)]
        if dice.chance(0.8):
            collide = dice.some(0 if "world" in bodies else 0.2, collide=True)
            scene["joint"].append({"bodies": bodies} | collide | joint(dice, ends))
        if dice.chance(0.3):
            stiffness = dice.spread(0.1, 1e5) * dice.force / dice.length
            spring = {"bodies": bodies, "anchors": ends, "stiffness": stiffness}
            damping = dice.spread(0.01, 100) * dice.force / dice.speed
            rest_length = math.dist(*ends) + dice.uniform(0, 1) * dice.force / stiffness
            scene["spring"].append(spring | dice.some(0.5, damping=damping, rest_length=rest_length))
        if dice.chance(0.3):
            force = [dice.signal(0.3 * dice.force) for _ in range(3)]
            torque = [dice.signal(0.02 * dice.torque) for _ in range(3)]
            scene["load"].append({"body": link["name"], "force": force} | dice.some(0.5, torque=torque))


def near(dice: Dice, point: list[float], distance: float) -> list[float]:
    return [value + shift for value, shift in zip(point, dice.vector(distance * dice.length))]


def joint(dice: Dice, ends: list[list[float]]) -> Table:
    kind = dice.choice(JOINTS)
    keys: Table = {"type": kind}
    if kind == "distance":
        keys["anchors"] = ends
    else:
        keys["anchor"] = [(first + second) / 2 for first, second in zip(*ends)]
    if kind in ("spherical", "fixed"):
        return keys
    x, y, z = dice.choice([[1, 0, 0], [0, 1, 0], dice.vector()])
    if kind != "distance":
        keys["axis"] = [x, y, z]
    if kind == "universal":
        keys["second_axis"] = [-y, x, 0]
    unit, effort = (1, dice.torque) if kind in ("revolute", "universal") else (dice.length, dice.force)
    start = math.dist(*ends) if kind == "distance" else 0
    if dice.chance(0.5):
        lowest = start * 0.5 or dice.choice([0, -0.5 * unit, -math.inf])
        keys["limits"] = [lowest, start + dice.uniform(0, 1) * unit]
    if dice.chance(0.4):
        goal = {"position": f"{start!r} + {dice.wave(0.3 * (start or unit))}"}
        speed = {"speed": dice.signal(0.1 * start / dice.time or unit / dice.time)}
        keys["motor"] = dice.choice([goal, speed]) | {"max_effort": dice.spread(0.1, 30) * effort}
    if kind != "distance" or "limits" in keys:
        keys |= dice.some(0.3, friction=dice.spread(0.01, 1) * effort)
    return keys
