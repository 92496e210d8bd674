"""Base types for panels. A panel is a pure function from a view and a draft to a page."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

from cogs.interactions.messages import (
    MAX_OPTION_COUNT,
    Drawing,
    ModalField,
    ModalSpec,
    Option,
    Row,
    Select,
)
from render.status import format_mech_condition
from render.text import format_mech_name
from rules.formatting import format_list
from rules.hexes import Hex
from rules.mech import Mech
from rules.moves.steps import Move
from scenarios.builder.search import DesignFilter
from scenarios.engine.legality import require_open_decision
from scenarios.model.orders import Order
from scenarios.model.plans import QueuedMove
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.opponent.advice import Advice
from scenarios.serialization.codec import (
    dump_canonical_json,
    dump_tagged,
    load_tagged,
    parse_data,
    to_data,
)

CONFIRM, CONFIRM_WARNING, BACK, PAGE_PREFIX = "confirm", "sure", "back", "page:"
DISCARD = "discard"
HEX_MODAL = ModalSpec("Which hex?", (ModalField("A hex, and a facing if you like", "{hex} SW"),))


@dataclass(frozen=True)
class Draft:
    """An unconfirmed order and the panel's editing state."""

    order: Order | None = None
    focus: str = ""  # the 'Mech, or other part of the order, being edited
    target: str = ""  # the selected target, such as an enemy's tag
    area: str = ""  # the map area selected in the hex picker
    move: Move | None = None  # the move being edited
    unless_within: int = 0
    pages: Mapping[str, int] = field(default_factory=dict)  # page index, by select id
    notes: tuple[str, ...] = ()  # side effects of the last edit
    pinned: tuple[int, ...] = ()  # indexes of placements whose hex the player chose
    turned: tuple[int, ...] = ()  # indexes of placements whose facing the player chose
    standing: tuple[QueuedMove, ...] = ()  # the confirmed queue that this draft is based on
    refusals: int = 0  # rejected selections; distinguishes a redrawn page from its predecessor
    search: DesignFilter = field(default_factory=DesignFilter)  # the design filter
    advice: tuple[Advice, ...] = ()  # for the focused 'Mech, saved once one is picked
    leave_attacks: bool = False  # use the suggested attacks after a plot
    masc: bool = False  # show the hexes that the focused 'Mech can reach with MASC
    suggestion_hash: str = ""  # of the suggested force, to detect later edits
    plot_order: tuple[str, ...] = ()  # the order of a plot's tags before a move was changed

    def to_json(self) -> str:
        order = dump_tagged(self.order) if self.order else None
        return dump_canonical_json({**to_data(replace(self, order=None)), "order": order})

    @staticmethod
    def from_json(text: str) -> Draft:
        data = json.loads(text)
        order = load_tagged(Order, data["order"]) if data["order"] else None
        return replace(parse_data(Draft, {**data, "order": None}), order=order)


@dataclass(frozen=True)
class Page:
    """A panel's content. Component ids are control names, which `flow` expands."""

    title: str
    lines: Sequence[str]
    rows: Sequence[Row]
    picture: Drawing | None = None  # between the text and the controls
    overview: Drawing | None = None  # above the text, and wider


DraftEdit = Callable[[View, Draft], Draft]


class Panel(ABC):
    name: ClassVar[str]
    decision_kind: ClassVar[DecisionKind | None] = None
    modals: ClassVar[Mapping[str, ModalSpec]] = {}  # by the control that opens each
    is_resumable: ClassVar[bool] = False  # whether reopening restores the last draft
    builds_force: ClassVar[bool] = False  # whether its view needs `sources`
    immediate_controls: ClassVar[tuple[str, ...]] = ()  # controls that submit without Confirm
    # Selects whose option labels fully describe their effect, so Confirm is accepted before the
    # updated preview is shown.
    self_describing_selects: ClassVar[tuple[str, ...]] = ()

    def get_scope(self, view: View) -> int:
        """Return a number that changes when this panel's drafts become stale.

        Raise `IllegalOrder` if the panel is not available in `view`.
        """
        return require_open_decision(view, self.decision_kind).id

    def check_scope(self, view: View, scope: int) -> None:
        require_open_decision(view, self.decision_kind, scope)

    @abstractmethod
    def create_draft(self, view: View) -> Draft: ...

    def resume_draft(self, view: View, draft: Draft) -> Draft:
        """Return the stored `draft` updated for `view`. Used only if `is_resumable`."""
        return draft

    def get_example_hex(self, view: View, draft: Draft) -> Hex | None:
        """Return the hex that replaces `{hex}` in modal placeholders, or None."""
        return None

    @abstractmethod
    def edit_draft(self, view: View, draft: Draft, control: str, values: Sequence[str]) -> Draft:
        """Return `draft` after `control` is used with `values`, or raise `IllegalOrder`."""

    @abstractmethod
    def render_page(self, view: View, draft: Draft) -> Page: ...

    def get_order(self, view: View, draft: Draft) -> Order | None:
        """Return the order that Confirm would submit for `draft`, or None."""
        return draft.order

    def get_confirmation_question(self, view: View, draft: Draft) -> str | None:
        """Return a warning to confirm before `draft` is submitted, or None if it is not risky."""
        return None


def describe_pending_orders(view: View) -> str:
    return "everyone's orders" if view.config.has_teams else "your opponent's orders"


def format_note_lines(draft: Draft) -> list[str]:
    return [f"⚠️ {note}" for note in draft.notes]


def format_own_target_question(view: View, target_tags: Iterable[str]) -> str | None:
    """Return a warning if `target_tags` has any of the player's 'Mechs, otherwise None.

    `Mech.is_enemy_controlled` makes such an attack legal.
    """
    own_mechs = [
        mech
        for tag in dict.fromkeys(target_tags)
        if (mech := view.battlefield[tag]).side == view.side
    ]
    if not own_mechs:
        return None
    return f"Attack your own {format_list(map(str, own_mechs))}? The damage is to your own force."


def paginate_select(select: Select, draft: Draft) -> Select:
    """Return the current page of `select`, with a "More" option if it has several pages."""
    if len(select.options) <= MAX_OPTION_COUNT:
        return select
    page_size = MAX_OPTION_COUNT - 1
    page_count = -(-len(select.options) // page_size)
    page_index = draft.pages.get(select.id, 0) % page_count
    next_index = (page_index + 1) % page_count
    next_label = select.options[next_index * page_size].label
    next_page_option = Option(
        f"➡️ More (page {next_index + 1} of {page_count})",
        f"{PAGE_PREFIX}{next_index}",
        f"From {next_label}",
    )
    return replace(
        select, options=[*select.options[page_index * page_size :][:page_size], next_page_option]
    )


def list_selected_on_other_pages(select: Select, draft: Draft) -> list[str]:
    """Return the selected values of `select` that are not on its current page.

    Discord submits only the values on the displayed page.
    """
    page_options = paginate_select(select, draft).options
    return [
        option.value
        for option in select.options
        if option.is_selected and option not in page_options
    ]


def create_mech_select(
    view: View, mechs: Sequence[Mech], focus_tag: str, placeholder: str
) -> Select:
    """Return a select for `mechs`. With only one it has no options, so it is not shown."""
    options = [
        Option(
            format_mech_name(view, mech),
            mech.tag,
            f"{view.board.format_hex(mech.hex)} {mech.facing.name} · {format_mech_condition(mech)}",
            mech.tag == focus_tag,
        )
        for mech in mechs
    ]
    return Select(placeholder, "mech", options if len(options) > 1 else [])
