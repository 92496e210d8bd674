"""Track channel writes and pings from the bot's HTTP requests.

Reading a long history is slow, so write counts identify the channels that changed. SimCord's
`message.mentions` ignores `allowed_mentions`, so only the request shows who was pinged.
"""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import discord
import simcord

from bot.sandbox.guild import SimulatedGuild

_MENTION_PATTERNS = {"users": re.compile(r"<@!?(\d+)>"), "roles": re.compile(r"<@&(\d+)>")}
_EPHEMERAL = discord.MessageFlags.ephemeral.flag
_Callback = discord.InteractionResponseType


@dataclass(slots=True)
class _Interaction:
    channel_id: int
    is_deferred: bool = False
    ephemeral: bool = False


class RequestTracker:
    def __init__(self, guild: SimulatedGuild) -> None:
        self._guild = guild
        self._cursor = 0
        self._channel_id, self._command = guild.channel.id, ""
        self._interactions: dict[str, _Interaction] = {}
        self._mentioned: dict[tuple[int, str], set[int]] = {}
        # By channel id: incremented whenever its messages may have changed.
        self.write_counts: Counter[int] = Counter()
        # By interaction id: the command name. Options may be secret, so they are not stored.
        self.command_names: dict[int, str] = {}
        # By user id: the channel id of each ping since the user's last action.
        self.pings: dict[int, list[int]] = {seat.id: [] for seat in guild.seats}

    def expect_interaction(self, channel_id: int, command: str = "") -> None:
        """Set the `channel_id` and `command` of the next interaction; its requests omit them."""
        self.process_new_requests()
        self._channel_id, self._command = channel_id, command

    def get_mentioned_ids(self, message: discord.Message) -> set[int]:
        """Return the ids of the users whom `message` highlights."""
        if not message.author.bot:
            return set(message.raw_mentions)
        return self._mentioned.get((message.channel.id, message.content), set())

    def process_new_requests(self) -> None:
        requests = self._guild.env.http_requests
        for request in requests[self._cursor :]:
            if request.method != "GET":
                self._record_request(request)
        self._cursor = len(requests)

    def _record_request(self, request: simcord.HttpLogEntry) -> None:
        body = request.json if isinstance(request.json, dict) else {}
        is_post = request.method == "POST"
        match request.path.strip("/").split("/"):
            case ["channels", channel_id, "messages"] if is_post:
                self._record_write(int(channel_id), body, notifies=True)
                self._record_dm(int(channel_id), body)
            case ["channels", channel_id, *_]:
                self._record_write(int(channel_id), body, notifies=False)
            case ["interactions", interaction_id, token, "callback"]:
                self._record_callback(int(interaction_id), token, body)
            case ["webhooks", _, token, *_] if token in self._interactions:
                interaction = self._interactions[token]
                if interaction.is_deferred:
                    notifies = not interaction.ephemeral
                else:
                    notifies = is_post and not _is_ephemeral(body)
                interaction.is_deferred = False
                self._record_write(interaction.channel_id, body, notifies=notifies)

    def _record_callback(self, interaction_id: int, token: str, body: dict[str, Any]) -> None:
        kind, data = body.get("type"), body.get("data") or {}
        if kind in (_Callback.autocomplete_result.value, _Callback.modal.value):
            return
        is_deferred = kind == _Callback.deferred_channel_message.value
        self._interactions[token] = _Interaction(self._channel_id, is_deferred, _is_ephemeral(data))
        self.command_names[interaction_id] = self._command
        notifies = kind == _Callback.channel_message.value and not _is_ephemeral(data)
        self._record_write(self._channel_id, data, notifies=notifies)

    def _record_write(self, channel_id: int, body: dict[str, Any], *, notifies: bool) -> None:
        self.write_counts[channel_id] += 1
        content = body.get("content") or ""
        role_ids = _extract_pinged_ids(body, "roles")
        mentioned_ids = _extract_pinged_ids(body, "users")
        mentioned_ids |= {
            seat.id for seat in self._guild.seats if any(role.id in role_ids for role in seat.roles)
        }
        if not mentioned_ids:
            return
        self._mentioned[channel_id, content] = mentioned_ids
        if notifies and all(channel_id != seat.dm.id for seat in self._guild.seats):
            for user_id in mentioned_ids & self.pings.keys():
                self.pings[user_id].append(channel_id)

    def _record_dm(self, channel_id: int, body: dict[str, Any]) -> None:
        # Every DM notifies, with or without a mention.
        if any(body.get(part) for part in ("content", "embeds", "attachments", "components")):
            for seat in self._guild.seats:
                if seat.dm.id == channel_id and not seat.dms_closed:
                    self.pings[seat.id].append(channel_id)


def _extract_pinged_ids(body: dict[str, Any], kind: str) -> set[int]:
    """Return the ids of `kind` ("users" or "roles") that `body` mentions and may notify."""
    mentioned_ids = set(map(int, _MENTION_PATTERNS[kind].findall(body.get("content") or "")))
    allowed = body.get("allowed_mentions")
    if allowed is None or kind in allowed.get("parse", ()):
        return mentioned_ids
    return mentioned_ids & set(map(int, allowed.get(kind, ())))


def _is_ephemeral(body: dict[str, Any]) -> bool:
    return bool((body.get("flags") or 0) & _EPHEMERAL)
