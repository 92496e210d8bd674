"""The construction rules for the Standard rules' equipment."""

from collections import Counter
from collections.abc import Iterator

from rules.design import Design, Part
from rules.equipment.items import DISTRIBUTED_TRAITS, ITEMS, Trait
from rules.equipment.levels import Level
from rules.equipment.systems import Armor, Engine, Systems
from rules.locations import ARM_OF, ARMS, LEGS, TORSOS, Location

TSM_SLOTS = 6
STEALTH_SLOTS = dict.fromkeys((*ARM_OF, *ARMS, *LEGS), 2)


def list_equipment_violations(design: Design) -> list[str]:
    if design.level is Level.INTRODUCTORY:
        return []
    return [
        *_iter_tech_base_violations(design),
        *_iter_slot_count_violations(design),
        *_iter_item_violations(design),
        *_iter_combination_violations(design),
        *_iter_weapon_violations(design),
    ]


def _iter_tech_base_violations(design: Design) -> Iterator[str]:
    systems = design.systems
    bases = {name: ITEMS[name].base for name in design.items}
    bases |= {mount.name: mount.weapon.base for mount in design.weapons}
    bases |= {f"{ammo.name} ammo": ammo.loaded_weapon.base for ammo in design.ammo}
    others = [name for name, base in bases.items() if base not in (None, systems.base)]
    for name in (*others, *_list_inner_sphere_systems(design)):
        yield f"{name} is not {systems.base} equipment, and mixed technology is not played"


def _list_inner_sphere_systems(design: Design) -> list[str]:
    systems = design.systems
    if not systems.is_clan:
        return []
    engine = Engine.STANDARD if systems.engine is Engine.XL else systems.engine
    armor = Armor.STANDARD if systems.armor is Armor.FERRO else systems.armor
    hatchet = ["a hatchet"] if design.get_slots(Part.HATCHET) else []
    return [*Systems(engine=engine, gyro=systems.gyro, armor=armor).names, *hatchet]


def _count_slots(design: Design, trait: Trait) -> Counter[Location]:
    items = design.list_items(trait)
    return Counter(
        location for index in items for location, _ in design.get_slots(Part.ITEM, index)
    )


def _iter_slot_count_violations(design: Design) -> Iterator[str]:
    systems = design.systems
    expected = {
        Trait.ARMOR: (f"{systems.armor} armor", systems.armor_stats[1]),
        Trait.STRUCTURE: ("structure", systems.structure_slots),
        Trait.TSM: ("triple-strength myomer", TSM_SLOTS * bool(design.list_items(Trait.TSM))),
    }
    for trait, (name, count) in expected.items():
        if (filled := _count_slots(design, trait).total()) != count:
            yield f"its {name} fills {count} slots, not {filled}"
    if systems.armor is Armor.STEALTH:
        if _count_slots(design, Trait.ARMOR) != STEALTH_SLOTS:
            yield "stealth armor fills two slots in each arm, leg and side torso"
        if not design.list_items(Trait.ECM):
            yield "stealth armor needs an ECM suite"


def _iter_item_violations(design: Design) -> Iterator[str]:
    for index, name in enumerate(design.items):
        item, location = ITEMS[name], design.get_item_location(index)
        filled = len(design.get_slots(Part.ITEM, index))
        _, size = item.compute_size(design.tons, design.direct_fire_tons)
        if item.trait not in DISTRIBUTED_TRAITS and filled != size:
            yield f"{name} ({location}) fills {size} slots, not {filled}"
        if item.trait is Trait.CASE and location not in TORSOS:
            yield "CASE goes only in a torso"
        if item.trait is Trait.SWORD and not design.has_part(Part.HAND, location):
            yield "a sword needs an arm with a lower arm and a hand"


def _iter_combination_violations(design: Design) -> Iterator[str]:
    list_items = design.list_items
    if (
        design.get_slots(Part.HEAT_SINK)
        if design.systems.double_sinks
        else list_items(Trait.DOUBLE_SINK)
    ):
        yield "single and double heat sinks cannot be mixed"
    if list_items(Trait.IMPROVED_JET) and design.get_slots(Part.JUMP_JET):
        yield "ordinary and improved jump jets cannot be mixed"
    if list_items(Trait.MASC) and list_items(Trait.TSM):
        yield "MASC does not work with triple-strength myomer"
    launchers = sum(mount.weapon.family.takes_artemis for mount in design.weapons)
    if list_items(Trait.ARTEMIS) and not launchers == len(list_items(Trait.ARTEMIS)) == len(
        design.artemis_units
    ):
        yield "Artemis IV takes one unit beside each LRM, SRM and MML launcher, or none at all"


def _iter_weapon_violations(design: Design) -> Iterator[str]:
    for index, mount in enumerate(design.weapons):
        locations = {location for location, _ in design.get_slots(Part.WEAPON, index)}
        if mount.weapon.family.recoils and not locations <= set(TORSOS):
            yield f"{mount} goes only in a torso"
        has_forearm = any(design.has_part(Part.LOWER_ARM, location) for location in locations)
        if design.systems.is_omni and mount.weapon.family.fills_forearm and has_forearm:
            yield f"{mount}: an OmniMech's arm that holds it has no lower arm or hand"
