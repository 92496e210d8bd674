"""Spread out plays identically when it is written in the mission language."""

import pytest

from scenarios.engine import match_engine
from scenarios.files.library import load_built_in_scenarios, read_built_in_text, read_scenario
from scenarios.model.orders import ChooseFaults, MakeChoice, PlaceSmoke
from scenarios.model.state import Pick
from scenarios.opponent import Style, choose

MISSION_TOML = """
[markers.smoke]
look = "smoke"
height = 3

[choices]
smoke = { side = "Watchers", when = "own deployment", hexes = 3 }
fault = { side = "Hunters", mechs = 2, of = "Watchers", turn = [1, 100], secret = true }

[[rules]]
when = "movement"
markers = "smoke"
then = { move = "south", hexes = 2 }

[[rules]]
when = "heat"
mechs = "fault"
if.turn = "fault"
then = { reveal = "fault", heat = 15 }

[[victory]]
winner = "Watchers"
if = { widest = { side = "Watchers", is = "intact" }, at_least = 25 }

[[victory]]
winner = "Hunters"
if = { count = { side = "Watchers", is = "intact" }, less_than = 2 }
"""


def translate_order(order):
    if isinstance(order, PlaceSmoke):
        return MakeChoice(tuple(Pick("smoke", hex=hex) for hex in order.hexes))
    if isinstance(order, ChooseFaults):
        return MakeChoice(
            tuple(Pick("fault", fault.mech, number=fault.turn) for fault in order.faults)
        )
    return order


def get_position(match):
    state = match.state
    clouds = sorted((cloud.hex, cloud.height) for cloud in state.sight_blocks)
    return state.turn, state.phase, state.mechs, clouds, state.counters.dice, state.result


@pytest.mark.parametrize("seed", ["1", "2", "3"])
def test_the_same_choices_and_dice_give_the_same_game(seed):
    general = read_scenario(
        read_built_in_text("spread-out").partition("[[special]]")[0] + MISSION_TOML
    )
    assert not (general.scenario.special or general.scenario.conditions)
    old, new = (
        match_engine.create_match(config, seed)
        for config in (load_built_in_scenarios()["spread-out"], general)
    )
    while not old.state.result:
        seat = old.get_view().pending_decisions[0].seat
        order = choose(old.get_view(seat), seed, Style(bid=100))
        old = match_engine.apply_order(old, seat, order).match
        new = match_engine.apply_order(new, seat, translate_order(order)).match
        if new.state.result and all(mech.fate for mech in old.state.mechs if mech.side == 1):
            break  # in a mission, a side with no 'Mechs loses immediately
        assert get_position(new) == get_position(old)
