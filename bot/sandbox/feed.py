"""One user's view of one channel, versioned so that the page receives only changes."""

import hashlib
import json
from dataclasses import dataclass

import discord

from bot.sandbox.errors import InvalidRequestError
from bot.sandbox.guild import UserChannel
from bot.sandbox.messages import AttachmentStore, Json, serialize_message
from bot.sandbox.request_tracker import RequestTracker


@dataclass(frozen=True, slots=True)
class _Entry:
    message: discord.Message
    serialized: Json
    revision: int


class MessageFeed:
    def __init__(
        self, user_channel: UserChannel, files: AttachmentStore, tracker: RequestTracker
    ) -> None:
        self._user_channel, self._files, self._tracker = user_channel, files, tracker
        self._entries: dict[int, _Entry] = {}
        self._removed: dict[int, int] = {}
        self._revision = 0
        self._seen_write_count = -1

    async def get_changes_since(self, revision: int) -> Json:
        """Return the current revision, and the messages changed or removed after `revision`."""
        await self._refresh_entries()
        entries = self._entries.values()
        return {
            "revision": self._revision,
            "changed": [entry.serialized for entry in entries if entry.revision > revision],
            "removed": [
                str(message_id)
                for message_id, removed_revision in self._removed.items()
                if removed_revision > revision
            ],
        }

    async def get_message(self, message_id: int) -> discord.Message:
        await self._refresh_entries()
        if message_id not in self._entries:
            raise InvalidRequestError("That message is gone, or is not yours to see.")
        return self._entries[message_id].message

    async def dismiss_message(self, message_id: int) -> None:
        if not (await self.get_message(message_id)).flags.ephemeral:
            raise InvalidRequestError("Only a private reply can be dismissed.")
        self._revision += 1
        self._remove_entry(message_id)

    def _remove_entry(self, message_id: int) -> None:
        del self._entries[message_id]
        self._removed[message_id] = self._revision

    async def _refresh_entries(self) -> None:
        channel = self._user_channel.channel
        self._tracker.process_new_requests()
        if self._seen_write_count == self._tracker.write_counts[channel.id]:
            return
        self._seen_write_count = self._tracker.write_counts[channel.id]
        self._revision += 1
        history = channel.history(viewer=self._user_channel.actor)
        for message_id in self._entries.keys() - {message.id for message in history}:
            self._remove_entry(message_id)
        for message in history:
            if message.id not in self._removed:
                await self._update_entry(message)

    async def _update_entry(self, message: discord.Message) -> None:
        serialized = await serialize_message(message, self._files, self._tracker)
        # The hash is the same for every user, so the page reuses rendered messages when it switches
        # user.
        serialized["version"] = hashlib.sha256(json.dumps(serialized).encode()).hexdigest()[:12]
        existing = self._entries.get(message.id)
        if existing is None or existing.serialized["version"] != serialized["version"]:
            self._entries[message.id] = _Entry(message, serialized, self._revision)
