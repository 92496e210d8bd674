import pytest

from rules.attacks.physical_plan import PhysicalAttack
from rules.mech import Blow
from rules.revisions import FIRST, use_revision
from scenarios.model.events import DiceRolled, FaultRevealed, Rewound
from scenarios.model.orders import (
    ChooseFaults,
    Concede,
    DeclareFire,
    DeclarePhysical,
    Fault,
    Order,
    Possess,
    QueueMoves,
    Ready,
)
from scenarios.model.plans import QueuedMove
from scenarios.model.state import DecisionKind
from tests.rules.helpers import capture_rejection
from tests.scenarios.audit import check_dice, check_hashes
from tests.scenarios.match_driver import (
    ATTACKERS,
    BEAST,
    HUNTERS,
    WATCHERS,
    MatchDriver,
    create_adjacent_mechs,
    create_config,
    create_distant_mechs,
    create_fire_order,
    create_match_before_faults,
    create_move_order,
    create_possessed_match,
    create_spread_match,
    create_unit,
)


def test_a_rewind_restores_the_position_but_not_its_buttons():
    driver = create_spread_match(*create_distant_mechs())
    earlier, decision_id = driver.match, driver.view.decision.id
    driver.submit_order(create_move_order("W1", "FF"))
    latest = driver.view.decision.id
    assert driver.rewind_match(earlier, WATCHERS).events == (Rewound(WATCHERS),)
    assert driver.state.mechs == earlier.state.mechs
    for stale in (decision_id, latest):
        assert "earlier decision" in driver.get_rejection_reason(
            create_move_order("W1"), WATCHERS, stale
        )


def test_dice_are_not_rolled_again_after_a_rewind_and_all_follow_from_the_seed():
    driver = create_spread_match(*create_adjacent_mechs(), scripted_dice=False).play_until(
        DecisionKind.FIRE
    )
    earlier = driver.match
    for _ in range(2):
        driver.rewind_match(earlier, WATCHERS)
        driver.submit_order(DeclareFire(), HUNTERS)
        driver.submit_order(create_fire_order("W1", "H1", 0, 2, 3), WATCHERS)
    first, second = driver.list_events(DiceRolled)[-2:]
    assert second.first == first.first + len(first.dice)
    assert second.dice != first.dice
    driver.submit_order(Concede(), WATCHERS)
    assert check_dice(driver.events) == driver.state.counters.dice > 20
    assert check_hashes(driver.events) == 4


def test_a_sealed_order_that_nobody_has_seen_survives():
    driver, order = (
        create_spread_match(*create_adjacent_mechs()).play_until(DecisionKind.FIRE),
        create_fire_order("H1", "W1", 0),
    )
    driver.submit_order(order, HUNTERS)
    earlier = driver.match
    driver.submit_order(DeclareFire(), HUNTERS)
    driver.rewind_match(earlier, HUNTERS)
    assert driver.pending_decisions == [(WATCHERS, DecisionKind.FIRE)]
    assert driver.match.get_view(HUNTERS).list_own_sealed(DecisionKind.FIRE, Order) == [order]


def test_a_sealed_order_that_was_opened_is_given_again():
    driver = create_spread_match(*create_adjacent_mechs()).play_until(DecisionKind.FIRE)
    driver.submit_order(create_fire_order("H1", "W1", 0), HUNTERS)
    earlier = driver.match
    driver.submit_order(DeclareFire(), WATCHERS)
    driver.rewind_match(earlier, WATCHERS)
    assert driver.pending_decisions == [(WATCHERS, DecisionKind.FIRE), (HUNTERS, DecisionKind.FIRE)]


def test_a_planned_physical_attack_that_was_seen_is_not_made_again_unasked():
    driver = create_spread_match(*create_adjacent_mechs()).play_until(DecisionKind.FIRE)
    driver.submit_order(DeclareFire(then=(PhysicalAttack("H1", Blow.KICK, "W1"),)), HUNTERS)
    driver.submit_order(DeclareFire(), WATCHERS)
    earlier = driver.match
    driver.submit_order(DeclarePhysical(), WATCHERS)
    driver.rewind_match(earlier, WATCHERS)
    assert driver.pending_decisions == [
        (WATCHERS, DecisionKind.PHYSICAL),
        (HUNTERS, DecisionKind.PHYSICAL),
    ]


def test_a_fault_that_was_revealed_is_chosen_again_and_the_other_is_retained():
    driver = create_spread_match(
        *create_distant_mechs(), create_unit("W3", "0608"), faults=[("W1", 2), ("W2", 3)]
    ).end_turn()
    earlier = driver.match
    driver.end_turn().rewind_match(earlier, WATCHERS)
    assert driver.pending_decisions == [(HUNTERS, DecisionKind.FAULTS)]
    assert "Pick one 'Mech from W1, W3" in driver.get_rejection_reason(
        ChooseFaults((Fault("W2", 4),))
    )
    assert "2 or later" in driver.get_rejection_reason(ChooseFaults((Fault("W3", 1),)))
    driver.submit_order(ChooseFaults((Fault("W3", 3),)))
    revealed = driver.end_turn().end_turn().list_events(FaultRevealed)
    assert [(event.mech, event.turn) for event in revealed] == [("W1", 2), ("W2", 3), ("W3", 3)]


