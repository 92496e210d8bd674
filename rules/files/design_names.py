"""Identifying a design by name: its key, its chassis and model, and the other names that it has."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple, Protocol
from unicodedata import normalize

from rules.equipment.levels import Level
from rules.errors import InvalidDataError
from rules.files.design_toml import load_built_in_designs
from rules.files.text import MEGABYTE, list_content_lines, read_file_text
from rules.notation import normalize_name

NAME_CHANGES_FILENAME = "name_changes.txt"
MAX_NAME_CHANGES_BYTES = MEGABYTE
MAX_NAME_CHANGE_CHAIN_LENGTH = 20  # which also ends a cycle

_CLAN_CHASSIS = re.compile(r"([^()]+) \(([^()]+)\)")
# Tried in this order on a name whose file is unavailable.
_CHASSIS_AND_MODEL_PATTERNS = (
    re.compile(r"([^()\d]+ \([^()]+\)) (.+)"),  # Mad Cat (Timber Wolf) Prime
    re.compile(r"(.+?) (\S*\d.*|[A-Z]+-[A-Z].*|[('\"].*)"),  # Atlas AS7-D (Danielle)
    re.compile(r"(.+) (Prime|[A-Z])"),  # Cougar A
)


class NamedDesign(Protocol):
    """A design or its listing. `full_chassis` is empty if its file's split was not stored."""

    @property
    def name(self) -> str: ...
    @property
    def full_chassis(self) -> str: ...
    @property
    def model(self) -> str: ...


class DesignName(NamedTuple):
    """A `NamedDesign` of which only the name is known."""

    name: str
    full_chassis: str = ""
    model: str = ""


def make_design_key(name: str) -> str:
    """Return the identity key of `name`, which ignores case and repeated whitespace.

    >>> make_design_key(" Marauder  II C"), make_design_key("MARAUDER IIC")
    ('marauder ii c', 'marauder iic')
    """
    return "".join(filter(str.isprintable, " ".join(normalize("NFC", name).casefold().split())))


def make_fuzzy_key(name: str) -> str:
    """Return `name` without punctuation or spaces, except a space before a one-character model.

    >>> [make_fuzzy_key(name) for name in ("Urban Mech UM-R60", "Marauder II C", "Atlas AS7 D")]
    ['urbanmechumr60', 'marauderii c', 'atlasas7d']
    """
    key = ""
    for word in map(normalize_name, name.split()):
        is_separate = len(word) == 1 and key != "" and word.isdigit() == key[-1].isdigit()
        key += f" {word}" if is_separate else word
    return key


def split_design_name(name: str) -> tuple[str, str]:
    """Infer the chassis and the model from `name` alone."""
    for pattern in _CHASSIS_AND_MODEL_PATTERNS:
        if match := pattern.fullmatch(name):
            return match[1], match[2]
    return name, ""


def get_chassis_and_model(design: NamedDesign) -> tuple[str, str]:
    if design.full_chassis:
        return design.full_chassis, design.model
    return split_design_name(design.name)


def list_aliases(full_chassis: str, model: str) -> list[str]:
    """Return the alternative names of a design whose `full_chassis` has two names.

    >>> list_aliases("Mad Cat (Timber Wolf)", "Prime")
    ['Mad Cat Prime', 'Timber Wolf Prime', 'Timber Wolf (Mad Cat) Prime']
    """
    if not (match := _CLAN_CHASSIS.fullmatch(full_chassis)):
        return []
    first, second = match.groups()
    return [f"{chassis} {model}".strip() for chassis in (first, second, f"{second} ({first})")]


@cache
def get_built_in_keys() -> frozenset[str]:
    """Return the keys of the built-in designs' names and aliases, at every rules level."""
    return frozenset(
        make_design_key(name)
        for design in load_built_in_designs(Level.STANDARD).values()
        for name in (design.name, *list_aliases(*get_chassis_and_model(design)))
    )


@lru_cache(maxsize=8192)  # an index of the whole library is rebuilt for each panel that needs one
def _make_keys(name: str, full_chassis: str, model: str) -> tuple[str, ...]:
    """Return the design key of `name`, followed by its fuzzy keys in order of precedence."""
    parts = get_chassis_and_model(DesignName(name, full_chassis, model))
    # The file's own name differs from `name` if that was truncated.
    spellings = name, " ".join(parts), *list_aliases(*parts)
    return make_design_key(name), *map(make_fuzzy_key, spellings)


class DesignNameIndex:
    """Resolves a name: exactly, then by a name change, then by an unambiguous fuzzy key or alias.

    `name_changes` maps the design key of an old name to its next name.
    """

    def __init__(self, designs: Iterable[NamedDesign], name_changes: Mapping[str, str]) -> None:
        self._name_changes = name_changes
        self._by_key: dict[str, str] = {}
        # A fuzzy key's best precedence, and its design's name, or None if two designs tie.
        self._by_fuzzy_key: dict[str, tuple[int, str | None]] = {}
        for design in designs:
            key, *fuzzy_keys = _make_keys(design.name, design.full_chassis, design.model)
            if key not in self._by_key:
                self._by_key[key] = design.name
                for precedence, fuzzy_key in enumerate(fuzzy_keys):
                    self._add_fuzzy_key(fuzzy_key, precedence, design.name)

    def _add_fuzzy_key(self, fuzzy_key: str, precedence: int, name: str) -> None:
        previous = self._by_fuzzy_key.get(fuzzy_key)
        if previous is None or precedence < previous[0]:
            self._by_fuzzy_key[fuzzy_key] = precedence, name
        elif precedence == previous[0]:
            self._by_fuzzy_key[fuzzy_key] = precedence, None

    def resolve_name(self, text: str) -> str | None:
        keys = list(self._follow_name_changes(make_design_key(text)))
        candidates = [
            *map(self._by_key.get, keys),
            *(self._by_fuzzy_key.get(make_fuzzy_key(key), (0, None))[1] for key in keys),
        ]
        return next(filter(None, candidates), None)

    def _follow_name_changes(self, key: str) -> Iterator[str]:
        for _ in range(MAX_NAME_CHANGE_CHAIN_LENGTH):
            yield key
            if key not in self._name_changes:
                return
            key = make_design_key(self._name_changes[key])


def read_name_changes(data: bytes) -> dict[str, str]:
    r"""Parse MegaMek's `old name|new name` lines into new names by old key. Ignore other lines.

    >>> read_name_changes(b"# A comment\nBrute (Standard) |Brute")
    {'brute (standard)': 'Brute'}
    """
    name_changes: dict[str, str] = {}
    for _, line in list_content_lines(read_file_text(data, MAX_NAME_CHANGES_BYTES)):
        old_name, new_name, *_ = f"{line}|".split("|")
        if (old_key := make_design_key(old_name)) and new_name.strip():
            name_changes.setdefault(old_key, new_name.strip())
    if not name_changes:
        raise InvalidDataError("It has no line of the form `old name|new name`.")
    return name_changes
