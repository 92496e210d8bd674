"""A first round waits for its players, and the tournament's length follows their number."""

from sqlalchemy import update

from db.models import Tournament
from tests.cogs.tournaments import (
    announce_round,
    concede_match,
    create_tournament,
    fetch_standings,
    find_channel_post,
    get_threads_by_pair,
    preview_round,
    start_round,
)


async def sign_up_users(server, *names):
    users = {name: await server.add_member(name) for name in names}
    for user in users.values():
        assert "You are in" in await user.run_command("tournament join", server.channel)
    return users


async def play_round(server, users, label):
    """Finish the round `label`: in each pair, the alphabetically later player concedes."""
    for pair, thread in get_threads_by_pair(server, label).items():
        await concede_match(users[max(pair)], thread)


async def test_a_full_tournament_from_an_announcement_made_before_sign_up(server):
    await create_tournament(server, late_entry=False)
    reply = await preview_round(server, first_day="Jan 3")
    assert "This is round 1. It is paired on its first day" in reply
    await reply.click_button("Post now")
    assert find_channel_post(server, "wait for its first day").buttons == ["Sign up", "Pair now…"]
    users = await sign_up_users(server, "Ada", "Bo", "Cy", "Di", "Ed")
    await server.restart_bot()
    await server.advance_hours(47.9)
    assert not server.channel.threads
    await server.advance_hours(0.2)

    for number in (1, 2, 3):
        label = f"Round {number}"
        assert len(get_threads_by_pair(server, label)) == 2
        assert "🏆" not in server.bob.get_last_post(server.channel)
        for name in (name for pair in get_threads_by_pair(server, label) for name in pair):
            assert f"{name} (<@{users[name].id}>)" in find_channel_post(
                server, f"<@{users[name].id}>)"
            )
        await play_round(server, users, label)
        if number < 3:
            assert f"after round {number} of 3" in server.bob.get_last_post(server.channel)
            await announce_round(server)
    assert f"<@{users['Ada'].id}> is the champion" in server.bob.get_last_post(server.channel)
    assert len(await fetch_standings(server)) == 5


async def test_a_round_that_starts_today_gives_everyone_a_day_to_sign_up(server):
    await create_tournament(server, rounds=3)
    await announce_round(server)
    await server.advance_hours(5)
    await sign_up_users(server, "Ada", "Bo")
    assert f"<@{server.organizer.id}>" in find_channel_post(server, "wait for any more players")
    await server.advance_hours(23)
    await sign_up_users(server, "Cy", "Di")
    await server.restart_bot()
    assert not server.channel.threads
    await server.advance_hours(1.1)
    assert len(get_threads_by_pair(server, "Round 1")) == 2


async def test_the_organizer_can_pair_early_and_calling_that_off_frees_the_rounds(server):
    await create_tournament(server, server.alice, server.bob)
    await announce_round(server, first_day="Jan 3")
    assert (
        await find_channel_post(server, "its first day", server.bob).click_button("Pair now")
    ).is_refused
    await start_round(server)
    assert "round 1 of 1" in await server.bob.run_command("standings", server.channel)
    await (await server.organizer.run_command("round cancel", server.channel)).click_button("Yes")
    await sign_up_users(server, "Cy", "Di", "Ed")
    assert "round 1 of 3" in await preview_round(server)


async def test_a_champion_of_a_round_that_is_called_off_is_none(server):
    await create_tournament(server, server.alice, server.bob)
    await announce_round(server)
    await concede_match(server.bob, server.thread)
    await (await server.organizer.run_command("repair void", reason="Too early")).click_button(
        "Void it, and give"
    )
    await (await server.organizer.run_command("round cancel", server.channel)).click_button("Yes")
    await sign_up_users(server, "Cy")
    assert "round 1 of 2" in await preview_round(server)


async def test_entries_during_round_one_add_the_rounds_that_they_need(server):
    await create_tournament(server, server.alice, server.bob)
    await announce_round(server)
    await sign_up_users(server, "Cy", "Di", "Ed")
    assert find_channel_post(server, "With 5 players, **Cup** now has 3 rounds")
    await concede_match(server.bob, server.thread)
    assert "after round 1 of 3" in server.bob.get_last_post(server.channel)
    await server.organizer.run_command("tournament edit", server.channel, rounds=2)
    await sign_up_users(server, "Flo")
    assert "round 1 of 2" in await server.bob.run_command("standings", server.channel)


async def test_a_bye_costs_nothing_in_the_tie_break_but_older_tournaments_keep_their_rule(server):
    await create_tournament(server, pairings="by hand")
    users = await sign_up_users(server, "Ada", "Bo", "Cy", "Di", "Ed")
    for number, pairs in enumerate((["Ada", "Bo Cy", "Di Ed"], ["Ada Di", "Bo Ed", "Cy"]), 1):
        await announce_round(server)
        for pair in pairs:
            members = (users[name].member for name in pair.split())
            options = dict(zip(("player", "opponent"), members, strict=False))
            reply = await server.organizer.run_command("round pair", server.channel, **options)
        await reply.click_button("Start the round")
        await play_round(server, users, f"Round {number}")
    # Both have 2 points, and their opponents have 1 in total. Ada had one opponent, and Bo two.
    rows_by_name = await fetch_standings(server)
    assert [rows_by_name[name]["place"] for name in ("Ada", "Bo")] == ["1", "2"]
    assert "1 bye · 1.00" in await server.bob.run_command("standings", server.channel)

    async with server.bot.db.write() as session:
        await session.execute(update(Tournament).values(averages_opponents=False))
    rows_by_name = await fetch_standings(server)
    assert [rows_by_name[name]["place"] for name in ("Ada", "Bo")] == ["1", "1"]
    assert "opponents_average" not in rows_by_name["Ada"]


async def test_an_old_sign_up_post_keeps_to_its_own_tournament(server):
    await create_tournament(server, server.alice)
    old_post = find_channel_post(server, "Sign up to play", server.bob)
    await (await server.organizer.run_command("tournament finish", server.channel)).click_button(
        "Yes"
    )
    await create_tournament(server, name="League")
    rejection = await old_post.click_button("Sign up")
    assert "Cup is over" in rejection
    assert "/standings" not in rejection
    assert "**Cup**" in await old_post.click_button("Standings")
