"""Panels for moving a 'Mech now, and for queueing moves to be played later."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from cogs.interactions.messages import (
    DANGER,
    MAX_BUTTONS_PER_ROW,
    MAX_ROW_COUNT,
    PRIMARY,
    SUCCESS,
    Button,
    ModalField,
    ModalSpec,
    Option,
    Row,
    Select,
)
from cogs.panels import hex_picker
from cogs.panels import queue_drafts as drafts
from cogs.panels.base import (
    CONFIRM,
    DISCARD,
    HEX_MODAL,
    Draft,
    Page,
    Panel,
    create_mech_select,
    format_note_lines,
    format_own_target_question,
)
from cogs.panels.move_choices import (
    MoveArguments,
    describe_hex,
    find_move_facing_enemy,
    get_immobility_reason,
    list_equipment_orders,
    list_move_endings,
    list_restriction_lines,
    list_special_moves,
)
from render.map_overlay import MapOverlay
from render.missions import format_exit_warning
from render.pictures import render_close_up
from render.previews.advice import explain_advice
from render.previews.moves import format_move, format_move_preview, format_mp_line
from render.status import format_mech_line
from render.text import format_count
from rules.battlefield import Battlefield
from rules.errors import IllegalOrder, UserError
from rules.hexes import Hex
from rules.mech import Mech, Mode
from rules.moves.masc import can_use_masc, get_masc_target, set_masc
from rules.moves.plan import plan_move
from rules.moves.reach import find_destinations, is_legal
from rules.moves.steps import Move
from rules.notation import parse_hex
from scenarios.definition.sides import capitalize_first
from scenarios.engine.legality import OutOfTurnError, check_playing, get_rejection_reason
from scenarios.model.orders import MoveMech, Order, QueueMoves
from scenarios.model.plans import QueuedMove
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.opponent.advice import Advice, suggest_moves
from scenarios.opponent.queues import plan_queued_moves
from scenarios.opponent.style import DEFAULT_STYLE
from scenarios.phases.movement import is_mid_move
from scenarios.phases.plots import preview_teammate_moves
from scenarios.plans import queues

CONDITION_RANGES = (1, 2, 3, 4, 6, 9, 12)
REST_STAY, DODGE, MASC = "rest", "dodge", "masc"
RESELECT_MOVE, ADVICE_PREFIX, ADVICE_LETTERS = "another", "advised ", "ABCDEF"
MAX_SHOWN_ENEMY_COUNT = 3
_DISCARD_LABEL = "Discard this draft"


def may_queue(view: View) -> bool:
    return not view.state.result and any(
        view.can_command(mech)
        or (mech.side == view.side and view.seating.get_owner(mech) == view.seat)
        for mech in view.battlefield.survivors
    )


def _find_nearest_enemy_hexes(
    battlefield: Battlefield, origins: Sequence[Hex], side: int | None
) -> tuple[Hex, ...]:
    hexes = [mech.hex for mech in battlefield.survivors if mech.controller != side]
    hexes.sort(key=lambda hex: min(map(hex.get_range_to, origins), default=0))
    return tuple(hexes[:MAX_SHOWN_ENEMY_COUNT])


def _apply_teammate_moves(view: View, battlefield: Battlefield) -> Battlefield:
    for end in preview_teammate_moves(view):
        battlefield = battlefield.replace_mech(end)
    return battlefield


def _may_dodge(move: Move) -> bool:
    return not (move.leaves_play or move.mode is Mode.JUMP)


class MovePanel(Panel):
    """`draft.order` holds the moves already planned, and `draft.move` the one being edited."""

    name: ClassVar[str] = DecisionKind.MOVE
    decision_kind: ClassVar[DecisionKind | None] = DecisionKind.MOVE
    modals: ClassVar = {
        "hex": HEX_MODAL,
        "steps": ModalSpec(
            "Which steps?", (ModalField("F, B, L, R; U stands, D drops", "F3 R1 F2"),)
        ),
    }
    self_describing_selects = ("ending", "unless")

    def get_battlefield(self, view: View, draft: Draft) -> Battlefield:
        battlefield = queues.preview_queued_moves(view, drafts.get_queued_moves(draft))
        return (
            battlefield.replace_mech(set_masc(battlefield[draft.focus]))
            if draft.masc
            else battlefield
        )

    def is_immediate(self, draft: Draft) -> bool:
        """Return whether Confirm plays `draft.move` immediately instead of queueing it."""
        return not drafts.get_queued_moves(draft)

    def list_movable_mechs(self, view: View, draft: Draft) -> list[Mech]:
        """Return the 'Mechs that can be given a move, those able to leave their hex first."""
        mechs = queues.list_plannable_mechs(view, battlefield := self.get_battlefield(view, draft))
        if self.is_immediate(draft) and view.decision:
            mechs = [mech for mech in mechs if mech.tag in view.decision.mechs]
        return sorted(
            mechs, key=lambda mech: (mech.immobile, bool(get_immobility_reason(battlefield, mech)))
        )

    def _create_queue_draft(self, view: View, queued: Sequence[QueuedMove]) -> Draft:
        order = QueueMoves(queues.get_queue_turn(view), tuple(queued))
        draft = Draft(order, standing=drafts.list_confirmed_moves(view))
        mechs = self.list_movable_mechs(view, draft)
        return self._select_mech(view, draft, mechs[0].tag) if mechs else draft

    def _select_mech(self, view: View, draft: Draft, tag: str) -> Draft:
        """Focus `draft` on `tag`. Preselect standing still if it is due now and cannot move."""
        must_stay = self.is_immediate(draft) and get_immobility_reason(
            view.battlefield, view.battlefield[tag]
        )
        return replace(
            draft, focus=tag, move=Move(tag) if must_stay else None, area="", advice=(), masc=False
        )

    def get_example_hex(self, view: View, draft: Draft) -> Hex:
        return view.battlefield[draft.focus].hex

    def create_draft(self, view: View) -> Draft:
        return self._create_queue_draft(view, ())

    def set_move(
        self, view: View, draft: Draft, get_move: Callable[[Battlefield, Mech], Move]
    ) -> Draft:
        """Set `draft.move` to the result of `get_move`. Raise `IllegalOrder` if it is illegal."""
        battlefield = self.get_battlefield(view, draft)
        move = get_move(battlefield, battlefield[draft.focus])
        draft = replace(draft, move=replace(move, masc=True) if draft.masc else move)
        assert draft.move
        plan_move(battlefield, draft.move)
        if not self.is_immediate(draft):
            queues.preview_queued_moves(view, drafts.list_drafted_moves(view, draft))
        return draft

    def edit_draft(self, view: View, draft: Draft, control: str, values: Sequence[str]) -> Draft:
        if control == DISCARD or (control == "other" and values[0] == DISCARD):
            return self.create_draft(view)
        if control == "mech":
            if not self.is_immediate(draft) and values[0] != draft.focus:
                # queue `draft.move` first
                draft = self._create_queue_draft(view, drafts.list_drafted_moves(view, draft))
            return self._select_mech(view, draft, values[0])
        if control == "zoom" or (control == "where" and hex_picker.is_area(values[0])):
            return hex_picker.set_area(draft, values[0])
        if control == "other" and values[0] == RESELECT_MOVE:
            return self._select_mech(view, draft, draft.focus)
        if control.startswith(ADVICE_PREFIX):
            return self._apply_advice(view, draft, control.removeprefix(ADVICE_PREFIX))
        if control == "plan":
            return self._plan_remaining_moves(view, draft)
        if control == "unless":
            return replace(draft, unless_within=int(values[0]))
        if control in ("more", "clear"):
            return self._create_queue_draft(
                view, drafts.list_drafted_moves(view, draft) if control == "more" else ()
            )
        if control == "other" and values[0] == DODGE and draft.move:
            return replace(draft, move=replace(draft.move, will_dodge=not draft.move.will_dodge))
        if control == "other" and values[0] == MASC:
            return replace(self._select_mech(view, draft, draft.focus), masc=not draft.masc)
        orders = (
            list_equipment_orders(view.battlefield[draft.focus], draft.move) if draft.move else {}
        )
        if control == "other" and values[0] in orders:
            return replace(draft, move=orders[values[0]])
        if control == "other" and values[0] == REST_STAY:
            return self._hold_remaining_mechs(view, draft)
        if control == "where":
            hex = parse_hex(view.board, values[0])
            return self._change_move(view, draft, partial(find_move_facing_enemy, destination=hex))
        if control in self.modals:
            arguments = (
                MoveArguments(destination=values[0])
                if control == "hex"
                else MoveArguments(steps=values[0])
            )
            return self._change_move(view, draft, arguments.to_move)
        list_moves = list_move_endings if control == "ending" else list_special_moves

        def get_selected_move(battlefield: Battlefield, mech: Mech) -> Move:
            if move := list_moves(battlefield, mech, draft.move).get(values[0]):
                return move
            raise IllegalOrder("That move is no longer possible. Choose another.")

        return self._change_move(view, draft, get_selected_move)

    def _change_move(
        self, view: View, draft: Draft, get_move: Callable[[Battlefield, Mech], Move]
    ) -> Draft:
        """Replace `draft.move`, keeping its equipment orders and, if legal, its dodge order."""
        changed = self.set_move(view, draft, get_move)
        if draft.move and changed.move:
            move_with_orders = replace(changed.move, stealth=draft.move.stealth, ams=draft.move.ams)
            changed = replace(changed, move=move_with_orders)
        if not (draft.move and draft.move.will_dodge and changed.move):
            return changed
        dodging = replace(changed.move, will_dodge=True)
        if _may_dodge(dodging) and is_legal(self.get_battlefield(view, draft), dodging):
            return replace(changed, move=dodging)
        return replace(changed, notes=("It cannot dodge after that move.",))

    def _apply_advice(self, view: View, draft: Draft, letter: str) -> Draft:
        suggestions = self._list_advice(view, draft)
        if (suggestion := dict(zip(ADVICE_LETTERS, suggestions, strict=False)).get(letter)) is None:
            raise IllegalOrder("That move is no longer suggested. Choose another.")
        return self._change_move(
            view, replace(draft, advice=suggestions), lambda *_: suggestion.move
        )

    def _plan_remaining_moves(self, view: View, draft: Draft) -> Draft:
        """Return `draft` with a suggested move for each remaining 'Mech.

        These moves have no conditions, since each failed condition costs the player another visit.
        """
        if not view.config.advice:
            raise IllegalOrder("This match is played without advice.")
        drafted_moves = drafts.list_drafted_moves(view, draft)
        remaining_moves = (
            replace(entry, unless_within=0)
            for entry in plan_queued_moves(view, DEFAULT_STYLE, drafted_moves)
        )
        return self._create_queue_draft(view, (*drafted_moves, *remaining_moves))

    def _hold_remaining_mechs(self, view: View, draft: Draft) -> Draft:
        queued = drafts.list_drafted_moves(view, draft)
        remaining_mechs = queues.list_plannable_mechs(
            view, queues.preview_queued_moves(view, queued)
        )
        return self._create_queue_draft(
            view,
            [
                *queued,
                *(QueuedMove(Move(mech.tag), mech.hex, mech.facing) for mech in remaining_mechs),
            ],
        )

    def _can_plan_others(self, view: View, draft: Draft) -> bool:
        battlefield = self.get_battlefield(view, draft)
        must_go_now = is_mid_move(battlefield[draft.focus]) or (
            draft.move and draft.move.leaves_play
        )
        return not must_go_now and len(queues.list_plannable_mechs(view, battlefield)) > 1

    def get_order(self, view: View, draft: Draft) -> Order | None:
        if self.is_immediate(draft):
            return MoveMech(draft.move) if draft.move else None
        return QueueMoves(queues.get_queue_turn(view), drafts.list_drafted_moves(view, draft))

    def get_confirmation_question(self, view: View, draft: Draft) -> str | None:
        if not (draft.move and draft.move.leaves_play):
            entries = drafts.list_drafted_moves(view, draft)
            added = [entry for entry in entries if entry not in drafts.list_confirmed_moves(view)]
            warnings = drafts.find_broken_conditions(view, entries)
            if broken_warnings := [warnings[entry] for entry in added if entry in warnings]:
                return f"{broken_warnings[0]} Queue it all the same?"
            return format_own_target_question(
                view, (entry.move.ram for entry in added if entry.move.ram)
            )
        action = "Eject from" if draft.move.eject else "Leave the map with"
        return f"{action} {view.battlefield[draft.focus]}? {format_exit_warning(view, draft.move)}"

    def render_page(self, view: View, draft: Draft) -> Page:
        battlefield = self.get_battlefield(view, draft)
        lines = [*self._format_queue_lines(view, draft), *format_note_lines(draft)]
        title = self._format_title(view, draft)
        preview_view = view.replace_state(mechs=_apply_teammate_moves(view, battlefield).mechs)
        if not draft.focus:
            planned_overlay = MapOverlay(
                required_hexes=tuple(
                    battlefield[entry.move.mech].hex for entry in drafts.get_queued_moves(draft)
                )
            )
            enemies = _find_nearest_enemy_hexes(
                battlefield, planned_overlay.required_hexes, view.side
            )
            overlay = replace(planned_overlay, focus=enemies, has_sparse_labels=True)
            return Page(
                title,
                lines,
                [self._build_buttons(view, draft)],
                partial(render_close_up, preview_view, overlay),
            )
        mech, suggestions = battlefield[draft.focus], self._list_advice(view, draft)
        overlay = MapOverlay(focus=(mech.hex,), selected_tag=mech.tag, has_sparse_labels=True)
        if immobility_reason := get_immobility_reason(battlefield, mech):
            lines.append(f"⚠️ {mech} cannot move: {immobility_reason}.")
        lines += list_restriction_lines(mech)
        rows = self._build_selects(view, draft, battlefield, mech)
        if draft.move:
            plan = plan_move(battlefield, draft.move)
            overlay = replace(overlay, focus=(plan.end.hex, mech.hex), planned_mech=plan.end)
            lines += format_move_preview(preview_view, plan)
        elif immobility_reason:
            lines += [
                format_mech_line(preview_view, mech),
                "Pick what it does from **Other moves**.",
            ]
        else:
            reach = {
                mode: frozenset(hexes)
                for mode, hexes in find_destinations(battlefield, mech).items()
            }
            hexes = frozenset({mech.hex}).union(*reach.values())
            describe = partial(describe_hex, battlefield, mech, reach)
            rows.insert(
                1, hex_picker.create_hex_select(view.board, hexes, mech.hex, draft.area, describe)
            )
            overlay = hex_picker.zoom_to_area(replace(overlay, reachable_hexes=reach), draft, hexes)
            lines += [
                format_mech_line(preview_view, mech),
                f"MP: {format_mp_line(battlefield, mech)}.",
            ]
        if not overlay.is_zoomed:
            enemies = _find_nearest_enemy_hexes(battlefield, overlay.focus, view.side)
            overlay = replace(overlay, required_hexes=(mech.hex,), focus=(*overlay.focus, *enemies))
        plans = [plan_move(battlefield, entry.move) for entry in suggestions]
        overlay = replace(
            overlay,
            suggested_ends={
                letter: plan.end for letter, plan in zip(ADVICE_LETTERS, plans, strict=False)
            },
        )
        lines += [
            f"**{letter}** {capitalize_first(format_move(view, plan))}: "
            f"{explain_advice(battlefield, entry, plan)}"
            for letter, entry, plan in zip(ADVICE_LETTERS, suggestions, plans, strict=False)
            if not draft.move
        ]
        return Page(
            title,
            lines,
            self._build_rows(view, draft, rows, suggestions),
            overview=partial(render_close_up, preview_view, overlay),
        )

    def _format_title(self, view: View, draft: Draft) -> str:
        return (
            "Move"
            if self.is_immediate(draft)
            else f"Plan turn {queues.get_queue_turn(view)}'s moves"
        )

    def _list_advice(self, view: View, draft: Draft) -> tuple[Advice, ...]:
        """Return the suggested moves for the focused 'Mech.

        They are computed only while `draft.move` is None, so a typed move never waits for them.
        """
        battlefield = self.get_battlefield(view, draft)
        if (
            not view.config.advice
            or draft.area
            or draft.masc
            or get_immobility_reason(battlefield, battlefield[draft.focus])
        ):
            return ()
        if draft.move:
            return draft.advice
        taken_hexes = {end.hex for end in preview_teammate_moves(view)}
        suggestions = suggest_moves(view, battlefield, battlefield[draft.focus])
        return tuple(
            suggestion
            for suggestion in suggestions
            if not taken_hexes or plan_move(battlefield, suggestion.move).end.hex not in taken_hexes
        )

    def _build_rows(
        self, view: View, draft: Draft, selects: list[Row], suggestions: Sequence[Advice]
    ) -> list[Row]:
        """Arrange `selects` and the buttons within Discord's five rows of five buttons."""
        letter_buttons = [
            Button(
                letter, f"{ADVICE_PREFIX}{letter}", PRIMARY, disabled=suggestion.move == draft.move
            )
            for letter, suggestion in zip(ADVICE_LETTERS, suggestions, strict=False)
        ]
        rows = [row for row in selects if not isinstance(row, Select) or row.options]
        buttons = self._build_buttons(view, draft)
        if len(rows) + 2 > MAX_ROW_COUNT:
            return [*rows, buttons]
        buttons = [*letter_buttons[MAX_BUTTONS_PER_ROW:], *buttons]
        if len(buttons) > MAX_BUTTONS_PER_ROW:
            buttons = [button for button in buttons if button.id != "steps"][:MAX_BUTTONS_PER_ROW]
        return (
            [letter_buttons[:MAX_BUTTONS_PER_ROW], buttons, *rows]
            if letter_buttons
            else [*rows, buttons]
        )

    def _format_queue_lines(self, view: View, draft: Draft) -> list[str]:
        return [] if self.is_immediate(draft) else drafts.format_queue_lines(view, draft)

    def _has_changes(self, view: View, draft: Draft) -> bool:
        drafted = drafts.list_drafted_moves(view, draft)
        return not self.is_immediate(draft) and drafted not in (
            (),
            drafts.list_confirmed_moves(view),
        )

    def _build_selects(
        self, view: View, draft: Draft, battlefield: Battlefield, mech: Mech
    ) -> list[Row]:
        ending_options = []
        for key, move in (
            list_move_endings(battlefield, mech, draft.move).items() if draft.move else ()
        ):
            end = plan_move(battlefield, move).end
            label = f"{end.activity.mode.capitalize()}, facing {end.facing.name}"
            ending_options.append(
                Option(label, key, f"{end.activity.mp_spent} MP", move == draft.move)
            )
        other_options = [
            Option(name, name)
            for name, move in list_special_moves(battlefield, mech, draft.move).items()
            if self.is_immediate(draft) or battlefield.is_plotted or not move.leaves_play
        ]
        if draft.move and not get_immobility_reason(battlefield, mech):
            other_options.insert(0, Option("Go somewhere else", RESELECT_MOVE))
        if draft.move and _may_dodge(draft.move):
            label = "Do not dodge" if draft.move.will_dodge else "Dodge if shoved into"
            other_options.append(
                Option(label, DODGE, "With MP to spare, roll to step out of a domino")
            )
        if can_use_masc(mech):
            risk = f"If the run needs it, it must roll {get_masc_target(mech)}+"
            other_options.append(
                Option("Do without MASC" if draft.masc else "Run with MASC", MASC, risk)
            )
        other_options += (
            [Option(name, name) for name in list_equipment_orders(mech, draft.move)]
            if draft.move
            else []
        )
        if self._can_plan_others(view, draft):
            other_options.append(
                Option("All my other 'Mechs stay put" if draft.move else "All stay put", REST_STAY)
            )
        if self._has_changes(view, draft):
            other_options.append(Option(_DISCARD_LABEL, DISCARD))
        rows: list[Row] = [
            create_mech_select(view, self.list_movable_mechs(view, draft), mech.tag, "Which 'Mech"),
            Select("Mode and facing", "ending", ending_options),
            Select("Other moves", "other", other_options),
        ]
        if draft.move and not (self.is_immediate(draft) or battlefield.is_plotted):
            names = {0: "Play it whatever the enemy does"} | {
                within: f"Unless an enemy ends within {format_count(within, 'hex')} of there"
                for within in sorted({*CONDITION_RANGES, draft.unless_within} - {0})
            }
            options = [
                Option(names[name], str(name), is_selected=name == draft.unless_within)
                for name in names
            ]
            rows.append(Select("Condition", "unless", options))
        return rows

    def _build_buttons(self, view: View, draft: Draft) -> list[Button]:
        buttons = [
            Button("Confirm", CONFIRM, SUCCESS, disabled=not drafts.list_drafted_moves(view, draft))
        ]
        if not draft.focus:
            discard = [Button(_DISCARD_LABEL, DISCARD)] if self._has_changes(view, draft) else []
            return [*buttons, *discard]
        battlefield = self.get_battlefield(view, draft)
        has_others = self._can_plan_others(view, draft)
        if has_others and view.config.advice:
            label = (
                "Plan the rest for me"
                if drafts.list_drafted_moves(view, draft)
                else "Plan all for me"
            )
            buttons.append(Button(label, "plan"))
        if draft.move and has_others:
            label = "Plan my other 'Mechs too" if self.is_immediate(draft) else "Plan the next"
            buttons.append(Button(label, "more"))
        if not get_immobility_reason(battlefield, battlefield[draft.focus]):
            buttons.append(Button("Go to hex…", "hex"))
            buttons += [] if draft.move and has_others else [Button("Steps…", "steps")]
        return buttons


