"""Command options for the rules level, shared by challenges, rounds and Reserves."""

from typing import Any

from discord.app_commands import Range

from cogs.arguments.shared import create_enum_choices
from rules.equipment.levels import Level, RulesLevel
from rules.equipment.systems import TechBase
from scenarios.serialization.codec import to_data

type Year = Range[int, 2400, 9999]
LEVEL_DESCRIPTIONS = {
    "rules": "Standard adds Clan and later equipment. It is Introductory unless said",
    "year": "With Standard rules: the latest year that a design may be from",
    "tech_base": "With Standard rules: allow only Inner Sphere or only Clan designs",
}
LEVEL_CHOICES = {"rules": create_enum_choices(Level), "tech_base": create_enum_choices(TechBase)}


def serialize_rules_level(
    rules: str | None, year: int | None, tech_base: str | None
) -> dict[str, Any] | None:
    """Return the serialized `RulesLevel`, or None if no option was given.

    `year` or `tech_base` without `rules` implies Standard rules.
    """
    if not (rules or year or tech_base):
        return None
    base = TechBase(tech_base) if tech_base else None
    return dict(to_data(RulesLevel(Level(rules or Level.STANDARD), year, base)))
