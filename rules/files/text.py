"""Decoding a file's bytes, and sanitizing its text for use in messages."""

import math
import re
from collections.abc import Iterable
from unicodedata import normalize

import charset_normalizer

from rules.errors import InvalidDataError

MEGABYTE = 1_000_000
MAX_LINE_COUNT = 100_000
MAX_LISTED_COUNT = 8

# Given more candidates, charset-normalizer takes Windows-1252 for other 8-bit encodings, and ASCII
# with much punctuation, such as a sheet, for UTF-16 without a BOM.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
_ENCODINGS_WITH_LEADING_NUL = ["utf_16_le", "utf_16_be", "utf_32"]
# Joiners shape emoji and some scripts, and tags spell flags. They can neither hide nor reorder.
SHAPING_CHARACTER = re.compile("[\u200c\u200d\U000e0020-\U000e007f]")
_INTEGER = re.compile(r"([+-]?[0-9]{1,6})(?:\.0*)?")


def decode_text(data: bytes) -> str:
    r"""Decode `data` from any common encoding, and normalize line endings to LF.

    Raise `InvalidDataError` if `data` is valid in none of them.

    >>> decode_text("é\r\n".encode("utf-16")), decode_text("é\r".encode("cp1252"))
    ('é\n', 'é\n')
    """
    encodings = _ENCODINGS_WITH_LEADING_NUL if b"\0" in data[:2] else _ENCODINGS
    # The default `threshold` suits prose, and rejects data such as tokens and hashes.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False
    )
    if not matches:
        raise InvalidDataError("This is not a text file.")
    # The library's own ranking takes some short UTF-8 files for Windows-1252.
    best_match = min(matches, key=lambda match: match.encoding == "cp1252")
    # Old DOS tools end a file with Ctrl-Z, and a CRLF converted twice has two CRs.
    text = str(best_match).lstrip("\ufeff").rstrip("\x1a\0")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def check_file_size(size_bytes: int, max_bytes: int) -> None:
    if size_bytes > max_bytes:
        raise InvalidDataError(f"The file is too large: the limit is {max_bytes / MEGABYTE:g} MB.")


def read_file_text(data: bytes, max_bytes: int, max_line_count: int = MAX_LINE_COUNT) -> str:
    """Decode `data`. Raise `InvalidDataError` if it is empty or binary.

    Also raise it if `data` exceeds `max_bytes` or `max_line_count`.
    """
    check_file_size(len(data), max_bytes)
    text = decode_text(data)
    # Images and archives have a NUL near the start. A later one is a stray character.
    if "\0" in text[:100]:
        raise InvalidDataError("This is not a text file.")
    text = text.replace("\0", "")
    if not text.strip():
        raise InvalidDataError("The file is empty.")
    if text.count("\n") > max_line_count:
        raise InvalidDataError(f"The file is too long: the limit is {max_line_count:,} lines.")
    return text


def list_content_lines(text: str) -> list[tuple[int, str]]:
    """Return (line number, stripped line) for each line of `text` but blanks and `#` comments."""
    trimmed = (line.strip() for line in text.split("\n"))
    return [(number, line) for number, line in enumerate(trimmed, 1) if line and line[0] != "#"]


def normalize_key(text: str) -> str:
    """Return `text` in lowercase and without whitespace, for comparison.

    >>> normalize_key(" Walk  MP")
    'walkmp'
    """
    return "".join(text.lower().split())


def is_displayable(character: str) -> bool:
    return character.isprintable() or SHAPING_CHARACTER.match(character) is not None


def sanitize_excerpt(text: str, max_length: int = 50) -> str:
    r"""Return `text` as one line of at most `max_length` characters, with no control characters.

    >>> sanitize_excerpt("Gauss\x07\n  Rifle"), sanitize_excerpt("Gauss Rifle", 6)
    ('Gauss Rifle', 'Gauss…')
    """
    collapsed = " ".join(text.split(maxsplit=max_length))
    printable = normalize("NFC", "".join(filter(is_displayable, collapsed[: 2 * max_length])))
    return printable if len(printable) <= max_length else f"{printable[: max_length - 1]}…"


def format_truncated_list(items: Iterable[str], separator: str = ", ") -> str:
    """Join the first `MAX_LISTED_COUNT` unique `items`, and append the count of the rest."""
    unique_items = list(dict.fromkeys(items))
    omitted_count = len(unique_items) - MAX_LISTED_COUNT
    return separator.join(unique_items[:MAX_LISTED_COUNT]) + (
        f" and {omitted_count} more" if omitted_count > 0 else ""
    )


def make_not_introductory_error(causes: Iterable[str]) -> InvalidDataError:
    return InvalidDataError(f"{format_truncated_list(causes)}: not in the Introductory rules.")


def parse_integer(text: str, description: str) -> int:
    if regex_match := _INTEGER.fullmatch(text.strip()):
        return int(regex_match[1])
    if not text.strip():
        raise InvalidDataError(f"{description} is missing.")
    raise InvalidDataError(f'{description} must be a whole number, not "{sanitize_excerpt(text)}".')
