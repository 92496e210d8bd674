"""Announcing, scheduling and correcting rounds."""

import pytest

from tests.cogs.tournaments import (
    announce_round,
    concede_match,
    create_tournament,
    fetch_points,
    find_channel_post,
    get_threads_by_pair,
    preview_round,
    start_round,
)

pytestmark = pytest.mark.slow


async def test_an_announcement_is_previewed_then_has_the_dates_the_briefing_and_the_map(server):
    days = "September 3 - September 16"
    reply = await preview_round(server, label="Round 4", first_day=days, note="Good hunting")
    assert reply.is_private
    assert server.spectator.list_posts(server.channel) == []
    assert reply.buttons == ["Post on September 3", "Post now", "Discard"]
    previewed = reply.text
    await reply.click_button("Post now")
    (posted,) = server.spectator.list_posts(server.channel)
    assert previewed.startswith(posted.message.content)
    assert "pairs nobody" in previewed
    assert f"Round 4, {days}" in posted
    assert "Good hunting" in posted
    assert "Cooling faults" in posted
    assert "*Our ruling:* Four 'Mechs stand in a diamond" in posted
    assert "*Our default:* The list is" in posted
    (picture,) = posted.message.attachments
    assert picture.filename == "map.jpg"
    assert picture.description


async def test_the_next_round_starts_the_day_after_and_may_repeat_the_label(server):
    await announce_round(server, label="Round 4", first_day="Jan 1", scenario="shiny-beast")
    await announce_round(server, label="Round 4", first_day="15 Jan")
    first, second = server.spectator.list_posts(server.channel)
    assert "Round 4, January 1 - January 14" in first
    assert "Round 4, January 15 - January 28" in second
    for hours, scenario in ((0, "Shiny Beast"), (14 * 24 - 1, "Shiny Beast"), (1, "Spread out")):
        await server.advance_hours(hours)
        await server.alice.run_command("challenge", server.channel)
        assert scenario in server.alice.get_last_post(server.channel)
    reply = await server.organizer.run_command(
        "round correct", server.channel, round="round 4", note="x"
    )
    assert reply.is_refused
    assert "Several rounds have that label" in reply


async def test_days_that_cannot_be_read_announce_nothing_and_numbers_are_asked_about(server):
    for days, reason in (
        ({"first_day": "soon"}, "not a day that I can read"),
        ({"first_day": "February 30"}, "no such day"),
        ({"first_day": "2026-09-03", "last_day": "2026-09-02"}, "before the first"),
        ({"first_day": "2025-09-03"}, "has passed"),
    ):
        reply = await preview_round(server, **days)
        assert reply.is_refused
        assert reason in reply
    question = await preview_round(server, first_day="3/9")
    assert question.buttons == ["September 3 - September 16", "March 9 - March 22"]
    preview_reply = await question.click_button("March")
    assert "March 9 - March 22" in preview_reply
    await preview_reply.click_button("Discard")
    await server.advance_hours(24 * 70)
    assert server.spectator.list_posts(server.channel) == []


async def test_an_organizers_input_stays_text(server):
    await announce_round(
        server, label="**Final**", note="@everyone see [x](https://a.example) <@1>"
    )
    text = server.spectator.get_last_post(server.channel).message.content
    assert r"\*\*Final\*\*" in text
    assert r"\[x\]" in text
    assert "@everyone" not in text
    assert "https://" not in text
    assert "<@1>" not in text


async def test_a_scheduled_round_goes_out_at_midnight_in_the_tournaments_zone(server):
    await create_tournament(server, server.alice, server.bob, time_zone="Tokyo")
    await (await preview_round(server, first_day="3 Jan")).click_button("Post on January 3")
    await server.organizer.run_command("round correct", server.channel, scenario="shiny-beast")
    await server.restart_bot()
    await server.advance_hours(24 + 14.9)
    assert len(server.spectator.list_posts(server.channel)) == 1
    assert not server.channel.threads
    await server.advance_hours(0.2)
    assert "Shiny Beast" in find_channel_post(server, "Round 1, January 3 - January 16")
    assert set(*get_threads_by_pair(server, "Round 1")) == {"Alice", "Bob"}
    assert "press Ready" in server.alice.get_last_post()
    assert len(server.list_pinged_users()) == 2


