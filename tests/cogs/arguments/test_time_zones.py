"""Parsing and autocomplete of the `time_zone` option."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from bot.timing.time_zones import ZONE_BY_ABBREVIATION, ZONE_BY_OFFSET
from cogs.arguments.time_zone import parse_time_zone
from rules.errors import ParseError


def get_utc_offset_hours(zone):
    """Return the UTC offsets of `zone` in January and in July, in hours."""
    offsets = (datetime(2027, month, 15, tzinfo=ZoneInfo(zone)).utcoffset() for month in (1, 7))
    return tuple(offset / timedelta(hours=1) for offset in offsets)


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("GMT+2", (2, 2)),
        ("utc − 5", (-5, -5)),
        ("+02:00", (2, 2)),
        ("UTC+0530", (5.5, 5.5)),
        ("GMT+9.5", (9.5, 9.5)),
        ("GMT-0", (0, 0)),
        ("UTC+2 · 14:05 on Friday", (2, 2)),
        ("EST", (-5, -4)),
        ("pst", (-8, -7)),
        ("Mountain Standard Time", (-7, -6)),
        ("CEST", (1, 2)),
        ("BST", (0, 1)),
        ("AEST", (11, 10)),
        ("new york", (-5, -4)),
    ],
)
def test_offsets_and_abbreviations_are_parsed_by_common_usage(text, hours):
    assert get_utc_offset_hours(parse_time_zone(text)) == hours


@pytest.mark.parametrize("text", ["GMT2", "UTC+15", "UTC-3:30", "UTC+2:61", "Terra"])
def test_an_invalid_zone_is_refused(text):
    with pytest.raises(ParseError):
        parse_time_zone(text)


def test_every_offset_holds_all_year_and_every_abbreviation_is_a_zone():
    for name, zone in ZONE_BY_OFFSET.items():
        hours, _, minutes = name[4:].partition(":")
        offset_hours = (int(hours) + int(minutes or 0) / 60) * (1 if name[3] == "+" else -1)
        assert get_utc_offset_hours(zone) == (offset_hours, offset_hours), name
    assert all(map(ZoneInfo, ZONE_BY_ABBREVIATION.values()))


async def test_the_first_suggestion_matches_the_input_and_the_reply_has_the_local_time(server):
    organizer, channel = server.organizer, server.channel
    for typed_text, hours in (("EST", (-5, -4)), ("Berl", (1, 2)), ("GMT+2", (2, 2))):
        first, *_ = await organizer.member.autocomplete(
            channel, "tournament create", "time_zone", typed_text
        )
        assert get_utc_offset_hours(parse_time_zone(first["value"])) == hours
        assert parse_time_zone(first["name"]) == first["value"]
    created = await organizer.run_command(
        "tournament create", channel, name="Cup", time_zone=first["value"]
    )
    assert "**UTC+2**, where it is now 02:00 on Thursday" in created
    assert "The time zone is UTC+2." in organizer.get_last_post(channel)
    assert "16:00 on Wednesday" in await organizer.run_command(
        "tournament edit", channel, time_zone="PST"
    )
