"""Validate and store players' plans, and convert them to orders when they are due."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rules.attacks.physical_plan import PhysicalAttack
from rules.battlefield import Battlefield
from rules.errors import IllegalOrder
from rules.events import Event, Fell
from rules.mech import Mech
from rules.moves.plan import plan_move
from rules.revisions import get_active_revision
from scenarios.model.orders import (
    Bid,
    DeclareFire,
    DeclarePhysical,
    DropOut,
    KeepChoice,
    MoveMech,
    Order,
    PlanAhead,
    PlotMoves,
    QueueMoves,
    SetFloor,
)
from scenarios.model.plans import Floor, Plans, QueuedMove
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.phases.attacks import get_legal_or_fallback
from scenarios.phases.bidding import (
    format_bid,
    get_bid_unit,
    get_max_bid,
    get_max_opening_bid,
    get_min_bid,
)
from scenarios.phases.movement import check_move, is_mid_move
from scenarios.phases.plots import check_plot
from scenarios.phases.turn_order import get_command_rejection_reason
from scenarios.plans.queues import (
    ATTACK_PHASES,
    convert_queue_to_plot,
    get_queue_turn,
    preview_queued_moves,
)
from scenarios.suggestions.attacks import suggest_physicals, suggest_volley
lazy from scenarios.engine.match_context import MatchContext


def check_plan(view: View, order: PlanAhead) -> None:
    if isinstance(order, SetFloor) and order.floor:
        _check_floor(view, order.floor)
    elif isinstance(order, QueueMoves) and order.moves:
        if view.side is None or view.state.deployed <= view.side:
            raise IllegalOrder("Moves can be queued once your force is on the board.")
        if order.turn != get_queue_turn(view):
            raise IllegalOrder(
                f"Those moves are for turn {order.turn}. You can plan turn "
                f"{get_queue_turn(view)} now."
            )
        if order.turn == view.state.turn and view.list_own_sealed(DecisionKind.MOVE, PlotMoves):
            raise IllegalOrder("Your moves for this turn are sealed. /orders lets you change them.")
        if any(entry.unless_within < 0 for entry in order.moves):
            raise IllegalOrder("A condition's range is 1 or more, or 0 for no condition.")
        preview_queued_moves(view, order.moves)
    elif isinstance(order, KeepChoice) and not view.can_keep_choice:
        raise IllegalOrder("You have no possessed 'Mech to keep.")


def _check_floor(view: View, floor: Floor) -> None:
    check_bidding(view)
    max_bid = get_max_opening_bid(view)
    if not get_min_bid(view) <= floor.amount <= max_bid:
        raise IllegalOrder(
            f"A floor is from {get_min_bid(view)} to {max_bid:,} {get_bid_unit(view)}."
        )
    if floor.opening is not None and not floor.amount <= floor.opening <= max_bid:
        raise IllegalOrder(
            f"Open from your floor, {floor.amount:,}, up to {max_bid:,} {get_bid_unit(view)}."
        )


def check_bidding(view: View) -> None:
    if not view.scenario.has_bid:
        raise IllegalOrder("This scenario has no bid. A coin gives out the sides.")
    if view.state.team_by_side:
        raise IllegalOrder("The bidding is over.")
    if not view.is_captain:
        raise IllegalOrder("Your captain bids for your team.")


def store_plan(game: MatchContext, seat: int, order: PlanAhead) -> None:
    if isinstance(order, SetFloor):
        game.update_plans(seat, floor=order.floor, notice="")
    elif isinstance(order, QueueMoves):
        game.update_plans(seat, queue=order.moves, queue_turn=order.turn, notice="")
    elif isinstance(order, KeepChoice):
        game.update_plans(seat, keep_choice=order.keep, notice="")


def take_planned_order(game: MatchContext) -> tuple[int, Order] | None:
    """Return the seat and order that a plan gives for a pending decision, or None."""
    for decision in game.get_view().pending_decisions:
        rule = game.config.scenario.find_rule_for_decision(decision.kind)
        planner = rule.get_planned_order if rule else _PLANNERS.get(decision.kind)
        if planner and (order := planner(game, game.get_view(decision.seat), decision.seat)):
            return decision.seat, order
    return None


def _plan_bid_order(game: MatchContext, view: View, seat: int) -> Order | None:
    floor = view.plans.floor
    if floor is None:
        return None
    if not view.state.bids:
        return Bid(floor.opening) if floor.opening else None
    if get_max_bid(view) >= floor.amount:
        return Bid(get_max_bid(view))
    if floor.then_drop_out:
        return DropOut()
    game.update_plans(
        seat,
        floor=None,
        notice=f"The bidding has reached your floor of {format_bid(view, floor.amount)}.",
    )
    return None


def _plan_move_order(game: MatchContext, view: View, seat: int) -> Order | None:
    plans = view.plans
    if not plans.queue or plans.queue_turn != view.state.turn:
        return None
    if get_active_revision().queue_skips_enemy_controlled and _skip_uncommanded_moves(
        game, view, seat
    ):
        return _plan_move_order(game, game.get_view(seat), seat)
    if view.config.has_sealed_movement:
        return _plan_plot_order(game, view, seat)
    entry = plans.queue[0]
    if any(
        is_mid_move(mech) and mech.tag != entry.move.mech for mech in view.battlefield.survivors
    ):
        return None  # queued after that fall; play it once the fallen 'Mech's move has ended
    order = MoveMech(replace(entry.move, unattended=True))
    try:
        _check_queued_move(view, entry, order)
    except IllegalOrder as error:
        game.update_plans(seat, queue=(), notice=f"Your queue has stopped. {error}")
        return None
    game.update_plans(seat, queue=plans.queue[1:])
    return order


def _plan_plot_order(game: MatchContext, view: View, seat: int) -> Order | None:
    """Return the queue as a plot, if it has a move for every 'Mech in the decision."""
    assert view.decision
    order = PlotMoves(queue := convert_queue_to_plot(view))
    try:
        check_plot(view, order)
    except IllegalOrder as error:
        game.update_plans(seat, queue=(), notice=f"Your queue has stopped. {error}")
        return None
    return order if {entry.move.mech for entry in queue} >= set(view.decision.mechs) else None


