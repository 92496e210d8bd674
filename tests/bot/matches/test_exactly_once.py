"""Concurrent interactions with the real process, all started before any can commit."""

import asyncio
import signal
import sqlite3
import sys
from contextlib import closing

import pytest

from benchmarks.hosted.games import play_games
from benchmarks.hosted.players import PlayerPool
from benchmarks.hosted.seed_database import DATABASE_FILENAME, SeededMatch, seed_database
from tests.bot.harness import execute_sql
from tests.fake_discord import CHANNEL_ID, User, open_fake_discord

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals"),
]


class RaceDriver:
    """Sends concurrent interactions to one match."""

    def __init__(self, pool, seeded_match):
        self.pool, self.seeded_match, self.interactions = (
            pool,
            seeded_match,
            pool.discord.interactions,
        )
        self.mover = seeded_match.get_user(seeded_match.position.seat)
        self.opponent = seeded_match.get_user(1 - seeded_match.position.seat)

    def send_command(self, user, command, in_dm=False, **options):
        channel_id = (
            self.pool.discord.state.ensure_dm(user.id).id if in_dm else self.seeded_match.thread_id
        )
        return self.interactions.send_command(user, channel_id, command, **options)

    async def open_panel(self, user, command="orders", **options):
        return await (await self.send_command(user, command, **options)).wait_for_reply()

    async def find_post_with_button(self, label, channel_id=None):
        await self.pool.wait_for_empty_outbox()
        posts = self.pool.discord.state.ensure_channel(
            channel_id or self.seeded_match.thread_id
        ).messages
        return next(post for post in reversed(posts) if post.find_button(label))

    def click_twice(self, user, message, label):
        return [self.interactions.click_button(user, message, label) for _ in range(2)]

    async def run_concurrently(self, *contenders, lock_seconds=0.2):
        """Send `contenders` while holding the write lock; return the new orders as (seat, type)."""
        ((last_rowid,),) = self.pool.query_database("SELECT max(rowid) FROM orders")
        with closing(
            sqlite3.connect(self.pool.directory / DATABASE_FILENAME, timeout=60)
        ) as connection:
            connection.execute("BEGIN IMMEDIATE")  # blocks the bot's writes, but not its reads
            sent = [await contender for contender in contenders]
            while not all(interaction.acknowledged_at for interaction in sent):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            await asyncio.sleep(lock_seconds)
        for interaction in sent:
            await interaction.wait_for_reply()
        self.reply_texts = [interaction.reply_text for interaction in sent]
        assert all(interaction.message for interaction in sent)
        assert "went wrong" not in "".join(self.reply_texts)
        select_sql = """SELECT seat, coalesce(json_extract("order", '$.order.type'), 'Undo')"""
        return sorted(
            self.pool.query_database(f"{select_sql} FROM orders WHERE rowid > ?", last_rowid)
        )


async def check_accept_race(race):
    await race.interactions.send_command(race.mover, CHANNEL_ID, "challenge", scenario="spread-out")
    await race.pool.discord.posts.get()
    challenge = await race.find_post_with_button("Accept", CHANNEL_ID)
    third = race.interactions.click_button(User(7, "Carol"), challenge, "Accept")
    await race.run_concurrently(*race.click_twice(race.opponent, challenge, "Accept"), third)
    assert race.pool.query_database(
        "SELECT thread_id FROM matches WHERE id > ?", len(RACE_CASES)
    ) == [(challenge.id,)]
    assert sum("has been answered" in text for text in race.reply_texts) == 2


async def check_ready_race(race):
    mover_panel, opponent_panel = (
        await race.open_panel(race.mover),
        await race.open_panel(race.opponent),
    )
    contenders = [
        *race.click_twice(race.mover, mover_panel, "Ready"),
        race.send_command(race.mover, "ready", in_dm=True),
    ]
    orders = await race.run_concurrently(
        *contenders, *race.click_twice(race.opponent, opponent_panel, "Ready")
    )
    assert orders == [(0, "Ready"), (1, "Ready")]


async def check_bid_race(race):
    phone, desk = (
        race.send_command(race.mover, "bid", in_dm=in_dm, tons="200") for in_dm in (True, False)
    )
    assert await race.run_concurrently(phone, desk) == [(race.seeded_match.position.seat, "Bid")]


async def check_pick_race(race):
    picks = [
        race.send_command(race.mover, "pick", design=design) for design in ("Panther", "UrbanMech")
    ]
    await race.run_concurrently(*picks, lock_seconds=1)
    panel = await race.open_panel(race.mover, "deploy")
    assert "2 picks, 65 tons" in panel.embeds[0]["description"]


async def check_move_and_undo_race(race):
    seat, options = race.seeded_match.position.seat, race.seeded_match.position.options
    desk = await race.open_panel(race.mover, "move", **options)
    phone = await race.open_panel(race.mover, "move", in_dm=True, mech=options["mech"])
    contenders = [
        *race.click_twice(race.mover, desk, "Confirm"),
        race.interactions.click_button(race.mover, phone, "Conf"),
    ]
    assert await race.run_concurrently(*contenders) == [(seat, "MoveMech")]
    undos = [race.send_command(race.mover, "undo", in_dm=in_dm) for in_dm in (True, False)]
    assert await race.run_concurrently(*undos) == [(seat, "Undo")]
    assert (
        race.pool.query_database("SELECT * FROM requests WHERE match_id = ?", race.seeded_match.id)
        == []
    )


