"""The armor diagram on a record sheet, with each plate filled by its remaining armor."""

from PIL import Image

from render.pictures.drawing.palette import DIVIDER, FRAME, INK, MUTED, PANEL, TEXT, WHITE, Colour
from render.pictures.drawing.pen import Pen, make_symmetric, mirror_points
from render.pictures.drawing.sprite import Point
from render.pictures.drawing.typography import get_text_sprite, measure_text
from rules.locations import TORSOS, Location, get_armor_face
from rules.mech import Mech

WIDTH, HEIGHT = 640, 700
_INTACT_COLOUR, _DAMAGED_COLOUR, _CRITICAL_COLOUR = (196, 232, 204), (255, 206, 92), (255, 128, 104)
_LOST_COLOUR = (150, 158, 174)
_STRUCTURE_COLOUR = (60, 72, 94)
_DAMAGED_STRUCTURE_COLOUR = (176, 30, 36)

# As on paper, the 'Mech's left is the reader's left. These are the right-hand shapes.
_SIDE = [(68, 112), (150, 96), (186, 120), (180, 250), (140, 318), (68, 318)]
_ARM = [(196, 112), (268, 104), (312, 146), (316, 330), (292, 384), (222, 384), (194, 330)]
_LEG = [(22, 352), (72, 328), (150, 328), (172, 420), (160, 496), (196, 536), (36, 536), (42, 490)]
_SHAPES: dict[Location, list[Point]] = {
    Location.HD: make_symmetric([(36, 4), (60, 26), (60, 86), (44, 104)]),
    Location.CT: make_symmetric([(59, 113), (59, 322), (16, 343)]),
    Location.LT: mirror_points(_SIDE),
    Location.RT: [*_SIDE],
    Location.LA: mirror_points(_ARM),
    Location.RA: [*_ARM],
    Location.LL: mirror_points(_LEG),
    Location.RL: [*_LEG],
}
_CENTRES = {
    Location.HD: (0, 44),
    Location.CT: (0, 208),
    Location.LT: (-124, 200),
    Location.RT: (124, 200),
    Location.LA: (-255, 228),
    Location.RA: (255, 228),
    Location.LL: (-100, 420),
    Location.RL: (100, 420),
}
_REAR = {Location.LT: -136, Location.CT: 0, Location.RT: 136}


def draw_armor(image: Image.Image, mech: Mech, left: int, top: int) -> None:
    x, pen = left + WIDTH // 2, Pen(1, HEIGHT / 2)
    pen.offset = (0, -HEIGHT / 2)
    for location, shape in _SHAPES.items():
        _draw_armor_plate(pen, shape, mech, location, get_armor_face(location))
        if mech.has_location(location):
            offset_x, offset_y = _CENTRES[location]
            is_intact = mech.structure[location] == mech.design.structure[location]
            ends = [(offset_x - 32, offset_y + 38), (offset_x + 32, offset_y + 38)]
            pen.draw_line(ends, _STRUCTURE_COLOUR if is_intact else _DAMAGED_STRUCTURE_COLOUR, 36)
    for location, offset_x in _REAR.items():
        shape = [(offset_x + dx, y) for dx, y in ((-62, 588), (62, 588), (52, 672), (-52, 672))]
        _draw_armor_plate(pen, [*shape], mech, location, get_armor_face(location, rear=True))
    pen.to_sprite().paste_onto(image, (x, top + HEIGHT // 2))
    _draw_numbers(image, mech, x, top)


def _draw_armor_plate(
    pen: Pen, shape: list[Point], mech: Mech, location: Location, face: str
) -> None:
    top, bottom = min(y for _, y in shape), max(y for _, y in shape)
    if not mech.has_location(location):
        pen.draw_polygon(shape, FRAME, DIVIDER, 2)
        middle = (sum(x for x, _ in shape) / len(shape), (top + bottom) / 2)
        pen.draw_cross(middle, 40, _CRITICAL_COLOUR, 10)
        return
    armor_fraction = mech.armor[face] / (mech.design.armor[face] or 1)
    pen.draw_polygon(shape, _LOST_COLOUR, INK, 3)
    if armor_fraction:
        colour = (
            _INTACT_COLOUR
            if armor_fraction == 1
            else _DAMAGED_COLOUR
            if armor_fraction > 1 / 3
            else _CRITICAL_COLOUR
        )
        pen.draw_polygon(_clip_below(shape, bottom - armor_fraction * (bottom - top)), colour)


def _clip_below(shape: list[Point], cut_y: float) -> list[Point]:
    """Return the part of the polygon `shape` below `cut_y`."""
    clipped_points = []
    for (x, y), (next_x, next_y) in zip(shape, [*shape[1:], shape[0]], strict=True):
        if y >= cut_y:
            clipped_points.append((x, y))
        if (y >= cut_y) != (next_y >= cut_y):
            clipped_points.append((x + (next_x - x) * (cut_y - y) / (next_y - y), cut_y))
    return clipped_points


def _draw_numbers(image: Image.Image, mech: Mech, x: int, top: int) -> None:
    design = mech.design
    for location, (offset_x, offset_y) in _CENTRES.items():
        if not mech.has_location(location):
            continue
        centre_x, y = x + offset_x, top + offset_y
        if location is not Location.HD:
            get_text_sprite(location.value, 30, INK).paste_onto(image, (centre_x, y - 56))
        _draw_point_count(
            image, (centre_x, y - 8), mech.armor[location], design.armor[location], 50, INK
        )
        _draw_point_count(
            image,
            (centre_x, y + 38),
            mech.structure[location],
            design.structure[location],
            32,
            WHITE,
        )
    for location in filter(mech.has_location, TORSOS):
        face = get_armor_face(location, rear=True)
        _draw_point_count(
            image, (x + _REAR[location], top + 630), mech.armor[face], design.armor[face], 50, INK
        )
    get_text_sprite("REAR", 30, MUTED, "Bold", "r").paste_onto(image, (x - 214, top + 630))
    get_text_sprite("ARMOR", 30, TEXT, "Black", "l").paste_onto(image, (x - 316, top + 18))
    image.paste(_STRUCTURE_COLOUR, (x - 320, top + 40, x - 170, top + 78))
    get_text_sprite("structure", 30, WHITE, "Bold", "l").paste_onto(image, (x - 310, top + 58))
    image.paste(PANEL, (x - 316, top + 561, x + 316, top + 564))


def _draw_point_count(
    image: Image.Image, position: Point, remaining: int, maximum: int, size: int, colour: Colour
) -> None:
    """Draw `remaining`, followed by `maximum` if they differ."""
    suffix = "" if remaining == maximum else f"/{maximum}"
    split_x = (
        position[0] + (measure_text(str(remaining), size, "Black") - measure_text(suffix, 26)) / 2
    )
    get_text_sprite(str(remaining), size, colour, "Black", "r").paste_onto(
        image, (split_x, position[1])
    )
    if suffix:
        get_text_sprite(suffix, 26, colour, "Bold", "l").paste_onto(
            image, (split_x, position[1] + 0.355 * (size - 26))
        )
