"""Map overlays, and the `Picture` type that drawing returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from rules.hexes import Hex
from rules.mech import Mech, Mode
from rules.sight import LineOfSight


@dataclass(frozen=True, slots=True)
class Picture:
    filename: str
    data: bytes = field(repr=False)
    alt_text: str


def draw_pictures(drawings: Sequence[Callable[[], Picture] | None]) -> list[Picture | None]:
    return [drawing() if drawing else None for drawing in drawings]


@dataclass(frozen=True, slots=True)
class SightLine:
    origin: Hex
    target: Hex
    sight: LineOfSight


@dataclass(frozen=True)
class MapOverlay:
    focus: tuple[Hex, ...] = ()  # hexes that a close-up shows, highest priority first
    selected_tag: str | None = None  # the 'Mech that is receiving an order
    zones: Mapping[int, frozenset[Hex]] = field(default_factory=dict)  # deployment zones, by side
    reachable_hexes: Mapping[Mode, frozenset[Hex]] = field(default_factory=dict)
    is_zoomed: bool = False  # show only `focus`, at the largest scale
    required_hexes: tuple[Hex, ...] = ()  # always in a close-up, at any scale
    suggested_ends: Mapping[str, Mech] = field(default_factory=dict)  # end state, by move letter
    planned_mech: Mech | None = None  # the selected 'Mech after its move; `trail` is the path
    attack_lines: tuple[tuple[Hex, Hex], ...] = ()  # (origin, target) of each planned attack
    sight: SightLine | None = None
    trails: Mapping[str, tuple[Hex, ...]] = field(default_factory=dict)  # full-match paths, by tag
    has_sparse_labels: bool = False  # label one hex in four, plus `reachable_hexes`


EMPTY_OVERLAY = MapOverlay()
