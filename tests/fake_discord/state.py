"""The fake server's state: one guild, its channels and threads, DMs, and their messages."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count

import discord

from tests.fake_discord.protocol import DiscordApiError, Json

APPLICATION_ID = 123456789012345678
GUILD_ID, CHANNEL_ID = 1, 2
TEXT, DM, THREAD = 0, 1, 11
EPHEMERAL = 64
NONCE_SECONDS = 180  # Discord says "a few minutes"
_PAST_TIMESTAMP = "2026-01-01T00:00:00+00:00"


@dataclass(frozen=True, slots=True)
class User:
    id: int
    name: str
    manages_server: bool = False

    def to_json(self) -> Json:
        names = {"username": self.name, "discriminator": "0", "avatar": None}
        return {"id": str(self.id), **names, "bot": self.id == APPLICATION_ID}

    def to_member_json(self) -> Json:
        permissions = discord.Permissions.text() | discord.Permissions(
            manage_guild=self.manages_server
        )
        defaults = {"roles": [], "flags": 0, "joined_at": _PAST_TIMESTAMP}
        return {"user": self.to_json(), "permissions": str(permissions.value), **defaults}


BOT = User(APPLICATION_ID, "Batchall")
OWNER = User(APPLICATION_ID + 1, "Owner", manages_server=True)  # the application's owner


@dataclass(eq=False)
class Message:
    id: int
    channel_id: int
    nonce: str | None = None
    flags: int = 0
    content: str = ""
    embeds: list[Json] = field(default_factory=list)
    components: list[Json] = field(default_factory=list)
    files: list[tuple[str, int]] = field(default_factory=list)  # filenames and sizes in bytes
    created_at: float = field(default_factory=time.monotonic)
    is_reply: bool = False  # whether it replies to an interaction
    edited_timestamp: str | None = None
    edit_times: list[float] = field(default_factory=list)
    picture_count: int = 0  # image uploads, including those in edits

    def apply_payload(self, data: Json) -> None:
        """Update the fields that are present in `data`.

        Raise `DiscordApiError` if it is too large.
        """
        if len(data.get("content") or "") > 2000 or len(data["files"]) > 10:
            raise DiscordApiError(400, 50035, "Invalid Form Body")
        self.picture_count += sum(
            name.endswith((".jpg", ".png", ".gif")) for name, _ in data["files"]
        )
        if "content" in data:
            self.content = (data["content"] or "").strip()
        if "embeds" in data:
            self.embeds = data["embeds"] or []
        if "components" in data:
            self.components = data["components"] or []
        if data["files"] or "attachments" in data:
            self.files = data["files"]

    def apply_edit(self, data: Json) -> None:
        self.apply_payload(data)
        self.edit_times.append(time.monotonic())
        self.edited_timestamp = datetime.now(UTC).isoformat()

    @property
    def controls(self) -> list[Json]:
        return [control for row in self.components for control in row.get("components", ())]

    def find_button(self, label: str) -> Json | None:
        """Return the first enabled button whose label starts with `label`, or None."""
        enabled_controls = (control for control in self.controls if not control.get("disabled"))
        return next(
            (control for control in enabled_controls if control.get("label", "").startswith(label)),
            None,
        )

    def to_json(self) -> Json:
        """Serialize as in channel history: no nonce, and embed images are not attachments."""
        attachments, embeds = dict(self.files), []
        for embed in self.embeds:
            if "image" in embed:
                name = embed["image"]["url"].removeprefix("attachment://")
                attachments.pop(name, None)
                embed = embed | {"image": self._build_attachment_urls(name)}
            embeds.append(embed)
        return {
            "id": str(self.id),
            "channel_id": str(self.channel_id),
            "author": BOT.to_json(),
            "type": 0,
            "flags": self.flags,
            "timestamp": discord.utils.snowflake_time(self.id).isoformat(),
            "edited_timestamp": self.edited_timestamp,
            "webhook_id": str(APPLICATION_ID) if self.is_reply else None,
            "content": self.content,
            "embeds": embeds,
            "components": self.components,
            "attachments": [
                {
                    "id": str(self.id + index),
                    "filename": name,
                    "size": size,
                    **self._build_attachment_urls(name),
                }
                for index, (name, size) in enumerate(attachments.items())
            ],
        }

    def _build_attachment_urls(self, name: str) -> Json:
        url = f"http://127.0.0.1/attachments/{self.id}/{name}"
        return {"url": url, "proxy_url": url}


@dataclass(eq=False)
class Channel:
    id: int
    type: int = THREAD
    name: str = "match"
    parent_id: int = CHANNEL_ID
    recipient: User | None = None
    archived: bool = False
    locked: bool = False
    deleted: bool = False  # for a DM, True means closed
    messages: list[Message] = field(default_factory=list)

    def get_message(self, message_id: int) -> Message:
        for message in reversed(self.messages):
            if message.id == message_id:
                return message
        raise DiscordApiError(404, 10008, "Unknown Message")

    def to_json(self) -> Json:
        common = {"id": str(self.id), "type": self.type}
        if self.recipient:
            return common | {"recipients": [self.recipient.to_json()]}
        common |= {"guild_id": str(GUILD_ID), "name": self.name}
        if self.type == TEXT:
            return common | {"position": 0, "permission_overwrites": []}
        state = {"archived": self.archived, "locked": self.locked}
        archive_fields = {"auto_archive_duration": 10080, "archive_timestamp": _PAST_TIMESTAMP}
        counts = {"message_count": len(self.messages), "member_count": 3}
        ids = {"parent_id": str(self.parent_id), "owner_id": str(APPLICATION_ID)}
        return common | ids | counts | {"thread_metadata": state | archive_fields}


class DiscordState:
    def __init__(self) -> None:
        self.channels = {CHANNEL_ID: Channel(CHANNEL_ID, TEXT, "battletech")}
        self.permissions = discord.Permissions.text() | discord.Permissions(view_channel=True)
        self.blocked_terms: dict[str, int] = {}  # error codes by term, for thread names
        self._dms: dict[int, Channel] = {}
        self._nonces: dict[str, Message] = {}
        self._counter = count()

    def generate_snowflake(self) -> int:
        """Return a timestamp-based id that is greater than all earlier ones."""
        return discord.utils.time_snowflake(datetime.now(UTC)) + next(self._counter) % (1 << 22)

    def ensure_channel(self, channel_id: int) -> Channel:
        """Return the channel `channel_id`.

        An unknown id creates a thread, so any database works.
        """
        if channel_id not in self.channels:
            self.channels[channel_id] = Channel(channel_id)
        return self.channels[channel_id]

    def check_name(self, name: str) -> None:
        if not 0 < len(name) <= 100:
            raise DiscordApiError(400, 50035, "Invalid Form Body")
        for term, code in self.blocked_terms.items():
            if term.casefold() in name.casefold():
                raise DiscordApiError(400, code, "The name contains words that are not allowed")

    def has_dm(self, user_id: int) -> bool:
        return user_id in self._dms

    def ensure_dm(self, user_id: int) -> Channel:
        if user_id not in self._dms:
            channel = Channel(self.generate_snowflake(), DM, recipient=User(user_id, "player"))
            self._dms[user_id] = self.channels[channel.id] = channel
        return self._dms[user_id]

    def create_message(self, channel: Channel, data: Json) -> Message:
        """Create a message in `channel` from `data`, or return the recent one with the
        same nonce.
        """
        existing = self._nonces.get(data["nonce"]) if data.get("enforce_nonce") else None
        if existing and time.monotonic() - existing.created_at < NONCE_SECONDS:
            return existing
        message = Message(
            self.generate_snowflake(), channel.id, data.get("nonce"), data.get("flags") or 0
        )
        message.apply_payload(data)
        if message.nonce:
            self._nonces[message.nonce] = message
        if not message.flags & EPHEMERAL:
            channel.messages.append(message)
            channel.archived = False
        return message

    def expire_nonces(self) -> None:
        self._nonces.clear()

    def build_guild_json(self) -> Json:
        active_channels = [
            channel
            for channel in self.channels.values()
            if not (channel.deleted or channel.archived)
        ]
        everyone = {"id": str(GUILD_ID), "name": "@everyone", "permissions": self.permissions.value}
        return {
            "id": str(GUILD_ID),
            "name": "Stand-in",
            "unavailable": False,
            "member_count": 1,
            "roles": [everyone],
            "members": [BOT.to_member_json()],
            "channels": [channel.to_json() for channel in active_channels if channel.type == TEXT],
            "threads": [channel.to_json() for channel in active_channels if channel.type == THREAD],
        }
