"""Validation and planning of a 'Mech's declaration for the Weapon Attack Phase."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rules.attacks.anti_missile import compute_intercept_chances
from rules.attacks.salvos import INTERCEPT_MODIFIER
from rules.attacks.weapon_to_hit import (
    FiringSolution,
    OutOfArc,
    compute_firing_solution,
    is_in_forward_arc,
)
from rules.battlefield import Battlefield
from rules.design import Part
from rules.equipment.electronics import is_stealthy
from rules.errors import IllegalOrder
from rules.heat import compute_heat_build_up
from rules.locations import ARMS, Location
from rules.mech import Club, Mech, Mode
from rules.memoization import memoize_by_identity
from rules.sight import LineOfSight, compute_line_of_sight

_LOCATIONS = tuple(Location)


class VolleyConflict(IllegalOrder):
    """Shots that cannot be fired together. `cause` is short enough for a select's option."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause


@dataclass(frozen=True, slots=True)
class Shot:
    weapon: int  # an index into the design's weapons
    target: str
    aim: Location | None = None
    as_heat: bool = False  # flamers only
    ammo_from: Location | None = None
    ammo: str | None = None  # the kind: "" is standard, and None selects the default
    rounds: int | None = None


@dataclass(frozen=True, slots=True)
class Volley:
    """A 'Mech's weapon attacks. If `twist` is None, it twists or flips only if `shots` need it."""

    mech: str
    shots: tuple[Shot, ...] = ()
    twist: int | None = None
    flip: bool = False
    find_club: Club | None = None
    unjam: bool | None = None  # None: if it declares nothing else, and no enemy is adjacent


@dataclass(frozen=True, slots=True)
class PlannedShot:
    shot: Shot
    solution: FiringSolution
    bin: int | None
    later_bins: tuple[int, ...] = ()  # for each round after the first
    intercept_chance: float = 0  # of a hit, if no other 'Mech's missiles hit the target

    @property
    def bins(self) -> tuple[int, ...]:
        return () if self.bin is None else (self.bin, *self.later_bins)

    @property
    def expected_damage(self) -> float:
        solution = self.solution
        if self.shot.as_heat:
            return 0
        if not self.intercept_chance:
            return solution.expected_damage
        intercepted_damage = solution.chance * solution.compute_hit_damage(INTERCEPT_MODIFIER)
        return (
            self.intercept_chance * intercepted_damage
            + (1 - self.intercept_chance) * solution.expected_damage
        )


@dataclass(frozen=True, slots=True)
class VolleyPlan:
    """A legal volley. `attacker` has the volley's twist or flip applied."""

    attacker: Mech
    shots: tuple[PlannedShot, ...]
    club: Club | None = None
    unjams: bool = False

    @property
    def heat(self) -> int:
        return sum(planned.solution.heat for planned in self.shots)

    @property
    def recoils(self) -> bool:
        """Whether the volley requires a piloting roll for recoil."""
        has_moved = bool(self.attacker.activity.mp_spent)
        return has_moved and any(planned.solution.weapon.family.recoils for planned in self.shots)

    def fill_defaults(self, volley: Volley) -> Volley:
        """Return `volley` with its default twist, flip, ammo and fire rates made explicit."""
        shots = tuple(map(_fill_shot_defaults, self.shots))
        activity, unjam = self.attacker.activity, self.unjams or volley.unjam
        return replace(
            volley, shots=shots, twist=activity.twist, flip=activity.flipped, unjam=unjam
        )


def _fill_shot_defaults(planned: PlannedShot) -> Shot:
    solution = planned.solution
    rounds = solution.rounds if solution.weapon.family.rates else None
    return replace(planned.shot, ammo=solution.weapon.ammo.name or planned.shot.ammo, rounds=rounds)


def apply_pose(mech: Mech, twist: int, flip: bool = False) -> Mech:
    if (mech.activity.twist, mech.activity.flipped) == (twist, flip):
        return mech
    return replace(mech, activity=replace(mech.activity, twist=twist, flipped=flip))


def list_poses(mech: Mech) -> list[Mech]:
    """Return `mech` with each possible twist or flip, in order of preference."""
    if mech.prone:
        return [apply_pose(mech, 0)]
    twisted = [apply_pose(mech, twist) for twist in (0, 1, -1)]
    return [*twisted, apply_pose(mech, 0, flip=True)] if mech.design.can_flip_arms else twisted


