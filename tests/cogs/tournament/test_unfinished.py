"""Organizers are notified of what needs a decision, and need consent in their own matches."""

import pytest

from tests.cogs.reserves.test_reserves import add_reserve
from tests.cogs.tournaments import (
    announce_round,
    concede_match,
    create_tournament,
    fetch_points,
    find_channel_post,
    find_user_thread,
    get_threads_by_pair,
)

pytestmark = pytest.mark.slow


async def open_dashboard(server):
    return await server.organizer.run_command("tournament dashboard", server.channel)


async def pair_players(server, player, opponent):
    players = {"player": player.member, "opponent": opponent.member}
    return await server.organizer.run_command("round pair", server.channel, **players)


async def start_two_day_round(server, *pairs, rounds=2):
    """Start a two-day round with the manual `pairs`, and return their threads."""
    await create_tournament(
        server, *(user for user_pair in pairs for user in user_pair), rounds=rounds
    )
    await announce_round(server, pairings="by hand", last_day="Jan 2")
    for user_pair in pairs:
        reply = await pair_players(server, *user_pair)
    await reply.click_button("Start the round")
    return [find_user_thread(server, first_user, "Round 1") for first_user, _ in pairs]


async def report_win(user, thread):
    await user.run_command("report", thread, winner="me", side="Hunters", bid="200")


def find_request(user, thread, text="asks to"):
    return next(message for message in reversed(user.list_posts(thread)) if text in message)


async def test_a_report_is_shown_and_proposed_and_decide_all_leaves_out_contested_matches(server):
    alice, bob = server.alice, server.bob
    cy, di, ed, flo = [await server.add_member(name) for name in ("Cy", "Di", "Ed", "Flo")]
    reported, disputed, _ = await start_two_day_round(server, (alice, bob), (cy, di), (ed, flo))
    await alice.run_command("ready", reported)
    await report_win(bob, reported)
    await report_win(cy, disputed)
    await di.get_last_post(disputed).click_button("Dispute")
    assert "Bob **reported** a win for Bob at a table. Alice has not" in await open_dashboard(
        server
    )

    await server.advance_hours(49)
    review = find_channel_post(server, "Time has run out on 3 matches")
    assert "**Bob wins**, as that result was reported" in review
    assert "judge is called" in review
    question = await (await open_dashboard(server)).click_button("Decide all")
    assert "Decide 1 match" in question
    assert "match 1 and match 2" in question
    receipt = await question.click_button("Yes")
    assert "1 of 3 matches finished" in receipt
    assert "Left out" in await receipt.click_button("Decide all")
    match_panel = await (await open_dashboard(server)).select_options("Extend or decide", "Match 1")
    await match_panel.click_button("Decide: Bob wins")
    assert (await fetch_points(server))["Bob"] == 1


async def test_a_report_that_comes_after_the_question_stops_the_decision(server):
    (thread,) = await start_two_day_round(server, (server.alice, server.bob))
    await server.advance_hours(49)
    decide_all_question = await (await open_dashboard(server)).click_button("Decide all")
    match_panel = await (await open_dashboard(server)).select_options("Extend or decide", "Match 1")
    await report_win(server.bob, thread)
    assert "Left out" in await decide_all_question.click_button("Yes")
    assert "Nothing was decided" in await match_panel.click_button("Decide: a double loss")
    assert "0 of 1 match finished" in await open_dashboard(server)


async def test_a_void_match_is_played_again_in_its_round(server):
    alice, bob, organizer = server.alice, server.bob, server.organizer
    cy, di = await server.add_member("Cy"), await server.add_member("Di")
    void, _ = await start_two_day_round(server, (alice, bob), (cy, di))
    await announce_round(server)
    await organizer.run_command("repair void", void, reason="The wrong map")
    assert "Round 1" in await pair_players(server, bob, alice)
    await concede_match(alice, get_threads_by_pair(server, "Round 1")["Bob", "Alice"])
    await organizer.run_command("repair correct", void, result="Bob", reason="A slip")
    assert find_channel_post(server, "It does not count")
    assert (await fetch_points(server))["Bob"] == 1


