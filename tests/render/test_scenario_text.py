"""Briefings for an organizer's own scenario, and the messages for errors in it."""

import pytest

from bot.settings import load_settings
from render.briefing import format_briefing
from rules.errors import InvalidDataError
from scenarios.files.library import read_built_in_text, read_scenario


def render_briefing(key, *changes):
    text = read_built_in_text(key)
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return "\n".join(
        f"{heading}\n{lines}" for heading, lines in format_briefing(read_scenario(text))
    )


@pytest.mark.parametrize(
    ("name", "wins"),
    [
        ("Davion", "Davion wins"),
        ("Clan Wolf", "Clan Wolf wins"),
        ("Canopus", "Canopus wins"),
        ("Kell Hounds", "the Kell Hounds win"),
        ("Wolf's Dragoons", "Wolf's Dragoons win"),
        ("The Horde", "the Horde wins"),
        ("The Reds", "the Reds win"),
        ("Defender", "the Defender wins"),
    ],
)
def test_a_side_has_an_article_only_if_its_name_takes_one(name, wins):
    text = render_briefing("duel", ('"Rival"', f'"{name}"'), ('"Champion"', '"Kurita"'))
    assert f"each turn {wins} if Kurita is not intact" in text
    assert f"plays {wins.rpartition(' ')[0]}, with" in text
    assert "he Kurita" not in text


@pytest.mark.parametrize(
    ("key", "change", "clause"),
    [
        ("spread-out", ('    "Stalker STK-3F",\n', ""), "The list is"),
        ("spread-out", ("gunnery = 2", "gunnery = 3"), "Piloting 5"),
        ("shiny-beast", ('"W0117"', '"W0217"'), "The Beast deploys"),
        ("duel", ("broken-ridge", "old-forest"), ""),
    ],
)
def test_what_an_organizer_has_edited_is_no_longer_called_our_default(key, change, clause):
    mark = f"*Our default:* {clause}"
    assert render_briefing(key, change).count(mark) == render_briefing(key).count(mark) - 1


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("walk = 4", "wlak = 4", "wlak: there is no such field here. Did you mean walk?"),
        ("walk = 4", "", "walk: this is missing."),
        ("walk = 4", "walk = 4\narm_actuators = [4, 5]", "arm_actuators.1: it must be 4 or less."),
        ("walk = 4", "walk = 4\narm_actuators = 4", "it must be a list in [square brackets]."),
        ("gear.LT", "gear.xx", "gear.xx: there is no 'xx'."),
        ("gunnery = 2", "gunnery = -1", "sides.0.gunnery: it must be 0 or more."),
        ('tag = "B"', "tag = 1", "sides.0.tag: it must be text in quotation marks."),
    ],
)
def test_a_file_error_has_a_readable_message(old, new, expected):
    with pytest.raises(InvalidDataError) as raised:
        read_scenario(read_built_in_text("shiny-beast").replace(old, new, 1))
    assert expected in str(raised.value)


def test_a_setting_error_has_a_readable_message(tmp_path, monkeypatch):
    monkeypatch.setenv("BATCHALL_LOG_LEVEL", "loud")
    with pytest.raises(InvalidDataError, match="BATCHALL_LOG_LEVEL: it must be 'DEBUG', "):
        load_settings(tmp_path / ".env")
