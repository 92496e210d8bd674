"""Format a 'Mech's event as the predicate of a sentence that starts with its name."""

from render.equipment import (
    format_equipment_detail,
    format_fired_load,
    get_projectile_noun,
    summarize_equipment_event,
)
from render.missions import describe_rule_effect
from render.previews.declarations import BLOW_VERBS, format_fired_weapon, format_pose
from render.text import format_count, format_modifiers
from rules import events as ev
from rules.design import Part
from rules.events import Check, Hazard, HeatRisk, Injury, MechEvent
from rules.heat_scale import get_to_hit_penalty, get_walk_penalty
from rules.locations import LEGS
from rules.locations import LOCATION_NAMES as NAMES
from rules.mech import Fate, Mode
from rules.pilots import FATAL_HITS
from scenarios.model.events import FaultRevealed, MoveBlocked, Possessed, RuleEffectApplied
from scenarios.model.state import Phase
from scenarios.model.view import View

_MOVEMENT_VERBS = {Mode.WALK: "walks", Mode.RUN: "runs", Mode.JUMP: "jumps"}
_INJURY_CAUSES = {
    Injury.HEAD_HIT: "a blow to the head",
    Injury.EXPLOSION: "the explosion",
    Injury.FALL: "the fall",
    Injury.LIFE_SUPPORT: "failed life support",
}
_FATE_PHRASES = {
    Fate.EJECTED: "is abandoned: **the pilot ejects**",
    Fate.LEFT_MAP: "**leaves the map**",
    Fate.HEAD: "is **destroyed**",
    Fate.CENTER_TORSO: "is **destroyed**",
    Fate.ENGINE: "is **destroyed** (three engine hits)",
}
_UNIQUE_PARTS = (Part.LIFE_SUPPORT, Part.SENSORS, Part.COCKPIT, Part.ENGINE, Part.GYRO)


def summarize_mech_event(view: View, event: MechEvent, phase: Phase | None = None) -> str | None:
    """Return the report phrase for `event`, or None if only the full log shows it."""
    match event:
        case ev.Moved() | ev.DroppedProne() | ev.StoodUp() | ev.RamDeclared() | ev.Displaced():
            return _describe_movement_event(view, event)
        case ev.PilotingRolled(hazard=Hazard.STANDING, check=check):
            return None if check.passed else "fails to stand"
        case ev.PilotingRolled(hazard=hazard, check=check):
            return f"{'keeps' if check.passed else 'loses'} its footing ({describe_hazard(hazard)})"
        case ev.Fell(hex=hex, levels=levels, damage=damage):
            height = f" {format_count(levels, 'level')}" if levels else ""
            water = " in water" if view.board[hex].depth else ""
            return f"**falls**{height}{water} for {damage} damage"
        case ev.FellOnto(target=target, check=check):
            return f"{'lands on' if check.passed else 'just misses'} {view.battlefield[target]}"
        case ev.ClubFound(club=club):
            return f"picks up a {club} as a club"
        case ev.ClubBroke():
            return "breaks its club"
        case ev.RamCancelled(blow=blow, target=target):
            reason = "one of them has since fallen, been moved or been put out of action"
            return f"cannot finish its {blow} on {view.battlefield[target]} ({reason})"
        case ev.CriticalHit():
            return f"takes a critical hit to its {format_struck_part(view, event)}"
        case FaultRevealed(turn=turn, heat=heat):
            fault = f"**cooling fault** for turn {turn}"
            if heat:
                return f"suffers its {fault} (+{heat} heat)"
            return f"had a {fault}, but {explain_harmless_fault(phase)}"
        case MoveBlocked(ram=ram):
            return (
                f"cannot ram {view.battlefield[ram]}"
                if ram
                else "finds its plotted move **spoiled**"
            )
        case RuleEffectApplied():
            return describe_rule_effect(view, event)
        case Possessed(side=side):
            return f"is possessed by {view.scenario.sides[side].display_name}"
    return (
        _describe_damage_event(event)
        or _describe_heat_event(event)
        or summarize_equipment_event(view.battlefield[event.mech].design, event)
    )


def describe_hazard(hazard: Hazard) -> str:
    """Return the display text for `hazard`.

    Enum values are stored in events, and all except `SCENARIO` are suitable for display.
    """
    return "shaken by a special rule" if hazard is Hazard.SCENARIO else hazard


