"""The panels for a bid, and for a secret floor."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from cogs.arguments.parsing import parse_tons
from cogs.interactions.messages import (
    DANGER,
    MAX_OPTION_COUNT,
    SUCCESS,
    Button,
    ModalField,
    ModalSpec,
    Option,
    Row,
    Select,
)
from cogs.panels.base import CONFIRM, Draft, Page, Panel
from rules.errors import IllegalOrder
from scenarios.engine.legality import check_playing, validate_order
from scenarios.model.orders import Bid, DropOut, SetFloor
from scenarios.model.plans import Floor
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.opponent.bids import estimate_fair_bid
from scenarios.phases.bidding import (
    format_bid,
    get_bid_decrement,
    get_bid_unit,
    get_max_bid,
    get_max_opening_bid,
    get_min_bid,
)

LOW_BID_RATIO = 0.75  # a bid below this fraction of the previous one needs confirmation
LOW_OPENING_TONS = 100


def _get_side_names(view: View) -> tuple[str, str]:
    """Return the names of the side that is bid for and of the other side."""
    sides, bid_side = view.scenario.sides, view.scenario.bid_side
    return sides[bid_side].display_name, sides[1 - bid_side].display_name


def _describe_drop_out(view: View) -> str:
    sides, bid_side = view.scenario.sides, view.scenario.bid_side
    bid = format_bid(view, view.state.bids[-1].amount)
    return f"You will play {sides[1 - bid_side].display_name}, against " + (
        f"{bid} for {sides[bid_side].display_name}."
        if get_bid_unit(view) == "turns"
        else f"{bid} of {sides[bid_side].name}."
    )


def _get_low_opening_threshold(view: View) -> float:
    fair_amount = view.scenario.fair_bid
    return (
        LOW_BID_RATIO * fair_amount
        if fair_amount
        else LOW_OPENING_TONS * (get_bid_unit(view) == "tons")
    )


def _list_opening_bids(view: View) -> range:
    """Return evenly spaced bids that fit in one select, down from about twice the fair bid."""
    if get_bid_unit(view) == "turns":
        return range(min(get_max_opening_bid(view), MAX_OPTION_COUNT), 0, -1)
    fair_amount, min_step = estimate_fair_bid(view), get_bid_decrement(view)
    stride = min_step * max(1, round(1.5 * fair_amount / MAX_OPTION_COUNT / min_step))
    return range(
        min(
            get_max_opening_bid(view), stride * (fair_amount // stride + MAX_OPTION_COUNT * 2 // 3)
        ),
        0,
        -stride,
    )[:MAX_OPTION_COUNT]


def _format_break_even_lines(view: View) -> list[str]:
    fair_amount = view.scenario.fair_bid
    return (
        [f"-# In computer play it breaks even at about {format_bid(view, fair_amount)}."]
        if fair_amount
        else []
    )


def _format_floor(view: View, floor: Floor) -> str:
    opening = f", opening at {floor.opening}" if floor.opening else ""
    return (
        f"{format_bid(view, floor.amount)}{opening}, then "
        f"{'drop out' if floor.then_drop_out else 'ask'}"
    )


def _create_amount_select(
    view: View, placeholder: str, control: str, amounts: Sequence[int], selected_amount: int | None
) -> Select:
    options = [
        Option(format_bid(view, amount), str(amount), is_selected=amount == selected_amount)
        for amount in amounts
    ]
    return Select(placeholder, control, options)


class BidPanel(Panel):
    name = decision_kind = DecisionKind.BID
    modals: ClassVar = {"type": ModalSpec("Your bid", (ModalField("How much", "180"),))}
    immediate_controls = ("drop",)

    def create_draft(self, view: View) -> Draft:
        return Draft(Bid(get_max_bid(view)) if view.state.bids else None)

    def edit_draft(self, view: View, draft: Draft, control: str, values: Sequence[str]) -> Draft:
        order = DropOut() if control == "drop" else Bid(parse_tons(values[0]))
        validate_order(view, order)
        return Draft(order)

    def render_page(self, view: View, draft: Draft) -> Page:
        bids, (bid_side, other_side) = view.state.bids, _get_side_names(view)
        tons = draft.order.amount if isinstance(draft.order, Bid) else None
        steps = (
            range(get_max_bid(view), 0, -get_bid_decrement(view))
            if bids
            else _list_opening_bids(view)
        )
        min_bid = get_min_bid(view)
        amounts = [amount for amount in steps[:25] if amount >= min_bid]
        lines = [
            f"The lowest bidder plays **{bid_side}**, with no more {get_bid_unit(view)} "
            "than they bid. "
            f"Whoever drops out plays **{other_side}**.",
            f"So far: {' → '.join(str(bid.amount) for bid in bids[-12:])}."
            if bids
            else "You open.",
            f"You may bid from {min_bid} to {get_max_bid(view):,} {get_bid_unit(view)}.",
            *_format_break_even_lines(view),
        ]
        buttons = [
            Button(
                f"Confirm {format_bid(view, tons)}" if tons else "Confirm",
                CONFIRM,
                SUCCESS,
                disabled=not tons,
            ),
            Button("Type a bid…", "type"),
            *([Button("Drop out", "drop", DANGER)] if bids else []),
        ]
        return Page(
            "Bidding",
            lines,
            [_create_amount_select(view, "Your bid", "tons", amounts, tons), buttons],
        )

    def get_confirmation_question(self, view: View, draft: Draft) -> str | None:
        bids = view.state.bids
        if not isinstance(draft.order, Bid):
            return f"Drop out? {_describe_drop_out(view)}"
        tons = draft.order.amount
        if bids and tons < LOW_BID_RATIO * bids[-1].amount:
            return (
                f"Bid {format_bid(view, tons)}? That is {bids[-1].amount - tons} under "
                f"{bids[-1].amount}."
            )
        if not bids and tons < _get_low_opening_threshold(view):
            return (
                f"Open at {format_bid(view, tons)}? If your opponent drops out, that is all you "
                "will have."
            )
        return None


class FloorPanel(Panel):
    name = "floor"
    modals: ClassVar = {
        "type": ModalSpec(
            "Your secret floor",
            (
                ModalField("The lowest you will bid", "180"),
                ModalField("Your first bid, if you open", "300", required=False),
            ),
        )
    }
    immediate_controls = ("clear",)
    self_describing_selects = ("tons", "opening")

    def get_scope(self, view: View) -> int:
        check_playing(view)
        if view.state.team_by_side:
            raise IllegalOrder("The bidding is over.")
        return 0

    def check_scope(self, view: View, scope: int) -> None:
        self.get_scope(view)

    def create_draft(self, view: View) -> Draft:
        return Draft(SetFloor(view.plans.floor) if view.plans.floor else None)

    def create_floor_draft(self, view: View, floor: Floor | None) -> Draft:
        validate_order(view, SetFloor(floor))
        return Draft(SetFloor(floor))

    def edit_draft(self, view: View, draft: Draft, control: str, values: Sequence[str]) -> Draft:
        floor = draft.order.floor if isinstance(draft.order, SetFloor) else None
        if control == "tons":
            floor = replace(floor or Floor(0), amount=int(values[0]))
        elif control == "opening" and floor:
            floor = replace(floor, opening=int(values[0]))
        elif control == "type":
            floor = replace(floor or Floor(0), amount=parse_tons(values[0]))
            if values[1].strip():
                floor = replace(floor, opening=parse_tons(values[1]))
            elif floor.opening and floor.opening < floor.amount:
                floor = replace(floor, opening=None)
        elif control == "then" and floor:
            floor = replace(floor, then_drop_out=not floor.then_drop_out)
        return self.create_floor_draft(view, None if control == "clear" else floor)

    def render_page(self, view: View, draft: Draft) -> Page:
        floor = draft.order.floor if isinstance(draft.order, SetFloor) else None
        lines = [
            f"I will underbid your opponent by {format_bid(view, get_bid_decrement(view))} for "
            "you, down to "
            "your floor. They never see it.",
            *_format_break_even_lines(view),
        ]
        buttons = [
            Button("Confirm", CONFIRM, SUCCESS, disabled=not floor),
            Button("Type it…", "type"),
        ]
        min_bid = get_min_bid(view)
        amounts = [
            opening
            for opening in _list_opening_bids(view)
            if min_bid <= opening <= get_max_bid(view)
        ]
        rows: list[Row] = [
            _create_amount_select(
                view, "Your floor", "tons", amounts, floor.amount if floor else None
            )
        ]
        if floor:
            fallback_text = "drop out" if floor.then_drop_out else "ask you"
            lines.append(
                f"Floor: **{format_bid(view, floor.amount)}**. Below that I will "
                f"**{fallback_text}**."
            )
            if not view.state.bids:
                opening = f"bid {floor.opening}" if floor.opening else "ask you for a first bid"
                lines.append(f"If you are the opener I will {opening}.")
                opening_amounts = [amount for amount in amounts if amount >= floor.amount]
                rows.append(
                    _create_amount_select(
                        view, "Your first bid", "opening", opening_amounts, floor.opening
                    )
                )
            label = "Then ask me instead" if floor.then_drop_out else "Then drop out instead"
            buttons.append(Button(label, "then"))
        if floor and floor == view.plans.floor:
            lines.append("🔒 This floor is set.")
        elif view.plans.floor:
            lines.append(
                f"✏️ A draft. Until you confirm, it is {_format_floor(view, view.plans.floor)}."
            )
        elif floor:
            lines.append("✏️ A draft. You have no floor until you confirm.")
        if view.plans.floor:
            buttons.append(Button("Cancel my floor", "clear", DANGER))
        return Page("Secret bid floor", lines, [*rows, buttons])

    def get_confirmation_question(self, view: View, draft: Draft) -> str | None:
        """Return the warning for the bid or drop-out that the floor in `draft` must cause."""
        floor = draft.order.floor if isinstance(draft.order, SetFloor) else None
        bids, is_own_bid = view.state.bids, view.decision and view.decision.kind is DecisionKind.BID
        if floor and floor.opening and is_own_bid and not bids:
            return BID_PANEL.get_confirmation_question(view, Draft(Bid(floor.opening)))
        if not (floor and floor.then_drop_out and bids and floor.amount > get_max_bid(view)):
            return None
        reason = (
            f"The bid is {format_bid(view, bids[-1].amount)}, so with a floor of "
            f"{floor.amount} you "
            "drop out"
        )
        if is_own_bid:
            return f"Drop out? {reason} at once. {_describe_drop_out(view)}"
        return f"{reason} as soon as your opponent bids. Set it all the same?"


BID_PANEL, FLOOR_PANEL = BidPanel(), FloorPanel()
