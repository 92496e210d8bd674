"""Process lifecycle of the production bot: login, reconnection and shutdown."""

import asyncio
import gc
import logging
import signal
import sys
from contextlib import suppress
from functools import partial
from importlib.metadata import version

import aiohttp
import discord

from bot.client import Batchall
from bot.hosting.clock import HOST_CLOCK
from bot.hosting.daily_backups import DailyBackups
from bot.hosting.disk import retry_on_full_disk
from bot.hosting.logins import LoginThrottle
from bot.settings import Settings
from db.lock import lock_for_bot
from render.text import format_count

log = logging.getLogger(__name__)

AUTHENTICATION_FAILED = 4004  # gateway close code after a token reset
SHUTDOWN_GRACE_SECONDS = 8  # for interactions in progress; Docker kills after 10 seconds
MAX_OFFLINE_SECONDS = 120.0  # spent resuming, before a new login
# discord.py's task names
_HANDLER_TASK_NAMES = ("CommandTree-invoker", "discord.py: on_interaction")
_OUTAGE_ERRORS = (
    aiohttp.ClientError,
    OSError,
    discord.HTTPException,
    discord.RateLimited,
    discord.ConnectionClosed,
)
_TOKEN_REJECTED_MESSAGE = (
    "Discord refused the token. Reset it on the Bot page of the Developer Portal, and put the new "
    "one in DISCORD_TOKEN."
)


class HostingError(Exception):
    """A start-up failure that a retry cannot fix. The message is one line."""


class _HostedBot(Batchall):
    """The production bot: adds login throttling, daily backups and connection logging."""

    def __init__(self, settings: Settings, login_throttle: LoginThrottle) -> None:
        super().__init__(settings.database)
        self._settings, self._login_throttle = settings, login_throttle
        self._backups = DailyBackups(settings.database, settings.backup_days, self._get_wall_time)
        self._offline_timeout: asyncio.Timeout | None = None

    def _get_wall_time(self) -> float:
        return HOST_CLOCK.filter_time(super()._get_wall_time())

    async def setup_hook(self) -> None:
        await super().setup_hook()
        self.uptime_clock.begin_downtime()  # no order can arrive until the gateway connects
        if not gc.get_freeze_count():  # only once, or each login would retain the previous bot
            gc.freeze()  # exclude loaded code from collections, which block the event loop
        if not self._settings.is_public:
            await self.server_access.restrict_servers()
        if self._settings.backup_days:
            self._backups.worker.wake()

    async def release_resources(self) -> None:
        await self._backups.worker.stop()
        await super().release_resources()

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        if not initial:  # discord.py identifies again automatically after a lost session
            await asyncio.sleep(max(5, self._login_throttle.get_delay_seconds()))
            self._login_throttle.record_attempt()

    async def connect(self, *, reconnect: bool = True) -> None:
        """Raise `ConnectionError` after `MAX_OFFLINE_SECONDS`; discord.py retries forever."""
        try:
            async with asyncio.timeout(MAX_OFFLINE_SECONDS) as self._offline_timeout:
                await super().connect(reconnect=reconnect)
        except TimeoutError:
            raise ConnectionError(
                f"The gateway has been out of reach for {MAX_OFFLINE_SECONDS:.0f} s, so "
                "that try will "
                "be a fresh login."
            ) from None
        finally:
            self._offline_timeout = None

    def _update_offline_timeout(self, is_online: bool) -> None:
        timeout = self._offline_timeout
        if timeout is None or timeout.expired():
            return
        if is_online:
            timeout.reschedule(None)
        elif timeout.when() is None:  # each failed resume is reported as another disconnect
            timeout.reschedule(asyncio.get_running_loop().time() + MAX_OFFLINE_SECONDS)

    async def on_disconnect(self) -> None:
        self._update_offline_timeout(False)
        await super().on_disconnect()

    async def on_resumed(self) -> None:
        self._update_offline_timeout(True)
        await super().on_resumed()

    async def on_connect(self) -> None:
        self._update_offline_timeout(True)
        self._login_throttle.record_success()
        await super().on_connect()

    async def on_ready(self) -> None:
        log.info("Ready, on %s.", format_count(len(self.guilds), "server"))

    async def on_guild_join(self, guild: discord.Guild) -> None:
        log.info("Added to the server %s (%d).", guild.name, guild.id)
        if not self.server_access.is_enabled(guild.id):
            log.info("It is not served until the application's owner uses /setup there.")

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        log.info("Removed from the server %s (%d). Its data is kept.", guild.name, guild.id)


