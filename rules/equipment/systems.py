"""A 'Mech's core systems: tech base, engine, gyro, cockpit, structure, armor and heat sinks."""

from dataclasses import dataclass
from enum import StrEnum


class TechBase(StrEnum):
    INNER_SPHERE = "Inner Sphere"
    CLAN = "Clan"


class Engine(StrEnum):
    STANDARD = "standard"
    XL = "XL"
    LIGHT = "light"
    COMPACT = "compact"


class Gyro(StrEnum):
    STANDARD = "standard"
    XL = "XL"
    COMPACT = "compact"
    HEAVY_DUTY = "heavy-duty"


class Armor(StrEnum):
    STANDARD = "standard"
    FERRO = "ferro-fibrous"
    LIGHT_FERRO = "light ferro-fibrous"
    HEAVY_FERRO = "heavy ferro-fibrous"
    STEALTH = "stealth"


# Multipliers of the standard component's weight.
ENGINE_WEIGHTS = {Engine.STANDARD: 1, Engine.XL: 0.5, Engine.LIGHT: 0.75, Engine.COMPACT: 1.5}
GYRO_WEIGHTS = {Gyro.STANDARD: 1, Gyro.XL: 0.5, Gyro.COMPACT: 1.5, Gyro.HEAVY_DUTY: 2}
GYRO_SLOTS = {Gyro.STANDARD: 4, Gyro.XL: 6, Gyro.COMPACT: 2, Gyro.HEAVY_DUTY: 4}
# (hundredths of an armor point per ton, slot count)
_ARMORS = {
    Armor.STANDARD: (1600, 0),
    Armor.LIGHT_FERRO: (1696, 7),
    Armor.FERRO: (1792, 14),
    Armor.HEAVY_FERRO: (1984, 21),
    Armor.STEALTH: (1600, 12),
}
_CLAN_FERRO = (1920, 7)


@dataclass(frozen=True, slots=True)
class Systems:
    """A design's core systems. The defaults are those of the Introductory rules."""

    base: TechBase = TechBase.INNER_SPHERE
    engine: Engine = Engine.STANDARD
    gyro: Gyro = Gyro.STANDARD
    armor: Armor = Armor.STANDARD
    endo_steel: bool = False
    small_cockpit: bool = False
    double_sinks: bool = False
    is_omni: bool = False

    @property
    def is_clan(self) -> bool:
        return self.base is TechBase.CLAN

    @property
    def side_engine_slots(self) -> int:
        """The number of engine slots in each side torso."""
        return {Engine.XL: 2 if self.is_clan else 3, Engine.LIGHT: 2}.get(self.engine, 0)

    @property
    def structure_slots(self) -> int:
        return (7 if self.is_clan else 14) * self.endo_steel

    @property
    def armor_stats(self) -> tuple[int, int]:
        """The armor's hundredths of a point per ton, and its slot count."""
        return _CLAN_FERRO if self.is_clan and self.armor is Armor.FERRO else _ARMORS[self.armor]

    @property
    def names(self) -> list[str]:
        """The names of the non-standard systems."""
        is_fitted_by_name = {
            f"{self.engine} engine": self.engine is not Engine.STANDARD,
            f"{self.gyro} gyro": self.gyro is not Gyro.STANDARD,
            f"{self.armor} armor": self.armor is not Armor.STANDARD,
            "endo steel": self.endo_steel,
            "small cockpit": self.small_cockpit,
            "double heat sinks": self.double_sinks,
        }
        return [name for name, is_fitted in is_fitted_by_name.items() if is_fitted]


INTRODUCTORY_SYSTEMS = Systems()
