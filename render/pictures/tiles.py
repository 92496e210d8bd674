"""Sprites for one hex of terrain, lit from the north-west."""

from collections.abc import Set
from functools import cache
from random import Random
from typing import NamedTuple

from PIL import Image, ImageFilter

from render.pictures.drawing.cache import SPRITE_CACHE
from render.pictures.drawing.palette import INK, WHITE, Colour, apply_opacity, mix_colours
from render.pictures.drawing.pen import Pen, compute_hexagon, convert_polar
from render.pictures.drawing.sprite import Point, Sprite
from render.pictures.drawing.typography import get_text_sprite
from rules.board import RUBBLE, Paving, Terrain, Tile
from rules.hexes import Facing

VARIANT_COUNT = 3
MIN_LABELLED_HEX_SIZE = 32  # in pixels
_MIN_OUTLINED_HEX_SIZE = 16
# Colours of levels -1 to 4. Higher is lighter, so that levels differ in greyscale.
_GROUND = (
    *((128, 156, 112), (168, 192, 132), (212, 208, 146)),
    *((238, 220, 170), (250, 237, 210), (254, 250, 242)),
)
_MIN_SHADE, _MAX_SHADE = -1, 4
_SHORE = (226, 236, 222)
_WATER = ((150, 204, 214), (62, 134, 190), (36, 96, 160), (24, 66, 126))
_CANOPY = {Terrain.LIGHT_WOODS: (84, 146, 72), Terrain.HEAVY_WOODS: (34, 96, 58)}
_FOREST_FLOOR = (30, 66, 46)
_ROCK = (150, 140, 128)
_SCREE = (196, 188, 174)
_BRICK = (176, 104, 84)
_CONTOUR = (96, 62, 30)
_LIGHT_TREES = ((-0.25, 0.05), (0.24, 0.02), (0.0, 0.17))
_HEAVY_TREES = (
    *((-0.36, -0.02), (-0.12, -0.04), (0.13, -0.04), (0.36, -0.02)),
    *((-0.25, 0.15), (0.0, 0.13), (0.25, 0.15), (-0.13, 0.31), (0.14, 0.31)),
)
_ROCKS = ((-0.32, 0.0), (-0.06, -0.04), (0.27, -0.02), (-0.19, 0.2), (0.1, 0.15), (0.27, 0.24))


class GroundStyle(NamedTuple):
    """The values that determine a hex's terrain sprite."""

    terrain: Terrain = Terrain.CLEAR
    shade: float = 0  # water depth, or else the level whose colour is used
    rubble: bool = False

    @classmethod
    def from_tile(cls, tile: Tile, shade: float) -> GroundStyle:
        is_water = tile.terrain is Terrain.WATER
        depth = 1 if tile.name == Paving.BRIDGE else tile.depth  # the rules omit this depth
        shade = min(depth, len(_WATER) - 1) if is_water else shade
        return cls(tile.terrain, shade, tile.name == RUBBLE)


HILL = GroundStyle(shade=2)


def compute_shades(levels: Set[int]) -> dict[int, float]:
    """Map each of `levels` to a shade. If any is outside the shade range, rescale them all."""
    if min(levels) >= _MIN_SHADE and max(levels) <= _MAX_SHADE:
        return {level: level for level in levels}
    first = _MIN_SHADE if min(levels) < 0 or len(levels) > 8 else 0
    step = min(1, (_MAX_SHADE - first) / len(levels))
    # Round to quarters, so that boards still share sprites.
    return {level: first + round(4 * n * step) / 4 for n, level in enumerate(sorted(levels))}


@cache
def get_ground_colour(ground: GroundStyle) -> Colour:
    if ground.terrain is Terrain.WATER:
        return _WATER[int(ground.shade)]
    lower_index = min(int(ground.shade - _MIN_SHADE), len(_GROUND) - 2)
    colour = mix_colours(
        _GROUND[lower_index], _GROUND[lower_index + 1], ground.shade - _MIN_SHADE - lower_index
    )
    if ground.terrain is Terrain.HEAVY_WOODS:
        return mix_colours(colour, _FOREST_FLOOR, 0.8)
    if ground.terrain is Terrain.LIGHT_WOODS:
        return mix_colours(colour, _CANOPY[ground.terrain], 0.34)
    if ground.rubble:
        return mix_colours(colour, _BRICK, 0.3)
    return mix_colours(colour, _SCREE, 0.55) if ground.terrain is Terrain.ROUGH else colour


