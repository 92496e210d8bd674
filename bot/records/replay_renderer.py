"""Replay animations of finished matches, drawn in parts at low priority."""

import asyncio
import logging
from functools import partial

from cachetools import LRUCache

from bot.background.priority import Priority
from bot.background.render_queue import RenderQueue
from bot.matches.repository import MatchRepository
from render.map_overlay import Picture
from render.pictures.replay import Animation

log = logging.getLogger(__name__)

MAX_CACHED_REPLAY_COUNT = 2  # lets the channel's post reuse the thread's replay


class ReplayRenderer:
    def __init__(self, match_repository: MatchRepository, render_queue: RenderQueue) -> None:
        self._match_repository, self._render_queue = match_repository, render_queue
        self._cache: LRUCache[tuple[int, str], Picture] = LRUCache(MAX_CACHED_REPLAY_COUNT)
        self._render_lock = asyncio.Lock()

    async def get_replay(self, match_id: int, version: str) -> Picture | None:
        """Return the replay of `match_id`, or None if drawing fails, so the post is still sent."""
        async with self._render_lock:
            if (match_id, version) not in self._cache:
                try:
                    self._cache[match_id, version] = await self._render_replay(match_id)
                except Exception:
                    log.exception("A replay could not be drawn, so its post goes without it.")
                    return None
            return self._cache[match_id, version]

    async def _render_replay(self, match_id: int) -> Picture:
        view = (await self._match_repository.load_player_view(match_id, None)).view
        _, effective_events = await self._match_repository.load_history(match_id)
        animation = await self._render_queue.run(
            partial(Animation.from_events, view, effective_events)
        )
        while not (picture := animation.assemble_picture(await self._render_parts(animation))):
            animation = animation.halve_scenes()
        return picture

    async def _render_parts(self, animation: Animation) -> list[bytes]:
        parts, started_at = [], asyncio.get_running_loop().time()
        for part in await self._render_queue.run(animation.list_part_jobs):
            # Panels and posts run between parts. Passing `started_at` bounds the total wait.
            async with self._render_queue.acquire_slot(Priority.BACKLOG, started_at):
                parts.append(await self._render_queue.run_in_drawing_process(part))
        return parts
