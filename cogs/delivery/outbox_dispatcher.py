"""Deliver pending posts in order for each destination, retrying until they arrive."""

import logging
from dataclasses import dataclass
from functools import partial

import discord
from discord.ext import commands

from bot.access.rate_limit import RateLimit
from bot.background.worker import Worker
from bot.client import Batchall
from bot.matches.thread_recovery import ThreadRecovery
from cogs.delivery.corrections import OutageRefresher
from cogs.delivery.failure_notices import classify_error, report_delivery_failure
from cogs.delivery.pipeline import (
    BATCH_SIZE,
    TRANSIENT_ERRORS,
    BatchDelivery,
    DeliveryLimits,
    InternalDeliveryError,
    find_guild_id,
)
from cogs.delivery.thread_queue import ThreadTaskQueue
from db import outbox
from db.disk_space import is_disk_full
from render.delivery_failures import DeliveryFailure

log = logging.getLogger(__name__)

INITIAL_RETRY_SECONDS, MAX_RETRY_SECONDS = 15, 3600
OUTAGE_THRESHOLD_SECONDS = 240  # a retry delay this long is reported as an outage
# Discord bans an IP address that gets 10,000 of these responses in ten minutes. discord.py attempts
# a request 5 times on a 429.
_INVALID_REQUEST_COUNT_BY_STATUS = {401: 1, 403: 1, 429: 5}


@dataclass(frozen=True, slots=True)
class RetryState:
    delay_seconds: float
    invalid_request_count: int  # that the next attempt may cause
    guild_id: int | None


def _compute_backoff_seconds(failure_count: int) -> float:
    return min(INITIAL_RETRY_SECONDS << min(failure_count - 1, 10), MAX_RETRY_SECONDS)


