"""Organizer authorization, and lookup of an interaction's guild and tournament.

Discord can hide a command but not a button, and a guild can grant any command to anyone, so every
check is made here.
"""

from dataclasses import replace

import discord

from bot.access.organizers import MAX_MENTIONED_USER_COUNT, OrganizerContacts
from bot.client import Batchall
from bot.tournament.snapshot import TournamentSnapshot
from cogs.interactions.context import InteractionContext
from cogs.interactions.messages import MessageSpec
from db.models import Tournament
from rules.errors import AmbiguousInputError, UserError
from rules.formatting import format_list


def require_guild_id(context: InteractionContext, owner_guild_id: int | None = None) -> int:
    """Return the interaction's guild id.

    Raise `UserError` in a DM, or if `owner_guild_id` is given and is another guild.
    """
    guild_id = context.interaction.guild_id
    if guild_id is None:
        raise UserError("Use this on the server, not in a DM.")
    if owner_guild_id not in (None, guild_id):
        raise UserError("There is nothing like that on this server.")
    return guild_id


async def is_organizer(context: InteractionContext) -> bool:
    member, guild_id = context.interaction.user, context.interaction.guild_id
    if guild_id is None or not isinstance(member, discord.Member):
        return False
    if context.interaction.permissions.manage_guild:
        return True
    role_id = await context.bot.organizers.get_role_id(guild_id)
    return role_id is not None and member.get_role(role_id) is not None


async def require_organizer(context: InteractionContext, owner_guild_id: int | None = None) -> int:
    """Return the guild id. Raise `UserError` unless the user is an organizer there.

    `owner_guild_id` is checked as in `require_guild_id`.
    """
    guild_id, organizers = require_guild_id(context, owner_guild_id), context.bot.organizers
    if not await is_organizer(context):
        await organizers.remove_organizer(guild_id, context.user_id)
        role_id = await organizers.get_role_id(guild_id)
        requirement_text = "Manage Server" + (f" or the role <@&{role_id}>" if role_id else "")
        raise UserError(f"Only an organizer can do that: someone with {requirement_text}.")
    await organizers.record_activity(
        guild_id, context.user_id, context.bot.uptime_clock.wall_clock()
    )
    return guild_id


async def get_organizers_to_ping(bot: Batchall, guild_id: int) -> OrganizerContacts:
    """Return the organizers to ping in `guild_id`, or its owner if none has been seen."""
    recipients, guild = await bot.organizers.load_contacts(guild_id), bot.get_guild(guild_id)
    if not recipients.user_ids and guild and guild.owner_id:
        return replace(recipients, user_ids=(guild.owner_id,))
    return recipients


async def format_role_ping_warning(context: InteractionContext) -> str:
    """Return a warning if the organizer role cannot be pinged, otherwise ""."""
    guild = context.interaction.guild
    role_id = await context.bot.organizers.get_role_id(require_guild_id(context))
    if guild is None or role_id is None:
        return ""
    role = guild.get_role(role_id)
    if role is None:
        problem = "The organizers' role has been deleted. /tournament organizers names another."
    elif role.mentionable or context.interaction.app_permissions.mention_everyone:
        return ""
    else:
        problem = (
            f"Discord will not let me ping {role.mention}. To change that, turn on **Allow anyone "
            "to @mention this role** under Server Settings → Roles."
        )
    return (
        f"⚠️ {problem} Until then, calls reach only the last {MAX_MENTIONED_USER_COUNT} who used "
        "an organizer's "
        "command, or else the server's owner."
    )


async def add_organizer_pings(bot: Batchall, guild_id: int, message: MessageSpec) -> MessageSpec:
    recipients = await get_organizers_to_ping(bot, guild_id)
    content = f"{message.content}\n{recipients.mentions}"
    return replace(
        message,
        content=content,
        ping_user_ids=recipients.user_ids,
        ping_role_ids=recipients.role_ids,
    )


async def find_tournament(
    context: InteractionContext, include_finished: bool = False
) -> Tournament | None:
    """Return the channel's tournament, or else the guild's only running one, or None.

    With `include_finished`, fall back to finished tournaments. Raise `AmbiguousInputError` if
    several are running and none is in this channel.
    """
    channel = context.interaction.channel
    home_channel_id = (
        channel.parent_id if isinstance(channel, discord.Thread) else context.interaction.channel_id
    )
    tournaments = await context.bot.tournament_service.list_tournaments(require_guild_id(context))
    running = [tournament for tournament in tournaments if not tournament.finished]
    channel_tournaments = [
        tournament
        # an older one may have resumed
        for tournament in ([*running, *tournaments] if include_finished else running)
        if tournament.channel_id == home_channel_id
    ]
    if not channel_tournaments and len(running) > 1:
        channels = format_list((f"<#{tournament.channel_id}>" for tournament in running), "or")
        raise AmbiguousInputError(
            f"Which tournament? Use this in its channel: {channels}. If that is gone, an organizer "
            "can use /tournament edit with `move_here`."
        )
    return next(
        iter(channel_tournaments or running or (tournaments if include_finished else [])), None
    )


async def require_tournament(
    context: InteractionContext, include_finished: bool = False
) -> Tournament:
    if tournament := await find_tournament(context, include_finished):
        return tournament
    raise UserError("No tournament is on here. An organizer starts one with /tournament create.")


async def load_tournament_snapshot(
    context: InteractionContext, tournament_id: int | str
) -> TournamentSnapshot:
    """Load `tournament_id`. Raise `UserError` if it belongs to another guild."""
    snapshot = await context.bot.tournament_service.load_snapshot(int(tournament_id))
    require_guild_id(context, snapshot.tournament.guild_id)
    return snapshot
