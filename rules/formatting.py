"""Text formatting that every layer shares."""

from collections.abc import Iterable


def format_list(items: Iterable[str], conjunction: str = "and") -> str:
    """Join `items` with commas, and `conjunction` before the last.

    >>> format_list(["a", "b", "c"])
    'a, b and c'
    """
    *first, last = list(items) or [""]
    return f"{', '.join(first)} {conjunction} {last}" if first else last
