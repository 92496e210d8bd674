"""Batchall's design format: a TOML table for each design. See docs/scenario-reference.md."""

import tomllib
from functools import cache, partial
from importlib.resources import files
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from rules.construction import list_violations
from rules.design import STRUCTURE, AmmoBin, Design, Mount, Part, Slot, list_fixed_slots
from rules.equipment.fitting import STEALTH_SLOTS, TSM_SLOTS
from rules.equipment.items import DISTRIBUTED_TRAITS, ITEMS
from rules.equipment.levels import Level
from rules.equipment.systems import Armor, Engine, Gyro, Systems, TechBase
from rules.errors import InvalidDataError
from rules.files.assembly import count_gear_slots
from rules.files.gear import Gear
from rules.files.standard_gear import find_standard_gear
from rules.files.validation import (
    format_choice_error,
    format_error,
    format_errors,
    format_field_path,
)
from rules.locations import ARMOR_FACES, LOCATION_NAMES, Location
from rules.weapons import ALL_WEAPONS, get_loaded_weapon

_Actuators = Annotated[int, Field(ge=2, le=4)]


class _DesignTable(BaseModel):
    model_config = ConfigDict(extra="forbid")

    tons: int
    walk: int
    heat_sinks: int
    armor: Annotated[list[int], Field(min_length=len(ARMOR_FACES), max_length=len(ARMOR_FACES))]
    arm_actuators: tuple[_Actuators, _Actuators] = (4, 4)
    gear: dict[Location, list[str]] = {}
    year: Annotated[int, Field(ge=0, le=9999)] = 0
    tech_base: TechBase = TechBase.INNER_SPHERE
    engine: Engine = Engine.STANDARD
    gyro: Gyro = Gyro.STANDARD
    armor_type: Armor = Armor.STANDARD
    endo_steel: bool = False
    small_cockpit: bool = False
    double_sinks: bool = False
    triple_strength: bool = False
    omni: bool = False

    @property
    def systems(self) -> Systems:
        kinds = self.tech_base, self.engine, self.gyro, self.armor_type
        return Systems(*kinds, self.endo_steel, self.small_cockpit, self.double_sinks, self.omni)


@cache
def load_standard_designs() -> dict[str, Design]:
    """Return the Standard Designs by name, lightest first."""
    return _load_design_file("standard_designs.toml")


@cache
def load_built_in_designs(level: Level) -> dict[str, Design]:
    """Return the Standard Designs, plus the Clan Invasion's if `level` is Standard."""
    invasion_designs = _load_design_file("invasion_designs.toml") if level is Level.STANDARD else {}
    return load_standard_designs() | invasion_designs


def _load_design_file(name: str) -> dict[str, Design]:
    text = files("rules").joinpath(name).read_text("utf-8")
    return {name: read_design(name, table) for name, table in tomllib.loads(text).items()}


def read_design(name: str, table: dict[str, Any]) -> Design:
    """Build the design `name` from its TOML `table`, or raise `InvalidDataError`."""
    try:
        design = _build_design(name, _DesignTable.model_validate(table))
    except ValidationError as error:
        raise InvalidDataError(f"{name}: {format_design_errors(error)}") from None
    if violations := list_violations(design):
        raise InvalidDataError(f"{name}: {'; '.join(violations)}.")
    return design


def format_design_errors(error: ValidationError) -> str:
    """Format `error` as sentences of the form `field: message.`"""
    return format_errors(error, _format_design_error)


def _format_design_error(details: ErrorDetails) -> str:
    message = format_choice_error(details) or format_error(details, _DesignTable.model_fields)
    return ": ".join(filter(None, (format_field_path(details), message)))


