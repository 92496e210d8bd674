"""Symbol sprites that are drawn on a hex. `size` is the hex's height in pixels."""

from PIL import Image

from render.pictures.drawing.cache import SPRITE_CACHE
from render.pictures.drawing.palette import (
    DANGER,
    ENEMY_CONTROL,
    FLAME,
    INK,
    JETS,
    SHADOW,
    SIDE_COLORS,
    STEEL,
    WHITE,
    Colour,
    apply_opacity,
)
from render.pictures.drawing.pen import Pen, compute_hexagon, compute_star, convert_polar
from render.pictures.drawing.sprite import Sprite, merge_sprites
from render.pictures.drawing.typography import get_text_sprite, measure_text
from rules.mech import Mode

_SELECTION_COLOUR = (226, 255, 110)
_CLOUD_CIRCLES = (
    *((-0.34, 0.1, 0.22), (0.34, 0.1, 0.22), (-0.16, -0.04, 0.24), (0.14, -0.02, 0.25)),
    *((-0.14, 0.26, 0.22), (0.15, 0.27, 0.21)),
)


@SPRITE_CACHE
def create_smoke_sprite(size: int) -> Sprite:
    pen = Pen(size)
    for colour, padding, offset in (
        (SHADOW, 0.03, -0.05),
        ((62, 66, 76), 0.03, 0),
        ((168, 172, 182), 0, 0),
        ((232, 234, 240), -0.045, 0.03),
    ):
        for x, y, radius in _CLOUD_CIRCLES:
            pen.draw_disc((x - offset, y - offset), radius + padding, colour)
    for centre, bearings in (((-0.15, 0.16), (250, 400)), ((0.17, 0.12), (-40, 130))):
        pen.draw_arc(centre, 0.11, bearings, (140, 146, 158), 0.03)
    return pen.to_sprite().apply_opacity(0.94)


@SPRITE_CACHE
def create_next_smoke_sprite(size: int) -> Sprite:
    """Return the dotted outline of a cloud."""
    pen = Pen(size)
    for x, y, radius in _CLOUD_CIRCLES:
        pen.draw_disc((0.9 * x, 0.9 * y), 0.9 * radius, apply_opacity(WHITE, 0.5))
    for bearing in range(0, 360, 30):
        x, y = convert_polar(bearing, 1)
        pen.draw_disc((0.46 * x, 0.13 + 0.3 * y), 0.05, (52, 56, 66), WHITE, 0.018)
    return pen.to_sprite()


@SPRITE_CACHE
def create_limb_sprite(size: int) -> Sprite:
    pen = Pen(size)
    pen.draw_line([(-0.26, 0.14), (-0.02, -0.04), (0.22, 0.08)], (206, 210, 218), 0.12, INK)
    pen.draw_disc((-0.02, -0.04), 0.06, STEEL, INK, 0.02)
    pen.draw_line([(0.33, 0.01), (0.23, 0.08), (0.27, 0.2)], STEEL, 0.05, INK)
    return pen.to_sprite()


@SPRITE_CACHE
def create_enemy_control_sprite(size: int) -> Sprite:
    pen = Pen(size, 0.85)
    pen.draw_polygon(compute_star(12, 0.46, 0.74), ENEMY_CONTROL, INK, 0.025)
    pen.draw_disc((0, 0), 0.42, (74, 14, 84))
    return pen.to_sprite()


@SPRITE_CACHE
def create_unmoved_sprite(size: int) -> Sprite:
    pen = Pen(size)
    pen.draw_polygon(compute_hexagon(0.98), WHITE, INK, 0.02)
    pen.draw_polygon(compute_hexagon(0.8), apply_opacity(WHITE, 0.25))
    return pen.to_sprite()


@SPRITE_CACHE
def create_selection_sprite(size: int) -> Sprite:
    pen = Pen(size, 0.85)
    for pen.bearing in (0, 90, 180, 270):
        pen.draw_line([(0.34, -0.58), (0.58, -0.58), (0.58, -0.34)], _SELECTION_COLOUR, 0.09, INK)
    return pen.to_sprite()


@SPRITE_CACHE
def create_destination_sprite(size: int) -> Sprite:
    pen = Pen(size)
    pen.draw_disc((0, 0), 0.56, apply_opacity(WHITE, 0.55))
    for start in range(0, 360, 45):
        pen.draw_arc((0, 0), 0.58, (start + 10, start + 35), WHITE, 0.06, INK)
    return pen.to_sprite()


@SPRITE_CACHE
def create_crosshair_sprite(size: int) -> Sprite:
    pen = Pen(size, 0.8)
    pen.draw_arc((0, 0), 0.56, (0, 360), DANGER, 0.06, WHITE)
    for bearing in range(0, 360, 90):
        pen.draw_line(
            [convert_polar(bearing, 0.45), convert_polar(bearing, 0.7)], DANGER, 0.07, WHITE
        )
    return pen.to_sprite()


