"""Create and name match threads, and check that a channel can have them."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import Any, Final

import aiohttp
import discord

from bot.access.permissions import require_permissions
from bot.client import Batchall
from bot.matches.thread_recovery import ThreadRecovery
from cogs.delivery.registry import register_after_send_hook
from cogs.interactions.context import InteractionContext
from cogs.interactions.error_codes import NAME_REJECTED_CODES, THREAD_EXISTS
from cogs.interactions.replies import send_reply
from db.models import OutboxRow
from db.outbox import PostKind
from readmodels.escaping import sanitize_line
from readmodels.match_info import MatchInfo
from render.delivery_failures import SLOW_THREAD_NOTICE
from render.text import truncate_text
from rules.errors import UserError

log = logging.getLogger(__name__)


AUTO_ARCHIVE_MINUTES: Final = 10080
REQUEST_ERRORS = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)
FALLBACK_NAMES = ("BattleTech match", "⚔️")  # the second is for a filter that rejects the first
SLOW_NOTICE_SECONDS, REQUEST_TIMEOUT_SECONDS, TIMEOUT_RETRY_SECONDS = 3, 8, 30
_DEFAULT_RETRY_SECONDS = 300


def require_text_channel(context: InteractionContext) -> discord.TextChannel:
    """Return the interaction's channel, if the bot can run a match thread in it.

    Raise `UserError` if it is not a text channel, or if permissions are missing.
    """
    channel = context.interaction.channel
    if not isinstance(channel, discord.TextChannel):
        raise UserError("Use this in a server's text channel, not in a thread or a DM.")
    require_permissions(context.interaction.app_permissions)
    return channel


def format_thread_name(title: str, *players: str) -> str:
    return truncate_text(sanitize_line(f"{' v '.join(players)}: {title}"), 100)


def format_match_thread_name(match_info: MatchInfo) -> str:
    title = match_info.round.label if match_info.round else match_info.title
    return format_thread_name(title, *match_info.raw_team_names)


def get_retry_after_seconds(error: Exception) -> float | None:
    """Return the retry delay if `error` is a rate limit, otherwise None."""
    if isinstance(error, discord.RateLimited):
        return error.retry_after
    if isinstance(error, discord.HTTPException) and error.status == HTTPStatus.TOO_MANY_REQUESTS:
        return _DEFAULT_RETRY_SECONDS
    return None


def format_error_reason(error: Exception) -> str:
    return error.text[:100] if isinstance(error, discord.HTTPException) else "no answer"


async def _request_with_name_fallback[T](request: Callable[..., Awaitable[T]], name: str) -> T:
    """Call `request` with `name`, then with `FALLBACK_NAMES` while Discord rejects the name.

    discord.py waits silently on a rate limit, so raise `discord.RateLimited` after
    `REQUEST_TIMEOUT_SECONDS`.
    """
    *candidates, last_candidate = name, *FALLBACK_NAMES
    with suppress(TimeoutError):
        async with asyncio.timeout(REQUEST_TIMEOUT_SECONDS):
            for candidate in candidates:
                try:
                    return await request(name=candidate)
                except discord.HTTPException as error:
                    if error.code not in NAME_REJECTED_CODES:
                        raise
                    log.info(
                        "Discord refused a thread's name (%d), so it gets another.", error.code
                    )
            return await request(name=last_candidate)
    raise discord.RateLimited(TIMEOUT_RETRY_SECONDS)


async def create_message_thread(message: discord.PartialMessage, name: str) -> int:
    """Create a thread on `message`, and return its id.

    The thread shares the id of `message`, so an interrupted attempt is safe to repeat.
    """
    create = partial(message.create_thread, auto_archive_duration=AUTO_ARCHIVE_MINUTES)
    try:
        return (await _request_with_name_fallback(create, name)).id
    except discord.RateLimited:
        # After the last request that a limit allows, discord.py sleeps before returning, so the
        # thread may exist despite the timeout.
        if not (message.guild and message.guild.get_thread(message.id)):
            raise
    except discord.HTTPException as error:
        if error.code != THREAD_EXISTS:
            raise
    return message.id


async def create_channel_thread(channel: discord.TextChannel, name: str) -> discord.Thread:
    """Create a public thread in `channel`, without a starter message."""
    create = partial(
        channel.create_thread,
        type=discord.ChannelType.public_thread,
        auto_archive_duration=AUTO_ARCHIVE_MINUTES,
    )
    existing_threads = set(channel.threads)
    try:
        return await _request_with_name_fallback(create, name)
    except discord.RateLimited:  # it may exist anyway, as in `create_message_thread`
        for thread in set(channel.threads) - existing_threads:
            if thread.owner_id == channel.guild.me.id and thread.name == name:
                return thread
        raise


async def await_with_slow_notice[T](
    context: InteractionContext, coroutine: Coroutine[Any, Any, T]
) -> T:
    """Return the result of `coroutine`, notifying the user after `SLOW_NOTICE_SECONDS`.

    discord.py waits silently on a short rate limit, so the notice explains the delay.
    """
    task = asyncio.create_task(coroutine)
    try:
        done, _ = await asyncio.wait([task], timeout=SLOW_NOTICE_SECONDS)
        if not done and context.in_place:
            send = partial(context.interaction.followup.send, SLOW_THREAD_NOTICE, ephemeral=True)
            await send_reply(context.interaction, send)
        elif not done:
            await context.send_text(SLOW_THREAD_NOTICE)
        return await task
    finally:
        task.cancel()


@register_after_send_hook(PostKind.RENAME)
async def _rename_thread(bot: Batchall, post: OutboxRow, _: int) -> None:
    assert post.match_id is not None
    match_info = await ThreadRecovery(bot.referee).find_match_info(post.match_id)
    if match_info is None or match_info.thread_id != post.destination_id:
        return
    try:
        rename = partial(bot.http.edit_channel, post.destination_id, archived=False)
        await _request_with_name_fallback(rename, format_match_thread_name(match_info))
    except discord.HTTPException as error:
        if error.status >= HTTPStatus.TOO_MANY_REQUESTS:
            raise
        log.info("Match %d's thread cannot be renamed. %s", match_info.id, error)
