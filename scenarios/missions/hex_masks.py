"""Sets of hexes as bit masks, so that an operation costs the same for a region of any size."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from rules.board import Board
from rules.hexes import Hex
from scenarios.missions.identity_cache import cache_by_identity

HexMask = int
_HEXES_PER_WORK_UNIT = 2000


class HexMaskLayout:
    """One bit for each hex, column by column. A spare bit ends each column, to absorb shifts."""

    def __init__(self, board: Board) -> None:
        self._tiles, self._parts = board.tiles, board.parts
        self._width, self._height, self._stride = board.width, board.height, board.height + 1
        self._rectangles: dict[tuple[range, range], HexMask] = {}
        self.full_mask = self._build_rectangle(range(self._width), range(self._height))
        self._odd_columns = self._build_rectangle(range(0, self._width, 2), range(self._height))
        self.operation_cost = 1 + self._width * self._height // _HEXES_PER_WORK_UNIT

    def _build_rectangle(self, columns: range, rows: range) -> HexMask:
        """Return the mask of a rectangle. `columns` and `rows` are zero-based."""
        if (columns, rows) not in self._rectangles:
            column_mask = ((1 << len(rows)) - 1) << rows.start
            shifted = (column_mask << column * self._stride for column in columns)
            self._rectangles[columns, rows] = sum(shifted)
        return self._rectangles[columns, rows]

    def get_bit(self, hex: Hex) -> HexMask:
        """Return the bit for `hex`, or 0 if it is off the board."""
        return 1 << (hex[0] - 1) * self._stride + hex[1] - 1 if hex in self._tiles else 0

    def build_mask(self, hexes: Iterable[Hex]) -> HexMask:
        mask = 0
        for hex in hexes:
            mask |= self.get_bit(hex)
        return mask

    def iter_hexes(self, mask: HexMask) -> Iterator[Hex]:
        """Yield the hexes in `mask` in sorted order."""
        for bit in re.finditer("1", f"{mask:b}"[::-1]):
            column, row = divmod(bit.start(), self._stride)
            yield Hex(column + 1, row + 1)

    def widen_mask(self, mask: HexMask, ring_count: int) -> HexMask:
        """Return `mask` with every hex within `ring_count` hexes of it added.

        >>> from rules.files.sheet import read_sheet
        >>> layout = HexMaskLayout(Board((("A", read_sheet("Flat\\n. . .\\n. . .")),)))
        >>> list(map(str, layout.iter_hexes(layout.widen_mask(layout.get_bit(Hex(1, 2)), 1))))
        ['0101', '0102', '0201', '0202']
        """
        for _ in range(ring_count):
            odd = mask & self._odd_columns
            adjacent_rows = (mask | odd >> 1 | (mask ^ odd) << 1) & self.full_mask
            wider = (
                mask
                | mask << 1
                | mask >> 1
                | adjacent_rows << self._stride
                | adjacent_rows >> self._stride
            )
            if (wider := wider & self.full_mask) == mask:
                break
            mask = wider
        return mask

    def build_edge_mask(self, edge: str, depth: int) -> HexMask:
        columns, rows = range(self._width), range(self._height)
        strips = {
            "north": (columns, rows[:depth]),
            "south": (columns, rows[-depth:]),
            "west": (columns[:depth], rows),
            "east": (columns[-depth:], rows),
        }
        mask = 0
        for strip in strips.values() if edge == "any" else [strips[edge]]:
            mask |= self._build_rectangle(*strip)
        return mask

    def build_sheet_mask(self, letter: str) -> HexMask:
        return sum(
            self._build_rectangle(
                range(part.west, part.west + part.width),
                range(part.north, part.north + part.height),
            )
            for part in self._parts
            if part.letter == letter
        )

    def build_terrain_mask(self, terrain: str) -> HexMask:
        return sum(mask for name, mask in self._terrain_masks.items() if name.endswith(terrain))

    @cached_property
    def _terrain_masks(self) -> dict[str, HexMask]:
        digits = defaultdict[str, bytearray](lambda: bytearray(b"0" * self._width * self._stride))
        for (column, row), tile in self._tiles.items():
            digits[tile.name][(column - 1) * self._stride + row - 1] = ord("1")
        return {name: int(bits[::-1], 2) for name, bits in digits.items()}


@cache_by_identity
def get_mask_layout(board: Board) -> HexMaskLayout:
    return HexMaskLayout(board)
