from itertools import pairwise

import pytest

from bot.selfplay import game as selfplay
from bot.selfplay.game import GameReport, GameSetup, count_hand_offs, create_report, play_game
from bot.selfplay.series import format_summary
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.orders import PlanAhead, QueueMoves

SETUP = GameSetup(load_built_in_scenarios()["spread-out"], bid=100)


@pytest.fixture(scope="module")
def game():
    return list(play_game(SETUP, 1))


@pytest.mark.parametrize(("seats", "count"), [("", 0), ("000", 0), ("0101", 3), ("0011100", 2)])
def test_a_hand_off_is_each_change_of_player(seats, count):
    assert count_hand_offs(map(int, seats)) == count


def test_a_player_is_called_only_when_the_match_needs_them_and_not_the_other(game):
    changes = [(one, other) for one, other in pairwise(game) if one.seat != other.seat]
    for before, after in changes:
        assert [step.seat for step in before.match.get_view().pending_decisions] == [after.seat]
        assert not isinstance(after.order, PlanAhead)
    assert create_report(1, game).hand_offs == len(changes)


def test_a_queue_counts_as_stopped_when_its_owner_is_notified(game):
    notice_count = sum(
        bool(old.queue) and new.notice.startswith("Your queue")
        for before, after in pairwise(game)
        for old, new in zip(
            before.match.private_state.plans, after.match.private_state.plans, strict=True
        )
    )
    assert create_report(1, game).stopped_queue_count == notice_count
    assert (
        create_report(1, game).queue_count
        == sum(isinstance(step.order, QueueMoves) for step in game)
        > 0
    )


def test_a_game_that_runs_out_of_turns_has_no_winner(monkeypatch):
    monkeypatch.setattr(selfplay, "MAX_TURN_COUNT", 1)
    truncated_report = create_report(1, list(play_game(SETUP, 1)))
    assert (truncated_report.winner, truncated_report.turns) == (None, 1)


def test_the_summary_gives_the_median_and_the_90th_percentile():
    reports = [
        GameReport(n, "Beast" if n > 1 else None, 5, 200, 10 * n, 4, 4, 1) for n in range(1, 11)
    ]
    lines = format_summary(reports)
    assert "Games        10, of which 9 ended within 60 turns" in lines
    assert "Hand-offs    median 55, 90th percentile 90, 11.0 a turn" in lines
    assert "Queues       40, of which 10 stopped (25%)" in lines
