"""Format undos and approval requests.

Orders are described from public events, so the text never reveals that a plan gave one.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from readmodels.escaping import escape_markdown_line
from readmodels.match_info import PlayerView
from render.repairs import describe_public_order, list_result_lines
from render.reporting.reports import format_report
from render.text import format_relative_time, truncate_text
from rules.events import Event
from rules.formatting import format_list
from scenarios.model.events import PlayerReplaced, Rewound, SecretOpened
from scenarios.model.orders import PlanAhead, QueueMoves, SetFloor
from scenarios.model.view import View
from scenarios.phases.bidding import format_bid

_MAX_ORDER_TEXT_LENGTH = 300
_MAX_QUOTED_LINE_COUNT = 4
_LINE_PATTERN = re.compile(r"^((?:-#|-|>|#+) )?(\S.*?) *$", re.MULTILINE)


class UndoResult(Enum):
    DONE = auto()  # an order was undone
    CANCELLED = auto()  # a plan was cancelled
    ASKED = auto()  # the opponent must approve
    AMBIGUOUS = auto()  # the player must choose what to undo


class ApprovalReason(StrEnum):
    """A reason that an undo requires the opponent's approval."""

    DICE = "dice have been rolled"
    SECRET = "a secret has been shown"
    SECRET_TESTED = "play has been checked against a secret, such as hidden mines"
    OPPONENT = "your opponent has acted"
    OTHERS = "another player has acted"
    TIME = "your time for it has run out"


@dataclass(frozen=True, slots=True)
class UndoOutcome:
    """The outcome of a player's /undo."""

    result: UndoResult
    order_text: str = ""
    plan_text: str = ""
    approval_reasons: Sequence[ApprovalReason] = ()
    discarded_events: Sequence[Event] = ()
    token: str = ""  # identifies the approval request
    expires_at: float | None = None


def format_order(player_view: PlayerView, seat: int, events: Sequence[Event]) -> str:
    """Return the turn, phase and description of the first order in `events`, escaped."""
    return truncate_text(
        escape_markdown_line(describe_public_order(player_view, seat, events)),
        _MAX_ORDER_TEXT_LENGTH,
    )


def format_strikethrough(lines: Iterable[str]) -> list[str]:
    r"""Strike through each of `lines`, keeping line-start Markdown outside the markers.

    >>> format_strikethrough(["W1 walks.", "Sealed.\n-# `0a1b`"])
    ['~~W1 walks.~~', '~~Sealed.~~\n-# ~~`0a1b`~~']
    """
    return [_LINE_PATTERN.sub(r"\1~~\2~~", line) for line in lines]


def format_undone(player_view: PlayerView, seat: int | None, events: Sequence[Event]) -> list[str]:
    """Return the post for an undo of `events` by `seat`, or by an organizer if None."""
    actor = "An organizer" if seat is None else player_view.format_player(seat)
    lines = format_report(player_view, events, omitted_types=(Rewound, PlayerReplaced))
    lines += list_result_lines(player_view.match_info, events)
    lines = lines or [escape_markdown_line(describe_public_order(player_view, seat, events))]
    # The earlier posts show the rest, struck out.
    notes = ["-# All that followed is struck out above."] * (len(lines) > _MAX_QUOTED_LINE_COUNT)
    if any(isinstance(event, SecretOpened) for event in events):
        notes.append("-# Any secret that this showed is chosen again.")
    heading = f"↩️ {actor} took back an order. Play goes back to just before:"
    return [heading, *format_strikethrough(lines[:_MAX_QUOTED_LINE_COUNT]), *notes]


def describe_cancelled_plan(view: View, cancellation: PlanAhead) -> str:
    """Return a description of the plan in `view` that `cancellation` would cancel."""
    plans = view.plans
    if isinstance(cancellation, SetFloor) and plans.floor:
        return f"your floor of {format_bid(view, plans.floor.amount)}"
    if isinstance(cancellation, QueueMoves):
        mechs = format_list(entry.move.mech for entry in plans.queue)
        return f"your queue for turn {plans.queue_turn} ({mechs})"
    return f"your plan to keep {view.keepable_tag}"


def format_undo_requested(undo: UndoOutcome) -> str:
    return (
        f"Your last order is:\n> {undo.order_text}\nSince then "
        f"{format_list(undo.approval_reasons)}, so your "
        "opponent must agree. I have asked them in the thread. Nothing changes till they do."
    )


def format_approval_request(player_view: PlayerView, seat: int, request: UndoOutcome) -> str:
    """Return the post that asks for approval of `request`, an undo or pause by `seat`.

    The first lines state the request and remain once it is answered. The last gives the conditions.
    """
    requester_name, expiry_text = (
        player_view.match_info.seats[seat].name,
        "It lapses at the next order",
    )
    expiry_text += (
        f", or {format_relative_time(request.expires_at)}." if request.expires_at else "."
    )
    match_info = player_view.match_info
    mentions = match_info.format_mentions(match_info.list_approver_seats(seat))
    prefix = f"{mentions}: {player_view.format_player(seat)} asks"
    if not request.order_text:
        return f"{prefix} to pause the clock, until either of you uses /resume.\n-# {expiry_text}"
    return (
        f"{prefix} to take back their last order, and go back to just before it:\n> "
        f"{request.order_text}\n"
        "-# Dice would be rolled afresh, and any secret that has been shown chosen again. Your "
        f"plans would stay. {requester_name} would have the time that was left then, or a "
        "quarter of the "
        f"limit if that is more, but never more than their clock shows now. {expiry_text}"
    )
