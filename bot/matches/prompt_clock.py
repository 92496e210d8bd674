"""The parts of a prompt that can change without an order: deadlines, pause and proxies."""

from dataclasses import dataclass

from readmodels.match_info import MatchInfo
from scenarios.model.time_limits import PauseReason

# Discord displays a deadline to the minute at most, so a brief restart needs no edit.
TOLERANCE_SECONDS = 60


@dataclass(frozen=True, slots=True)
class PromptClock:
    is_paused: bool
    pause_reason: PauseReason | None
    proxy_seats: tuple[int | None, ...]  # proxy seats by seat, for awaited players only
    deadlines: tuple[float | None, ...]  # by seat, in wall time

    @classmethod
    def from_match_info(cls, match_info: MatchInfo) -> PromptClock:
        return cls(
            match_info.paused,
            match_info.pause_reason,
            tuple(seat.proxy_seat if seat.awaited else None for seat in match_info.seats),
            tuple(seat.deadline for seat in match_info.seats),
        )

    def is_equivalent(self, other: PromptClock, now: float) -> bool:
        """Return whether a prompt that shows `other` is still accurate at the wall time `now`."""
        if (self.is_paused, self.pause_reason, self.proxy_seats) != (
            other.is_paused,
            other.pause_reason,
            other.proxy_seats,
        ):
            return False
        return all(
            _is_same_deadline(first, second, now)
            for first, second in zip(self.deadlines, other.deadlines, strict=True)
        )


def _is_same_deadline(first: float | None, second: float | None, now: float) -> bool:
    if first is None or second is None:
        return first is second
    # An outage also shifts expired deadlines. Editing those would unarchive abandoned threads.
    return abs(first - second) <= TOLERANCE_SECONDS or max(first, second) < now
