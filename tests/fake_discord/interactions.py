"""Send commands, clicks and autocomplete requests to the bot, and record its replies."""

import asyncio
import time
from dataclasses import dataclass, field

from aiohttp import web

from tests.fake_discord.gateway import Gateway
from tests.fake_discord.protocol import DiscordApiError, Json, create_json_response, read_payload
from tests.fake_discord.state import (
    APPLICATION_ID,
    DM,
    GUILD_ID,
    Channel,
    DiscordState,
    Message,
    User,
)

ACK_TIMEOUT_SECONDS, TOKEN_LIFETIME_SECONDS = 3, 900
_COMMAND, _COMPONENT, _AUTOCOMPLETE, _MODAL_SUBMIT = 2, 3, 4, 5
_DM_CONTEXT = 1  # a value in a command's `contexts`
_REPLY, _DEFERRED_REPLY, _UPDATE, _CHOICES = 4, 5, 7, 8
_OPTION_TYPES = {str: 3, int: 4, bool: 5, User: 6}

Option = str | int | bool | User


@dataclass(eq=False)
class Interaction:
    id: int
    channel: Channel
    original: Message | None  # the target of an edit of "@original"
    sent_at: float = field(default_factory=time.monotonic)
    acknowledged_at: float | None = None  # set even after the timeout
    answered_at: float | None = None
    finished_at: float | None = None  # the time of the last reply
    choices: list[Json] = field(default_factory=list)
    message: Message | None = None  # the first reply that is not a deferral
    reply_text: str = ""  # the content of `message` before later edits
    settled: asyncio.Event = field(default_factory=asyncio.Event)  # set on reply or timeout

    async def wait_for_reply(self) -> Message | None:
        """Wait for the reply and return it. Return None on timeout, or if it is not a message."""
        await self.settled.wait()
        return self.message

    def record_reply(self, message: Message | None) -> None:
        self.finished_at = time.monotonic()
        if self.answered_at is None:
            self.answered_at, self.message = time.monotonic(), message
            self.reply_text = message.content if message else ""
            self.settled.set()

    def handle_timeout(self) -> None:
        if not self.was_in_time:
            self.settled.set()

    # For an event that has not occurred, these return the time elapsed so far.

    @property
    def seconds_to_acknowledge(self) -> float:
        return (self.acknowledged_at or time.monotonic()) - self.sent_at

    @property
    def seconds_to_answer(self) -> float:
        return (self.answered_at or time.monotonic()) - self.sent_at

    @property
    def seconds_to_finish(self) -> float:
        return (self.finished_at or time.monotonic()) - self.sent_at

    @property
    def was_in_time(self) -> bool:
        return (
            self.acknowledged_at is not None and self.seconds_to_acknowledge <= ACK_TIMEOUT_SECONDS
        )


def get_dm_command_names(commands: list[Json]) -> set[str]:
    """Return the names of `commands` available in DMs: `contexts` overrides `dm_permission`."""
    return {command["name"] for command in commands if _DM_CONTEXT in command["contexts"]}


def _build_command_data(
    name: str, options: dict[str, Option], non_member_ids: set[int], focused: str = ""
) -> Json:
    option_payloads: list[Json] = [
        {
            "name": key,
            "type": _OPTION_TYPES[type(value)],
            "value": str(value.id) if isinstance(value, User) else value,
            "focused": key == focused,
        }
        for key, value in options.items()
    ]
    root_name, *subcommand_names = name.split()
    for depth, subcommand_name in enumerate(
        reversed(subcommand_names), 1
    ):  # type 1 is a subcommand, and 2 a group
        option_payloads = [{"name": subcommand_name, "type": depth, "options": option_payloads}]
    users = [user for user in options.values() if isinstance(user, User)]
    resolved = {
        "users": {str(user.id): user.to_json() for user in users},
        "members": {
            str(user.id): user.to_member_json() for user in users if user.id not in non_member_ids
        },
    }
    return {
        "id": "1",
        "type": 1,
        "name": root_name,
        "options": option_payloads,
        "resolved": resolved,
    }


