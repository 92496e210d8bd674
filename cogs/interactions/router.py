"""Admit interactions, and dispatch each button, select and modal by its custom id."""

import asyncio
import logging
from contextlib import suppress
from functools import partial

import discord
from discord import app_commands
from discord.ext import commands

from bot.access.user_throttle import (
    AUTOCOMPLETE_MULTIPLIER,
    ThrottleDecision,
    UserQuota,
    UserThrottle,
)
from bot.client import Batchall
from cogs.arguments.labels import replace_labels
from cogs.interactions.actions import ACTIONS, MODALS, OPEN_MODAL_ACTION
from cogs.interactions.context import Interaction
from cogs.interactions.handling import INTERNAL_ERROR_MESSAGE, handle_interaction
from cogs.interactions.messages import build_custom_id, parse_custom_id
from cogs.interactions.replies import (
    AcknowledgementError,
    send_reply,
    should_log,
    was_reply_attempted,
)
from cogs.interactions.server_gate import check_server_access
from cogs.panels.flow import PANEL_MODAL_ACTION, build_panel_modal
from cogs.self_test.commands import OPEN_TEST_MODAL_ACTION, open_test_modal
from readmodels.escaping import escape_markdown_line
from rules.errors import UserError

_ROUTED_TYPES = (discord.InteractionType.component, discord.InteractionType.modal_submit)
_THROTTLED_MESSAGE = (
    "That is faster than I can go, so I skipped this one. Wait a moment, and try again."
)


def _finish_interaction(
    interaction: Interaction, quota: UserQuota, task: asyncio.Task[object]
) -> None:
    quota.in_progress_count -= 1
    if not (was_reply_attempted(interaction) or task.cancelled()):
        interaction.client.dispatch("unanswered", interaction)


class InteractionRouter(commands.Cog):
    def __init__(self) -> None:
        self._interaction_quotas, self._autocomplete_quotas = (
            UserThrottle(),
            UserThrottle(AUTOCOMPLETE_MULTIPLIER),
        )

    async def admit_interaction(self, interaction: Interaction, /) -> bool:
        """Return whether to handle `interaction`, before any work is done for it.

        Reject it if the user is throttled or the guild is not enabled.
        """
        is_autocomplete = interaction.type is discord.InteractionType.autocomplete
        quota = (
            self._autocomplete_quotas if is_autocomplete else self._interaction_quotas
        ).get_quota(interaction.user.id)
        decision = quota.check_request(interaction.created_at.timestamp())
        if decision is ThrottleDecision.SERVE:
            task = asyncio.current_task()  # each interaction runs in its own task
            assert task
            quota.in_progress_count += 1
            task.add_done_callback(partial(_finish_interaction, interaction, quota))
        elif decision is ThrottleDecision.REFUSE and is_autocomplete:
            await send_reply(interaction, partial(interaction.response.autocomplete, []))
        elif decision is ThrottleDecision.REFUSE:
            async with handle_interaction(interaction) as context:
                await context.send_rejection(_THROTTLED_MESSAGE)
        return decision is ThrottleDecision.SERVE and await check_server_access(interaction)

    async def prepare_command(self, interaction: Interaction, /) -> bool:
        if not await self.admit_interaction(interaction):
            return False
        if interaction.type is discord.InteractionType.application_command:
            await replace_labels(interaction)
        return True

    @commands.Cog.listener()
    async def on_interaction(self, interaction: Interaction) -> None:
        if interaction.type not in _ROUTED_TYPES or not await self.admit_interaction(interaction):
            return
        name, *arguments = parse_custom_id(interaction.custom_id or "") or [""]
        if name == OPEN_TEST_MODAL_ACTION:
            await open_test_modal(interaction)
            return
        if name in (PANEL_MODAL_ACTION, OPEN_MODAL_ACTION):
            # A modal cannot follow a deferral, so it must be sent before any lookup.
            with suppress(LookupError, ValueError):  # an id from another version; rejected below
                modal = (
                    build_panel_modal(*arguments)
                    if name == PANEL_MODAL_ACTION
                    else MODALS[arguments[0]].build_modal(build_custom_id(*arguments))
                )
                await send_reply(interaction, partial(interaction.response.send_modal, modal))
                return
        action = ACTIONS.get(name)
        async with handle_interaction(
            interaction, in_place=bool(action and action.in_place)
        ) as context:
            if action is None:
                raise UserError("That button no longer does anything. Try /orders.")
            await action.handler(context, *arguments)

    @commands.Cog.listener()
    async def on_unanswered(self, interaction: Interaction) -> None:
        """Send a fallback reply to `interaction`. Its failure has already been logged."""
        if interaction.type is discord.InteractionType.autocomplete:
            await send_reply(interaction, partial(interaction.response.autocomplete, []))
            return
        with suppress(AcknowledgementError):
            async with handle_interaction(interaction) as context:
                await context.send_failure(INTERNAL_ERROR_MESSAGE)


def _get_rejection_reason(error: app_commands.AppCommandError) -> str | None:
    """Return the user-facing message for `error`, or None if it indicates a bug."""
    match error:
        case app_commands.TransformerError(value=discord.User() as user):
            return f"{escape_markdown_line(user.display_name)} is not a member of this server."
        case app_commands.TransformerError():
            return "I could not read one of the options. Pick it from the list as you type."
        case app_commands.CommandNotFound() | app_commands.CommandSignatureMismatch():
            return "That command has changed. Restart Discord to get today's list, or see /help."
        case app_commands.CheckFailure():
            return "You cannot use that command here."
    return None


async def _on_error(interaction: Interaction, error: app_commands.AppCommandError) -> None:
    if (
        isinstance(error, AcknowledgementError)
        or interaction.type is discord.InteractionType.autocomplete
    ):
        return
    with suppress(AcknowledgementError):
        async with handle_interaction(interaction):
            reason = _get_rejection_reason(error)
            raise UserError(reason) if reason else error.__cause__ or error


async def setup(bot: Batchall) -> None:
    router = InteractionRouter()
    await bot.add_cog(router)
    bot.tree.interaction_check = router.prepare_command  # type: ignore[method-assign]
    bot.tree.error(_on_error)
    logging.getLogger("discord.app_commands.tree").addFilter(should_log)
