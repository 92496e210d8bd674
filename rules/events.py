"""Battle events. They hold data, not text, and all are public.

They are serialized, so a released tag or field must not change.
"""

from dataclasses import dataclass
from enum import StrEnum

from rules.hexes import Facing, Hex
from rules.locations import Direction, Location
from rules.mech import Blow, Club, Fate, Mode


@dataclass(frozen=True)
class Event:
    """The base of every event."""


@dataclass(frozen=True, slots=True)
class Check:
    """A 2D6 roll against a target number. `roll` is None when it fails with no roll."""

    target: int
    roll: int | None

    @property
    def passed(self) -> bool:
        return self.roll is not None and self.roll >= self.target


class Hazard(StrEnum):
    """The cause of a piloting roll."""

    STANDING = "standing up"
    DEPTH_1 = "entering depth 1 water"
    DEPTH_2 = "entering depth 2 water"
    DEPTH_3 = "entering deep water"
    RUBBLE = "entering rubble"
    RAN_DAMAGED = "running damaged"
    LANDED_DAMAGED = "landing damaged"
    SHUTDOWN = "shutting down"
    HEAVY_DAMAGE = "20+ damage"
    LEG_HIT = "leg actuator hit"
    GYRO_HIT = "gyro hit"
    LEG_LOST = "leg destroyed"
    GYRO_LOST = "gyro destroyed"
    KICKED = "kicked"
    PUSHED = "pushed"
    MISSED_KICK = "missed kick"
    DOMINO = "domino"
    DODGE = "dodging a domino"
    RAMMED = "rammed"
    CHARGED = "charging"
    DFA = "death from above"
    SCENARIO = "scenario"
    RECOIL = "recoil"


class Injury(StrEnum):
    HEAD_HIT = "head hit"
    EXPLOSION = "ammo explosion"
    FALL = "fall"
    LIFE_SUPPORT = "life support failure"


class HeatRisk(StrEnum):
    SHUTDOWN = "shutdown"
    RESTART = "restart"
    EXPLOSION = "ammo explosion"


@dataclass(frozen=True)
class InitiativeRolled(Event):
    rolls: tuple[tuple[int, int], ...]  # one pair per attempt, indexed by side
    winner: int


@dataclass(frozen=True)
class MechEvent(Event):
    """An event about one 'Mech, named by its tag."""

    mech: str


@dataclass(frozen=True)
class Moved(MechEvent):
    """A segment of a move. A piloting roll ends one segment and starts another."""

    mode: Mode
    path: tuple[Hex, ...]  # includes the starting hex
    facing: Facing
    mp: int  # spent so far this turn


@dataclass(frozen=True)
class DroppedProne(MechEvent):
    pass


@dataclass(frozen=True)
class StoodUp(MechEvent):
    facing: Facing


@dataclass(frozen=True)
class RamDeclared(MechEvent):
    blow: Blow
    target: str


@dataclass(frozen=True)
class PilotingRolled(MechEvent):
    hazard: Hazard
    check: Check


@dataclass(frozen=True)
class Fell(MechEvent):
    hex: Hex
    levels: int
    roll: int | None  # the facing die, unless the rules fix it
    facing: Facing
    direction: Direction
    damage: int


@dataclass(frozen=True)
class PilotBraced(MechEvent):
    """The roll to avoid pilot damage in a fall."""

    check: Check


@dataclass(frozen=True)
class Displaced(MechEvent):
    origin: Hex
    hex: Hex
    willingly: bool = False  # it advanced or dodged, and was not forced


@dataclass(frozen=True)
class FellOnto(MechEvent):
    target: str
    check: Check


@dataclass(frozen=True)
class Twisted(MechEvent):
    twist: int
    flipped: bool


@dataclass(frozen=True)
class ClubFound(MechEvent):
    club: Club


@dataclass(frozen=True)
class ClubBroke(MechEvent):
    pass


@dataclass(frozen=True)
class WeaponFired(MechEvent):
    weapon: str
    location: Location
    target: str
    check: Check
    modifiers: tuple[tuple[str, int], ...]
    direction: Direction
    mount: int | None = None  # an index into the design's weapons; None in revision 1
    rounds: int = 1
    ammo: str = ""  # the ammo kind


@dataclass(frozen=True)
class MissilesStruck(MechEvent):
    """A cluster roll for missiles, pellets or rounds. A Streak makes no roll, and counts as 11."""

    roll: int
    missiles: int
    modifiers: tuple[tuple[str, int], ...] = ()


@dataclass(frozen=True)
class Jammed(MechEvent):
    mount: int


@dataclass(frozen=True)
class UnjamRolled(MechEvent):
    mount: int
    check: Check


@dataclass(frozen=True)
class Intercepted(MechEvent):
    """This 'Mech's anti-missile system engaged the preceding attack."""

    mount: int
    pod_die: int | None = None
    stops_pod: bool = False


@dataclass(frozen=True)
class PodAttached(MechEvent):
    location: Location | None  # None if it struck cover
    roll: int


@dataclass(frozen=True)
class MascRolled(MechEvent):
    check: Check


@dataclass(frozen=True)
class StealthSwitched(MechEvent):
    is_on: bool


@dataclass(frozen=True)
class AmsSwitched(MechEvent):
    is_on: bool


@dataclass(frozen=True)
class Contained(MechEvent):
    """CASE has vented the rest of an explosion."""

    location: Location
    points: int


@dataclass(frozen=True)
class AimRolled(MechEvent):
    location: Location
    roll: int
    struck: bool


@dataclass(frozen=True)
class Heated(MechEvent):
    """A flamer or a plasma weapon gave this 'Mech heat."""

    heat: int


@dataclass(frozen=True)
class BlowStruck(MechEvent):
    """A physical attack, hit or miss."""

    blow: Blow
    limb: Location | None
    target: str
    check: Check
    modifiers: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class RamCancelled(MechEvent):
    blow: Blow
    target: str


@dataclass(frozen=True)
class HitLocated(MechEvent):
    location: Location
    roll: int | None  # None for an aimed shot
    points: int
    wasted: bool = False  # it struck the cover, or the water, instead


@dataclass(frozen=True)
class Damaged(MechEvent):
    location: Location
    rear: bool
    armor: int  # points lost
    structure: int


@dataclass(frozen=True)
class CriticalRolled(MechEvent):
    location: Location
    roll: int
    hits: int


@dataclass(frozen=True)
class CriticalHit(MechEvent):
    location: Location
    slot: int
    name: str


@dataclass(frozen=True)
class LocationLost(MechEvent):
    location: Location
    blown_off: bool = False


@dataclass(frozen=True)
class AmmoExploded(MechEvent):
    location: Location
    weapon: str
    damage: int
    is_weapon: bool = False  # the weapon exploded, not its ammo


@dataclass(frozen=True)
class PilotHurt(MechEvent):
    injury: Injury
    total: int


@dataclass(frozen=True)
class ConsciousnessRolled(MechEvent):
    check: Check
    waking: bool = False


@dataclass(frozen=True)
class Destroyed(MechEvent):
    fate: Fate


@dataclass(frozen=True)
class HeatSettled(MechEvent):
    before: int
    gained: int
    shed: int
    after: int


@dataclass(frozen=True)
class HeatRolled(MechEvent):
    risk: HeatRisk
    check: Check


@dataclass(frozen=True)
class ShutDown(MechEvent):
    pass


@dataclass(frozen=True)
class Restarted(MechEvent):
    pass
