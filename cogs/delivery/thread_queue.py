"""Create and rename pending threads, separately from post delivery.

Discord can delay these requests for minutes, or fail them for a single pairing. Neither may block a
channel's posts, and one pairing may not block another.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import discord

from bot.background.priority import Priority
from bot.background.worker import Worker
from bot.client import Batchall
from bot.matches.thread_recovery import ThreadRecovery
from cogs.delivery.failure_notices import classify_error, report_delivery_failure
from cogs.delivery.pipeline import MAX_HOOK_REQUEST_COUNT, TRANSIENT_ERRORS, DeliveryLimits
from cogs.delivery.registry import AFTER_SEND_HOOKS, register_post_renderer
from cogs.delivery.threads import get_retry_after_seconds
from cogs.interactions.access import add_organizer_pings
from cogs.interactions.messages import MessageSpec
from db import outbox
from db.disk_space import is_disk_full
from db.models import OutboxRow
from db.outbox import PostKind, enqueue_post
from render.delivery_failures import (
    DeliveryFailure,
    format_threads_failing,
    format_threads_rate_limited,
)

log = logging.getLogger(__name__)

NOTIFY_AFTER_FAILURE_COUNT = 3
_TIMER_TOLERANCE_SECONDS = 0.01  # timers may fire slightly early


@dataclass
class _ChannelQueue:
    """One channel's state while it has pending tasks. Times are in event loop time."""

    worker: Worker
    failure_counts: Counter[int] = field(default_factory=Counter)  # by post id
    retry_at: dict[int, float] = field(default_factory=dict)  # by post id
    rejection_count: int = 0  # consecutive failures that apply to the entire channel
    blocked_until: float = 0
    notified_kinds: set[PostKind] = field(default_factory=set)


def _get_loop_time() -> float:
    return asyncio.get_running_loop().time()


