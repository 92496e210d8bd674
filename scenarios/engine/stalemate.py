"""Detect a position in which neither side can win.

A side can win if it could cause one of its conditions to be met, however unlikely that is. An
action by the opponent, such as ejecting, does not count. If the analysis is inconclusive, the match
continues.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, permutations, product

from rules.battlefield import Battlefield
from rules.board import Board
from rules.heat import HEAT_PER_ENGINE_HIT, compute_dissipation
from rules.heat_scale import get_shutdown_target
from rules.hexes import Hex, project_on_axis
from rules.mech import Activity, Mech
from rules.moves.points import get_stand_rejection, get_walk_mp
from rules.sight import compute_line_of_sight
from scenarios.definition.victory import RangeCondition, StatusFilter, UnitCountCondition
from scenarios.engine.reachability import iter_reachable_hexes
from scenarios.model.view import View

# The check runs after every turn. A search that reaches these limits is inconclusive.
MAX_HEX_COUNT = 1200
MAX_SIGHT_LINE_COUNT = 100_000


def is_stalemate(view: View) -> bool:
    """Return whether neither side can win. Call it after a turn that met no condition."""
    # Test the count conditions first, since one of them nearly always decides it quickly.
    conditions = sorted(
        view.scenario.conditions, key=lambda condition: isinstance(condition, RangeCondition)
    )
    return not any(_could_be_met(condition, view) for condition in conditions)


def _could_be_met(condition: UnitCountCondition | RangeCondition, view: View) -> bool:
    winner_rules = [rule for rule in view.scenario.special if rule.side == condition.winner]
    # A shut-down 'Mech may restart and count again.
    status_filter = (
        StatusFilter.INTACT if condition.counting is StatusFilter.ACTIVE else condition.counting
    )
    mechs = list(filter(status_filter.matches_mech, _list_survivors(view, condition.of)))
    if isinstance(condition, RangeCondition):
        if len(mechs) < 2:
            return False
        if condition.of == condition.winner:
            return _could_spread(view.board, mechs, condition.at_least)
        if _compute_max_range([{mech.hex} for mech in mechs]) >= condition.at_least:
            return True
    elif any(rule.could_damage_enemies(view) for rule in winner_rules) or any(
        _is_overheating(view.battlefield, mech) for mech in mechs
    ):
        return True
    if any(rule.could_move_enemies() for rule in winner_rules):
        return True
    return _could_attack(view.board, _list_survivors(view, condition.winner), mechs)


def _list_survivors(view: View, side_name: str) -> list[Mech]:
    side = view.scenario.get_side_index(side_name)
    return [mech for mech in view.battlefield.survivors if mech.side == side]


def _is_overheating(battlefield: Battlefield, mech: Mech) -> bool:
    """Return whether heat may still damage `mech`, regardless of its player's orders."""
    engine_heat = HEAT_PER_ENGINE_HIT * mech.engine_hits
    return bool(get_shutdown_target(mech.heat)) or engine_heat > compute_dissipation(
        battlefield, mech
    )


def _get_reachable_area(board: Board, mech: Mech, toward: Hex | None = None) -> Iterable[Hex]:
    """Return up to `MAX_HEX_COUNT` hexes that `mech` could reach after cooling."""
    cooled_mech = replace(mech, heat=0, activity=Activity())
    jump = mech.count_jets()
    is_stuck = (
        get_stand_rejection(cooled_mech) if mech.prone else not (get_walk_mp(cooled_mech) or jump)
    )
    if is_stuck:
        return [mech.hex]
    return islice(iter_reachable_hexes(board, [mech.hex], jump, toward), MAX_HEX_COUNT)


def _could_spread(board: Board, mechs: Sequence[Mech], min_range: int) -> bool:
    areas = []
    for mech in mechs:
        areas.append(set(_get_reachable_area(board, mech)))
        if len(areas[-1]) == MAX_HEX_COUNT or _compute_max_range(areas) >= min_range:
            return True
    return False


def _compute_max_range(areas: Sequence[set[Hex]]) -> int:
    """Return the maximum range between hexes of two different `areas`."""
    extents = [
        [max(project_on_axis(axis, hex) for hex in area) for axis in range(6)] for area in areas
    ]
    pairs = permutations(extents, 2)
    return max(
        (first[axis] + second[axis + 3] for first, second in pairs for axis in range(3)), default=0
    )


def _could_attack(board: Board, attackers: Sequence[Mech], targets: Sequence[Mech]) -> bool:
    if not (attackers and targets):
        return False
    if targets[0].hex in _get_reachable_area(board, attackers[0], toward=targets[0].hex):
        return True
    ranges: dict[Hex, int] = {}  # the maximum weapon range of any attacker, by hex
    target_hexes: set[Hex] = set()
    for mech in (*attackers, *targets):
        area = set(_get_reachable_area(board, mech))
        if mech in targets:
            target_hexes |= area
        else:
            max_range = _get_max_weapon_range(mech)
            ranges |= {hex: max(max_range, ranges.get(hex, 0)) for hex in area}
        if len(area) == MAX_HEX_COUNT or len(ranges) * len(target_hexes) > MAX_SIGHT_LINE_COUNT:
            return True
    return any(
        start.get_range_to(end) <= ranges[start] and _could_see(board, attackers[0], start, end)
        for start, end in product(ranges, target_hexes)
    )


def _get_max_weapon_range(mech: Mech) -> int:
    """Return the range of the longest usable weapon of `mech`, or 1 for a physical attack."""
    mounts = enumerate(mech.design.weapons)
    loaded = (mount.weapon for index, mount in mounts if mech.is_armed_with(index))
    return max((weapon.ranges[-1] for weapon in loaded), default=1)


def _could_see(board: Board, template_mech: Mech, start: Hex, end: Hex) -> bool:
    """Return whether standing 'Mechs in `start` and `end` could see each other.

    Smoke is ignored, and two water hexes are assumed to have a line of sight.
    """
    if start == end or (board[start].depth and board[end].depth):
        return True
    viewer, target = (
        replace(template_mech, hex=hex, prone=False, activity=Activity()) for hex in (start, end)
    )
    return compute_line_of_sight(Battlefield(board), viewer, target).visible
