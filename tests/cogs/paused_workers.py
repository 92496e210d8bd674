"""Helpers that pause the bot's workers, so that posts stay pending and the computer waits."""

from unittest.mock import patch

from bot.matches.referee import Referee


def pause_workers():
    return patch.object(Referee, "wake_workers")


async def restart_and_wake_workers(server, downtime_seconds=0):
    """Restart the bot after `downtime_seconds` with its workers paused, then wake them.

    SimCord limits a restart to five seconds, so pending work must run after it.
    """
    with pause_workers():
        await server.restart_bot(downtime_seconds)
    await server.wake_workers()
