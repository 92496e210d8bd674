"""Time limit settings. The clocks themselves are in `bot.timing`."""

from enum import StrEnum


class TimeoutPolicy(StrEnum):
    REMIND = "remind"
    DEFAULT_ORDER = "default order"
    FORFEIT = "forfeit"

    def should_forfeit(self, miss_count: int, misses_allowed: int) -> bool:
        return self is TimeoutPolicy.FORFEIT and miss_count >= misses_allowed


class PauseReason(StrEnum):
    """Why a clock is paused, other than by the players' agreement."""

    JUDGE = "judge"
    ORGANIZER = "organizer"
