"""Whoever has held a seat in a match needs consent to repair it, and cannot give that consent."""

import pytest

from tests.cogs import tournaments
from tests.cogs.repairs.test_repairs import (
    find_last_post,
    get_notified_ids,
    load_match_info,
    make_organizer,
    run_repair,
)


async def leave_team_match(server):
    """Seat the organizer with Alice in a rated match, then leave it. Return Dave.

    The opponents are Bob and Dave.
    """
    organizer, dave = server.organizer, await server.add_member("Dave")
    await server.alice.run_command("challenge", server.channel, team_size=2, rated=True)
    for user, team in ((server.bob, 2), (organizer, 1), (dave, 2)):
        await user.get_last_post(server.channel).click_button(f"Join team {team}")
    question = await (await organizer.get_prompt().click_button("Team")).select_options(
        "Leave", "Alice"
    )
    assert "You have left" in await question.click_button("Yes")
    return dave


async def replace_organizer(server):
    """Pair the organizer with Bob, then have Judy give that seat to Carol.

    Return Judy and Carol.
    """
    judy, carol = await make_organizer(server, "Judy"), await server.add_member("Carol")
    await tournaments.create_tournament(server, server.organizer, server.bob)
    await tournaments.announce_round(server)
    assert "✅" in await run_repair(judy, "replace", player="Organizer", substitute=carol.member)
    return judy, carol


async def test_an_organizer_who_has_left_a_team_needs_consent_to_decide_for_it(server):
    dave, organizer = await leave_team_match(server), server.organizer
    assert "asked in its thread" in await run_repair(organizer, "decide", result="Alice")
    assert "No rated match" in await organizer.run_command("ladder", server.channel)
    for user in (organizer, server.alice):
        assert (await find_last_post(user, "asks to").click_button("Agree")).is_refused
    await find_last_post(dave, "asks to").click_button("Agree")
    assert (await load_match_info(server)).winner == 0
    assert "asked in its thread" in await run_repair(organizer, "void")


async def test_an_organizer_who_has_left_cannot_agree_for_a_former_teammate(server):
    await leave_team_match(server)
    judy = await make_organizer(server, "Judy")
    await run_repair(server.organizer, "replace", player="Alice", substitute=judy.member)
    await find_last_post(server.bob, "asks to").click_button("Agree")
    await run_repair(judy, "decide", result="Judy")
    assert (await find_last_post(server.organizer, "asks to end").click_button("Agree")).is_refused
    assert not (await load_match_info(server)).is_over


async def test_a_replaced_organizer_remains_a_party(server):
    (judy, carol), organizer = await replace_organizer(server), server.organizer
    await server.restart_bot()
    assert "asked in its thread" in await run_repair(organizer, "decide", result="Carol")
    assert (await find_last_post(carol, "asks to end").click_button("Agree")).is_refused
    await run_repair(organizer, "pause")
    await find_last_post(server.bob, "asks to pause").click_button("Agree")
    assert "✅" in await server.bob.run_command(
        "resume"
    )  # only a neutral organizer's pause binds a player

    await carol.run_command("judge")
    assert get_notified_ids(server, "calls a judge") == {judy.id, server.bob.id}


@pytest.mark.parametrize("action", ["withdraw", pytest.param("extend", marks=pytest.mark.slow)])
async def test_a_replaced_organizer_needs_consent_to_withdraw_or_extend(server, action):
    await replace_organizer(server)
    organizer, bob = server.organizer, server.bob
    if action == "withdraw":
        question = await organizer.run_command(
            "tournament withdraw", server.channel, player=bob.member
        )
        await question.click_button("Yes")
    else:
        await server.advance_hours(15 * 24)
        await (await organizer.run_command("tournament dashboard", server.channel)).click_button(
            "Extend all 3"
        )
    assert not (await load_match_info(server)).is_over
    assert "**Agreed to**" in await find_last_post(bob, f"asks to {action}").click_button("Agree")
    assert f"**Repair** by <@{organizer.id}>" in find_last_post(bob, action)


async def test_an_organizer_cannot_score_a_bye_for_themselves_in_a_round_that_is_on(server):
    organizer, judy = server.organizer, await make_organizer(server, "Judy")
    await tournaments.create_tournament(server, server.alice, server.bob)
    await tournaments.announce_round(server)
    await organizer.run_command("tournament join", server.channel)
    reply = await organizer.run_command("round pair", server.channel, player=organizer.member)
    assert reply.is_refused
    assert (await tournaments.fetch_points(server))["Organizer"] == 0
    await judy.run_command("round pair", server.channel, player=organizer.member)
    assert (await tournaments.fetch_points(server))["Organizer"] == 1


async def test_a_human_teammate_of_a_computer_captain_must_consent(server):
    organizer, carol, erin = server.organizer, server.bob, await server.add_member("Erin")
    judy = await make_organizer(server, "Judy")
    await organizer.run_command("challenge", server.channel, team_size=2)
    await carol.get_last_post(server.channel).click_button("Join team 1")
    await organizer.get_last_post(server.channel).click_button("Start, with")
    await run_repair(judy, "replace", player="Computer 2", substitute=erin.member)
    assert "asked in its thread" in await run_repair(organizer, "decide", result="Organizer")
    await find_last_post(erin, "asks to end").click_button("Agree")
    assert (await load_match_info(server)).winner == 0
