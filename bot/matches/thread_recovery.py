"""Handling of delivery failures in a match's thread: pausing, resuming and moving it."""

from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.referee import LockedMatch, Referee
from bot.repairs import judge, proposals
from bot.repairs.execution import PreparedRepair
from bot.timing import clocks
from db import outbox
from db.models import MatchRow, Request
from db.models.outbox import DestinationRow, OutboxRow
from db.outbox import PostKind, enqueue_post
from readmodels.match_info import MatchInfo
from render.delivery_failures import ARCHIVED_NOTICE, DeliveryFailure, format_delivery_resumed
from rules.errors import UserError
from scenarios.model.state import Phase

FailureNotifier = Callable[[AsyncSession, DestinationRow, MatchRow | None], Awaitable[None]]

_REPEAT_COOLDOWN_SECONDS = 600
_EMPTY_SPAN = (0, 1)
_DISCARDED_ON_MOVE_KINDS = (
    PostKind.BRIEFING,
    PostKind.RESERVES,
    PostKind.SEALS,
    PostKind.CHECK,
    PostKind.RENAME,
    PostKind.PROMPT_REFRESH,
)


class ThreadRecovery:
    def __init__(self, referee: Referee) -> None:
        self._referee, self._db, self._match_repository = (
            referee,
            referee.db,
            referee.match_repository,
        )

    async def load_destination(self, destination_id: int) -> DestinationRow:
        async with self._db.read() as session:
            return await outbox.load_destination(session, destination_id)

    async def find_match_info(self, match_id: int) -> MatchInfo | None:
        async with self._db.read() as session:
            row = await session.get(MatchRow, match_id)
        return self._match_repository.build_match_info(row) if row else None

    async def list_thread_ids(self, channel_id: int) -> list[int]:
        async with self._db.read() as session:
            query = select(DestinationRow.destination_id).filter_by(parent_id=channel_id)
            return list(await session.scalars(query))

    async def find_live_match_id(self, thread_id: int) -> int | None:
        query = select(MatchRow.id).filter_by(thread_id=thread_id)
        async with self._db.read() as session:
            return await session.scalar(query.where(MatchRow.phase != Phase.OVER))

    async def handle_delivery_failure(
        self, destination_id: int, delivery_failure: DeliveryFailure, notify: FailureNotifier
    ) -> None:
        """Record `delivery_failure`, and pause the match in `destination_id`, if any.

        `notify` enqueues the notices. It is called once for each new failure, except an outage.
        """
        match_id = await self._match_repository.find_match_id_by_thread(destination_id)
        async with (
            self._referee.lock_match(match_id) if match_id else nullcontext() as locked_match
        ):
            if locked_match and locked_match.row.thread_id != destination_id:
                return  # the match has moved to another thread
            destination, row = (
                await self.load_destination(destination_id),
                locked_match.row if locked_match else None,
            )
            is_new_failure = _is_new_failure(delivery_failure, destination.delivery_failure)
            if not (is_new_failure or (row and _is_clock_running(row))):
                return
            # The prompt is unreachable, so a refresh would only add a failing request.
            async with self._referee.open_transaction(
                locked_match, refresh_prompt=False
            ) as session:
                if row and _is_clock_running(row):
                    clocks.pause_clocks(row, self._referee.uptime_clock.get_time())
                    await outbox.update_destination(session, destination_id, holds_clock=True)
                if is_new_failure:
                    if delivery_failure is not DeliveryFailure.UNANSWERED:
                        await notify(session, destination, row)
                    await outbox.update_destination(
                        session, destination_id, delivery_failure=delivery_failure
                    )

    async def handle_delivery_restored(self, destination_id: int) -> None:
        match_id = await self._match_repository.find_match_id_by_thread(destination_id)
        async with (
            self._referee.lock_match(match_id) if match_id else nullcontext() as locked_match,
            self._referee.open_transaction(locked_match) as session,
        ):
            if locked_match and self._restart_clocks(
                locked_match.row, await outbox.load_destination(session, destination_id)
            ):
                text = format_delivery_resumed(
                    self._match_repository.build_match_info(locked_match.row)
                )
                enqueue_post(
                    session,
                    PostKind.NOTE,
                    destination_id,
                    match_id,
                    text=text,
                    ping=_list_awaited_seats(locked_match.row),
                )
            await outbox.update_destination(
                session, destination_id, delivery_failure=None, holds_clock=False
            )

    def _restart_clocks(self, row: MatchRow, destination: DestinationRow) -> bool:
        """Resume clocks that a delivery failure paused. Return whether they resumed.

        Awaited players get at least the full time limit, since they may not have been prompted.
        """
        if not (destination.holds_clock and row.paused):
            return False
        now = self._referee.uptime_clock.get_time()
        for player in row.players:
            if player.awaited:
                seconds = max(player.time_left or 0, row.options.hours * clocks.HOUR)
                clocks.restart_clock(row, player, now, seconds)
        if row.pause_reason:
            return False  # a judge call or an organizer has paused the match since
        clocks.resume_clocks(row, now)
        return True

    async def resend_prompt(self, match_id: int) -> None:
        async with (
            self._referee.lock_match(match_id) as locked_match,
            self._referee.open_transaction() as session,
        ):
            await _enqueue_current_post(
                session, locked_match.row, _list_awaited_seats(locked_match.row)
            )

    async def repeat_prompt(self, match_id: int) -> None:
        """Repost the prompt on request, with no ping and a cooldown to prevent spam."""
        async with self._referee.lock_match(match_id) as locked_match:
            row, sent_notices = (
                locked_match.row,
                (await self.load_destination(locked_match.row.thread_id)).sent_notices,
            )
            now = self._referee.uptime_clock.wall_clock()
            if now < sent_notices.get("repeated", 0) + _REPEAT_COOLDOWN_SECONDS:
                raise UserError(
                    f"<#{row.thread_id}> is still there, and I was asked for that only just now. "
                    "/orders opens your decision."
                )
            async with self._referee.open_transaction() as session:
                await _enqueue_current_post(session, row, ping_seats=[])
                await outbox.update_destination(
                    session, row.thread_id, sent_notices=sent_notices | {"repeated": now}
                )

    async def move_match(self, match_id: int, thread_id: int, parent_id: int) -> None:
        """Move `match_id` to `thread_id`, with its briefing, pending posts and open requests."""
        async with self._referee.lock_match(match_id) as locked_match:
            pending_repairs = await proposals.load_pending_repairs(self._referee, locked_match)
            async with self._referee.open_transaction(locked_match) as session:
                await self._move_to_thread(
                    session, locked_match, thread_id, parent_id, pending_repairs
                )

    async def _move_to_thread(
        self,
        session: AsyncSession,
        locked_match: LockedMatch,
        thread_id: int,
        parent_id: int,
        pending_repairs: dict[str, PreparedRepair],
    ) -> None:
        row, old_thread_id = locked_match.row, locked_match.row.thread_id
        self._restart_clocks(row, await outbox.load_destination(session, old_thread_id))
        movable_query = (
            select(OutboxRow)
            .filter_by(destination_id=old_thread_id)
            .where(OutboxRow.kind.not_in(_DISCARDED_ON_MOVE_KINDS))
        )
        pending_posts = list(await session.scalars(movable_query.order_by(OutboxRow.id)))
        await session.execute(delete(OutboxRow).filter_by(destination_id=old_thread_id))
        await session.execute(delete(DestinationRow).filter_by(destination_id=old_thread_id))
        await outbox.update_destination(
            session, thread_id, guild_id=row.guild_id, parent_id=parent_id
        )
        row.thread_id = thread_id
        enqueue_post(session, PostKind.BRIEFING, thread_id, row.id, row.latest)
        if locked_match.match.config.reserves is not None:
            enqueue_post(session, PostKind.RESERVES, thread_id, row.id, row.latest)
        enqueue_post(session, PostKind.SEALS, thread_id, row.id, row.latest)
        for post in pending_posts:
            enqueue_post(session, post.kind, thread_id, post.match_id, post.number, **post.details)
        await _enqueue_open_requests(session, locked_match, pending_posts, pending_repairs)
        await judge.repost_open_calls(session, row, self._referee.uptime_clock, pending_posts)
        await _enqueue_current_post(
            session, row, [], even_if_pending=not _has_final_map_prompt(pending_posts)
        )

    async def unarchive_thread(self, match_id: int) -> None:
        """Enqueue a note, which unarchives the thread.

        This happens once per step, so that an abandoned thread stays archived.
        """
        async with self._referee.lock_match(match_id) as locked_match:
            row, sent_notices = (
                locked_match.row,
                (await self.load_destination(locked_match.row.thread_id)).sent_notices,
            )
            if sent_notices.get("archived") != row.steps:
                async with self._referee.open_transaction() as session:
                    enqueue_post(
                        session, PostKind.NOTE, row.thread_id, row.id, text=ARCHIVED_NOTICE, ping=[]
                    )
                    await outbox.update_destination(
                        session, row.thread_id, sent_notices=sent_notices | {"archived": row.steps}
                    )

    async def record_membership(self, match_id: int, seat: int, is_member: bool) -> None:
        """Record a change in the membership of `seat`.

        On a departure, post one notice and pause the clock, which the opponent may resume.
        """
        async with self._referee.lock_match(match_id) as locked_match:
            row, sent_notices = (
                locked_match.row,
                (await self.load_destination(locked_match.row.thread_id)).sent_notices,
            )
            key = f"seat {seat} left"
            if sent_notices.get(key, False) != is_member:
                return
            async with self._referee.open_transaction(locked_match) as session:
                await outbox.update_destination(
                    session, row.thread_id, sent_notices=sent_notices | {key: not is_member}
                )
                if not is_member:
                    if _is_clock_running(row):
                        clocks.pause_clocks(row, self._referee.uptime_clock.get_time())
                    enqueue_post(session, PostKind.DEPARTURE, row.thread_id, row.id, seat=seat)


