"""Organizer actions on Reserves. Each is announced in the tournament's channel."""

from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.referee import Referee
from bot.reserves.entries import (
    ENTRY_MISSING_MESSAGE,
    create_entry_row,
    discard_entry,
    find_entry_by_name,
    format_copies,
    load_active_inventory,
    request_approval,
    require_entry,
)
from bot.reserves.inventory import (
    ReserveEntry,
    ReserveInventory,
    ReserveRules,
    load_inventories,
    load_inventory,
    load_rules,
)
from db.models import Entrant, Organizer, Pairing, Round, RoundStage, Tournament
from db.models.reserves import ReserveEntryRow, ReserveSettings
from db.outbox import enqueue_post
from render.notes import escape_except_links, quote_lines
from rules.errors import UserError
from scenarios.files.design_uploads import AcceptedDesign

NOTICE_POST_KIND, SETTINGS_POST_KIND = "reserves notice", "reserves settings"


def _enqueue_notice(
    session: AsyncSession,
    tournament: Tournament,
    inventory: ReserveInventory,
    change_text: str,
    reason: str = "",
) -> str:
    owner_id = inventory.entrant.user_id
    is_multiline = len(reason.strip().splitlines()) > 1
    reason_text = f"\n{quote_lines(reason)}" if is_multiline else f" {escape_except_links(reason)}"
    reason_suffix = f" Reason:{reason_text}" if reason.strip() else ""
    text = f"Reserves of <@{owner_id}>: {change_text}.{reason_suffix}"
    enqueue_post(session, NOTICE_POST_KIND, tournament.channel_id, text=text, ping=[owner_id])
    return text


