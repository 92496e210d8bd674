"""The fake Discord server: application setup, authentication and request middleware."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from tests.fake_discord.channels import ChannelRoutes
from tests.fake_discord.faults import FaultInjector
from tests.fake_discord.gateway import Gateway
from tests.fake_discord.interactions import InteractionClient
from tests.fake_discord.limits import RateLimits
from tests.fake_discord.process import BotProcess, spawn_process
from tests.fake_discord.protocol import DiscordApiError, Json, create_json_response
from tests.fake_discord.state import APPLICATION_ID, BOT, OWNER, DiscordState, User

TOKEN = "MTIz.fake.only-good-here"
_BASE = "/api/v10"


class FakeDiscord:
    def __init__(self) -> None:
        self.state, self.limits, self.faults = DiscordState(), RateLimits(), FaultInjector()
        self.gateway = Gateway(self.state)
        self.channels = ChannelRoutes(self.state, self.gateway, self.limits)
        self.interactions = InteractionClient(self.state, self.gateway)
        self.identifications = self.gateway.identifications
        self.posts, self.post_responses_enabled = (
            self.channels.posts,
            self.channels.responses_enabled,
        )
        self.address = ""
        self.command_syncs: list[list[Json]] = []  # the commands of each sync
        # Each item is a time and a request line such as "GET /users/@me".
        self.requests: list[tuple[float, str]] = []
        self.pending_requests: list[str] = []  # request lines in flight
        self.outage_page: str | None = None  # if set, the HTML body of a 503 for every request
        self.latency_seconds = 0.0  # between a request's effect and its response
        self.timeout_seconds: float | None = 120  # fails a test that hangs

    def create_application(self) -> web.Application:
        app = web.Application(middlewares=[self._intercept_request], client_max_size=25 << 20)
        app.router.add_get("/gateway", self.gateway.serve_websocket)
        app.router.add_get("/resume", self.gateway.serve_resume_url)
        app.router.add_get(f"{_BASE}/users/@me", self._get_current_user)
        app.router.add_get(f"{_BASE}/oauth2/applications/@me", self._get_application_info)
        app.router.add_put(f"{_BASE}/applications/{{id}}/commands", self._sync_commands)
        app.router.add_get(f"{_BASE}/guilds/{{guild}}/members/{{user}}", self._get_member)
        app.add_routes([*self.channels.list_routes(_BASE), *self.interactions.list_routes(_BASE)])
        return app

    @web.middleware
    async def _intercept_request(
        self, request: web.Request, handler: Handler
    ) -> web.StreamResponse:
        if self.outage_page:
            return web.Response(text=self.outage_page, status=503, content_type="text/html")
        if request.path in ("/gateway", "/resume"):
            return await handler(request)
        request_line = f"{request.method} {request.path.removeprefix(_BASE)}"
        self.requests.append((time.monotonic(), request_line))
        self.pending_requests.append(request_line)
        try:
            return await self._handle_request(request_line, request, handler)
        except DiscordApiError as error:
            return error.response
        except ConnectionError:  # the bot exited before it sent the full request
            return web.Response(status=400)
        finally:
            self.pending_requests.remove(request_line)

    async def _handle_request(
        self, request_line: str, request: web.Request, handler: Handler
    ) -> web.StreamResponse:
        # Interaction replies are exempt from authentication and the global rate limit.
        if "token" not in request.match_info:
            if request.headers.get("Authorization") != f"Bot {TOKEN}":
                raise DiscordApiError(401, 0, "401: Unauthorized")
            if (
                rate_limit_response := self.limits.check_limit(self.limits.global_bucket)
            ) is not None:
                return rate_limit_response
        if fault := self.faults.consume_fault(request_line):
            if fault.takes_effect:
                await handler(request)
            return await fault.trigger_fault()
        response = await handler(request)
        if self.latency_seconds:
            await asyncio.sleep(self.latency_seconds)
        return response

    async def _get_current_user(self, _: web.Request) -> web.Response:
        return create_json_response(BOT.to_json())

    async def _get_application_info(self, _: web.Request) -> web.Response:
        flags = {"bot_public": True, "bot_require_code_grant": False}
        names = {"name": "Batchall", "description": "", "icon": None, "verify_key": ""}
        return create_json_response(
            {"id": str(APPLICATION_ID), "owner": OWNER.to_json(), **flags, **names}
        )

    async def _get_member(self, request: web.Request) -> web.Response:
        return create_json_response(
            User(int(request.match_info["user"]), "player").to_member_json()
        )

    async def _sync_commands(self, request: web.Request) -> web.Response:
        self.command_syncs.append(await request.json())
        return create_json_response([])

    @asynccontextmanager
    async def run_cli(
        self, directory: Path, *arguments: str, **settings: str
    ) -> AsyncIterator[BotProcess]:
        """Run `batchall` with `arguments` in `directory`.

        `settings` replace the developer's own.
        """
        async with (
            spawn_process(self.address, directory, arguments, settings) as process,
            asyncio.timeout(self.timeout_seconds),
        ):
            yield process

    @asynccontextmanager
    async def run_bot(self, directory: Path, **settings: str) -> AsyncIterator[BotProcess]:
        """Start `batchall run` and yield once it has identified. By default it needs no /setup."""
        settings = {"BATCHALL_PUBLIC": "true"} | settings
        async with self.run_cli(directory, "run", DISCORD_TOKEN=TOKEN, **settings) as process:
            login_future = asyncio.ensure_future(self.identifications.get())
            exit_future = asyncio.ensure_future(process.process.wait())
            done, _ = await asyncio.wait(
                [login_future, exit_future], return_when=asyncio.FIRST_COMPLETED
            )
            login_future.cancel()
            exit_future.cancel()
            assert exit_future not in done, (
                f"The bot did not start: {await process.wait_for_exit()}"
            )
            yield process


@asynccontextmanager
async def open_fake_discord() -> AsyncIterator[FakeDiscord]:
    fake_discord = FakeDiscord()
    runner = web.AppRunner(fake_discord.create_application(), access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    fake_discord.address = f"127.0.0.1:{runner.addresses[0][1]}"
    try:
        yield fake_discord
    finally:
        await runner.cleanup()
