"""Cluster roll modifiers for Artemis, Narc and anti-missile systems, and jam rolls."""

from itertools import chain

from rules.attacks.to_hit import Modifier
from rules.battlefield import Battlefield
from rules.equipment.electronics import is_stealthy, is_under_ecm
from rules.equipment.families import Guidance
from rules.hexes import list_lines_between
from rules.mech import Mech
from rules.weapons import Weapon

GUIDANCE_BONUS = 2
INTERCEPT_MODIFIER = ("anti-missile system", -4)


def list_guidance_modifiers(
    battlefield: Battlefield, attacker: Mech, weapon_index: int, weapon: Weapon, target: Mech
) -> list[Modifier]:
    """Return the Artemis or Narc modifier for the loaded `weapon`, if any.

    A bonus that ECM cancels is listed as 0, so that a preview can show it.
    """
    unit = attacker.design.artemis_units.get(weapon_index)
    has_unit = unit is not None and attacker.is_item_working(unit)
    if weapon.family.has_artemis or (weapon.ammo.guidance is Guidance.ARTEMIS and has_unit):
        line = chain([attacker.hex, target.hex], *list_lines_between(attacker.hex, target.hex))
        is_lost = is_stealthy(attacker) or is_under_ecm(battlefield, attacker, line)
        return [_make_guidance_modifier(Guidance.ARTEMIS, is_lost)]
    pods = (pod for pod in target.gear.pods if target.has_location(pod.location))
    if weapon.ammo.guidance is Guidance.NARC and any(p.side == attacker.controller for p in pods):
        return [
            _make_guidance_modifier(
                Guidance.NARC, is_under_ecm(battlefield, attacker, [target.hex])
            )
        ]
    return []


def _make_guidance_modifier(source: Guidance, is_lost: bool) -> Modifier:
    return (f"{source} lost to ECM", 0) if is_lost else (source.value, GUIDANCE_BONUS)


def get_max_jam_roll(rounds: int) -> int:
    """Return the highest unmodified to-hit roll that jams a gun firing `rounds`, or 0.

    >>> [get_max_jam_roll(rounds) for rounds in range(1, 7)]
    [0, 2, 2, 3, 3, 4]
    """
    return 0 if rounds < 2 else rounds // 2 + 1
