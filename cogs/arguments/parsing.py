"""Parse user-typed names and numbers. A fuzzy match is suggested, never accepted."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product

from rapidfuzz import fuzz

from readmodels.escaping import escape_markdown_line
from render.text import truncate_text
from rules.design import Design, parse_chassis
from rules.errors import AmbiguousInputError, ParseError, UserError
from rules.files.design_names import make_design_key
from rules.mech import Mech
from rules.notation import normalize_name
from scenarios.files.safe_names import strip_reserve_suffix
from scenarios.model.view import View

MIN_SIMILARITY = 72
MAX_LISTED_COUNT = 12
LABEL_SEPARATOR = " · "  # in an autocomplete label, between the name and each note
_MIN_SUBSTRING_LENGTH = 3


def _compute_similarity(query: str, name: str) -> float:
    """Return the similarity of `query` to `name`, from 0 to 100.

    A typo, a substring or an extra word scores high; a few shared letters do not.

    >>> [
    ...     _compute_similarity(typed, "centurion") >= MIN_SIMILARITY
    ...     for typed in ("centrion", "cetnur", "orion")
    ... ]
    [True, True, False]
    """
    scores = [fuzz.ratio(query, name)]
    if name.startswith(query):
        scores.append(90)
    if min(len(query), len(name)) >= _MIN_SUBSTRING_LENGTH and (query in name or name in query):
        scores.append(80)
    if len(query) > _MIN_SUBSTRING_LENGTH + 1:
        scores.append(0.9 * fuzz.ratio(query, name[: len(query)]))
    return max(scores)


def _find_similar_keys(query: str, names_by_key: Mapping[str, Collection[str]]) -> list[str]:
    scores = {
        key: max(_compute_similarity(query, name) for name in names_by_key[key])
        for key in names_by_key
    }
    min_score = max(MIN_SIMILARITY, max(scores.values(), default=0) - 5)
    return sorted((key for key in scores if scores[key] >= min_score), key=lambda key: -scores[key])


def resolve_name(
    text: str, aliases_by_key: Mapping[str, Iterable[str]], noun: str, help_text: str = ""
) -> str:
    """Return the only key of `aliases_by_key` whose name or alias matches `text`.

    Raise `AmbiguousInputError` if several match and `ParseError` if none does. `noun` names the
    kind of item in the error, and `help_text` explains how to add a missing one.

    >>> resolve_name("", {"Hunters": [], "Watchers": []}, "side")
    Traceback (most recent call last):
    rules.errors.ParseError: Which side? It can be: Hunters, Watchers.
    """
    names_by_key = {
        key: {normalize_name(name) for name in (key, *aliases)}
        for key, aliases in aliases_by_key.items()
    }
    query = normalize_name(text)
    matches = [key for key in names_by_key if query and query in names_by_key[key]]
    if len(matches) == 1:
        return matches[0]
    if matches:
        overflow = (
            [f"{len(matches) - MAX_LISTED_COUNT} more"] if len(matches) > MAX_LISTED_COUNT else []
        )
        raise AmbiguousInputError(
            f"Which {noun}: {' or '.join(matches[:MAX_LISTED_COUNT] + overflow)}?"
        )
    similar_keys = _find_similar_keys(query, names_by_key) if query else []
    hint = f"Did you mean {' or '.join(similar_keys[:3])}?" if similar_keys else ""
    options_text = (
        f"It can be: {', '.join(aliases_by_key)}."
        if 0 < len(aliases_by_key) <= MAX_LISTED_COUNT
        else ""
    )
    advice = hint or options_text or "Pick one from the list that appears as you type."
    if not text.strip():
        raise ParseError(f"Which {noun}? {advice}")
    unknown_text = (
        f"I know no {noun} called “{escape_markdown_line(truncate_text(text, 60))}” here."
    )
    raise ParseError(f"{unknown_text} {advice} {help_text}".strip())


def _list_design_aliases(name: str) -> list[str]:
    """Return `name` with and without its Reserves marker, its chassis and its model."""
    unmarked_name = strip_reserve_suffix(name)
    names = [
        name,
        unmarked_name,
        parse_chassis(unmarked_name),
        unmarked_name.removeprefix(parse_chassis(unmarked_name)),
    ]
    if omni := re.fullmatch(r"(.+?) \((.+?)\) (.+)", unmarked_name):  # Mad Cat (Timber Wolf) Prime
        *chassis, configuration = omni.groups()
        names += [*chassis, *(f"{chassis_name} {configuration}" for chassis_name in chassis)]
    return names


def resolve_design_name(
    text: str, names: Collection[str], noun: str = "design", help_text: str = ""
) -> str:
    """Return the one of `names` that `text` identifies, as `resolve_name` does.

    A full name takes precedence, even if it is part of another design's name.
    """
    if text in names:
        return text
    query = normalize_name(text)
    exact_matches = [name for name in names if normalize_name(name) == query]
    exact_matches = [
        name for name in exact_matches if make_design_key(name) == make_design_key(text)
    ] or exact_matches
    return resolve_name(
        text, {name: _list_design_aliases(name) for name in exact_matches or names}, noun, help_text
    )


def find_design(text: str, designs: Sequence[Design], help_text: str = "") -> Design:
    by_name = {design.name: design for design in designs}
    return by_name[resolve_design_name(text, by_name, help_text=help_text)]


def find_mech(text: str, mechs: Sequence[Mech], preferred_tags: Sequence[str] = ()) -> Mech:
    """Return the one of `mechs` whose tag, chassis or model is `text`.

    If several match, consider only those in `preferred_tags`.
    """
    by_name = {str(mech): mech for mech in mechs}
    # Strip the controller and hex that an autocomplete label may append.
    text = next(
        (name for name in by_name if text.startswith((f"{name} (", name + LABEL_SEPARATOR))), text
    )

    def resolve_among(candidates: Iterable[Mech]) -> Mech:
        names = {
            str(mech): [
                mech.tag,
                f"{mech.tag} {mech.design.name}",
                *_list_design_aliases(mech.design.name),
            ]
            for mech in candidates
        }
        return by_name[resolve_name(text, names, "'Mech")]

    try:
        return resolve_among(mechs)
    except AmbiguousInputError:
        with suppress(ParseError):
            return resolve_among(mech for mech in mechs if mech.tag in preferred_tags)
        raise


def find_own_mech(view: View, text: str) -> Mech:
    return find_mech(text, view.state.mechs, view.decision.mechs if view.decision else ())


def find_target_mech(view: View, attacker: Mech, text: str) -> Mech:
    return find_mech(
        text, view.state.mechs, [mech.tag for mech in view.battlefield.list_targets(attacker)]
    )


def parse_number(text: str, description: str, unit_pattern: str = "") -> int:
    """Parse `text` as a non-negative integer, optionally followed by `unit_pattern`.

    Raise `ParseError`, naming `description`, if it is invalid.

    >>> parse_number(" 1,200 t", "A bid", "t|tons?")
    1200
    """
    cleaned = unicodedata.normalize("NFKC", text).casefold().strip(" \"'‘’“”")
    regex_match = re.fullmatch(
        rf"([0-9]{{1,6}}|[0-9]{{1,3}},[0-9]{{3}})\s*(?:{unit_pattern})?", cleaned.strip()
    )
    if not regex_match:
        raise ParseError(f"{description} is a whole number, like {'180' if unit_pattern else '3'}.")
    return int(regex_match[1].replace(",", ""))


def parse_tons(text: str) -> int:
    return parse_number(text, "A tonnage", "t|tons?|tonnes?|turns?|bv")


_WEAPON_ABBREVIATIONS = {
    "Small Laser": "sl",
    "Medium Laser": "ml",
    "Large Laser": "ll",
    "Machine Gun": "mg",
}


def _find_weapons_by_name(text: str, design: Design) -> list[int]:
    """Return the indexes of the weapons of `design` that `text` names.

    `text` may qualify the name with a location, "front" or "rear".
    """
    mounts, query = design.weapons, normalize_name(text)
    names = {
        mount.name: [
            mount.name,
            f"{mount.name}s",
            _WEAPON_ABBREVIATIONS.get(mount.name, mount.name),
        ]
        for mount in mounts
    }
    qualified_indexes = []
    for index, mount in enumerate(mounts):
        direction = "rear" if mount.rear else "front"
        qualifiers = (direction, mount.location, f"{mount.location} {direction}")
        pairs = list(product(names[mount.name], qualifiers))
        if query == normalize_name(design.format_weapon_label(index)):
            return [index]
        if any(
            query in (normalize_name(name + qualifier), normalize_name(qualifier + name))
            for name, qualifier in pairs
        ):
            qualified_indexes.append(index)
    if qualified_indexes:
        return qualified_indexes
    name = resolve_name(text, names, "weapon")
    return [index for index, mount in enumerate(mounts) if mount.name == name]


def parse_weapons(text: str, mech: Mech) -> list[int]:
    """Return the indexes of the weapons of `mech` that `text` lists.

    `text` has 1-based numbers (`1 3`) or names (`ppc, rear ml`). A name selects every weapon with
    that name.
    """
    mounts = mech.design.weapons
    if not mounts:
        raise UserError(f"{mech} has no weapons.")
    indexes: list[int] = []
    for part in filter(normalize_name, re.split(r"[,;+](?![^(]*\))|\band\b", text)):
        if re.fullmatch(r"[0-9 ]{1,60}", part):
            indexes += [int(number) - 1 for number in part.split()]
        else:
            indexes += _find_weapons_by_name(part, mech.design)
    if not indexes or not all(0 <= index < len(mounts) for index in indexes):
        weapon_list = ", ".join(f"{number} {mount}" for number, mount in enumerate(mounts, 1))
        raise ParseError(f"Name {mech}'s weapons, or give their numbers: {weapon_list}.")
    return list(dict.fromkeys(indexes))


def split_hexes(text: str, example: str = "W1503") -> list[str]:
    """Split `text` into hex labels. Raise `ParseError`, citing `example`, on other text.

    >>> split_hexes("W1503, w 16 04 and E0103 3101")
    ['W1503', 'w 16 04', 'E0103', '3101']
    """
    pattern = r"(?:(?<![a-z])(?:west|east|[a-z])\s*)?[0-9]{2}\s*[0-9]{2}(?![0-9])"
    if normalize_name(re.sub(rf"{pattern}|\band\b", "", text, flags=re.IGNORECASE)):
        raise ParseError(
            f"Give each hex as its sheet, column and row, like {example}, with commas between."
        )
    return re.findall(pattern, text, re.IGNORECASE)
