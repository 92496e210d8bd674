"""Undoing an order: immediately if it has had no consequence, otherwise with consent."""

import re

import pytest

from tests.bot.match_setup import advance_until, place_attacker_adjacent
from tests.cogs.playing import PlayStyle, confirm_if_asked, submit_by_components

CONSENT_REQUESTED = "I have asked them"


async def list_bid_amounts(server):
    return [bid.amount for bid in (await server.spectator.load_view()).state.bids]


async def start_with_two_bids(server):
    opener, opponent = await server.advance_to_bidding()
    await opener.run_command("bid", tons="250")
    await opponent.run_command("bid", tons="245")
    return opener, opponent


async def advance_to_movement(server):
    """Advance to the Movement Phase. Return the user who moves first, and the opponent."""
    await server.advance_to_deployment("shiny-beast")
    await advance_until(server, lambda state: state.phase == "movement")
    (mover,) = await server.list_awaited_users()
    return mover, server.get_opponent(mover)


async def advance_to_weapon_phase(server):
    """Advance to the Weapon Attack Phase, with a target in range for each side."""
    await advance_to_movement(server)
    await place_attacker_adjacent(server)
    await advance_until(server, lambda state: state.phase != "movement")


async def queue_a_move(user):
    view = await user.load_view()
    mech = next(mech for mech in view.state.mechs if mech.controller == mech.side == view.side)
    await user.submit_order("queue", mech=mech.tag, steps="R1")


async def test_an_order_that_nothing_has_come_of_is_taken_back_at_once(server):
    opener, opponent = await server.advance_to_bidding()
    await opener.run_command("bid", tons="250")
    old_prompt = opponent.get_prompt()
    undone = await opener.run_command("undo")
    assert "✅" in undone
    assert undone.is_private
    assert "took back an order" in opponent.list_posts()[-2]
    assert server.list_pinged_users() == []
    assert await list_bid_amounts(server) == []
    assert await server.list_awaited_users() == [opener]
    assert "Your bid" in " ".join((await undone.click_button("Give a new order")).selects)

    await opener.run_command("bid", tons="250")
    assert "the match has moved on" in await old_prompt.click_button("Bid 245")
    assert await list_bid_amounts(server) == [250]


async def test_a_bid_that_a_floor_has_answered_needs_consent(server):
    opener, opponent = await server.advance_to_bidding()
    await opponent.submit_order("floor", tons="150")
    await opener.run_command("bid", tons="250")
    assert CONSENT_REQUESTED in await opener.run_command("undo")
    await opponent.get_last_post().click_button("Agree")
    assert await list_bid_amounts(server) == []
    assert (await opponent.load_view()).plans.floor.amount == 150


async def test_a_move_that_a_queued_move_has_answered_needs_consent(server):
    mover, opponent = await advance_to_movement(server)
    await queue_a_move(opponent)
    while (await opponent.load_view()).plans.queue:
        await submit_by_components(mover, PlayStyle())
    assert CONSENT_REQUESTED in await mover.run_command("undo")


async def test_once_the_opponent_has_acted_they_are_asked_and_may_agree(server):
    opener, opponent = await start_with_two_bids(server)
    assert CONSENT_REQUESTED in await opener.run_command("undo")
    assert server.list_pinged_users() == [opponent]
    assert await list_bid_amounts(server) == [250, 245]
    await server.restart_bot()
    assert "agreed to the undo" in await opponent.get_last_post().click_button("Agree")
    assert await list_bid_amounts(server) == []
    assert server.list_pinged_users() == [opener]


async def test_only_the_opponent_answers_and_declining_changes_nothing(server):
    opener, opponent = await start_with_two_bids(server)
    before = await server.spectator.load_view()
    await opener.run_command("undo")
    assert "already asked" in await opener.run_command("undo")
    assert "your own request" in await opener.get_last_post().click_button("Agree")
    assert "not playing" in await server.spectator.get_last_post().click_button("Agree")
    assert "not playing" in await server.spectator.run_command("undo")
    declined = await opponent.get_last_post().click_button("Decline")
    assert declined.buttons == []
    assert "declined the undo" in opener.get_last_post()
    assert server.list_pinged_users() == [opener]
    assert await server.spectator.load_view() == before


