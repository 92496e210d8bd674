"""Damage: armor, structure, transfer, critical hits and ammo explosions.

These are mutually recursive (damage causes critical hits, which explode ammo, which causes damage),
so they share a module.
"""

from collections.abc import Collection
from dataclasses import replace

from rules.battle import BattleContext
from rules.design import BELOW_HIP, Part, Slot
from rules.equipment.levels import Level
from rules.events import (
    AmmoExploded,
    Contained,
    CriticalHit,
    CriticalRolled,
    Damaged,
    Hazard,
    HitLocated,
    Injury,
    LocationLost,
)
from rules.locations import (
    ARM_OF,
    INWARD,
    LEGS,
    TORSOS,
    Direction,
    HitTable,
    Location,
    get_armor_face,
    get_hit_location,
    is_through_armor_critical,
    roll_for_location,
)
from rules.mech import Fate, Mech
from rules.pilots import apply_pilot_hits, kill_pilot

ENGINE_HITS_TO_DESTROY = 3


def split_damage(points: int, group_size: int = 5) -> list[int]:
    """Split `points` into groups of at most `group_size`.

    >>> split_damage(12)
    [5, 5, 2]
    """
    return [min(group_size, points - offset) for offset in range(0, points, group_size)]


def apply_hits(
    battle: BattleContext,
    tag: str,
    groups: list[int],
    direction: Direction,
    table: HitTable = HitTable.FULL,
    shielded: Collection[Location] = (),
) -> None:
    """Roll a location for each of `groups` and apply its damage, except on `shielded` ones."""
    for points in groups:
        if battle[tag].destroyed:
            return
        roll = roll_for_location(table, battle.dice)
        location = get_hit_location(table, direction, roll)
        battle.emit_event(HitLocated(tag, location, roll, points, wasted=location in shielded))
        if location in shielded:
            continue
        rear = direction is Direction.REAR
        apply_damage(battle, tag, location, points, rear, is_through_armor_critical(table, roll))


def apply_damage(
    battle: BattleContext,
    tag: str,
    location: Location,
    points: int,
    rear: bool = False,
    piercing: bool = False,
) -> None:
    """Apply `points` to `location`, armor first, and transfer the excess inward.

    If `piercing`, the first location that is not destroyed gets an extra critical check.
    """
    if location is Location.HD:
        apply_pilot_hits(battle, tag, Injury.HEAD_HIT)
    _transfer_damage(battle, tag, location, points, rear, internal=False, piercing=piercing)


def _transfer_damage(
    battle: BattleContext,
    tag: str,
    start: Location,
    points: int,
    rear: bool,
    internal: bool,
    piercing: bool = False,
) -> None:
    location: Location | None = start
    while location and points:
        mech = battle[tag]
        if mech.has_location(location):
            face = get_armor_face(location, rear)
            armor = 0 if internal else min(points, mech.armor[face])
            structure = min(points - armor, mech.structure[location])
            points -= armor + structure
            battle.damage_taken[tag] += armor + structure
            mech = battle.update_mech(
                tag,
                armor={**mech.armor, face: mech.armor[face] - armor},
                structure={**mech.structure, location: mech.structure[location] - structure},
            )
            battle.emit_event(Damaged(tag, location, face != location, armor, structure))
            if not mech.has_location(location):
                _destroy_location(battle, tag, location)
                if internal and location is Location.CT:
                    kill_pilot(battle, tag)
            for _ in range(bool(structure) + piercing):
                roll_critical(battle, tag, location)
            piercing = False
            if not mech.has_location(location):
                _discard_ammo(battle, tag, location)
        if internal and points and mech.design.has_case(location):
            battle.emit_event(Contained(tag, location, points))
            return
        location = INWARD.get(location)


def _destroy_location(
    battle: BattleContext, tag: str, location: Location, blown_off: bool = False
) -> None:
    mech = battle[tag]
    faces = {get_armor_face(location): 0, get_armor_face(location, rear=True): 0}
    battle.update_mech(
        tag, armor={**mech.armor, **faces}, structure={**mech.structure, location: 0}
    )
    battle.emit_event(LocationLost(tag, location, blown_off))
    if blown_off:
        _discard_ammo(battle, tag, location)
        if location is not Location.HD:
            battle.battlefield = replace(
                battle.battlefield, limbs=(*battle.battlefield.limbs, mech.hex)
            )
    if location is Location.HD:
        kill_pilot(battle, tag)
        battle.destroy_mech(tag, Fate.HEAD)
    elif location is Location.CT:
        battle.destroy_mech(tag, Fate.CENTER_TORSO)
    elif location in LEGS:
        battle.hazards[tag].append(Hazard.LEG_LOST)
    elif location in ARM_OF:
        if mech.has_location(ARM_OF[location]):
            _destroy_location(battle, tag, ARM_OF[location], blown_off=True)
        _check_engine(battle, tag)


def _check_engine(battle: BattleContext, tag: str) -> None:
    if battle[tag].engine_hits >= ENGINE_HITS_TO_DESTROY:
        battle.destroy_mech(tag, Fate.ENGINE)


def _discard_ammo(battle: BattleContext, tag: str, location: Location) -> None:
    mech = battle[tag]
    bins = zip(mech.design.ammo, mech.ammo, strict=True)
    battle.update_mech(tag, ammo=tuple(0 if ammo.location is location else n for ammo, n in bins))