def plan_volley(battlefield: Battlefield, volley: Volley) -> VolleyPlan:
    """Validate `volley` and compute its target numbers, or raise `IllegalOrder`."""
    mech = battlefield[volley.mech]
    is_idle = not (volley.shots or volley.twist or volley.flip or volley.find_club)
    if volley.unjam:
        if reason := get_unjam_rejection(mech) if is_idle else "that replaces all of its attacks":
            raise IllegalOrder(f"{mech} cannot unjam: {reason}.")
        return VolleyPlan(apply_pose(mech, 0), (), unjams=True)
    if is_idle:
        unjams = (
            volley.unjam is None
            and not get_unjam_rejection(mech)
            and _has_no_adjacent_enemy(battlefield, mech)
        )
        return VolleyPlan(apply_pose(mech, 0), (), unjams=unjams)
    if mech.immobile or mech.destroyed or mech.activity.ram:
        reason = (
            f"is making a {mech.activity.ram.blow}" if mech.activity.ram else "is out of action"
        )
        raise IllegalOrder(f"{mech} {reason}, so it cannot twist or fire.")
    if volley.find_club:
        return _plan_club(battlefield, mech, volley)
    _check_shots(battlefield, mech, volley.shots)
    errors = []
    for attacker in _list_candidate_poses(battlefield, mech, volley):
        try:
            shots = tuple(_plan_shots(battlefield, attacker, volley.shots))
        except OutOfArc as error:
            errors.append(error)
            continue
        plan = VolleyPlan(attacker, _add_intercept_chances(battlefield, attacker, shots))
        _check_heat_cap(mech, plan.heat)
        return plan
    twist_hint = " No twist brings all of these shots to bear." if len(errors) > 1 else ""
    raise VolleyConflict(f"{errors[0]}{twist_hint}", "they need another twist")


def list_unjammable_weapons(mech: Mech) -> list[int]:
    weapons = mech.design.weapons
    return [
        n for n in mech.gear.jammed if weapons[n].weapon.family.unjams and mech.is_weapon_working(n)
    ]


def get_unjam_rejection(mech: Mech) -> str | None:
    if not list_unjammable_weapons(mech):
        return "it has no jammed rotary autocannon"
    if mech.immobile or mech.destroyed or mech.activity.ram:
        return "it is busy or out of action"
    return None if mech.activity.mode in (Mode.STAND, Mode.WALK) else "it must stand still or walk"


def _has_no_adjacent_enemy(battlefield: Battlefield, mech: Mech) -> bool:
    return all(mech.hex.get_range_to(enemy.hex) > 1 for enemy in battlefield.list_enemies(mech))


def _add_intercept_chances(
    battlefield: Battlefield, attacker: Mech, shots: tuple[PlannedShot, ...]
) -> tuple[PlannedShot, ...]:
    targets = (battlefield[tag] for tag in dict.fromkeys(planned.shot.target for planned in shots))
    chances: dict[Shot, float] = {}
    for target in (target for target in targets if target.design.anti_missile_systems):
        solution_by_shot = {
            planned.shot: planned.solution for planned in shots if planned.shot.target == target.tag
        }
        target_chances = compute_intercept_chances(
            target, attacker.hex, list(solution_by_shot.values())
        )
        chances.update(zip(solution_by_shot, target_chances, strict=True))
    if not chances:
        return shots
    return tuple(
        replace(planned, intercept_chance=chances.get(planned.shot, 0)) for planned in shots
    )


@memoize_by_identity
def _list_cached_poses(_: Battlefield, mech: Mech) -> list[Mech]:
    """Return identical objects on each call, so that solutions cached by identity are reused."""
    return list_poses(mech)


def _list_candidate_poses(battlefield: Battlefield, mech: Mech, volley: Volley) -> list[Mech]:
    poses = _list_cached_poses(battlefield, mech)
    if volley.twist is None and not volley.flip:
        return poses
    for pose in poses:
        if (pose.activity.twist, pose.activity.flipped) == (volley.twist or 0, volley.flip):
            return [pose]
    if mech.prone:
        raise IllegalOrder(f"{mech} is prone, so it cannot twist or flip its arms.")
    if volley.flip and not mech.design.can_flip_arms:
        raise IllegalOrder(f"{mech} cannot flip its arms: it has lower arm or hand actuators.")
    raise IllegalOrder("Twist one hexside left or right, or flip the arms, but not both.")


