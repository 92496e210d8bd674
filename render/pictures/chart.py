"""A line chart of rates from 0 to 100%, each with its interval."""

from dataclasses import dataclass
from io import BytesIO

from font_roboto import font_files  # type: ignore[import-untyped]
from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 960, 600
LEFT, RIGHT, TOP, BOTTOM = 76, 930, 132, 526
INSET = 36  # between the axis and the first point
# Pillow draws lines with hard edges, so the chart is drawn larger and then reduced.
SCALE = 3
INK, MUTED, GRID = "#1f2328", "#59636e", "#dfe3e8"
COLOURS = ("#0b62a4", "#d1600a", "#3b8132")  # distinguishable with any colour vision


@dataclass(frozen=True, slots=True)
class DataPoint:
    x: int
    rate: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Line:
    label: str
    points: tuple[DataPoint, ...]


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    subtitle: str
    x_label: str
    lines: tuple[Line, ...]


class _ChartPainter:
    def __init__(self) -> None:
        self.image = Image.new("RGB", (WIDTH * SCALE, HEIGHT * SCALE), "white")
        self._draw = ImageDraw.Draw(self.image)

    def draw_text(self, x: float, y: float, text: str, size: int, colour: str, anchor: str) -> None:
        """Draw `text`, reducing the font size if it would exceed the chart's width."""
        font = ImageFont.truetype(font_files["Roboto"], size * SCALE)
        shrink_ratio = min(1, (RIGHT - LEFT) * SCALE / max(1, font.getlength(text)))
        font = font.font_variant(size=font.size * shrink_ratio)
        self._draw.text((x * SCALE, y * SCALE), text, colour, font, anchor)

    def draw_line(self, points: list[tuple[float, float]], colour: str, width: float) -> None:
        scaled = [(x * SCALE, y * SCALE) for x, y in points]
        self._draw.line(scaled, colour, round(width * SCALE), joint="curve")

    def draw_marker(self, x: float, y: float, colour: str, hollow: bool) -> None:
        fill = "white" if hollow else colour
        self._draw.circle((x * SCALE, y * SCALE), 6 * SCALE, fill, colour, 2 * SCALE)


def _convert_rate_to_y(rate: float) -> float:
    return BOTTOM - rate * (BOTTOM - TOP)


def draw_chart(chart: Chart) -> bytes:
    """Return `chart` as PNG data."""
    pen = _ChartPainter()
    pen.draw_text(LEFT, 32, chart.title, 24, INK, "lm")
    pen.draw_text(LEFT, 62, chart.subtitle, 15, MUTED, "lm")
    xs = sorted({point.x for line in chart.lines for point in line.points})
    span, plot_width = xs[-1] - xs[0], RIGHT - LEFT - 2 * INSET
    pixel_by_x = {x: LEFT + INSET + plot_width * ((x - xs[0]) / span if span else 0.5) for x in xs}
    _draw_axes(pen, pixel_by_x, chart.x_label)
    for index, line in enumerate(chart.lines):
        colour, hollow = COLOURS[index % len(COLOURS)], index > 0
        # Offset each line so that the intervals do not overlap.
        offset_x = 10 * index - 5 * (len(chart.lines) - 1)
        pen.draw_line(
            [
                (pixel_by_x[point.x] + offset_x, _convert_rate_to_y(point.rate))
                for point in line.points
            ],
            colour,
            2.5,
        )
        for point in line.points:
            x = pixel_by_x[point.x] + offset_x
            pen.draw_line(
                [(x, _convert_rate_to_y(point.low)), (x, _convert_rate_to_y(point.high))],
                colour,
                1.3,
            )
            for end in (point.low, point.high):
                pen.draw_line(
                    [(x - 4, _convert_rate_to_y(end)), (x + 4, _convert_rate_to_y(end))],
                    colour,
                    1.3,
                )
            pen.draw_marker(x, _convert_rate_to_y(point.rate), colour, hollow)
        y = 88 + 21 * index
        pen.draw_line([(LEFT, y), (LEFT + 32, y)], colour, 2.5)
        pen.draw_marker(LEFT + 16, y, colour, hollow)
        pen.draw_text(LEFT + 42, y, line.label, 15, INK, "lm")
    buffer = BytesIO()
    pen.image.reduce(SCALE).save(buffer, "PNG")
    return buffer.getvalue()


def _draw_axes(pen: _ChartPainter, pixel_by_x: dict[int, float], label: str) -> None:
    for rate in (0, 0.25, 0.5, 0.75, 1):
        pen.draw_line(
            [(LEFT, _convert_rate_to_y(rate)), (RIGHT, _convert_rate_to_y(rate))],
            MUTED if rate == 0.5 else GRID,
            1,
        )
        pen.draw_text(LEFT - 10, _convert_rate_to_y(rate), f"{rate:.0%}", 15, MUTED, "rm")
    last_label_x = 0.0
    for value, x in pixel_by_x.items():
        if x - last_label_x >= 44:
            pen.draw_text(x, BOTTOM + 22, str(value), 15, MUTED, "mm")
            last_label_x = x
    pen.draw_text((LEFT + RIGHT) / 2, BOTTOM + 50, label, 16, INK, "mm")
