"""Requests that need consent: expiry, withdrawal and reminders."""

import pytest

from tests.cogs import tournaments
from tests.cogs.matches.test_clocks import (
    list_reminders,
    parse_deadline_hours,
    pause_by_agreement,
    start_match_awaiting_bob,
)
from tests.cogs.matches.test_undo import list_bid_amounts, start_with_two_bids
from tests.cogs.repairs.test_repairs import (
    find_last_post,
    get_notified_ids,
    load_match_info,
    make_organizer,
    run_repair,
)

RESULT = {"winner": "me", "side": "hunters", "bid": "185"}


async def test_a_request_to_pause_lapses_at_the_next_order_and_can_be_made_again(server):
    opener, opponent = await server.advance_to_bidding()
    await opener.run_command("pause")
    request = opponent.get_last_post()
    assert "lapses at the next order" in request
    await opener.run_command("bid", tons="250")
    assert "has lapsed" in await request.click_button("Agree")
    assert not (await load_match_info(server)).paused
    assert not (await opener.run_command("pause")).is_refused


@pytest.mark.parametrize("command", ["pause", "undo"])
async def test_a_request_lapses_with_the_time_limit(server, command):
    opener, opponent = await start_with_two_bids(server)
    await opener.run_command(command)
    request = opponent.get_last_post()
    assert parse_deadline_hours(request) == [24]
    await server.advance_hours(24.1)
    assert "has lapsed" in await request.click_button("Agree")
    assert not (await opener.run_command(command)).is_refused


@pytest.mark.parametrize("command", ["pause", "undo"])
async def test_only_the_one_who_asked_withdraws_a_request(server, command):
    opener, opponent = await start_with_two_bids(server)
    await opener.run_command(command)
    request = opponent.get_last_post()
    assert (await request.click_button("Withdraw")).is_refused
    withdrawn = await opener.get_last_post().click_button("Withdraw")
    assert f"withdrew the request to {command}" in withdrawn
    assert withdrawn.buttons == []
    assert not (await opener.run_command(command)).is_refused
    assert await list_bid_amounts(server) == [250, 245]


async def test_resume_withdraws_a_request_to_pause(server):
    await start_match_awaiting_bob(server)
    await server.bob.run_command("pause")
    request = server.alice.get_last_post()
    assert "withdrawn" in await server.bob.run_command("resume")
    assert (await request.click_button("Agree")).is_refused


async def test_a_request_to_pause_does_not_outlive_another_pause(server):
    await start_match_awaiting_bob(server)
    await server.alice.run_command("pause")
    request = server.bob.get_last_post()
    await run_repair(server.organizer, "pause")
    await run_repair(server.organizer, "resume")
    assert (await request.click_button("Agree")).is_refused


@pytest.mark.parametrize("command_name", ["pause", "judge"])
async def test_whoever_ends_a_stop_gains_no_time_by_it(server, command_name):
    await start_match_awaiting_bob(server, hours=8, when_late="forfeit", misses=1)
    await server.advance_hours(7.9)
    await (
        pause_by_agreement(server) if command_name == "pause" else server.bob.run_command("judge")
    )
    await server.bob.run_command("resume")
    assert parse_deadline_hours(server.bob.get_prompt()) == [8]


async def start_organizer_match(server):
    judy = await make_organizer(server, "Judy")
    await judy.run_command(
        "challenge", server.channel, opponent=server.bob.member, scenario="spread-out"
    )
    await server.bob.get_last_post(server.channel).click_button("Accept")
    return judy


async def test_a_proposed_repair_lapses_and_leaves_a_report_alone(server):
    judy, bob = await start_organizer_match(server), server.bob
    await judy.run_command("report", **RESULT)
    await run_repair(judy, "void")
    await server.advance_hours(73)
    assert "has lapsed" in await find_last_post(bob, "asks to").click_button("Agree")
    assert "**Confirmed**" in await find_last_post(bob, "reports").click_button("Confirm")


async def test_a_report_is_withdrawn_only_by_its_maker_and_calls_no_judge(server):
    await server.start_match()
    await server.alice.run_command("report", **RESULT)
    assert (await server.bob.get_last_post().click_button("Withdraw")).is_refused
    assert "**Withdrawn**" in await server.alice.get_last_post().click_button("Withdraw")
    assert await server.bot.repairs.list_open_calls(server.channel.guild.id) == []
    assert await server.bot.repairs.find_reporters([1]) == {}


async def test_reminders_ask_for_a_report_to_be_confirmed_even_of_one_not_awaited(server):
    alice, bob = server.alice, server.bob
    await start_match_awaiting_bob(server)
    await bob.run_command("report", **RESULT)
    await server.advance_hours(19)
    assert "Your report has yet to be confirmed" in list_reminders(bob)[0]
    (reminder,) = list_reminders(alice)
    reply = await reminder.click_button("See the report")
    assert "a win for **Bob**" in reply
    await reply.click_button("Confirm")
    assert (await load_match_info(server)).winner == 1
    assert (await reminder.click_button("See the report")).is_refused


async def test_reminder_settings_show_a_snooze(server):
    bob = server.bob
    await bob.run_command("snooze", bob.dm, hours=3)
    assert parse_deadline_hours(await bob.run_command("reminders", bob.dm)) == [3]
    await server.advance_hours(4)
    assert "Snoozed" not in await bob.run_command("reminders", bob.dm)


async def test_a_call_in_a_challenge_pings_the_organizers(server):
    judy = await make_organizer(server, "Judy")
    await server.start_match()
    await run_repair(judy, "resume")  # records her as an organizer
    await server.bob.run_command("judge")
    assert judy.id in get_notified_ids(server, "calls a judge")
    assert server.list_sent_payloads()[-1]["allowed_mentions"]["roles"]


async def test_a_replaced_player_and_the_channel_are_notified_and_the_thread_is_renamed(server):
    bob, carol = server.bob, await server.add_member("Carol")
    await tournaments.create_tournament(server, server.alice, bob)
    await tournaments.announce_round(server)
    await run_repair(server.organizer, "replace", player="Bob", substitute=carol.member)
    assert "given your side in this match to **Carol**" in bob.get_last_post(bob.dm)
    assert "Carol" in bob.get_last_post(server.channel)
    assert "Bob" in bob.get_last_post(server.channel)
    assert "Carol" in server.thread.name
    assert "Bob" not in server.thread.name
