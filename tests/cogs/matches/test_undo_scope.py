"""An undo reverts exactly one named order, and leaves the opponent's state unchanged."""

import json

from bot.cli.main import main
from scenarios.model.orders import KeepChoice, SetFloor
from scenarios.model.plans import Floor
from scenarios.model.state import DecisionKind
from tests.cogs.match_setup import WATCHERS, set_up_match
from tests.cogs.matches.test_clocks import parse_deadline_hours
from tests.cogs.matches.test_undo import CONSENT_REQUESTED, list_bid_amounts, start_with_two_bids
from tests.cogs.repairs.test_repairs import POSITIONS, find_last_post, list_hours_taken


async def set_up_movement(server, **options):
    """Set up a match in which the sides alternate moves, Watchers first. Return both users."""
    positions = POSITIONS | {"H2": "W1208 S"}
    return await set_up_match(
        server, ["Hunchback", "Panther"], ["Hunchback"] * 2, positions, **options
    )


async def list_moved_tags(server):
    return [
        mech.tag for mech in (await server.spectator.load_view()).state.mechs if mech.activity.moved
    ]


async def test_a_queued_move_that_has_played_is_the_last_order_and_is_named_to_both(
    server, fixed_scenarios
):
    watchers, hunters = await set_up_movement(server)
    await hunters.submit_order("queue", mech="H1", steps="R1")
    await watchers.submit_order("move", mech="W1", steps="L1")
    await watchers.submit_order("move", mech="W2", steps="L1")
    reply, request = await hunters.run_command("undo"), watchers.get_last_post()
    for message in (reply, request):
        assert "> Turn 1 · Movement · H1 Hunchback" in message
    assert "Since then your opponent has acted" in reply
    assert "W2 Panther" in request
    assert "W1 Hunchback" not in request
    assert "queue" not in request
    assert await list_moved_tags(server) == ["W1", "W2", "H1"]

    await server.restart_bot()
    assert "Turn 1 · Movement · H1 Hunchback" in await watchers.get_last_post().click_button(
        "Agree"
    )
    assert await list_moved_tags(server) == ["W1"]
    assert await server.list_awaited_users() == [hunters]
    _, effective_events = await server.bot.match_repository.load_history(1)
    assert [event.mech for event in effective_events if type(event).__name__ == "Moved"] == ["W1"]


async def test_a_queued_move_is_undone_freely_while_nothing_has_come_of_it(server, fixed_scenarios):
    watchers, hunters = await set_up_movement(server)
    await hunters.submit_order("queue", mech="H1", steps="R1")
    await watchers.submit_order("move", mech="W1", steps="L1")
    assert "✅" in await hunters.run_command("undo")
    assert await list_moved_tags(server) == ["W1"]
    assert await server.list_awaited_users() == [hunters]


async def test_an_undo_within_an_order_replays_from_the_record(server, tmp_path):
    opener, opponent = await server.advance_to_bidding()
    await opponent.submit_order("floor", tons="150")
    await opener.run_command("bid", tons="250")
    assert "Your floor is cancelled" in await opponent.run_command("undo")
    assert await list_bid_amounts(server) == [250]
    await (await opponent.run_command("concede")).click_button("Yes")
    (tmp_path / "record.json").write_bytes(
        data := await opponent.get_last_post().message.attachments[-1].read()
    )
    assert any(order["events"][0].get("events_kept") for order in json.loads(data)["orders"][4:])
    assert main(["verify", str(tmp_path / "record.json")]) == 0


async def test_just_after_queueing_an_undo_cancels_the_queue_in_secret(server, fixed_scenarios):
    watchers, _ = await set_up_movement(server)
    await watchers.submit_order("move", mech="W1", steps="L1")
    await watchers.submit_order("queue", mech="W2", steps="R1")
    post_count = len(watchers.list_posts())
    assert "cancelled your queue for turn 1 (W2)" in await watchers.run_command("undo")
    assert (await watchers.load_view()).plans.queue == ()
    assert await list_moved_tags(server) == ["W1"]
    assert len(watchers.list_posts()) == post_count
    assert "no plan to cancel" in await watchers.run_command("undo", what="plan")
    assert "W1 Hunchback" in await watchers.run_command("undo")
    assert await list_moved_tags(server) == []


