"""A match stays intact and resumes after losing a thread, permission, player or disk space."""

import discord
import pytest

from bot.access.permissions import PERMISSIONS
from tests.bot.harness import execute_sql
from tests.bot.match_setup import advance_until
from tests.cogs.fault_injection import (
    count_pending_posts,
    inject_post_error,
    slow_retries,  # noqa: F401
    start_match_with_note,
)
from tests.cogs.tournaments import announce_round, create_tournament

pytestmark = pytest.mark.usefixtures("slow_retries")

FORFEIT_ON_FIRST_MISS = {"hours": 1, "when_late": "forfeit", "misses": 1}


@pytest.fixture
async def send_moderator_request(server):
    """Return a function that calls a Discord HTTP method by name, simulating a moderator.

    The test moves to a new channel in which the bot has every permission.
    """
    server.channel = server.channel.guild.create_text_channel("arena")
    await server.env.settle()

    async def send_request(method_name, *arguments, **options):
        await getattr(server.bot.http, method_name)(*arguments, **options)
        await server.env.settle()

    return send_request


async def deny_permissions(server, moderate, **flags):
    denied = discord.Permissions(**flags).value
    await moderate(
        "edit_channel_permissions", server.channel.id, server.bot.user.id, "0", str(denied), 1
    )


def list_warnings(user, channel):
    return [post for post in user.list_posts(channel) if post.text.startswith("⚠️")]


def get_pinged_ids(server, channel):
    return {
        int(user_id)
        for user_id in server.list_sent_payloads(channel)[-1]["allowed_mentions"]["users"]
    }


async def load_match_info(server):
    return (await server.bot.match_repository.load_player_view(1, None)).match_info


async def test_a_deleted_thread_is_opened_again_with_all_that_the_players_need(
    server, send_moderator_request
):
    await server.advance_to_deployment(**FORFEIT_ON_FIRST_MISS)
    await advance_until(server, lambda state: state.seals)
    (awaited_user,) = await server.list_awaited_users()
    state, deleted_thread = (await awaited_user.load_view()).state, server.thread
    await awaited_user.run_command("report", winner="me", side="Hunters", bid="100")
    await server.get_opponent(awaited_user).get_last_post().click_button("Dispute")
    await awaited_user.run_command("report", winner="me", side="Hunters", bid="200")
    await send_moderator_request("delete_channel", deleted_thread.id)
    (notice,) = list_warnings(awaited_user, server.channel)
    assert "deleted" in notice
    assert "the clock is paused" in notice
    assert get_pinged_ids(server, server.channel) == {server.alice.id, server.bob.id}

    await server.get_opponent(awaited_user).run_command(
        "resume", server.get_opponent(awaited_user).dm
    )
    await server.advance_hours(30)
    assert "I have asked" in await awaited_user.run_command("undo", awaited_user.dm)
    await server.restart_bot()
    assert not (await load_match_info(server)).is_over
    assert count_pending_posts(server) == 3, "the resume's note and prompt refresh, and the request"
    assert len(list_warnings(awaited_user, server.channel)) == 1

    assert (await server.spectator.run_command("reopen", server.channel, match=1)).is_refused
    other_channel, stranger = await server.create_other_guild()
    assert "no match 1 here" in await stranger.run_command("reopen", other_channel, match=1)
    assert "goes on in" in await notice.click_button("Open a new thread")
    briefing, seals, resume_note, request, report, judge_call, prompt = awaited_user.list_posts()
    assert "bid of 200" in report
    assert "Confirm" in report.buttons
    assert "calls a judge" in judge_call
    assert state.seed_hash in briefing
    assert state.seals[0].digest in seals
    assert "pause is over" in resume_note
    assert "Agree" in request.buttons
    assert "Due" in prompt
    assert prompt.message.attachments
    assert (await awaited_user.load_view()).state == state
    assert count_pending_posts(server) == 0
    assert not (await prompt.click_button(prompt.buttons[0])).is_refused

    assert "still there" in await notice.click_button("Open a new thread")
    assert (await notice.click_button("Open a new thread")).is_refused
    assert len(server.channel.threads) == 1
    assert len(awaited_user.list_posts()) == 8
    await server.advance_hours(1.1)
    assert (await load_match_info(server)).is_over, "the clock runs again"


