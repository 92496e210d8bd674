"""Sealed movement. In these matches the Watchers move first."""

from dataclasses import replace

from rules.events import Fell, Moved, RamDeclared, WeaponFired
from rules.mech import Mode
from rules.moves.steps import Move
from scenarios.definition.scenario import MoveOrder
from scenarios.engine.repairs import apply_repair
from scenarios.model.events import MoveBlocked, SecretOpened
from scenarios.model.orders import PlotMoves, QueueMoves, SetHeat
from scenarios.model.plans import QueuedMove
from scenarios.model.state import DecisionKind
from tests.rules.helpers import to_hex
from tests.scenarios.match_driver import (
    HUNTERS,
    WATCHERS,
    create_jump_order,
    create_match_before_faults,
    create_move_order,
    create_unit,
)


def create_sealed_match(*mechs, **options):
    driver = create_match_before_faults(*mechs, **options)
    driver.match = replace(
        driver.match, config=replace(driver.match.config, movement=MoveOrder.SEALED)
    )
    return driver.play_until(DecisionKind.MOVE)


def create_head_on_match(chassis="Hunchback", **options):
    hunters = create_unit("H1", "0504", "S", chassis), create_unit("H2", "2004", "S")
    return create_sealed_match(
        create_unit("W1", "0509"), create_unit("W2", "0915"), *hunters, **options
    )


def create_queued_moves(driver, *moves):
    moves = [getattr(move, "move", move) for move in moves]
    return tuple(
        QueuedMove(move, driver[move.mech].hex, driver[move.mech].facing) for move in moves
    )


def submit_plot(driver, seat, *moves, rolls=(), **options):
    return driver.submit_order(
        PlotMoves(create_queued_moves(driver, *moves), **options), seat, rolls
    )


def test_plots_are_secret_can_be_changed_and_play_in_book_order():
    driver = create_head_on_match()
    assert sorted(driver.pending_decisions) == [
        (HUNTERS, DecisionKind.MOVE),
        (WATCHERS, DecisionKind.MOVE),
    ]
    submit_plot(driver, HUNTERS, create_move_order("H2", "F"))
    submit_plot(driver, HUNTERS, create_move_order("H2", "FF"), create_move_order("H1", "F"))
    assert not driver.list_events(Moved)
    assert not driver.match.get_view(WATCHERS).list_own_sealed(DecisionKind.MOVE, PlotMoves)
    submit_plot(driver, WATCHERS, create_move_order("W2", "F"), create_move_order("W1", "F"))
    assert [event.mech for event in driver.list_events(Moved)] == ["W2", "H2", "W1", "H1"]
    assert driver["H2"].hex == to_hex("2006")
    assert len(driver.list_events(SecretOpened)) == 1


def test_whoever_moves_first_gets_a_contested_hex_and_the_other_stops_short():
    driver = create_head_on_match()
    submit_plot(driver, HUNTERS, create_move_order("H1", "FFF"))
    submit_plot(driver, WATCHERS, create_move_order("W1", "FF"))
    assert (driver["W1"].hex, driver["H1"].hex) == (to_hex("0507"), to_hex("0506"))
    assert driver.list_events(MoveBlocked) == [MoveBlocked("H1", None)]
    assert "W1 Hunchback is in the way" in driver.get_plans(HUNTERS).notice
    assert not driver.get_plans(WATCHERS).notice


def test_a_jump_whose_hex_is_taken_lands_beside_it():
    driver = create_head_on_match("Jenner")
    submit_plot(driver, HUNTERS, create_jump_order("H1", "0507"))
    submit_plot(driver, WATCHERS, create_move_order("W1", "FF"))
    assert (driver["H1"].hex, driver["H1"].activity.mode) == (to_hex("0506"), Mode.JUMP)


