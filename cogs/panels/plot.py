"""The move panel for sealed movement: all moves are drafted, then sealed together."""

from collections.abc import Sequence
from dataclasses import replace

from cogs.interactions.messages import SUCCESS, Button, Option, Select
from cogs.panels import queue_drafts as drafts
from cogs.panels.base import CONFIRM, DISCARD, Draft, Page, describe_pending_orders
from cogs.panels.move import MovePanel
from rules.errors import IllegalOrder
from rules.formatting import format_list
from rules.mech import Mech
from scenarios.model.orders import PlotMoves
from scenarios.model.plans import QueuedMove
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.phases.plots import get_sealed_moves, preview_teammate_moves
from scenarios.phases.turn_order import check_mech_in_decision
from scenarios.plans.queues import convert_queue_to_plot, list_plannable_mechs, preview_queued_moves

_DELEGATE_ATTACKS, _CLEAR_PLOT = "leave attacks", "clear"


class PlotPanel(MovePanel):
    name = "plot"
    is_resumable = True

    def is_immediate(self, draft: Draft) -> bool:
        return False

    def create_draft(self, view: View) -> Draft:
        draft = self._create_queue_draft(
            view, get_sealed_moves(view) or convert_queue_to_plot(view)
        )
        return replace(draft, leave_attacks=view.plans.attacks_left_turn == view.state.turn)

    def edit_draft(self, view: View, draft: Draft, control: str, values: Sequence[str]) -> Draft:
        if control == _DELEGATE_ATTACKS:
            return replace(draft, leave_attacks=not draft.leave_attacks)
        if control == "mech" and any(
            e.move.mech == values[0] for e in drafts.get_queued_moves(draft)
        ):
            return self.replan_mech(view, draft, values[0])
        edited = replace(
            super().edit_draft(view, draft, control, values), leave_attacks=draft.leave_attacks
        )
        if control in (_CLEAR_PLOT, DISCARD) or (control == "other" and values[0] == DISCARD):
            return edited
        return replace(edited, plot_order=draft.plot_order)

    def replan_mech(self, view: View, draft: Draft, tag: str) -> Draft:
        """Focus `draft` on the 'Mech `tag`, removing any move that it has in the draft."""
        check_mech_in_decision(view, tag, "cannot move")
        moves = self.get_order(view, draft).moves
        others = [entry for entry in moves if entry.move.mech != tag]
        if reason := drafts.get_rejection_reason(view, others):
            raise IllegalOrder(f"Another move counts on that one, so start afresh. {reason}")
        tags = tuple(entry.move.mech for entry in moves)
        # A 'Mech that was selected earlier and has no new move yet also keeps its index.
        plot_order = tags if set(tags) >= set(draft.plot_order) else (*draft.plot_order, *tags)
        changed = replace(
            self._create_queue_draft(view, others), focus=tag, leave_attacks=draft.leave_attacks
        )
        return replace(changed, plot_order=plot_order)

    def get_order(self, view: View, draft: Draft) -> PlotMoves:
        moves = drafts.list_drafted_moves(view, draft)
        restored = _sort_moves(moves, draft.plot_order)
        is_illegal = restored != moves and drafts.get_rejection_reason(view, restored)
        return PlotMoves(moves if is_illegal else restored, draft.leave_attacks)

    def get_confirmation_question(self, view: View, draft: Draft) -> str | None:
        assert view.decision
        moves = self.get_order(view, draft).moves
        unplotted_mechs = list_plannable_mechs(view, preview_queued_moves(view, moves))
        if idle_names := [str(mech) for mech in unplotted_mechs if mech.tag in view.decision.mechs]:
            return (
                f"{format_list(idle_names)} will stand still, with no move plotted. Seal it "
                "all the same?"
            )
        for entry in moves:
            if entry.move.leaves_play:
                return super().get_confirmation_question(
                    view, Draft(focus=entry.move.mech, move=entry.move)
                )
        return super().get_confirmation_question(view, draft)

    def _format_title(self, view: View, draft: Draft) -> str:
        return f"Plot turn {view.state.turn}'s moves"

    def _format_queue_lines(self, view: View, draft: Draft) -> list[str]:
        assert view.decision
        sealed, drafted_moves = get_sealed_moves(view), self.get_order(view, draft).moves
        is_last = all(decision.seat == view.seat for decision in view.pending_decisions)
        lines = [
            "Yours is the last plot, so all are played when you confirm."
            if is_last
            else f"Secret. You can change them until {describe_pending_orders(view)} are in."
        ]
        lines += [
            f"🤝 {text}"
            for teammate_view in view.teammates
            for text in drafts.format_moves(teammate_view, get_sealed_moves(teammate_view)).values()
        ]
        for entry, text in drafts.format_moves(view, drafted_moves).items():
            if entry.move != draft.move:
                lines.append(f"{'🔒' if entry in sealed else '✏️'} {text}")
        if drafted_moves != _sort_moves(drafted_moves, draft.plot_order):
            lines.append("⚠️ A changed move needs another to be played first, so it comes later.")
        if view.decision.answered and drafted_moves != sealed:
            lines.append("✏️ What you sealed before stands, unless you confirm this.")
            lines += [
                f"🔒 Still sealed: {text}"
                for entry, text in drafts.format_moves(view, sealed).items()
                if entry not in drafted_moves
            ]
        if draft.leave_attacks:
            lines.append("This turn's twists, volleys and blows are left to the suggestion.")
        return [*lines, *_list_collision_warnings(view, draft), ""]

    def _build_buttons(self, view: View, draft: Draft) -> list[Button]:
        if draft.focus:
            buttons = super()._build_buttons(view, draft)
            is_last = len(self.list_movable_mechs(view, draft)) == 1
            return (
                [*buttons, self._create_delegate_button(draft)]
                if draft.move and is_last
                else buttons
            )
        return [
            Button("Confirm", CONFIRM, SUCCESS),
            self._create_delegate_button(draft),
            Button("Start afresh", _CLEAR_PLOT),
        ]

    def _create_delegate_button(self, draft: Draft) -> Button:
        return Button(
            "Let me aim" if draft.leave_attacks else "Fire for me this turn", _DELEGATE_ATTACKS
        )

    def render_page(self, view: View, draft: Draft) -> Page:
        page = super().render_page(view, draft)
        if draft.focus:
            return page
        options = [
            Option(str(view.battlefield[e.move.mech]), e.move.mech)
            for e in drafts.get_queued_moves(draft)
        ]
        return replace(page, rows=[*page.rows, Select("Change a move", "mech", options)])


