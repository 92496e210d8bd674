"""A 'Mech's record sheet."""

from io import BytesIO

from PIL import Image

from render.map_overlay import Picture
from render.pictures import symbols, tokens
from render.pictures.drawing.cache import SPRITE_CACHE
from render.pictures.drawing.palette import (
    DANGER,
    DIVIDER,
    FLAME,
    FRAME,
    MUTED,
    PANEL,
    SIDE_COLORS,
    TEXT,
    WHITE,
    Colour,
    mix_colours,
)
from render.pictures.drawing.pen import Pen, make_symmetric
from render.pictures.drawing.sprite import Sprite
from render.pictures.drawing.typography import (
    Align,
    FontWeight,
    filter_printable,
    get_text_sprite,
    measure_text,
    truncate_to_width,
)
from render.pictures.sheets import armor_diagram, content
from rules import heat_scale
from rules.locations import LOCATION_NAMES, Location
from rules.mech import Mech
from rules.pilots import FATAL_HITS

WIDTH = 1500
_MARGIN = 24
_HEADER_HEIGHT = 132
_PANE_LEFT = 2 * _MARGIN + armor_diagram.WIDTH + 8  # the left edge of the right-hand pane
_RIGHT = WIDTH - _MARGIN
_FONT_SIZE = 32
_LINE_HEIGHT = 40
_DAMAGE_COLOUR = (255, 138, 120)
_MAX_HEAT = next(
    heat
    for heat in range(99)
    if heat_scale.get_shutdown_target(heat) == heat_scale.IMPOSSIBLE_TARGET
)
_SLOT_ROWS = (
    (Location.LA, Location.LT, Location.RT, Location.RA),
    (Location.LL, Location.HD, Location.CT, Location.RL),
)
_WEAPON_COLUMNS = {"Loc": 340, "Heat": 446, "Dmg": 534, "Min": 612, "Range": 718}


class _Page:
    def __init__(self, height: int) -> None:
        self.image = Image.new("RGB", (WIDTH, height), FRAME)

    def draw_text(
        self,
        x: float,
        y: float,
        text: str,
        colour: Colour = TEXT,
        size: int = _FONT_SIZE,
        weight: FontWeight = "Medium",
        align: Align = "l",
    ) -> int:
        """Draw `text` and return its width in pixels."""
        get_text_sprite(text, size, colour, weight, align).paste_onto(self.image, (x, y))
        return measure_text(text, size, weight)

    def draw_strikethrough(self, left: int, right: int, y: int) -> None:
        self.image.paste(_DAMAGE_COLOUR, (left - 4, y - 1, right + 4, y + 3))

    def draw_wrapped_items(self, y: int, items: list[str], colour: Colour, indent: int = 0) -> int:
        """Draw `items` in the right-hand pane, wrapping as needed. Return the next line's y."""
        x = _PANE_LEFT + indent
        for n, item in enumerate(items, 1):
            if x + measure_text(item, _FONT_SIZE, "Medium") > _RIGHT:
                x, y = _PANE_LEFT + indent, y + _LINE_HEIGHT
            x += self.draw_text(x, y, item + ("," if n < len(items) else ""), colour) + 14
        return y + _LINE_HEIGHT


def render_record_sheet(mech: Mech, owner: str = "") -> Picture:
    # Overestimate the height. The image is cropped at the end.
    line_count = len(mech.design.weapons) + len(mech.design.ammo) + 28
    page = _Page(_HEADER_HEIGHT + armor_diagram.HEIGHT + _LINE_HEIGHT * line_count)
    _draw_header(page, mech, filter_printable(owner))
    armor_diagram.draw_armor(page.image, mech, _MARGIN, _HEADER_HEIGHT + 16)
    y = _draw_movement(page, mech, _HEADER_HEIGHT + 16)
    y = _draw_heat(page, mech, _draw_pilot(page, mech, y))
    y = max(_draw_weapons(page, mech, y), _HEADER_HEIGHT + armor_diagram.HEIGHT + 8)
    for locations in _SLOT_ROWS:
        y = _draw_slots(page, mech, locations, y)
    buffer = BytesIO()
    page.image.crop((0, 0, WIDTH, y + 8)).save(buffer, "PNG", compress_level=3)
    return Picture("record-sheet.png", buffer.getvalue(), content.describe_sheet(mech, owner))


