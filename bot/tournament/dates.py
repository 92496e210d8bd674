"""Parse a round's dates from free-form user input."""

import calendar
import re
from contextlib import suppress
from datetime import date, timedelta

from rules.errors import AmbiguousInputError, ParseError, UserError

DEFAULT_ROUND_DAYS = 14
MAX_ROUND_DAYS = 366
DateRange = tuple[date, date]

_FORMAT_HINT = "Write a day like September 3, 3 Sep or 2027-09-03."
_MONTHS = [name.lower() for name in calendar.month_name]
_WEEKDAYS = [name.lower() for name in calendar.day_name]
_RELATIVE_DAY_OFFSETS = {"today": 0, "tomorrow": 1}
# A bare hyphen is tried last, because it may be part of a date.
_RANGE_SEPARATORS = (r"\s*[–—−]\s*|\s+-+\s*|\s*-+\s+|\.\.+|\s(?:to|until|till|through|thru)\s", "-")
_HAS_YEAR = re.compile(r"\d{4}|\d+[./-]\d+[./-]\d+")
_STOP_WORD_PATTERN = re.compile(r"\b(?:from|on|the|this)\b", re.IGNORECASE)


def parse_date(text: str, reference_date: date, day_first: bool | None = None) -> date:
    """Parse `text` as a date. Without a year, choose the one nearest to `reference_date`.

    `day_first` disambiguates `3/9`; if it is None, such input raises `AmbiguousInputError`. Invalid
    input raises `ParseError`.

    >>> parse_date("3rd Jan", date(2026, 12, 25))
    datetime.date(2027, 1, 3)
    """
    tokens = re.findall("[a-z]+|[0-9]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b", "", text.lower()))
    tokens = [token for token in tokens if not _find_prefix_indexes(token, _WEEKDAYS)]
    numbers = [token for token in tokens if token.isdigit()]
    names = [token for token in tokens if token.isalpha()]
    years = [int(number) for number in numbers if len(number) == 4]
    days = [int(number) for number in numbers if len(number) <= 2]
    if not names and len(numbers) == 3 and len(numbers[0]) == 4 and len(days) == 2:
        return _resolve_date(years, days[0], days[1], reference_date)
    if not names and len(numbers) in (2, 3) and all(len(number) <= 2 for number in numbers[:2]):
        if day_first is None:
            raise AmbiguousInputError(f"Which of those numbers is the month? {_FORMAT_HINT}")
        if len(years) + len(days) == len(numbers):
            month, day = (days[1], days[0]) if day_first else days[:2]
            return _resolve_date(
                years or [2000 + day for day in days[2:]], month, day, reference_date
            )
    months = [number for name in names for number in _find_prefix_indexes(name, _MONTHS)]
    if len(months) != 1 or len(days) != 1 or len(years) > 1 or len(tokens) != 2 + len(years):
        raise ParseError(f"That is not a day that I can read. {_FORMAT_HINT}")
    return _resolve_date(years, months[0], days[0], reference_date)


def _parse_relative_date(text: str, today: date, earliest: date) -> date | None:
    """Parse `text` as "today", "tomorrow" or a weekday on or after `earliest`, or return None."""
    token = text.strip().lower()
    if token in _RELATIVE_DAY_OFFSETS:
        return today + timedelta(_RELATIVE_DAY_OFFSETS[token])
    earliest += timedelta(token.startswith("next "))
    for weekday in _find_prefix_indexes(token.removeprefix("next "), _WEEKDAYS):
        return earliest + timedelta((weekday - earliest.weekday()) % 7)
    return None


def _find_prefix_indexes(prefix: str, names: list[str]) -> list[int]:
    return [
        index for index, name in enumerate(names) if len(prefix) > 2 and name.startswith(prefix)
    ]


def _resolve_date(years: list[int], month: int, day: int, reference_date: date) -> date:
    candidates = []
    for year in years or range(reference_date.year - 1, reference_date.year + 2):
        with suppress(ValueError):
            candidates.append(date(year, month, day))
    if not candidates:
        raise ParseError(f"There is no such day. {_FORMAT_HINT}")
    # Weight past dates as ten times further away: a round that is long over is never announced.
    return min(
        candidates,
        key=lambda date: max((date - reference_date).days, 10 * (reference_date - date).days),
    )


