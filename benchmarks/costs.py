"""CPU time per order as a function of the match count and of the turn number."""

import asyncio
from collections.abc import Sequence

from benchmarks.hosted.environment import open_player_pool, run_bot
from benchmarks.hosted.games import BOARD_COUNT, IDLE_GAME_ID, load_recorded_games
from benchmarks.hosted.meters import ResourceMeter
from benchmarks.hosted.players import PlayerPool
from benchmarks.hosted.seed_database import SeededMatch, sample_matches

SMALL_MATCH_COUNT, LARGE_MATCH_COUNT = 100, 1000
EARLY_TURN, LATE_TURN, COPY_COUNT = 2, 40, 8


def measure() -> dict[str, float]:
    return asyncio.run(_measure_by_match_count()) | asyncio.run(_measure_by_turn())


async def _measure_by_match_count() -> dict[str, float]:
    games_path, positions = await load_recorded_games()
    seeded_matches = sample_matches(positions, LARGE_MATCH_COUNT)
    async with (
        open_player_pool(games_path, seeded_matches[:SMALL_MATCH_COUNT]) as small_pool,
        open_player_pool(games_path, seeded_matches) as large_pool,
        run_bot(small_pool) as small_meter,
        run_bot(large_pool) as large_meter,
    ):
        small_seconds, large_seconds = await measure_order_seconds(
            [(small_pool, small_meter), (large_pool, large_meter)],
            seeded_matches[:SMALL_MATCH_COUNT],
        )
    return {
        "order_cpu_ms": round(1000 * large_seconds),
        "cost_1000_vs_100": round(large_seconds / small_seconds, 2),
    }


async def measure_order_seconds(
    bots: Sequence[tuple[PlayerPool, ResourceMeter]], seeded_matches: Sequence[SeededMatch]
) -> list[float]:
    """Return the mean CPU seconds per order for each of `bots`.

    Orders are interleaved between the bots, so that a load spike affects all of them equally.
    """

    async def give_orders(batch: Sequence[SeededMatch]) -> list[float]:
        for seeded_match in batch:
            for pool, _ in bots:
                await pool.submit_next_order(seeded_match)
                await pool.wait_for_empty_outbox()
        return [meter.get_cpu_seconds() for _, meter in bots]

    start_seconds = await give_orders(seeded_matches[:BOARD_COUNT])  # warm-up: one order per board
    end_seconds = await give_orders(timed_matches := seeded_matches[BOARD_COUNT:])
    return [
        (end - start) / len(timed_matches)
        for start, end in zip(start_seconds, end_seconds, strict=True)
    ]


async def _measure_by_turn() -> dict[str, float]:
    """Compare CPU time per order in an early and a late turn, alternating copies of one game."""
    games_path, positions = await load_recorded_games()
    start_positions = [
        next(
            position
            for position in positions
            if (position.game, position.turn) == (IDLE_GAME_ID, turn)
        )
        for turn in (EARLY_TURN, LATE_TURN)
    ]
    seeded_matches = [
        SeededMatch(match_id, position)
        for match_id, position in enumerate(start_positions * (1 + COPY_COUNT), 1)
    ]
    async with open_player_pool(games_path, seeded_matches) as pool, run_bot(pool) as meter:
        pool.discord.limits.enforced = False  # rate-limit waits use no CPU time
        costs = [
            await _measure_turn_order_seconds(pool, meter, seeded_match)
            for seeded_match in seeded_matches
        ][len(start_positions) :]
    return {"cost_turn_40_vs_2": round(sum(costs[1::2]) / sum(costs[::2]), 2)}


async def _measure_turn_order_seconds(
    pool: PlayerPool, meter: ResourceMeter, seeded_match: SeededMatch
) -> float:
    start_cpu_seconds, order_count = meter.get_cpu_seconds(), 0
    while pool.query_database("SELECT turn FROM matches WHERE id = ?", seeded_match.id) == [
        (seeded_match.position.turn,)
    ]:
        await pool.submit_order(seeded_match, pool.list_awaited_seats(seeded_match)[0])
        await pool.wait_for_empty_outbox()
        order_count += 1
    return (meter.get_cpu_seconds() - start_cpu_seconds) / order_count
