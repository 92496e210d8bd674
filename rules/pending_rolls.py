"""The rolls that are pending after damage: consciousness first, then piloting."""

from dataclasses import replace

from rules.battle import BattleContext
from rules.events import Hazard
from rules.piloting import (
    AUTOMATIC_FALLS,
    get_piloting_target,
    get_recoil_modifier,
    list_pending_hazards,
    resolve_fall,
    roll_piloting,
)
from rules.pilots import roll_consciousness


def resolve_pending_rolls(battle: BattleContext) -> None:
    """Make all pending consciousness and piloting rolls in `battle`.

    Call at the end of an attack phase, and after each damaging event in any other phase.
    """
    roll_consciousness(battle)
    for mech in battle.battlefield.survivors:
        hazards = list_pending_hazards(battle, mech.tag)
        if hazards and not mech.prone:
            _roll_hazards(battle, mech.tag, hazards)
    # Hazards added by the falls belong to 'Mechs that are now prone, which do not roll.
    battle.hazards.clear()
    battle.damage_taken.clear()
    roll_consciousness(battle)


def _roll_hazards(battle: BattleContext, tag: str, hazards: list[Hazard]) -> None:
    """Roll for each of `hazards`, with the modifiers of all of them, until one fails."""
    mech = battle[tag]
    base_target = get_piloting_target(mech, *hazards)
    for hazard in sorted(hazards, key=lambda hazard: hazard not in AUTOMATIC_FALLS):
        target = base_target + (get_recoil_modifier(mech) if hazard is Hazard.RECOIL else 0)
        if roll_piloting(battle, tag, hazard, target):
            continue
        if mech.airborne and mech.activity.ram:
            battle.update_activity(tag, ram=replace(mech.activity.ram, doomed=True))
        else:
            resolve_fall(battle, tag, target)
        return
