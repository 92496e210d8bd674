"""The `batchall` command as a host runs it: a real process and a fake Discord server."""

import asyncio
import re
import signal
import sqlite3
import sys
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import aiohttp
import discord
import psutil
import pytest

from bot.hosting.logins import LoginThrottle
from bot.matches.lobby import Member
from db.models import MatchOptions
from tests.bot.harness import ALICE, BOB, GUILD_ID, execute_sql
from tests.fake_discord import APPLICATION_ID, TOKEN, User, open_fake_discord

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals"),
]


@pytest.fixture
async def fake_discord():
    async with open_fake_discord() as instance:
        yield instance


async def run_cli_command(fake_discord, directory, *arguments, **settings):
    async with fake_discord.run_cli(directory, *arguments, **settings) as process:
        code, output, errors = await process.wait_for_exit()
    return code, output + errors


async def wait_for_log_line(process, expected_text):
    """Read the stderr of `process` up to the first line containing `expected_text`; return it."""
    while expected_text not in (line := (await process.process.stderr.readline()).decode()):
        assert line
        assert "Traceback" not in line
    return line


async def wait_for_post(fake_discord, expected_text):
    while expected_text not in (content := (await fake_discord.posts.get()).get("content") or ""):
        pass
    return content


async def test_it_logs_in_invites_syncs_only_once_and_stops_cleanly(fake_discord, tmp_path):
    (tmp_path / ".env").write_text(f"DISCORD_TOKEN={TOKEN}\nBATCHALL_LOG_LEVEL=DEBUG\n")
    async with fake_discord.run_cli(tmp_path, "run") as process:
        identified = await fake_discord.identifications.get()
        code, output, errors = await process.wait_for_exit(signal.SIGTERM)
    assert code == 0
    assert not re.search("Traceback|WARNING|ERROR", errors)
    assert TOKEN not in output + errors
    assert identified["intents"] == discord.Intents(guilds=True).value
    link = urlsplit(re.search(r"https://\S+", output)[0])
    assert parse_qs(link.query) == {
        "client_id": [str(APPLICATION_ID)],
        "scope": ["bot applications.commands"],
        "permissions": ["309237763072"],
    }
    (commands,) = fake_discord.command_syncs
    assert {"challenge", "undo", "practice"} <= {command["name"] for command in commands}
    assert re.search(r"INFO Batchall \S+ has started on /.*db.\n(.*\n)*.* Stopped.", errors)
    # A leftover WAL file would mean that the database was not closed.
    file_modes = {path.suffix: path.stat().st_mode & 0o777 for path in tmp_path.glob("*batchall*")}
    assert file_modes == dict.fromkeys([".db", ".lock", ".logins", ".queue"], 0o600)

    async with fake_discord.run_cli(tmp_path) as process:
        assert await process.read_line() == "DISCORD_TOKEN is set, so this is the real bot.\n"
        await fake_discord.identifications.get()
        await fake_discord.gateway.close(code=4004)
        code, _, errors = await process.wait_for_exit()
    assert len(fake_discord.command_syncs) == 1
    assert code == 1
    assert "Traceback" not in errors
    assert "batchall: Discord refused the token" in errors

    # A restart with the rejected token sends no request to Discord.
    fake_discord.requests.clear()
    code, cli_output = await run_cli_command(fake_discord, tmp_path, "run")
    assert code == 1
    assert "Discord refused the token" in cli_output
    assert fake_discord.requests == []


@pytest.mark.parametrize(
    ("token", "expected_text"),
    [
        ("", "DISCORD_TOKEN is not set"),
        ("MTIz.was.reset", "Discord refused the token"),
        (f"“{TOKEN}”", "Discord refused the token"),
    ],
)
async def test_a_missing_or_refused_token_gets_one_line(
    fake_discord, tmp_path, token, expected_text
):
    async with fake_discord.run_cli(tmp_path, "run", DISCORD_TOKEN=token) as process:
        code, output, errors = await process.wait_for_exit()
    (line,) = (output + errors).splitlines()
    assert code == 1
    assert line.startswith(f"batchall: {expected_text}")
    assert "MTIz" not in line
    assert not (tmp_path / "batchall.db").exists()


async def test_an_outage_is_waited_out_and_a_restart_does_not_cut_the_wait(fake_discord, tmp_path):
    fake_discord.outage_page = "<html>\n" + "<p>Service unavailable</p>\n" * 100
    async with fake_discord.run_cli(tmp_path, "run", DISCORD_TOKEN=TOKEN) as process:
        line = await wait_for_log_line(
            process, "WARNING Cannot connect to Discord; next try in 5 s."
        )
        assert "503" in line
        assert len(line) < 500
        fake_discord.outage_page = None
        await fake_discord.identifications.get()
        assert (await process.wait_for_exit(signal.SIGTERM))[0] == 0

    for _ in range(8):
        LoginThrottle(tmp_path / "batchall.db").record_failure()
    fake_discord.requests.clear()
    async with fake_discord.run_cli(tmp_path, "run", DISCORD_TOKEN=TOKEN) as process:
        await wait_for_log_line(process, "s to log in, after earlier tries")
        assert (await process.wait_for_exit(signal.SIGTERM))[0] == 0
    assert fake_discord.requests == []


