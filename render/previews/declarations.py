"""Format attack declarations, for both previews and reports."""

from render.equipment import format_ammo_suffix
from render.text import format_mech_name, format_tally
from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.weapon_plan import Volley
from rules.events import WeaponFired
from rules.formatting import format_list
from rules.locations import LOCATION_NAMES
from rules.mech import Blow
from scenarios.model.view import View


def format_pose(twist: int | None, flipped: bool) -> str:
    if flipped:
        return "flips its arms"
    return f"twists {'right' if twist > 0 else 'left'}" if twist else ""


def format_volley(view: View, volley: Volley) -> str:
    if volley.find_club:
        return f"picks up a {volley.find_club} as a club"
    if volley.unjam:
        return "tries to unjam, and makes no attack"
    weapons = view.battlefield[volley.mech].design.weapons
    by_target: dict[str, list[str]] = {}
    for shot in volley.shots:
        note = format_ammo_suffix(shot.ammo, shot.rounds)
        note += f" aimed at the {LOCATION_NAMES[shot.aim]}" if shot.aim else ""
        note += " for heat" if shot.as_heat else ""
        by_target.setdefault(shot.target, []).append(weapons[shot.weapon].short_name + note)
    shots = [
        f"fires {format_tally(names)} at {format_mech_name(view, view.battlefield[target])}"
        for target, names in by_target.items()
    ]
    return format_list(
        filter(None, [format_pose(volley.twist, volley.flip), *(shots or ["holds fire"])])
    )


def find_fired_mount(view: View, event: WeaponFired) -> int | None:
    """Return the index of the weapon that fired in `event`, or None if it is ambiguous.

    Older events do not record the mount.
    """
    weapons = view.battlefield[event.mech].design.weapons
    matching_indexes = [
        index
        for index, mount in enumerate(weapons)
        if (mount.name, mount.location) == (event.weapon, event.location)
    ]
    if event.mount in matching_indexes:
        return event.mount
    return matching_indexes[0] if len({weapons[index] for index in matching_indexes}) == 1 else None


def format_fired_weapon(view: View, event: WeaponFired) -> str:
    design, index = view.battlefield[event.mech].design, find_fired_mount(view, event)
    if index is None:
        return f"{event.weapon} ({event.location}, front or rear)"
    return design.format_weapon_label(index) if index == event.mount else str(design.weapons[index])


BLOW_VERBS = {
    Blow.PUNCH: "punches",
    Blow.KICK: "kicks",
    Blow.PUSH: "pushes",
    Blow.CLUB: "clubs",
    Blow.HATCHET: "swings its hatchet at",
    Blow.SWORD: "swings its sword at",
    Blow.CHARGE: "charges",
    Blow.DFA: "makes a death from above on",
}


def format_physical_attack(view: View, attack: PhysicalAttack) -> str:
    if attack.blow is None:
        return "makes no physical attack"
    limb = f" with its {LOCATION_NAMES[attack.limb]}" if attack.limb else ""
    table = f" on the {attack.table} table" if attack.table else ""
    return (
        f"{BLOW_VERBS[attack.blow]} "
        f"{format_mech_name(view, view.battlefield[attack.target])}{limb}{table}"
    )
