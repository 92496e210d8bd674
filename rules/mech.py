"""A 'Mech in play: its design, position and damage."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, ValidationInfo

from rules import revisions
from rules.design import Design, Part, SlotId
from rules.equipment.items import Trait
from rules.equipment.systems import Gyro
from rules.hexes import Facing, Hex
from rules.locations import LEGS, Location

TSM_HEAT = 9


class Mode(StrEnum):
    STAND = "stand"
    WALK = "walk"
    RUN = "run"
    JUMP = "jump"


class Fate(StrEnum):
    """How a 'Mech was destroyed."""

    HEAD = "head destroyed"
    CENTER_TORSO = "center torso destroyed"
    ENGINE = "engine destroyed"
    PILOT = "pilot killed"
    EJECTED = "pilot ejected"
    LEFT_MAP = "left the map"
    CRUSHED = "displaced with nowhere to go"


class Blow(StrEnum):
    """A kind of physical attack."""

    PUNCH = "punch"
    KICK = "kick"
    PUSH = "push"
    CLUB = "club"
    HATCHET = "hatchet"
    SWORD = "sword"
    CHARGE = "charge"
    DFA = "death from above"


class Club(StrEnum):
    LIMB = "limb"
    TREE = "tree"


@dataclass(frozen=True, slots=True)
class Ram:
    """A charge or death from above: declared as a move, resolved with the physical attacks."""

    blow: Blow
    target: str
    origin: Hex
    target_hex: Hex
    doomed: bool = False  # a death from above that has already failed in the air
    veer: int = 0  # after a missed charge: -1 front-left, 1 front-right, 0 the safer


@dataclass(frozen=True, slots=True)
class Activity:
    """What a 'Mech has done this turn."""

    mode: Mode = Mode.STAND
    moved: bool = False  # its move is complete
    mp_spent: int = 0
    hexes_moved: int = 0
    backing: bool = False  # its last hex was entered backward
    will_dodge: bool = False
    ram: Ram | None = None
    heat: int = 0  # from movement, attempts to stand and weapons
    flamer_heat: int = 0
    imposed_heat: int = 0  # from a scenario
    twist: int = 0
    flipped: bool = False
    fired_from: tuple[Location, ...] = ()
    found_club: bool = False
    knocked_out: bool = False
    critted: tuple[Location, ...] = ()  # locations with a critical hit in this phase
    masc: bool = False  # its run has the MP that MASC gives
    masc_rolled: bool = False
    unjamming: bool = False


@dataclass(frozen=True, slots=True)
class Limits:
    """A scenario's current restrictions on a 'Mech. `who` names it in error messages."""

    who: str = ""
    no_ramming: bool = False
    no_edge: bool = False  # it may not enter an edge hex or leave the map
    no_ejection: bool = False
    heat_capped: bool = False  # weapons may not take its build-up above its heat sinks

    @property
    def who_mid_sentence(self) -> str:
        return self.who[:1].lower() + self.who[1:]


class Ban(StrEnum):
    MOVING = "moving"
    RUNNING = "running"
    JUMPING = "jumping"
    LEAVING = "leaving"
    FIRING = "firing"
    PHYSICAL = "physical attacks"
    RESTARTING = "restarting"


@dataclass(frozen=True, slots=True)
class Modifiers:
    """The modifiers and bans that a scenario's standing rules apply to a 'Mech."""

    walk: int = 0
    to_hit: int = 0
    to_be_hit: int = 0
    cooling: int = 0
    bans: tuple[Ban, ...] = ()


class Switch(StrEnum):
    """A standing order for a piece of equipment."""

    ON = "on"
    OFF = "off"
    AUTOMATIC = "automatic"


@dataclass(frozen=True, slots=True)
class Pod:
    """A Narc pod attached to a 'Mech."""

    location: Location
    side: int  # whose missiles it guides


@dataclass(frozen=True, slots=True)
class GearState:
    """The state of a 'Mech's Standard equipment that persists between turns."""

    jammed: tuple[int, ...] = ()  # indexes into the design's weapons
    spent: tuple[int, ...] = ()  # one-shot weapons that have fired
    pods: tuple[Pod, ...] = ()
    stealth: bool = False  # active this turn
    stealth_order: Switch = Switch.AUTOMATIC
    ams_order: Switch = Switch.ON
    masc_step: int = 0  # index of the next MASC target number
    masc_in_use: bool = False  # MASC was rolled last turn


