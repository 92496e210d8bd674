"""Attack previews, formatted from the same plans that resolution uses."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from render.equipment import list_shot_notes
from render.previews.declarations import format_physical_attack, format_pose, format_volley
from render.reporting.mech_events import format_heat_effects
from render.text import (
    format_mech_name,
    format_modifiers,
    format_odds,
    format_percent,
    format_tally,
)
from rules.attacks.physical_plan import PhysicalAttack, PlannedBlow
from rules.attacks.weapon_plan import (
    PlannedShot,
    Shot,
    Volley,
    VolleyConflict,
    VolleyPlan,
    get_max_weapon_heat,
    plan_volley,
)
from rules.attacks.weapon_to_hit import compute_firing_solution
from rules.battlefield import Battlefield
from rules.design import Design
from rules.dice import compute_roll_chance
from rules.errors import IllegalOrder
from rules.heat import compute_heat_forecast
from rules.locations import LOCATION_NAMES, Direction, Location, get_armor_face
from rules.mech import Mech
from rules.piloting import get_piloting_target, get_recoil_modifier
from rules.sight import get_attack_direction
from scenarios.model.view import View
from scenarios.suggestions.attacks import is_ally, is_enemy, sum_expected_damage

WEAK_ARMOR_THRESHOLD = 5  # a medium laser penetrates anything less


def format_heat_line(battlefield: Battlefield, mech: Mech, added_heat: int) -> str:
    heat_forecast = compute_heat_forecast(battlefield, mech, added_heat)
    line = (
        f"🌡️ Heat {mech.heat} + {heat_forecast.gained} − {heat_forecast.shed} sinks → "
        f"**{heat_forecast.heat}**{format_heat_effects(heat_forecast.heat)}"
    )
    risks = {
        "shutdown": heat_forecast.shutdown_target,
        "ammo explosion": heat_forecast.explosion_target,
    }
    for risk, target in risks.items():
        if target:
            line += f" · ⚠️ {risk} {format_percent(1 - compute_roll_chance(target))}"
    allowed_heat = get_max_weapon_heat(mech)
    return line if allowed_heat is None else f"{line} · possessed: weapons may make {allowed_heat}"


def list_own_target_warnings(view: View, mech: Mech, target_tags: Iterable[str]) -> list[str]:
    """Return a warning for each of `target_tags` that the player owns or controls."""
    return [
        f"⚠️ That target is your own {target}."
        if is_ally(mech, target)
        else "⚠️ That target is the possessed 'Mech, which is yours."
        for tag in dict.fromkeys(target_tags)
        if not is_enemy(mech, target := view.battlefield[tag])
    ]


def format_volley_summary(view: View, volley: Volley, plan: VolleyPlan) -> list[str]:
    """Return lines with the declaration of `volley`, any warnings, and the resulting heat."""
    mech = view.battlefield[volley.mech]
    damage = f", for about {sum_expected_damage(plan):.1f} damage" if plan.shots else ""
    lines = [
        f"**{format_mech_name(view, mech)}** "
        f"{format_volley(view, plan.fill_defaults(volley))}{damage}."
    ]
    if any(not planned.solution.chance for planned in plan.shots):
        lines.append("⚠️ A shot that needs 13 or more always misses, and still costs heat and ammo.")
    if plan.recoils:
        recoil = get_piloting_target(mech) + get_recoil_modifier(mech)
        lines.append(f"🎲 Piloting roll for the recoil: {format_odds(recoil)}")
    lines += list_own_target_warnings(view, mech, (shot.target for shot in volley.shots))
    return [*lines, format_heat_line(view.battlefield, mech, plan.heat)]


@dataclass(frozen=True, slots=True)
class ShotPreview:
    """A shot as planned within a volley, or alone if it conflicts with that volley."""

    planned_shot: PlannedShot
    attacker: Mech
    conflict: str  # the reason that it cannot join the volley, or ""

    def __str__(self) -> str:
        return self.format_stats()

    def format_stats(self, required_pose: str = "") -> str:
        solution, damage = self.planned_shot.solution, self.planned_shot.expected_damage
        heat = solution.weapon.family.flamer_heat
        effect = f"{heat} heat" if self.planned_shot.shot.as_heat else f"about {damage:.1f} damage"
        notes = "".join(f"; {note}" for note in list_shot_notes(self.planned_shot))
        rear = " to its **rear**" if solution.direction is Direction.REAR else ""
        pose_text = f", if it {required_pose}" if required_pose else ""
        conflict_text = (
            f", but not with the shots now chosen ({self.conflict})" if self.conflict else ""
        )
        return (
            f"{format_odds(solution.target_number)}, "
            f"{effect}{rear}{notes}{pose_text}{conflict_text}"
        )


def preview_shot(battlefield: Battlefield, volley: Volley, shot: Shot) -> ShotPreview | str:
    """Return the preview of `shot` within `volley`, or the reason that it is illegal."""
    mech = battlefield[volley.mech]
    other_shots = tuple(other for other in volley.shots if other.weapon != shot.weapon)
    existing_shots = [
        other
        for other in volley.shots
        if (other.weapon, other.target) == (shot.weapon, shot.target)
    ]
    reason = conflict = ""
    for shots in [volley.shots] if existing_shots else [(*other_shots, shot), (shot,)]:
        try:
            plan = plan_volley(
                battlefield, replace(volley, shots=shots, find_club=None, unjam=None)
            )
        except IllegalOrder as error:
            reason = str(error)
            conflict = error.cause if isinstance(error, VolleyConflict) else reason.rstrip(".")
            continue
        planned = next(planned for planned in plan.shots if planned.shot.weapon == shot.weapon)
        return ShotPreview(planned, plan.attacker, conflict)
    try:
        compute_firing_solution(battlefield, mech, shot.weapon, battlefield[shot.target])
    except IllegalOrder as error:
        return str(error)
    return reason.rstrip(".")


def format_target_table(view: View, volley: Volley, target: Mech) -> str:
    """Return each weapon's target number against `target`, or why it cannot fire."""
    battlefield, mech = view.battlefield, view.battlefield[volley.mech]
    firing_indexes = {shot.weapon for shot in volley.shots if shot.target == target.tag}
    rows: dict[tuple[str, str], list[int]] = {}
    for index in sorted(
        set(range(len(mech.design.weapons))) - set(mech.design.anti_missile_systems)
    ):
        preview = preview_shot(battlefield, volley, Shot(index, target.tag))
        if isinstance(preview, str):
            key = "✖️", f"no shot, {preview}"
        else:
            activity = preview.attacker.activity
            required_pose = (
                "" if index in firing_indexes else format_pose(activity.twist, activity.flipped)
            )
            stats = preview.format_stats(required_pose)
            modifiers = format_modifiers(preview.planned_shot.solution.modifiers)
            key = "✅" if index in firing_indexes else "▫️", f"{stats}\n-# {modifiers}"
        rows.setdefault(key, []).append(index)
    table = f"**At {format_mech_name(view, target)}**, range {mech.hex.get_range_to(target.hex)}"
    if len(rows) == 1 and (only_key := next(iter(rows)))[0] == "✖️":
        return f"{table}: {only_key[1]}."
    table += "".join(f"\n{line}" for line in format_weak_locations(mech, target))
    for (icon, text), indexes in rows.items():
        text = text.replace(" damage", " damage each", 1) if len(indexes) > 1 else text
        table += f"\n{icon} {_format_weapon_list(mech.design, indexes)}: {text}"
    return table


