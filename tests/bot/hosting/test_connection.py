"""The real process reconnects and keeps running after gateway and command sync failures."""

import asyncio
import json
import signal

import pytest

from tests.bot.harness import ALICE
from tests.fake_discord import User, open_fake_discord

pytestmark = pytest.mark.slow

THREAD_ID, RESUMABLE_CLOSE_CODE = 1000, 4000


async def retry_until_reply(fake_discord, command):
    """Send `command` repeatedly until the bot replies, and return the reply's content."""
    while True:
        interaction = await fake_discord.interactions.send_command(
            User(ALICE, "Alice"), THREAD_ID, command
        )
        if message := await interaction.wait_for_reply():
            return message.content


async def test_a_dead_resume_url_leads_to_one_fresh_login_and_a_live_one_to_none(harness):
    await harness.start_match()
    async with (
        open_fake_discord() as fake_discord,
        fake_discord.run_bot(harness.path.parent, FAKE_DISCORD_MAX_OFFLINE_SECONDS="3") as process,
    ):
        await fake_discord.gateway.close(RESUMABLE_CLOSE_CODE)
        await retry_until_reply(fake_discord, "matches")
        await asyncio.sleep(3.5)
        assert fake_discord.identifications.empty()

        fake_discord.gateway.can_resume = False
        await fake_discord.gateway.close(RESUMABLE_CLOSE_CODE)
        await fake_discord.identifications.get()
        assert "✅" in await retry_until_reply(fake_discord, "ready")
        code, _, log = await process.wait_for_exit(signal.SIGTERM)
    assert code == 0
    assert log.count("fresh login") == 1
    login_state = json.loads(harness.path.with_name("batchall.db.logins").read_text())
    assert len(login_state["logins"]) == 2
    assert login_state["failures"] == 0


@pytest.mark.parametrize(
    ("status", "code", "expected_text"),
    [
        (400, 50035, "ERROR Discord refused the list of commands"),
        (503, 0, "WARNING Cannot sync the list of commands; next try in 300 s"),
    ],
)
async def test_a_failed_command_sync_is_named_and_play_goes_on(
    harness, status, code, expected_text
):
    await harness.start_match()
    async with open_fake_discord() as fake_discord:
        fake_discord.faults.inject_error("PUT /applications/*/commands", status, code)
        async with fake_discord.run_bot(harness.path.parent) as process:
            assert "✅" in await retry_until_reply(fake_discord, "ready")
            _, _, log = await process.wait_for_exit(signal.SIGTERM)
    assert log.count(expected_text) == 1
    assert "Cannot connect" not in log
    assert not harness.execute_sql("SELECT * FROM memos WHERE key = 'commands'"), (
        "so a restart tries again"
    )
