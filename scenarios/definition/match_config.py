"""The configuration of one match: its scenario, board, designs and options."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from rules.board import Board
from rules.design import Design
from rules.equipment.levels import DesignMetadata, Level, RulesLevel
from scenarios.definition.scenario import MoveOrder, Scenario
from scenarios.definition.sides import Force
from scenarios.teams.seating import TEAMS


class AttackOrder(StrEnum):
    SEALED = "sealed"
    BOOK = "book"


@dataclass(frozen=True)
class MatchConfig:
    """The configuration fixed at match creation. Later releases and uploads do not alter it."""

    scenario: Scenario
    board: Board
    designs: Mapping[str, Design]  # every design in the match, including Reserves
    attack_order: AttackOrder = AttackOrder.SEALED
    # By seat, the number of copies of each design in the Reserves. None outside a tournament.
    reserves: tuple[Mapping[str, int], Mapping[str, int]] | None = None
    added_design_names: tuple[str, ...] = ()  # designs added from the host's library
    advice: bool = True  # whether the panels suggest moves
    movement: MoveOrder | None = None  # overrides the scenario's
    teams: tuple[int, ...] = TEAMS  # by seat
    level: RulesLevel | None = None  # overrides the scenario's

    @property
    def rules_level(self) -> RulesLevel:
        scenario = self.scenario
        return self.level or RulesLevel(scenario.rules_level, scenario.year, scenario.tech_base)

    def get_design_rejection_reason(self, design: DesignMetadata, force: Force) -> str | None:
        force_level = RulesLevel(Level.STANDARD, tech_base=force.tech_base)
        return self.rules_level.get_rejection_reason(design) or force_level.get_rejection_reason(
            design
        )

    @property
    def has_teams(self) -> bool:
        return len(self.teams) > len(TEAMS)

    @property
    def has_sealed_movement(self) -> bool:
        default_order = MoveOrder.SEALED if self.has_teams else MoveOrder.BOOK
        return (self.movement or self.scenario.movement or default_order) is MoveOrder.SEALED

    def add_designs(self, designs: Iterable[Design | None]) -> MatchConfig:
        """Return a config that also has each of `designs` whose name is new to the match."""
        new_designs = {
            design.name: design for design in designs if design and design.name not in self.designs
        }
        if not new_designs:
            return self
        return replace(
            self,
            designs={**self.designs, **new_designs},
            added_design_names=(*self.added_design_names, *new_designs),
        )

    @cached_property
    def known_places(self) -> dict[int, int]:
        """A cache of the hex masks of constant regions, keyed by `id(region)`."""
        return {}

    def __getstate__(self) -> dict[str, Any]:
        """Omit `known_places`, whose `id()` keys are invalid in another process."""
        return {key: value for key, value in vars(self).items() if key != "known_places"}
