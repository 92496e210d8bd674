"""Battle Value (BV2) of an undamaged, fully loaded design, adjusted for pilot skills."""

from collections import defaultdict
from fractions import Fraction
from functools import partial
from math import ceil, floor

from rules.attacks.to_hit import compute_movement_modifier
from rules.design import Design, Part, compute_run_mp
from rules.equipment.items import ITEMS, Trait
from rules.equipment.systems import Armor, Gyro
from rules.heat import STEALTH_HEAT
from rules.locations import ARM_OF, ARMS, INWARD, Location
from rules.mech import Mech, Mode
from rules.moves.points import get_movement_heat

# In hundredths. Rows are Gunnery, and columns Piloting.
_SKILL_MULTIPLIERS = (
    (242, 231, 221, 210, 193, 175, 168, 159, 150),
    (221, 211, 202, 192, 176, 160, 154, 146, 138),
    (193, 185, 176, 168, 154, 140, 135, 128, 121),
    (166, 158, 151, 144, 132, 120, 116, 110, 104),
    (138, 132, 126, 120, 110, 100, 95, 90, 85),
    (131, 119, 113, 108, 99, 90, 86, 81, 77),
    (124, 112, 107, 102, 94, 85, 81, 77, 72),
    (117, 106, 101, 96, 88, 80, 76, 72, 68),
    (110, 99, 95, 90, 83, 75, 71, 68, 64),
)
WORST_SKILL = len(_SKILL_MULTIPLIERS) - 1
HALF = Fraction(1, 2)


def apply_skill_multiplier(base_value: int, gunnery: int, piloting: int) -> int:
    """Return `base_value` adjusted for `gunnery` and `piloting`.

    >>> apply_skill_multiplier(1897, 3, 4)
    2504
    """
    return (base_value * _SKILL_MULTIPLIERS[gunnery][piloting] + 50) // 100


def compute_battle_value(design: Design, gunnery: int = 4, piloting: int = 5) -> int:
    if "battle_value" not in design.value_cache:
        total = _compute_defensive_value(design) + _compute_offensive_value(design)
        total *= Fraction(95, 100) if design.systems.small_cockpit else 1
        design.value_cache["battle_value"] = floor(total + HALF)
    return apply_skill_multiplier(design.value_cache["battle_value"], gunnery, piloting)


def compute_mech_value(mech: Mech) -> int:
    """Return the Battle Value of `mech` with its pilot's skills, ignoring damage."""
    skills = mech.gunnery, mech.piloting
    return compute_battle_value(mech.design, *(min(max(skill, 0), WORST_SKILL) for skill in skills))


def _get_rated_run_mp(design: Design) -> int:
    walk = design.walk + bool(design.list_items(Trait.TSM))
    return 2 * walk if design.list_items(Trait.MASC) else compute_run_mp(walk)


def _compute_defensive_value(design: Design) -> Fraction:
    systems = design.systems
    engine = {0: Fraction(1), 2: Fraction(3, 4), 3: HALF}[systems.side_engine_slots]
    points = 5 * HALF * sum(design.armor.values()) + 3 * HALF * engine * sum(
        design.structure.values()
    )
    points += design.tons * (1 if systems.gyro is Gyro.HEAVY_DUTY else HALF)
    points += sum(ITEMS[name].battle_value for name in design.items)
    points += sum(design.weapons[n].weapon.battle_value for n in design.anti_missile_systems)
    points += _sum_ammo_values(design, defensive=True) - _compute_explosive_penalty(design)
    jumping = compute_movement_modifier(design.jump, jumped=True) if design.jump else 0
    modifier = max(compute_movement_modifier(_get_rated_run_mp(design)), jumping)
    modifier += 2 * (systems.armor is Armor.STEALTH)
    return max(Fraction(1), points) * Fraction(10 + modifier, 10)


def _is_exposed(design: Design, location: Location) -> bool:
    """Return whether an explosion in `location` would destroy the 'Mech."""
    torso = INWARD[location] if location in ARMS else location
    return torso not in ARM_OF or design.systems.side_engine_slots > 2 or not design.has_case(torso)


def _compute_explosive_penalty(design: Design) -> int:
    bins = (ammo for ammo in design.ammo if ammo.loaded_weapon.ammo_explosion)
    guns = (
        index
        for index, mount in enumerate(design.weapons)
        if mount.weapon.explosion and not mount.weapon.family.unjams
    )
    slots = (location for index in guns for location, _ in design.get_slots(Part.WEAPON, index))
    exposed = partial(_is_exposed, design)
    return 15 * sum(exposed(ammo.location) for ammo in bins) + sum(map(exposed, slots))


def _compute_offensive_value(design: Design) -> Fraction:
    has_tsm = bool(design.list_items(Trait.TSM))
    hatchets = sum(design.has_part(Part.HATCHET, arm) for arm in ARMS)
    melee = hatchets * ceil(design.tons / 5) * 3 * HALF
    melee += len(design.list_items(Trait.SWORD)) * (design.weight_step + 1) * Fraction("1.725")
    body = melee * (1 + has_tsm) + design.tons * (1 + HALF * has_tsm)
    speed = round(100 * ((_get_rated_run_mp(design) + ceil(design.jump / 2) + 5) / 10) ** 1.2)
    return (
        _sum_weapon_values(design) + _sum_ammo_values(design, defensive=False) + body
    ) * Fraction(speed, 100)


def _compute_weapon_value(design: Design, index: int) -> Fraction:
    weapon = design.weapons[index].weapon
    if index in design.artemis_units:
        return weapon.battle_value * Fraction(6, 5)
    has_computer = weapon.family.direct_fire and design.list_items(Trait.COMPUTER)
    return weapon.battle_value * Fraction(5 if has_computer else 4, 4)


def _sum_weapon_values(design: Design) -> Fraction:
    mounts = [
        (mount, _compute_weapon_value(design, index))
        for index, mount in enumerate(design.weapons)
        if not mount.weapon.family.intercepts
    ]
    front, back = (
        sum(value for mount, value in mounts if mount.location not in ARMS and mount.rear == rear)
        for rear in (False, True)
    )
    rated = [
        (
            value * (HALF if mount.location not in ARMS and mount.rear == (back <= front) else 1),
            mount.weapon.heat * mount.weapon.family.rated_heat,
        )
        for mount, value in mounts
    ]
    mode = Mode.JUMP if design.jump else Mode.RUN
    heat_budget = (
        6 + design.cooling - get_movement_heat(mode, design.jump, design.has_improved_jets)
    )
    heat_budget -= STEALTH_HEAT * (design.systems.armor is Armor.STEALTH)
    total, total_heat = Fraction(0), 0.0
    for value, heat in sorted(rated, key=lambda entry: (-entry[0], entry[1])):
        total += value * (HALF if heat and total_heat >= heat_budget else 1)
        total_heat += heat
    return total


def _sum_ammo_values(design: Design, defensive: bool) -> Fraction:
    """Return the value of `design`'s ammo, with each pool capped at the value of its weapons."""
    pools: dict[str, Fraction] = defaultdict(Fraction)
    for mount in design.weapons:
        if mount.weapon.family.intercepts == defensive:
            pools[mount.name] += mount.weapon.battle_value
    bins: dict[str, Fraction] = defaultdict(Fraction)
    for ammo in design.ammo:
        tons = Fraction(ammo.shots, ammo.loaded_weapon.shots_per_ton)
        bins[ammo.weapon] += tons * Fraction(ammo.loaded_weapon.ammo_value)
    return sum((min(value, pools[name]) for name, value in bins.items()), Fraction(0))
