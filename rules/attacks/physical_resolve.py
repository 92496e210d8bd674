"""Resolving the Physical Attack Phase, charges and death from above included."""

from collections.abc import Sequence

from rules.attacks.physical_plan import RAMS, PhysicalAttack, PlannedBlow, plan_blow, plan_physical
from rules.battle import BattleContext
from rules.battlefield import Battlefield
from rules.damage import apply_hits, split_damage
from rules.displacement import (
    choose_safest_facing,
    displace_mech,
    displace_or_destroy,
    is_blocked,
    list_unblocked_facings,
)
from rules.errors import IllegalOrder
from rules.events import BlowStruck, ClubBroke, Displaced, Hazard, RamCancelled
from rules.hexes import Facing, Hex
from rules.locations import Direction, HitTable
from rules.mech import Blow, Club, Fate, Mech, Ram
from rules.pending_rolls import resolve_pending_rolls
from rules.piloting import get_forced_fall_target, resolve_fall, resolve_landing

MISSED_DFA_LEVELS = 2
MISSED_DFA_FACING_DIE = 4


def resolve_physicals(
    battle: BattleContext, orders: Sequence[PhysicalAttack], first_side: int = 0
) -> None:
    """Resolve the legal `orders`, and the rams that were declared as moves.

    All target numbers are computed first. Attacks that displace 'Mechs come after the others, and
    within each kind `first_side` goes first.
    """
    initial_battlefield = battle.battlefield
    blows = [
        planned
        for index, order in enumerate(orders)
        for planned in plan_physical(initial_battlefield, order, orders[:index])
    ]
    blows.sort(
        key=lambda planned_blow: initial_battlefield[planned_blow.attacker].controller != first_side
    )
    for planned in blows:
        if planned.blow is not Blow.PUSH:
            _resolve_limb_attack(battle, planned)
    pushes = {planned.attacker: planned for planned in blows if planned.blow is Blow.PUSH}
    rammers = [mech.tag for mech in initial_battlefield.survivors if mech.activity.ram]
    for tag in sorted(
        [*pushes, *rammers], key=lambda tag: initial_battlefield[tag].controller != first_side
    ):
        if ram := initial_battlefield[tag].activity.ram:
            _resolve_ram(battle, tag, ram, plan_ram(initial_battlefield, initial_battlefield[tag]))
        elif tag in pushes:
            _resolve_push(battle, initial_battlefield, pushes.pop(tag), pushes)
    resolve_pending_rolls(battle)


def plan_ram(battlefield: Battlefield, mech: Mech) -> PlannedBlow | None:
    """Plan `mech`'s declared charge or death from above. Return None if it cannot connect."""
    ram = mech.activity.ram
    if ram is None:
        return None
    target = battlefield[ram.target]
    if target.destroyed or target.hex != ram.target_hex or mech.hex != ram.origin:
        return None
    if ram.blow is Blow.CHARGE and mech.immobile:
        return None
    try:
        return plan_blow(battlefield, mech, target, ram.blow)
    except IllegalOrder:
        return None


def _roll_blow(battle: BattleContext, planned: PlannedBlow, auto_fail: bool = False) -> bool:
    check = battle.roll_check(planned.target_number, auto_fail)
    battle.emit_event(
        BlowStruck(
            planned.attacker, planned.blow, planned.limb, planned.target, check, planned.modifiers
        )
    )
    if check.passed and planned.damage:
        groups = split_damage(planned.damage) if planned.blow in RAMS else [planned.damage]
        apply_hits(battle, planned.target, groups, planned.direction, planned.table)
    return check.passed


def _resolve_limb_attack(battle: BattleContext, planned: PlannedBlow) -> None:
    hit = _roll_blow(battle, planned)
    if planned.blow is Blow.KICK and hit:
        battle.hazards[planned.target].append(Hazard.KICKED)
    elif planned.blow is Blow.KICK:
        battle.hazards[planned.attacker].append(Hazard.MISSED_KICK)
    elif hit and planned.blow is Blow.CLUB and battle[planned.attacker].club is Club.TREE:
        battle.update_mech(planned.attacker, club=None)
        battle.emit_event(ClubBroke(planned.attacker))


def _resolve_push(
    battle: BattleContext,
    initial_battlefield: Battlefield,
    push: PlannedBlow,
    pending_pushes: dict[str, PlannedBlow],
) -> None:
    """Resolve `push`, together with its target's counter-push in `pending_pushes`."""
    pushes = [push, pending_pushes.pop(push.target)] if push.target in pending_pushes else [push]
    hits = [planned for planned in pushes if _roll_blow(battle, planned)]
    for planned in hits:
        battle.hazards[planned.target].append(Hazard.PUSHED)
    if len(hits) == 1:
        attacker, target = hits[0].attacker, hits[0].target
        _displace_and_follow(
            battle,
            attacker,
            initial_battlefield[attacker].hex,
            target,
            initial_battlefield[target].hex,
        )


