"""Waiting for free disk space. A supervisor's restarts would stop or exhaust logins."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path

from db.files import check_free_space, is_disk_full

log = logging.getLogger(__name__)

POLL_INTERVAL_SECONDS = 5
MAX_BACKOFF_SECONDS = 300


async def retry_on_full_disk(database: Path, serve: Callable[[], Awaitable[None]]) -> None:
    """Run `serve`. If it fails on a full disk, wait for free space and run it again."""
    backoff_seconds = POLL_INTERVAL_SECONDS
    while True:
        try:
            return await serve()
        except Exception as error:
            if not is_disk_full(error):
                raise
        log.error(
            "Cannot write to %s: its disk is full or failing. Free some space, and Batchall starts "
            "by itself.",
            database,
        )
        await asyncio.sleep(backoff_seconds)
        while _is_out_of_space(database):  # noqa: ASYNC110  (nothing announces free space)
            await asyncio.sleep(POLL_INTERVAL_SECONDS)
        # Back off: each attempt costs a login, and the pre-migration backup may need more space.
        backoff_seconds = min(2 * backoff_seconds, MAX_BACKOFF_SECONDS)


def _is_out_of_space(database: Path) -> bool:
    try:
        check_free_space(database)
    except OSError as error:
        return is_disk_full(error)
    return False
