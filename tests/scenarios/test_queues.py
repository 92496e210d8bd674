from dataclasses import replace

import pytest

from rules.events import Moved
from rules.hexes import Facing
from rules.mech import Fate, Mode
from rules.revisions import FIRST, use_revision
from scenarios.model.orders import KeepChoice, Possess, QueueMoves, SetFloor
from scenarios.model.plans import Floor, QueuedMove
from scenarios.model.state import DecisionKind
from tests.rules.helpers import to_hex
from tests.scenarios.match_driver import (
    ATTACKERS,
    BEAST,
    HUNTERS,
    WATCHERS,
    create_adjacent_mechs,
    create_beast_match,
    create_config,
    create_distant_mechs,
    create_move_order,
    create_possessed_match,
    create_spread_match,
    create_unit,
    start_bidding,
    start_deployment,
)


def create_queue_order(driver, *moves, turn: int = 1, within: int = 0) -> QueueMoves:
    mechs = [driver[order.move.mech] for order in moves]
    entries = zip(moves, mechs, strict=True)
    return QueueMoves(
        turn,
        tuple(QueuedMove(order.move, mech.hex, mech.facing, within) for order, mech in entries),
    )


def create_head_on_match(**options):
    """Return a match with the Watchers to move, and the Hunters facing them 5 hexes north."""
    hunters = create_unit("H1", "0503", "S", "Cicada"), create_unit("H2", "0703", "S")
    return create_spread_match(
        create_unit("W1", "0508"), create_unit("W2", "0708"), *hunters, **options
    )


def list_moved_tags(driver) -> list[str]:
    return [event.mech for event in driver.list_events(Moved)]


def get_stop_notice(driver, seat: int = HUNTERS) -> str:
    """Return the notice of `seat`, asserting that its queue has stopped.

    Also assert that `seat` must move and that the opponent has no notice.
    """
    assert driver.pending_decisions == [(seat, DecisionKind.MOVE)]
    assert (driver.get_plans(seat).queue, driver.get_plans(1 - seat).notice) == ((), "")
    return driver.get_plans(seat).notice


def test_queued_moves_are_played_in_their_order_as_their_turns_come():
    driver = create_head_on_match()
    driver.submit_order(
        create_queue_order(driver, create_move_order("H2", "F"), create_move_order("H1", "FF")),
        HUNTERS,
    )
    driver.submit_order(create_move_order("W1"))
    assert (list_moved_tags(driver), driver.pending_decisions) == (
        ["W1", "H2"],
        [(WATCHERS, DecisionKind.MOVE)],
    )
    driver.submit_order(create_move_order("W2"))
    assert (driver["H2"].hex, driver["H1"].hex) == (to_hex("0704"), to_hex("0505"))


def test_a_queue_given_on_ones_own_move_starts_at_once_and_may_leave_mechs_out():
    driver = create_head_on_match()
    driver.submit_order(create_queue_order(driver, create_move_order("W2", "F")))
    driver.submit_order(create_move_order("H1"))
    assert (list_moved_tags(driver), get_stop_notice(driver, WATCHERS)) == (["W2", "H1"], "")


def test_a_later_move_may_use_the_hex_that_an_earlier_one_leaves():
    driver = create_spread_match(*create_distant_mechs(), create_unit("H2", "3009"))
    leaves, follows = create_move_order("H1", "F"), create_move_order("H2", "F")
    assert "H1 Hunchback is there" in driver.get_rejection_reason(
        create_queue_order(driver, follows, leaves), HUNTERS
    )
    driver.submit_order(create_queue_order(driver, leaves, follows), HUNTERS)
    assert driver.end_turn()["H2"].hex == to_hex("3008")


def test_once_ones_mechs_have_moved_a_queue_is_for_the_next_turn():
    driver = create_spread_match(*create_adjacent_mechs()).play_until(DecisionKind.FIRE)
    assert "plan turn 2 now" in driver.get_rejection_reason(
        create_queue_order(driver, create_move_order("H1", "B")), HUNTERS
    )
    driver.submit_order(create_queue_order(driver, create_move_order("H1", "B"), turn=2), HUNTERS)
    assert driver.end_turn()["H1"].hex == to_hex("0507")
    assert driver.end_turn()["H1"].hex == to_hex("0506")


def test_the_first_turn_can_be_queued_as_soon_as_ones_force_is_placed():
    driver = start_deployment(create_config("spread-out")).play_until(DecisionKind.SMOKE)
    order = create_queue_order(driver, create_move_order("W1", "R"))
    assert "once your force is on the board" in driver.get_rejection_reason(order, HUNTERS)
    driver.submit_order(order, WATCHERS)
    turned = driver["W1"].facing.rotate_by(1)
    assert driver.play_until(DecisionKind.MOVE)["W1"].facing is turned


