"""The `time_zone` option."""

from contextlib import suppress

from discord.app_commands import Choice

from bot.timing.quiet_hours import list_time_zones
from bot.timing.time_zones import (
    ZONE_BY_ABBREVIATION,
    ZONE_BY_OFFSET,
    format_local_time,
    format_zone_name,
    normalize_zone_text,
    parse_zone_alias,
)
from cogs.arguments.autocomplete import filter_choices
from cogs.arguments.parsing import resolve_name
from cogs.interactions.context import Interaction
from cogs.interactions.messages import MAX_OPTION_COUNT
from rules.errors import ParseError


def _list_geographic_zones() -> list[str]:
    """Return the time zones, without the tz database's misleading offsets and abbreviations."""
    return [
        zone
        for zone in list_time_zones()
        if not zone.startswith(("Etc/", "GMT")) and zone not in ZONE_BY_ABBREVIATION
    ]


def _list_zone_candidates(query: str) -> list[str]:
    """Return the zone that `query` resolves to, if any, then those that it partly matches."""
    candidates: list[str] = []
    with suppress(ParseError):
        candidates += filter(None, [parse_zone_alias(query)])
    prefix = normalize_zone_text(query).replace("GMT", "UTC")
    if prefix.startswith(("UTC", "+", "-")):
        offset_prefix = f"UTC{prefix.removeprefix('UTC')}"
        candidates += [
            zone for name, zone in ZONE_BY_OFFSET.items() if name.startswith(offset_prefix)
        ]
    else:
        candidates += [
            choice.value
            for choice in filter_choices(((zone, zone) for zone in _list_geographic_zones()), query)
        ]
        candidates += [
            zone for name, zone in ZONE_BY_ABBREVIATION.items() if name.upper().startswith(prefix)
        ]
    return list(dict.fromkeys(candidates))[:MAX_OPTION_COUNT]


async def complete_time_zone(interaction: Interaction, query: str) -> list[Choice[str]]:
    now = interaction.client.uptime_clock.wall_clock()
    return [
        Choice(name=f"{format_zone_name(zone)} · {format_local_time(zone, now)}", value=zone)
        for zone in _list_zone_candidates(query)
    ]


def parse_time_zone(text: str) -> str:
    name = text.partition("·")[0].strip()
    if resolved_zone := parse_zone_alias(name):
        return resolved_zone
    for zone in list_time_zones():
        if zone.casefold() == name.casefold():
            return zone
    return resolve_name(
        name, {zone: [zone.rpartition("/")[2]] for zone in _list_geographic_zones()}, "time zone"
    )
