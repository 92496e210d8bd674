"""A round's label."""

from datetime import date

import pytest

from bot.tournament.labels import generate_next_label, split_label

TODAY = date(2027, 8, 20)


@pytest.mark.parametrize(
    ("earlier", "label"),
    [
        ("Round 4", "Round 5"),
        ("Round 4, September 3 - September 16", "Round 5"),
        ("Season 2 round 09", "Season 2 round 10"),
        ("Round 4 of 6: The Beast", "Round 5 of 6"),
        ("R4", "R5"),
        ("Spieltag 3", "Spieltag 4"),
        ("Open 2027", "Round 2"),
    ],
)
def test_the_next_label_counts_on(earlier, label):
    assert generate_next_label([earlier]) == label


@pytest.mark.parametrize(
    ("typed", "label", "days"),
    [
        ("Round 4 September 3 - September 16", "Round 4", "September 3 - September 16"),
        ("Round 4 (3-16 Sep)", "Round 4", "3-16 Sep"),
        ("Round 4 - Sept 3–16, 2027", "Round 4", "Sept 3–16, 2027"),
        ("Round 4: 2027-09-03 to 2027-09-16", "Round 4", "2027-09-03 to 2027-09-16"),
        ("Round 4, 3/9 - 16/9", "Round 4", "3/9 - 16/9"),
        ("Sep 3 - Sep 16: Final", "Final", "Sep 3 - Sep 16"),
        ("Final, 3 September", "Final", "3 September"),
    ],
)
def test_days_are_taken_out_of_a_label(typed, label, days):
    assert split_label(typed, TODAY) == (label, days)


@pytest.mark.parametrize(
    "label",
    ["Round 4", "Round 1/6", "Final (1/2)", "Rounds 3-4", "Long March 2", "Round 4 May", "Friday"],
)
def test_text_that_only_resembles_a_date_stays(label):
    assert split_label(label, TODAY) == (label, None)
