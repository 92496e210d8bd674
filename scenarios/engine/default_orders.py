"""The orders that are played when a player's time limit expires."""

from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.weapon_plan import Volley
from rules.moves.reach import is_legal
from rules.moves.resolve import should_stand
from rules.moves.steps import Move, Step
from scenarios.definition.scenario import BidUnit
from scenarios.missions import choices
from scenarios.model.orders import (
    Bid,
    DeclareFire,
    DeclarePhysical,
    Deploy,
    DropOut,
    MoveMech,
    Order,
    PlaceMechs,
    PlotMoves,
    Ready,
)
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.phases.bidding import get_max_opening_bid, get_min_bid
from scenarios.phases.movement import is_mid_move
from scenarios.plans.queues import convert_queue_to_plot
from scenarios.suggestions.forces import suggest_force
from scenarios.suggestions.placement import suggest_positions

OPENING_BID = 300
OPENING_BIDS = {BidUnit.TONS: OPENING_BID, BidUnit.BATTLE_VALUE: 6000}


def get_opening_bid(view: View) -> int:
    default_bid = OPENING_BIDS.get(view.scenario.bid_unit, get_max_opening_bid(view))
    return min(get_max_opening_bid(view), max(default_bid, get_min_bid(view)))


def create_default_order(view: View, entropy: str) -> Order:
    """Return a legal order for `view.decision`. In combat the default is to do nothing.

    `entropy` is used for Ready and seeds secret choices, so it must be unpredictable.
    """
    assert view.decision
    decision_kind, tags = view.decision.kind, view.decision.mechs
    if decision_kind is DecisionKind.READY:
        return Ready(entropy)
    if decision_kind is DecisionKind.BID:
        return DropOut() if view.state.bids else Bid(get_opening_bid(view))
    if decision_kind is DecisionKind.DEPLOY:
        # Fielding a Reserve may consume it, which only its owner should decide.
        return Deploy(suggest_force(view, spare_reserves=True))
    if decision_kind is DecisionKind.PLACE:
        return PlaceMechs(suggest_positions(view))
    if decision_kind is DecisionKind.CHOOSE:
        return choices.suggest_choice(view, entropy)
    if rule := view.scenario.find_rule_for_decision(decision_kind):
        return rule.create_default_order(view, entropy)
    if decision_kind is DecisionKind.MOVE and view.config.has_sealed_movement:
        return PlotMoves(convert_queue_to_plot(view))
    if decision_kind is DecisionKind.MOVE:
        return MoveMech(_create_default_move(view, tags[0]))
    tags = tags if view.is_sealed else tags[:1]
    if decision_kind is DecisionKind.FIRE:
        # Also decline physical attacks, or the turn would wait for the absent player again.
        return DeclareFire(
            tuple(map(Volley, tags)), () if view.config.has_sealed_movement else None
        )
    return DeclarePhysical(tuple(map(PhysicalAttack, tags)))


def _create_default_move(view: View, tag: str) -> Move:
    """Return a move that stands still.

    A 'Mech that has just fallen tries to stand up, as it would in a queued move.
    """
    mech, stand_up_move = view.battlefield[tag], Move(tag, steps=(Step.UP,), unattended=True)
    if is_mid_move(mech) and should_stand(mech) and is_legal(view.battlefield, stand_up_move):
        return stand_up_move
    return Move(tag, unattended=True)
