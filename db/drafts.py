"""Queries on unconfirmed orders. A slot identifies the decision that a draft is for."""

from sqlalchemy import BindParameter, bindparam, delete, insert, select
from sqlalchemy.ext.asyncio import AsyncSession

from db.database import Database
from db.models import DraftRow
from db.sessions import execute_statement

_Key = dict[str, BindParameter[object]]

_SEAT_KEY: _Key = {name: bindparam(name) for name in ("match_id", "seat")}
_SLOT_KEY: _Key = _SEAT_KEY | {"slot": bindparam("slot")}
_TOKEN_KEY: _Key = _SLOT_KEY | {"token": bindparam("token")}
_SELECT_LATEST = select(DraftRow.body).filter_by(**_SLOT_KEY).order_by(DraftRow.id.desc()).limit(1)
_SELECT_VERSION = select(DraftRow.body).filter_by(**_TOKEN_KEY)
_INSERT_VERSION = insert(DraftRow).values(**_TOKEN_KEY, body=bindparam("body"))
_DELETE_VERSION, _DELETE_SLOT, _DELETE_SEAT = (
    delete(DraftRow).filter_by(**key) for key in (_TOKEN_KEY, _SLOT_KEY, _SEAT_KEY)
)


def find_draft(
    db: Database, match_id: int, seat: int, slot: str, token: str | None = None
) -> str | None:
    """Return the body of the draft version `token` (default: the latest), or None."""
    query = _SELECT_LATEST if token is None else _SELECT_VERSION
    rows = db.query_sync(query, match_id=match_id, seat=seat, slot=slot, token=token)
    return rows[0][0] if rows else None


async def save_draft(
    session: AsyncSession, match_id: int, seat: int, slot: str, token: str, body: str
) -> None:
    key = {"match_id": match_id, "seat": seat, "slot": slot, "token": token}
    await execute_statement(session, _DELETE_VERSION, **key)
    await execute_statement(session, _INSERT_VERSION, **key, body=body)


async def delete_slot_drafts(session: AsyncSession, match_id: int, seat: int, slot: str) -> None:
    await execute_statement(session, _DELETE_SLOT, match_id=match_id, seat=seat, slot=slot)


async def delete_seat_drafts(session: AsyncSession, match_id: int, seat: int) -> None:
    await execute_statement(session, _DELETE_SEAT, match_id=match_id, seat=seat)
