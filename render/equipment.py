"""Format the events, state and firing modes of Standard rules equipment."""

from render.text import format_count, format_modifiers, format_percent
from rules import events as ev
from rules.attacks.weapon_plan import PlannedShot
from rules.design import Design
from rules.equipment.items import Trait
from rules.locations import LOCATION_NAMES
from rules.mech import Mech, Switch
from rules.moves.masc import get_masc_target
from rules.weapons import ALL_WEAPONS


def format_ammo_suffix(ammo: str | None, rounds: int | None) -> str:
    """Return the suffix for a weapon's name. `rounds` is None if it has one rate of fire.

    >>> (
    ...     format_ammo_suffix("cluster", None),
    ...     format_ammo_suffix("", 5),
    ...     format_ammo_suffix("", 1),
    ...     format_ammo_suffix(None, None),
    ... )
    (' (cluster)', ' (5 rounds)', ' (1 round)', '')
    """
    text = ", ".join(filter(None, [ammo, format_count(rounds, "round") if rounds else ""]))
    return f" ({text})" if text else ""


def format_fired_load(event: ev.WeaponFired) -> str:
    has_rates = ALL_WEAPONS[event.weapon].family.rates
    return format_ammo_suffix(event.ammo, event.rounds if has_rates else None)


def get_projectile_noun(event: ev.WeaponFired) -> str:
    """Return the noun for the projectiles that the cluster roll of `event` counts."""
    if ALL_WEAPONS[event.weapon].family.is_missile:
        return "missile"
    return "round" if event.rounds > 1 else "pellet"


def list_shot_notes(planned_shot: PlannedShot) -> list[str]:
    """Return notes on the effects of `planned_shot` other than target number and damage."""
    solution, family = planned_shot.solution, planned_shot.solution.weapon.family
    notes = [f"{solution.weapon.ammo.name} ammo"] if solution.weapon.ammo.name else []
    if solution.rounds > 1:
        notes.append(f"{solution.rounds} rounds, {format_percent(solution.jam_chance)} to jam")
    elif family.rates:
        notes.append("1 round")
    notes += [f"{name} {value:+} to cluster" if value else name for name, value in solution.cluster]
    if planned_shot.intercept_chance:
        notes.append(
            f"{format_percent(planned_shot.intercept_chance)} to meet its anti-missile system"
        )
    notes += [f"{family.heat_dice}D6 heat"] if family.heat_dice else []
    notes += ["a Narc pod"] * family.attaches_pod + ["its only salvo"] * family.fires_once
    return notes + ["no heat or ammo if it misses"] * family.locks_on


def list_gear_notes(mech: Mech) -> list[str]:
    """Return notes on the equipment of `mech` whose state has changed since deployment."""
    gear, weapons = mech.gear, mech.design.weapons
    notes = [f"{weapons[index].name} jammed" for index in gear.jammed]
    notes += [f"{weapons[index].name} spent" for index in gear.spent]
    pods = dict.fromkeys(pod.location for pod in gear.pods if mech.has_location(pod.location))
    notes += [f"Narc pod on {' '.join(pods)}"] if pods else []
    if gear.masc_step and mech.count_working_items(Trait.MASC):
        notes.append(f"MASC needs {get_masc_target(mech)}+")
    notes += ["stealth on"] * gear.stealth + ["myomer active"] * mech.is_strengthened
    return notes + ["anti-missile system off"] * (gear.ams_order is Switch.OFF)


def summarize_equipment_event(design: Design, event: ev.MechEvent) -> str | None:
    match event:
        case ev.Jammed(mount=mount):
            return f"**jams** its {design.format_weapon_label(mount)}"
        case ev.UnjamRolled(mount=mount, check=check):
            return (
                f"{'unjams' if check.passed else 'fails to unjam'} its "
                f"{design.format_weapon_label(mount)}"
            )
        case ev.Intercepted(stops_pod=stops_pod):
            return "shoots down a Narc pod" if stops_pod else "fires its anti-missile system"
        case ev.PodAttached(location=location) if location:
            return f"has a **Narc pod** stick to its {LOCATION_NAMES[location]}"
        case ev.MascRolled(check=check):
            return "engages its MASC" if check.passed else "has its **MASC fail**"
        case ev.StealthSwitched(is_on=is_on):
            return f"switches its stealth armor {'on' if is_on else 'off'}"
        case ev.AmsSwitched(is_on=is_on):
            return f"switches its anti-missile system {'on' if is_on else 'off'}"
        case ev.Contained(points=points):
            return f"vents {points} of that through its CASE"
    return None


def format_equipment_detail(design: Design, event: ev.MechEvent) -> str | None:
    """Return the full-log text for `event`, or None if it has no equipment roll to show."""
    summary = summarize_equipment_event(design, event)
    match event:
        case ev.UnjamRolled(check=check) | ev.MascRolled(check=check):
            roll_text = f"rolled {check.roll}" if check.roll else "no roll can do it"
            return f"{summary} (needs {check.target}, {roll_text})"
        case ev.Intercepted(pod_die=die) if die:
            return f"{summary} (rolled {die})"
        case ev.PodAttached(roll=roll):
            return f"{summary or 'is spared a Narc pod by its cover'} (rolled {roll})"
        case ev.MissilesStruck(roll=roll, missiles=count, modifiers=modifiers) if modifiers:
            return (
                f"is struck by {count} of the salvo "
                f"({format_modifiers((('roll', roll), *modifiers))})"
            )
    return None
