"""A change matches what the organizer confirmed, and overlapping rounds cause a warning."""

import pytest

from render.notes import escape_except_links
from tests.cogs.tournaments import (
    announce_round,
    concede_match,
    create_tournament,
    find_channel_post,
    get_threads_by_pair,
    preview_round,
    start_round,
)

pytestmark = pytest.mark.slow


async def correct_round(server, **options):
    return await server.organizer.run_command("round correct", server.channel, **options)


async def set_up_active_and_scheduled_rounds(server):
    await create_tournament(server, server.alice, server.bob, rounds=3)
    await announce_round(server, label="Round 5", first_day="Jan 1 - Jan 2")
    await (await preview_round(server, label="Round 6", last_day="Jan 4")).click_button(
        "Post on January 3"
    )


async def test_among_several_rounds_a_correction_names_the_one_that_is_on_and_asks(server):
    await set_up_active_and_scheduled_rounds(server)
    question, stale_question = (
        await correct_round(server, note="Good luck"),
        await correct_round(server, note="Bad luck"),
    )
    assert "Correct **Round 5, January 1 - January 2**?" in question
    assert "Good luck" in question
    assert "Good luck" not in find_channel_post(server, "Cooling faults")
    assert "Corrected: Round 5" in await question.click_button("Yes")
    assert "out of date" in await stale_question.click_button("Yes")
    assert "Good luck" in find_channel_post(server, "Cooling faults")
    assert "Round 5" in await server.organizer.run_command("round cancel", server.channel)
    offered, _ = await server.organizer.list_suggestions("round correct", "round")
    assert "Corrected: Round 6" in await correct_round(server, round=offered, note="Later")


async def test_a_preview_is_refused_once_the_rounds_have_changed(server):
    await create_tournament(server, server.alice, server.bob, rounds=3)
    first, second = await preview_round(server), await preview_round(server)
    await second.click_button("Post now")
    rejection = await first.click_button("Post now")
    assert rejection.is_refused
    assert "out of date" in rejection
    assert sum("📣 Round 1" in reply for reply in server.bob.list_posts(server.channel)) == 1
    follows_on = await preview_round(server)
    await correct_round(server, last_day="Jan 20")
    assert "out of date" in await follows_on.click_button("Post on")


async def test_a_preview_from_before_the_tournament_is_refused(server):
    reply = await preview_round(server)
    await create_tournament(server, server.alice, server.bob)
    assert "out of date" in await reply.click_button("Post now")


async def test_a_question_that_has_gone_stale_does_no_more_than_it_said(server):
    await create_tournament(server, server.alice, server.bob, rounds=2)
    leaving = await server.bob.run_command("tournament withdraw", server.channel)
    ending = await server.organizer.run_command("tournament finish", server.channel)
    await announce_round(server)
    assert "That loses match 1" in await leaving.click_button("Yes")
    await concede_match(server.bob, server.thread)
    assert "changed since I asked" in await ending.click_button("Yes")


async def test_no_round_opens_after_its_last_day(server):
    await set_up_active_and_scheduled_rounds(server)
    warned = await correct_round(server, round="Round 5", last_day="Jan 9")
    assert "⚠️ **Round 6, January 3 - January 4** waits" in warned
    await server.advance_hours(4 * 24 + 1)
    assert f"<@{server.organizer.id}>" in find_channel_post(server, "its last day has passed")
    await concede_match(server.bob, server.thread)
    assert not get_threads_by_pair(server, "Round 6")
    assert "last day has passed" in await start_round(server)
    await correct_round(server, round="Round 6", first_day="Jan 5 - Jan 18")
    assert get_threads_by_pair(server, "Round 6")
    assert not any("Time has run out" in reply for reply in server.bob.list_posts(server.channel))


async def test_extending_matches_warns_too_and_nothing_waits_for_no_results(server):
    await set_up_active_and_scheduled_rounds(server)
    await server.advance_hours(49)
    dashboard = await find_channel_post(server, "Time has run out").click_button("Extend or decide")
    assert "the results of 1 unfinished match" in dashboard
    receipt = await (await dashboard.click_button("Decide all")).click_button("Yes")
    assert "0 unfinished" not in receipt
    assert get_threads_by_pair(server, "Round 6")
    await (await preview_round(server, last_day="Jan 6")).click_button("Post on")
    await server.advance_hours(48)
    dashboard = await find_channel_post(server, "Time has run out").click_button("Extend or decide")
    assert "**Round 7, January 5 - January 6** waits" in await dashboard.click_button(
        "Extend all 3"
    )


async def test_a_round_whose_days_passed_during_an_outage_is_not_announced(server):
    await (await preview_round(server, first_day="Jan 2 - Jan 3")).click_button("Post on")
    await server.restart_bot(downtime_seconds=4 * 24 * 3600)
    (notice,) = server.bob.list_posts(server.channel)
    assert "Round 1 is called off" in notice


async def test_a_label_counts_on_and_its_days_are_the_rounds(server):
    await announce_round(server, label="Round 4, September 3 - September 16")
    assert "## 📣 Round 4, September 3 - September 16\n" in server.bob.get_last_post(server.channel)
    assert "📣 Round 5, January 1" in await preview_round(server)
    agreeing = await preview_round(server, label="Final (3-16 Oct)", first_day="Oct 3")
    assert "📣 Final, October 3 - October 16\n" in agreeing
    assert "other days" in await preview_round(server, label="Final (3-16 Oct)", first_day="Oct 4")
    assert "Corrected: Round 9, May 1 - May 5," in await correct_round(
        server, label="Round 9, May 1-5"
    )


async def test_a_link_in_a_note_works(server):
    link = "https://a.example/house_rules?v=1#top"
    await announce_round(server, note=f"See {link}.")
    assert f"> See <{link}>." in server.bob.get_last_post(server.channel)
    await correct_round(server, note=f"Now {link}2")
    assert f"<{link}2>" in server.bob.get_last_post(server.channel)


@pytest.mark.parametrize(
    ("typed_text", "expected"),
    [
        ("(https://a.example/@me)", "(<https://a.example/@me>)"),
        ("https://a.example/Atlas_(Mech), then", "<https://a.example/Atlas_(Mech)>, then"),
        ("<https://a.example> www.a.example/b", "<https://a.example> www.a.example/b"),
        ("Rules:https://a.example", "Rules:<https://a.example>"),
        ("[safe](https://a.example)", "\\[safe\\](https:\u200b//a.\u200bexample)"),
    ],
)
def test_only_a_link_with_a_visible_url_stays_clickable(typed_text, expected):
    assert escape_except_links(typed_text) == expected
