"""Playing by taps alone, following the advice, and the posts that this produces."""

from collections import Counter
from hashlib import md5
from io import BytesIO
from itertools import pairwise

import pytest
from PIL import Image

from rules.moves.reach import find_destinations
from scenarios.model.state import DecisionKind
from tests.cogs.match_setup import set_up_match
from tests.cogs.matches.test_practice import slow_retries  # noqa: F401
from tests.cogs.tapping import answer_by_tapping, choose_next_tap, perform_next_tap

POSITIONS = {"W1": "W0310 N", "W2": "W0410 N", "H1": "W0304 S", "H2": "W0604 S"}


@pytest.fixture
async def players(server, fixed_scenarios):
    return await set_up_match(server, ["Panther", "Hunchback"], ["Locust", "Atlas"], POSITIONS)


async def open_move_panel(server):
    (user,) = await server.list_awaited_users()
    return user, await user.get_prompt().click_button("Move")


@pytest.mark.slow
@pytest.mark.parametrize("key", ["shiny-beast", "spread-out"])
async def test_a_tournament_scenario_is_played_to_its_end_with_no_typed_character(server, key):
    await server.start_match(key)
    while users := await server.list_awaited_users():
        await answer_by_tapping(users[0])
    assert (await server.spectator.load_view()).state.result.condition is not None
    response_types = [
        request.json["type"]
        for request in server.env.http_requests
        if request.path.endswith("/callback")
    ]
    assert 9 not in response_types, "a form was opened"
    reports = [
        post.text
        for post in server.spectator.list_posts()
        if " fires at " in post and "▶️" not in post
    ]
    turns = Counter(text.split("· Weapon attacks")[0].split()[-1] for text in reports)
    assert set(turns.values()) == {1}


async def test_the_panel_opens_with_six_different_moves_and_a_letter_picks_one(server, players):
    _, panel = await open_move_panel(server)
    lines = [
        line
        for line in panel.text.splitlines()
        if line[:5] in [f"**{letter}**" for letter in "ABCDEF"]
    ]
    assert len(lines) == 6
    assert set("ABCDEF") <= set(panel.buttons)
    assert len({line.split(", facing")[0].split()[-1] for line in lines}) == 6
    await server.restart_bot()
    panel = await (await panel.click_button("B")).click_button("F")
    assert lines[5][6:].split(":")[0].lower() in panel.text.lower()
    assert "It could be hit by:" in panel
    assert "damage, to its " in panel
    assert "✅" in await panel.click_button("Confirm")


async def test_any_hex_in_reach_is_two_taps_away(server, players):
    user, panel = await open_move_panel(server)
    reached = set()
    values = [
        option["value"] for option in panel.selects["Pick a hex: zoom in on an area"]["options"]
    ]
    for value in values:
        select = panel.selects["Pick a hex: zoom in on an area"]
        zoomed = user.get_reply(
            await user.member.select(panel.message, [value], custom_id=select["custom_id"]), False
        )
        reached |= set(zoomed.list_options("Pick a hex")[:-1])
        panel = await zoomed.select_options("Pick a hex", "↩")
    view = await user.load_view()
    mech = view.battlefield[panel.list_options("Which")[0].split()[0]]
    assert reached == {
        view.board.format_hex(hex)
        for hexes in find_destinations(view.battlefield, mech).values()
        for hex in hexes
    }
    panel = await panel.select_options(
        "Pick a hex: zoom", panel.list_options("Pick a hex: zoom")[0]
    )
    label = panel.list_options("Pick a hex")[0]
    assert f"to {label}, facing" in await panel.select_options("Pick a hex", label)


async def test_a_lance_s_routine_turn_takes_no_more_than_eight_taps(server):
    await server.start_match("skirmish")
    tap_counts, plan_counts, message = Counter(), Counter(), None
    # A panel continues into the next turn, so each tap counts for the turn in which it is made.
    while (turn := (await server.spectator.load_view()).state.turn) < 4:
        if not (message and choose_next_tap(message)):
            user = (await server.list_awaited_users())[0]
            message = user.get_prompt()
        tap_counts[turn, user] += turn > 0
        plan_counts[turn, user] += choose_next_tap(message) == ["Plan all for me"]
        message = await perform_next_tap(message)
    # A plan that enemy moves have blocked is made again, which takes three more taps.
    routine = [
        tap_counts[turn_and_user]
        for turn_and_user in +plan_counts
        if plan_counts[turn_and_user] == 1
    ]
    assert len(routine) >= 4
    assert max(routine) <= 8
    assert len(+tap_counts) == 6
    assert tap_counts.total() <= 6 * 8


async def test_a_challenge_can_turn_advice_off(server):
    await server.start_match("duel", advice=False)
    assert "No advice." in server.bob.list_posts(server.channel)[0]
    while (await server.spectator.load_view()).pending_decisions[0].kind is not DecisionKind.MOVE:
        await answer_by_tapping((await server.list_awaited_users())[0])
    await server.restart_bot()
    _, panel = await open_move_panel(server)
    assert "A" not in panel.buttons
    assert "**A**" not in panel
    assert panel.list_options("Pick a hex")


@pytest.mark.parametrize("code", [10008, 50083])
async def test_a_prompt_that_cannot_be_edited_is_posted_anew(server, code):
    await server.start_match()
    path = f"/channels/{server.thread.id}/messages/{server.alice.get_prompt().message.id}"
    server.env.inject_error("PATCH", path, status=400, code=code)
    await server.alice.run_command("ready")
    assert len(server.alice.list_posts()) == 3
    assert "is ready" in server.alice.get_last_post()


@pytest.mark.slow
@pytest.mark.pictures
async def test_a_first_practice_match_teaches_stays_quiet_and_ends_with_a_replay(server):
    alice, reply_texts = server.alice, []
    await alice.run_command("practice", server.channel)
    while not (await alice.load_view()).state.result:
        reply_texts += await answer_by_tapping(alice)
    lessons = {
        line[:12] for text in reply_texts for line in text.splitlines() if line.startswith("💡")
    }
    assert {"💡 Bid the fe", "💡 MP are mov", "💡 A shot nee", "💡 Weapons ma"} <= lessons
    turns, (*posts, summary) = (await alice.load_view()).state.turn, alice.list_posts()
    assert len(posts) <= 2 + 3 * turns
    pictures = [
        md5(await file.read()).digest() for post in posts for file in post.message.attachments
    ]
    assert all(picture != next_picture for picture, next_picture in pairwise(pictures))
    assert summary.text.startswith(("🏆", "<@"))
    assert "dealt" in summary
    assert "expected)" in summary
    replay = Image.open(BytesIO(await summary.message.attachments[0].read()))
    assert replay.format == "GIF"
    assert replay.n_frames > 2 * turns


async def test_a_mech_is_deployed_in_a_hex_that_is_picked_by_taps(server):
    _, user = await server.advance_to_deployment("shiny-beast")
    panel = await perform_next_tap(user.get_prompt())
    panel = await panel.select_options(
        "Pick B1's hex: zoom", panel.list_options("Pick B1's hex: zoom")[0]
    )
    label = next(name for name in panel.list_options("Pick B1's hex") if name not in panel.text)
    await server.restart_bot()
    panel = await panel.select_options("Pick B1's hex", label)
    assert "Pick B1's hex: zoom in on an area" in panel.selects
    await panel.click_button("Confirm")
    view = await user.load_view()
    assert view.board.format_hex(view.battlefield["B1"].hex) == label
