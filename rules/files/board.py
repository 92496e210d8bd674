"""MegaMek's .board map files."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from rules.board import RUBBLE, Paving, Road, Sheet, Terrain, Tile
from rules.errors import InvalidDataError
from rules.files.text import (
    MEGABYTE,
    format_truncated_list,
    list_content_lines,
    make_not_introductory_error,
    normalize_key,
    parse_integer,
    read_file_text,
    sanitize_excerpt,
)
from rules.hexes import FACINGS

MAX_BOARD_BYTES = 4 * MEGABYTE
MAX_SIDE_LENGTH = 300
MAX_HEX_COUNT = 40_000
MAX_LEVEL = 999  # absolute value, of a level or a depth
MAX_TERRAIN_COUNT = 30  # per hex
MAX_TERRAIN_TEXT_LENGTH = 2000  # characters per hex
MAX_DISTINCT_HEX_COUNT = 15_000

FallbackTerrain = Literal[Terrain.CLEAR, Terrain.ROUGH]
FALLBACK_TERRAINS: dict[str, FallbackTerrain] = {"clear": Terrain.CLEAR, "rough": Terrain.ROUGH}

_LAND = {
    ("woods", 2): Terrain.HEAVY_WOODS,
    ("woods", 1): Terrain.LIGHT_WOODS,
    ("rough", 1): Terrain.ROUGH,
}
# Terrains that are Introductory at some values, so an error must give the value too.
_PARTLY_SUPPORTED_TERRAINS = ("woods", "rough", "rubble", "water", "foliage_elev")
_DETAIL_PREFIXES = ("bldg_", "bridge_", "fuel_tank_")
_HEX = re.compile(r'hex\s+[^\s"]+\s+([^\s"]+)\s*"([^"]*)"', re.IGNORECASE)
_FEATURE = re.compile(r"(\w{1,40}):(-?[0-9]{1,9})(?::(-?[0-9]{0,9}))?")
_IGNORED_KEYWORDS = ("tag", "option", "background", "description", "note")


@dataclass(frozen=True, slots=True)
class _HexContents:
    """A hex's contents in a file, which can be more than a `Tile` holds."""

    terrains: frozenset[Terrain]
    depth: int
    unsupported: tuple[str, ...]
    low_woods: bool
    road: Road | None
    rubble: bool

    def to_tile(self, level: int, fallback_terrain: FallbackTerrain) -> Tile:
        if self.road and self.road.kind is Paving.BRIDGE:
            return Tile(
                self._choose_terrain(fallback_terrain), level + self.road.height, 0, self.road
            )
        return Tile(
            self._choose_terrain(fallback_terrain), level, self.depth, self.road, self.rubble
        )

    def _choose_terrain(self, fallback_terrain: FallbackTerrain) -> Terrain:
        if self.depth:
            return Terrain.WATER
        # Woods cost at least as much to enter as rough, so they take precedence.
        for terrain in (Terrain.ROUGH,) if self.low_woods else _LAND.values():
            if terrain in self.terrains:
                return terrain
        if self.rubble:
            return Terrain.ROUGH
        if self.unsupported:
            return fallback_terrain
        return Terrain.WATER if Terrain.WATER in self.terrains else Terrain.CLEAR


