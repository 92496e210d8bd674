"""Property tests of the pairings, against an exhaustive search with few players."""

from collections import Counter
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.tournament.meetings import Meeting, compute_scores, count_meetings
from bot.tournament.round_robin import list_unplayed_pairs, pair_round_robin
from bot.tournament.swiss import pair_swiss

RESULTS = st.sampled_from([(1, 0), (0, 1), (0.5, 0.5), (0, 0), None])
CHANGES = st.sampled_from(["none", "none", "withdrawal", "late entry"])
thorough = settings(max_examples=100, deadline=None)


def iter_all_pairings(players):
    if len(players) % 2:
        players = [*players, None]
    if not players:
        yield []
    for other in players[1:]:
        for rest in iter_all_pairings([player for player in players[1:] if player != other]):
            yield [(players[0], other), *rest]


def compute_pairing_cost(pairs, meeting_counts, points):
    """Return, by priority: rematches, the bye's earlier byes, the bye's score, squared
    score gaps.
    """
    games, byes = [pair for pair in pairs if pair[1]], [a for a, b in pairs if not b]
    return (
        sum(meeting_counts[frozenset(game)] for game in games),
        sum(meeting_counts[frozenset((bye, None))] for bye in byes),
        sum(points[bye] for bye in byes),
        sum((points[a] - points[b]) ** 2 for a, b in games),
    )


def draw_results(data, pairs):
    return [Meeting(a, b, data.draw(RESULTS)) if b else Meeting.create_bye(a) for a, b in pairs]


def draw_roster_change(data, players, newcomer):
    change = data.draw(CHANGES)
    if change == "withdrawal" and len(players) > 2:
        leaver = data.draw(st.sampled_from(players))
        return [player for player in players if player != leaver]
    return [*players, newcomer] if change == "late entry" and len(players) < 10 else players


def is_each_paired_once(pairs, players):
    return sorted(player for pair in pairs for player in pair if player) == sorted(players)


@thorough
@given(st.integers(2, 9), st.integers(1, 9), st.text(max_size=2), st.data())
def test_no_swiss_pairing_is_better_than_the_one_made(size, rounds, lot, data):
    players, meetings = list(range(1, size + 1)), []
    for number in range(rounds):
        pairs = pair_swiss(players, meetings, lot)
        assert is_each_paired_once(pairs, players)
        assert sum(b is None for _, b in pairs) == len(players) % 2
        past = count_meetings(meetings), compute_scores(meetings)
        assert compute_pairing_cost(pairs, *past) == min(
            compute_pairing_cost(pairs, *past) for pairs in iter_all_pairings(players)
        )
        meetings += draw_results(data, pairs)
        players = draw_roster_change(data, players, 100 + number)


def test_the_first_round_is_drawn_by_lot_and_not_by_who_signed_up_first():
    draws = [pair_swiss(range(1, 6), [], str(lot)) for lot in range(60)]
    assert {a for pairs in draws for a, b in pairs if b is None} == {1, 2, 3, 4, 5}
    assert len({frozenset(pair) for pairs in draws for pair in pairs if pair[1]}) == 10


@thorough
@given(st.integers(2, 20), st.data())
def test_a_round_robin_minimizes_rounds_and_distributes_the_byes(size, data):
    players, meetings = list(range(1, size + 1)), []
    for _ in range(size - 1 + size % 2):
        pairs = pair_round_robin(players, meetings)
        assert is_each_paired_once(pairs, players)
        meetings += draw_results(data, pairs)
    byes = [(player, None) for player in players] * (size % 2)
    assert count_meetings(meetings) == Counter(map(frozenset, [*combinations(players, 2), *byes]))


@thorough
@given(st.integers(2, 9), st.data())
def test_in_a_round_robin_all_meet_once_whoever_comes_and_goes(size, data):
    players, meetings, number = list(range(1, size + 1)), [], 0
    while unplayed_pairs := list_unplayed_pairs(players, meetings):
        pairs = pair_round_robin(players, meetings)
        games = [pair for pair in pairs if pair[1]]
        seated = {player for pair in pairs for player in pair} & set(players)
        assert is_each_paired_once(pairs, seated)
        assert games
        assert set(games) <= set(unplayed_pairs)
        meetings += draw_results(data, pairs)
        number += 1
        players = draw_roster_change(data, players, 100 + number) if number < 4 else players
    assert number <= 4 + len(players) + 2


@thorough
@given(st.integers(3, 9), st.data())
def test_making_up_a_void_match_gives_nobody_an_extra_point(size, data):
    players, meetings = list(range(1, size + 1)), []
    for _ in range(data.draw(st.integers(1, size - 1))):
        meetings += draw_results(data, pair_round_robin(players, meetings))
    meetings.remove(data.draw(st.sampled_from([meeting for meeting in meetings if meeting.second])))
    while list_unplayed_pairs(players, meetings):
        meetings += draw_results(data, pair_round_robin(players, meetings))
    chances = {
        sum(player in (meeting.first, meeting.second) for meeting in meetings) for player in players
    }
    assert len(chances) == 1
