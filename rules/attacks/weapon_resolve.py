"""Resolving the Weapon Attack Phase."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rules.attacks.anti_missile import (
    MAX_POD_INTERCEPT_ROLL,
    get_intercept_priority,
    list_ready_systems,
)
from rules.attacks.salvos import INTERCEPT_MODIFIER, get_max_jam_roll
from rules.attacks.weapon_plan import (
    PlannedShot,
    Volley,
    VolleyPlan,
    find_emptiest_bin,
    list_unjammable_weapons,
    plan_volley,
)
from rules.attacks.weapon_to_hit import FiringSolution
from rules.battle import BattleContext
from rules.damage import apply_damage, apply_hits, split_damage
from rules.design import Part
from rules.events import (
    AimRolled,
    Check,
    ClubFound,
    Hazard,
    Heated,
    HitLocated,
    Intercepted,
    Jammed,
    MissilesStruck,
    PodAttached,
    Twisted,
    UnjamRolled,
    WeaponFired,
)
from rules.locations import (
    INWARD,
    Direction,
    HitTable,
    Location,
    get_hit_location,
    roll_for_location,
)
from rules.mech import Club, Mech, Pod
from rules.pending_rolls import resolve_pending_rolls
from rules.revisions import get_active_revision
from rules.weapons import STREAK_CLUSTER_ROLL, get_cluster_hits

AIM_SUCCESS_ROLLS = range(6, 9)
UNJAM_MODIFIER = 3  # added to Gunnery


@dataclass(slots=True)
class _AttackState:
    """A shot's state during resolution: to-hit, interception, cluster and damage."""

    attacker: Mech
    planned: PlannedShot
    check: Check | None = None  # None until rolled
    interceptor_index: int | None = None  # the target's anti-missile system that engages it

    @property
    def is_held_back(self) -> bool:
        """Whether the launcher failed to lock on, and so fires nothing."""
        locks_on = self.planned.solution.weapon.family.locks_on
        return locks_on and not (self.check and self.check.passed)

    @property
    def jams(self) -> bool:
        roll = self.check and self.check.roll
        return bool(roll and roll <= get_max_jam_roll(self.planned.solution.rounds))


def resolve_volleys(battle: BattleContext, volleys: Sequence[Volley]) -> None:
    """Resolve the legal `volleys` in order. All target numbers are computed before any roll."""
    plans = [plan_volley(battle.battlefield, volley) for volley in volleys]
    attacks = [_AttackState(plan.attacker, planned) for plan in plans for planned in plan.shots]
    for attack in attacks:
        if _is_rolled_first(battle, attack.planned):
            attack.check = _roll_to_hit(battle, attack.planned.solution)
    for plan in plans:
        unfired_shots = [
            attack.planned
            for attack in attacks
            if attack.attacker is plan.attacker and attack.is_held_back
        ]
        _commit_volley(battle, plan, unfired_shots)
    _assign_interceptors(battle, attacks)
    for attack in attacks:
        _fire_weapon(battle, attack)
    resolve_pending_rolls(battle)
    # Jams are recorded last, because a gun that jams in this phase cannot explode in it.
    for attack in (attack for attack in attacks if attack.jams):
        jammed = (*battle[attack.attacker.tag].gear.jammed, attack.planned.shot.weapon)
        battle.update_gear(attack.attacker.tag, jammed=jammed)
    for plan in plans:
        if plan.unjams:
            _roll_unjamming(battle, plan.attacker.tag)


def _is_rolled_first(battle: BattleContext, planned: PlannedShot) -> bool:
    """Return whether `planned` rolls to hit before heat, ammo and interception are settled.

    A Streak's cost, and which missiles an anti-missile system engages, depend on the hits.
    """
    family, target = planned.solution.weapon.family, battle[planned.shot.target]
    return family.locks_on or (family.is_missile and bool(target.design.anti_missile_systems))


def _roll_to_hit(battle: BattleContext, solution: FiringSolution) -> Check:
    if solution.rounds > 1:  # it can jam, even if it cannot hit
        return Check(solution.target_number, battle.dice.roll_2d6())
    return battle.roll_check(solution.target_number)


