"""The panel for weapon attacks. It opens with a suggested volley for every 'Mech."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from cogs.interactions.messages import (
    MAX_DESCRIPTION_LENGTH,
    MAX_OPTION_COUNT,
    Button,
    Option,
    Row,
    Select,
)
from cogs.panels.attacks import AttackPanel
from cogs.panels.base import (
    DISCARD,
    Draft,
    Page,
    format_note_lines,
    format_own_target_question,
    list_selected_on_other_pages,
)
from cogs.panels.fire_choices import assign_weapons, list_volley_adjustments, set_aim
from cogs.panels.physical import (
    create_attack_option,
    format_blow_line,
    list_damaged_targets,
    list_legal_attacks,
)
from render.map_overlay import MapOverlay
from render.pictures import render_close_up
from render.previews.attacks import (
    format_physical_summary,
    format_target_table,
    format_volley_summary,
    preview_shot,
)
from render.previews.declarations import format_volley
from render.secrets import format_teammate_volleys
from render.text import format_mech_name, format_odds, truncate_lines
from rules.attacks.physical_plan import (
    PhysicalAttack,
    PlannedBlow,
    iter_physical_options,
    plan_physical,
)
from rules.attacks.weapon_plan import Shot, Volley, plan_volley
from rules.battlefield import Battlefield
from rules.formatting import format_list
from rules.mech import Mech
from scenarios.model.orders import DeclareFire, Order
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.phases.attacks import iter_legal_shots, preview_volleys
from scenarios.suggestions.attacks import (
    is_enemy,
    suggest_physicals,
    suggest_volley,
    suggest_volley_at,
)

MAX_TARGET_TABLE_COUNT = 3  # other targets are in the select
_BLOW_VALUE_PREFIX = "then "


def _list_lost_blow_warnings(view: View, after_fire: Battlefield, tag: str) -> list[str]:
    """Return a warning if 'Mech `tag` has fewer kinds of physical attack in `after_fire`."""
    blows_before, blows_after = (
        {
            option.blow.value
            for option, _ in iter_physical_options(battlefield, battlefield[tag])
            if option.blow
        }
        for battlefield in (view.battlefield, after_fire)
    )
    lost_text = format_list(sorted(blows_before - blows_after), "or")
    return [f"-# After this, {tag} cannot attack by {lost_text} this turn."] if lost_text else []


