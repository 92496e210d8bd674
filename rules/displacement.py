"""Forced movement: pushes, dominoes and falls from above."""

from collections.abc import Iterable

from rules.attacks.to_hit import get_target_movement_modifier, get_target_woods_modifier
from rules.battle import BattleContext
from rules.battlefield import Battlefield
from rules.damage import apply_hits, split_damage
from rules.errors import IllegalOrder
from rules.events import Displaced, FellOnto, Hazard
from rules.hexes import Facing, Hex
from rules.locations import Direction, HitTable
from rules.mech import Fate, Mech, Mode
from rules.moves.points import MAX_LEVEL_CHANGE, get_available_mp
from rules.moves.steps import Step, plan_step
from rules.piloting import (
    get_forced_fall_target,
    get_piloting_target,
    list_water_hazards,
    resolve_fall,
    roll_or_fall,
    roll_piloting,
)

MIN_FALL_LEVELS = 2
FALL_FROM_ABOVE_TARGET = 7
_NEAREST_FIRST = ((0,), (1, -1), (2, -2), (3,))


def is_blocked(battlefield: Battlefield, origin: Hex, direction: Facing) -> bool:
    """Return whether a cliff blocks displacement from `origin`, directly or through a domino."""
    destination = origin.get_neighbour(direction)
    if destination not in battlefield.board:
        return False
    if battlefield.board[destination].floor - battlefield.board[origin].floor > MAX_LEVEL_CHANGE:
        return True
    return battlefield.get_occupant(destination) is not None and is_blocked(
        battlefield, destination, direction
    )


def choose_safest_facing(
    battle: BattleContext, origin: Hex, preferred: Facing, choices: Iterable[Facing]
) -> Facing:
    """Return the safest of `choices` from `origin`, breaking ties at random.

    The priorities are: on the map, no fall, unoccupied, dry, and nearest to `preferred`.
    """
    battlefield = battle.battlefield

    def score_risk(direction: Facing) -> tuple[int, ...]:
        destination = origin.get_neighbour(direction)
        if destination not in battlefield.board:
            return 1, preferred.count_turns_to(direction)
        falls = (
            battlefield.board[origin].floor - battlefield.board[destination].floor
            >= MIN_FALL_LEVELS
        )
        is_occupied, is_water = (
            battlefield.get_occupant(destination) is not None,
            battlefield.board[destination].depth > 0,
        )
        return 0, falls, is_occupied, is_water, preferred.count_turns_to(direction)

    risks = {direction: score_risk(direction) for direction in choices}
    min_risk = min(risks.values())
    return battle.dice.pick_one([direction for direction in risks if risks[direction] == min_risk])


def find_nearest_facing(
    battle: BattleContext, origin: Hex, preferred: Facing, choices: list[Facing]
) -> Facing | None:
    for turns in _NEAREST_FIRST:
        if tied := [facing for facing in map(preferred.rotate_by, turns) if facing in choices]:
            return choose_safest_facing(battle, origin, preferred, tied)
    return None


def list_unblocked_facings(battlefield: Battlefield, origin: Hex) -> list[Facing]:
    return [direction for direction in Facing if not is_blocked(battlefield, origin, direction)]


def displace_or_destroy(battle: BattleContext, tag: str, preferred: Facing) -> None:
    """Displace the 'Mech `tag` to the open hex nearest `preferred`, or destroy it if none is."""
    mech = battle[tag]
    if mech.destroyed:
        return
    direction = find_nearest_facing(
        battle, mech.hex, preferred, list_unblocked_facings(battle.battlefield, mech.hex)
    )
    if direction is None:
        battle.destroy_mech(tag, Fate.CRUSHED)
    else:
        displace_mech(battle, tag, direction)


def displace_mech(
    battle: BattleContext, tag: str, direction: Facing, willingly: bool = False
) -> bool:
    """Move the 'Mech `tag` one hex in `direction`, displacing any occupant.

    Return whether its original hex is now free.
    """
    mech, board = battle[tag], battle.battlefield.board
    if mech.destroyed:
        return True
    if is_blocked(battle.battlefield, mech.hex, direction):
        return False
    destination = mech.hex.get_neighbour(direction)
    if destination not in board:
        battle.destroy_mech(tag, Fate.LEFT_MAP)
        return True
    drop = board[mech.hex].floor - board[destination].floor
    occupant = battle.battlefield.get_occupant(destination)
    if occupant and drop >= MIN_FALL_LEVELS:
        _resolve_fall_from_above(battle, mech, occupant, direction, drop)
        return True
    if occupant:
        resolve_domino(battle, occupant.tag, direction)
    _relocate_mech(battle, tag, destination, willingly)
    if drop >= MIN_FALL_LEVELS:
        resolve_fall(battle, tag, get_forced_fall_target(battle, tag), drop)
    elif not mech.prone:
        _roll_water_entry(battle, tag, drop)
    return True


