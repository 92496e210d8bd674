"""Suggested weapon and physical attacks.

Record verification recomputes these, so a change to `suggest_volley` or `suggest_physical` needs
a rules revision flag.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from rules.attacks.physical_plan import PhysicalAttack, iter_physical_options
from rules.attacks.weapon_plan import (
    Shot,
    Volley,
    VolleyPlan,
    get_unjam_rejection,
    list_poses,
    list_unjammable_weapons,
    plan_volley,
)
from rules.battlefield import Battlefield
from rules.errors import IllegalOrder
from rules.heat import compute_heat_forecast
from rules.mech import Blow, Mech
from rules.weapons import Weapon
from scenarios.phases.attacks import iter_legal_shots

# Heat 5 slows a 'Mech and heat 8 adds a to-hit penalty. A long shot justifies neither, and a good
# shot only the first.
LONG_SHOT_HEAT_LIMIT, GOOD_SHOT_HEAT_LIMIT = 4, 7
GOOD_SHOT_PROBABILITY = 0.4
MAX_AMMO_TARGET_NUMBER = 10  # for shots that consume ammo
MAX_KICK_TARGET_NUMBER = 8  # a missed kick risks a fall


def is_enemy(mech: Mech, target: Mech) -> bool:
    """Return whether the controller of `mech` neither owns nor controls `target`."""
    return mech.controller not in (target.side, target.controller)


def is_ally(mech: Mech, target: Mech) -> bool:
    """Return whether the controller of `mech` both owns and controls `target`.

    Only an enemy-controlled 'Mech may attack such a target.
    """
    return mech.controller == target.side == target.controller


def uses_ammo(weapon: Weapon) -> bool:
    """Return whether `weapon` consumes ammo even when it misses."""
    return bool(weapon.shots_per_ton or weapon.family.fires_once) and not weapon.family.locks_on


def sum_expected_damage(plan: VolleyPlan) -> float:
    return sum(planned.expected_damage for planned in plan.shots)


def select_compatible_shots(
    battlefield: Battlefield, mech: Mech, shots: Sequence[Shot]
) -> tuple[Shot, ...]:
    """Return the most damaging subset of `shots` that `mech` can fire together."""

    def select_legal_shots(pose: Mech) -> tuple[Shot, ...]:
        volley = Volley(mech.tag, (), pose.activity.twist, pose.activity.flipped)
        for shot in shots:
            with suppress(IllegalOrder):
                plan_volley(
                    battlefield, extended_volley := replace(volley, shots=(*volley.shots, shot))
                )
                volley = extended_volley
        return volley.shots

    def sum_damage(chosen: tuple[Shot, ...]) -> int:
        return sum(mech.design.weapons[shot.weapon].weapon.full_damage for shot in chosen)

    with suppress(IllegalOrder):
        plan_volley(battlefield, Volley(mech.tag, tuple(shots)))
        return tuple(shots)
    return max(map(select_legal_shots, list_poses(mech)), key=sum_damage)


def suggest_volley_at(battlefield: Battlefield, mech: Mech, target: Mech) -> Volley:
    """Return the best volley at `target` within the heat and ammo limits of `mech`."""
    solutions = {
        shot: plan_volley(battlefield, Volley(mech.tag, (shot,))).shots[0].solution
        for shot in iter_legal_shots(battlefield, mech, target)
    }
    shots: tuple[Shot, ...] = ()
    for shot in sorted(
        solutions, key=lambda shot: -solutions[shot].expected_damage / (2 + solutions[shot].heat)
    ):
        solution = solutions[shot]
        wastes_ammo = uses_ammo(solution.weapon) and solution.target_number > MAX_AMMO_TARGET_NUMBER
        if not solution.chance or (wastes_ammo and not mech.is_enemy_controlled):
            continue
        try:
            plan = plan_volley(battlefield, Volley(mech.tag, (*shots, shot)))
        except IllegalOrder:
            continue
        heat_limit = (
            GOOD_SHOT_HEAT_LIMIT
            if solution.chance >= GOOD_SHOT_PROBABILITY
            else LONG_SHOT_HEAT_LIMIT
        )
        if (
            mech.is_enemy_controlled
            or not solution.weapon.heat
            or compute_heat_forecast(battlefield, mech, plan.heat).heat <= heat_limit
        ):
            shots = (*shots, shot)
    return Volley(mech.tag, tuple(sorted(shots, key=lambda shot: shot.weapon)))


def suggest_volley(battlefield: Battlefield, mech: Mech) -> Volley:
    """Return the volley by `mech` with the highest expected damage to one enemy."""
    volleys = [
        suggest_volley_at(battlefield, mech, other)
        for other in battlefield.list_targets(mech)
        if is_enemy(mech, other)
    ]
    best = max(
        volleys,
        key=lambda volley: sum_expected_damage(plan_volley(battlefield, volley)),
        default=None,
    )
    return choose_volley_or_unjam(battlefield, best or Volley(mech.tag))


def choose_volley_or_unjam(battlefield: Battlefield, volley: Volley) -> Volley:
    """Return an unjam attempt if `volley` is weaker than a burst from the jammed weapons.

    Otherwise return `volley`.
    """
    mech = battlefield[volley.mech]
    if not volley.shots or get_unjam_rejection(mech):
        return volley
    jammed_damage = sum(
        2 * mech.design.weapons[index].weapon.damage for index in list_unjammable_weapons(mech)
    )
    is_weak = sum_expected_damage(plan_volley(battlefield, volley)) < jammed_damage
    return Volley(mech.tag, unjam=True) if is_weak else volley


def suggest_physical(
    battlefield: Battlefield, mech: Mech, earlier: Sequence[PhysicalAttack] = ()
) -> PhysicalAttack:
    """Return the blow with the highest expected damage, excluding kicks likely to miss."""
    damage_by_option = {
        option: damage
        for option, swings in iter_physical_options(battlefield, mech, earlier)
        if is_enemy(mech, battlefield[option.target])
        and (damage := sum(swing.expected_damage for swing in swings))
        and not (option.blow is Blow.KICK and swings[0].target_number > MAX_KICK_TARGET_NUMBER)
    }
    return max(damage_by_option, key=damage_by_option.__getitem__, default=PhysicalAttack(mech.tag))


def suggest_physicals(
    battlefield: Battlefield, mechs: Sequence[Mech], earlier: Sequence[PhysicalAttack] = ()
) -> tuple[PhysicalAttack, ...]:
    """Return one physical attack for each of `mechs`, all legal together after `earlier`."""
    blows: list[PhysicalAttack] = []
    for mech in mechs:
        blows.append(suggest_physical(battlefield, mech, (*earlier, *blows)))
    return tuple(blows)