async def test_sigterm_in_the_middle_of_starting_is_a_clean_stop(fake_discord, tmp_path):
    fault = fake_discord.faults.inject_hang("PUT /applications/*/commands")
    async with fake_discord.run_cli(tmp_path, "run", DISCORD_TOKEN=TOKEN) as process:
        await fault.triggered.wait()
        code, _, errors = await process.wait_for_exit(signal.SIGTERM)
    assert code == 0
    assert not re.search("Traceback|WARNING|ERROR", errors)
    assert not (tmp_path / "batchall.db-wal").exists()


async def test_sigterm_lets_orders_in_flight_finish(fake_discord, harness):
    match_id, opener, _ = await harness.advance_to_bidding()
    ((thread,),) = harness.execute_sql("SELECT thread_id FROM matches")
    async with fake_discord.run_bot(harness.path.parent, BATCHALL_LOG_LEVEL="DEBUG") as process:
        await wait_for_post(fake_discord, "bid")
        other = User(ALICE + BOB - opener, "Bob")
        concede_interaction = await fake_discord.interactions.send_command(other, thread, "concede")
        question = await concede_interaction.wait_for_reply()
        with closing(sqlite3.connect(harness.path)) as lock_connection:
            lock_connection.execute("BEGIN IMMEDIATE")
            typed = await fake_discord.interactions.send_command(
                User(opener, "Alice"), thread, "bid", tons="215"
            )
            clicked = await fake_discord.interactions.click_button(other, question, "Yes")
            while not (typed.acknowledged_at and clicked.acknowledged_at):  # noqa: ASYNC110
                await asyncio.sleep(0.02)
            process.process.terminate()
            await wait_for_log_line(process, "Finishing 2 interactions")
        code, _, errors = await process.wait_for_exit()
    assert code == 0
    assert not re.search("Traceback|WARNING|ERROR", errors)
    assert typed.answered_at
    assert "✅" in (await clicked.wait_for_reply()).content
    assert (await harness.load_view(match_id)).state.result


async def test_at_debug_neither_the_token_nor_a_secret_is_logged_even_by_a_crash(
    fake_discord, harness
):
    _, opener, _ = await harness.advance_to_bidding()
    ((thread,),) = harness.execute_sql("SELECT thread_id FROM matches")
    harness.execute_sql("DELETE FROM posts")
    other = User(ALICE + BOB - opener, "Bob")
    async with fake_discord.run_bot(harness.path.parent, BATCHALL_LOG_LEVEL="DEBUG") as process:
        panel = await (
            await fake_discord.interactions.send_command(other, thread, "floor", tons="1735")
        ).wait_for_reply()
        assert "1735" in panel.content + str(panel.embeds)
        # Corrupt a stored secret, which pydantic would quote in its validation error.
        harness.execute_sql("UPDATE drafts SET body = replace(body, '1735', '\"1735 tons\"')")
        await (
            await fake_discord.interactions.click_button(other, panel, "Confirm")
        ).wait_for_reply()
        _, output, errors = await process.wait_for_exit(signal.SIGTERM)
    assert "ERROR An interaction failed." in errors
    assert "ValidationError" in errors
    assert "1735" not in errors.replace(str(harness.path), "")
    assert TOKEN not in output + errors


async def test_a_live_bot_is_backed_up_restored_and_not_joined_by_a_second(fake_discord, harness):
    directory, match_id = harness.path.parent, await harness.start_match()
    ((thread,),) = harness.execute_sql("SELECT thread_id FROM matches")
    await harness.db.close()
    (directory / "link.db").symlink_to(harness.path)

    async def send_ready():
        sent = await fake_discord.interactions.send_command(User(ALICE, "Alice"), thread, "ready")
        return (await sent.wait_for_reply()).content

    async with fake_discord.run_bot(directory) as process:
        second = await run_cli_command(
            fake_discord, directory, "run", DISCORD_TOKEN=TOKEN, BATCHALL_DATABASE="link.db"
        )
        assert second == (1, "batchall: Another Batchall is running on link.db. Stop it first.\n")
        code, backup = await run_cli_command(fake_discord, directory, "backup")
        assert code == 0
        assert "✅" in await send_ready()
        assert "⛔" in await send_ready()

        code, cli_output = await run_cli_command(fake_discord, directory, "restore", backup.strip())
        assert code == 0
        assert "The bot is going on with it." in cli_output
        await fake_discord.identifications.get()
        assert f"<@{ALICE}> <@{BOB}>" in await wait_for_post(fake_discord, "restored a backup")
        assert "✅" in await send_ready()
        code, _, errors = await process.wait_for_exit(signal.SIGTERM)
    assert code == 0
    assert not re.search("Traceback|WARNING|ERROR", errors)
    replaced_path = re.search(r"is kept as (.*)\.\n", cli_output)[1]
    for path, order_count in (
        (replaced_path, 1),
        (harness.path, 2),
    ):  # Ready, after the reseed if restored
        assert execute_sql(path, "SELECT id, latest FROM matches") == [(match_id, order_count)]
    assert harness.execute_sql("SELECT * FROM memos WHERE key = 'restored'") == []