def get_label_colour(ground: GroundStyle) -> Colour:
    is_deep = ground.terrain is Terrain.WATER and ground.shade > 0
    return (240, 245, 246) if is_deep or ground.terrain is Terrain.HEAVY_WOODS else (48, 56, 52)


def _create_face_sprite(size: int, ground: GroundStyle, variant: int = 0) -> Sprite:
    pen, random = Pen(size, 0.62), Random(variant)
    colour = mix_colours(get_ground_colour(ground), WHITE, 0.025 * variant)
    # Slightly oversized, so that no background shows between neighbours.
    pen.draw_polygon(compute_hexagon(1 + 1.6 / size), mix_colours(colour, INK, 0.26))
    pen.draw_polygon(compute_hexagon(0.98), colour)
    if ground.terrain is Terrain.WATER:
        _draw_waves(pen, colour, ground.shade)
    elif ground.rubble:
        for index, position in enumerate(_HEAVY_TREES[:7]):
            _draw_rubble_block(
                pen, _add_jitter(position, random), _BRICK if index % 3 else _ROCK, random
            )
    elif ground.terrain is Terrain.ROUGH:
        for position in _ROCKS:
            _draw_rock(pen, _add_jitter(position, random), colour, random)
    elif ground.terrain in _CANOPY:
        for position in _HEAVY_TREES if ground.terrain is Terrain.HEAVY_WOODS else _LIGHT_TREES:
            _draw_tree(pen, _add_jitter(position, random), _CANOPY[ground.terrain], colour, random)
    elif size > 70:  # on smaller hexes grass is only noise for the encoder
        _draw_grass(pen, colour, random)
    return pen.to_sprite()


get_face_sprite = SPRITE_CACHE(_create_face_sprite)


@SPRITE_CACHE
def create_hard_face_sprite(size: int, ground: GroundStyle, variant: int) -> Sprite:
    soft = _create_face_sprite(size, ground, variant)
    return Sprite(soft.image, soft.left, soft.top, hard_edge=True)


def _add_jitter(position: Point, random: Random) -> Point:
    return position[0] + random.uniform(-0.025, 0.025), position[1] + random.uniform(-0.02, 0.02)


def _draw_grass(pen: Pen, ground: Colour, random: Random) -> None:
    for _ in range(3):
        x, y = random.uniform(-0.34, 0.34), random.uniform(-0.05, 0.22)
        blades = [(x - 0.025, y - 0.035), (x, y), (x + 0.02, y - 0.045)]
        pen.draw_line(blades, mix_colours(ground, _FOREST_FLOOR, 0.13), 0.014)


def _draw_tree(pen: Pen, centre: Point, leaf: Colour, ground: Colour, random: Random) -> None:
    radius, rotation = random.uniform(0.135, 0.155), random.uniform(0, 60)
    pen.draw_disc(convert_polar(135, 0.04, centre), radius, mix_colours(ground, INK, 0.35))
    for colour, scale, offset in (
        (mix_colours(leaf, INK, 0.45), 1.0, 0.0),
        (leaf, 0.86, 0.008),
        (mix_colours(leaf, (220, 240, 150), 0.3), 0.45, 0.04),
    ):
        middle = convert_polar(315, offset, centre)
        pen.draw_disc(middle, 0.7 * radius * scale, colour)
        for lobe in range(7):
            position = convert_polar(rotation + lobe * 360 / 7, 0.62 * radius * scale, middle)
            pen.draw_disc(position, 0.4 * radius * scale, colour)


def _draw_rock(pen: Pen, centre: Point, ground: Colour, random: Random) -> None:
    radius = random.uniform(0.07, 0.11)
    corners = [convert_polar(72 * n + random.uniform(-18, 18), radius, centre) for n in range(5)]
    pen.draw_polygon(
        [convert_polar(135, 0.03, corner) for corner in corners], mix_colours(ground, INK, 0.3)
    )
    pen.draw_polygon(corners, mix_colours(_ROCK, INK, 0.15), mix_colours(_ROCK, INK, 0.62), 0.013)
    pen.draw_polygon([corners[3], corners[4], corners[0], centre], mix_colours(_ROCK, WHITE, 0.6))


