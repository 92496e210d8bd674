"""The content of a record sheet, independent of its layout."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from render.equipment import list_gear_notes
from render.pictures.alt_text import truncate_alt_text
from render.pictures.tokens import get_weight_class
from rules import heat_scale
from rules.battle_value import compute_mech_value
from rules.battlefield import Battlefield
from rules.board import Board, Sheet, Tile
from rules.design import Part, Slot
from rules.equipment.levels import Level
from rules.heat import compute_dissipation
from rules.hexes import Hex
from rules.locations import ARMOR_FACES, LOCATION_NAMES, Location
from rules.mech import Activity, Mech
from rules.moves.points import get_jump_mp, get_run_mp, get_walk_mp
from rules.pilots import FATAL_HITS
from rules.weapons import Weapon

# A record sheet has no board, so its values are for dry land.
_DRY_LAND = Battlefield(Board((("", Sheet("", ((Tile(),),))),)))


_ABBREVIATIONS = {
    "Clan ": "",
    "IS ": "",
    "Machine Gun ammo": "MG ammo",
    "Anti-Missile System": "AMS",
    "Pulse Laser": "Pulse",
    "Double Heat Sink": "Double sink",
    "Triple-Strength Myomer": "TSM",
    "Targeting Computer": "Computer",
    "Rocket Launcher": "Rockets",
    "Improved Jump Jet": "Improved jet",
    "Ferro-Fibrous": "Ferro",
}


class WeaponRow(NamedTuple):
    weapon: Weapon
    location: str
    works: bool


class SlotRow(NamedTuple):
    """One item in a location, and whether each of its slots there works."""

    name: str
    slots: tuple[bool, ...]
    lost: bool


def _move_to_dry_land(mech: Mech) -> Mech:
    return replace(mech, hex=Hex(1, 1), activity=Activity())


def abbreviate_name(name: str) -> str:
    """Abbreviate an equipment `name`. The tech base is omitted, since a design has only one."""
    for full_name, abbreviation in _ABBREVIATIONS.items():
        name = name.replace(full_name, abbreviation)
    return name


def list_systems(mech: Mech) -> list[str]:
    if mech.design.level is Level.INTRODUCTORY:
        return []
    systems = mech.design.systems
    return [f"{systems.base}{' OmniMech' * systems.is_omni}", *systems.names]


def format_damage(weapon: Weapon) -> str:
    if weapon.damage_by_range:
        return f"{weapon.damage_by_range[0]}-{weapon.damage_by_range[-1]}"
    return f"{weapon.damage}×{weapon.missiles}" if weapon.missiles else str(weapon.damage or "–")


def format_title(mech: Mech) -> str:
    return f"{mech.tag} {mech.design.name}".strip()


def format_subtitle(mech: Mech) -> str:
    return (
        f"{mech.design.tons} tons, {get_weight_class(mech.design.tons)}, "
        f"{compute_mech_value(mech):,} BV"
    )


def get_movement_points(mech: Mech) -> dict[str, tuple[int, int]]:
    """Map each movement mode to its current MP and its designed MP."""
    design = mech.design
    return {
        "walk": (get_walk_mp(mech), design.walk),
        "run": (get_run_mp(mech), design.run),
        "jump": (get_jump_mp(_DRY_LAND, _move_to_dry_land(mech)), design.jump),
    }


def get_heat_dissipation(mech: Mech) -> int:
    return compute_dissipation(_DRY_LAND, _move_to_dry_land(mech))


def list_conditions(mech: Mech) -> list[str]:
    if mech.fate:
        return [mech.fate.value]
    states = {
        "possessed": mech.is_enemy_controlled,
        "prone": mech.prone,
        "shut down": mech.shut_down,
        "unconscious": mech.unconscious,
        f"{mech.club} club": mech.club is not None,
    }
    return [*(state for state, applies in states.items() if applies), *list_gear_notes(mech)]


def list_heat_effects(mech: Mech) -> list[str]:
    heat, effects = mech.heat, []
    if lost := heat_scale.get_walk_penalty(heat):
        effects.append(f"-{lost} walk MP")
    if penalty := heat_scale.get_to_hit_penalty(heat):
        effects.append(f"+{penalty} to hit")
    if target := heat_scale.get_shutdown_target(heat):
        effects.append(
            "shutdown" if target == heat_scale.IMPOSSIBLE_TARGET else f"avoid shutdown on {target}+"
        )
    if mech.has_live_ammo and (target := heat_scale.get_explosion_target(heat)):
        effects.append(f"avoid explosion on {target}+")
    if mech.count_hits(Part.LIFE_SUPPORT) and (hits := heat_scale.get_pilot_heat_hits(heat)):
        effects.append(f"pilot takes {hits} a turn")
    return effects


def count_weapon_rows(mech: Mech) -> Counter[WeaponRow]:
    """Count the weapons of `mech`, grouped by type, location and working state."""
    return Counter(
        WeaponRow(
            mount.weapon,
            mount.location + (" (R)" if mount.rear else ""),
            mech.is_weapon_working(index),
        )
        for index, mount in enumerate(mech.design.weapons)
    )


def format_ammo_lines(mech: Mech) -> list[str]:
    remaining_shots: Counter[str] = Counter()
    max_shots: Counter[str] = Counter()
    for shots, ammo_bin in zip(mech.ammo, mech.design.ammo, strict=True):
        remaining_shots[ammo_bin.name] += shots
        max_shots[ammo_bin.name] += ammo_bin.shots
    return [
        f"{abbreviate_name(weapon)}: {remaining_shots[weapon]} of {max_shots[weapon]}"
        for weapon in max_shots
    ]


def list_slot_rows(mech: Mech, location: Location) -> list[SlotRow]:
    items: dict[Slot, list[bool]] = {}
    for index, slot in enumerate(mech.design.slots[location]):
        if slot:
            items.setdefault(slot, []).append(mech.is_slot_working((location, index)))
    rows = []
    for slot, working in items.items():
        name = abbreviate_name(mech.design.get_slot_name(slot))
        if slot.part is Part.WEAPON and mech.design.weapons[slot.item].rear:
            name += " (R)"
        lost = not (mech.is_weapon_working(slot.item) if slot.part is Part.WEAPON else any(working))
        lost |= slot.part is Part.ITEM and not all(working)
        rows.append(SlotRow(name[0].upper() + name[1:], tuple(working), lost))
    return rows


def describe_sheet(mech: Mech, owner: str) -> str:
    design = mech.design
    weapon_texts = [
        f"{count} {row.weapon.name} {row.location}{'' if row.works else ' destroyed'}"
        for row, count in count_weapon_rows(mech).items()
    ]
    damaged_slots = (design.slots[location][index] for location, index in mech.crits)
    sections = {
        "State": list_conditions(mech),
        "MP": [
            f"{mode} {current_mp}" for mode, (current_mp, _) in get_movement_points(mech).items()
        ],
        "Heat": [str(mech.heat), f"{get_heat_dissipation(mech)} sinks", *list_heat_effects(mech)],
        "Pilot": [
            format_skills(mech).lower(),
            f"{mech.pilot_hits} of {FATAL_HITS} hits",
        ],
        "Armor": [f"{face} {mech.armor[face]}/{design.armor[face]}" for face in ARMOR_FACES],
        "Structure": [
            f"{location} {mech.structure[location]}/{max_structure}"
            for location, max_structure in design.structure.items()
            if 0 < mech.structure[location] < max_structure
        ],
        "Destroyed": [
            LOCATION_NAMES[location] for location in Location if not mech.has_location(location)
        ],
        "Weapons": weapon_texts or ["none"],
        "Ammo": format_ammo_lines(mech),
        "Critical hits": [design.get_slot_name(slot) for slot in damaged_slots if slot],
    }
    intro = ", ".join(filter(None, (format_title(mech), format_subtitle(mech), owner[:80])))
    parts = [f"{name}: {', '.join(items)}." for name, items in sections.items() if items]
    return truncate_alt_text(" ".join([f"Record sheet of {intro}.", *parts]))


def format_skills(mech: Mech) -> str:
    """Format the pilot's skills. A design that is not fielded has no tag and no pilot."""
    return f"Gunnery {mech.gunnery}, Piloting {mech.piloting}" if mech.tag else "Skills by scenario"