def _roll_water_entry(battle: BattleContext, tag: str, drop: int) -> None:
    for hazard in list_water_hazards(battle.battlefield.get_depth(battle[tag])):
        roll_or_fall(battle, tag, hazard, max(0, drop))


def _relocate_mech(
    battle: BattleContext, tag: str, destination: Hex, willingly: bool = False
) -> None:
    battle.emit_event(Displaced(tag, battle[tag].hex, destination, willingly))
    battle.update_mech(tag, hex=destination)


def resolve_domino(battle: BattleContext, tag: str, direction: Facing) -> None:
    """Move the 'Mech `tag` out of a hex that another is entering.

    `direction` must not be blocked.
    """
    dodged_mech = _plan_dodge(battle.battlefield, battle[tag], direction)
    if not dodged_mech:
        battle.hazards[tag].append(Hazard.DOMINO)
        displace_mech(battle, tag, direction)
        return
    target = get_piloting_target(battle[tag])
    if roll_piloting(battle, tag, Hazard.DODGE, target):
        # A dodge is a step, so going down two levels is no fall.
        drop = battle.battlefield.get_floor_level(battle[tag]) - battle.battlefield.get_floor_level(
            dodged_mech
        )
        battle.update_activity(tag, mp_spent=dodged_mech.activity.mp_spent)
        _relocate_mech(battle, tag, dodged_mech.hex, willingly=True)
        _roll_water_entry(battle, tag, drop)
    else:
        displace_mech(battle, tag, direction)
        if not battle[tag].prone:
            resolve_fall(battle, tag, target)


def _plan_dodge(battlefield: Battlefield, mech: Mech, direction: Facing) -> Mech | None:
    """Return `mech` after a dodge step, or None if it has no dodge order or cannot dodge."""
    head_on = mech.facing.count_turns_to(direction) in (0, 3)
    able = not (mech.prone or mech.immobile or head_on or mech.activity.mode is Mode.JUMP)
    if not (mech.activity.will_dodge and able):
        return None
    for step in (Step.FORWARD, Step.BACKWARD):
        try:
            moved_mech = plan_step(battlefield, mech, step).mech
        except IllegalOrder:
            continue
        mode = Mode.WALK if mech.activity.mode is Mode.STAND else mech.activity.mode
        affordable = moved_mech.activity.mp_spent <= get_available_mp(battlefield, mech, mode)
        if affordable and not battlefield.get_occupant(moved_mech.hex):
            return moved_mech
    return None


def _resolve_fall_from_above(
    battle: BattleContext, mech: Mech, occupant: Mech, direction: Facing, drop: int
) -> None:
    battlefield, tag = battle.battlefield, mech.tag
    modifiers = (
        get_target_movement_modifier(occupant)[1]
        + get_target_woods_modifier(battlefield, occupant)[1]
    )
    check = battle.roll_check(FALL_FROM_ABOVE_TARGET + modifiers)
    battle.emit_event(FellOnto(tag, occupant.tag, check))
    target = get_forced_fall_target(battle, tag)
    if check.passed:
        table = HitTable.FULL if occupant.prone else HitTable.PUNCH
        groups = split_damage(mech.design.weight_step * drop)
        apply_hits(battle, occupant.tag, groups, Direction.FRONT, table)
        battle.hazards[occupant.tag].append(Hazard.RAMMED)
        displace_or_destroy(battle, occupant.tag, direction)
        _relocate_mech(battle, tag, occupant.hex)
        resolve_fall(battle, tag, target, drop, direction=Direction.REAR)
        return
    # The faller's own hex still counts as occupied, so it cannot land back there.
    empty_facings = [
        facing
        for facing in list_unblocked_facings(battlefield, occupant.hex)
        if not battlefield.get_occupant(occupant.hex.get_neighbour(facing))
    ]
    landing_facing = find_nearest_facing(battle, occupant.hex, direction, empty_facings)
    if landing_facing is None:
        battle.destroy_mech(tag, Fate.CRUSHED)
    elif (destination := occupant.hex.get_neighbour(landing_facing)) not in battlefield.board:
        battle.destroy_mech(tag, Fate.LEFT_MAP)
    else:
        _relocate_mech(battle, tag, destination)
        resolve_fall(
            battle,
            tag,
            target,
            max(0, battlefield.get_floor_level(mech) - battlefield.board[destination].floor),
        )
