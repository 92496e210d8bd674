"""Time from launch to the first command reply, with 1,000 matches and with none."""

import asyncio
import time

from benchmarks.hosted.environment import open_player_pool, run_bot
from benchmarks.hosted.games import load_recorded_games
from benchmarks.hosted.players import PlayerPool
from benchmarks.hosted.seed_database import sample_matches
from tests.fake_discord import CHANNEL_ID, User

MATCH_COUNT, START_COUNT = 1000, 5


def measure() -> dict[str, float]:
    return asyncio.run(_collect_metrics())


async def _collect_metrics() -> dict[str, float]:
    games_path, positions = await load_recorded_games()
    async with (
        open_player_pool(games_path, []) as empty_pool,
        open_player_pool(games_path, sample_matches(positions, MATCH_COUNT)) as full_pool,
    ):
        pairs = [
            (await _measure_startup_seconds(empty_pool), await _measure_startup_seconds(full_pool))
            for _ in range(START_COUNT)
        ]
    empty_seconds, full_seconds = map(min, zip(*pairs, strict=True))
    return {
        "start_ms": round(1000 * full_seconds),
        "start_1000_vs_none": round(full_seconds / empty_seconds, 2),
    }


async def _measure_startup_seconds(pool: PlayerPool) -> float:
    launch_time = time.monotonic()
    async with run_bot(pool):
        interaction = await pool.discord.interactions.send_command(
            User(7, "Visitor"), CHANNEL_ID, "matches"
        )
        assert await interaction.wait_for_reply()
        return time.monotonic() - launch_time
