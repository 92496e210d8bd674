"""Discord's rate limits.

The global limit of 50 requests per second is documented. The others are as reported by other bot
authors.
"""

import time
from collections import defaultdict

from aiohttp import web

from tests.fake_discord.protocol import create_json_response


class RateLimitBucket:
    """A fixed-window rate limit. The window starts at its first request."""

    def __init__(self, capacity: int, window_seconds: float, name: str = "messages") -> None:
        self._capacity, self._window_seconds, self._name = capacity, window_seconds, name
        self._remaining_count, self._reset_at = capacity, 0.0

    def try_acquire(self) -> bool:
        if self.seconds_to_reset <= 0:
            self._remaining_count, self._reset_at = (
                self._capacity,
                time.monotonic() + self._window_seconds,
            )
        self._remaining_count -= 1
        return self._remaining_count >= 0

    @property
    def seconds_to_reset(self) -> float:
        return self._reset_at - time.monotonic()

    def build_headers(self) -> dict[str, str]:
        return {
            "X-RateLimit-Bucket": self._name,
            "X-RateLimit-Limit": str(self._capacity),
            "X-RateLimit-Remaining": str(max(0, self._remaining_count)),
            "X-RateLimit-Reset": f"{time.time() + self.seconds_to_reset:.3f}",
            "X-RateLimit-Reset-After": f"{max(0, self.seconds_to_reset) + 0.001:.3f}",
        }


class RateLimits:
    def __init__(self) -> None:
        self.enforced = True
        self.rejection_count = 0
        self.global_bucket = RateLimitBucket(50, 1)
        self.channels: defaultdict[str, RateLimitBucket] = defaultdict(
            lambda: RateLimitBucket(5, 5)
        )
        self.threads = RateLimitBucket(50, 300, "threads")  # thread creation, per guild
        self.renames: defaultdict[int, RateLimitBucket] = defaultdict(
            lambda: RateLimitBucket(2, 600, "renames")
        )
        self.new_dms = RateLimitBucket(24, 60)  # exceeding it quarantines the bot
        self.quarantined = False

    def build_headers(self, bucket: RateLimitBucket) -> dict[str, str]:
        return bucket.build_headers() if self.enforced else {}

    def check_limit(self, bucket: RateLimitBucket) -> web.Response | None:
        """Count a request against `bucket`. Return a 429 response if it exceeds the limit."""
        if not self.enforced or bucket.try_acquire():
            return None
        self.rejection_count += 1
        is_global, retry_seconds = (
            bucket is self.global_bucket,
            round(bucket.seconds_to_reset + 0.001, 3),
        )
        headers = {"X-RateLimit-Global": "true"} if is_global else bucket.build_headers()
        body = {
            "message": "You are being rate limited.",
            "retry_after": retry_seconds,
            "global": is_global,
        }
        return create_json_response(
            body, 429, {"Retry-After": str(int(retry_seconds) + 1), **headers}
        )
