"""Factories for 'Mechs with Standard equipment."""

from dataclasses import replace

from rules.attacks.weapon_plan import Shot, Volley
from rules.design import Part
from rules.files.design_toml import read_design
from rules.hexes import Facing
from rules.mech import Mech
from tests.rules.helpers import to_hex


def make_fitted_mech(tag, label, facing="N", state=None, **table):
    """Build a 100-ton 3/5 'Mech. Uppercase keys of `table` give its gear by location."""
    gear = {key: table.pop(key) for key in list(table) if key.isupper()}
    defaults = {"tons": 100, "walk": 3, "heat_sinks": 10, "armor": [9, *[20] * 7, 10, 10, 10]}
    design = read_design("Testbed T-1", defaults | table | {"gear": gear})
    built = Mech.from_design(
        tag, design, int(not tag.startswith("A")), to_hex(label), Facing[facing]
    )
    return replace(built, **state or {})


def make_volley(*weapons, tag="A", target="B", **shot_options):
    return Volley(tag, tuple(Shot(index, target, **shot_options) for index in weapons))


def replace_gear(unit, **changes):
    return replace(unit, gear=replace(unit.gear, **changes))


def get_slot_die(unit, location, part=Part.WEAPON):
    """Return the die face that selects the first `part` slot in an undamaged `location`."""
    design = unit.design
    hittable = [slot for slot in design.slots[location] if slot and design.can_be_hit(slot)]
    return 1 + [slot.part for slot in hittable].index(part)
