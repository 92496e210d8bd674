"""The panels for a mission's choices, and for placing 'Mechs by turns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from secrets import token_hex
from typing import ClassVar

from cogs.arguments.parsing import parse_number, split_hexes
from cogs.interactions.messages import (
    MAX_OPTION_COUNT,
    SUCCESS,
    Button,
    ModalField,
    ModalSpec,
    Option,
    Row,
    Select,
)
from cogs.panels import hex_picker, zone_picker
from cogs.panels.base import CONFIRM, HEX_MODAL, Draft, Page, Panel
from render.briefing import format_armament, format_design_line
from render.map_overlay import MapOverlay
from render.missions import format_pick, list_rules_for_choice
from render.pictures import render_close_up, render_overview
from rules.errors import ParseError
from rules.hexes import FACINGS, Facing, Hex
from rules.notation import parse_hex, resolve_hex, split_facing
from scenarios.engine.legality import get_rejection_reason, validate_order
from scenarios.missions import choices
from scenarios.missions.choices import PendingChoice
from scenarios.missions.formatting import MissionFormatter
from scenarios.missions.regions import add_article
from scenarios.model.orders import MakeChoice, MechPosition, PlaceMechs
from scenarios.model.state import DecisionKind, Marker, Pick
from scenarios.model.view import View
from scenarios.phases import deployment, forces
from scenarios.suggestions.placement import suggest_facing, suggest_positions


def _require_question(view: View) -> PendingChoice:
    question = choices.find_pending_choice(view)
    if question is None:
        validate_order(view, MakeChoice())  # raises, reporting that the choice is already made
    assert question
    return question


class ChoicePanel(Panel):
    name = decision_kind = DecisionKind.CHOOSE
    modals: ClassVar = {
        "hexes": ModalSpec("Which hexes?", (ModalField("With commas between", "{hex}"),)),
        "numbers": ModalSpec("Which numbers?", (ModalField("One for each, in order", "3"),)),
    }
    MAX_NUMBER_SELECT_COUNT = 3  # Discord allows five rows

    def create_draft(self, view: View) -> Draft:
        # Nothing is preselected, since the opponent could guess a default.
        question = _require_question(view)
        return Draft(MakeChoice(() if question.mechs or question.hexes else (Pick(question.name),)))

    def get_example_hex(self, view: View, draft: Draft) -> Hex | None:
        hexes = _require_question(view).hexes
        return hexes[len(hexes) // 2] if hexes else None

    def _list_picks(self, question: PendingChoice, draft: Draft) -> list[Pick]:
        assert isinstance(draft.order, MakeChoice)
        return [pick for pick in draft.order.picks if pick.choice == question.name]

    def edit_draft(self, view: View, draft: Draft, control: str, values: Sequence[str]) -> Draft:
        question = _require_question(view)
        picks = self._list_picks(question, draft)
        if control == "suggest":
            return Draft(choices.suggest_choice(view, token_hex()))
        if control == "mechs":
            numbers = {pick.mech: pick.number for pick in picks}
            picks = [Pick(question.name, tag, number=numbers.get(tag)) for tag in values]
        elif control == "hexes":
            names = split_hexes(values[0], view.board.format_hex(question.hexes[0]))
            picks = [Pick(question.name, hex=parse_hex(view.board, name)) for name in names]
            first_number = next(iter(question.numbers), None)
            validate_order(
                view, MakeChoice(tuple(replace(pick, number=first_number) for pick in picks))
            )
        elif control == "numbers":
            parsed_numbers = [
                parse_number(part, "Each") for part in values[0].replace(",", " ").split()
            ]
            if len(parsed_numbers) != len(picks):
                raise ParseError(f"Give {len(picks)}, with commas between.")
            picks = [replace(pick, number=n) for pick, n in zip(picks, parsed_numbers, strict=True)]
            validate_order(view, MakeChoice(tuple(picks)))
        elif (index := int(control)) < len(picks):
            picks[index] = replace(picks[index], number=int(values[0]))
        return Draft(MakeChoice(tuple(picks)))

    def render_page(self, view: View, draft: Draft) -> Page:
        question = _require_question(view)
        picks = self._list_picks(question, draft)
        lines = [
            f"Pick {MissionFormatter(view.scenario).format_picks(question.choice, question.count)}."
        ]
        lines += ["Only a hash is posted until it is revealed."] if question.choice.secret else []
        lines += [f"-# {rule}" for rule in list_rules_for_choice(view.scenario, question.name)]
        lines += [f"**{text}**" for pick in picks if (text := format_pick(view, pick))]
        hexes = tuple(pick.hex for pick in picks if pick.hex)
        markers = (*view.state.mission.markers, *(Marker(question.name, hex) for hex in hexes))
        preview_view = view.replace_state(mission=replace(view.state.mission, markers=markers))
        return Page(
            f"Choose {add_article(question.name)}",
            lines,
            self._build_rows(view, question, picks),
            picture=partial(render_close_up, preview_view, MapOverlay(focus=hexes))
            if hexes
            else None,
            overview=partial(render_overview, preview_view),
        )

    def _build_rows(self, view: View, question: PendingChoice, picks: Sequence[Pick]) -> list[Row]:
        tags = {pick.mech for pick in picks}
        mech_options = [
            Option(
                str(mech),
                mech.tag,
                f"{format_design_line(mech.design)} · {format_armament(mech.design)}",
                mech.tag in tags,
            )
            for mech in question.mechs
        ]
        rows: list[Row] = []
        if mech_options:
            rows.append(
                Select(
                    f"Pick {question.count}",
                    "mechs",
                    mech_options,
                    min_values=1,
                    max_values=question.count,
                )
            )
        fits_in_selects = (
            len(picks) <= self.MAX_NUMBER_SELECT_COUNT and len(question.numbers) <= MAX_OPTION_COUNT
        )
        for index, pick in enumerate(picks if question.numbers and fits_in_selects else ()):
            options = [
                Option(
                    format_pick(view, replace(pick, number=number)),
                    str(number),
                    is_selected=number == pick.number,
                )
                for number in question.numbers
            ]
            rows.append(
                Select("The turn" if question.choice.turn else "The number", str(index), options)
            )
        rejection_reason = get_rejection_reason(view, MakeChoice(tuple(picks)))
        buttons = [Button("Confirm", CONFIRM, SUCCESS, disabled=bool(rejection_reason))]
        buttons += [Button("Type the hexes…", "hexes")] if question.hexes else []
        if question.numbers and not fits_in_selects:
            buttons.append(Button("Type the numbers…", "numbers", disabled=not picks))
        return [*rows, [*buttons, Button("Pick for me", "suggest")]]


class PlacePanel(Panel):
    """Places the focused 'Mech or, if `draft.target` is set, all waiting 'Mechs."""

    name = decision_kind = DecisionKind.PLACE
    modals: ClassVar = {"hex": HEX_MODAL}
    self_describing_selects = ("facing",)

    def create_draft(self, view: View) -> Draft:
        spots = suggest_positions(view)
        return Draft(PlaceMechs(spots), focus=spots[0].mech)

    def _get_spots_by_tag(self, draft: Draft) -> dict[str, MechPosition]:
        assert isinstance(draft.order, PlaceMechs)
        return {spot.mech: spot for spot in draft.order.spots}

    def get_example_hex(self, view: View, draft: Draft) -> Hex:
        return self._get_spots_by_tag(draft)[draft.focus].hex

    def get_order(self, view: View, draft: Draft) -> PlaceMechs:
        spots = self._get_spots_by_tag(draft)
        return PlaceMechs(tuple(spots.values()) if draft.target else (spots[draft.focus],))

    def edit_draft(self, view: View, draft: Draft, control: str, values: Sequence[str]) -> Draft:
        spots = self._get_spots_by_tag(draft)
        spot = spots[draft.focus]
        if control == "mech":
            return replace(draft, focus=values[0])
        if control == "all":
            return replace(draft, target="" if draft.target else "all")

        def move_focused_mech(hex: Hex, facing: Facing | None) -> Draft:
            deployment.check_hexes(view, [hex])
            new_facing = suggest_facing(view, hex) if facing is None else facing
            swapped = {
                tag: replace(other_spot, hex=spot.hex)
                for tag, other_spot in spots.items()
                if other_spot.hex == hex
            }
            new_spots = spots | swapped | {spot.mech: MechPosition(spot.mech, hex, new_facing)}
            return replace(draft, order=PlaceMechs(tuple(new_spots.values())))

        if control == "facing":
            return move_focused_mech(spot.hex, Facing[values[0]])
        if hex_picker.is_area(values[0]):
            return hex_picker.set_area(draft, values[0])
        draft = replace(draft, area="")
        text, facing = split_facing(values[0])
        return resolve_hex(view.board, text, lambda hex: move_focused_mech(hex, facing))

    def render_page(self, view: View, draft: Draft) -> Page:
        waiting = {mech.tag: mech for mech in view.state.waiting if view.can_command(mech)}
        mechs = [
            replace(waiting[spot.mech], hex=spot.hex, facing=spot.facing)
            for spot in self.get_order(view, draft).spots
        ]
        focus = self._get_spots_by_tag(draft)[draft.focus]
        lines = [f"You deploy **{forces.get_deploying_side(view).zone}**."]
        lines += [
            f"**{mech}** · {view.board.format_hex(mech.hex)} {mech.facing.name}" for mech in mechs
        ]
        mech_options = [
            Option(str(mech), tag, is_selected=tag == draft.focus) for tag, mech in waiting.items()
        ]
        facing_options = [
            Option(
                f"{focus.mech} faces {facing.name}", facing.name, is_selected=facing is focus.facing
            )
            for facing in FACINGS
        ]
        buttons = [Button("Confirm", CONFIRM, SUCCESS), Button(f"Move {focus.mech}…", "hex")]
        if len(waiting) > 1:
            buttons.append(Button("One at a time" if draft.target else "Place all now", "all"))
        hexes = deployment.get_deployment_hexes(view)
        focused_mech = next(mech for mech in mechs if mech.tag == focus.mech)
        rows: list[Row] = [
            Select("Which 'Mech", "mech", mech_options if len(mech_options) > 1 else []),
            Select("Facing", "facing", facing_options),
            zone_picker.create_zone_select(view, draft, hexes, focused_mech),
            buttons,
        ]
        overlay = MapOverlay(
            zones={view.side or 0: hexes}, focus=(focus.hex,), selected_tag=focus.mech
        )
        preview_view = view.replace_state(mechs=(*view.state.mechs, *mechs))
        close_up_overlay = hex_picker.zoom_to_area(overlay, draft, hexes)
        pictures = (
            partial(render_close_up, preview_view, close_up_overlay),
            partial(render_overview, preview_view, overlay),
        )
        return Page("Place a 'Mech", lines, rows, *pictures)


CHOICE_PANEL, PLACE_PANEL = ChoicePanel(), PlacePanel()
