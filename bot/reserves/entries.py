"""A player's actions on their own Reserves."""

from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.referee import Referee
from bot.reserves.inventory import (
    ReserveEntry,
    ReserveInventory,
    is_within_allowance,
    load_inventory,
)
from db.models import Entrant, Tournament
from db.models.reserves import FrozenReserveEntryRow, ReserveEntryRow
from db.outbox import enqueue_post
from render.text import format_count
from rules.design import Design
from rules.errors import UserError
from rules.files.design_names import make_fuzzy_key
from scenarios.files.design_uploads import AcceptedDesign
from scenarios.serialization import storage

MAX_DESIGN_COUNT = 20  # per player, so that both lists fit in one post
APPROVAL_POST_KIND = "reserves approval"
ENTRY_MISSING_MESSAGE = "That design is no longer in those Reserves."


def format_copies(count: int) -> str:
    return f"{count} {'copy' if count == 1 else 'copies'}"


async def load_entrant(session: AsyncSession, tournament: Tournament, user_id: int) -> Entrant:
    query = select(Entrant).filter_by(tournament_id=tournament.id, user_id=user_id)
    entrant = await session.scalar(query)
    if entrant is None:
        raise UserError(f"<@{user_id}> is not in this tournament. /tournament join enters it.")
    return entrant


async def load_active_inventory(
    session: AsyncSession, tournament: Tournament, user_id: int
) -> ReserveInventory:
    """Return the Reserves of `user_id`. Raise `UserError` if not entered, or withdrawn."""
    entrant = await load_entrant(session, tournament, user_id)
    if entrant.withdrawn:
        raise UserError(f"<@{user_id}> has withdrawn from this tournament.")
    return await load_inventory(session, entrant)


def require_entry(inventory: ReserveInventory, entry_id: int) -> ReserveEntry:
    if entry := inventory.find_entry(entry_id):
        return entry
    raise UserError(ENTRY_MISSING_MESSAGE)


def find_entry_by_name(inventory: ReserveInventory, design: AcceptedDesign) -> ReserveEntry | None:
    key = make_fuzzy_key(design.name)
    return next(
        (entry for entry in inventory.active_entries if make_fuzzy_key(entry.name) == key), None
    )


async def create_entry_row(
    session: AsyncSession, inventory: ReserveInventory, design: AcceptedDesign
) -> ReserveEntryRow:
    """Insert an entry for `design` with zero copies, and return its row.

    Raise `UserError` if the name is in use or `inventory` has `MAX_DESIGN_COUNT` designs.
    """
    if existing := find_entry_by_name(inventory, design):
        raise UserError(
            f"Those Reserves already hold a {existing.name}. Change its copies, remove "
            "it first, or "
            "give this design another name."
        )
    if len(inventory.active_entries) >= MAX_DESIGN_COUNT:
        raise UserError(f"Reserves hold at most {MAX_DESIGN_COUNT} designs. Remove one first.")
    row = ReserveEntryRow(
        entrant_id=inventory.entrant.id, name=design.name, tons=design.tons, body=design.body
    )
    session.add(row)
    await session.flush()
    return row


async def discard_entry(session: AsyncSession, entry: ReserveEntry) -> None:
    """Delete `entry`, or only mark it removed if it has spent copies or is frozen in a round.

    The retained row keeps its usage counted against the allowance.
    """
    row = await session.get_one(ReserveEntryRow, entry.id)
    frozen_query = select(FrozenReserveEntryRow.copies).filter_by(holding_id=entry.id).limit(1)
    if entry.spent_copies or await session.scalar(frozen_query):
        row.copies, row.asked, row.removed = 0, 0, True
    else:
        await session.delete(row)


def request_approval(session: AsyncSession, tournament: Tournament, entry_id: int) -> None:
    enqueue_post(session, APPROVAL_POST_KIND, tournament.channel_id, holding=entry_id)


def _check_allowance(before: ReserveInventory, after: ReserveInventory) -> None:
    settings, (copies, tons) = after.settings, after.allowance_usage
    if copies <= before.allowance_usage[0] or is_within_allowance(
        settings, (replace(entry, excess_copies=0) for entry in after.entries)
    ):
        return
    excess_text = f"{format_copies(copies)}, and the allowance is {settings.copies}"
    if copies <= settings.copies:
        excess_text = f"{format_count(tons, 'ton')}, and the allowance is {settings.tons}"
    spent = sum(entry.spent_copies for entry in after.entries)
    spent_text = f" That counts {format_copies(spent)} used up or taken away." if spent else ""
    raise UserError(
        f"That would make {excess_text}.{spent_text} /reserves list shows what you hold."
    )


class ReserveEntryService:
    def __init__(self, referee: Referee) -> None:
        self._referee, self._db = referee, referee.db

    async def load_inventory(self, tournament: Tournament, user_id: int) -> ReserveInventory:
        async with self._db.read() as session:
            return await load_inventory(session, await load_entrant(session, tournament, user_id))

    async def find_entry(
        self, entry_id: int
    ) -> tuple[Tournament, ReserveInventory, ReserveEntry, Design] | None:
        """Return the tournament, inventory, entry and design of `entry_id`, or None if removed."""
        query = select(Tournament, Entrant, ReserveEntryRow.body).select_from(ReserveEntryRow)
        query = query.join(Entrant).join(Tournament)
        async with self._db.read() as session:
            rows = await session.execute(
                query.where(ReserveEntryRow.id == entry_id, ~ReserveEntryRow.removed)
            )
            for tournament, entrant, body in rows.all():
                inventory = await load_inventory(session, entrant)
                return (
                    tournament,
                    inventory,
                    require_entry(inventory, entry_id),
                    storage.load_design(body),
                )
        return None

    async def add_entry(
        self, tournament: Tournament, user_id: int, design: AcceptedDesign, copies: int
    ) -> int:
        """Add `copies` of `design` to the Reserves of `user_id`, and return the entry's id."""
        async with self._referee.open_transaction() as session:
            before = await load_active_inventory(session, tournament, user_id)
            row = await create_entry_row(session, before, design)
            row.copies = copies
            _check_allowance(before, await load_inventory(session, before.entrant))
            if before.settings.approval:
                request_approval(session, tournament, row.id)
        return row.id

    async def set_copies(
        self, tournament: Tournament, user_id: int, entry_id: int, remaining_copies: int
    ) -> None:
        """Adjust `entry_id` so that `remaining_copies` unused copies remain."""
        async with self._db.write() as session:
            before = await load_active_inventory(session, tournament, user_id)
            entry = require_entry(before, entry_id)
            allowance_copies = remaining_copies + entry.used_copies - entry.granted_copies
            if allowance_copies < 0:
                raise UserError(
                    f"An organizer granted you {remaining_copies - allowance_copies} of those, "
                    "and they take nothing from "
                    "your allowance. Keep them, or remove the design."
                )
            (await session.get_one(ReserveEntryRow, entry.id)).copies = allowance_copies
            _check_allowance(before, await load_inventory(session, before.entrant))

    async def remove_entry(self, tournament: Tournament, user_id: int, entry_id: int) -> None:
        async with self._db.write() as session:
            inventory = await load_inventory(
                session, await load_entrant(session, tournament, user_id)
            )
            await discard_entry(session, require_entry(inventory, entry_id))
