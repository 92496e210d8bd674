"""Validation of a mission: undefined names, and parts that could have no effect."""

from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

from rules.board import Board
from rules.errors import InvalidDataError, UserError
from rules.files.text import sanitize_excerpt
from rules.files.validation import format_suggestion
from rules.notation import normalize_name, parse_hex
from scenarios.definition.match_config import MatchConfig
from scenarios.definition.scenario import Scenario
from scenarios.definition.sides import PresetMech, RegionZone
from scenarios.definition.spec import Spec
from scenarios.missions.evaluator import MissionEvaluator, is_fixed_region, iter_region_names
from scenarios.missions.markers import MAX_MARKERS
from scenarios.missions.references import get_zone_names, is_hex_name
from scenarios.missions.regions import FIXED_NAMES, Region
from scenarios.missions.schema import (
    CONTINUOUS_EFFECT_KEYS,
    DRAW,
    HERE,
    IT,
    MECH_EFFECT_KEYS,
    Amount,
    Effect,
    Goal,
    MarkerKind,
    MechSet,
    MissionChoice,
    MissionRule,
    Requirement,
    Trigger,
)
from scenarios.model.state import PublicState
from scenarios.model.view import View

MAX_PART_COUNT = 600
RESERVED_NAMES = (IT, HERE, DRAW, "turn", "bid", *FIXED_NAMES)


def iter_parts(value: Any, path: str = "") -> Iterator[tuple[str, Spec]]:
    """Yield the field path and value of every `Spec` nested in `value`."""
    if isinstance(value, Spec):
        yield path, value
        fields = type(value).model_fields
        value = {fields[name].alias or name: child for name, child in value if name != "designs"}
    if isinstance(value, dict | tuple):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from iter_parts(child, f"{path}.{key}".lstrip("."))


def iter_validation_errors(scenario: Scenario, board: Board) -> Iterator[str]:
    parts = list(iter_parts(scenario))
    if len(parts) > MAX_PART_COUNT:
        yield f"This mission is too large: the limit is {MAX_PART_COUNT} tables and names in all."
    names = _collect_names_by_kind(scenario, [part for _, part in parts])
    yield from _iter_name_errors(scenario, [part for _, part in parts])
    for path, part in parts:
        for field_name, name, kind in _iter_references(part):
            if name not in names[kind] and not (kind == "place" and is_hex_name(name)):
                location = path if field_name == "name" else f"{path}.{field_name}"
                hint = format_suggestion(name, names[kind]) if names[kind] else "The file has none."
                yield f"{location}: there is no {kind} {sanitize_excerpt(name)!r}. {hint}"
        if isinstance(part, Region):
            yield from (f"{path}: {reason}" for reason in _iter_board_errors(part, board))
    try:
        TopologicalSorter(
            {name: set(iter_region_names(region)) for name, region in scenario.places.items()}
        ).prepare()
    except CycleError as error:
        yield f"places.{error.args[1][0]}: it is described in terms of itself."
    if (
        _count_region_parts(scenario, Region(any=tuple(scenario.places.values())[:100]), {})
        > MAX_PART_COUNT
    ):
        yield f"places: spelled out, they come to over {MAX_PART_COUNT} parts."
    for path, part in parts:
        yield from (f"{path}{reason}" for reason in _iter_usage_errors(scenario, part))


def check_marker_count(config: MatchConfig) -> None:
    """Raise `InvalidDataError` if the mission starts with more than `MAX_MARKERS` markers."""
    evaluator, marker_count = MissionEvaluator(View(config, PublicState(""))), 0
    for name, kind in config.scenario.markers.items():
        marker_count += evaluator.get_mask(kind.at).bit_count() if kind.at else 0
        if marker_count > MAX_MARKERS:
            raise InvalidDataError(
                f"markers.{name}.at: the mission would start with {marker_count:,} markers, and "
                f"the limit is {MAX_MARKERS:,}."
            )


def _count_region_parts(scenario: Scenario, region: Region, count_cache: dict[str, int]) -> int:
    for name in iter_region_names(region):
        if name in scenario.places and name not in count_cache:
            count_cache[name] = _count_region_parts(scenario, scenario.places[name], count_cache)
    return sum(count_cache.get(name, 1) for name in iter_region_names(region)) + 1


def _collect_names_by_kind(scenario: Scenario, parts: Collection[Spec]) -> dict[str, list[str]]:
    choices, sides = scenario.choices, [side.name for side in scenario.sides]
    markers = [*scenario.markers, *(name for name in choices if choices[name].hexes)]
    labels = [part.label for part in parts if isinstance(part, Effect) and part.label]
    given_names = [part.name for part in parts if isinstance(part, PresetMech) and part.name]
    mechs = [*sides, *labels, *given_names, *(name for name in choices if choices[name].mechs), IT]
    return {
        "side": sides,
        "winner": [*sides, DRAW],
        "marker": markers,
        "label": labels,
        "name for 'Mechs": mechs,
        "place": [
            *scenario.places,
            *markers,
            *get_zone_names(scenario),
            *FIXED_NAMES,
            *mechs,
            HERE,
        ],
        "number": [
            "turn",
            *(["bid"] if scenario.has_bid else []),
            *(name for name in choices if choices[name].turn or choices[name].number),
        ],
        "secret choice": [name for name in choices if choices[name].secret],
        "reinforcement": [wave.name for side in scenario.sides for wave in side.reinforcements],
    }