class Approvals:
    def __init__(self, referee: Referee) -> None:
        self._referee, self._db = referee, referee.db

    async def update_settings(
        self, tournament: Tournament, actor_id: int, **settings: Any
    ) -> ReserveRules:
        """Apply each of `settings` that is not None, and return the resulting rules."""
        changes = {key: value for key, value in settings.items() if value is not None}
        async with self._referee.open_transaction() as session:
            before = await load_rules(session, tournament.id)
            after = replace(before, **changes)
            if after != before:
                await session.merge(ReserveSettings(tournament_id=tournament.id, **asdict(after)))
                enqueue_post(
                    session,
                    SETTINGS_POST_KIND,
                    tournament.channel_id,
                    by=actor_id,
                    settings=asdict(after),
                )
        return after

    async def list_pending(self, tournament_id: int) -> list[tuple[ReserveInventory, ReserveEntry]]:
        """Return the entries with a pending approval or grant request, oldest first."""
        async with self._db.read() as session:
            inventories = [
                inventory
                for inventory in await load_inventories(session, tournament_id)
                if not inventory.entrant.withdrawn
            ]
        pairs = [
            (inventory, entry)
            for inventory in inventories
            for entry in inventory.active_entries
            if entry.is_pending
        ]
        return sorted(pairs, key=lambda pair: pair[1].id)

    async def find_alternate_approver(self, tournament: Tournament, owner: Entrant) -> int | None:
        """Return the user id of `owner`'s current opponent if `owner` is an organizer, else None.

        That opponent may approve requests instead of another organizer.
        """
        includes_owner = (Pairing.first_id == owner.id) | (Pairing.second_id == owner.id)
        query = select(Pairing).join(Round).where(includes_owner, Round.stage == RoundStage.PAIRED)
        async with self._db.read() as session:
            organizer_row = await session.get(Organizer, (tournament.guild_id, owner.user_id))
            pairing = await session.scalar(query.order_by(Pairing.id.desc()).limit(1))
            if not (organizer_row and pairing and pairing.second_id):
                return None
            opponent_id = pairing.second_id if pairing.first_id == owner.id else pairing.first_id
            return (await session.get_one(Entrant, opponent_id)).user_id

    async def resolve_request(
        self,
        tournament: Tournament,
        entry_id: int,
        requested_copies: int,
        actor_id: int,
        is_approved: bool,
        reason: str = "",
    ) -> str:
        """Approve or reject a design, or a grant if `requested_copies` is nonzero.

        Return the notice text. The caller must check that `actor_id` is an organizer or the result
        of `find_alternate_approver`.
        """
        async with self._referee.open_transaction() as session:
            row = await session.get(ReserveEntryRow, entry_id)
            if row is None:
                raise UserError(ENTRY_MISSING_MESSAGE)
            inventory = await load_inventory(
                session, await session.get_one(Entrant, row.entrant_id)
            )
            entry = require_entry(inventory, entry_id)
            if requested_copies != entry.requested_copies if requested_copies else entry.approved:
                raise UserError("That has been answered or changed. See /reserves waiting.")
            if is_approved and actor_id == inventory.entrant.user_id:
                raise UserError("That needs another organizer, or your current opponent.")
            row.asked -= requested_copies
            if is_approved:
                row.approved, row.granted = True, row.granted + requested_copies
            elif not (requested_copies and (entry.remaining_copies or entry.used_copies)):
                await discard_entry(session, entry)
            description = (
                f"a grant of {format_copies(requested_copies)} of " if requested_copies else ""
            )
            verb = "approved" if is_approved else "rejected"
            return _enqueue_notice(
                session,
                tournament,
                inventory,
                f"<@{actor_id}> {verb} {description}**{entry.name}**",
                reason,
            )

    async def grant_copies(
        self,
        tournament: Tournament,
        user_id: int,
        design: int | AcceptedDesign,
        copies: int,
        actor_id: int,
        reason: str,
    ) -> str:
        """Grant `copies` beyond the allowance, and return the reply text.

        `design` is an entry id or a new design. If `actor_id` is `user_id`, request approval
        instead.
        """
        async with self._referee.open_transaction() as session:
            inventory = await load_active_inventory(session, tournament, user_id)
            row = await _ensure_entry_row(session, inventory, design)
            description = f"{format_copies(copies)} of **{row.name}**"
            if actor_id == user_id:
                row.asked = copies
                request_approval(session, tournament, row.id)
                return (
                    f"You have asked for {description}. Another organizer or your current "
                    "opponent must "
                    f"agree, in <#{tournament.channel_id}>."
                )
            row.approved, row.granted = True, row.granted + copies
            return _enqueue_notice(
                session, tournament, inventory, f"<@{actor_id}> granted {description}", reason
            )

    async def revoke_copies(
        self,
        tournament: Tournament,
        user_id: int,
        entry_id: int,
        copies: int | None,
        actor_id: int,
        reason: str,
    ) -> str:
        """Revoke `copies` of `entry_id`, or all if None, and return the notice text.

        The player cannot replace them from the allowance.
        """
        async with self._referee.open_transaction() as session:
            inventory = await load_active_inventory(session, tournament, user_id)
            entry = require_entry(inventory, entry_id)
            copies = copies or entry.remaining_copies
            if not 0 < copies <= entry.remaining_copies:
                raise UserError(
                    f"<@{user_id}> has {format_copies(entry.remaining_copies)} of "
                    f"{entry.name} left."
                )
            (await session.get_one(ReserveEntryRow, entry.id)).granted -= copies
            change_text = f"<@{actor_id}> took away {format_copies(copies)} of **{entry.name}**"
            return _enqueue_notice(session, tournament, inventory, change_text, reason)


async def _ensure_entry_row(
    session: AsyncSession, inventory: ReserveInventory, design: int | AcceptedDesign
) -> ReserveEntryRow:
    if isinstance(design, int):
        return await session.get_one(ReserveEntryRow, require_entry(inventory, design).id)
    if existing := find_entry_by_name(inventory, design):
        query = select(ReserveEntryRow).filter_by(id=existing.id, body=design.body)
        if row := await session.scalar(query):
            return row
    return await create_entry_row(session, inventory, design)
