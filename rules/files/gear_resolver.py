"""Resolving the gear and system names in a design file, under one rules level."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rules.equipment.levels import Level
from rules.equipment.systems import INTRODUCTORY_SYSTEMS, Systems
from rules.errors import InvalidDataError
from rules.files.gear import (
    Gear,
    find_introductory_gear,
    list_nonstandard_system,
    list_nonstandard_tech_base,
)
from rules.files.standard_gear import (
    find_standard_gear,
    is_built_in,
    make_unsupported_error,
    read_systems,
)
from rules.files.text import make_not_introductory_error


@dataclass(frozen=True, slots=True)
class GearResolver:
    level: Level
    systems: Systems
    unsupported: list[str]  # the file's systems that `level` does not allow

    @classmethod
    def from_systems(
        cls, level: Level, chassis: Sequence[str], tech_base: str, kinds: Sequence[tuple[str, str]]
    ) -> GearResolver:
        """Create a resolver.

        `kinds` has a (system, name in the file) pair for each other system.
        """
        shapes = [("chassis", kind) for kind in chassis]
        if level is Level.STANDARD:
            return cls(level, *read_systems(tech_base, [*shapes, *kinds]))
        unsupported = [name for shape in shapes for name in list_nonstandard_system(*shape)]
        unsupported += list_nonstandard_tech_base(tech_base)
        unsupported += [name for kind in kinds for name in list_nonstandard_system(*kind)]
        return cls(level, INTRODUCTORY_SYSTEMS, unsupported)

    def find_gear(self, name: str) -> Gear | None:
        if self.level is Level.INTRODUCTORY:
            return find_introductory_gear(name)
        return None if self.is_built_in(name) else find_standard_gear(name, self.systems.base)

    def is_built_in(self, name: str) -> bool:
        return is_built_in(name, self.systems.base)

    def is_known(self, name: str) -> bool:
        return bool(self.find_gear(name)) or self.is_built_in(name)

    def make_error(self, causes: Iterable[str]) -> InvalidDataError:
        return (
            make_unsupported_error if self.level is Level.STANDARD else make_not_introductory_error
        )(causes)
