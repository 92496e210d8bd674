"""The computer's estimate of a fair bid, and its bidding."""

from rules.dice import SeededDice
from scenarios.definition import rosters
from scenarios.definition.scenario import BidUnit
from scenarios.model.orders import Bid, DropOut, Order
from scenarios.model.plans import Floor
from scenarios.model.view import View
from scenarios.opponent.situation import find_race_condition
from scenarios.opponent.style import Style
from scenarios.phases.bidding import (
    UNDERBID_TONS,
    get_bid_decrement,
    get_max_bid,
    get_max_opening_bid,
    get_min_bid,
)

# Tons needed per ton of the other side, fitted with `batchall balance`.
ENEMY_CONTROL_TONS_RATIO = 1.5
RACE_TONS_RATIO = 0.9
DEFAULT_FORCE_TONS = 400  # used when the force has no limit
OPENING_MARGIN = 30
BATTLE_VALUE_PER_TON = 20  # approximate


def estimate_fair_bid(view: View) -> int:
    """Estimate the bid at which the bid side wins half of its games."""
    scenario = view.scenario
    other = scenario.sides[1 - scenario.bid_side]
    if scenario.fair_bid or scenario.bid_unit is BidUnit.TURNS:
        return scenario.fair_bid or min(get_max_opening_bid(view), scenario.typical_turns)
    heaviest = rosters.list_roster(view.config, 1 - scenario.bid_side)[-1].tons
    tons: float = min(other.force.tons or DEFAULT_FORCE_TONS, heaviest * other.force.most)
    if other.force.battle_value:
        tons = min(tons, other.force.battle_value / BATTLE_VALUE_PER_TON)
    tons = tons * other.picks_mechs + sum(view.designs[mech.design].tons for mech in other.mechs)
    for rule in scenario.special:
        if rule.could_move_enemies():
            tons *= ENEMY_CONTROL_TONS_RATIO ** (1 if rule.side == other.name else -1)
    if race := find_race_condition(view):
        tons *= RACE_TONS_RATIO ** (1 if race.winner == other.name else -1)
    amount = tons * BATTLE_VALUE_PER_TON if scenario.bid_unit is BidUnit.BATTLE_VALUE else tons
    return get_bid_decrement(view) * round(amount / get_bid_decrement(view))


def choose_bid_floor(view: View, seed: str, style: Style) -> Floor:
    """Return a floor near the fair bid, randomized so that earlier games do not reveal it."""
    if style.bid is not None:
        return Floor(style.bid, opening=style.bid)
    offset_steps = SeededDice(seed, ("floor", str(view.seat))).roll_die(7) - 4
    if view.scenario.bid_unit is BidUnit.TURNS:
        offset_steps = round(offset_steps / 3)
    amount = max(
        get_min_bid(view),
        min(
            get_max_opening_bid(view),
            estimate_fair_bid(view) + get_bid_decrement(view) * offset_steps,
        ),
    )
    margin = OPENING_MARGIN // UNDERBID_TONS * get_bid_decrement(view)
    return Floor(amount, opening=min(get_max_opening_bid(view), amount + margin))


def choose_bid(view: View, seed: str, style: Style) -> Order:
    bid_floor = choose_bid_floor(view, seed, style)
    assert bid_floor.opening
    if get_max_bid(view) < bid_floor.amount:
        return DropOut()
    # Dropping straight to the opening bid saves the player dozens of rounds after a very high bid.
    return Bid(min(get_max_bid(view), bid_floor.opening))
