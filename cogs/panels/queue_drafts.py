"""Compare and format the drafted and confirmed move queues."""

from collections.abc import Sequence

from cogs.panels.base import Draft
from render.previews.moves import format_move
from rules.errors import IllegalOrder
from rules.moves.plan import plan_move
from scenarios.model.orders import QueueMoves
from scenarios.model.plans import QueuedMove
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.plans import planning, queues


def get_queued_moves(draft: Draft) -> tuple[QueuedMove, ...]:
    return draft.order.moves if isinstance(draft.order, QueueMoves) else ()


def list_confirmed_moves(view: View) -> tuple[QueuedMove, ...]:
    """Return the confirmed queue, without the skipped move of an enemy-controlled 'Mech."""
    battlefield = queues.preview_queued_moves(view)
    queue = view.plans.queue
    return tuple(entry for entry in queue if view.can_command(battlefield[entry.move.mech]))


def format_moves(view: View, entries: Sequence[QueuedMove]) -> dict[QueuedMove, str]:
    battlefield, lines = queues.preview_queued_moves(view), {}
    for entry in entries:
        plan = plan_move(battlefield, entry.move)
        battlefield = battlefield.replace_mech(plan.end)
        condition_text = f", unless an enemy ends within {entry.unless_within}"
        text = format_move(view, plan) + (condition_text if entry.unless_within else "")
        lines[entry] = f"**{plan.end}**: {text}"
    return lines


def get_rejection_reason(view: View, entries: Sequence[QueuedMove]) -> str | None:
    try:
        queues.preview_queued_moves(view, entries)
    except IllegalOrder as error:
        return str(error).partition(" Still to plan")[0]
    return None


def find_broken_conditions(view: View, entries: Sequence[QueuedMove]) -> dict[QueuedMove, str]:
    """Return a warning for each of `entries` whose condition an enemy has already broken."""
    warnings = {}
    for index, entry in enumerate(entries):
        if entry.unless_within and not view.config.has_sealed_movement:
            battlefield = queues.preview_queued_moves(view, entries[:index])
            if reason := planning.explain_broken_condition(view, battlefield, entry):
                warnings[entry] = (
                    f"This condition is broken already, so the queue will stop. {reason}"
                )
    return warnings


def list_drafted_moves(view: View, draft: Draft) -> tuple[QueuedMove, ...]:
    """Return the queued moves of `draft`, followed by `draft.move` if it is set."""
    if draft.move is None:
        return get_queued_moves(draft)
    mech = view.battlefield[draft.focus]
    return (
        *get_queued_moves(draft),
        QueuedMove(draft.move, mech.hex, mech.facing, draft.unless_within),
    )


def format_queue_lines(view: View, draft: Draft) -> list[str]:
    lines = ["These are secret, and each is played in this order when your turn comes."]
    if view.config.has_sealed_movement:
        lines = ["These are secret. With a move for every 'Mech, they are sealed as your plot."]
    elif view.decision and view.decision.kind is DecisionKind.MOVE:
        lines.append("It is your move now, so the first is played as soon as you confirm.")
    confirmed_moves, drafted_moves = list_confirmed_moves(view), list_drafted_moves(view, draft)
    for number, (entry, text) in enumerate(format_moves(view, get_queued_moves(draft)).items(), 1):
        lines.append(f"{number}. {text} · {'🔒 queued' if entry in confirmed_moves else '✏️ draft'}")
    if not get_rejection_reason(view, confirmed_moves):
        lines += [
            f"🔒 Still queued, unless you confirm this: {text}"
            for entry, text in format_moves(view, confirmed_moves).items()
            if entry not in drafted_moves
        ]
    lines += [f"⚠️ {warning}" for warning in find_broken_conditions(view, drafted_moves).values()]
    if drafted_moves and drafted_moves != confirmed_moves:
        lines.append("✏️ A draft is not played unless you press Confirm.")
    return [*lines, ""]
