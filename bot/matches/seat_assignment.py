"""Assignment of users and computer players to seats."""

from collections.abc import Sequence
from itertools import count, zip_longest

from bot.member import Member

COMPUTER_NAME = "Computer"
TeamRosters = Sequence[Sequence[Member]]  # by team, each captain first


def fill_with_computers(rosters: TeamRosters, team_size: int) -> list[list[Member]]:
    """Pad each roster to `team_size` with computers, last so that humans are captains."""
    is_single_computer, numbers = sum(team_size - len(team) for team in rosters) == 1, count(1)
    return [
        [
            *team,
            *(
                Member(
                    None,
                    COMPUTER_NAME if is_single_computer else f"{COMPUTER_NAME} {next(numbers)}",
                )
                for _ in range(team_size - len(team))
            ),
        ]
        for team in rosters
    ]


def assign_seats(rosters: TeamRosters) -> tuple[list[Member], tuple[int, ...]]:
    """Return the member and the team of each seat. The captains have seats 0 and 1."""
    ranks = zip_longest(*rosters)
    seats = [(member, team) for rank in ranks for team, member in enumerate(rank) if member]
    return [member for member, _ in seats], tuple(team for _, team in seats)
