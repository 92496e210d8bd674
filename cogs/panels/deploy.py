"""The panel for picking and placing a force. Each new 'Mech defaults to a legal hex."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from cogs.interactions.actions import OPEN_MODAL_ACTION
from cogs.interactions.messages import (
    DANGER,
    MAX_OPTION_COUNT,
    MAX_ROW_COUNT,
    SUCCESS,
    Button,
    Option,
    Row,
    Select,
    build_custom_id,
)
from cogs.panels import (
    builder,
    force_placement,
    force_selection,
    hex_picker,
    sealed_forces,
    zone_picker,
)
from cogs.panels.base import (
    CONFIRM,
    DISCARD,
    HEX_MODAL,
    Draft,
    Page,
    Panel,
    describe_pending_orders,
    format_note_lines,
)
from render.forces import format_budget_line, format_pilot, format_search_lines
from render.map_overlay import MapOverlay
from render.pictures import render_close_up, render_overview
from render.text import format_count
from rules.battle_value import compute_mech_value
from rules.design import Design
from rules.errors import IllegalOrder
from rules.files.mul import Unit
from rules.hexes import FACINGS, Facing, Hex
from rules.mech import Mech
from rules.notation import resolve_hex, split_facing
from scenarios.builder.listings import DesignList, Listing
from scenarios.builder.search import parse_design_filter
from scenarios.definition.sides import AnywhereZone
from scenarios.engine.legality import check_playing, get_rejection_reason, require_open_decision
from scenarios.model.orders import Deploy, Placement
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.phases import deployment, forces
from scenarios.suggestions.forces import MAX_MECH_TONS, suggest_force
from scenarios.suggestions.placement import place_preset_mechs
from scenarios.teams.shares import list_picking_seats

MAX_UNFILTERED_DESIGN_COUNT = 48
# A force needs confirmation if more than this fraction of its budget is unspent, or if the unspent
# tons would buy the heaviest 'Mech.
MAX_UNSPENT_FRACTION = 0.25


def get_remaining_tons(view: View, placements: Sequence[Placement]) -> int | None:
    allowed_tons = forces.get_tons_limit(view)
    return None if allowed_tons is None else allowed_tons - forces.sum_tons(view, placements)


def _list_unspent_warnings(view: View, placements: Sequence[Placement]) -> list[str]:
    """Return a warning if `placements` use much less than the allowed tons or Battle Value."""
    allowed_value, used_value = (
        forces.get_battle_value_limit(view),
        forces.sum_battle_value(view, placements),
    )
    if (
        allowed_value
        and allowed_value - used_value > MAX_UNSPENT_FRACTION * allowed_value
        and forces.list_affordable_designs(view, placements)
    ):
        return [
            f"That is only {used_value:,} of your {allowed_value:,} BV, and the rest cannot "
            "come later."
        ]
    allowed_tons, used_tons = forces.get_tons_limit(view), forces.sum_tons(view, placements)

    def is_far_below(tons: int) -> bool:
        return tons - used_tons > MAX_UNSPENT_FRACTION * tons or tons - used_tons >= MAX_MECH_TONS

    if allowed_tons is None or not is_far_below(allowed_tons):
        return []
    # A limit on the 'Mech count may make the remainder unspendable, even by swapping designs.
    if forces.list_affordable_designs(view, placements) or is_far_below(
        forces.sum_tons(view, suggest_force(view))
    ):
        return [
            f"That is only {used_tons:,} of your {allowed_tons:,} tons, and the rest cannot "
            "come later."
        ]
    return []


def _format_mech_line(view: View, mech: Mech) -> str:
    design, parts = mech.design, []
    if not deployment.is_placed_later(view):
        parts.append(f"{view.board.format_hex(mech.hex)} {mech.facing.name}")
    if design.name in forces.get_reserve_counts(view):
        parts.append("Reserves")
    if mech.pilot or forces.get_battle_value_limit(view) is not None:
        parts.append(format_pilot(Unit(design.name, mech.pilot, mech.gunnery, mech.piloting)))
    name = f"**{mech.tag}** {design.name} ({design.tons} t)"
    return " · ".join([name, *parts, f"{compute_mech_value(mech):,} BV"])


def _format_force_lines(view: View, draft: Draft) -> list[str]:
    """Return lines for the force in `draft`, then for the sealed force if it differs."""
    lines = [
        _format_mech_line(view, mech)
        for mech in forces.create_mechs(view, force_placement.get_placements(draft))
    ]
    if lines and sealed_forces.has_provisional_tags(view):
        lines.append("-# These tags will follow those of your teammates who have yet to pick.")
    if sealed_forces.is_changed_from_sealed(view, draft):
        sealed = forces.create_mechs(view, sealed_forces.list_sealed_placements(view))
        return [
            "__✏️ Your draft, not yet confirmed__",
            *lines,
            "__🔒 Sealed now__",
            *(_format_mech_line(view, mech) for mech in sealed),
            "-# That is what you field, unless you confirm the draft before "
            f"{describe_pending_orders(view)} "
            "are in.",
        ]
    if view.list_own_sealed(DecisionKind.DEPLOY, Deploy):
        lines.append(
            f"-# 🔒 Sealed: you can change this until {describe_pending_orders(view)} are in."
        )
    return lines


def _create_saved_force_select(view: View) -> Select:
    saved_forces = [force for force in view.sources.saved if force.units]
    known_designs = force_selection.list_fieldable_designs(view) if saved_forces else DesignList()
    return Select(
        "Use a saved force",
        "saved",
        [builder.create_force_option(force, known_designs) for force in saved_forces],
    )


def _list_builder_buttons(view: View, draft: Draft, can_add_mech: bool) -> list[Button]:
    """Return the search, pilot and save buttons.

    They appear only with a Battle Value limit or a library, to keep a bid force's panel simple.
    """
    has_value_limit, placements = (
        forces.get_battle_value_limit(view) is not None,
        force_placement.get_placements(draft),
    )
    if not (has_value_limit or force_selection.get_library(view).listings):
        return []
    buttons = [Button("Search…", "search")] if can_add_mech else []
    if has_value_limit and len(forces.get_deploying_side(view).mechs) <= int(draft.focus) < len(
        placements
    ):
        buttons.append(
            Button(
                f"{forces.create_mechs(view, placements)[int(draft.focus)].tag}'s pilot…", "pilot"
            )
        )
    if forces.get_picked_placements(view, placements):
        buttons.append(Button("Save this force…", build_custom_id(OPEN_MODAL_ACTION, "save force")))
    return buttons


class DeployPanel(Panel):
    name = decision_kind = DecisionKind.DEPLOY
    modals: ClassVar = {
        "hex": HEX_MODAL,
        "search": builder.SEARCH_MODAL,
        "pilot": builder.PILOT_MODAL,
    }
    is_resumable = builds_force = True
    self_describing_selects = ("facing",)

    def get_scope(self, view: View) -> int:
        """Return 0 for initial deployment, or the decision id for reinforcements.

        A force may be drafted while the other side deploys, so one scope covers both decisions.
        """
        check_playing(view)
        if view.state.turn:  # a reinforcement
            return require_open_decision(view, self.decision_kind).id
        is_in_order = view.scenario.deployment == "in order"
        if view.side is None or view.side < view.state.deployed or not is_in_order:
            require_open_decision(view, self.decision_kind)
        elif view.seat not in list_picking_seats(view.config, view.state, view.side):
            raise IllegalOrder("You have no share of this force to pick. Your captain picks it.")
        return 0

    def check_scope(self, view: View, scope: int) -> None:
        if scope or view.state.turn:
            require_open_decision(view, self.decision_kind, scope)
        self.get_scope(view)

    def get_placements(self, draft: Draft) -> tuple[Placement, ...]:
        return force_placement.get_placements(draft)

    def get_example_hex(self, view: View, draft: Draft) -> Hex | None:
        return (
            placements[int(draft.focus)].hex if (placements := self.get_placements(draft)) else None
        )

    def create_draft(self, view: View) -> Draft:
        if sealed := sealed_forces.create_sealed_draft(view):
            return sealed
        has_single_design = len(forces.list_roster(view)) == 1
        return Draft(
            Deploy(suggest_force(view) if has_single_design else tuple(place_preset_mechs(view))),
            focus="0",
        )

    def resume_draft(self, view: View, draft: Draft) -> Draft:
        return force_placement.resolve_hex_conflicts(view, draft)

    def get_order(self, view: View, draft: Draft) -> Deploy:
        return Deploy(self.get_placements(self.resume_draft(view, draft)))

    def add_design(self, view: View, draft: Draft, design: Design | Listing) -> Draft:
        placements = self.get_placements(draft)
        new_placements = (
            *placements,
            force_selection.create_placement(view, placements, design.name),
        )
        forces.check_designs(view, new_placements)
        draft = replace(
            draft, focus=str(len(placements)), search=builder.reset_search(draft.search)
        )
        return force_placement.apply_placements(view, replace(draft, pages={}), new_placements)

    def _set_pilot(self, view: View, draft: Draft, values: Sequence[str]) -> Draft:
        index, placements = int(draft.focus), list(self.get_placements(draft))
        if not len(forces.get_deploying_side(view).mechs) <= index < len(placements):
            raise IllegalOrder("First choose one of the 'Mechs that you have picked.")
        unit = builder.apply_pilot_input(
            force_selection.create_unit(view, placements[index]), *values
        )
        placements[index] = force_selection.assign_pilot(placements[index], unit)
        return replace(draft, order=Deploy(tuple(placements)))

    def remove_focused_mech(self, view: View, draft: Draft) -> Draft:
        if int(draft.focus) < len(forces.get_deploying_side(view).mechs):
            raise IllegalOrder("The scenario gives you that 'Mech, so it stays.")
        return force_placement.remove_focused_mech(view, draft)

    def place_focused_mech(
        self, view: View, draft: Draft, text: str | None, facing: Facing | None
    ) -> Draft:
        """Move the focused 'Mech to the hex in `text`, turn it to `facing`, or both."""
        if text is None:
            return force_placement.place_focused_mech(view, draft, None, facing)
        text, parsed_facing = split_facing(text)
        facing = parsed_facing if facing is None else facing
        return resolve_hex(
            view.board,
            text,
            lambda hex: force_placement.place_focused_mech(view, draft, hex, facing),
        )

    def edit_draft(self, view: View, draft: Draft, control: str, values: Sequence[str]) -> Draft:
        if control == DISCARD:
            return self.create_draft(view)
        draft = self.resume_draft(view, draft)
        if control == "add":
            design = view.designs.get(values[0]) or force_selection.get_library(view).find_listing(
                values[0]
            )
            if design is None:
                raise IllegalOrder("That design is no longer in the host's library.")
            return self.add_design(view, draft, design)
        if control == "weight":
            return replace(
                draft, search=builder.set_weight_filter(draft.search, values[0]), pages={}
            )
        if control == "search":
            return replace(draft, search=parse_design_filter(*values), pages={})
        if control == "pilot":
            return self._set_pilot(view, draft, values)
        if control == "saved":
            for saved in view.sources.saved:
                if str(saved.id) == values[0]:
                    return force_selection.apply_saved_force(view, draft, saved)
            raise IllegalOrder("You no longer have that force.")
        if control in ("suggest", "replace"):
            return force_selection.suggest_force(view, draft, is_confirmed=control == "replace")
        if control == "keep":
            return draft
        if control == "mech":
            return replace(draft, focus=values[0])
        if control == "remove":
            return self.remove_focused_mech(view, draft)
        if control == "facing":
            return self.place_focused_mech(view, draft, None, Facing[values[0]])
        if hex_picker.is_area(values[0]):
            return hex_picker.set_area(draft, values[0])
        return self.place_focused_mech(view, replace(draft, area=""), values[0], None)

    def render_page(self, view: View, draft: Draft) -> Page:
        draft = self.resume_draft(view, draft)
        side, placements = forces.get_deploying_side(view), self.get_placements(draft)
        teammate_mechs = sealed_forces.list_teammate_mechs(view, draft)
        mechs, remaining_tons = (
            forces.create_mechs(view, placements),
            get_remaining_tons(view, placements),
        )
        rejection_reason = get_rejection_reason(view, Deploy(placements))
        lines = [f"You deploy **{side.zone}**{', all together' if side.together else ''}."]
        is_placed_later = deployment.is_placed_later(view)
        if is_placed_later:
            lines = [f"Pick in secret. Once both forces are shown, you deploy **{side.zone}**."]
        if view.share:
            lines.append("This is your share. What you leave unspent goes to a teammate.")
        if (allowed_value := forces.get_battle_value_limit(view)) is not None:
            lines.append(
                format_budget_line(forces.sum_battle_value(view, placements), allowed_value)
            )
        if remaining_tons is not None:
            used_tons = forces.sum_tons(view, placements)
            lines.append(
                f"{format_count(len(placements), 'pick')}, {used_tons} tons. **{remaining_tons} "
                "tons left.**"
            )
        lines += _format_force_lines(view, draft)
        lines += ["__Your teammates' picks__"] if teammate_mechs else []
        lines += [f"🤝 {_format_mech_line(view, mech)}" for mech in teammate_mechs]
        listings = force_selection.list_affordable_designs(view, placements)
        lines += (
            format_search_lines(draft.search, len(draft.search.filter_listings(listings)))
            if listings
            else []
        )
        lines += format_note_lines(draft)
        lines += [f"⚠️ {warning}" for warning in forces.list_force_warnings(view, placements)]
        if not view.decision:
            lines.append("This is a draft. You can confirm it once the other side has deployed.")
        elif rejection_reason:
            lines.append(
                f"⛔ {rejection_reason}"
                if placements
                else "Add 'Mechs, or take the suggested force."
            )
        hexes = deployment.get_deployment_hexes(view)
        zone, rows = (
            {view.side or 0: hexes},
            self._build_rows(view, draft, listings, not rejection_reason),
        )
        mechs = () if is_placed_later else mechs
        focus = mechs[int(draft.focus)] if mechs else None
        overlay = MapOverlay(zones={} if isinstance(side.zone, AnywhereZone) else zone)
        if focus:
            overlay = replace(
                overlay, focus=(focus.hex, *(mech.hex for mech in mechs)), selected_tag=focus.tag
            )
        close_up_overlay = overlay
        if focus and len(rows) < MAX_ROW_COUNT:  # a row is free once the force is picked
            free_hexes = (
                hexes if side.together else hexes - {m.hex for m in mechs if m is not focus}
            )
            select_count = sum(isinstance(row, Select) for row in rows)
            rows.insert(
                select_count, zone_picker.create_zone_select(view, draft, free_hexes, focus)
            )
            close_up_overlay = hex_picker.zoom_to_area(overlay, draft, free_hexes)
        preview_view = view.replace_state(
            mechs=(*view.state.mechs, *(() if is_placed_later else teammate_mechs), *mechs)
        )
        return Page(
            f"Deploy {side.display_name}",
            lines,
            rows,
            picture=partial(render_close_up, preview_view, close_up_overlay) if focus else None,
            overview=partial(render_overview, preview_view, overlay),
        )

    def _build_rows(
        self, view: View, draft: Draft, listings: Sequence[Listing], can_confirm: bool
    ) -> list[Row]:
        if force_selection.REPLACE_QUESTION in draft.notes:
            return [[Button("Yes, replace it", "replace", DANGER), Button("No, keep it", "keep")]]
        placements, has_choice = self.get_placements(draft), len(forces.list_roster(view)) > 1
        notes = force_selection.format_reserve_notes(view, placements)
        rows: list[Row] = [builder.create_design_select(listings, draft.search, notes)]
        buttons = [Button("Confirm", CONFIRM, SUCCESS, disabled=not can_confirm)]
        if placements:
            mechs = forces.create_mechs(view, placements)
            focus = mechs[int(draft.focus)]
            mech_options = [
                Option(str(mech), str(n), is_selected=mech is focus) for n, mech in enumerate(mechs)
            ]
            facing_options = [
                Option(
                    f"{focus.tag} faces {facing.name}",
                    facing.name,
                    is_selected=facing is focus.facing,
                )
                for facing in FACINGS
            ]
            rows.append(
                Select("Adjust a 'Mech", "mech", mech_options if len(mech_options) > 1 else [])
            )
            if not deployment.is_placed_later(view):
                rows.append(Select("Facing", "facing", facing_options))
                buttons.append(Button(f"Move {focus.tag}…", "hex"))
            buttons.append(
                Button(f"{focus.tag}'s record sheet", build_custom_id("design", focus.design.name))
            )
        if has_choice:
            buttons += [Button(f"Remove {focus.tag}", "remove", DANGER)] if placements else []
            is_replacement = placements and not listings and forces.get_battle_value_limit(view)
            buttons.append(
                Button("Suggest another" if is_replacement else "Suggest a force", "suggest")
            )
        extra_buttons = _list_builder_buttons(view, draft, bool(listings)) if has_choice else []
        if sealed_forces.is_changed_from_sealed(view, draft):
            extra_buttons = [*extra_buttons, Button("Keep what is sealed", DISCARD)]
        rows = [
            row
            for row in (*rows, buttons, extra_buttons)
            if (row.options if isinstance(row, Select) else row)
        ]
        if len(rows) < MAX_ROW_COUNT and len(listings) > (
            MAX_OPTION_COUNT if extra_buttons else MAX_UNFILTERED_DESIGN_COUNT
        ):
            rows.insert(0, builder.create_weight_select(listings, draft.search))
        if (
            len(rows) < MAX_ROW_COUNT
            and has_choice
            and (extra_buttons or not forces.get_picked_placements(view, placements))
        ):
            rows.insert(0, _create_saved_force_select(view))
        return rows

    def get_confirmation_question(self, view: View, draft: Draft) -> str | None:
        placements = self.get_placements(draft)
        warnings = [
            *forces.list_force_warnings(view, placements),
            *_list_unspent_warnings(view, placements),
        ]
        return f"{' '.join(warnings)} Deploy it all the same?" if warnings else None


DEPLOY_PANEL = DeployPanel()
