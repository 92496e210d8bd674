"""Base class of the two attack panels: one declaration per 'Mech, one 'Mech in focus."""

from abc import abstractmethod
from dataclasses import replace

from cogs.interactions.messages import MAX_DESCRIPTION_LENGTH, SUCCESS, Button, Select
from cogs.panels.base import (
    CONFIRM,
    DISCARD,
    Draft,
    Panel,
    create_mech_select,
    describe_pending_orders,
)
from render.text import truncate_lines
from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.weapon_plan import Volley
from rules.mech import Mech
from scenarios.engine.legality import validate_order
from scenarios.model.orders import Order
from scenarios.model.view import View


class AttackPanel[D: (Volley, PhysicalAttack)](Panel):
    is_resumable = True

    @abstractmethod
    def get_declarations(self, draft: Draft) -> tuple[D, ...]: ...

    @abstractmethod
    def create_order(self, view: View, draft: Draft, declarations: tuple[D, ...]) -> Order: ...

    @abstractmethod
    def format_differences(self, view: View, sealed: Draft, draft: Draft) -> list[str]:
        """Return lines describing the parts of `sealed` that `draft` would change."""

    def list_mechs(self, view: View) -> list[Mech]:
        assert view.decision
        return [view.battlefield[tag] for tag in view.decision.mechs]

    def list_declarations_to_submit(self, view: View, draft: Draft) -> tuple[D, ...]:
        """Return the declarations in `draft` that Confirm submits.

        These are all of them if attacks are sealed, and the focused 'Mech's in book order.
        """
        return tuple(
            declaration
            for declaration in self.get_declarations(draft)
            if view.is_sealed or declaration.mech == draft.focus
        )

    def get_focused_declaration(self, draft: Draft) -> D:
        return next(
            declaration
            for declaration in self.get_declarations(draft)
            if declaration.mech == draft.focus
        )

    def get_order(self, view: View, draft: Draft) -> Order:
        return self.create_order(view, draft, self.list_declarations_to_submit(view, draft))

    def set_declaration(self, view: View, draft: Draft, declaration: D) -> Draft:
        """Return `draft` with `declaration` set. Raise `IllegalOrder` if that is illegal."""
        declarations = self.get_declarations(draft)
        # A 'Mech without a declaration is added, so that validation below reports the reason.
        updated = tuple(
            (
                {other.mech: other for other in declarations} | {declaration.mech: declaration}
            ).values()
        )
        draft = replace(
            draft, order=self.create_order(view, draft, updated), focus=declaration.mech
        )
        validate_order(view, self.get_order(view, draft))
        return draft

    def create_mech_select(self, view: View, draft: Draft) -> Select:
        return create_mech_select(view, self.list_mechs(view), draft.focus, "Which 'Mech")

    def create_confirm_button(self, view: View, draft: Draft) -> Button:
        has_multiple = view.is_sealed and len(self.list_mechs(view)) > 1
        return Button("Confirm all" if has_multiple else "Confirm", CONFIRM, SUCCESS)

    def find_differing_sealed_draft(self, view: View, draft: Draft) -> Draft | None:
        """Return the player's sealed order as a draft if it differs from `draft`, or None."""
        sealed = self.create_draft(view) if view.decision and view.decision.answered else None
        return sealed if sealed and sealed.order != draft.order else None

    def format_heading(self, view: View, draft: Draft) -> str:
        is_changed = self.find_differing_sealed_draft(view, draft)
        return "__✏️ Your draft, not yet confirmed__" if is_changed else "__Your orders__"

    def format_sealed_status(self, view: View, draft: Draft) -> list[str]:
        """Return lines stating whether `draft` is sealed, and how a sealed order differs."""
        sealed = self.find_differing_sealed_draft(view, draft)
        if sealed is None:
            return [f"-# {self.format_confirm_hint(view)}"]
        return [
            "\n__🔒 Sealed now, where it differs__",
            truncate_lines(
                self.format_differences(view, sealed, draft), MAX_DESCRIPTION_LENGTH // 6
            ),
            "-# That is what will happen, unless you confirm the draft before "
            f"{describe_pending_orders(view)} "
            "are in.",
        ]

    def list_discard_buttons(self, view: View, draft: Draft) -> list[Button]:
        return (
            [Button("Keep what is sealed", DISCARD)]
            if self.find_differing_sealed_draft(view, draft)
            else []
        )

    def format_confirm_hint(self, view: View) -> str:
        if not view.is_sealed:
            return "Book order: this declares for one 'Mech, openly."
        if view.decision and view.decision.answered:
            return f"🔒 Sealed: you can change this until {describe_pending_orders(view)} are in."
        if any(decision.seat != view.seat for decision in view.pending_decisions):
            return (
                "✏️ A draft, until you confirm. The dice roll as soon as "
                f"{describe_pending_orders(view)} are "
                "in too, and until then you can change it."
            )
        return "Yours are the last orders, so the dice roll when you confirm."
