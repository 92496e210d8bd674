"""Scenario playability checks. BATCHALL_RANDOM_SCENARIOS sets the random scenario count."""

import os
import re
import tomllib
from functools import reduce
from operator import getitem
from random import Random

import pytest
import tomli_w

from rules.errors import InvalidDataError
from rules.files.sheet import read_sheet
from scenarios.files.library import read_built_in_text, read_scenario
from tests.scenarios.random_scenarios import (
    generate_mutated_config,
    play_at_random,
    play_by_computer,
)

SCENARIO_COUNT = int(os.environ.get("BATCHALL_RANDOM_SCENARIOS", "40"))
ONE_HEX = {"kind": "near", "hex": "W0909", "within": 0}
SEVEN_HEXES = ONE_HEX | {"within": 1}
SHEETS = {
    "tiny": lambda: read_sheet("Tiny\n" + ". .\n" * 4),
    # A wall that a Panther can jump, and an UrbanMech cannot.
    "walled": lambda: read_sheet("Walled\n" + (". " * 12 + ".4 " + ". " * 19 + "\n") * 17),
}
WALLED = {"board": [{"letter": "W", "sheet": "walled"}], "sides.0.zone": SEVEN_HEXES}
TINY = {"board": [{"letter": "W", "sheet": "tiny"}], "victory.0.at_least": 3}
RACE = {"kind": "range", "counting": "intact", "at_least": 25, "of": "Watchers"}


def load_modified_scenario(key, changes):
    data = tomllib.loads(read_built_in_text(key))
    for field_path, value in changes.items():
        *parent_keys, last_key = (
            int(part) if part.isdigit() else part for part in field_path.split(".")
        )
        reduce(getitem, parent_keys, data)[last_key] = value
    return read_scenario(tomli_w.dumps(data), SHEETS)


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [
        ({"sides.0.zone": ONE_HEX}, "sides.0.zone: it has no room for 2 'Mechs."),
        ({"sides.0.zone": {"kind": "edge"}, "sides.0.force.fewest": 4}, "4 'Mechs together"),
        ({"sides.1.zone": ONE_HEX}, "sides.1.zone: it may have no room for 1 'Mech once"),
        (
            {"sides.1.zone": SEVEN_HEXES, "sides.1.together": True, "sides.1.force": {"fewest": 3}},
            "no room for 3 'Mechs together once the Watchers have deployed",
        ),
        (
            {"sides.1.force": {"designs": ["Atlas AS7-D"], "fewest": 2, "repeats": False}},
            "sides.1.force.designs: too few",
        ),
        (TINY | {"special.0.clouds": 9}, "special.0.clouds: each needs a hex, and the board has 8"),
        ({"special.0.drift": 17}, "special.0.drift: the board has 17 rows"),
        ({"special.1.faults": 4, "sides.0.force.tons": 120}, "the Watchers field at most 3 'Mechs"),
        (
            {"special.0": {"kind": "possession", "side": "Watchers"}, "sides.1.force": {"most": 1}},
            "special.0.side: the Hunters field at most 1 'Mech",
        ),
        ({"victory.0.at_least": 33}, "victory.0.at_least: the longest range on this board is 32"),
        ({"victory.0.at_least": 2}, "victory.0.at_least: the Watchers can deploy that far apart"),
        ({"sides.0.together": False}, "victory.0.at_least: the Watchers can deploy that far apart"),
        (
            WALLED | {"sides.0.force.designs": ["UrbanMech UM-R60", "Awesome AWS-8Q"]},
            "victory.0.at_least: cliffs keep the Watchers within 22 hexes",
        ),
        ({"victory.0.of": "Hunters", "sides.1.force": {"most": 1}}, "a range needs two 'Mechs"),
        ({"victory.1.fewer_than": 5}, "victory.1.fewer_than: the Watchers field at most 4"),
        ({"victory.1.of": "Hunters"}, "victory.1.of: the Hunters could win just by ejecting"),
        ({"victory.0.winner": "Hunters"}, "victory: the Watchers have no way to win"),
        ({"victory.1": RACE | {"winner": "Hunters"}}, "victory.1: it can never win"),
        ({"victory.1": RACE | {"winner": "Hunters", "of": "Hunters"} | {"at_least": 1}}, "turn 1"),
        (
            {"victory.1": RACE | {"winner": "Hunters", "at_least": 9}},
            "Add a condition of kind count",
        ),
    ],
)
def test_a_scenario_that_cannot_be_deployed_or_won_is_refused_by_field(changes, expected_message):
    with pytest.raises(InvalidDataError, match=re.escape(expected_message)):
        load_modified_scenario("spread-out", changes)


@pytest.mark.parametrize(
    "changes",
    [
        {"victory.0.at_least": 32, "special.0.drift": 16, "victory.1.fewer_than": 4},
        {"sides.0.force.most": 8, "sides.0.force.tons": 500, "special.1.faults": 4},
        {"sides.0.zone": {"kind": "edge"}, "sides.0.force.fewest": 3},
        TINY | {"special.0.clouds": 8},
        WALLED,
    ],
)
def test_one_that_only_just_can_is_accepted_and_played(changes):
    assert (
        play_at_random(load_modified_scenario("spread-out", changes), Random(1), turns=0).state.turn
        == 1
    )


def test_whatever_is_accepted_can_be_played_by_chance_by_the_clock_and_by_the_computer():
    turns = []
    for seed in range(SCENARIO_COUNT):
        try:
            config = generate_mutated_config(rng := Random(seed))
        except InvalidDataError:
            continue
        turns.append(play_at_random(config, rng, turns=2).state.turn)
        turns.append(play_by_computer(config, seed, order_count=30).state.turn)
    assert len(turns) >= SCENARIO_COUNT / 10
    assert min(turns) >= 1
