from dataclasses import replace

import pytest

from rules.design import Part
from rules.events import Fell, Moved, StoodUp
from rules.mech import Blow
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.legality import OutOfTurnError
from scenarios.engine.match_engine import apply_order
from scenarios.model.events import PhaseBegan
from scenarios.model.orders import Concede, DeclareFire, DeclarePhysical
from scenarios.model.state import DecisionKind, Phase
from tests.rules.helpers import capture_rejection, destroy_locations, to_hex
from tests.scenarios.match_driver import (
    HUNTERS,
    WATCHERS,
    create_adjacent_mechs,
    create_distant_mechs,
    create_fire_order,
    create_move_order,
    create_physical_order,
    create_spread_match,
    create_unit,
)


def collect_turn_decisions(driver) -> list[tuple[int, DecisionKind]]:
    """Play the rest of the turn, and return the (seat, kind) of each decision in order."""
    decisions, turn = [], driver.state.turn
    driver.play_defaults_until(
        lambda: driver.state.turn > turn or decisions.append(driver.pending_decisions[0])
    )
    return decisions


def test_a_turn_runs_through_every_phase():
    phases = [
        event.phase
        for event in create_spread_match(*create_distant_mechs()).end_turn().list_events(PhaseBegan)
        if event.turn == 1
    ]
    assert phases == [
        *(Phase.START, Phase.INITIATIVE, Phase.MOVEMENT),
        *(Phase.WEAPONS, Phase.PHYSICAL, Phase.HEAT, Phase.END),
    ]


@pytest.mark.parametrize(("rolls", "order"), [((9, 4), "HHWHHHW"), ((4, 9), "WHHWHHH")])
def test_five_against_two_move_as_the_book_says(rolls, order):
    hunters = [create_unit(f"H{n}", f"30{2 * n:02}") for n in range(1, 6)]
    driver = create_spread_match(*create_distant_mechs()[:2], *hunters, rolls=rolls).end_turn()
    assert "".join(event.mech[0] for event in driver.list_events(Moved)) == order


def test_the_owner_picks_which_mech_moves_and_each_moves_once():
    driver = create_spread_match(*create_distant_mechs(), create_unit("H2", "3010"))
    assert "H1 Hunchback is not yours to command" in driver.get_rejection_reason(
        create_move_order("H1")
    )
    driver.submit_order(create_move_order("W2", "F"))
    driver.submit_order(create_move_order("H2"))
    assert driver.get_rejection_reason(create_move_order("W2", "F")) == (
        "W2 Hunchback has already moved this turn. You can give this order to: W1 Hunchback."
    )


def test_nobody_is_asked_to_attack_with_nothing_in_reach():
    assert {
        decision_kind
        for _, decision_kind in collect_turn_decisions(create_spread_match(*create_distant_mechs()))
    } == {DecisionKind.MOVE}


@pytest.mark.parametrize("book", [False, True])
def test_only_the_side_with_a_shot_is_asked_to_fire(book):
    driver = create_spread_match(
        *create_distant_mechs()[:2], create_unit("H1", "2008", "NW", "Archer"), book=book
    )
    assert [
        decision
        for decision in collect_turn_decisions(driver)
        if decision[1] is not DecisionKind.MOVE
    ] == [(HUNTERS, DecisionKind.FIRE)]


@pytest.mark.parametrize(
    "hunter",
    [
        create_unit("H1", "3008", shut_down=True),
        destroy_locations(create_unit("H1", "3008", prone=True), "LL", "RL"),
    ],
    ids=["immobile", "legless"],
)
def test_nobody_is_asked_to_move_a_mech_that_cannot(hunter):
    assert (
        collect_turn_decisions(create_spread_match(*create_distant_mechs()[:2], hunter))
        == [(WATCHERS, DecisionKind.MOVE)] * 2
    )


def test_an_immobile_mech_may_be_spent_as_a_pass():
    driver = create_spread_match(
        create_unit("W1", "0508", shut_down=True),
        *create_distant_mechs()[1:],
        create_unit("H2", "3010"),
    )
    driver.submit_order(create_move_order("W1"))
    assert driver.pending_decisions == [(HUNTERS, DecisionKind.MOVE)]


def test_a_twist_is_offered_to_a_mech_whose_only_attack_needs_one():
    blind = replace(
        create_unit("W1", "0508"),
        ammo=(0, 0),
        crits=create_unit("W1", "0508").design.get_slots(Part.SENSORS),
    )
    driver = create_spread_match(
        blind, create_unit("W2", "2015"), create_unit("H1", "0509", shut_down=True)
    )
    assert (WATCHERS, DecisionKind.FIRE) in collect_turn_decisions(driver)


