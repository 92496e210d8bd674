"""Command options for `MatchOptions`, shared by /challenge, /practice and /round."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

from discord import app_commands
from discord.app_commands import Range

from cogs.arguments.level import LEVEL_CHOICES, LEVEL_DESCRIPTIONS, serialize_rules_level
from cogs.arguments.shared import create_enum_choices
from cogs.arguments.size import (
    ROTATION_CHOICES,
    SIZE_DESCRIPTIONS,
    complete_map_or_random,
    serialize_size,
)
from cogs.interactions.context import InteractionContext
from db.models import MatchOptions
from render.match_text import format_time_limit
from rules.equipment.levels import RulesLevel
from scenarios.definition.match_config import AttackOrder
from scenarios.definition.scenario import MoveOrder
from scenarios.model.time_limits import TimeoutPolicy
from scenarios.serialization.codec import parse_data
from scenarios.teams.seating import MAX_TEAM_SIZE

Hours = Range[int, 1, 336]
MissCount = Range[int, 1, 10]
TeamSize = Range[int, 1, MAX_TEAM_SIZE]


@dataclass(frozen=True, slots=True)
class _CommandOption:
    field_name: str  # the field of `MatchOptions` that it sets
    description: str
    choices: type[Enum] | None = None


_OPTIONS = {
    "attacks": _CommandOption(
        "attack_order",
        "Sealed (the default): both declare in secret. Book: one 'Mech at a time, openly",
        AttackOrder,
    ),
    "hours": _CommandOption("hours", "The time limit for each decision (default 24)"),
    "when_late": _CommandOption(
        "when_late", "What happens when time runs out (default: remind)", TimeoutPolicy
    ),
    "misses": _CommandOption(
        "misses_allowed", "With forfeit: how many misses lose the match (default 3)"
    ),
    "advice": _CommandOption("advice", "Whether the move panel suggests moves (default: it does)"),
    "movement": _CommandOption(
        "movement",
        "Sealed: all plot at once, which is far quicker. Book: one 'Mech at a time",
        MoveOrder,
    ),
    "team_size": _CommandOption(
        "team_size", "How many players a side may have, up to four (default 1)"
    ),
}
OPTIONS_LINE_COLUMNS = {
    "attack_order",
    "hours",
    "when_late",
    "misses_allowed",
    "advice",
    "movement",
    "level",
}


def configure_match_options[Callback: Callable[..., Any]](callback: Callback) -> Callback:
    """Add descriptions, choices and autocomplete to the match options of `callback`.

    discord.py takes a command's options from its signature, so `callback` lists those it offers as
    parameters, and gets their values from `parse_option_overrides`.
    """
    parameters = inspect.signature(callback).parameters

    def select_offered[Value](values: Mapping[str, Value]) -> dict[str, Value]:
        return {name: value for name, value in values.items() if name in parameters}

    descriptions = {name: option.description for name, option in _OPTIONS.items()}
    choices = {
        name: create_enum_choices(option.choices)
        for name, option in _OPTIONS.items()
        if option.choices
    }
    completers = dict.fromkeys(("first_map", "second_map"), complete_map_or_random)
    app_commands.describe(**select_offered(descriptions | LEVEL_DESCRIPTIONS | SIZE_DESCRIPTIONS))(
        callback
    )
    app_commands.choices(**select_offered(choices | LEVEL_CHOICES | {"turned": ROTATION_CHOICES}))(
        callback
    )
    app_commands.autocomplete(**select_offered(completers))(callback)
    app_commands.rename(**select_offered({"first_map": "map"}))(callback)
    return callback


async def parse_option_overrides(context: InteractionContext) -> dict[str, Any]:
    """Return the command's match options by `MatchOptions` field name, with None if omitted.

    Raise `ParseError` or `AmbiguousInputError` if a map option is invalid.
    """
    values = context.interaction.namespace
    maps = (values.map, values.second_map)
    return {option.field_name: getattr(values, name) for name, option in _OPTIONS.items()} | {
        "level": serialize_rules_level(values.rules, values.year, values.tech_base),
        "size": await serialize_size(
            context, values.battle_value, values.mechs, values.turns, maps, values.turned
        ),
    }


def format_options_line(options: MatchOptions, default_movement: MoveOrder | None = None) -> str:
    """Return a summary of `options`, with `default_movement` if they set none."""
    clock = format_time_limit(
        options.hours, TimeoutPolicy(options.when_late), options.misses_allowed
    )
    move_order = options.movement or default_movement
    movement = f"Movement: {move_order}. " if move_order else ""
    level = f"{parse_data(RulesLevel, options.level)}. " if options.level else ""
    advice = " No advice." * (options.advice is False)
    return f"{level}{movement}Attacks: {options.attack_order}.{advice} {clock}"
