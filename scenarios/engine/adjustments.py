"""Apply an organizer's adjustment to a 'Mech, without rolling dice or reading secrets."""

from dataclasses import replace
from typing import Any

from rules.battlefield import Battlefield
from rules.damage import ENGINE_HITS_TO_DESTROY
from rules.design import Part, SlotId
from rules.errors import IllegalOrder
from rules.locations import ARM_OF, INWARD, TORSOS, Location, get_armor_face
from rules.locations import LOCATION_NAMES as NAMES
from rules.mech import Fate, Mech, Mode
from rules.pilots import FATAL_HITS
from scenarios.model.orders import AdjustMech, Reposition, SetAmmo, SetDamage, SetHeat
from scenarios.model.view import View

MAX_HEAT = 200
_OFF_BOARD_FATES = (Fate.LEFT_MAP, Fate.CRUSHED)


def check_adjustable(view: View) -> None:
    if view.state.result:
        raise IllegalOrder("This match is over. /repair rewind reopens it.")
    if view.state.deployed < len(view.scenario.sides):
        raise IllegalOrder("'Mechs can be adjusted once both sides have deployed.")


def apply_adjustment(view: View, order: AdjustMech) -> Mech:
    """Return the 'Mech with `order` and its consequences applied.

    Raise `IllegalOrder` if the adjustment is invalid or changes nothing.
    """
    check_adjustable(view)
    battlefield, original = view.battlefield, view.battlefield[order.mech]
    match order:
        case Reposition():
            mech = _apply_reposition(battlefield, original, order)
        case SetDamage():
            mech = _apply_pilot_status(
                _apply_criticals(_apply_armor_and_structure(original, order), order), order
            )
            mech = _reset_gear(mech) if order.clear_gear else mech
        case SetHeat():
            _check_range("Heat", order.heat, MAX_HEAT)
            mech = _replace_non_none(original, heat=order.heat, shut_down=order.shut_down)
        case _:
            assert isinstance(order, SetAmmo)
            mech = _apply_ammo(original, order)
    if mech == original:
        raise IllegalOrder(f"That would change nothing: {original} is like that already.")
    mech = _apply_consequences(original, mech)
    occupant = battlefield.get_occupant(mech.hex, excluded_tag=mech.tag)
    if occupant and not (mech.destroyed or mech.airborne):
        raise IllegalOrder(
            f"{occupant} is in {battlefield.board.format_hex(mech.hex)}. Give one of the two "
            "another hex first, "
            "with /repair position."
        )
    if not battlefield.replace_mech(mech).survivors:
        raise IllegalOrder("That would leave no 'Mech to play with. /repair decide ends a match.")
    return mech


def _replace_non_none(mech: Mech, **values: Any) -> Mech:
    return replace(mech, **{name: value for name, value in values.items() if value is not None})


def _check_range(description: str, value: int | None, max_value: int) -> None:
    if value is not None and not 0 <= value <= max_value:
        raise IllegalOrder(f"{description} can be from 0 to {max_value}.")


def _apply_reposition(battlefield: Battlefield, original: Mech, order: Reposition) -> Mech:
    if order.hex and order.hex not in battlefield.board:
        raise IllegalOrder("That hex is not on the board.")
    if order.prone is False and (not original.leg_count or original.gyro_destroyed):
        raise IllegalOrder(f"{original} cannot stand without a leg and a gyro. Fix that first.")
    mech = _replace_non_none(original, hex=order.hex, facing=order.facing, prone=order.prone)
    if order.hex and mech.fate in _OFF_BOARD_FATES:
        mech = replace(mech, fate=None)
    # A declared charge or death from above depends on the previous position.
    return (
        mech
        if mech == original
        else replace(mech, trail=(), activity=replace(mech.activity, ram=None))
    )


def _apply_armor_and_structure(mech: Mech, order: SetDamage) -> Mech:
    location, design = order.location, mech.design
    if (order.armor, order.rear_armor, order.structure) == (None, None, None):
        return mech
    if location is None:
        raise IllegalOrder("Say which `location` the armor or structure is in.")
    if order.rear_armor is not None and location not in TORSOS:
        raise IllegalOrder("Only a torso has rear armor.")
    name, armor, structure = f"{mech}'s {NAMES[location]}", dict(mech.armor), dict(mech.structure)
    if order.structure is not None:
        _check_range(f"The structure of {name}", order.structure, design.structure[location])
        structure[location] = order.structure
    if (
        location in ARM_OF.values()
        and structure[location]
        and not mech.has_location(INWARD[location])
    ):
        raise IllegalOrder(f"{name} needs its {NAMES[INWARD[location]]}. Restore that first.")
    for rear, points in ((False, order.armor), (True, order.rear_armor)):
        if points is not None:
            face = get_armor_face(location, rear)
            _check_range(
                f"The {'rear ' if rear else ''}armor of {name}", points, design.armor[face]
            )
            if points and not structure[location]:
                raise IllegalOrder(f"{name} has no structure to carry armor. Give it some too.")
            armor[face] = points
    if not structure[location]:
        for lost_location in (location, ARM_OF.get(location, location)):
            structure[lost_location] = armor[get_armor_face(lost_location)] = armor[
                get_armor_face(lost_location, rear=True)
            ] = 0
    return replace(mech, armor=armor, structure=structure)