def _is_new_failure(delivery_failure: DeliveryFailure, current_failure: str | None) -> bool:
    """Return whether `delivery_failure` should replace `current_failure`.

    A deletion is final, and an outage does not prove that an earlier failure has ended.
    """
    if current_failure is None:
        return True
    return (
        current_failure not in (delivery_failure, DeliveryFailure.DELETED)
        and delivery_failure is not DeliveryFailure.UNANSWERED
    )


def _is_clock_running(row: MatchRow) -> bool:
    return clocks.is_timed(row) and not row.paused and row.phase != Phase.OVER


def _list_awaited_seats(row: MatchRow) -> list[int]:
    return [player.seat for player in row.players if player.awaited]


def _has_final_map_prompt(pending_posts: list[OutboxRow]) -> bool:
    last_prompts = [post for post in pending_posts if post.kind == PostKind.PROMPT][-1:]
    return any(post.details.get("map") for post in last_prompts)


async def _enqueue_open_requests(
    session: AsyncSession,
    locked_match: LockedMatch,
    pending_posts: list[OutboxRow],
    pending_repairs: dict[str, PreparedRepair],
) -> None:
    """Repost the open requests and proposals that are not in `pending_posts`.

    Their buttons were in the old thread, and a duplicate request would be rejected.
    """
    row, pending_tokens = locked_match.row, {post.details.get("token") for post in pending_posts}
    for request in await session.scalars(select(Request).filter_by(match_id=row.id)):
        if request.token not in pending_tokens:
            details: dict[str, Any] = {
                "request": request.kind,
                "seat": request.seat,
                "token": request.token,
            }
            enqueue_post(session, PostKind.REQUEST, row.thread_id, row.id, **details)
    for token, prepared in pending_repairs.items():
        if token not in pending_tokens:
            proposals.enqueue_proposal_post(session, locked_match, token, prepared)


async def _enqueue_current_post(
    session: AsyncSession, row: MatchRow, ping_seats: list[int], even_if_pending: bool = False
) -> None:
    """Enqueue the current prompt with a map, or the summary if the match is over."""
    post_target = row.thread_id, row.id, row.latest
    if row.phase == Phase.OVER:
        if not await outbox.has_pending_post(session, PostKind.SUMMARY, row.thread_id):
            enqueue_post(session, PostKind.SUMMARY, *post_target, step=row.steps, span=_EMPTY_SPAN)
    elif even_if_pending or not await outbox.has_pending_post(
        session, PostKind.PROMPT, row.thread_id
    ):
        enqueue_post(
            session,
            PostKind.PROMPT,
            *post_target,
            step=row.steps,
            span=_EMPTY_SPAN,
            ping=ping_seats,
            map=True,
        )
