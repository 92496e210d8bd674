"""Queueing moves in advance, as a player who is going offline would."""

from collections.abc import Sequence
from dataclasses import replace

from rules.battlefield import Battlefield
from rules.heat import compute_heat_forecast
from rules.mech import Mech
from rules.moves.plan import plan_move
from rules.moves.reach import is_legal
from rules.moves.steps import Step
from scenarios.model.orders import DeclareFire, Order, QueueMoves
from scenarios.model.plans import QueuedMove
from scenarios.model.state import DecisionKind, Phase
from scenarios.model.view import View
from scenarios.opponent.moves import choose_move, sort_by_move_order
from scenarios.opponent.situation import Situation
from scenarios.opponent.style import Style
from scenarios.phases.attacks import preview_volleys
from scenarios.phases.plots import preview_teammate_moves
from scenarios.plans.queues import get_queue_turn, list_plannable_mechs, preview_queued_moves

KICKING_RANGE = 1


def create_queue_order(view: View, style: Style) -> QueueMoves | None:
    """Return an order that queues this turn's remaining moves, or None.

    Once attacks are declared, it queues the next turn's moves instead.
    """
    turn, phase = get_queue_turn(view), view.state.phase
    # With attacks still to declare, there will be a later decision with more information.
    too_soon = phase is Phase.DEPLOYMENT or (phase is Phase.MOVEMENT and turn > view.state.turn)
    if too_soon or (view.plans.queue and view.plans.queue_turn == turn):
        return None
    moves = plan_queued_moves(view, style)
    return QueueMoves(turn, moves) if moves else None


def plan_queued_moves(
    view: View, style: Style, existing_moves: Sequence[QueuedMove] = ()
) -> tuple[QueuedMove, ...]:
    """Return a move for each 'Mech without one in `existing_moves`, until one cannot be queued."""
    validation_field, battlefield = (
        preview_queued_moves(view, existing_moves),
        _predict_battlefield(view),
    )
    for entry in existing_moves:
        battlefield = battlefield.replace_mech(validation_field[entry.move.mech])
    is_plot = view.config.has_sealed_movement
    for end in preview_teammate_moves(view):
        battlefield = battlefield.replace_mech(end)
    situation = Situation(view, style, battlefield)
    moves = []
    for mech in sort_by_move_order(situation, list_plannable_mechs(view, battlefield)):
        move = choose_move(situation, battlefield, mech)
        # the move depended on a teammate's move
        if is_plot and not is_legal(validation_field, move):
            move = choose_move(situation, validation_field, validation_field[mech.tag])
        if (Step.EXIT in move.steps and not is_plot) or not is_legal(validation_field, move):
            break
        end = plan_move(validation_field if is_plot else battlefield, move).end
        end = replace(end, activity=replace(end.activity, moved=True))
        alert_range = 0 if is_plot else _get_alert_range(situation, end)
        moves.append(QueuedMove(move, mech.hex, mech.facing, alert_range))
        validation_field, battlefield = (
            validation_field.replace_mech(end),
            battlefield.replace_mech(end),
        )
    return tuple(moves)


def _predict_battlefield(view: View) -> Battlefield:
    """Return the battlefield with heat from own volleys applied and `keepable_tag` kept."""
    battlefield, state = preview_queued_moves(view), view.state
    if state.phase is Phase.MOVEMENT:
        return battlefield
    if state.phase is not Phase.START:
        sealed = [
            order
            for order in view.list_own_sealed(DecisionKind.FIRE, Order)
            if isinstance(order, DeclareFire)
        ]
        fired = preview_volleys(view, sealed[0].volleys if sealed else ())
        for mech in fired.survivors:
            battlefield = battlefield.replace_mech(
                replace(battlefield[mech.tag], heat=compute_heat_forecast(fired, mech).heat)
            )
    if (tag := view.keepable_tag) and (kept_mech := battlefield[tag]).side == view.side:
        battlefield = battlefield.replace_mech(replace(kept_mech, controller=1 - kept_mech.side))
    return battlefield


def _get_alert_range(situation: Situation, end: Mech) -> int:
    """Return the range from `end` at which an enemy interrupts the queued move, or 0.

    It is nonzero if a heavier enemy has yet to move and no moved enemy is already adjacent.
    """
    enemies = [
        mech for mech in situation.battlefield.survivors if mech.controller != situation.side
    ]
    is_enemy_adjacent = any(
        mech.activity.moved and mech.hex.get_range_to(end.hex) <= KICKING_RANGE for mech in enemies
    )
    has_heavier_unmoved = any(
        not mech.activity.moved and mech.design.tons > end.design.tons for mech in enemies
    )
    return (
        KICKING_RANGE
        if has_heavier_unmoved and not is_enemy_adjacent and end.side == situation.side
        else 0
    )
