"""Deliver one destination's posts: deduplicate, render, record, send and delete each."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import aiohttp
import discord

from bot.access.rate_limit import RateLimit
from bot.background.isolation import ItemFailures
from bot.background.priority import Priority, PriorityQueue
from bot.client import Batchall
from cogs.delivery.channel import DestinationClient, compute_fingerprint
from cogs.delivery.corrections import correct_stale_posts
from cogs.delivery.dm_rate_limit import DmRateLimit
from cogs.delivery.failure_notices import (
    has_thread_fallback,
    list_dm_fallback_writes,
    list_follow_up_writes,
)
from cogs.delivery.player_names import add_player_names
from cogs.delivery.registry import AFTER_SEND_HOOKS, POST_RENDERERS
from cogs.delivery.sent_posts import SentPostTracker
from cogs.interactions.error_codes import (
    DM_UNAVAILABLE_CODES,
    DMS_TOO_FAST,
    PERMANENT_REJECTION_CODES,
    QUARANTINED,
    UNKNOWN_CHANNEL,
    UPLOADS_LIMITED,
)
from cogs.interactions.messages import MessageSpec, RenderedMessage
from cogs.interactions.rendering import render_message
from db import matches, outbox
from db.models.outbox import DestinationRow, OutboxRow
from db.outbox import PostKind
from db.sessions import AsyncSession, OperationalError
from db.writer import DeferredWrite

log = logging.getLogger(__name__)

# Errors from Discord, the network or the disk, which a retry may not repeat.
TRANSIENT_ERRORS = (
    discord.HTTPException,
    discord.RateLimited,
    aiohttp.ClientError,
    OSError,
    OperationalError,
)
BATCH_SIZE = 20
MAX_ATTEMPT_COUNT = 3
# hundreds of these can become due at once
_LOW_PRIORITY_KINDS = (PostKind.REMINDER, PostKind.CHECK, PostKind.TROUBLE)
_MAX_FINGERPRINT_COUNT = 5
MAX_HOOK_REQUEST_COUNT = 2
_FALLBACK_MESSAGE = MessageSpec(
    "The match has moved on, but I could not make the post about it. Try /status."
)


class InternalDeliveryError(Exception):
    """A post or its after-send hook failed with a non-transient error, already logged."""


def find_guild_id(bot: Batchall, destination_id: int) -> int | None:
    channel = bot.get_channel(destination_id)
    return channel.guild.id if isinstance(channel, discord.TextChannel | discord.Thread) else None


class DeliveryLimits:
    """The rate limits and failure counts that all destinations share."""

    def __init__(self, bot: Batchall) -> None:
        self.bot = bot
        self.dm_rate_limit = DmRateLimit()
        # each is called with the channel id
        self.thread_task_listeners: list[Callable[[int], None]] = []
        # Discord allows 50 requests per second. The remainder is reserved for commands.
        self.request_limit = RateLimit(rate=44, burst=4)
        # Limits memory: from rendering until delivery, a post holds a view and its images.
        self.in_flight_slots = PriorityQueue(24)
        self._request_queue = PriorityQueue(1)
        self.hook_failure_counts: Counter[int] = Counter()
        # by post id, excluding `TRANSIENT_ERRORS`
        self.post_failure_counts: Counter[int] = Counter()

    async def wait_to_request(self, priority: Priority, request_count: int = 1) -> None:
        async with self._request_queue.acquire_slot(priority):
            await self.request_limit.wait_for_capacity(
                self.bot.uptime_clock.wall_clock(), request_count
            )


class BatchDelivery:
    """Delivers a batch of one destination's posts, and stops at the first failure."""

    def __init__(
        self,
        limits: DeliveryLimits,
        destination: DestinationRow,
        queue: list[OutboxRow],
        is_backlog: bool,
    ) -> None:
        self._limits, self._bot, self._destination, self._queue = (
            limits,
            limits.bot,
            destination,
            queue,
        )
        self._client = DestinationClient(limits.bot, destination, self._wait_to_request)
        self._sent_posts = SentPostTracker(limits.bot, destination)
        is_new = not (destination.last_message_id or any(post.direct for post in queue))
        is_low_priority = (
            is_backlog or is_new or all(post.kind in _LOW_PRIORITY_KINDS for post in queue)
        )
        self._priority = Priority.BACKLOG if is_low_priority else Priority.POST
        # shared by its posts, so they queue only once
        self._enqueued_at = asyncio.get_running_loop().time()
        self.has_delivered = self._has_reminded = False
        # A deletion is committed with the next attempt. If it is lost, the post's message is found
        # in the channel's history.
        self._pending_writes: list[DeferredWrite] = []

    async def deliver_posts(self) -> None:
        delivered_count = 0
        try:
            for post in self._queue:
                await self._deliver_isolated(post)
                delivered_count += 1
        except Exception:
            if self._queue[delivered_count].direct:
                await self._handle_dm_failure(self._queue[delivered_count:])
            await self._flush_writes()
            raise
        await self._correct_stale_posts()
        await self._flush_writes()

    async def _correct_stale_posts(self) -> None:
        match_id = next((post.match_id for post in self._queue if post.match_id), None)
        if match_id and self._sent_posts.stale_entries:
            self._priority = Priority.BACKLOG  # no user waits for these edits
            try:
                await correct_stale_posts(self._bot, match_id, self._sent_posts, self._client)
            except TRANSIENT_ERRORS as error:
                log.info(
                    "Stale posts in %s stay until its next post. %r",
                    self._destination.destination_id,
                    error,
                )
        self._sent_posts.clear_if_ended()

    async def _deliver_isolated(self, post: OutboxRow) -> None:
        """Deliver `post`.

        Discard it after `MAX_ATTEMPT_COUNT` internal errors, to unblock the rest.
        """
        failure_counts, failures = self._limits.post_failure_counts, ItemFailures()
        message = f"A {post.kind} post failed (try {failure_counts[post.id] + 1})."
        with failures.isolate_item(
            post.id, message, propagated=(*TRANSIENT_ERRORS, InternalDeliveryError)
        ):
            await self._deliver_post(post)
        if failures.keys:
            failure_counts[post.id] += 1
            if failure_counts[post.id] < MAX_ATTEMPT_COUNT:
                raise InternalDeliveryError
            self._pending_writes.append(partial(outbox.delete_post, post=post))
        failure_counts.pop(post.id, None)

    async def _handle_dm_failure(self, undelivered: list[OutboxRow]) -> None:
        """Post the thread fallbacks for `undelivered`, since a player's clock may be running."""
        self._pending_writes.append(partial(self._save_dm_channel, undelivered[0]))
        if fallback_writes := await list_dm_fallback_writes(self._bot, undelivered):
            await self._commit_writes(*fallback_writes)
            self._bot.referee.wake_workers()

    async def _save_dm_channel(self, post: OutboxRow, session: AsyncSession) -> None:
        # With no pending post, the user's data has just been removed.
        if self._destination.dm_channel_id and await outbox.has_pending_post(
            session, post.kind, post.destination_id
        ):
            await outbox.update_destination(
                session, post.destination_id, dm_channel_id=self._destination.dm_channel_id
            )

    async def _wait_to_request(self, request_count: int = 1) -> None:
        await self._limits.wait_to_request(self._priority, request_count)

    async def _flush_writes(self) -> None:
        if self._pending_writes or self._sent_posts.is_dirty:
            await self._commit_writes()

    async def _commit_writes(self, *writes: DeferredWrite) -> object:
        tracking_writes = [self._sent_posts.save_entries] * self._sent_posts.is_dirty
        writes, self._pending_writes = (*tracking_writes, *self._pending_writes, *writes), []
        self._sent_posts.is_dirty = False
        async with self._bot.db.write() as session:
            return [await write(session) for write in writes][-1]

    async def _deliver_post(self, post: OutboxRow) -> None:
        is_prompt = post.kind in (PostKind.PROMPT, PostKind.PROMPT_REFRESH)
        if is_prompt and not self._sent_posts.prepare_prompt(post):
            self._pending_writes.append(partial(outbox.delete_post, post=post))
            return
        message_id, is_unreachable = post.message_id, False
        is_hook_only = post.kind in AFTER_SEND_HOOKS and post.kind not in POST_RENDERERS
        try:
            if post.direct and not self._destination.dm_channel_id:
                is_unreachable = not await self._wait_to_open_dm(post)
            if not (message_id or is_hook_only or is_unreachable):
                message_id = await self._find_or_send_post(post)
        except discord.HTTPException as error:
            is_unreachable = await self._is_permanent_failure(post, error)
            if not is_unreachable:
                raise
            log.info("A %s post cannot reach %s. %s", post.kind, post.destination_id, error)
        needs_thread = message_id and post.kind == PostKind.TABLE
        if is_hook_only or (message_id and post.kind in AFTER_SEND_HOOKS and not needs_thread):
            await self._run_after_send_hook(post, message_id or 0)
        follow_up_writes = await list_follow_up_writes(self._bot, post, is_unreachable)
        await self._sent_posts.record_delivery(post, message_id)
        if post.kind == PostKind.PROMPT:
            self._destination.prompt_id = message_id
        elif post.kind == PostKind.REPORT:
            self._destination.report_id = message_id
        if message_id:
            self._destination.last_message_id = max(
                message_id, self._destination.last_message_id or 0
            )
            # A failure notice can arrive while the failure persists, so it does not count.
            self.has_delivered |= post.kind != PostKind.TROUBLE
        self._pending_writes.append(partial(self._complete_post, post, message_id))
        if follow_up_writes:
            await self._commit_writes(*follow_up_writes)
            self._bot.referee.wake_workers()
        if needs_thread:
            await self._flush_writes()
            for listener in self._limits.thread_task_listeners:
                listener(post.destination_id)

    async def _wait_to_open_dm(self, post: OutboxRow) -> bool:
        """Wait until the DM channel for `post` may be opened, and return True.

        If the rate limit forbids it, return False when `post` has a thread fallback, and otherwise
        raise `discord.RateLimited`.
        """
        if await self._limits.dm_rate_limit.acquire_slot():
            return True
        if has_thread_fallback(post):
            return False
        raise discord.RateLimited(self._limits.dm_rate_limit.get_delay_seconds())

    async def _find_or_send_post(self, post: OutboxRow) -> int | None:
        if post.kind == PostKind.REMINDER and self._has_reminded:
            return None  # a reminder is rendered when sent, so the first covered every match
        message_id = (
            None if post.attempted_at is None else await self._client.find_sent_message_id(post)
        )
        message_id = message_id or await self._render_and_send(post)
        self._has_reminded |= post.kind == PostKind.REMINDER
        return message_id

    async def _is_permanent_failure(self, post: OutboxRow, error: discord.HTTPException) -> bool:
        """Return whether to discard `post` after `error`.

        A match's posts are retained, since its thread can be reopened.
        """
        is_inaccessible = isinstance(error, discord.Forbidden | discord.NotFound)
        if post.direct:
            self._limits.dm_rate_limit.record_error(error.code)
            if error.code in (*DM_UNAVAILABLE_CODES, QUARANTINED):
                return True
            if error.code == DMS_TOO_FAST:
                return has_thread_fallback(post)
            if is_inaccessible:  # the DM channel may belong to another bot account
                self._destination.dm_channel_id = None
                self._pending_writes.append(
                    partial(outbox.clear_dm_channel, user_id=post.destination_id)
                )
            return False
        if post.kind == PostKind.TROUBLE:
            return is_inaccessible
        is_deleted = error.code == UNKNOWN_CHANNEL
        return (
            is_deleted
            and await self._bot.match_repository.find_match_id_by_thread(post.destination_id)
            is None
        )

    async def _render_and_send(self, post: OutboxRow) -> int | None:
        # the last attempt is plain text
        if self._limits.post_failure_counts[post.id] == MAX_ATTEMPT_COUNT - 1:
            return await self._record_and_send(post, RenderedMessage(_FALLBACK_MESSAGE))
        render_queue = self._bot.render_queue
        async with self._limits.in_flight_slots.acquire_slot(self._priority, self._enqueued_at):
            async with render_queue.acquire_slot(self._priority, self._enqueued_at):
                spec = await self._render_post(post)
                if spec is None:
                    return None
                rendered = await render_message(render_queue, spec)
            # Outside the render slot, since it may make requests to Discord.
            spec = await add_player_names(self._bot, spec, self._get_guild_id(), post.match_id)
            rendered = replace(rendered, spec=spec)
            if spec.replay:  # slow, and acquires its own render slots
                rendered = replace(
                    rendered, overview=await self._bot.replay_renderer.get_replay(*spec.replay)
                )
            if (edit_target_id := self._find_edit_target(post)) and await self._client.edit_message(
                edit_target_id, rendered
            ):
                return edit_target_id
            try:
                return await self._record_and_send(post, rendered)
            except discord.HTTPException as error:
                if error.code == UPLOADS_LIMITED:
                    log.warning("A %s post goes without its files. %s", post.kind, error)
                    return await self._record_and_send(
                        post, RenderedMessage(replace(spec, files=()))
                    )
                if error.code not in PERMANENT_REJECTION_CODES:
                    raise
                log.error("Discord permanently rejected a %s post: %s", post.kind, error)
                return await self._record_and_send(post, RenderedMessage(_FALLBACK_MESSAGE))

    def _find_edit_target(self, post: OutboxRow) -> int | None:
        """Return the id of the message that `post` should edit, or None to send a new one.

        A prompt that is not a refresh must be the last message in its thread.
        """
        destination = self._destination
        if not post.details.get("edit") or post.attempted_at is not None:
            return None
        if post.kind == PostKind.REPORT:
            return destination.report_id
        is_last = destination.prompt_id == destination.last_message_id
        return destination.prompt_id if is_last or post.details.get("is_refresh") else None

    def _get_guild_id(self) -> int | None:
        return self._destination.guild_id or find_guild_id(
            self._bot, self._destination.destination_id
        )

    async def _render_post(self, post: OutboxRow) -> MessageSpec | None:
        try:
            return await POST_RENDERERS[post.kind](self._bot, post)
        except TRANSIENT_ERRORS:
            raise
        except Exception:
            log.exception("A %s post could not be rendered.", post.kind)
            return _FALLBACK_MESSAGE

    async def _record_and_send(self, post: OutboxRow, rendered: RenderedMessage) -> int | None:
        """Record the attempt, then send `rendered`. Return None if `post` is no longer pending.

        Recording comes first, so that a full disk cannot cause duplicate messages.
        """
        fingerprint, earlier_fingerprints = (
            compute_fingerprint(rendered.content, rendered.build_embeds()),
            (post.fingerprints or "").split(),
        )
        fingerprints = " ".join(
            list(dict.fromkeys([fingerprint, *earlier_fingerprints]))[:_MAX_FINGERPRINT_COUNT]
        )
        first_attempt_at = post.attempted_at or self._bot.uptime_clock.wall_clock()
        if not await self._commit_writes(
            lambda session: outbox.update_post(
                session, post, attempted_at=first_attempt_at, fingerprints=fingerprints
            )
        ):
            return None
        post.attempted_at, post.fingerprints = first_attempt_at, fingerprints
        return await self._client.send_post(post, rendered)

    async def _run_after_send_hook(self, post: OutboxRow, message_id: int) -> None:
        failure_counts = self._limits.hook_failure_counts
        try:
            await self._wait_to_request(MAX_HOOK_REQUEST_COUNT)
            await AFTER_SEND_HOOKS[post.kind](self._bot, post, message_id)
        except discord.NotFound as error:
            log.warning(
                "The target of the after-send hook of a %s post has been deleted. %s",
                post.kind,
                error,
            )
        except Exception as error:
            if message_id:
                self._pending_writes.append(
                    partial(outbox.update_post, post=post, message_id=message_id)
                )
            if (
                isinstance(error, TRANSIENT_ERRORS)
                and getattr(error, "code", 0) not in PERMANENT_REJECTION_CODES
            ):
                raise
            failure_counts[post.id] += 1
            log.exception(
                "The after-send hook of a %s post failed (attempt %d).",
                post.kind,
                failure_counts[post.id],
            )
            if failure_counts[post.id] < MAX_ATTEMPT_COUNT:
                raise InternalDeliveryError from error
        failure_counts.pop(post.id, None)

    async def _complete_post(
        self, post: OutboxRow, message_id: int | None, session: AsyncSession
    ) -> None:
        if message_id and post.kind == PostKind.TABLE:  # it stays pending until its thread is open
            await outbox.update_post(session, post, message_id=message_id)
        elif not await outbox.delete_post(session, post) and post.direct:
            return  # the user's data has just been removed, and must not be stored again
        if post.kind == PostKind.SUMMARY and post.match_id:
            await matches.prune_snapshots(session, post.match_id)
        if not (message_id or self._destination.dm_channel_id):
            return
        destination = self._destination
        columns = {
            "last_message_id": destination.last_message_id,
            "dm_channel_id": destination.dm_channel_id,
        }
        if post.kind in (PostKind.PROMPT, PostKind.REPORT):
            columns[f"{post.kind}_id"] = message_id
        channel = self._bot.get_channel(post.destination_id)
        if isinstance(channel, discord.Thread | discord.TextChannel):
            columns["guild_id"] = channel.guild.id
        if isinstance(channel, discord.Thread):
            columns["parent_id"] = channel.parent_id
        await outbox.update_destination(session, post.destination_id, **columns)