async def test_a_request_lapses_when_the_match_moves_on(server):
    opener, opponent = await start_with_two_bids(server)
    await opener.run_command("undo")
    request = opponent.get_last_post()
    await opener.run_command("bid", tons="240")
    assert "the match has moved on" in await request.click_button("Agree")
    assert await list_bid_amounts(server) == [250, 245, 240]


async def test_an_order_that_the_opponent_undid_still_counts(server):
    opener, opponent = await start_with_two_bids(server)
    await opponent.run_command("undo")
    assert CONSENT_REQUESTED in await opener.run_command("undo")


async def test_undoing_again_goes_further_back(server):
    opener, opponent = await start_with_two_bids(server)
    await opener.run_command("bid", tons="240")
    await opener.run_command("undo")
    assert await list_bid_amounts(server) == [250, 245]
    await opener.run_command("undo")
    await opponent.get_last_post().click_button("Agree")
    assert await list_bid_amounts(server) == []
    assert "Ready cannot be taken back" in await opener.run_command("undo")


@pytest.mark.parametrize("user_name", ["alice", "bob"])
async def test_nobody_is_asked_to_agree_to_taking_back_ready(server, user_name):
    await server.advance_to_bidding()
    post_count = len(server.spectator.list_posts())
    assert "Ready cannot be taken back" in await getattr(server, user_name).run_command("undo")
    assert len(server.spectator.list_posts()) == post_count


async def test_there_is_nothing_to_undo_before_an_order_or_after_the_end(server):
    await server.start_match()
    assert "no order to take back" in await server.alice.run_command("undo")
    await (await server.alice.run_command("concede")).click_button("Yes")
    assert "This match is over" in await server.alice.run_command("undo")


@pytest.mark.parametrize(("elapsed_hours", "remaining_hours"), [(5, 3), (7.9, 0.1)])
async def test_an_undo_gives_back_only_the_time_that_was_left(
    server, elapsed_hours, remaining_hours
):
    opener, _ = await server.advance_to_bidding(hours=8, when_late="forfeit", misses=1)
    await server.advance_hours(elapsed_hours)
    await opener.run_command("bid", tons="250")
    await server.advance_hours(1)
    await opener.run_command("undo")
    deadline = int(re.search(r"<t:(\d+)", opener.get_prompt().text)[1])
    assert deadline - server.env.now().timestamp() == pytest.approx(remaining_hours * 3600, abs=1)


async def test_a_sealed_order_is_taken_back_unseen_and_dice_never_roll_twice(server):
    await advance_to_weapon_phase(server)
    first, second = await server.list_awaited_users()
    before, attack = (await server.spectator.load_view()).state, PlayStyle(should_attack=True)
    await submit_by_components(first, attack)
    await queue_a_move(second)  # setting a plan does not count as a response
    assert "✅" in await first.run_command("undo")
    assert (await second.load_view()).plans.queue
    assert second.list_posts(second.dm) == []
    view = await first.load_view()
    assert view.secrets == ()
    assert view.state.seals == ()
    assert await server.list_awaited_users() == [first, second]

    await submit_by_components(first, attack)
    await submit_by_components(second, attack)
    rolled = (await server.spectator.load_view()).state
    assert rolled.counters.dice > before.counters.dice
    assert CONSENT_REQUESTED in await second.run_command("undo")
    await first.get_last_post().click_button("Agree")
    rewound = (await server.spectator.load_view()).state
    assert rewound.mechs == before.mechs
    assert rewound.counters.dice == rolled.counters.dice
    assert rewound.decisions[0].id > rolled.decisions[0].id
    # The first player's order has been revealed, so they must submit it again.
    assert await server.list_awaited_users() == [first, second]


async def test_undoing_a_deployment_brings_the_force_back_as_a_draft(server):
    attacker, beast = await server.advance_to_deployment("shiny-beast")
    await beast.submit_order("deploy")
    await attacker.run_command("pick", design="Atlas")
    await confirm_if_asked(await attacker.submit_order("pick", design="Wasp"))
    panel = await (await attacker.run_command("undo")).click_button("Give a new order")
    assert "2 picks, 120 tons" in panel
    recap = await beast.run_command("queue")
    assert "took back an order" in recap
    assert "The Attackers deploy" not in recap
