"""The gateway WebSocket, which sends guild and interaction events to the bot."""

import asyncio
from contextlib import suppress
from itertools import count

from aiohttp import web

from tests.fake_discord.protocol import Json
from tests.fake_discord.state import APPLICATION_ID, BOT, GUILD_ID, DiscordState

_DISPATCH, _HEARTBEAT, _IDENTIFY, _RESUME, _HELLO, _ACK = 0, 1, 2, 6, 10, 11


class Gateway:
    def __init__(self, state: DiscordState) -> None:
        self.identifications: asyncio.Queue[Json] = asyncio.Queue()
        self.can_resume = True  # if False, only the resume URL fails
        self._state = state
        self._socket: web.WebSocketResponse | None = None
        self._sequence = count(1)

    async def serve_resume_url(self, request: web.Request) -> web.StreamResponse:
        return await self.serve_websocket(request) if self.can_resume else web.Response(status=503)

    async def serve_websocket(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        await socket.send_json({"op": _HELLO, "d": {"heartbeat_interval": 41250}})
        async for message in socket:
            if message.type is not web.WSMsgType.TEXT:
                break
            packet = message.json()
            if packet["op"] == _HEARTBEAT:
                await socket.send_json({"op": _ACK})
            elif packet["op"] == _RESUME:
                self._socket = socket
                await self.dispatch_event("RESUMED", {})
            elif packet["op"] == _IDENTIFY:
                self._socket = socket
                await self._send_ready(request.host)
                self.identifications.put_nowait(packet["d"])
        return socket

    async def _send_ready(self, address: str) -> None:
        ready = {
            "user": BOT.to_json(),
            "guilds": [{"id": str(GUILD_ID), "unavailable": True}],
            "session_id": "session",
            "resume_gateway_url": f"ws://{address}/resume",
            "application": {"id": str(APPLICATION_ID), "flags": 0},
        }
        await self.dispatch_event("READY", ready)
        await self.dispatch_event("GUILD_CREATE", self._state.build_guild_json())

    async def dispatch_event(self, event: str, data: Json) -> None:
        """Send `event` with `data` to the bot. Drop it if no bot is connected."""
        if self._socket:
            with suppress(ConnectionError):
                packet = {"op": _DISPATCH, "t": event, "s": next(self._sequence), "d": data}
                await self._socket.send_json(packet)

    async def close(self, code: int) -> None:
        assert self._socket
        await self._socket.close(code=code)