def test_a_charge_follows_a_target_that_has_moved():
    driver = create_head_on_match()
    submit_plot(driver, HUNTERS, create_move_order("H1", "FFFF", ram="W1"))
    submit_plot(driver, WATCHERS, create_move_order("W1", "FF"))
    assert [(event.mech, event.target) for event in driver.list_events(RamDeclared)] == [
        ("H1", "W1")
    ]
    assert driver["H1"].activity.ram.target_hex == to_hex("0507")


def test_a_charge_at_a_target_that_has_yet_to_move_is_only_a_move():
    driver = create_head_on_match()
    submit_plot(driver, WATCHERS, create_move_order("W1", "FFFF", ram="H1"))
    submit_plot(driver, HUNTERS, create_move_order("H2"), create_move_order("H1", "B"))
    assert driver.list_events(MoveBlocked) == [MoveBlocked("W1", "H1")]
    assert not driver.list_events(RamDeclared)
    assert driver["W1"].hex == to_hex("0505")


def test_a_death_from_above_follows_its_target():
    driver = create_head_on_match("Jenner")
    submit_plot(driver, HUNTERS, Move("H1", Mode.JUMP, ram="W1"))
    submit_plot(driver, WATCHERS, create_move_order("W1", "F"))
    assert driver["H1"].activity.ram.target_hex == to_hex("0508")


def test_nobody_is_asked_after_a_fall():
    driver = create_head_on_match(cells={"0508": "~1"})
    submit_plot(driver, HUNTERS)
    submit_plot(driver, WATCHERS, create_move_order("W1", "F"), rolls=(2,))
    assert driver.list_events(Fell)
    assert driver.state.turn == 2


def test_attacks_that_are_left_to_the_suggestion_ask_nobody():
    driver = create_head_on_match()
    submit_plot(driver, HUNTERS, create_move_order("H1", "F"), leave_attacks=True)
    submit_plot(driver, WATCHERS, create_move_order("W1", "F"), leave_attacks=True)
    assert {event.mech for event in driver.list_events(WeaponFired)} >= {"W1", "H1"}
    assert driver.state.turn == 2
    assert driver.get_plans(HUNTERS).attacks_left_turn == 0


def test_a_complete_queue_is_sealed_as_a_plot_and_a_partial_one_waits():
    driver = create_head_on_match()
    driver.submit_order(
        QueueMoves(1, create_queued_moves(driver, create_move_order("H1", "F"))), HUNTERS
    )
    assert (HUNTERS, DecisionKind.MOVE) in driver.pending_decisions
    driver.submit_order(
        QueueMoves(
            1,
            create_queued_moves(driver, create_move_order("H1", "F"), create_move_order("H2", "F")),
        ),
        HUNTERS,
    )
    assert driver.pending_decisions == [(WATCHERS, DecisionKind.MOVE)]
    assert not driver.get_plans(HUNTERS).queue


def test_an_undo_has_opened_plots_made_again_and_a_repair_cancels_sealed_ones():
    driver = create_head_on_match()
    submit_plot(driver, HUNTERS, create_move_order("H1", "F"), leave_attacks=True)
    earlier = driver.match
    assert len(apply_repair(earlier, SetHeat("W1", 2)).match.get_view().pending_decisions) == 2
    submit_plot(driver, WATCHERS)
    driver.rewind_match(earlier, WATCHERS)
    assert len(driver.pending_decisions) == 2
    assert driver["H1"].hex == to_hex("0504")


def test_each_kind_of_movement_refuses_the_other_s_order():
    driver = create_head_on_match()
    assert "sealed movement" in driver.get_rejection_reason(create_move_order("W1", "F"), WATCHERS)
    assert "not yours" in driver.get_rejection_reason(
        PlotMoves(create_queued_moves(driver, create_move_order("H1"))), WATCHERS
    )
    driver.match = replace(driver.match, config=replace(driver.match.config, movement=None))
    assert "book order" in driver.get_rejection_reason(PlotMoves(), WATCHERS)
