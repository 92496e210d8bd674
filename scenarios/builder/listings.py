"""Design summaries. A library has thousands, so only a selected design is fully loaded."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from rules.design import Design
from rules.equipment.levels import Level
from rules.equipment.systems import TechBase
from rules.files.design_names import (
    DesignNameIndex,
    list_aliases,
    make_design_key,
    split_design_name,
)
from rules.files.mul import Unit


@dataclass(frozen=True, slots=True)
class Listing:
    name: str
    key: str  # normalized name for searching; not unique
    tons: int
    year: int  # 0 if unknown
    battle_value: int  # with Gunnery 4 and Piloting 5
    figures: str
    armament: str
    level: str = Level.INTRODUCTORY
    tech_base: str = TechBase.INNER_SPHERE
    full_chassis: str = ""  # empty if the library was stored without it
    model: str = ""


@dataclass(frozen=True)
class DesignList:
    listings: Mapping[str, Listing] = field(default_factory=dict)  # by name
    load: Callable[[str], Design] = dict[str, Design]().__getitem__
    name_changes: Mapping[str, str] = field(default_factory=dict)  # by the old name's design key

    @cached_property
    def _name_index(self) -> DesignNameIndex:
        return DesignNameIndex(self.listings.values(), self.name_changes)

    def find_listing(self, name: str, model: str | None = None) -> Listing | None:
        """Return the listing for any `name` that `DesignNameIndex` resolves, or None.

        `model` is the suffix of `name`, if known.
        """
        return (
            self.listings.get(name)
            or self.listings.get(self._name_index.resolve_name(name) or "")
            or self._find_without_clan_name(name, model)
        )

    def _find_without_clan_name(self, name: str, model: str | None) -> Listing | None:
        """Look up `name` in a library that was stored without `full_chassis`.

        Such a library lists "Ox (Yak) B" as "Ox B".
        """
        if model is None:
            model = split_design_name(name)[1]
        aliases = list_aliases(name.removesuffix(model).strip(), model)
        listing = self.listings.get(aliases[0]) if aliases else None
        return listing if listing and not listing.full_chassis else None

    def add_overriding_designs(
        self, listings: Iterable[Listing], designs: Mapping[str, Design]
    ) -> DesignList:
        """Return a list with `listings` first. They shadow existing designs of the same name."""
        prepended = {listing.name: listing for listing in listings}
        search_keys = {listing.key for listing in prepended.values()}
        design_keys = set(map(make_design_key, prepended))
        unshadowed = {
            name: listing
            for name, listing in self.listings.items()
            if listing.key not in search_keys or make_design_key(name) not in design_keys
        }
        return DesignList(
            prepended | unshadowed,
            lambda name: designs.get(name) or self.load(name),
            self.name_changes,
        )


@dataclass(frozen=True, slots=True)
class CustomDesign:
    """A custom design of a saved force.

    `body` is parsed only when the design is fielded, since every panel loads all of a player's
    forces.
    """

    listing: Listing
    body: str  # the output of `dump_design`
    construction_data: str = ""  # used for export


@dataclass(frozen=True, slots=True)
class SavedForce:
    name: str
    units: tuple[Unit, ...] = ()
    battle_value: int = 5000  # the target total
    id: int = 0
    level: Level = Level.INTRODUCTORY  # of the designs that the builder offers
    custom_designs: tuple[CustomDesign, ...] = ()


@dataclass(frozen=True, slots=True)
class ForceSources:
    """The library and saved forces available to a player, besides the match's designs."""

    library: DesignList = field(default_factory=DesignList)
    saved: tuple[SavedForce, ...] = ()


NO_SOURCES = ForceSources()
