"""Send posts to one channel or user, and check afterwards whether they arrived."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from hashlib import sha256
from http import HTTPStatus

import discord

from bot.client import Batchall
from cogs.interactions.messages import RenderedMessage
from db.models.outbox import DestinationRow, OutboxRow

_HISTORY_PAGE_SIZE = 100
_MAX_CLOCK_SKEW_SECONDS = 24 * 3600  # between the host and Discord


def compute_fingerprint(content: str | None, embeds: list[discord.Embed]) -> str:
    """Hash the alphanumerics of `content` and `embeds`. Discord normalizes other characters."""
    text = "".join(
        [content or "", *(f"{embed.title or ''}{embed.description or ''}" for embed in embeds)]
    )
    return sha256("".join(filter(str.isalnum, text)).encode()).hexdigest()[:16]


class DestinationClient:
    """Makes the requests to one destination. Each first awaits `wait_to_request`."""

    def __init__(
        self,
        bot: Batchall,
        destination: DestinationRow,
        wait_to_request: Callable[[], Awaitable[None]],
    ) -> None:
        self._bot, self._destination, self._wait_to_request = bot, destination, wait_to_request

    async def _acquire_channel(self, post: OutboxRow | None = None) -> discord.PartialMessageable:
        if post and post.direct and not self._destination.dm_channel_id:
            await self._wait_to_request()
            self._destination.dm_channel_id = (
                await self._bot.create_dm(discord.Object(post.destination_id))
            ).id
        await self._wait_to_request()
        return self._bot.get_partial_messageable(
            self._destination.dm_channel_id or self._destination.destination_id
        )

    async def send_post(self, post: OutboxRow, rendered: RenderedMessage) -> int:
        # For a few minutes, Discord deduplicates messages with the same nonce.
        return (
            await (await self._acquire_channel(post)).send(
                **rendered.to_send_kwargs(), nonce=post.nonce
            )
        ).id

    async def edit_message(
        self, message_id: int, rendered: RenderedMessage, keep_picture: bool = True
    ) -> bool:
        """Edit `message_id` to show `rendered`. Return False if Discord rejects the edit.

        If `keep_picture` is true and `rendered` has no attachments, keep the existing ones.
        """
        edit_kwargs = rendered.to_edit_kwargs()
        if keep_picture and not edit_kwargs["attachments"]:
            del edit_kwargs["attachments"]
        try:
            await (
                (await self._acquire_channel()).get_partial_message(message_id).edit(**edit_kwargs)
            )
        except discord.HTTPException as error:
            if not HTTPStatus.BAD_REQUEST <= error.status < HTTPStatus.TOO_MANY_REQUESTS:
                raise
            return False  # it is deleted or too old, or its thread is archived
        return True

    async def find_sent_message_id(self, post: OutboxRow) -> int | None:
        """Return the id of the message that an earlier attempt at `post` created, or None.

        Channel history has no nonces. Posts are sent one at a time, so the message is newer than
        the last confirmed one, and an identical earlier post cannot be mistaken for it.
        """
        assert post.attempted_at is not None
        earliest = datetime.fromtimestamp(post.attempted_at - _MAX_CLOCK_SKEW_SECONDS, UTC)
        min_message_id = max(
            self._destination.last_message_id or 0, discord.utils.time_snowflake(earliest)
        )
        before = None
        while True:
            history = (await self._acquire_channel(post)).history(
                limit=_HISTORY_PAGE_SIZE, before=before
            )
            newer_messages = [message async for message in history if message.id > min_message_id]
            for message in newer_messages:
                if self._matches_post(post, message):
                    return message.id
            if len(newer_messages) < _HISTORY_PAGE_SIZE:
                return None
            before = newer_messages[-1]

    def _matches_post(self, post: OutboxRow, message: discord.Message) -> bool:
        is_reply = message.webhook_id or message.interaction_metadata
        is_plain = message.type is discord.MessageType.default and not is_reply
        if message.author != self._bot.user or not is_plain:
            return False
        # One of its buttons may have edited it since, which changes the fingerprint.
        fingerprint = compute_fingerprint(message.content, message.embeds)
        return bool(message.edited_at) or fingerprint in (post.fingerprints or "")