def _skip_uncommanded_moves(game: MatchContext, view: View, seat: int) -> bool:
    """Remove queued moves of 'Mechs that `seat` no longer commands.

    Return whether any were removed.
    """
    uncommanded = {
        mech.tag: mech for mech in view.battlefield.survivors if not view.can_command(mech)
    }
    skipped = [
        uncommanded[entry.move.mech] for entry in view.plans.queue if entry.move.mech in uncommanded
    ]
    if skipped:
        reasons = (
            f"{mech} {get_command_rejection_reason(view, mech)}, so its move is skipped."
            for mech in skipped
        )
        remaining_queue = tuple(
            entry for entry in view.plans.queue if entry.move.mech not in uncommanded
        )
        continuation_text = ["The rest of your queue stands."] if remaining_queue else []
        game.update_plans(
            seat, queue=remaining_queue, notice=" ".join([*reasons, *continuation_text])
        )
    return bool(skipped)


def _check_queued_move(view: View, entry: QueuedMove, order: MoveMech) -> None:
    mech = view.battlefield[entry.move.mech]
    if reason := get_command_rejection_reason(view, mech):
        raise IllegalOrder(f"{mech} {reason}.")
    if (mech.hex, mech.facing) != (entry.origin, entry.facing):
        raise IllegalOrder(f"{mech} has been moved or has fallen since you planned its move.")
    check_move(view, order)
    if reason := explain_broken_condition(view, view.battlefield, entry):
        raise IllegalOrder(reason)


def explain_broken_condition(view: View, battlefield: Battlefield, entry: QueuedMove) -> str | None:
    """Return why `entry.unless_within` forbids the move on `battlefield`, or None."""
    if not entry.unless_within:
        return None
    mech, destination = battlefield[entry.move.mech], plan_move(battlefield, entry.move).end.hex
    for enemy in battlefield.survivors:
        is_near = enemy.hex.get_range_to(destination) <= entry.unless_within
        if is_near and enemy.controller != view.side and enemy.activity.moved:
            return (
                f"{enemy} has ended its move at range {enemy.hex.get_range_to(destination)} from "
                f"{view.board.format_hex(destination)}, and {mech}'s move was not to be played "
                "with an enemy "
                f"within {entry.unless_within}."
            )
    return None


