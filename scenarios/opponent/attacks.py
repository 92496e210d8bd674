"""Choosing weapon and physical attacks."""

from collections.abc import Sequence
from contextlib import suppress

from rules.attacks.physical_plan import PhysicalAttack, iter_physical_options
from rules.attacks.weapon_plan import Shot, Volley, get_max_weapon_heat, list_poses, plan_volley
from rules.attacks.weapon_to_hit import FiringSolution, OutOfArc, compute_firing_solution
from rules.battlefield import Battlefield
from rules.errors import IllegalOrder
from rules.events import Hazard
from rules.heat import compute_heat_forecast
from rules.locations import Direction
from rules.mech import Blow, Mech
from rules.sight import compute_line_of_sight, get_attack_direction
from scenarios.opponent.exchange import REAR_HIT_WEIGHT
from scenarios.opponent.firepower import get_kick_weight, get_side_effect_value, get_success_chance
from scenarios.opponent.rams import estimate_displacement_value
from scenarios.opponent.situation import Situation
from scenarios.suggestions.attacks import (
    MAX_AMMO_TARGET_NUMBER,
    MAX_KICK_TARGET_NUMBER,
    choose_volley_or_unjam,
    uses_ammo,
)

MAX_TARGET_COUNT = 4
# Pairs of a heat level and the cost of reaching it, in points of damage.
_HEAT_COSTS = ((5, 3), (8, 3), (10, 4), (13, 4), (14, 8), (15, 4), (17, 6), (18, 12), (19, 30))
RACE_HEAT_FACTOR = 4  # multiplies the heat cost of a 'Mech in a race


def _should_skip_attacks(situation: Situation, mech: Mech) -> bool:
    return mech.immobile or (situation.style.blunt and mech.side == situation.side)


def choose_volley(situation: Situation, mech: Mech) -> Volley:
    battlefield, target_weights = situation.battlefield, situation.target_weights
    objective = situation.planner.get_objective(mech)
    if _should_skip_attacks(situation, mech) or (
        objective and objective.holds_fire and mech.hex in objective.hexes
    ):
        return Volley(mech.tag)
    targets = [other for other in battlefield.list_targets(mech) if other.tag in target_weights]
    targets.sort(key=lambda other: other.hex.get_range_to(mech.hex))
    visible_targets = [
        other for other in targets if compute_line_of_sight(battlefield, mech, other).visible
    ][:MAX_TARGET_COUNT]
    volleys = [
        volley
        for target in visible_targets
        for volley in _list_scored_volleys(situation, mech, target)
    ]
    for value, volley in sorted(volleys, key=lambda scored: -scored[0]):
        with suppress(IllegalOrder):
            if value > 0 and plan_volley(battlefield, volley):
                return choose_volley_or_unjam(battlefield, volley)
    return Volley(mech.tag)


def _find_firing_solutions(
    battlefield: Battlefield, mech: Mech, target: Mech
) -> dict[int, FiringSolution]:
    """Return solutions by weapon index, for the pose with the highest expected damage."""
    best: dict[int, FiringSolution] = {}
    distance = mech.hex.get_range_to(target.hex)
    for pose in list_poses(mech):
        solutions, is_out_of_arc = {}, False
        for index, mount in enumerate(mech.design.weapons):
            try:
                if distance <= mount.weapon.ranges[-1]:
                    solutions[index] = compute_firing_solution(battlefield, pose, index, target)
            except IllegalOrder as error:
                is_out_of_arc |= isinstance(error, OutOfArc) and not mount.rear
        best = max(
            best, solutions, key=lambda shots: sum(shot.expected_damage for shot in shots.values())
        )
        if not is_out_of_arc:
            break
    return best


def _list_scored_volleys(
    situation: Situation, mech: Mech, target: Mech
) -> list[tuple[float, Volley]]:
    """Return volleys of increasing size at `target`, each with its value net of heat cost."""
    solutions = _find_firing_solutions(situation.battlefield, mech, target)
    damage = {
        index: solution.expected_damage + solution.chance * get_side_effect_value(solution.weapon)
        for index, solution in solutions.items()
    }
    is_rear = get_attack_direction(target, mech.hex) is Direction.REAR
    weight = (REAR_HIT_WEIGHT if is_rear else 1) * (
        0.4 + 0.6 * situation.target_weights[target.tag]
    )
    max_heat = get_max_weapon_heat(mech)
    volleys: list[tuple[float, Volley]] = []
    shots: list[Shot] = []
    total, heat = 0.0, 0
    for index in sorted(solutions, key=lambda index: -damage[index] / (1 + solutions[index].heat)):
        solution = solutions[index]
        wasteful = uses_ammo(solution.weapon) and solution.target_number >= MAX_AMMO_TARGET_NUMBER
        too_hot = max_heat is not None and heat + solution.heat > max_heat
        if too_hot or not damage[index] or (wasteful and mech.side == situation.side):
            continue
        shots.append(Shot(index, target.tag))
        total, heat = total + damage[index], heat + solution.heat
        value = weight * (total - _get_heat_cost(situation, mech, heat))
        volleys.append(
            (value, Volley(mech.tag, tuple(sorted(shots, key=lambda shot: shot.weapon))))
        )
    return volleys


def _get_heat_cost(situation: Situation, mech: Mech, heat: int) -> float:
    if mech.side != situation.side:
        return 0
    racing = situation.is_racing(mech)
    idle = compute_heat_forecast(situation.battlefield, mech)
    base_heat = mech.heat + idle.gained - idle.shed
    cost = sum(cost for level, cost in _HEAT_COSTS if base_heat < level <= base_heat + heat)
    # Each point of heat above the last level adds a further cost.
    cost += 5 * max(0, base_heat + heat - max(base_heat, _HEAT_COSTS[-1][0]))
    return (cost + 0.3 * max(0, base_heat + heat - max(0, base_heat))) * (
        RACE_HEAT_FACTOR if racing else 1
    )


def choose_physical_attacks(
    situation: Situation, battlefield: Battlefield, tags: Sequence[str]
) -> tuple[PhysicalAttack, ...]:
    """Return a physical attack declaration for each of `tags`.

    `battlefield` includes any volleys that are committed and not yet resolved.
    """
    blows: list[PhysicalAttack] = []
    for tag in tags:  # in sequence, since only one 'Mech may push a target
        blows.append(_choose_physical_attack(situation, battlefield, battlefield[tag], blows))
    return tuple(blows)


def _choose_physical_attack(
    situation: Situation, battlefield: Battlefield, mech: Mech, earlier: Sequence[PhysicalAttack]
) -> PhysicalAttack:
    best, best_value = PhysicalAttack(mech.tag), 0.0
    if _should_skip_attacks(situation, mech):
        return best
    for option, swings in iter_physical_options(
        battlefield, mech, (*situation.view.state.physicals, *earlier)
    ):
        value = sum(swing.expected_damage for swing in swings) * situation.target_weights.get(
            option.target, 0
        )
        if option.blow is Blow.KICK:
            is_too_risky = (
                swings[0].target_number > MAX_KICK_TARGET_NUMBER and mech.side == situation.side
            )
            value *= 0 if is_too_risky else get_kick_weight(mech, battlefield[option.target])
        elif option.blow is Blow.PUSH:
            displacement_value = estimate_displacement_value(
                battlefield, mech.hex, battlefield[option.target], Hazard.PUSHED
            )
            value = (
                get_success_chance(swings[0].target_number)
                * displacement_value
                * situation.target_weights.get(option.target, 0)
            )
        if value > best_value:
            best, best_value = option, value
    return best
