"""A scenario's sides: their force limits and deployment zones."""

from collections.abc import Collection, Iterator
from itertools import combinations
from math import floor, sqrt
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from rules.board import Board
from rules.equipment.systems import TechBase
from rules.hexes import Facing, Hex, Offset
from rules.locations import Location
from rules.notation import parse_hex
from scenarios.definition.spec import OneOrMore, Spec
from scenarios.missions.regions import Region, format_region, get_fixed_hexes

MAX_MECH_COUNT = 25
# Any other singular name is treated as a proper noun, which takes no "the".
_ROLE_NOUNS = (
    "attacker",
    "beast",
    "challenger",
    "champion",
    "convoy",
    "defender",
    "garrison",
    "rival",
)


class Force(Spec):
    designs: tuple[str, ...] = ()  # empty: any Standard Design
    fewest: int = Field(1, ge=1, le=MAX_MECH_COUNT)
    most: int = Field(MAX_MECH_COUNT, ge=1, le=MAX_MECH_COUNT)
    tons: int | None = Field(None, ge=20, le=1_000_000)  # the bid side's limit is the winning bid
    repeats: bool = True
    battle_value: int | None = Field(None, ge=200, le=1_000_000)  # total, including pilots
    heaviest: int | None = Field(None, ge=20, le=100)  # maximum tons per 'Mech
    tech_base: TechBase | None = None

    @model_validator(mode="after")
    def _validate_consistency(self) -> Self:
        if self.fewest > self.most:
            raise ValueError(f"fewest is {self.fewest}, but most is only {self.most}")
        if len(set(self.designs)) < len(self.designs):
            raise ValueError("list each design once")
        return self


class NearZone(Spec):
    kind: Literal["near"]
    hex: str
    within: int = Field(ge=0, le=1000)

    def get_hexes(self, board: Board) -> frozenset[Hex]:
        centre = parse_hex(board, self.hex)
        return frozenset(hex for hex in board.tiles if centre.get_range_to(hex) <= self.within)

    def __str__(self) -> str:
        if not self.within:
            return f"in {self.hex}"
        return f"within {self.within} {'hex' if self.within == 1 else 'hexes'} of {self.hex}"


class EdgeZone(Spec):
    kind: Literal["edge"]

    def get_hexes(self, board: Board) -> frozenset[Hex]:
        return frozenset(filter(board.is_edge, board.tiles))

    def __str__(self) -> str:
        return "in any edge hexes"


class AnywhereZone(Spec):
    kind: Literal["anywhere"]

    def get_hexes(self, board: Board) -> frozenset[Hex]:
        return frozenset(board.tiles)

    def __str__(self) -> str:
        return "anywhere on the board"


class RegionZone(Spec):
    """A zone defined by a region. Region names in it are expanded when the file is read."""

    kind: Literal["place"]
    place: Region

    def get_hexes(self, board: Board) -> frozenset[Hex]:
        return get_fixed_hexes(self.place, board)

    def __str__(self) -> str:
        return format_region(self.place)


def _expand_zone_shorthand(data: Any) -> Any:
    is_region = isinstance(data, str | list) or (isinstance(data, dict) and "kind" not in data)
    is_region = is_region and not (isinstance(data, dict) and "hex" in data)
    return {"kind": "place", "place": data} if is_region else data


Zone = Annotated[
    NearZone | EdgeZone | AnywhereZone | RegionZone,
    Field(discriminator="kind"),
    BeforeValidator(_expand_zone_shorthand),
]


class PresetMech(Spec):
    """A 'Mech that the scenario assigns to a side. If `hex` is omitted, its player places it."""

    design: str
    name: str = Field("", max_length=30)
    pilot: str = Field("", max_length=30)
    gunnery: int | None = Field(None, ge=0, le=8)
    piloting: int | None = Field(None, ge=0, le=8)
    hex: str | None = None
    facing: Literal["N", "NE", "SE", "S", "SW", "NW"] = "N"
    armor_percent: int = Field(100, ge=0, le=100)
    hits: OneOrMore[str] = Field((), max_length=20)  # critical hits, such as "LL hip"
    lost: OneOrMore[Location] = Field((), max_length=6)
    ammo: dict[str, int] = Field(default_factory=dict)  # remaining shots, by weapon
    heat: int = Field(0, ge=0, le=50)
    pilot_hits: int = Field(0, ge=0, le=5)
    shut_down: bool = False
    prone: bool = False


class Reinforcement(Spec):
    name: str = Field(min_length=1, max_length=30)
    turn: int | None = Field(None, ge=1, le=100)  # if None, only a rule deploys it
    zone: Zone | None = None  # defaults to the side's zone
    force: Force = Force()
    mechs: tuple[PresetMech, ...] = Field((), max_length=MAX_MECH_COUNT)


