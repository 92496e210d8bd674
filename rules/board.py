"""The mapboard: terrain, sheets laid in rows, and hex labels."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import accumulate, pairwise
from string import ascii_uppercase

from rules.errors import InvalidDataError
from rules.hexes import FACINGS, Facing, Hex

RUBBLE = "rubble"
MAX_LABEL_COORDINATE = 99  # a label has two digits each for the column and the row


class Terrain(StrEnum):
    CLEAR = "clear"
    ROUGH = "rough"
    LIGHT_WOODS = "light woods"
    HEAVY_WOODS = "heavy woods"
    WATER = "water"


_LIGHT, _HEAVY = Terrain.LIGHT_WOODS, Terrain.HEAVY_WOODS


class Paving(StrEnum):
    ROAD = "road"
    BRIDGE = "bridge"
    PAVEMENT = "pavement"


@dataclass(frozen=True, slots=True)
class Road:
    """A road, a bridge or pavement, which lies over a hex's other terrain."""

    kind: Paving
    # None means toward each neighbour with a road. `Board.tiles` resolves it.
    exits: tuple[Facing, ...] | None = None
    height: int = 0  # of a bridge above the ground


@dataclass(frozen=True, slots=True)
class Tile:
    """What is in a hex. A water hex's level is its surface, and a bridge's is its deck."""

    terrain: Terrain = Terrain.CLEAR
    level: int = 0
    depth: int = 0
    road: Road | None = None
    rubble: bool = False  # the terrain, rough or woods, sets the MP cost

    @property
    def name(self) -> str:
        """The display name, such as `light woods`.

        A road through other terrain has that terrain's.
        """
        is_paved = self.road and (self.terrain is Terrain.CLEAR or self.road.kind is Paving.BRIDGE)
        if self.road and is_paved:
            return self.road.kind
        return RUBBLE if self.rubble and not self.woods else self.terrain

    def has_exit(self, facing: Facing) -> bool:
        return self.road is not None and facing in (self.road.exits or ())

    @property
    def floor(self) -> int:
        return self.level - self.depth

    @property
    def woods(self) -> int:
        """1 for light woods and 2 for heavy: both the to-hit modifier and the sight score."""
        return 1 if self.terrain is _LIGHT else 2 if self.terrain is _HEAVY else 0


@dataclass(frozen=True)
class Sheet:
    """One map sheet: its tiles row by row, from the north-west."""

    name: str
    rows: tuple[tuple[Tile, ...], ...]
    stand_ins: str = ""  # such as "swamp (35 hexes) as rough"

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def height(self) -> int:
        return len(self.rows)

    def rotate_half_turn(self) -> Sheet:
        """Return the sheet rotated 180 degrees. Raise `InvalidDataError` if its width is odd."""
        if self.width % 2:
            raise InvalidDataError(
                f"Only a sheet with an even number of columns can be turned: {self.name} has "
                f"{self.width}."
            )
        rows = tuple(tuple(map(_rotate_tile, reversed(row))) for row in reversed(self.rows))
        return replace(self, name=f"{self.name}, turned", rows=rows)


def _rotate_tile(tile: Tile) -> Tile:
    if not (tile.road and tile.road.exits):
        return tile
    exits = tuple(sorted(facing.rotate_by(3) for facing in tile.road.exits))
    return replace(tile, road=replace(tile.road, exits=exits))


@dataclass(frozen=True, slots=True)
class PlacedSheet:
    """The hexes with one label letter: a sheet, or part of one that is too large to number."""

    letter: str
    name: str
    west: int  # column offset on the board
    north: int  # row offset on the board
    width: int
    height: int

    def has_hex(self, column: int, row: int) -> bool:
        """Return whether `column` and `row`, counted from its own corner, are in bounds."""
        return 1 <= column <= self.width and 1 <= row <= self.height


