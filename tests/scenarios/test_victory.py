from dataclasses import replace

import pytest

from rules.mech import Fate
from scenarios.model.events import MatchEnded
from scenarios.model.orders import Bid, Concede
from scenarios.model.state import DecisionKind, Phase, Result
from tests.rules.helpers import destroy_locations, to_hex
from tests.scenarios.match_driver import (
    ATTACKERS,
    BEAST,
    HUNTERS,
    SEED,
    WATCHERS,
    MatchDriver,
    create_config,
    create_distant_mechs,
    create_move_order,
    create_possessed_match,
    create_spread_match,
    create_unit,
)

DAMAGE_FUNCTIONS = {
    "destroyed": lambda mech: replace(mech, fate=Fate.ENGINE),
    "legless": lambda mech: replace(destroy_locations(mech, "LL", "RL"), prone=True),
    "one-legged": lambda mech: replace(destroy_locations(mech, "LL"), prone=True),
    "shut down": lambda mech: replace(mech, shut_down=True, heat=99, ammo=(0,) * len(mech.ammo)),
    "unconscious": lambda mech: replace(
        mech, unconscious=True, pilot_hits=1, activity=replace(mech.activity, knocked_out=True)
    ),
}


def play_turn_for_winner(driver, **damage_by_tag):
    """Apply `damage_by_tag`, finish the turn, and return the winning team or None."""
    driver.set_mechs(
        *(DAMAGE_FUNCTIONS[damage](driver[tag]) for tag, damage in damage_by_tag.items())
    )
    turn = driver.state.turn
    # recompute decisions, so that no destroyed 'Mech must move
    driver.rewind_match(driver.match, 0)
    result = driver.play_defaults_until(lambda: driver.state.turn > turn).state.result
    return result and result.winner


def create_hunt_match(attacker_count: int = 2):
    return create_possessed_match(
        *(create_unit(f"A{n}", f"28{2 * n:02}") for n in range(1, attacker_count + 1))
    )


@pytest.mark.parametrize("damage", ["destroyed", "legless", "shut down"])
def test_the_attackers_win_if_the_beast_is_not_active(damage):
    assert play_turn_for_winner(create_hunt_match(), B1=damage) == ATTACKERS


@pytest.mark.parametrize("damage", ["destroyed", "legless", "shut down"])
@pytest.mark.parametrize("tag", ["A1", "A2"], ids=["possessed", "free"])
def test_the_beast_wins_against_fewer_than_two_active_attackers(damage, tag):
    assert play_turn_for_winner(create_hunt_match(), **{tag: damage}) == BEAST
    assert play_turn_for_winner(create_hunt_match(3), **{tag: damage}) is None


@pytest.mark.parametrize("damage", ["one-legged", "unconscious"])
def test_a_mech_with_one_leg_or_an_unconscious_pilot_is_active(damage):
    assert play_turn_for_winner(create_hunt_match(), B1=damage, A2=damage) is None


@pytest.mark.parametrize("lost", [["A1"], ["A1", "A2"]])
def test_the_attackers_win_when_both_sides_fail_in_one_turn(lost):
    assert (
        play_turn_for_winner(
            create_hunt_match(), B1="destroyed", **dict.fromkeys(lost, "destroyed")
        )
        == ATTACKERS
    )


def test_a_beast_that_restarts_in_the_heat_phase_has_not_lost():
    driver = create_hunt_match()
    driver.update_mech("B1", shut_down=True)
    assert play_turn_for_winner(driver) is None


def test_victory_waits_for_the_end_of_the_turn_and_then_ends_the_match():
    driver = create_hunt_match()
    driver.submit_order(create_move_order("B1", eject=True))
    assert (driver.state.result, driver.state.phase) == (None, Phase.MOVEMENT)
    driver.end_turn()
    assert (driver.state.turn, driver.state.phase, driver.pending_decisions) == (1, Phase.OVER, [])
    assert driver.list_events(MatchEnded) == [MatchEnded(Result(ATTACKERS, 0), SEED)]
    assert "over" in driver.get_rejection_reason(create_move_order("A2"), ATTACKERS)


def create_match_with_range(far_hex: str):
    """Return a match with three Watchers, the farthest apart in 0208 and `far_hex`."""
    return create_spread_match(
        create_unit("W1", "0208"),
        create_unit("W2", "1408"),
        create_unit("W3", far_hex),
        create_unit("H1", "1501"),
    )


@pytest.mark.parametrize(("to", "distance", "won"), [("2608", 24, None), ("2708", 25, WATCHERS)])
def test_the_watchers_win_when_any_two_are_25_apart(to, distance, won):
    assert to_hex("0208").get_range_to(to_hex(to)) == distance
    assert play_turn_for_winner(create_match_with_range(to)) == won


def test_being_25_apart_in_the_middle_of_a_turn_is_not_enough():
    driver = create_match_with_range("2708")
    driver.submit_order(create_move_order("W1"))
    driver.play_until(DecisionKind.MOVE, WATCHERS).submit_order(create_move_order("W3", "LF"))
    assert play_turn_for_winner(driver) is None


@pytest.mark.parametrize("damage", ["destroyed", "legless"])
def test_only_intact_watchers_count_for_range(damage):
    assert play_turn_for_winner(create_match_with_range("2708"), W3=damage) is None


@pytest.mark.parametrize("damage", ["shut down", "one-legged", "unconscious"])
def test_a_watcher_that_is_shut_down_lame_or_unconscious_is_intact(damage):
    assert play_turn_for_winner(create_match_with_range("2708"), W3=damage) == WATCHERS
    assert play_turn_for_winner(create_spread_match(*create_distant_mechs()), W2=damage) is None


@pytest.mark.parametrize("damage", ["destroyed", "legless"])
def test_the_hunters_win_against_fewer_than_two_intact_watchers(damage):
    assert play_turn_for_winner(create_spread_match(*create_distant_mechs()), W2=damage) == HUNTERS


def test_the_hunters_win_when_both_sides_fail_in_one_turn():
    assert (
        play_turn_for_winner(
            create_spread_match(*create_distant_mechs()), W2="destroyed", H1="destroyed"
        )
        == HUNTERS
    )


def test_with_every_hunter_gone_the_watchers_play_on_alone():
    driver, asked = create_spread_match(*create_distant_mechs()), set()
    assert play_turn_for_winner(driver, H1="destroyed") is None
    driver.play_defaults_until(
        lambda: asked.update(driver.pending_decisions) or driver.state.turn == 4
    )
    assert asked == {(WATCHERS, DecisionKind.MOVE)}


def test_there_is_no_turn_limit():
    driver = create_spread_match(*create_distant_mechs())
    driver.match = replace(driver.match, state=replace(driver.state, turn=999))
    assert (play_turn_for_winner(driver), driver.state.turn) == (None, 1000)


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    "start",
    [lambda: MatchDriver(create_config("spread-out")), create_hunt_match],
    ids=["ready", "play"],
)
def test_either_player_may_concede_at_any_time(start, seat):
    driver = start()
    driver.submit_order(Concede(), seat)
    assert (driver.state.result, driver.pending_decisions) == (Result(1 - seat, None), [])
    for order in (Concede(), Bid(200)):
        assert "This match is over" in driver.get_rejection_reason(order, 1 - seat)
