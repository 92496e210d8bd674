"""Deletion of requests and proposals, with a strikeout of their posts."""

from sqlalchemy import ColumnElement, Executable, bindparam, delete
from sqlalchemy.ext.asyncio import AsyncSession

from db.models import MatchRow, Request
from db.models.repairs import Proposal
from db.outbox import PostKind
from db.tracked_posts import enqueue_strikeout

PROPOSAL_POST_KIND = "proposal"
IS_REPAIR = Proposal.reason.is_not(None)  # a player's report has no reason

_STRIKEOUT_NOTE = "This no longer waits for an answer."
_DELETE_REQUESTS = delete(Request).filter_by(match_id=bindparam("id")).returning(Request.token)
_DELETE_PROPOSALS = delete(Proposal).filter_by(match_id=bindparam("id")).returning(Proposal.token)
_DELETE_REPAIR_PROPOSALS = _DELETE_PROPOSALS.where(
    IS_REPAIR
)  # built once, since every public order runs it


async def _delete_and_strike_out(
    session: AsyncSession, row: MatchRow, statement: Executable, post_kind: str
) -> None:
    connection = await session.connection()
    for token in await connection.scalars(statement, {"id": row.id}):
        enqueue_strikeout(session, row.thread_id, post_kind, token, _STRIKEOUT_NOTE)


async def delete_requests(session: AsyncSession, row: MatchRow, kind: str | None = None) -> None:
    """Delete the requests of `kind` in `row`, or all of them if `kind` is None."""
    await _delete_and_strike_out(
        session,
        row,
        _DELETE_REQUESTS.filter_by(kind=kind) if kind else _DELETE_REQUESTS,
        PostKind.REQUEST,
    )


async def delete_proposals(
    session: AsyncSession, row: MatchRow, *criteria: ColumnElement[bool]
) -> None:
    await _delete_and_strike_out(
        session, row, _DELETE_PROPOSALS.where(*criteria), PROPOSAL_POST_KIND
    )


async def delete_obsolete_requests(session: AsyncSession, row: MatchRow, has_result: bool) -> None:
    """Delete the requests and proposals that a public order invalidates.

    A player's reported result is retained unless `has_result`.
    """
    await delete_requests(session, row)
    await _delete_and_strike_out(
        session,
        row,
        _DELETE_PROPOSALS if has_result else _DELETE_REPAIR_PROPOSALS,
        PROPOSAL_POST_KIND,
    )
