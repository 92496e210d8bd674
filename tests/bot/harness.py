"""A test harness for the referee and deadline scheduler on a real SQLite file, without Discord."""

import asyncio
import sqlite3
from contextlib import asynccontextmanager, closing
from itertools import count

from bot.matches.deadline_scheduler import DeadlineScheduler
from bot.matches.lobby import Lobby, Member
from bot.matches.referee import Referee
from bot.matches.repository import MatchRepository
from bot.timing.uptime import UptimeClock
from db.database import Database
from scenarios.engine.default_orders import create_default_order

ALICE, BOB = USERS = (101, 102)
GUILD_ID, CHANNEL_ID = 1, 2


def execute_sql(path, sql, *values):
    """Execute `sql` with `values` on a separate connection to `path`, and return its rows."""
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(sql, values).fetchall()


def dump_database(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


class RefereeHarness:
    def __init__(self, path):
        self.path, self.db, self.time = path, Database(path), 1_800_000_000.0
        self.uptime = UptimeClock(self.db, lambda: self.time)
        self.repository = MatchRepository(self.db, self.uptime)
        self.referee = Referee(self.repository, lambda: "seed")
        self.lobby, self.deadline_scheduler = Lobby(self.referee), DeadlineScheduler(self.referee)
        self._thread_ids = count(1000)

    def execute_sql(self, sql, *values):
        return execute_sql(self.path, sql, *values)

    async def wait_for_rows(self, sql):
        """Poll until `sql` returns a row, which another process must write."""
        while not self.execute_sql(sql):  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    async def start_match(self, scenario="spread-out", **options):
        """Open a match between Alice and Bob, and return its id."""
        await self.lobby.create_challenge(
            GUILD_ID, CHANNEL_ID, Member(ALICE, "Alice"), BOB, scenario, **options
        )
        ((challenge,),) = self.execute_sql("SELECT max(id) FROM challenges")
        thread = next(self._thread_ids)
        await self.lobby.accept_challenge(challenge, Member(BOB, "Bob"), thread)
        return await self.repository.find_match_id_by_thread(thread)

    async def load_view(self, match_id, user_id=None):
        return (await self.repository.load_player_view(match_id, user_id)).view

    async def submit_default_order(self, match_id):
        """Submit the default order for the first awaited seat of `match_id`."""
        user_id = USERS[(await self.load_view(match_id)).pending_decisions[0].seat]
        order = create_default_order(await self.load_view(match_id, user_id), "entropy")
        return await self.referee.submit_order(match_id, user_id, order)

    async def advance_to_bidding(self, **options):
        """Start a match and ready both players.

        Return the match id, opener's id and decision id.
        """
        match_id = await self.start_match(**options)
        for _ in USERS:
            await self.submit_default_order(match_id)
        (decision,) = (await self.load_view(match_id)).pending_decisions
        return match_id, USERS[decision.seat], decision.id


@asynccontextmanager
async def open_harness(path):
    harness = RefereeHarness(path)
    await harness.deadline_scheduler.worker.stop()  # tests run the deadline checks explicitly
    try:
        await harness.db.migrate_schema()
        await harness.uptime.start()
        yield harness
    finally:
        await harness.db.close()
