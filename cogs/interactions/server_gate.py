"""Reject interactions from guilds that the host has not enabled, and enable a guild."""

from functools import partial

import discord

from cogs.interactions.access import require_guild_id
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.interactions.messages import parse_custom_id
from cogs.interactions.replies import send_reply
from rules.errors import UserError

_EXEMPT_COMMANDS = ("privacy", "setup")
_EXEMPT_ACTIONS = ("forget?", "forget", "never mind")  # the buttons of /privacy
_SERVER_DENIED_MESSAGE = (
    "I am a private bot, and my host has not enabled this server. The owner of my Discord "
    "application enables it by using /setup here."
)
_DM_DENIED_MESSAGE = (
    "I am a private bot. Use any command, such as /help, on a server that my host has enabled, "
    "and then try this again."
)


def _is_exempt(interaction: Interaction) -> bool:
    if interaction.type is discord.InteractionType.application_command:
        return bool(interaction.command and interaction.command.qualified_name in _EXEMPT_COMMANDS)
    action_name, *_ = parse_custom_id(interaction.custom_id or "") or [""]
    return action_name in _EXEMPT_ACTIONS


async def check_server_access(interaction: Interaction) -> bool:
    """Return whether to handle `interaction`. If not, a rejection has been sent."""
    access = interaction.client.server_access
    if await access.allows_interaction(interaction) or _is_exempt(interaction):
        return True
    if interaction.type is discord.InteractionType.autocomplete:
        await send_reply(interaction, partial(interaction.response.autocomplete, []))
    else:
        async with handle_interaction(interaction) as context:
            await context.send_rejection(
                _DM_DENIED_MESSAGE if context.in_dm else _SERVER_DENIED_MESSAGE
            )
    return False


async def enable_server(context: InteractionContext) -> bool:
    """Enable the interaction's guild. Return False if it was already enabled.

    Otherwise raise `UserError` unless the user is an owner of the Discord application.
    """
    access, guild_id = context.bot.server_access, require_guild_id(context)
    if access.is_enabled(guild_id):
        return False
    if not await context.bot.is_owner(context.interaction.user):
        raise UserError(_SERVER_DENIED_MESSAGE)
    await access.enable_server(guild_id)
    return True
