"""Physical attacks: legality, target numbers and damage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rules import revisions
from rules.attacks.to_hit import (
    Modifier,
    ToHit,
    collect_modifiers,
    get_target_woods_modifier,
    list_common_modifiers,
)
from rules.attacks.weapon_plan import can_hold_club, check_target
from rules.attacks.weapon_to_hit import get_limb_arcs
from rules.battlefield import Battlefield
from rules.design import Design, Part, SlotId
from rules.equipment.items import Trait
from rules.errors import IllegalOrder
from rules.locations import ARMS, LEGS, LOCATION_NAMES, Direction, HitTable, Location
from rules.mech import Ban, Blow, Mech
from rules.sight import Arc, get_arc, get_attack_direction

RAMS = (Blow.CHARGE, Blow.DFA)
_BASE_MODIFIERS = {Blow.KICK: -2, Blow.PUSH: -1, Blow.CLUB: -1, Blow.HATCHET: -1, Blow.SWORD: -2}
BLADES = (Blow.HATCHET, Blow.SWORD)
_VERBS = {Blow.HATCHET: "swing a hatchet at", Blow.SWORD: "swing a sword at", Blow.DFA: "jump on"}
_FULL, _PUNCH, _KICK = HitTable.FULL, HitTable.PUNCH, HitTable.KICK
# The allowed attacks and their hit tables, by (target's level difference, target is prone).
_HIT_TABLES_BY_POSITION: dict[tuple[int, bool], dict[Blow, HitTable]] = {
    (0, False): {
        Blow.PUNCH: _PUNCH,
        Blow.KICK: _KICK,
        **dict.fromkeys((Blow.CLUB, *BLADES, Blow.CHARGE, Blow.PUSH), _FULL),
    },
    (1, False): {**dict.fromkeys((Blow.PUNCH, Blow.CLUB, *BLADES), _KICK), Blow.CHARGE: _FULL},
    (-1, False): {
        **dict.fromkeys((Blow.KICK, Blow.CLUB, *BLADES), _PUNCH),
        Blow.CHARGE: _FULL,
    },
    (0, True): {Blow.KICK: _FULL},
    (1, True): dict.fromkeys((Blow.PUNCH, Blow.CLUB, *BLADES), _FULL),
}


@dataclass(frozen=True, slots=True)
class PhysicalAttack:
    """A 'Mech's declaration for the Physical Attack Phase. No `blow` means no attack."""

    mech: str
    blow: Blow | None = None
    target: str = ""
    limb: Location | None = None  # None: every arm that can punch, or the better leg
    table: HitTable | None = None  # a hatchet may choose the punch or the kick table


@dataclass(frozen=True)
class PlannedBlow(ToHit):
    """One roll of a physical attack. A punch with both arms is two."""

    attacker: str
    target: str
    blow: Blow
    limb: Location | None
    damage: int
    table: HitTable
    direction: Direction
    recoil: int = 0  # damage to the attacker on a hit

    @property
    def expected_damage(self) -> float:
        return self.chance * self.damage


def plan_physical(
    battlefield: Battlefield, order: PhysicalAttack, earlier_attacks: Sequence[PhysicalAttack] = ()
) -> list[PlannedBlow]:
    """Return the blows of `order`, validated against `earlier_attacks`, or raise `IllegalOrder`."""
    if order.blow is None:
        return []
    mech, target = battlefield[order.mech], battlefield[order.target]
    check_target(battlefield, mech, target)
    blows, errors = [], []
    for limb in [order.limb] if order.limb else _list_default_limbs(mech, order.blow):
        try:
            _check_can_attack(mech, target, order.blow)
            planned = plan_blow(battlefield, mech, target, order.blow, limb, order.table)
            if order.blow is Blow.PUSH:
                _check_push_allowed(battlefield, mech, target, earlier_attacks)
            blows.append(planned)
        except IllegalOrder as error:
            errors.append(str(error))
    if not blows:
        reasons = "; ".join(dict.fromkeys(errors))
        verb = _VERBS.get(order.blow, order.blow)
        raise IllegalOrder(f"{mech} cannot {verb} {target}: {reasons}.")
    return (
        blows
        if order.blow is Blow.PUNCH
        else [min(blows, key=lambda planned_blow: planned_blow.target_number)]
    )


def list_blade_slots(design: Design, blow: Blow) -> Sequence[SlotId]:
    if blow is Blow.HATCHET:
        return design.get_slots(Part.HATCHET)
    swords = design.list_items(Trait.SWORD)
    return [slot for sword in swords for slot in design.get_slots(Part.ITEM, sword)]


def _list_default_limbs(mech: Mech, blow: Blow) -> Sequence[Location | None]:
    if blow is Blow.KICK:
        return LEGS[::-1]  # the right leg wins a tie
    if blow in BLADES:
        blade_locations = {location for location, _ in list_blade_slots(mech.design, blow)}
        return [arm for arm in ARMS if arm in blade_locations] or [Location.RA]
    return ARMS if blow is Blow.PUNCH else [None]


def _check_can_attack(mech: Mech, target: Mech, blow: Blow) -> None:
    if Ban.PHYSICAL in mech.modifiers.bans:
        raise IllegalOrder("the scenario bars its physical attacks for now")
    if blow in RAMS:
        raise IllegalOrder("that is declared as a move")
    if mech.immobile or mech.destroyed:
        raise IllegalOrder("it is out of action")
    if mech.activity.ram:
        raise IllegalOrder(f"it is committed to a {mech.activity.ram.blow}")
    if mech.activity.found_club:
        raise IllegalOrder("it spent this turn finding a club")
    if mech.activity.unjamming:
        raise IllegalOrder("it spent this turn unjamming")
    if target.airborne:
        raise IllegalOrder("the target is in mid-air")


def _check_push_allowed(
    battlefield: Battlefield, mech: Mech, target: Mech, earlier_attacks: Sequence[PhysicalAttack]
) -> None:
    if mech.limits.no_edge and battlefield.board.is_edge(target.hex):
        raise IllegalOrder(f"{mech.limits.who_mid_sentence} may not advance into an edge hex")
    target_by_attacker = {
        other.tag: other.activity.ram.target
        for other in battlefield.survivors
        if other.activity.ram
    }
    target_by_attacker |= {
        physical.mech: physical.target
        for physical in earlier_attacks
        if physical.blow is Blow.PUSH and physical.mech != mech.tag
    }
    if target.tag in target_by_attacker.values():
        raise IllegalOrder("it is already the target of a push, charge or death from above")
    if target.activity.ram or target_by_attacker.get(target.tag, mech.tag) != mech.tag:
        raise IllegalOrder("the target is making a push or charge of its own")
    if mech.tag in target_by_attacker.values() and target_by_attacker.get(target.tag) != mech.tag:
        raise IllegalOrder("a 'Mech that is being pushed or rammed can only push back")


def plan_blow(
    battlefield: Battlefield,
    mech: Mech,
    target: Mech,
    blow: Blow,
    limb: Location | None = None,
    table: HitTable | None = None,
) -> PlannedBlow:
    """Plan `blow` by `mech` on `target` from their current hexes, or raise `IllegalOrder`."""
    if mech.prone:
        raise IllegalOrder("a prone 'Mech makes no physical attacks")
    if (distance := mech.hex.get_range_to(target.hex)) != 1:
        raise IllegalOrder(f"the target is {distance} hexes away, not adjacent")
    modifiers = [(blow.value, _BASE_MODIFIERS.get(blow, 0)), *list_common_modifiers(mech, target)]
    if blow in RAMS:
        modifiers.append(("piloting difference", mech.piloting - target.piloting))
    if blow is Blow.DFA:
        return _plan_death_from_above(battlefield, mech, target, modifiers)
    actuators, damage = _compute_limb_effects(mech, blow, limb)
    default_table = _get_hit_table(battlefield, mech, target, blow)
    _check_arc(mech, target, blow, limb)
    modifiers += [
        *actuators,
        get_target_woods_modifier(battlefield, target),
        ("target wading", battlefield.is_wading(target)),
    ]
    if table and table is not default_table:
        if blow not in BLADES or target.prone or default_table is not _FULL:
            raise IllegalOrder(
                "only a hatchet or sword, at a 'Mech standing level with it, picks a table"
            )
        modifiers.append((f"{table} table", 4))
    if battlefield.get_depth(mech) >= (1 if blow is Blow.KICK else 2):
        damage = (damage + 1) // 2
    all_modifiers = collect_modifiers(
        ("piloting", mech.piloting), *((name, int(amount)) for name, amount in modifiers)
    )
    recoil = target.design.weight_step if blow is Blow.CHARGE else 0
    direction = get_attack_direction(target, mech.hex)
    return PlannedBlow(
        all_modifiers,
        mech.tag,
        target.tag,
        blow,
        limb,
        damage,
        table or default_table,
        direction,
        recoil,
    )


def _plan_death_from_above(
    battlefield: Battlefield, mech: Mech, target: Mech, modifiers: list[Modifier]
) -> PlannedBlow:
    damage = -(-3 * mech.design.tons // 10)
    if battlefield.is_submerged(target):
        damage = (damage + 1) // 2
    table, direction = _PUNCH, get_attack_direction(target, mech.hex)
    if target.prone:
        table, direction = _FULL, Direction.REAR
    all_modifiers = collect_modifiers(("piloting", mech.piloting), *modifiers)
    recoil = mech.design.tons // 5
    return PlannedBlow(
        all_modifiers, mech.tag, target.tag, Blow.DFA, None, damage, table, direction, recoil
    )


def _get_hit_table(battlefield: Battlefield, mech: Mech, target: Mech, blow: Blow) -> HitTable:
    level_difference = battlefield.get_floor_level(target) - battlefield.get_floor_level(mech)
    tables = _HIT_TABLES_BY_POSITION.get((level_difference, target.prone), {})
    if blow in tables:
        return tables[blow]
    levels = (
        f"{abs(level_difference)} level{'s' if abs(level_difference) > 1 else ''} "
        f"{'higher' if level_difference > 0 else 'lower'}"
    )
    position_text = (
        f"{'lies' if target.prone else 'stands'} {levels if level_difference else 'on its level'}"
    )
    allowed_blows = " or ".join(other for other in tables if other not in (*RAMS, Blow.SWORD))
    reach_text = f"where only a {allowed_blows} reaches" if allowed_blows else "out of reach"
    raise IllegalOrder(f"the target {position_text}, {reach_text}")


def _check_arc(mech: Mech, target: Mech, blow: Blow, limb: Location | None) -> None:
    if blow in (Blow.PUSH, Blow.CHARGE):
        if mech.hex.get_neighbour(mech.facing) != target.hex:
            raise IllegalOrder("the target is not directly ahead")
        return
    arc = get_arc(mech.hex, mech.facing if blow is Blow.KICK else mech.torso_facing, target.hex)
    if arc not in (get_limb_arcs(limb) if limb and blow is not Blow.CLUB else (Arc.FORWARD,)):
        raise IllegalOrder(f"the target is in the {arc} arc")


def _compute_limb_effects(
    mech: Mech, blow: Blow, limb: Location | None
) -> tuple[list[Modifier], int]:
    """Return the actuator modifiers and the damage of `blow` with `limb`.

    Raise `IllegalOrder` if the limbs cannot make the attack.
    """
    tons, strength = mech.design.tons, 1 + mech.is_strengthened
    if blow is Blow.CHARGE:
        return [], -(-tons * mech.activity.hexes_moved // 10)
    if blow is Blow.KICK:
        _check_limbs(mech, [limb], LEGS)
        if mech.count_working_slots(Part.HIP) < 2:
            raise IllegalOrder("a kick needs both legs and both hips")
        major_count = _count_missing_actuators(mech, [limb], Part.UPPER_LEG, Part.LOWER_LEG)
        minor_count = _count_missing_actuators(mech, [limb], Part.FOOT)
        return [("leg actuators", 2 * major_count + minor_count)], max(
            1, strength * (tons // 5) >> major_count
        )
    arms = list(ARMS) if blow in (Blow.PUSH, Blow.CLUB) else [limb]
    _check_limbs(mech, arms, ARMS)
    if mech.activity.flipped:
        raise IllegalOrder("its arms are flipped")
    if blow is Blow.PUSH:
        return [("shoulders", 2 * _count_missing_actuators(mech, arms, Part.SHOULDER))], 0
    _check_grip(mech, blow, arms)
    major_count = _count_missing_actuators(mech, arms, Part.UPPER_ARM, Part.LOWER_ARM)
    if blow is not Blow.PUNCH:
        damage = mech.design.weight_step + 1 if blow is Blow.SWORD else tons // 5
        return [("arm actuators", 2 * major_count)], strength * damage
    has_wrist = any(arm and mech.design.has_part(Part.LOWER_ARM, arm) for arm in arms)
    hand_counts = has_wrist or revisions.get_active_revision().absent_hand_hinders_punch
    minor_count = _count_missing_actuators(mech, arms, Part.HAND) if hand_counts else 0
    return [("arm actuators", 2 * major_count + minor_count)], max(
        1, strength * mech.design.weight_step >> major_count
    )


def _count_missing_actuators(mech: Mech, limbs: Sequence[Location | None], *parts: Part) -> int:
    """Count the actuators among `parts` in `limbs` that are hit or not installed."""
    return sum(not mech.count_working_slots(part, limb) for limb in limbs if limb for part in parts)


def _check_limbs(
    mech: Mech, limbs: Sequence[Location | None], allowed_limbs: Sequence[Location]
) -> None:
    for limb in limbs:
        if limb is None or limb not in allowed_limbs:
            raise IllegalOrder(f"that takes {'a leg' if allowed_limbs == LEGS else 'an arm'}")
        if not mech.has_location(limb):
            raise IllegalOrder(f"its {LOCATION_NAMES[limb]} is gone")
        if limb in mech.activity.fired_from:
            raise IllegalOrder(f"its {LOCATION_NAMES[limb]} fired a weapon this turn")


def _check_grip(mech: Mech, blow: Blow, arms: Sequence[Location | None]) -> None:
    if _count_missing_actuators(mech, arms, Part.SHOULDER):
        raise IllegalOrder("its shoulder is hit")
    if blow is Blow.CLUB and not (mech.club and can_hold_club(mech)):
        raise IllegalOrder("it needs a club, and both hands working")
    if blow in BLADES:
        slots = [slot for slot in list_blade_slots(mech.design, blow) if slot[0] in arms]
        if not (slots and all(map(mech.is_slot_working, slots))) or _count_missing_actuators(
            mech, arms, Part.HAND
        ):
            raise IllegalOrder(f"it needs a {blow}, and that hand working")


def iter_physical_options(
    battlefield: Battlefield, mech: Mech, earlier_attacks: Sequence[PhysicalAttack] = ()
) -> Iterator[tuple[PhysicalAttack, list[PlannedBlow]]]:
    """Yield each legal declaration for `mech`, with the default limbs, and its blows."""
    for target in battlefield.list_targets(mech):
        if mech.hex.get_range_to(target.hex) == 1:
            for blow in (Blow.KICK, Blow.PUNCH, *BLADES, Blow.CLUB, Blow.PUSH):
                order = PhysicalAttack(mech.tag, blow, target.tag)
                try:
                    yield order, plan_physical(battlefield, order, earlier_attacks)
                except IllegalOrder:
                    continue