@SPRITE_CACHE
def create_impact_sprite(size: int) -> Sprite:
    pen = Pen(size, 0.3)
    pen.draw_polygon(compute_star(8, 0.09, 0.19), FLAME, INK, 0.02)
    pen.draw_polygon(compute_star(8, 0.05, 0.11), (255, 248, 200))
    return pen.to_sprite()


@SPRITE_CACHE
def create_blocked_sprite(size: int) -> Sprite:
    pen = Pen(size)
    outline = compute_hexagon(0.95)
    pen.draw_line([*outline, outline[0]], DANGER, 0.08, WHITE)
    pen.draw_disc((0, 0.05), 0.24, DANGER, WHITE)
    pen.draw_cross((0, 0.05), 0.14, WHITE, 0.075)
    return pen.to_sprite()


@SPRITE_CACHE
def create_line_hex_sprite(size: int) -> Sprite:
    pen = Pen(size)
    outline = compute_hexagon(0.95)
    pen.draw_line([*outline, outline[0]], WHITE, 0.045)
    return pen.to_sprite()


@SPRITE_CACHE
def create_dimming_sprite(size: int) -> Sprite:
    pen = Pen(size)
    pen.draw_polygon(compute_hexagon(), apply_opacity(INK, 0.38))
    return pen.to_sprite()


@SPRITE_CACHE
def create_reach_sprite(size: int, modes: tuple[Mode, ...], tinted: bool = True) -> Sprite:
    """Return the symbol for `modes`: a disc for walk, a diamond for run, an arch for jump.

    The shapes nest, so all three fit in one hex.
    """
    pen, middle = Pen(size), (0, 0.11)
    if Mode.WALK in modes and tinted:
        pen.draw_polygon(compute_hexagon(), apply_opacity(WHITE, 0.24))
    if Mode.JUMP in modes:
        pen.draw_arc(middle, 0.23, (-80, 80), JETS, 0.06, INK)
    if Mode.RUN in modes:
        pen.draw_polygon([convert_polar(90 * n, 0.15, middle) for n in range(4)], INK, WHITE, 0.022)
    if Mode.WALK in modes:
        pen.draw_disc(middle, 0.075 if Mode.RUN in modes else 0.11, WHITE, INK, 0.02)
    return pen.to_sprite()


@SPRITE_CACHE
def create_zone_sprite(size: int, side: int) -> Sprite:
    """Return zone hatching, whose direction depends on `side`."""
    pen = Pen(size)
    pen.draw_polygon(compute_hexagon(), apply_opacity(SIDE_COLORS[side].line, 0.25))
    pen.bearing = 60 if side else -60
    hatching = (
        apply_opacity(SIDE_COLORS[side].body, 0.6)
        if side
        else apply_opacity(SIDE_COLORS[side].shade, 0.8)
    )
    for y, half in ((-0.375, 0.34), (-0.125, 0.49), (0.125, 0.49), (0.375, 0.34)):
        pen.draw_line([(-half, y), (half, y)], hatching, 0.045)
    return pen.to_sprite()


@SPRITE_CACHE
def create_zone_border_sprite(size: int, side: int) -> Sprite:
    """Return a zone's border for the legend. It identifies a zone better than the hatching."""
    pen, outline = Pen(size), compute_hexagon(0.92)
    pen.draw_line([*outline, outline[0]], SIDE_COLORS[side].line, 0.14)
    return pen.to_sprite()


@SPRITE_CACHE
def create_label_sprite(text: str, size: int, fill: Colour, text_colour: Colour) -> Sprite:
    """Return `text` on a rounded background. `size` is the font size."""
    half = max(0.0, measure_text(text, size, "Black") / size / 2 - 0.25)
    pen = Pen(size, 0.8)
    pen.draw_disc((0, 0), 0.6, fill, text_colour, 0.08)
    # The two halves of a disc, with its middle column stretched between them.
    cap, extra_width = pen.to_sprite(), 2 * round(half * size)
    (width, height), middle = cap.image.size, -cap.left
    image = Image.new("RGBa", (width + extra_width, height))
    image.paste(cap.image, (0, 0))
    image.paste(cap.image.crop((middle, 0, width, height)), (middle + extra_width, 0))
    if extra_width:
        column = cap.image.crop((middle, 0, middle + 1, height))
        image.paste(column.resize((extra_width, height)), (middle, 0))
    return merge_sprites(
        Sprite(image, cap.left - extra_width // 2, cap.top),
        get_text_sprite(text, size, text_colour, "Black"),
    )
