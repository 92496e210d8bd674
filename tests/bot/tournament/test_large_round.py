"""The real process opens a round for 256 players while it keeps replying to other commands."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from tests.bot.harness import execute_sql
from tests.fake_discord import CHANNEL_ID, User, open_fake_discord

pytestmark = pytest.mark.slow

ORGANIZER, PLAYER_COUNT = User(1, "Organizer", manages_server=True), 256


async def test_opening_a_round_for_256_players_leaves_other_commands_answering(tmp_path):
    path = tmp_path / "batchall.db"
    async with open_fake_discord() as discord, discord.run_bot(tmp_path):

        async def run_command(user, command, **options):
            """Return the reply to `command`, or None if its acknowledgement takes over three
            seconds.
            """
            return await (
                await discord.interactions.send_command(user, CHANNEL_ID, command, **options)
            ).wait_for_reply()

        await run_command(ORGANIZER, "tournament create", name="Open")
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.executemany(
                "INSERT INTO entrants (tournament_id, user_id, name, withdrawn, removed) "
                "VALUES (1, ?, ?, 0, 0)",
                [(100 + number, f"Player {number}") for number in range(PLAYER_COUNT)],
            )
        preview = await run_command(ORGANIZER, "round announce", scenario="spread-out")
        await (
            await discord.interactions.click_button(ORGANIZER, preview, "Post now")
        ).wait_for_reply()

        match_counts = []  # the match count at each reply
        while len(set(match_counts)) < 5:
            await asyncio.sleep(0.2)
            asker = User(100 + len(match_counts) % PLAYER_COUNT, "Someone")
            assert "**Open**" in (await run_command(asker, "standings")).content
            match_counts += execute_sql(path, "SELECT count(*) FROM matches")[0]
    assert match_counts[0] == 0
    assert match_counts[-1] < PLAYER_COUNT // 2
    assert execute_sql(path, "SELECT count(second_id) FROM pairings") == [(PLAYER_COUNT // 2,)]
