"""Which part of the board a picture shows, and how large."""

from collections.abc import Sequence
from itertools import product
from math import sqrt

from render.map_overlay import MapOverlay
from render.pictures.drawing.sprite import Box
from render.pictures.frame import SIDE_MARGIN, TOP_MARGIN
from render.pictures.grid import Grid
from render.pictures.overlays import is_board_wide
from render.pictures.painting import CELL_WIDTH
from render.pictures.sight_line import get_line_hexes
from rules.board import Board
from rules.hexes import Hex
from scenarios.model.view import View

CLOSE_UP_WIDTH = 1600
_WINDOW = (SIDE_MARGIN, TOP_MARGIN, CLOSE_UP_WIDTH - SIDE_MARGIN, TOP_MARGIN + 940)
_LEGIBLE_SIZES = (144, 124, 108)  # hex labels are legible in an image 400 px wide
_SIZES = (*_LEGIBLE_SIZES, 100, 92, 80, 68, 60, 52, 44, 36, 28, 20, 12, 8, 4, 2)
# A close-up is framed using `_SIZES`, then drawn at one of these smaller hex sizes. That leaves a
# fifth of the pixels to encode, and few sprites to draw.
ZOOMED_HEX_SIZE, NEAR_HEX_SIZE, FAR_HEX_SIZE = 80, 60, 44
_MIN_WIDTH_HEXES = 7  # in hex heights; equals eight columns
_SCALES = (0.36, 0.48, 0.64, 0.85)  # frame scales; few, so that text sprites are shared
_MAX_PIXEL_COUNT = 5_200_000
_MAX_SIDE_PIXELS = 4000


def create_overview_grid(board: Board) -> Grid:
    """Return a grid that shows all of `board`.

    Hexes are `NEAR_HEX_SIZE` high: larger on a small board, and smaller on one that would use too
    much memory.
    """
    width_hexes, height_hexes = (board.width + 0.7) * sqrt(3) / 2, board.height + 0.8
    fitting_size = min(1700 / width_hexes, 1450 / height_hexes)
    preferred_size = next(
        (size for size in (*_LEGIBLE_SIZES, ZOOMED_HEX_SIZE) if size <= fitting_size), NEAR_HEX_SIZE
    )
    max_size = min(
        sqrt(_MAX_PIXEL_COUNT / (width_hexes * height_hexes)),
        _MAX_SIDE_PIXELS / max(width_hexes, height_hexes),
    )
    size = max(2, 2 * int(min(preferred_size, max_size) / 2))
    left, top, right, bottom = subject = Grid(size).get_board_bounds(board)
    width = max(right - left, CLOSE_UP_WIDTH - 2 * SIDE_MARGIN)
    # A wider image is displayed no wider, so its frame must grow to stay legible.
    scale = max(1, int(4 * width / 1700) / 4)
    x, y = round(SIDE_MARGIN * scale), round(TOP_MARGIN * scale)
    width += -(width + 2 * x) % CELL_WIDTH
    return _create_centred_grid(board, size, subject, (x, y, x + width, y + bottom - top), scale)


