"""Determine which draft a control applies to when its page may have been superseded.

Discord displays a selection immediately, but keeps the old buttons until the bot's edit arrives.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.matches.drafts import DraftKey, DraftPointer, DraftStore, compute_draft_token
from cogs.interactions.messages import DANGER, Select
from cogs.panels.base import Draft, Page, Panel
from rules.errors import UserError
from scenarios.engine.legality import OutOfTurnError
from scenarios.model.view import View

_OUT_OF_DATE_MESSAGE = (
    "That panel is out of date: you have given an order since, so this changed nothing."
)


@dataclass(frozen=True)
class DraftVersions:
    pressed: Draft  # the draft that the control was rendered for
    current: Draft  # includes every edit made since
    is_visible_on_page: bool  # whether the pressed page, with its selections, shows `current`

    def is_confirmable(self, view: View, panel: Panel) -> bool:
        """Return whether the page on which Confirm was pressed displayed the current order."""
        if self.is_visible_on_page and not self.current.notes:
            return True
        return self.pressed == self.current or (
            self.pressed.refusals == self.current.refusals
            and panel.get_order(view, self.pressed) == panel.get_order(view, self.current)
        )

    def is_control_unchanged(
        self, view: View, panel: Panel, control: str, values: Sequence[str]
    ) -> bool:
        """Return whether `control` and `values` have the same labels on both drafts' pages."""
        pressed, current = (
            _get_control_labels(panel.render_page(view, draft), control, values)
            for draft in (self.pressed, self.current)
        )
        return current is not None and current == pressed


async def find_versions(
    drafts: DraftStore, key: DraftKey, panel: Panel, message_id: int, token: str
) -> DraftVersions:
    """Load the draft for `token` and the current draft of `message_id`.

    Raise `OutOfTurn` if the message has become a receipt or its drafts were discarded, and
    `UserError` if the stored draft is corrupt.
    """
    pointer = await drafts.load_pointer(key, message_id) or DraftPointer(key.slot, token)
    pressed_json = await drafts.load_draft(key, token)
    current_json = (
        pressed_json if pointer.token == token else await drafts.load_draft(key, pointer.token)
    )
    if pointer.slot != key.slot or pressed_json is None or current_json is None:
        raise OutOfTurnError(_OUT_OF_DATE_MESSAGE)
    current = Draft.from_json(current_json)
    if compute_draft_token(current_json) != pointer.token:
        raise UserError("That draft was damaged in storage. Open a new panel with /orders.")
    # Resumable panels share one draft, so an edit in any of them supersedes the others.
    if (
        panel.is_resumable
        and (latest_json := await drafts.load_draft(key))
        and latest_json != current_json
    ):
        latest = Draft.from_json(latest_json)
        if _get_order_fields(latest) != _get_order_fields(current):
            return DraftVersions(Draft.from_json(pressed_json), latest, is_visible_on_page=False)
    pressed_draft = current if pressed_json == current_json else Draft.from_json(pressed_json)
    return DraftVersions(pressed_draft, current, token in (pointer.token, pointer.chosen_on))


def _get_order_fields(draft: Draft) -> tuple[object, ...]:
    return draft.order, draft.move, draft.unless_within


def _get_control_labels(page: Page, control: str, values: Sequence[str]) -> list[str] | None:
    for row in page.rows:
        if isinstance(row, Select):
            labels = [option.label for option in row.options if option.value in values]
            if row.id == control and row.options and len(labels) == len(values):
                return [row.placeholder, *labels]
            continue
        for button in row:
            # Tags shift when a 'Mech is removed, so a double click would remove another.
            if button.id == control and not button.disabled and button.style is not DANGER:
                return [button.label]
    return None
