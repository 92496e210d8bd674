"""Conversion of hexes to pixel coordinates."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import sqrt

from render.pictures.drawing.sprite import Box
from rules.board import Board
from rules.hexes import Hex

_new_tuple = tuple.__new__  # a third of the cost of calling Hex


@dataclass(frozen=True, slots=True)
class Grid:
    """A grid of hexes `size` pixels high, seen through the viewport `box`.

    Every centre has integer coordinates, so one sprite serves for any hex.
    """

    size: int  # even
    x: int = 0  # of the centre of hex 0101
    y: int = 0
    box: Box = (0, 0, 0, 0)
    scale: float = 1  # for the frame and other sizes not measured in hexes
    pitch: int = field(init=False)  # pixels between adjacent columns

    def __post_init__(self) -> None:
        object.__setattr__(self, "pitch", round(self.size * sqrt(3) / 2))

    def scale_pixels(self, pixels: float) -> int:
        return round(pixels * self.scale)

    def get_centre(self, hex: Hex) -> tuple[int, int]:
        column, row = hex
        offset_y = 0 if column % 2 else self.size // 2
        return self.x + (column - 1) * self.pitch, self.y + (row - 1) * self.size + offset_y

    def get_bounds(self, hexes: Iterable[Hex]) -> Box:
        """Return the bounding box of `hexes`, padded for sprites that extend beyond them."""
        xs, ys = zip(*map(self.get_centre, hexes), strict=True)
        padding_x, padding_y = round(0.7 * self.size), round(0.64 * self.size)
        return min(xs) - padding_x, min(ys) - padding_y, max(xs) + padding_x, max(ys) + padding_y

    def get_board_bounds(self, board: Board) -> Box:
        lowest = Hex(min(2, board.width), board.height)
        return self.get_bounds((Hex(1, 1), lowest, Hex(board.width, 1)))

    def is_visible(self, hex: Hex, margin: float = 0) -> bool:
        """Return whether the centre of `hex` is in `box`, or within `margin` hexes of it."""
        (x, y), (left, top, right, bottom) = self.get_centre(hex), self._expand_box(margin)
        return left <= x <= right and top <= y <= bottom

    def is_far_from(self, hexes: Iterable[Hex]) -> bool:
        """Return whether any line or jump arc between `hexes` would be outside the viewport."""
        (west, north, east, south), (left, top, right, bottom) = (
            self.get_bounds(hexes),
            self._expand_box(1),
        )
        return east < left or west > right or south < top or north > bottom

    def list_centres(self, hexes: Iterable[Hex], margin: float = 0.8) -> list[tuple[int, int]]:
        """Return the centres of the visible `hexes`.

        This is much faster than calling `is_visible` and `get_centre` for each.
        """
        left, top, right, bottom = self._expand_box(margin)
        pitch, size, offsets_y = self.pitch, self.size, (self.size // 2, 0)
        west, north = self.x - pitch, self.y - size
        return [
            (x, y)
            for column, row in hexes
            if left <= (x := west + column * pitch) <= right
            and top <= (y := north + row * size + offsets_y[column & 1]) <= bottom
        ]

    def list_hexes(self, board: Board, margin: float = 0) -> list[Hex]:
        """Return the visible hexes of `board` in sorted order, without scanning the others."""
        left, top, right, bottom = self._expand_box(margin)
        visible_hexes = []
        for column in _get_index_range(left - self.x, right - self.x, self.pitch, board.width):
            y = self.get_centre(Hex(column, 1))[1]
            rows = _get_index_range(top - y, bottom - y, self.size, board.height)
            visible_hexes += [_new_tuple(Hex, (column, row)) for row in rows]
        return visible_hexes

    def _expand_box(self, margin: float) -> Box:
        (left, top, right, bottom), padding = self.box, round(margin * self.size)
        return left - padding, top - padding, right + padding, bottom + padding


def _get_index_range(min_offset: int, max_offset: int, stride: int, count: int) -> range:
    """Return each `n` in 1..`count` with `min_offset <= (n - 1) * stride <= max_offset`."""
    return range(max(1, 1 - -min_offset // stride), min(count, 1 + max_offset // stride) + 1)
