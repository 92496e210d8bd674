"""The panel for physical attacks."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from cogs.interactions.messages import Option, Row, Select
from cogs.panels.attacks import AttackPanel
from cogs.panels.base import DISCARD, Draft, Page, format_own_target_question
from render.map_overlay import MapOverlay
from render.pictures import render_close_up
from render.previews.attacks import (
    format_physical_summary,
    format_swing_line,
    format_weak_locations,
)
from render.previews.declarations import format_physical_attack
from render.text import format_mech_name, format_odds
from rules.attacks.physical_plan import (
    BLADES,
    PhysicalAttack,
    PlannedBlow,
    iter_physical_options,
    list_blade_slots,
    plan_physical,
)
from rules.battlefield import Battlefield
from rules.errors import IllegalOrder
from rules.locations import ARMS, LEGS, HitTable
from rules.mech import Blow, Mech
from scenarios.model.orders import DeclarePhysical, Order
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.suggestions.attacks import suggest_physical


def list_legal_attacks(
    battlefield: Battlefield, mech: Mech, earlier_attacks: Sequence[PhysicalAttack]
) -> dict[PhysicalAttack, list[PlannedBlow]]:
    """Return the swings of each legal attack by `mech`, given `earlier_attacks`.

    Default attacks come first, followed by the other limb and hit table variants.
    """
    swings_by_attack = {
        PhysicalAttack(mech.tag): [],
        **dict(iter_physical_options(battlefield, mech, earlier_attacks)),
    }
    for attack in list(swings_by_attack):
        limbs = {Blow.PUNCH: ARMS, Blow.KICK: LEGS}.get(attack.blow or Blow.PUSH, ())
        tables = (HitTable.PUNCH, HitTable.KICK) if attack.blow in BLADES else ()
        variants = [replace(attack, limb=limb) for limb in limbs]
        for variant in variants + [replace(attack, table=table) for table in tables]:
            with suppress(IllegalOrder):
                if (
                    swings := plan_physical(battlefield, variant, earlier_attacks)
                ) not in swings_by_attack.values():
                    swings_by_attack[variant] = swings
    return swings_by_attack


def _explain_illegal_blows(battlefield: Battlefield, mech: Mech, target: str) -> list[str]:
    """Return a line with the reason for each blow that `mech` cannot make on `target`."""
    is_available = {blow: bool(list_blade_slots(mech.design, blow)) for blow in BLADES} | {
        Blow.CLUB: bool(mech.club)
    }
    reasons = []
    for blow in (Blow.KICK, Blow.PUNCH, Blow.PUSH, *filter(is_available.get, is_available)):
        try:
            plan_physical(battlefield, PhysicalAttack(mech.tag, blow, target))
        except IllegalOrder as error:
            reasons.append(f"-# No {blow}: {str(error).partition(': ')[2]}")
    return reasons


def list_damaged_targets(attacks: Iterable[PhysicalAttack]) -> list[str]:
    """Return the target tags of `attacks`, excluding pushes, which do no damage."""
    return [attack.target for attack in attacks if attack.blow not in (None, Blow.PUSH)]


def format_blow_line(view: View, attack: PhysicalAttack) -> str:
    return (
        f"**{format_mech_name(view, view.battlefield[attack.mech])}** "
        f"{format_physical_attack(view, attack)}."
    )


def create_attack_option(
    view: View, attack: PhysicalAttack, swings: list[PlannedBlow], value: str, is_selected: bool
) -> Option:
    stats = "; ".join(
        f"{format_odds(swing.target_number)}, {swing.damage} damage" for swing in swings
    )
    return Option(
        f"{attack.mech} {format_physical_attack(view, attack)}", value, stats, is_selected
    )


class PhysicalPanel(AttackPanel[PhysicalAttack]):
    name = decision_kind = DecisionKind.PHYSICAL
    self_describing_selects = ("attack",)

    def get_declarations(self, draft: Draft) -> tuple[PhysicalAttack, ...]:
        assert isinstance(draft.order, DeclarePhysical)
        return draft.order.attacks

    def create_order(
        self, view: View, draft: Draft, declarations: tuple[PhysicalAttack, ...]
    ) -> Order:
        return DeclarePhysical(declarations)

    def create_draft(self, view: View) -> Draft:
        mechs, sealed = (
            self.list_mechs(view),
            view.list_own_sealed(DecisionKind.PHYSICAL, DeclarePhysical),
        )
        sealed_attacks = {physical.mech: physical for order in sealed for physical in order.attacks}
        attacks = [
            sealed_attacks.get(mech.tag, PhysicalAttack(mech.tag))
            if sealed
            else suggest_physical(view.battlefield, mech, view.state.physicals)
            for mech in mechs
        ]
        return Draft(DeclarePhysical(tuple(attacks)), focus=mechs[0].tag)

    def format_differences(self, view: View, sealed: Draft, draft: Draft) -> list[str]:
        drafted = self.get_declarations(draft)
        return [
            format_blow_line(view, old)
            for old in self.get_declarations(sealed)
            if old not in drafted
        ]

    def get_confirmation_question(self, view: View, draft: Draft) -> str | None:
        return format_own_target_question(
            view, list_damaged_targets(self.list_declarations_to_submit(view, draft))
        )

    def _list_attack_options(
        self, view: View, draft: Draft
    ) -> dict[PhysicalAttack, list[PlannedBlow]]:
        others = [
            physical
            for physical in self.list_declarations_to_submit(view, draft)
            if physical.mech != draft.focus
        ]
        return list_legal_attacks(
            view.battlefield, view.battlefield[draft.focus], (*view.state.physicals, *others)
        )

    def edit_draft(self, view: View, draft: Draft, control: str, values: Sequence[str]) -> Draft:
        if control == DISCARD:
            return self.create_draft(view)
        if control == "mech":
            return replace(draft, focus=values[0])
        return self.set_declaration(
            view, draft, list(self._list_attack_options(view, draft))[int(values[0])]
        )

    def render_page(self, view: View, draft: Draft) -> Page:
        battlefield, attacks, mech = (
            view.battlefield,
            self.list_declarations_to_submit(view, draft),
            view.battlefield[draft.focus],
        )
        swings_by_attack = self._list_attack_options(view, draft)
        lines = [self.format_heading(view, draft)]
        lines += [
            format_physical_summary(view, physical, plan_physical(battlefield, physical))
            for physical in attacks
        ]
        lines += self.format_sealed_status(view, draft)
        for target in dict.fromkeys(attack.target for attack in swings_by_attack if attack.blow):
            lines.append(f"\n__{mech} at {format_mech_name(view, battlefield[target])}__")
            lines += format_weak_locations(mech, battlefield[target])
            swings = [
                swing
                for attack_swings in swings_by_attack.values()
                for swing in attack_swings
                if swing.target == target
            ]
            lines += dict.fromkeys(map(format_swing_line, swings))
            lines += _explain_illegal_blows(battlefield, mech, target)
        if any(attack.blow is Blow.KICK for attack in swings_by_attack):
            lines.append(
                "A kick means a piloting roll: for its target if it hits, or else for you."
            )
        options = [
            create_attack_option(
                view, attack, swings, str(index), attack == self.get_focused_declaration(draft)
            )
            for index, (attack, swings) in enumerate(swings_by_attack.items())
        ]
        rows: list[Row] = [
            self.create_mech_select(view, draft),
            Select("Attack", "attack", options),
            [self.create_confirm_button(view, draft), *self.list_discard_buttons(view, draft)],
        ]
        attack_lines = tuple(
            (battlefield[physical.mech].hex, battlefield[physical.target].hex)
            for physical in attacks
            if physical.blow
        )
        overlay = MapOverlay(
            focus=(mech.hex,),
            selected_tag=mech.tag,
            attack_lines=attack_lines,
            has_sparse_labels=True,
        )
        return Page(
            "Physical attacks", lines, rows, overview=partial(render_close_up, view, overlay)
        )


PHYSICAL_PANEL = PhysicalPanel()
