"""Strike out or re-render sent messages that are out of date."""

import logging
from collections.abc import Awaitable, Callable
from http import HTTPStatus

import discord

from bot.client import Batchall
from cogs.delivery.registry import register_after_send_hook
from cogs.interactions.messages import MAX_CONTENT_LENGTH, MessageSpec, RenderedMessage
from db import tracked_posts
from db.models import OutboxRow
from render.text import truncate_lines
from render.undo import format_strikethrough

log = logging.getLogger(__name__)

# Takes the key of a message's subject, and the message's current content.
Refresher = Callable[[Batchall, int, str], Awaitable[MessageSpec]]

REFRESHERS: dict[str, Refresher] = {}


def register_refresher(kind: str) -> Callable[[Refresher], Refresher]:
    def register_function(refresh: Refresher) -> Refresher:
        REFRESHERS[kind] = refresh
        return refresh

    return register_function


async def track_message(bot: Batchall, post: OutboxRow, key: int | str, message_id: int) -> None:
    async with bot.db.write() as session:
        await tracked_posts.track_post(session, post.kind, key, post.destination_id, message_id)


def register_tracking(kind: str, key_name: str) -> None:
    """Track every post of `kind` under the value of `key_name` in its details."""

    @register_after_send_hook(kind)
    async def track_sent_post(bot: Batchall, post: OutboxRow, message_id: int) -> None:
        await track_message(bot, post, post.details[key_name], message_id)


def strike_out_content(content: str, note: str) -> str:
    r"""Return `content` struck out, without its subtext lines, and followed by `note`.

    Content that already ends with `note` is returned unchanged.

    >>> strike_out_content("Undo?\n> A move\n-# It lapses soon.", "It has lapsed.")
    '~~Undo?~~\n> ~~A move~~\nIt has lapsed.'
    """
    if content.endswith(f"\n{note}"):
        return content
    lines = format_strikethrough(
        line for line in content.splitlines() if line.strip("> ") and not line.startswith("-# ")
    )
    return f"{truncate_lines(lines, MAX_CONTENT_LENGTH - len(note) - 1)}\n{note}"


async def _edit_messages(
    bot: Batchall, post: OutboxRow, render_content: Callable[[str], Awaitable[MessageSpec]]
) -> None:
    async with bot.db.read() as session:
        kind, key = post.details["tracked_kind"], post.details["key"]
        rows = await tracked_posts.list_tracked_posts(session, kind, key)
    for row in rows:
        try:
            channel = bot.get_partial_messageable(row.channel_id)
            message = await channel.fetch_message(row.message_id)
            await message.edit(
                **RenderedMessage(await render_content(message.content)).to_edit_kwargs()
            )
        except discord.HTTPException as error:
            if error.status >= HTTPStatus.TOO_MANY_REQUESTS:
                raise
            log.info("Message %d, a %s post, cannot be edited. %s", row.message_id, kind, error)


@register_after_send_hook(tracked_posts.STRIKEOUT_POST_KIND)
async def _strike_out_messages(bot: Batchall, post: OutboxRow, _: int) -> None:
    async def render_struck_out(content: str) -> MessageSpec:
        return MessageSpec(strike_out_content(content, post.details["note"]))

    await _edit_messages(bot, post, render_struck_out)
    async with bot.db.write() as session:
        await tracked_posts.untrack_posts(
            session, post.details["tracked_kind"], post.details["key"]
        )


@register_after_send_hook(tracked_posts.REFRESH_POST_KIND)
async def _refresh_messages(bot: Batchall, post: OutboxRow, _: int) -> None:
    refresh = REFRESHERS[post.details["tracked_kind"]]
    await _edit_messages(bot, post, lambda content: refresh(bot, post.details["key"], content))
