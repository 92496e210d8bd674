from dataclasses import replace

import pytest

from rules.events import HeatSettled
from rules.mech import Fate
from scenarios.model.events import FaultRevealed, PhaseBegan, SecretOpened, SecretSealed
from scenarios.model.orders import ChooseFaults, Concede, Fault
from scenarios.model.state import DecisionKind, Phase
from tests.rules.helpers import replace_activity
from tests.scenarios.match_driver import (
    HUNTERS,
    WATCHERS,
    create_distant_mechs,
    create_match_before_faults,
    create_spread_match,
    create_unit,
)


def create_faults_order(*faults) -> ChooseFaults:
    return ChooseFaults(tuple(Fault(*fault) for fault in faults))


def list_heat_gains(driver, tag: str) -> list[int]:
    return [event.gained for event in driver.list_events(HeatSettled) if event.mech == tag]


@pytest.mark.parametrize("tags", ["W1", "W1 W1", "W1 H1", "W1 W9", "W1 W2 W3"])
def test_the_hunters_pick_two_different_watchers(tags):
    driver = create_match_before_faults(*create_distant_mechs(), create_unit("W3", "0608"))
    assert driver.get_rejection_reason(
        create_faults_order(*((tag, 1) for tag in tags.split()))
    ) == ("Pick 2 different 'Mechs from W1, W2, W3, and a turn for each.")


def test_turns_count_from_one():
    assert "1 or later" in create_match_before_faults(*create_distant_mechs()).get_rejection_reason(
        create_faults_order(("W1", 1), ("W2", 0))
    )


def test_both_faults_may_be_on_one_turn():
    driver = create_spread_match(*create_distant_mechs(), faults=[("W2", 1), ("W1", 1)]).end_turn()
    assert driver.list_events(FaultRevealed) == [
        FaultRevealed("W1", 1, 15),
        FaultRevealed("W2", 1, 15),
    ]


def test_a_fault_is_revealed_as_the_heat_phase_of_its_turn_starts():
    driver = create_spread_match(*create_distant_mechs(), faults=[("W1", 2), ("W2", 9)]).end_turn()
    assert driver.list_events((SecretOpened, FaultRevealed)) == []
    events = driver.end_turn().events
    opened, revealed = events[events.index(PhaseBegan(2, Phase.HEAT)) + 1 :][:2]
    assert opened.secret.text == '{"mech":"W1","turn":2,"type":"Fault"}'
    assert revealed == FaultRevealed("W1", 2, 15)


def test_a_fault_adds_15_heat_once_before_any_is_shed():
    driver = (
        create_spread_match(*create_distant_mechs(), faults=[("W1", 2), ("W2", 3)])
        .end_turn()
        .end_turn()
    )
    assert driver["W1"].heat == 15 - driver["W1"].design.heat_sinks
    driver.end_turn().end_turn()
    assert (list_heat_gains(driver, "W1"), list_heat_gains(driver, "W2")) == (
        [0, 15, 0, 0],
        [0, 0, 15, 0],
    )


def test_a_fault_is_outside_the_cap_on_heat_from_flamers():
    driver = create_spread_match(*create_distant_mechs(), faults=[("W1", 1), ("W2", 9)])
    driver.set_mechs(replace_activity(driver["W1"], flamer_heat=18))
    assert list_heat_gains(driver.end_turn(), "W1") == [30]


def test_a_fault_on_a_destroyed_mech_is_revealed_on_its_turn_and_does_nothing():
    wreck = create_unit("W3", "0608", fate=Fate.ENGINE)
    driver = create_spread_match(
        *create_distant_mechs(), wreck, faults=[("W3", 2), ("W2", 9)]
    ).end_turn()
    assert driver.list_events(FaultRevealed) == []
    assert driver.end_turn().list_events(FaultRevealed) == [FaultRevealed("W3", 2, 0)]
    assert driver["W3"] == wreck


def test_a_fault_that_never_came_is_revealed_when_the_match_ends():
    driver = create_spread_match(*create_distant_mechs(), faults=[("W1", 1), ("W2", 9)]).end_turn()
    driver.submit_order(Concede(), WATCHERS)
    assert driver.list_events(FaultRevealed) == [
        FaultRevealed("W1", 1, 15),
        FaultRevealed("W2", 9, 0),
    ]


def test_the_hunters_see_their_own_faults_and_nobody_else_does():
    match = create_spread_match(*create_distant_mechs(), faults=[("W1", 3), ("W2", 4)]).match
    assert set(match.get_view(HUNTERS).list_own_sealed(DecisionKind.FAULTS, Fault)) == {
        Fault("W1", 3),
        Fault("W2", 4),
    }
    assert match.get_view(WATCHERS).secrets == match.get_view().secrets == ()
    assert "Fault" not in repr(match.private_state)


def get_opponent_visible_data(driver):
    """Return the Watchers' and a spectator's views and the events, without hashes or salts."""
    state = replace(
        driver.state,
        seals=tuple(replace(commitment, digest="") for commitment in driver.state.seals),
    )
    views = [replace(driver.match.get_view(seat), state=state) for seat in (WATCHERS, None)]
    events = [
        replace(event.seal, digest="")
        if isinstance(event, SecretSealed)
        else replace(event.secret, salt="")
        if isinstance(event, SecretOpened)
        else event
        for event in driver.events
    ]
    return views, events


def test_nothing_that_others_see_depends_on_a_fault_even_once_the_other_is_revealed():
    mechs = (*create_distant_mechs(), create_unit("W3", "0608"))
    one = create_spread_match(*mechs, faults=[("W1", 1), ("W2", 3)], scripted_dice=False)
    other = create_spread_match(*mechs, faults=[("W3", 7), ("W1", 1)], scripted_dice=False)
    for _ in range(2):
        assert get_opponent_visible_data(one) == get_opponent_visible_data(other)
        one.end_turn()
        other.end_turn()
    assert one.state.cooling_faults.revealed_tags == ("W1",)
    assert get_opponent_visible_data(one) == get_opponent_visible_data(other)
    assert get_opponent_visible_data(one.end_turn()) != get_opponent_visible_data(other.end_turn())


def test_the_order_of_the_hashes_says_nothing_of_the_faults():
    for turn in range(1, 9):
        posted = create_spread_match(
            *create_distant_mechs(), faults=[("W1", turn), ("W2", 5)]
        ).list_events(SecretSealed)
        assert posted[0].seal.digest < posted[1].seal.digest
