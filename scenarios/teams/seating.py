"""Team membership, captains, and the commander of each 'Mech.

A seat is one player. A team is 0 or 1, which is also the number of its first seat. A side is an
index into the scenario's sides, which the bidding assigns to the teams.
"""

from dataclasses import dataclass

from rules.mech import Mech
from scenarios.model.state import PublicState

TEAMS = (0, 1)
MAX_TEAM_SIZE = 4


def assign_alternating_teams(player_count: int) -> tuple[int, ...]:
    """Return the team of each of `player_count` seats.

    >>> assign_alternating_teams(5)
    (0, 1, 0, 1, 0)
    """
    return tuple(seat % len(TEAMS) for seat in range(player_count))


@dataclass(frozen=True, slots=True)
class Seating:
    teams: tuple[int, ...]  # by seat
    state: PublicState

    def has_left(self, seat: int) -> bool:
        return any(leaver == seat for leaver, _ in self.state.left)

    def list_members(self, team: int) -> list[int]:
        """Return the seats that still play for `team`, captain first."""
        seats = (seat for seat, seat_team in enumerate(self.teams) if seat_team == team)
        return [seat for seat in seats if not self.has_left(seat)]

    def get_captain(self, team: int) -> int:
        return self.list_members(team)[0]

    def list_teammates(self, seat: int) -> list[int]:
        return [other for other in self.list_members(self.teams[seat]) if other != seat]

    def list_side_seats(self, side: int) -> list[int]:
        return self.list_members(self.state.team_by_side[side])

    def get_owner(self, mech: Mech) -> int:
        seat = dict(self.state.owners).get(mech.tag, self.state.team_by_side[mech.side])
        successors = dict(self.state.left)
        while seat in successors:
            seat = successors[seat]
        return seat

    def get_least_loaded_seat(self, side: int) -> int:
        """Return the seat on `side` that owns the fewest 'Mechs.

        Destroyed 'Mechs count, so that the result does not change during a phase.
        """
        mechs = (*self.state.mechs, *self.state.waiting)
        owned = {tag for tag, _ in self.state.owners}
        owners = [self.get_owner(mech) for mech in mechs if mech.tag in owned]
        return min(self.list_side_seats(side), key=owners.count)

    def get_commander(self, mech: Mech) -> int:
        """Return the seat that commands `mech`: its owner, unless the other side controls it."""
        if len(self.teams) == len(TEAMS):
            return self.state.team_by_side[mech.controller]
        if mech.controller == mech.side:
            return self.get_owner(mech)
        return self.get_least_loaded_seat(mech.controller)