def create_close_up_grid(view: View, marks: MapOverlay) -> Grid:
    board = view.board
    visible_hexes = [hex for hex in _list_required_hexes(marks) if hex in board]
    optional_hexes = [hex for hex in marks.focus if hex in board]
    if not optional_hexes and not visible_hexes:
        zones = [zone for zone in marks.zones.values() if not is_board_wide(view, zone)]
        visible_hexes = [hex for zone in zones for hex in zone if hex in board]
        optional_hexes = [hex for hex in _list_focus_hexes(view, marks) if hex in board]
    optional_hexes += [hex for aim in marks.attack_lines for hex in aim if hex in board]
    visible_hexes = (
        visible_hexes
        or optional_hexes[:1]
        or [Hex((board.width + 1) // 2, (board.height + 1) // 2)]
    )
    min_size = min(_find_max_hex_size(visible_hexes), _LEGIBLE_SIZES[-1])
    for hex in optional_hexes:
        if _can_fit([*visible_hexes, hex], min_size):
            visible_hexes.append(hex)
    return _create_framing_grid(
        board,
        optional_hexes if marks.is_zoomed and optional_hexes else visible_hexes,
        marks.is_zoomed,
    )


def _create_framing_grid(board: Board, visible_hexes: Sequence[Hex], is_tight: bool) -> Grid:
    """Return a grid around `visible_hexes`, with a small margin unless `is_tight`.

    A phone displays a narrower image at a larger scale.
    """
    fitting_size = _find_max_hex_size(visible_hexes)
    size = (
        (ZOOMED_HEX_SIZE if is_tight else NEAR_HEX_SIZE)
        if fitting_size >= 100
        else min(fitting_size, FAR_HEX_SIZE)
    )
    left, top, right, bottom = subject = Grid(size).get_bounds(visible_hexes)
    margin, board_bounds = 0 if is_tight else 2 * size, Grid(size).get_board_bounds(board)
    min_width = _MIN_WIDTH_HEXES * max(size, NEAR_HEX_SIZE) * (1 if is_tight else 1.25)
    width = max(right - left + margin, min_width, 0.9 * (bottom - top))
    height = min(max(bottom - top + margin, 0.6 * width), board_bounds[3] - board_bounds[1])
    scale = min(_SCALES, key=lambda scale: abs(scale - width / CLOSE_UP_WIDTH))
    x, y = round(SIDE_MARGIN * scale), round(TOP_MARGIN * scale)
    return _create_centred_grid(
        board, size, subject, (x, y, x + round(width), y + round(height)), scale
    )


def _list_required_hexes(marks: MapOverlay) -> list[Hex]:
    """Return the hexes in `marks` that must be visible, however far that zooms out."""
    hexes = [*marks.required_hexes, *(end.hex for end in marks.suggested_ends.values())]
    if not (marks.is_zoomed or marks.suggested_ends):
        hexes += [hex for reached in marks.reachable_hexes.values() for hex in reached]
    if marks.planned_mech:
        hexes += [marks.planned_mech.hex, *marks.planned_mech.trail]
    if marks.sight:
        hexes += get_line_hexes(marks.sight)
    return hexes


def _list_focus_hexes(view: View, marks: MapOverlay) -> list[Hex]:
    """Return the hexes of the selection, attacks and 'Mechs, the most important first."""
    mechs = view.battlefield.survivors
    hexes = [mech.hex for mech in mechs if mech.tag == marks.selected_tag]
    hexes += [hex for aim in marks.attack_lines for hex in aim]
    fire = sorted(view.state.lines_of_fire, key=lambda line: line.origin.get_range_to(line.target))
    hexes += [hex for line in fire[:1] for hex in (line.target, line.origin)]
    pairs = [(one.hex, other.hex) for one, other in product(mechs, mechs) if one.may_attack(other)]
    if pairs and not hexes:
        hexes += min(pairs, key=lambda pair: pair[0].get_range_to(pair[1]))
    others = [mech.hex for mech in mechs or view.state.mechs]
    first = (hexes or others)[:1]
    return hexes + sorted(others, key=lambda hex: hex.get_range_to(first[0]))


def _can_fit(hexes: Sequence[Hex], size: int) -> bool:
    left, top, right, bottom = Grid(size).get_bounds(hexes)
    return right - left <= _WINDOW[2] - _WINDOW[0] and bottom - top <= _WINDOW[3] - _WINDOW[1]


def _find_max_hex_size(hexes: Sequence[Hex]) -> int:
    # Test only the outermost hexes, since a 'Mech can reach hundreds.
    west, east = min(hexes), max(hexes)
    hexes_by_y = sorted(hexes, key=lambda hex: (hex.row, 1 - hex.column % 2))
    outermost = (west, east, hexes_by_y[0], hexes_by_y[-1])
    return next((size for size in _SIZES if _can_fit(outermost, size)), _SIZES[-1])


def _create_centred_grid(board: Board, size: int, subject: Box, box: Box, scale: float) -> Grid:
    """Return a grid with `subject` centred in `box`, clamped to the bounds of `board`."""
    board_bounds = Grid(size).get_board_bounds(board)

    def compute_origin(axis: int) -> int:
        box_length, first, last = (
            box[axis + 2] - box[axis],
            board_bounds[axis],
            board_bounds[axis + 2],
        )
        if last - first <= box_length:
            return box[axis] - (first + last - box_length) // 2
        start = (subject[axis] + subject[axis + 2] - box_length) // 2
        return box[axis] - min(max(start, first), last - box_length)

    return Grid(size, compute_origin(0), compute_origin(1), box, scale)
