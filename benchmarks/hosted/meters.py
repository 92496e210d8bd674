"""Total CPU and memory usage of the bot's process tree."""

import asyncio
import math
from collections.abc import Iterable
from contextlib import suppress

import psutil

from tests.fake_discord import BotProcess

_SAMPLES_PER_SECOND = 20
_BYTES_PER_MB = 1e6


class ResourceMeter:
    def __init__(self, bot: BotProcess) -> None:
        self._bot = psutil.Process(bot.process.pid)
        self.peak_rss_mb = self.peak_pss_mb = 0.0

    def _list_processes(self) -> list[psutil.Process]:
        return [self._bot, *self._bot.children(recursive=True)]

    def get_cpu_seconds(self) -> float:
        """Return the total CPU seconds of the process tree, including exited children."""
        return sum(sum(process.cpu_times()[:4]) for process in self._list_processes())

    def get_main_rss_mb(self) -> float:
        return self._bot.memory_info().rss / _BYTES_PER_MB

    async def sample_memory(self) -> None:
        """Update `peak_rss_mb` and `peak_pss_mb` until cancelled.

        RSS counts a shared page once per process; PSS divides it among the processes.
        """
        while True:
            # These two calls scan every process and every page, so they run once per second.
            processes = await asyncio.to_thread(self._list_processes)
            with suppress(psutil.NoSuchProcess):
                memory_infos = [
                    await asyncio.to_thread(process.memory_full_info) for process in processes
                ]
                pss_bytes = sum(getattr(memory, "pss", memory.uss) for memory in memory_infos)
                self.peak_pss_mb = max(self.peak_pss_mb, pss_bytes / _BYTES_PER_MB)
                for _ in range(_SAMPLES_PER_SECOND):
                    rss_bytes = sum(process.memory_info().rss for process in processes)
                    self.peak_rss_mb = max(self.peak_rss_mb, rss_bytes / _BYTES_PER_MB)
                    await asyncio.sleep(1 / _SAMPLES_PER_SECOND)


def compute_p95_ms(seconds: Iterable[float]) -> int:
    """Return the 95th percentile of `seconds` (nearest rank), in milliseconds.

    >>> compute_p95_ms(ms / 1000 for ms in range(1, 101))
    95
    """
    sorted_seconds = sorted(seconds)
    return round(1000 * sorted_seconds[math.ceil(0.95 * len(sorted_seconds)) - 1])
