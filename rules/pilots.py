"""Pilot damage, consciousness and recovery."""

from rules.battle import BattleContext
from rules.design import Part
from rules.events import ConsciousnessRolled, Injury, PilotHurt
from rules.mech import Fate

FATAL_HITS = 6
_CONSCIOUSNESS_TARGETS = {1: 3, 2: 5, 3: 7, 4: 10, 5: 11}


def apply_pilot_hits(battle: BattleContext, tag: str, injury: Injury, hits: int = 1) -> None:
    """Add `hits` to the pilot of `tag`, and queue the rolls for `roll_consciousness`."""
    mech = battle[tag]
    if mech.destroyed or not hits:
        return
    total = min(FATAL_HITS, mech.pilot_hits + hits)
    battle.update_mech(tag, pilot_hits=total)
    battle.emit_event(PilotHurt(tag, injury, total))
    if total == FATAL_HITS:
        battle.destroy_mech(tag, Fate.PILOT)
    else:
        battle.new_pilot_hits[tag] += range(mech.pilot_hits + 1, total + 1)


def kill_pilot(battle: BattleContext, tag: str) -> None:
    battle.update_mech(tag, pilot_hits=FATAL_HITS)


def roll_consciousness(battle: BattleContext) -> None:
    """Roll once for each new pilot hit, in order, until the pilot is unconscious."""
    for tag in list(battle.new_pilot_hits):
        for total in battle.new_pilot_hits.pop(tag):
            if battle[tag].unconscious or battle[tag].destroyed:
                break
            check = battle.roll_check(_CONSCIOUSNESS_TARGETS[total])
            battle.emit_event(ConsciousnessRolled(tag, check))
            if not check.passed:
                battle.update_mech(tag, unconscious=True)
                battle.update_activity(tag, knocked_out=True)


def resolve_end_phase(battle: BattleContext) -> None:
    """Apply flooded cockpit damage, then roll recovery for pilots unconscious since last turn."""
    for mech in battle.battlefield.survivors:
        if mech.count_hits(Part.LIFE_SUPPORT) and battle.battlefield.is_submerged(mech):
            apply_pilot_hits(battle, mech.tag, Injury.LIFE_SUPPORT)
    roll_consciousness(battle)
    for mech in battle.battlefield.survivors:
        if mech.unconscious and not mech.activity.knocked_out:
            check = battle.roll_check(_CONSCIOUSNESS_TARGETS[mech.pilot_hits])
            battle.emit_event(ConsciousnessRolled(mech.tag, check, waking=True))
            battle.update_mech(mech.tag, unconscious=not check.passed)