def _assign_interceptors(battle: BattleContext, attacks: Sequence[_AttackState]) -> None:
    hits = [attack for attack in attacks if attack.check and attack.check.passed]
    busy_systems: set[tuple[str, int]] = set()
    for attack in sorted(hits, key=lambda attack: get_intercept_priority(attack.planned.solution)):
        target = battle[attack.planned.shot.target]
        systems = list_ready_systems(target, attack.attacker.hex)
        attack.interceptor_index = next(
            (n for n in systems if (target.tag, n) not in busy_systems), None
        )
        if attack.interceptor_index is not None:
            busy_systems.add((target.tag, attack.interceptor_index))
            weapon, ammo = target.design.weapons[attack.interceptor_index].weapon, list(target.ammo)
            ammo[find_emptiest_bin(target, ammo, target.list_loaded_bins(weapon.name))] -= 1
            battle.update_mech(target.tag, ammo=tuple(ammo))
            battle.update_activity(target.tag, heat=target.activity.heat + weapon.heat)


def _roll_unjamming(battle: BattleContext, tag: str) -> None:
    for index in () if battle[tag].destroyed else list_unjammable_weapons(battle[tag]):
        check = battle.roll_check(battle[tag].gunnery + UNJAM_MODIFIER)
        battle.emit_event(UnjamRolled(tag, index, check))
        if check.passed:
            battle.update_gear(tag, jammed=tuple(n for n in battle[tag].gear.jammed if n != index))


def apply_volley_costs(plan: VolleyPlan, unfired_shots: Sequence[PlannedShot] = ()) -> Mech:
    """Return the attacker after paying the heat and ammo of `plan`, less `unfired_shots`."""
    mech, fired = plan.attacker, [planned for planned in plan.shots if planned not in unfired_shots]
    ammo = list(mech.ammo)
    for index in (index for planned in fired for index in planned.bins):
        ammo[index] -= 1
    activity = replace(
        mech.activity,
        heat=mech.activity.heat + sum(planned.solution.heat for planned in fired),
        fired_from=tuple(_list_firing_locations(plan)),
        found_club=plan.club is not None,
        unjamming=plan.unjams,
    )
    spent = (planned.shot.weapon for planned in fired if planned.solution.weapon.family.fires_once)
    gear = replace(mech.gear, spent=(*mech.gear.spent, *spent))
    return replace(
        mech, ammo=tuple(ammo), activity=activity, club=plan.club or mech.club, gear=gear
    )


def _commit_volley(
    battle: BattleContext, plan: VolleyPlan, unfired_shots: Sequence[PlannedShot]
) -> None:
    mech = apply_volley_costs(plan, unfired_shots)
    if plan.recoils:
        battle.hazards[mech.tag].append(Hazard.RECOIL)
    activity = mech.activity
    battle.battlefield = battle.battlefield.replace_mech(mech)
    if activity.twist or activity.flipped:
        battle.emit_event(Twisted(mech.tag, activity.twist, activity.flipped))
    if plan.club:
        battle.emit_event(ClubFound(mech.tag, plan.club))
    if plan.club is Club.LIMB:
        limbs = list(battle.battlefield.limbs)
        limbs.remove(mech.hex)
        battle.battlefield = replace(battle.battlefield, limbs=tuple(limbs))


def _list_firing_locations(plan: VolleyPlan) -> list[Location]:
    """Return the locations of the weapons in `plan`, including both of a split weapon's."""
    design = plan.attacker.design
    slots = (design.get_slots(Part.WEAPON, planned.shot.weapon) for planned in plan.shots)
    return sorted({location for weapon in slots for location, _ in weapon})