def test_a_queue_can_be_replaced_or_cancelled():
    driver = create_head_on_match()
    driver.submit_order(create_queue_order(driver, create_move_order("H1", "F")), HUNTERS)
    driver.submit_order(second := create_queue_order(driver, create_move_order("H2", "F")), HUNTERS)
    assert driver.get_plans(HUNTERS).queue == second.moves
    driver.submit_order(QueueMoves(1), HUNTERS)
    assert driver.submit_order(create_move_order("W1")).planned_orders == ()


@pytest.mark.parametrize(
    ("moves", "reason"),
    [
        ([create_move_order("W1")], "Still to plan: H1 Cicada, H2 Hunchback."),
        ([create_move_order("H1"), create_move_order("H1")], "Still to plan: H2 Hunchback."),
        ([create_move_order("H2", "L" * 7)], "takes 7 MP"),
        ([create_move_order("H1", eject=True)], "cannot be queued"),
    ],
)
def test_a_queue_is_checked_when_it_is_given(moves, reason):
    driver = create_head_on_match()
    assert reason in driver.get_rejection_reason(create_queue_order(driver, *moves), HUNTERS)


def test_a_queue_drafted_from_an_old_position_is_refused():
    driver = create_head_on_match()
    order = create_queue_order(driver, create_move_order("H1", "F"))
    driver.update_mech("H1", facing=Facing.N)
    assert "Plan it again" in driver.get_rejection_reason(order, HUNTERS)


@pytest.mark.parametrize(("within", "stops"), [(0, False), (1, False), (2, True)])
def test_a_condition_stops_the_queue_if_an_enemy_ends_that_near(within, stops):
    driver = create_head_on_match()
    driver.submit_order(
        create_queue_order(
            driver, create_move_order("H1", "F"), create_move_order("H2"), within=within
        ),
        HUNTERS,
    )
    driver.submit_order(create_move_order("W1", "FF"))
    assert ("H1" not in list_moved_tags(driver)) is stops
    assert not stops or "W1 Hunchback has ended its move at range 2 from W0504" in get_stop_notice(
        driver
    )


def test_an_enemy_that_has_yet_to_move_fails_no_condition():
    driver = create_head_on_match()
    driver.submit_order(
        create_queue_order(driver, create_move_order("H1", "FFFF"), within=1), HUNTERS
    )
    driver.submit_order(create_move_order("W2"))
    assert driver["H1"].hex == to_hex("0507")


def test_with_no_condition_an_enemy_in_the_air_above_the_destination_stops_nothing():
    jumper, hunters = (
        create_unit("W1", "0508", "N", "Griffin"),
        (create_unit("H1", "0505"), create_unit("H2", "0406", "NE")),
    )
    driver = create_spread_match(jumper, create_unit("W2", "2008"), *hunters, rolls=(9, 4))
    driver.submit_order(create_move_order("H1"))
    driver.submit_order(create_queue_order(driver, create_move_order("H2", "F")), HUNTERS)
    driver.submit_order(create_move_order("W1", mode=Mode.JUMP, ram="H1"))
    assert driver["W1"].hex == driver["H2"].hex == to_hex("0506")


def test_a_move_that_has_become_illegal_stops_the_queue():
    driver = create_head_on_match()
    driver.submit_order(
        create_queue_order(driver, create_move_order("H1", "FFF"), create_move_order("H2")), HUNTERS
    )
    driver.submit_order(create_move_order("W1", "FFF"))
    assert "W1 Hunchback is in the way" in get_stop_notice(driver)
    driver.submit_order(create_move_order("H2"))
    assert driver.get_plans(HUNTERS).notice == ""


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"hex": to_hex("0502")}, "has been moved"),
        ({"facing": Facing.N}, "has been moved"),
        ({"prone": True}, "is prone"),
        ({"shut_down": True}, "is shut down"),
        ({"fate": Fate.ENGINE}, "is destroyed"),
    ],
)
def test_a_queue_stops_at_a_mech_that_is_not_as_it_was(change, reason):
    driver = create_head_on_match()
    driver.submit_order(
        create_queue_order(driver, create_move_order("H1", "F"), create_move_order("H2")), HUNTERS
    )
    driver.update_mech("H1", **change)
    driver.play_until(DecisionKind.MOVE, HUNTERS)
    assert reason in get_stop_notice(driver)


def test_a_mech_that_falls_carries_on_by_default_and_stops_the_rest():
    driver = create_head_on_match(cells={"0504": "~1"})
    driver.submit_order(
        create_queue_order(driver, create_move_order("H1", "FF"), create_move_order("H2", "F")),
        HUNTERS,
    )
    driver.submit_order(create_move_order("W1"), rolls=[2])
    assert (driver["H1"].hex, driver["H1"].prone) == (to_hex("0505"), False)
    driver.submit_order(create_move_order("W2"))
    assert get_stop_notice(driver) == "Your queue has stopped. H1 Cicada fell."