def _check_shots(battlefield: Battlefield, mech: Mech, shots: tuple[Shot, ...]) -> None:
    weapons = mech.design.weapons
    if any(not 0 <= shot.weapon < len(weapons) for shot in shots):
        raise IllegalOrder(f"{mech} has {len(weapons) or 'no'} weapons.")
    if len({shot.weapon for shot in shots}) < len(shots):
        raise IllegalOrder("Each weapon fires once a turn, at one target.")
    for shot in shots:
        check_target(battlefield, mech, battlefield[shot.target])
        if shot.as_heat and not weapons[shot.weapon].weapon.is_flamer:
            raise IllegalOrder("Only a flamer can give heat instead of damage.")
    if mech.prone and {weapons[shot.weapon].location for shot in shots} >= set(ARMS):
        raise VolleyConflict(
            f"{mech} is prone and props itself on one arm: fire from one arm only.",
            "prone, it fires from one arm only",
        )


def check_target(battlefield: Battlefield, attacker: Mech, target: Mech) -> None:
    if not attacker.may_attack(target):
        target_label = "itself" if target.tag == attacker.tag else target
        tags = ", ".join(mech.tag for mech in battlefield.list_targets(attacker))
        raise IllegalOrder(
            f"{attacker} cannot attack {target_label}. It may attack: {tags or 'nobody'}."
        )


def consume_ammo(
    mech: Mech, remaining_shots: list[int], solution: FiringSolution
) -> list[int] | None:
    """Subtract `solution.rounds` from `remaining_shots`, each from the emptiest matching bin.

    Return the bin index of each round, or None if there is too little ammo.
    """
    weapon, bins, used_bins = solution.weapon, mech.design.ammo, list[int]()
    matching = [n for n in mech.list_loaded_bins(weapon.name) if bins[n].kind == weapon.ammo.name]
    if sum(remaining_shots[index] for index in matching) < solution.rounds:
        return None
    for _ in range(solution.rounds):
        used_bins.append(find_emptiest_bin(mech, remaining_shots, matching))
        remaining_shots[used_bins[-1]] -= 1
    return used_bins


def find_emptiest_bin(mech: Mech, remaining_shots: Sequence[int], bins: Iterable[int]) -> int:
    ammo_bins = mech.design.ammo
    return min(
        (remaining_shots[n], _LOCATIONS.index(ammo_bins[n].location), n)
        for n in bins
        if remaining_shots[n]
    )[2]


def choose_declared_primary(
    battlefield: Battlefield, attacker: Mech, tags: Iterable[str]
) -> str | None:
    """Return the first of `tags` in `attacker`'s forward arc, or else the first of `tags`."""
    targets = dict.fromkeys(tags)
    forward_tags = [
        tag for tag in targets if len(targets) > 1 and is_in_forward_arc(attacker, battlefield[tag])
    ]
    return next(iter(forward_tags or targets), None)


def choose_primary_target(
    battlefield: Battlefield, attacker: Mech, shots: tuple[Shot, ...]
) -> str | None:
    """Return the tag of the primary target of `shots`.

    A target in stealth armor cannot be secondary, so it counts as declared first.
    """
    tags = dict.fromkeys(shot.target for shot in shots)
    return choose_declared_primary(
        battlefield, attacker, sorted(tags, key=lambda tag: not is_stealthy(battlefield[tag]))
    )


def _plan_shots(
    battlefield: Battlefield, attacker: Mech, shots: tuple[Shot, ...]
) -> Iterator[PlannedShot]:
    primary, remaining_shots = (
        choose_primary_target(battlefield, attacker, shots),
        list(attacker.ammo),
    )
    for shot in shots:
        weapon = attacker.design.weapons[shot.weapon].weapon
        if not weapon.shots_per_ton:
            yield PlannedShot(
                shot, _require_solution(battlefield, attacker, shot, shot.target != primary), None
            )
            continue
        usable_shots = [
            count * (shot.ammo_from in (None, ammo.location))
            for ammo, count in zip(attacker.design.ammo, remaining_shots, strict=True)
        ]
        bins = None
        if attacker.list_loaded_bins(weapon.name):
            solution = _require_solution(battlefield, attacker, shot, shot.target != primary)
            bins = consume_ammo(attacker, usable_shots, solution)
        if bins is None:  # the defaults may differ with the ammo that remains
            depleted_attacker = replace(attacker, ammo=tuple(usable_shots))
            with suppress(IllegalOrder):
                solution = _require_solution(
                    battlefield, depleted_attacker, shot, shot.target != primary
                )
                bins = consume_ammo(attacker, usable_shots, solution)
        if bins is None:
            location_text = f" in its {shot.ammo_from}" if shot.ammo_from else ""
            raise VolleyConflict(
                f"{attacker} has too little {weapon.name} ammo{location_text} for that.",
                "too little ammo",
            )
        for index in bins:
            remaining_shots[index] -= 1
        yield PlannedShot(shot, solution, bins[0], tuple(bins[1:]))


