"""The steps to which an organizer can rewind a match. Secret orders are excluded."""

from dataclasses import dataclass
from itertools import pairwise

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.repository import (
    list_effective_orders,
    list_effective_with_replacements,
    load_order_events,
)
from db import matches
from db.models import MatchRow, OrderRow
from readmodels.match_info import PlayerView
from render.repairs import describe_public_order
from render.reporting.summary import find_predecessor_commitments
from rules.events import Event
from scenarios.model.events import PlayerReplaced
from scenarios.model.orders import Rewind
from scenarios.model.state import Commitment, Phase
from scenarios.serialization import storage


@dataclass(frozen=True, slots=True)
class RewindPoint:
    order: OrderRow
    restores: int  # the order number of the preceding position
    replaced_seats: frozenset[int]  # seats whose player was replaced after this step

    @property
    def number(self) -> int:
        return self.order.step or 0

    @property
    def is_rewind(self) -> bool:
        return self.order.restores is not None

    def format_label(self, player_view: PlayerView) -> str:
        earlier_view = player_view.rename_to_predecessors(self.replaced_seats)
        return describe_public_order(earlier_view, self.order.seat, load_order_events([self.order]))


async def _load_replacement_steps(session: AsyncSession, match_id: int) -> dict[int, int]:
    """Map each seat to the step of its last replacement, which no rewind reverts."""
    query = select(OrderRow).filter_by(match_id=match_id, seat=None).order_by(OrderRow.number)
    return {
        event.seat: row.step or 0
        for row in await session.scalars(query)
        for event in load_order_events([row])
        if isinstance(event, PlayerReplaced)
    }


def _filter_replaced_seats(replacement_steps: dict[int, int], step: int) -> frozenset[int]:
    return frozenset(seat for seat in replacement_steps if replacement_steps[seat] > step)


async def load_replaced_seats(session: AsyncSession, match_id: int, step: int) -> frozenset[int]:
    return _filter_replaced_seats(await _load_replacement_steps(session, match_id), step)


async def load_leaver_seals(session: AsyncSession, match_id: int, step: int) -> set[Commitment]:
    """Return the commitments of the players who had been replaced by `step`."""
    if not await _load_replacement_steps(session, match_id):
        return set()
    rows = await matches.list_orders(session, match_id)
    return find_predecessor_commitments(
        load_order_events(row for row in rows if (row.step or 0) <= step)
    )


async def list_rewind_points(session: AsyncSession, row: MatchRow) -> list[RewindPoint]:
    """Return the orders of `row` that can be reverted, newest first.

    A rewind is included only while it is the last public order.
    """
    rows = await matches.list_orders(session, row.id)
    snapshot_numbers = await matches.list_snapshot_numbers(session, row.id)
    effective_numbers = {row.number for row in list_effective_orders(rows)}
    excluded_phases = (Phase.OVER,) if row.phase == Phase.OVER else (Phase.OVER, Phase.READY)
    public_rows = [row for row in rows if row.step is not None]
    replacement_steps = await _load_replacement_steps(session, row.id)
    # The preceding position may be an undo's, which is equivalent to the one that it restored.
    points = [
        RewindPoint(
            order, before.number, _filter_replaced_seats(replacement_steps, order.step or 0)
        )
        for before, order in pairwise(public_rows)
        if order.number in effective_numbers
        and before.number in snapshot_numbers
        and order.phase not in excluded_phases
    ]
    last_row = public_rows[-1]
    is_rewind = last_row.order is not None and type(storage.load_order(last_row.order)) is Rewind
    if is_rewind and last_row.number - 1 in snapshot_numbers:
        points.append(RewindPoint(last_row, last_row.number - 1, frozenset()))
    return points[::-1]


async def load_events_from_step(session: AsyncSession, match_id: int, step: int) -> list[Event]:
    """Return the events that a rewind to before `step` would undo."""
    rows = list_effective_with_replacements(await matches.list_orders(session, match_id))
    return load_order_events(row for row in rows if row.step and row.step >= step)
