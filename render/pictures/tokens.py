"""Top-down 'Mech tokens: a silhouette for each weight class, and status badges."""

from enum import StrEnum
from typing import NamedTuple

from render.pictures.drawing.cache import SPRITE_CACHE
from render.pictures.drawing.palette import (
    DANGER,
    FLAME,
    GOOD,
    INK,
    JETS,
    NEUTRAL,
    SHADOW,
    SIDE_COLORS,
    STEEL,
    WHITE,
    Colour,
    SideColors,
    mix_colours,
)
from render.pictures.drawing.pen import Pen, convert_polar, make_symmetric, mirror_points
from render.pictures.drawing.sprite import Point, Sprite
from render.pictures.drawing.typography import filter_printable, get_text_sprite
from rules.design import Design
from rules.hexes import Facing
from rules.mech import Mech


class WeightClass(StrEnum):
    LIGHT = "light"
    MEDIUM = "medium"
    HEAVY = "heavy"
    ASSAULT = "assault"


def get_weight_class(tons: int) -> WeightClass:
    return list(WeightClass)[sum(tons >= min_tons for min_tons in (40, 60, 80))]


class TokenStyle(NamedTuple):
    """The values that determine a 'Mech's body sprite."""

    side: int | None  # None in the legend
    size_bytes: WeightClass = WeightClass.MEDIUM
    facing: Facing = Facing.N
    twist: int = 0
    prone: bool = False
    shut_down: bool = False

    @classmethod
    def from_mech(cls, mech: Mech) -> TokenStyle:
        weight = get_weight_class(mech.design.tons)
        return cls(mech.side, weight, mech.facing, mech.activity.twist, mech.prone, mech.shut_down)


def _compute_chamfered_box(
    left: float, top: float, right: float, bottom: float, chamfer: float = 0.03
) -> list[Point]:
    return [
        *(
            (left + chamfer, top),
            (right - chamfer, top),
            (right, top + chamfer),
            (right, bottom - chamfer),
        ),
        *(
            (right - chamfer, bottom),
            (left + chamfer, bottom),
            (left, bottom - chamfer),
            (left, top + chamfer),
        ),
    ]


_TORSOS = {
    WeightClass.LIGHT: [convert_polar(bearing, 0.3) for bearing in range(0, 360, 15)],
    WeightClass.MEDIUM: _compute_chamfered_box(-0.3, -0.29, 0.3, 0.29, 0.16),
    WeightClass.HEAVY: _compute_chamfered_box(-0.32, -0.29, 0.32, 0.31, 0.11),
    WeightClass.ASSAULT: _compute_chamfered_box(-0.35, -0.3, 0.35, 0.35, 0.06),
}
# The right-hand limbs and pods, which are mirrored for the left.
_LIMBS = {
    WeightClass.LIGHT: [_compute_chamfered_box(0.26, -0.12, 0.345, 0.1)],
    WeightClass.MEDIUM: [
        _compute_chamfered_box(0.335, -0.28, 0.385, 0, 0.01),
        _compute_chamfered_box(0.28, -0.1, 0.42, 0.14),
    ],
    WeightClass.HEAVY: [
        _compute_chamfered_box(0.35, -0.39, 0.44, 0, 0.01),
        _compute_chamfered_box(0.28, -0.17, 0.48, 0.22),
    ],
    WeightClass.ASSAULT: [
        _compute_chamfered_box(0.34, -0.43, 0.39, 0, 0.01),
        _compute_chamfered_box(0.44, -0.4, 0.49, 0, 0.01),
        _compute_chamfered_box(0.3, -0.24, 0.53, 0.27, 0.04),
        _compute_chamfered_box(0.08, 0.3, 0.28, 0.44),
    ],
}
_NOSE = make_symmetric([(0, -0.64), (0.25, -0.24), (0.12, -0.29), (0, -0.31)])
_SPRAWLED_LEG = [(0.03, 0.2), (0.2, 0.16), (0.27, 0.58), (0.35, 0.62), (0.33, 0.7), (0.11, 0.7)]


def _get_token_colors(figure: TokenStyle) -> SideColors:
    colors = NEUTRAL if figure.side is None else SIDE_COLORS[figure.side]
    if not figure.shut_down:
        return colors
    return colors._replace(
        body=mix_colours(colors.body, STEEL, 0.75), shade=mix_colours(colors.shade, STEEL, 0.75)
    )


@SPRITE_CACHE
def create_body_sprite(size: int, style: TokenStyle, opacity: float = 1) -> Sprite:
    """Return a 'Mech's body. The arrow shows the legs' facing; the torso rotates with a twist."""
    if opacity < 1:
        return create_body_sprite(size, style).apply_opacity(opacity)
    pen, colors = Pen(size, 0.88), _get_token_colors(style)
    torso_bearing, leg_bearing = 60 * (style.facing + style.twist), 60 * style.facing
    outline_colour = WHITE if colors.trim == INK else INK
    limbs = [shape for limb in _LIMBS[style.size_bytes] for shape in (limb, mirror_points(limb))]
    parts = [(torso_bearing, shape, colors.shade) for shape in limbs]
    if style.prone:
        parts += [
            (leg_bearing, leg, colors.shade)
            for leg in (_SPRAWLED_LEG, mirror_points(_SPRAWLED_LEG))
        ]
    parts.append((torso_bearing, _TORSOS[style.size_bytes], colors.body))
    pen.offset = (0.01, 0.02) if style.prone else (0.04, 0.06)
    for pen.bearing, shape, _ in parts:
        pen.draw_polygon(shape, SHADOW, SHADOW, 0.05)
    pen.offset = (0, 0)
    for pen.bearing, shape, _ in parts:
        pen.draw_polygon(shape, colors.trim, outline_colour, 0.048)
    for pen.bearing, shape, colour in parts:
        pen.draw_polygon(shape, colour, colors.trim, 0.024)
    if style.twist:
        pen.bearing = torso_bearing
        pen.draw_line([(-0.12, -0.42), (0, -0.6), (0.12, -0.42)], FLAME, 0.1, INK)
    pen.bearing = leg_bearing
    pen.draw_polygon(_NOSE, INK, WHITE, 0.035)
    return pen.to_sprite()


