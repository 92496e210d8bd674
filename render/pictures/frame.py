"""The frame around a map: header, rulers and legend."""

from math import ceil

from render.pictures.canvas import Canvas
from render.pictures.drawing.cache import SPRITE_CACHE
from render.pictures.drawing.palette import DIVIDER, FRAME, MUTED, PANEL, SIDE_COLORS, TEXT, Colour
from render.pictures.drawing.sprite import Point, Sprite, merge_sprites
from render.pictures.drawing.typography import (
    FontWeight,
    create_text_sprite,
    filter_printable,
    get_text_sprite,
    measure_text,
    truncate_to_width,
)
from rules.board import Board
from rules.hexes import Hex
from scenarios.definition.sides import capitalize_first
from scenarios.missions import victory
from scenarios.model.state import Phase
from scenarios.model.view import View

HEADER_HEIGHT = 72
RULER_HEIGHT = 40
TOP_MARGIN = HEADER_HEIGHT + RULER_HEIGHT
SIDE_MARGIN = 46
LEGEND_ROW_HEIGHT = 48
_MARGIN = 20
_ICON_WIDTH = 58
_LEGEND_FONT_SIZE = 31


def format_heading(view: View) -> str:
    state = view.state
    turn_text = f"Turn {state.turn}" if state.turn else view.scenario.name
    status_text = "match over" if state.phase is Phase.OVER else state.phase.value
    if (result := state.result) and result.winner in (
        seats := result.team_by_side or state.team_by_side
    ):
        status_text = view.scenario.sides[seats.index(result.winner)].format_with_verb("win")
    return filter_printable(
        turn_text
        if state.phase is Phase.READY
        else f"{turn_text} · {capitalize_first(status_text)}"
    )


def draw_header(canvas: Canvas, view: View) -> None:
    scaled = canvas.grid.scale_pixels
    canvas.fill_box(FRAME, (0, 0, canvas.width, scaled(HEADER_HEIGHT)))
    margin, middle, title_size = scaled(_MARGIN), scaled(HEADER_HEIGHT / 2), scaled(46)
    available_width = canvas.width - 2 * margin
    title = truncate_to_width(format_heading(view), title_size, available_width, "Black")
    _draw_text_line(canvas, title, (margin, middle), title_size, TEXT, "Black")
    available_width -= measure_text(title, title_size, "Black") + 2 * margin
    if progress := filter_printable("  ·  ".join(victory.format_progress(view))):
        sizes = [scaled(size) for size in (40, 36, 32)]
        size = next(
            (size for size in sizes if measure_text(progress, size) <= available_width), sizes[-1]
        )
        progress = truncate_to_width(progress, size, available_width)
        start = canvas.width - margin - measure_text(progress, size, "Bold")
        _draw_text_line(canvas, progress, (start, middle), size, SIDE_COLORS[0].bright, "Bold")


def _draw_text_line(
    canvas: Canvas, line: str, point: Point, size: int, colour: Colour, weight: FontWeight
) -> None:
    """Draw `line` one word at a time, since words repeat and cache well, unlike whole lines."""
    x, y = point
    for word in line.split():
        canvas.add_stamp(get_text_sprite(word, size, colour, weight, "l"), (x, y))
        x += measure_text(f"{word} ", size, weight)