@dataclass(frozen=True)
class BoardFile:
    """A parsed .board file, which may contain unsupported terrain."""

    width: int
    height: int
    hexes: tuple[tuple[int, _HexContents], ...]

    def count_hexes(self, terrain: Terrain) -> int:
        """Count the hexes with `terrain`. A hex with woods and rough counts for both."""
        return sum(terrain in contents.terrains for _, contents in self.hexes)

    @property
    def unsupported_counts(self) -> Mapping[str, int]:
        """The hex count of each terrain outside the Introductory rules, in descending order."""
        counts = Counter(name for _, contents in self.hexes for name in contents.unsupported)
        # Details such as `bldg_cf` go last, so that truncation keeps `building`.
        return dict(sorted(counts.items(), key=lambda item: ("_" in item[0], -item[1], item[0])))

    def to_sheet(self, name: str, fallback_terrain: FallbackTerrain | None = None) -> Sheet:
        if (unsupported := self.unsupported_counts) and fallback_terrain is None:
            raise make_not_introductory_error([format_hex_counts(unsupported)])
        tiles = [
            contents.to_tile(level, fallback_terrain or Terrain.CLEAR)
            for level, contents in self.hexes
        ]
        starts = range(0, len(tiles), self.width)
        rows = tuple(tuple(tiles[start : start + self.width]) for start in starts)
        return Sheet(
            name,
            rows,
            f"{format_hex_counts(unsupported)} as {fallback_terrain}" if unsupported else "",
        )


def format_hex_counts(unsupported: Mapping[str, int]) -> str:
    """Format the counts in `unsupported`, omitting details unless there is nothing else.

    >>> format_hex_counts({"swamp": 12, "building": 1, "bldg_cf": 1})
    'swamp (12 hexes), building (1 hex)'
    """
    main_counts = {
        name: n for name, n in unsupported.items() if not name.startswith(_DETAIL_PREFIXES)
    } or unsupported
    return format_truncated_list(
        f"{name} ({n} {'hex' if n == 1 else 'hexes'})" for name, n in main_counts.items()
    )


def read_board(data: bytes, name: str, fallback_terrain: FallbackTerrain | None = None) -> Sheet:
    """Return the sheet in the .board file `data`, or raise `InvalidDataError`.

    Unsupported terrain is an error unless `fallback_terrain` is given to replace it. A hex then
    keeps any Introductory terrain that it also has: a swamp in woods is woods.
    """
    return parse_board_file(data).to_sheet(name, fallback_terrain)


def check_size(width: int, height: int) -> None:
    if min(width, height) < 1:
        raise InvalidDataError(f"The board's size is {width} × {height}, so it has no hexes.")
    if max(width, height) > MAX_SIDE_LENGTH or width * height > MAX_HEX_COUNT:
        raise InvalidDataError(
            f"The board is too large at {width} × {height}: the limit is {MAX_SIDE_LENGTH} hexes "
            f"a side and {MAX_HEX_COUNT:,} in all."
        )


def parse_board_file(data: bytes) -> BoardFile:
    """Parse `data`, allowing any terrain. Raise `InvalidDataError` if it is malformed."""
    size: tuple[int, int] | None = None
    hex_lines, error_hint = [], ""
    for line_number, line in list_content_lines(read_file_text(data, MAX_BOARD_BYTES)):
        keyword, *rest = line.lower().split(maxsplit=3)
        if keyword == "end":
            break
        if keyword == "size" and size is None:
            size = _parse_size(rest)
        elif keyword == "hex":
            hex_lines.append((line_number, line))
        elif keyword not in _IGNORED_KEYWORDS and not error_hint:
            error_hint = f' Line {line_number} looks damaged: "{sanitize_excerpt(line)}".'
    if size is None:
        raise InvalidDataError('This is not a .board map: it has no "size" line.')
    width, height = size
    if len(hex_lines) != width * height:
        raise InvalidDataError(
            f"A board of size {width} × {height} needs {width * height} hex lines, "
            f"not {len(hex_lines)}.{error_hint}"
        )
    # Labels are often wrong, so a hex's position comes from line order alone.
    contents_cache: dict[str, _HexContents] = {}
    return BoardFile(
        width,
        height,
        tuple(
            _parse_hex_line(line_number, line, contents_cache) for line_number, line in hex_lines
        ),
    )


def _parse_size(tokens: list[str]) -> tuple[int, int]:
    width, height, *_ = *tokens, "", ""
    size = parse_integer(width, "The board's width"), parse_integer(height, "The board's height")
    check_size(*size)
    return size


