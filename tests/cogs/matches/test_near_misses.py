"""Suggestions for an unknown design or weapon name."""

import pytest

from cogs.arguments.parsing import parse_weapons, resolve_design_name
from rules.errors import ParseError
from rules.files.design_toml import load_standard_designs
from rules.hexes import Facing, Hex
from rules.mech import Mech


def get_error_message(text):
    with pytest.raises(ParseError) as error_info:
        resolve_design_name(text, load_standard_designs())
    return str(error_info.value)


@pytest.mark.parametrize("text", ["Orion", "Mad Cat", "Timber Wolf", "King Crab", "Raven", "Thor"])
def test_another_mech_is_not_taken_for_a_typo(text):
    assert "Did you mean" not in get_error_message(text)


@pytest.mark.parametrize(
    ("text", "expected_name"),
    [
        ("centrion", "Centurion"),
        ("hunch", "Hunchback"),
        ("altas", "Atlas"),
        ("wrahammer", "Warhammer"),
        ("Atlas AS7-K", "Atlas"),
        ("the marauder", "Marauder"),
    ],
)
def test_a_typo_a_part_or_another_model_is_suggested(text, expected_name):
    assert f"Did you mean {expected_name}" in get_error_message(text)


async def test_the_sheet_of_an_unknown_design_says_how_to_add_it(server):
    reply = await server.alice.run_command("sheet", name="Ostroc")
    assert "/designs add" in reply
    assert "Centurion" not in reply


def test_a_rear_weapon_can_be_named_apart_from_the_front_one():
    mech = Mech.from_design(
        "A1", load_standard_designs()["Centurion CN9-A"], 0, Hex(1, 1), Facing.N
    )
    weapon_indexes = parse_weapons("ml", mech)
    (rear,) = [index for index in weapon_indexes if mech.design.weapons[index].rear]
    assert len(weapon_indexes) == 2
    for text in ("rear ml", "Medium Laser (rear)", "ml rear", "Medium Laser (CT, rear)"):
        assert parse_weapons(text, mech) == [rear]
    assert parse_weapons("front ml", mech) == [index for index in weapon_indexes if index != rear]
    with pytest.raises(ParseError, match="Did you mean LRM 10"):
        parse_weapons("rear lrm 10", mech)