class FirePanel(AttackPanel[Volley]):
    name = decision_kind = DecisionKind.FIRE
    self_describing_selects = ("weapons",)

    def get_declarations(self, draft: Draft) -> tuple[Volley, ...]:
        assert isinstance(draft.order, DeclareFire)
        return draft.order.volleys

    def _get_planned_blows(self, draft: Draft) -> tuple[PhysicalAttack, ...] | None:
        assert isinstance(draft.order, DeclareFire)
        return draft.order.then

    def create_order(self, view: View, draft: Draft, declarations: tuple[Volley, ...]) -> Order:
        """Return the order for `declarations`, without planned blows that they make illegal."""
        planned_blows = self._get_planned_blows(draft)
        if planned_blows:
            submitted_volleys = [
                volley for volley in declarations if view.is_sealed or volley.mech == draft.focus
            ]
            after_fire = preview_volleys(view, submitted_volleys)
            planned_blows = tuple(
                physical
                for physical in planned_blows
                if physical in list_legal_attacks(after_fire, after_fire[physical.mech], ())
            )
        return DeclareFire(declarations, planned_blows)

    def set_declaration(self, view: View, draft: Draft, declaration: Volley) -> Draft:
        changed = super().set_declaration(view, draft, declaration)
        dropped_blows = [
            blow
            for blow in self._get_planned_blows(draft) or ()
            if blow not in (self._get_planned_blows(changed) or ())
        ]
        notes = [
            f"That volley rules out {blow.mech}'s {blow.blow}."
            for blow in dropped_blows
            if blow.blow
        ]
        return replace(changed, notes=(*changed.notes, *notes))

    def format_differences(self, view: View, sealed: Draft, draft: Draft) -> list[str]:
        lines = [
            f"**{format_mech_name(view, view.battlefield[volley.mech])}** "
            f"{format_volley(view, volley)}."
            for volley in self.get_declarations(sealed)
            if volley not in self.get_declarations(draft)
        ]
        planned_blows = self._get_planned_blows(sealed)
        if planned_blows == self._get_planned_blows(draft):
            return lines
        if planned_blows is None:
            return [*lines, "I ask you about physical attacks later."]
        blows = [f"Then {format_blow_line(view, blow)}" for blow in planned_blows if blow.blow]
        return [*lines, *(blows or ["Then no physical attacks."])]

    def get_confirmation_question(self, view: View, draft: Draft) -> str | None:
        target_tags = [
            shot.target
            for volley in self.list_declarations_to_submit(view, draft)
            for shot in volley.shots
        ]
        return format_own_target_question(
            view, [*target_tags, *list_damaged_targets(self._get_planned_blows(draft) or ())]
        )

    def create_draft(self, view: View) -> Draft:
        mechs, sealed = self.list_mechs(view), view.list_own_sealed(DecisionKind.FIRE, DeclareFire)
        sealed_volleys = {volley.mech: volley for order in sealed for volley in order.volleys}
        volleys = [
            sealed_volleys.get(mech.tag, Volley(mech.tag))
            if sealed
            else suggest_volley(view.battlefield, mech)
            for mech in mechs
        ]
        planned = view.plans.physicals if view.plans.physicals_turn == view.state.turn else None
        focus = next((volley.mech for volley in volleys if volley.shots), mechs[0].tag)
        draft = Draft(DeclareFire(tuple(volleys), planned), focus=focus)
        if planned is None and not sealed and view.config.has_sealed_movement:
            # Declare blows now, so that the turn does not wait for the player a third time.
            blows = self._suggest_blows(view, draft)
            draft = replace(draft, order=DeclareFire(tuple(volleys), blows))
        return self._drop_illegal_blows(view, draft)

    def _drop_illegal_blows(self, view: View, draft: Draft) -> Draft:
        """Return `draft` without planned blows that its volleys make illegal.

        In book order, a blow may have been planned before its 'Mech's volley.
        """
        return replace(draft, order=self.create_order(view, draft, self.get_declarations(draft)))

    def _list_targets(self, view: View, draft: Draft) -> list[Mech]:
        """Return the focused 'Mech's targets: `draft.target` first, then enemies before allies."""
        mech, shots = view.battlefield[draft.focus], self.get_focused_declaration(draft).shots

        def get_sort_key(target: Mech) -> tuple[bool, bool, bool, bool, int]:
            is_untargeted = all(shot.target != target.tag for shot in shots)
            return (
                target.tag != draft.target,
                is_untargeted,
                not is_enemy(mech, target),
                not any(iter_legal_shots(view.battlefield, mech, target)),
                mech.hex.get_range_to(target.hex),
            )

        return sorted(view.battlefield.list_targets(mech), key=get_sort_key)

    def _preview_battlefield(self, view: View, draft: Draft) -> Battlefield:
        return preview_volleys(view, self.list_declarations_to_submit(view, draft))

    def _list_blow_options(
        self, after_fire: Battlefield, draft: Draft
    ) -> dict[PhysicalAttack, list[PlannedBlow]]:
        others = [
            physical
            for physical in self._get_planned_blows(draft) or ()
            if physical.mech != draft.focus
        ]
        return list_legal_attacks(after_fire, after_fire[draft.focus], others)

    def edit_draft(self, view: View, draft: Draft, control: str, values: Sequence[str]) -> Draft:
        if control == DISCARD:
            return self.create_draft(view)
        if control == "mech":
            return self._drop_illegal_blows(view, replace(draft, focus=values[0], target=""))
        if control == "target":
            return replace(draft, target=values[0])
        if control == "physical":
            planned_blows = (
                None
                if self._get_planned_blows(draft) is not None
                else self._suggest_blows(view, draft)
            )
            return replace(draft, order=DeclareFire(self.get_declarations(draft), planned_blows))
        if control == "adjust" and values[0].startswith(_BLOW_VALUE_PREFIX):
            blows = self._list_blow_options(self._preview_battlefield(view, draft), draft)
            blow = list(blows)[int(values[0].removeprefix(_BLOW_VALUE_PREFIX))]
            others = (
                physical
                for physical in self._get_planned_blows(draft) or ()
                if physical.mech != draft.focus
            )
            return replace(draft, order=DeclareFire(self.get_declarations(draft), (*others, blow)))
        target = next((mech.tag for mech in self._list_targets(view, draft)), draft.focus)
        if (
            control == "weapons"
            and len(view.battlefield[draft.focus].design.weapons) > MAX_OPTION_COUNT
        ):
            select = self._create_weapon_select(
                view, self.get_focused_declaration(draft), view.battlefield[target]
            )
            values = [*values, *list_selected_on_other_pages(select, draft)]
        volley = self._edit_volley(
            view, self.get_focused_declaration(draft), target, control, values
        )
        return replace(self.set_declaration(view, draft, volley), target=target)

    def _edit_volley(
        self, view: View, volley: Volley, target: str, control: str, values: Sequence[str]
    ) -> Volley:
        if control == "weapons":
            aim = next(
                (shot.aim for shot in volley.shots if shot.target == target and shot.aim), None
            )
            volley = assign_weapons(volley, target, sorted(map(int, values)))
            return set_aim(
                view.battlefield[volley.mech],
                volley,
                target,
                aim,
                view.battlefield[target].immobile,
            )
        if control == "adjust":
            return list_volley_adjustments(view, volley, target)[values[0]]
        if control == "suggest":
            return suggest_volley_at(
                view.battlefield, view.battlefield[volley.mech], view.battlefield[target]
            )
        return Volley(volley.mech)

    def _suggest_blows(self, view: View, draft: Draft) -> tuple[PhysicalAttack, ...]:
        after_fire = preview_volleys(view, self.get_declarations(draft))
        own_mechs = [mech for mech in after_fire.survivors if view.can_command(mech)]
        return tuple(blow for blow in suggest_physicals(after_fire, own_mechs) if blow.blow)

    def render_page(self, view: View, draft: Draft) -> Page:
        battlefield, volleys, mech = (
            view.battlefield,
            self.list_declarations_to_submit(view, draft),
            view.battlefield[draft.focus],
        )
        volley, targets = self.get_focused_declaration(draft), self._list_targets(view, draft)
        after_fire = self._preview_battlefield(view, draft)
        summary = [
            "\n".join(format_volley_summary(view, other, plan_volley(battlefield, other)))
            for other in sorted(volleys, key=lambda other: other is not volley)
        ]
        # The order summary comes last, next to Confirm, and the tables are truncated to fit it.
        footer_lines = [
            f"\n{self.format_heading(view, draft)}",
            truncate_lines(
                summary,
                MAX_DESCRIPTION_LENGTH // 3,
                "…and {} more: pick a 'Mech to see its volley.",
            ),
            truncate_lines(
                self._format_blow_lines(view, draft, after_fire), MAX_DESCRIPTION_LENGTH // 6
            ),
            truncate_lines(format_note_lines(draft), MAX_DESCRIPTION_LENGTH // 6),
            *self.format_sealed_status(view, draft),
        ]
        listed_targets = targets[:MAX_TARGET_TABLE_COUNT] if mech.design.weapons else []
        tables = [f"__Shots for {format_mech_name(view, mech)}__"] if listed_targets else []
        tables += [format_target_table(view, volley, target) for target in listed_targets]
        if len(targets) > len(listed_targets) > 0:
            tables.append("-# Pick another target below to see its shots.")
        footer_lines.insert(
            -1, truncate_lines(format_teammate_volleys(view), MAX_DESCRIPTION_LENGTH // 8)
        )
        max_tables_length = MAX_DESCRIPTION_LENGTH - len("\n".join(footer_lines)) - 1
        lines = list(filter(None, [truncate_lines(tables, max_tables_length), *footer_lines]))
        attack_lines = {
            (battlefield[volley.mech].hex, battlefield[shot.target].hex)
            for volley in volleys
            for shot in volley.shots
        }
        focus = (mech.hex, *(mech.hex for mech in targets[:1]))
        overlay = MapOverlay(
            focus=focus,
            selected_tag=mech.tag,
            attack_lines=tuple(sorted(attack_lines)),
            has_sparse_labels=True,
        )
        rows = [
            self.create_mech_select(view, draft),
            *self._build_selects(view, draft, targets, after_fire),
        ]
        rows.append(self._build_buttons(view, draft, targets, after_fire))
        return Page("Weapon attacks", lines, rows, overview=partial(render_close_up, view, overlay))

    def _format_blow_lines(self, view: View, draft: Draft, after_fire: Battlefield) -> list[str]:
        planned_blows = self._get_planned_blows(draft)
        if planned_blows is None:
            return _list_lost_blow_warnings(view, after_fire, draft.focus)
        blows = [
            format_physical_summary(view, physical, plan_physical(after_fire, physical))
            for physical in planned_blows
            if physical.blow
        ]
        return [f"Then {blow}" for blow in blows] or ["Then no physical attacks."]

    def _build_selects(
        self, view: View, draft: Draft, targets: list[Mech], after_fire: Battlefield
    ) -> list[Row]:
        volley, mech = self.get_focused_declaration(draft), view.battlefield[draft.focus]
        target = targets[0] if targets else mech
        adjustment_options = [
            Option(name, name) for name in list_volley_adjustments(view, volley, target.tag)
        ]
        planned_blows = self._get_planned_blows(draft)
        if (
            planned_blows is not None
            and len(blows := self._list_blow_options(after_fire, draft)) > 1
        ):
            adjustment_options += [
                create_attack_option(
                    view, blow, swings, f"{_BLOW_VALUE_PREFIX}{index}", is_selected=False
                )
                for index, (blow, swings) in enumerate(blows.items())
            ]
        name = (
            "Twist, aim and other options"
            if planned_blows is None
            else "Twist, aim, or physical attack"
        )
        rows: list[Row] = [Select(name, "adjust", adjustment_options)]
        if not (targets and mech.design.weapons):
            return rows
        target_options = [
            self._create_target_option(view, volley, mech, mech is target) for mech in targets
        ]
        return [
            Select("Target", "target", target_options if len(target_options) > 1 else []),
            self._create_weapon_select(view, volley, target),
            *rows,
        ]

    def _create_weapon_select(self, view: View, volley: Volley, target: Mech) -> Select:
        mech, options = view.battlefield[volley.mech], []
        for index, mount in enumerate(mech.design.weapons):
            if not isinstance(
                preview := preview_shot(view.battlefield, volley, Shot(index, target.tag)), str
            ):
                is_firing = any(
                    (shot.weapon, shot.target) == (index, target.tag) for shot in volley.shots
                )
                stats = f"{preview}; makes {preview.planned_shot.solution.heat} heat".replace(
                    "**", ""
                )
                options.append(Option(f"{index + 1}. {mount}", str(index), stats, is_firing))
        return Select(
            f"Weapons at {target}", "weapons", options, min_values=0, max_values=len(options)
        )

    def _create_target_option(
        self, view: View, volley: Volley, target: Mech, is_selected: bool
    ) -> Option:
        mech = view.battlefield[volley.mech]
        previews = [
            preview_shot(view.battlefield, volley, Shot(index, target.tag))
            for index in range(len(mech.design.weapons))
        ]
        target_numbers = [
            preview.planned_shot.solution.target_number
            for preview in previews
            if not isinstance(preview, str)
        ]
        best_shot_text = (
            f"best shot {format_odds(min(target_numbers))}" if target_numbers else "no shot"
        )
        stats = f"range {mech.hex.get_range_to(target.hex)}, {best_shot_text}"
        return Option(f"At {format_mech_name(view, target)}", target.tag, stats, is_selected)

    def _build_buttons(
        self, view: View, draft: Draft, targets: list[Mech], after_fire: Battlefield
    ) -> list[Button]:
        buttons, volley = (
            [self.create_confirm_button(view, draft)],
            self.get_focused_declaration(draft),
        )
        if volley != Volley(volley.mech):
            buttons.append(Button(f"{draft.focus} holds fire", "hold"))
        if targets and any(
            iter_legal_shots(view.battlefield, view.battlefield[draft.focus], targets[0])
        ):
            buttons.append(Button(f"Suggest a volley at {targets[0].tag}", "suggest"))
        own_mechs = (mech for mech in after_fire.survivors if view.can_command(mech))
        if self._get_planned_blows(draft) is not None:
            buttons.append(Button("Ask me about physical attacks later", "physical"))
        elif any(any(iter_physical_options(after_fire, mech)) for mech in own_mechs):
            buttons.append(Button("Declare physical attacks now too", "physical"))
        return [*buttons, *self.list_discard_buttons(view, draft)]


FIRE_PANEL = FirePanel()
