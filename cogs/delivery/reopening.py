"""/reopen: replace a match's thread, or resend its prompt."""

import asyncio
from weakref import WeakValueDictionary

import discord
from discord import app_commands
from discord.ext import commands

from bot.access.permissions import require_permissions
from bot.matches.thread_recovery import ThreadRecovery
from cogs.arguments import autocomplete
from cogs.delivery.threads import (
    REQUEST_ERRORS,
    await_with_slow_notice,
    create_channel_thread,
    format_error_reason,
    format_match_thread_name,
    get_retry_after_seconds,
)
from cogs.interactions.access import is_organizer, require_organizer
from cogs.interactions.actions import register_action
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.error_codes import TOO_MANY_THREADS
from cogs.interactions.handling import handle_interaction
from db.models.outbox import DestinationRow
from readmodels.match_info import MatchInfo
from render.delivery_failures import DeliveryFailure
from render.text import format_relative_time
from rules.errors import UserError

# By match id. Both players may press the button at once, and only one thread may be created.
_REOPEN_LOCKS: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()


class ReopenCommands(commands.Cog):
    @app_commands.command()
    @app_commands.describe(match="Which match. An organizer may give the number of any")
    @app_commands.autocomplete(match=autocomplete.complete_match)
    async def reopen(self, interaction: Interaction, match: int | None = None) -> None:
        """Bring back a match's lost thread, or post its prompt again."""
        async with handle_interaction(interaction) as context:
            await _handle_reopen(
                context,
                str(
                    (await context.resolve_player_view()).match_info.id if match is None else match
                ),
            )


@register_action("reopen")
async def _handle_reopen(context: InteractionContext, match_id: str) -> None:
    recovery = ThreadRecovery(context.bot.referee)
    async with _REOPEN_LOCKS.setdefault(int(match_id), asyncio.Lock()):
        match_info = await recovery.find_match_info(int(match_id))
        is_player = match_info and match_info.find_seat(context.user_id) is not None
        guild_id = context.interaction.guild_id
        if match_info is None or not (
            guild_id == match_info.guild_id or (is_player and context.in_dm)
        ):
            raise UserError(f"There is no match {match_id} here. /matches lists yours.")
        if not is_player:
            await require_organizer(context, match_info.guild_id)
        destination = await recovery.load_destination(match_info.thread_id)
        if await _needs_new_thread(context, match_info, destination):
            thread = await _create_replacement_thread(context, match_info, destination)
            await recovery.move_match(match_info.id, thread.id, thread.parent_id)
            await context.send_text(f"✅ Match {match_info.id} goes on in {thread.mention}.")
            return
    context.bot.dispatch("retry_requested", match_info.thread_id)
    await recovery.repeat_prompt(match_info.id)
    post_name = "result" if match_info.is_over else "prompt"
    await context.send_text(
        f"✅ <#{match_info.thread_id}> is still there, so I will post the {post_name} again."
    )


async def _needs_new_thread(
    context: InteractionContext, match_info: MatchInfo, destination: DestinationRow
) -> bool:
    """Return whether the match must move to a new thread.

    Only an organizer may move it from a thread that is locked or forbidden.
    """
    if destination.delivery_failure == DeliveryFailure.DELETED:
        return True
    try:
        thread = await context.bot.fetch_channel(match_info.thread_id)
    except discord.NotFound:
        return True
    except discord.Forbidden:
        thread = None
    except REQUEST_ERRORS as error:
        raise UserError("Discord is not answering. Try again in a few minutes.") from error
    is_other_channel = context.interaction.channel_id not in (
        destination.parent_id,
        match_info.thread_id,
    )
    if isinstance(thread, discord.Thread) and thread.locked:
        if not await is_organizer(context):
            raise UserError(
                f"{thread.mention} is locked. A moderator can unlock it, or an organizer can use "
                f"`/reopen match:{match_info.id}`. Meanwhile /orders works in a DM with me."
            )
        return True
    is_forbidden = thread is None or destination.delivery_failure == DeliveryFailure.FORBIDDEN
    return is_forbidden and is_other_channel and await is_organizer(context)


async def _create_replacement_thread(
    context: InteractionContext, match_info: MatchInfo, destination: DestinationRow
) -> discord.Thread:
    """Create a thread in this text channel, or else in the old thread's parent channel."""
    parent_channel: object = context.interaction.channel
    if isinstance(parent_channel, discord.TextChannel):
        require_permissions(context.interaction.app_permissions)
    else:
        parent_channel = context.bot.get_channel(destination.parent_id or 0)
    if not isinstance(parent_channel, discord.TextChannel):
        raise UserError(f"Use `/reopen match:{match_info.id}` in a text channel of the server.")
    try:
        return await await_with_slow_notice(
            context, create_channel_thread(parent_channel, format_match_thread_name(match_info))
        )
    except REQUEST_ERRORS as error:
        if (delay_seconds := get_retry_after_seconds(error)) is not None:
            raise UserError(
                "Discord limits how fast threads are opened. Try again "
                f"{format_relative_time(context.bot.uptime_clock.wall_clock() + delay_seconds)}. "
                "Meanwhile /orders works in a DM "
                "with me."
            ) from error
        advice = "/setup there checks my permissions"
        if isinstance(error, discord.HTTPException) and error.code == TOO_MANY_THREADS:
            advice = "A moderator can close threads that are finished with"
        raise UserError(
            f"Discord would not open a thread in {parent_channel.mention} "
            f"({format_error_reason(error)}). {advice}."
        ) from error