class ThreadTaskQueue:
    def __init__(self, limits: DeliveryLimits, compute_backoff: Callable[[int], float]) -> None:
        """`compute_backoff` maps a failure count to a delay in seconds."""
        self._limits, self._bot, self._compute_backoff = limits, limits.bot, compute_backoff
        self._queues: dict[int, _ChannelQueue] = {}
        self._limited_until: dict[int, float] = {}

    async def stop_workers(self) -> None:
        for channel_queue in list(self._queues.values()):
            await channel_queue.worker.stop()

    def wake_channel(self, destination_id: int) -> None:
        if destination_id not in self._queues:
            drain, remove_queue = (
                partial(self._run_next_task, destination_id),
                partial(self._queues.pop, destination_id),
            )
            self._queues[destination_id] = _ChannelQueue(
                Worker("thread opener", drain, on_idle=remove_queue)
            )
        self._queues[destination_id].worker.wake()

    def record_rate_limit(self, destination_id: int, seconds: float) -> None:
        self._limited_until[destination_id] = _get_loop_time() + max(
            seconds, self._compute_backoff(1)
        )

    def is_channel_blocked(self, destination_id: int) -> bool:
        return destination_id in self._queues and self._queues[destination_id].rejection_count > 0

    def retry_channels(self, should_retry: Callable[[int], bool]) -> None:
        """Reset the backoff of the channels that `should_retry` accepts. Rate limits remain."""
        for destination_id, channel_queue in self._queues.items():
            if should_retry(destination_id):
                channel_queue.blocked_until, channel_queue.retry_at = 0, {}
                channel_queue.worker.wake()

    def _get_due_time(self, post: OutboxRow) -> float:
        channel_queue, limited_until = (
            self._queues[post.destination_id],
            self._limited_until.get(post.destination_id, 0),
        )
        return max(
            limited_until, channel_queue.blocked_until, channel_queue.retry_at.get(post.id, 0)
        )

    async def _run_next_task(self, destination_id: int) -> float | None:
        """Run one due task, or return the seconds until one is due.

        Tasks run singly, so that a user's request can overtake those of an entire round.
        """
        pending_posts = outbox.list_thread_tasks(self._bot.db, destination_id)
        if not pending_posts:
            self._limited_until.pop(destination_id, None)
            return None
        channel_queue = self._queues[destination_id]
        if self._limited_until.get(
            destination_id, 0
        ) > _get_loop_time() + _TIMER_TOLERANCE_SECONDS and any(
            post.kind == PostKind.TABLE for post in pending_posts
        ):
            await self._notify_once(destination_id, PostKind.THREADS_LIMITED)
        due_posts = [
            post
            for post in pending_posts
            if self._get_due_time(post) <= _get_loop_time() + _TIMER_TOLERANCE_SECONDS
        ]
        if not due_posts:
            return min(map(self._get_due_time, pending_posts)) - _get_loop_time()
        await self._run_task(
            min(
                due_posts,
                key=lambda post: (
                    channel_queue.failure_counts[post.id],
                    post.kind == PostKind.TABLE,
                ),
            )
        )
        channel_queue.worker.wake()
        return None

    async def _run_task(self, post: OutboxRow) -> None:
        bot, channel_queue = self._bot, self._queues[post.destination_id]
        await self._limits.wait_to_request(Priority.BACKLOG, MAX_HOOK_REQUEST_COUNT)
        try:
            await AFTER_SEND_HOOKS[post.kind](bot, post, post.message_id or 0)
        except discord.NotFound as error:
            log.warning("The channel of a pending thread has been deleted. %s", error)
            await report_delivery_failure(bot, post.destination_id, DeliveryFailure.DELETED)
        except Exception as error:
            if is_disk_full(error):
                raise
            await self._handle_failure(post, error)
            return
        else:
            recovery = ThreadRecovery(bot.referee)
            delivery_failure = (
                await recovery.load_destination(post.destination_id)
            ).delivery_failure
            if channel_queue.rejection_count or (
                delivery_failure == DeliveryFailure.CROWDED and post.kind != PostKind.RENAME
            ):
                await recovery.handle_delivery_restored(post.destination_id)
        channel_queue.rejection_count = 0
        async with bot.db.write() as session:
            await outbox.delete_post(session, post)

    async def _handle_failure(self, post: OutboxRow, error: Exception) -> None:
        destination_id, channel_queue = post.destination_id, self._queues[post.destination_id]
        if (limit_seconds := get_retry_after_seconds(error)) is not None:
            self.record_rate_limit(destination_id, limit_seconds)
        elif (delivery_failure := classify_error(error)) in (
            DeliveryFailure.CROWDED,
            DeliveryFailure.FORBIDDEN,
        ):
            channel_queue.rejection_count += 1
            channel_queue.blocked_until = _get_loop_time() + self._compute_backoff(
                channel_queue.rejection_count
            )
            await report_delivery_failure(self._bot, destination_id, delivery_failure)
        else:
            channel_queue.failure_counts[post.id] += 1
            channel_queue.retry_at[post.id] = _get_loop_time() + self._compute_backoff(
                channel_queue.failure_counts[post.id]
            )
            if (
                channel_queue.failure_counts[post.id] >= NOTIFY_AFTER_FAILURE_COUNT
                and post.kind != PostKind.RENAME
            ):
                await self._notify_once(destination_id, PostKind.THREADS_FAILING)
        delay_seconds, reason = (
            self._get_due_time(post) - _get_loop_time(),
            str(error)[:200] or type(error).__name__,
        )
        log_format = "Cannot open or rename a thread in %s; next try in %.0f s. %s"
        if isinstance(error, TRANSIENT_ERRORS):
            log.warning(log_format, destination_id, delay_seconds, reason)
        else:
            log.error(
                log_format,
                destination_id,
                delay_seconds,
                "It is a fault in the bot.",
                exc_info=error,
            )

    async def _notify_once(self, destination_id: int, kind: PostKind) -> None:
        """Enqueue a notice of `kind`, at most once until the channel's queue is empty."""
        if kind not in (notified_kinds := self._queues[destination_id].notified_kinds):
            async with self._bot.referee.open_transaction() as session:
                enqueue_post(session, kind, destination_id)
            notified_kinds.add(kind)


@register_post_renderer(PostKind.THREADS_LIMITED)
async def _render_threads_limited(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    pending_count = len(outbox.list_thread_tasks(bot.db, post.destination_id))
    return MessageSpec(format_threads_rate_limited(pending_count)) if pending_count else None


@register_post_renderer(PostKind.THREADS_FAILING)
async def _render_threads_failing(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    if not (pending_count := len(outbox.list_thread_tasks(bot.db, post.destination_id))):
        return None
    spec = MessageSpec(format_threads_failing(pending_count))
    guild_id = (await ThreadRecovery(bot.referee).load_destination(post.destination_id)).guild_id
    return await add_organizer_pings(bot, guild_id, spec) if guild_id else spec
