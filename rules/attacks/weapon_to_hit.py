"""Legality and target number of one weapon's shot at one target."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf

from rules.attacks.salvos import get_max_jam_roll, list_guidance_modifiers
from rules.attacks.to_hit import (
    IMMOBILE_LABEL,
    Modifier,
    ToHit,
    collect_modifiers,
    get_target_woods_modifier,
    list_common_modifiers,
)
from rules.battlefield import Battlefield
from rules.design import Mount, Part
from rules.dice import compute_roll_chance
from rules.equipment.electronics import is_stealthy
from rules.equipment.items import Trait
from rules.equipment.levels import Level
from rules.errors import IllegalOrder
from rules.heat_scale import get_to_hit_penalty
from rules.hexes import Hex
from rules.locations import ARMS, LEGS, LOCATION_NAMES, Direction, Location
from rules.mech import Ban, Mech
from rules.sight import Arc, LineOfSight, Obstacle, compute_line_of_sight, get_arc
from rules.weapons import Weapon, compute_average_damage, get_loaded_weapon

SightFunction = Callable[[Battlefield, Mech, Mech, bool], LineOfSight]

_BRACKETS = (("short range", 0), ("medium range", 2), ("long range", 4))
MAX_SLUG_TARGET_NUMBER = 7  # above this, cluster ammo is the default
_ABOVE_WATER = tuple(location for location in Location if location not in LEGS)


class OutOfArc(IllegalOrder):
    """The target is outside the weapon's arc. Only this error can be fixed by a twist or flip."""


@dataclass(frozen=True)
class FiringSolution(ToHit):
    """The target number and other parameters of a legal shot."""

    weapon: Weapon
    direction: Direction
    partial_cover: bool
    shielded: tuple[Location, ...]  # hits on these locations do no damage
    rounds: int = 1
    cluster: tuple[Modifier, ...] = ()  # added to the cluster roll, before interception

    @property
    def heat(self) -> int:
        return self.weapon.heat * self.rounds

    @property
    def jam_chance(self) -> float:
        return 1 - compute_roll_chance(get_max_jam_roll(self.rounds) + 1)

    def compute_hit_damage(self, *defences: Modifier) -> float:
        modifier = sum(value for _, value in (*self.cluster, *defences))
        return compute_average_damage(self.weapon, self.rounds, modifier)

    @property
    def expected_damage(self) -> float:
        """The mean damage, ignoring cover and anti-missile systems."""
        return self.chance * self.compute_hit_damage()


def compute_firing_solution(
    battlefield: Battlefield,
    attacker: Mech,
    weapon_index: int,
    target: Mech,
    *,
    secondary: bool = False,
    aim: Location | None = None,
    get_sight: SightFunction = compute_line_of_sight,
    ammo: str | None = None,
    rounds: int | None = None,
) -> FiringSolution:
    """Solve a shot at `target`, with `attacker`'s current twist, or raise `IllegalOrder`.

    None for `ammo` or `rounds` selects the default.
    """
    check_weapon_ready(attacker, weapon_index)
    weapon = attacker.design.weapons[weapon_index].weapon

    def solve_with_weapon(weapon: Weapon) -> FiringSolution:
        return _solve_shot(
            battlefield, attacker, weapon_index, weapon, target, secondary, aim, get_sight
        )

    if ammo is None and rounds is None and attacker.design.level is Level.INTRODUCTORY:
        return solve_with_weapon(weapon)
    shots_by_kind, errors, solutions = _count_shots_by_kind(attacker, weapon, ammo), [], []
    for kind in shots_by_kind:
        try:
            solutions.append(solve_with_weapon(get_loaded_weapon(weapon.name, kind)))
        except IllegalOrder as error:
            errors.append(error)
    if not solutions:
        raise next((error for error in errors if isinstance(error, OutOfArc)), errors[0])
    best = max(
        solutions,
        key=lambda solution: _score_ammo(solution, shots_by_kind[solution.weapon.ammo.name]),
    )
    return _apply_fire_rate(best, rounds, shots_by_kind[best.weapon.ammo.name], aim)


def _count_shots_by_kind(
    attacker: Mech, weapon: Weapon, requested_kind: str | None
) -> dict[str, int]:
    """Return `attacker`'s remaining shots for `weapon`, by ammo kind.

    If `requested_kind` is given, return only that kind, or raise `IllegalOrder` if it has none.
    """
    shots_by_kind = Counter[str]() if weapon.shots_per_ton else Counter({"": 1})
    for index in attacker.list_loaded_bins(weapon.name):
        shots_by_kind[attacker.design.ammo[index].kind] += attacker.ammo[index]
    if requested_kind is not None and requested_kind not in shots_by_kind:
        raise IllegalOrder(f"it has no {requested_kind or 'standard'} ammo")
    return (
        shots_by_kind if requested_kind is None else {requested_kind: shots_by_kind[requested_kind]}
    )


