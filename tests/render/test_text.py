"""User text is escaped, so that it is never interpreted as markup."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readmodels.escaping import escape_markdown_line
from render.text import truncate_text

ZERO_WIDTH_SPACE = "\u200b"


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("**a** _b_ ~~c~~ ||d||", r"\*\*a\*\* \_b\_ \~\~c\~\~ \|\|d\|\|"),
        ("```py\nx```", r"\`\`\`py x\`\`\`"),
        ("[win](https://a.example)", r"\[win\](https:¦//a.¦example)"),
        ("discord.gg/x DISCORD。com/invite/x", "discord.¦gg/x DISCORD。¦com/invite/x"),
        ("www.a.zip/x me@a.org", "www.a.¦zip/x me@¦a.¦org"),
        ("# a", r"\# a"),
        ("-# a", r"\-\# a"),
        (" + a", r"\+ a"),
        ("12. a", "12¦. a"),
        ("a\n>>> b", r"a \>\>\> b"),
        (":+1: <a:x:1>", r":¦+1: \<a:¦x:1\>"),
        ("@here <@&1> <#1> </bid:1> <t:1>", r"@¦here \<@¦&1\> \<\#1\> \</bid:1\> \<t:1\>"),
        ("a\u202eb\u2066c\x00d\u2028e", "abcd e"),
        ("http\u200b:\u202e//a", "http:¦//a"),
        ("\u202e- a", r"\- a"),
        ("a\\", r"a\\"),
    ],
)
def test_markup_is_shown_as_it_was_typed(typed, shown):
    assert escape_markdown_line(typed).replace(ZERO_WIDTH_SPACE, "¦") == shown


@pytest.mark.parametrize(
    "name", ["Zoë O'Brien (Mk. II)", "علي", "👩‍🚀 李", "atlas.mtf and all.zip", "19:30, 2.5 t", ""]
)
def test_ordinary_text_is_unchanged(name):
    assert escape_markdown_line(name) == name


@settings(max_examples=200, deadline=None)
@given(st.text("\\*_`<@#:/.a1 \n\u202e", max_size=20), st.integers(1, 40))
def test_no_markup_is_left_wherever_the_text_is_truncated(typed, limit):
    escaped = truncate_text(escape_markdown_line(typed), limit)
    assert len(escaped) <= limit
    assert not re.search(
        r"[\\*_`<#\n\u202e]|@[^\u200b…]|://", re.sub(r"\\[^\w…]|\\_", " ", escaped)
    )
