"""Batchall's map sheet format: a grid of cells, one line to a row.

A cell is a terrain letter, then a level if it is not 0: `.` clear, `r` rough, `w` light woods,
`W` heavy woods. Water is `~` and its depth, then `@` and its surface level if that is not 0.
The first line is the sheet's name, and `#` starts a comment.
"""

import re

from rules.board import Sheet, Terrain, Tile
from rules.errors import InvalidDataError
from rules.files.board import MAX_HEX_COUNT

_LAND = {".": Terrain.CLEAR, "r": Terrain.ROUGH, "w": Terrain.LIGHT_WOODS, "W": Terrain.HEAVY_WOODS}
_CELL = re.compile(r"([.rwW])(-?\d{1,2})?|~(\d)(?:@(-?\d{1,2}))?")


def read_sheet(text: str) -> Sheet:
    """Parse `text` as a sheet, or raise `InvalidDataError`.

    >>> read_sheet("Pond\\n. w1\\n~2 r").rows[1][0].floor
    -2
    """
    lines = [
        (number, content)
        for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1)
        if (content := line.partition("#")[0].strip())
    ]
    if len(lines) < 2:
        raise InvalidDataError(
            "A sheet needs a line with its name, then at least one row of hexes."
        )
    if sum(len(line.split()) for _, line in lines[1:]) > MAX_HEX_COUNT:
        raise InvalidDataError(
            f"The board is too large: the limit is {MAX_HEX_COUNT:,} hexes in all."
        )
    rows = [tuple(_parse_tile(cell, number) for cell in line.split()) for number, line in lines[1:]]
    for (number, _), row in zip(lines[1:], rows, strict=True):
        if len(row) != len(rows[0]):
            raise InvalidDataError(
                f"Line {number} has {len(row)} hexes; the first row has {len(rows[0])}."
            )
    name = lines[0][1].split()
    if len(name) == len(rows[0]) and all(map(_CELL.fullmatch, name)):
        raise InvalidDataError(
            f"Line {lines[0][0]} is a row of hexes. A sheet starts with its name."
        )
    return Sheet(lines[0][1], tuple(rows))


def _parse_tile(cell: str, line_number: int) -> Tile:
    regex_match = _CELL.fullmatch(cell)
    if not regex_match:
        raise InvalidDataError(
            f"Line {line_number}: {cell!r} is not a hex. Write . r w W or ~1, then its level."
        )
    letter, level, depth, surface = regex_match.groups()
    if letter:
        return Tile(_LAND[letter], int(level or 0))
    return Tile(Terrain.WATER, int(surface or 0), int(depth))
