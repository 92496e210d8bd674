"""Parsing and formatting of time zone abbreviations and UTC offsets."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from readmodels.escaping import escape_markdown_line
from rules.errors import ParseError

# Abbreviations map to zones with DST, since a user who types EST in July means New York time. An
# ambiguous abbreviation maps to the most populous zone.
_ABBREVIATIONS = {
    "UTC": "UTC GMT UT Z",
    "America/St_Johns": "NST NDT",
    "America/Halifax": "AST ADT Atlantic",
    "America/New_York": "EST EDT ET Eastern",
    "America/Chicago": "CST CDT CT Central",
    "America/Denver": "MST MDT MT Mountain",
    "America/Los_Angeles": "PST PDT PT Pacific",
    "America/Anchorage": "AKST AKDT",
    "Pacific/Honolulu": "HST",
    "America/Sao_Paulo": "BRT",
    "America/Argentina/Buenos_Aires": "ART",
    "Europe/London": "BST UK",
    "Europe/Lisbon": "WET WEST",
    "Europe/Berlin": "CET CEST MEZ MESZ",
    "Europe/Athens": "EET EEST",
    "Europe/Moscow": "MSK",
    "Africa/Lagos": "WAT",
    "Africa/Maputo": "CAT",
    "Africa/Johannesburg": "SAST",
    "Africa/Nairobi": "EAT",
    "Asia/Karachi": "PKT",
    "Asia/Kolkata": "IST",
    "Asia/Bangkok": "ICT",
    "Asia/Jakarta": "WIB",
    "Asia/Singapore": "SGT",
    "Asia/Hong_Kong": "HKT",
    "Asia/Manila": "PHT",
    "Asia/Seoul": "KST",
    "Asia/Tokyo": "JST",
    "Australia/Perth": "AWST",
    "Australia/Adelaide": "ACST ACDT",
    "Australia/Sydney": "AEST AEDT AET",
    "Pacific/Auckland": "NZST NZDT NZT",
}
ZONE_BY_ABBREVIATION = {
    name: zone for zone, names in _ABBREVIATIONS.items() for name in names.split()
}

# The tz database inverts the sign of fixed offsets: Etc/GMT-2 is UTC+2. It has no fractional fixed
# offsets, so those map to zones without DST.
ZONE_BY_OFFSET = {
    **{f"UTC{hours:+}": f"Etc/GMT{-hours:+}" for hours in (*range(1, 15), *range(-1, -13, -1))},
    "UTC+3:30": "Asia/Tehran",
    "UTC+4:30": "Asia/Kabul",
    "UTC+5:30": "Asia/Kolkata",
    "UTC+5:45": "Asia/Kathmandu",
    "UTC+6:30": "Asia/Yangon",
    "UTC+8:45": "Australia/Eucla",
    "UTC+9:30": "Australia/Darwin",
    "UTC-9:30": "Pacific/Marquesas",
}
_OFFSET_BY_ZONE = {zone: name for name, zone in ZONE_BY_OFFSET.items() if zone.startswith("Etc/")}
_OFFSET_PATTERN = re.compile(r"(?:UTC?|GMT)?([-+]?)([0-9]{1,2})(?:[:.,]?([0-9]{2})|([.,]5))?H?")
_TIME_SUFFIX_PATTERN = re.compile(r"(?:STANDARD|DAYLIGHT)?TIME$")


def normalize_zone_text(text: str) -> str:
    """Return `text` in upper case, without whitespace and with ASCII dashes.

    >>> normalize_zone_text(" gmt − 2 ")
    'GMT-2'
    """
    return re.sub("[−–—]", "-", "".join(text.upper().split()))


def parse_zone_alias(text: str) -> str | None:
    """Return the zone for the offset or abbreviation `text`, or None if it is neither.

    >>> (
    ...     parse_zone_alias("GMT+2"),
    ...     parse_zone_alias("+05:30"),
    ...     parse_zone_alias("Pacific time"),
    ...     parse_zone_alias("Oslo"),
    ... )
    ('Etc/GMT-2', 'Asia/Kolkata', 'America/Los_Angeles', None)
    """
    normalized = normalize_zone_text(text)
    offset = _OFFSET_PATTERN.fullmatch(normalized)
    if offset is None:
        abbreviation = _TIME_SUFFIX_PATTERN.sub("", normalized)
        return next(
            (zone for name, zone in ZONE_BY_ABBREVIATION.items() if name.upper() == abbreviation),
            None,
        )
    sign, hours, minutes = offset[1], int(offset[2]), 30 if offset[4] else int(offset[3] or 0)
    if not (hours or minutes):
        return "UTC"
    if not sign:
        raise ParseError("An offset needs its sign: UTC+2 is ahead of UTC, and UTC-2 is behind.")
    name = f"UTC{sign}{hours}:{minutes:02}".removesuffix(":00")
    if name not in ZONE_BY_OFFSET:
        raise ParseError(f"No place keeps {name} all year. Name a city, such as Europe/Berlin.")
    return ZONE_BY_OFFSET[name]


def format_zone_name(zone: str) -> str:
    """Return the display name of `zone`.

    >>> format_zone_name("Etc/GMT-2"), format_zone_name("Europe/Berlin")
    ('UTC+2', 'Europe/Berlin')
    """
    return _OFFSET_BY_ZONE.get(zone, zone)


def format_local_time(zone: str, wall_time: float) -> str:
    return f"{datetime.fromtimestamp(wall_time, ZoneInfo(zone)):%H:%M on %A}"


def format_zone_with_time(zone: str, wall_time: float) -> str:
    """Format `zone` with its local time at `wall_time`, so that a wrong zone is evident.

    >>> format_zone_with_time("Etc/GMT-2", 0)
    '**UTC+2**, where it is now 02:00 on Thursday'
    """
    return (
        f"**{escape_markdown_line(format_zone_name(zone))}**, where it is now "
        f"{format_local_time(zone, wall_time)}"
    )