class OutboxDispatcher(commands.Cog):
    """Runs one worker per destination, so that a failing channel blocks no other."""

    def __init__(self, bot: Batchall) -> None:
        self._bot, self._limits = bot, DeliveryLimits(bot)
        self._thread_tasks = ThreadTaskQueue(self._limits, _compute_backoff_seconds)
        self._limits.thread_task_listeners.append(self._thread_tasks.wake_channel)
        self._dispatcher = Worker("outbox dispatcher", self._dispatch_new_posts)
        self._destination_workers: dict[int, Worker] = {}
        self._retry_states: dict[int, RetryState] = {}
        self._invalid_request_limit = RateLimit(rate=1, burst=200)
        self._backlog_destination_ids: set[int] = set()
        self._last_seen_post_id: int | None = None
        bot.referee.listeners.append(self._dispatcher.wake)

    async def cog_unload(self) -> None:
        for worker in (self._dispatcher, *self._destination_workers.values()):
            await worker.stop()
        await self._thread_tasks.stop_workers()

    @commands.Cog.listener()
    async def on_threads_limited(self, channel_id: int, seconds: float) -> None:
        self._thread_tasks.record_rate_limit(channel_id, seconds)

    @commands.Cog.listener()
    async def on_retry_requested(self, scope_id: int | None) -> None:
        """Retry failed deliveries in the channel or guild `scope_id`, or all if it is None."""
        for destination_id, retry_state in self._retry_states.items():
            if scope_id in (None, destination_id, retry_state.guild_id):
                self._wake_destination(destination_id)
        self._thread_tasks.retry_channels(
            lambda destination_id: (
                scope_id in (None, destination_id, find_guild_id(self._bot, destination_id))
            )
        )

    async def _dispatch_new_posts(self) -> None:
        last_post_ids = outbox.find_destinations_after(self._bot.db, self._last_seen_post_id or 0)
        for destination_id in (
            outbox.list_thread_task_destinations(self._bot.db, self._last_seen_post_id or 0)
            if last_post_ids
            else ()
        ):
            self._thread_tasks.wake_channel(destination_id)
        if self._last_seen_post_id is None:
            self._backlog_destination_ids = set(last_post_ids)
        self._last_seen_post_id = max(last_post_ids.values(), default=self._last_seen_post_id or 0)
        for destination_id in last_post_ids:
            self._wake_destination(destination_id)

    def _wake_destination(self, destination_id: int) -> None:
        if destination_id not in self._destination_workers:
            drain, remove_worker = (
                partial(self._drain_destination, destination_id),
                partial(self._destination_workers.pop, destination_id),
            )
            self._destination_workers[destination_id] = Worker(
                "courier", drain, on_idle=remove_worker
            )
        self._destination_workers[destination_id].wake()

    async def _drain_destination(self, destination_id: int) -> float | None:
        previous_retry = self._retry_states.get(destination_id)
        if previous_retry and previous_retry.invalid_request_count:
            await self._invalid_request_limit.wait_for_capacity(
                self._bot.uptime_clock.wall_clock(), previous_retry.invalid_request_count
            )
        try:
            return await self._deliver_batch(destination_id, previous_retry)
        except Exception as error:
            if not is_disk_full(error):
                raise
            self._bot.dispatch("disk_full")
            self._retry_states[destination_id] = previous_retry or RetryState(
                INITIAL_RETRY_SECONDS, 0, None
            )
            return MAX_RETRY_SECONDS

    async def _deliver_batch(
        self, destination_id: int, previous_retry: RetryState | None
    ) -> float | None:
        queue, destination = outbox.load_pending_posts(self._bot.db, destination_id, BATCH_SIZE)
        delivery = BatchDelivery(
            self._limits,
            destination,
            queue,
            is_backlog=bool(previous_retry) or destination_id in self._backlog_destination_ids,
        )
        self._backlog_destination_ids.discard(destination_id)
        try:
            await delivery.deliver_posts()
        except (*TRANSIENT_ERRORS, InternalDeliveryError) as error:
            if is_disk_full(error):
                raise
            # Partial progress resets the backoff.
            delay_seconds = (
                INITIAL_RETRY_SECONDS
                if delivery.has_delivered or not previous_retry
                else 2 * previous_retry.delay_seconds
            )
            if isinstance(error, discord.RateLimited):
                delay_seconds = max(delay_seconds, error.retry_after)
            invalid_request_count = _INVALID_REQUEST_COUNT_BY_STATUS.get(
                getattr(error, "status", 0), 0
            )
            retry_state = RetryState(
                min(delay_seconds, MAX_RETRY_SECONDS),
                invalid_request_count,
                destination.guild_id or find_guild_id(self._bot, destination_id),
            )
            return await self._handle_failure(destination_id, queue[0].direct, error, retry_state)
        self._retry_states.pop(destination_id, None)
        is_failure_ongoing = self._is_thread_locked(
            destination_id
        ) or self._thread_tasks.is_channel_blocked(destination_id)
        if destination.delivery_failure and delivery.has_delivered and not is_failure_ongoing:
            await ThreadRecovery(self._bot.referee).handle_delivery_restored(destination_id)
        if len(queue) == BATCH_SIZE:
            self._wake_destination(destination_id)
        return None

    def _is_thread_locked(self, destination_id: int) -> bool:
        """Return whether `destination_id` is a locked thread.

        With Manage Threads the bot can post there, but the players cannot reply.
        """
        thread = self._bot.get_channel(destination_id)
        return isinstance(thread, discord.Thread) and thread.locked

    async def _handle_failure(
        self, destination_id: int, is_direct: bool, error: Exception, retry_state: RetryState
    ) -> float | None:
        delivery_failure = classify_error(error)
        if not is_direct and (
            delivery_failure is not DeliveryFailure.UNANSWERED
            or retry_state.delay_seconds >= OUTAGE_THRESHOLD_SECONDS
        ):
            await report_delivery_failure(self._bot, destination_id, delivery_failure)
        if delivery_failure is DeliveryFailure.DELETED and not is_direct:
            self._retry_states.pop(destination_id, None)
            return None  # its posts stay pending until /reopen
        self._retry_states[destination_id] = retry_state
        # the response during an outage can be a full HTML page
        reason = str(error)[:200] or type(error).__name__
        log.warning(
            "Cannot post to %s; next try in %d s. %s",
            destination_id,
            retry_state.delay_seconds,
            reason,
        )
        return retry_state.delay_seconds


async def setup(bot: Batchall) -> None:
    await bot.add_cog(OutboxDispatcher(bot))
    await bot.add_cog(OutageRefresher(bot))
