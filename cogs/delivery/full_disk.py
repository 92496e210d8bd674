"""Stop all clocks while the disk is full, since no order can be stored."""

import logging

from discord.ext import commands

from bot.background.worker import Worker
from bot.client import Batchall
from db.disk_space import has_free_space

log = logging.getLogger(__name__)

POLL_INTERVAL_SECONDS = 150


class FullDiskMonitor(commands.Cog):
    def __init__(self, bot: Batchall) -> None:
        self._bot, self._worker = bot, Worker("disk monitor", self._poll_free_space)
        self._is_full = False

    async def cog_unload(self) -> None:
        await self._worker.stop()

    @commands.Cog.listener()
    async def on_disk_full(self) -> None:
        if not self._is_full:
            self._is_full = True
            log.error(
                "Cannot write to %s: its disk is full or failing. Orders are refused and the "
                "clocks are stopped. Free some space, and play resumes without a restart.",
                self._bot.db.path,
            )
            self._worker.wake()

    async def _poll_free_space(self) -> float | None:
        self._bot.uptime_clock.begin_downtime()
        if not await has_free_space(self._bot.db):
            return POLL_INTERVAL_SECONDS
        self._is_full = False
        log.warning("The disk has room again, and the clocks are running.")
        self._bot.uptime_clock.end_downtime()
        self._bot.referee.wake_workers()
        self._bot.dispatch("retry_requested", None)
        return None
