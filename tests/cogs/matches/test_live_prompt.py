"""The live prompt agrees with its match, and outdated posts are corrected."""

import pytest

from tests.bot.match_setup import advance_until
from tests.cogs.match_setup import set_up_match
from tests.cogs.matches.test_attacks import ADJACENT_POSITIONS, hold_fire, set_up_weapon_phase
from tests.cogs.matches.test_teams import (
    seal_plot,  # noqa: F401
    team_players,  # noqa: F401
)
from tests.cogs.prompt_checks import (
    check_live_prompt,
    describe_map,
    list_map_descriptions,
    use_described_pictures,
)
from tests.cogs.repairs.test_repairs import rewind_match
from tests.cogs.server import HOUR

POSITIONS = {"W1": "W0910 N", "W2": "W1110 N", "H1": "W0903 S", "H2": "W1103 S"}


@pytest.fixture(autouse=True)
def described_pictures(stub_pictures, monkeypatch):
    use_described_pictures(monkeypatch)


@pytest.fixture
async def players(server, fixed_scenarios):
    """The Watchers' player, who moves next, and the Hunters' player."""
    return await set_up_match(server, ["Panther", "Hunchback"], ["Panther", "Hunchback"], POSITIONS)


def find_post(user, text):
    (post,) = [post for post in user.list_posts() if text in post]
    return post


async def test_a_prompt_that_is_edited_after_queued_moves_has_the_new_map(server, players):
    watcher, hunter = players
    await hunter.submit_order("queue", mech="H1", steps="F2")
    await watcher.submit_order("move", mech="W1", steps="F2")
    assert await server.list_awaited_users() == [watcher]
    assert list_map_descriptions(watcher.get_prompt()) == [
        describe_map(await server.spectator.load_view())
    ]


async def test_after_a_pause_the_prompt_has_the_new_deadline_and_the_note_a_button(server, players):
    watcher, hunter = players
    for user in players:
        await user.run_command("pause")
    assert "Due" not in watcher.get_prompt()
    assert "paused" in watcher.get_prompt()
    await server.advance_hours(7 * 24)
    await hunter.run_command("resume")
    assert "Move" in watcher.get_prompt().buttons
    assert "<t:" not in watcher.get_last_post(), "only the prompt is kept up to date"
    assert "Other moves" in " ".join(
        (await watcher.get_last_post().click_button("Open my")).selects
    )
    await check_live_prompt(server)


async def test_a_miss_moves_the_deadline_in_the_prompt(server):
    await server.advance_to_bidding(when_late="forfeit")
    await server.advance_hours(25)
    await check_live_prompt(server)


async def test_an_outage_moves_the_deadline_in_the_prompt_and_a_quick_restart_sends_nothing(server):
    await server.advance_to_bidding()
    before, post_count = server.alice.get_prompt().text, len(server.alice.list_posts())
    await server.restart_bot(downtime_seconds=20)
    assert server.alice.get_prompt().text == before
    await server.restart_bot(downtime_seconds=5 * HOUR)
    assert server.alice.get_prompt().text != before
    assert len(server.alice.list_posts()) == post_count
    await check_live_prompt(server)


async def test_a_stand_in_is_named_in_the_prompt(server, team_players):  # noqa: F811
    alice, _, carol, _ = team_players
    await (await carol.get_prompt().click_button("Team")).select_options("Ask a teammate", "Alice")
    assert f"or <@{alice.id}> for them" in carol.get_prompt()


async def test_a_prompt_that_moves_below_a_note_repeats_no_event(server, players):
    watcher, hunter = players
    await watcher.submit_order("move", mech="W1", steps="F2")
    await watcher.submit_order("queue", mech="W2", steps="F1")
    for user in players:
        await user.run_command("pause")
    await hunter.submit_order("move", mech="H1", steps="F1")
    assert "W1109" in watcher.get_last_post()
    assert find_post(watcher, "W0908").buttons == []
    await check_live_prompt(server)


async def test_an_answered_prompt_keeps_its_events_and_loses_its_request(server):
    opener, opponent = await server.advance_to_bidding()
    await opener.run_command("bid", tons="250")
    await opponent.run_command("bid", tons="245")
    answered = opponent.list_posts()[-2]
    assert "250 tons" in answered
    assert "▶️" not in answered
    assert answered.buttons == []
    await (await opponent.run_command("concede")).click_button("Yes")
    await check_live_prompt(server)


async def test_an_undone_move_is_named_and_struck_out_and_the_next_is_not(server, players):
    watcher, hunter = players
    await watcher.submit_order("move", mech="W1", steps="F2")
    move_line = next(line for line in hunter.get_prompt().text.splitlines() if "W0908" in line)
    await watcher.run_command("undo")
    undone, note, prompt = hunter.list_posts()[-3:]
    for post in (undone, note):
        assert f"~~{move_line}~~" in post
        assert (post.buttons, post.message.attachments) == ([], [])
        assert "<@" not in post
        assert "<t:" not in post
    assert f"**{watcher.name}** (Watchers) took back an order" in note
    assert list_map_descriptions(prompt) == [describe_map(await server.spectator.load_view())]
    await watcher.submit_order("move", mech="W1", steps="F1")
    assert "~~" not in find_post(hunter, "W0909")
    await check_live_prompt(server)


async def test_only_the_undone_part_of_a_post_is_struck_out(server, players):
    watcher, hunter = players
    await watcher.submit_order("move", mech="W1", steps="F2")
    await watcher.submit_order("queue", mech="W2", steps="F1")
    await hunter.submit_order("move", mech="H1", steps="F1")
    await watcher.run_command("undo", what="order")
    lines = find_post(hunter, "W0904").text.splitlines()
    assert [line.startswith("~~") for line in lines if "W0904" in line or "W1109" in line] == [
        False,
        True,
    ]


async def test_a_rewind_that_is_taken_back_restores_the_struck_out_text(server, players):
    watcher, hunter = players
    await watcher.submit_order("move", mech="W1", steps="F2")
    moved_id = hunter.get_prompt().message.id

    def get_moved_post():
        return next(post for post in hunter.list_posts() if post.message.id == moved_id)

    (step, *_) = await server.organizer.list_suggestions("repair rewind", "before")
    receipt = await rewind_match(server.organizer, step)
    assert "~~" in get_moved_post()
    await receipt.click_button("Take the rewind back")
    assert not any("~~" in post for post in hunter.list_posts())
    assert "W0908" in get_moved_post()
    await check_live_prompt(server)


async def test_a_report_that_grows_past_a_prompt_takes_over_its_events(server, fixed_scenarios):
    watcher, hunter = await set_up_weapon_phase(server, positions=ADJACENT_POSITIONS)
    for user in (watcher, hunter):
        await hold_fire(user)
    for user in (watcher, hunter):
        await (await user.run_command("orders")).click_button("Confirm")
    assert (await server.spectator.load_view()).state.turn == 2
    assert sum(post.text.count("has sealed physical attacks") for post in hunter.list_posts()) == 1
    await check_live_prompt(server)


async def test_a_deleted_earlier_post_blocks_nothing(server, players):
    watcher, _ = players
    path = f"/channels/{server.thread.id}/messages/{watcher.get_prompt().message.id}"
    server.env.inject_error("PATCH", path, status=404, code=10008)
    await watcher.submit_order("move", mech="W1", steps="F2")
    await advance_until(server, lambda state: state.turn == 2)
    assert "Turn 2" in watcher.get_prompt()
