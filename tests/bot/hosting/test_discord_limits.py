"""The real process handles Discord's limits on threads, thread names and new DMs."""

import asyncio
import signal

import pytest

from db.outbox import PostKind, enqueue_post
from tests.bot.harness import ALICE, BOB
from tests.fake_discord import CHANNEL_ID, User, open_fake_discord
from tests.fake_discord.limits import RateLimitBucket

pytestmark = pytest.mark.slow

ORGANIZER = User(1, "Organizer", manages_server=True)
BLOCKED_NAME_USER, ALLOWED_NAME_USER = User(ALICE, "Rude Alice"), User(BOB, "Bob")


@pytest.fixture
async def discord():
    async with open_fake_discord() as fake_discord:
        # speeds up the tests
        fake_discord.limits.channels[str(CHANNEL_ID)] = RateLimitBucket(100, 5)
        yield fake_discord


async def wait_until(predicate):
    while not (result := predicate()):  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    return result


async def run_command(discord, user, command, **options):
    return await (
        await discord.interactions.send_command(user, CHANNEL_ID, command, **options)
    ).wait_for_reply()


def find_posts(discord, text, channel_id=CHANNEL_ID):
    return [
        post for post in discord.state.ensure_channel(channel_id).messages if text in post.content
    ]


async def open_round(discord, names):
    await run_command(discord, ORGANIZER, "tournament create", name="Cup")
    for number, name in enumerate(names):
        await run_command(discord, User(500 + number, name), "tournament join")
    preview = await run_command(discord, ORGANIZER, "round announce", scenario="spread-out")
    await (await discord.interactions.click_button(ORGANIZER, preview, "Post now")).wait_for_reply()


async def accept_challenge(discord):
    await run_command(discord, BLOCKED_NAME_USER, "challenge", scenario="spread-out")
    (challenge,) = await wait_until(lambda: find_posts(discord, "challenges"))
    return await (
        await discord.interactions.click_button(ALLOWED_NAME_USER, challenge, "Accept")
    ).wait_for_reply()


async def wait_for_thread_names(discord, harness, match_count):
    await harness.wait_for_rows(f"SELECT 1 WHERE (SELECT count(*) FROM matches) = {match_count}")
    threads = harness.execute_sql("SELECT thread_id FROM matches ORDER BY id")
    return [discord.state.ensure_channel(thread).name for (thread,) in threads]


async def test_a_rejected_thread_name_always_falls_back_to_a_neutral_one(discord, harness):
    blocked_terms = discord.state.blocked_terms
    async with discord.run_bot(harness.path.parent) as process:
        blocked_terms["rude"] = 20031
        await open_round(discord, ["Rude Cy", "Di", "Ed", "Flo"])
        assert (await wait_for_thread_names(discord, harness, 2)).count("BattleTech match") == 1
        blocked_terms["rude"] = 200001
        assert "The match is in" in (await accept_challenge(discord)).content
        blocked_terms["rude"] = 50035
        assert (
            "✅"
            in (
                await run_command(discord, BLOCKED_NAME_USER, "practice", scenario="spread-out")
            ).content
        )
        assert (await wait_for_thread_names(discord, harness, 4))[2:] == ["BattleTech match"] * 2

        ((thread_id,),) = harness.execute_sql("SELECT thread_id FROM matches WHERE id = 3")
        blocked_terms["battle"] = 200001
        async with harness.db.write() as session:
            enqueue_post(session, PostKind.RENAME, thread_id, 3)
        # wakes the outbox dispatcher
        await run_command(discord, ALLOWED_NAME_USER, "snooze", hours=0)
        await wait_until(lambda: discord.state.ensure_channel(thread_id).name == "⚔️")
        _, _, log = await process.wait_for_exit(signal.SIGTERM)
    assert "ERROR" not in log