def _fire_weapon(battle: BattleContext, attack: _AttackState) -> None:
    tag, shot, solution = attack.attacker.tag, attack.planned.shot, attack.planned.solution
    mount, family = attack.attacker.design.weapons[shot.weapon], solution.weapon.family
    check = attack.check = attack.check or _roll_to_hit(battle, solution)
    battle.emit_event(
        WeaponFired(
            tag,
            mount.name,
            mount.location,
            shot.target,
            check,
            solution.modifiers,
            solution.direction,
            shot.weapon if get_active_revision().shots_name_their_mount else None,
            solution.rounds,
            solution.weapon.ammo.name,
        )
    )
    if attack.jams:
        battle.emit_event(Jammed(tag, shot.weapon))
    if not check.passed or battle[shot.target].destroyed:
        return
    if shot.as_heat:
        _add_external_heat(battle, shot.target, family.flamer_heat)
    elif family.attaches_pod:
        _attach_pod(battle, attack)
    else:
        has_landed = _apply_hit_damage(battle, attack, _roll_cluster(battle, attack))
        if family.heat_dice and has_landed and not battle[shot.target].destroyed:
            _add_external_heat(
                battle, shot.target, sum(battle.dice.roll_die() for _ in range(family.heat_dice))
            )


def _add_external_heat(battle: BattleContext, tag: str, heat: int) -> None:
    battle.update_activity(tag, flamer_heat=battle[tag].activity.flamer_heat + heat)
    battle.emit_event(Heated(tag, heat))


def _roll_cluster(battle: BattleContext, attack: _AttackState) -> int:
    """Return the number of missiles, pellets or rounds of `attack` that hit."""
    solution, target = attack.planned.solution, attack.planned.shot.target
    size, modifiers = solution.weapon.missiles or solution.rounds, solution.cluster
    if size == 1:
        return 1
    if attack.interceptor_index is not None:
        battle.emit_event(Intercepted(target, attack.interceptor_index))
        modifiers = (*modifiers, INTERCEPT_MODIFIER)
    roll = STREAK_CLUSTER_ROLL if solution.weapon.family.locks_on else battle.dice.roll_2d6()
    count = get_cluster_hits(size, roll + sum(value for _, value in modifiers))
    battle.emit_event(MissilesStruck(target, roll, count, modifiers))
    return count


def _apply_hit_damage(battle: BattleContext, attack: _AttackState, hit_count: int) -> bool:
    """Apply `hit_count` hits of `attack`. Return whether any got past the target's cover."""
    shot, solution = attack.planned.shot, attack.planned.solution
    points, event_count = hit_count * solution.weapon.damage, len(battle.events)
    if not points:
        return not (
            solution.shielded and _roll_hit_location(battle, solution)[0] in solution.shielded
        )
    if shot.aim:
        roll = battle.dice.roll_2d6()
        battle.emit_event(AimRolled(attack.attacker.tag, shot.aim, roll, roll in AIM_SUCCESS_ROLLS))
        if roll in AIM_SUCCESS_ROLLS:
            battle.emit_event(HitLocated(shot.target, shot.aim, None, points))
            is_rear = solution.direction is Direction.REAR
            apply_damage(battle, shot.target, shot.aim, points, is_rear)
            return True
    groups = split_damage(points, solution.weapon.group_size)
    apply_hits(battle, shot.target, groups, solution.direction, shielded=solution.shielded)
    return any(
        isinstance(event, HitLocated) and not event.wasted for event in battle.events[event_count:]
    )


def _roll_hit_location(battle: BattleContext, solution: FiringSolution) -> tuple[Location, int]:
    roll = roll_for_location(HitTable.FULL, battle.dice)
    return get_hit_location(HitTable.FULL, solution.direction, roll), roll


def _attach_pod(battle: BattleContext, attack: _AttackState) -> None:
    target, solution = battle[attack.planned.shot.target], attack.planned.solution
    if attack.interceptor_index is not None:
        die = battle.dice.roll_die()
        battle.emit_event(
            Intercepted(target.tag, attack.interceptor_index, die, die <= MAX_POD_INTERCEPT_ROLL)
        )
        if die <= MAX_POD_INTERCEPT_ROLL:
            return
    location, roll = _roll_hit_location(battle, solution)
    if location in solution.shielded:
        battle.emit_event(PodAttached(target.tag, None, roll))
        return
    while not target.has_location(location):
        location = INWARD[location]
    battle.update_gear(
        target.tag, pods=(*target.gear.pods, Pod(location, attack.attacker.controller))
    )
    battle.emit_event(PodAttached(target.tag, location, roll))
