"""Anti-aliased lines of any length, assembled from short cached sprites.

Supersampling a long line would cost more than all the rest of a map.
"""

from itertools import pairwise
from math import atan2, ceil, degrees, dist, floor
from typing import NamedTuple

from render.pictures.canvas import ICON_SIZE, Canvas
from render.pictures.drawing.cache import SPRITE_CACHE
from render.pictures.drawing.palette import Colour
from render.pictures.drawing.pen import Pen, convert_polar, make_symmetric
from render.pictures.drawing.sprite import Point, Sprite
from rules.hexes import Hex

_CASING_WIDTH = 0.032
_GRASS = (168, 192, 132)
_MAX_PIECE_LENGTH = 0.6


class Stroke(NamedTuple):
    """A line style. Lengths are in hexes."""

    colour: Colour
    casing: Colour
    width: float
    dash: float = 0  # 0 for a solid line
    gap: float = 0


def compute_bearing(start: Point, end: Point) -> float:
    return degrees(atan2(end[0] - start[0], start[1] - end[1]))


@SPRITE_CACHE
def _create_piece_sprite(
    size: int, stroke: Stroke, length: float, angle: int, subpixel_offset: Point
) -> Sprite:
    pen = Pen(size, length / 2 + stroke.width + 2 * _CASING_WIDTH)
    pen.bearing, pen.offset = angle, (subpixel_offset[0] / size, subpixel_offset[1] / size)
    for colour, padding in ((stroke.casing, _CASING_WIDTH), (stroke.colour, 0)):
        # A solid line's core is longer than its casing, to hide the joints.
        x, y = stroke.width / 2 + padding, length / 2 + (padding if stroke.dash else -padding)
        pen.draw_polygon(make_symmetric([(x, -y), (x, y)]), colour)
    return pen.to_sprite()


def draw_segment(canvas: Canvas, start: Point, end: Point, stroke: Stroke) -> None:
    size = canvas.size
    span, heading = dist(start, end) / size, compute_bearing(start, end)
    length = stroke.dash or min(_MAX_PIECE_LENGTH, round(span, 1))
    if not length or span < stroke.dash:
        return
    step = length + stroke.gap if stroke.dash else max(0.05, length - 4 * _CASING_WIDTH)
    count = max(1, ceil((span - length) / step))
    angle = 2 * round(heading / 2) % 180
    for n in range(count + 1):
        x, y = convert_polar(heading, size * (length / 2 + (span - length) * n / count), start)
        # Without half-pixel offsets a solid line looks jagged.
        subpixel_offset = (0, 0) if stroke.dash else (floor(x % 1 * 2) / 2, floor(y % 1 * 2) / 2)
        canvas.add_stamp(
            _create_piece_sprite(size, stroke, length, angle, subpixel_offset), (floor(x), floor(y))
        )


@SPRITE_CACHE
def create_dot_sprite(size: int, stroke: Stroke, scale: float = 1) -> Sprite:
    pen = Pen(size, scale * stroke.width + _CASING_WIDTH)
    pen.draw_disc((0, 0), scale * stroke.width / 2, stroke.colour, stroke.casing, _CASING_WIDTH)
    return pen.to_sprite()


@SPRITE_CACHE
def create_arrowhead_sprite(size: int, stroke: Stroke, angle: int) -> Sprite:
    """Return an arrowhead anchored at its tip."""
    length = 0.14 + 1.6 * stroke.width
    pen = Pen(size, 1.3 * length)
    pen.bearing = angle
    shape = make_symmetric([(0, 0), (0.55 * length, length), (0, 0.8 * length)])
    pen.draw_polygon(shape, stroke.colour, stroke.casing, _CASING_WIDTH)
    return pen.to_sprite()


def draw_arrow(
    canvas: Canvas, origin: Hex, target: Hex, stroke: Stroke, lateral_offset: float = 0
) -> Point:
    """Draw an arrow between the edges of the tokens at `origin` and `target`. Return its tip."""
    size, centre = canvas.size, canvas.grid.get_centre
    heading = compute_bearing(centre(origin), centre(target))
    start = convert_polar(
        heading + 90, lateral_offset * size, convert_polar(heading, 0.25 * size, centre(origin))
    )
    tip = convert_polar(
        heading + 90, lateral_offset * size, convert_polar(heading, -0.46 * size, centre(target))
    )
    draw_segment(canvas, start, convert_polar(heading, -0.15 * size, tip), stroke)
    canvas.add_stamp(create_arrowhead_sprite(size, stroke, 4 * round(heading / 4) % 360), tip)
    return tip


