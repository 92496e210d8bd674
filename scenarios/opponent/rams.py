"""The value of charges, deaths from above and pushes, including displacement of the target."""

from collections.abc import Iterator
from contextlib import suppress

from rules.attacks.physical_plan import PlannedBlow
from rules.attacks.physical_resolve import plan_ram
from rules.battlefield import Battlefield
from rules.displacement import MIN_FALL_LEVELS, is_blocked
from rules.errors import IllegalOrder
from rules.events import Hazard
from rules.hexes import Hex
from rules.mech import Blow, Mech, Mode
from rules.moves.plan import MovePlan, plan_move
from rules.moves.reach import find_charge
from rules.moves.steps import Move
from rules.piloting import get_piloting_target
from scenarios.opponent.firepower import estimate_fall_cost, get_hit_points, get_success_chance

MAX_CHARGE_RANGE = 6  # in hexes; a more distant target is seldom in a straight line


def estimate_displacement_value(
    battlefield: Battlefield, origin: Hex, target: Mech, hazard: Hazard
) -> float:
    """Estimate the value, in points of damage, of displacing `target` one hex away from
    `origin`.
    """
    facing, board = origin.get_facing_to(target.hex), battlefield.board
    expected_fall_cost = (
        (1 - get_success_chance(get_piloting_target(target, hazard)))
        * estimate_fall_cost(target)
        * (not target.prone)
    )
    if is_blocked(battlefield, target.hex, facing):
        return expected_fall_cost
    if (destination := target.hex.get_neighbour(facing)) not in board:
        return get_hit_points(target)
    drop = board[target.hex].floor - board[destination].floor
    return (
        estimate_fall_cost(target) + target.design.weight_step * drop
        if drop >= MIN_FALL_LEVELS
        else expected_fall_cost
    )


def iter_rams(
    battlefield: Battlefield, mech: Mech, target: Mech
) -> Iterator[tuple[MovePlan, float, float]]:
    """Yield each legal ram's plan, with the expected damage to `target` and to `mech`."""
    distance = mech.hex.get_range_to(target.hex)
    moves = [Move(mech.tag, Mode.JUMP, ram=target.tag)] if distance <= mech.design.jump else []
    if distance <= min(MAX_CHARGE_RANGE, mech.design.run):
        with suppress(IllegalOrder):
            moves.append(find_charge(battlefield, mech, target))
    for move in moves:
        with suppress(IllegalOrder):
            plan = plan_move(battlefield, move)
            if swing := plan_ram(battlefield.replace_mech(plan.end), plan.end):
                yield plan, *_estimate_ram_damage(battlefield, plan.end, target, swing)


def _estimate_ram_damage(
    battlefield: Battlefield, mech: Mech, target: Mech, swing: PlannedBlow
) -> tuple[float, float]:
    hit_chance, is_dfa = get_success_chance(swing.target_number), swing.blow is Blow.DFA
    dealt = swing.damage + estimate_displacement_value(battlefield, mech.hex, target, Hazard.RAMMED)
    fall_chance = 1 - get_success_chance(
        get_piloting_target(mech, Hazard.DFA if is_dfa else Hazard.CHARGED)
    )
    miss_cost = (estimate_fall_cost(mech) + 2 * mech.design.weight_step) * is_dfa
    return hit_chance * dealt, hit_chance * (
        swing.recoil + fall_chance * estimate_fall_cost(mech)
    ) + (1 - hit_chance) * miss_cost
