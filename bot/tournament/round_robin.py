"""Round robin: everyone meets everyone once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from bot.tournament.matching import find_max_weight_matching
from bot.tournament.meetings import Meeting, Pair, count_meetings


def list_unplayed_pairs(
    players: Sequence[int], meetings: Sequence[Meeting]
) -> list[tuple[int, int]]:
    meeting_counts = count_meetings(meetings)
    return [
        pair for pair in combinations(sorted(players), 2) if frozenset(pair) not in meeting_counts
    ]


def _iter_circle_rounds(players: Sequence[int]) -> Iterator[list[tuple[int, int]]]:
    """Yield each round's pairs by the circle method: one slot is fixed and the others rotate."""
    slots: list[int | None] = [*sorted(players), *[None] * (len(players) % 2)]
    for _ in slots[1:]:
        slot_pairs = zip(slots, reversed(slots), strict=True)
        yield [(a, b) for a, b in slot_pairs if a is not None and b is not None and a < b]
        slots.insert(1, slots.pop())


def pair_round_robin(players: Sequence[int], meetings: Sequence[Meeting]) -> list[Pair]:
    """Return the next round's pairs for `players`, given the past `meetings`.

    An unpaired player gets a bye, unless that would give them more chances to score than the
    others, as when a void match is replayed.

    A withdrawal does not change the schedule. After a late entry or a manual pairing, pair as many
    players as possible, preferring those with the most matches remaining.
    """
    unplayed_pairs = set(list_unplayed_pairs(players, meetings))
    all_players = {
        *players,
        *(
            player
            for meeting in meetings
            for player in (meeting.first, meeting.second)
            if player is not None
        ),
    }
    remaining_by_round = [
        unplayed_pairs.intersection(planned) for planned in _iter_circle_rounds(list(all_players))
    ]
    unplayed_rounds = [
        sorted(remaining)
        for remaining, planned in zip(
            remaining_by_round, _iter_circle_rounds(list(all_players)), strict=True
        )
        if remaining and len(remaining) == sum(a in players and b in players for a, b in planned)
    ]
    remaining_counts = Counter(player for pair in unplayed_pairs for player in pair)
    pairs: list[Pair]
    if unplayed_rounds and sum(map(len, unplayed_rounds)) == len(unplayed_pairs):
        pairs = [*unplayed_rounds[0]]
    else:
        pairs = find_max_weight_matching(
            {
                (a, b): remaining_counts[a] ** 2 + remaining_counts[b] ** 2
                for a, b in sorted(unplayed_pairs)
            }
        )
    playing = {player for pair in pairs for player in pair}
    scoring_chances = remaining_counts + Counter(
        player for meeting in meetings for player in (meeting.first, meeting.second)
    )
    max_chances = max(len(remaining_by_round), *(scoring_chances[player] for player in players))
    idle = [player for player in sorted(players) if player not in playing]
    return [*pairs, *((player, None) for player in idle if scoring_chances[player] < max_chances)]
