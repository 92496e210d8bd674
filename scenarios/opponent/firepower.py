"""Quick estimates of the damage that a 'Mech deals and can take.

They rank thousands of options for a move. The orders themselves are checked by `rules`.
"""

from rules.design import Part
from rules.dice import compute_roll_chance
from rules.equipment.items import Trait
from rules.heat import compute_passive_heat
from rules.heat_scale import get_to_hit_penalty
from rules.locations import LEGS
from rules.mech import Mech
from rules.piloting import get_piloting_target
from rules.weapons import Weapon, compute_average_damage, get_loaded_weapon
from scenarios.suggestions.attacks import LONG_SHOT_HEAT_LIMIT

KICK_WEIGHT = 1.6  # all damage hits one leg, and the target may fall
LEG_LOSS_WEIGHT = 1.5
_PILOT_HIT_COSTS = (4, 10, 22, 45, 60, 150)  # by the pilot's hits so far
_CHANCE = [compute_roll_chance(target_number) for target_number in range(14)]


def get_success_chance(target_number: int) -> float:
    return _CHANCE[max(0, min(13, target_number))]


def get_net_cooling(mech: Mech) -> int:
    """Return the heat dissipation on dry land, less heat from engine damage and stealth armor."""
    return mech.compute_cooling() - compute_passive_heat(mech)


def get_hit_points(mech: Mech) -> float:
    return sum(mech.armor.values()) + sum(mech.structure.values())


def get_side_effect_value(weapon: Weapon) -> float:
    """Return the value of the heat or pod that a hit by `weapon` adds, in points of damage."""
    return 2.5 * weapon.family.heat_dice + 2 * weapon.family.attaches_pod


def _list_ammo_variants(mech: Mech, weapon: Weapon) -> list[Weapon]:
    return [get_loaded_weapon(weapon.name, kind) for kind in mech.list_ammo_kinds(weapon.name)] or [
        weapon
    ]


class FirepowerModel:
    """Estimates the damage of a 'Mech's forward weapons, within its heat budget."""

    def __init__(self, mech: Mech) -> None:
        cannot_fire = mech.immobile or mech.count_hits(Part.SENSORS) >= 2
        self._weapons = [
            _list_ammo_variants(mech, mount.weapon)
            for index, mount in enumerate(mech.design.weapons)
            if not (cannot_fire or mount.rear or index in mech.gear.jammed)
            and mech.is_armed_with(index)
        ]
        self._has_computer = bool(mech.count_working_items(Trait.COMPUTER))
        self._base_target_number = (
            mech.gunnery + get_to_hit_penalty(mech.heat) + 2 * mech.count_hits(Part.SENSORS)
        )
        capped = mech.limits.heat_capped
        self._heat_budget = (
            mech.design.cooling
            if capped
            else get_net_cooling(mech) + LONG_SHOT_HEAT_LIMIT // 2 - mech.heat // 2
        )
        self.max_range = max(
            (variant.ranges[-1] for variants in self._weapons for variant in variants), default=0
        )
        self._cache: dict[tuple[int, int, int], float] = {}

    def estimate_damage(self, distance: int, modifier: int, heat: int = 1) -> float:
        """Return the expected damage at `distance`.

        `modifier` is for movement and terrain, and `heat` is the heat already generated.
        """
        if distance > self.max_range:
            return 0.0
        key = distance, modifier, heat
        if key not in self._cache:
            self._cache[key] = self._estimate_volley(
                distance, self._base_target_number + modifier, self._heat_budget - heat
            )
        return self._cache[key]

    def _estimate_volley(self, distance: int, target_number: int, heat_budget: float) -> float:
        shots = [
            max(self._estimate_shot(variant, distance, target_number) for variant in in_range)
            for variants in self._weapons
            if (in_range := [variant for variant in variants if distance <= variant.ranges[-1]])
        ]
        total = 0.0
        for damage, heat in sorted(shots, key=lambda shot: -shot[0] / (shot[1] + 0.1)):
            # A fractional shot models firing the weapon on only some turns.
            total += damage * (max(0.0, min(1.0, heat_budget / heat)) if heat else 1)
            heat_budget -= heat
        return total

    def _estimate_shot(
        self, weapon: Weapon, distance: int, target_number: int
    ) -> tuple[float, int]:
        """Return the expected damage and the heat of firing `weapon`."""
        family = weapon.family
        target_number += _get_range_modifier(weapon, distance) + weapon.to_hit
        rounds = family.get_default_rounds(target_number)
        chance_to_hit = get_success_chance(
            target_number - (self._has_computer and family.direct_fire)
        )
        damage = compute_average_damage(weapon, rounds) + get_side_effect_value(weapon)
        return damage * chance_to_hit, weapon.heat * rounds

    @property
    def typical_damage(self) -> float:
        """The mean expected damage over typical combat ranges."""
        return sum(self.estimate_damage(distance, 3) for distance in (2, 3, 5, 6, 9, 12)) / 6


def _get_range_modifier(weapon: Weapon, distance: int) -> int:
    short, medium, _ = weapon.ranges
    return 2 * (distance > short) + 2 * (distance > medium) + max(0, weapon.minimum - distance + 1)


def get_kick_weight(kicker: Mech, target: Mech) -> float:
    """Return the value per point of kick damage, which is higher if it can destroy a leg."""
    legs = [target.armor[leg] + target.structure[leg] for leg in LEGS if target.has_location(leg)]
    destroyable_count = sum(kicker.design.tons / 5 >= points for points in legs)
    return KICK_WEIGHT + LEG_LOSS_WEIGHT * destroyable_count / max(1, len(legs))


def estimate_fall_cost(mech: Mech) -> float:
    """Estimate the cost of a fall in points of damage: damage, lost turn and risk to the pilot."""
    injury_chance = 1 - get_success_chance(get_piloting_target(mech))
    return mech.design.tons / 10 + 6 + injury_chance * _PILOT_HIT_COSTS[min(mech.pilot_hits, 5)]


def estimate_blow_damage(
    mech: Mech, level_difference: int, target_prone: bool, modifier: int
) -> float:
    """Return the expected damage of a kick or two punches at an adjacent target.

    `level_difference` is the target's level minus that of `mech`.
    """
    if mech.immobile or mech.leg_count < 2:
        return 0.0
    target_number = mech.piloting + modifier - 2 * target_prone
    if level_difference == 0 or (level_difference == -1 and not target_prone):
        return mech.design.tons / 5 * get_success_chance(target_number - 2)
    return (
        mech.design.tons / 10 * get_success_chance(target_number) if level_difference == 1 else 0.0
    )
