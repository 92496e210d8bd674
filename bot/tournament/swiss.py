"""Swiss pairings."""

from collections.abc import Sequence
from itertools import combinations
from random import Random

from bot.tournament.matching import find_max_weight_matching
from bot.tournament.meetings import Meeting, Pair, compute_scores, count_meetings


def compute_swiss_round_count(player_count: int) -> int:
    """Return the number of rounds that leaves at most one of `player_count` players unbeaten.

    >>> [compute_swiss_round_count(players) for players in (2, 8, 9, 64)]
    [1, 3, 4, 6]
    """
    return max(1, (player_count - 1).bit_length())


def pair_swiss(players: Sequence[int], meetings: Sequence[Meeting], seed: str) -> list[Pair]:
    """Return Swiss pairs for `players`, leaders first, with a bye if their count is odd.

    Minimize, in priority order: rematches; the bye holder's earlier byes; the bye holder's score;
    the sum of squared score differences. `seed` breaks ties.
    """
    half_points = {player: int(2 * points) for player, points in compute_scores(meetings).items()}
    score = {player: half_points.get(player, 0) for player in players}
    ranked = sorted(
        Random(seed).sample(sorted(players), len(players)), key=lambda player: -score[player]
    )
    meeting_counts, max_score = count_meetings(meetings), max(score.values(), default=0)
    # Each weight exceeds any possible sum of the lower-priority costs.
    bye_point_cost = len(players) * max_score**2 + 1
    bye_cost = bye_point_cost * (max_score + 1)
    rematch_cost = bye_cost * (len(meetings) + 1)
    costs: dict[Pair, int] = {
        (a, b): rematch_cost * meeting_counts[frozenset((a, b))] + (score[a] - score[b]) ** 2
        for a, b in combinations(ranked, 2)
    }
    if len(players) % 2:
        for player in ranked:
            costs[player, None] = (
                bye_cost * meeting_counts[frozenset((player, None))]
                + bye_point_cost * score[player]
            )
    max_cost = max(costs.values(), default=0)
    return find_max_weight_matching({pair: max_cost + 1 - cost for pair, cost in costs.items()})
