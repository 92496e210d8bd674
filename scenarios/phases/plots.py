"""Sealed movement: all players plot simultaneously, and the plots play in book order."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from rules.battlefield import Battlefield
from rules.errors import IllegalOrder
from rules.hexes import Hex
from rules.mech import Mech
from rules.moves.blocked_moves import retarget_ram, truncate_to_legal
from rules.moves.plan import plan_move
from rules.moves.steps import Move
from rules.revisions import get_active_revision
from scenarios.model.events import MoveBlocked
from scenarios.model.orders import Order, PlotMoves
from scenarios.model.plans import QueuedMove
from scenarios.model.state import Decision, DecisionKind, Phase
from scenarios.model.view import View
from scenarios.phases.movement import needs_move_decision, play_move
from scenarios.phases.sealing import (
    collect_sealed_order,
    create_sealed_decisions,
    reveal_sealed_orders,
)
from scenarios.phases.turn_order import select_eligible_mechs
from scenarios.plans.queues import preview_queued_moves
lazy from scenarios.engine.match_context import MatchContext


def get_sealed_moves(view: View) -> tuple[QueuedMove, ...]:
    """Return the moves that the viewer has sealed."""
    return tuple(
        entry for plot in view.list_own_sealed(DecisionKind.MOVE, PlotMoves) for entry in plot.moves
    )


def preview_teammate_moves(view: View) -> list[Mech]:
    """Return the teammates' 'Mechs as they would be after their sealed plots."""
    moved_mechs = []
    for teammate_view in view.teammates:
        moves = get_sealed_moves(teammate_view)
        battlefield = preview_queued_moves(teammate_view, moves) if moves else view.battlefield
        moved_mechs += [battlefield[entry.move.mech] for entry in moves]
    return moved_mechs


def check_plot(view: View, order: Order) -> None:
    """Raise `IllegalOrder` unless `order` is a plot that is legal if no other player moves."""
    if not isinstance(order, PlotMoves):
        raise IllegalOrder("This match has sealed movement: plot all your moves together.")
    if any(entry.unless_within for entry in order.moves):
        raise IllegalOrder("A plotted move has no condition, since nobody is asked again.")
    preview_queued_moves(view, order.moves)


def perform_plot(game: MatchContext, seat: int, order: Order) -> None:
    assert isinstance(order, PlotMoves)
    game.update_plans(seat, attacks_left_turn=game.state.turn if order.leave_attacks else 0)
    if game.private_state.plans[seat].queue_turn == game.state.turn:
        game.update_plans(seat, queue=())
    if orders := collect_sealed_order(game, seat, order):
        _play_plots(game, orders)


def run_plotting_step(game: MatchContext) -> list[Decision]:
    movable_mechs = [
        mech for mech in _list_unmoved_mechs(game.battlefield) if needs_move_decision(game, mech)
    ]
    decisions = create_sealed_decisions(game.get_view(), DecisionKind.MOVE, movable_mechs)
    if not all(decision.answered for decision in decisions):
        return decisions
    _play_plots(game, reveal_sealed_orders(game, DecisionKind.MOVE))
    return []


def _list_unmoved_mechs(battlefield: Battlefield) -> list[Mech]:
    return [mech for mech in battlefield.survivors if not mech.activity.moved]


def _sort_plotted_moves(orders: Iterable[Order]) -> dict[str, QueuedMove]:
    """Return the plotted moves by tag, with rams last so that their targets move first."""
    entries = [entry for order in orders if isinstance(order, PlotMoves) for entry in order.moves]
    return {
        entry.move.mech: entry for entry in sorted(entries, key=lambda entry: bool(entry.move.ram))
    }


def _get_loser_destinations(game: MatchContext, orders: Mapping[int, Order]) -> dict[str, Hex]:
    """Return the destinations of the Initiative loser's plotted moves, by tag.

    Rams and moves that leave play are excluded.
    """
    destinations: dict[str, Hex] = {}
    for seat, order in orders.items():
        view = game.get_view(seat)
        if isinstance(order, PlotMoves) and view.side != game.state.initiative:
            with suppress(IllegalOrder):  # illegal before any move was played
                battlefield = preview_queued_moves(view, order.moves)
                moves = (entry.move for entry in order.moves)
                destinations |= {
                    move.mech: battlefield[move.mech].hex
                    for move in moves
                    if not (move.ram or move.leaves_play)
                }
    return destinations


def _must_yield(game: MatchContext, move: Move, loser_destinations: Mapping[str, Hex]) -> bool:
    """Return whether `move` is the Initiative winner's and ends in a contested hex.

    A hex is contested if an unplayed move in `loser_destinations` ends there.
    """
    winner = game.state.initiative
    losers = (mech for mech in _list_unmoved_mechs(game.battlefield) if mech.controller != winner)
    pending = {loser_destinations[mech.tag] for mech in losers if mech.tag in loser_destinations}
    if not pending or game[move.mech].controller != winner:
        return False
    return plan_move(game.battlefield, move).end.hex in pending


def _play_plots(game: MatchContext, orders: Mapping[int, Order]) -> None:
    plots, initial_battlefield = _sort_plotted_moves(orders.values()), game.battlefield
    index_by_tag = {tag: index for index, tag in enumerate(plots)}
    notices: dict[int, list[str]] = {}
    is_loser_first = get_active_revision().loser_gets_contested_hex
    loser_destinations = _get_loser_destinations(game, orders) if is_loser_first else {}
    game.update_state(lines_of_fire=())
    while unmoved_mechs := _list_unmoved_mechs(game.battlefield):
        # 'Mechs with no plot stand still, and take the side's first turns.
        mech = min(
            select_eligible_mechs(game, unmoved_mechs),
            key=lambda mech: index_by_tag.get(mech.tag, -1),
        )
        move, reason = Move(mech.tag), None
        if mech.tag in plots and mech.controller == initial_battlefield[mech.tag].controller:
            move, reason = _resolve_plotted_move(
                game.battlefield, plots[mech.tag], initial_battlefield
            )
            if _must_yield(game, move, loser_destinations):
                game.update_state(pending_sides=(1 - mech.controller, *game.state.pending_sides))
                continue
        if reason:
            game.emit_event(MoveBlocked(mech.tag, plots[mech.tag].move.ram))
            seat = game.get_view().seating.get_commander(mech)
            notices.setdefault(seat, []).append(f"{mech}'s move was spoiled. {reason}")
            # The stealth and AMS settings apply even if the move is blocked.
            move = replace(move, stealth=plots[mech.tag].move.stealth, ams=plots[mech.tag].move.ams)
        play_move(game, replace(move, unattended=True))
    for seat, lines in notices.items():
        game.update_plans(seat, notice=f"Turn {game.state.turn}: {' '.join(lines)}")
    game.enter_phase(Phase.WEAPONS)


def _resolve_plotted_move(
    battlefield: Battlefield, entry: QueuedMove, initial_battlefield: Battlefield
) -> tuple[Move, str | None]:
    """Return the move to play for `entry`, and the reason if it is not the plotted one."""
    mech, move = battlefield[entry.move.mech], entry.move
    if (mech.hex, mech.facing) != (entry.origin, entry.facing):
        return Move(mech.tag), "It had been pushed or had fallen, so it stayed where it was."
    try:
        return plan_move(battlefield, retarget_ram(battlefield, move)).move, None
    except IllegalOrder as error:
        destination = initial_battlefield[move.ram].hex if move.ram else move.landing or mech.hex
        return truncate_to_legal(
            battlefield, move, destination
        ), f"{error} It went as far as it could."
