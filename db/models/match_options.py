"""The match options, which rounds, challenges and matches each store in their own columns."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from sqlalchemy import JSON
from sqlalchemy.orm import mapped_column

from scenarios.definition.match_config import AttackOrder
from scenarios.model.time_limits import TimeoutPolicy

_OptionalJson = Annotated[dict[str, Any] | None, mapped_column(JSON(none_as_null=True))]


@dataclass(frozen=True, slots=True)
class MatchOptions:
    """The options of a round, challenge or match. `composite` maps each field to a column."""

    scenario: str
    attack_order: str = AttackOrder.SEALED
    hours: int = 24
    when_late: str = TimeoutPolicy.REMIND
    misses_allowed: int = 3
    size: _OptionalJson = None  # a serialized `ScenarioSize`
    advice: bool = True
    movement: str | None = None  # a `MoveOrder` that overrides the scenario's
    team_size: int = 1  # maximum seats per side
    level: _OptionalJson = None  # a serialized `RulesLevel` that overrides the scenario's

    def apply_overrides(self, **overrides: Any) -> MatchOptions:
        """Return a copy with `overrides` applied, ignoring those that are None."""
        return replace(
            self, **{key: value for key, value in overrides.items() if value is not None}
        )