def format_weak_locations(attacker: Mech, target: Mech) -> list[str]:
    """Return a line listing where `target` has little or no armor facing `attacker`."""
    is_rear = get_attack_direction(target, attacker.hex) is Direction.REAR
    ammo_locations = {
        ammo_bin.location
        for ammo_bin, shots in zip(target.design.ammo, target.ammo, strict=True)
        if shots and ammo_bin.loaded_weapon.ammo_explosion
    }
    weak_locations = []
    for location in filter(target.has_location, Location):
        face = get_armor_face(location, is_rear)
        armor, is_back = target.armor[face], face != get_armor_face(location)
        if armor < WEAK_ARMOR_THRESHOLD and (is_back or armor < target.design.armor[face]):
            remaining_text = (
                f"{armor} armor" if armor else f"**open**, {target.structure[location]} structure"
            )
            notes = remaining_text + ", ammo" * (location in ammo_locations)
            weak_locations.append((armor, f"{'rear ' * is_back}{location} ({notes})"))
    return [f"🎯 {', '.join(text for _, text in sorted(weak_locations))}"] if weak_locations else []


def _format_weapon_list(design: Design, indexes: list[int]) -> str:
    """Return the weapons of `design` at `indexes`, grouped by name unless that is ambiguous."""
    mounts = [design.weapons[index] for index in indexes]
    if len(mounts) == 1 or any(
        mounts.count(mount) < design.weapons.count(mount) for mount in mounts
    ):
        return ", ".join(map(design.format_weapon_label, indexes))
    locations = " ".join(dict.fromkeys(mount.location for mount in mounts))
    return f"{format_tally([mount.short_name for mount in mounts])} ({locations})"


def format_swing_line(swing: PlannedBlow) -> str:
    attack_name = swing.blow.capitalize() + (
        f", {LOCATION_NAMES[swing.limb]}" if swing.limb else ""
    )
    effect = "no damage, but it is driven back"
    if swing.damage:
        effect = f"{swing.damage} damage (about {swing.expected_damage:.1f}), {swing.table} table"
    recoil = f", {swing.recoil} to itself" if swing.recoil else ""
    return (
        f"{attack_name}: {format_odds(swing.target_number)}, {effect}{recoil}\n-# "
        f"{format_modifiers(swing.modifiers)}"
    )


def format_physical_summary(view: View, attack: PhysicalAttack, swings: list[PlannedBlow]) -> str:
    odds_text = " and ".join(format_odds(swing.target_number) for swing in swings)
    line = (
        f"**{format_mech_name(view, view.battlefield[attack.mech])}** "
        f"{format_physical_attack(view, attack)}"
    )
    warnings = list_own_target_warnings(
        view, view.battlefield[attack.mech], (swing.target for swing in swings)
    )
    return " ".join([f"{line}: {odds_text}." if swings else f"{line}.", *warnings])
