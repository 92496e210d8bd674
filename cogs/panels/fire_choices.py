"""Volley edits, shared by the fire panel and slash commands."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from cogs.arguments.parsing import parse_weapons
from render.text import format_count, format_mech_name
from rules.attacks.weapon_plan import (
    Shot,
    Volley,
    check_target,
    choose_primary_target,
    list_available_clubs,
    plan_volley,
)
from rules.battlefield import Battlefield
from rules.equipment.items import Trait
from rules.errors import IllegalOrder, UserError
from rules.formatting import format_list
from rules.locations import LOCATION_NAMES, Location
from rules.mech import Mech
from rules.notation import normalize_name
from rules.weapons import ALL_WEAPONS
from scenarios.model.view import View
from scenarios.phases.attacks import iter_legal_shots
from scenarios.suggestions.attacks import select_compatible_shots, suggest_volley_at


def assign_weapons(volley: Volley, target: str, weapon_indexes: Sequence[int]) -> Volley:
    """Return `volley` with exactly `weapon_indexes` firing at `target`.

    Other weapons' shots at other targets are unchanged.
    """
    retained_shots = [
        shot for shot in volley.shots if (shot.target == target) == (shot.weapon in weapon_indexes)
    ]
    added_shots = [
        Shot(weapon, target)
        for weapon in weapon_indexes
        if weapon not in (shot.weapon for shot in retained_shots)
    ]
    return replace(volley, shots=(*retained_shots, *added_shots), find_club=None, unjam=None)


def list_volley_adjustments(view: View, volley: Volley, target: str) -> dict[str, Volley]:
    """Return the legal variations of `volley` against `target`, by option label."""
    volleys_by_label = {}
    for name, changed in _iter_adjustments(
        view, volley, view.battlefield[volley.mech], view.battlefield[target]
    ):
        try:
            plan_volley(view.battlefield, changed)
        except UserError:
            continue
        if changed != volley:
            volleys_by_label[name] = changed
    return volleys_by_label


def _iter_adjustments(
    view: View, volley: Volley, mech: Mech, target: Mech
) -> Iterator[tuple[str, Volley]]:
    yield "Twist only if the shots need it", replace(volley, twist=None, flip=False)
    yield "Twist left", replace(volley, twist=-1, flip=False, find_club=None)
    yield "Twist right", replace(volley, twist=1, flip=False, find_club=None)
    yield "Flip the arms", replace(volley, twist=None, flip=True, find_club=None)
    for club in list_available_clubs(view.battlefield, mech):
        yield f"Pick up a {club} as a club, and make no attack", Volley(mech.tag, find_club=club)
    if choose_primary_target(view.battlefield, mech, volley.shots) != target.tag:
        reordered_shots = tuple(sorted(volley.shots, key=lambda shot: shot.target != target.tag))
        yield (
            f"Make {format_mech_name(view, target)} the primary target",
            replace(volley, shots=reordered_shots),
        )
    for as_heat in (True, False):
        name = f"Flamers give {'heat' if as_heat else 'damage'}"
        yield name, set_flamer_mode(mech, volley, target.tag, as_heat)
    yield "Unjam, and make no attack", Volley(mech.tag, unjam=True)
    if mech.gear.jammed and not volley.shots:
        yield "Leave it jammed", replace(volley, unjam=False)
    yield from _iter_ammo_adjustments(mech, volley, target.tag)
    can_aim = target.immobile or mech.count_working_items(Trait.COMPUTER)
    for aim in (None, *Location) if can_aim else ():
        name = f"Aim at its {LOCATION_NAMES[aim]}" if aim else "Do not aim"
        yield name, set_aim(mech, volley, target.tag, aim, target.immobile)


def _iter_ammo_adjustments(mech: Mech, volley: Volley, target: str) -> Iterator[tuple[str, Volley]]:
    """Yield a label and a variation of `volley` for each rate of fire and ammo type.

    Each variation applies to all weapons of one name that fire at `target`.
    """
    mounts = mech.design.weapons
    for name in dict.fromkeys(mounts[s.weapon].name for s in volley.shots if s.target == target):
        change, family = (
            partial(_set_shot_fields, mech, volley, target, name),
            ALL_WEAPONS[name].family,
        )
        for rounds in range(1, family.max_rounds + 1) if family.rates else ():
            yield f"{name}: {format_count(rounds, 'round')}", change(rounds=rounds)
        kinds = mech.list_ammo_kinds(name)
        for kind in kinds if len(kinds) > 1 else ():
            yield f"{name}: {kind or 'standard'} ammo", change(ammo=kind)


def _set_shot_fields(
    mech: Mech, volley: Volley, target: str, weapon_name: str, **changes: Any
) -> Volley:
    shots = [
        replace(shot, **changes)
        if shot.target == target and mech.design.weapons[shot.weapon].name == weapon_name
        else shot
        for shot in volley.shots
    ]
    return replace(volley, shots=tuple(shots))


def set_flamer_mode(mech: Mech, volley: Volley, target: str, as_heat: bool) -> Volley:
    shots = [
        replace(shot, as_heat=as_heat)
        if shot.target == target and mech.design.weapons[shot.weapon].weapon.is_flamer
        else shot
        for shot in volley.shots
    ]
    return replace(volley, shots=tuple(shots))


def set_aim(
    mech: Mech, volley: Volley, target: str, aim: Location | None, is_immobile: bool = True
) -> Volley:
    """Return `volley` with `aim` set on each shot at `target` that can be aimed."""

    def can_aim(shot: Shot) -> bool:
        weapon = mech.design.weapons[shot.weapon].weapon
        is_salvo = weapon.missiles or weapon.family.is_missile or (shot.rounds or 1) > 1
        return not is_salvo and (
            is_immobile or (weapon.family.direct_fire and weapon.family.computer_aims)
        )

    shots = [
        replace(shot, aim=aim) if shot.target == target and can_aim(shot) else shot
        for shot in volley.shots
    ]
    return replace(volley, shots=tuple(shots))


@dataclass(frozen=True, slots=True)
class VolleyArguments:
    weapons: str | None = None  # None selects the suggested weapons
    pose: str | None = None  # left, right, none or flip
    aim: Location | None = None
    flamer_heat: bool = False
    ammo_from: Location | None = None
    is_additive: bool = False  # keep the existing shots

    def to_volley(
        self, battlefield: Battlefield, current_volley: Volley, target: Mech | None
    ) -> Volley:
        mech = battlefield[current_volley.mech]
        volley = current_volley if self.is_additive else Volley(mech.tag)
        if self.pose:
            twist = {"left": -1, "right": 1, "none": 0}.get(self.pose)
            volley = replace(volley, twist=twist, flip=self.pose == "flip")
        if normalize_name(self.weapons or "") == "none" or (target is None and not self.weapons):
            return volley
        if target is None:
            raise IllegalOrder("Name a target for those weapons.")
        check_target(battlefield, mech, target)
        volley = assign_weapons(
            volley, target.tag, self._select_weapons(battlefield, volley, target)
        )
        volley = set_flamer_mode(mech, volley, target.tag, self.flamer_heat)
        volley = set_aim(
            mech,
            volley,
            target.tag,
            self.aim,
            target.immobile or not mech.count_working_items(Trait.COMPUTER),
        )
        if self.flamer_heat and not any(shot.as_heat for shot in volley.shots):
            raise IllegalOrder("Only a flamer can give heat, and none is in that volley.")
        if self.aim and not any(shot.aim for shot in volley.shots):
            raise IllegalOrder("Missiles cannot be aimed.")
        # `ammo_from` applies only to weapons that have a bin in that location.
        supplied_weapons = {
            ammo.weapon for ammo in mech.design.ammo if ammo.location is self.ammo_from
        }
        shots = [
            replace(shot, ammo_from=self.ammo_from)
            if mech.design.weapons[shot.weapon].name in supplied_weapons
            else shot
            for shot in volley.shots
        ]
        if self.ammo_from and not any(shot.ammo_from for shot in shots):
            raise IllegalOrder(f"{mech} has no ammo for those weapons in its {self.ammo_from}.")
        return replace(volley, shots=tuple(shots))

    def explain_omitted_weapons(
        self, battlefield: Battlefield, volley: Volley, target: Mech
    ) -> list[str]:
        """Return why each requested weapon that could fire alone is not in `volley`."""
        mech, labels_by_reason = battlefield[volley.mech], defaultdict(list)
        if normalize_name(self.weapons or "none") == "none":
            return []
        omitted_indexes = set(self._parse_weapon_indexes(mech)) - {
            shot.weapon for shot in volley.shots
        }
        for shot in iter_legal_shots(battlefield, mech, target):
            if shot.weapon in omitted_indexes:
                try:
                    plan_volley(battlefield, replace(volley, shots=(*volley.shots, shot)))
                except UserError as reason:
                    labels_by_reason[str(reason)].append(
                        mech.design.format_weapon_label(shot.weapon)
                    )
        return [
            f"Left out: {format_list(labels)}. {reason}"
            for reason, labels in labels_by_reason.items()
        ]

    def _parse_weapon_indexes(self, mech: Mech) -> Sequence[int]:
        if normalize_name(self.weapons or "") == "all":
            return range(len(mech.design.weapons))
        return parse_weapons(self.weapons or "", mech)

    def _select_weapons(self, battlefield: Battlefield, volley: Volley, target: Mech) -> list[int]:
        mech = battlefield[volley.mech]
        if not self.weapons:
            return self._suggest_weapons(battlefield, volley, target)
        is_all = normalize_name(self.weapons) == "all"
        named_indexes = self._parse_weapon_indexes(mech)
        if not re.search("[a-z]", self.weapons, re.IGNORECASE):
            return list(named_indexes)
        # A name selects the weapons of that name that bear. If none does, they are kept so that
        # validation reports the reason.
        bearing_shots = select_compatible_shots(
            battlefield, mech, [Shot(index, target.tag) for index in named_indexes]
        )
        bearing_names = {mech.design.weapons[shot.weapon].name for shot in bearing_shots}
        non_bearing_indexes = [
            index
            for index in named_indexes
            if not is_all and mech.design.weapons[index].name not in bearing_names
        ]
        return [
            *(shot.weapon for shot in bearing_shots),
            *non_bearing_indexes,
        ] or _select_max_range_weapon(mech)

    def _suggest_weapons(self, battlefield: Battlefield, volley: Volley, target: Mech) -> list[int]:
        mech, used_indexes = battlefield[volley.mech], {shot.weapon for shot in volley.shots}
        legal = list(iter_legal_shots(battlefield, mech, target))
        flamers = [shot for shot in legal if mech.design.weapons[shot.weapon].weapon.is_flamer]
        suggested = suggest_volley_at(battlefield, mech, target).shots or legal[:1]
        if self.flamer_heat and flamers:
            suggested = select_compatible_shots(battlefield, mech, flamers)
        unused_indexes = [shot.weapon for shot in suggested if shot.weapon not in used_indexes]
        if suggested and not unused_indexes:
            raise IllegalOrder("Name the `weapons` to turn on that target.")
        return unused_indexes or _select_max_range_weapon(mech)


def _select_max_range_weapon(mech: Mech) -> list[int]:
    mounts = mech.design.weapons
    if not mounts:
        raise IllegalOrder(f"{mech} has no weapons.")
    return [max(range(len(mounts)), key=lambda index: mounts[index].weapon.ranges[-1])]
