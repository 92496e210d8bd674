"""The design reader and the construction rules."""

from dataclasses import replace

import pytest

from rules.construction import compute_weight, list_violations
from rules.errors import InvalidDataError
from rules.files.design_toml import load_standard_designs, read_design
from rules.locations import Location

# 50 tons, of which its parts weigh 23.5.
BASE_TABLE = {
    "tons": 50,
    "walk": 4,
    "heat_sinks": 10,
    "armor": [8, 10, 10, 10, 10, 10, 10, 10, 1, 0, 1],
    "gear": {"LL": ["Heat Sink", "Heat Sink"]},
}


def make_design(gear=None, **changes):
    return read_design(
        "Test T-1", BASE_TABLE | changes | {"gear": BASE_TABLE["gear"] | (gear or {})}
    )


def test_a_design_may_be_underweight():
    assert compute_weight(make_design()) == 23.5


def test_half_a_ton_of_machine_gun_ammo_is_a_hundred_shots():
    design = make_design({"LT": ["Machine Gun (rear)", "Machine Gun ammo (half)"]})
    assert (design.ammo[0].shots, design.weapons[0].rear, compute_weight(design)) == (
        100,
        True,
        24.5,
    )


@pytest.mark.parametrize(
    ("name", "tons"), [("Hatchetman HCT-3F", 45), ("Catapult CPLT-C1", 65), ("Atlas AS7-D", 100)]
)
def test_a_standard_design_weighs_its_tonnage(name, tons):
    assert compute_weight(load_standard_designs()[name]) == tons


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"tons": 52}, "steps of 5"),
        ({"tons": 10**30, "gear": {"RA": ["Hatchet"]}}, "20 to 100"),
        ({"walk": 9}, "from 1 to 400"),
        ({"walk": 0}, "from 1 to 400"),
        ({"walk": 8}, "more than 50"),
        ({"heat_sinks": 9}, "at least 10"),
        ({"heat_sinks": 11}, "3 need slots"),
        ({"armor": [10] + [0] * 10}, "head takes 0 to 9 armor, not 10"),
        ({"armor": [0, 30, *[0] * 6, 3, 0, 0]}, "center torso takes 0 to 32 armor, not 33"),
        ({"armor": [0, 30, *[0] * 6, -3, 0, 0]}, "not -3"),
        ({"gear": {"LT": ["Jump Jet"] * 5}}, "no more than Walk"),
        ({"gear": {"LA": ["Jump Jet"]}}, "torsos and legs"),
        ({"gear": {"LT": ["Hatchet"]}}, "a hatchet needs an arm"),
        ({"gear": {"RA": ["Hatchet"]}, "arm_actuators": [4, 3]}, "a hatchet needs an arm"),
        ({"gear": {"LA": ["Medium Laser (rear)"]}}, "cannot face the rear"),
        ({"gear": {"LT": ["SRM 2"]}}, "SRM 2 has no ammo"),
        ({"gear": {"LT": ["SRM 2", "SRM 2 ammo (half)"]}}, "no bin of 25 shots"),
        ({"gear": {"LT": ["PPC ammo"]}}, "no bin"),
        ({"gear": {"HD": ["PPC"]}}, "no room for PPC in the head"),
        ({"gear": {"LT": ["Gauss Rifle"]}}, "'Gauss Rifle' is not Introductory"),
        ({"gear": {"LT": ["Machine Gun (half)"]}}, "is not Introductory"),
        ({"gear": {"XX": []}}, "gear.XX"),
        ({"armor": [1, 2]}, "armor: list at least 11"),
        ({"tons": "heavy"}, "tons: it must be a whole number"),
        ({"colour": "red"}, "colour: there is no such field here"),
    ],
)
def test_an_invalid_design_is_rejected_with_its_name_and_cause(changes, reason):
    with pytest.raises(InvalidDataError, match=r"^Test T-1: ") as raised:
        make_design(**changes)
    assert reason in str(raised.value)


def make_split_design(name, slot_count, destination):
    """A weapon in the right torso, with some of its slots moved to another location."""
    design = make_design({"RT": [name], "LT": [f"{name} ammo"]})
    slots = design.slots
    torso, spare = slots[Location.RT], slots[destination].index(None)
    other = (
        *slots[destination][:spare],
        *torso[:slot_count],
        *slots[destination][spare + slot_count :],
    )
    return replace(
        design,
        slots={**slots, Location.RT: (None,) * slot_count + torso[slot_count:], destination: other},
    )


def test_only_an_ac_20_may_be_split_and_only_with_the_next_location():
    assert list_violations(make_split_design("AC/20", 2, Location.RA)) == []
    for design in (
        make_split_design("AC/10", 2, Location.RA),
        make_split_design("AC/20", 2, Location.LA),
        make_split_design("AC/20", 2, Location.RL),
    ):
        assert "is split" in list_violations(design)[0]
