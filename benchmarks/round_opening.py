"""Time to open a round for 256 players, and the latency of other commands meanwhile.

Most of the ten-minute run is spent waiting for the thread-creation rate limit.
"""

import asyncio
import time
from itertools import cycle

from benchmarks.hosted.environment import open_player_pool, run_bot
from benchmarks.hosted.games import load_recorded_games
from benchmarks.hosted.meters import compute_p95_ms
from benchmarks.hosted.players import PlayerPool
from benchmarks.hosted.seed_database import sample_matches
from tests.fake_discord import CHANNEL_ID, Interaction, Message, User

PLAYER_COUNT, BACKGROUND_MATCH_COUNT, COMMAND_INTERVAL_SECONDS = 256, 100, 0.25
ORGANIZER = User(7, "Organizer", manages_server=True)
_UNSENT_POSTS_SQL = "SELECT 1 FROM posts WHERE message_id IS NULL LIMIT 1"


def measure() -> dict[str, float]:
    return asyncio.run(_collect_metrics())


async def _collect_metrics() -> dict[str, float]:
    games_path, positions = await load_recorded_games()
    seeded_matches = sample_matches(positions, BACKGROUND_MATCH_COUNT)
    async with open_player_pool(games_path, seeded_matches) as pool, run_bot(pool):
        preview, users = await _prepare_round(pool), pool.discord.interactions
        start_time, interactions = (
            time.monotonic(),
            [await users.click_button(ORGANIZER, preview, "Post now")],
        )
        previous_count = BACKGROUND_MATCH_COUNT
        for seeded_match in cycle(seeded_matches):
            ((match_count,),) = pool.query_database("SELECT count(*) FROM matches")
            if (
                match_count == BACKGROUND_MATCH_COUNT + PLAYER_COUNT // 2
                and not pool.has_pending_posts()
            ):
                break
            # Sampling while the bot is idle on a rate limit would understate the latency.
            if match_count > previous_count or pool.query_database(_UNSENT_POSTS_SQL):
                interactions.append(
                    await users.send_command(
                        seeded_match.get_user(0), seeded_match.thread_id, "status"
                    )
                )
            previous_count = match_count
            await asyncio.sleep(COMMAND_INTERVAL_SECONDS)
        seconds = time.monotonic() - start_time
        await asyncio.gather(*(interaction.wait_for_reply() for interaction in interactions))
    ack_seconds = [interaction.seconds_to_acknowledge for interaction in interactions]
    return {
        "round_ack_p95_ms": compute_p95_ms(ack_seconds),
        "round_ack_max_ms": round(1000 * max(ack_seconds)),
        "round_answer_p95_ms": compute_p95_ms(
            interaction.seconds_to_answer for interaction in interactions
        ),
        "round_open_s": round(seconds),
    }


async def _prepare_round(pool: PlayerPool) -> Message:
    """Sign up `PLAYER_COUNT` players and return the preview message of the first round."""
    slash = pool.discord.interactions.send_command
    await _expect_success(await slash(ORGANIZER, CHANNEL_ID, "tournament create", name="Cup"))
    for index in range(PLAYER_COUNT):
        player = User(1000 + index, f"Entrant {index}")
        await _expect_success(await slash(player, CHANNEL_ID, "tournament join"))
    await pool.wait_for_empty_outbox()
    return await _expect_success(
        await slash(ORGANIZER, CHANNEL_ID, "round announce", scenario="spread-out")
    )


async def _expect_success(interaction: Interaction) -> Message:
    message = await interaction.wait_for_reply()
    assert message and "⛔" not in interaction.reply_text, interaction.reply_text
    return message
