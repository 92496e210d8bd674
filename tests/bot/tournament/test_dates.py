from datetime import date

import pytest

from bot.tournament.dates import parse_date, parse_date_candidates, parse_round_dates
from rules.errors import AmbiguousInputError, ParseError, UserError

TODAY = date(2027, 8, 20)


@pytest.mark.parametrize(
    "text",
    ["September 3", "3 Sep", "2027-09-03", " sept. 3rd, 2027 ", "3rd of SEPTEMBER", "2027/9/3"],
)
def test_a_day_is_parsed_as_users_type_it(text):
    assert parse_date(text, TODAY) == date(2027, 9, 3)


@pytest.mark.parametrize("text", ["3/9", "03.09.2027", "9-3-27"])
def test_numbers_alone_are_asked_about(text):
    with pytest.raises(AmbiguousInputError):
        parse_date(text, TODAY)


@pytest.mark.parametrize(
    "text", ["", "Sep", "31 Sep", "3 Se", "3 Sep or so", "0000-01-01", "٣ Sep"]
)
def test_anything_else_is_refused(text):
    with pytest.raises(ParseError):
        parse_date(text, TODAY)


def test_a_day_with_no_year_is_the_coming_one_unless_it_has_only_just_passed():
    assert parse_date("Aug 15", TODAY) == date(2027, 8, 15)
    assert parse_date("March 1", TODAY) == date(2028, 3, 1)


def test_a_round_lasts_two_weeks_and_may_cross_the_new_year():
    assert parse_round_dates("September 3", None, TODAY) == (date(2027, 9, 3), date(2027, 9, 16))
    assert parse_round_dates("Dec 28", "Jan 10", TODAY) == (date(2027, 12, 28), date(2028, 1, 10))


def test_a_round_cannot_end_before_it_starts():
    with pytest.raises(UserError, match="before the first"):
        parse_round_dates("September 16", "September 3", TODAY)


@pytest.mark.parametrize(
    "text",
    [
        "September 3 - September 16",
        "Sep 3-Sep 16",
        "3-16 Sep",
        "3rd to 16th September 2027",
        "Sept 3–16",
        "September 3-16, 2027",
        "Fri 3 Sep until Thursday 16 Sep",
        "2027-09-03 - 2027-09-16",
        "2027-09-03-2027-09-16",
        "3/9 - 16/9",
        "9/3-9/16",
        "03.09.2027 - 16.09.2027",
        "from the 3rd of September thru the 16th",
        "3-Sep",
        "3-Sep-2027",
        "2027-09-03",
    ],
)
def test_both_days_can_be_typed_at_once(text):
    assert parse_date_candidates(text, None, TODAY) == [(date(2027, 9, 3), date(2027, 9, 16))]


def test_a_weekday_is_the_coming_one():
    friday = TODAY
    assert parse_round_dates("Friday", "on Friday", friday) == (friday, date(2027, 8, 27))
    assert parse_round_dates("next Fri - Sunday", None, friday) == (
        date(2027, 8, 27),
        date(2027, 8, 29),
    )


def test_a_year_at_the_end_of_a_span_dates_both_days():
    assert parse_date_candidates("Dec 28 - Jan 10 2029", None, TODAY) == [
        (date(2028, 12, 28), date(2029, 1, 10))
    ]


@pytest.mark.parametrize("today", [date(2026, 12, 25), date(2027, 1, 20), date(2027, 5, 1)])
@pytest.mark.parametrize(
    ("first", "last", "begins"),
    [
        ("10 Feb - 30 Jun 2027", None, date(2027, 2, 10)),
        ("10 Feb", "2027-06-30", date(2027, 2, 10)),
        ("13/2 - 30/6/27", None, date(2027, 2, 13)),
        ("1 Sep - 30 Jun 2027", None, date(2026, 9, 1)),
        ("10 Feb - 30 Jun", None, date(2027, 2, 10)),
    ],
)
def test_a_long_span_is_counted_back_from_its_end(today, first, last, begins):
    assert parse_date_candidates(first, last, today) == [(begins, date(2027, 6, 30))]


def test_days_in_the_wrong_order_are_not_taken_for_a_year_long_round():
    with pytest.raises(UserError, match="before the first"):
        parse_date_candidates("16 Sep - 3 Sep 2027", None, TODAY)


def test_a_corrected_first_day_is_near_the_rounds_last():
    last = date(2027, 8, 31)
    assert parse_date_candidates("1 July", None, TODAY, last) == [(date(2027, 7, 1), last)]


@pytest.mark.parametrize("text", ["3/9", "3-9", "03.09.27"])
def test_numbers_that_can_be_read_both_ways_have_two_readings(text):
    days = [(first.month, first.day) for first, _ in parse_date_candidates(text, None, TODAY)]
    assert days == [(9, 3), (3, 9)]


@pytest.mark.parametrize("text", ["-", "Sep - Oct", "3 - ", "1/2/345", "0001-01-01 - 0001-01-02"])
def test_a_span_that_makes_no_sense_is_refused(text):
    with pytest.raises(UserError):
        parse_date_candidates(text, None, TODAY)
