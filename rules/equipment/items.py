"""The Standard rules' equipment that is neither a weapon nor ammo."""

from dataclasses import dataclass
from enum import Enum, auto
from math import ceil

from rules.equipment.systems import TechBase


class Trait(Enum):
    NONE = auto()  # has weight and can be hit, but has no effect
    DOUBLE_SINK = auto()
    IMPROVED_JET = auto()
    SWORD = auto()
    CASE = auto()
    MASC = auto()
    TSM = auto()
    ARTEMIS = auto()
    ECM = auto()
    COMPUTER = auto()
    ARMOR = auto()
    STRUCTURE = auto()


# These fill single slots in any location. They and CASE cannot be hit.
DISTRIBUTED_TRAITS = (Trait.TSM, Trait.ARMOR, Trait.STRUCTURE)
UNHITTABLE_TRAITS = (*DISTRIBUTED_TRAITS, Trait.CASE)


@dataclass(frozen=True, slots=True)
class Equipment:
    name: str
    base: TechBase | None  # None if both tech bases use it
    trait: Trait
    tons: float = 0  # 0 if included in `Systems`, or given by `compute_size`
    slots: int = 0  # 0 if it depends on the 'Mech
    battle_value: int = 0
    divisor: int = 0  # of the weight that it serves, if its size scales with that
    is_listed_as_weapon: bool = False

    def compute_size(self, tons: int, direct_fire_tons: float) -> tuple[float, int]:
        """Return the item's weight and slot count on a 'Mech of `tons` with `direct_fire_tons`."""
        if self.trait is Trait.SWORD:
            return ceil(tons / 10) / 2, ceil(tons / 15)
        if self.trait is Trait.MASC:
            return (rounded := int(tons / self.divisor + 0.5)), rounded
        if self.trait is Trait.COMPUTER:
            return (rounded := ceil(direct_fire_tons / self.divisor)), rounded
        return self.tons, self.slots


_IS, _CLAN = TechBase.INNER_SPHERE, TechBase.CLAN

ITEMS = {
    item.name: item
    for item in (
        Equipment("IS Double Heat Sink", _IS, Trait.DOUBLE_SINK, slots=3),
        Equipment("Clan Double Heat Sink", _CLAN, Trait.DOUBLE_SINK, slots=2),
        Equipment("Improved Jump Jet", None, Trait.IMPROVED_JET, slots=2),
        Equipment("IS Sword", _IS, Trait.SWORD),
        Equipment("IS CASE", _IS, Trait.CASE, 0.5, 1),
        Equipment("IS MASC", _IS, Trait.MASC, divisor=20),
        Equipment("Clan MASC", _CLAN, Trait.MASC, divisor=25),
        Equipment("IS Triple-Strength Myomer", _IS, Trait.TSM),
        Equipment("IS Artemis IV", _IS, Trait.ARTEMIS, 1, 1),
        Equipment("Clan Artemis IV", _CLAN, Trait.ARTEMIS, 1, 1),
        Equipment("IS Guardian ECM", _IS, Trait.ECM, 1.5, 2, 61),
        Equipment("Clan ECM", _CLAN, Trait.ECM, 1, 1, 61),
        Equipment("IS Targeting Computer", _IS, Trait.COMPUTER, divisor=4),
        Equipment("Clan Targeting Computer", _CLAN, Trait.COMPUTER, divisor=5),
        Equipment("IS Stealth Armor", _IS, Trait.ARMOR),
        Equipment("IS Ferro-Fibrous", _IS, Trait.ARMOR),
        Equipment("IS Light Ferro-Fibrous", _IS, Trait.ARMOR),
        Equipment("IS Heavy Ferro-Fibrous", _IS, Trait.ARMOR),
        Equipment("Clan Ferro-Fibrous", _CLAN, Trait.ARMOR),
        Equipment("IS Endo Steel", _IS, Trait.STRUCTURE),
        Equipment("Clan Endo Steel", _CLAN, Trait.STRUCTURE),
        Equipment("IS TAG", _IS, Trait.NONE, 1, 1, is_listed_as_weapon=True),
        Equipment("Clan TAG", _CLAN, Trait.NONE, 1, 1, is_listed_as_weapon=True),
        Equipment("Clan Light TAG", _CLAN, Trait.NONE, 0.5, 1, is_listed_as_weapon=True),
        Equipment("IS C3 Master", _IS, Trait.NONE, 5, 5, is_listed_as_weapon=True),
        Equipment("IS C3 Slave", _IS, Trait.NONE, 1, 1),
        Equipment("IS C3i", _IS, Trait.NONE, 2.5, 2),
        Equipment("IS Beagle Active Probe", _IS, Trait.NONE, 1.5, 2, 10),
        Equipment("Clan Active Probe", _CLAN, Trait.NONE, 1, 1, 12),
        Equipment("Clan Light Active Probe", _CLAN, Trait.NONE, 0.5, 1, 7),
        Equipment("A-Pod", None, Trait.NONE, 0.5, 1, 1),
    )
}