def test_a_mech_that_could_pick_up_a_club_is_asked():
    assert (HUNTERS, DecisionKind.FIRE) in collect_turn_decisions(
        create_spread_match(*create_distant_mechs(), cells={"3008": "w"})
    )


def test_a_charger_declares_nothing_more_and_its_charge_is_resolved():
    driver = create_spread_match(
        create_unit("W1", "0508"),
        create_unit("W2", "2515"),
        create_unit("H1", "0504"),
        rolls=(9, 4),
    )
    driver.submit_order(create_move_order("H1"))
    driver.submit_order(create_move_order("W1", "FFF", ram="H1"))
    assert [
        decision_kind for seat, decision_kind in collect_turn_decisions(driver) if seat == WATCHERS
    ] == [DecisionKind.MOVE]
    assert (driver["W1"].hex, driver["H1"].hex) == (to_hex("0504"), to_hex("0503"))


def create_match_after_fall(**state):
    """Return a match in which W1 has fallen in water with MP remaining."""
    mover = create_unit("W1", "0508", "N", "Cicada", **state)
    driver = create_spread_match(
        mover, *create_distant_mechs()[1:], create_unit("H2", "3010"), cells={"0507": "~1"}
    )
    driver.submit_order(create_move_order("W1", "FF"), rolls=[2])
    return driver


def test_a_fall_in_mid_move_asks_the_mover_how_to_go_on():
    driver = create_match_after_fall()
    assert (driver.pending_decisions, driver.view.decision.mechs) == (
        [(WATCHERS, DecisionKind.MOVE)],
        ("W1",),
    )
    assert "must wait for a fallen 'Mech" in driver.get_rejection_reason(create_move_order("W2"))
    driver.submit_order(create_move_order("W1", "UF"))
    assert (driver["W1"].hex, driver.pending_decisions) == (
        to_hex("0506"),
        [(HUNTERS, DecisionKind.MOVE)],
    )


@pytest.mark.parametrize(("pilot_hits", "stands"), [(2, 1), (3, 0)])
def test_when_time_runs_out_a_mech_that_just_fell_gets_up_unless_it_is_too_risky(
    pilot_hits, stands
):
    driver = create_match_after_fall(pilot_hits=pilot_hits)
    driver.submit_order(create_default_order(driver.view, ""))
    assert (len(driver.list_events(Fell)), len(driver.list_events(StoodUp))) == (1, stands)
    assert driver.pending_decisions == [(HUNTERS, DecisionKind.MOVE)]


def test_an_order_for_an_earlier_decision_is_refused():
    driver = create_spread_match(*create_distant_mechs())
    old = driver.view.decision.id
    driver.submit_order(create_move_order("W1"), decision_id=old)
    with pytest.raises(OutOfTurnError, match=r"earlier decision.*your turn to move"):
        driver.submit_order(create_move_order("W2"), decision_id=old)


def test_the_opponents_button_is_out_of_turn_but_not_stale():
    driver = create_spread_match(*create_distant_mechs())
    assert driver.get_rejection_reason(
        create_move_order("H1"), HUNTERS, driver.view.decision.id
    ) == ("You cannot move a 'Mech now. It is your opponent's turn to move a 'Mech.")


@pytest.mark.parametrize(
    "order", [create_fire_order("W1", "H1", 0), create_physical_order("W1", Blow.KICK, "H1")]
)
def test_an_order_for_another_phase_is_rejected_with_the_expected_action(order):
    assert (
        create_spread_match(*create_adjacent_mechs())
        .get_rejection_reason(order)
        .endswith("It is your turn to move a 'Mech.")
    )


@pytest.mark.parametrize(
    "order", [create_move_order("W1"), DeclareFire(), DeclarePhysical(), Concede()]
)
def test_a_spectator_gives_no_orders(order):
    assert "not playing" in capture_rejection(
        apply_order, create_spread_match(*create_distant_mechs()).match, None, order
    )


def disable_cooling(mech):
    """Return `mech` permanently shut down, like a design with no heat sinks in its engine."""
    design = replace(mech.design, heat_sinks=len(mech.design.get_slots(Part.HEAT_SINK)))
    crits = design.get_slots(Part.HEAT_SINK)
    return replace(mech, design=design, crits=crits, heat=30, shut_down=True, ammo=(0, 0))


@pytest.mark.parametrize(
    "stuck",
    [lambda mech: replace(mech, crits=mech.design.get_slots(Part.HIP)), disable_cooling],
    ids=["hips gone", "shut down"],
)
def test_a_stalemate_stops_to_ask_instead_of_running_for_ever(stuck):
    driver = create_spread_match(*map(stuck, create_distant_mechs()))
    assert driver.state.turn == 2
    assert driver.end_turn().state.turn == 4
    assert [decision_kind for _, decision_kind in driver.pending_decisions] == [DecisionKind.MOVE]
