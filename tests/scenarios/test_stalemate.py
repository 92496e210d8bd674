"""A match ends in a stalemate draw if and only if neither side can win."""

from dataclasses import replace

import pytest

from bot.selfplay.game import GameSetup, create_report, play_game
from rules.design import Part
from scenarios.engine.stalemate import is_stalemate
from scenarios.files.library import load_built_in_scenarios, read_scenario
from scenarios.model.state import Ruling
from tests.scenarios.built_in import BUILT_IN_CLASSIC_KEYS
from tests.scenarios.match_driver import (
    create_beast_match,
    create_distant_mechs,
    create_spread_match,
    create_unit,
)

# The Sentries lose only by spreading out, so nobody can win once they are dead.
POINTLESS = """
format = 1
name = "Pointless"
summary = "The Giants can destroy their only way to win."
board = [{ letter = "A", sheet = "broken-ridge" }]
[[sides]]
name = "Giants"
tag = "G"
gunnery = 0
force = { designs = ["Atlas AS7-D"], most = 2, tons = 200 }
zone = { kind = "near", hex = "A0809", within = 1 }
[[sides]]
name = "Sentries"
tag = "S"
bid_for = true
zone = { kind = "edge" }
[[victory]]
winner = "Giants"
kind = "range"
of = "Sentries"
counting = "intact"
at_least = 22
[[victory]]
winner = "Sentries"
kind = "count"
of = "Giants"
counting = "intact"
fewer_than = 1
"""


def test_a_game_ends_as_a_draw_when_the_last_way_to_win_is_gone():
    game = list(play_game(GameSetup(read_scenario(POINTLESS), bid=40), seed=2))
    state = game[-1].match.state
    assert (state.result.winner, state.result.ruling) == (None, Ruling.STALEMATE)
    assert create_report(2, game).is_draw


def disable_mech(mech):
    design = replace(mech.design, weapons=())
    return replace(mech, design=design, crits=mech.design.get_slots(Part.HIP))


def test_spread_out_is_drawn_only_if_nobody_can_move_or_shoot_and_no_fault_is_to_come():
    driver = create_spread_match(*create_distant_mechs())
    driver.set_mechs(*(disable_mech(driver[tag]) for tag in ("W1", "W2", "H1")))
    assert not is_stalemate(driver.match.get_view())
    spent = replace(driver.match.get_view(), state=replace(driver.state, seals=()))
    assert is_stalemate(spent)
    for able in create_distant_mechs():
        mechs = tuple(able if mech.tag == able.tag else mech for mech in spent.state.mechs)
        assert not is_stalemate(replace(spent, state=replace(spent.state, mechs=mechs)))


def test_the_beast_can_always_win_by_possession():
    driver = create_beast_match(create_unit("A1", "2508"), create_unit("A2", "2708"))
    driver.set_mechs(*(disable_mech(driver[tag]) for tag in ("B1", "A1", "A2")))
    assert not is_stalemate(driver.match.get_view())


@pytest.mark.parametrize("key", BUILT_IN_CLASSIC_KEYS)
def test_computer_play_of_a_built_in_scenario_ends_with_a_winner(key):
    *_, last = play_game(GameSetup(load_built_in_scenarios()[key], bid=100), seed=1)
    assert last.match.state.result.winner is not None
