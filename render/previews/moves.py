"""Move previews, formatted from the same plan that resolution uses."""

from render.missions import format_exit_warning, list_move_warnings
from render.previews.attacks import format_swing_line, list_own_target_warnings
from render.previews.declarations import format_pose
from render.text import format_count, format_mech_name, format_odds, format_tally
from rules.attacks.physical_plan import iter_physical_options
from rules.attacks.physical_resolve import plan_ram
from rules.attacks.to_hit import (
    ATTACKER_MOVEMENT,
    get_target_movement_modifier,
    get_target_woods_modifier,
)
from rules.attacks.weapon_plan import Volley, plan_volley
from rules.battlefield import Battlefield
from rules.dice import compute_roll_chance
from rules.events import Hazard
from rules.locations import Direction
from rules.mech import Blow, Mech, Mode
from rules.moves.masc import can_use_masc, get_masc_target, set_masc
from rules.moves.plan import MovePlan
from rules.moves.points import get_available_mp
from rules.moves.steps import Step
from rules.notation import format_steps
from rules.piloting import get_piloting_target
from rules.sight import get_attack_direction
from scenarios.missions.modifiers import apply_modifiers
from scenarios.model.view import View
from scenarios.phases.attacks import iter_legal_shots
from scenarios.suggestions.attacks import is_ally, select_compatible_shots, sum_expected_damage

MAX_TARGET_COUNT, MAX_THREAT_COUNT = 5, 4
_DIRECTION_NAMES = {
    Direction.FRONT: "front",
    Direction.LEFT: "left side",
    Direction.RIGHT: "right side",
    Direction.REAR: "**rear**",
}


def format_mp_line(battlefield: Battlefield, mech: Mech) -> str:
    if mech.activity.mode is not Mode.STAND:
        remaining_mp = (
            get_available_mp(battlefield, mech, mech.activity.mode) - mech.activity.mp_spent
        )
        return f"{max(0, remaining_mp)} MP left of its {mech.activity.mode}"
    modes = (Mode.WALK, Mode.RUN, *([Mode.JUMP] if mech.design.jump else []))
    parts = [
        f"{mode} {get_available_mp(battlefield, set_masc(mech, False), mode)}" for mode in modes
    ]
    if can_use_masc(mech):
        masc_mp = get_available_mp(battlefield, set_masc(mech), Mode.RUN)
        parts.append(f"{masc_mp} with MASC on {get_masc_target(mech)}+")
    return ", ".join(parts)


def format_move(view: View, plan: MovePlan) -> str:
    end, move = plan.end, plan.move
    if plan.move.leaves_play:
        return "eject" if move.eject else "leave the map"
    if not (move.steps or move.landing or move.ram):
        return "stay where it is"
    if end.airborne and end.activity.ram:
        target = view.battlefield[end.activity.ram.target]
        return f"jump onto {target}, a death from above by way of {view.board.format_hex(end.hex)}"
    text = f"{plan.mode} to {view.board.format_hex(end.hex)}, facing {end.facing.name}"
    if move.steps and not {Step.FORWARD, Step.BACKWARD} & set(move.steps):
        action = "stand up" if Step.UP in move.steps else "stay in its hex"
        text = f"{action}, facing {end.facing.name}, as a {plan.mode}"
    text += ", with MASC" if plan.masc_target else ""
    if end.activity.ram:
        text += f", for a {end.activity.ram.blow} on {view.battlefield[end.activity.ram.target]}"
    return f"{text}, prone" if end.prone else text


def format_move_preview(view: View, plan: MovePlan) -> list[str]:
    end = plan.end
    lines = [f"**{format_mech_name(view, end)}** will **{format_move(view, plan)}**."]
    if plan.move.leaves_play:
        return [*lines, f"⚠️ {format_exit_warning(view, plan.move)}"]
    battlefield = apply_modifiers(view, view.battlefield.replace_mech(end))
    end = battlefield[end.tag]
    steps = f" · steps {format_steps(plan.move.steps)}" if plan.move.steps else ""
    available_mp = get_available_mp(
        view.battlefield, set_masc(view.battlefield[end.tag], end.activity.masc), plan.mode
    )
    cost = f"{end.activity.mp_spent} of {available_mp} MP · " if plan.mode is not Mode.STAND else ""
    woods = get_target_woods_modifier(battlefield, end)[1]
    cover = f", and +{woods} for woods" if woods else ""
    lines += [
        f"{cost}+{end.activity.heat} heat{steps}",
        f"Enemies need +{get_target_movement_modifier(end)[1]} to hit it "
        f"({format_count(end.activity.hexes_moved, 'hex')} moved){cover}; "
        f"its own attacks take +{ATTACKER_MOVEMENT[plan.mode]}.",
        *(f"🎲 Piloting roll for {hazard}: {format_odds(target)}" for hazard, target in plan.rolls),
    ]
    if plan.masc_target:
        lines.append(
            f"🎲 MASC roll, or a critical hit to each leg: {format_odds(plan.masc_target)}"
        )
    orders = {
        "Stealth armor, from next turn": plan.move.stealth,
        "Anti-missile system": plan.move.ams,
    }
    lines += [f"{equipment_name}: {order}." for equipment_name, order in orders.items() if order]
    lines += list_move_warnings(view, plan) if view.scenario.rules else []
    if plan.move.will_dodge:
        lines.append("If another 'Mech is shoved into its side, it will try to step away.")
    if ram := plan_ram(battlefield, end):
        warnings = list_own_target_warnings(view, end, [ram.target])
        return [
            *lines,
            format_swing_line(ram),
            _format_ram_risks(end, ram.blow, plan.move.veer),
            *warnings,
            *_format_threat_lines(view, battlefield, end),
        ]
    return [
        *lines,
        *_format_target_lines(view, battlefield, end),
        *_format_threat_lines(view, battlefield, end),
    ]


