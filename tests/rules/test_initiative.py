"""Initiative, and the order of play with unequal numbers."""

import pytest

from rules.events import InitiativeRolled
from rules.initiative import get_next_sides, roll_initiative
from tests.rules.helpers import make_battlefield, make_roll, run_action


def test_ties_are_rolled_again_and_the_higher_side_wins():
    battle = run_action(
        make_battlefield(),
        roll_initiative,
        dice=[make_roll(7), make_roll(7), make_roll(5), make_roll(9)],
    )
    assert battle.events == [InitiativeRolled(((7, 7), (5, 9)), winner=1)]


@pytest.mark.parametrize(
    ("waiting", "winner", "order"),
    [
        ([2, 2], 0, "1010"),
        ([5, 2], 1, "0010001"),
        ([5, 2], 0, "1001000"),
        ([4, 3], 1, "0101001"),
        ([0, 3], 1, "111"),
        ([1, 4], 0, "11110"),
    ],
)
def test_the_loser_goes_first_and_the_larger_side_moves_more_at_a_time(waiting, winner, order):
    remaining_counts, played = list(waiting), []
    while pair := get_next_sides(remaining_counts, winner):
        played += pair
        remaining_counts = [count - pair.count(side) for side, count in enumerate(remaining_counts)]
    assert "".join(map(str, played)) == order
