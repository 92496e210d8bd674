"""/setup: check the permissions of the bot, the players and the organizers in a channel."""

import discord

from bot.access.permissions import list_missing_bot_permissions, list_missing_player_permissions
from cogs.interactions.access import format_role_ping_warning
from cogs.interactions.context import InteractionContext
from cogs.interactions.messages import MessageSpec
from cogs.interactions.server_gate import enable_server
from cogs.self_test.commands import (
    SELF_TEST_DESCRIPTION,
    create_self_test_button,
    may_run_self_test,
)
from rules.errors import UserError
from rules.formatting import format_list

_MAX_ROLE_COUNT = 10
_SERVER_ENABLED_MESSAGE = "This server is enabled: everyone here can use me."


def _format_bold_list(names: list[str]) -> str:
    return format_list(f"**{name}**" for name in names)


def _describe_player_permission_problem(parent_channel: discord.TextChannel) -> str:
    """Describe the permissions that players lack in `parent_channel`, or return "".

    The bot cannot list members, so it checks the roles that ordinary members could have.
    """
    missing_by_role = {
        role: list_missing_player_permissions(parent_channel.permissions_for(role))
        for role in parent_channel.guild.roles
        if not (role.is_bot_managed() or role.permissions.administrator)
    }
    missing_for_everyone = missing_by_role.get(parent_channel.guild.default_role)
    if not missing_for_everyone:
        return ""
    problem = (
        f"In {parent_channel.mention} ordinary members lack "
        f"{_format_bold_list(missing_for_everyone)}"
    )
    if permitted_roles := [role.mention for role in missing_by_role if not missing_by_role[role]]:
        return (
            f"{problem}, so players need the role "
            f"{format_list(permitted_roles[:_MAX_ROLE_COUNT], 'or')}."
        )
    return f"{problem}, so they cannot play there."


async def check_setup(context: InteractionContext) -> None:
    lines = [_SERVER_ENABLED_MESSAGE] if await enable_server(context) else []
    channel = context.interaction.channel
    parent_channel = channel.parent if isinstance(channel, discord.Thread) else channel
    if not isinstance(parent_channel, discord.TextChannel):
        raise UserError("Matches need an ordinary text channel. Use this in one.")
    permissions = context.interaction.app_permissions
    if parent_channel is not channel:
        permissions = parent_channel.permissions_for(parent_channel.guild.me)
    # A channel that the bot cannot view arrives obfuscated, with a placeholder overwrite that
    # denies @everyone, so its cached overwrites say nothing about the members.
    missing_permissions, player_problem = (
        list_missing_bot_permissions(permissions),
        _describe_player_permission_problem(parent_channel) if permissions.view_channel else "",
    )
    if missing_permissions:
        lines.append(
            f"⚠️ In {parent_channel.mention} I lack {_format_bold_list(missing_permissions)}."
        )
    else:
        context.bot.dispatch("retry_requested", parent_channel.guild.id)
        success_text = f"I have all that I need in {parent_channel.mention}."
        lines.append(
            success_text if player_problem else f"✅ {success_text} Try /practice or /help."
        )
    if player_problem:
        lines.append(f"⚠️ {player_problem}")
    if missing_permissions or player_problem:
        lines.append(
            "An admin can allow that under Edit Channel → Permissions. Then use /setup again."
        )
    lines.append(await format_role_ping_warning(context))
    buttons = []
    if await may_run_self_test(context):
        lines.append(SELF_TEST_DESCRIPTION)
        buttons.append(create_self_test_button(parent_channel.id))
    await context.show_message(MessageSpec("\n".join(filter(None, lines)), rows=[buttons]))
