"""Serializing a scenario to TOML, unchanged or remapped to another board."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import tomli_w

from rules.board import Board
from rules.errors import InvalidDataError, UserError
from rules.hexes import Hex
from rules.notation import parse_hex
from scenarios.definition.scenario import Scenario, SheetPlacement
from scenarios.definition.sides import NearZone, PresetMech, Side
from scenarios.definition.victory import RangeCondition
from scenarios.files.library import build_board
from scenarios.files.uploads import KnownFiles, PackedUpload, pack_config
from scenarios.missions.checks import iter_parts
from scenarios.missions.references import is_hex_name
from scenarios.missions.regions import Region

_LEADING_KEYS = ("format", "name", "kind")
_MAX_NAMES_LISTED = 6


class MissingHexesError(InvalidDataError):
    """A mission refers to hexes or sheets that the new board lacks."""


def write_scenario(scenario: Scenario) -> str:
    """Return `scenario` as TOML.

    Default values are included for ease of editing, except in a mission, which has too many.
    """
    data = scenario.model_dump(
        mode="json", by_alias=True, exclude_none=True, exclude_defaults=scenario.is_mission
    )
    if not scenario.is_mission:
        del data["deployment"]
    return tomli_w.dumps(_sort_and_prune(data))


def _is_empty_setting(key: str, value: Any) -> bool:
    return (
        value == []
        or (value is False and key in ("library", "guided", "turned"))
        or (value == {} and key in ("designs", "places", "markers", "choices"))
    )


def _sort_and_prune(value: Any) -> Any:
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key not in _LEADING_KEYS)
        return {
            key: _sort_and_prune(value[key])
            for key in keys
            if not _is_empty_setting(key, value[key])
        }
    return list(map(_sort_and_prune, value)) if isinstance(value, list) else value


def remap_scenario(
    scenario: Scenario,
    old_board: Board,
    maps: Sequence[str],
    known_files: KnownFiles,
    name: str,
    victory_range: int | None = None,
) -> PackedUpload:
    """Return `scenario` on one or two `maps`, with each zone at the same relative position.

    `victory_range` replaces the range of each range condition. The result is validated like an
    uploaded file.
    """
    placements = create_sheet_placements(maps)
    # keep the sheet letters that its hexes use
    if scenario.is_mission and len(placements) == len(scenario.board):
        letters = ({"letter": placement.letter} for placement in scenario.board)
        placements = [
            new.model_copy(update=old) for new, old in zip(placements, letters, strict=True)
        ]
    board = build_board(placements, known_files.sheets)
    if missing := sorted(set(_iter_missing_names(scenario, board))):
        raise MissingHexesError(
            f"It was written for a board of {old_board.width} by {old_board.height} hexes, and "
            f"names what the new board lacks: {', '.join(missing[:_MAX_NAMES_LISTED])}."
        )
    changes = {
        "board": tuple(placements),
        "sides": tuple(relocate_side(side, old_board, board) for side in scenario.sides),
        "victory": tuple(
            condition.model_copy(update={"at_least": victory_range})
            if victory_range and isinstance(condition, RangeCondition)
            else condition
            for condition in scenario.victory
        ),
    }
    text = write_scenario(scenario.model_copy(update=changes))
    return pack_config(known_files.load_scenario(text.encode(), name))


def _iter_missing_names(scenario: Scenario, board: Board) -> Iterator[str]:
    """Yield the hexes and sheets that `scenario` refers to and `board` lacks."""
    letters = {part.letter for part in board.parts}
    for _, part in iter_parts(scenario):
        if isinstance(part, Region) and part.sheet and part.sheet.upper() not in letters:
            yield f"sheet {part.sheet.upper()}"
        name = part.name if isinstance(part, Region) else None
        name = part.hex if isinstance(part, PresetMech) else name
        if name and is_hex_name(name):
            try:
                parse_hex(board, name)
            except UserError:
                yield name


def create_sheet_placements(
    maps: Sequence[str], turned: Collection[int] = ()
) -> list[SheetPlacement]:
    """Place one or two `maps` side by side. `turned` holds the indexes of those to rotate."""
    letters = "WE" if len(maps) > 1 else "A"
    return [
        SheetPlacement(letter=letters[index], sheet=sheet, turned=index in turned)
        for index, sheet in enumerate(maps)
    ]


def relocate_side(side: Side, old_board: Board, board: Board) -> Side:
    if not isinstance(side.zone, NearZone):
        return side
    old_hex = parse_hex(old_board, side.zone.hex)
    new_hex = Hex(
        _scale_coordinate(old_hex.column, old_board.width, board.width),
        _scale_coordinate(old_hex.row, old_board.height, board.height),
    )
    return side.model_copy(
        update={"zone": side.zone.model_copy(update={"hex": board.format_hex(new_hex)})}
    )


def _scale_coordinate(coordinate: int, old_size: int, new_size: int) -> int:
    """
    >>> _scale_coordinate(1, 32, 16), _scale_coordinate(31, 32, 16), _scale_coordinate(17, 17, 34)
    (1, 16, 34)
    """
    return 1 + round((coordinate - 1) * (new_size - 1) / max(1, old_size - 1))
