"""Ranking a tournament's players."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from bot.tournament.meetings import DRAW, LOSS, WIN, Meeting, compute_scores, count_meetings
from render.standings import Standing


def compute_standings(
    names: Mapping[int, str],
    withdrawn: Collection[int],
    meetings: Sequence[Meeting],
    averaged: bool = False,
) -> list[Standing]:
    """Rank players by points, then opponents' points, then head to head. Ties share a rank.

    If `averaged`, divide opponents' points by the matches played, so that a bye is no penalty.
    """
    points, meeting_counts = compute_scores(meetings), count_meetings(meetings)
    # Each item is (opponent, points scored, points conceded).
    results_by_player: dict[int, list[tuple[int, float, float]]] = defaultdict(list)
    for meeting in meetings:
        if meeting.points and meeting.second is not None:
            results_by_player[meeting.first].append((meeting.second, *meeting.points))
            results_by_player[meeting.second].append(
                (meeting.first, meeting.points[1], meeting.points[0])
            )
    total = {
        player: sum(points[opponent] for opponent, *_ in results_by_player[player])
        for player in names
    }
    average = {player: total[player] / max(1, len(results_by_player[player])) for player in names}
    score_keys = {
        player: (points[player], (average if averaged else total)[player]) for player in names
    }
    rank_keys = {
        player: (
            *score_keys[player],
            sum(
                scored - conceded
                for opponent, scored, conceded in results_by_player[player]
                if score_keys[opponent] == score_keys[player]
            ),
        )
        for player in names
    }
    by_name = sorted(names, key=lambda player: names[player].casefold())
    ranks: dict[tuple[float, ...], int] = {}
    standings = []
    for position, player in enumerate(sorted(by_name, key=rank_keys.__getitem__, reverse=True), 1):
        results = [scored for _, scored, _ in results_by_player[player]]
        standings.append(
            Standing(
                ranks.setdefault(rank_keys[player], position),
                player,
                names[player],
                points[player],
                total[player],
                wins=results.count(WIN),
                draws=results.count(DRAW),
                losses=results.count(LOSS),
                byes=meeting_counts[frozenset((player, None))],
                withdrawn=player in withdrawn,
                opponents_average=average[player] if averaged else None,
            )
        )
    return standings


def find_champions(standings: Sequence[Standing]) -> list[Standing]:
    """Return the top-ranked `standings` that have not withdrawn: several if they are tied."""
    remaining = [standing for standing in standings if not standing.withdrawn]
    return [standing for standing in remaining if standing.rank == remaining[0].rank]