def _draw_header(page: _Page, mech: Mech, owner: str) -> None:
    colors = SIDE_COLORS[mech.side]
    page.image.paste(PANEL, (0, 0, WIDTH, _HEADER_HEIGHT))
    page.image.paste(colors.bright, (0, _HEADER_HEIGHT - 4, WIDTH, _HEADER_HEIGHT))
    figure = tokens.TokenStyle(mech.side, tokens.get_weight_class(mech.design.tons))
    tokens.create_body_sprite(100, figure).paste_onto(page.image, (84, 72))
    tokens.create_tag_sprite(100, mech.tag, mech.side).paste_onto(page.image, (84, 72))
    page.draw_text(
        164,
        42,
        truncate_to_width(filter_printable(mech.design.name), 56, _RIGHT - 164, "Black"),
        TEXT,
        56,
        "Black",
    )
    right = _RIGHT
    for state in reversed(content.list_conditions(mech)):
        plate = symbols.create_label_sprite(state.upper(), 28, (176, 30, 36), WHITE)
        plate.paste_onto(page.image, (right + plate.left, 98))
        right -= plate.image.width + 8
    subtitle = " · ".join(filter(None, (content.format_subtitle(mech), owner)))
    page.draw_text(164, 98, truncate_to_width(subtitle, 34, right - 174, "Medium"), MUTED, 34)


def _draw_movement(page: _Page, mech: Mech, y: int) -> int:
    values = content.get_movement_points(mech) | {
        "sinks": (content.get_heat_dissipation(mech), mech.design.cooling)
    }
    cell_width = (_RIGHT - _PANE_LEFT + 10) // len(values)
    for n, (name, (current, designed)) in enumerate(values.items()):
        left = _PANE_LEFT + n * cell_width
        page.image.paste(PANEL, (left, y, left + cell_width - 10, y + 104))
        middle = left + cell_width // 2 - 5
        page.draw_text(middle, y + 24, name.upper(), MUTED, 28, "Bold", "m")
        text, colour = (
            (str(current), TEXT)
            if current == designed
            else (f"{current} of {designed}", _DAMAGE_COLOUR)
        )
        page.draw_text(
            middle, y + 70, text, colour, 52 if current == designed else 44, "Black", "m"
        )
    return y + 140


def _draw_pilot(page: _Page, mech: Mech, y: int) -> int:
    page.draw_text(_PANE_LEFT, y, "PILOT", MUTED, 30, "Bold")
    page.draw_text(_PANE_LEFT + 110, y, content.format_skills(mech))
    left = _RIGHT - 34 * FATAL_HITS
    page.draw_text(left - 10, y, "hits", MUTED, align="r")
    for n in range(FATAL_HITS):
        _create_pip_sprite(30, n >= mech.pilot_hits).paste_onto(page.image, (left + 34 * n + 19, y))
    return y + 54


def _draw_heat(page: _Page, mech: Mech, y: int) -> int:
    page.draw_text(_PANE_LEFT, y, "HEAT", MUTED, 30, "Bold")
    page.draw_text(_PANE_LEFT + 110, y, str(mech.heat), TEXT, 44, "Black")
    cell_width = (_RIGHT - _PANE_LEFT - 180) // _MAX_HEAT
    for point in range(1, _MAX_HEAT + 1):
        warm = mix_colours((255, 226, 130), FLAME, min(1, 2 * point / _MAX_HEAT))
        colour = mix_colours(warm, DANGER, max(0, 2 * point / _MAX_HEAT - 1))
        left = _RIGHT - cell_width * (_MAX_HEAT - point + 1)
        half = 18 if point % 5 == 0 else 12
        box = (left + 3, y - half, left + cell_width, y + half)
        page.image.paste(colour if point <= mech.heat else mix_colours(FRAME, DIVIDER, 0.7), box)
    effects = content.list_heat_effects(mech)
    return (
        page.draw_wrapped_items(
            y + 46, effects or ["no effects"], _DAMAGE_COLOUR if effects else MUTED, 110
        )
        + 14
    )