def _score_ammo(solution: FiringSolution, shots_left: int) -> tuple[float, ...]:
    """Return the sort key of `solution`'s ammo kind. The highest is the default."""
    weapon = solution.weapon
    if weapon.ammo.scatters:
        is_preferred = solution.target_number - weapon.ammo.to_hit > MAX_SLUG_TARGET_NUMBER
        return (inf if is_preferred else -inf,)
    is_guided = any(value > 0 for _, value in solution.cluster)
    return solution.chance * weapon.damage, is_guided, not weapon.ammo.guidance, shots_left


def _apply_fire_rate(
    solution: FiringSolution, rounds: int | None, shots_left: int, aim: Location | None
) -> FiringSolution:
    family = solution.weapon.family
    if rounds is None:
        rounds = 1 if aim else min(shots_left, family.get_default_rounds(solution.target_number))
    elif not 1 <= rounds <= family.max_rounds:
        rate_text = f"1 to {family.max_rounds} rounds" if family.rates else "one round"
        raise IllegalOrder(f"it fires {rate_text}")
    elif rounds > shots_left:
        raise IllegalOrder(f"it has ammo for only {shots_left} of those {rounds} rounds")
    elif rounds > 1 and aim:
        raise IllegalOrder("only a single round can be aimed")
    return solution if rounds == 1 else replace(solution, rounds=rounds)


def _solve_shot(
    battlefield: Battlefield,
    attacker: Mech,
    weapon_index: int,
    weapon: Weapon,
    target: Mech,
    secondary: bool,
    aim: Location | None,
    get_sight: SightFunction,
) -> FiringSolution:
    mount, distance = attacker.design.weapons[weapon_index], attacker.hex.get_range_to(target.hex)
    underwater = battlefield.is_submerged(attacker) or (
        battlefield.is_wading(attacker) and mount.location in LEGS
    )
    bracket = _get_range_bracket(weapon, distance, underwater)
    sight = _require_line_of_sight(battlefield, attacker, mount, target, underwater, get_sight)
    shielded: tuple[Location, ...] = LEGS if sight.partial_cover else ()
    if underwater and battlefield.is_wading(target):
        shielded = _ABOVE_WATER
    has_computer = _has_computer(attacker, weapon)
    if aim:
        _check_aim(weapon, target, aim, shielded, has_computer)
    _check_arc(attacker, mount, target)
    modifiers = [
        *list_common_modifiers(attacker, target),
        _BRACKETS[bracket],
        ("minimum range", max(0, weapon.minimum - distance + 1) if weapon.minimum else 0),
        get_target_woods_modifier(battlefield, target),
        ("woods between", sight.light_woods + 2 * sight.heavy_woods),
        ("partial cover", int(sight.partial_cover)),
        *_list_attacker_modifiers(attacker, mount),
        ("cluster ammo" if weapon.ammo.scatters else "weapon", weapon.to_hit),
    ]
    if has_computer:
        is_aiming = aim and not target.immobile
        modifiers.append(("aimed by computer", 3) if is_aiming else ("targeting computer", -1))
    if is_stealthy(target):
        if secondary:
            raise IllegalOrder("a 'Mech in stealth armor can only be the primary target")
        modifiers.append(("stealth armor", bracket))
    if secondary:
        modifiers.append(("secondary target", 1 if is_in_forward_arc(attacker, target) else 2))
    if aim is Location.HD:
        modifiers = [
            *(modifier for modifier in modifiers if modifier[0] != IMMOBILE_LABEL),
            ("aimed at the head", 3),
        ]
    if weapon.damage_by_range and not underwater:
        weapon = replace(weapon, damage=weapon.damage_by_range[bracket])
    cluster = (
        list_guidance_modifiers(battlefield, attacker, weapon_index, weapon, target)
        if weapon.missiles
        else []
    )
    if by_range := weapon.family.cluster_by_range[bracket]:
        cluster.append((_BRACKETS[bracket][0], by_range))
    all_modifiers = collect_modifiers(("gunnery", attacker.gunnery), *modifiers)
    return FiringSolution(
        all_modifiers, weapon, sight.direction, sight.partial_cover, shielded, 1, (*cluster,)
    )


def _has_computer(attacker: Mech, weapon: Weapon) -> bool:
    is_eligible = weapon.family.direct_fire and not weapon.ammo.scatters
    return is_eligible and bool(attacker.count_working_items(Trait.COMPUTER))


def is_in_forward_arc(attacker: Mech, target: Mech) -> bool:
    return get_arc(attacker.hex, attacker.torso_facing, target.hex) is Arc.FORWARD


