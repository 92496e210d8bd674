"""Piloting skill rolls, and the falls that follow a failed one."""

from rules.battle import BattleContext
from rules.damage import apply_hits, split_damage
from rules.design import BELOW_HIP, Part
from rules.events import Fell, Hazard, Injury, PilotBraced, PilotingRolled
from rules.locations import LEGS, Direction
from rules.mech import Mech
from rules.pilots import apply_pilot_hits

HEAVY_DAMAGE = 20
AUTOMATIC_FALLS = (Hazard.LEG_LOST, Hazard.GYRO_LOST)
_HAZARD_MODIFIERS = {
    Hazard.DEPTH_1: -1,
    Hazard.DEPTH_3: 1,
    Hazard.SHUTDOWN: 3,
    Hazard.HEAVY_DAMAGE: 1,
    Hazard.RAMMED: 2,
    Hazard.CHARGED: 2,
    Hazard.DFA: 4,
}
_FALL_DIRECTIONS = (
    *(Direction.FRONT, Direction.RIGHT, Direction.RIGHT),
    *(Direction.REAR, Direction.LEFT, Direction.LEFT),
)


def get_piloting_target(mech: Mech, *hazards: Hazard) -> int:
    """Return `mech`'s piloting skill plus the modifiers for its damage and for `hazards`."""
    # A heavy-duty gyro's first hit is only +1.
    gyro = 3 * min(2, mech.gyro_hits) or mech.count_hits(Part.GYRO)
    total = mech.piloting + gyro + mech.design.systems.small_cockpit
    for leg in LEGS:
        if not mech.has_location(leg):
            total += 5
        elif mech.count_hits(Part.HIP, leg):
            total += 2
        else:
            total += sum(mech.count_hits(part, leg) for part in BELOW_HIP)
    return total + sum(_HAZARD_MODIFIERS.get(hazard, 0) for hazard in hazards)


def get_recoil_modifier(mech: Mech) -> int:
    """Return the modifier for `mech`'s weight, which applies only to the recoil roll."""
    return 2 - sum(mech.design.tons >= tons for tons in (40, 60, 80))


def list_pending_hazards(battle: BattleContext, tag: str) -> list[Hazard]:
    """Return the hazards that the 'Mech `tag` must roll for at the end of the phase, so far."""
    has_heavy_damage = battle.damage_taken[tag] >= HEAVY_DAMAGE
    return battle.hazards[tag] + ([Hazard.HEAVY_DAMAGE] if has_heavy_damage else [])


def get_forced_fall_target(battle: BattleContext, tag: str) -> int:
    """Return the piloting target number for an automatic fall of the 'Mech `tag`."""
    return get_piloting_target(battle[tag], *list_pending_hazards(battle, tag))


def list_water_hazards(depth: int) -> list[Hazard]:
    """Return the hazard, if any, for entering water of `depth`."""
    return [(Hazard.DEPTH_1, Hazard.DEPTH_2, Hazard.DEPTH_3)[min(depth, 3) - 1]] if depth else []


def list_landing_hazards(mech: Mech, depth: int) -> list[Hazard]:
    """Return the hazards for `mech` landing a jump in water of `depth`, in roll order."""
    is_damaged = (
        mech.leg_count < 2 or mech.gyro_hits or any(map(mech.count_hits, (Part.HIP, *BELOW_HIP)))
    )
    return ([Hazard.LANDED_DAMAGED] if is_damaged else []) + list_water_hazards(depth)


def list_running_hazards(mech: Mech) -> list[Hazard]:
    """Return the hazard, if any, for `mech` ending a run upright."""
    hips = (mech.count_hits(Part.HIP, leg) for leg in LEGS if mech.has_location(leg))
    return [Hazard.RAN_DAMAGED] if mech.gyro_hits or any(hips) else []


def roll_piloting(battle: BattleContext, tag: str, hazard: Hazard, target: int) -> bool:
    check = battle.roll_check(target, auto_fail=battle[tag].immobile or hazard in AUTOMATIC_FALLS)
    battle.emit_event(PilotingRolled(tag, hazard, check))
    return check.passed


def roll_or_fall(battle: BattleContext, tag: str, hazard: Hazard, levels: int = 0) -> bool:
    """Roll for `hazard` now, and fall `levels` on a failure. Return whether the roll passed."""
    target = get_piloting_target(battle[tag], hazard)
    if roll_piloting(battle, tag, hazard, target):
        return True
    resolve_fall(battle, tag, target, levels)
    return False


def resolve_landing(battle: BattleContext, jumper: Mech) -> None:
    """Make the piloting rolls for landing a jump. `jumper` is the 'Mech before it lands."""
    tag = jumper.tag
    depth = battle.battlefield.get_depth(battle[tag])
    for hazard in list_landing_hazards(jumper, depth):
        if not roll_or_fall(battle, tag, hazard, 0 if hazard is Hazard.LANDED_DAMAGED else depth):
            return


def compute_fall_damage(mech: Mech, levels: int, depth: int) -> list[int]:
    """Return the damage of each impact when `mech` falls `levels` into water of `depth`.

    A fall from above the water has two impacts: the surface, then the bottom.
    """
    step = mech.design.weight_step
    if not depth:
        return [step * (levels + 1)]
    if levels <= depth:
        return [step * (levels + 1) // 2]
    return [step * (levels - depth + 1) // 2, step * (depth + 1) // 2]


def resolve_fall(
    battle: BattleContext,
    tag: str,
    target: int,
    levels: int = 0,
    *,
    facing_die: int | None = None,
    direction: Direction | None = None,
) -> None:
    """Resolve a fall of `levels` in the hex of the 'Mech `tag`.

    `target` is the target number of the piloting roll that failed.
    """
    mech = battle[tag]
    if mech.destroyed:
        return
    roll = None if facing_die else battle.dice.roll_die()
    turned = (facing_die or roll or 1) - 1
    direction = direction or _FALL_DIRECTIONS[turned]
    amounts = compute_fall_damage(mech, levels, battle.battlefield.get_depth(mech))
    mech = battle.update_mech(tag, prone=True, facing=mech.facing.rotate_by(turned))
    battle.update_activity(tag, twist=0, flipped=False)
    battle.emit_event(Fell(tag, mech.hex, levels, roll, mech.facing, direction, sum(amounts)))
    for amount in amounts:
        apply_hits(battle, tag, split_damage(amount), direction)
    if not battle[tag].destroyed:
        check = battle.roll_check(target + max(0, levels - 1), auto_fail=mech.immobile)
        battle.emit_event(PilotBraced(tag, check))
        if not check.passed:
            apply_pilot_hits(battle, tag, Injury.FALL)
