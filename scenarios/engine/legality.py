"""Order validation. It uses only a `View`, so an error message cannot leak a secret."""

from collections.abc import Callable
from dataclasses import dataclass

from rules.errors import IllegalOrder
from scenarios.missions import choices
from scenarios.model.orders import ConcedeForCaptain, Leave, Order, PlanAhead, Repair
from scenarios.model.state import Decision, DecisionKind
from scenarios.model.view import View
from scenarios.phases import bidding, deployment, movement, plots
from scenarios.phases.attacks import PhysicalPhase, WeaponPhase
from scenarios.plans import planning
from scenarios.special.kinds import SPECIAL_RULES
from scenarios.teams import leaving
lazy from scenarios.engine.match_context import MatchContext

TASK_DESCRIPTIONS = {
    DecisionKind.READY: "press Ready",
    DecisionKind.BID: "bid",
    DecisionKind.DEPLOY: "pick a force and deploy",
    **{rule.decision_kind: rule.task_description for rule in SPECIAL_RULES.values()},
    DecisionKind.PLACE: "place a 'Mech",
    DecisionKind.CHOOSE: "make a choice",
    DecisionKind.MOVE: "move a 'Mech",
    DecisionKind.FIRE: "declare weapon attacks",
    DecisionKind.PHYSICAL: "declare physical attacks",
}


class OutOfTurnError(IllegalOrder):
    """The order answers a decision that is not currently open for this player."""


# An alias is evaluated lazily, so the computer player loads no module that holds secrets.
type _Perform = Callable[[MatchContext, int, Order], None]


@dataclass(frozen=True, slots=True)
class OrderHandler:
    check: Callable[[View, Order], None]
    perform: _Perform


WEAPON_PHASE, PHYSICAL_PHASE = WeaponPhase(), PhysicalPhase()
_HANDLERS = {
    DecisionKind.READY: OrderHandler(bidding.check_ready, bidding.perform_ready),
    DecisionKind.BID: OrderHandler(bidding.check_bid, bidding.perform_bid),
    DecisionKind.DEPLOY: OrderHandler(deployment.check_deploy, deployment.perform_deploy),
    DecisionKind.PLACE: OrderHandler(deployment.check_placement, deployment.perform_placement),
    DecisionKind.CHOOSE: OrderHandler(choices.check_choice, choices.perform_choice),
    DecisionKind.MOVE: OrderHandler(movement.check_move, movement.perform_move),
    DecisionKind.FIRE: OrderHandler(WEAPON_PHASE.check_order, WEAPON_PHASE.perform_order),
    DecisionKind.PHYSICAL: OrderHandler(PHYSICAL_PHASE.check_order, PHYSICAL_PHASE.perform_order),
}


def get_order_handler(view: View, decision_kind: DecisionKind) -> OrderHandler:
    if decision_kind is DecisionKind.MOVE and view.config.has_sealed_movement:
        return OrderHandler(plots.check_plot, plots.perform_plot)
    rule = view.scenario.find_rule_for_decision(decision_kind)
    return OrderHandler(rule.check_order, rule.perform_order) if rule else _HANDLERS[decision_kind]


def check_playing(view: View) -> None:
    if view.seat is None:
        raise IllegalOrder("You are not playing in this match. You can look: /status, /map.")
    if view.state.result:
        raise IllegalOrder("This match is over. /challenge starts another.")


def require_open_decision(
    view: View, decision_kind: DecisionKind | None = None, decision_id: int | None = None
) -> Decision:
    """Return `view.decision` if it matches `decision_kind` and `decision_id`.

    None matches any value. Raise `OutOfTurnError` otherwise.
    """
    check_playing(view)
    own_decision = view.decision
    if (
        own_decision
        and decision_kind in (None, own_decision.kind)
        and decision_id in (None, own_decision.id)
    ):
        return own_decision
    if own_decision and not own_decision.answered:
        turn_text = f"It is your turn to {TASK_DESCRIPTIONS[own_decision.kind]}."
    else:
        is_own_team = any(
            view.config.teams[decision.seat] == view.team for decision in view.pending_decisions
        )
        turn_text = f"It is your {'teammate' if is_own_team else 'opponent'}'s turn to "
        turn_text += f"{TASK_DESCRIPTIONS[view.pending_decisions[0].kind]}."
    if decision_id not in (None, view.pending_decisions[0].id):
        raise OutOfTurnError(
            f"That was for an earlier decision, and the match has moved on. {turn_text}"
        )
    raise OutOfTurnError(
        f"You cannot {TASK_DESCRIPTIONS[decision_kind]} now. {turn_text}"
        if decision_kind
        else turn_text
    )


def validate_order(view: View, order: Order, decision_id: int | None = None) -> None:
    """Raise `IllegalOrder` unless `view.seat` may give `order` now."""
    check_playing(view)
    if order.decision_kind:
        require_open_decision(view, order.decision_kind, decision_id)
        get_order_handler(view, order.decision_kind).check(view, order)
    elif isinstance(order, PlanAhead):
        planning.check_plan(view, order)
    elif isinstance(order, Repair):
        raise IllegalOrder("Only an organizer repairs a match. /judge calls one.")
    elif isinstance(order, Leave):
        leaving.check_leave(view, order)
    elif not isinstance(order, ConcedeForCaptain):
        leaving.check_concession(view)


def get_rejection_reason(view: View, order: Order) -> str | None:
    """Return the error message if `order` is illegal for `view.seat`, otherwise None."""
    try:
        validate_order(view, order)
    except IllegalOrder as error:
        return str(error)
    return None
