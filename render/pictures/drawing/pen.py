"""Anti-aliased shapes. Pillow has none, so sprites are supersampled."""

from collections.abc import Iterable, Sequence
from math import ceil, cos, radians, sin, sqrt

from PIL import Image, ImageDraw

from render.pictures.drawing.palette import Colour
from render.pictures.drawing.sprite import Point, Sprite
from render.pictures.drawing.typography import load_font

HEX_RADIUS = 1 / sqrt(3)  # of a hex one unit high


def convert_polar(bearing: float, distance: float, start: Point = (0, 0)) -> Point:
    """Return the point at `distance` from `start` along `bearing`, in degrees clockwise
    from north.
    """
    angle = radians(bearing)
    return start[0] + distance * sin(angle), start[1] - distance * cos(angle)


def compute_hexagon(scale: float = 1) -> list[Point]:
    """Return a hex's corners. The side with facing `n` runs from corner `n` to the next."""
    return [convert_polar(60 * corner - 30, HEX_RADIUS * scale) for corner in range(6)]


def compute_star(
    point_count: int, inner_radius: float, outer_radius: float, centre: Point = (0, 0)
) -> list[Point]:
    return [
        convert_polar(180 * n / point_count, inner_radius if n % 2 else outer_radius, centre)
        for n in range(2 * point_count)
    ]


def mirror_points(points: Sequence[Point]) -> list[Point]:
    return [(-x, y) for x, y in reversed(points)]


def make_symmetric(right_half: Sequence[Point]) -> list[Point]:
    return [*right_half, *mirror_points(right_half)]


class Pen:
    """Draws one sprite that extends `extent` units from its centre, at `unit_pixels` per unit.

    A translucent colour replaces the pixels under it, so draw shadows first.
    """

    def __init__(self, unit_pixels: float, extent: float = 0.7) -> None:
        self._half_size = ceil(unit_pixels * extent) + 1
        self._supersampling = 4 if self._half_size < 45 else 3 if self._half_size < 200 else 2
        self._scale = unit_pixels * self._supersampling
        self._image = Image.new("RGBA", (2 * self._half_size * self._supersampling,) * 2)
        self._draw = ImageDraw.Draw(self._image)
        self.bearing = 0.0  # rotation of subsequent shapes, in degrees
        self.offset: Point = (0, 0)  # translation, applied after the rotation

    def _transform_point(self, point: Point) -> Point:
        (x, y), centre = point, self._half_size * self._supersampling
        if self.bearing:
            sine, cosine = sin(radians(self.bearing)), cos(radians(self.bearing))
            x, y = x * cosine - y * sine, x * sine + y * cosine
        x, y = x + self.offset[0], y + self.offset[1]
        return centre + x * self._scale, centre + y * self._scale

    def draw_polygon(
        self,
        points: Sequence[Point],
        fill: Colour,
        outline: Colour | None = None,
        width: float = 0.03,
    ) -> None:
        """Draw a filled polygon, with an optional `outline` outside it."""
        if outline:
            self.draw_line([*points, points[0]], outline, 2 * width)
        self._draw.polygon([self._transform_point(point) for point in points], fill)

    def draw_disc(
        self,
        centre: Point,
        radius: float,
        fill: Colour,
        outline: Colour | None = None,
        width: float = 0.03,
    ) -> None:
        if outline:
            self.draw_disc(centre, radius + width, outline)
        (x, y), radius_pixels = self._transform_point(centre), radius * self._scale
        self._draw.ellipse(
            (x - radius_pixels, y - radius_pixels, x + radius_pixels, y + radius_pixels), fill
        )

    def draw_line(
        self, points: Iterable[Point], colour: Colour, width: float, outline: Colour | None = None
    ) -> None:
        """Draw a polyline through `points`, with round caps and joins."""
        points = list(points)
        if outline:
            self.draw_line(points, outline, width + 0.05)
        pixels = max(1, round(width * self._scale))
        self._draw.line([self._transform_point(point) for point in points], colour, pixels)
        for point in points:
            self.draw_disc(point, max(0.0, width / 2 - 0.5 / self._scale), colour)

    def draw_arc(
        self,
        centre: Point,
        radius: float,
        bearings: tuple[int, int],
        colour: Colour,
        width: float,
        outline: Colour | None = None,
    ) -> None:
        first, last = bearings
        points = (convert_polar(first + (last - first) * n / 24, radius, centre) for n in range(25))
        self.draw_line(points, colour, width, outline)

    def draw_cross(
        self,
        centre: Point,
        arm_length: float,
        colour: Colour,
        width: float,
        outline: Colour | None = None,
    ) -> None:
        ends = [convert_polar(bearing, arm_length, centre) for bearing in (45, 225, 135, 315)]
        self.draw_line([*ends[:2], centre, *ends[2:]], colour, width, outline)

    def draw_text(self, centre: Point, text: str, size: float, colour: Colour) -> None:
        """Draw unrotated `text` centred on `centre`."""
        x, y = self._transform_point(centre)
        pixels = size * self._scale
        self._draw.text(
            (x, y + 0.355 * pixels), text, colour, load_font(round(pixels), "Black"), "ms"
        )

    def to_sprite(self) -> Sprite:
        left, top, right, bottom = self._image.getbbox() or (0, 0, 1, 1)
        factor = self._supersampling
        box = (
            left - left % factor,
            top - top % factor,
            right + -right % factor,
            bottom + -bottom % factor,
        )
        image = self._image.crop(box).convert("RGBa").reduce(factor)
        return Sprite(image, left // factor - self._half_size, top // factor - self._half_size)
