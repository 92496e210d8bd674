"""The self-test of /setup, with Discord's errors injected for each kind of request."""

from types import SimpleNamespace

import discord
import pytest

from bot.access.permissions import PERMISSIONS
from db.outbox import PostKind
from tests.cogs.fault_injection import enqueue_and_dispatch_post, inject_post_error


async def run_self_test(server, channel=None):
    reply = await server.organizer.run_command("setup", channel or server.channel)
    return await reply.click_button("Run the self-test")


def get_failures(report):
    return [line for line in report.text.splitlines() if line.startswith("❌")]


def get_remaining_messages(server):
    channels = (server.channel, server.organizer.dm, *server.channel.threads)
    posts = [post for channel in channels for post in server.organizer.list_posts(channel)]
    return [post for post in posts if "This is a self-test" in post]


@pytest.mark.pictures
async def test_every_request_is_made_and_cleaned_up(server):
    report = await run_self_test(server)
    assert report.text.count("✅") == 9
    assert get_failures(report) == []
    (thread,) = server.channel.threads
    assert thread.name.endswith("(finished)")
    assert server.bot.get_channel(thread.id) is None
    assert (
        len(server.list_sent_payloads(server.organizer.dm))
        == len(server.list_sent_payloads(thread))
        == 1
    )
    assert server.list_sent_payloads(server.channel)[-1]["attachments"]
    assert get_remaining_messages(server) == []

    await server.restart_bot()
    report = await report.fill_modal("Test a form", "")
    assert report.text.count("✅") == 10
    assert "⬜" not in report
    assert not report.buttons


@pytest.mark.parametrize(
    ("method", "path", "status", "code", "expected_kind", "expected_remedy"),
    [
        ("POST", "/channels/{channel}/messages", 403, 50013, "Post a message", "Send Messages"),
        ("POST", "/channels/{channel}/messages", 400, 200000, "Post a message", "AutoMod"),
        ("PATCH", "/channels/*/messages/*", 503, 0, "Edit a message", "outage"),
        ("GET", "/channels/*/messages", 403, 50001, "Read the history", "Read Message History"),
        ("POST", "/channels/*/threads", 400, 160006, "Open a thread", "Close some"),
        ("POST", "/channels/*/threads", 429, 0, "Open a thread", "again in 6 minutes"),
        ("PATCH", "/channels/{any_id}", 403, 50013, "Rename a thread", "Manage Threads"),
        ("POST", "/channels/{dm}/messages", 403, 50007, "Send you a DM", "Privacy Settings"),
        ("POST", "/users/@me/channels", 403, 20026, "Send you a DM", "quarantined"),
        ("DELETE", "/channels/*/messages/*", 403, 50013, "Clean up", "moderator"),
    ],
)
async def test_a_failure_is_reported_with_discords_error_and_a_remedy(
    server, method, path, status, code, expected_kind, expected_remedy
):
    any_id = "?" * len(str(server.channel.id))
    path = path.format(channel=server.channel.id, dm=server.organizer.dm.id, any_id=any_id)
    server.env.inject_error(method, path, status=status, code=code, message="No *way*")
    (failure,) = get_failures(await run_self_test(server))
    assert failure.startswith(f"❌ {expected_kind}: ")
    assert expected_remedy in failure
    assert rf"“No \*way\*” (HTTP {status}, code {code})" in failure
    assert len(get_remaining_messages(server)) == (expected_kind == "Clean up")


async def test_a_refused_picture_fails_no_other_check(server, monkeypatch):
    send = server.bot.http.send_message

    async def refuse_uploads(channel_id, *, params):
        if params.files:
            response = SimpleNamespace(status=403, reason="Forbidden")
            raise discord.Forbidden(response, {"code": 400001, "message": "Access is limited"})
        return await send(channel_id, params=params)

    monkeypatch.setattr(server.bot.http, "send_message", refuse_uploads)
    (failure,) = get_failures(await run_self_test(server))
    assert "Post a picture" in failure
    assert "400001" in failure
    assert "uploads" in failure


async def test_a_refused_form_is_reported(server):
    report = await run_self_test(server)
    server.env.inject_error("POST", "/interactions/*/callback", status=400, code=50035)
    report = await report.click_button("Test a form")
    assert "❌ Open a form" in report
    assert "code 50035" in report
    assert "Post a picture" in report


async def test_only_an_organizer_is_offered_the_self_test(server):
    assert (await server.alice.run_command("setup", server.channel)).buttons == []


def obfuscate_channel(server, channel):
    """Deny View Channel to the bot alone. SimCord does not obfuscate, so this edits the cache."""
    guild_id = channel.guild.id
    overwrite = {"id": guild_id, "type": 0, "allow": "0", "deny": str(1 << 10)}
    obfuscated = {"name": "___hidden___", "flags": 1 << 17, "permission_overwrites": [overwrite]}
    ids = {"id": channel.id, "guild_id": guild_id, "type": 0, "position": 0}
    server.bot.get_channel(channel.id)._update(server.bot.get_guild(guild_id), ids | obfuscated)


async def test_an_obfuscated_channel_reports_only_the_bots_own_permission(server):
    guild = server.channel.guild
    denied = discord.PermissionOverwrite.from_pair(PERMISSIONS, ~PERMISSIONS)
    denied.view_channel = False
    channel = guild.create_text_channel("games", overwrites={guild.me: denied})
    await server.env.settle()
    obfuscate_channel(server, channel)
    reply = await server.organizer.run_command("setup", channel)
    assert "I lack **View Channel**." in reply
    assert "members" not in reply


async def test_a_match_under_an_obfuscated_channel_names_only_view_channel(server, slow_retries):
    await server.start_match()
    obfuscate_channel(server, server.channel)
    assert "I lack **View Channel**." in await server.organizer.run_command("setup")
    for channel in (server.channel, server.thread):
        inject_post_error(server, channel, 403, 50001, times=None)
    await enqueue_and_dispatch_post(server, PostKind.NOTE, server.thread, text="Blocked", ping=[])
    assert "I need View Channel." in server.alice.get_last_post(server.alice.dm)