def _sort_moves(moves: Sequence[QueuedMove], tags: Sequence[str]) -> tuple[QueuedMove, ...]:
    """Sort `moves` in the order of `tags`. Other 'Mechs' moves follow in their own order."""
    all_tags = [*tags, *(entry.move.mech for entry in moves)]
    return tuple(sorted(moves, key=lambda entry: all_tags.index(entry.move.mech)))


def _get_stopping_mech(view: View, own_mech: Mech, teammate_mech: Mech) -> Mech:
    """Return which of `own_mech` and `teammate_mech` stops short of a shared destination.

    It is the one whose plot was first sealed later.
    """
    seats = [
        *(seal.seat for seal in view.state.seals if seal.decision_kind is DecisionKind.MOVE),
        view.seat,
    ]
    return max(
        own_mech, teammate_mech, key=lambda mech: seats.index(view.seating.get_commander(mech))
    )


def _list_collision_warnings(view: View, draft: Draft) -> list[str]:
    moves = drafts.list_drafted_moves(view, draft)
    battlefield, teammate_by_hex = (
        preview_queued_moves(view, moves),
        {end.hex: end for end in preview_teammate_moves(view)},
    )
    return [
        f"⚠️ {teammate_by_hex[end.hex]} is bound for {view.board.format_hex(end.hex)} too. "
        f"{_get_stopping_mech(view, end, teammate_by_hex[end.hex])} stops short."
        for entry in moves
        if (end := battlefield[entry.move.mech]).hex in teammate_by_hex
    ]


PLOT_PANEL = PlotPanel()
