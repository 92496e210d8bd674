"""Serialize messages for the page. Ids are strings, because they overflow a JavaScript number."""

import io
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import discord
from PIL import Image

from bot.sandbox.guild import BOT_NAME
from bot.sandbox.request_tracker import RequestTracker

Json = dict[str, Any]

_PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


@dataclass(frozen=True, slots=True)
class StoredAttachment:
    attachment: discord.Attachment
    # Width and height, for images only. The page uses them to reserve space before loading.
    size: tuple[int, int] | None


class AttachmentStore:
    """The attachments referenced by serialized messages.

    Their bytes are not copied from SimCord.
    """

    def __init__(self) -> None:
        self._files: dict[str, StoredAttachment] = {}

    def get(self, file_id: str) -> StoredAttachment | None:
        return self._files.get(file_id)

    async def register_attachment(self, attachment: discord.Attachment) -> Json:
        file_id = str(attachment.id)
        if file_id not in self._files:
            self._files[file_id] = StoredAttachment(
                attachment, _read_image_size(await attachment.read())
            )
        return {
            "url": f"files/{file_id}/{quote(attachment.filename, safe='')}",
            "name": attachment.filename,
            "alt": attachment.description,
            "bytes": attachment.size,
            "size": self._files[file_id].size,
        }


def _read_image_size(data: bytes) -> tuple[int, int] | None:
    try:
        with Image.open(io.BytesIO(data), formats=_PICTURE_FORMATS) as picture:
            return picture.size
    except OSError, Image.DecompressionBombError:
        return None


async def serialize_message(
    message: discord.Message, files: AttachmentStore, tracker: RequestTracker
) -> Json:
    serialized: Json = {
        "id": str(message.id),
        "author": BOT_NAME if message.author.bot else message.author.display_name,
        "bot": message.author.bot,
        "time": message.created_at.timestamp(),
        "content": message.content,
        "edited": message.edited_at is not None and not message.interaction_metadata,
        "ephemeral": message.flags.ephemeral,
        "thinking": message.flags.loading,
        "mentions": sorted(map(str, tracker.get_mentioned_ids(message))),
        "embeds": [embed.to_dict() for embed in message.embeds],
        "files": [
            await files.register_attachment(attachment) for attachment in message.attachments
        ],
        "rows": [row.to_dict() for row in message.components],
    }
    interaction = message.interaction_metadata
    if interaction and (command := tracker.command_names.get(interaction.id)):
        serialized["used"] = {"by": interaction.user.display_name, "command": command}
    if message.type is discord.MessageType.thread_created:
        # A thread has the id of its starter message.
        starter_id = message.reference and message.reference.message_id
        serialized["started"] = {"thread": starter_id and str(starter_id)}
    return serialized
