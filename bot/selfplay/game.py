"""Play one game between computer players, using the same orders as human players."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from bot.selfplay.random_player import choose_random_order
from rules.events import Event
from scenarios.definition.match_config import MatchConfig
from scenarios.engine import match_engine
from scenarios.model.match import Match
from scenarios.model.orders import MoveMech, Order, QueueMoves
from scenarios.model.view import View
from scenarios.opponent import Style, choose, plan_ahead

MAX_TURN_COUNT = 60


@dataclass(frozen=True, slots=True)
class GameSetup:
    config: MatchConfig
    bid: int | None = None
    uses_queues: bool = True
    blunt: bool = False  # whether the non-bid side plays its blunt plan
    random_side: int | None = None


@dataclass(frozen=True, slots=True)
class GameStep:
    seat: int
    order: Order
    events: tuple[Event, ...]
    match: Match  # the state after `order`
    queued_move_seats: tuple[int, ...] = ()  # one per queued move that `order` triggered


@dataclass(frozen=True, slots=True)
class GameReport:
    seed: int
    winner: str | None
    turns: int
    winning_bid: int | None
    hand_offs: int
    force_size: int  # the number of 'Mechs on the bid side
    queue_count: int
    stopped_queue_count: int
    is_draw: bool = False
    hand_offs_in_play: int = 0  # from the first order of turn 1
    max_waits_per_turn: int = 0  # a simultaneous decision counts once

    @property
    def ended(self) -> bool:
        return self.is_draw or self.winner is not None


def play_game(setup: GameSetup, seed: int) -> Iterator[GameStep]:
    """Play a game from `setup` and `seed`, and yield a `GameStep` for each order.

    A seat acts for as long as it is awaited, and submits its plans before the next seat acts.
    """
    match, seat = match_engine.create_match(setup.config, f"dice {seed}"), 0
    while not match.state.result and match.state.turn <= MAX_TURN_COUNT:
        order = _choose_next_order(setup, match.get_view(seat), f"player {seed} {seat}")
        if order is None:
            seat = (seat + 1) % len(setup.config.teams)
            continue
        outcome = match_engine.apply_order(match, seat, order)
        match = outcome.match
        queued_move_seats = tuple(
            owner_seat
            for owner_seat, order in outcome.planned_orders
            if isinstance(order, MoveMech)
        )
        yield GameStep(seat, order, outcome.events, match, queued_move_seats)


def _choose_next_order(setup: GameSetup, view: View, seed: str) -> Order | None:
    is_awaited = view.decision is not None and not view.decision.answered
    if view.side is not None and view.side == setup.random_side:
        return choose_random_order(view, seed) if is_awaited else None
    blunt = setup.blunt and view.side == 1 - view.scenario.bid_side
    style = Style(setup.bid, setup.uses_queues, blunt)
    return choose(view, seed, style) if is_awaited else plan_ahead(view, seed, style)


def count_hand_offs(seats: Iterable[int]) -> int:
    """Return the number of consecutive pairs in `seats` that differ.

    >>> count_hand_offs([0, 0, 1, 1, 1, 0])
    2
    """
    return sum(previous != current for previous, current in pairwise(seats))


def create_report(seed: int, steps: list[GameStep]) -> GameReport:
    match = steps[-1].match
    state, scenario = match.state, match.config.scenario
    result = state.result if state.turn <= MAX_TURN_COUNT else None
    winner = result.winner if result else None
    return GameReport(
        seed,
        winner=None if winner is None else scenario.sides[state.team_by_side.index(winner)].name,
        turns=min(state.turn, MAX_TURN_COUNT),
        winning_bid=state.bids[-1].amount if state.bids else None,
        hand_offs=count_hand_offs(step.seat for step in steps),
        force_size=sum(mech.side == scenario.bid_side for mech in state.mechs),
        queue_count=sum(isinstance(step.order, QueueMoves) for step in steps),
        stopped_queue_count=sum(_count_stopped_queues(*pair) for pair in pairwise(steps)),
        is_draw=result is not None and winner is None,
        hand_offs_in_play=count_hand_offs(
            step.seat for before, step in pairwise(steps) if before.match.state.turn
        ),
        max_waits_per_turn=_count_max_waits(steps),
    )


def _count_max_waits(steps: list[GameStep]) -> int:
    states = (step.match.state for step in steps if step.match.state.turn)
    waits = {(state.turn, decision.id) for state in states for decision in state.decisions}
    return max(Counter(turn for turn, _ in waits).values(), default=0)


def _count_stopped_queues(before: GameStep, after: GameStep) -> int:
    """Count the queues that lost unplayed moves between `before` and `after`.

    Return 0 if the game has ended.
    """
    old, new = before.match.private_state.plans, after.match.private_state.plans
    lost = (
        len(old[seat].queue) - len(new[seat].queue) > after.queued_move_seats.count(seat)
        for seat in range(len(old))
    )
    return 0 if after.match.state.result else sum(lost)