def _build_gear_names() -> dict[str, Gear]:
    names = {part.title(): Gear(part) for part in (Part.HEAT_SINK, Part.JUMP_JET, Part.HATCHET)}
    names |= {
        name: Gear(Part.ITEM, name) for name in ITEMS if ITEMS[name].trait not in DISTRIBUTED_TRAITS
    }
    for name, weapon in ALL_WEAPONS.items():
        names[name], names[f"{name} (rear)"] = (
            Gear(Part.WEAPON, name, rear=r) for r in (False, True)
        )
        for kind in (ammo_kind.name for ammo_kind in weapon.family.kinds):
            shots, label = get_loaded_weapon(name, kind).shots_per_ton, f"{name} {kind}".strip()
            names[f"{label} ammo"] = Gear(Part.AMMO, name, shots, kind=kind)
            names[f"{label} ammo (half)"] = Gear(Part.AMMO, name, shots // 2, kind=kind)
    return names


GEAR_NAMES = _build_gear_names()


def _build_design(name: str, entry: _DesignTable) -> Design:
    actuators = dict(zip((Location.LA, Location.RA), entry.arm_actuators, strict=True))
    slots = {
        location: list_fixed_slots(location, actuators.get(location, 4), entry.systems)
        for location in Location
    }
    gear_entries = [
        (location, item) for location in Location for item in entry.gear.get(location, [])
    ]
    if unknown := [item for _, item in gear_entries if item not in GEAR_NAMES]:
        raise InvalidDataError(
            f"{name}: {unknown[0]!r} is not Introductory equipment, nor Standard."
        )
    fitted = [(location, GEAR_NAMES[item], item) for location, item in gear_entries]
    # An out-of-range tonnage is rejected later. Clamp it here to bound memory use.
    tons = min(max(entry.tons, 0), max(STRUCTURE))
    size = partial(count_gear_slots, tons, [gear for _, gear, _ in fitted])
    weapons, ammo, items = list[Mount](), list[AmmoBin](), list[str]()
    for location, gear, item in fitted:
        numbers = {Part.WEAPON: len(weapons), Part.AMMO: len(ammo), Part.ITEM: len(items)}
        if not _fill_slots(slots[location], Slot(gear.part, numbers.get(gear.part, 0)), size(gear)):
            raise InvalidDataError(f"{name}: no room for {item} in the {LOCATION_NAMES[location]}.")
        if gear.part is Part.WEAPON:
            weapons.append(Mount(gear.weapon, location, gear.rear))
        elif gear.part is Part.AMMO:
            ammo.append(AmmoBin(gear.weapon, location, gear.shots, gear.kind))
        elif gear.part is Part.ITEM:
            items.append(gear.weapon)
    _place_distributed_items(entry, slots, items)
    armor = dict(zip(ARMOR_FACES, entry.armor, strict=True))
    stats = entry.tons, entry.walk, entry.heat_sinks, armor, tuple(weapons), tuple(ammo)
    layout = {location: tuple(filled) for location, filled in slots.items()}
    return Design(name, *stats, layout, entry.year, entry.systems, tuple(items))


def _fill_slots(slots: list[Slot | None], slot: Slot, count: int) -> bool:
    if slots.count(None) < count:
        return False
    for _ in range(count):
        slots[slots.index(None)] = slot
    return True


def _place_distributed_items(
    entry: _DesignTable, slots: dict[Location, list[Slot | None]], items: list[str]
) -> None:
    """Put armor, structure and TSM items in the free `slots`, and append them to `items`.

    Any that do not fit are reported later as a construction violation.
    """
    systems = entry.systems
    slot_counts = {
        f"{systems.armor} armor": systems.armor_stats[1],
        "endo steel": systems.structure_slots,
        "TSM": TSM_SLOTS * entry.triple_strength,
    }
    for name, remaining_count in slot_counts.items():
        gear, is_stealth = find_standard_gear(name, systems.base), name.startswith(Armor.STEALTH)
        for location in Location:
            free_count = min(remaining_count, slots[location].count(None))
            count = min(free_count, STEALTH_SLOTS.get(location, 0)) if is_stealth else free_count
            if gear and count and _fill_slots(slots[location], Slot(Part.ITEM, len(items)), count):
                items.append(gear.weapon)
                remaining_count -= count
