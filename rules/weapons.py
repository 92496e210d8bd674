"""The weapons, loaded from `equipment/weapons.csv`, and the cluster hits table."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from rules.equipment.families import FAMILIES, STANDARD_AMMO, AmmoKind, WeaponFamily
from rules.equipment.systems import TechBase


@dataclass(frozen=True, slots=True)
class Weapon:
    name: str
    heat: int  # of one round
    damage: int  # for a launcher, of each missile
    minimum: int
    ranges: tuple[int, ...]  # max short, medium and long range, with its longest-range ammo
    tons: float
    slots: int
    shots_per_ton: int = 0
    missiles: int = 0  # the cluster table column; also for pellets and slugs
    underwater_ranges: tuple[int, ...] = ()
    family: WeaponFamily = FAMILIES["laser"]
    base: TechBase | None = None  # None if both tech bases use it
    to_hit: int = 0
    damage_by_range: tuple[int, ...] = ()
    rack: int = 0
    splits: bool = False  # it may span two locations
    explosion: int = 0  # damage when it takes a critical hit
    battle_value: int = 0
    ammo_value: float = 0  # Battle Value per ton
    bulky_shots: int = 0
    ammo: AmmoKind = STANDARD_AMMO  # the loaded kind

    @property
    def full_damage(self) -> int:
        """The damage of one shot with every missile counted."""
        return self.damage * (self.missiles or 1)

    @property
    def is_flamer(self) -> bool:
        return bool(self.family.flamer_heat)

    @property
    def group_size(self) -> int:
        """The damage per location roll: 5 for LRMs, and one missile's for SRMs."""
        return self.ammo.group or self.family.group or self.damage

    @property
    def ammo_explosion(self) -> int:
        """The explosion damage of each shot left in a bin."""
        return 0 if self.family.inert_ammo else self.full_damage or _POD_EXPLOSION


_POD_EXPLOSION = 2  # of a shot that does no damage itself
_BASES = {"IS": TechBase.INNER_SPHERE, "Clan": TechBase.CLAN, "": None}


def _parse_weapon(row: dict[str, str]) -> Weapon:
    def parse_integers(column: str) -> tuple[int, ...]:
        return tuple(int(number) for number in row[column].split("/") if number)

    def parse_integer(column: str) -> int:
        return next(iter(parse_integers(column)), 0)

    family, damage = FAMILIES[row["family"]], parse_integers("damage")
    return Weapon(
        row["name"],
        parse_integer("heat"),
        parse_integer("damage"),
        parse_integer("minimum"),
        parse_integers("ranges") or (0, 0, 0),
        float(row["tons"]),
        parse_integer("slots"),
        parse_integer("shots"),
        parse_integer("rack") * family.fires_salvos,
        parse_integers("underwater"),
        family=family,
        base=_BASES[row["base"]],
        to_hit=parse_integer("to_hit"),
        damage_by_range=damage if damage[1:] else (),
        rack=parse_integer("rack"),
        splits=bool(row["splits"]),
        explosion=parse_integer("explosion"),
        battle_value=parse_integer("value"),
        ammo_value=float(row["ammo_value"] or 0),
        bulky_shots=min(parse_integers("shots"), default=0),
    )


_ROWS = files("rules.equipment").joinpath("weapons.csv").read_text("utf-8").splitlines()
ALL_WEAPONS = {row["name"]: _parse_weapon(row) for row in csv.DictReader(_ROWS)}
# The Introductory ones. The names of the rest begin with their tech base.
WEAPONS = {name: weapon for name, weapon in ALL_WEAPONS.items() if name.split()[0] not in _BASES}


@cache
def get_loaded_weapon(name: str, kind: str = "") -> Weapon:
    """Return the weapon `name` with the stats of its ammo `kind`."""
    weapon = ALL_WEAPONS[name]
    ammo = next(ammo_kind for ammo_kind in weapon.family.kinds if ammo_kind.name == kind)
    return replace(
        weapon,
        ammo=ammo,
        damage=ammo.damage or weapon.damage,
        minimum=weapon.minimum if ammo.minimum is None else ammo.minimum,
        ranges=ammo.ranges or weapon.ranges,
        to_hit=weapon.to_hit + ammo.to_hit,
        missiles=weapon.rack if ammo.scatters else weapon.missiles,
        shots_per_ton=weapon.bulky_shots if ammo.is_bulky else weapon.shots_per_ton,
    )


STREAK_CLUSTER_ROLL = 11  # a Streak's fixed cluster roll

_CLUSTERS = {
    2: (1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2),
    3: (1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3),
    4: (1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4),
    5: (1, 2, 2, 3, 3, 3, 3, 4, 4, 5, 5),
    6: (2, 2, 3, 3, 4, 4, 4, 5, 5, 6, 6),
    7: (2, 2, 3, 4, 4, 4, 4, 6, 6, 7, 7),
    9: (3, 3, 4, 5, 5, 5, 5, 7, 7, 9, 9),
    10: (3, 3, 4, 6, 6, 6, 6, 8, 8, 10, 10),
    12: (4, 4, 5, 8, 8, 8, 8, 10, 10, 12, 12),
    15: (5, 5, 6, 9, 9, 9, 9, 12, 12, 15, 15),
    20: (6, 6, 9, 12, 12, 12, 12, 16, 16, 20, 20),
    30: (10, 10, 12, 18, 18, 18, 18, 24, 24, 30, 30),
    40: (12, 12, 18, 24, 24, 24, 24, 32, 32, 40, 40),
}


def sum_direct_fire_tons(weapons: Iterable[Weapon]) -> float:
    """Return the weight of the direct-fire `weapons`, which sets a targeting computer's size."""
    return sum(weapon.tons for weapon in weapons if weapon.family.direct_fire)


def get_cluster_hits(launcher_size: int, roll: int) -> int:
    """Return the cluster table's hits for `launcher_size`. `roll` is clamped to 2 to 12."""
    return _CLUSTERS[launcher_size][min(12, max(2, roll)) - 2]


@cache
def _sum_hits_over_36_rolls(size: int, modifier: int) -> float:
    outcome_counts = {roll: 6 - abs(roll - 7) for roll in range(2, 13)}
    return sum(get_cluster_hits(size, roll + modifier) * n for roll, n in outcome_counts.items())


def compute_average_damage(weapon: Weapon, rounds: int = 1, modifier: int = 0) -> float:
    """Return the damage of a hit by `weapon`, averaged over the cluster roll plus `modifier`."""
    size = weapon.missiles or rounds
    if size == 1:
        return weapon.damage
    if weapon.family.locks_on:
        return weapon.damage * get_cluster_hits(size, STREAK_CLUSTER_ROLL + modifier)
    return weapon.damage * _sum_hits_over_36_rolls(size, modifier) / 36