async def test_with_its_channel_gone_a_match_is_reported_by_dm_and_moves_to_another(
    server, send_moderator_request
):
    await server.start_match()
    await send_moderator_request("delete_channel", server.channel.id)
    await server.alice.run_command("ready", server.alice.dm)
    (notice,) = list_warnings(server.bob, server.bob.dm)
    assert "in a text channel" in await notice.click_button("Open a new thread")
    server.channel = server.channel.guild.channels["battletech"]
    assert "✅" in await server.organizer.run_command("reopen", server.channel, match=1)
    assert "✅" in await server.bob.get_prompt().click_button("Ready")
    assert "open the bidding" in server.bob.get_last_post()


async def test_a_locked_thread_waits_to_be_unlocked_or_for_an_organizer(
    server, send_moderator_request
):
    await server.start_match(**FORFEIT_ON_FIRST_MISS)
    locked_thread = server.thread
    await send_moderator_request("edit_channel", locked_thread.id, locked=True, archived=True)
    (notice,) = list_warnings(server.alice, server.channel)
    assert "is locked" in notice
    assert locked_thread.guild.owner.id in get_pinged_ids(server, server.channel)
    await server.advance_hours(5)
    assert "or an organizer can" in await notice.click_button("Open a new thread")

    await send_moderator_request("edit_channel", locked_thread.id, locked=False, archived=False)
    *_, prompt, resumed = server.alice.list_posts()
    assert "Ready" in prompt.buttons
    assert "you have your whole time" in resumed

    await send_moderator_request("edit_channel", locked_thread.id, locked=True)
    inject_post_error(server, locked_thread, 403, 160005, times=None)
    await server.alice.run_command("ready", server.alice.dm)
    await list_warnings(server.organizer, server.channel)[1].click_button("Open a new thread")
    assert server.thread.id != locked_thread.id
    assert "Ready" in server.bob.get_prompt().buttons
    attempt_count = len(server.list_sent_payloads(locked_thread))
    await server.advance_hours(0.5)
    assert len(server.list_sent_payloads(locked_thread)) == attempt_count
    assert not (await load_match_info(server)).paused


async def test_lost_permissions_are_named_once_and_play_resumes_when_they_are_back(
    server, send_moderator_request
):
    for _ in range(2):
        await start_match_with_note(server, **FORFEIT_ON_FIRST_MISS)
    threads, owner = server.channel.threads, server.channel.guild.owner
    await deny_permissions(
        server, send_moderator_request, send_messages=True, send_messages_in_threads=True
    )
    for thread in threads:
        await server.alice.run_command("ready", thread)
    await server.advance_hours(6)
    (owner_notice,) = owner.dm_channel.history()
    assert "I need Send Messages, " in owner_notice.content
    assert "Send Messages in Threads" in owner_notice.content
    assert "I cannot post in this match's thread" in await server.bob.run_command("status")
    first, _ = list_warnings(server.bob, server.bob.dm)
    assert "trying again" in await first.click_button("Try again")
    assert "**Send Messages in Threads**" in await server.organizer.run_command("setup", threads[0])

    await deny_permissions(server, send_moderator_request)
    for thread in threads:
        *_, prompt, resumed = server.bob.list_posts(thread)
        assert "Alice" in prompt
        assert "running again for Bob" in resumed
    assert "has been fixed" in await first.click_button("Try again")
    await server.advance_hours(0.9)
    assert "✅" in await server.bob.run_command("ready")


async def test_setup_names_each_permission_that_is_missing(server):
    assert "✅" in await server.alice.run_command("setup", server.channel)
    guild, missing_permissions = (
        server.channel.guild,
        discord.Permissions(attach_files=True, embed_links=True),
    )
    overwrite = discord.PermissionOverwrite.from_pair(
        PERMISSIONS & ~missing_permissions, missing_permissions
    )
    restricted_channel = guild.create_text_channel("bare", overwrites={guild.me: overwrite})
    await server.env.settle()
    assert "I lack **Embed Links** and **Attach Files**." in await server.alice.run_command(
        "setup", restricted_channel
    )