def _list_auto_attack_mechs(view: View) -> list[Mech]:
    """Return the decision's 'Mechs if the viewer chose suggested attacks for this turn."""
    assert view.decision
    tags = view.decision.mechs if view.plans.attacks_left_turn == view.state.turn else ()
    return [view.battlefield[tag] for tag in (tags if view.is_sealed else tags[:1])]


def _plan_fire_order(game: MatchContext, view: View, seat: int) -> Order | None:
    volleys = tuple(
        suggest_volley(view.battlefield, mech) for mech in _list_auto_attack_mechs(view)
    )
    return DeclareFire(volleys) if volleys else None


def _plan_physical_order(game: MatchContext, view: View, seat: int) -> Order | None:
    if view.plans.physicals_turn != view.state.turn or view.decision is None:
        blows = suggest_physicals(
            view.battlefield, _list_auto_attack_mechs(view), view.state.physicals
        )
        return DeclarePhysical(blows) if blows else None
    planned = [
        physical for physical in view.plans.physicals if physical.mech in view.decision.mechs
    ]
    if not (view.is_sealed or planned):
        return None
    attacks: list[PhysicalAttack] = []
    for planned_attack in planned if view.is_sealed else planned[:1]:
        attacks.append(
            get_legal_or_fallback(
                view.battlefield, planned_attack, (*view.state.physicals, *attacks)
            )
        )
        if attacks[-1] != planned_attack:
            fallback_text = f"tried a {attacks[-1].blow}" if attacks[-1].blow else "held back"
            notice = (
                f"{view.battlefield[planned_attack.mech]} {fallback_text}: its planned attack had "
                "become illegal."
            )
            game.update_plans(seat, notice=notice)
    return DeclarePhysical(tuple(attacks))


_PLANNERS: dict[DecisionKind, Callable[[MatchContext, View, int], Order | None]] = {
    DecisionKind.BID: _plan_bid_order,
    DecisionKind.MOVE: _plan_move_order,
    DecisionKind.FIRE: _plan_fire_order,
    DecisionKind.PHYSICAL: _plan_physical_order,
}


def stop_queue_after_fall(
    game: MatchContext, seat: int, order: Order, events: Sequence[Event]
) -> None:
    """Cancel the queue of `seat` if `events` show a fall during the move `order`."""
    fallen = [event.mech for event in events if isinstance(event, Fell)]
    if isinstance(order, MoveMech) and fallen and game.private_state.plans[seat].queue:
        game.update_plans(seat, queue=(), notice=f"Your queue has stopped. {game[fallen[0]]} fell.")


def expire_plans(game: MatchContext) -> None:
    """Discard the plans whose turn or phase has passed."""
    state = game.state
    for seat, plans in enumerate(game.private_state.plans):
        if plans.floor and state.team_by_side:
            game.update_plans(seat, floor=None)
        if plans.physicals_turn and (plans.physicals_turn < state.turn or state.result):
            game.update_plans(seat, physicals=(), physicals_turn=0)
        if plans.attacks_left_turn and (plans.attacks_left_turn < state.turn or state.result):
            game.update_plans(seat, attacks_left_turn=0)
        if plans.queue and state.result:
            game.update_plans(seat, queue=())
        elif plans.queue and plans.queue_turn < state.turn + (state.phase in ATTACK_PHASES):
            tags = ", ".join(entry.move.mech for entry in plans.queue)
            notice = f"Your queue for turn {plans.queue_turn} has expired, unplayed for {tags}."
            game.update_plans(seat, queue=(), notice=notice)


def get_plans_surviving_undo(current: View, earlier: View) -> Plans:
    """Return the plans that survive an opponent's undo to `earlier`, in the first revision.

    Planned physical attacks never survive, since they may have been revealed.
    """
    plans = Plans(floor=current.plans.floor)
    if current.keepable_tag == earlier.keepable_tag:
        plans = replace(plans, keep_choice=current.plans.keep_choice)
    queue, turn = current.plans.queue, current.plans.queue_turn
    if (queue, turn) == (earlier.plans.queue, earlier.plans.queue_turn):
        return replace(plans, queue=queue, queue_turn=turn)
    notice = "Your queue has stopped. An order that came before it was taken back."
    return replace(plans, notice=notice) if queue else plans