async def test_a_correction_edits_the_announcement_and_a_wrong_round_can_be_called_off(server):
    await create_tournament(server, server.alice, server.bob, rounds=2)
    await announce_round(server, note="Good huntnig")
    assert "Set by an organizer" not in find_channel_post(server, "Pairings for")

    async def correct_round(**options):
        return await server.organizer.run_command("round correct", server.channel, **options)

    await correct_round(note="Good hunting", last_day="Jan 20")
    original = find_channel_post(server, "Cooling faults")
    assert "January 1 - January 20" in original
    assert "Good hunting" in original
    assert original.message.attachments
    assert "A correction" in server.bob.get_last_post(server.channel)
    assert "January 20" in await server.alice.run_command("status")
    assert "changes nothing" in await correct_round(note="Good hunting")
    assert "Write the month as a word" in await correct_round(last_day="2/3")
    assert "/round cancel" in await correct_round(scenario="shiny-beast")

    await (await server.organizer.run_command("round cancel", server.channel)).click_button("Yes")
    assert "**Void**" in server.alice.get_last_post()
    assert "~~Round 1" in find_channel_post(server, "was called off")
    await announce_round(server, scenario="shiny-beast")
    assert "Shiny Beast" in find_channel_post(server, "Round 1, January 1 - January 14")
    await concede_match(server.bob, server.thread)
    assert await fetch_points(server) == {"Alice": 1, "Bob": 0}
    too_late = await server.organizer.run_command("round cancel", server.channel)
    assert too_late.is_refused
    assert "too late" in too_late
    await server.organizer.run_command("repair void", reason="The wrong scenario")
    assert "has changed" in find_channel_post(server, "The result of match 2")
    await (await server.organizer.run_command("round cancel", server.channel)).click_button("Yes")
    assert f"<@{server.organizer.id}> has called off" in server.bob.get_last_post(server.channel)


async def test_clocks_and_extensions_follow_a_rounds_corrected_days(server):
    await create_tournament(server, server.alice, server.bob)
    await announce_round(server, first_day="Jan 20")
    await start_round(server)

    async def correct_round(**days):
        await server.organizer.run_command("round correct", server.channel, **days)
        return await server.bob.run_command("tournament dashboard", server.channel)

    await correct_round(first_day="Jan 2", last_day="Jan 2")
    assert "the clocks start" in server.bob.get_last_post()
    assert len(server.list_pinged_users()) == 2
    await server.advance_hours(26)
    assert "Alice 2 h" in await correct_round(first_day="Jan 1")
    await server.advance_hours(23)
    await (
        await find_channel_post(server, "Time has run out").click_button("Extend or")
    ).click_button("Extend all 1 day")
    await correct_round(first_day="Jan 4 - Jan 10")
    await server.advance_hours(24)
    reply = await correct_round(note="Sorry")
    assert "Time taken: Alice 1 d 2 h" in reply
    assert "Ends <t:1768089600:R>" in reply  # January 11


