"""A wall clock that ignores temporary jumps of the system clock.

Rounds start and end on calendar dates, and those transitions are irreversible.
"""

import logging
import sys
import time
from collections.abc import Callable

log = logging.getLogger(__name__)

MIN_JUMP_SECONDS = 60  # smaller changes are accepted immediately
JUMP_CONFIRMATION_SECONDS = 15 * 60


def get_monotonic_seconds() -> float:
    """Return monotonic seconds that include the time the machine was suspended."""
    if sys.platform == "win32":
        return time.monotonic()
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


class SteadyClock:
    def __init__(self, monotonic_clock: Callable[[], float] = get_monotonic_seconds) -> None:
        self._monotonic_clock = monotonic_clock
        self._offset: float | None = None  # accepted wall time minus monotonic time
        self._pending_jump: tuple[float, float] | None = None  # (offset, time first seen)

    def filter_time(self, wall_time: float) -> float:
        """Return `wall_time`, or the extrapolated time while a jump is unconfirmed.

        A jump is accepted once it has lasted `JUMP_CONFIRMATION_SECONDS`.
        """
        monotonic_time = self._monotonic_clock()
        offset = wall_time - monotonic_time
        if self._offset is not None and abs(offset - self._offset) >= MIN_JUMP_SECONDS:
            if (
                self._pending_jump is None
                or abs(offset - self._pending_jump[0]) >= MIN_JUMP_SECONDS
            ):
                self._pending_jump = offset, monotonic_time
                log.warning(
                    "This machine's clock has jumped by %+.0f s. That is ignored unless it lasts "
                    "for %d minutes.",
                    offset - self._offset,
                    JUMP_CONFIRMATION_SECONDS // 60,
                )
            if monotonic_time - self._pending_jump[1] < JUMP_CONFIRMATION_SECONDS:
                return monotonic_time + self._offset
        self._offset, self._pending_jump = offset, None
        return wall_time


HOST_CLOCK = SteadyClock()  # process-wide, because each login creates a new bot
