"""Building a `Design` from parsed file data, independent of the file format."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rules.construction import get_hatchet_size, list_violations
from rules.design import ARM_ACTUATORS, AmmoBin, Design, Mount, Part, Slot, SlotId, list_fixed_slots
from rules.equipment.items import ITEMS
from rules.equipment.systems import INTRODUCTORY_SYSTEMS, Systems
from rules.errors import InvalidDataError
from rules.files.gear import Gear
from rules.files.text import format_truncated_list, sanitize_excerpt
from rules.locations import ARMS, INWARD, LEGS, LOCATION_NAMES, Location
from rules.weapons import ALL_WEAPONS, sum_direct_fire_tons

MAX_NAME_LENGTH = 80
MAX_STORED_NAME_LENGTH = 50
SLOT_COUNTS = {location: len(list_fixed_slots(location)) for location in Location}

Layout = Mapping[Location, Sequence[Gear | None]]

_FIXED_PARTS = {slot.part for location in Location for slot in list_fixed_slots(location) if slot}


@dataclass(frozen=True)
class Blueprint:
    """A design as parsed from a file, before validation."""

    chassis: str
    model: str
    tons: int
    rating: int
    walk: int
    jump: int
    heat_sinks: int
    armor: Mapping[str, int]
    layout: Layout
    year: str = ""
    systems: Systems = INTRODUCTORY_SYSTEMS
    clan_name: str = ""  # the chassis's second name


def assemble_design(blueprint: Blueprint) -> Design:
    """Return the design of `blueprint`, or raise `InvalidDataError` listing its violations."""
    design = _build_design(blueprint)
    violations = list_violations(design) + list(
        _iter_fixed_part_violations(blueprint.layout, blueprint.systems)
    )
    if not violations:
        violations = list(_iter_inconsistencies(blueprint, design))
    if violations:
        raise InvalidDataError(f"Illegal construction: {format_truncated_list(violations, '; ')}.")
    if not design.name:
        raise InvalidDataError("The design has no name.")
    return design


def _build_design(blueprint: Blueprint) -> Design:
    slots = {
        location: [Slot(gear.part) if gear else None for gear in blueprint.layout[location]]
        for location in Location
    }
    weapons: list[Mount] = []
    for mount, slot_ids in _list_weapons(blueprint.layout):
        for location, index in slot_ids:
            slots[location][index] = Slot(Part.WEAPON, len(weapons))
        weapons.append(mount)
    ammo: list[AmmoBin] = []
    for gear, (location, index) in _list_slots_with(Part.AMMO, blueprint.layout):
        slots[location][index] = Slot(Part.AMMO, len(ammo))
        ammo.append(AmmoBin(gear.weapon, location, gear.shots, gear.kind))
    items: list[str] = []
    for item, slot_ids in _iter_items(blueprint.layout):
        for location, index in slot_ids:
            slots[location][index] = Slot(Part.ITEM, len(items))
        items.append(item)
    name, full_chassis, model = _build_names(blueprint)
    layout = {location: tuple(filled) for location, filled in slots.items()}
    # The year only sorts lists, so a value such as "Succession Wars" is not an error.
    year = (
        int(year_match[0]) if (year_match := re.search(r"\b[0-9]{4}\b", blueprint.year[:40])) else 0
    )
    stats = blueprint.tons, blueprint.walk, blueprint.heat_sinks, blueprint.armor
    return Design(
        name, *stats, tuple(weapons), tuple(ammo), layout, year, blueprint.systems, tuple(items),
        full_chassis, model,
    )  # fmt: skip


def _build_names(blueprint: Blueprint) -> tuple[str, str, str]:
    """Return the design's name, MegaMek's full chassis name, and the model."""
    suffix = f" ({blueprint.clan_name})" if blueprint.clan_name else ""
    full_chassis = blueprint.chassis.removesuffix(suffix) + suffix
    name = f"{full_chassis} {blueprint.model}".strip()
    if len(name) > MAX_STORED_NAME_LENGTH:  # truncation would drop the model instead
        name = f"{blueprint.chassis} {blueprint.model}"
    name, full_chassis, model = (
        sanitize_excerpt(text, MAX_NAME_LENGTH).strip()
        for text in (name, full_chassis, blueprint.model)
    )
    return name, full_chassis, model


def _list_slots_with(part: Part, layout: Layout) -> list[tuple[Gear, SlotId]]:
    return [
        (gear, (location, index))
        for location in Location
        for index, gear in enumerate(layout[location])
        if gear and gear.part is part
    ]


def _list_weapons(layout: Layout) -> list[tuple[Mount, list[SlotId]]]:
    """Return each weapon in `layout` with its slots, head first.

    Identical weapons can be adjacent, so slots are assigned by weapon size.
    """
    unassigned: dict[tuple[Location, Gear], list[SlotId]] = {}
    for gear, slot_id in _list_slots_with(Part.WEAPON, layout):
        unassigned.setdefault((slot_id[0], gear), []).append(slot_id)
    order = list(Location)
    weapons = []
    # Limbs first, so that a split weapon claims its torso slots before they are assigned.
    for location, gear in sorted(unassigned, key=lambda key: -order.index(key[0])):
        weapon = ALL_WEAPONS[gear.weapon]
        size = weapon.slots
        while slot_ids := _pop_slots(unassigned[location, gear], size):
            if weapon.splits and location in INWARD and location not in LEGS:
                slot_ids += _pop_slots(
                    unassigned.get((INWARD[location], gear), []), size - len(slot_ids)
                )
            weapons.append((Mount(gear.weapon, slot_ids[-1][0], gear.rear), slot_ids))
    return sorted(weapons, key=lambda weapon: (order.index(weapon[0].location), weapon[1][-1][1]))


def _iter_items(layout: Layout) -> Iterator[tuple[str, list[SlotId]]]:
    """Yield each item in `layout` with its slots.

    An item of variable size takes all the slots with its name in a location.
    """
    unassigned: dict[tuple[Location, str], list[SlotId]] = {}
    for gear, slot_id in _list_slots_with(Part.ITEM, layout):
        unassigned.setdefault((slot_id[0], gear.weapon), []).append(slot_id)
    for (_, name), remaining_slots in unassigned.items():
        while slot_ids := _pop_slots(remaining_slots, ITEMS[name].slots or len(remaining_slots)):
            yield name, slot_ids


def _pop_slots(slot_ids: list[SlotId], count: int) -> list[SlotId]:
    taken = slot_ids[:count]
    del slot_ids[:count]
    return taken


def _iter_fixed_part_violations(layout: Layout, systems: Systems) -> Iterator[str]:
    for location in Location:
        expected = Counter(slot.part for slot in list_fixed_slots(location, 4, systems) if slot)
        actual = Counter(gear.part for gear in layout[location] if gear)
        optional = ARM_ACTUATORS[2:] if location in ARMS else ()
        for part in Part:
            is_omitted = part in optional and not actual[part]
            if part in _FIXED_PARTS and actual[part] != expected[part] and not is_omitted:
                location_name = LOCATION_NAMES[location]
                yield (
                    f"{part} slots in the {location_name} must number {expected[part]}, not "
                    f"{actual[part]}"
                )


def _iter_inconsistencies(blueprint: Blueprint, design: Design) -> Iterator[str]:
    if blueprint.rating != blueprint.tons * blueprint.walk:
        yield (
            f"the engine rating is {blueprint.rating}, but {blueprint.tons} tons × Walk "
            f"{blueprint.walk} "
            f"needs {blueprint.tons * blueprint.walk}"
        )
    if blueprint.jump != design.jump:
        yield (
            f"Jump is given as {blueprint.jump}, but the jump jets in its slots give {design.jump}"
        )


def count_gear_slots(tons: int, mounted: Iterable[Gear], gear: Gear) -> int:
    """Return the slot count of `gear`. A targeting computer's depends on `mounted`."""
    if gear.part is Part.WEAPON:
        return ALL_WEAPONS[gear.weapon].slots
    if gear.part is Part.ITEM:
        guns = (ALL_WEAPONS[other.weapon] for other in mounted if other.part is Part.WEAPON)
        return ITEMS[gear.weapon].compute_size(tons, sum_direct_fire_tons(guns))[1] or 1
    return get_hatchet_size(tons) if gear.part is Part.HATCHET else 1