class Side(Spec):
    name: str = Field(min_length=1, max_length=20)
    tag: str = Field(pattern="^[A-Z]$")
    bid_for: bool = False
    gunnery: int = Field(4, ge=0, le=8)
    piloting: int = Field(5, ge=0, le=8)
    force: Force = Force()
    zone: Zone
    reserves: bool | None = None  # by default, only a bid side with no design list may use them
    together: bool = False  # its 'Mechs must deploy in a tight group
    # marked as Batchall's defaults in the briefing
    defaults: tuple[Literal["designs", "pilots", "zone"], ...] = ()
    mechs: tuple[PresetMech, ...] = Field((), max_length=MAX_MECH_COUNT)
    reinforcements: tuple[Reinforcement, ...] = Field((), max_length=5)

    @property
    def picks_mechs(self) -> bool:
        """Whether the side picks 'Mechs. With preset 'Mechs, it does only if it has a budget."""
        return not self.mechs or bool(self.force.tons or self.force.battle_value)

    def apply_reinforcement(self, reinforcement: Reinforcement) -> Side:
        """Return a copy of the side with the force, 'Mechs and zone of `reinforcement`."""
        changes = {
            "force": reinforcement.force,
            "mechs": reinforcement.mechs,
            "zone": reinforcement.zone or self.zone,
        }
        return self.model_copy(
            update=changes | {"bid_for": False, "together": False, "reserves": False}
        )

    @property
    def uses_reserves(self) -> bool:
        return self.bid_for and not self.force.designs if self.reserves is None else self.reserves

    @property
    def _is_plural(self) -> bool:
        name = self.name.casefold()
        return name.endswith("s") and not name.endswith(("ss", "us", "is"))

    @property
    def display_name(self) -> str:
        """The name as used mid-sentence: `the Hunters`, `the Beast`, but `Davion`."""
        first, _, rest = self.name.partition(" ")
        if first.casefold() == "the" and rest:
            return f"the {rest}"
        is_role = self.name.rpartition(" ")[2].casefold() in _ROLE_NOUNS
        has_owner = first.endswith(("'s", "’s"))  # as in Wolf's Dragoons
        return f"the {self.name}" if (self._is_plural or is_role) and not has_owner else self.name

    def format_with_verb(self, verb: str) -> str:
        """Return the side's name with `verb` conjugated: `the Hunters win`, `Davion wins`."""
        if self._is_plural:
            return f"{self.display_name} {verb}"
        return f"{self.display_name} " + {"have": "has", "are": "is"}.get(verb, f"{verb}s")

    @property
    def possessive(self) -> str:
        return f"{self.display_name}'" if self._is_plural else f"{self.display_name}'s"


def is_tight_group(hexes: list[Hex]) -> bool:
    """Return whether `hexes` has the maximum possible number of adjacent pairs.

    That is every pair for two or three hexes, and five of the six pairs for four.
    """
    adjacent_pair_count = sum(
        first.get_range_to(second) == 1 for first, second in combinations(hexes, 2)
    )
    return not hexes or adjacent_pair_count >= floor(3 * len(hexes) - sqrt(12 * len(hexes) - 3))


def iter_tight_groups(free_hexes: Collection[Hex], size: int) -> Iterator[list[Hex]]:
    """Yield tight groups of `size` hexes within `free_hexes`, centred on each in turn.

    The search is exhaustive for `size` up to 4.

    >>> [str(at) for at in next(iter_tight_groups([Hex(1, 1), Hex(5, 5), Hex(5, 6)], 2))]
    ['0505', '0506']
    """
    free_set = frozenset(free_hexes)
    for centre in free_hexes:
        for spiral in _SPIRALS:
            if free_set.issuperset(group := centre.add_offsets(spiral[:size])):
                yield list(group)


def find_max_tight_group(free_hexes: Collection[Hex], max_size: int) -> list[Hex]:
    """Return the first largest tight group in `free_hexes`, of at most `max_size` hexes."""
    groups = (
        group for size in range(max_size, 0, -1) for group in iter_tight_groups(free_hexes, size)
    )
    return next(groups, [])


def _build_spiral(start: Facing, rotation: int) -> list[Offset]:
    """Return the offsets of an outward spiral, every prefix of which is a tight group."""
    hexes, facing = [Hex(0, 0), Hex(0, 0).get_neighbour(start)], start.rotate_by(rotation)
    while len(hexes) < MAX_MECH_COUNT:
        if hexes[-1].get_neighbour(facing.rotate_by(rotation)) not in hexes:
            facing = facing.rotate_by(rotation)
        hexes.append(hexes[-1].get_neighbour(facing))
    return [hexes[0].get_offset_to(hex) for hex in hexes]


_SPIRALS = [_build_spiral(start, turn) for start in Facing for turn in (1, -1)]


def format_mech_count(count: int) -> str:
    return f"{count} 'Mech{'' if count == 1 else 's'}"


def capitalize_first(text: str) -> str:
    """Return `text` with its first letter in uppercase and the rest unchanged."""
    return text[:1].upper() + text[1:]
