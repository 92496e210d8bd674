"""The complete match, including secrets. Only the engine and the referee hold one."""

from dataclasses import dataclass, field

from scenarios.definition.match_config import MatchConfig
from scenarios.model.plans import Plans
from scenarios.model.secret import Secret
from scenarios.model.state import PublicState
from scenarios.model.view import View
from scenarios.teams.seating import Seating


@dataclass(frozen=True, slots=True)
class PrivateState:
    """The hidden part of a match. `repr` omits every field, so that logs cannot leak it."""

    seed: str = field(repr=False)
    secrets: tuple[Secret, ...] = field(default=(), repr=False)
    withdrawn: tuple[Secret, ...] = field(default=(), repr=False)  # revealed at match end
    plans: tuple[Plans, ...] = field(default=(Plans(), Plans()), repr=False)  # by seat
    # A replaced player's secrets. Like `withdrawn`, but a rewind never restores them.
    retired: tuple[Secret, ...] = field(default=(), repr=False)
    # By seat, the plans as last submitted, for an undo to restore. None until the first submission.
    # This is history and not part of the position, so it is excluded from comparison.
    as_given: tuple[Plans | None, ...] = field(default=(None, None), repr=False, compare=False)
    # The number of dice rolled for rules that read a sealed pick. Like `Counters`, it never
    # decreases.
    secret_dice_count: int = field(default=0, repr=False)
    # Secret until the match ends, because the salts of sealed secrets are derived from them.
    previous_seeds: tuple[str, ...] = field(default=(), repr=False)

    @classmethod
    def create_empty(cls, seed: str, seat_count: int) -> PrivateState:
        return cls(seed, plans=(Plans(),) * seat_count, as_given=(None,) * seat_count)


@dataclass(frozen=True, slots=True)
class Match:
    config: MatchConfig
    state: PublicState
    private_state: PrivateState

    def get_view(self, seat: int | None = None) -> View:
        """Return the view for `seat`. None, or a seat that has left, gets a spectator's view."""
        seating = Seating(self.config.teams, self.state)
        if seat is None or seating.has_left(seat):
            return View(self.config, self.state)
        team_seats, private_state = seating.list_members(seating.teams[seat]), self.private_state
        secrets = tuple(
            secret
            for secret in private_state.secrets
            if seating.teams[secret.seat] == seating.teams[seat]
        )
        plans = {member: private_state.plans[member] for member in team_seats}
        return View(self.config, self.state, seat, secrets, plans[seat], team_plans=plans)
