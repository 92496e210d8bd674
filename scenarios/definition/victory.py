"""Victory conditions. They are checked in the scenario's order, and the first met wins."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations
from typing import Literal

from pydantic import Field

from rules.mech import Mech
from scenarios.definition.spec import Spec
from scenarios.model.interfaces import HasSides, RuleView


@dataclass(frozen=True, slots=True)
class EndSettings:
    """How a match can end when no victory condition is met."""

    turn_limit: int | None  # the leading side wins after this turn
    elimination: bool  # a side with no 'Mech left loses
    stalemate: bool  # the match is drawn when neither side can meet a condition


class StatusFilter(StrEnum):
    """The status that a 'Mech needs for a victory condition to count it."""

    SURVIVING = "surviving"
    INTACT = "intact"
    ACTIVE = "active"

    def matches_mech(self, mech: Mech) -> bool:
        if mech.destroyed or (self is not StatusFilter.SURVIVING and not mech.leg_count):
            return False
        return not (self is StatusFilter.ACTIVE and mech.shut_down)

    def is_superset_of(self, other: StatusFilter) -> bool:
        """Return whether this filter matches every 'Mech that `other` matches."""
        return list(StatusFilter).index(self) <= list(StatusFilter).index(other)

    @property
    def description(self) -> str:
        return {
            StatusFilter.SURVIVING: "not destroyed",
            StatusFilter.INTACT: "not destroyed, and with at least one leg",
            StatusFilter.ACTIVE: "not destroyed, not shut down, and with at least one leg",
        }[self]


class VictoryCondition(Spec):
    winner: str
    of: str  # the side whose 'Mechs are counted, regardless of controller
    counting: StatusFilter

    def get_side_names(self) -> tuple[str, ...]:
        return self.winner, self.of

    def list_counted_mechs(self, view: RuleView) -> list[Mech]:
        side = view.scenario.get_side_index(self.of)
        return [
            mech
            for mech in view.state.mechs
            if mech.side == side and self.counting.matches_mech(mech)
        ]


class UnitCountCondition(VictoryCondition):
    kind: Literal["count"]
    fewer_than: int = Field(ge=1, le=1000)

    def is_implied_by(self, other: VictoryCondition) -> bool:
        """Return whether this condition is met whenever `other` is."""
        return (
            isinstance(other, UnitCountCondition)
            and other.of == self.of
            and other.fewer_than <= self.fewer_than
            and other.counting.is_superset_of(self.counting)
        )

    def is_met(self, view: RuleView) -> bool:
        return len(self.list_counted_mechs(view)) < self.fewer_than

    def format_condition(self, scenario: HasSides) -> str:
        side = scenario.get_side(self.of)
        if side.force.most == self.fewer_than == 1:
            return f"{side.format_with_verb('are')} not {self.counting}"
        count = "no" if self.fewer_than == 1 else f"fewer than {self.fewer_than}"
        return f"{side.format_with_verb('have')} {count} {self.counting} 'Mechs"

    def format_progress(self, view: RuleView) -> str:
        count = len(self.list_counted_mechs(view))
        if view.scenario.get_side(self.of).force.most == 1:
            return f"{self.of} {'' if count else 'not '}{self.counting}"
        return f"{self.of} {count} {self.counting}, need {self.fewer_than}"


class RangeCondition(VictoryCondition):
    kind: Literal["range"]
    at_least: int = Field(ge=1, le=1000)

    def is_implied_by(self, other: VictoryCondition) -> bool:
        return (
            isinstance(other, RangeCondition)
            and other.of == self.of
            and other.at_least >= self.at_least
            and self.counting.is_superset_of(other.counting)
        )

    def compute_max_range(self, view: RuleView) -> int:
        pairs = combinations(self.list_counted_mechs(view), 2)
        return max((first.hex.get_range_to(second.hex) for first, second in pairs), default=0)

    def is_met(self, view: RuleView) -> bool:
        return self.compute_max_range(view) >= self.at_least

    def format_condition(self, scenario: HasSides) -> str:
        return (
            f"two of {scenario.get_side(self.of).possessive} {self.counting} 'Mechs are "
            f"{self.at_least} or more hexes apart"
        )

    def format_progress(self, view: RuleView) -> str:
        return f"widest pair {self.compute_max_range(view)} of {self.at_least}"