@dataclass(frozen=True)
class Board:
    """Sheets laid west to east and then north to south, each with its label letter."""

    sheets: tuple[tuple[str, Sheet], ...]
    breaks: tuple[int, ...] = ()  # the index of each sheet that starts a new row

    def __post_init__(self) -> None:
        for row in self._rows:
            if len({sheet.height for _, sheet in row}) != 1:
                sizes = ", ".join(f"{sheet.name} has {sheet.height}" for _, sheet in row)
                raise InvalidDataError(
                    f"Sheets side by side must have the same number of rows: {sizes}."
                )
            if odd := [sheet for _, sheet in row[:-1] if sheet.width % 2]:
                raise InvalidDataError(
                    "A sheet with another to its east must have an even number of columns: "
                    f"{odd[0].name} has {odd[0].width}."
                )
        widths = [sum(sheet.width for _, sheet in row) for row in self._rows]
        if len(set(widths)) > 1:
            sizes = ", ".join(map(str, widths))
            raise InvalidDataError(
                f"Each row of sheets must have the same number of columns, not {sizes}."
            )
        if len(self.parts) > len(ascii_uppercase):
            raise InvalidDataError("There are not enough letters to name so many large sheets.")

    @property
    def _rows(self) -> list[tuple[tuple[str, Sheet], ...]]:
        ends = pairwise((0, *self.breaks, len(self.sheets)))
        return [self.sheets[first:after] for first, after in ends]

    @cached_property
    def width(self) -> int:
        return sum(sheet.width for _, sheet in self._rows[0])

    @cached_property
    def height(self) -> int:
        return sum(row[0][1].height for row in self._rows)

    @cached_property
    def tiles(self) -> Mapping[Hex, Tile]:
        tiles: dict[Hex, Tile] = {}
        for _, sheet, west, north in self._iter_sheet_offsets():
            for row, line in enumerate(sheet.rows, north + 1):
                for column, tile in enumerate(line, west + 1):
                    tiles[Hex(column, row)] = tile
        roads = {hex: tile.road for hex, tile in tiles.items() if tile.road}
        for hex, road in roads.items():
            if road.exits is None:
                exits = tuple(facing for facing in FACINGS if hex.get_neighbour(facing) in roads)
                tiles[hex] = replace(tiles[hex], road=replace(road, exits=exits))
        return tiles

    def _iter_sheet_offsets(self) -> Iterator[tuple[str, Sheet, int, int]]:
        """Yield the letter, sheet, column offset and row offset of each sheet."""
        north = 0
        for row in self._rows:
            wests = accumulate((sheet.width for _, sheet in row), initial=0)
            for (letter, sheet), west in zip(row, wests, strict=False):
                yield letter, sheet, west, north
            north += row[0][1].height

    @cached_property
    def parts(self) -> tuple[PlacedSheet, ...]:
        """The lettered parts. Extra parts of a large sheet take the first unused letters."""
        spare_letters = (letter for letter in ascii_uppercase if letter not in dict(self.sheets))
        parts = []
        for sheet_letter, sheet, west, north in self._iter_sheet_offsets():
            # An even width keeps each piece's even columns the southerly ones.
            part_width = (
                MAX_LABEL_COORDINATE
                if sheet.width <= MAX_LABEL_COORDINATE
                else MAX_LABEL_COORDINATE - 1
            )
            for row_offset in range(0, sheet.height, MAX_LABEL_COORDINATE):
                for column_offset in range(0, sheet.width, part_width):
                    letter = (
                        next(spare_letters, "") if row_offset or column_offset else sheet_letter
                    )
                    size = (
                        min(part_width, sheet.width - column_offset),
                        min(MAX_LABEL_COORDINATE, sheet.height - row_offset),
                    )
                    parts.append(
                        PlacedSheet(
                            letter, sheet.name, west + column_offset, north + row_offset, *size
                        )
                    )
        return tuple(parts)

    def __contains__(self, hex: Hex) -> bool:
        return hex in self.tiles

    def __getitem__(self, hex: Hex) -> Tile:
        return self.tiles[hex]

    def is_edge(self, hex: Hex) -> bool:
        """Return whether `hex` is in the board's outer ring. Seams between sheets are not edges."""
        return hex in self and (hex.column in (1, self.width) or hex.row in (1, self.height))

    def find_part(self, hex: Hex) -> PlacedSheet | None:
        for part in self.parts:
            if part.has_hex(hex.column - part.west, hex.row - part.north):
                return part
        return None

    def format_hex(self, hex: Hex) -> str:
        """Return the label of `hex` as printed on the map, such as `E1501`."""
        if part := self.find_part(hex):
            return f"{part.letter}{Hex(hex.column - part.west, hex.row - part.north)}"
        return str(hex)

    def list_matching_hexes(self, letter: str, column: int, row: int) -> list[Hex]:
        """Return the hexes that match `letter`, `column` and `row`.

        An empty `letter` matches every sheet, and also board coordinates.
        """
        hexes = {
            Hex(part.west + column, part.north + row)
            for part in self.parts
            if letter in ("", part.letter) and part.has_hex(column, row)
        }
        if not letter:
            hexes.add(Hex(column, row))
        return sorted(hex for hex in hexes if hex in self)
