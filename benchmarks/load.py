"""Load test: 200 orders in ten seconds, among 1,000 live matches and five practice matches."""

import asyncio
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from random import Random

from benchmarks.hosted.environment import open_player_pool, run_bot
from benchmarks.hosted.games import Position, load_recorded_games
from benchmarks.hosted.meters import ResourceMeter, compute_p95_ms
from benchmarks.hosted.players import OrderFailedError, PlayerPool
from benchmarks.hosted.seed_database import SeededMatch, create_practice_matches, sample_matches
from tests.fake_discord import Interaction

MATCH_COUNT, PLAYER_COUNT, PRACTICE_GAME_IDS = 1000, 200, (1, 2, 3, 4, 5)
BURST_SECONDS, THINK_SECONDS = 10, 1.0
STARTUP_SECONDS, QUIET_SECONDS, IDLE_SECONDS = 5, 2, 10


def measure() -> dict[str, float]:
    return asyncio.run(_collect_metrics())


async def _collect_metrics() -> dict[str, float]:
    games_path, positions = await load_recorded_games()
    seeded_matches = create_seeded_matches(positions)
    async with open_player_pool(games_path, seeded_matches) as pool, run_bot(pool) as meter:
        return await measure_bursts(pool, meter, seeded_matches)


def create_seeded_matches(positions: Sequence[Position]) -> list[SeededMatch]:
    return [
        *sample_matches(positions, MATCH_COUNT),
        *create_practice_matches(positions, PRACTICE_GAME_IDS, MATCH_COUNT + 1),
    ]


async def measure_bursts(
    pool: PlayerPool, meter: ResourceMeter, seeded_matches: Sequence[SeededMatch]
) -> dict[str, float]:
    practice_matches = seeded_matches[MATCH_COUNT:]
    pool.get_think_seconds = lambda: THINK_SECONDS
    memory_task = asyncio.create_task(meter.sample_memory())
    await asyncio.sleep(STARTUP_SECONDS)
    # The first burst runs with cold caches, and the others with warm ones.
    cold = await _measure_burst(pool, meter, seeded_matches[:PLAYER_COUNT], practice_matches)
    arriving = await _measure_burst(
        pool, meter, seeded_matches[PLAYER_COUNT : 2 * PLAYER_COUNT], practice_matches
    )
    confirming = await _measure_burst(
        pool, meter, seeded_matches[2 * PLAYER_COUNT : 3 * PLAYER_COUNT], practice_matches, True
    )
    memory_task.cancel()
    # Each headline metric is the worse value of the two warm bursts.
    latency_names = (name for name in arriving if name.endswith("_ms"))
    metrics = {name: max(arriving[name], confirming[name]) for name in latency_names}
    metrics |= {"peak_mb": round(meter.peak_rss_mb), "peak_pss_mb": round(meter.peak_pss_mb)}
    metrics |= await _measure_idle_usage(pool, meter)
    for prefix, burst_metrics in (
        ("confirming", confirming),
        ("arriving", arriving),
        ("cold", cold),
    ):
        metrics |= {f"{prefix}_{name}": value for name, value in burst_metrics.items()}
    return metrics