def explain_harmless_fault(phase: Phase | None) -> str:
    """Return why a cooling fault revealed in `phase` added no heat."""
    return f"{'the match ended' if phase is Phase.OVER else 'was destroyed'} before it came"


def format_struck_part(view: View, event: ev.CriticalHit) -> str:
    """Return the part that `event` struck, distinguished from others of the same kind."""
    design = view.battlefield[event.mech].design
    slots = design.slots[event.location]
    slot = slots[event.slot] if event.slot < len(slots) else None
    if slot and slot.part is Part.WEAPON and design.get_slot_name(slot) == event.name:
        return design.format_weapon_label(slot.item)
    return event.name if event.name in _UNIQUE_PARTS else f"{event.name} ({event.location})"


def _describe_movement_event(view: View, event: MechEvent) -> str:
    label = view.board.format_hex
    match event:
        case ev.Moved(mode=Mode.STAND):
            return "stays where it is"
        case ev.Moved(mode=mode, path=path, facing=facing) if len(path) > 1:
            return (
                f"{_MOVEMENT_VERBS[mode]} from {label(path[0])} to {label(path[-1])}, facing "
                f"{facing.name}"
            )
        case ev.Moved(facing=facing):
            return f"turns to face {facing.name}"
        case ev.StoodUp(facing=facing):
            return f"stands up facing {facing.name}"
        case ev.RamDeclared(blow=blow, target=target):
            return f"declares a **{blow}** on {view.battlefield[target]}"
        case ev.Displaced(hex=hex, willingly=willingly):
            return f"{'moves into' if willingly else 'is driven into'} {label(hex)}"
    return "drops prone"


def _describe_damage_event(event: MechEvent) -> str | None:
    match event:
        case ev.LocationLost(location=location):
            return f"**loses its {NAMES[location]}**"
        case ev.AmmoExploded(weapon=weapon, damage=damage, is_weapon=True):
            return f"has its {weapon} **explode** for {damage} damage"
        case ev.AmmoExploded(weapon=weapon, damage=damage):
            return f"has its {weapon} **ammo explode** for {damage} damage"
        case ev.PilotHurt(injury=injury, total=total):
            return f"has its pilot hurt by {_INJURY_CAUSES[injury]} (hit {total} of {FATAL_HITS})"
        case ev.ConsciousnessRolled(check=check, waking=True):
            return "has its pilot wake up" if check.passed else "still has its pilot out cold"
        case ev.ConsciousnessRolled(check=check) if not check.passed:
            return "has its **pilot knocked out**"
        case ev.Destroyed(fate=fate):
            return _FATE_PHRASES.get(fate, f"is **destroyed** ({fate})")
    return None


def format_heat_effects(heat: int) -> str:
    """Return the movement and to-hit penalties at `heat`, as a suffix.

    >>> format_heat_effects(9), format_heat_effects(3)
    (' (-1 MP, +1 to hit)', '')
    """
    effects = [f"-{get_walk_penalty(heat)} MP"] if get_walk_penalty(heat) else []
    effects += [f"+{get_to_hit_penalty(heat)} to hit"] if get_to_hit_penalty(heat) else []
    return f" ({', '.join(effects)})" if effects else ""


def _describe_heat_event(event: MechEvent) -> str | None:
    match event:
        case ev.HeatSettled(before=before, after=after) if format_heat_effects(max(before, after)):
            verb = "heats up to" if after > before else "cools to" if after < before else "stays at"
            return f"{verb} {after} heat{format_heat_effects(after)}"
        case ev.HeatRolled(risk=HeatRisk.RESTART, check=check):
            return None if check.passed else "stays shut down"
        case ev.HeatRolled(risk=risk, check=check) if check.passed:
            return f"avoids {'a' if risk is HeatRisk.SHUTDOWN else 'an'} {risk}"
        case ev.ShutDown():
            return "**shuts down**"
        case ev.Restarted():
            return "restarts"
    return None


def _format_roll(check: Check, success_text: str = "passed", failure_text: str = "failed") -> str:
    if check.roll is None and check.target <= 12:
        return f"no roll is allowed: **{failure_text}**"
    roll_text = "no roll can do it" if check.roll is None else f"rolled {check.roll}"
    return (
        f"needs {max(2, check.target)}, {roll_text}: "
        f"**{success_text if check.passed else failure_text}**"
    )


