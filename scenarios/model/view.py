"""The part of a match that one user may see. All rendering uses only this."""

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from rules.battlefield import Battlefield
from rules.board import Board
from rules.design import Design
from rules.mech import Mech
from scenarios.builder.listings import NO_SOURCES, ForceSources
from scenarios.definition.match_config import AttackOrder, MatchConfig
from scenarios.definition.scenario import Scenario
from scenarios.model.orders import Deploy
from scenarios.model.plans import NO_PLANS, Plans
from scenarios.model.secret import Secret
from scenarios.model.state import Decision, DecisionKind, PublicState
from scenarios.serialization.codec import load_tagged
from scenarios.teams.seating import Seating
from scenarios.teams.shares import ForceShare, compute_share

# Each player decides these for their own 'Mechs. The captain decides the rest for the side.
PER_PLAYER_DECISION_KINDS = (
    DecisionKind.DEPLOY,
    DecisionKind.MOVE,
    DecisionKind.FIRE,
    DecisionKind.PHYSICAL,
)


@dataclass(frozen=True)
class View:
    config: MatchConfig
    state: PublicState
    seat: int | None = None  # None for a spectator
    secrets: tuple[Secret, ...] = ()  # only those of the viewer's team
    plans: Plans = NO_PLANS
    # Set only for the force selection panel.
    sources: ForceSources = dataclasses.field(default=NO_SOURCES, compare=False)
    team_plans: Mapping[int, Plans] = dataclasses.field(default_factory=dict, compare=False)

    def __getstate__(self) -> dict[str, Any]:
        """Omit `sources`, since drawing an image does not need the library."""
        return vars(self) | {"sources": NO_SOURCES}

    @property
    def scenario(self) -> Scenario:
        return self.config.scenario

    @property
    def board(self) -> Board:
        return self.config.board

    @property
    def designs(self) -> Mapping[str, Design]:
        return self.config.designs

    @property
    def is_sealed(self) -> bool:
        return self.config.attack_order is AttackOrder.SEALED

    @cached_property
    def battlefield(self) -> Battlefield:
        state = self.state
        return Battlefield(self.board, state.mechs, state.sight_blocks, state.limbs)

    @property
    def seating(self) -> Seating:
        return Seating(self.config.teams, self.state)

    @property
    def team(self) -> int | None:
        return None if self.seat is None else self.config.teams[self.seat]

    @property
    def side(self) -> int | None:
        """The viewer's side, or None for a spectator or before the bidding ends."""
        team, team_by_side = self.team, self.state.team_by_side
        return team_by_side.index(team) if team_by_side and team is not None else None

    @property
    def is_captain(self) -> bool:
        return self.team is not None and self.seating.get_captain(self.team) == self.seat

    @property
    def teammates(self) -> list[View]:
        """The view of each of the viewer's teammates."""
        seats = [] if self.seat is None else self.seating.list_teammates(self.seat)
        return [self.get_teammate_view(seat) for seat in seats]

    def get_teammate_view(self, seat: int | None) -> View:
        """Return the view for `seat`, which must be on the viewer's team."""
        if seat is None or seat == self.seat or self.seat is None:
            return self
        assert self.config.teams[seat] == self.team
        return replace(self, seat=seat, plans=self.team_plans.get(seat, NO_PLANS))

    @cached_property
    def share(self) -> ForceShare | None:
        """The viewer's share of the budget, if several players pick their side's force."""
        if not self.config.has_teams or self.side is None or self.state.turn:
            return None
        orders_by_seat = {
            teammate_view.seat: order
            for teammate_view in self.teammates
            for order in teammate_view.list_own_sealed(DecisionKind.DEPLOY, Deploy)
        }
        return compute_share(self.config, self.state, self.side, self.seat, orders_by_seat)

    def can_command(self, mech: Mech) -> bool:
        return mech.controller == self.side and self.seating.get_commander(mech) == self.seat

    def get_side_team(self, side_name: str) -> int:
        return self.state.team_by_side[self.scenario.get_side_index(side_name)]

    def get_captain_seat(self, side_name: str) -> int:
        """Return the seat of the captain of the side `side_name`."""
        return self.seating.get_captain(self.get_side_team(side_name))

    def has_deployed(self, side_name: str) -> bool:
        return self.scenario.get_side_index(side_name) < self.state.deployed

    @property
    def pending_decisions(self) -> list[Decision]:
        """The unanswered decisions. Empty only when the match is over."""
        return [decision for decision in self.state.decisions if not decision.answered]

    @property
    def decision(self) -> Decision | None:
        """The viewer's open decision, including one that is answered but can still be changed."""
        return next(
            (decision for decision in self.state.decisions if decision.seat == self.seat), None
        )

    @property
    def progress(self) -> list[str]:
        """Progress text for each victory condition. Empty until both sides have deployed."""
        if self.state.deployed < len(self.scenario.sides):
            return []
        return [condition.format_progress(self) for condition in self.scenario.conditions]

    @property
    def keepable_tag(self) -> str | None:
        """The tag of the 'Mech that `Plans.keep_choice` would choose again."""
        tags = (rule.get_keepable_tag(self) for rule in self.scenario.special)
        return next(filter(None, tags), None)

    @property
    def can_keep_choice(self) -> bool:
        """Whether the viewer decides for a special rule that has a choice to keep."""
        return any(
            rule.get_keepable_tag(self) and self.get_captain_seat(rule.side) == self.seat
            for rule in self.scenario.special
        )

    def list_own_sealed[T](self, decision_kind: DecisionKind, value_type: type[T]) -> list[T]:
        """Return the values that the viewer has sealed for `decision_kind`.

        For a decision that the captain makes for the side, return the captain's values.
        """
        return [
            load_tagged(value_type, json.loads(secret.text))
            for secret in self.secrets
            if secret.decision_kind is decision_kind
            and (secret.seat == self.seat or decision_kind not in PER_PLAYER_DECISION_KINDS)
        ]

    def replace_state(self, **changes: Any) -> View:
        """Return a copy of this view with `changes` applied to its state, for previews."""
        return replace(self, state=replace(self.state, **changes))