def _format_ram_risks(mech: Mech, blow: Blow, veer: int) -> str:
    hazard, miss = Hazard.CHARGED, f"veers {('left', 'aside', 'right')[veer + 1]}"
    if blow is Blow.DFA:
        hazard, miss = Hazard.DFA, "**falls** two levels"
    return (
        f"It cannot fire this turn. On a miss it {miss}. On a hit both 'Mechs make piloting rolls: "
        f"its own is {format_odds(get_piloting_target(mech, hazard))}, before any new damage."
    )


def _format_target_lines(view: View, battlefield: Battlefield, mech: Mech) -> list[str]:
    """Return lines listing the targets that `mech` could attack if no other 'Mech moved."""
    lines, mounts = [], mech.design.weapons
    blows = [option for option, _ in iter_physical_options(battlefield, mech)]
    targets = [target for target in battlefield.list_targets(mech) if not is_ally(mech, target)]
    for target in sorted(targets, key=lambda target: mech.hex.get_range_to(target.hex)):
        shots = select_compatible_shots(
            battlefield, mech, list(iter_legal_shots(battlefield, mech, target))
        )
        plan = plan_volley(battlefield, Volley(mech.tag, shots))
        target_numbers = [
            (mounts[planned.shot.weapon].short_name, max(2, planned.solution.target_number))
            for planned in plan.shots
        ]
        attack_texts = [format_tally([f"{name} {number}+" for name, number in target_numbers])]
        attack_texts += [
            option.blow.value for option in blows if option.blow and option.target == target.tag
        ]
        if any(attack_texts):
            note = "" if target.activity.moved else ", yet to move"
            required_pose = format_pose(
                plan.attacker.activity.twist, plan.attacker.activity.flipped
            )
            note += f", if it {required_pose}" if required_pose else ""
            side = get_attack_direction(target, mech.hex)
            note += "" if side is Direction.FRONT else f", on its {_DIRECTION_NAMES[side]}"
            range_text = f"range {mech.hex.get_range_to(target.hex)}{note}"
            lines.append(
                f"- {format_mech_name(view, target)} ({range_text}): "
                f"{', '.join(filter(None, attack_texts))}"
            )
        if len(lines) > MAX_TARGET_COUNT:
            lines[-1] = "- …and others further off."
            break
    return ["From there it could attack:", *lines] if lines else ["From there it has no shot."]


def _format_threat_lines(view: View, battlefield: Battlefield, mech: Mech) -> list[str]:
    """Return lines listing the enemies that could attack `mech` from their current hexes."""
    enemies = [enemy for enemy in battlefield.list_enemies(mech) if enemy.may_attack(mech)]
    enemies.sort(key=lambda enemy: enemy.hex.get_range_to(mech.hex))
    lines: list[str] = []
    for enemy in enemies:
        if len(lines) == MAX_THREAT_COUNT:
            lines.append("- …and maybe others further off.")
            break
        if attacks_text := _format_possible_attacks(battlefield, enemy, mech):
            note = "" if enemy.activity.moved else " (yet to move)"
            lines.append(f"- {format_mech_name(view, enemy)}{note}: {attacks_text}")
    return (
        ["It could be hit by:", *lines] if lines else ["No enemy could hit it from where they are."]
    )


def _format_possible_attacks(battlefield: Battlefield, attacker: Mech, target: Mech) -> str:
    shots = select_compatible_shots(
        battlefield, attacker, list(iter_legal_shots(battlefield, attacker, target))
    )
    parts, side = [], get_attack_direction(target, attacker.hex)
    if shots:
        plan = plan_volley(battlefield, Volley(attacker.tag, shots))
        best_target_number = min(planned.solution.target_number for planned in plan.shots)
        if compute_roll_chance(best_target_number):
            parts.append(
                f"{format_odds(best_target_number)} at best, about "
                f"{sum_expected_damage(plan):.0f} damage"
            )
            side = plan.shots[0].solution.direction
    if attacker.hex.get_range_to(target.hex) == 1:
        blows = (
            option
            for option, _ in iter_physical_options(battlefield, attacker)
            if option.target == target.tag
        )
        parts += dict.fromkeys(option.blow.value for option in blows if option.blow)
    return f"{', '.join(parts)}, to its {_DIRECTION_NAMES[side]}" if parts else ""
