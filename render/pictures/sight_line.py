"""Drawing a line of sight: its hexes, the intervening woods and any obstacle."""

from typing import cast

from render.map_overlay import MapOverlay, SightLine
from render.pictures import symbols
from render.pictures.canvas import ICON_SIZE, Canvas
from render.pictures.drawing import strokes
from render.pictures.drawing.palette import DANGER, INK, WHITE
from render.pictures.drawing.strokes import Stroke
from rules.battlefield import Battlefield
from rules.board import Board, Sheet, Tile
from rules.hexes import Facing, Hex
from rules.mech import Mech
from rules.sight import compute_line_of_sight
from scenarios.model.view import View

_VISIBLE_STROKE = Stroke(WHITE, INK, 0.1)
_BLOCKED_STROKE = Stroke(DANGER, WHITE, 0.07, dash=0.14, gap=0.2)
_WOODS_LABEL_COLOUR = (214, 255, 150)
_NON_BLOCKING_TILE = Tile(level=-100)


def get_line_hexes(line: SightLine) -> tuple[Hex, ...]:
    return (line.origin, *line.sight.line, line.target)


def describe_sight(board: Board, line: SightLine) -> str:
    sight = line.sight
    if sight.visible:
        cover = ", partial cover" if sight.partial_cover else ""
        return f"in sight, +{sight.modifier}{cover}" if sight.modifier else "in clear sight"
    location_text = f" at {board.format_hex(sight.blocked_at)}" if sight.blocked_at else ""
    return f"blocked by {sight.obstacle}{location_text}"


def list_intervening_woods(view: View, marks: MapOverlay, line: SightLine) -> list[Hex]:
    """Return the woods hexes that affect `line`.

    `Sight` holds only totals, so each hex is tested alone on an otherwise empty board.
    """
    board, sight = view.board, line.sight
    hexes = sight.line
    if sight.blocked_at in hexes:
        hexes = hexes[: hexes.index(sight.blocked_at) + 1]
    end_mechs = [_get_endpoint_mech(view, marks, hex) for hex in (line.origin, line.target)]
    retained_hexes = {
        mech.activity.ram.target_hex for mech in end_mechs if mech.activity.ram and mech.airborne
    }
    retained_hexes |= {line.origin, line.target}
    battlefield, woods_hexes = Battlefield(_create_sparse_board(board, retained_hexes)), []
    # Swap tiles in place, since building a board for each hex could take seconds.
    tiles = cast(dict[Hex, Tile], battlefield.board.tiles)
    for hex in (hex for hex in hexes if hex in board and board[hex].woods):
        original_tile, tiles[hex] = tiles[hex], board[hex]
        woods_hexes += [hex] if _has_woods(battlefield, *end_mechs) else []
        tiles[hex] = original_tile
    return woods_hexes


def _get_endpoint_mech(view: View, marks: MapOverlay, hex: Hex) -> Mech:
    """Return the 'Mech in `hex`, or a standing placeholder if the hex is empty."""
    mechs = [marks.planned_mech, view.battlefield.get_occupant(hex), *view.battlefield.survivors]
    occupant = next((mech for mech in mechs if mech and mech.hex == hex), None)
    return occupant or Mech.from_design("", next(iter(view.designs.values())), 0, hex, Facing.N)


def _create_sparse_board(board: Board, retained_hexes: set[Hex]) -> Board:
    rows = [[_NON_BLOCKING_TILE] * board.width for _ in range(board.height)]
    for hex in retained_hexes:
        rows[hex.row - 1][hex.column - 1] = board[hex]
    return Board((("", Sheet("", tuple(map(tuple, rows)))),))


def _has_woods(battlefield: Battlefield, attacker: Mech, target: Mech) -> bool:
    sight = compute_line_of_sight(battlefield, attacker, target)
    return bool(sight.light_woods or sight.heavy_woods)


def draw_sight(canvas: Canvas, view: View, marks: MapOverlay) -> None:
    if not (line := marks.sight):
        return
    size, centre, sight = canvas.size, canvas.grid.get_centre, line.sight
    for hex in get_line_hexes(line):
        if hex in view.board:
            canvas.put_sprite(symbols.create_line_hex_sprite(size), hex)
    start, end = centre(line.origin), centre(line.target)
    if sight.visible:
        strokes.draw_arrow(canvas, line.origin, line.target, _VISIBLE_STROKE)
        canvas.add_legend_entry(
            describe_sight(view.board, line), strokes.create_legend_sample(_VISIBLE_STROKE)
        )
    else:
        strokes.draw_arrow(canvas, line.origin, line.target, _BLOCKED_STROKE)
        strokes.draw_segment(
            canvas, start, _project_point(start, end, centre(_get_stop_hex(line))), _VISIBLE_STROKE
        )
        canvas.add_legend_entry(
            describe_sight(view.board, line), symbols.create_blocked_sprite(ICON_SIZE - 6)
        )
    canvas.put_sprite(strokes.create_dot_sprite(size, _VISIBLE_STROKE, 3), line.origin)
    canvas.add_legend_entry("hex on the line", symbols.create_line_hex_sprite(ICON_SIZE - 6))


def draw_obstacles(canvas: Canvas, view: View, marks: MapOverlay) -> None:
    """Mark the blocking hex and intervening woods, above any 'Mech in those hexes."""
    if not (line := marks.sight):
        return
    if line.sight.blocked_at:
        canvas.put_sprite(symbols.create_blocked_sprite(canvas.size), line.sight.blocked_at)
    for hex in list_intervening_woods(view, marks, line):
        modifier_text, size = (
            f"+{view.board[hex].woods}",
            max(canvas.grid.scale_pixels(30), round(0.32 * canvas.size)),
        )
        offset_y = 0.62 if hex == line.sight.blocked_at else 0.2
        canvas.put_sprite(
            symbols.create_label_sprite(modifier_text, size, _WOODS_LABEL_COLOUR, INK),
            hex,
            0,
            offset_y,
        )
        canvas.add_legend_entry(
            "woods that count",
            symbols.create_label_sprite(modifier_text, 26, _WOODS_LABEL_COLOUR, INK),
        )


def _get_stop_hex(line: SightLine) -> Hex:
    return line.sight.blocked_at or line.origin


def _project_point(
    start: tuple[int, int], end: tuple[int, int], point: tuple[int, int]
) -> tuple[int, int]:
    """Return the projection of `point` onto the line through `start` and `end`."""
    delta_x, delta_y = end[0] - start[0], end[1] - start[1]
    dot_product = (point[0] - start[0]) * delta_x + (point[1] - start[1]) * delta_y
    fraction = dot_product / (delta_x * delta_x + delta_y * delta_y or 1)
    return round(start[0] + fraction * delta_x), round(start[1] + fraction * delta_y)
