"""The traits of weapon families and ammo kinds. The rules query traits, never names."""

from dataclasses import dataclass, replace
from enum import StrEnum


class Guidance(StrEnum):
    """A system that can add 2 to a launcher's cluster roll."""

    ARTEMIS = "Artemis"
    NARC = "Narc"


@dataclass(frozen=True, slots=True)
class AmmoKind:
    """A kind of ammo. Each stat that is not None overrides the weapon's."""

    name: str = ""  # empty for standard ammo
    damage: int | None = None
    minimum: int | None = None
    ranges: tuple[int, ...] | None = None
    group: int | None = None
    to_hit: int = 0
    scatters: bool = False  # into `Weapon.rack` pellets
    is_bulky: bool = False  # a ton holds `Weapon.bulky_shots`
    guidance: Guidance | None = None


STANDARD_AMMO = AmmoKind()


def _add_guided_kinds(*kinds: AmmoKind) -> tuple[AmmoKind, ...]:
    guided = (
        replace(kind, name=f"{kind.name} {guidance}".strip(), guidance=guidance)
        for kind in kinds
        for guidance in Guidance
    )
    return (*kinds, *guided)


@dataclass(frozen=True, slots=True)
class WeaponFamily:
    kinds: tuple[AmmoKind, ...] = (STANDARD_AMMO,)
    group: int = 0  # damage per location roll; 0 is per missile or round
    direct_fire: bool = False  # a targeting computer applies
    computer_aims: bool = True  # a targeting computer can aim it at a mobile 'Mech
    fires_salvos: bool = False  # a hit makes a cluster roll on its rack's column
    is_missile: bool = False  # an anti-missile system can engage it
    cluster_by_range: tuple[int, int, int] = (0, 0, 0)
    # (max target number, default rounds) pairs. Firing more than one round can jam.
    rates: tuple[tuple[int, int], ...] = ()
    max_rounds: int = 1
    unjams: bool = False  # can be unjammed, and explodes only while jammed
    locks_on: bool = False  # every missile hits, or none is fired
    fires_once: bool = False
    takes_artemis: bool = False
    has_artemis: bool = False
    attaches_pod: bool = False
    intercepts: bool = False  # an anti-missile system, which never attacks
    flamer_heat: int = 0  # applied instead of damage, if declared
    heat_dice: int = 0  # dice of heat applied on each hit
    recoils: bool = False  # also restricts it to a torso
    inert_ammo: bool = False
    half_bins: bool = False
    fills_forearm: bool = False  # on an OmniMech, excludes lower arm and hand actuators
    rated_heat: float = 1  # heat multiplier for Battle Value

    def get_default_rounds(self, target_number: int) -> int:
        return next((rate for max_target, rate in self.rates if target_number <= max_target), 1)


_GUN = WeaponFamily(direct_fire=True, fills_forearm=True)
_GAUSS = replace(_GUN, inert_ammo=True)
_LAUNCHER = WeaponFamily(fires_salvos=True, is_missile=True)
_FIVE_POINT_LAUNCHER = replace(_LAUNCHER, group=5)
_SHORT_RANGES = (3, 6, 9)

FAMILIES = {
    "laser": WeaponFamily(direct_fire=True),
    "pulse laser": WeaponFamily(direct_fire=True, computer_aims=False),
    "ppc": _GUN,
    "flamer": WeaponFamily(flamer_heat=2),
    "er flamer": WeaponFamily(flamer_heat=1),
    "machine gun": WeaponFamily(half_bins=True),
    "autocannon": _GUN,
    "ultra": replace(_GUN, max_rounds=2, rates=((9, 2),), rated_heat=2),
    "rotary": replace(_GUN, max_rounds=6, rates=((7, 5), (9, 3)), unjams=True, rated_heat=6),
    "lbx": replace(_GUN, kinds=(STANDARD_AMMO, AmmoKind("cluster", 1, to_hit=-1, scatters=True))),
    "gauss": _GAUSS,
    "heavy gauss": replace(_GAUSS, recoils=True),
    "hag": replace(_GAUSS, fires_salvos=True, group=5, cluster_by_range=(2, 0, -2)),
    "plasma rifle": WeaponFamily(direct_fire=True, heat_dice=1, inert_ammo=True),
    "plasma cannon": WeaponFamily(direct_fire=True, heat_dice=2, inert_ammo=True),
    "lrm": replace(
        _FIVE_POINT_LAUNCHER, takes_artemis=True, kinds=_add_guided_kinds(STANDARD_AMMO)
    ),
    "srm": replace(_LAUNCHER, takes_artemis=True, kinds=_add_guided_kinds(STANDARD_AMMO)),
    "streak": replace(_LAUNCHER, locks_on=True, rated_heat=0.5),
    "mrm": _FIVE_POINT_LAUNCHER,
    "rocket": replace(_FIVE_POINT_LAUNCHER, fires_once=True, rated_heat=0.25),
    "mml": replace(
        _FIVE_POINT_LAUNCHER,
        takes_artemis=True,
        kinds=_add_guided_kinds(
            AmmoKind("LRM"), AmmoKind("SRM", 2, 0, _SHORT_RANGES, 2, is_bulky=True)
        ),
    ),
    "atm": replace(
        _FIVE_POINT_LAUNCHER,
        has_artemis=True,
        kinds=(
            AmmoKind(ranges=(5, 10, 15)),
            AmmoKind("ER", 1),
            AmmoKind("HE", 3, 0, _SHORT_RANGES),
        ),
    ),
    "narc": WeaponFamily(is_missile=True, attaches_pod=True),
    "ams": WeaponFamily(intercepts=True),
}
