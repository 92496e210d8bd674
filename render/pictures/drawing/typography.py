"""Text as sprites, since rasterizing text costs far more than pasting it."""

import unicodedata
from bisect import bisect
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Literal

from PIL import Image, ImageDraw, ImageFont

from render.pictures.drawing.cache import SPRITE_CACHE
from render.pictures.drawing.palette import Colour
from render.pictures.drawing.sprite import BYTES_PER_ENTRY, Sprite, merge_sprites

FontWeight = Literal["Regular", "Medium", "Bold", "Black"]
Align = Literal["l", "m", "r"]
_CAP_HEIGHT = 0.711


@lru_cache(maxsize=8)  # each font maps its file into memory again
def load_font(size: int, weight: FontWeight = "Bold") -> ImageFont.FreeTypeFont:
    path = files("font_roboto").joinpath("files").joinpath(f"Roboto-{weight}.ttf")
    # The basic layout is the same on every machine, with or without libraqm.
    return ImageFont.truetype(str(path), max(1, size), layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=2048)
def measure_text(text: str, size: int, weight: FontWeight = "Bold") -> int:
    return round(load_font(size, weight).getlength(text))


def create_text_sprite(
    text: str,
    size: int,
    colour: Colour,
    weight: FontWeight = "Bold",
    align: Align = "m",
    halo: Colour | None = None,
) -> Sprite:
    """Return a sprite of one line of `text`, anchored vertically at half its cap height."""
    letters = _create_text_mask(text, size, weight, align, 0).to_sprite(colour)
    if not halo:
        return letters
    return merge_sprites(
        _create_text_mask(text, size, weight, align, max(1, round(size / 12))).to_sprite(halo),
        letters,
    )


get_text_sprite = SPRITE_CACHE(create_text_sprite)


@dataclass
class _TextMask:
    mask: Image.Image
    left: int
    top: int

    @property
    def size_bytes(self) -> int:
        return self.mask.width * self.mask.height + BYTES_PER_ENTRY

    def to_sprite(self, colour: Colour) -> Sprite:
        image = Image.new("RGBA", self.mask.size, colour)
        image.putalpha(self.mask)
        return Sprite(image, self.left, self.top)


@SPRITE_CACHE
def _create_text_mask(
    text: str, size: int, weight: FontWeight, align: Align, stroke_width: int
) -> _TextMask:
    """Rasterize `text` without colour, so that one mask serves every terrain's colours."""
    font, anchor = load_font(size, weight), f"{align}s"
    left, top, right, bottom = map(
        int, font.getbbox(text, anchor=anchor, stroke_width=stroke_width)
    )
    mask = Image.new("L", (right - left + 1, bottom - top + 1))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, font, anchor, stroke_width=stroke_width)
    return _TextMask(mask, left, top + round(size * _CAP_HEIGHT / 2))


def truncate_to_width(text: str, size: int, max_width: float, weight: FontWeight = "Bold") -> str:
    """Return `text`, truncated with an ellipsis if it is wider than `max_width` pixels."""
    if measure_text(text, size, weight) <= max_width:
        return text
    measure = load_font(size, weight).getlength
    char_count = bisect(
        range(1, len(text)), max_width, key=lambda count: measure(f"{text[:count]}…")
    )
    return f"{text[:char_count].rstrip()}…"


def filter_printable(text: str) -> str:
    """Return `text` on one line, with only characters that the font supports.

    These are Latin, Greek and Cyrillic. Use it for names that players supply.
    """
    normalized = unicodedata.normalize("NFKC", " ".join(text.split()))
    supported_chars = (
        char for char in normalized if char.isprintable() and (char < "\u0500" or char in "–—‘’“”")
    )
    return " ".join("".join(supported_chars).split())