def draw_rulers(canvas: Canvas, board: Board) -> None:
    """Draw column and row numbers in a large font, for when hex labels are too small to read."""
    grid = canvas.grid
    left, top, right, bottom = grid.box
    canvas.fill_box(PANEL, (0, grid.scale_pixels(HEADER_HEIGHT), canvas.width, top))
    canvas.fill_box(PANEL, (0, top, left, bottom))
    canvas.fill_box(PANEL, (right, top, canvas.width, bottom))
    columns = [n for n in range(1, board.width + 1) if left < grid.get_centre(Hex(n, 1))[0] < right]
    first_row = min(max(1, 2 + (top - grid.y) // grid.size), board.height)
    _draw_columns(canvas, board, [Hex(column, first_row) for column in columns])
    _draw_rows(canvas, board, columns[0], left // 2)
    _draw_rows(canvas, board, columns[-1], right + left // 2)


def _draw_columns(canvas: Canvas, board: Board, hexes: list[Hex]) -> None:
    """Draw column numbers, which restart on each sheet, with the sheet letter where it fits."""
    grid = canvas.grid
    top, bottom, pitch = grid.scale_pixels(HEADER_HEIGHT), grid.box[1], grid.pitch / grid.scale
    label_interval = ceil(44 / pitch)
    for hex in hexes:
        part, x = board.find_part(hex), grid.get_centre(hex)[0]
        assert part
        name, column_index = board.format_hex(hex)[:-2], hex.column - part.west - 1
        if hex != hexes[0] and not column_index:
            seam = x - grid.pitch // 2 - grid.scale_pixels(4)
            canvas.fill_box(
                TEXT, (seam - 2, top if label_interval == 1 else bottom - 8, seam + 1, bottom)
            )
        if column_index % label_interval or (
            column_index and column_index + label_interval > part.width
        ):
            continue
        if column_index % (2 * label_interval) == 0 or pitch >= 68:
            label_sprite = get_text_sprite(name, grid.scale_pixels(28), TEXT)
        else:
            label_sprite = get_text_sprite(
                name[-2:], grid.scale_pixels(28 if pitch > 48 else 24), MUTED
            )
        canvas.add_stamp(label_sprite, (x, (top + bottom) // 2))


def _draw_rows(canvas: Canvas, board: Board, column: int, x: int) -> None:
    grid = canvas.grid
    _, top, _, bottom = grid.box
    label_interval, padding = ceil(32 * grid.scale / grid.size), grid.scale_pixels(12)
    for row in range(1, board.height + 1):
        if top + padding < (y := grid.get_centre(hex := Hex(column, row))[1]) < bottom - padding:
            part = board.find_part(hex)
            assert part
            row_index = row - part.north - 1
            if part.north and not row_index:
                # The top ruler shows only the letters of the first row of sheets.
                canvas.add_stamp(
                    get_text_sprite(part.letter, grid.scale_pixels(34), SIDE_COLORS[0].bright),
                    (x, y),
                )
                seam, half = y - max(grid.size // 2, grid.scale_pixels(18)), grid.box[0] // 2
                canvas.fill_box(TEXT, (x - half, seam, x + half, seam + 3))
            elif row_index % label_interval == 0 and (
                not row_index or row_index + label_interval <= part.height
            ):
                canvas.add_stamp(
                    get_text_sprite(board.format_hex(hex)[-2:], grid.scale_pixels(30), TEXT), (x, y)
                )


def _lay_out_legend(canvas: Canvas) -> list[tuple[Sprite, int, int]]:
    """Return each legend entry's sprite, left edge and row index."""
    margin = canvas.grid.scale_pixels(_MARGIN)
    entries, x, row = [], margin, 0
    for label, icon in canvas.legend.items():
        entry = _create_legend_entry(label, icon, canvas.grid.scale)
        entry_width = entry.left + entry.width
        if x + entry_width > canvas.width - margin // 2:
            x, row = margin, row + 1
        entries.append((entry, x, row))
        x += entry_width + canvas.grid.scale_pixels(18)
    return entries


@SPRITE_CACHE
def _create_legend_entry(label: str, icon: tuple[Sprite, ...], scale: float) -> Sprite:
    merged_icon = merge_sprites(*icon).shift_by(_ICON_WIDTH // 2 - 5, 0)
    image = merged_icon.image.resize(
        (round(merged_icon.width * scale), round(merged_icon.height * scale))
    )
    text_sprite = create_text_sprite(
        filter_printable(label), round(_LEGEND_FONT_SIZE * scale), TEXT, "Medium", "l"
    )
    scaled_icon = Sprite(image, round(merged_icon.left * scale), round(merged_icon.top * scale))
    return merge_sprites(scaled_icon, text_sprite.shift_by(_ICON_WIDTH * scale, 0))


def draw_legend(canvas: Canvas) -> int:
    """Draw the legend and return the image height, which depends on the number of entries."""
    grid, entries = canvas.grid, _lay_out_legend(canvas)
    top, row_count = grid.box[3], entries[-1][2] + 1 if entries else 0
    height = top + grid.scale_pixels(14 + LEGEND_ROW_HEIGHT * row_count)
    canvas.fill_box(FRAME, (0, top, canvas.width, height))
    canvas.fill_box(DIVIDER, (0, top, canvas.width, top + 2))
    for entry, x, row in entries:
        canvas.add_stamp(entry, (x, top + grid.scale_pixels(8 + LEGEND_ROW_HEIGHT * (row + 0.5))))
    return height
