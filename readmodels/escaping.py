"""Sanitizing and escaping of user-supplied text for Discord."""

import re
from unicodedata import category

from rules.files.text import SHAPING_CHARACTER

_ZERO_WIDTH_SPACE = "\u200b"
_MARKUP_PATTERN = re.compile(r"[\\*_~`|<>#\[\]]|^[-+]")
_FILE_EXTENSION_PATTERN = (
    r"(?:mtf|ssw|board|sheet|toml|json|txt|csv|png|jpg|pdf|zip)(?![\w/-]|\.\w)"
)
# Discord recognizes these despite backslash escapes, so each is split by a zero-width space.
_AUTO_FORMAT_PATTERN = re.compile(
    rf"""@                                          # a mention, or an address
    | :(?=/|[\w+-]+:)                               # a URL, or an emoji's code
    | (?<=\S)[.。．｡](?=[^\W\d_]{{2}})(?!{_FILE_EXTENSION_PATTERN})  # a domain, as in an invite
    | ^\d+(?=[.)](?:\ |$))                          # a numbered list
    """,
    re.VERBOSE | re.IGNORECASE,
)


def sanitize_line(text: str) -> str:
    r"""Return `text` on one line, without control characters.

    Markdown is not escaped, so use this only where Discord does not render it.

    >>> sanitize_line("Bob\u202e\n\x07 *v* Alice"), sanitize_line("\u202e")
    ('Bob *v* Alice', '?')
    """
    single_line = " ".join(text.split())
    printable_chars = (
        char
        for char in single_line
        if category(char) not in ("Cc", "Cf", "Cs") or SHAPING_CHARACTER.match(char)
    )
    return " ".join("".join(printable_chars).split()) or ("?" if single_line else "")


def escape_markdown_line(text: str) -> str:
    """Return `text` on one line, with Markdown, links and mentions neutralized.

    The result is not suitable for code spans.
    """
    return _MARKUP_PATTERN.sub(
        r"\\\g<0>", _AUTO_FORMAT_PATTERN.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", sanitize_line(text))
    )
