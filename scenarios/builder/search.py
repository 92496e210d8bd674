"""Filter design listings by name, tonnage and year."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from rules.errors import ParseError
from rules.notation import normalize_name
from scenarios.builder.listings import Listing

Bounds = tuple[int, int]

WEIGHT_CLASSES = {"light": (20, 35), "medium": (40, 55), "heavy": (60, 75), "assault": (80, 100)}
_RANGE_PATTERN = re.compile(r"(\d{1,4})(?:\s*(?:-|–|to)\s*(\d{1,4}))?\s*(?:t|tons?)?")


@dataclass(frozen=True, slots=True)
class DesignFilter:
    name: str = ""
    tons: Bounds | None = None
    years: Bounds | None = None

    def filter_listings(self, listings: Iterable[Listing]) -> list[Listing]:
        """Return the matching `listings`. A year filter excludes designs of unknown year."""
        tokens = [normalize_name(token) for token in self.name.split()]
        min_tons, max_tons = self.tons or (0, 1000)
        min_year, max_year = self.years or (0, 9999)
        return [
            listing
            for listing in listings
            if min_tons <= listing.tons <= max_tons
            and min_year <= listing.year <= max_year
            and all(token in listing.key for token in tokens)
        ]


def parse_design_filter(name: str, tons: str, years: str) -> DesignFilter:
    """Parse the search form's fields. A single year is an upper bound.

    Raise `ParseError` if `tons` or `years` is invalid.

    >>> parse_design_filter("atlas ", "Heavy", "3025")
    DesignFilter(name='atlas', tons=(60, 75), years=(1, 3025))
    """
    tons_bounds = WEIGHT_CLASSES.get(tons.strip().lower()) or _parse_bounds(
        tons, "A weight is like 55, 40-55, or light, medium, heavy or assault."
    )
    year_bounds = _parse_bounds(years, "A year is like 3025, for all up to then, or 2750-3025.")
    return DesignFilter(
        name.strip(),
        tons_bounds,
        (1, year_bounds[0]) if year_bounds and year_bounds[0] == year_bounds[1] else year_bounds,
    )


def _parse_bounds(text: str, error_message: str) -> Bounds | None:
    if not text.strip():
        return None
    if not (regex_match := _RANGE_PATTERN.fullmatch(text.strip().lower())):
        raise ParseError(error_message)
    low, high = sorted((int(regex_match[1]), int(regex_match[2] or regex_match[1])))
    return low, high
