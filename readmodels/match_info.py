"""Match metadata that a `View` does not contain: players, channel and time limits."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from readmodels.erased_players import format_mention
from readmodels.escaping import escape_markdown_line
from rules.formatting import format_list
from scenarios.engine.legality import OutOfTurnError
from scenarios.model.state import DecisionKind, Phase, Ruling
from scenarios.model.time_limits import PauseReason, TimeoutPolicy
from scenarios.model.view import View
from scenarios.teams.seating import TEAMS


@dataclass(frozen=True, slots=True)
class SeatInfo:
    user_id: int | None  # None for the computer
    raw_name: str
    awaited: DecisionKind | None = None
    deadline: float | None = None
    waited_seconds: float = 0  # total time that the match has waited for this seat
    misses: int = 0
    overdue: bool = False
    is_absent: bool = False  # the time limit has expired since this player's own last order
    has_left: bool = False
    proxy_seat: int | None = None  # the teammate's seat that may give this seat's orders

    @property
    def name(self) -> str:
        return escape_markdown_line(self.raw_name)

    @property
    def mention(self) -> str:
        return format_mention(self.user_id) if self.user_id else f"**{self.name}**"


@dataclass(frozen=True, slots=True)
class RoundDates:
    label: str
    first_day: date
    last_day: date

    @property
    def date_range(self) -> str:
        first, last = self.first_day, self.last_day
        end_text = f" - {last:%B} {last.day}" if last != first else ""
        return f"{first:%B} {first.day}{end_text}"

    def __str__(self) -> str:
        return f"{escape_markdown_line(self.label)}, {self.date_range}"


@dataclass(frozen=True, slots=True)
class MatchInfo:
    id: int
    guild_id: int
    thread_id: int
    title: str
    seats: tuple[SeatInfo, ...]
    turn: int
    phase: Phase
    winner: int | None
    hours: int
    timeout_policy: TimeoutPolicy
    misses_allowed: int
    paused: bool
    round: RoundDates | None
    seconds_in_play: float  # since turn 1 began
    remaining_seconds: float  # until the round ends, or of two weeks if it has no round
    ruling: Ruling | None = None
    pause_reason: PauseReason | None = None
    teams: tuple[int, ...] = TEAMS  # the team of each seat

    def find_seat(self, user_id: int | None) -> int | None:
        user_ids = [None if seat.has_left else seat.user_id for seat in self.seats]
        return user_ids.index(user_id) if user_id and user_id in user_ids else None

    def find_acting_seat(self, user_id: int | None) -> int | None:
        """Return the seat that `user_id` acts for now, or None if the user has no seat.

        This is the user's own seat, unless it is not awaited and the user is the proxy for a seat
        that is.
        """
        own_seat = self.find_seat(user_id)
        if own_seat is None or self.seats[own_seat].awaited:
            return own_seat
        seats = enumerate(self.seats)
        return next(
            (n for n, seat in seats if seat.proxy_seat == own_seat and seat.awaited), own_seat
        )

    def can_act_for(self, user_id: int, seat: int) -> bool:
        """Return whether `user_id` holds `seat`, or is its proxy while it is awaited."""
        own_seat, seat_info = self.find_seat(user_id), self.seats[seat]
        return own_seat is not None and (
            seat == own_seat or (seat_info.proxy_seat == own_seat and bool(seat_info.awaited))
        )

    def check_acting_for(self, user_id: int, seat: int) -> None:
        if not self.can_act_for(user_id, seat):
            raise OutOfTurnError(f"{self.seats[seat].name}'s orders are not yours to give now.")

    @property
    def has_teams(self) -> bool:
        return len(self.seats) > len(TEAMS)

    def list_member_seats(self, team: int) -> list[int]:
        """Return the seats of `team` that have not left the match, captain first."""
        seats = enumerate(self.seats)
        return [n for n, seat in seats if self.teams[n] == team and not seat.has_left]

    def list_human_seats(self, team: int) -> list[int]:
        """Return the member seats of `team`, excluding computer players."""
        return [seat for seat in self.list_member_seats(team) if self.seats[seat].user_id]

    def list_human_teammates(self, seat: int) -> list[int]:
        """Return the seats of the teammates of `seat`, excluding computer players."""
        return [other for other in self.list_human_seats(self.teams[seat]) if other != seat]

    def list_approver_seats(self, seat: int) -> list[int]:
        """Return the seats that may approve a request from `seat`.

        These are the human opponents or, if there are none, the human teammates.
        """
        return self.list_human_seats(1 - self.teams[seat]) or self.list_human_teammates(seat)

    def format_mentions(self, seats: Iterable[int]) -> str:
        return format_list(self.seats[seat].mention for seat in seats)

    def list_user_ids(self, seats: Iterable[int]) -> list[int]:
        return list(filter(None, (self.seats[seat].user_id for seat in seats)))

    def format_team_name(self, team: int) -> str:
        """Return the display name of `team`, which is grammatically singular."""
        name = self.seats[self.list_member_seats(team)[0]].name
        return f"{name}'s team" if self.teams.count(team) > 1 else name

    @property
    def raw_team_names(self) -> list[str]:
        return format_team_names([seat.raw_name for seat in self.seats], self.teams)

    @property
    def matchup(self) -> str:
        return " v ".join(format_team_names([seat.name for seat in self.seats], self.teams))

    def is_awaiting(self, user_id: int, decision_kind: DecisionKind | None = None) -> bool:
        """Return whether the match awaits `decision_kind` from `user_id`; any kind if None."""
        seat = self.find_acting_seat(user_id)
        awaited = None if seat is None else self.seats[seat].awaited
        return awaited is decision_kind if decision_kind else bool(awaited)

    def has_deadline(self, user_id: int) -> bool:
        """Return whether the clock of `user_id` is running."""
        return any(seat.user_id == user_id and seat.deadline for seat in self.seats)

    def has_forfeited(self, seat: SeatInfo) -> bool:
        return self.timeout_policy.should_forfeit(seat.misses, self.misses_allowed)

    def describe_seat_loss(self, seat: SeatInfo) -> str:
        """Return how `seat` lost, if neither a victory condition nor a ruling applied."""
        return "ran out of time" if self.has_forfeited(seat) else "conceded"

    def describe_loss(self, team: int) -> str:
        """Return `describe_seat_loss` for the first human in `team`.

        The computer never concedes.
        """
        return self.describe_seat_loss(
            self.seats[(self.list_human_seats(team) or self.list_member_seats(team))[0]]
        )

    @property
    def is_over(self) -> bool:
        return self.phase is Phase.OVER

    @property
    def is_practice(self) -> bool:
        return sum(bool(seat.user_id) for seat in self.seats) < 2

    @property
    def heading(self) -> str:
        """The line that identifies this match in a message."""
        return (
            f"**Match {self.id}** · {escape_markdown_line(self.title)} · {self.matchup} · "
            f"<#{self.thread_id}>"
        )


@dataclass(frozen=True, slots=True)
class PlayerView:
    """Match metadata and one user's view: the only inputs for rendering a message."""

    match_info: MatchInfo
    view: View

    def get_teammate_view(self, seat: int | None) -> PlayerView:
        return replace(self, view=self.view.get_teammate_view(seat))

    def format_player(self, seat: int) -> str:
        """Return the name of the player in `seat`, with their side once it is assigned."""
        return f"**{self.match_info.seats[seat].name}**{self.format_side_suffix(seat)}"

    def format_team(self, team: int) -> str:
        return f"**{self.match_info.format_team_name(team)}**{self.format_side_suffix(team)}"

    def rename_to_predecessors(self, seats: Collection[int]) -> PlayerView:
        """Return a copy in which each of `seats` is named as its player's predecessor."""
        renamed_seats = tuple(
            replace(seat_info, raw_name=format_predecessor_name(seat_info.raw_name))
            if seat in seats
            else seat_info
            for seat, seat_info in enumerate(self.match_info.seats)
        )
        return replace(self, match_info=replace(self.match_info, seats=renamed_seats))

    def format_side_suffix(self, seat: int) -> str:
        state = self.view.state
        team_by_side = (state.result and state.result.team_by_side) or state.team_by_side
        team = self.match_info.teams[seat]
        return (
            f" ({self.view.scenario.sides[team_by_side.index(team)].name})" if team_by_side else ""
        )


def format_team_names(names: Sequence[str], teams: Sequence[int]) -> list[str]:
    """Return one string for each team, joining the `names` of its seats.

    >>> format_team_names(["Ann", "Bo", "Cy"], (0, 1, 0))
    ['Ann & Cy', 'Bo']
    """
    seats = list(zip(names, teams, strict=False))
    return [" & ".join(name for name, seat_team in seats if seat_team == team) for team in TEAMS]


def format_predecessor_name(substitute_name: str) -> str:
    """Return a name for the player whom `substitute_name` replaced; theirs is not stored."""
    return f"{substitute_name}'s predecessor"
