"""Lookup of the order that /undo would revert, independent of opponents' secret plans."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.repository import (
    MatchRepository,
    list_effective_orders,
    list_effective_parts,
    load_order_events,
)
from db.models import MatchRow, OrderRow
from rules.errors import IllegalOrder, UserError
from rules.events import Event
from rules.revisions import use_revision
from scenarios.engine import match_engine
from scenarios.engine.match_engine import Checkpoint
from scenarios.model.events import PhaseBegan
from scenarios.model.match import Match
from scenarios.model.orders import KeepChoice, PlanAhead, QueueMoves, Repair, Reseed, SetFloor
from scenarios.model.plans import NO_PLANS, Plans
from scenarios.serialization import storage
from scenarios.serialization.revision import find_revision


@dataclass(frozen=True, slots=True)
class LastOrder:
    """A player's last public order, whether submitted directly or executed by a plan."""

    row: OrderRow  # an order executed by a plan may be in an opponent's row
    retained_event_count: int | None  # the row's events before a plan's order
    earlier_match: Match
    undone_events: list[Event]  # its events and all later effective ones, after a `PhaseBegan`
    is_answered: bool  # by an opponent's plan, within the row

    @property
    def restores(self) -> int:
        return self.row.number - 1 if self.retained_event_count is None else self.row.number


async def find_last_order(
    match_repository: MatchRepository,
    session: AsyncSession,
    match_row: MatchRow,
    rows: list[OrderRow],
    seat: int,
) -> LastOrder | None:
    """Return the last public order of `seat`, or None. `rows` must be all of the match's.

    Raise `UserError` if a repair was made after that order.
    """
    last_repair_number = max((row.number for row in rows if _is_repair(row)), default=0)
    for row, retained_count in reversed(list_effective_parts(rows)):
        if last_repair_number and row.number <= last_repair_number:
            if isinstance(storage.load_order(rows[last_repair_number].order or ""), Reseed):
                raise UserError(
                    "My host has restored a backup since your last order, so only an organizer "
                    "can go back further."
                )
            raise UserError(
                "An organizer has repaired the match since your last order, so only an "
                "organizer can go back further. /judge calls one."
            )
        if row.step is None or row.seat is None:
            continue
        before = await match_repository.load_match(session, match_row, row.number - 1)
        if row.seat != seat and before.private_state.plans[seat] == NO_PLANS:
            continue
        if last_order := _find_last_order_in_row(rows, row, retained_count, before, seat):
            return last_order
    return None


def _find_last_order_in_row(
    rows: list[OrderRow], row: OrderRow, retained_count: int | None, before: Match, seat: int
) -> LastOrder | None:
    checkpoints = _compute_checkpoints(row, before)
    own_checkpoints = [
        checkpoint
        for checkpoint in checkpoints
        if checkpoint.seat == seat
        and (retained_count is None or checkpoint.events_before < retained_count)
    ]
    if not own_checkpoints and row.seat != seat:
        return None
    # A plan that executed immediately is treated as a directly submitted order.
    start, earlier = (
        (own_checkpoints[-1].events_before, own_checkpoints[-1].match)
        if own_checkpoints
        else (0, before)
    )
    later_events = load_order_events(
        later for later in list_effective_orders(rows) if later.number >= row.number
    )
    undone_events = [
        PhaseBegan(earlier.state.turn, earlier.state.phase),
        *later_events[1 + start :],
    ]
    is_answered = any(
        checkpoint.seat != seat and checkpoint.events_before >= start for checkpoint in checkpoints
    )
    return LastOrder(row, start or None, earlier if start else before, undone_events, is_answered)


def _compute_checkpoints(row: OrderRow, before: Match) -> Sequence[Checkpoint]:
    """Return the points at which plans executed within `row`.

    Only the final state is stored, so the order is replayed on `before`.
    """
    revision = find_revision(json.loads(row.events).get("rules"))
    if revision and row.order:
        with use_revision(revision), suppress(IllegalOrder):
            outcome = match_engine.apply_order(before, row.seat, storage.load_order(row.order))
            if list(outcome.events) == storage.load_events(row.events):
                return outcome.checkpoints
    return ()


def _is_repair(row: OrderRow) -> bool:
    return row.seat is None and isinstance(row.order and storage.load_order(row.order), Repair)


def find_last_plan(rows: list[OrderRow], seat: int, plans: Plans) -> tuple[int, PlanAhead] | None:
    """Return the order number of `seat`'s newest active plan, and an order to cancel it."""
    for row in reversed(rows):
        if row.seat != seat or row.order is None:
            continue
        match storage.load_order(row.order):
            case SetFloor() if plans.floor:
                return row.number, SetFloor()
            case QueueMoves() if plans.queue:
                return row.number, QueueMoves(plans.queue_turn)
            case KeepChoice() if plans.keep_choice:
                return row.number, KeepChoice(False)
    return None
