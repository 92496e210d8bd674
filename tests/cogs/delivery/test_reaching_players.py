"""Reminders reach a player even if a DM fails, and posts name the users that they mention."""

import pytest

from cogs.delivery.player_names import add_player_names
from cogs.interactions.messages import MAX_CONTENT_LENGTH, MessageSpec
from tests.cogs.fault_injection import (
    count_pending_posts,
    inject_post_error,
    slow_retries,  # noqa: F401
)
from tests.cogs.tournaments import create_tournament, find_channel_post

pytestmark = pytest.mark.usefixtures("slow_retries")


def list_thread_reminders(server):
    return [post for post in server.bob.list_posts() if "is waiting for you" in post]


async def start_match_awaiting_bob(server):
    await server.start_match(hours=4)
    await server.alice.run_command("ready")


@pytest.mark.parametrize("request_that_fails", ["open", "send"])
@pytest.mark.parametrize(("status", "code"), [(403, 20026), (400, 40003), (503, 0)])
async def test_a_reminder_that_fails_is_given_once_in_the_thread(
    server, request_that_fails, status, code
):
    await start_match_awaiting_bob(server)
    if request_that_fails == "open":
        server.env.inject_error("POST", "/users/@me/channels", status=status, code=code, times=None)
    else:
        inject_post_error(server, server.bob.dm, status, code, times=None)
    await server.advance_hours(3.01)
    assert len(list_thread_reminders(server)) == 1
    assert server.list_pinged_users() == [server.bob]
    await server.restart_bot()
    await server.advance_hours(0.5)
    assert len(list_thread_reminders(server)) == 1


async def test_a_dm_that_is_stuck_does_not_block_later_reminders(server):
    await start_match_awaiting_bob(server)
    inject_post_error(server, server.bob.dm, 503, times=None)
    await server.advance_hours(4.01)
    assert len(list_thread_reminders(server)) == 2
    assert count_pending_posts(server) == 1


async def test_a_post_goes_without_its_pictures_while_uploads_are_limited(server):
    await server.alice.run_command("challenge", server.channel, scenario="spread-out")
    challenge = server.bob.get_last_post(server.channel)
    # the thread will have the message's id
    inject_post_error(server, challenge.message, 403, 400001)
    await challenge.click_button("Accept")
    briefing, prompt = server.bob.list_posts()
    assert "Match 1" in briefing
    assert not briefing.message.attachments
    assert "Ready" in prompt.buttons


async def test_whoever_a_post_mentions_without_a_ping_is_also_named(server):
    await create_tournament(server)
    await server.organizer.run_command("tournament edit", server.channel, rounds=2)
    assert server.organizer.name in find_channel_post(server, "has changed")

    bob = server.bob.member
    await server.alice.run_command("challenge", server.channel, opponent=bob, scenario="spread-out")
    assert "Alice" in find_channel_post(server, "challenges")
    assert "Mentioned" not in find_channel_post(server, "challenges")
    await find_channel_post(server, "challenges", server.alice).click_button("Decline")
    assert "Bob" in find_channel_post(server, "withdrew it")


async def test_a_name_stays_text_and_never_truncates_the_post(server):
    hostile_user = await server.add_member("**@everyone**")
    guild_id, text = server.channel.guild.id, f"<@{hostile_user.id}> and <@1> have left."
    with_mentions = await add_player_names(server.bot, MessageSpec(text), guild_id)
    assert with_mentions.content == f"{text}\n-# Mentioned: \\*\\*@\u200beveryone\\*\\*"
    full_message = MessageSpec(text.ljust(MAX_CONTENT_LENGTH - 5, "."))
    assert await add_player_names(server.bot, full_message, guild_id) == full_message
