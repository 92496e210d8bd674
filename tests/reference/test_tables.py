"""Every value in the reference's tables.json."""

import json

import pytest

from rules import heat_scale
from rules.attacks.to_hit import ATTACKER_MOVEMENT, compute_movement_modifier
from rules.design import get_structure_points
from rules.locations import (
    Direction,
    HitTable,
    get_armor_face,
    get_hit_location,
    is_through_armor_critical,
)
from rules.mech import Mode
from rules.moves.points import get_movement_heat
from rules.weapons import WEAPONS, get_cluster_hits
from tests.reference.cases import read_reference_file


def describe_hit(table, side, roll):
    location = get_hit_location(HitTable(table), Direction(side), int(roll))
    flags = {
        "rear": get_armor_face(location, side == "rear") != location,
        "critical": is_through_armor_critical(HitTable(table), int(roll)),
    }
    return {"location": location} | {name: True for name in flags if flags[name]}


def get_heat_effect(heat, name):
    return {
        "walk_mp_lost": heat_scale.get_walk_penalty,
        "to_hit": heat_scale.get_to_hit_penalty,
        "shutdown_avoid": heat_scale.get_shutdown_target,
        "ammo_explosion_avoid": heat_scale.get_explosion_target,
        "pilot_hits_without_life_support": heat_scale.get_pilot_heat_hits,
    }[name](int(heat))


def get_weapon_stat(name, stat):
    weapon = WEAPONS[name]
    brackets = dict(zip(("short", "medium", "long"), weapon.ranges, strict=True))
    if stat in ("missiles", "shots_per_ton"):
        return getattr(weapon, stat) or None
    return brackets[stat] if stat in brackets else getattr(weapon, stat)


# Each function takes the key path of a value in its table.
LOOKUPS = {
    "hit_location": describe_hit,
    "cluster": lambda size, roll: get_cluster_hits(int(size), int(roll)),
    "heat_scale": get_heat_effect,
    "weapons": get_weapon_stat,
    "internal_structure": lambda tons, location: get_structure_points(int(tons))[location],
    "attacker_movement_modifier": lambda mode: ATTACKER_MOVEMENT[Mode(mode)],
    "target_movement_modifier": lambda hexes: compute_movement_modifier(int(hexes)),
    "movement_heat": lambda mode, hexes=0: get_movement_heat(Mode(mode), int(hexes)),
}


def iter_leaves(table, keys=()):
    if isinstance(table, dict) and "location" not in table:
        for key, inner in table.items():
            yield from iter_leaves(inner, (*keys, key))
    else:
        yield keys, table


@pytest.fixture
def tables():
    return json.loads(read_reference_file("tables.json"))


def test_no_table_goes_unchecked(tables):
    assert tables.keys() == LOOKUPS.keys()


@pytest.mark.parametrize("name", LOOKUPS)
def test_table_agrees(tables, name):
    expected = dict(iter_leaves(tables[name]))
    assert expected
    assert {keys: LOOKUPS[name](*keys) for keys in expected} == expected
