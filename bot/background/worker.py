"""A background job that runs on demand or on a timer, never concurrently with itself."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from db.disk_space import is_disk_full

log = logging.getLogger(__name__)

RETRY_SECONDS = 60


class Worker:
    def __init__(
        self,
        name: str,
        job: Callable[[], Awaitable[float | None]],
        on_idle: Callable[[], object] = lambda: None,
    ) -> None:
        """`job` returns the seconds until its next run, or None to wait for `wake`."""
        self._name, self._job, self._on_idle = name, job, on_idle
        self._task: asyncio.Task[None] | None = None
        self._timer_handle: asyncio.TimerHandle | None = None
        self._run_requested = self._is_stopped = False

    def wake(self) -> None:
        self._run_requested = True
        if not self._is_stopped and (self._task is None or self._task.done()):
            self._task = asyncio.create_task(self._run_job(), name=self._name)

    def wake_after(self, delay_seconds: float) -> None:
        self._cancel_timer()
        self._timer_handle = asyncio.get_running_loop().call_later(max(0, delay_seconds), self.wake)

    async def _run_job(self) -> None:
        self._cancel_timer()
        delay_seconds = None
        while self._run_requested:
            self._run_requested = False
            try:
                delay_seconds = await self._job()
            except Exception as error:
                if is_disk_full(error):
                    log.warning("The %s cannot write: the disk is full or failing.", self._name)
                else:
                    log.exception("The %s failed, and will try again in a minute.", self._name)
                delay_seconds = RETRY_SECONDS
        if delay_seconds is None:
            self._on_idle()
        else:
            self.wake_after(delay_seconds)

    def _cancel_timer(self) -> None:
        if self._timer_handle:
            self._timer_handle.cancel()
            self._timer_handle = None

    async def stop(self) -> None:
        self._is_stopped = True
        self._cancel_timer()
        if self._task and not self._task.done():
            self._task.cancel()
            await asyncio.wait([self._task])