def format_event_detail(
    view: View,
    event: MechEvent,
    phase: Phase | None = None,
    last_shot: ev.WeaponFired | None = None,
) -> str:
    """Return the full-log phrase for `event`, including its rolls.

    `last_shot` is the most recent `WeaponFired` event before it.
    """
    match event:
        case ev.MissilesStruck(roll=roll, missiles=count, modifiers=()):
            noun = get_projectile_noun(last_shot) if last_shot else "missile"
            return f"is struck by {format_count(count, noun)} (rolled {roll})"
        case ev.WeaponFired(target=target, check=check):
            weapon = format_fired_weapon(view, event) + format_fired_load(event)
            firing = f"fires {weapon} at {view.battlefield[target]}'s {event.direction}"
            return (
                f"{firing}: {_format_roll(check, 'hit', 'miss')} "
                f"({format_modifiers(event.modifiers)})"
            )
        case ev.BlowStruck(blow=blow, limb=limb, target=target, check=check):
            swing = f"{BLOW_VERBS[blow]} {view.battlefield[target]}{f' ({limb})' if limb else ''}"
            return (
                f"{swing}: {_format_roll(check, 'hit', 'miss')} "
                f"({format_modifiers(event.modifiers)})"
            )
        case ev.PilotingRolled(hazard=hazard, check=check):
            return f"makes a piloting roll ({describe_hazard(hazard)}): {_format_roll(check)}"
        case ev.PilotBraced(check=check):
            return f"rolls to keep its pilot safe: {_format_roll(check)}"
        case ev.ConsciousnessRolled(check=check, waking=waking):
            return (
                f"rolls for its pilot to {'wake' if waking else 'stay awake'}: "
                f"{_format_roll(check)}"
            )
        case ev.HeatRolled(risk=risk, check=check):
            preposition = "to" if risk is HeatRisk.RESTART else "against"
            return f"rolls {preposition} {risk}: {_format_roll(check)}"
        case ev.FellOnto(target=target, check=check):
            return f"falls toward {view.battlefield[target]}: {_format_roll(check, 'hit', 'miss')}"
        case ev.Fell(roll=roll, facing=facing, direction=direction):
            die = f"facing die {roll}, " if roll else ""
            return (
                f"{summarize_mech_event(view, event)} ({die}on its {direction}, now facing "
                f"{facing.name})"
            )
        case ev.Moved(mp=mp) if mp:
            return f"{summarize_mech_event(view, event)} ({mp} MP)"
    equipment = format_equipment_detail(view.battlefield[event.mech].design, event)
    return (
        equipment
        or _describe_minor_event(event)
        or summarize_mech_event(view, event, phase)
        or type(event).__name__
    )


def _describe_minor_event(event: MechEvent) -> str | None:
    match event:
        case ev.Twisted(twist=twist, flipped=flipped):
            return format_pose(twist, flipped)
        case ev.AimRolled(location=location, roll=roll, struck=struck):
            aim = f"its aim at the {NAMES[location]} (rolled {roll})"
            return f"{'holds' if struck else 'loses'} {aim}"
        case ev.Heated(heat=heat):
            return f"gains {heat} heat"
        case ev.HitLocated(location=location, roll=roll, points=points, wasted=wasted):
            location_text = f"{NAMES[location]} ({f'rolled {roll}' if roll else 'aimed'})"
            if not wasted:
                return f"takes {points} to its {location_text}"
            reason = "behind cover" if location in LEGS else "above the water"
            return f"would take {points} to its {location_text}, but that is {reason}"
        case ev.Damaged(location=location, rear=rear, armor=armor, structure=structure):
            losses = [f"{armor} {'rear ' if rear else ''}armor"] if armor else []
            losses += [f"{structure} structure"] if structure else []
            return f"loses {' and '.join(losses)} ({location})"
        case ev.CriticalRolled(location=location, roll=roll, hits=hits):
            result = "blown off" if roll == 12 and not hits else format_count(hits, "hit")
            return f"checks for criticals in its {NAMES[location]}: rolled {roll}, {result}"
        case ev.HeatSettled(before=before, gained=gained, shed=shed, after=after):
            return f"had {before} heat, gains {gained} and can shed {shed}: now {after}"
    return None
