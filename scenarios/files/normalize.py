"""Parsing a scenario file, with letter case, spacing and quotation marks normalized."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from unicodedata import normalize

from rules.design import Design
from rules.errors import InvalidDataError
from rules.files.design_names import DesignName, DesignNameIndex, make_fuzzy_key
from rules.files.design_toml import GEAR_NAMES
from rules.files.text import is_displayable
from rules.locations import Location
from rules.mech import Ban
from rules.notation import normalize_name
from scenarios.definition.scenario import BidUnit
from scenarios.files.safe_names import sanitize_name
from scenarios.missions.references import is_hex_name
from scenarios.missions.regions import FIXED_NAMES
from scenarios.missions.schema import DRAW, HERE, IT, CompassDirection, Status, Trigger
from scenarios.special.kinds import SPECIAL_RULES

MAX_DOTS_PER_LINE = 100
MAX_ITEM_COUNT = 10_000  # keys and values; 50 of the largest designs have under 5,000
MAX_TEXT_LENGTH = 1000
MAX_NESTING_DEPTH = 14  # nested tables and lists

_KEYWORDS = (
    *(*Trigger, *Status, *CompassDirection, *Ban, *BidUnit),
    *("in order", "by turns", "in all", "light woods", "heavy woods"),
)
_KEYWORD_FIELDS = (
    *("when", "is", "is_not", "move", "spread", "ban", "bid", "deployment", "terrain", "look"),
    *("once", "edge", "table"),
)
_NAME_FIELDS = (
    *("name", "winner", "side", "of", "zone", "in", "at", "around", "outside", "any", "sees"),
    *("avoiding", "mechs", "to", "some", "none", "except", "carrying", "count", "tons"),
    *("battle_value", "widest", "markers", "score", "minus", "turn", "from_turn", "until_turn"),
    *("roll", "at_least", "more_than", "at_most", "less_than", "exactly", "reveal", "joins"),
    *("commanded_by", "label", "unlabel", "take", "drop", "place", "remove", "arrive"),
)

GEAR = tuple(GEAR_NAMES)

# An unterminated string matches to the end, so that no text is scanned twice.
_TOKEN = re.compile(
    r"""(?m:^)```[a-z]*
    | (?P<kept>\#.*
        | "{3}(?:[^"\\]|\\[\s\S]|"(?!""))*+(?:"{3,5})? | '{3}(?:[^']|'(?!''))*+(?:'{3,5})?
        | "(?:[^"\\\n]|\\.)*+" | '[^'\n]*+'? )
    | ["“”„](?P<curly>(?:[^"“”\\\n]|\\.)*+)(?P<closed>["“”])?
    | (?P<word>(?<![\w-])[A-Za-z][A-Za-z0-9_-]*)
    | [^\S\n] | [\u200b\ufeff]""",
    re.VERBOSE,
)


class _NameResolver:
    """A callable that returns the known name that matches some text, or else the text.

    >>> list(map(_NameResolver(["Atlas AS7-D"]), ["ATLAS as7d", "Atlus"]))
    ['Atlas AS7-D', 'Atlus']
    """

    def __init__(self, known: Iterable[str]) -> None:
        self._known = {normalize_name(name): name for name in known}

    def __call__(self, text: str) -> str:
        return self._known.get(normalize_name(text), text)


def parse_scenario_data(
    text: str,
    sheets: Iterable[str],
    designs: Mapping[str, Design],
    name_changes: Mapping[str, str] = {},
) -> dict[str, Any]:
    """Parse the TOML `text`, and replace each known name with its canonical spelling."""
    spellings: dict[str, str] = {}
    data = _parse_toml(text, spellings)
    custom_designs = _normalize_custom_designs(data.get("designs"), spellings)
    sides = data.get("sides")
    side_tables = (
        [side for side in sides if isinstance(side, dict)] if isinstance(sides, list) else []
    )
    for side in side_tables:
        if isinstance(side.get("name"), str):
            side["name"] = sanitize_name(normalize_line(side["name"]))
    side_names = [table["name"] for table in side_tables if isinstance(table.get("name"), str)]
    resolve_name = _NameResolver(
        [*_collect_mission_names(data, side_names, spellings), *side_names]
    )
    resolve_sheet, resolve_keyword = _NameResolver(sheets), _NameResolver(_KEYWORDS)
    design_index = DesignNameIndex(
        [*map(DesignName, custom_designs or ()), *designs.values()], name_changes
    )
    normalizers: dict[str, Any] = {
        **dict.fromkeys(
            _NAME_FIELDS, lambda text: text.upper() if is_hex_name(text) else resolve_name(text)
        ),
        **dict.fromkeys(_KEYWORD_FIELDS, lambda text: resolve_keyword(text.lower())),
        **dict.fromkeys(("letter", "tag", "facing", "lost"), str.upper),
        **dict.fromkeys(("counting", "defaults"), normalize_name),
        **dict.fromkeys(
            ("designs", "design"), lambda text: design_index.resolve_name(text) or text
        ),
        "pilot": sanitize_name,
        "kind": lambda text: _NameResolver(SPECIAL_RULES)(normalize_name(text)),
        "format": lambda value: 1 if value == "1" else value,
        "sheet": lambda text: resolve_sheet(re.sub(r"(?i)\.(board|sheet)$", "", text)),
    }
    normalized: dict[str, Any] = _normalize_values(data, "", normalizers)
    if "name" in data:
        normalized["name"] = _normalize_values(data["name"], "", {})
    return normalized if custom_designs is None else normalized | {"designs": custom_designs}


def _collect_mission_names(
    data: dict[str, Any], sides: Iterable[str], spellings: Mapping[str, str]
) -> list[str]:
    """Return every name that a rule may refer to.

    Normalize in place the keys of `data` that are names.
    """
    names = [IT, HERE, DRAW, "turn", "bid", *FIXED_NAMES, *(f"{side} zone" for side in sides)]
    for section in ("places", "markers", "choices"):
        if isinstance(tables := data.get(section), dict):
            data[section] = {
                sanitize_name(normalize_line(spellings.get(key, key).replace("_", " "))): table
                for key, table in tables.items()
            }
            if len(data[section]) < len(tables):
                raise InvalidDataError(f"{section}: two of them have the same name.")
            names += data[section]
    declared_names = (
        *_iter_values_for_key("name", data.get("sides")),
        *_iter_values_for_key("label", data.get("rules")),
    )
    return [*(sanitize_name(normalize_line(name)) for name in declared_names), *names]


def _iter_values_for_key(key: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        if isinstance(value, dict) and isinstance(value.get(key), str):
            yield value[key]
        for child in value.values() if isinstance(value, dict) else value:
            yield from _iter_values_for_key(key, child)


def _parse_toml(text: str, spellings: dict[str, str]) -> dict[str, Any]:
    """Parse `text` with bare keys lowercased. Record each key's first spelling in `spellings`."""

    def normalize_token(token: re.Match[str]) -> str:
        if word := token["word"]:
            spellings.setdefault(key := word.lower().replace("-", "_"), word)
            return key
        if token["curly"] is not None:  # typed by phones and word processors
            return '"' + token["curly"] + ('"' if token["closed"] else "")
        return token["kept"] or " "  # unusual whitespace, or a Markdown code fence

    # tomllib's time grows with the square of a dotted key's length.
    if any(line.count(".") > MAX_DOTS_PER_LINE for line in text.split("\n")):
        raise InvalidDataError(
            f"This TOML is nested too deeply: the limit is {MAX_DOTS_PER_LINE} dots in a line."
        )
    standardized = _TOKEN.sub(normalize_token, text)
    _check_length(standardized)
    try:
        data = tomllib.loads(standardized)
        _check_depth(data)
    except tomllib.TOMLDecodeError as error:
        raise InvalidDataError(
            f"This is not valid TOML: {error}.{_format_error_line(text, error)}"
        ) from None
    except RecursionError, ValueError:  # tomllib does not wrap these in TOMLDecodeError
        raise InvalidDataError(
            "This TOML is nested too deeply, or has a number that is too long."
        ) from None
    return data


def _check_length(text: str) -> None:
    """Raise `InvalidDataError` if `text` has more than `MAX_ITEM_COUNT` keys and values.

    Each one costs tomllib and pydantic far more than its size suggests.
    """
    structure_text = _TOKEN.sub(lambda token: "" if token["kept"] else token[0], text)
    if (
        sum(map(structure_text.count, "=.,[{")) > MAX_ITEM_COUNT
        or len(structure_text) > 20 * MAX_ITEM_COUNT
    ):
        raise InvalidDataError(
            f"This TOML is too long: the limit is {MAX_ITEM_COUNT:,} keys and values."
        )


def _check_depth(value: Any, remaining_depth: int = MAX_NESTING_DEPTH) -> None:
    if isinstance(value, dict | list):
        if not remaining_depth:
            raise RecursionError
        for child in value.values() if isinstance(value, dict) else value:
            _check_depth(child, remaining_depth - 1)


def _format_error_line(text: str, error: Exception) -> str:
    regex_match = re.search(r"at line (\d+), column \d+\)$", str(error))
    line = normalize_line(text.split("\n")[int(regex_match[1]) - 1])[:80] if regex_match else ""
    return f" That line is: {line}" if line else ""


def normalize_line(text: str) -> str:
    collapsed = " ".join(text.split())[:MAX_TEXT_LENGTH]
    return normalize("NFC", "".join(filter(is_displayable, collapsed))).strip()


def _normalize_values(value: Any, key: str, normalizers: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        return {name: _normalize_values(child, name, normalizers) for name, child in value.items()}
    if isinstance(value, list):
        return [_normalize_values(child, key, normalizers) for child in value]
    return normalizers.get(key, str)(normalize_line(value)) if isinstance(value, str) else value


def _normalize_custom_designs(tables: Any, spellings: Mapping[str, str]) -> dict[str, Any] | None:
    if not isinstance(tables, dict):
        return None
    custom_designs: dict[str, Any] = {}
    seen, item, location = (
        set(),
        _NameResolver(GEAR),
        _NameResolver(location.value for location in Location),
    )
    for key, table in tables.items():
        name = sanitize_name(normalize_line(spellings.get(key, key)))
        if make_fuzzy_key(name) in seen:
            raise InvalidDataError(f"designs.{name[:50]}: two designs have that name.")
        seen.add(make_fuzzy_key(name))
        if isinstance(table, dict) and isinstance(gear := table.get("gear"), dict):
            normalized_gear = {
                location(location_name): _normalize_values(items, "", {"": item})
                for location_name, items in gear.items()
            }
            table = table | {"gear": normalized_gear}
        custom_designs[name] = table
    return custom_designs