async def _measure_burst(
    pool: PlayerPool,
    meter: ResourceMeter,
    seeded_matches: Sequence[SeededMatch],
    practice_matches: Sequence[SeededMatch],
    previewed: bool = False,
) -> dict[str, float]:
    """Submit one order in each of `seeded_matches`, and return latency and usage metrics.

    If `previewed`, all players load their previews first, so every order is submitted within
    `BURST_SECONDS`.
    """
    random, barrier = Random(3025), asyncio.Barrier(len(seeded_matches) + 1)

    async def wait_for_start() -> None:
        await barrier.wait()
        await asyncio.sleep(random.uniform(0, BURST_SECONDS))

    pool.submit_gates = {
        seeded_match.id: wait_for_start for seeded_match in seeded_matches if previewed
    }
    # Arrivals are open-loop, and leave each player time to confirm within `BURST_SECONDS`.
    arrivals = (
        _submit_after_delay(pool, seeded_match, random.uniform(0, BURST_SECONDS - THINK_SECONDS))
        for seeded_match in seeded_matches
    )
    orders_future = asyncio.gather(*arrivals)
    if previewed:
        await barrier.wait()
    pool.discord.interactions.sent.clear()
    start_cpu_seconds, start_rejection_count = (
        meter.get_cpu_seconds(),
        pool.discord.limits.rejection_count,
    )
    start_time, finished = time.monotonic(), asyncio.Event()
    practice_future = asyncio.gather(
        *(_play_practice_match(pool, seeded_match, finished) for seeded_match in practice_matches)
    )
    results = await orders_future
    finished.set()
    await practice_future
    await _wait_until_idle(pool)
    orders = [
        (seeded_match, interaction)
        for seeded_match, interaction in zip(seeded_matches, results, strict=True)
        if interaction
    ]
    # A failed order counts as taking the full duration of the burst.
    failure_seconds = [seconds := pool.discord.requests[-1][0] - start_time] * (
        len(seeded_matches) - len(orders)
    )
    post_seconds = [
        _get_last_post_time(pool, seeded_match) - interaction.sent_at
        for seeded_match, interaction in orders
    ]
    interactions = list(pool.discord.interactions.sent.values())
    ack_seconds = [interaction.seconds_to_acknowledge for interaction in interactions]
    return {
        "ack_p95_ms": compute_p95_ms(ack_seconds),
        "ack_max_ms": round(1000 * max(ack_seconds)),
        "answer_p95_ms": compute_p95_ms(
            [interaction.seconds_to_answer for _, interaction in orders] + failure_seconds
        ),
        "shown_p95_ms": compute_p95_ms(
            interaction.seconds_to_finish for interaction in interactions
        ),
        "posted_p95_ms": compute_p95_ms(post_seconds + failure_seconds),
        "orders": len(orders),
        "given_p95_s": round(
            compute_p95_ms(interaction.sent_at - start_time for _, interaction in orders) / 1000, 1
        ),
        "interactions": len(interactions),
        "rate_limited": pool.discord.limits.rejection_count - start_rejection_count,
        "rush_s": round(seconds, 1),
        "rush_cpu_s": round(meter.get_cpu_seconds() - start_cpu_seconds, 1),
    }


async def _submit_after_delay(
    pool: PlayerPool, seeded_match: SeededMatch, delay_seconds: float
) -> Interaction | None:
    await asyncio.sleep(delay_seconds)
    try:
        return await pool.submit_next_order(seeded_match)
    except OrderFailedError as error:
        print(f"Match {seeded_match.id} got no order. {error}", file=sys.stderr)
        await pool.wait_for_gate(seeded_match)  # otherwise the barrier never releases
        return None


async def _play_practice_match(
    pool: PlayerPool, seeded_match: SeededMatch, finished: asyncio.Event
) -> None:
    while not finished.is_set():
        await asyncio.sleep(THINK_SECONDS)
        with suppress(OrderFailedError):  # a late acknowledgement, already in the metrics
            for seat in pool.list_awaited_seats(seeded_match):
                await pool.submit_order(seeded_match, seat)


def _get_last_post_time(pool: PlayerPool, seeded_match: SeededMatch) -> float:
    """Return the time of the last post or edit in the thread or DMs of `seeded_match`."""
    state = pool.discord.state
    channels = (
        state.ensure_channel(seeded_match.thread_id),
        *(state.ensure_dm(seeded_match.get_user(seat).id) for seat in (0, 1)),
    )
    return max(
        timestamp
        for channel in channels
        for message in channel.messages
        for timestamp in (message.created_at, *message.edit_times)
    )


async def _wait_until_idle(pool: PlayerPool) -> None:
    """Wait until the outbox is empty and the bot has sent no request for `QUIET_SECONDS`."""
    request_count = None
    while request_count != len(pool.discord.requests) or pool.has_pending_posts():
        request_count = len(pool.discord.requests)
        await asyncio.sleep(QUIET_SECONDS)


async def _measure_idle_usage(pool: PlayerPool, meter: ResourceMeter) -> dict[str, float]:
    start_cpu_seconds, start_request_count = meter.get_cpu_seconds(), len(pool.discord.requests)
    await asyncio.sleep(IDLE_SECONDS)
    return {
        "idle_cpu_ms": round(1000 * (meter.get_cpu_seconds() - start_cpu_seconds)),
        "idle_requests": len(pool.discord.requests) - start_request_count,
    }
