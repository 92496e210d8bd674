"""Initiative, and the order in which the sides then act."""

from collections.abc import Sequence

from rules.battle import BattleContext
from rules.events import InitiativeRolled


def roll_initiative(battle: BattleContext) -> int:
    """Roll until one side is higher, and return that side."""
    rolls: list[tuple[int, int]] = []
    while not rolls or rolls[-1][0] == rolls[-1][1]:
        rolls.append((battle.dice.roll_2d6(), battle.dice.roll_2d6()))
    winner = int(rolls[-1][1] > rolls[-1][0])
    battle.emit_event(InitiativeRolled(tuple(rolls), winner))
    return winner


def get_next_sides(waiting_counts: Sequence[int], winner: int) -> tuple[int, ...]:
    """Return the sides that act next, one entry per 'Mech.

    `waiting_counts` is each side's number of 'Mechs that have yet to act.

    >>> get_next_sides([5, 2], winner=1)
    (0, 0, 1)
    """
    min_count = min(waiting_counts)
    return tuple(
        side
        for side in (1 - winner, winner)
        for _ in range(waiting_counts[side] // (min_count or 1))
    )
