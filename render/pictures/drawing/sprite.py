"""Small images, drawn once and then pasted many times."""

from collections.abc import Iterable

from PIL import Image

from render.pictures.drawing.palette import Colour

Point = tuple[float, float]
Box = tuple[int, int, int, int]  # left, top, right, bottom
BYTES_PER_ENTRY = 1024  # cache overhead, excluding the pixels


class Sprite:
    """An image and the offset of its top-left corner from its anchor point.

    Alpha is premultiplied, which Pillow blends in well under half the time. With `hard_edge` there
    is no blending, which is faster still.
    """

    def __init__(
        self, image: Image.Image, left: int = 0, top: int = 0, hard_edge: bool = False
    ) -> None:
        mode = "RGBA" if hard_edge else "RGBa"
        self.image = self.mask = image if image.mode == mode else image.convert(mode)
        if hard_edge:
            self.mask = self.image.getchannel("A").convert("1", dither=Image.Dither.NONE)
        self.left, self.top, (self.width, self.height) = left, top, image.size
        self.size_bytes = self.width * self.height * (5 if hard_edge else 4) + BYTES_PER_ENTRY

    def get_box(self, point: Point) -> Box:
        left, top = round(point[0]) + self.left, round(point[1]) + self.top
        return left, top, left + self.width, top + self.height

    def paste_onto(self, target_image: Image.Image, point: Point) -> None:
        paint_stamps(target_image, [(self, self.get_box(point))])

    def apply_opacity(self, opacity: float) -> Sprite:
        image = Image.blend(Image.new("RGBa", self.image.size), self.image, opacity)
        return Sprite(image, self.left, self.top)

    def shift_by(self, offset_x: float, offset_y: float) -> Sprite:
        return Sprite(self.image, self.left + round(offset_x), self.top + round(offset_y))


Stamp = tuple[Sprite | Colour, Box]


def paint_stamps(image: Image.Image, stamps: Iterable[Stamp]) -> None:
    for source, box in stamps:
        if isinstance(source, Sprite):
            image.paste(source.image, box, source.mask)
        else:
            image.paste(source, box)


def merge_sprites(*sprites: Sprite) -> Sprite:
    """Composite `sprites` into one, with the first at the bottom."""
    lefts, tops, rights, bottoms = zip(*(sprite.get_box((0, 0)) for sprite in sprites), strict=True)
    left, top = min(lefts), min(tops)
    image = Image.new("RGBa", (max(rights) - left, max(bottoms) - top))
    paint_stamps(image, [(sprite, sprite.get_box((-left, -top))) for sprite in sprites])
    return Sprite(image, left, top)
