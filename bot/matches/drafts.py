"""Persistent storage of unconfirmed orders, so that panels work after a restart."""

import json
from dataclasses import asdict, dataclass

from sqlalchemy.ext.asyncio import AsyncSession

from db import drafts
from db.database import Database
from scenarios.model.secret import compute_digest


@dataclass(frozen=True, slots=True)
class DraftKey:
    match_id: int
    seat: int
    slot: str  # identifies the decision that the drafts are for


@dataclass(frozen=True, slots=True)
class DraftPointer:
    """A message's latest draft. Its buttons refer to an older one until the edit completes."""

    slot: str = ""  # empty once the message is a receipt
    token: str = ""
    chosen_on: str = ""  # token of an earlier page whose selects show all changes since


class DraftStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def load_draft(self, draft_key: DraftKey, token: str | None = None) -> str | None:
        return drafts.find_draft(
            self._db, draft_key.match_id, draft_key.seat, draft_key.slot, token
        )

    async def load_pointer(self, draft_key: DraftKey, message_id: int) -> DraftPointer | None:
        """Return the pointer of `message_id`, or None if it is unchanged since it was sent."""
        body = drafts.find_draft(
            self._db, draft_key.match_id, draft_key.seat, _get_pointer_slot(message_id)
        )
        return DraftPointer(**json.loads(body)) if body else None

    async def save_draft(
        self, draft_key: DraftKey, body: str, message_id: int | None = None, chosen_on: str = ""
    ) -> None:
        """Store `body` as the latest draft and, if `message_id` is given, point that to it."""
        token = compute_draft_token(body)
        async with self._db.write() as session:
            if message_id:
                await _save_pointer(
                    session, draft_key, message_id, DraftPointer(draft_key.slot, token, chosen_on)
                )
            await drafts.save_draft(
                session, draft_key.match_id, draft_key.seat, draft_key.slot, token, body
            )

    async def close_panel(self, draft_key: DraftKey, message_id: int, discard: bool) -> None:
        """Mark `message_id` as a receipt. If `discard`, also delete the slot's drafts."""
        async with self._db.write() as session:
            await _save_pointer(session, draft_key, message_id, DraftPointer())
            if discard:
                await drafts.delete_slot_drafts(
                    session, draft_key.match_id, draft_key.seat, draft_key.slot
                )


def _get_pointer_slot(message_id: int) -> str:
    """Return the draft slot for the pointer of `message_id`.

    Pointers are stored as drafts so that they are deleted with them.
    """
    return f"message {message_id}"


async def _save_pointer(
    session: AsyncSession, draft_key: DraftKey, message_id: int, pointer: DraftPointer
) -> None:
    slot_key, body = (
        (draft_key.match_id, draft_key.seat, _get_pointer_slot(message_id)),
        json.dumps(asdict(pointer)),
    )
    await drafts.delete_slot_drafts(session, *slot_key)
    await drafts.save_draft(session, *slot_key, compute_draft_token(body), body)


def compute_draft_token(body: str) -> str:
    """Return a short hash of `body` for button ids. A counter would leak others' activity."""
    return compute_digest(body)[:12]
