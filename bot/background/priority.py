"""A semaphore that admits waiters in priority order."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import Enum
from heapq import heappop, heappush
from itertools import count


class Priority(Enum):
    """Seconds added to a job's arrival time for ordering. The bound prevents starvation."""

    PLAYER = 0  # a user is waiting for the response
    POST = 1
    BACKLOG = 60  # reminders, new threads, and posts queued during an outage


class PriorityQueue:
    def __init__(self, slot_count: int) -> None:
        self._free_slot_count = slot_count
        self._waiters: list[tuple[float, int, asyncio.Future[None]]] = []
        self._sequence_numbers = count()

    @property
    def is_full(self) -> bool:
        return not self._free_slot_count

    @asynccontextmanager
    async def acquire_slot(
        self, priority: Priority, enqueued_at: float | None = None
    ) -> AsyncIterator[None]:
        """Wait for a free slot, and hold it for the duration of the context.

        `enqueued_at` is the job's arrival time on the event loop's clock, and defaults to now.
        """
        loop = asyncio.get_running_loop()
        waiter: asyncio.Future[None] = loop.create_future()
        heappush(
            self._waiters,
            ((enqueued_at or loop.time()) + priority.value, next(self._sequence_numbers), waiter),
        )
        self._admit_waiters()
        try:
            await waiter
            yield
        finally:
            if not waiter.cancelled():
                self._free_slot_count += 1
                self._admit_waiters()

    def _admit_waiters(self) -> None:
        while self._free_slot_count and self._waiters:
            *_, waiter = heappop(self._waiters)
            if not waiter.cancelled():
                self._free_slot_count -= 1
                waiter.set_result(None)
