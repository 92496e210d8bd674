"""A tracked post is struck out or edited when its subject changes."""

import pytest

from tests.cogs import tournaments
from tests.cogs.repairs.test_repairs import find_last_post, rewind_match, run_repair
from tests.cogs.tournaments import concede_match, find_channel_post

CLOSED = "This no longer waits for an answer."
REPORT = {"winner": "Alice", "side": "hunters", "bid": "185"}


def assert_struck_out(post, note=CLOSED):
    assert post.text.startswith("~~")
    assert post.text.endswith(note)
    assert not post.buttons


async def start_with_a_bye(server):
    """Start a round of three players, and return the user who has the bye."""
    users = server.alice, server.bob, await server.add_member("Carol")
    await tournaments.create_tournament(server, *users)
    await tournaments.announce_round(server)
    return next(user for user in users if user.name not in server.thread.name)


async def test_pairing_a_late_entry_with_the_bye_holder_says_that_the_point_goes(server):
    bye_holder, late_entrant = await start_with_a_bye(server), await server.add_member("Dave")
    await late_entrant.run_command("tournament join", server.channel)
    pair = {"player": late_entrant.member, "opponent": bye_holder.member}
    reply = await server.organizer.run_command("round pair", server.channel, **pair)
    expected = f"<@{bye_holder.id}> gives up the bye and its point"
    assert expected in reply
    assert expected in find_channel_post(server, "has paired")
    sent = next(
        payload
        for payload in server.list_sent_payloads(server.channel)
        if expected in payload["content"]
    )
    assert list(map(int, sent["allowed_mentions"]["users"])) == [bye_holder.id]
    pairings = find_channel_post(server, "**Pairings for")
    assert "bye" not in pairings
    assert f"Dave v {bye_holder.name}" in pairings


async def test_a_replacement_corrects_the_pairings_and_says_that_the_bye_goes(server):
    bye_holder, leaver = await start_with_a_bye(server), server.thread.name.partition(" v ")[0]
    await run_repair(server.organizer, "replace", player=leaver, substitute=bye_holder.member)
    assert f"<@{bye_holder.id}> gives up the bye and its point" in find_channel_post(
        server, "replaces"
    )
    for message in (
        find_channel_post(server, "**Pairings for"),
        find_channel_post(server, "⚔️ Round 1"),
    ):
        assert bye_holder.name in message
        assert leaver not in message
        assert "bye" not in message


async def test_a_new_label_renames_the_threads(server):
    await start_with_a_bye(server)
    await server.organizer.run_command("round correct", server.channel, label="Opener")
    assert server.thread.name.endswith(": Opener")
    assert find_channel_post(server, "⚔️ Opener")
    assert find_channel_post(server, "**Pairings for Opener")


async def test_a_result_is_struck_out_when_it_is_corrected_or_its_match_is_reopened(server):
    await server.start_match()
    await concede_match(server.bob, server.thread)
    await run_repair(server.organizer, "correct", result="draw")
    assert_struck_out(find_channel_post(server, "Victory"), "This result has been corrected.")
    assert find_channel_post(server, "A draw").buttons == ["Rematch"]
    await server.restart_bot()
    await rewind_match(server.organizer, "1")
    assert_struck_out(find_channel_post(server, "A draw"), "The match has been reopened.")


async def test_a_message_that_cannot_be_edited_blocks_nothing(server):
    await server.start_match()
    await concede_match(server.bob, server.thread)
    path = (
        f"/channels/{server.channel.id}/messages/{find_channel_post(server, 'Victory').message.id}"
    )
    server.env.inject_error("GET", path, status=404, code=10008, times=None)
    await run_repair(server.organizer, "correct", result="draw")
    assert "Corrected" in server.bob.get_last_post(server.channel)


@pytest.mark.slow
async def test_posts_that_wait_for_a_round_are_struck_out_when_it_moves_on(server):
    await tournaments.create_tournament(server, server.alice, server.bob, rounds=3)
    await tournaments.announce_round(server, first_day="January 3 - January 4")
    assert "Sign up" in find_channel_post(server, "⏳").buttons
    await tournaments.start_round(server)
    assert_struck_out(find_channel_post(server, "⏳"), "This round has been paired.")
    await server.advance_hours(5 * 24)
    assert find_channel_post(server, "Time has run out").buttons
    await concede_match(server.bob, server.thread)
    assert_struck_out(
        find_channel_post(server, "Time has run out"), "Every match of this round has its result."
    )


async def test_a_round_that_is_called_off_leaves_no_post_that_says_it_is_on(server):
    await tournaments.create_tournament(server, server.alice, server.bob, rounds=3)
    await tournaments.announce_round(server)
    await (await server.organizer.run_command("round cancel", server.channel)).click_button("Yes")
    assert_struck_out(find_channel_post(server, "Pairings for"), "These matches do not count.")
    await tournaments.announce_round(server, first_day="January 20")
    await (await server.organizer.run_command("tournament finish", server.channel)).click_button(
        "Yes"
    )
    assert not any(
        "The scenario is" in message for message in server.bob.list_posts(server.channel)
    )
    assert_struck_out(find_channel_post(server, "⏳"), "This round will not be played.")


@pytest.mark.parametrize("cause", ["order", "agreement", "withdrawal", "repair"])
async def test_a_request_is_struck_out_when_it_ends_without_its_buttons(server, cause):
    await server.start_match()
    await server.alice.run_command("pause")
    await {
        "order": lambda: server.bob.get_prompt().click_button("Ready"),
        "agreement": lambda: server.bob.run_command("pause"),
        "withdrawal": lambda: server.alice.run_command("resume"),
        "repair": lambda: run_repair(server.organizer, "pause"),
    }[cause]()
    assert_struck_out(find_last_post(server.bob, "asks to pause"))


async def test_a_proposal_is_struck_out_at_the_next_order_and_a_report_at_the_result(server):
    organizer, bob = server.organizer, server.bob
    await organizer.run_command("challenge", server.channel, scenario="spread-out")
    await bob.get_last_post(server.channel).click_button("Accept")
    await run_repair(organizer, "void")
    await bob.run_command("report", **REPORT | {"winner": "Bob"})
    await bob.get_prompt().click_button("Ready")
    assert_struck_out(find_last_post(bob, "asks to"))
    assert "Confirm" in find_last_post(bob, "reports").buttons
    await concede_match(bob, server.thread)
    assert_struck_out(find_last_post(bob, "reports"))


async def test_a_report_is_struck_out_when_it_is_superseded_or_answered_in_a_dm(server):
    await server.start_match()
    await server.alice.run_command("report", **REPORT)
    await server.alice.run_command("report", **REPORT | {"bid": "190"})
    assert_struck_out(find_last_post(server.bob, "185 tons"))
    await server.advance_hours(20)
    await (
        await server.bob.get_last_post(server.bob.dm).click_button("See the report")
    ).click_button("Dispute")
    assert_struck_out(find_last_post(server.bob, "190 tons"))
