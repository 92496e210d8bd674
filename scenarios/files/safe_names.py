"""Sanitizing names from uploaded files once, so that they can be printed without escaping."""

import re

from rules.errors import InvalidDataError
from rules.files.assembly import MAX_STORED_NAME_LENGTH
from rules.files.text import is_displayable
from rules.notation import normalize_name

MAX_DESIGN_NAME_LENGTH = MAX_STORED_NAME_LENGTH
# The suffix that a Reserve design gets in a match where its name is already in use.
_RESERVE_SUFFIX = re.compile(r"(?: \(R[0-9]+\))+$")


def sanitize_name(name: str) -> str:
    """Return `name` on one line, without characters that could format, link or mention.

    >>> (
    ...     sanitize_name('Atlas AS7-D "Tom & Jerry" (Mk. II)'),
    ...     sanitize_name("**@Bug**_[a](http://b.c)"),
    ... )
    ('Atlas AS7-D "Tom & Jerry" (Mk. II)', 'Bug a (http b.c)')
    """
    visible = "".join(char if is_displayable(char) else " " for char in name)
    spaced = re.sub(r"[\\*_~`|<>#@\[\]]|:/*|(?<=\.gg)/|(?<=\.com)/", " ", visible, flags=re.I)
    spaced = re.sub(r"(?<=\S)[.。．｡](?=[^\W\d_]{2})", r"\g<0> ", spaced)  # split domain names
    return re.sub(r"^(?:[-+=\s]|\d+\.\s)+", "", " ".join(spaced.split()))


def sanitize_design_name(name: str) -> str:
    """Return the stored name for an uploaded design.

    Raise `InvalidDataError` if no letter or digit of `name` remains.
    """
    sanitized = strip_reserve_suffix(sanitize_name(sanitize_name(name)[:MAX_DESIGN_NAME_LENGTH]))
    if not normalize_name(sanitized):
        raise InvalidDataError("The design's name needs a letter or a digit.")
    return sanitized


def add_reserve_suffix(name: str, number: int) -> str:
    """
    >>> (
    ...     add_reserve_suffix("Atlas AS7-D", 2),
    ...     strip_reserve_suffix(add_reserve_suffix("Atlas AS7-D", 2)),
    ... )
    ('Atlas AS7-D (R2)', 'Atlas AS7-D')
    """
    return f"{name} (R{number})"


def strip_reserve_suffix(name: str) -> str:
    return _RESERVE_SUFFIX.sub("", name)
