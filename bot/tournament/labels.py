"""Generate round labels, and extract dates from them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import combinations

from bot.tournament.dates import parse_date_candidates, split_date_range
from rules.errors import UserError

_ROUND_WORD_PATTERN = (
    r"\b(?:round|runde|rd|r|week|wk|game|match|mission|battle|day|heat|stage)\.? ?#?"
)
_NUMBERED_LABEL_PATTERNS = (
    re.compile(rf"(.*?{_ROUND_WORD_PATTERN})([0-9]{{1,3}})\b((?: of |/)[0-9]+\b)?", re.IGNORECASE),
    re.compile(r"([^0-9]*)([0-9]{1,3})$()"),
)
_SEPARATORS = " ,:;·|–—-"
_NOT_A_FRACTION = re.compile(r"[a-z]{3}|[0-9]+[./-][0-9]+\W+[0-9]", re.IGNORECASE)


def generate_next_label(earlier_labels: Sequence[str]) -> str:
    """Return the next label, by incrementing the latest numbered one of `earlier_labels`.

    >>> (
    ...     generate_next_label([]),
    ...     generate_next_label(["Week 7: The Beast"]),
    ...     generate_next_label(["Round 4", "Playoff"]),
    ... )
    ('Round 1', 'Week 8', 'Round 6')
    """
    for offset, label in enumerate(reversed(earlier_labels), 1):
        for pattern in _NUMBERED_LABEL_PATTERNS:
            if regex_match := pattern.match(label):
                prefix, digits, suffix = regex_match.groups(default="")
                return f"{prefix}{int(digits) + offset:0{len(digits)}}{suffix}"
    return f"Round {len(earlier_labels) + 1}"


def split_label(label: str, today: date) -> tuple[str, str | None]:
    """Return `label` without its dates, and the date text or None.

    The announcement adds the dates itself.

    >>> split_label("Round 4, September 3 - September 16", date(2027, 8, 1))
    ('Round 4', 'September 3 - September 16')
    """
    for before, date_text, after in _iter_token_spans(label):
        if not (re.search("[0-9]", date_text) and _NOT_A_FRACTION.search(date_text)):
            continue
        if re.search(f"{_ROUND_WORD_PATTERN}$", before, re.IGNORECASE):
            continue  # the number is the round number
        # A single date must be delimited, or "Long March 2" would parse as one.
        is_delimited = before.rstrip().endswith((*_SEPARATORS, "(", "[")) and not after.strip(" )]")
        with suppress(UserError):
            parse_date_candidates(date_text, None, today)
            if is_delimited or split_date_range(date_text)[1]:
                parts = before.rstrip(f"{_SEPARATORS}(["), after.lstrip(f"{_SEPARATORS})]")
                return " ".join(filter(None, parts)), date_text
    return label, None


def _iter_token_spans(label: str) -> Iterator[tuple[str, str, str]]:
    """Yield `(before, span, after)` for each contiguous token span of `label`, longest first."""
    tokens = list(re.finditer(r"\w+(?:[./-]\w+)*", label))
    spans = [(token.start(), token.end()) for token in tokens]
    spans += [(first.start(), last.end()) for first, last in combinations(tokens, 2)]
    for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
        yield label[:start], label[start:end], label[end:]
