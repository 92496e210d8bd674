"""Colours. Any two that must be distinguishable differ in lightness as well as in hue."""

from typing import NamedTuple

Colour = tuple[int, ...]

INK = (20, 24, 33)
WHITE = (255, 255, 255)
FRAME = (24, 29, 39)
PANEL = (38, 46, 60)
DIVIDER = (70, 82, 102)
TEXT = (236, 240, 245)
MUTED = (168, 179, 196)
STEEL = (126, 132, 142)
DANGER = (222, 44, 44)
FLAME = (255, 128, 32)
GOOD = (104, 208, 134)
ENEMY_CONTROL = (226, 52, 208)
JETS = (96, 232, 255)
SHADOW = (10, 14, 20, 90)


class SideColors(NamedTuple):
    body: Colour
    shade: Colour
    trim: Colour  # the outline and the tag
    bright: Colour  # for text on the dark frame
    line: Colour  # inside a dark casing


# One side is light with dark text, the other dark with light text.
SIDE_COLORS = (
    SideColors((255, 196, 48), (214, 138, 20), INK, (255, 204, 80), (255, 196, 48)),
    SideColors((38, 58, 176), (20, 30, 104), WHITE, (150, 172, 255), (76, 110, 250)),
)


NEUTRAL = SideColors((214, 220, 230), (150, 158, 174), INK, TEXT, TEXT)


def mix_colours(start: Colour, end: Colour, fraction: float) -> Colour:
    """Interpolate linearly from `start` to `end` by `fraction`."""
    return tuple(round(a + (b - a) * fraction) for a, b in zip(start, end, strict=True))


def apply_opacity(colour: Colour, opacity: float) -> Colour:
    return (*colour[:3], round(255 * opacity))
