"""Tracking of sent messages by subject, to enqueue edits when the subject changes.

An edit is enqueued for the message's own destination, so it follows a post that is still pending.
"""

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from db.models.tracked_posts import TrackedPost
from db.outbox import enqueue_post

STRIKEOUT_POST_KIND, REFRESH_POST_KIND = "strike out tracked posts", "refresh tracked posts"


async def track_post(
    session: AsyncSession, kind: str, key: int | str, channel_id: int, message_id: int
) -> None:
    await session.merge(
        TrackedPost(message_id=message_id, channel_id=channel_id, kind=kind, key=str(key))
    )


async def list_tracked_posts(session: AsyncSession, kind: str, key: int | str) -> list[TrackedPost]:
    return list(await session.scalars(select(TrackedPost).filter_by(kind=kind, key=str(key))))


async def untrack_post(session: AsyncSession, message_id: int) -> None:
    await session.execute(delete(TrackedPost).filter_by(message_id=message_id))


async def untrack_posts(session: AsyncSession, kind: str, key: int | str) -> None:
    await session.execute(delete(TrackedPost).filter_by(kind=kind, key=str(key)))


def enqueue_strikeout(
    session: AsyncSession, destination_id: int, kind: str, key: int | str, note: str
) -> None:
    """Enqueue an edit that strikes out the posts of `kind` about `key`.

    The edit also removes their buttons and appends `note`.
    """
    enqueue_post(
        session, STRIKEOUT_POST_KIND, destination_id, tracked_kind=kind, key=key, note=note
    )


def enqueue_refresh(session: AsyncSession, destination_id: int, kind: str, key: int | str) -> None:
    """Enqueue an edit that renders the posts of `kind` about `key` again."""
    enqueue_post(session, REFRESH_POST_KIND, destination_id, tracked_kind=kind, key=key)