def check_weapon_ready(attacker: Mech, weapon_index: int) -> None:
    """Raise `IllegalOrder` if the weapon at `weapon_index` cannot fire at any target."""
    mount = attacker.design.weapons[weapon_index]
    if Ban.FIRING in attacker.modifiers.bans:
        raise IllegalOrder("the scenario bars it from firing for now")
    if not attacker.is_weapon_working(weapon_index):
        raise IllegalOrder("it is destroyed")
    if mount.weapon.family.intercepts:
        raise IllegalOrder("it only shoots at missiles, and does that by itself")
    if weapon_index in attacker.gear.jammed:
        raise IllegalOrder("it is jammed")
    if weapon_index in attacker.gear.spent:
        raise IllegalOrder("it has fired its one salvo")
    if mount.weapon.shots_per_ton and not attacker.list_loaded_bins(mount.name):
        raise IllegalOrder("it is out of ammo")
    if attacker.count_hits(Part.SENSORS) >= 2:
        raise IllegalOrder("the sensors are destroyed")
    if attacker.prone and not all(map(attacker.has_location, ARMS)):
        raise IllegalOrder("a prone 'Mech needs both arms to fire")
    if attacker.prone and mount.location in LEGS:
        raise IllegalOrder("a prone 'Mech cannot fire leg weapons")


def _get_range_bracket(weapon: Weapon, distance: int, underwater: bool) -> int:
    """Return 0 for short range, 1 for medium and 2 for long, or raise `IllegalOrder`."""
    ranges = weapon.underwater_ranges if underwater else weapon.ranges
    if not ranges:
        raise IllegalOrder("only lasers and PPCs fire under water")
    if distance > ranges[-1]:
        suffix = " under water" if underwater else ""
        raise IllegalOrder(f"range {distance} is beyond its maximum of {ranges[-1]}{suffix}")
    return sum(distance > limit for limit in ranges)


def _require_line_of_sight(
    battlefield: Battlefield,
    attacker: Mech,
    mount: Mount,
    target: Mech,
    underwater: bool,
    get_sight: SightFunction,
) -> LineOfSight:
    if battlefield.is_submerged(target) and not underwater:
        raise IllegalOrder(f"{Obstacle.SURFACE} blocks the line of sight")
    sight = get_sight(battlefield, attacker, target, underwater)
    if sight.obstacle:
        suffix = f" at {battlefield.board.format_hex(sight.blocked_at)}" if sight.blocked_at else ""
        raise IllegalOrder(f"the line of sight is blocked by {sight.obstacle}{suffix}")
    if sight.attacker_cover and mount.location in LEGS:
        raise IllegalOrder("its leg is behind cover")
    return sight


def _get_arcs(mech: Mech, mount: Mount, target_hex: Hex) -> tuple[Arc, tuple[Arc, ...]]:
    """Return the arc that contains `target_hex`, and the arcs that `mount` covers."""
    facing = mech.facing if mount.location in LEGS else mech.torso_facing
    faces_back = mount.rear or (mech.activity.flipped and mount.location in ARMS)
    return get_arc(mech.hex, facing, target_hex), (Arc.REAR,) if faces_back else get_limb_arcs(
        mount.location
    )


def is_in_weapon_arc(mech: Mech, mount: Mount, target_hex: Hex) -> bool:
    arc, covered = _get_arcs(mech, mount, target_hex)
    return arc in covered


def _check_arc(attacker: Mech, mount: Mount, target: Mech) -> None:
    arc, covered = _get_arcs(attacker, mount, target.hex)
    if arc not in covered:
        raise OutOfArc(
            f"the target is in the {arc} arc, and it covers only {' and '.join(covered)}"
        )


def get_limb_arcs(location: Location) -> tuple[Arc, ...]:
    """Return the arcs that `location` covers: forward, and for an arm its own side."""
    if location in ARMS:
        return Arc.FORWARD, Arc.LEFT if location is Location.LA else Arc.RIGHT
    return (Arc.FORWARD,)


def _list_attacker_modifiers(attacker: Mech, mount: Mount) -> list[Modifier]:
    arm = mount.location
    actuators = attacker.count_hits(Part.UPPER_ARM, arm) + attacker.count_hits(Part.LOWER_ARM, arm)
    return [
        ("firing prone", 2 * attacker.prone),
        ("heat", get_to_hit_penalty(attacker.heat)),
        ("sensor hit", 2 * attacker.count_hits(Part.SENSORS)),
        ("shoulder hit", 4) if attacker.count_hits(Part.SHOULDER, arm) else ("arm hit", actuators),
    ]


def _check_aim(
    weapon: Weapon, target: Mech, aim: Location, shielded: tuple[Location, ...], has_computer: bool
) -> None:
    if not target.immobile:
        if not (has_computer and weapon.family.computer_aims):
            raise IllegalOrder("only a shut-down or unconscious target can be aimed at")
        if aim is Location.HD:
            raise IllegalOrder("a targeting computer cannot aim at the head")
    if weapon.missiles or weapon.family.is_missile:
        raise IllegalOrder(
            f"{'missiles' if weapon.family.is_missile else 'a salvo'} cannot be aimed"
        )
    if aim in shielded:
        raise IllegalOrder(f"the target's {LOCATION_NAMES[aim]} is behind cover")
