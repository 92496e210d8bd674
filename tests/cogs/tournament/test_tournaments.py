"""Entering a tournament, who may run it, and its unfinished matches."""

import pytest

from tests.cogs.tournaments import (
    announce_round,
    concede_match,
    create_tournament,
    fetch_points,
    fetch_standings,
    find_channel_post,
    find_user_thread,
    get_threads_by_pair,
    preview_round,
)

pytestmark = pytest.mark.slow


async def test_organizers_have_manage_server_or_the_named_role_on_buttons_too(server):
    channel, guild = server.channel, server.channel.guild
    role = guild.create_role("Judges")
    judge = await server.add_member("Judge", role)
    for command, options in (
        ("tournament create", {"name": "Cup"}),
        ("tournament edit", {}),
        ("tournament finish", {}),
        ("tournament organizers", {"role": role}),
        ("round announce", {"scenario": "spread-out"}),
        ("round correct", {}),
        ("round cancel", {}),
        ("round pair", {"player": judge.member}),
        ("round unpair", {"player": judge.member}),
        ("round start", {}),
    ):
        reply = await judge.run_command(command, channel, **options)
        assert reply.is_refused, command
        assert "Manage Server" in reply, command

    await server.organizer.run_command("tournament organizers", channel, role=role)
    assert not (await judge.run_command("tournament create", channel, name="Cup")).is_refused
    assert (await judge.run_command("tournament organizers", channel)).is_refused
    for command in ("tournament join", "tournament withdraw"):
        assert "Only an organizer" in await server.bob.run_command(
            command, channel, player=judge.member
        )
    preview_reply = await judge.run_command("round announce", channel, scenario="spread-out")
    await server.organizer.run_command("tournament organizers", channel)
    assert (await preview_reply.click_button("Post now")).is_refused
    assert len(judge.list_posts(channel)) == 1


async def test_servers_never_see_each_others_tournaments(server):
    await create_tournament(server, server.alice, server.bob)
    await (await preview_round(server, first_day="Jan 5")).click_button("Post on")
    other_channel, stranger = await server.create_other_guild()
    for command in ("standings", "tournament dashboard", "tournament join", "round start"):
        assert "No tournament is on" in await stranger.run_command(command, other_channel)
    assert await stranger.member.autocomplete(other_channel, "round correct", "round", "") == []
    assert await server.alice.list_suggestions("round correct", "round") == []
    assert len(await server.organizer.list_suggestions("round correct", "round")) == 1
    assert "no such round" in await stranger.run_command(
        "round correct", other_channel, round="#1", note="x"
    )
    await stranger.run_command("tournament create", other_channel, name="Other")
    await stranger.run_command("tournament join", other_channel)
    assert [*await fetch_standings(server, stranger, other_channel)] == ["Stranger"]
    assert [*await fetch_standings(server)] == ["Alice", "Bob"]


async def test_entry_and_withdrawal(server):
    alice, bob, channel = server.alice, server.bob, server.channel
    await create_tournament(server, alice, late_entry=False, rounds=3)
    assert "still on" in await server.organizer.run_command(
        "tournament create", channel, name="Second"
    )
    assert "already" in await alice.run_command("tournament join", channel)
    await announce_round(server)
    assert "two players" in find_channel_post(server, "pairings of Round 1")
    await bob.run_command("tournament join", channel)
    assert len(get_threads_by_pair(server, "Round 1")) == 1
    assert "Sign-up has closed" in await server.spectator.run_command("tournament join", channel)
    await server.organizer.run_command("tournament join", channel, player=server.spectator.member)

    question = await server.organizer.run_command("tournament withdraw", channel, player=bob.member)
    assert "loses match 1" in question
    await question.click_button("Yes")
    assert "A withdrawal" in " ".join(post.text for post in alice.list_posts())
    assert "/round announce" in find_channel_post(server, "after round 1")
    assert server.list_sent_payloads(channel)[-1]["allowed_mentions"]["users"] == [
        server.organizer.id
    ]
    await server.organizer.run_command("tournament edit", channel, rounds=2)
    assert "2 rounds" in find_channel_post(server, f"<@{server.organizer.id}> has changed")
    await bob.run_command("judge", reason="I never asked to leave")
    assert "about the result of match 1" in await alice.run_command("tournament dashboard", channel)
    assert "only one can enter you" in await bob.run_command("tournament join", channel)
    rows_by_name = await fetch_standings(server)
    assert (rows_by_name["Alice"]["points"], rows_by_name["Bob"]["status"]) == ("1", "withdrawn")
    await announce_round(server)
    assert set(*get_threads_by_pair(server, "Round 2")) == {"Alice", "Spectator"}


async def test_a_round_robin_ends_when_all_have_met_and_names_stay_text(server):
    users = [await server.add_member(name) for name in ("=1+1", "@everyone", "a;+cmd")]
    await create_tournament(server, *users, pairings="round robin")
    for number in (1, 2, 3):
        reply = await preview_round(server)
        assert f"round {number} of 3" in reply
        await reply.click_button("Post now")
        ((pair, thread),) = get_threads_by_pair(server, f"Round {number}").items()
        await concede_match([user for user in users if user.name in pair][-1], thread)
    final = server.bob.get_last_post(server.channel)
    assert f"<@{users[0].id}> is the champion of **Cup**" in final
    assert "@everyone" not in final
    assert await fetch_points(server) == {"'=1+1": 3, "'@everyone": 2, "a;'+cmd": 1}
    assert find_channel_post(server, "This tournament is over").buttons == ["Standings"]


