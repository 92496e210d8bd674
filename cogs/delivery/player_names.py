"""Add plain names to a post. Discord can show a non-pinging mention as an unknown user."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace

import discord

from bot.client import Batchall
from cogs.interactions.messages import MAX_CONTENT_LENGTH, MessageSpec
from cogs.interactions.replies import NETWORK_ERRORS
from db import names
from readmodels.escaping import escape_markdown_line

_MENTION_PATTERN = re.compile(r"<@(\d+)>")
_MAX_NAME_COUNT = 20  # each may cost a request
_FETCH_TIMEOUT_SECONDS = 5  # per name


async def add_player_names(
    bot: Batchall, spec: MessageSpec, guild_id: int | None, match_id: int | None = None
) -> MessageSpec:
    """Return `spec` with a line naming the users it mentions without a ping, if that fits."""
    pinged_ids = set(spec.ping_user_ids) & set(map(int, _MENTION_PATTERN.findall(spec.content)))
    text = "\n".join([spec.content, spec.body, *(value for _, value in spec.fields)])
    mentioned_ids = dict.fromkeys(map(int, _MENTION_PATTERN.findall(text)))
    missing_names = []
    for user_id in [user_id for user_id in mentioned_ids if user_id not in pinged_ids][
        :_MAX_NAME_COUNT
    ]:
        name = escape_markdown_line(await _fetch_display_name(bot, user_id, guild_id, match_id))
        if name and not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text):
            missing_names.append(name)
    content = f"{spec.content}\n-# Mentioned: {', '.join(missing_names)}".lstrip("\n")
    return (
        replace(spec, content=content)
        if missing_names and len(content) <= MAX_CONTENT_LENGTH
        else spec
    )


async def _fetch_display_name(
    bot: Batchall, user_id: int, guild_id: int | None, match_id: int | None
) -> str:
    """Return the name of `user_id`, or "" if Discord fails, so that the post is not blocked."""
    if stored_name := names.find_stored_name(bot.db, user_id, guild_id, match_id):
        return stored_name
    with suppress(discord.HTTPException, discord.RateLimited, *NETWORK_ERRORS):
        async with asyncio.timeout(_FETCH_TIMEOUT_SECONDS):
            if guild := bot.get_guild(guild_id or 0):
                with suppress(discord.NotFound):  # the user has left the guild
                    return (await guild.fetch_member(user_id)).display_name
            return (await bot.fetch_user(user_id)).display_name
    return ""
