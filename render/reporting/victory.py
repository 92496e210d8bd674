"""Explain a victory from the final state of the 'Mechs."""

from itertools import combinations

from render.missions import explain_mission_result
from rules.formatting import format_list
from rules.mech import Fate, Mech
from scenarios.definition.sides import capitalize_first
from scenarios.definition.victory import RangeCondition, UnitCountCondition
from scenarios.missions.schema import Goal
from scenarios.model.view import View

MAX_NAMED_MECH_COUNT = 3  # longer lists use tags only
_FATE_PHRASES = {
    Fate.EJECTED: ("was abandoned", "were abandoned"),
    Fate.LEFT_MAP: ("has left the map", "have left the map"),
}


def explain_victory(view: View, condition_index: int) -> str:
    """Return the victory condition at `condition_index` and the 'Mechs that met it.

    The text has no final full stop.
    """
    scenario = view.scenario
    if condition_index >= len(scenario.victory) or isinstance(
        condition := scenario.victory[condition_index], Goal
    ):
        return explain_mission_result(view, condition_index)
    details = (
        _describe_range_condition(view, condition)
        if isinstance(condition, RangeCondition)
        else _describe_count_condition(view, condition)
    )
    text = capitalize_first(
        ": ".join(filter(None, (condition.format_condition(scenario), details)))
    )
    opposing_conditions = (
        other
        for other in scenario.victory[condition_index:]
        if not isinstance(other, Goal) and other.winner != condition.winner
    )
    if opposing_condition := next(
        (other for other in opposing_conditions if other.is_met(view)), None
    ):
        losers, winners = (
            scenario.get_side(opposing_condition.winner),
            scenario.get_side(condition.winner),
        )
        text += (
            f". {capitalize_first(losers.possessive)} condition is met too, but the scenario puts "
            f"{winners.possessive} first"
        )
    return text


def _describe_range_condition(view: View, condition: RangeCondition) -> str:
    pairs = combinations(condition.list_counted_mechs(view), 2)
    pair = max(pairs, key=lambda pair: pair[0].hex.get_range_to(pair[1].hex), default=None)
    if pair is None:
        return ""
    positions_text = format_list(f"{mech} in {view.board.format_hex(mech.hex)}" for mech in pair)
    return f"{positions_text}, at range {pair[0].hex.get_range_to(pair[1].hex)}"


def _describe_count_condition(view: View, condition: UnitCountCondition) -> str:
    """Return text naming the 'Mechs that `condition` excludes, why, and those it counts."""
    side, counted_mechs = (
        view.scenario.get_side_index(condition.of),
        condition.list_counted_mechs(view),
    )
    by_reason: dict[tuple[str, str], list[Mech]] = {}
    for mech in view.state.mechs:
        if mech.side == side and mech not in counted_mechs:
            by_reason.setdefault(_get_exclusion_phrases(mech), []).append(mech)
    excluded_text = format_list(
        _format_mech_clause(mechs, *reason) for reason, mechs in by_reason.items()
    )
    remaining_text = (
        f"only {_format_mech_clause(counted_mechs, 'counts', 'count')}" if counted_mechs else ""
    )
    return ", so ".join(filter(None, (excluded_text, remaining_text)))


def _get_exclusion_phrases(mech: Mech) -> tuple[str, str]:
    """Return the singular and plural phrases for why `mech` no longer counts."""
    if mech.fate:
        return _FATE_PHRASES.get(mech.fate, ("is destroyed", "are destroyed"))
    if mech.leg_count:
        return "is shut down", "are shut down"
    return "has lost both legs", "have lost both legs"


def _format_mech_clause(mechs: list[Mech], singular_phrase: str, plural_phrase: str) -> str:
    names = (mech.tag if len(mechs) > MAX_NAMED_MECH_COUNT else str(mech) for mech in mechs)
    return f"{format_list(names)} {plural_phrase if mechs[1:] else singular_phrase}"
