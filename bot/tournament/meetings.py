"""Past meetings between players, and their scores. Players are entrant ids."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

WIN, DRAW, LOSS = 1.0, 0.5, 0.0
Pair = tuple[int, int | None]  # an opponent of None means a bye


@dataclass(frozen=True, slots=True)
class Meeting:
    """A match or a bye. Void matches are excluded."""

    first: int
    second: int | None
    points: tuple[float, float] | None  # None until it has a result

    @classmethod
    def create_bye(cls, player: int) -> Meeting:
        return cls(player, None, (WIN, LOSS))


def compute_scores(meetings: Iterable[Meeting]) -> dict[int, float]:
    """Return each player's total points in `meetings`, defaulting to 0."""
    totals: dict[int, float] = defaultdict(float)
    for meeting in meetings:
        for player, points in zip(
            (meeting.first, meeting.second), meeting.points or (), strict=False
        ):
            if player is not None:
                totals[player] += points
    return totals


def count_meetings(meetings: Iterable[Meeting]) -> Counter[frozenset[int | None]]:
    """Count `meetings` by pair of players. The key `{player, None}` counts that player's byes."""
    return Counter(frozenset((meeting.first, meeting.second)) for meeting in meetings)
