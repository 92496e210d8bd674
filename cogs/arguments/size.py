"""Command options for a match's `Size`, shared by /challenge and /practice."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from discord.app_commands import Choice, Range

from bot.client import Batchall
from bot.content.catalogue import LIBRARY_KEY_PREFIX
from cogs.arguments.autocomplete import filter_choices
from cogs.arguments.parsing import resolve_name
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.messages import MAX_OPTION_COUNT
from db.models import MatchOptions
from render.forces import format_size_line
from rules.errors import ParseError
from rules.notation import normalize_name
from scenarios.definition.sides import MAX_MECH_COUNT
from scenarios.files.sizing import MAX_BATTLE_VALUE, MIN_BATTLE_VALUE, RANDOM_MAP, ScenarioSize
from scenarios.missions.schema import MAX_TURN_COUNT
from scenarios.serialization.codec import parse_data, to_data

BattleValue = Range[int, MIN_BATTLE_VALUE, MAX_BATTLE_VALUE]
MechCount = Range[int, 1, MAX_MECH_COUNT]
TurnLimit = Range[int, 1, MAX_TURN_COUNT]

SIZE_DESCRIPTIONS = {
    "battle_value": "For each side, pilots included (Skirmish: 5000)",
    "mechs": "The most 'Mechs on each side (Skirmish: 4)",
    "turns": "The turn limit (Skirmish: 15)",
    "first_map": "A map to play on, or By lot",
    "second_map": "Another, to lie east of the first, or By lot",
    "turned": "Which maps to turn through half a circle",
}
_ROTATED_INDEXES_BY_CHOICE = {"map": (0,), "second map": (1,), "both": (0, 1)}
ROTATION_CHOICES = [Choice(name=name, value=name) for name in _ROTATED_INDEXES_BY_CHOICE]
_RANDOM_MAP_NAMES = {RANDOM_MAP: "By lot"}


def filter_map_choices(names: Mapping[str, str], query: str) -> list[Choice[str]]:
    """Return autocomplete choices for the maps in `names` that match `query`.

    A library map's key is its normalized name, which avoids normalizing thousands of names.
    """
    normalized_query = normalize_name(query)
    candidates = [
        (name, key)
        for key, name in names.items()
        if not key.startswith(LIBRARY_KEY_PREFIX)
        or normalized_query in key.removeprefix(LIBRARY_KEY_PREFIX)
    ]
    return filter_choices(candidates[: 10 * MAX_OPTION_COUNT], query)


async def complete_map_or_random(interaction: Interaction, query: str) -> list[Choice[str]]:
    names = await interaction.client.catalogue.list_all_maps(interaction.guild_id or 0)
    return filter_map_choices(_RANDOM_MAP_NAMES | names, query)


def resolve_map_key(text: str, names: Mapping[str, str]) -> str:
    """Return the key in `names` of the map that `text` identifies.

    The "16x17 " prefix of MegaMek's map names is optional.
    """
    if text in names:
        return text
    keys_by_name = {name: key for key, name in names.items()}
    exact_matches = [name for name in keys_by_name if normalize_name(name) == normalize_name(text)]
    aliases_by_name = {
        name: [keys_by_name[name], name.removeprefix("16x17 ")]
        for name in exact_matches or keys_by_name
    }
    return keys_by_name[resolve_name(text, aliases_by_name, "map")]


async def serialize_size(
    context: InteractionContext,
    battle_value: int | None,
    mechs: int | None,
    turns: int | None,
    maps: tuple[str | None, str | None],
    turned: str | None,
) -> dict[str, Any] | None:
    """Return the serialized `Size`, or None if no option was given."""
    if maps[1] and not maps[0]:
        raise ParseError("Give `map` too. `second_map` lies east of it.")
    names = (
        await context.bot.catalogue.list_all_maps(context.interaction.guild_id or 0)
        if maps[0]
        else {}
    )
    keys = tuple(resolve_map_key(text, _RANDOM_MAP_NAMES | names) for text in maps if text)
    size = ScenarioSize(
        battle_value, mechs, turns, keys, _ROTATED_INDEXES_BY_CHOICE.get(turned or "", ())
    )
    return None if size == ScenarioSize() else dict(to_data(size))


async def format_match_size(bot: Batchall, guild_id: int, options: MatchOptions) -> str:
    """Return the size settings that `options` overrides.

    The scenario's Battle Value is included too, if it is equal for both sides.
    """
    size = parse_data(ScenarioSize, options.size or {})
    sides = (await bot.catalogue.load_config(guild_id, options.scenario)).scenario.sides
    if not size.battle_value and sides[0].force.battle_value == sides[1].force.battle_value:
        size = replace(size, battle_value=sides[0].force.battle_value)
    names = await bot.catalogue.list_all_maps(guild_id) if size.maps else {}
    names[RANDOM_MAP] = "a map drawn by lot"
    return format_size_line(size, [names.get(key, "a map that has gone") for key in size.maps])
