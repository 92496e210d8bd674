"""Rules levels: which designs a match, a file check or a player's Reserves may have."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from rules.equipment.systems import TechBase


class Level(StrEnum):
    INTRODUCTORY = "introductory"
    STANDARD = "standard"


class DesignMetadata(Protocol):
    """The attributes that a design and its library listing share."""

    @property
    def level(self) -> str: ...
    @property
    def tech_base(self) -> str: ...
    @property
    def year(self) -> int: ...


@dataclass(frozen=True, slots=True)
class RulesLevel:
    level: Level = Level.INTRODUCTORY
    year: int | None = None  # the latest allowed; an unknown year passes
    tech_base: TechBase | None = None

    def get_rejection_reason(self, design: DesignMetadata) -> str | None:
        if self.level is Level.INTRODUCTORY and design.level != self.level:
            return "it needs the Standard rules"
        if self.year and design.year > self.year:
            return f"it is from {design.year}, after {self.year}"
        if self.tech_base not in (None, design.tech_base):
            return f"it is not of {self.tech_base} make"
        return None

    def __str__(self) -> str:
        base = f", {self.tech_base} designs only" if self.tech_base else ""
        return f"{self.level.capitalize()} rules{base}{f', up to {self.year}' if self.year else ''}"


INTRODUCTORY = RulesLevel()
