"""Sprites for roads, bridges and pavement, drawn over a hex's terrain."""

from render.pictures.drawing.cache import SPRITE_CACHE
from render.pictures.drawing.palette import INK, Colour, apply_opacity, mix_colours
from render.pictures.drawing.pen import Pen, compute_hexagon, convert_polar
from render.pictures.drawing.sprite import Point, Sprite
from rules.board import Paving
from rules.hexes import Facing

TARMAC = (190, 188, 184)  # light, so that hex labels stay legible on it
_KERB = (96, 94, 92)
_DECK = (214, 196, 164)
_RAIL = (74, 52, 36)
_CENTRE_LINE = (252, 246, 214)
_WIDTH = 0.3
_TO_HEXSIDE = 0.515  # a little over half a hex, so that no gap shows at a join


@SPRITE_CACHE
def create_paving_sprite(size: int, kind: Paving, exits: tuple[Facing, ...]) -> Sprite:
    pen = Pen(size, 0.75)
    if kind is Paving.PAVEMENT:
        pen.draw_polygon(compute_hexagon(1 + 1.6 / size), mix_colours(TARMAC, INK, 0.26))
        pen.draw_polygon(compute_hexagon(0.98), TARMAC)
        for offset_x in (-0.2, 0.2):
            pen.draw_line(
                [(offset_x, -0.08), (offset_x, 0.4)], mix_colours(TARMAC, INK, 0.1), 0.015
            )
        pen.draw_line([(-0.4, 0.16), (0.4, 0.16)], mix_colours(TARMAC, INK, 0.1), 0.015)
    elif kind is Paving.BRIDGE:
        pen.offset = (0.04, 0.07)
        _draw_strips(pen, exits, _WIDTH + 0.16, apply_opacity(INK, 0.4), length=0.46)
        pen.offset = (0, 0)
        _draw_strips(pen, exits, _WIDTH + 0.16, _RAIL)
        _draw_strips(pen, exits, _WIDTH + 0.04, _DECK)
        for facing in exits:
            for distance in (0.14, 0.28, 0.42):
                pen.draw_line(
                    _compute_cross_section(facing, distance, _WIDTH),
                    mix_colours(_DECK, _RAIL, 0.3),
                    0.015,
                )
    else:
        _draw_strips(pen, exits, _WIDTH + 0.05, _KERB)
        _draw_strips(pen, exits, _WIDTH, TARMAC)
        for facing in exits:
            pen.draw_line(
                [convert_polar(60 * facing, 0.16), convert_polar(60 * facing, 0.36)],
                _CENTRE_LINE,
                0.028,
            )
    return pen.to_sprite()


def _draw_strips(
    pen: Pen, exits: tuple[Facing, ...], width: float, colour: Colour, length: float = _TO_HEXSIDE
) -> None:
    """Draw a square-ended strip from the hex's centre to each of `exits`."""
    pen.draw_disc((0, 0), width / 2, colour)
    for facing in exits:
        pen.draw_polygon(
            [
                *_compute_cross_section(facing, 0, width),
                *reversed(_compute_cross_section(facing, length, width)),
            ],
            colour,
        )


def _compute_cross_section(facing: Facing, distance: float, width: float) -> list[Point]:
    middle = convert_polar(60 * facing, distance)
    return [convert_polar(60 * facing + side, width / 2, middle) for side in (-90, 90)]
