"""A 'Mech's design: its components, before any damage."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from rules.equipment.items import ITEMS, UNHITTABLE_TRAITS, Trait
from rules.equipment.levels import Level
from rules.equipment.systems import GYRO_SLOTS, INTRODUCTORY_SYSTEMS, Engine, Systems, TechBase
from rules.locations import ARMS, LEGS, Location
from rules.weapons import ALL_WEAPONS, WEAPONS, Weapon, get_loaded_weapon, sum_direct_fire_tons


class Part(StrEnum):
    """What can fill a critical slot."""

    LIFE_SUPPORT = "life support"
    SENSORS = "sensors"
    COCKPIT = "cockpit"
    ENGINE = "engine"
    GYRO = "gyro"
    SHOULDER = "shoulder"
    UPPER_ARM = "upper arm"
    LOWER_ARM = "lower arm"
    HAND = "hand"
    HIP = "hip"
    UPPER_LEG = "upper leg"
    LOWER_LEG = "lower leg"
    FOOT = "foot"
    HEAT_SINK = "heat sink"
    JUMP_JET = "jump jet"
    HATCHET = "hatchet"
    WEAPON = "weapon"
    AMMO = "ammo"
    ITEM = "item"  # one of `rules.equipment.items`


ARM_ACTUATORS = (Part.SHOULDER, Part.UPPER_ARM, Part.LOWER_ARM, Part.HAND)
BELOW_HIP = (Part.UPPER_LEG, Part.LOWER_LEG, Part.FOOT)

# Structure points by tonnage: center torso, side torso, arm, leg.
STRUCTURE = {
    20: (6, 5, 3, 4),
    25: (8, 6, 4, 6),
    30: (10, 7, 5, 7),
    35: (11, 8, 6, 8),
    40: (12, 10, 6, 10),
    45: (14, 11, 7, 11),
    50: (16, 12, 8, 12),
    55: (18, 13, 9, 13),
    60: (20, 14, 10, 14),
    65: (21, 15, 10, 15),
    70: (22, 15, 11, 15),
    75: (23, 16, 12, 16),
    80: (25, 17, 13, 17),
    85: (27, 18, 14, 18),
    90: (29, 19, 15, 19),
    95: (30, 20, 16, 20),
    100: (31, 21, 17, 21),
}


def get_structure_points(tons: int) -> dict[Location, int]:
    center, side, arm, leg = STRUCTURE[tons]
    return dict(zip(Location, (3, center, side, side, arm, arm, leg, leg), strict=True))


def parse_chassis(name: str) -> str:
    """Return `name` without its model number.

    >>> parse_chassis("Phoenix Hawk PXH-1"), parse_chassis("Shiny Beast")
    ('Phoenix Hawk', 'Shiny Beast')
    """
    first, _, last = name.rpartition(" ")
    return first if first and any(char.isdigit() or char == "-" for char in last) else name


def compute_run_mp(walk: int) -> int:
    return (3 * walk + 1) // 2


@dataclass(frozen=True, slots=True)
class Mount:
    """A weapon on a design. One that spans two locations fires from the inner one."""

    name: str
    location: Location
    rear: bool = False

    @property
    def weapon(self) -> Weapon:
        return ALL_WEAPONS[self.name]

    @property
    def short_name(self) -> str:
        """The name without the location, for lists that group identical weapons."""
        return f"{self.name} (rear)" if self.rear else self.name

    def __str__(self) -> str:
        return f"{self.name} ({self.location}{', rear' if self.rear else ''})"


@dataclass(frozen=True, slots=True)
class AmmoBin:
    weapon: str
    location: Location
    shots: int
    kind: str = ""

    @property
    def loaded_weapon(self) -> Weapon:
        return get_loaded_weapon(self.weapon, self.kind)

    @property
    def name(self) -> str:
        return f"{self.weapon} {self.kind}".strip()


@dataclass(frozen=True, slots=True)
class Slot:
    """A filled critical slot. `item` indexes the design's weapons, ammo or items."""

    part: Part
    item: int = 0


