"""Every interaction gets a reply, even if a request or a handler fails."""

import discord
import pytest
from discord import app_commands

from tests.cogs import tournaments
from tests.cogs.match_setup import set_up_match

EDIT_ROUTE = "PATCH", "/webhooks/*"


@pytest.fixture(autouse=True)
def no_retry_delays(monkeypatch):
    monkeypatch.setattr("cogs.interactions.replies.RETRY_DELAYS_SECONDS", (0, 0))


@pytest.mark.parametrize(("status", "code"), [(503, 0), (403, 400001)])
async def test_a_failed_answer_is_tried_again_and_then_goes_without_its_picture(
    server, fixed_scenarios, status, code
):
    watcher, _ = await set_up_match(
        server, ["Panther", "Hunchback"], ["Wasp", "Atlas"], {"W1": "W0310 N"}
    )
    server.env.inject_error(*EDIT_ROUTE, status=status, code=code, times=1)
    assert (await watcher.run_command("map")).message.attachments
    server.env.inject_error(*EDIT_ROUTE, status=status, code=code, times=2)
    panel = await watcher.run_command("move", mech="W1", to="W0308")
    assert "would not take the picture" in panel
    assert "walk to W0308" in panel
    assert not panel.message.attachments
    assert not panel.message.embeds[0].image
    assert "✅" in await panel.click_button("Confirm")


async def test_an_upload_that_is_too_large_is_left_out_and_said_to_be(server):
    await server.start_match()
    server.env.inject_error(*EDIT_ROUTE, status=413, code=40005)
    assert "would not take the picture" in await server.alice.run_command("map")


async def test_an_acknowledgement_and_a_receipt_are_tried_again_and_the_order_counts_once(server):
    opener, opponent = await server.advance_to_bidding()
    server.env.inject_error("POST", "/interactions/*", status=503)
    server.env.inject_error(*EDIT_ROUTE, status=503, times=2)
    assert "✅" in await opener.run_command("bid", tons="300")
    assert await server.list_awaited_users() == [opponent]


async def test_a_user_who_is_not_a_member_is_named_as_that(server):
    await tournaments.create_tournament(server)
    _, stranger = await server.create_other_guild()
    reply = await server.organizer.run_command("tournament join", player=stranger.member.user)
    assert reply.is_refused
    assert "Stranger is not a member of this server" in reply


async def test_a_command_that_discord_still_lists_or_that_a_check_stops_is_refused(server):
    server.bot.tree.remove_command("matches")
    assert "That command has changed" in await server.alice.run_command("matches")
    app_commands.check(lambda _: False)(server.bot.tree.get_command("help"))
    try:
        assert "You cannot use that" in await server.alice.run_command("help")
    finally:
        server.bot.tree.get_command("help").checks.clear()


async def test_a_command_that_fails_before_or_during_its_error_reply_is_answered(
    server, monkeypatch, error_log
):
    async def raise_error(*_, **__):
        raise RuntimeError("broken")

    monkeypatch.setattr(server.bot.tree.get_command("help"), "_callback", raise_error)
    assert "Something went wrong" in await server.alice.run_command("help")
    monkeypatch.setattr(
        "cogs.interactions.context.InteractionContext._add_delivery_warning", raise_error
    )
    assert "Something went wrong" in await server.alice.run_command("matches")
    assert len(error_log.pop_errors()) == 2


async def test_an_autocomplete_that_fails_offers_nothing(server, monkeypatch, error_log):
    async def raise_error(*_):
        raise RuntimeError("broken")

    monkeypatch.setattr(server.bot.match_repository, "list_match_infos", raise_error)
    assert await server.alice.list_suggestions("status", "match") == []
    assert server.env.http_requests[-1].json == {"type": 8, "data": {"choices": []}}
    assert error_log.pop_errors()


@pytest.mark.parametrize(
    "custom_id", ["other", "batchall|gone", "batchall|form|1", "batchall|form|1|1|gone|a|b"]
)
async def test_a_button_of_another_version_is_answered(server, custom_id):
    view = discord.ui.View().add_item(discord.ui.Button(label="Old", custom_id=custom_id))
    view.stop()
    await server.bot.get_channel(server.channel.id).send(view=view)
    assert "no longer does anything" in await server.alice.get_last_post().click_button("Old")