def _iter_name_errors(scenario: Scenario, parts: Collection[Spec]) -> Iterator[str]:
    names = _collect_names_by_kind(scenario, parts)
    given_names = {part.name for part in parts if isinstance(part, PresetMech) and part.name}
    seen = set(map(normalize_name, RESERVED_NAMES))
    hex_choice_names = {name for name, choice in scenario.choices.items() if choice.hexes}
    markers = [name for name in scenario.markers if name not in hex_choice_names]
    declared_names = (
        *scenario.places,
        *markers,
        *scenario.choices,
        *set(names["label"]),
        *given_names,
        *names["reinforcement"],
    )
    for name in (*names["side"], *declared_names):
        if (
            not normalize_name(name)
            or normalize_name(name) in seen
            or is_hex_name(name)
            or len(name) > 30
        ):
            yield f"{sanitize_excerpt(name)!r} cannot be a name: it is taken, too long, or a hex's."
        seen.add(normalize_name(name))


_REFERENCES: dict[type, dict[str, str]] = {
    Region: {"name": "place"},
    MechSet: {"name": "name for 'Mechs", "side": "side", "carrying": "marker"},
    Amount: {"name": "number", "markers": "marker", "score": "side"},
    Effect: {
        **dict.fromkeys(("joins", "commanded_by", "side"), "side"),
        **dict.fromkeys(("take", "drop", "place", "remove"), "marker"),
        "unlabel": "label",
        "reveal": "secret choice",
        "arrive": "reinforcement",
    },
    MissionRule: {"markers": "marker"},
    MissionChoice: {"side": "side"},
    Goal: {"winner": "winner"},
}


def _iter_references(part: Spec) -> Iterator[tuple[str, str, str]]:
    for kind, fields in _REFERENCES.items():
        for field_name in fields if isinstance(part, kind) else ():
            value = getattr(part, field_name)
            for name in value if isinstance(value, tuple) else filter(None, [value]):
                yield field_name, name, fields[field_name]


def _iter_board_errors(region: Region, board: Board) -> Iterator[str]:
    letters = [part.letter for part in board.parts]
    if region.sheet and region.sheet.upper() not in letters:
        yield (
            f"there is no sheet {sanitize_excerpt(region.sheet)!r}. "
            f"{format_suggestion(region.sheet, letters)}"
        )
    try:
        if region.name and is_hex_name(region.name):
            parse_hex(board, region.name)
    except UserError as error:
        yield str(error)


def _iter_usage_errors(scenario: Scenario, part: Spec) -> Iterator[str]:
    children = (
        [child for _, child in iter_parts(part)]
        if isinstance(part, Goal | MissionChoice | MissionRule)
        else []
    )
    has_roll = any(isinstance(child, Requirement) and child.roll for child in children)
    is_continuous = isinstance(part, MissionRule) and Trigger.ALWAYS in part.when
    if has_roll and (is_continuous or not isinstance(part, MissionRule)):
        yield ".if: only a rule that acts at some point can roll. Have one set a label or a score."
    fixed_region = (
        part.place
        if isinstance(part, RegionZone)
        else part.at
        if isinstance(part, MarkerKind)
        else None
    )
    if fixed_region and not is_fixed_region(scenario, fixed_region):
        yield ": this place must be known from the start: hexes, edges, sheets or terrain."
    if isinstance(part, RegionZone) and set(iter_region_names(part.place)) & set(
        get_zone_names(scenario)
    ):
        yield ": a zone cannot be described by a zone. Name a place in [places], and use that."
    if isinstance(part, MissionRule):
        yield from _iter_rule_errors(part, is_continuous)


def _iter_rule_errors(rule: MissionRule, is_continuous: bool) -> Iterator[str]:
    if Trigger.OWN_DEPLOYMENT in rule.when:
        yield '.when: "own deployment" is for a choice. A rule can use "deployed".'
    if is_continuous and (len(rule.when) > 1 or rule.once):
        yield '.when: "always" cannot go with another time, or with once.'
    for effect in rule.then:
        effect_keys = effect.specified_keys
        if is_continuous and (invalid_keys := sorted(effect_keys - CONTINUOUS_EFFECT_KEYS)):
            yield (
                f'.then.{invalid_keys[0]}: with "always", use only '
                f"{', '.join(sorted(CONTINUOUS_EFFECT_KEYS))}."
            )
        if not is_continuous and (invalid_keys := sorted(effect_keys & CONTINUOUS_EFFECT_KEYS)):
            yield (
                f'.then.{invalid_keys[0]}: this needs when = "always". To start it later, '
                "use a label."
            )
        has_mech = rule.has_mech_subject or effect.to or is_continuous
        if not has_mech and (invalid_keys := sorted(effect_keys & MECH_EFFECT_KEYS)):
            yield (
                f".then.{invalid_keys[0]}: say which 'Mechs, with mechs in the rule or to "
                "in its then."
            )
        if effect.score and not (has_mech or effect.side):
            yield ".then.score: say who scores, with side."
        if (effect.move or effect.spread) and not rule.markers:
            yield ".then: to move or spread markers, name them with markers in the rule."
        if effect.place and not (effect.at or rule.has_mech_subject or rule.markers):
            yield ".then.place: say where, with at."
        if effect.stop and Trigger.ENTERS not in rule.when:
            yield '.then.stop: this needs when = "enters".'
        if not effect_keys - {"to", "table", "at", "hexes", "avoiding", "side"}:
            yield ".then: it does nothing. Add an effect, such as heat = 5."