def draw_jump_arc(canvas: Canvas, origin: Hex, landing: Hex, stroke: Stroke) -> None:
    """Draw a dotted arc from `origin` to `landing`, with larger dots near the apex."""
    start, end = canvas.grid.get_centre(origin), canvas.grid.get_centre(landing)
    span, heading = dist(start, end), compute_bearing(start, end)
    upward = heading - 90 if heading >= 0 else heading + 90
    rise = min(0.2 * span + 0.2 * canvas.size, 1.1 * canvas.size)
    if (start[1] + end[1]) / 2 - rise < canvas.grid.box[1]:
        upward += 180  # the arc would pass the top of the image
    dot_count = max(6, round(span / canvas.size / (0.13 + 1.5 * stroke.width)))
    (x, y), (up_x, up_y) = start, convert_polar(upward, rise)
    for n in range(1, dot_count):
        fraction = n / dot_count
        height = 4 * fraction * (1 - fraction)
        point = (
            x + (end[0] - x) * fraction + up_x * height,
            y + (end[1] - y) * fraction + up_y * height,
        )
        canvas.add_stamp(create_dot_sprite(canvas.size, stroke, round(10 + 7 * height) / 10), point)


def draw_path(canvas: Canvas, hexes: tuple[Hex, ...], stroke: Stroke, jumped: bool = False) -> bool:
    """Draw a path through `hexes`, with a ring at the start. Return whether any leg is a jump."""
    size, centre = canvas.size, canvas.grid.get_centre
    legs = [
        (origin, destination) for origin, destination in pairwise(hexes) if origin != destination
    ]
    jump_legs = [leg for leg in legs if jumped or leg[0].get_range_to(leg[1]) > 1]
    for origin, destination in legs:
        if (origin, destination) in jump_legs:
            draw_jump_arc(canvas, origin, destination, stroke)
        else:
            facing = round(compute_bearing(centre(origin), centre(destination)) / 60) % 6
            canvas.put_sprite(_create_step_sprite(size, stroke, facing), origin)
    canvas.put_sprites(create_dot_sprite(size, stroke, 1.5), (hex for _, hex in legs))
    if legs:
        canvas.put_sprite(create_dot_sprite(size, stroke, 2.8), hexes[0])
        canvas.put_sprite(
            create_dot_sprite(size, Stroke(stroke.casing, stroke.casing, stroke.width), 0.6),
            hexes[0],
        )
    return bool(jump_legs)


@SPRITE_CACHE
def _create_step_sprite(size: int, stroke: Stroke, facing: int) -> Sprite:
    """Return a line between adjacent hex centres, with a chevron pointing to `facing`."""
    pen = Pen(size, 1.15)
    pen.bearing = 60 * facing
    chevron_size = 0.05 + stroke.width
    for colour, padding in ((stroke.casing, 2 * _CASING_WIDTH), (stroke.colour, 0)):
        pen.draw_line([(0, 0), (0, -1)], colour, stroke.width + padding)
        pen.draw_line(
            [(-chevron_size, chevron_size - 0.5), (0, -0.5), (chevron_size, chevron_size - 0.5)],
            colour,
            0.7 * stroke.width + padding,
        )
    return pen.to_sprite()


@SPRITE_CACHE
def create_legend_sample(stroke: Stroke, arched: bool = False) -> Sprite:
    """Return a short line in the style of `stroke`, for the legend."""
    pen = Pen(ICON_SIZE)
    pen.draw_polygon(make_symmetric([(0.5, -0.3), (0.5, 0.3)]), _GRASS, _GRASS, 0.08)
    if arched:
        for angle in range(-72, 73, 36):
            pen.draw_disc(convert_polar(angle, 0.44, (0, 0.28)), 0.08, stroke.colour, stroke.casing)
    else:
        spans = ((-0.45, -0.33), (-0.06, 0.06), (0.33, 0.45)) if stroke.dash else ((-0.45, 0.45),)
        for left, right in spans:
            pen.draw_line([(left, 0), (right, 0)], stroke.colour, 1.4 * stroke.width, stroke.casing)
    return pen.to_sprite()
