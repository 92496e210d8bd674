"""The real process replies to interactions despite unusual input and Discord failures."""

import signal

import pytest

from tests.bot.harness import ALICE
from tests.fake_discord import CHANNEL_ID, User, open_fake_discord
from tests.fake_discord.interactions import get_dm_command_names

pytestmark = pytest.mark.slow

THREAD_ID, PLAYER = 1000, User(ALICE, "Alice")


async def wait_for_reply(send_coroutine):
    return await (await send_coroutine).wait_for_reply()


async def test_labels_outsiders_and_unknown_interactions_are_all_answered(harness):
    await harness.start_match()
    async with (
        open_fake_discord() as fake_discord,
        fake_discord.run_bot(harness.path.parent) as process,
    ):
        users = fake_discord.interactions
        sheet = await wait_for_reply(
            users.send_command_with_label(PLAYER, THREAD_ID, "sheet", "name", name="atlas")
        )
        assert "**Atlas AS7-D**" in sheet.content
        dm = fake_discord.state.ensure_dm(ALICE).id
        status = await wait_for_reply(
            users.send_command_with_label(PLAYER, dm, "status", "match", match="")
        )
        assert "**Match 1**" in status.content

        users.non_member_ids.add(7)
        joined = await wait_for_reply(
            users.send_command(PLAYER, CHANNEL_ID, "tournament join", player=User(7, "Zed"))
        )
        assert "Zed is not a member" in joined.content
        assert (
            "has changed"
            in (await wait_for_reply(users.send_command(PLAYER, THREAD_ID, "gone"))).content
        )
        assert (
            "has changed"
            in (await wait_for_reply(users.send_command(PLAYER, THREAD_ID, "bid"))).content
        )
        autocomplete = await users.request_autocomplete(PLAYER, THREAD_ID, "gone", "what", what="")
        await autocomplete.wait_for_reply()
        assert autocomplete.was_in_time
        assert (
            "no longer" in (await wait_for_reply(users.submit_modal(PLAYER, sheet, "old"))).content
        )

        (commands,) = fake_discord.command_syncs
        in_dms = get_dm_command_names(commands)
        assert "orders" in in_dms
        assert not in_dms & {"challenge", "tournament", "reserves"}
        assert "Traceback" not in (await process.wait_for_exit(signal.SIGTERM))[2]


async def test_a_reset_an_outage_and_a_ban_on_uploads_leave_nobody_waiting(harness):
    await harness.start_match()
    async with (
        open_fake_discord() as fake_discord,
        fake_discord.run_bot(harness.path.parent) as process,
    ):
        users = fake_discord.interactions
        users.pending_reset_count = 1
        assert (await wait_for_reply(users.send_command(PLAYER, THREAD_ID, "map"))).files
        assert not users.pending_reset_count
        fake_discord.faults.inject_error("PATCH /webhooks/*", 503)
        assert (await wait_for_reply(users.send_command(PLAYER, THREAD_ID, "map"))).files
        users.pending_reset_count = 3
        assert (
            "picture"
            in (await wait_for_reply(users.send_command(PLAYER, THREAD_ID, "map"))).content
        )
        users.uploads_limited = True
        sheet = await wait_for_reply(users.send_command(PLAYER, THREAD_ID, "sheet", name="Atlas"))
        assert "**Atlas AS7-D**" in sheet.content
        assert not sheet.files
        assert "Traceback" not in (await process.wait_for_exit(signal.SIGTERM))[2]


async def test_an_answer_that_is_still_on_its_way_when_the_bot_stops_is_apologized_for(harness):
    await harness.start_match()
    async with (
        open_fake_discord() as fake_discord,
        fake_discord.run_bot(harness.path.parent) as process,
    ):
        fault = fake_discord.faults.inject_hang("PATCH /webhooks/*")
        interaction = await fake_discord.interactions.send_command(PLAYER, THREAD_ID, "status")
        await fault.triggered.wait()
        assert (await process.wait_for_exit(signal.SIGTERM))[0] == 0
        assert "I had to stop" in interaction.reply_text
