"""The routes for channels, threads, DMs and their messages."""

import asyncio
from collections.abc import Callable

from aiohttp import web

from tests.fake_discord.gateway import Gateway
from tests.fake_discord.limits import RateLimits
from tests.fake_discord.protocol import DiscordApiError, Json, create_json_response, read_payload
from tests.fake_discord.state import DM, Channel, DiscordState, Message


class ChannelRoutes:
    def __init__(self, state: DiscordState, gateway: Gateway, limits: RateLimits) -> None:
        self._state, self._gateway, self._limits = state, gateway, limits
        self.posts: asyncio.Queue[Json] = asyncio.Queue()  # the payload of each attempt
        # Clear this event to block the bot in the middle of a send.
        self.responses_enabled = asyncio.Event()
        self.responses_enabled.set()
        self.listeners: list[Callable[[Message], None]] = []

    def list_routes(self, base: str) -> list[web.RouteDef]:
        channel = f"{base}/channels/{{channel}}"
        message = f"{channel}/messages/{{message}}"
        return [
            web.post(f"{base}/users/@me/channels", self._open_dm),
            web.get(channel, self._get_channel),
            web.patch(channel, self._edit_channel),
            web.delete(channel, self._delete_channel),
            web.post(f"{channel}/messages", self._create_message),
            web.get(f"{channel}/messages", self._list_messages),
            web.get(message, self._get_message),
            web.patch(message, self._edit_message),
            web.delete(message, self._delete_message),
            web.post(f"{channel}/threads", self._open_thread),
            web.post(f"{message}/threads", self._open_thread),
            web.put(f"{channel}/thread-members/{{user}}", self._add_member),
        ]

    def _resolve_channel(self, request: web.Request) -> Channel:
        channel = self._state.ensure_channel(int(request.match_info["channel"]))
        if channel.deleted and channel.type == DM:
            raise DiscordApiError(403, 50007, "Cannot send messages to this user")
        if channel.deleted:
            raise DiscordApiError(404, 10003, "Unknown Channel")
        if channel.locked and request.method != "GET":
            raise DiscordApiError(403, 160005, "Thread is locked")
        return channel

    def _resolve_active_channel(self, request: web.Request) -> Channel:
        channel = self._resolve_channel(request)
        if channel.archived:
            raise DiscordApiError(400, 50083, "Thread is archived")
        return channel

    async def _open_dm(self, request: web.Request) -> web.Response:
        user_id, limits = int((await read_payload(request))["recipient_id"]), self._limits
        if not self._state.has_dm(user_id):
            if limits.enforced and not limits.new_dms.try_acquire():
                limits.quarantined = True
            if limits.quarantined:
                raise DiscordApiError(
                    403, 20026, "Your bot has been flagged by our anti-spam system"
                )
        return create_json_response(self._state.ensure_dm(user_id).to_json())

    async def _get_channel(self, request: web.Request) -> web.Response:
        return create_json_response(self._resolve_channel(request).to_json())

    async def _edit_channel(self, request: web.Request) -> web.Response:
        channel, data = self._resolve_channel(request), await read_payload(request)
        if channel.archived and data.get("archived", True):
            raise DiscordApiError(400, 50083, "Thread is archived")
        if "name" in data:
            self._state.check_name(data["name"])
            if (
                rate_limit_response := self._limits.check_limit(self._limits.renames[channel.id])
            ) is not None:
                return rate_limit_response
        channel.name = data.get("name", channel.name)
        channel.archived = data.get("archived", channel.archived)
        return create_json_response(channel.to_json())

    async def _delete_channel(self, request: web.Request) -> web.Response:
        if not self._state.permissions.manage_threads:
            raise DiscordApiError(403, 50013, "Missing Permissions")
        channel = self._resolve_channel(request)
        channel.deleted = True
        return create_json_response(channel.to_json())

    async def _create_message(self, request: web.Request) -> web.Response:
        bucket = self._limits.channels[request.match_info["channel"]]
        if (rate_limit_response := self._limits.check_limit(bucket)) is not None:
            return rate_limit_response
        self.posts.put_nowait(data := await read_payload(request))
        message = self._state.create_message(self._resolve_channel(request), data)
        for listener in self.listeners:
            listener(message)
        await self.responses_enabled.wait()
        headers = self._limits.build_headers(bucket)
        return create_json_response(message.to_json() | {"nonce": message.nonce}, headers=headers)

    async def _list_messages(self, request: web.Request) -> web.Response:
        """Return messages newest first: those directly after `after` if given, else the latest."""
        parameters = {key: int(value) for key, value in request.query.items()}
        after, before = parameters.get("after", 0), parameters.get("before", 1 << 64)
        messages = [
            message
            for message in self._resolve_channel(request).messages
            if after < message.id < before
        ]
        limit = parameters.get("limit", 50)
        page = messages[:limit] if "after" in parameters else messages[-limit:]
        return create_json_response([message.to_json() for message in reversed(page)])

    async def _get_message(self, request: web.Request) -> web.Response:
        return create_json_response(
            self._resolve_channel(request).get_message(int(request.match_info["message"])).to_json()
        )

    async def _edit_message(self, request: web.Request) -> web.Response:
        message = self._resolve_active_channel(request).get_message(
            int(request.match_info["message"])
        )
        message.apply_edit(await read_payload(request))
        return create_json_response(message.to_json())

    async def _delete_message(self, request: web.Request) -> web.Response:
        channel = self._resolve_channel(request)
        channel.messages.remove(channel.get_message(int(request.match_info["message"])))
        return web.Response(status=204)

    async def _open_thread(self, request: web.Request) -> web.Response:
        parent, data = self._resolve_channel(request), await read_payload(request)
        thread_id = self._state.generate_snowflake()
        if "message" in request.match_info:
            thread_id = parent.get_message(int(request.match_info["message"])).id
        if thread_id in self._state.channels:
            raise DiscordApiError(400, 160004, "A thread has already been created for this message")
        self._state.check_name(data["name"])
        if (rate_limit_response := self._limits.check_limit(self._limits.threads)) is not None:
            return rate_limit_response
        thread = self._state.ensure_channel(thread_id)
        thread.name, thread.parent_id = data["name"], parent.id
        await self._gateway.dispatch_event(
            "THREAD_CREATE", thread.to_json() | {"newly_created": True}
        )
        return create_json_response(
            thread.to_json(), 201, self._limits.build_headers(self._limits.threads)
        )

    async def _add_member(self, request: web.Request) -> web.Response:
        self._resolve_active_channel(request)
        return web.Response(status=204)