async def test_pairings_wait_for_results_or_for_provisional_ones(server):
    users = [server.alice, server.bob, await server.add_member("Cy"), await server.add_member("Di")]
    by_name = {user.name: user for user in users}
    await create_tournament(server, *users, rounds=3)
    await announce_round(server, hours=48, last_day="Jan 2")
    await (await preview_round(server, scenario="shiny-beast")).click_button("Post on January 3")
    (first_pair, first_thread), (second_pair, second_thread) = get_threads_by_pair(
        server, "Round 1"
    ).items()
    await concede_match(by_name[first_pair[1]], first_thread)
    await server.advance_hours(2 * 24)
    assert "48 hours" in find_channel_post(server, "Round 2, January 3 - January 16")
    assert "the results of 1 unfinished match" in find_channel_post(server, "pairings of Round 2")
    assert not get_threads_by_pair(server, "Round 2")
    await concede_match(by_name[second_pair[0]], second_thread)
    second = get_threads_by_pair(server, "Round 2")
    assert {*map(frozenset, second)} == {
        frozenset((first_pair[0], second_pair[1])),
        frozenset((first_pair[1], second_pair[0])),
    }

    await announce_round(server)
    assert (
        await find_channel_post(server, "pairings of Round 3", server.alice).click_button("Pair on")
    ).is_refused
    question = await find_channel_post(server, "pairings of Round 3").click_button(
        "Pair on provisional"
    )
    assert "2 unfinished matches" in question
    assert "double loss" in question
    await question.click_button("Pair everyone")
    pairs = [
        frozenset(pair) for n in (1, 2, 3) for pair in get_threads_by_pair(server, f"Round {n}")
    ]
    assert len(set(pairs)) == 6
    assert sum((await fetch_points(server)).values()) == 2
    assert "without the results of 2 earlier matches" in find_channel_post(
        server, "Pairings for Round 3"
    )


async def test_pairs_are_set_by_hand_and_a_late_entry_can_take_on_the_bye(server):
    alice, bob, cy, di = (
        server.alice,
        server.bob,
        await server.add_member("Cy"),
        await server.add_member("Di"),
    )
    await create_tournament(server, alice, bob, cy, pairings="by hand")

    async def pair_players(player, opponent=None):
        options = {"player": player.member} | ({"opponent": opponent.member} if opponent else {})
        return await server.organizer.run_command("round pair", server.channel, **options)

    assert "Announce the round first" in await pair_players(alice, bob)
    await announce_round(server)
    assert "/round pair" in find_channel_post(server, "pairings of Round 1")
    assert not server.channel.threads
    assert server.list_sent_payloads(server.channel)[-1]["allowed_mentions"]["users"] == [
        server.organizer.id
    ]
    assert "not playing" in await pair_players(alice, di)
    assert "two different" in await pair_players(alice, alice)
    await pair_players(alice, bob)
    assert "Not paired: Bob" in await pair_players(cy, alice)
    await (await pair_players(bob)).click_button("Start the round")
    assert [*get_threads_by_pair(server, "Round 1")] == [("Cy", "Alice")]
    assert await fetch_points(server) == {"Bob": 1, "Alice": 0, "Cy": 0}

    assert "the next round" in await di.run_command("tournament join", server.channel)
    assert "has a match" in await pair_players(di, cy)
    await (await preview_round(server, pairings="automatic")).click_button("Post on")
    await pair_players(di, bob)
    assert [*get_threads_by_pair(server, "Round 1")] == [("Cy", "Alice"), ("Di", "Bob")]
    assert "without a result" in await server.organizer.run_command(
        "tournament finish", server.channel
    )
    for loser, thread in zip(
        (cy, bob), get_threads_by_pair(server, "Round 1").values(), strict=True
    ):
        await concede_match(loser, thread)
    await (await server.organizer.run_command("tournament finish", server.channel)).click_button(
        "Yes"
    )
    assert f"<@{server.organizer.id}> has ended" in bob.list_posts(server.channel)[-2]
    assert f"<@{alice.id}> and <@{di.id}> share the title" in bob.get_last_post(server.channel)


async def test_a_thread_that_discord_refuses_is_opened_later_and_only_once(server, slow_retries):
    await create_tournament(server, server.alice, server.bob)
    path = f"/channels/{server.channel.id}/messages/*/threads"
    server.env.inject_error("POST", path, status=503, code=0)
    await announce_round(server)
    assert not server.channel.threads
    dashboard = await server.bob.run_command("tournament dashboard", server.channel)
    assert "still to be opened: 1" in dashboard
    await server.restart_bot()
    await server.advance_hours(1)
    assert len(server.channel.threads) == 1
    assert "press Ready" in server.bob.get_last_post()
    assert sum("⚔️" in post for post in server.bob.list_posts(server.channel)) == 1
