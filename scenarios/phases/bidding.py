"""Ready, the coin flip and the auction for the bid side."""

from rules.battle_value import compute_battle_value
from rules.errors import IllegalOrder
from scenarios.definition import rosters
from scenarios.definition.scenario import BidUnit
from scenarios.model.events import BidPlaced, CoinFlipped, DroppedOut, Readied
from scenarios.model.orders import Bid, DropOut, Order, Ready
from scenarios.model.state import BidRecord, Decision, DecisionKind, Phase
from scenarios.model.view import View
from scenarios.teams.seating import TEAMS
lazy from scenarios.engine.match_context import MatchContext

UNDERBID_TONS = 5
MAX_BID_TONS = 2500
MAX_BID_BATTLE_VALUE = 50_000
MAX_BID_TURNS = 30
_BID_DECREMENTS = {
    BidUnit.TONS: UNDERBID_TONS,
    BidUnit.BATTLE_VALUE: 100,
    BidUnit.TURNS: 1,
    BidUnit.NONE: 1,
}


def _get_next_bidder(view: View) -> int:
    bids = view.state.bids
    return 1 - bids[-1].team if bids else view.state.opener


def get_bid_decrement(view: View) -> int:
    """Return the minimum amount by which a bid must undercut the previous one."""
    return _BID_DECREMENTS[view.scenario.bid_unit]


def get_max_opening_bid(view: View) -> int:
    max_bids = {
        BidUnit.BATTLE_VALUE: MAX_BID_BATTLE_VALUE,
        BidUnit.TURNS: view.scenario.turns or MAX_BID_TURNS,
    }
    return max_bids.get(view.scenario.bid_unit, MAX_BID_TONS)


def get_bid_unit(view: View) -> str:
    return {BidUnit.BATTLE_VALUE: "BV", BidUnit.TURNS: "turns"}.get(view.scenario.bid_unit, "tons")


def format_bid(view: View, amount: int) -> str:
    return "1 turn" if amount == 1 else f"{amount} {get_bid_unit(view)}"


def get_min_bid(view: View, team: int | None = None) -> int:
    """Return the cost of the minimum force of `team` on the bid side, or 1 for turns.

    `team` defaults to the viewer's team, or for a spectator to the next bidder.
    """
    if team is None:
        team = _get_next_bidder(view) if view.team is None else view.team
    scenario, side = view.scenario, view.scenario.sides[view.scenario.bid_side]
    if scenario.bid_unit is BidUnit.TURNS:
        return 1
    minimum_force = rosters.get_minimum_force(view.config, scenario.bid_side, team)
    if scenario.bid_unit is BidUnit.BATTLE_VALUE:
        return sum(
            compute_battle_value(design, side.gunnery, side.piloting) for design in minimum_force
        )
    return sum(design.tons for design in minimum_force)


def get_max_bid(view: View) -> int:
    bids = view.state.bids
    return bids[-1].amount - get_bid_decrement(view) if bids else get_max_opening_bid(view)


def check_ready(view: View, order: Order) -> None:
    assert isinstance(order, Ready)
    if view.decision and view.decision.answered:
        raise IllegalOrder("You are already ready. The match starts when your opponent is.")
    if not order.entropy:
        raise IllegalOrder("Ready must bring some entropy for the dice.")


def perform_ready(game: MatchContext, seat: int, order: Order) -> None:
    assert isinstance(order, Ready)
    team = game.config.teams[seat]
    game.add_entropy(team, order.entropy)
    game.emit_event(Readied(team, order.entropy))


def run_ready_step(game: MatchContext) -> list[Decision]:
    entropy = game.state.entropy
    if not all(entropy):
        get_captain = game.get_view().seating.get_captain
        return [
            Decision(get_captain(team), DecisionKind.READY, answered=bool(entropy[team]))
            for team in TEAMS
        ]
    game.enter_phase(Phase.BIDDING)
    game.update_state(opener=game.dice.pick_one(TEAMS))
    if not game.config.scenario.has_bid:
        game.update_state(team_by_side=(game.state.opener, 1 - game.state.opener))
    game.emit_event(CoinFlipped(game.state.opener))
    return []


def check_bid(view: View, order: Order) -> None:
    min_bid, max_bid = get_min_bid(view), get_max_bid(view)
    bids = view.state.bids
    range_text = f"from {min_bid:,} to {max_bid:,}" if min_bid < max_bid else f"{min_bid:,}"
    hint = f"Bid {range_text} {get_bid_unit(view)}{', or drop out' if bids else ''}."
    if isinstance(order, DropOut):
        if not bids:
            raise IllegalOrder(f"The opener must bid. {hint}")
        return
    assert isinstance(order, Bid)
    if order.amount < min_bid:
        reason = "That is no time at all." if min_bid == 1 else "A bid must buy at least one 'Mech."
        raise IllegalOrder(f"{reason} {hint}")
    if order.amount > max_bid and bids:
        decrement_text = format_bid(view, get_bid_decrement(view))
        raise IllegalOrder(f"Bid at least {decrement_text} under {bids[-1].amount:,}. {hint}")
    if order.amount > max_bid:
        limit_text = "a force can weigh" if get_bid_unit(view) == "tons" else "anyone may bid"
        raise IllegalOrder(f"That is more than {limit_text}. {hint}")


def perform_bid(game: MatchContext, seat: int, order: Order) -> None:
    team = game.config.teams[seat]
    if isinstance(order, Bid):
        game.update_state(bids=(*game.state.bids, BidRecord(team, order.amount)))
        game.emit_event(BidPlaced(team, order.amount))
    else:
        _drop_out(game, team, forced=False)


def _drop_out(game: MatchContext, team: int, forced: bool) -> None:
    bid_side_first = game.config.scenario.bid_side == 0
    game.update_state(team_by_side=(1 - team, team) if bid_side_first else (team, 1 - team))
    game.emit_event(DroppedOut(team, forced, game.state.bids[-1].amount))


def run_bidding_step(game: MatchContext) -> list[Decision]:
    view = game.get_view()
    team = _get_next_bidder(view)
    if not view.state.team_by_side:
        if get_max_bid(view) >= get_min_bid(view, team):
            return [Decision(view.seating.get_captain(team), DecisionKind.BID)]
        _drop_out(game, team, forced=True)
    game.enter_phase(Phase.DEPLOYMENT)
    return []
