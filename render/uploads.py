"""Format a guild's uploaded maps and scenarios."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from readmodels.escaping import escape_markdown_line
from rules.board import RUBBLE, Board, Paving, Sheet, Terrain
from rules.files.board import format_hex_counts
from rules.formatting import format_list
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.state import PublicState
from scenarios.model.view import View


def create_empty_map_view(sheet: Sheet) -> View:
    """Return a view of `sheet` with no 'Mechs, for drawing.

    It uses the duel scenario, renamed to `sheet.name`.
    """
    config = load_built_in_scenarios()["duel"]
    scenario = config.scenario.model_copy(update={"name": sheet.name})
    return View(replace(config, scenario=scenario, board=Board((("A", sheet),))), PublicState(""))


def format_map_line(sheet: Sheet) -> str:
    tiles = [tile for row in sheet.rows for tile in row]
    counts = Counter(tile.name for tile in tiles)
    terrain = [f"{counts[name]} {name}" for name in (*Terrain, RUBBLE, *Paving) if counts[name]]
    min_level, max_level = min(tile.level for tile in tiles), max(tile.level for tile in tiles)
    levels = "level ground" if min_level == max_level else f"levels {min_level} to {max_level}"
    return (
        f"**{sheet.name}**: {sheet.width} by {sheet.height} hexes, {levels}; "
        f"{format_list(terrain)}."
    )


def format_fallback_terrain_line(
    unsupported_counts: Mapping[str, int], fallback_terrain: str
) -> str:
    return (
        f"Played as {fallback_terrain}: "
        f"{escape_markdown_line(format_hex_counts(unsupported_counts))}."
    )


def format_catalogue(names: Mapping[str, str], uploaded: Mapping[str, str], noun: str) -> list[str]:
    built_in = [name for key, name in names.items() if key not in uploaded]
    uploaded_lines = [f"- {escape_markdown_line(name)}" for name in uploaded.values()]
    scenarios = load_built_in_scenarios()
    summaries = [
        f"- **{name}**: {scenarios[key].scenario.summary}"
        for key, name in names.items()
        if noun == "scenario" and key in scenarios
    ]
    return [
        f"### {noun.capitalize()}s",
        *(["Built in:", *summaries] if summaries else [f"Built in: {', '.join(built_in)}."]),
        f"Uploaded here:{'' if uploaded_lines else ' none.'}",
        *uploaded_lines,
    ]
