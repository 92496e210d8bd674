"""A thread that Discord delays or refuses blocks nothing else and uses no player's time."""

import asyncio

import discord
import pytest

from db.outbox import PostKind
from tests.bot.harness import execute_sql
from tests.cogs.fault_injection import (
    count_pending_posts,
    enqueue_and_dispatch_post,
    slow_retries,  # noqa: F401
)
from tests.cogs.tournaments import announce_round, create_tournament, find_channel_post

pytestmark = pytest.mark.usefixtures("slow_retries")


def inject_thread_rate_limit(server, times=1):
    server.env.inject_error("POST", "*/threads", status=429, code=0, times=times)


def count_matches(server):
    return execute_sql(server.bot.db.path, "SELECT count(*) FROM matches")[0][0]


async def test_an_accepted_challenge_waits_for_its_thread_and_so_does_its_clock(server):
    inject_thread_rate_limit(server, times=12)
    await server.start_match(hours=1, when_late="forfeit", misses=1)
    challenge = find_channel_post(server, "challenges")
    assert "no clock runs" in challenge
    assert not challenge.buttons
    await server.advance_hours(0.9)
    assert not server.channel.threads
    assert count_matches(server) == 0
    await server.advance_hours(0.6)
    assert server.list_pinged_users() == [server.alice, server.bob]
    assert count_pending_posts(server) == 0
    assert f"The match is in <#{server.thread.id}>" in find_channel_post(server, "challenges")
    assert "✅" in await server.bob.run_command("ready")


async def test_a_waiting_challenge_gets_a_thread_even_if_its_post_is_deleted(server):
    inject_thread_rate_limit(server)
    await server.start_match()
    server.env.inject_error("POST", "*/messages/*/threads", status=404, code=10008)
    await server.restart_bot()
    assert "Ready" in server.bob.get_prompt().buttons
    assert count_pending_posts(server) == 0


async def test_practice_waits_once_and_not_for_someone_whose_data_is_removed(server):
    inject_thread_rate_limit(server, times=3)
    for user in (server.alice, server.bob):
        assert "on its way" in await user.run_command(
            "practice", server.channel, scenario="spread-out"
        )
    again = await server.alice.run_command("practice", server.channel, scenario="spread-out")
    assert again.is_refused
    assert "still waits" in again
    await (await server.bob.run_command("privacy", server.channel)).click_button("Remove")
    await server.bob.list_messages(server.channel)[-1].click_button("Yes")
    await server.advance_hours(0.1)
    assert [thread.name for thread in server.channel.threads] == ["Alice v Computer: Spread out"]


async def test_someone_whose_thread_is_slow_is_notified_meanwhile(server, monkeypatch):
    monkeypatch.setattr("cogs.delivery.threads.SLOW_NOTICE_SECONDS", 0.01)
    create_thread = discord.PartialMessage.create_thread

    async def create_thread_slowly(message, **options):
        await asyncio.sleep(0.2)
        return await create_thread(message, **options)

    monkeypatch.setattr(discord.PartialMessage, "create_thread", create_thread_slowly)
    await server.start_match()
    (notice,) = [
        message for message in server.bob.list_messages(server.channel) if "slow to open" in message
    ]
    assert notice.is_private
    assert "The match is in" in find_channel_post(server, "challenges")


async def test_one_pair_whose_thread_keeps_failing_blocks_nothing_and_is_reported(server):
    await create_tournament(server, server.alice, server.bob, server.spectator, server.organizer)
    inject_thread_rate_limit(server)
    await announce_round(server)
    assert "clocks start only then" in server.bob.get_last_post(server.channel)
    first, second = [message for message in server.bob.list_posts(server.channel) if "⚔️" in message]
    server.env.inject_error("POST", f"*/{first.message.id}/threads", status=400, code=0, times=4)
    await server.advance_hours(0.1)
    assert [thread.id for thread in server.channel.threads] == [second.message.id]
    await server.alice.run_command("challenge", server.channel, scenario="spread-out")
    assert "challenges" in server.bob.get_last_post(server.channel)

    await server.advance_hours(1)
    assert f"<@{server.organizer.id}>" in find_channel_post(server, "yet to open 1 thread")
    assert count_matches(server) == 2
    assert count_pending_posts(server) == 0


async def test_a_rename_that_must_wait_blocks_no_post(server):
    await server.start_match()
    execute_sql(server.bot.db.path, "UPDATE players SET name = 'Carol' WHERE seat = 1")
    server.env.inject_error("PATCH", f"/channels/{server.thread.id}", status=429, code=0)
    await enqueue_and_dispatch_post(server, PostKind.RENAME, server.thread)
    await enqueue_and_dispatch_post(server, PostKind.NOTE, server.thread, text="Next", ping=[])
    assert "Next" in server.bob.get_last_post()
    assert server.thread.name.startswith("Alice v Bob")
    await server.advance_hours(0.1)
    assert server.thread.name == "Alice v Carol: Spread out"
    assert count_pending_posts(server) == 0


async def test_reopen_says_when_to_try_again_and_takes_a_neutral_name(server):
    await server.start_match()
    server.env.inject_error("GET", f"/channels/{server.thread.id}", status=404, code=10003, times=2)
    inject_thread_rate_limit(server)
    assert "Try again <t:" in await server.alice.run_command("reopen", server.channel)
    server.env.inject_error("POST", "*/threads", status=400, code=20031)
    assert "goes on in" in await server.alice.run_command("reopen", server.channel)
    assert server.thread.name == "BattleTech match"
