"""Reminder timing under a user's time zone, quiet hours and snooze."""

from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from db.models import ReminderSettingsRow

MIN_WARNING_SECONDS = 3600


@cache
def list_time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def is_quiet(settings: ReminderSettingsRow, moment: datetime) -> bool:
    hour = moment.astimezone(ZoneInfo(settings.time_zone)).hour
    return (hour - settings.quiet_from) % 24 < (settings.quiet_until - settings.quiet_from) % 24


def find_next_allowed_time(settings: ReminderSettingsRow | None, wall_time: float) -> float:
    """Return the earliest time from `wall_time` that is outside quiet hours and snooze."""
    if settings is None:
        return wall_time
    moment = datetime.fromtimestamp(max(wall_time, settings.snoozed_until), UTC)
    # Stepping in UTC by 15 minutes, the smallest offset unit, is correct across DST transitions.
    while is_quiet(settings, moment):
        moment = moment.replace(second=0, microsecond=0) + timedelta(
            minutes=15 - moment.minute % 15
        )
    return moment.timestamp()


def adjust_for_quiet_hours(
    settings: ReminderSettingsRow, remind_at: float, deadline: float
) -> float:
    """Return `remind_at`, or a time just before quiet hours if they would delay it too long.

    Too long means less than `MIN_WARNING_SECONDS` before `deadline`.
    """
    moment = datetime.fromtimestamp(remind_at, UTC)
    if (
        not is_quiet(settings, moment)
        or find_next_allowed_time(settings, remind_at) <= deadline - MIN_WARNING_SECONDS
    ):
        return remind_at
    moment = moment.replace(minute=moment.minute - moment.minute % 15, second=0, microsecond=0)
    while is_quiet(settings, moment):
        moment -= timedelta(minutes=15)
    return moment.timestamp()
