"""The Movement Phase of a match."""

from functools import partial

from rules.errors import IllegalOrder
from rules.mech import Mech, Mode
from rules.moves.plan import plan_move
from rules.moves.points import get_jump_mp, get_walk_mp
from rules.moves.resolve import resolve_move
from rules.moves.steps import Move
from scenarios.model.orders import MoveMech, Order
from scenarios.model.state import Decision, DecisionKind, Phase
from scenarios.model.view import View
from scenarios.phases.turn_order import (
    check_mech_in_decision,
    create_turn_decisions,
    pop_pending_side,
    select_eligible_mechs,
)
lazy from scenarios.engine.match_context import MatchContext


def check_move(view: View, order: Order) -> None:
    if not isinstance(order, MoveMech):
        raise IllegalOrder("This match moves in book order: one 'Mech at a time.")
    moved = view.battlefield[order.move.mech].activity.moved
    reason = (
        "has already moved this turn" if moved else "must wait for a fallen 'Mech's move to end"
    )
    check_mech_in_decision(view, order.move.mech, reason)
    plan_move(view.battlefield, order.move)


def perform_move(game: MatchContext, seat: int, order: Order) -> None:
    assert isinstance(order, MoveMech)
    game.update_state(lines_of_fire=())
    play_move(game, order.move)


def play_move(game: MatchContext, move: Move) -> None:
    resolve_move(game, move)
    if game[move.mech].activity.moved:
        pop_pending_side(game)
        game.on_move_finished(move.mech)


def needs_move_decision(game: MatchContext, mech: Mech) -> bool:
    # After a full turn with no decision, ask anyway, so that the engine cannot loop forever. An
    # unconscious pilot eventually wakes, but a 'Mech with no heat sinks never restarts.
    if game.state.turn > game.first_turn + 1 or is_mid_move(mech):
        return is_mid_move(mech) or not mech.unconscious
    return not mech.immobile and bool(get_walk_mp(mech) or get_jump_mp(game.battlefield, mech))


def is_mid_move(mech: Mech) -> bool:
    """Return whether `mech` fell during its move, which must end before another starts."""
    return mech.activity.mode is not Mode.STAND and not mech.activity.moved


def run_movement_step(game: MatchContext) -> list[Decision]:
    unmoved_mechs = [mech for mech in game.battlefield.survivors if not mech.activity.moved]
    if not unmoved_mechs:
        game.enter_phase(Phase.WEAPONS)
        return []
    fallen = [mech for mech in unmoved_mechs if is_mid_move(mech)]
    eligible = fallen or select_eligible_mechs(game, unmoved_mechs)
    if decisions := create_turn_decisions(
        game.get_view(), DecisionKind.MOVE, eligible, partial(needs_move_decision, game)
    ):
        return decisions
    play_move(game, Move(eligible[0].tag))
    return []