async def test_a_void_final_is_played_again_even_after_the_rounds_last_day(server):
    await start_two_day_round(server, (server.alice, server.bob), rounds=1)
    await server.advance_hours(49)
    question = await server.organizer.run_command("repair void", reason="Both were ill")
    await question.click_button("Void it, and give")
    assert not (await pair_players(server, server.alice, server.bob)).is_refused
    assert len(server.channel.threads) == 2
    assert "Out of time" not in await open_dashboard(server)
    await server.advance_hours(8 * 24)
    assert "**Match 2**" in find_channel_post(server, "Time has run out")
    await concede_match(server.bob, server.thread)
    assert f"<@{server.alice.id}> is the champion" in server.bob.get_last_post(server.channel)


async def test_organizers_are_pinged_for_a_reserve_and_see_it_on_the_dashboard(server):
    await create_tournament(server, server.alice, server.bob)
    await server.organizer.run_command("reserves settings", server.channel, approval=True)
    await add_reserve(server.alice, "Prize")
    sent = server.list_sent_payloads(server.channel)[-1]
    assert sent["allowed_mentions"]["users"] == [server.organizer.id]
    assert f"<@{server.organizer.id}>" in sent["content"]
    assert "Reserves waiting for approval: 1" in await open_dashboard(server)
    await announce_round(server)
    assert "not yet approved: 1" in find_channel_post(server, "Pairings for")


async def test_a_call_in_a_challenge_is_on_the_dashboard(server):
    await server.start_match()
    await server.bob.run_command("judge")
    line = f"**A judge is called** to match 1: <#{server.thread.id}>"
    assert line in await open_dashboard(server)
    await create_tournament(server)
    assert line in await open_dashboard(server)


async def test_the_channel_is_notified_of_a_substitute(server):
    await start_two_day_round(server, (server.alice, server.bob))
    substitute = server.spectator.member
    await server.organizer.run_command(
        "repair replace", player="Bob", substitute=substitute, reason="Ill"
    )
    assert "**Bob** is withdrawn from Cup" in find_channel_post(
        server, "**Spectator** replaces **Bob**"
    )


async def test_an_organizer_extends_their_own_match_only_with_consent(server):
    organizer, bob = server.organizer, server.bob
    organizer_thread, _ = await start_two_day_round(
        server, (organizer, bob), (server.alice, server.spectator)
    )
    await server.advance_hours(49)
    receipt = await (await open_dashboard(server)).click_button("Extend all 1 day")
    assert "Extended 1 match" in receipt
    assert "You play in match 1" in receipt
    assert "Out of time" in receipt
    assert (await find_request(organizer, organizer_thread).click_button("Agree")).is_refused
    await concede_match(server.alice, find_user_thread(server, server.alice, "Round 1"))
    await server.advance_hours(48)
    await server.restart_bot()
    await find_request(bob, organizer_thread).click_button("Agree")
    assert "Out of time" not in await open_dashboard(server)
    await server.advance_hours(48)
    assert "Time has run out on 1 match" in bob.get_last_post(server.channel)


async def test_an_organizer_withdraws_their_own_opponent_only_with_consent(server):
    organizer, bob = server.organizer, server.bob
    (organizer_thread,) = await start_two_day_round(server, (organizer, bob))
    for button_label, players, expected_points in (
        ("Decline", "2 players", 0),
        ("Agree", "1 player", 1),
    ):
        question = await organizer.run_command(
            "tournament withdraw", server.channel, player=bob.member
        )
        assert "when they or another organizer agree" in await question.click_button("Yes")
        assert "2 players" in await open_dashboard(server)
        await find_request(bob, organizer_thread).click_button(button_label)
        assert players in await open_dashboard(server)
        assert (await fetch_points(server))["Organizer"] == expected_points