async def check_queue_race(race):
    panel = await race.open_panel(race.mover, "queue", **race.seeded_match.position.options)
    assert len(await race.run_concurrently(*race.click_twice(race.mover, panel, "Confirm"))) == 1


async def check_sealed_attack_race(race):
    panel = await race.open_panel(race.mover)
    orders = await race.run_concurrently(*race.click_twice(race.mover, panel, "Confirm"))
    assert orders == [(race.seeded_match.position.seat, "DeclareFire")]


async def check_attacks_and_undo_race(race):
    mover_panel, opponent_panel = (
        await race.open_panel(race.mover),
        await race.open_panel(race.opponent),
    )
    contenders = [
        *race.click_twice(race.mover, mover_panel, "Confirm"),
        *race.click_twice(race.opponent, opponent_panel, "Confirm"),
    ]
    assert await race.run_concurrently(*contenders) == [(0, "DeclareFire"), (1, "DeclareFire")]
    assert (
        await race.run_concurrently(*(race.send_command(race.mover, "undo") for _ in range(2)))
        == []
    )
    request = await race.find_post_with_button("Agree")
    orders = await race.run_concurrently(*race.click_twice(race.opponent, request, "Agree"))
    assert orders == [(race.seeded_match.position.seat, "Undo")]


async def check_concede_race(race):
    mover_panel, opponent_panel = (
        await race.open_panel(race.mover, "concede"),
        await race.open_panel(race.opponent, "concede"),
    )
    contenders = [
        *race.click_twice(race.mover, mover_panel, "Yes"),
        race.interactions.click_button(race.opponent, opponent_panel, "Yes"),
    ]
    ((loser, kind),) = await race.run_concurrently(*contenders)
    winner = race.pool.query_database(
        "SELECT winner FROM matches WHERE id = ?", race.seeded_match.id
    )
    assert (kind, winner) == ("Concede", [(1 - loser,)])


async def check_deadline_race(race, click_delay_seconds, lock_seconds):
    """Let the deadline pass while writes are blocked. Only the click or the timeout may apply."""
    match_id, path = race.seeded_match.id, race.pool.directory / DATABASE_FILENAME
    panel = await race.open_panel(race.mover, "move", **race.seeded_match.position.options)
    execute_sql(path, "UPDATE matches SET when_late = 'default order' WHERE id = ?", match_id)
    await race.open_panel(race.opponent, "snooze", hours=0)  # any write stores the bot time
    expiry_sql = "(SELECT value + 1 FROM memos WHERE key = 'bot time')"
    execute_sql(
        path, f"UPDATE players SET expires_at = {expiry_sql} WHERE match_id = ? AND since", match_id
    )
    await race.open_panel(race.opponent, "snooze", hours=0)  # wakes the deadline scheduler

    async def click_confirm():
        await asyncio.sleep(click_delay_seconds)
        return await race.interactions.click_button(race.mover, panel, "Confirm")

    await race.run_concurrently(click_confirm(), lock_seconds=lock_seconds)
    await race.pool.wait_for_empty_outbox()
    result_sql = (
        "SELECT latest, sum(misses) FROM matches JOIN players ON match_id = id WHERE id = ?"
    )
    expected = race.seeded_match.position.number + 1, race.reply_texts[0].startswith("⛔")
    assert race.pool.query_database(result_sql, match_id) == [expected]


async def check_click_before_deadline(race):
    await check_deadline_race(race, click_delay_seconds=0, lock_seconds=1.2)


async def check_click_after_deadline(race):
    await check_deadline_race(race, click_delay_seconds=1.2, lock_seconds=0.2)


RACE_CASES = {
    check_accept_race: "ready",
    check_ready_race: "ready",
    check_bid_race: "bid",
    check_pick_race: "deploy",
    check_move_and_undo_race: "move",
    check_queue_race: "move",
    check_sealed_attack_race: "fire",
    check_attacks_and_undo_race: "fire",
    check_concede_race: "move",
    check_click_before_deadline: "move",
    check_click_after_deadline: "move",
}


async def test_double_clicks_two_devices_and_both_players_each_count_once(tmp_path):
    games_path = tmp_path / "games" / DATABASE_FILENAME
    positions = await play_games(games_path, [2], max_turns=2)
    starts = [
        next(position for position in positions if position.decision_kind == decision_kind)
        for decision_kind in RACE_CASES.values()
    ]
    seeded_matches = [SeededMatch(number, start) for number, start in enumerate(starts, 1)]
    await seed_database(tmp_path, games_path, seeded_matches)
    async with open_fake_discord() as discord, discord.run_bot(tmp_path) as bot:
        discord.limits.enforced = False
        for race_case, seeded_match in zip(RACE_CASES, seeded_matches, strict=True):
            await race_case(RaceDriver(PlayerPool(discord, tmp_path), seeded_match))
        _, _, log = await bot.wait_for_exit(signal.SIGTERM)
    assert "ERROR" not in log, log
