"""A title is awarded only deliberately, and is retracted if play resumes or the winner changes."""

import pytest

from tests.cogs import tournaments
from tests.cogs.repairs.test_repairs import (
    find_last_post,
    load_match_info,
    rewind_match,
    run_repair,
)
from tests.cogs.tournaments import concede_match, find_channel_post

RETRACTED = "This title has been retracted."


async def start_final(server, first=None, **options):
    """Start a tournament with one match: `first`, by default Alice, against Bob."""
    await tournaments.create_tournament(server, first or server.alice, server.bob, **options)
    await tournaments.announce_round(server)


async def finish_final(server):
    await start_final(server)
    await concede_match(server.bob, server.thread)


async def reopen_match(server):
    (newest, *_) = await server.organizer.list_suggestions("repair rewind", "before")
    return await rewind_match(server.organizer, newest)


def list_titles(server):
    """Return the text of each post that names a champion and is not struck out."""
    posts = server.spectator.list_posts(server.channel)
    return [post.text for post in posts if post.text.startswith("🏆")]


def assert_retracted(server, user):
    assert RETRACTED in find_channel_post(server, f"~~🏆 <@{user.id}> is the champion")
    sent = next(
        payload
        for payload in server.list_sent_payloads(server.channel)
        if "is retracted" in payload["content"]
    )
    assert list(map(int, sent["allowed_mentions"]["users"])) == [user.id]


async def test_voiding_the_last_match_asks_first_and_can_pair_it_again(server):
    await start_final(server)
    question = await run_repair(server.organizer, "void")
    assert "**Cup** is over and its title goes to" in question
    assert not (await load_match_info(server)).is_over
    await server.restart_bot()
    assert "✅" in await question.click_button("Void it, and pair them again")
    assert (await load_match_info(server)).ruling == "void"
    assert len(server.channel.threads) == 2
    assert not any("title" in message for message in server.spectator.list_posts(server.channel))
    await concede_match(server.bob, server.thread)
    (title,) = list_titles(server)
    assert f"<@{server.alice.id}> is the champion" in title


async def test_a_title_given_after_a_void_is_retracted_by_a_new_pairing(server):
    await start_final(server)
    await (await run_repair(server.organizer, "decide", result="void")).click_button(
        "Void it, and give"
    )
    assert len(list_titles(server)) == 1
    pair = {"player": server.alice.member, "opponent": server.bob.member}
    await server.organizer.run_command("round pair", server.channel, **pair)
    assert not list_titles(server)
    assert "is retracted" in find_channel_post(server, "**Cup** is on again")


async def test_an_organizer_pairs_their_own_last_match_again_with_consent(server):
    await start_final(server, server.organizer)
    question = await run_repair(server.organizer, "void")
    assert "asked in its thread" in await question.click_button("Void it, and pair")
    await find_last_post(server.bob, "void the match, and pair its players again").click_button(
        "Agree"
    )
    assert len(server.channel.threads) == 2
    assert not list_titles(server)


async def test_a_finished_final_is_voided_and_paired_again_with_no_title_in_between(server):
    await finish_final(server)
    await (await run_repair(server.organizer, "void")).click_button("Void it, and pair")
    assert_retracted(server, server.alice)
    assert len(server.channel.threads) == 2
    assert not list_titles(server)
    assert not any(
        "share the title" in message for message in server.spectator.list_posts(server.channel)
    )


async def test_a_void_that_decides_no_title_is_not_asked_about(server):
    await start_final(server, rounds=2)
    assert "✅" in await run_repair(server.organizer, "void")


async def test_reopening_the_last_match_resumes_the_tournament(server):
    await finish_final(server)
    assert find_channel_post(server, "This tournament is over").buttons == ["Standings"]
    await reopen_match(server)
    assert "**Cup** is on again" in find_channel_post(server, "is retracted")
    assert_retracted(server, server.alice)
    assert "Sign up" in find_channel_post(server, "Sign up to play").buttons
    run = server.organizer.run_command
    assert "Cup is still on" in await run("tournament create", server.channel, name="Next")
    assert "1 match without a result" in await run("tournament finish", server.channel)
    await (await server.alice.run_command("tournament withdraw", server.channel)).click_button(
        "Yes"
    )
    (title,) = list_titles(server)
    assert f"<@{server.bob.id}> is the champion" in title


@pytest.mark.slow
@pytest.mark.parametrize("round_count", [1, 3])
async def test_taking_the_rewind_back_ends_the_tournament_again(server, round_count):
    await start_final(server, rounds=round_count)
    await concede_match(server.bob, server.thread)
    if round_count > 1:
        await (
            await server.organizer.run_command("tournament finish", server.channel)
        ).click_button("Yes")
    await (await reopen_match(server)).click_button("Take the rewind back")
    assert_retracted(server, server.alice)
    (title,) = list_titles(server)
    assert f"<@{server.alice.id}> is the champion" in title
    assert "✅" in await server.organizer.run_command(
        "tournament create", server.channel, name="Next"
    )


async def test_a_match_is_not_reopened_while_a_newer_tournament_has_its_channel(server):
    await finish_final(server)
    (step, *_) = await server.organizer.list_suggestions("repair rewind", "before")
    question = await run_repair(server.organizer, "rewind", before=step)
    await tournaments.create_tournament(server, name="Next")
    for reply in (
        await question.click_button("Yes"),
        await run_repair(server.organizer, "rewind", before=step),
    ):
        assert reply.is_refused
        assert "would resume Cup, but Next is still on" in reply
    await (await server.organizer.run_command("tournament finish", server.channel)).click_button(
        "Yes"
    )
    await reopen_match(server)
    assert "**Cup** in round 1" in await server.bob.run_command("standings", server.channel)


async def test_a_correction_that_changes_the_champion_retracts_the_title(server):
    await finish_final(server)
    await run_repair(server.organizer, "correct", result="Bob")
    assert_retracted(server, server.alice)
    (title,) = list_titles(server)
    assert f"<@{server.bob.id}> is the champion" in title


async def test_more_rounds_retract_the_title(server):
    await finish_final(server)
    await server.organizer.run_command("tournament edit", server.channel, rounds=2)
    assert_retracted(server, server.alice)
    assert not list_titles(server)
    assert "2 rounds" in find_channel_post(server, "Sign up to play")
