"""Aggregate a phase's events into the outcome of each 'Mech's attacks on each target."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from render.equipment import format_fired_load, get_projectile_noun
from render.previews.declarations import BLOW_VERBS, find_fired_mount
from render.text import format_tally
from rules import events as ev
from rules.formatting import format_list
from rules.locations import LEGS, TORSOS, Direction
from rules.mech import Blow, Fate
from rules.weapons import get_loaded_weapon
from scenarios.model.view import View

_DISPLACEMENT_FATES = (Fate.LEFT_MAP, Fate.CRUSHED)


@dataclass
class AttackOutcome:
    """One to-hit roll and its effects."""

    event: ev.WeaponFired | ev.BlowStruck
    name: str
    was_target_destroyed: bool  # destroyed earlier in the same phase
    damage: int = 0
    heat: int = 0
    cover_damage: int = 0  # absorbed by the target's cover
    above_water_damage: int = 0  # fired under water, but rolled for a location above it
    recoil_damage: int = 0  # taken by the attacker
    missile_damage: int = 0  # potential damage of the missiles that struck
    destroys_target: bool = False
    damage_by_location: Counter[str] = field(default_factory=Counter)

    @property
    def is_hit(self) -> bool:
        return self.event.check.passed

    @property
    def unapplied_damage(self) -> int:
        """The damage of missiles that were unresolved when the target was destroyed."""
        return max(
            0, self.missile_damage - self.damage - self.cover_damage - self.above_water_damage
        )

    def add_event(self, event: ev.Event) -> None:
        target = self.event.target
        match event:
            case ev.HitLocated(mech=tag, points=points) if tag != target:
                self.recoil_damage += points
            case ev.HitLocated(wasted=False, location=location, points=points):
                self.damage += points
                is_rear = (
                    isinstance(self.event, ev.WeaponFired)
                    and self.event.direction is Direction.REAR
                )
                self.damage_by_location[
                    f"rear {location}" if is_rear and location in TORSOS else location
                ] += points
            case ev.HitLocated(location=location, points=points) if location in LEGS:
                self.cover_damage += points
            case ev.HitLocated(points=points):
                self.above_water_damage += points
            case ev.MissilesStruck(missiles=missiles) if isinstance(self.event, ev.WeaponFired):
                self.missile_damage = (
                    missiles * get_loaded_weapon(self.event.weapon, self.event.ammo).damage
                )
            case ev.Heated(heat=heat):
                self.heat += heat
            case ev.Destroyed(mech=tag, fate=fate) if tag == target:
                self.destroys_target = fate not in _DISPLACEMENT_FATES


def collect_attack_outcomes(view: View, events: Sequence[ev.Event]) -> list[AttackOutcome]:
    """Return the attacks in `events`, which cover one phase, in the order rolled."""
    attacks: list[AttackOutcome] = []
    destroyed_tags: set[str] = set()
    current_attack = None
    for event in events:
        if isinstance(event, ev.WeaponFired | ev.BlowStruck):
            attacks.append(
                current_attack := AttackOutcome(
                    event, _format_attack_name(view, event), event.target in destroyed_tags
                )
            )
        elif isinstance(event, ev.Fell | ev.FellOnto):
            current_attack = None  # subsequent damage is from the fall, not the attack
        elif current_attack:
            current_attack.add_event(event)
        if isinstance(event, ev.Destroyed):
            destroyed_tags.add(event.mech)
    return attacks


def _format_attack_name(view: View, event: ev.WeaponFired | ev.BlowStruck) -> str:
    if isinstance(event, ev.BlowStruck):
        return event.blow.value
    index = find_fired_mount(view, event)
    if index is None:
        return event.weapon
    return view.battlefield[event.mech].design.weapons[index].short_name + format_fired_load(event)


@dataclass
class _AttackGroup:
    """All attacks by one 'Mech on one target."""

    target_moved: bool
    attacks: list[AttackOutcome] = field(default_factory=list)

    @property
    def hits(self) -> list[AttackOutcome]:
        return [
            attack for attack in self.attacks if attack.is_hit and not attack.was_target_destroyed
        ]

    @property
    def late_hits(self) -> list[AttackOutcome]:
        return [attack for attack in self.attacks if attack.is_hit and attack.was_target_destroyed]

    def format_volley(self) -> str:
        clauses = []
        if self.hits:
            clauses.append(f"hits with {_format_attack_names(self.hits)}{self._format_damage()}")
        if self.late_hits:
            also = "also " if self.hits else ""
            destroyed_text = "but its target is already destroyed"
            clauses.append(
                f"{also}hits with {_format_attack_names(self.late_hits)}, {destroyed_text}"
            )
        if misses := [attack for attack in self.attacks if not attack.is_hit]:
            clauses.append(f"misses with {_format_attack_names(misses)}")
        return "; ".join(clauses)

    def format_blows(self, blow: Blow) -> str:
        hit_count = len(self.hits) + len(self.late_hits)
        if not hit_count:
            return "misses"
        text = "hits"
        if len(self.attacks) > 1:
            text += " twice" if hit_count > 1 else " once"
        if not self.hits:
            text += ", but its target is already destroyed"
        elif blow is not Blow.PUSH:
            text += self._format_damage() + (" with the first" if self.late_hits else "")
        elif not self.target_moved:
            text += ", but cannot drive it back"
        if recoil := sum(attack.recoil_damage for attack in self.attacks):
            location_text = " to its legs" if blow is Blow.DFA else ""
            text += f", and itself takes **{recoil} damage**{location_text}"
        return text

    def _format_damage(self) -> str:
        hits = self.hits
        totals = {
            "damage": sum(attack.damage for attack in hits),
            "heat": sum(attack.heat for attack in hits),
        }
        dealt_text = format_list(
            f"**{total} {effect_name}**" for effect_name, total in totals.items() if total
        )
        loss_texts = []
        if covered := sum(attack.cover_damage for attack in hits):
            loss_texts.append(f"cover stops {covered} {'more' if totals['damage'] else 'damage'}")
        if above_water_damage := sum(attack.above_water_damage for attack in hits):
            loss_texts.append(
                f"{above_water_damage} damage is lost, since it cannot reach parts above the water"
            )
        if not dealt_text:
            # Only a charge can hit for zero damage, since its damage scales with hexes moved.
            return (
                f", but {format_list(loss_texts)}"
                if loss_texts
                else " for no damage, having had no run-up"
            )
        text = (
            f" for {dealt_text} ({format_list(loss_texts)})" if loss_texts else f" for {dealt_text}"
        )
        if any(attack.destroys_target for attack in hits):
            text += ", destroying it"
        for attack in hits:
            if attack.unapplied_damage and isinstance(attack.event, ev.WeaponFired):
                return f"{text} before the last {get_projectile_noun(attack.event)}s land"
        return text