async def run_bot(settings: Settings) -> None:
    token = settings.token.get_secret_value().strip()
    if not token:
        raise HostingError(
            "DISCORD_TOKEN is not set. Put your bot's token in .env or the environment, or try "
            "`batchall sandbox`, which needs none."
        )
    if not (token.isascii() and token.isprintable()):
        raise HostingError(_TOKEN_REJECTED_MESSAGE)
    # The event loop releases the GIL at every system call, and by default a busy thread would then
    # hold it for 5 ms.
    sys.setswitchinterval(0.0002)
    gc.set_threshold(2000)  # reference counting frees most objects
    serve = partial(_serve_with_lock, settings, token)
    serve_task = asyncio.create_task(retry_on_full_disk(settings.database, serve))

    def request_stop() -> None:
        if not serve_task.cancelling():
            serve_task.cancel()

    for signal_number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # on Windows, Ctrl-C cancels this task instead
            asyncio.get_running_loop().add_signal_handler(signal_number, request_stop)
    with suppress(asyncio.CancelledError):
        await serve_task
    log.info("Stopped.")


async def _serve_with_lock(settings: Settings, token: str) -> None:
    """Run the bot under the database lock, releasing it while a CLI command needs it."""
    while True:
        release_requested = asyncio.Event()
        async with lock_for_bot(settings.database, release_requested.set):
            connection_task = asyncio.create_task(_run_login_loop(settings, token))
            release_task = asyncio.create_task(release_requested.wait())
            try:
                await asyncio.wait(
                    [connection_task, release_task], return_when=asyncio.FIRST_COMPLETED
                )
            finally:
                release_task.cancel()
                connection_task.cancel()
                await _await_uncancellable(connection_task)
            if not connection_task.cancelled():
                connection_task.result()
            log.info("Releasing the database for a command-line command.")


async def _await_uncancellable(task: asyncio.Task[None]) -> None:
    """Wait for `task` to finish, even if the caller is cancelled meanwhile."""
    try:
        await asyncio.wait([task])
    finally:
        await asyncio.wait([task])


async def _run_login_loop(settings: Settings, token: str) -> None:
    login_throttle = LoginThrottle(settings.database)
    if login_throttle.is_token_rejected(token):
        raise HostingError(_TOKEN_REJECTED_MESSAGE)
    if delay_seconds := login_throttle.get_delay_seconds():
        log.warning("Waiting %.0f s to log in, after earlier tries.", delay_seconds)
    while True:
        await asyncio.sleep(login_throttle.get_delay_seconds())
        login_throttle.record_attempt()
        bot = _HostedBot(settings, login_throttle)
        try:
            await _connect_bot(bot, token)
        except (discord.LoginFailure, *_OUTAGE_ERRORS) as error:
            close_code = error.code if isinstance(error, discord.ConnectionClosed) else None
            if isinstance(error, discord.LoginFailure) or close_code == AUTHENTICATION_FAILED:
                login_throttle.record_token_rejection(token)
                raise HostingError(_TOKEN_REJECTED_MESSAGE) from None
            login_throttle.record_failure()
            log.warning(
                "Cannot connect to Discord; next try in %.0f s. %s",
                login_throttle.get_delay_seconds(),
                error,
            )
        finally:
            await _await_uncancellable(asyncio.create_task(_shut_down_bot(bot)))


async def _connect_bot(bot: Batchall, token: str) -> None:
    await bot.login(token)
    log.info("Batchall %s has started on %s.", version("batchall"), bot.db.path.absolute())
    print(f"Logged in as {bot.user}. Invite it to a server with:\n{bot.invite_link}", flush=True)
    try:
        await bot.connect()
    except AttributeError as error:
        # discord.py raises `AttributeError` when it tries to resume a failed first connection.
        if bot.ws is not None or error.__context__ is None:
            raise
        raise ConnectionError("the gateway did not answer") from None


async def _shut_down_bot(bot: Batchall) -> None:
    """Wait up to `SHUTDOWN_GRACE_SECONDS` for running handlers, then close `bot`.

    The gateway is no longer being read, so no new interaction arrives.
    """
    if handler_tasks := [
        task for task in asyncio.all_tasks() if task.get_name() in _HANDLER_TASK_NAMES
    ]:
        log.info("Finishing %s.", format_count(len(handler_tasks), "interaction"))
        for task in (await asyncio.wait(handler_tasks, timeout=SHUTDOWN_GRACE_SECONDS))[1]:
            task.cancel()
        await asyncio.wait(handler_tasks)
    await bot.close()
