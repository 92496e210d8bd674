"""A token bucket rate limiter."""

import asyncio

_CLOCK_RESET_THRESHOLD_SECONDS = 10


class RateLimit:
    """Allows `burst` requests at once and then `rate` per second, in arrival order.

    Consecutive requests with the same timestamp count once, so a frozen clock, as in the sandbox,
    is not limited.
    """

    def __init__(self, rate: float, burst: int) -> None:
        self._interval_seconds, self._burst_seconds = 1 / rate, burst / rate
        self._reserved_until = self._last_reserved_at = 0.0

    def get_delay_seconds(self, now: float) -> float:
        """Return the seconds from `now` until one more request is allowed."""
        if now < self._last_reserved_at - _CLOCK_RESET_THRESHOLD_SECONDS:
            self._reserved_until = now
        if now == self._last_reserved_at:
            return 0
        return max(0, self._reserved_until - now + self._interval_seconds - self._burst_seconds)

    def reserve_capacity(self, now: float, count: int = 1) -> None:
        if now != self._last_reserved_at:
            self._reserved_until = max(self._reserved_until, now) + count * self._interval_seconds
            self._last_reserved_at = now

    def try_acquire(self, now: float) -> bool:
        """Reserve capacity for one request if it is available at `now`, and return whether so."""
        if self.get_delay_seconds(now):
            return False
        self.reserve_capacity(now)
        return True

    async def wait_for_capacity(self, now: float, count: int = 1) -> None:
        delay_seconds = self.get_delay_seconds(now)
        self.reserve_capacity(now, count)
        if delay_seconds:
            await asyncio.sleep(delay_seconds)