def _format_attack_names(attacks: Sequence[AttackOutcome]) -> str:
    return format_tally([attack.name for attack in attacks])


def format_attack_lines(view: View, events: Sequence[ev.Event]) -> list[str]:
    """Return one report line for each (attacker, target) pair in `events`."""
    displaced_tags = {
        event.mech for event in events if isinstance(event, ev.Displaced | ev.Destroyed)
    }
    groups: dict[tuple[str, str], _AttackGroup] = {}
    for attack in collect_attack_outcomes(view, events):
        tag, target = attack.event.mech, attack.event.target
        groups.setdefault((tag, target), _AttackGroup(target in displaced_tags)).attacks.append(
            attack
        )
    lines = []
    for (tag, target), group in groups.items():
        first_event, target_mech = group.attacks[0].event, view.battlefield[target]
        if isinstance(first_event, ev.BlowStruck):
            text = (
                f"{BLOW_VERBS[first_event.blow]} {target_mech} and "
                f"{group.format_blows(first_event.blow)}"
            )
        else:
            text = f"fires at {target_mech}: {group.format_volley()}"
        damage_by_location = sum(
            (attack.damage_by_location for attack in group.attacks), Counter[str]()
        ).most_common()
        locations_text = ", ".join(
            f"{location} {points}" for location, points in damage_by_location
        )
        lines.append(
            f"**{view.battlefield[tag]}** {text}.{f' ({locations_text})' if locations_text else ''}"
        )
    return lines
