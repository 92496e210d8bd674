"""A whole match as an animation: its moves, fire and losses in order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from math import sqrt
from typing import Literal

from PIL import Image, ImageChops
from PIL.GifImagePlugin import getdata, getheader

from render.map_overlay import Picture
from render.pictures import missions, pieces, symbols, terrain
from render.pictures.canvas import Canvas
from render.pictures.drawing.palette import ENEMY_CONTROL, FRAME, SIDE_COLORS, TEXT
from render.pictures.drawing.sprite import paint_stamps
from render.pictures.drawing.typography import (
    create_text_sprite,
    filter_printable,
    truncate_to_width,
)
from render.pictures.frame import format_heading
from render.pictures.grid import Grid
from render.pictures.painting import create_painted_image
from render.pictures.scenes import Scene, iter_scenes
from rules.events import Event
from rules.hexes import Hex
from scenarios.model.view import View

Format = Literal["gif", "webp"]

WIDTH, MAX_HEIGHT, CAPTION_HEIGHT, FONT_SIZE = 800, 800, 52, 34
MAX_HEX_SIZE = 72
MAX_FILE_BYTES, MAX_FRAME_COUNT = 8_000_000, 120
_PALETTE_SIZE = 160
_TRANSPARENT_INDEX = 255  # outside the palette
_FRAMES_PER_PART = 6
_GIF_TRAILER = b";"


@dataclass(frozen=True)
class Animation:
    """The scenes of a replay. A GIF is rendered in parts, to keep few frames in memory."""

    scenes: Sequence[Scene]
    alt_text: str

    @classmethod
    def from_events(cls, final_view: View, events: Sequence[Event]) -> Animation:
        """Create an animation from `events`, which must exclude undone events.

        A long match gets fewer frames for each move.
        """
        for move_frame_count in (3, 2, 1):
            scenes = list(iter_scenes(final_view, events, move_frame_count))
            if len(scenes) <= MAX_FRAME_COUNT:
                break
        return cls(
            scenes,
            f"A replay of {final_view.scenario.name}, turn by turn. {format_heading(final_view)}.",
        )

    def halve_scenes(self) -> Animation:
        """Return a copy with every second scene, always including the last."""
        return replace(self, scenes=self.scenes[::-2][::-1])

    def list_part_jobs(self, image_format: Format = "gif") -> list[Callable[[], bytes]]:
        """Return the jobs that each encode one part of the file, in order."""
        scenes = self.scenes
        palette_scene = max(scenes, key=lambda scene: len(scene.view.state.lines_of_fire))
        frame_context = _FrameContext(_create_grid(scenes), scenes[-1].view, palette_scene)
        if image_format == "webp":
            return [partial(_encode_webp, frame_context, scenes)]
        return [
            partial(
                _encode_gif_part,
                frame_context,
                scenes[n - 1] if n else None,
                scenes[n : n + _FRAMES_PER_PART],
            )
            for n in range(0, len(scenes), _FRAMES_PER_PART)
        ]

    def assemble_picture(
        self, parts: Iterable[bytes], image_format: Format = "gif"
    ) -> Picture | None:
        """Join `parts` into a picture. Return None if it exceeds `MAX_FILE_BYTES`."""
        data = b"".join(parts) + (_GIF_TRAILER if image_format == "gif" else b"")
        return (
            Picture(f"replay.{image_format}", data, self.alt_text)
            if len(data) <= MAX_FILE_BYTES
            else None
        )


def render_replay(
    final_view: View, events: Sequence[Event], image_format: Format = "gif"
) -> Picture:
    animation = Animation.from_events(final_view, events)
    while not (
        picture := animation.assemble_picture(
            (job() for job in animation.list_part_jobs(image_format)), image_format
        )
    ):
        animation = animation.halve_scenes()
    return picture


@dataclass(frozen=True)
class _FrameContext:
    """Data that all frames share."""

    grid: Grid
    final_view: View
    palette_scene: Scene  # the scene with the most lines of fire


def _encode_webp(frame_context: _FrameContext, scenes: Sequence[Scene]) -> bytes:
    frames, buffer = _iter_frames(frame_context, scenes), BytesIO()
    durations = [scene.milliseconds for scene in scenes]
    next(frames).save(
        buffer, "webp", save_all=True, append_images=frames, duration=durations, loop=0
    )
    return buffer.getvalue()


def _encode_gif_part(
    frame_context: _FrameContext, previous_scene: Scene | None, scenes: Sequence[Scene]
) -> bytes:
    """Encode `scenes` as GIF frames, each a delta from the previous one.

    Pillow's `save` would hold every frame of the match in memory, which is up to 90 MB.
    """
    frames = _iter_frames(frame_context, [previous_scene, *scenes] if previous_scene else scenes)
    previous_frame, data = next(frames) if previous_scene else None, []
    for scene, frame in zip(scenes, frames, strict=True):
        if previous_frame is None:
            data += _encode_gif_header(frame)
        changes = _compute_frame_delta(previous_frame, frame) if previous_frame else frame
        data += getdata(changes, duration=scene.milliseconds, transparency=_TRANSPARENT_INDEX)
        previous_frame = frame
    return b"".join(data)


def _encode_gif_header(frame: Image.Image) -> list[bytes]:
    padded = frame.copy()
    padded.putpalette(bytes(frame.getpalette() or ()).ljust(3 * (_TRANSPARENT_INDEX + 1), b"\0"))
    return getheader(padded, info={"loop": 0})[0]


def _compute_frame_delta(previous_frame: Image.Image, frame: Image.Image) -> Image.Image:
    difference = ImageChops.subtract_modulo(frame, previous_frame)
    is_same = difference.point([255] + [0] * 255, "1")
    changes = frame.copy()
    changes.paste(_TRANSPARENT_INDEX, mask=is_same)
    return changes


def _create_grid(scenes: Sequence[Scene]) -> Grid:
    """Return a grid cropped to the hexes that 'Mechs occupy in `scenes`, to maximize hex size."""
    board = scenes[-1].view.board
    hexes = {mech.hex for scene in scenes for mech in scene.view.state.mechs if mech.hex in board}
    hexes = hexes or {Hex(1, 1), Hex(board.width, board.height)}
    column_count, row_count = (max(axis) - min(axis) + 2.5 for axis in zip(*hexes, strict=True))
    size = max(
        2,
        2
        * int(min(MAX_HEX_SIZE, WIDTH / (column_count * sqrt(3) / 2), MAX_HEIGHT / row_count) / 2),
    )
    left, top, right, bottom = Grid(size).get_bounds(hexes)
    height = max(bottom - top + size, WIDTH // 3)
    x, y = (WIDTH - left - right) // 2, CAPTION_HEIGHT + (height - top - bottom) // 2
    return Grid(size, x, y, (0, CAPTION_HEIGHT, WIDTH, CAPTION_HEIGHT + height), 0.6)


def _iter_frames(frame_context: _FrameContext, scenes: Sequence[Scene]) -> Iterator[Image.Image]:
    grid, final_view = frame_context.grid, frame_context.final_view
    canvas = Canvas(grid)
    terrain.draw_ground(canvas, final_view.board)
    missions.draw_regions(canvas, final_view)
    background = create_painted_image((WIDTH, grid.box[3] + CAPTION_HEIGHT), canvas.stamps)
    # A shared palette prevents flicker and lets each frame store only changed pixels.
    sample = _render_frame(background, grid, frame_context.palette_scene)
    for index, colour in enumerate((ENEMY_CONTROL, *SIDE_COLORS[0], *SIDE_COLORS[1])):
        sample.paste(colour, (40 * index, 0, 40 * index + 40, 40))
    palette = sample.quantize(_PALETTE_SIZE, Image.Quantize.FASTOCTREE)
    for scene in scenes:
        yield _render_frame(background, grid, scene).quantize(
            palette=palette, dither=Image.Dither.NONE
        )


def _render_frame(background: Image.Image, grid: Grid, scene: Scene) -> Image.Image:
    canvas, view, bottom = Canvas(grid), scene.view, grid.box[3]
    for hex in pieces.get_smoke_drifts(view):
        canvas.put_sprite(symbols.create_smoke_sprite(grid.size), hex)
    pieces.draw_debris(canvas, view)
    for mech in filter(pieces.has_enemy_control_symbol, view.battlefield.survivors):
        canvas.put_sprite(symbols.create_enemy_control_sprite(max(grid.size, 44)), mech.hex)
    if not view.state.lines_of_fire:
        pieces.draw_last_moves(canvas, view)
    impacts = pieces.draw_fire(canvas, view)
    pieces.draw_mechs(canvas, view)
    pieces.draw_badges(canvas, view)
    for point in impacts:
        canvas.add_stamp(symbols.create_impact_sprite(max(grid.size, 44)), point)
    for top, caption in ((0, format_heading(view)), (bottom, filter_printable(scene.caption))):
        canvas.fill_box(FRAME, (0, top, WIDTH, top + CAPTION_HEIGHT))
        if caption:
            line = create_text_sprite(
                truncate_to_width(caption, FONT_SIZE, WIDTH - 28), FONT_SIZE, TEXT, "Bold", "l"
            )
            canvas.add_stamp(line, (14, top + CAPTION_HEIGHT // 2))
    image = background.copy()
    paint_stamps(image, canvas.stamps)
    return image
