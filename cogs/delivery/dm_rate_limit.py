"""Rate-limit new DM channels. Discord has quarantined bots for opening 25 in a burst."""

import asyncio
import logging

from cogs.interactions.error_codes import DMS_TOO_FAST, QUARANTINED

log = logging.getLogger(__name__)

BURST_COUNT, INTERVAL_SECONDS = 5, 5  # at most 17 in any minute
MAX_DELAY_SECONDS = 60  # a reminder may be sent only minutes before its deadline
_COOLDOWN_SECONDS_BY_CODE = {DMS_TOO_FAST: 600, QUARANTINED: 3600}


class DmRateLimit:
    def __init__(self) -> None:
        self._reserved_until = self._cooldown_until = float("-inf")

    def get_delay_seconds(self) -> float:
        """Return the seconds until another DM channel may be opened."""
        now = asyncio.get_running_loop().time()
        return max(
            0,
            self._reserved_until - (BURST_COUNT - 1) * INTERVAL_SECONDS - now,
            self._cooldown_until - now,
        )

    async def acquire_slot(self) -> bool:
        """Wait until a DM channel may be opened, and return True.

        Return False if the delay exceeds `MAX_DELAY_SECONDS`, or a cooldown starts during the wait.
        """
        delay_seconds, now = self.get_delay_seconds(), asyncio.get_running_loop().time()
        if delay_seconds > MAX_DELAY_SECONDS:
            return False
        self._reserved_until = max(self._reserved_until, now + delay_seconds) + INTERVAL_SECONDS
        await asyncio.sleep(delay_seconds)
        return self._cooldown_until <= now + delay_seconds

    def record_error(self, code: int) -> None:
        """Start a cooldown if the error `code` means that Discord has restricted the bot's DMs."""
        now = asyncio.get_running_loop().time()
        if code not in _COOLDOWN_SECONDS_BY_CODE or self._cooldown_until > now:
            return
        self._cooldown_until = now + _COOLDOWN_SECONDS_BY_CODE[code]
        log.warning(
            "Discord has %s (%d). Reminders go to the threads, and no DM is opened for %d minutes.",
            "quarantined the bot's DMs" if code == QUARANTINED else "limited new DMs",
            code,
            _COOLDOWN_SECONDS_BY_CODE[code] // 60,
        )
