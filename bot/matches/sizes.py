"""Match configuration for a chosen `Size`, with named or randomly drawn maps."""

import asyncio
from random import Random

from bot.content.catalogue import Catalogue
from bot.library.reading import STANDARD_SHEET_SIZE
from readmodels.escaping import escape_markdown_line
from rules.board import Sheet
from rules.errors import InvalidDataError, UserError
from scenarios.definition.match_config import MatchConfig
from scenarios.files.sizing import RANDOM_MAP, ScenarioSize, resize_scenario

MAX_DRAW_ATTEMPTS = 5


async def build_sized_config(
    catalogue: Catalogue, guild_id: int, config: MatchConfig, size: ScenarioSize, rng: Random
) -> MatchConfig:
    """Return `config` adapted to `size`, or raise `UserError` if it is unplayable.

    Random maps are drawn up to `MAX_DRAW_ATTEMPTS` times.
    """
    for _ in range(MAX_DRAW_ATTEMPTS if RANDOM_MAP in size.maps else 1):
        sheets = await _load_sheets(catalogue, guild_id, size, rng)
        try:
            return await asyncio.to_thread(resize_scenario, config, size, sheets)
        except InvalidDataError as error:
            last_error = error
    raise UserError(f"It cannot be played like that. {escape_markdown_line(str(last_error))}")


async def _load_sheets(
    catalogue: Catalogue, guild_id: int, size: ScenarioSize, rng: Random
) -> list[Sheet]:
    keys = await catalogue.list_random_map_keys(guild_id) if RANDOM_MAP in size.maps else []
    candidate_keys = (key for key in rng.sample(keys, len(keys)) if key not in size.maps)

    async def draw_random_sheet() -> Sheet:
        for key in candidate_keys:
            sheet = await catalogue.load_sheet(guild_id, key)
            if (sheet.width, sheet.height) == STANDARD_SHEET_SIZE and not sheet.stand_ins:
                return sheet
        raise UserError("There are too few maps of 16 by 17 hexes to draw one by lot.")

    return [
        await (draw_random_sheet() if key == RANDOM_MAP else catalogue.load_sheet(guild_id, key))
        for key in size.maps
    ]
