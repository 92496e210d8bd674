"""Starting and stopping the sandbox."""

import asyncio
import errno
import os
import secrets
import signal
import socket
import tempfile
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, cast

import discord
import simcord
from aiohttp import web

from bot.sandbox.error_collector import collect_errors
from bot.sandbox.errors import SandboxError
from bot.sandbox.guild import SimulatedGuild
from bot.sandbox.routes import make_app
from bot.sandbox.session import SandboxSession

__all__ = ["Sandbox", "SandboxBot", "SandboxError", "open_sandbox", "serve_sandbox"]

LOOPBACK = "127.0.0.1"
# One action may draw several maps, and skipping a week may trigger many reminders.
SETTLE_TIMEOUT_SECONDS = 60


class SandboxBot(Protocol):
    """A `discord.Client` with a command tree and a method that releases its database."""

    @property
    def tree(self) -> discord.app_commands.CommandTree[Any]: ...

    async def release_resources(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Sandbox:
    """A running sandbox. `url` contains the token and ends in a slash."""

    url: str
    database: Path
    guild: SimulatedGuild


async def serve_sandbox(
    make_bot: Callable[[Path], SandboxBot], *, port: int, open_browser: bool
) -> None:
    """Print the sandbox's URL and serve until SIGINT or SIGTERM. `port` 0 selects a free port."""
    with _handle_stop_signals() as stop:
        async with open_sandbox(make_bot, port=port) as sandbox:
            print(f"The sandbox is at {sandbox.url}", flush=True)
            print("Nothing in it is saved. Press Ctrl-C to stop.", flush=True)
            if open_browser:
                # Some launchers return only when the browser closes.
                threading.Thread(target=webbrowser.open, args=(sandbox.url,), daemon=True).start()
            await stop.wait()


@asynccontextmanager
async def open_sandbox(
    make_bot: Callable[[Path], SandboxBot], *, port: int = 0
) -> AsyncIterator[Sandbox]:
    """Run a sandbox on the current event loop, with a temporary database."""
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(_open_listener(port))
        directory = stack.enter_context(tempfile.TemporaryDirectory(prefix="batchall-sandbox-"))
        database = Path(directory) / "sandbox.db"

        bot = make_bot(database)
        stack.push_async_callback(bot.release_resources)
        env = simcord.Env(cast(discord.Client, bot), settle_timeout=SETTLE_TIMEOUT_SECONDS)
        await env.start()
        stack.push_async_callback(env.shutdown)
        guild = await (await SimulatedGuild.create_default(env)).add_tournament_users()
        session = SandboxSession(guild, bot.tree, stack.enter_context(collect_errors(env)))
        stack.push_async_callback(session.close)

        token, port = secrets.token_urlsafe(16), listener.getsockname()[1]
        runner = web.AppRunner(make_app(session, token, port), access_log=None, shutdown_timeout=2)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.SockSite(runner, listener).start()
        yield Sandbox(f"http://{LOOPBACK}:{port}/{token}/", database, guild)


def _open_listener(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise SandboxError(f"There is no port {port}. Choose one from 1 to 65535 with --port.")
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            problem = "is already in use"
        else:
            problem = f"cannot be opened ({os.strerror(error.errno or 0)})"
        raise SandboxError(f"Port {port} {problem}. Choose another with --port.") from None


@contextmanager
def _handle_stop_signals() -> Iterator[asyncio.Event]:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    handled_signals = []
    # Windows has no loop signal handlers. There, Ctrl-C cancels the task, which also cleans up.
    with suppress(NotImplementedError):
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(signal_number, stop.set)
            handled_signals.append(signal_number)
    try:
        yield stop
    finally:
        for signal_number in handled_signals:
            loop.remove_signal_handler(signal_number)
