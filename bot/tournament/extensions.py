"""Extend a match beyond the end of its round."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy.ext.asyncio import AsyncSession

from bot.tournament.notices import NoticeKind
from db.models import MatchRow, Round
from db.outbox import PostKind, enqueue_post
from render.text import format_relative_time

LATE_MATCH_EXTENSION_DAYS = 7


def compute_extension_end(round_: Round, now: float, days: int) -> float:
    """Return the timestamp of the end of the day `days` after `now`, in the zone of `round_`."""
    today = datetime.fromtimestamp(now, ZoneInfo(round_.time_zone)).date()
    return round_.get_day_start(today + timedelta(days + 1))


async def extend_match(session: AsyncSession, match_id: int, ends_at: float, reason: str) -> None:
    row = await session.get_one(MatchRow, match_id)
    round_ = await session.get_one(Round, row.round_id)
    row.extended_to, round_.review_at = ends_at, min(ends_at, round_.review_at or ends_at)
    text = (
        f"⏳ {reason} It ends {format_relative_time(ends_at)}. If it is unfinished then, whoever "
        "kept it waiting "
        "longer may lose it."
    )
    enqueue_post(session, PostKind.NOTE, row.thread_id, row.id, text=text, ping=[0, 1])
    enqueue_post(session, NoticeKind.NEW_END, row.thread_id, row.id)
