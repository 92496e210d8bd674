"""The panels for the special rules' decisions: smoke, cooling faults and possession."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from cogs.arguments.parsing import parse_number
from cogs.interactions.messages import SUCCESS, Button, ModalField, ModalSpec, Option, Row, Select
from cogs.panels.base import CONFIRM, Draft, Page, Panel, create_mech_select
from render.briefing import format_armament, format_design_line
from render.map_overlay import MapOverlay
from render.pictures import render_close_up, render_overview
from render.status import format_mech_line
from render.text import format_count
from rules.errors import ParseError
from rules.hexes import Hex
from rules.notation import resolve_hex
from scenarios.definition import sides
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.legality import get_rejection_reason, validate_order
from scenarios.model.orders import ChooseFaults, Fault, PlaceSmoke, Possess
from scenarios.model.state import DecisionKind, SmokeState
from scenarios.model.view import View
from scenarios.special.cooling_faults import CoolingFaults
from scenarios.special.smoke import Smoke


class SmokePanel(Panel):
    name = decision_kind = DecisionKind.SMOKE
    modals: ClassVar = {
        "hex": ModalSpec("Where does this cloud start?", (ModalField("A hex", "{hex}"),))
    }
    is_resumable = True

    def _get_rule(self, view: View) -> Smoke:
        rule = view.scenario.find_rule(Smoke)
        assert rule
        return rule

    def create_draft(self, view: View) -> Draft:
        return Draft(create_default_order(view, ""), focus="0")

    def get_example_hex(self, view: View, draft: Draft) -> Hex:
        assert isinstance(draft.order, PlaceSmoke)
        return draft.order.hexes[int(draft.focus)]

    def edit_draft(self, view: View, draft: Draft, control: str, values: Sequence[str]) -> Draft:
        assert isinstance(draft.order, PlaceSmoke)
        hexes, index = draft.order.hexes, int(draft.focus)
        if control == "cloud":
            return replace(draft, focus=values[0])

        def move_cloud(hex: Hex) -> Draft:
            order = PlaceSmoke((*hexes[:index], hex, *hexes[index + 1 :]))
            validate_order(view, order)
            return Draft(order, focus=str((index + 1) % len(hexes)))

        return resolve_hex(view.board, values[0], move_cloud)

    def render_page(self, view: View, draft: Draft) -> Page:
        assert isinstance(draft.order, PlaceSmoke)
        rule, hexes, label = self._get_rule(view), draft.order.hexes, view.board.format_hex
        lines = [f"Each cloud drifts {format_count(rule.drift, 'hex')} south before anyone moves."]
        for number, hex in enumerate(hexes, 1):
            next_hex = rule.get_drift_destination(view.board, hex)
            drift_text = f"in {label(next_hex)} on turn 1" if next_hex else "⚠️ gone before turn 1"
            lines.append(f"Cloud {number}: **{label(hex)}**, and {drift_text}")
        clouds = [
            Option(
                f"Cloud {index + 1}: {label(hex)}",
                str(index),
                is_selected=str(index) == draft.focus,
            )
            for index, hex in enumerate(hexes)
        ]
        move = Button(f"Move cloud {int(draft.focus) + 1}…", "hex")
        rows: list[Row] = [
            Select("Cloud", "cloud", clouds),
            [Button("Confirm", CONFIRM, SUCCESS), move],
        ]
        preview_view = view.replace_state(smoke=SmokeState(clouds=hexes))
        picture = partial(render_close_up, preview_view, MapOverlay(focus=hexes))
        return Page("Place the smoke", lines, rows, picture, partial(render_overview, preview_view))


class FaultsPanel(Panel):
    name = decision_kind = DecisionKind.FAULTS
    modals: ClassVar = {
        "turns": ModalSpec("The faults' turns", (ModalField("One for each, in order", "2, 3"),))
    }
    is_resumable = True
    MAX_TURN_SELECT_COUNT = 3  # Discord allows five rows

    def create_draft(self, view: View) -> Draft:
        # Nothing is preselected, since the opponent could guess a default.
        return Draft(ChooseFaults())

    def edit_draft(self, view: View, draft: Draft, control: str, values: Sequence[str]) -> Draft:
        assert isinstance(draft.order, ChooseFaults)
        turns = {fault.mech: fault.turn for fault in draft.order.faults}
        if control == "mechs":
            turns = {tag: turns.get(tag, 0) for tag in values}
        elif control == "turns":
            parsed_turns = [
                parse_number(part, "A turn") for part in re.split(r"[\s,;]+", values[0].strip())
            ]
            if len(parsed_turns) != len(turns):
                raise ParseError(f"Give a turn for each of {', '.join(turns)}, like 2, 3.")
            if 0 in parsed_turns:
                raise ParseError("Turns count from 1.")
            turns = dict(zip(turns, parsed_turns, strict=True))
        else:
            turns[control] = int(values[0])
        return Draft(ChooseFaults(tuple(Fault(*pair) for pair in turns.items())))

    def render_page(self, view: View, draft: Draft) -> Page:
        rule = view.scenario.find_rule(CoolingFaults)
        assert rule and isinstance(draft.order, ChooseFaults)
        required_count, faults = rule.count_pending_faults(view), draft.order.faults
        turns = {fault.mech: fault.turn for fault in faults}
        mechs = [view.battlefield[tag] for tag in rule.list_candidates(view)]
        options = [
            Option(
                str(mech),
                mech.tag,
                f"{format_design_line(mech.design)} · {format_armament(mech.design)}",
                mech.tag in turns,
            )
            for mech in mechs
        ]
        rows: list[Row] = [
            Select(
                f"Pick {required_count}",
                "mechs",
                options,
                min_values=required_count,
                max_values=required_count,
            )
        ]
        first_turn = max(1, view.state.turn)
        for tag in list(turns)[: self.MAX_TURN_SELECT_COUNT]:
            numbers = range(first_turn, first_turn + 25)
            turn_options = [
                Option(f"{tag} on turn {number}", str(number), is_selected=number == turns[tag])
                for number in numbers
            ]
            rows.append(Select(f"The turn for {view.battlefield[tag]}", tag, turn_options))
        confirm = Button(
            "Confirm", CONFIRM, SUCCESS, disabled=bool(get_rejection_reason(view, draft.order))
        )
        rows.append([confirm, Button("Type the turns…", "turns", disabled=not faults)])
        lines = [
            f"Pick {sides.format_mech_count(required_count)}, and a turn for each. In that turn's "
            "Heat Phase it gains "
            f"{rule.heat} heat. Only a hash is posted until then.",
            *(f"**{view.battlefield[tag]}**: turn {turns[tag] or 'not chosen'}" for tag in turns),
            *(
                f"Still sealed: {fault.mech} on turn {fault.turn}"
                for fault in view.list_own_sealed(DecisionKind.FAULTS, Fault)
            ),
        ]
        return Page("Cooling faults", lines, rows, overview=partial(render_overview, view))


class PossessPanel(Panel):
    name = decision_kind = DecisionKind.POSSESS
    self_describing_selects = ("mech",)

    def create_draft(self, view: View) -> Draft:
        return Draft(create_default_order(view, ""))

    def edit_draft(self, view: View, draft: Draft, control: str, values: Sequence[str]) -> Draft:
        assert isinstance(draft.order, Possess)
        if control == "keep":
            return Draft(replace(draft.order, keep=not draft.order.keep))
        return Draft(replace(draft.order, mech=values[0]))

    def render_page(self, view: View, draft: Draft) -> Page:
        assert view.decision and isinstance(draft.order, Possess)
        mechs, selected_mech = (
            [view.battlefield[tag] for tag in view.decision.mechs],
            view.battlefield[draft.order.mech],
        )
        next_turn_text = "I will ask again next turn."
        if draft.order.keep:
            next_turn_text = (
                "You keep it until it is immobile, prone or weaponless, or you stop in /status."
            )
        lines = [
            f"You will command **{selected_mech}** until the Heat Phase: "
            f"{format_armament(selected_mech.design)}.",
            next_turn_text,
            "",
            *(format_mech_line(view, mech) for mech in mechs),
        ]
        keep_button = Button(
            "Ask me each turn" if draft.order.keep else "Keep it in later turns", "keep"
        )
        rows: list[Row] = [
            create_mech_select(view, mechs, selected_mech.tag, "Whom to possess"),
            [Button("Confirm", CONFIRM, SUCCESS), keep_button],
        ]
        overlay = MapOverlay(
            focus=(selected_mech.hex, *(mech.hex for mech in mechs)),
            selected_tag=selected_mech.tag,
            has_sparse_labels=True,
        )
        return Page("Possession", lines, rows, partial(render_close_up, view, overlay))


SMOKE_PANEL, FAULTS_PANEL, POSSESS_PANEL = SmokePanel(), FaultsPanel(), PossessPanel()