class QueuePanel(MovePanel):
    """A move panel that is available at any time. Its moves are played on the player's turn."""

    name, decision_kind = "queue", None
    immediate_controls = ("clear",)
    is_resumable = True

    def get_scope(self, view: View) -> int:
        check_playing(view)
        if not may_queue(view):
            raise IllegalOrder("Moves can be planned while you have 'Mechs on the board.")
        return queues.get_queue_turn(view)

    def check_scope(self, view: View, scope: int) -> None:
        if scope != self.get_scope(view):
            raise OutOfTurnError(f"That plan was for turn {scope}, and the match has moved on.")

    def is_immediate(self, draft: Draft) -> bool:
        return False

    def create_draft(self, view: View) -> Draft:
        try:
            return self._create_queue_draft(view, drafts.list_confirmed_moves(view))
        except UserError:
            # The queue has become illegal and will stop when it is due, so start a new one.
            return self._create_queue_draft(view, ())

    def resume_draft(self, view: View, draft: Draft) -> Draft:
        """Return the current queue, plus the unconfirmed moves in `draft` that are legal."""
        drafted = drafts.list_drafted_moves(view, draft)
        if (
            draft.move
            and draft.standing == drafts.list_confirmed_moves(view)
            and not drafts.get_rejection_reason(view, drafted)
        ):
            return draft
        changes = [entry for entry in drafted if entry not in draft.standing]
        changed_tags = {entry.move.mech for entry in changes}
        retained_moves = [
            entry
            for entry in drafts.get_queued_moves(self.create_draft(view))
            if entry.move.mech not in changed_tags
        ]
        if drafts.get_rejection_reason(view, retained_moves):  # they depend on a redrafted move
            return self.create_draft(view)
        notes = []
        for entry in changes:
            if reason := drafts.get_rejection_reason(view, [*retained_moves, entry]):
                notes.append(
                    f"Your draft for {view.battlefield[entry.move.mech]} is dropped. {reason}"
                )
            else:
                retained_moves.append(entry)
        return replace(self._create_queue_draft(view, retained_moves), notes=tuple(notes))

    def _format_queue_lines(self, view: View, draft: Draft) -> list[str]:
        lines = super()._format_queue_lines(view, draft)
        stored = QueueMoves(view.plans.queue_turn, drafts.list_confirmed_moves(view))
        if rejection_reason := get_rejection_reason(view, stored):
            tags = ", ".join(entry.move.mech for entry in stored.moves)
            reason = rejection_reason.partition(" Still to plan")[0]
            lines.insert(0, f"⚠️ As things stand, your queue for {tags} will stop. {reason}")
        return lines

    def replan_mech(self, view: View, draft: Draft, tag: str) -> Draft:
        """Focus `draft` on the 'Mech `tag`, removing any move that it has in the queue."""
        others = [
            entry for entry in drafts.list_drafted_moves(view, draft) if entry.move.mech != tag
        ]
        draft = replace(self._create_queue_draft(view, others), notes=draft.notes)
        if tag not in (mech.tag for mech in self.list_movable_mechs(view, draft)):
            turn = queues.get_queue_turn(view)
            raise IllegalOrder(f"{view.battlefield[tag]} has no move of yours left on turn {turn}.")
        return replace(draft, focus=tag)

    def _build_buttons(self, view: View, draft: Draft) -> list[Button]:
        cancel = [Button("Cancel my queue", "clear", DANGER)] if view.plans.queue else []
        return [*super()._build_buttons(view, draft)[: MAX_BUTTONS_PER_ROW - len(cancel)], *cancel]


MOVE_PANEL, QUEUE_PANEL = MovePanel(), QueuePanel()