class InteractionClient:
    def __init__(self, state: DiscordState, gateway: Gateway) -> None:
        self._state, self._gateway = state, gateway
        self.sent: dict[int, Interaction] = {}
        self.non_member_ids: set[int] = set()  # users who are not in the guild
        self.uploads_limited = False  # simulates Discord's upload ban for a guild
        self.pending_reset_count = 0  # number of upcoming edits whose connection is reset

    async def send_command(
        self, user: User, channel_id: int, name: str, /, **options: Option
    ) -> Interaction:
        return await self._send_interaction(
            _COMMAND, user, channel_id, _build_command_data(name, options, self.non_member_ids)
        )

    async def request_autocomplete(
        self, user: User, channel_id: int, name: str, focused: str, /, **options: Option
    ) -> Interaction:
        """Request the choices for the `focused` option, whose partial text is in `options`."""
        data = _build_command_data(name, options, self.non_member_ids, focused)
        return await self._send_interaction(_AUTOCOMPLETE, user, channel_id, data)

    async def send_command_with_label(
        self, user: User, channel_id: int, name: str, option: str, /, **options: Option
    ) -> Interaction:
        """Send command `name` with the label, not the value, of the first choice for `option`."""
        autocomplete = await self.request_autocomplete(user, channel_id, name, option, **options)
        await autocomplete.wait_for_reply()
        label: Option = autocomplete.choices[0]["name"]
        if isinstance(autocomplete.choices[0]["value"], int):
            assert str(label).isdecimal(), f"Android would refuse {label!r}: it is no integer"
            label = int(str(label))
        return await self.send_command(user, channel_id, name, **options | {option: label})

    async def submit_modal(self, user: User, message: Message, custom_id: str) -> Interaction:
        """Submit the modal `custom_id` with no fields, as if it was opened from `message`."""
        data = {"custom_id": custom_id, "components": []}
        return await self._send_interaction(_MODAL_SUBMIT, user, message.channel_id, data, message)

    async def click_button(self, user: User, message: Message, label: str) -> Interaction:
        button = message.find_button(label)
        assert button, f"No button {label!r} on: {message.content}"
        return await self.use_control(user, message, button)

    async def use_control(
        self, user: User, message: Message, control: Json, *values: str
    ) -> Interaction:
        """Click the button `control`, or choose `values` if it is a select."""
        data = {"custom_id": control["custom_id"], "component_type": control["type"]}
        data |= {"values": values} if values else {}
        return await self._send_interaction(_COMPONENT, user, message.channel_id, data, message)

    async def _send_interaction(
        self,
        kind: int,
        user: User,
        channel_id: int,
        data: Json,
        source_message: Message | None = None,
    ) -> Interaction:
        channel, interaction_id = (
            self._state.ensure_channel(channel_id),
            self._state.generate_snowflake(),
        )
        event = {
            "id": str(interaction_id),
            "token": str(interaction_id),
            "type": kind,
            "data": data,
            "version": 1,
            "application_id": str(APPLICATION_ID),
            "attachment_size_limit": 10 << 20,
            "app_permissions": str(self._state.permissions.value),
            "channel_id": str(channel_id),
            "channel": channel.to_json(),
        }
        if channel.type == DM:
            event |= {"user": user.to_json(), "context": 1}
        else:
            event |= {"member": user.to_member_json(), "guild_id": str(GUILD_ID), "context": 0}
        if source_message:
            event["message"] = source_message.to_json()
        self.sent[interaction_id] = interaction = Interaction(
            interaction_id, channel, source_message
        )
        asyncio.get_running_loop().call_later(ACK_TIMEOUT_SECONDS, interaction.handle_timeout)
        await self._gateway.dispatch_event("INTERACTION_CREATE", event)
        return interaction

    def list_routes(self, base: str) -> list[web.RouteDef]:
        webhook = f"{base}/webhooks/{{application}}/{{token}}"
        return [
            web.post(f"{base}/interactions/{{id}}/{{token}}/callback", self._handle_callback),
            web.post(webhook, self._handle_follow_up),
            web.patch(f"{webhook}/messages/@original", self._edit_original),
        ]

    async def _handle_callback(self, request: web.Request) -> web.Response:
        interaction, body = self.sent[int(request.match_info["id"])], await read_payload(request)
        if interaction.was_in_time:
            raise DiscordApiError(400, 40060, "Interaction has already been acknowledged.")
        interaction.acknowledged_at = interaction.acknowledged_at or time.monotonic()
        if not interaction.was_in_time:
            raise DiscordApiError(404, 10062, "Unknown interaction")
        kind, data = body["type"], {"files": body["files"], **(body.get("data") or {})}
        if kind in (_REPLY, _DEFERRED_REPLY):
            interaction.original = self._state.create_message(interaction.channel, data)
            interaction.original.is_reply = True
        elif kind == _UPDATE and interaction.original:
            interaction.original.apply_edit(data)
        if kind in (_REPLY, _UPDATE):
            interaction.record_reply(interaction.original)
        elif kind >= _CHOICES:  # autocomplete result or modal
            interaction.choices = data.get("choices", [])
            interaction.record_reply(None)
        return create_json_response({"interaction": {"id": str(interaction.id), "type": kind}})

    def _resolve_token(self, request: web.Request) -> Interaction:
        interaction = self.sent[int(request.match_info["token"])]
        if not interaction.was_in_time:
            raise DiscordApiError(404, 10015, "Unknown Webhook")
        if time.monotonic() - interaction.sent_at > TOKEN_LIFETIME_SECONDS:
            raise DiscordApiError(401, 50027, "Invalid Webhook Token")
        return interaction

    async def _read_body(self, request: web.Request) -> Json:
        body = await read_payload(request)
        if body["files"] and self.uploads_limited:
            raise DiscordApiError(
                403, 400001, "Access to file uploads has been limited for this guild"
            )
        return body

    async def _handle_follow_up(self, request: web.Request) -> web.Response:
        interaction = self._resolve_token(request)
        message = self._state.create_message(interaction.channel, await self._read_body(request))
        message.is_reply = True
        interaction.record_reply(message)
        return create_json_response(message.to_json())

    async def _edit_original(self, request: web.Request) -> web.Response:
        interaction = self._resolve_token(request)
        if interaction.original is None:
            raise DiscordApiError(404, 10008, "Unknown Message")
        if self.pending_reset_count and request.transport:
            self.pending_reset_count -= 1
            request.transport.abort()
            raise ConnectionResetError
        interaction.original.apply_edit(await self._read_body(request))
        interaction.record_reply(interaction.original)
        return create_json_response(interaction.original.to_json())