def roll_critical(battle: BattleContext, tag: str, location: Location) -> None:
    """Make one critical check on `location`. If it is destroyed, only explosive slots count."""
    mech = battle[tag]
    wrecked = not mech.has_location(location)
    if mech.destroyed or (wrecked and not _has_explosives(mech, location)):
        return
    roll = battle.dice.roll_2d6()
    hits = max(0, (roll - 6) // 2)
    blown_off = roll == 12 and location not in TORSOS
    battle.emit_event(CriticalRolled(tag, location, roll, 0 if blown_off else hits))
    if blown_off:
        if not wrecked:
            _destroy_location(battle, tag, location, blown_off=True)
        return
    critical_location = location if wrecked else _find_critical_location(mech, location)
    for _ in range(hits):
        mech = battle[tag]
        open_slots = _get_hittable_slots(mech, critical_location)
        if (
            mech.destroyed
            or not open_slots
            or not (wrecked or mech.has_location(critical_location))
        ):
            return
        index = battle.dice.pick_one(list(open_slots))
        slot = open_slots[index]
        explodes = _get_explosion_damage(mech, slot)
        if wrecked and not (explodes or slot.part is Part.AMMO):
            battle.update_mech(tag, crits=(*mech.crits, (critical_location, index)))
            continue
        _apply_critical(battle, tag, critical_location, index, slot)
        if wrecked and explodes and battle.level is Level.STANDARD:
            return


def _get_explosion_damage(mech: Mech, slot: Slot) -> int:
    """Return the explosion damage that a critical hit on `slot` would cause."""
    design = mech.design
    if slot.part is Part.AMMO:
        return mech.ammo[slot.item] * design.ammo[slot.item].loaded_weapon.ammo_explosion
    if slot.part is not Part.WEAPON:
        return 0
    weapon = design.weapons[slot.item].weapon
    is_safe = weapon.family.unjams and slot.item not in mech.gear.jammed
    was_hit = any(slot_id in mech.crits for slot_id in design.get_slots(Part.WEAPON, slot.item))
    return 0 if is_safe or was_hit else weapon.explosion


def _has_explosives(mech: Mech, location: Location) -> bool:
    return any(slot and _get_explosion_damage(mech, slot) for slot in mech.design.slots[location])


def _get_hittable_slots(mech: Mech, location: Location) -> dict[int, Slot]:
    slots = enumerate(mech.design.slots[location])
    return {
        index: slot
        for index, slot in slots
        if slot and (location, index) not in mech.crits and mech.design.can_be_hit(slot)
    }


def _find_critical_location(mech: Mech, location: Location) -> Location:
    """Return the location that takes the critical hits rolled for `location`.

    Hits transfer inward only from a location that had no hittable slot when the phase began.
    """
    while location in INWARD:
        if mech.has_location(location) and (
            _get_hittable_slots(mech, location) or location in mech.activity.critted
        ):
            break
        location = INWARD[location]
    return location


def apply_random_critical(battle: BattleContext, tag: str, location: Location) -> None:
    """Apply one critical hit to a random slot in `location`, with no check and no transfer."""
    if open_slots := _get_hittable_slots(battle[tag], location):
        index = battle.dice.pick_one(list(open_slots))
        _apply_critical(battle, tag, location, index, open_slots[index])


def _apply_critical(
    battle: BattleContext, tag: str, location: Location, index: int, slot: Slot
) -> None:
    points = _get_explosion_damage(battle[tag], slot)
    mech = battle.update_mech(tag, crits=(*battle[tag].crits, (location, index)))
    battle.update_activity(tag, critted=(*mech.activity.critted, location))
    battle.emit_event(CriticalHit(tag, location, index, mech.design.get_slot_name(slot)))
    if slot.part is Part.AMMO:
        explode_bin(battle, tag, slot.item)
    elif points:
        name = mech.design.get_slot_name(slot)
        _apply_explosion(battle, AmmoExploded(tag, location, name, points, is_weapon=True))
    elif slot.part is Part.COCKPIT:
        kill_pilot(battle, tag)
        battle.destroy_mech(tag, Fate.PILOT)
    elif slot.part is Part.ENGINE:
        _check_engine(battle, tag)
    elif slot.part is Part.GYRO and mech.gyro_hits in (1, 2):
        battle.hazards[tag].append(Hazard.GYRO_LOST if mech.gyro_destroyed else Hazard.GYRO_HIT)
    elif slot.part is Part.HIP or slot.part in BELOW_HIP:
        battle.hazards[tag].append(Hazard.LEG_HIT)


def explode_bin(battle: BattleContext, tag: str, bin_index: int) -> None:
    """Explode the bin at `bin_index`. An empty or inert bin causes no damage, and is emptied."""
    mech = battle[tag]
    ammo, points = (
        mech.design.ammo[bin_index],
        _get_explosion_damage(mech, Slot(Part.AMMO, bin_index)),
    )
    battle.update_mech(tag, ammo=tuple(0 if i == bin_index else n for i, n in enumerate(mech.ammo)))
    if points:
        _apply_explosion(battle, AmmoExploded(tag, ammo.location, ammo.weapon, points))


def _apply_explosion(battle: BattleContext, event: AmmoExploded) -> None:
    battle.emit_event(event)
    _transfer_damage(battle, event.mech, event.location, event.damage, rear=False, internal=True)
    apply_pilot_hits(battle, event.mech, Injury.EXPLOSION, 2)
