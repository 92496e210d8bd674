"""Drawing an empty board from sprites that all boards share."""

from collections.abc import Iterable, Set

from render.pictures import roads, tiles
from render.pictures.board_layout import get_board_layout
from render.pictures.canvas import ICON_SIZE, Canvas
from render.pictures.drawing.cache import SPRITE_CACHE
from render.pictures.drawing.palette import Colour
from render.pictures.drawing.sprite import Sprite, merge_sprites
from render.pictures.drawing.typography import create_text_sprite, measure_text
from rules.board import RUBBLE, Board, Paving, Terrain
from rules.hexes import Facing, Hex

_SAMPLES = {
    "light woods": tiles.GroundStyle(Terrain.LIGHT_WOODS),
    "heavy woods": tiles.GroundStyle(Terrain.HEAVY_WOODS),
    "rough": tiles.GroundStyle(Terrain.ROUGH),
    RUBBLE: tiles.GroundStyle(Terrain.ROUGH, rubble=True),
    "water depth": tiles.GroundStyle(Terrain.WATER, 1),
}


def draw_terrain(canvas: Canvas, board: Board, unlabelled: Set[Hex] = frozenset()) -> None:
    draw_ground(canvas, board)
    draw_hex_labels(
        canvas, board, (hex for hex in canvas.grid.list_hexes(board, 0.4) if hex not in unlabelled)
    )


def draw_ground(canvas: Canvas, board: Board) -> None:
    size = canvas.size
    for (create_sprite, *arguments), hexes in get_board_layout(board).layers:
        if (points := canvas.grid.list_centres(hexes)) and (
            sprite := create_sprite(size, *arguments)
        ):
            canvas.add_stamps(sprite, points)


def draw_hex_labels(
    canvas: Canvas, board: Board, hexes: Iterable[Hex], haloed: bool = False
) -> None:
    """Draw the labels of `hexes`. `haloed` keeps them legible over lines and hatching."""
    if canvas.size < tiles.MIN_LABELLED_HEX_SIZE:
        return
    size, centre, stamps = canvas.size, canvas.grid.get_centre, canvas.stamps
    for hex, (letter, column, row, text_colour, ground) in get_board_layout(board).iter_labels(
        hexes
    ):
        (x, y), halo = centre(hex), ground if haloed or ground == roads.TARMAC else None
        # Labels are drawn in halves, so that a few dozen sprites cover every hex.
        for half in (
            _create_half_label_sprite(size, letter, column, True, text_colour, halo),
            _create_half_label_sprite(size, letter, row, False, text_colour, halo),
        ):
            left, top = x + half.left, y + half.top
            stamps.append((half, (left, top, left + half.width, top + half.height)))


@SPRITE_CACHE
def _create_half_label_sprite(
    size: int, letter: str, digits: str, is_first: bool, text_colour: Colour, halo: Colour | None
) -> Sprite:
    """Return half of a hex label: `letter` and the column if `is_first`, otherwise the row.

    The letter is smaller, since the digits matter most.
    """
    digit_size = round(size * (0.28 if size > 70 else 0.25))
    letter_size, offset_y = round(0.76 * digit_size), -0.28 * size
    middle = measure_text(letter, letter_size) // 2
    if not is_first:
        return create_text_sprite(digits, digit_size, text_colour, "Bold", "l", halo).shift_by(
            middle, offset_y
        )
    start = middle - measure_text(digits, digit_size)
    return merge_sprites(
        create_text_sprite(letter, letter_size, text_colour, "Bold", "r", halo).shift_by(
            start, offset_y + 0.355 * (digit_size - letter_size)
        ),
        create_text_sprite(digits, digit_size, text_colour, "Bold", "l", halo).shift_by(
            start, offset_y
        ),
    )


def add_terrain_legend(canvas: Canvas, board: Board) -> None:
    layout = get_board_layout(board)
    for label, sample in _SAMPLES.items():
        if canvas.grid.list_centres(
            layout.hexes_by_terrain[RUBBLE if sample.rubble else sample.terrain], margin=0
        ):
            depth = (
                [tiles.create_elevation_text(26, 0, 1)] if sample.terrain is Terrain.WATER else []
            )
            canvas.add_legend_entry(label, tiles.get_face_sprite(ICON_SIZE - 4, sample), *depth)
    for kind in Paving:
        if canvas.grid.list_centres(layout.hexes_by_terrain[kind], margin=0):
            paving = roads.create_paving_sprite(ICON_SIZE - 4, kind, (Facing.NE, Facing.SW))
            canvas.add_legend_entry(
                kind, tiles.get_face_sprite(ICON_SIZE - 4, tiles.GroundStyle()), paving
            )
    if canvas.grid.list_centres(layout.nonzero_level_hexes, margin=0):
        canvas.add_legend_entry(
            "level",
            tiles.get_face_sprite(ICON_SIZE - 4, tiles.HILL),
            tiles.create_elevation_text(26, 2, 0),
        )
