"""The computer's order for each kind of decision, and its advance plans."""

from rules.dice import SeededDice
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.legality import get_rejection_reason
from scenarios.model.orders import (
    DeclareFire,
    DeclarePhysical,
    KeepChoice,
    MoveMech,
    Order,
    PlotMoves,
    Possess,
    Ready,
    SetFloor,
)
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.opponent import attacks, bids, queues, setup
from scenarios.opponent.moves import choose_move, sort_by_move_order
from scenarios.opponent.possessing import choose_possession_target, would_keep_target
from scenarios.opponent.situation import Situation
from scenarios.opponent.style import DEFAULT_STYLE, Style
from scenarios.phases.attacks import preview_volleys
from scenarios.special.cooling_faults import CoolingFaults
from scenarios.special.smoke import Smoke


def choose(view: View, seed: str, style: Style = DEFAULT_STYLE) -> Order:
    """Return a legal order for `view.decision`, deterministic in `view` and `seed`.

    Anyone who knows `seed` can derive the computer's bid floor and cooling faults.
    """
    assert view.decision, "view.decision is None"
    decision_kind, tags = view.decision.kind, view.decision.mechs
    dice = SeededDice(seed, (decision_kind, str(view.seat)))
    if decision_kind is DecisionKind.READY:
        return Ready(str(dice.roll_die(10**18)))
    if decision_kind is DecisionKind.BID:
        return bids.choose_bid(view, seed, style)
    if decision_kind in (DecisionKind.CHOOSE, DecisionKind.PLACE):
        return create_default_order(view, seed)
    situation = Situation(view, style)
    if decision_kind is DecisionKind.DEPLOY:
        order = setup.choose_deployment(situation, dice)
        # A small zone may not fit the chosen group.
        return create_default_order(view, seed) if get_rejection_reason(view, order) else order
    if decision_kind is DecisionKind.SMOKE and (smoke := view.scenario.find_rule(Smoke)):
        return setup.choose_smoke(situation, smoke)
    if decision_kind is DecisionKind.FAULTS and (faults := view.scenario.find_rule(CoolingFaults)):
        return setup.choose_faults(situation, faults, dice)
    mechs = [view.battlefield[tag] for tag in tags]
    if decision_kind is DecisionKind.POSSESS:
        return Possess(choose_possession_target(situation, mechs).tag)
    if decision_kind is DecisionKind.MOVE and view.config.has_sealed_movement:
        return PlotMoves(queues.plan_queued_moves(view, style))
    if decision_kind is DecisionKind.MOVE:
        return MoveMech(
            choose_move(situation, view.battlefield, sort_by_move_order(situation, mechs)[0])
        )
    tags = tags if view.is_sealed else tags[:1]
    if decision_kind is DecisionKind.FIRE:
        return _choose_fire_order(situation, tags)
    return DeclarePhysical(attacks.choose_physical_attacks(situation, view.battlefield, tags))


def _choose_fire_order(situation: Situation, tags: tuple[str, ...]) -> DeclareFire:
    view = situation.view
    volleys = tuple(attacks.choose_volley(situation, view.battlefield[tag]) for tag in tags)
    if not view.is_sealed:
        return DeclareFire(volleys)
    own_tags = [mech.tag for mech in view.battlefield.survivors if view.can_command(mech)]
    blows = attacks.choose_physical_attacks(situation, preview_volleys(view, volleys), own_tags)
    return DeclareFire(volleys, then=tuple(physical for physical in blows if physical.blow))


def plan_ahead(view: View, seed: str, style: Style = DEFAULT_STYLE) -> Order | None:
    """Return a plan to submit now, or None. There is none while a decision is unanswered."""
    state = view.state
    if state.result or (view.decision and not view.decision.answered):
        return None
    if view.side is None:
        return (
            None
            if view.plans.floor or not (view.scenario.has_bid and view.is_captain)
            else SetFloor(bids.choose_bid_floor(view, seed, style))
        )
    keep = would_keep_target(view, style)
    if keep not in (None, view.plans.keep_choice):
        return KeepChoice(bool(keep))
    # A plot made before this turn's rolls would be worse, and would save no waiting.
    is_useful = style.queues and state.turn and not view.config.has_sealed_movement
    return queues.create_queue_order(view, style) if is_useful else None
