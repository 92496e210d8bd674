"""The benchmark environment: a seeded database, a fake Discord server and the bot process."""

import re
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.hosted.meters import ResourceMeter
from benchmarks.hosted.players import PlayerPool
from benchmarks.hosted.seed_database import SeededMatch, seed_database
from tests.fake_discord import open_fake_discord

DatabaseSeeder = Callable[[Path, Path, Sequence[SeededMatch]], Awaitable[None]]


@asynccontextmanager
async def open_player_pool(
    games_path: Path, seeded_matches: Sequence[SeededMatch], seed: DatabaseSeeder = seed_database
) -> AsyncIterator[PlayerPool]:
    # The system's temporary directory may be in memory, which would hide the cost of commits.
    with TemporaryDirectory(dir=games_path.parent) as directory:
        await seed(Path(directory), games_path, seeded_matches)
        async with open_fake_discord() as discord:
            discord.timeout_seconds = None
            for seeded_match in seeded_matches:
                discord.state.ensure_channel(seeded_match.thread_id)
            yield PlayerPool(discord, Path(directory))


@asynccontextmanager
async def run_bot(pool: PlayerPool, **settings: str) -> AsyncIterator[ResourceMeter]:
    """Run the bot and yield its `ResourceMeter`. Print logged errors, which may skew metrics."""
    settings = {"BATCHALL_BACKUP_DAYS": "0"} | settings  # a backup would skew the first seconds
    async with pool.discord.run_bot(pool.directory, **settings) as bot:
        try:
            yield ResourceMeter(bot)
        finally:
            _, _, log = await bot.wait_for_exit(signal.SIGTERM)
            if error := re.search(r".*\bERROR\b(?s:.){,4000}", log):
                print(f"The bot logged errors, beginning:\n{error[0]}", file=sys.stderr)