SlotId = tuple[Location, int]


@dataclass(frozen=True)
class Design:
    name: str
    tons: int
    walk: int
    heat_sinks: int
    armor: Mapping[str, int]
    weapons: tuple[Mount, ...]
    ammo: tuple[AmmoBin, ...]
    slots: Mapping[Location, tuple[Slot | None, ...]]
    year: int = field(default=0, compare=False)  # of introduction, or 0 if unknown
    systems: Systems = INTRODUCTORY_SYSTEMS
    items: tuple[str, ...] = ()
    # The two parts of `name`, as in MegaMek. Both are empty if the design is not from a file.
    full_chassis: str = field(default="", compare=False)
    model: str = field(default="", compare=False)

    @cached_property
    def level(self) -> Level:
        is_introductory = self.systems == INTRODUCTORY_SYSTEMS and not self.items
        is_introductory &= all(mount.name in WEAPONS for mount in self.weapons)
        is_introductory &= all(ammo.name in WEAPONS for ammo in self.ammo)
        return Level.INTRODUCTORY if is_introductory else Level.STANDARD

    @property
    def tech_base(self) -> TechBase:
        return self.systems.base

    def list_items(self, trait: Trait) -> tuple[int, ...]:
        return self._items_by_trait.get(trait, ())

    @cached_property
    def _items_by_trait(self) -> dict[Trait, tuple[int, ...]]:
        indexes_by_trait: dict[Trait, tuple[int, ...]] = {}
        for index, name in enumerate(self.items):
            indexes_by_trait[ITEMS[name].trait] = (
                *indexes_by_trait.get(ITEMS[name].trait, ()),
                index,
            )
        return indexes_by_trait

    def get_item_location(self, index: int) -> Location:
        return self.get_slots(Part.ITEM, index)[0][0]

    def can_be_hit(self, slot: Slot) -> bool:
        return (
            slot.part is not Part.ITEM
            or ITEMS[self.items[slot.item]].trait not in UNHITTABLE_TRAITS
        )

    def has_case(self, location: Location) -> bool:
        cases = map(self.get_item_location, self.list_items(Trait.CASE))
        return self.systems.is_clan or location in cases

    @cached_property
    def artemis_units(self) -> dict[int, int]:
        """The Artemis item index by launcher index. Within a location they pair in slot order."""
        units, pairs = list(self.list_items(Trait.ARTEMIS)), {}
        for index, mount in enumerate(self.weapons):
            local_units = [unit for unit in units if self.get_item_location(unit) is mount.location]
            if local_units and mount.weapon.family.takes_artemis:
                pairs[index] = local_units[0]
                units.remove(local_units[0])
        return pairs

    @cached_property
    def anti_missile_systems(self) -> tuple[int, ...]:
        weapons = enumerate(self.weapons)
        return tuple(index for index, mount in weapons if mount.weapon.family.intercepts)

    @property
    def direct_fire_tons(self) -> float:
        return sum_direct_fire_tons(mount.weapon for mount in self.weapons)

    @property
    def sink_size(self) -> int:
        """The heat that one heat sink dissipates."""
        return 1 + self.systems.double_sinks

    @property
    def cooling(self) -> int:
        return self.heat_sinks * self.sink_size

    @property
    def has_improved_jets(self) -> bool:
        return bool(self.list_items(Trait.IMPROVED_JET))

    @property
    def run(self) -> int:
        return compute_run_mp(self.walk)

    @cached_property
    def jump(self) -> int:
        return len(self.get_slots(Part.JUMP_JET)) + len(self.list_items(Trait.IMPROVED_JET))

    @cached_property
    def structure(self) -> Mapping[Location, int]:
        return get_structure_points(self.tons)

    @property
    def weight_step(self) -> int:
        """A tenth of the tonnage, rounded up: the unit of punch and fall damage."""
        return -(-self.tons // 10)

    @cached_property
    def value_cache(self) -> dict[str, int]:
        """A cache for values that other modules derive from the design, such as its
        Battle Value.
        """
        return {}

    @cached_property
    def chassis(self) -> str:
        """The name without the model.

        A Clan name may have an alias in brackets, or a word as model.
        """
        if self.level is Level.INTRODUCTORY:
            return parse_chassis(self.name)
        if " (" in self.name:
            return parse_chassis(self.name.partition(" (")[0])
        return (self.systems.is_omni and self.name.rpartition(" ")[0]) or parse_chassis(self.name)

    @cached_property
    def can_flip_arms(self) -> bool:
        return not any(self.has_part(part, arm) for arm in ARMS for part in ARM_ACTUATORS[2:])

    @cached_property
    def engine_sinks(self) -> int:
        """The number of heat sinks inside the engine, which have no slot."""
        placed = len(self.get_slots(Part.HEAT_SINK)) + len(self.list_items(Trait.DOUBLE_SINK))
        return self.heat_sinks - placed

    def get_slots(self, part: Part, item: int = 0) -> tuple[SlotId, ...]:
        return self._slot_ids.get(Slot(part, item), ())

    def has_part(self, part: Part, location: Location) -> bool:
        return any(slot_location is location for slot_location, _ in self.get_slots(part))

    def format_weapon_label(self, index: int) -> str:
        """Return a unique label for the weapon at `index`. A duplicate gets its /fire number."""
        mount = self.weapons[index]
        if self.weapons.count(mount) == 1:
            return str(mount)
        return f"{str(mount).removesuffix(')')}, no. {index + 1})"

    def get_slot_name(self, slot: Slot) -> str:
        if slot.part is Part.WEAPON:
            return self.weapons[slot.item].name
        if slot.part is Part.AMMO:
            return f"{self.ammo[slot.item].name} ammo"
        return self.items[slot.item] if slot.part is Part.ITEM else slot.part.value

    @cached_property
    def _slot_ids(self) -> dict[Slot, tuple[SlotId, ...]]:
        ids_by_slot: dict[Slot, tuple[SlotId, ...]] = {}
        for location in Location:  # not the mapping's order, which serialization changes
            for index, slot in enumerate(self.slots[location]):
                if slot:
                    ids_by_slot[slot] = (*ids_by_slot.get(slot, ()), (location, index))
        return ids_by_slot


def list_fixed_slots(
    location: Location, arm_actuators: int = 4, systems: Systems = INTRODUCTORY_SYSTEMS
) -> list[Slot | None]:
    """Return the slots of `location`, with only the parts that every 'Mech has there."""
    parts: list[Part | None]
    if location is Location.HD and systems.small_cockpit:
        parts = [Part.LIFE_SUPPORT, Part.SENSORS, Part.COCKPIT, Part.SENSORS, None, None]
    elif location is Location.HD:
        parts = [Part.LIFE_SUPPORT, Part.SENSORS, Part.COCKPIT, None, Part.SENSORS]
        parts.append(Part.LIFE_SUPPORT)
    elif location is Location.CT:
        parts = [*[Part.ENGINE] * 3, *[Part.GYRO] * GYRO_SLOTS[systems.gyro]]
        parts += [Part.ENGINE] * 3 * (systems.engine is not Engine.COMPACT)
        parts += [None] * (12 - len(parts))
    elif location in ARMS:
        parts = [*ARM_ACTUATORS[:arm_actuators], *[None] * (12 - arm_actuators)]
    elif location in LEGS:
        parts = [Part.HIP, *BELOW_HIP, None, None]
    else:
        parts = [Part.ENGINE] * systems.side_engine_slots
        parts += [None] * (12 - len(parts))
    return [Slot(part) if part else None for part in parts]