def _displace_and_follow(
    battle: BattleContext, attacker: str, origin: Hex, target: str, target_hex: Hex
) -> None:
    """Displace `target` straight back and advance `attacker`, unless either has moved."""
    if battle[attacker].hex == origin and battle[target].hex == target_hex:
        direction = origin.get_facing_to(target_hex)
        if displace_mech(battle, target, direction):
            _advance_attacker(battle, attacker, direction)


def _advance_attacker(battle: BattleContext, tag: str, direction: Facing) -> None:
    if not battle.battlefield.get_occupant(battle[tag].hex.get_neighbour(direction)):
        displace_mech(battle, tag, direction, willingly=True)


def _resolve_ram(battle: BattleContext, tag: str, ram: Ram, planned: PlannedBlow | None) -> None:
    if ram.blow is Blow.DFA:
        _resolve_death_from_above(battle, tag, ram, planned)
    elif planned:
        _resolve_charge(battle, tag, ram, planned)
    else:
        _cancel_charge(battle, tag, ram)
    battle.update_activity(tag, ram=None)


def _resolve_charge(battle: BattleContext, tag: str, ram: Ram, planned: PlannedBlow) -> None:
    if _roll_blow(battle, planned):
        apply_hits(battle, tag, split_damage(planned.recoil), Direction.FRONT)
        battle.hazards[ram.target].append(Hazard.RAMMED)
        battle.hazards[tag].append(Hazard.CHARGED)
        _displace_and_follow(battle, tag, ram.origin, ram.target, ram.target_hex)
        return
    battlefield, ahead = battle.battlefield, ram.origin.get_facing_to(ram.target_hex)
    side_facings = [
        facing
        for facing in (ahead.rotate_by(-1), ahead.rotate_by(1))
        if ram.origin.get_neighbour(facing) in battlefield.board
        and not is_blocked(battlefield, ram.origin, facing)
    ]
    if side_facings and battle[tag].hex == ram.origin and not battle[tag].destroyed:
        ordered_facings = [facing for facing in side_facings if facing == ahead.rotate_by(ram.veer)]
        displace_mech(
            battle,
            tag,
            choose_safest_facing(battle, ram.origin, ahead, ordered_facings or side_facings),
            willingly=True,
        )


def _cancel_charge(battle: BattleContext, tag: str, ram: Ram) -> None:
    """Cancel `ram`. If its target was displaced, the charger advances into the vacated hex."""
    battle.emit_event(RamCancelled(tag, ram.blow, ram.target))
    mech, target = battle[tag], battle[ram.target]
    can_advance = mech.hex == ram.origin and not (mech.prone or mech.immobile)
    if can_advance and target.hex != ram.target_hex and not (target.destroyed or target.prone):
        _advance_attacker(battle, tag, ram.origin.get_facing_to(ram.target_hex))


def _resolve_death_from_above(
    battle: BattleContext, tag: str, ram: Ram, planned: PlannedBlow | None
) -> None:
    direction = ram.origin.get_facing_to(ram.target_hex)
    jumper = battle[tag]
    missed = ram.doomed or jumper.immobile
    if planned:
        missed = not _roll_blow(battle, planned, auto_fail=missed)
    else:
        battle.emit_event(RamCancelled(tag, ram.blow, ram.target))
    if planned and not missed:
        apply_hits(battle, tag, split_damage(planned.recoil), Direction.FRONT, HitTable.KICK)
        battle.hazards[ram.target].append(Hazard.RAMMED)
    occupant = battle.battlefield.get_occupant(ram.target_hex)
    if occupant and not missed:
        displace_or_destroy(battle, occupant.tag, direction)
    elif occupant and (open_facings := list_unblocked_facings(battle.battlefield, occupant.hex)):
        displace_mech(
            battle,
            occupant.tag,
            choose_safest_facing(battle, occupant.hex, direction, open_facings),
            willingly=True,
        )
    elif occupant:
        battle.destroy_mech(tag, Fate.CRUSHED)
    battle.update_activity(tag, ram=None)
    if battle[tag].destroyed:
        return
    battle.emit_event(Displaced(tag, ram.origin, ram.target_hex, willingly=True))
    battle.update_mech(tag, hex=ram.target_hex, trail=(*battle[tag].trail[:1], ram.target_hex))
    if missed:
        target = get_forced_fall_target(battle, tag)
        resolve_fall(battle, tag, target, MISSED_DFA_LEVELS, facing_die=MISSED_DFA_FACING_DIE)
    else:
        battle.hazards[tag].append(Hazard.DFA)
        resolve_landing(battle, jumper)