def list_hittable_slots(mech: Mech) -> list[SlotId]:
    """Return the slots of `mech` that can take a critical hit."""
    filled_slots = (
        (location, index)
        for location in Location
        for index, slot in enumerate(mech.design.slots[location])
        if slot and mech.design.can_be_hit(slot)
    )
    return list(filter(mech.is_slot_working, filled_slots))


def _apply_criticals(mech: Mech, order: SetDamage) -> Mech:
    if order.mend and order.mend not in mech.crits:
        raise IllegalOrder(f"{mech} has no critical hit in that slot.")
    if order.hit and order.hit not in list_hittable_slots(mech):
        raise IllegalOrder(f"That slot of {mech} is empty, lost or already hit.")
    retained_crits = tuple(slot for slot in mech.crits if slot != order.mend)
    return replace(mech, crits=(*retained_crits, order.hit) if order.hit else retained_crits)


def _reset_gear(mech: Mech) -> Mech:
    gear = replace(mech.gear, jammed=(), spent=(), pods=(), masc_step=0, masc_in_use=False)
    return replace(mech, gear=gear)


def _apply_pilot_status(mech: Mech, order: SetDamage) -> Mech:
    _check_range("A pilot's hits", order.pilot_hits, FATAL_HITS)
    mech = _replace_non_none(mech, pilot_hits=order.pilot_hits, unconscious=order.unconscious)
    if order.unconscious and not mech.pilot_hits:
        raise IllegalOrder("A pilot with no hits cannot be unconscious.")
    return mech if mech.pilot_hits else replace(mech, unconscious=False)


def _is_bin_working(mech: Mech, index: int) -> bool:
    return all(map(mech.is_slot_working, mech.design.get_slots(Part.AMMO, index)))


def _apply_ammo(mech: Mech, order: SetAmmo) -> Mech:
    if not 0 <= order.bin < len(mech.ammo):
        raise IllegalOrder(f"{mech} has no such ammo bin.")
    _check_range("That bin's shots", order.shots, mech.design.ammo[order.bin].shots)
    if order.shots and not _is_bin_working(mech, order.bin):
        raise IllegalOrder("That bin is destroyed. Fix it first, with /repair damage.")
    ammo = (order.shots if index == order.bin else shots for index, shots in enumerate(mech.ammo))
    return replace(mech, ammo=tuple(ammo))


def _compute_fate(mech: Mech) -> Fate | None:
    causes = {
        Fate.HEAD: not mech.has_location(Location.HD),
        Fate.CENTER_TORSO: not mech.has_location(Location.CT),
        Fate.ENGINE: mech.engine_hits >= ENGINE_HITS_TO_DESTROY,
        Fate.PILOT: mech.pilot_hits >= FATAL_HITS or mech.count_hits(Part.COCKPIT),
    }
    if mech.fate and causes.get(mech.fate, True):
        return mech.fate
    return next((fate for fate in causes if causes[fate]), None)


def _apply_consequences(original: Mech, mech: Mech) -> Mech:
    """Return `mech` with the deterministic consequences of its change from `original`.

    Nothing explodes, and a fall does no damage.
    """
    ammo = tuple(shots * _is_bin_working(mech, index) for index, shots in enumerate(mech.ammo))
    mech, activity = replace(mech, ammo=ammo, fate=_compute_fate(mech)), mech.activity
    if mech.destroyed != original.destroyed:
        activity = replace(
            activity, ram=None, moved=activity.moved or activity.mode is not Mode.STAND
        )
    if mech.leg_count < original.leg_count or mech.gyro_destroyed > original.gyro_destroyed:
        if mech.airborne and activity.ram:
            activity = replace(activity, ram=replace(activity.ram, doomed=True))
        else:
            mech = replace(mech, prone=True)
    if mech.prone > original.prone:
        activity = replace(activity, twist=0, flipped=False)
    return replace(mech, activity=activity)
