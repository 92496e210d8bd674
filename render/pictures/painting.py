"""Painting a map's stamps and encoding the image."""

from collections.abc import Iterable
from io import BytesIO

from PIL import Image

from render.pictures.drawing.palette import FRAME
from render.pictures.drawing.sprite import Stamp, paint_stamps

CELL_WIDTH = 64  # an overview's width is a multiple of this, which JPEG encodes with no padding
_QUALITY = 64


def create_painted_image(size: tuple[int, int], stamps: Iterable[Stamp]) -> Image.Image:
    image = Image.new("RGB", size, FRAME)
    paint_stamps(image, stamps)
    return image


def encode_jpeg(
    image: Image.Image, quality: int = _QUALITY, restart_markers: bool = False
) -> bytes:
    """Encode `image` as JPEG. PNG or WebP would take several times as long."""
    buffer, block_count = BytesIO(), 4 if restart_markers else 0
    image.save(
        buffer, "JPEG", quality=quality, subsampling="4:2:0", restart_marker_blocks=block_count
    )
    return buffer.getvalue()
