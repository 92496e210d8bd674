"""The two maps: the whole board, and a close-up of the action."""

from collections.abc import Iterable
from dataclasses import dataclass

from PIL import Image

from render.map_overlay import EMPTY_OVERLAY, MapOverlay, Picture
from render.pictures import (
    frame,
    missions,
    overlays,
    pieces,
    sight_line,
    symbols,
    terrain,
    viewport,
)
from render.pictures.alt_text import describe_map
from render.pictures.board_layout import BoardKey
from render.pictures.canvas import Canvas
from render.pictures.drawing.cache import TERRAIN_CACHE
from render.pictures.drawing.sprite import paint_stamps
from render.pictures.painting import create_painted_image, encode_jpeg
from rules.hexes import Hex
from scenarios.model.view import View

_MAX_SHEET_LIST_LENGTH = 160  # leaves space in the alt text for the 'Mechs


def render_overview(view: View, marks: MapOverlay = EMPTY_OVERLAY) -> Picture:
    board, grid = view.board, viewport.create_overview_grid(view.board)
    sheets = ", ".join(f"{part.letter} {part.name}".strip() for part in board.parts)
    if len(sheets) > _MAX_SHEET_LIST_LENGTH:
        sheets = f"{len(board.parts)} sheets"
    title = f"Map of the whole board, {board.width} by {board.height} hexes ({sheets})"
    alt_text = describe_map(title, view, marks, grid)
    return Picture("map.jpg", encode_jpeg(draw_overview(view, marks)), alt_text)


def render_close_up(view: View, marks: MapOverlay = EMPTY_OVERLAY) -> Picture:
    board, grid = view.board, viewport.create_close_up_grid(view, marks)
    visible_hexes = grid.list_hexes(board)
    title = (
        f"Close-up map from {board.format_hex(visible_hexes[0])} to "
        f"{board.format_hex(visible_hexes[-1])}"
    )
    alt_text = describe_map(title, view, marks, grid)
    labelled_hexes = {hex for hex in grid.list_hexes(board, 0.4) if _has_label(hex, marks)}
    overlay_label_hexes = _get_overlay_label_hexes(view, marks, default=labelled_hexes)
    canvas = Canvas(grid)
    terrain.draw_ground(canvas, board)
    base_label_hexes = (
        labelled_hexes - overlay_label_hexes - {mech.hex for mech in view.battlefield.survivors}
    )
    terrain.draw_hex_labels(canvas, board, sorted(base_label_hexes))
    height = _draw_match(canvas, view, marks, overlay_label_hexes)
    frame.draw_rulers(canvas, board)
    image = create_painted_image((canvas.width, height), canvas.stamps)
    return Picture("close-up.jpg", encode_jpeg(image, quality=84), alt_text)


def draw_overview(view: View, marks: MapOverlay = EMPTY_OVERLAY) -> Image.Image:
    canvas = Canvas(viewport.create_overview_grid(view.board))
    height = _draw_match(canvas, view, marks, _get_overlay_label_hexes(view, marks))
    frame.draw_rulers(canvas, view.board)
    ground = _render_terrain_image(BoardKey(view.board))  # first, to free the evicted image
    image = create_painted_image((canvas.width, height), ())
    image.paste(ground.image)
    paint_stamps(image, canvas.stamps)
    return image


@dataclass(frozen=True)
class _TerrainImage:
    image: Image.Image

    @property
    def size_bytes(self) -> int:
        return 4 * self.image.width * self.image.height


@TERRAIN_CACHE
def _render_terrain_image(key: BoardKey) -> _TerrainImage:
    """Paint the terrain of `key.board`.

    A round is played on one board, so caching this halves the time of most overviews.
    """
    canvas = Canvas(viewport.create_overview_grid(key.board))
    terrain.draw_terrain(canvas, key.board)
    return _TerrainImage(create_painted_image((canvas.width, canvas.grid.box[3]), canvas.stamps))


def _get_highlighted_hexes(marks: MapOverlay) -> set[Hex]:
    """Return the hexes that `marks` highlights. If there are any, the rest are dimmed."""
    line = sight_line.get_line_hexes(marks.sight) if marks.sight else ()
    return set(line).union(*(() if marks.suggested_ends else marks.reachable_hexes.values()))


def _has_label(hex: Hex, marks: MapOverlay) -> bool:
    """Return whether `hex` is labelled.

    With `marks.few_names`, each hex still adjoins a labelled one.
    """
    if not marks.has_sparse_labels or (hex.column % 2 and hex.row % 2):
        return True
    return any(hex in hexes for hexes in marks.reachable_hexes.values())


def _get_overlay_label_hexes(
    view: View, marks: MapOverlay, default: Iterable[Hex] = ()
) -> set[Hex]:
    """Return the hexes whose labels are drawn above lines and hatching."""
    zones = [zone for zone in marks.zones.values() if not overlays.is_board_wide(view, zone)]
    hexes = _get_highlighted_hexes(marks) or set(default) or set[Hex]().union(*zones)
    return hexes - {mech.hex for mech in view.battlefield.survivors}


def _draw_match(
    canvas: Canvas, view: View, marks: MapOverlay, overlay_label_hexes: set[Hex]
) -> int:
    """Draw every layer but the terrain and rulers, bottom first. Return the image height."""
    pieces.add_force_legend(canvas, view)
    if highlighted_hexes := _get_highlighted_hexes(marks):
        overlays.dim_other_hexes(canvas, view, highlighted_hexes)
    overlays.draw_zones(canvas, view, marks)
    missions.draw_regions(canvas, view)
    pieces.draw_smoke(canvas, view)
    pieces.draw_debris(canvas, view)
    overlays.draw_reach(canvas, view, marks)
    pieces.draw_auras(canvas, view)
    if marks.trails:
        overlays.draw_trails(canvas, view, marks)
    else:
        pieces.draw_last_moves(canvas, view)
    impacts = pieces.draw_fire(canvas, view)
    sight_line.draw_sight(canvas, view, marks)
    overlays.draw_plans(canvas, marks)
    terrain.draw_hex_labels(canvas, view.board, sorted(overlay_label_hexes), haloed=True)
    overlays.draw_zone_labels(canvas, view, marks)
    pieces.draw_mechs(canvas, view)
    missions.draw_markers(canvas, view)
    for point in impacts:
        canvas.add_stamp(symbols.create_impact_sprite(canvas.size), point)
    overlays.draw_choices(canvas, view, marks)
    pieces.draw_badges(canvas, view)
    overlays.draw_letters(canvas, marks)
    overlays.draw_enemy_pointers(canvas, view, marks)
    sight_line.draw_obstacles(canvas, view, marks)
    terrain.add_terrain_legend(canvas, view.board)
    frame.draw_header(canvas, view)
    return frame.draw_legend(canvas)
