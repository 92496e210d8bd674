"""Ready, the auction and secret floors, in Discord."""

import re

import pytest


async def test_the_coin_is_flipped_only_once_both_are_ready(server):
    await server.start_match()
    await server.alice.run_command("ready")
    assert "coin" not in server.alice.get_last_post()
    assert len(server.list_sent_payloads()) == 2
    assert "already ready" in await server.alice.run_command("ready")
    assert "not playing" in await server.spectator.get_prompt().click_button("Ready")
    await server.bob.list_posts()[1].click_button("Ready")  # the first prompt's button still works
    assert "The coin falls to" in server.bob.get_last_post()


async def test_each_bid_pings_the_other_player(server):
    opener, opponent = await server.advance_to_bidding()
    await opener.run_command("bid", tons="180t")
    assert "bids **180 tons**" in opponent.get_last_post()
    assert server.list_pinged_users() == [opponent]
    await opponent.get_prompt().click_button("Bid 175")
    assert server.list_pinged_users() == [opener]


@pytest.mark.parametrize(
    ("tons", "reason"),
    [("176", "Bid from 20 to 175 tons, or drop out"), ("15", "at least one"), ("lots", "like 180")],
)
async def test_a_bad_bid_is_refused_privately_and_changes_nothing(server, tons, reason):
    opener, opponent = await server.advance_to_bidding()
    await opener.run_command("bid", tons="180")
    before, post_count = await opponent.load_view(), len(opponent.list_posts())
    reply = await opponent.run_command("bid", tons=tons)
    assert reply.is_refused
    assert reason in reply
    assert await opponent.load_view() == before
    assert len(opponent.list_posts()) == post_count


async def test_orders_out_of_turn_say_whose_turn_it_is(server):
    opener, opponent = await server.advance_to_bidding()
    assert "your opponent's turn to bid" in await opponent.run_command("bid", tons="100")
    assert "The opener must bid" in await opener.run_command("dropout")
    reply = await opener.run_command("move", mech="W1")
    assert "It is your turn to bid" in reply
    assert "Bidding" in await reply.click_button("Open my current decision")


async def test_a_stale_button_does_not_bid_again(server):
    opener, opponent = await server.advance_to_bidding()
    await opener.run_command("bid", tons="180")
    stale_prompt = opponent.get_prompt()
    await stale_prompt.click_button("Bid 175")
    await opener.run_command("bid", tons="170")
    reply = await stale_prompt.click_button("Bid 175")
    assert reply.is_refused
    assert "earlier decision" in reply
    assert [bid.amount for bid in (await opponent.load_view()).state.bids] == [180, 175, 170]


async def test_a_steep_bid_and_dropping_out_ask_twice(server):
    opener, opponent = await server.advance_to_bidding()
    await opener.run_command("bid", tons="185")
    question = await opponent.run_command("bid", tons="80")
    assert "105 under 185" in question
    assert len((await opponent.load_view()).state.bids) == 1
    assert "Bidding" in await question.click_button("No, go back")
    await (await opponent.run_command("bid", tons="80")).click_button("Yes")
    question = await opener.get_prompt().click_button("Drop out")
    assert "against 80 tons of Hunters" in question
    assert not (await opponent.load_view()).state.team_by_side
    await question.click_button("Yes")
    assert f"**{opponent.name}** plays the Hunters, with **80 tons**" in opponent.get_last_post()


async def test_two_floors_settle_the_auction_as_soon_as_both_are_ready(server):
    await server.start_match()
    panel = await server.alice.get_prompt().click_button("Secret floor")
    panel = await (await panel.select_options("Your floor", "180")).select_options(
        "Your first bid", "210"
    )
    await panel.click_button("Confirm")
    await server.bob.submit_order("floor", server.bob.dm, tons="190", opening="210")
    assert len(server.spectator.list_messages()) == 2, "a floor leaves no trace in the thread"
    for user in (server.alice, server.bob):
        await user.run_command("ready")
    post = server.spectator.get_last_post()
    assert re.search(
        r"bids 210 tons, and \d bids later \*\*Alice\*\* bids \*\*1\d\d tons", post.text
    )
    assert "**Bob** drops out" in post
    assert "floor" not in post


async def test_a_floor_can_ask_instead_and_be_cancelled(server):
    opener, opponent = await server.advance_to_bidding()
    await opponent.submit_order("floor", tons="100")
    assert "no floor now" in await (await opponent.run_command("floor")).click_button(
        "Cancel my floor"
    )
    await opponent.submit_order("floor", tons="200", then_ask=True)
    await opener.run_command("bid", tons="200")
    assert server.list_pinged_users() == [opponent]
    notice = opponent.get_last_post(opponent.dm)
    assert "reached your floor of 200" in notice
    assert "Match 1" in notice
