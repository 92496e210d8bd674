"""A new host's first run: a real process with default settings and a fake Discord server."""

import asyncio
import re
import signal

from tests.bot.harness import ALICE
from tests.bot.hosting.test_hosting import (
    fake_discord,  # noqa: F401
    pytestmark,  # noqa: F401
    wait_for_log_line,
)
from tests.fake_discord import CHANNEL_ID, OWNER, User


async def wait_for_reply(send_coroutine):
    return await (await send_coroutine).wait_for_reply()


async def test_the_owner_enables_the_server_and_runs_the_self_test(fake_discord, tmp_path):  # noqa: F811
    users, non_owner = fake_discord.interactions, User(ALICE, "Alice", manages_server=True)
    async with fake_discord.run_bot(
        tmp_path, BATCHALL_PUBLIC=""
    ) as process:  # empty means the default
        await wait_for_log_line(process, "Made the daily backup")
        for command in ("help", "setup"):
            rejection = await wait_for_reply(users.send_command(non_owner, CHANNEL_ID, command))
            assert "has not enabled this server" in rejection.content
        message = await wait_for_reply(users.send_command(OWNER, CHANNEL_ID, "setup"))
        assert "is enabled" in message.content
        assert (
            "⛔"
            not in (await wait_for_reply(users.send_command(non_owner, CHANNEL_ID, "help"))).content
        )

        await users.click_button(OWNER, message, "Run the self-test")
        while not message.find_button("Test a form"):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        await wait_for_reply(users.click_button(OWNER, message, "Test a form"))
        await wait_for_reply(users.submit_modal(OWNER, message, "batchall|test form"))
        code, _, errors = await process.wait_for_exit(signal.SIGTERM)
    assert message.embeds[0]["description"].count("✅") == 10
    assert code == 0
    assert not re.search("Traceback|WARNING|ERROR", errors)
    channels = fake_discord.state.channels.values()
    assert [channel.name for channel in channels if channel.messages] == []
    assert [channel.name for channel in channels if channel.deleted] == [
        "Batchall self-test (finished)"
    ]
    assert len(list(tmp_path.glob("backups/*-daily.db"))) == 1


async def test_settings_serve_every_server_and_disable_the_backup(fake_discord, tmp_path):  # noqa: F811
    async with fake_discord.run_bot(
        tmp_path, BATCHALL_PUBLIC="true", BATCHALL_BACKUP_DAYS="0"
    ) as process:
        answer = await wait_for_reply(
            fake_discord.interactions.send_command(User(ALICE, "Alice"), CHANNEL_ID, "help")
        )
        await process.wait_for_exit(signal.SIGTERM)
    assert "⛔" not in answer.content
    assert not (tmp_path / "backups").exists()
