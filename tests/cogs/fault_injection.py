"""Helpers that inject Discord errors, and that fill and inspect the outbox."""

from fnmatch import fnmatch

import pytest

from db.outbox import PostKind, enqueue_post
from tests.bot.harness import execute_sql


@pytest.fixture
def slow_retries(server, monkeypatch):
    """Lengthen the retry delay: SimCord waits in real time for a timer under two minutes."""
    monkeypatch.setattr(
        server.bot.extensions["cogs.delivery.outbox_dispatcher"], "INITIAL_RETRY_SECONDS", 200
    )


def inject_post_error(server, channel, status, code=0, times=1):
    path = f"/channels/{channel.id}/messages"
    server.env.inject_error("POST", path, status=status, code=code, times=times)


def inject_post_timeout(server, channel, is_delivered):
    """Make the next post to `channel` raise `TimeoutError`, after arriving if `is_delivered`.

    SimCord ignores nonces.
    """
    http, path = server.bot.http, f"*/channels/{channel.id}/messages"
    request = http.request

    async def raise_timeout(route, **options):
        if not (route.method == "POST" and fnmatch(route.url, path)):
            return await request(route, **options)
        http.request = request
        if is_delivered:
            await request(route, **options)
        raise TimeoutError

    http.request = raise_timeout


def count_pending_posts(server):
    return execute_sql(server.bot.db.path, "SELECT count(*) FROM posts")[0][0]


async def enqueue_and_dispatch_post(server, kind, channel, match_id=1, **details):
    async with server.bot.db.write() as session:
        enqueue_post(session, kind, channel.id, match_id, **details)
    # SimCord waits only for workers that the bot's own handlers woke.
    await server.organizer.run_command("snooze", server.organizer.dm, hours=0)


async def start_match_with_note(server, **options):
    """Start a match and post a note, so that the next prompt is a new post and not an edit."""
    await server.start_match(**options)
    await enqueue_and_dispatch_post(server, PostKind.NOTE, server.thread, text="Welcome", ping=[])