async def test_an_archived_thread_is_unarchived_once_and_its_buttons_work(
    server, send_moderator_request
):
    await server.start_match()
    for _ in range(2):
        await send_moderator_request("edit_channel", server.thread.id, archived=True)
    assert ["Discord archived it" in post for post in server.alice.list_posts()] == [
        False,
        False,
        True,
    ]
    server.env.inject_error("POST", "/interactions/*", status=400, code=50083)
    assert "✅" in await server.alice.get_prompt().click_button("Ready")
    patch_payloads = [
        request.json for request in server.env.http_requests if request.method == "PATCH"
    ]
    assert {"archived": False} in patch_payloads
    assert "✅" in await (await server.bob.run_command("orders", server.channel)).click_button(
        "Ready"
    )


async def test_a_slow_player_gets_a_deleted_prompt_again_and_one_who_left_is_reported(
    server, send_moderator_request
):
    await server.start_match(**FORFEIT_ON_FIRST_MISS)
    await server.alice.run_command("ready")
    deleted = server.bob.get_prompt().message
    await send_moderator_request("delete_message", server.thread.id, deleted.id)
    await server.advance_hours(0.8)
    assert server.bob.get_last_post().message.id > deleted.id
    assert server.list_pinged_users() == [server.bob]
    await server.bob.get_last_post().click_button("Ready")

    (leaver,) = await server.list_awaited_users()
    opponent = server.get_opponent(leaver)
    server.channel.guild.remove_member(leaver.member)
    inject_post_error(server, leaver.dm, 403, 50278, times=None)
    await server.advance_hours(5)
    (notice,) = list_warnings(opponent, server.thread)
    assert f"**{leaver.name}** has left the server" in notice
    assert get_pinged_ids(server, server.thread) == {opponent.id, server.channel.guild.owner.id}
    await opponent.run_command("resume")
    await server.advance_hours(1)
    assert (await load_match_info(server)).is_over
    assert len(list_warnings(opponent, server.thread)) == 1


async def test_a_round_waits_at_the_thread_limit_and_the_organizers_are_notified(server):
    await create_tournament(server, server.alice, server.bob)
    server.env.inject_error("POST", "*/threads", status=400, code=160006, times=4)
    await announce_round(server)
    (notice,) = list_warnings(server.organizer, server.channel)
    assert "as many active threads" in notice
    assert server.organizer.id in get_pinged_ids(server, server.channel)
    assert not server.channel.threads
    await server.advance_hours(2)
    assert len(server.channel.threads) == len(list_warnings(server.organizer, server.channel)) == 1
    assert "Ready" in server.alice.get_prompt().buttons


async def limit_pages(server, max_page_count):
    """Set `max_page_count` on the writer's connection, so that SQLite fails as on a full disk."""
    async with server.bot.db.write() as session:
        await (await session.connection()).exec_driver_sql(
            f"PRAGMA max_page_count = {max_page_count}"
        )


async def test_a_full_disk_takes_no_order_stops_the_clocks_and_repeats_nothing(server, error_log):
    await start_match_with_note(server, **FORFEIT_ON_FIRST_MISS)
    inject_post_error(server, server.thread, 503)
    await server.alice.run_command("ready")
    path, post_count = server.bot.db.path, len(server.bob.list_posts())
    # Make every change allocate a new page, as it does in the WAL on a full disk.
    async with server.bot.db.write() as session:
        run_statement = (await session.connection()).exec_driver_sql
        await run_statement("CREATE TABLE ballast (weight)")
        for change in ("INSERT ON orders", "DELETE ON posts"):
            insert_sql = "INSERT INTO ballast VALUES (zeroblob(200000))"
            await run_statement(f"CREATE TRIGGER '{change}' AFTER {change} BEGIN {insert_sql}; END")
    await limit_pages(server, 1)

    rejection = await server.bob.get_prompt().click_button("Ready")
    assert rejection.is_refused
    assert "**NOT** taken" in rejection
    assert "disk is full" in rejection
    await server.advance_hours(3)
    assert len(server.bob.list_posts()) == post_count + 1, (
        "it arrived once, but cannot be discharged"
    )
    assert count_pending_posts(server) == 1
    assert execute_sql(path, "SELECT latest FROM matches") == [(1,)]
    (logged,) = error_log.pop_errors()
    assert "Free some space" in logged
    assert "Traceback" not in logged

    await limit_pages(server, 10**6)
    await server.advance_hours(0.1)
    assert count_pending_posts(server) == 0
    assert len(server.bob.list_posts()) == post_count + 1
    assert "✅" in await server.bob.get_prompt().click_button("Ready")
    await server.advance_hours(1.1)
    assert (await load_match_info(server)).is_over, "the clock runs again"
