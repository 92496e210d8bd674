"""Queries on the outbox of pending posts and on their destinations."""

from enum import StrEnum
from secrets import token_hex
from typing import Any

from sqlalchemy import bindparam, case, delete, insert, or_, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from db.database import Database
from db.models.outbox import DestinationRow, OutboxRow
from db.sessions import execute_statement


class PostKind(StrEnum):
    """The kinds of match and lobby posts. Other features define their own kind strings."""

    ROUND = "round"
    CHALLENGE = "challenge"
    BRIEFING = "briefing"
    RESERVES = "reserves"
    REPORT = "report"
    PROMPT = "prompt"
    PROMPT_REFRESH = "prompt refresh"  # updates the live prompt's deadlines
    UNDONE = "undone"  # the events that an undo or a rewind reverted
    PRIVATE_PROMPT = "private prompt"
    SUMMARY = "summary"
    RESULT = "result"  # of a challenge, in its channel
    REQUEST = "request"
    NOTE = "note"
    NOTICE = "notice"
    REMINDER = "reminder"
    TROUBLE = "trouble"
    CHECK = "check on a player"
    DEPARTURE = "departure"
    SEALS = "open seals"
    RENAME = "rename thread"
    TABLE = "table"  # a round's pairing; its thread is attached to this post
    ACCEPTED = "accepted challenge"  # its thread creation is delayed
    PRACTICE = "practice match"  # its thread creation is delayed
    THREADS_LIMITED = "threads limited"
    THREADS_FAILING = "threads failing"


POSTED_IN_THREAD_KEY = "said_in_thread"  # in the details of an undelivered DM

_SELECT_POSTS_AFTER = (
    select(OutboxRow.destination_id, OutboxRow.id)
    .where(OutboxRow.id > bindparam("id"))
    .order_by(OutboxRow.id)
)
# Rows that only need a thread to be created or renamed. They do not block other posts.
_IS_THREAD_TASK = or_(
    *(OutboxRow.kind == kind for kind in (PostKind.RENAME, PostKind.ACCEPTED, PostKind.PRACTICE)),
    (OutboxRow.kind == PostKind.TABLE) & OutboxRow.message_id.is_not(None),
)
_SELECT_THREAD_TASKS_AFTER = _SELECT_POSTS_AFTER.where(_IS_THREAD_TASK)
_SELECT_THREAD_TASKS = (
    select(OutboxRow)
    .where(OutboxRow.destination_id == bindparam("address"), _IS_THREAD_TASK)
    .order_by(OutboxRow.id)
)
# A failure notice precedes a post whose after-send hook is stuck, but an unconfirmed post always
# comes first.
_IS_UNCONFIRMED = OutboxRow.attempted_at.is_not(None) & OutboxRow.message_id.is_(None)
_SELECT_PENDING_POSTS = (
    select(OutboxRow, DestinationRow)
    .outerjoin(DestinationRow, DestinationRow.destination_id == OutboxRow.destination_id)
    .where(OutboxRow.destination_id == bindparam("address"), ~_IS_THREAD_TASK)
    .order_by(
        case((_IS_UNCONFIRMED, 0), (OutboxRow.kind == PostKind.TROUBLE, 1), else_=2), OutboxRow.id
    )
    .limit(bindparam("most"))
)
_UPDATE_POST, _DELETE_POST = (
    create_statement(OutboxRow).filter_by(id=bindparam("post"))
    for create_statement in (update, delete)
)
_UPDATE_DESTINATION = update(DestinationRow).filter_by(destination_id=bindparam("box"))


def enqueue_post(
    session: AsyncSession,
    kind: str,
    destination_id: int,
    match_id: int | None = None,
    number: int | None = None,
    *,
    direct: bool = False,
    **details: Any,
) -> None:
    post = OutboxRow(
        destination_id=destination_id, direct=direct, kind=kind, match_id=match_id, number=number
    )
    post.nonce, post.details = token_hex(12), details
    session.add(post)


async def has_pending_post(session: AsyncSession, kind: str, destination_id: int) -> bool:
    query = select(OutboxRow.id).filter_by(kind=kind, destination_id=destination_id).limit(1)
    return await session.scalar(query) is not None


async def has_pending_reminder(session: AsyncSession, user_id: int) -> bool:
    """Return whether a reminder for `user_id` is pending.

    One that failed and was posted in the threads instead is ignored, since it may never arrive.
    """
    query = select(OutboxRow.details).filter_by(kind=PostKind.REMINDER, destination_id=user_id)
    return any(POSTED_IN_THREAD_KEY not in details for details in await session.scalars(query))


def find_destinations_after(db: Database, post_id: int) -> dict[int, int]:
    """Map each destination with posts after `post_id` to its newest post's id.

    The keys are ordered by their oldest such post.
    """
    return dict(db.query_sync(_SELECT_POSTS_AFTER, id=post_id))


def list_thread_task_destinations(db: Database, post_id: int) -> list[int]:
    """Return the destination ids of the thread tasks enqueued after `post_id`."""
    return list(dict(db.query_sync(_SELECT_THREAD_TASKS_AFTER, id=post_id)))


def list_thread_tasks(db: Database, destination_id: int) -> list[OutboxRow]:
    return [post for (post,) in db.query_sync(_SELECT_THREAD_TASKS, address=destination_id)]


def load_pending_posts(
    db: Database, destination_id: int, max_count: int
) -> tuple[list[OutboxRow], DestinationRow]:
    """Return the next `max_count` posts for `destination_id`, and its `DestinationRow`.

    The row is a new, empty one if there are no posts or none is stored.
    """
    rows = db.query_sync(_SELECT_PENDING_POSTS, address=destination_id, most=max_count)
    return [post for post, _ in rows], (rows[0][1] if rows else None) or DestinationRow(
        destination_id=destination_id
    )


async def update_post(session: AsyncSession, post: OutboxRow, **values: Any) -> bool:
    """Set `values` on `post`. Return False if its row no longer exists."""
    return bool(await execute_statement(session, _UPDATE_POST, post=post.id, **values))


async def delete_post(session: AsyncSession, post: OutboxRow) -> bool:
    """Delete `post` from the outbox. Return False if its row no longer exists."""
    return bool(await execute_statement(session, _DELETE_POST, post=post.id))


async def load_destination(session: AsyncSession, destination_id: int) -> DestinationRow:
    return await session.get(DestinationRow, destination_id) or DestinationRow(
        destination_id=destination_id, sent_notices={}
    )


async def has_thread_with_failure(
    session: AsyncSession, channel_id: int, delivery_failure: str
) -> bool:
    query = select(DestinationRow.destination_id).filter_by(
        parent_id=channel_id, delivery_failure=delivery_failure
    )
    return await session.scalar(query.limit(1)) is not None


async def update_destination(session: AsyncSession, destination_id: int, **values: Any) -> None:
    """Set `values` on the row of `destination_id`, inserting it if necessary."""
    if not await execute_statement(session, _UPDATE_DESTINATION, box=destination_id, **values):
        await session.execute(
            insert(DestinationRow).values(destination_id=destination_id, **values)
        )


async def clear_dm_channel(session: AsyncSession, user_id: int) -> None:
    await execute_statement(
        session, update(DestinationRow).filter_by(destination_id=user_id).values(dm_channel_id=None)
    )
