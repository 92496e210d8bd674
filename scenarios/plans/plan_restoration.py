"""Restore the players' plans when one of them undoes an order.

Plans that the undone orders consumed or cancelled are restored, and plans made since are retained.
The undoing player loses only a plan that would immediately repeat the order.
"""

from dataclasses import replace
from typing import Any

from rules.revisions import get_active_revision
from scenarios.engine.match_context import MatchContext
from scenarios.model.match import Match
from scenarios.model.orders import HasKeepFlag, Order, QueueMoves, SetFloor
from scenarios.model.plans import Plans
from scenarios.model.state import DecisionKind, Phase
from scenarios.model.view import View
from scenarios.phases.bidding import format_bid

_CORRECTION_NOTICE = (
    "An order was taken back, so disregard what I have said of your plans since it."
)


def record_submitted_plan(game: MatchContext, seat: int, order: Order) -> None:
    """Record the plan in `order` as submitted, since playing a plan consumes it."""
    if not get_active_revision().undo_keeps_plans:
        return
    if isinstance(order, SetFloor):
        _update_submitted_plans(game, seat, floor=order.floor)
    elif isinstance(order, QueueMoves):
        _update_submitted_plans(game, seat, queue=order.moves, queue_turn=order.turn)
    elif isinstance(order, HasKeepFlag):
        _update_submitted_plans(game, seat, keep_choice=order.keep)


def _update_submitted_plans(game: MatchContext, seat: int, **changes: Any) -> None:
    submitted_plans = list(game.private_state.as_given)
    submitted_plans[seat] = replace(
        submitted_plans[seat] or game.private_state.plans[seat], **changes
    )
    game.private_state = replace(game.private_state, as_given=tuple(submitted_plans))


def restore_plans(game: MatchContext, match: Match, earlier: Match, undoing_seat: int) -> None:
    """Set the players' plans in `game`, which was rewound from `match` to `earlier`."""
    seats, seating = range(len(match.config.teams)), match.get_view().seating
    plans = [
        Plans() if seating.has_left(seat) else _compute_restored_plans(match, earlier, seat)
        for seat in seats
    ]
    game.private_state = replace(game.private_state, plans=tuple(plans))
    for other in set(seats) - {undoing_seat}:
        game.update_plans(
            other,
            notice=_format_undo_notice(
                match.get_view(other), earlier.get_view(other), plans[other]
            ),
        )
    _cancel_repeating_plan(game, earlier.get_view(undoing_seat), undoing_seat)
    for seat in seats:
        side = earlier.get_view(seat).side
        if game.private_state.plans[seat].queue and (
            side is None or earlier.state.deployed <= side
        ):
            notice = "Your queue is cancelled, since your deployment was taken back."
            _cancel_plan(game, seat, notice, queue=())


def _compute_restored_plans(match: Match, earlier: Match, seat: int) -> Plans:
    current_plans, earlier_plans = (
        match.private_state.plans[seat],
        earlier.private_state.plans[seat],
    )
    current_submitted, earlier_submitted = (
        match.private_state.as_given[seat] or current_plans,
        earlier.private_state.as_given[seat] or earlier_plans,
    )
    floor = (
        current_submitted.floor
        if current_submitted.floor != earlier_submitted.floor
        else earlier_plans.floor or current_plans.floor
    )
    if (current_submitted.queue, current_submitted.queue_turn) != (
        earlier_submitted.queue,
        earlier_submitted.queue_turn,
    ):
        queue_source = current_submitted
    else:
        queue_source = earlier_plans if earlier_plans.queue else current_plans
    keep_choice = earlier_plans.keep_choice
    if current_submitted.keep_choice != earlier_submitted.keep_choice:
        keep_choice = (
            current_submitted.keep_choice
            and match.get_view().keepable_tag == earlier.get_view().keepable_tag
        )
    plans = Plans(floor, queue_source.queue, queue_source.queue_turn, keep_choice)
    if earlier.state.phase is not Phase.MOVEMENT or match.state.phase is Phase.MOVEMENT:
        plans = replace(plans, attacks_left_turn=earlier_plans.attacks_left_turn)
    same_phase = (match.state.turn, match.state.phase) == (earlier.state.turn, earlier.state.phase)
    if earlier.get_view().is_sealed and not same_phase:
        return plans  # the sealed orders with its blows were revealed, and must be given again
    return replace(
        plans, physicals=earlier_plans.physicals, physicals_turn=earlier_plans.physicals_turn
    )


def _format_undo_notice(current_view: View, earlier_view: View, plans: Plans) -> str:
    """Return the notice for a player other than the one who undid the order.

    If nothing changed, return the existing notice, so that no message is sent.
    """
    current_plans, restored_lines = current_view.plans, []
    if plans.floor and plans.floor != current_plans.floor and not earlier_view.state.team_by_side:
        restored_lines.append(
            f"Your floor of {format_bid(current_view, plans.floor.amount)} stands again."
        )
    if plans.queue and plans.queue != current_plans.queue:
        restored_lines.append(
            f"Queued again: {', '.join(entry.move.mech for entry in plans.queue)}."
        )
    if plans.keep_choice and not current_plans.keep_choice:
        restored_lines.append(f"You are keeping {earlier_view.keepable_tag} again.")
    is_stale = current_plans.notice not in (
        "",
        earlier_view.plans.notice,
    ) and not current_plans.notice.startswith(_CORRECTION_NOTICE)
    return (
        " ".join([_CORRECTION_NOTICE, *restored_lines])
        if restored_lines or is_stale
        else current_plans.notice
    )


def _cancel_repeating_plan(game: MatchContext, earlier_view: View, seat: int) -> None:
    plans, decision_kind = (
        game.private_state.plans[seat],
        earlier_view.decision.kind if earlier_view.decision else None,
    )
    rule = earlier_view.scenario.find_rule_for_decision(decision_kind) if decision_kind else None
    reason = "is cancelled, or it would have answered for you at once."
    if (
        decision_kind is DecisionKind.BID
        and plans.floor
        and (earlier_view.state.bids or plans.floor.opening)
    ):
        _cancel_plan(game, seat, f"Your floor {reason}", floor=None)
    elif (
        decision_kind is DecisionKind.MOVE
        and plans.queue
        and plans.queue_turn == earlier_view.state.turn
    ):
        _cancel_plan(game, seat, f"Your queue {reason}", queue=())
    elif rule and rule.is_keepable and plans.keep_choice:
        _cancel_plan(
            game,
            seat,
            f"Keeping {earlier_view.keepable_tag} {reason}",
            keep_choice=False,
        )
    elif decision_kind in (DecisionKind.FIRE, DecisionKind.PHYSICAL):
        game.update_plans(seat, attacks_left_turn=0)
        if decision_kind is DecisionKind.PHYSICAL:
            game.update_plans(seat, physicals=(), physicals_turn=0)


def _cancel_plan(game: MatchContext, seat: int, notice: str, **changes: Any) -> None:
    game.update_plans(seat, notice=notice, **changes)
    _update_submitted_plans(game, seat, **changes)
