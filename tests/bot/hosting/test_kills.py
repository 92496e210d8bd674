"""Kill the real process repeatedly during play. `BATCHALL_KILLS` sets the number of kills."""

import asyncio
import os
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from benchmarks.hosted.games import play_games
from benchmarks.hosted.players import OrderFailedError, PlayerPool
from benchmarks.hosted.seed_database import (
    DATABASE_FILENAME,
    SeededMatch,
    create_practice_matches,
    seed_database,
)
from tests.bot.audit import AUDIT_TRIGGER_SQL, CrashAudit, copy_database
from tests.bot.harness import execute_sql, open_harness
from tests.fake_discord import TOKEN, open_fake_discord

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals"),
]

KILL_COUNT = int(os.environ.get("BATCHALL_KILLS", "4"))
KILL_POINTS = ("sending", "starting", "ordering", "playing")
CONCURRENT_MATCH_COUNT = 4


def create_seeded_matches(positions, random):
    """Return one match at Ready, one practice match, and the rest at a fire decision."""
    fire_positions = [
        position for position in positions if position.decision_kind == "fire" and position.turn > 2
    ]
    starts = [positions[0], *random.choices(fire_positions, k=max(2, KILL_COUNT // 8))]
    seeded_matches = [SeededMatch(number, start) for number, start in enumerate(starts, 1)]
    return [*seeded_matches, *create_practice_matches(positions, [2], len(seeded_matches) + 1)]


class CrashDriver:
    def __init__(self, pool, seeded_matches, random):
        self.pool, self.discord, self.seeded_matches, self.random = (
            pool,
            pool.discord,
            seeded_matches,
            random,
        )
        self.audit, self.counts, self.start_seconds = CrashAudit(pool.discord.state), Counter(), 0

    def is_sending(self):
        return any(line.startswith("POST /channels/") for line in self.discord.pending_requests)

    async def wait_until(self, predicate):
        while not predicate():  # noqa: ASYNC110
            await asyncio.sleep(0.002)

    async def play_match(self, seeded_match):
        while True:
            with suppress(OrderFailedError):  # an acknowledgement can time out under load
                return await self.pool.play_to_end(seeded_match)

    async def kill_during_startup(self):
        async with self.discord.run_cli(self.pool.directory, "run", DISCORD_TOKEN=TOKEN) as bot:
            # The first half of startup is only imports.
            await asyncio.sleep(self.random.uniform(0.5, 1) * self.start_seconds)
            await self.kill_and_audit(bot)

    async def kill_during_play(self, kill_point):
        launched, pool = time.monotonic(), self.pool
        async with self.discord.run_bot(pool.directory) as bot, asyncio.TaskGroup() as players:
            self.start_seconds, start_order_count = time.monotonic() - launched, pool.order_count
            finished_ids = {
                match_id
                for (match_id,) in pool.query_database(
                    "SELECT id FROM matches WHERE phase = 'over'"
                )
            }
            live = [
                seeded_match
                for seeded_match in self.seeded_matches
                if seeded_match.id not in finished_ids
            ]
            chosen = self.random.sample(live, min(CONCURRENT_MATCH_COUNT, len(live)))
            tasks = [players.create_task(self.play_match(seeded_match)) for seeded_match in chosen]
            if kill_point != "playing":  # "playing" may also interrupt crash recovery
                await self.wait_until(lambda: pool.order_count > start_order_count)
            await asyncio.sleep(self.random.uniform(0, 1.5))
            if kill_point == "ordering":
                await self.wait_until(lambda: pool.pending_confirmations)
                await asyncio.sleep(self.random.uniform(0, 0.1))
            elif kill_point == "sending":
                await self.wait_until(self.is_sending)
            for task in tasks:
                task.cancel()
            await self.kill_and_audit(bot)

    async def kill_and_audit(self, bot):
        interrupted_ids = {
            interaction.id
            for interaction in self.pool.pending_confirmations
            if not interaction.answered_at
        }
        self.counts.update(
            {"in mid-order": bool(interrupted_ids), "in mid-send": self.is_sending()}
        )
        _, _, log = await bot.wait_for_exit(signal.SIGKILL)
        assert "ERROR" not in log, log
        self.pool.pending_confirmations.clear()
        self.discord.state.expire_nonces()
        copy_path = copy_database(
            self.pool.directory / DATABASE_FILENAME, self.pool.directory / "left"
        )
        self.check_database(copy_path)
        stored = {
            interaction_id
            for (interaction_id,) in execute_sql(copy_path, "SELECT interaction_id FROM orders")
        }
        arrived = {message.nonce for message in self.list_messages()}
        self.counts["orders stored but unanswered"] += len(interrupted_ids & stored)
        self.counts["posts sent but still owed"] += sum(
            nonce in arrived for (nonce,) in execute_sql(copy_path, "SELECT nonce FROM posts")
        )

    def list_messages(self):
        return [
            message
            for channel in self.discord.state.channels.values()
            for message in channel.messages
        ]

    def check_database(self, path):
        sent = self.discord.interactions.sent.values()
        self.audit.confirmed_ids = {
            interaction.id for interaction in sent if interaction.reply_text.startswith("✅")
        }
        assert list(self.audit.iter_storage_errors(path)) == []


async def collect_audit_errors(audit, path):
    async with open_harness(path) as harness:
        errors = [
            error
            for check in (audit.iter_replay_errors, audit.iter_delivery_errors)
            async for error in check(harness)
        ]
    return " ".join([*audit.iter_storage_errors(path), *errors])


async def test_no_kill_loses_an_order_or_a_post_or_repeats_a_post_or_a_die(tmp_path):
    random, path = Random(), tmp_path / DATABASE_FILENAME
    games_path = tmp_path / "games" / DATABASE_FILENAME
    seeded_matches = create_seeded_matches(
        await play_games(games_path, [2, 3][: 1 + KILL_COUNT // 100], max_turns=5), random
    )
    await seed_database(tmp_path, games_path, seeded_matches)
    for statement in AUDIT_TRIGGER_SQL:
        execute_sql(path, statement)
    ((before,),) = execute_sql(path, "SELECT count(*) FROM orders")
    async with open_fake_discord() as discord:
        discord.latency_seconds = 0.02
        pool = PlayerPool(discord, tmp_path, lambda: random.uniform(0, 0.2))
        driver = CrashDriver(pool, seeded_matches, random)
        for number in range(KILL_COUNT):
            kill_point = KILL_POINTS[number % len(KILL_POINTS)]
            await (
                driver.kill_during_startup()
                if kill_point == "starting"
                else driver.kill_during_play(kill_point)
            )
            print(
                f"Kill {number + 1}, {kill_point}: {len(driver.audit.confirmed_ids)} orders done.",
                flush=True,
            )
        async with discord.run_bot(tmp_path) as bot:
            computing = "SELECT 1 FROM players WHERE user_id IS NULL AND awaited IS NOT NULL"
            await driver.wait_until(lambda: not pool.query_database(computing))
            await pool.wait_for_empty_outbox()
            assert (await bot.wait_for_exit(signal.SIGTERM))[0] == 0
    driver.check_database(path)
    assert await collect_audit_errors(driver.audit, path) == ""
    assert driver.audit.confirmed_ids
    assert driver.counts["in mid-send"]
    ((orders,),) = execute_sql(path, "SELECT count(*) FROM orders")
    totals = {"orders": orders - before, "answered as done": len(driver.audit.confirmed_ids)}
    print(f"{KILL_COUNT} kills:", totals | {"posts": len(driver.list_messages())} | driver.counts)

    await check_that_the_audit_can_fail(driver.audit, path)


async def check_that_the_audit_can_fail(audit, path):
    posts = max((channel.messages for channel in audit.discord_state.channels.values()), key=len)
    posts.append(posts[0])
    execute_sql(
        path,
        "UPDATE orders SET interaction_id = NULL WHERE interaction_id = ?",
        min(audit.confirmed_ids),
    )
    execute_sql(
        path, """UPDATE orders SET events = replace(events, '"dice":[', '"dice":[[6,6],')"""
    )
    errors = await collect_audit_errors(audit, path)
    for expected_text in ("1 too many", "is lost", "has changed", "other dice"):
        assert expected_text in errors
    del posts[-2:]
    async with open_harness(path) as harness:
        assert any(["never got" in error async for error in audit.iter_delivery_errors(harness)])