def split_date_range(text: str) -> tuple[str, str | None]:
    """Split `text` into its first date and its last date, which is None if it is not a range.

    >>> (
    ...     split_date_range("3-16 Sep 2027"),
    ...     split_date_range("Sep 3 to 16"),
    ...     split_date_range("3-Sep"),
    ... )
    (('3 Sep 2027', '16 Sep 2027'), ('Sep 3', '16 Sep'), ('3-Sep', None))
    """
    for separator in _RANGE_SEPARATORS:
        first, *rest = re.split(separator, text.strip(), flags=re.IGNORECASE)
        if separator == "-" and len(rest) == 5:
            return "-".join([first, *rest[:2]]), "-".join(rest[2:])
        if len(rest) != 1:
            continue
        last, bare_day_pattern = rest[0].strip(), r"\s*\d{1,2}(?:st|nd|rd|th|\.)?(,? \d{4})?\s*"
        month = re.search(
            "|".join(f"{month[:3]}[a-z]*" for month in _MONTHS[1:]), text, re.IGNORECASE
        )
        if separator == "-" and not all(re.search(r"\d", day) for day in (first, last)):
            break
        if month and re.fullmatch(bare_day_pattern, first):
            first = " ".join([first, month[0], *re.findall(r"\d{4}", last)])
        elif month and re.fullmatch(bare_day_pattern, last):
            last = f"{last} {month[0]}"
        elif re.fullmatch(bare_day_pattern, first) or re.fullmatch(bare_day_pattern, last):
            break
        return first, last
    return text, None


def parse_round_dates(
    first_text: str,
    last_text: str | None,
    today: date,
    day_first: bool | None = None,
    default_last_day: date | None = None,
) -> DateRange:
    """Return a round's first and last day, or raise `UserError` if they are invalid.

    With no last day in either text, the round ends on `default_last_day` or lasts
    `DEFAULT_ROUND_DAYS`.
    """

    def parse_day(text: str, reference_date: date, earliest: date = today) -> date:
        text = _STOP_WORD_PATTERN.sub("", text)
        return _parse_relative_date(text, today, earliest) or parse_date(
            text, reference_date, day_first
        )

    first_text, range_end = split_date_range(_STOP_WORD_PATTERN.sub("", first_text))
    if range_end and last_text:
        raise UserError("Give the last day once: in `first_day`, or in `last_day`.")
    last_text = last_text or range_end
    first = parse_day(first_text, default_last_day - timedelta(90) if default_last_day else today)
    if last_text:
        # If the range ends in an explicit year or includes today, resolve its start from its end.
        if _HAS_YEAR.search(last_text):
            first = parse_day(first_text, parse_day(last_text, today) - timedelta(300))
        else:
            with suppress(ParseError):  # February 29 may be too far from today
                end = parse_day(last_text, today)
                if (earlier := parse_day(first_text, end - timedelta(150))) <= today <= end:
                    first = earlier
    if abs(first.year - today.year) > 10:
        raise UserError(f"{first.year} is too far from now for a round. Is the year right?")
    last = default_last_day or first + timedelta(DEFAULT_ROUND_DAYS - 1)
    if last_text:
        last = parse_day(last_text, first, max(today, first + timedelta(1)))
    if last < first:
        raise UserError(f"The last day, {last}, is before the first, {first}.")
    if (last - first).days >= MAX_ROUND_DAYS:
        raise UserError(f"From {first} to {last} is over a year. Is the year right?")
    return first, last


def parse_date_candidates(
    first_text: str, last_text: str | None, today: date, default_last_day: date | None = None
) -> list[DateRange]:
    """Return the valid date ranges for the texts: two if either number of `3/9` can be the month.

    Raise the first error if there is none.
    """
    candidates, errors = [], []
    for day_first in (True, False):
        try:
            candidates.append(
                parse_round_dates(first_text, last_text, today, day_first, default_last_day)
            )
        except UserError as error:
            errors.append(error)
        except OverflowError:
            errors.append(ParseError(f"There is no such day. {_FORMAT_HINT}"))
    if not candidates:
        raise errors[0]
    return list(dict.fromkeys(candidates))