def _draw_weapons(page: _Page, mech: Mech, y: int) -> int:
    page.image.paste(PANEL, (_PANE_LEFT - 8, y - 22, _RIGHT, y + 22))
    page.draw_text(_PANE_LEFT, y, "WEAPONS", MUTED, 30, "Bold")
    for name, x in _WEAPON_COLUMNS.items():
        page.draw_text(_PANE_LEFT + x, y, name, MUTED, 28, "Bold", "m")
    y += 48
    for (weapon, location, works), count in content.count_weapon_rows(mech).items():
        colour = TEXT if works else MUTED
        page.draw_text(
            _PANE_LEFT,
            y,
            (f"{count}× " if count > 1 else "") + content.abbreviate_name(weapon.name),
            colour,
        )
        cells = (
            location,
            weapon.heat,
            content.format_damage(weapon),
            weapon.minimum or "–",
            "/".join(map(str, weapon.ranges)) if any(weapon.ranges) else "–",
        )
        for x, cell in zip(_WEAPON_COLUMNS.values(), cells, strict=True):
            page.draw_text(_PANE_LEFT + x, y, str(cell), colour, align="m")
        if not works:
            page.draw_strikethrough(_PANE_LEFT, _RIGHT - 8, y)
        y += _LINE_HEIGHT
    if not mech.design.weapons:
        y = page.draw_wrapped_items(y, ["none"], MUTED)
    if ammo := content.format_ammo_lines(mech):
        page.draw_text(_PANE_LEFT, y + 12, "AMMO", MUTED, 30, "Bold")
        y = page.draw_wrapped_items(y + 12, ammo, TEXT, 110)
    if systems := content.list_systems(mech):
        page.draw_text(_PANE_LEFT, y + 12, "BUILD", MUTED, 30, "Bold")
        y = page.draw_wrapped_items(y + 12, systems, TEXT, 110)
    return y


def _draw_slots(page: _Page, mech: Mech, locations: tuple[Location, ...], y: int) -> int:
    column_width = (WIDTH - 2 * _MARGIN + 12) // len(locations)
    columns = {location: content.list_slot_rows(mech, location) for location in locations}
    height = 56 + 38 * max(1, *map(len, columns.values()))
    for n, (location, rows) in enumerate(columns.items()):
        left, right = _MARGIN + n * column_width, _MARGIN + (n + 1) * column_width - 12
        page.image.paste(PANEL, (left, y, right, y + height))
        name = LOCATION_NAMES[location].upper()
        width = page.draw_text(left + 12, y + 26, name, SIDE_COLORS[mech.side].bright, 28, "Bold")
        if not mech.has_location(location):
            page.draw_strikethrough(left + 12, left + 12 + width, y + 26)
        for row_index, row in enumerate(rows):
            _draw_slot_row(page, row, left + 12, right - 10, y + 68 + 38 * row_index)
        if not rows:
            page.draw_text(left + 12, y + 68, "empty", MUTED)
    return y + height + 12


def _draw_slot_row(page: _Page, row: content.SlotRow, left: int, right: int, y: int) -> None:
    """Draw the name in `row`, and a box for each of its slots."""
    name = truncate_to_width(row.name, _FONT_SIZE, right - left - 28, "Medium")
    width = page.draw_text(
        left, y, name, TEXT if all(row.slots) and not row.lost else _DAMAGE_COLOUR
    )
    if row.lost:
        page.draw_strikethrough(left, left + width, y)
    step = min(28, (right - left - width - 8) // len(row.slots))
    for n, works in enumerate(reversed(row.slots)):
        _create_pip_sprite(step - 3, works).paste_onto(
            page.image, (right - step * n - step // 2, y)
        )


@SPRITE_CACHE
def _create_pip_sprite(size: int, is_intact: bool) -> Sprite:
    pen = Pen(size)
    box = make_symmetric([(0.36, -0.36), (0.36, 0.36)])
    if is_intact:
        pen.draw_polygon(box, PANEL, MUTED, 0.09)
    else:
        pen.draw_polygon(box, DANGER, DANGER, 0.14)
        pen.draw_cross((0, 0), 0.42, WHITE, 0.18)
    return pen.to_sprite()
