"""Judge calls. A call pauses the clock for a limited time, and only once until answered."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.timing import clocks
from bot.timing.uptime import UptimeClock
from db.models import MatchRow, OutboxRow
from db.models.repairs import JudgeCall
from db.outbox import enqueue_post
from render.text import format_relative_time
from rules.errors import UserError
from scenarios.model.state import Phase
from scenarios.model.time_limits import PauseReason

JUDGE_CALL_POST_KIND = "call for a judge"
JUDGE_PAUSE_SECONDS = 24 * clocks.HOUR  # after this, the opponent may resume the clock


async def call_judge(
    session: AsyncSession,
    row: MatchRow,
    seat: int,
    reason: str,
    uptime_clock: UptimeClock,
    stop_clock: bool = True,
) -> bool:
    """Open a judge call for `seat`. Return whether that paused the clock."""
    previous_call, now = await session.get(JudgeCall, (row.id, seat)), uptime_clock.get_time()
    if previous_call and not previous_call.withdrawn:
        raise UserError("Your call is still open. An organizer will answer it in the thread.")
    stop_clock = stop_clock and not (previous_call or row.pause_reason or row.phase == Phase.OVER)
    if stop_clock:
        clocks.pause_clocks(row, now, PauseReason.JUDGE, seat)
    waited_seconds = clocks.get_waited_seconds(row.players[seat], now)
    await session.merge(
        JudgeCall(match_id=row.id, seat=seat, called_at=now, waited=waited_seconds, withdrawn=False)
    )
    _enqueue_call_post(
        session,
        row,
        seat,
        reason,
        uptime_clock.to_wall(now + JUDGE_PAUSE_SECONDS) if stop_clock else None,
    )
    return stop_clock


def _enqueue_call_post(
    session: AsyncSession, row: MatchRow, seat: int, reason: str, hold_ends_at: float | None
) -> None:
    enqueue_post(
        session,
        JUDGE_CALL_POST_KIND,
        row.thread_id,
        row.id,
        seat=seat,
        reason=reason,
        until=hold_ends_at,
    )


async def repost_open_calls(
    session: AsyncSession,
    row: MatchRow,
    uptime_clock: UptimeClock,
    pending_posts: Sequence[OutboxRow],
) -> None:
    """Enqueue the open calls that are not in `pending_posts`. Their reasons are not stored."""
    pending_seats = {
        post.details["seat"] for post in pending_posts if post.kind == JUDGE_CALL_POST_KIND
    }
    for judge_call in await session.scalars(
        select(JudgeCall).filter_by(match_id=row.id, withdrawn=False)
    ):
        if judge_call.seat not in pending_seats:
            hold_ends_at = (
                uptime_clock.to_wall(judge_call.called_at + JUDGE_PAUSE_SECONDS)
                if row.caller == judge_call.seat
                else None
            )
            _enqueue_call_post(session, row, judge_call.seat, "", hold_ends_at)


async def has_open_call(session: AsyncSession, match_id: int, seat: int | None = None) -> bool:
    query = select(JudgeCall.seat).filter_by(match_id=match_id, withdrawn=False)
    return any(seat in (None, calling_seat) for calling_seat in await session.scalars(query))


async def release_pause(
    session: AsyncSession, row: MatchRow, seat: int, uptime_clock: UptimeClock
) -> None:
    """Raise `UserError` if `seat` may not end the pause. A caller's call is withdrawn."""
    if row.pause_reason == PauseReason.ORGANIZER:
        raise UserError("An organizer paused this match, so one restarts it. /judge calls one.")
    if row.pause_reason != PauseReason.JUDGE:
        return
    judge_call = await session.get_one(JudgeCall, (row.id, row.caller))
    if seat == row.caller:
        judge_call.withdrawn = True
    elif uptime_clock.get_time() < judge_call.called_at + JUDGE_PAUSE_SECONDS:
        resumable_at = uptime_clock.to_wall(judge_call.called_at + JUDGE_PAUSE_SECONDS)
        raise UserError(
            "Your opponent has called a judge. If none has come, you may restart the clock "
            f"{format_relative_time(resumable_at)}."
        )


async def close_calls(session: AsyncSession, row: MatchRow, now: float, is_upheld: bool) -> None:
    """Close the calls of `row`. If `is_upheld`, do not charge the pause to the caller."""
    if row.pause_reason == PauseReason.JUDGE:
        judge_call = await session.get_one(JudgeCall, (row.id, row.caller))
        if is_upheld:
            clocks.set_waited_seconds(row.players[judge_call.seat], now, judge_call.waited)
        clocks.resume_clocks(row, now)
    await session.execute(delete(JudgeCall).filter_by(match_id=row.id))


async def list_open_calls(session: AsyncSession, guild_id: int) -> list[int]:
    query = select(JudgeCall.match_id).filter_by(withdrawn=False).join(MatchRow)
    query = query.where(MatchRow.guild_id == guild_id).order_by(JudgeCall.called_at)
    return list(dict.fromkeys(await session.scalars(query)))