async def test_undoing_a_volley_leaves_the_keeping_and_next_turns_queue(server, fixed_scenarios):
    positions = {"B1": "W0910 N", "A1": "W1210 N", "A2": "W0908 S"}
    beast, _ = await set_up_match(server, [], ["Hunchback"] * 2, positions, until=DecisionKind.FIRE)
    await server.bot.referee.submit_order(1, beast.id, KeepChoice(True))
    await beast.submit_order("fire", mech="A1", target="A2")
    await beast.submit_order("queue", mech="B1", steps="R1")
    plans = (await beast.load_view()).plans
    question = await beast.run_command("undo")
    assert "Cancel your queue for turn 2 (B1), or keep that" in question
    assert "✅" in await question.click_button("Take back the order")
    view = await beast.load_view()
    assert view.secrets == ()
    assert view.plans.keep_choice
    assert view.plans.queue == plans.queue


async def test_a_free_undo_brings_back_the_opponents_floor_and_corrects_the_dm(server):
    bob, alice = await server.advance_to_bidding()
    await server.bot.referee.submit_order(1, alice.id, SetFloor(Floor(200, then_drop_out=False)))
    await bob.run_command("bid", tons="190")
    assert "has reached your floor" in alice.get_last_post(alice.dm)
    await server.advance_hours(5)
    assert "✅" in await bob.run_command("undo")
    assert "disregard" in alice.get_last_post(alice.dm)
    assert "200 tons stands again" in alice.get_last_post(alice.dm)
    assert await list_hours_taken(server) == [0, 0]
    await bob.run_command("bid", tons="300")
    assert await list_bid_amounts(server) == [300, 295]


async def test_a_reminder_that_an_undo_has_made_untrue_is_corrected(server):
    bob, alice = await server.advance_to_bidding()
    await bob.run_command("bid", tons="250")
    await server.advance_hours(19)
    assert "You are awaited" in alice.get_last_post(alice.dm)
    await bob.run_command("undo")
    assert "not waiting for you now" in alice.get_last_post(alice.dm)


async def test_taking_back_a_sealed_order_leaves_the_opponents_panel_and_clock(
    server, fixed_scenarios
):
    watchers, hunters = await set_up_movement(server, until=DecisionKind.FIRE)
    await watchers.submit_order("fire", mech="W1", target="H1")
    panel = await hunters.run_command("fire", mech="H1", target="W1")
    await server.advance_hours(5)
    assert "✅" in await watchers.run_command("undo")
    assert sorted(parse_deadline_hours(hunters.get_prompt())) == [24, 29]
    assert server.list_pinged_users() == []
    assert "✅" in await panel.click_button("Confirm")


async def test_the_reply_says_that_it_is_the_dice_that_need_consent(server, fixed_scenarios):
    watchers, hunters = await set_up_movement(server, until=DecisionKind.FIRE)
    await hunters.submit_order("fire", mech="H1", target="W1")
    await watchers.submit_order("fire", mech="W1", target="H1")
    reply = await watchers.run_command("undo")
    assert "dice have been rolled and a secret has been shown, so" in reply
    assert "Turn 1 · Weapon attacks" in reply


async def test_undoing_and_ordering_again_never_puts_off_the_next_deadline(server, fixed_scenarios):
    positions = {
        "W1": "W0910 N",
        "W2": "W1210 N",
        "W3": "W1410 N",
        "W4": "W1510 N",
        "H1": "W0908 S",
    }
    watchers, _ = await set_up_match(
        server,
        [*WATCHERS[:3], "Firestarter"],
        ["Hunchback"],
        positions,
        when_late="forfeit",
        misses=1,
    )
    await watchers.submit_order("move", mech="W1", steps="L1")
    await server.advance_hours(23)
    for _ in range(2):
        assert parse_deadline_hours(await watchers.run_command("undo")) == [24]
        await watchers.submit_order("move", mech="W1", steps="L1")
        assert parse_deadline_hours(watchers.get_prompt()) == [24]
    await server.advance_hours(1.1)
    assert "ran out of time" in find_last_post(watchers, "Victory")


async def test_a_default_order_cannot_be_undone_for_more_time_unasked(server):
    opener, opponent = await server.advance_to_bidding(hours=8, when_late="default order")
    await server.advance_hours(8.5)
    assert "your time for it has run out" in await opener.run_command("undo")
    assert "a quarter of the limit" in opponent.get_last_post()
    await opponent.get_last_post().click_button("Agree")
    assert parse_deadline_hours(opener.get_prompt()) == [10.5]


async def test_an_agreed_undo_gives_no_fresh_clock(server):
    opener, opponent = await start_with_two_bids(server)
    await server.advance_hours(20)
    assert CONSENT_REQUESTED in await opener.run_command("undo")
    await opponent.get_last_post().click_button("Agree")
    assert parse_deadline_hours(opener.get_prompt()) == [24]