def _draw_rubble_block(pen: Pen, centre: Point, colour: Colour, random: Random) -> None:
    rotation, radius = random.uniform(0, 180), random.uniform(0.07, 0.1)
    corners = [convert_polar(rotation + corner, radius, centre) for corner in (-30, 30, 150, 210)]
    pen.draw_polygon(corners, colour, mix_colours(colour, INK, 0.65), 0.013)


def _draw_waves(pen: Pen, water: Colour, depth: float) -> None:
    for y in ((0.03,), (-0.04, 0.1))[depth >= 2]:
        for x in (-0.18, 0.0, 0.18):
            pen.draw_arc((x, y - 0.09), 0.11, (125, 235), mix_colours(water, WHITE, 0.55), 0.024)


@SPRITE_CACHE
def _create_shadow_sprite(size: int) -> Sprite:
    """Return the shadow that a hex casts on lower ground."""
    pen = Pen(size)
    pen.offset = (0.06, 0.11)
    pen.draw_polygon(compute_hexagon(), apply_opacity(INK, 0.42))
    sharp, padding = pen.to_sprite(), size // 5
    soft = Image.new("RGBA", (sharp.width + 2 * padding, sharp.height + 2 * padding), INK)
    alpha = Image.new("L", soft.size)
    alpha.paste(sharp.image.getchannel("a"), (padding, padding))
    soft.putalpha(alpha.filter(ImageFilter.GaussianBlur(size / 18)))
    box = soft.getchannel("A").point(lambda alpha: alpha > 2).getbbox() or (0, 0, 1, 1)
    return Sprite(soft.crop(box), sharp.left - padding + box[0], sharp.top - padding + box[1])


@SPRITE_CACHE
def create_hexside_sprite(
    size: int, facing: Facing, colour: Colour, width: float, scale: float = 1
) -> Sprite:
    pen = Pen(size)
    corners = compute_hexagon(scale)
    pen.draw_line((corners[facing], corners[(facing + 1) % 6]), colour, width)
    return pen.to_sprite()


def get_shadow_sprite(size: int) -> Sprite | None:
    return _create_shadow_sprite(size) if size >= _MIN_OUTLINED_HEX_SIZE else None


def get_shore_sprite(size: int, facing: Facing) -> Sprite | None:
    return (
        create_hexside_sprite(size, facing, _SHORE, 0.045)
        if size >= _MIN_OUTLINED_HEX_SIZE
        else None
    )


def get_contour_sprite(size: int, facing: Facing, is_cliff: bool) -> Sprite | None:
    width = 0.11 if is_cliff else 0.05
    return (
        create_hexside_sprite(size, facing, _CONTOUR, width)
        if size >= _MIN_OUTLINED_HEX_SIZE
        else None
    )


@SPRITE_CACHE
def create_seam_sprite(size: int, facing: Facing) -> Sprite:
    pen = Pen(size, 0.8)
    pen.bearing = 60 * facing
    # Small hexes get fewer and larger dots, so that they stay visible.
    for x in (-0.19, 0.0, 0.19) if size > 40 else (-0.14, 0.14) if size > 20 else (0.0,):
        pen.draw_disc((x, -0.5), max(0.03, 1.8 / size), WHITE, INK, max(0.018, 1 / size))
    return pen.to_sprite()


def create_elevation_text(font_size: int, level: int, depth: int) -> Sprite:
    label = " ".join(([f"L{level}"] if level else []) + ([f"D{depth}"] if depth else []))
    text_colour, halo = (WHITE, (24, 70, 120)) if depth else (_CONTOUR, (252, 244, 222))
    # Shrink long text such as "L-12 D10", which would overflow into the next hex.
    return get_text_sprite(
        label, round(font_size * min(1, 5.5 / len(label))), text_colour, "Black", "m", halo
    )


def create_elevation_sprite(size: int, level: int, depth: int) -> Sprite | None:
    if size < MIN_LABELLED_HEX_SIZE:
        return None
    return create_elevation_text(round(0.27 * size), level, depth).shift_by(0, 0.33 * size)
