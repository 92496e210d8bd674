"""CPU time per order with eight players, relative to two players with the same 'Mechs."""

from dataclasses import replace
from time import process_time

from bot.selfplay.game import GameSetup, GameStep, play_game
from scenarios.definition.scenario import MoveOrder
from scenarios.engine import match_engine
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.match import Match, PrivateState
from scenarios.model.orders import Order
from scenarios.opponent import choose
from scenarios.serialization import storage
from scenarios.teams.seating import TEAMS, assign_alternating_teams

SEEDS, TURN_COUNT, PASS_COUNT = (1, 2, 3), 6, 3
RecordedOrders = list[tuple[Match, int, Order]]


def measure() -> dict[str, float]:
    eight_player_orders: RecordedOrders = []
    two_player_orders: RecordedOrders = []
    for seed in SEEDS:
        start = _play_to_first_turn(seed).match
        eight_player_orders += _record_orders(start)
        two_player_orders += _record_orders(_convert_to_two_players(start))
    eight_player_seconds, two_player_seconds = (
        _measure_order_seconds(eight_player_orders),
        _measure_order_seconds(two_player_orders),
    )
    return {
        "eight_player_order_ms": round(1e3 * eight_player_seconds, 2),
        "eight_players_vs_two": round(eight_player_seconds / two_player_seconds, 2),
    }


def _play_to_first_turn(seed: int) -> GameStep:
    config = load_built_in_scenarios()["skirmish"]
    config = replace(config, teams=assign_alternating_teams(8), movement=MoveOrder.SEALED)
    return next(step for step in play_game(GameSetup(config), seed) if step.match.state.turn)


def _convert_to_two_players(match: Match) -> Match:
    state = replace(match.state, owners=(), decisions=())
    two_player_match = Match(
        replace(match.config, teams=TEAMS), state, PrivateState(match.private_state.seed)
    )
    return match_engine.advance_to_decision(
        match_engine.create_match_context(two_player_match)
    ).match


def _record_orders(match: Match) -> RecordedOrders:
    recorded_orders: RecordedOrders = []
    while not match.state.result and match.state.turn <= TURN_COUNT:
        seat = match.get_view().pending_decisions[0].seat
        recorded_orders.append((match, seat, order := choose(match.get_view(seat), "benchmark")))
        match = match_engine.apply_order(match, seat, order).match
    return recorded_orders


def _measure_order_seconds(recorded_orders: RecordedOrders) -> float:
    """Return the mean CPU seconds to apply and serialize one of `recorded_orders`."""

    def measure_pass() -> float:
        start = process_time()
        for match, seat, order in recorded_orders:
            outcome = match_engine.apply_order(match, seat, order)
            storage.dump_snapshot(outcome.match)
            storage.dump_events(outcome.events)
        return process_time() - start

    return min(measure_pass() for _ in range(PASS_COUNT)) / len(recorded_orders)
