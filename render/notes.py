"""Escape user-written notes while keeping their links clickable."""

import re
from collections.abc import Callable

from readmodels.escaping import escape_markdown_line, sanitize_line

MAX_QUOTED_LINES = 20

# Matches only a standalone link, whose destination is visible: not the target of `[text](…)`.
_LINK_PATTERN = re.compile(
    r"""(?<![^\s(<"“:]) (?<!\]\()
    (?: <? (?P<url> https?://[^\s<>\[\]`"”|]+? ) >?
      | (?P<domain> (?:[a-z0-9][a-z0-9-]*\.)+[a-z]{2,} (?:/[\w/?=&%#+.-]*?)? )
    )
    (?= [.,;:!?)"”]* (?:\s|$) )
    """,
    re.VERBOSE | re.IGNORECASE,
)


def escape_except_links(text: str) -> str:
    r"""Escape `text` as `escape_markdown_line` does, but keep its links clickable.

    URLs are wrapped in angle brackets, which suppresses Discord's link preview.

    >>> escape_except_links("*Rules*: https://a.example/house_rules, or discord.gg/abc.")
    '\\*Rules\\*: <https://a.example/house_rules>, or discord.gg/abc.'
    """
    text, parts, offset = sanitize_line(text), [], 0
    for link in _LINK_PATTERN.finditer(text):
        parts.append(_escape_preserving_spaces(text[offset : link.start()]))
        offset = link.end()
        if url := link["url"]:
            if url.count("(") > url.count(")") and text.startswith(")", offset):
                url, offset = f"{url})", offset + 1
            parts.append(f"<{url}>")
        else:
            parts.append(link["domain"].replace("_", r"\_"))
    return "".join([*parts, _escape_preserving_spaces(text[offset:])])


def quote_lines(text: str, escape: Callable[[str], str] = escape_except_links) -> str:
    r"""Return `text` as a block quote, applying `escape` to each line.

    Lines beyond `MAX_QUOTED_LINES` are merged into the last.

    >>> quote_lines("Rules:\n\n\n# one\r\n- two\n")
    '> Rules:\n> \n> \\# one\n> \\- two'
    """
    stripped = "\n".join(line.strip() for line in text.strip().splitlines())
    lines = re.sub(r"\n{3,}", "\n\n", stripped).split("\n", MAX_QUOTED_LINES - 1)
    return "\n".join(f"> {escape(line)}" for line in lines) if stripped else ""


def _escape_preserving_spaces(text: str) -> str:
    return re.sub(r"\S(?:.*\S)?", lambda regex_match: escape_markdown_line(regex_match[0]), text)
