"""Complete computer games. The engine rejects illegal orders, so finishing proves legality."""

import pickle
import subprocess
import sys
from dataclasses import replace
from importlib.resources import files
from itertools import takewhile

import pytest

from bot.selfplay.game import GameSetup, play_game
from scenarios.definition.match_config import AttackOrder
from scenarios.engine.match_engine import apply_order
from scenarios.files.library import load_built_in_scenarios, read_scenario
from scenarios.model.orders import Concede, Deploy, Fault, MoveMech, QueueMoves, SetFloor
from scenarios.model.state import DecisionKind
from scenarios.opponent import choose, plan_ahead
from tests.scenarios.built_in import BUILT_IN_CLASSIC_KEYS
from tests.scenarios.match_driver import WATCHERS, create_distant_mechs, create_spread_match

DUEL = """
format = 1
name = "Duel"
summary = "The last 'Mech standing wins."
board = [{ letter = "A", sheet = "broken-ridge" }]
sides = [
    { name = "Red", tag = "R", gunnery = 2, force = { most = 1, tons = 50 }, zone = { kind = "edge" } },
    { name = "Blue", tag = "B", gunnery = 2, bid_for = true, zone = { kind = "edge" } },
]
victory = [
    { winner = "Red", kind = "count", of = "Blue", counting = "surviving", fewer_than = 1 },
    { winner = "Blue", kind = "count", of = "Red", counting = "surviving", fewer_than = 1 },
]
"""  # noqa: E501


def play_until_turn(setup, turn, seed=1):
    return list(takewhile(lambda played: played.match.state.turn < turn, play_game(setup, seed)))


@pytest.mark.slow
@pytest.mark.parametrize("key", BUILT_IN_CLASSIC_KEYS)
def test_it_plays_a_built_in_scenario_to_a_victory_with_floors_and_queues(key):
    game = list(play_game(GameSetup(load_built_in_scenarios()[key]), 1))
    orders = [played.order for played in game]
    assert game[-1].match.state.result.condition is not None
    assert {SetFloor, QueueMoves} <= set(map(type, orders))
    assert Concede() not in orders
    assert not any(order.move.eject for order in orders if isinstance(order, MoveMech))


def test_it_fights_a_plain_duel_to_the_end():
    *_, last = play_game(GameSetup(read_scenario(DUEL)), 1)
    assert last.match.state.result.condition is not None


def test_it_declares_one_mech_at_a_time_in_book_order():
    config = replace(load_built_in_scenarios()["spread-out"], attack_order=AttackOrder.BOOK)
    game = play_until_turn(GameSetup(config, bid=100), 3)
    sizes = {
        len(played.order.volleys)
        for played in game
        if played.order.decision_kind is DecisionKind.FIRE
    }
    assert sizes == {1}


def test_it_spends_the_highest_bid_on_the_largest_force():
    game = play_game(GameSetup(load_built_in_scenarios()["shiny-beast"], bid=2500), 1)
    forces = (played.order.placements for played in game if isinstance(played.order, Deploy))
    assert (len(next(forces)), len(next(forces))) == (1, 25)


def test_it_fields_no_more_than_its_zone_holds():
    text = files("scenarios").joinpath("data/shiny-beast.toml").read_text("utf-8")
    config = read_scenario(text.replace('"E1501", within = 5', '"E1601", within = 1'))
    assert len(play_until_turn(GameSetup(config, bid=900), 2)[-1].match.state.mechs) == 1 + 4


def test_a_pickled_view_gets_the_same_orders_and_they_pickle_too():
    for played in play_until_turn(GameSetup(load_built_in_scenarios()["spread-out"], bid=60), 2):
        view = played.match.get_view(played.match.get_view().pending_decisions[0].seat)
        order = choose(pickle.loads(pickle.dumps(view)), "seed")
        assert pickle.loads(pickle.dumps(order)) == choose(view, "seed")


def test_the_watchers_play_the_same_whatever_the_secret_faults_are():
    orders = []
    for turn in (1, 50):
        driver = create_spread_match(*create_distant_mechs(), faults=(("W1", turn), ("W2", turn)))
        assert (
            driver.match.get_view(1 - WATCHERS).list_own_sealed(DecisionKind.FAULTS, Fault)[0].turn
            == turn
        )
        move = choose(driver.match.get_view(WATCHERS), "seed")
        after = apply_order(driver.match, WATCHERS, move).match
        orders.append((move, plan_ahead(after.get_view(WATCHERS), "seed")))
    assert orders[0] == orders[1]


def test_it_never_loads_the_modules_that_hold_secrets():
    code = "import sys, scenarios.opponent; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "scenarios.model.view" in loaded.split()
    assert not {
        "scenarios.model.match",
        "scenarios.engine.match_context",
        "scenarios.engine.match_engine",
    } & set(loaded.split())
