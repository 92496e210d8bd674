"""Error messages for scenario files: the field, the error and a suggested correction."""

from collections.abc import Sequence
from itertools import pairwise

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rules.files.validation import (
    MAX_ERROR_COUNT,
    MIN_SIMILARITY,
    format_choice_error,
    format_error,
    format_errors,
    format_field_path,
    format_suggestion,
)
from scenarios.definition.scenario import Scenario, SheetPlacement
from scenarios.definition.sides import (
    AnywhereZone,
    EdgeZone,
    Force,
    NearZone,
    PresetMech,
    Reinforcement,
    Side,
)
from scenarios.definition.spec import Spec
from scenarios.definition.victory import RangeCondition, UnitCountCondition
from scenarios.missions.regions import Region
from scenarios.missions.schema import (
    COMPARISONS,
    Amount,
    Effect,
    Goal,
    MarkerKind,
    MechSet,
    MissionChoice,
    MissionRule,
    Requirement,
)
from scenarios.special.kinds import SPECIAL_RULES

__all__ = ["MAX_ERROR_COUNT", "MIN_SIMILARITY", "format_scenario_errors", "format_suggestion"]

_TABLES: dict[str | int, type[Spec]] = {
    **{"board": SheetPlacement, "sides": Side, "force": Force, "reinforcements": Reinforcement},
    **{"rules": MissionRule, "choices": MissionChoice, "markers": MarkerKind, "then": Effect},
    **{"ahead": Goal, "if": Requirement, "all": Requirement, "not": Requirement},
    **dict.fromkeys(
        ("places", "place", "in", "at", "around", "outside", "sees", "avoiding"), Region
    ),
    **dict.fromkeys(("mechs", "of", "to", "some", "none", "except", "count", "tons"), MechSet),
    **dict.fromkeys(("battle_value", "widest"), MechSet),
    **dict.fromkeys((*COMPARISONS, "minus", "roll", "turn", "from_turn", "until_turn"), Amount),
}
_KINDS: dict[str | int, type[Spec]] = {
    "near": NearZone,
    "edge": EdgeZone,
    "anywhere": AnywhereZone,
    "count": UnitCountCondition,
    "range": RangeCondition,
}
# Each of these error types has one source in a scenario, so its message can be specific.
_ERROR_MESSAGES = {
    "string_pattern_mismatch": "it must be one letter, A to Z.",
    "string_too_short": "it needs a letter or a digit.",
}


def format_scenario_errors(error: ValidationError) -> str:
    """Return one sentence for each of the first few errors in `error`."""
    return format_errors(error, _format_scenario_error)


def _get_table_model(path: Sequence[str | int]) -> type[Spec]:
    table: type[Spec] = Scenario
    for parent, part in pairwise(("", *path)):
        if table in (Side, Reinforcement) and part == "mechs":
            table = PresetMech
        elif parent not in ("places", "markers", "choices") and part != "count":
            table = (_KINDS | SPECIAL_RULES | _TABLES).get(part, table)
        elif part == "count":
            table = UnitCountCondition if table is Scenario else MechSet
    return table


def _format_scenario_error(error: ErrorDetails) -> str:
    # pydantic inserts a union member's tag after the list index, or after "zone".
    tags = {"zone", "victory", "special"}
    path = error["loc"]
    field_path = tuple(
        part
        for index, part in enumerate(path)
        if not (index and path[index - 1] == "zone" and path[0] == "sides" and part != "kind")
        and not (index == 2 and path[0] in tags and part != "kind")
    )
    location = format_field_path({**error, "loc": field_path}).replace("zone.place", "zone")
    table = (
        Goal if path[0:1] == ("victory",) and path[2:-1] == ("if",) else _get_table_model(path[:-1])
    )
    if error["type"] == "union_tag_invalid":
        location += ".kind"
    message = _ERROR_MESSAGES.get(error["type"]) or format_choice_error(error)
    message = message or format_error(
        error, [field_info.alias or name for name, field_info in table.model_fields.items()]
    )
    return f"{location}: {message}" if location else message
