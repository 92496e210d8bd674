"""A map's draw list and legend entries, collected before painting."""

from collections.abc import Callable, Iterable

from render.pictures.drawing.palette import Colour
from render.pictures.drawing.sprite import Box, Point, Sprite, Stamp
from render.pictures.grid import Grid
from rules.hexes import Hex

ICON_SIZE = 44  # the size of a hex in the legend


class Canvas:
    def __init__(self, grid: Grid) -> None:
        self.grid, self.size = grid, grid.size
        self.width = grid.box[0] + grid.box[2]
        self.stamps: list[Stamp] = []  # in painting order
        self.legend: dict[str, tuple[Sprite, ...]] = {}

    def fill_box(self, colour: Colour, box: Box) -> None:
        self.stamps.append((colour, box))

    def add_stamp(self, sprite: Sprite, point: Point) -> None:
        self.stamps.append((sprite, sprite.get_box(point)))

    def add_stamps(self, sprite: Sprite, points: Iterable[tuple[int, int]]) -> None:
        left, top, right, bottom = sprite.get_box((0, 0))
        self.stamps += [(sprite, (x + left, y + top, x + right, y + bottom)) for x, y in points]

    def put_sprite(
        self, sprite: Sprite, hex: Hex, offset_x: float = 0, offset_y: float = 0
    ) -> None:
        """Add `sprite` at the centre of `hex`. `offset_x` and `offset_y` are in hex heights."""
        x, y = self.grid.get_centre(hex)
        self.add_stamp(sprite, (x + offset_x * self.size, y + offset_y * self.size))

    def put_sprites(self, sprite: Sprite, hexes: Iterable[Hex]) -> None:
        self.add_stamps(sprite, self.grid.list_centres(hexes))

    def put_symbol(self, create_symbol: Callable[[int], Sprite], hex: Hex, label: str) -> None:
        self.put_sprite(create_symbol(self.size), hex)
        self.add_legend_entry(label, create_symbol(ICON_SIZE), hexes=(hex,))

    def add_legend_entry(self, label: str, *icon: Sprite, hexes: tuple[Hex, ...] = ()) -> None:
        """Add `label` to the legend, unless `hexes` is given and none of them is visible."""
        if label not in self.legend and (not hexes or any(map(self.grid.is_visible, hexes))):
            self.legend[label] = icon