async def test_a_replacement_renames_the_thread(discord, harness):
    async with discord.run_bot(harness.path.parent):
        await accept_challenge(discord)
        assert await wait_for_thread_names(discord, harness, 1) == ["Rude Alice v Bob: Spread out"]
        thread = discord.state.ensure_channel(
            harness.execute_sql("SELECT thread_id FROM matches")[0][0]
        )
        options = {"player": "Bob", "substitute": User(700, "Carol"), "reason": "Ill", "match": 1}
        assert "✅" in (await run_command(discord, ORGANIZER, "repair replace", **options)).content
        await wait_until(lambda: thread.name == "Rude Alice v Carol: Spread out")


async def test_a_thread_rate_limit_is_announced_and_no_match_starts_without_a_thread(
    discord, harness
):
    discord.limits.threads = RateLimitBucket(1, 280, "threads")
    async with discord.run_bot(
        harness.path.parent, FAKE_DISCORD_THREAD_WAIT_SECONDS="1"
    ) as process:
        await open_round(discord, ["Cy", "Di", "Ed", "Flo", "Gus", "Hal"])
        await wait_until(lambda: find_posts(discord, "clocks start only then"))
        challenge = await accept_challenge(discord)
        assert "no clock runs" in challenge.content
        assert not challenge.controls
        practice = await run_command(discord, BLOCKED_NAME_USER, "practice", scenario="spread-out")
        assert "no clock runs" in practice.content
        assert harness.execute_sql("SELECT count(*) FROM matches") == [(1,)]
        assert discord.limits.rejection_count <= 3
        _, _, log = await process.wait_for_exit(signal.SIGTERM)
    assert "ERROR" not in log
    assert len(find_posts(discord, "clocks start only then")) == 1

    discord.limits.threads = RateLimitBucket(50, 300, "threads")  # simulates the window's reset
    async with discord.run_bot(harness.path.parent):
        names = await wait_for_thread_names(discord, harness, 5)
        await wait_until(lambda: "The match is in" in challenge.content)
    assert names[1:3] == ["Rude Alice v Bob: Spread out", "Rude Alice v Computer: Spread out"]
    assert len(discord.state.build_guild_json()["threads"]) == 5


async def schedule_first_reminders(harness, match_count):
    """Start `match_count` matches whose players are due a reminder and have no DM channel yet."""
    for _ in range(match_count):
        await harness.start_match()
    harness.execute_sql("DELETE FROM posts")
    harness.execute_sql("UPDATE players SET user_id = 7000 + 2 * match_id + seat, remind_at = 1")


def list_thread_reminders(discord):
    threads = list(discord.state.channels)
    return [
        post
        for channel_id in threads
        for post in find_posts(discord, "is waiting for you", channel_id)
    ]


def list_dm_open_times(discord):
    return [timestamp for timestamp, line in discord.requests if line == "POST /users/@me/channels"]


async def test_a_burst_of_reminders_opens_dms_slowly_and_the_rest_go_to_threads(discord, harness):
    await schedule_first_reminders(harness, 16)
    async with discord.run_bot(harness.path.parent):
        await wait_until(
            lambda: len(list_thread_reminders(discord)) >= 10 or discord.limits.quarantined
        )
        await wait_until(lambda: len(list_dm_open_times(discord)) >= 7)
    opened = list_dm_open_times(discord)
    assert not discord.limits.quarantined
    assert opened[6] - opened[0] > 5


async def test_a_quarantined_bot_reminds_everyone_in_the_threads_and_stops_trying(discord, harness):
    await schedule_first_reminders(harness, 3)
    discord.limits.quarantined = True
    async with discord.run_bot(harness.path.parent) as process:
        await wait_until(lambda: len(list_thread_reminders(discord)) == 6)
        await harness.wait_for_rows("SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM posts)")
        _, _, log = await process.wait_for_exit(signal.SIGTERM)
    assert log.count("has quarantined") == 1
    assert len(list_dm_open_times(discord)) <= 5
