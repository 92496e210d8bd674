"""Edit messages that later posts have made stale, and refresh prompts after downtime."""

import asyncio
import logging

from discord.ext import commands

from bot.background.worker import Worker
from bot.client import Batchall
from bot.matches.prompt_clock import TOLERANCE_SECONDS, PromptClock
from cogs.delivery.channel import DestinationClient
from cogs.delivery.sent_posts import SentPost, SentPostTracker
from cogs.interactions.messages import RenderedMessage
from cogs.matches.past_posts import render_past_post
from db import matches
from db.outbox import PostKind, enqueue_post

log = logging.getLogger(__name__)

# Discord limits edits of old messages, and the thread's next post waits for these.
_TIMEOUT_SECONDS = 10


async def correct_stale_posts(
    bot: Batchall, match_id: int, sent_posts: SentPostTracker, client: DestinationClient
) -> None:
    """Edit each stale message, newest first. Any left are retried after the next post."""
    async with asyncio.timeout(_TIMEOUT_SECONDS):
        for entry in sent_posts.stale_entries:
            if rendered := await _render_entry(bot, match_id, entry):
                # The map of an undone message shows a position that no longer applies.
                await client.edit_message(entry.message_id, rendered, keep_picture=not entry.undone)
            sent_posts.mark_corrected(entry)


async def _render_entry(bot: Batchall, match_id: int, entry: SentPost) -> RenderedMessage | None:
    try:
        return RenderedMessage(await render_past_post(bot, match_id, entry))
    except Exception:
        log.exception("Message %d of match %d could not be rendered.", entry.message_id, match_id)
        return None


class OutageRefresher(commands.Cog):
    """Enqueues a refresh of each prompt whose deadlines have been moved by downtime."""

    def __init__(self, bot: Batchall) -> None:
        self._bot, self._worker = bot, Worker("prompt refresher", self._enqueue_refreshes)
        self._downtime_seconds: float | None = None
        bot.referee.listeners.append(self._check_downtime)

    async def cog_unload(self) -> None:
        await self._worker.stop()

    def _check_downtime(self) -> None:
        downtime_seconds, previous_seconds = (
            self._bot.uptime_clock.to_wall(0),
            self._downtime_seconds,
        )
        if previous_seconds is None or abs(downtime_seconds - previous_seconds) > TOLERANCE_SECONDS:
            self._downtime_seconds = downtime_seconds
            self._worker.wake()

    async def _enqueue_refreshes(self) -> None:
        bot, now = self._bot, self._bot.uptime_clock.wall_clock()
        async with bot.db.read() as session:
            running = await matches.list_running_with_destinations(session)
        stale_rows = [
            row
            for row, destination in running
            if (live_prompt := SentPostTracker(bot, destination).live_prompt)
            and live_prompt.clock
            and not live_prompt.clock.is_equivalent(
                PromptClock.from_match_info(bot.match_repository.build_match_info(row)), now
            )
        ]
        if stale_rows:
            async with bot.referee.open_transaction() as session:
                for row in stale_rows:
                    enqueue_post(session, PostKind.PROMPT_REFRESH, row.thread_id, row.id, edit=True)