def _parse_hex_line(
    line_number: int, line: str, contents_cache: dict[str, _HexContents]
) -> tuple[int, _HexContents]:
    regex_match = _HEX.match(line)
    if not regex_match:
        raise InvalidDataError(
            f"Line {line_number} is not a hex, a level and quoted terrain: "
            f'"{sanitize_excerpt(line)}".'
        )
    level = parse_integer(regex_match[1], f"The level on line {line_number}")
    if regex_match[2] not in contents_cache:
        if len(contents_cache) == MAX_DISTINCT_HEX_COUNT:
            raise InvalidDataError(
                f"Line {line_number}: the limit is {MAX_DISTINCT_HEX_COUNT:,} different hexes."
            )
        contents_cache[regex_match[2]] = _build_hex_contents(
            *_parse_features(line_number, regex_match[2])
        )
    contents = contents_cache[regex_match[2]]
    deck = level + contents.road.height if contents.road else level
    if max(abs(level), abs(deck), contents.depth) > MAX_LEVEL:
        raise InvalidDataError(
            f"Line {line_number}: the limit on a level or a depth is {MAX_LEVEL}."
        )
    return level, contents


def _parse_features(line_number: int, text: str) -> tuple[dict[str, int], dict[str, int]]:
    """Return the value of each terrain in `text`, and the exit mask of those that have one."""
    if text.count(";") > MAX_TERRAIN_COUNT or len(text) > MAX_TERRAIN_TEXT_LENGTH:
        raise InvalidDataError(
            f"Line {line_number}: the limit is {MAX_TERRAIN_COUNT} terrains in a hex."
        )
    features, exits = {}, {}
    for item in filter(None, normalize_key(text).split(";")):
        regex_match = _FEATURE.fullmatch(item)
        if not regex_match:
            raise InvalidDataError(
                f'Line {line_number}: "{sanitize_excerpt(item)}" is not a terrain, such '
                'as "woods:1".'
            )
        features[regex_match[1]] = int(regex_match[2])
        if (regex_match[3] or "").isdecimal():
            exits[regex_match[1]] = int(regex_match[3])
    return features, exits


def _parse_road(features: dict[str, int], exits: dict[str, int]) -> Road | None:
    """Return the hex's road, if any. A bridge takes precedence, and pavement has all six exits."""
    if Paving.PAVEMENT in features and Paving.BRIDGE not in features:
        return Road(Paving.PAVEMENT, FACINGS)
    for kind in (Paving.BRIDGE, Paving.ROAD):
        if kind in features:
            mask = exits.get(kind)
            exit_facings = (
                None if mask is None else tuple(facing for facing in FACINGS if mask >> facing & 1)
            )
            return Road(
                kind, exit_facings, features.get("bridge_elev", 0) if kind is Paving.BRIDGE else 0
            )
    return None


def _build_hex_contents(features: dict[str, int], exits: dict[str, int]) -> _HexContents:
    terrains, unsupported, depth = set(), [], 0
    paving = (*Paving, *(("bridge_elev", "bridge_cf") if Paving.BRIDGE in features else ()))
    rubble = features.get(RUBBLE) in range(1, 6)
    # Ultra-heavy foliage is one level taller, and is reported under its own name.
    height = 3 if 3 in (features.get("woods"), features.get("jungle")) else 2
    for name, value in features.items():
        cosmetic = name.endswith("fluff") or (name == "foliage_elev" and value in (2, height))
        if (name, value) in _LAND:
            terrains.add(_LAND[name, value])
        elif name == "water" and value >= 0:
            terrains.add(Terrain.WATER)
            depth = value
        elif not (cosmetic or name in paving or (name == RUBBLE and rubble)):
            unsupported.append(f"{name}:{value}" if name in _PARTLY_SUPPORTED_TERRAINS else name)
    low_woods = "foliage_elev:1" in unsupported
    road = _parse_road(features, exits)
    return _HexContents(
        frozenset(terrains), depth, tuple(unsupported), low_woods, road, rubble and not depth
    )