async def test_one_of_two_tournaments_moves_on_when_its_channel_is_deleted(server):
    guild, organizer = server.channel.guild, server.organizer
    await organizer.run_command("tournament create", server.channel, name="League")
    server.channel, new_channel = (
        guild.create_text_channel("arena"),
        guild.create_text_channel("new"),
    )
    await server.env.settle()
    await create_tournament(server, server.alice)
    await announce_round(server)
    await server.bot.http.delete_channel(server.channel.id)
    await server.env.settle()
    server.channel = new_channel
    assert "move_here" in await organizer.run_command("tournament dashboard", new_channel)
    assert "Cup or League" in await organizer.run_command(
        "tournament edit", new_channel, move_here=True
    )
    await organizer.run_command("tournament edit", new_channel, move_here=True, name="Cup")
    assert "Cooling faults" in find_channel_post(server, "📣 Round 1")
    assert "two players" in organizer.get_last_post(new_channel)
    await organizer.run_command("round correct", new_channel, note="We have moved")
    assert "We have moved" in find_channel_post(server, "Cooling faults")


async def test_a_replaced_player_is_in_no_later_pair_and_a_grown_entry_list_is_warned_of(server):
    alice, bob, organizer, channel = server.alice, server.bob, server.organizer, server.channel
    await create_tournament(server, alice, bob, rounds=1)
    await announce_round(server)
    await (await organizer.run_command("round cancel", channel)).click_button("Yes")
    await server.spectator.run_command("tournament join", channel)
    reply = await preview_round(server)
    assert "3 players need 2 rounds" in reply
    await (await server.spectator.run_command("tournament withdraw", channel)).click_button("Yes")
    await reply.click_button("Post now")
    await announce_round(server, pairings="by hand")
    await organizer.run_command("round pair", channel, player=alice.member, opponent=bob.member)
    await organizer.run_command(
        "repair replace", player="Bob", substitute=server.spectator.member, reason="Ill"
    )
    assert "yet to be paired" in await organizer.run_command("round start", channel)


async def test_at_the_rounds_end_stalling_loses_and_no_shows_both_lose(server):
    alice, bob, organizer = server.alice, server.bob, server.organizer
    cy, di, ed = [await server.add_member(name) for name in ("Cy", "Di", "Ed")]
    await create_tournament(server, alice, bob, cy, di, ed, organizer, rounds=1)
    await announce_round(server, pairings="by hand", last_day="Jan 2")
    for one, opponent in ((alice, bob), (cy, di), (ed, organizer)):
        paired = await organizer.run_command(
            "round pair", server.channel, player=one.member, opponent=opponent.member
        )
    await paired.click_button("Start the round")
    assert "Set by an organizer: all of them" in find_channel_post(server, "Pairings for")
    stalled_thread, organizer_thread = (
        find_user_thread(server, alice, "Round 1"),
        find_user_thread(server, ed, "Round 1"),
    )
    # A floor is a secret, so it cannot count as showing up.
    await cy.run_command("floor", find_user_thread(server, cy, "Round 1"), tons="200")
    await alice.run_command("ready", stalled_thread)
    await organizer.run_command("ready", organizer_thread)
    await server.advance_hours(30)  # over half the round, whoever then opens the bidding
    early = await bob.run_command("tournament dashboard", server.channel)
    assert "Getting ready. Waiting for Bob to press Ready, for 1 d" in early
    assert "0 of 3 matches finished" in early
    assert "Proposed" not in early
    await bob.run_command("ready", stalled_thread)
    await server.advance_hours(18)

    review = find_channel_post(server, "Time has run out on 3 matches")
    assert server.list_sent_payloads(server.channel)[-1]["allowed_mentions"]["users"] == [
        organizer.id
    ]
    assert "**Alice wins**, as the loser kept it waiting longer" in review
    assert "**a double loss**" in review
    assert "**Organizer wins**, as the loser gave no" in review
    assert not (
        await find_channel_post(server, "Time has run out", bob).click_button("Extend or decide")
    ).buttons
    one = await (await review.click_button("Extend or decide")).select_options(
        "Extend or decide", "Match 1"
    )
    dashboard = await one.click_button("Extend 1 day")
    assert "extended this match" in alice.get_last_post(stalled_thread)
    receipt = await (await dashboard.click_button("Decide all")).click_button("Yes")
    assert "Decided 1 match. You play in match 3" in receipt
    await ed.get_last_post(organizer_thread).click_button("Agree")

    await server.advance_hours(2 * 24)
    again = await find_channel_post(server, "Time has run out on 1 match").click_button(
        "Extend or decide"
    )
    await (await again.select_options("Extend or decide", "Match 1")).click_button("Decide: a draw")
    assert await fetch_points(server) == {
        "Organizer": 1,
        "Alice": 0.5,
        "Bob": 0.5,
        "Cy": 0,
        "Di": 0,
        "Ed": 0,
    }
    assert f"<@{organizer.id}> is the champion" in bob.get_last_post(server.channel)