def _require_solution(
    battlefield: Battlefield, attacker: Mech, shot: Shot, secondary: bool
) -> FiringSolution:
    result = _compute_cached_solution(battlefield, attacker, shot, secondary)
    if isinstance(result, IllegalOrder):
        raise type(result)(*result.args)
    return result


@memoize_by_identity
def _compute_cached_solution(
    battlefield: Battlefield, attacker: Mech, shot: Shot, secondary: bool
) -> FiringSolution | IllegalOrder:
    target = battlefield[shot.target]
    try:
        return compute_firing_solution(
            battlefield,
            attacker,
            shot.weapon,
            target,
            secondary=secondary,
            aim=shot.aim,
            get_sight=_get_sight,
            ammo=shot.ammo,
            rounds=shot.rounds,
        )
    except IllegalOrder as error:
        weapon = attacker.design.format_weapon_label(shot.weapon)
        return type(error)(f"{attacker}'s {weapon} cannot fire at {target}: {error}.")


def _get_sight(
    battlefield: Battlefield, attacker: Mech, target: Mech, underwater: bool
) -> LineOfSight:
    """Return the cached line of sight, which is the same for every weapon and twist."""
    return _compute_cached_sight(battlefield, battlefield[attacker.tag], target.tag, underwater)


@memoize_by_identity
def _compute_cached_sight(
    battlefield: Battlefield, attacker: Mech, target: str, underwater: bool
) -> LineOfSight:
    return compute_line_of_sight(battlefield, attacker, battlefield[target], underwater)


def get_max_weapon_heat(mech: Mech) -> int | None:
    """Return the weapon heat that a scenario's cap allows `mech`, or None if it has no cap."""
    return (
        max(0, mech.design.cooling - compute_heat_build_up(mech))
        if mech.limits.heat_capped
        else None
    )


def _check_heat_cap(mech: Mech, heat: int) -> None:
    max_heat = get_max_weapon_heat(mech)
    if max_heat is not None and heat > max_heat:
        raise VolleyConflict(
            f"{mech.limits.who} may not build up more heat than its {mech.design.heat_sinks} "
            f"heat sinks{' shed' * mech.design.systems.double_sinks}. {mech} has built up "
            f"{compute_heat_build_up(mech)}, so its weapons may make {max_heat}, not {heat}.",
            f"over the heat cap of {max_heat}",
        )


def can_hold_club(mech: Mech) -> bool:
    return mech.count_working_slots(Part.SHOULDER) == 2 and mech.count_working_slots(Part.HAND) == 2


def list_available_clubs(battlefield: Battlefield, mech: Mech) -> list[Club]:
    """Return the clubs that `mech` can pick up now, best first."""
    if mech.club or not can_hold_club(mech):
        return []
    is_available = {
        Club.LIMB: mech.hex in battlefield.limbs,
        Club.TREE: battlefield.board[mech.hex].woods,
    }
    return [club for club in is_available if is_available[club]]


def _plan_club(battlefield: Battlefield, mech: Mech, volley: Volley) -> VolleyPlan:
    if volley.shots:
        raise IllegalOrder("Finding a club replaces all of a 'Mech's attacks this turn.")
    if volley.find_club not in list_available_clubs(battlefield, mech):
        reason = f"there is no {volley.find_club} in its hex"
        if mech.club or not can_hold_club(mech):
            reason = "it already has a club" if mech.club else "it needs both shoulders and hands"
        raise IllegalOrder(f"{mech} cannot pick up a {volley.find_club}: {reason}.")
    return VolleyPlan(apply_pose(mech, 0), (), volley.find_club)
