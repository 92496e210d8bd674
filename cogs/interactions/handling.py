"""Acknowledgement of an interaction, and the mapping of its exceptions to replies."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import discord

from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.edits import is_select
from cogs.interactions.messages import (
    MessageSpec,
    RenderedMessage,
)
from cogs.interactions.replies import AcknowledgementError, send_reply
from db import matches
from db.disk_space import is_disk_full
from rules.errors import UserError
from scenarios.engine.legality import OutOfTurnError

log = logging.getLogger(__name__)

_ACKNOWLEDGED_KEY = "acknowledged"
_SHUTDOWN_REPLY_TIMEOUT_SECONDS = 0.5
_SHUTDOWN_MESSAGE = (
    "I had to stop before I could answer. Once I am back, /status shows where things stand."
)

INTERNAL_ERROR_MESSAGE = "Something went wrong on my side. /status shows where things stand."


async def acknowledge_interaction(interaction: Interaction, in_place: bool = False) -> None:
    """Defer `interaction`, unless that is done. Discord allows three seconds for it.

    Raise `AcknowledgementError` if it is a slash command and Discord did not receive the deferral.
    """
    if _ACKNOWLEDGED_KEY in interaction.extras or interaction.response.is_done():
        return
    is_ephemeral = interaction.guild_id is not None
    defer = partial(interaction.response.defer, ephemeral=is_ephemeral, thinking=not in_place)
    is_acknowledged = await send_reply(interaction, defer)
    # If the deferral is lost, Discord reports a failure and the user retries. A button names its
    # decision, so a repeat is idempotent. A repeated command, such as /undo, is not.
    is_command = interaction.type is discord.InteractionType.application_command
    if (
        is_command
        and not is_acknowledged
        and not await send_reply(interaction, interaction.original_response)
    ):
        raise AcknowledgementError
    interaction.extras[_ACKNOWLEDGED_KEY] = True


@asynccontextmanager
async def handle_interaction(
    interaction: Interaction, in_place: bool = False
) -> AsyncIterator[InteractionContext]:
    """Acknowledge `interaction`, yield its context, and convert exceptions to replies.

    The reply is a new private message or, if `in_place`, an edit of the clicked message.
    """
    # A select keeps its selection until its message is edited, which needs an in-place reply.
    context = InteractionContext(interaction, in_place or is_select(interaction))
    context.replies_separately = context.in_place and not in_place
    editor = context.editor  # created before the first await, to preserve arrival order
    try:
        await acknowledge_interaction(interaction, context.in_place)
        async with _reply_to_errors(context):
            yield context
    finally:
        editor.release_waiters()


@asynccontextmanager
async def _reply_to_errors(context: InteractionContext) -> AsyncIterator[None]:
    try:
        try:
            yield
        except UserError as rejection:
            await context.send_rejection(
                str(rejection), offer_panel=isinstance(rejection, OutOfTurnError)
            )
    except asyncio.CancelledError:  # the shutdown timeout has expired
        with suppress(Exception):
            async with asyncio.timeout(_SHUTDOWN_REPLY_TIMEOUT_SECONDS):
                await context.send_follow_up(
                    RenderedMessage(MessageSpec(f"⛔ {_SHUTDOWN_MESSAGE}"))
                )
        raise
    except Exception as error:
        text = INTERNAL_ERROR_MESSAGE
        try:
            text = await _handle_unexpected_error(context, error)
        finally:
            with suppress(discord.HTTPException):
                await context.send_failure(text)


async def _handle_unexpected_error(context: InteractionContext, error: Exception) -> str:
    if not is_disk_full(error):
        log.error("An interaction failed.", exc_info=error)
        return INTERNAL_ERROR_MESSAGE
    context.bot.dispatch("disk_full")
    async with context.bot.db.read() as session:
        stored_order = await matches.find_order_by_interaction(session, context.interaction.id)
    outcome_text = (
        "Your order was taken, but I can store no more"
        if stored_order
        else "That was **NOT** taken"
    )
    return (
        f"{outcome_text}: my disk is full. Nothing earlier is lost, and the clocks are "
        "stopped. Tell "
        "whoever hosts me, and try again once they have made room."
    )
