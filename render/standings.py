"""Format tournament standings as text and as CSV."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from io import StringIO

from readmodels.escaping import escape_markdown_line
from render.text import format_count

LEGEND = "Points · won-drawn-lost · opponents' points, which break a tie. Then head to head does."
AVERAGED_LEGEND = LEGEND.replace("opponents' points", "opponents' average points")


@dataclass(frozen=True, slots=True)
class Standing:
    rank: int
    entrant: int
    name: str
    points: float
    opponents_points: float
    wins: int
    draws: int
    losses: int
    byes: int
    withdrawn: bool
    opponents_average: float | None = None  # set if it replaces the sum as the tie-break


def format_half_points(points: float) -> str:
    """Return `points` with any half point written as ½.

    >>> format_half_points(0), format_half_points(0.5), format_half_points(2.5)
    ('0', '½', '2½')
    """
    return f"{int(points) or ''}½" if points % 1 else str(int(points))


def format_standing_line(standing: Standing) -> str:
    # The rank is in backticks, or Discord would renumber tied ranks as a Markdown list.
    record = f"{standing.wins}-{standing.draws}-{standing.losses}"
    if standing.byes:
        record += f", {format_count(standing.byes, 'bye')}"
    name = (
        f"{escape_markdown_line(standing.name)} (withdrawn)"
        if standing.withdrawn
        else escape_markdown_line(standing.name)
    )
    average = standing.opponents_average
    tie_break = (
        format_half_points(standing.opponents_points) if average is None else f"{average:.2f}"
    )
    return (
        f"`{standing.rank}` {name}: **{format_half_points(standing.points)}** · {record} · "
        f"{tie_break}"
    )


def _escape_csv_formula(name: str) -> str:
    """Insert apostrophes in `name` so that a spreadsheet does not evaluate it as a formula.

    This also covers spreadsheets that split cells at a semicolon.
    """
    return re.sub(r"""(^|[;,\t\r\n])(?=[\s"]*[-=+@＝＋－＠])""", r"\1'", name)


def export_standings_csv(standings: Sequence[Standing]) -> bytes:
    """Return `standings` as UTF-8 CSV, with the byte order mark that Excel needs for accents."""
    buffer = StringIO()
    writer = csv.writer(buffer)
    columns = ["place", "name", "points", "opponents_points", "wins", "draws", "losses", "byes"]
    has_averages = any(row.opponents_average is not None for row in standings)
    writer.writerow([*columns, "status", *(["opponents_average"] if has_averages else [])])
    for row in standings:
        points = (f"{row.points:g}", f"{row.opponents_points:g}")
        record = (row.wins, row.draws, row.losses, row.byes)
        status = "withdrawn" if row.withdrawn else "in"
        average = [f"{row.opponents_average:g}"] if has_averages else []
        writer.writerow(
            [row.rank, _escape_csv_formula(row.name), *points, *record, status, *average]
        )
    return buffer.getvalue().encode("utf-8-sig")