def test_a_queue_given_while_a_fallen_mech_is_asked_about_waits_for_it():
    driver = create_head_on_match(cells={"0504": "~1"})
    driver.submit_order(create_move_order("W1"))
    driver.submit_order(create_move_order("H1", "FF"), rolls=[2])
    driver.submit_order(create_queue_order(driver, create_move_order("H2", "F")), HUNTERS)
    driver.submit_order(create_move_order("H1", "U"))
    driver.submit_order(create_move_order("W2"))
    assert driver["H2"].hex == to_hex("0704")


def test_a_queue_that_was_never_asked_for_expires_with_its_phase():
    driver = create_spread_match(*create_distant_mechs())
    driver.submit_order(create_queue_order(driver, create_move_order("H1", "F")), HUNTERS)
    driver.update_mech("H1", shut_down=True)
    driver.end_turn()
    assert driver.get_plans(HUNTERS).notice == "Your queue for turn 1 has expired, unplayed for H1."
    assert driver.end_turn()["H1"].hex == to_hex("3008")


def queue_three_and_possess(tag):
    driver = create_beast_match(
        create_unit("A1", "2008"), create_unit("A2", "2408"), create_unit("A3", "2808")
    )
    driver.submit_order(
        create_queue_order(
            driver,
            create_move_order("A1", "F"),
            create_move_order("A2", "F"),
            create_move_order("A3", "F"),
        ),
        ATTACKERS,
    )
    driver.submit_order(Possess(tag))
    return driver


@pytest.mark.parametrize("tag", ["A1", "A2", "A3"])
def test_a_queue_skips_a_mech_that_has_been_possessed_since_and_plays_the_rest(tag):
    driver = queue_three_and_possess(tag)
    while driver.state.phase == "movement" and driver.state.turn == 1:
        assert driver.pending_decisions == [(BEAST, DecisionKind.MOVE)]
        driver.submit_order(create_move_order(driver.view.decision.mechs[0]))
    stayed = [mech.tag for mech in driver.state.mechs if mech.hex.row == 8]
    assert stayed == ["B1", tag]
    assert (
        f"{driver[tag]} is possessed this turn, so its move" in driver.get_plans(ATTACKERS).notice
    )


def test_in_the_first_edition_a_possessed_mech_stops_the_queue():
    with use_revision(FIRST):
        driver = queue_three_and_possess("A1").play_until(DecisionKind.MOVE, ATTACKERS)
    assert "is possessed this turn" in get_stop_notice(driver, ATTACKERS)


def test_the_beast_can_plan_next_turn_for_a_mech_only_if_it_keeps_it():
    driver = create_possessed_match(
        create_unit("A1", "2008"), create_unit("A2", "2808")
    ).play_until(DecisionKind.MOVE, ATTACKERS)
    order = create_queue_order(driver, create_move_order("A1", "F"), turn=2)
    assert "cannot plan a move for A1" in driver.get_rejection_reason(order, BEAST)
    driver.submit_order(KeepChoice(True), BEAST)
    driver.submit_order(order, BEAST)
    assert driver.end_turn().end_turn()["A1"].hex == to_hex("2007")


def test_the_attackers_plan_as_if_they_will_have_their_mech_back():
    driver = create_possessed_match(
        create_unit("A1", "2002"), create_unit("A2", "2004")
    ).play_until(DecisionKind.FIRE)
    driver.submit_order(KeepChoice(True), BEAST)
    driver.submit_order(
        order := create_queue_order(driver, create_move_order("A1", "F"), turn=2), ATTACKERS
    )
    assert driver.get_plans(ATTACKERS).queue == order.moves


@pytest.mark.parametrize(
    ("start", "seat", "plan"),
    [
        (lambda: start_bidding(create_config("spread-out")), 1, lambda _: SetFloor(Floor(100))),
        (
            create_head_on_match,
            HUNTERS,
            lambda driver: create_queue_order(driver, create_move_order("H1", "F")),
        ),
        (
            lambda: create_possessed_match(create_unit("A1", "2008"), create_unit("A2", "2808")),
            BEAST,
            lambda _: KeepChoice(True),
        ),
    ],
    ids=["floor", "queue", "keep possessing"],
)
def test_a_plan_that_triggers_nothing_shows_nothing(start, seat, plan):
    driver = start()
    before = driver.match
    outcome = driver.submit_order(plan(driver), seat)
    assert (outcome.events, outcome.planned_orders) == ((), ())
    assert [driver.match.get_view(viewer) for viewer in (1 - seat, None)] == [
        before.get_view(viewer) for viewer in (1 - seat, None)
    ]
    assert driver.match.get_view(seat) == replace(
        before.get_view(seat), plans=driver.get_plans(seat)
    )
    assert driver.get_plans(seat) != before.get_view(seat).plans