def get_token_size(hex_size: int) -> int:
    """Return the token size in pixels for `hex_size`.

    In a large hex the terrain stays visible. In a small one the token fills or exceeds the hex, so
    that its tag is legible.
    """
    return round(0.84 * hex_size) if hex_size > 70 else max(hex_size, 44)


def create_tag_sprite(size: int, name: str, side: int) -> Sprite:
    scale = 0.42 if len(name) < 3 else 0.33
    colors = SIDE_COLORS[side]
    return get_text_sprite(name, round(size * scale), colors.trim, "Black", "m", colors.body)


@SPRITE_CACHE
def create_wreck_sprite(size: int, side: int) -> Sprite:
    pen, charred_colour = Pen(size), (58, 54, 54)
    blast = [convert_polar(24 * n, (0.44, 0.3, 0.38, 0.27, 0.35)[n % 5]) for n in range(15)]
    pen.draw_polygon(blast, (30, 26, 26, 170))
    for pen.bearing in (20, 150, 265):
        pen.draw_polygon(
            _compute_chamfered_box(-0.1, -0.37, 0.08, -0.2),
            mix_colours(SIDE_COLORS[side].body, charred_colour, 0.4),
            INK,
            0.02,
        )
    pen.bearing = 0
    pen.draw_cross((0, 0), 0.3, (214, 208, 200), 0.075, INK)
    return pen.to_sprite()


class Badge(StrEnum):
    """A status badge. Each value is its legend label."""

    PRONE = "prone"
    SHUT_DOWN = "shut down"
    UNCONSCIOUS = "unconscious"
    AIRBORNE = "airborne"
    MOVED = "has moved"


_BADGE_COLOURS: dict[Badge, Colour] = {
    Badge.PRONE: (255, 226, 200),
    Badge.SHUT_DOWN: DANGER,
    Badge.UNCONSCIOUS: INK,
    Badge.AIRBORNE: JETS,
    Badge.MOVED: (26, 122, 66),
}


@SPRITE_CACHE
def create_badge_sprite(size: int, kind: Badge) -> Sprite:
    """Return a badge `size` pixels wide. Each `kind` has its own shape, recognizable when small."""
    pen, colour = Pen(size), _BADGE_COLOURS[kind]
    if kind is Badge.PRONE:
        pen.draw_polygon(_compute_chamfered_box(-0.56, -0.36, 0.56, 0.36, 0.14), colour, INK, 0.08)
        pen.draw_text((0, 0), "P", 0.8, INK)
    elif kind is Badge.AIRBORNE:
        shape = [(0, -0.56), (0.52, 0.04), (0.22, 0.04), (0.22, 0.46)]
        pen.draw_polygon(make_symmetric(shape), colour, INK, 0.08)
    elif kind is Badge.UNCONSCIOUS:
        pen.draw_polygon(_compute_chamfered_box(-0.42, -0.42, 0.42, 0.42), colour, WHITE, 0.07)
        pen.draw_text((0, 0), "Z", 0.84, WHITE)
    elif kind is Badge.SHUT_DOWN:
        pen.draw_disc((0, 0), 0.46, colour, WHITE, 0.07)
        pen.draw_arc((0, 0.03), 0.25, (45, 315), WHITE, 0.11)
        pen.draw_line([(0, -0.3), (0, 0)], WHITE, 0.11)
    else:
        tick = [(-0.32, 0.02), (-0.1, 0.26), (0.34, -0.28)]
        pen.draw_line(tick, WHITE, 0.42)
        pen.draw_line(tick, colour, 0.24)
    return pen.to_sprite()


def get_model_code(design: Design) -> str:
    """Return the three-character code of the chassis of `design`, such as HBK or AS7."""
    model = design.name.removeprefix(design.chassis).strip()
    letters = "".join(
        filter(
            str.isalnum,
            model if model[:1].isalpha() and not design.systems.is_omni else design.chassis,
        )
    )
    return filter_printable(letters[:3].upper())


@SPRITE_CACHE
def create_nameplate_sprite(size: int, code: str, health_tenths: int) -> Sprite:
    """Return a nameplate with `code`, and a health bar if `health_tenths` is below 10."""
    pen = Pen(size)
    pen.draw_polygon(
        _compute_chamfered_box(-0.36, -0.15, 0.36, 0.15 + 0.11 * (health_tenths < 10), 0.05), INK
    )
    pen.draw_text((0, 0), code, 0.3, WHITE)
    if health_tenths < 10:
        colour = GOOD if health_tenths > 6 else FLAME if health_tenths > 3 else DANGER
        pen.draw_polygon(_compute_chamfered_box(-0.32, 0.14, 0.32, 0.22, 0), STEEL)
        pen.draw_polygon(
            _compute_chamfered_box(-0.32, 0.14, -0.32 + 0.064 * max(1, health_tenths), 0.22, 0),
            colour,
        )
    return pen.to_sprite()


@SPRITE_CACHE
def create_modifier_sprite(size: int, modifier: int) -> Sprite:
    pen = Pen(size)
    pen.draw_disc((0, 0), 0.54, _BADGE_COLOURS[Badge.MOVED], WHITE, 0.07)
    pen.draw_text((0, 0), f"+{modifier}", 0.72, WHITE)
    return pen.to_sprite()
