"""CPU time per order in each mission, relative to Spread out in the same run."""

from time import process_time

from bot.selfplay.game import GameSetup, play_game
from scenarios.definition.match_config import MatchConfig
from scenarios.engine import match_engine
from scenarios.files.library import load_built_in_scenarios
from scenarios.serialization import storage

SEEDS, PASS_COUNT = (1, 2), 3


def measure() -> dict[str, float]:
    costs = {
        key: _measure_order_seconds(config)
        for key, config in load_built_in_scenarios().items()
        if config.scenario.is_mission or key == "spread-out"
    }
    baseline_seconds = costs.pop("spread-out")
    return {
        "spread_out_order_ms": round(1e3 * baseline_seconds, 2),
        "busiest_mission_vs_spread_out": round(max(costs.values()) / baseline_seconds, 2),
    }


def _measure_order_seconds(config: MatchConfig) -> float:
    """Return the CPU seconds to apply and serialize one order under `config`, with no queues."""
    games = {seed: list(play_game(GameSetup(config, uses_queues=False), seed)) for seed in SEEDS}

    def measure_pass() -> float:
        start = process_time()
        for seed, game in games.items():
            match = match_engine.create_match(config, f"dice {seed}")
            for step in game:
                outcome = match_engine.apply_order(match, step.seat, step.order)
                match = outcome.match
                storage.dump_snapshot(match)
                storage.dump_events(outcome.events)
        return process_time() - start

    return min(measure_pass() for _ in range(PASS_COUNT)) / sum(map(len, games.values()))