def _resolve_design(value: Any, info: ValidationInfo) -> Any:
    return value if isinstance(value, Design) else (info.context or {})["designs"][value]


# A design is stored once with its match, so a stored 'Mech holds only the name.
_StoredByName = Annotated[
    Design, PlainValidator(_resolve_design), PlainSerializer(lambda design: design.name, str)
]


@dataclass(frozen=True, slots=True)
class Mech:
    tag: str
    design: _StoredByName
    side: int
    controller: int  # the side that gives it orders now
    hex: Hex
    facing: Facing
    armor: Mapping[str, int]
    structure: Mapping[Location, int]
    ammo: tuple[int, ...]  # shots left in each of the design's bins
    gunnery: int = 4
    piloting: int = 5
    crits: tuple[SlotId, ...] = ()
    heat: int = 0
    prone: bool = False
    shut_down: bool = False
    pilot_hits: int = 0
    unconscious: bool = False
    club: Club | None = None
    fate: Fate | None = None
    limits: Limits = Limits()
    activity: Activity = field(default=Activity(), metadata={"alias": "turn"})
    trail: tuple[Hex, ...] = ()  # its latest move, from the hex it started in
    modifiers: Modifiers = Modifiers()
    name: str = ""  # its identifier in a scenario's rules
    pilot: str = ""
    gear: GearState = GearState()

    @classmethod
    def from_design(
        cls, tag: str, design: Design, side: int, hex: Hex, facing: Facing, **overrides: Any
    ) -> Mech:
        ammo = tuple(ammo.shots for ammo in design.ammo)
        armor, structure = dict(design.armor), dict(design.structure)
        return cls(tag, design, side, side, hex, facing, armor, structure, ammo, **overrides)

    def __str__(self) -> str:
        return f"{self.tag} {self.design.chassis}"

    @property
    def destroyed(self) -> bool:
        return self.fate is not None

    @property
    def immobile(self) -> bool:
        return self.shut_down or self.unconscious

    @property
    def airborne(self) -> bool:
        """Whether it is in mid-air in a death from above, and so occupies no hex."""
        return self.activity.ram is not None and self.activity.ram.blow is Blow.DFA

    @property
    def torso_facing(self) -> Facing:
        return self.facing.rotate_by(self.activity.twist)

    @property
    def leg_count(self) -> int:
        return sum(map(self.has_location, LEGS))

    @property
    def remaining_fraction(self) -> float:
        """The fraction of its total armor and structure that remains."""
        total_points = sum(self.design.armor.values()) + sum(self.design.structure.values())
        return (sum(self.armor.values()) + sum(self.structure.values())) / total_points

    @property
    def is_crippled(self) -> bool:
        """Whether it is crippled: our ruling, based on the rule for forced withdrawal."""
        engine, weapons = self.engine_hits, self.design.weapons
        armed = any(map(self.is_armed_with, range(len(weapons))))
        return (
            not all(map(self.has_location, (Location.LT, Location.RT, *LEGS)))
            or engine >= 2
            or bool(engine and self.gyro_hits)
            or self.count_hits(Part.SENSORS) >= 2
            or self.pilot_hits >= 4
            or bool(weapons and not armed)
        )

    def has_location(self, location: Location) -> bool:
        return self.structure[location] > 0

    def count_hits(self, part: Part, location: Location | None = None) -> int:
        """Count the critical hits on `part`, in `location` or, if that is None, in all."""
        if not self.crits:
            return 0
        return sum(
            slot in self.crits and location in (None, slot[0])
            for slot in self.design.get_slots(part)
        )

    def is_slot_working(self, slot: SlotId) -> bool:
        return self.has_location(slot[0]) and slot not in self.crits

    def count_working_slots(self, part: Part, *locations: Location) -> int:
        """Count the working slots of `part`, in `locations` or, if none is given, in all."""
        return sum(
            self.is_slot_working(slot) and (not locations or slot[0] in locations)
            for slot in self.design.get_slots(part)
        )

    def is_weapon_working(self, index: int) -> bool:
        return all(map(self.is_slot_working, self.design.get_slots(Part.WEAPON, index)))

    def list_ammo_kinds(self, weapon: str) -> list[str]:
        """Return the ammo kinds that remain for `weapon`."""
        return list(
            dict.fromkeys(self.design.ammo[index].kind for index in self.list_loaded_bins(weapon))
        )

    def list_loaded_bins(self, weapon: str) -> list[int]:
        """Return the indexes of the bins that hold shots for `weapon`."""
        return [
            index
            for index, ammo in enumerate(self.design.ammo)
            if ammo.weapon == weapon and self.ammo[index]
        ]

    @property
    def gyro_destroyed(self) -> bool:
        return self.gyro_hits >= 2

    @property
    def gyro_hits(self) -> int:
        """The gyro hits, as on a standard gyro. A heavy-duty gyro ignores the first."""
        return max(0, self.count_hits(Part.GYRO) - (self.design.systems.gyro is Gyro.HEAVY_DUTY))

    @property
    def engine_hits(self) -> int:
        """The engine hits, including every engine slot of a destroyed side torso."""
        return sum(
            slot in self.crits or not (slot[0] is Location.CT or self.has_location(slot[0]))
            for slot in self.design.get_slots(Part.ENGINE)
        )

    def is_armed_with(self, index: int) -> bool:
        """Return whether the weapon at `index` can attack, now or after unjamming."""
        weapon = self.design.weapons[index].weapon
        is_stuck = index in self.gear.jammed and not weapon.family.unjams
        if weapon.family.intercepts or is_stuck or index in self.gear.spent:
            return False
        return self.is_weapon_working(index) and bool(
            not weapon.shots_per_ton or self.list_loaded_bins(weapon.name)
        )

    def is_item_working(self, index: int) -> bool:
        return all(map(self.is_slot_working, self.design.get_slots(Part.ITEM, index)))

    def count_working_items(self, trait: Trait, *locations: Location) -> int:
        """Count the working items with `trait`, in `locations` or, if none is given, in all."""
        if not self.design.items:
            return 0
        return sum(
            self.is_item_working(index)
            and (not locations or self.design.get_item_location(index) in locations)
            for index in self.design.list_items(trait)
        )

    def count_jets(self, *locations: Location) -> int:
        standard_count = self.count_working_slots(Part.JUMP_JET, *locations)
        return standard_count + self.count_working_items(Trait.IMPROVED_JET, *locations)

    def compute_cooling(self, *locations: Location) -> int:
        """Return the heat dissipated by working sinks, in `locations` or, if none is
        given, in all.
        """
        sinks = self.count_working_slots(Part.HEAT_SINK, *locations)
        sinks += self.count_working_items(Trait.DOUBLE_SINK, *locations)
        return self.design.sink_size * (sinks + (0 if locations else self.design.engine_sinks))

    @property
    def has_live_ammo(self) -> bool:
        bins = zip(self.design.ammo, self.ammo, strict=True)
        return any(shots and ammo.loaded_weapon.ammo_explosion for ammo, shots in bins)

    @property
    def is_strengthened(self) -> bool:
        """Whether its triple-strength myomer is active."""
        return self.heat >= TSM_HEAT and bool(self.design.list_items(Trait.TSM))

    def advance_turn(self) -> Mech:
        """Return the 'Mech with its activity reset and its MASC step updated.

        The first turn without MASC lowers the step by two.
        """
        gear = self.gear
        if self.activity.masc_rolled:
            gear = replace(gear, masc_step=gear.masc_step + 1, masc_in_use=True)
        elif gear.masc_step:
            step = max(0, gear.masc_step - 1 - gear.masc_in_use)
            gear = replace(gear, masc_step=step, masc_in_use=False)
        return replace(self, activity=Activity(), gear=gear)

    @property
    def is_enemy_controlled(self) -> bool:
        """Whether a scenario rule has given command of it to the other side."""
        return self.controller != self.side

    def may_attack(self, target: Mech) -> bool:
        """Return whether it may attack `target`.

        An enemy-controlled 'Mech may attack either side, and either side may attack it.
        """
        friendly = self.controller == target.controller == target.side
        if (
            self.is_enemy_controlled
            and revisions.get_active_revision().enemy_controlled_may_attack_controller
        ):
            friendly = False
        return target.tag != self.tag and not target.destroyed and not friendly
