"""Executors that draw pictures and compute panels off the event loop."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial

from bot.background.priority import Priority, PriorityQueue
from bot.background.process import WorkerProcess
from render.map_overlay import Picture, draw_pictures
from render.pictures import warm_sprite_cache

Drawing = Callable[[], Picture]

MAX_CONCURRENT_RENDER_COUNT = 3
DRAW_TIMEOUT_SECONDS = 20  # for all pictures of one message

# Shared by all bots in this process, since its only state is caches. It is persistent because a
# cold start delays the first picture by seconds.
_DRAWING_PROCESS = WorkerProcess(
    niceness=10, is_persistent=True, timeout_seconds=DRAW_TIMEOUT_SECONDS
)


class RenderQueue:
    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1, "panels")
        # Limits concurrent panel and post rendering. Orders and acknowledgements acquire no slot,
        # so rendering never blocks them.
        self._queue = PriorityQueue(MAX_CONCURRENT_RENDER_COUNT)
        self._is_closed = False

    @property
    def is_full(self) -> bool:
        """Whether a panel requested now would have to wait for a slot."""
        return self._queue.is_full

    def acquire_slot(
        self, priority: Priority = Priority.PLAYER, enqueued_at: float | None = None
    ) -> AbstractAsyncContextManager[None]:
        """Return a context manager to hold while a message is computed and drawn."""
        return self._queue.acquire_slot(priority, enqueued_at)

    def open(self) -> None:
        """Start the drawing process, so that the first picture is not delayed."""
        _DRAWING_PROCESS.start(warm_sprite_cache)

    async def run[T](self, job: Callable[[], T]) -> T:
        """Run `job` on the panel thread and return its result."""
        return await asyncio.get_running_loop().run_in_executor(self._executor, job)

    async def draw_pictures(
        self, drawings: Sequence[Drawing | None], acquires_slot: bool = False
    ) -> list[Picture | None]:
        """Run `drawings`, which must be picklable, in the drawing process.

        If `acquires_slot`, acquire a `Priority.POST` slot first; the caller must then not hold one.
        """
        async with self.acquire_slot(Priority.POST) if acquires_slot else nullcontext():
            return await self.run_in_drawing_process(partial(draw_pictures, drawings))

    async def run_in_drawing_process[T](self, job: Callable[[], T]) -> T:
        """Run `job` in the drawing process. Retry once if the process dies or times out."""
        if self._is_closed:
            raise RuntimeError("The render queue is closed.")
        try:
            return await _DRAWING_PROCESS.run(job)
        except BrokenExecutor:  # the process may have failed earlier, for an unrelated reason
            return await _DRAWING_PROCESS.run(job)

    def close(self) -> None:
        self._is_closed = True
        self._executor.shutdown(wait=False, cancel_futures=True)