async def test_a_database_that_cannot_be_used_gets_one_line(fake_discord, tmp_path):
    (tmp_path / "batchall.db").write_text("Round 4: Alice v Bob\n" * 100)
    async with fake_discord.run_cli(tmp_path, "run", DISCORD_TOKEN=TOKEN) as process:
        code, output, errors = await process.wait_for_exit()
    assert code == 1
    assert output + errors == (
        "batchall: Cannot use the database batchall.db: file is not a database.\n"
    )


async def test_a_bot_killed_in_mid_send_repeats_the_nonce_and_leaves_no_process(
    fake_discord, harness
):
    await harness.lobby.start_practice(
        GUILD_ID, 5, Member(ALICE, "Alice"), MatchOptions("spread-out")
    )
    fault = fake_discord.faults.inject_hang("POST /channels/*/messages")
    async with fake_discord.run_cli(harness.path.parent, "run", DISCORD_TOKEN=TOKEN) as process:
        await fault.triggered.wait()
        # the worker process has started
        await harness.wait_for_rows("SELECT 1 FROM orders WHERE seat = 1")
        await process.wait_for_exit(signal.SIGKILL)

    (nonce,) = harness.execute_sql("SELECT nonce FROM posts ORDER BY id")[0]
    async with fake_discord.run_cli(harness.path.parent, "run", DISCORD_TOKEN=TOKEN) as process:
        repeated = await fake_discord.posts.get()
        await harness.wait_for_rows("SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM posts)")
    assert repeated["nonce"] == nonce
    assert repeated["enforce_nonce"]
    assert "Alice v Computer" in repeated["content"]


async def test_ctrl_c_during_a_practice_match_is_a_clean_stop(fake_discord, harness):
    await harness.lobby.start_practice(
        GUILD_ID, 5, Member(ALICE, "Alice"), MatchOptions("spread-out")
    )
    async with fake_discord.run_cli(harness.path.parent, "run", DISCORD_TOKEN=TOKEN) as process:
        await harness.wait_for_rows("SELECT 1 FROM orders WHERE seat = 1")
        code, _, errors = await process.wait_for_exit(signal.SIGINT)
    assert code == 0
    assert not re.search("Traceback|Warning|WARNING|ERROR", errors)


async def test_with_no_token_the_bare_command_says_that_it_is_the_sandbox(fake_discord, tmp_path):
    async with fake_discord.run_cli(tmp_path, BROWSER="true", TMPDIR=str(tmp_path)) as process:
        assert await process.read_line() == "DISCORD_TOKEN is not set, so this is the sandbox.\n"
        assert "http://127.0.0.1:" in await process.read_line()


async def test_the_sandbox_serves_on_loopback_and_leaves_no_database(fake_discord, tmp_path):
    arguments = "sandbox", "--port", "0", "--no-browser"
    async with fake_discord.run_cli(tmp_path, *arguments, DISCORD_TOKEN=TOKEN) as process:
        address = re.search(r"http://127\.0\.0\.1:\d+/\S+", await process.read_line())[0]
        async with aiohttp.ClientSession() as session, session.get(address) as response:
            assert response.status == 200
        code, _, errors = await process.wait_for_exit(signal.SIGTERM)
    assert (code, errors) == (0, "")
    assert list(tmp_path.iterdir()) == []
    assert fake_discord.command_syncs == []


@pytest.mark.skipif(sys.platform != "linux", reason="changes another process's limits")
async def test_a_full_disk_at_the_start_is_named_and_waited_out(fake_discord, tmp_path):
    async with fake_discord.run_cli(tmp_path, "run", DISCORD_TOKEN=TOKEN) as process:
        # A file size limit makes writes fail as a full disk does.
        bot = psutil.Process(process.process.pid)
        original_limit = bot.rlimit(psutil.RLIMIT_FSIZE)
        bot.rlimit(psutil.RLIMIT_FSIZE, (4096, original_limit[1]))
        assert "Batchall starts by itself" in await wait_for_log_line(process, "its disk is full")
        bot.rlimit(psutil.RLIMIT_FSIZE, original_limit)
        await fake_discord.identifications.get()
        assert (await process.wait_for_exit(signal.SIGTERM))[0] == 0
