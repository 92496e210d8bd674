"""Anti-missile systems: which attacks they engage, and with what probability."""

from collections.abc import Sequence

from rules.attacks.weapon_to_hit import FiringSolution, is_in_weapon_arc
from rules.hexes import Hex
from rules.mech import Mech, Switch

MAX_POD_INTERCEPT_ROLL = 3  # on one die


def list_ready_systems(mech: Mech, origin: Hex) -> list[int]:
    """Return the indexes of `mech`'s systems that can engage missiles from `origin`."""
    if mech.shut_down or mech.gear.ams_order is Switch.OFF:
        return []
    mounts = mech.design.weapons
    return [
        index
        for index in mech.design.anti_missile_systems
        if mech.is_weapon_working(index)
        and mech.list_loaded_bins(mounts[index].name)
        and is_in_weapon_arc(mech, mounts[index], origin)
    ]


def get_intercept_priority(solution: FiringSolution) -> int:
    """Return the sort key of `solution`. The lowest is engaged first."""
    return -solution.weapon.full_damage


def compute_intercept_chances(
    target: Mech, origin: Hex, shots: Sequence[FiringSolution]
) -> list[float]:
    """Return, for each of one attacker's `shots`, the chance that `target` engages it on a hit."""
    systems = list_ready_systems(target, origin)
    names = {target.design.weapons[index].name for index in systems}
    shot_count = sum(
        target.ammo[index] for name in names for index in target.list_loaded_bins(name)
    )
    # Element n is the probability that n systems are in use, while at least one is free.
    in_use_chances = [float(not count) for count in range(min(len(systems), shot_count))]
    chances = [0.0] * len(shots)
    for index in sorted(range(len(shots)), key=lambda index: get_intercept_priority(shots[index])):
        if shots[index].weapon.family.is_missile:
            chances[index], hit_chance = sum(in_use_chances), shots[index].chance
            shifted_chances = [0.0, *in_use_chances]
            in_use_chances = [
                probability * (1 - hit_chance) + shifted_chances[n] * hit_chance
                for n, probability in enumerate(in_use_chances)
            ]
    return chances
