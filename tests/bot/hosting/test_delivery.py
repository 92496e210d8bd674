"""The real process delivers posts to a fake Discord server with nonces and rate limits."""

import signal

import pytest

from db.outbox import PostKind, enqueue_post
from tests.bot.harness import ALICE
from tests.fake_discord import User, open_fake_discord

pytestmark = pytest.mark.slow

OUTBOX_EMPTY_SQL = "SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM posts)"
THREAD_ID, BACKLOG_CHANNEL_IDS = 1000, range(5000, 5150)


async def test_an_unconfirmed_post_is_found_in_history_and_a_backlog_has_low_priority(harness):
    match_id = await harness.start_match()
    async with open_fake_discord() as fake_discord:
        state, thread = fake_discord.state, fake_discord.state.ensure_channel(THREAD_ID)
        fault = fake_discord.faults.inject_hang(
            f"POST /channels/{THREAD_ID}/messages", takes_effect=True
        )
        async with fake_discord.run_bot(harness.path.parent) as process:
            await fault.triggered.wait()
            await process.wait_for_exit(signal.SIGKILL)
        state.expire_nonces()
        for number in range(250):
            state.create_message(thread, {"content": f"Chatter {number}", "files": []})

        async with fake_discord.run_bot(harness.path.parent):
            await harness.wait_for_rows(OUTBOX_EMPTY_SQL)
        briefing, prompt = [
            message for message in thread.messages if "Chatter" not in message.content
        ]
        assert "Alice v Bob" in briefing.content
        assert prompt.find_button("Ready")

        async with harness.db.write() as session:
            for channel_id in BACKLOG_CHANNEL_IDS:
                enqueue_post(session, PostKind.NOTE, channel_id, match_id, text="Old news", ping=[])
        async with fake_discord.run_bot(harness.path.parent):
            await fake_discord.interactions.click_button(User(ALICE, "Alice"), prompt, "Ready")
            await harness.wait_for_rows("SELECT 1 FROM orders WHERE number = 1")
            await harness.wait_for_rows(OUTBOX_EMPTY_SQL)
        backlog_messages = [
            message
            for channel_id in BACKLOG_CHANNEL_IDS
            for message in state.ensure_channel(channel_id).messages
        ]
        assert len(backlog_messages) == len(BACKLOG_CHANNEL_IDS)
        assert fake_discord.limits.rejection_count == 0
        assert "is ready" in prompt.content
        assert prompt.edit_times[0] < max(message.created_at for message in backlog_messages)
