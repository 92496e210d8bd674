"""Hex geometry: range, facings, relative positions and straight lines."""

from collections.abc import Collection, Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple


class Facing(IntEnum):
    N = 0
    NE = 1
    SE = 2
    S = 3
    SW = 4
    NW = 5

    def rotate_by(self, hexsides: int) -> Facing:
        """Return this facing rotated clockwise by `hexsides`, or anticlockwise if negative."""
        return FACINGS[(self + hexsides) % 6]

    def count_turns_to(self, other: Facing) -> int:
        """Return the minimum number of hexsides between this facing and `other`."""
        return min((other - self) % 6, (self - other) % 6)


FACINGS = tuple(Facing)

# An offset in axial coordinates, which unlike columns and rows is translation-invariant.
Offset = tuple[int, int]
_FACING_OFFSETS: tuple[Offset, ...] = ((0, -1), (1, -1), (1, 0), (0, 1), (-1, 1), (-1, 0))


class Hex(NamedTuple):
    """A map hex, counted from 1. Even columns sit half a hex further south.

    >>> Hex(1, 1).get_range_to(Hex(15, 17))
    23
    """

    column: int
    row: int

    def __str__(self) -> str:
        return f"{self.column:02}{self.row:02}"

    def get_offset_to(self, other: Hex) -> Offset:
        (column, row), (to_column, to_row) = self, other
        return to_column - column, to_row - (to_column + 1) // 2 - row + (column + 1) // 2

    def add_offset(self, offset: Offset) -> Hex:
        column = self.column + offset[0]
        return Hex(column, self.row - (self.column + 1) // 2 + offset[1] + (column + 1) // 2)

    def add_offsets(self, offsets: Iterable[Offset]) -> tuple[Hex, ...]:
        """Return `add_offset` of each of `offsets`, at a third of the cost: it is
        sight's hot path.
        """
        column, new = self.column, tuple.__new__
        row = self.row - (column + 1) // 2
        return tuple([new(Hex, (column + q, row + r + (column + q + 1) // 2)) for q, r in offsets])

    def get_range_to(self, other: Hex) -> int:
        across, down = self.get_offset_to(other)
        return (abs(across) + abs(down) + abs(across + down)) // 2

    def get_neighbour(self, facing: Facing) -> Hex:
        return self.add_offset(_FACING_OFFSETS[facing])

    def list_neighbours(self) -> tuple[Hex, ...]:
        return self.add_offsets(_FACING_OFFSETS)

    def get_relative_position(self, facing: Facing, other: Hex) -> tuple[int, int]:
        """Return the (right, ahead) position of `other`, seen from this hex with `facing`.

        >>> Hex(5, 5).get_relative_position(Facing.N, Hex(6, 4))
        (1, 1)
        """
        across, down = self.get_offset_to(other)
        for _ in range(facing):
            across, down = across + down, -across
        return across, -(2 * down + across)

    def get_facing_to(self, other: Hex) -> Facing:
        """Return the facing that points most nearly at `other`."""
        return max(FACINGS, key=lambda facing: self.get_relative_position(facing, other)[1])


def project_on_axis(axis: int, hex: Hex) -> int:
    """Return the coordinate of `hex` on `axis`, from 0 to 5. `axis + 3` is the opposite one.

    The range between two hexes is their greatest difference on any axis.

    >>> max(
    ...     project_on_axis(axis, Hex(15, 17)) - project_on_axis(axis, Hex(1, 1))
    ...     for axis in range(6)
    ... )
    23
    """
    across, down = Hex(0, 0).get_offset_to(hex)
    return (across, across + down, down, -across, -across - down, -down)[axis]


def compute_max_range(hexes: Collection[Hex]) -> int:
    """Return the greatest range between any two of `hexes`."""
    spans = ([project_on_axis(axis, hex) for hex in hexes] for axis in range(3))
    return max(max(span) - min(span) for span in spans)


_CORNERS = ((2, 0), (-2, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))


def _get_candidate_rows(end: Offset, across: int) -> range:
    """Return the rows of column `across` that a line to `end` could touch.

    Testing the full column is slow on a large board.
    """
    first, last = min(0, end[1]) - 1, max(0, end[1]) + 1
    if end[0]:
        sides = [(across + step) * end[1] // end[0] for step in (-1, 1)]
        first, last = max(first, min(sides) - 1), min(last, max(sides) + 2)
    return range(first, last + 1)


@lru_cache(maxsize=4096)
def _intern_offset(offset: Offset) -> Offset:
    """Return a shared instance of `offset`, so that cached lines hold no duplicates."""
    return offset


@lru_cache(maxsize=8192)
def compute_line_offsets(end: Offset) -> tuple[tuple[Offset, ...], ...]:
    """Return the offsets that a line to `end` touches, nearest first, without its endpoints.

    A line along hexsides gives two tuples, the left side's and then the right's. Any other gives
    one, which includes hexes touched only at a corner.
    """
    # With these integer coordinates a hex's corners are exact, so ties are too.
    end_x, end_y = 3 * end[0], 2 * end[1] + end[0]
    squared_length = end_x * end_x + 3 * end_y * end_y
    divided = end_y == 0 or abs(end_y) == abs(end_x)
    touched: list[tuple[int, Offset, int]] = []
    for across in range(min(0, end[0]) - 1, max(0, end[0]) + 2):
        for down in _get_candidate_rows(end, across):
            x, y = 3 * across, 2 * down + across
            projection = x * end_x + 3 * y * end_y
            sides = [end_x * (y + dy) - end_y * (x + dx) for dx, dy in _CORNERS]
            if 0 < projection < squared_length and min(sides) <= 0 <= max(sides):
                touched.append((projection, _intern_offset((across, down)), end_x * y - end_y * x))
    touched.sort()
    if not divided or not touched:
        return (tuple(offset for _, offset, _ in touched),)
    return (
        tuple(offset for _, offset, side in touched if side <= 0),
        tuple(offset for _, offset, side in touched if side >= 0),
    )


def list_lines_between(start: Hex, end: Hex) -> list[list[Hex]]:
    """Return the lines of `compute_line_offsets` from `start` to `end`, as hexes.

    >>> [[str(at) for at in line] for line in list_lines_between(Hex(1, 2), Hex(5, 2))]
    [['0201', '0302', '0401'], ['0202', '0302', '0402']]
    """
    return [
        list(start.add_offsets(line)) for line in compute_line_offsets(start.get_offset_to(end))
    ]
