"""Send interaction replies, with retries and tolerance of expired interactions."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

import aiohttp
import discord
from discord import app_commands

from cogs.interactions.error_codes import ALREADY_ACKNOWLEDGED, THREAD_ARCHIVED, THREAD_LOCKED

log = logging.getLogger(__name__)

NETWORK_ERRORS = (aiohttp.ClientError, ConnectionError, TimeoutError)
UPLOADS_LIMITED = 400001  # applies to a whole guild
# before each retry; an acknowledgement must take under 3 seconds in total
RETRY_DELAYS_SECONDS = (0.3, 1.0)
_ATTEMPTED_KEY = "tried"

Request = Callable[[], Awaitable[object]]


class AcknowledgementError(app_commands.AppCommandError):
    """The deferral was lost, so Discord has told the user that the command failed."""


def is_external_failure(error: BaseException | None) -> bool:
    """Return whether `error` is due to latency, an outage or a deletion rather than a bug."""
    if not isinstance(error, discord.HTTPException):
        return isinstance(error, (*NETWORK_ERRORS, discord.RateLimited))
    is_known_code = error.code in (
        ALREADY_ACKNOWLEDGED,
        THREAD_ARCHIVED,
        THREAD_LOCKED,
        UPLOADS_LIMITED,
    )
    return is_known_code or error.status in (401, 403, 404, 429) or error.status >= 500


def should_log(record: logging.LogRecord) -> bool:
    """Return False if `record` logs an external failure.

    discord.py logs a traceback for each superseded or late autocomplete response.
    """
    return not (record.exc_info and is_external_failure(record.exc_info[1]))


def _is_retryable(error: Exception) -> bool:
    if isinstance(error, discord.DiscordServerError):
        return False  # discord.py has already made five attempts
    if isinstance(error, discord.HTTPException):
        return error.status >= 500 or error.code == UPLOADS_LIMITED
    # A timeout consumes 5 of the 15 minutes for which an interaction token is valid.
    return isinstance(error, NETWORK_ERRORS) and not isinstance(error, TimeoutError)


def was_reply_attempted(interaction: discord.Interaction[discord.Client]) -> bool:
    """Return whether any reply to `interaction` was attempted, even unsuccessfully."""
    return interaction.response.is_done() or _ATTEMPTED_KEY in interaction.extras


async def _send_with_unarchive(
    interaction: discord.Interaction[discord.Client], request: Request
) -> None:
    try:
        await request()
    except discord.HTTPException as error:
        if error.code != THREAD_ARCHIVED or not interaction.channel_id:
            raise
        with suppress(discord.Forbidden, discord.RateLimited):
            await interaction.client.http.edit_channel(interaction.channel_id, archived=False)
        await request()


async def send_reply(
    interaction: discord.Interaction[discord.Client],
    request: Request,
    max_retries: int = len(RETRY_DELAYS_SECONDS),
    is_current: Callable[[], bool] = lambda: True,
) -> bool:
    """Run `request`, retrying a transient failure up to `max_retries` times.

    Return whether it succeeded. Stop once `is_current` returns False. An external failure does not
    undo an order, so it is logged rather than raised.
    """
    interaction.extras[_ATTEMPTED_KEY] = True
    delays = list(RETRY_DELAYS_SECONDS[:max_retries])
    while is_current():
        try:
            await _send_with_unarchive(interaction, request)
        except Exception as error:
            if not is_external_failure(error):
                raise
            if delays and _is_retryable(error):
                await asyncio.sleep(delays.pop(0))
                continue
            # Log only a network error's type: its text can contain the URL, and so the token.
            reason = error if isinstance(error, discord.HTTPException) else type(error).__name__
            log.warning("An interaction could not be answered. %s", reason)
            return False
        return True
    return False