def test_faults_that_were_taken_back_never_strike_but_are_shown_at_the_end():
    driver = create_match_before_faults(*create_distant_mechs())
    earlier = driver.match
    driver.submit_order(ChooseFaults((Fault("W1", 1), Fault("W2", 1))))
    driver.rewind_match(earlier, HUNTERS)
    driver.submit_order(ChooseFaults((Fault("W1", 8), Fault("W2", 8))))
    assert driver.end_turn().list_events(FaultRevealed) == []
    driver.submit_order(Concede(), HUNTERS)
    assert check_hashes(driver.events) == 4


def create_queue_order(driver, *tags) -> QueueMoves:
    moves = (
        QueuedMove(create_move_order(tag, "R").move, driver[tag].hex, driver[tag].facing)
        for tag in tags
    )
    return QueueMoves(1, tuple(moves))


@pytest.mark.parametrize(
    ("undoing_seat", "drop_all_plans", "retained_count"),
    [(WATCHERS, False, 1), (WATCHERS, True, 0), (HUNTERS, False, 0)],
)
def test_the_first_edition_drops_the_askers_plans_and_the_others_with_both(
    undoing_seat, drop_all_plans, retained_count
):
    driver = create_spread_match(*create_distant_mechs())
    driver.submit_order(create_queue_order(driver, "H1"), HUNTERS)
    earlier = driver.match
    driver.submit_order(create_move_order("W1"))
    with use_revision(FIRST):
        driver.rewind_match(earlier, undoing_seat, drop_all_plans)
    assert len(driver.get_plans(HUNTERS).queue) == retained_count


def test_in_the_first_edition_half_a_queue_is_dropped():
    driver = create_spread_match(*create_adjacent_mechs())
    driver.submit_order(create_queue_order(driver, "H1", "H2"), HUNTERS)
    earlier = driver.match
    driver.submit_order(create_move_order("W1"))
    with use_revision(FIRST):
        driver.rewind_match(earlier, WATCHERS)
    assert driver.submit_order(create_move_order("W1")).planned_orders == ()
    assert "taken back" in driver.get_plans(HUNTERS).notice


def test_a_queued_move_that_is_undone_with_the_opponents_order_is_queued_again():
    driver = create_spread_match(*create_adjacent_mechs())
    driver.submit_order(plan := create_queue_order(driver, "H1", "H2"), HUNTERS)
    earlier = driver.match
    driver.submit_order(create_move_order("W1"))
    driver.rewind_match(earlier, WATCHERS)
    assert driver.get_plans(HUNTERS).queue == plan.moves
    assert "Queued again: H1, H2." in driver.get_plans(HUNTERS).notice


def test_a_queue_that_its_player_has_cancelled_does_not_come_back():
    driver = create_spread_match(*create_adjacent_mechs())
    driver.submit_order(create_queue_order(driver, "H1", "H2"), HUNTERS)
    earlier = driver.match
    driver.submit_order(create_move_order("W1"))
    driver.submit_order(QueueMoves(1), HUNTERS)
    driver.rewind_match(earlier, WATCHERS)
    assert driver.get_plans(HUNTERS).queue == ()


def test_an_undo_can_return_to_a_checkpoint_within_the_opponents_order():
    driver = create_spread_match(*create_adjacent_mechs())
    driver.submit_order(create_queue_order(driver, "H1", "H2"), HUNTERS)
    outcome = driver.submit_order(create_move_order("W1", "R"))
    (checkpoint,) = outcome.checkpoints
    driver.rewind_match(outcome.get_position(checkpoint.events_before), HUNTERS)
    assert driver["W1"].activity.moved
    assert not driver["H1"].activity.moved
    assert driver.pending_decisions == [(HUNTERS, DecisionKind.MOVE)]
    assert "Your queue is cancelled" in driver.get_plans(HUNTERS).notice
    assert "No plan played" in capture_rejection(outcome.get_position, checkpoint.events_before + 1)


def test_keeping_one_mech_does_not_become_keeping_another():
    driver = create_possessed_match(
        create_unit("A1", "2008"), create_unit("A2", "2808")
    ).play_until(DecisionKind.MOVE, ATTACKERS)
    earlier = driver.match
    driver.end_turn().submit_order(Possess("A2", keep=True))
    driver.rewind_match(earlier, ATTACKERS)
    assert driver.end_turn().pending_decisions == [(BEAST, DecisionKind.POSSESS)]


def test_ready_is_not_taken_back_because_the_dice_depend_on_it():
    driver = MatchDriver(create_config("spread-out"))
    earlier = driver.match
    driver.submit_order(Ready("111"), 0)
    assert "Ready cannot be taken back" in capture_rejection(driver.rewind_match, earlier, 0)


def test_a_finished_match_is_not_rewound_because_its_dice_can_be_foreseen():
    driver = create_spread_match(*create_distant_mechs())
    earlier = driver.match
    driver.submit_order(Concede(), WATCHERS)
    assert "seed is public" in capture_rejection(driver.rewind_match, earlier, WATCHERS)
