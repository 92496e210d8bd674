"""Scores and tie-breaks."""

from bot.tournament.meetings import Meeting
from bot.tournament.standings import compute_standings, find_champions

NAMES = dict(enumerate("ABCDEF", 1))


def create_win(winner, loser):
    return Meeting(winner, loser, (1, 0))


def compute_ranks(meetings, withdrawn=()):
    return {
        standing.name: standing.rank for standing in compute_standings(NAMES, withdrawn, meetings)
    }


def test_a_win_or_a_bye_scores_one_a_draw_half_and_an_unfinished_match_nothing():
    meetings = [
        create_win(1, 2),
        Meeting.create_bye(1),
        Meeting(1, 3, (0.5, 0.5)),
        Meeting(1, 4, (0, 0)),
    ]
    first = compute_standings(NAMES, (), [*meetings, Meeting(1, 5, None)])[0]
    assert (first.points, first.opponents_points) == (2.5, 0.5)
    assert (first.wins, first.draws, first.losses, first.byes) == (1, 1, 1, 1)


def test_opponents_scores_come_before_head_to_head():
    # A beat B, but B's opponents have 3 points to A's 2.
    ranks = compute_ranks(
        [create_win(1, 2), create_win(2, 3), create_win(3, 4), create_win(3, 5), create_win(6, 1)]
    )
    assert (ranks["C"], ranks["B"], ranks["A"]) == (1, 2, 3)


def test_head_to_head_parts_those_whom_opponents_scores_do_not():
    # A round robin, in which equal points always mean equal opponents' points.
    ranks = compute_ranks(
        [
            create_win(2, 1),
            create_win(1, 3),
            create_win(1, 4),
            create_win(2, 4),
            create_win(3, 2),
            create_win(4, 3),
        ]
    )
    assert [ranks[name] for name in "BADC"] == [1, 2, 3, 4]


def test_a_tie_that_nothing_breaks_is_shared_and_whoever_withdrew_is_not_champion():
    circle = [create_win(1, 2), create_win(2, 3), create_win(3, 1)]
    assert compute_ranks(circle) == {"A": 1, "B": 1, "C": 1, "D": 4, "E": 4, "F": 4}
    assert [
        standing.name for standing in find_champions(compute_standings(NAMES, {2}, circle))
    ] == ["A", "C"]
