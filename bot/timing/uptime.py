"""Bot time: a clock that stops while the bot is down, so that outages cost players no time.

Deadlines are stored in bot time, so one offset compensates every match for an outage.
"""

from collections.abc import Callable

from sqlalchemy.ext.asyncio import AsyncSession

from db import key_values
from db.database import Database
from db.files import is_disk_full

# While any clock runs, a heartbeat is written at this interval to distinguish an outage from
# inactivity.
HEARTBEAT_INTERVAL_SECONDS = 3600
_MAX_HEARTBEAT_GAP_SECONDS = HEARTBEAT_INTERVAL_SECONDS + 300


class UptimeClock:
    def __init__(self, db: Database, wall_clock: Callable[[], float]) -> None:
        self._db, self.wall_clock = db, wall_clock
        self._downtime_seconds = 0.0
        self._down_since: float | None = None
        self._is_started = False
        self._last_read_at = 0.0
        self.is_heartbeat_active = False  # whether the time is read at every heartbeat interval

    @property
    def is_down(self) -> bool:
        return self._down_since is not None

    def get_time(self) -> float:
        wall_time = self._down_since or self.wall_clock()
        # A forward jump means a suspended machine, or a clock change that may be reverted. Bot time
        # excludes both.
        elapsed_seconds = wall_time - self._last_read_at
        if elapsed_seconds < 0 or (
            self.is_heartbeat_active and elapsed_seconds > _MAX_HEARTBEAT_GAP_SECONDS
        ):
            self._downtime_seconds += elapsed_seconds
        self._last_read_at = wall_time
        return wall_time - self._downtime_seconds

    def to_wall(self, bot_time: float) -> float:
        self.get_time()  # detects any clock jump
        return bot_time + self._downtime_seconds

    def from_wall(self, wall_time: float) -> float:
        self.get_time()
        return wall_time - self._downtime_seconds

    async def start(self) -> None:
        """Resume bot time from the last heartbeat. After a crash, the error favours the players."""
        async with self._db.read() as session:
            last_heartbeat = await key_values.get_value(session, "bot time")
        self._last_read_at = self.wall_clock()
        self._downtime_seconds = self._last_read_at - float(last_heartbeat) if last_heartbeat else 0
        self._is_started = True

    async def write_heartbeat(self, session: AsyncSession) -> None:
        """Store the current bot time. Every transaction that sets a clock must call this."""
        await key_values.set_value(session, "bot time", repr(self.get_time()))

    def begin_downtime(self) -> None:
        self._down_since = self._down_since or self.wall_clock()

    def end_downtime(self) -> None:
        if self._down_since is not None:
            stopped_at, self._down_since = self.get_time(), None
            self._last_read_at = self.wall_clock()
            self._downtime_seconds = self._last_read_at - stopped_at

    async def stop(self) -> None:
        if self._is_started:
            self._is_started = False
            try:
                async with self._db.write() as session:
                    await self.write_heartbeat(session)
            except Exception as error:
                # otherwise the last heartbeat is used, as after a crash
                if not is_disk_full(error):
                    raise
