"""Options that several commands share."""

from collections.abc import Callable
from enum import Enum
from typing import Any

from discord import app_commands
from discord.app_commands import Choice

from cogs.arguments import autocomplete
from rules.hexes import Facing
from rules.notation import parse_facing

MECH_DESCRIPTION = "Its tag or name, such as A1"
FACING_DESCRIPTION = "N, NE, SE, S, SW or NW"


def configure_match_option[C](command: C) -> C:
    """Add the description and autocomplete for the `match` option of `command`."""
    add_description = app_commands.describe(
        match="Its number, as /matches lists it, if you have several and are in a DM"
    )
    return add_description(app_commands.autocomplete(match=autocomplete.complete_match)(command))


def create_enum_choices(enum_type: type[Enum]) -> list[Choice[str]]:
    return [Choice(name=str(member.value), value=str(member.value)) for member in enum_type]


def parse_optional[C](parse: Callable[[Any], C], text: str | None) -> C | None:
    return parse(text) if text else None


def parse_optional_facing(text: str | None) -> Facing | None:
    return parse_optional(parse_facing, text)


async def complete_facing(_: object, query: str) -> list[Choice[str]]:
    names = ("north", "north-east", "south-east", "south", "south-west", "north-west")
    candidates = [
        (f"{facing.name} ({name})", facing.name) for facing, name in zip(Facing, names, strict=True)
    ]
    return autocomplete.filter_choices(candidates, query)
