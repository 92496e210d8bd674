"""A two-step select for picking one of many hexes: first an area, then a hex in it."""

from collections.abc import Callable, Collection
from dataclasses import replace

from cogs.interactions.messages import MAX_OPTION_COUNT, Option, Select
from cogs.panels.base import Draft
from render.map_overlay import MapOverlay
from render.text import format_count
from rules.board import Board
from rules.hexes import Hex

AREA_PREFIX = "area:"
ALL_AREAS = AREA_PREFIX
MAX_NEARBY_DISTANCE = 1  # in hexes; an area this near the origin gets no direction
_DIRECTION_NAMES = ("North", "North-east", "South-east", "South", "South-west", "North-west")


def split_into_areas(hexes: Collection[Hex]) -> list[list[Hex]]:
    """Split `hexes` into compact areas that each fit in one select and on a phone screen."""
    if len(hexes) < MAX_OPTION_COUNT:
        return [sorted(hexes)] if hexes else []
    columns, rows = ([hex[axis] for hex in hexes] for axis in (0, 1))
    is_wide = 0.87 * (max(columns) - min(columns)) >= max(rows) - min(rows)
    sorted_hexes = sorted(hexes, key=lambda hex: hex if is_wide else hex[::-1])
    area_count = -(-len(sorted_hexes) // (MAX_OPTION_COUNT - 1))
    split_index = len(sorted_hexes) * (area_count // 2) // area_count
    return [
        *split_into_areas(sorted_hexes[:split_index]),
        *split_into_areas(sorted_hexes[split_index:]),
    ]


def is_area(choice: str) -> bool:
    return choice.startswith(AREA_PREFIX)


def set_area(draft: Draft, choice: str) -> Draft:
    return replace(draft, area="" if choice == ALL_AREAS else choice)


def zoom_to_area(overlay: MapOverlay, draft: Draft, hexes: Collection[Hex]) -> MapOverlay:
    area = find_selected_area(hexes, draft.area) if draft.area else []
    return (
        replace(overlay, focus=tuple(area), is_zoomed=True, has_sparse_labels=False)
        if area
        else overlay
    )


def find_selected_area(hexes: Collection[Hex], choice: str) -> list[Hex]:
    """Return the area of `hexes` that `choice` names, or else the only area, or else []."""
    areas, index_text = split_into_areas(hexes), choice.removeprefix(AREA_PREFIX)
    if is_area(choice) and index_text.isdecimal() and int(index_text) < len(areas):
        return areas[int(index_text)]
    return areas[0] if len(areas) == 1 else []


def create_hex_select(
    board: Board,
    hexes: Collection[Hex],
    origin: Hex,
    choice: str,
    describe: Callable[[Hex], str],
    placeholder: str = "Pick a hex",
) -> Select:
    """Return a select of the hexes in the area `choice`, or else of the areas of `hexes`.

    An area's value starts with `AREA_PREFIX`, and a hex's value is its label.
    """
    areas = split_into_areas(hexes)
    if area := find_selected_area(hexes, choice):
        options = [
            Option(board.format_hex(hex), board.format_hex(hex), describe(hex)) for hex in area
        ]
        back_options = [Option("↩ Another area", ALL_AREAS)] if areas[1:] else []
        return Select(placeholder, "where", [*options, *back_options])
    options = []
    for index, area in enumerate(areas):
        center = min(area, key=lambda hex: sum(map(hex.get_range_to, area)))
        distance = origin.get_range_to(center)
        direction_text = (
            f"{_DIRECTION_NAMES[origin.get_facing_to(center)]}, "
            f"{format_count(distance, 'hex')} away"
        )
        description = f"Around {board.format_hex(center)}"
        options.append(
            Option(
                direction_text if distance > MAX_NEARBY_DISTANCE else "Close by",
                f"{AREA_PREFIX}{index}",
                description,
            )
        )
    return Select(f"{placeholder}: zoom in on an area", "where", options)
