"""Per-user rate limits on interactions."""

from dataclasses import dataclass, field
from enum import Enum, auto

from cachetools import LRUCache

from bot.access.rate_limit import RateLimit

BURST_COUNT, RATE_PER_SECOND = 30, 2  # for commands, buttons and modals
AUTOCOMPLETE_MULTIPLIER = 4  # scales both limits
MAX_IN_PROGRESS_COUNT = 6  # interactions awaiting a response
MAX_TRACKED_USER_COUNT = 2000


class ThrottleDecision(Enum):
    SERVE = auto()
    REFUSE = auto()
    IGNORE = auto()  # no response: the user was just refused, and each refusal costs a request


@dataclass(slots=True)
class UserQuota:
    request_limit: RateLimit
    rejection_limit: RateLimit = field(default_factory=lambda: RateLimit(rate=0.5, burst=3))
    in_progress_count: int = 0

    def check_request(self, sent_at: float) -> ThrottleDecision:
        """Return the decision for an interaction, and consume quota accordingly.

        `sent_at` is Discord's timestamp, so a backlog delivered at once is not throttled.
        """
        if self.in_progress_count < MAX_IN_PROGRESS_COUNT and self.request_limit.try_acquire(
            sent_at
        ):
            return ThrottleDecision.SERVE
        return (
            ThrottleDecision.REFUSE
            if self.rejection_limit.try_acquire(sent_at)
            else ThrottleDecision.IGNORE
        )


class UserThrottle:
    """An LRU cache of user quotas. An evicted user's quota would have refilled already."""

    def __init__(self, multiplier: int = 1) -> None:
        self._multiplier = multiplier
        self._quota_by_user: LRUCache[int, UserQuota] = LRUCache(MAX_TRACKED_USER_COUNT)

    def get_quota(self, user_id: int) -> UserQuota:
        if user_id not in self._quota_by_user:
            self._quota_by_user[user_id] = UserQuota(
                RateLimit(RATE_PER_SECOND * self._multiplier, BURST_COUNT * self._multiplier)
            )
        return self._quota_by_user[user_id]
