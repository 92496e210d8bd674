"""Leaving and conceding in a team whose captain is the computer."""

import pytest

from db import key_values
from tests.bot.records.sample_match import audit_attachment


async def start_with_computer_captain(server, **options):
    """Start Alice and Carol against Computer 1 and Erin. Return Carol and Erin."""
    carol, erin = await server.add_member("Carol"), await server.add_member("Erin")
    await server.alice.run_command("challenge", server.channel, team_size=2, **options)
    await carol.get_last_post(server.channel).click_button("Join team 1")
    await server.alice.get_last_post(server.channel).click_button("Start, with")
    await server.organizer.run_command(
        "repair replace", player="Computer 2", substitute=erin.member, reason="Joins"
    )
    return carol, erin


async def remove_data(user):
    await (await (await user.run_command("privacy")).click_button("Remove")).click_button("Yes")


async def test_data_removal_hands_the_mechs_to_the_computer_captain(server):
    carol, erin = await start_with_computer_captain(server)
    await remove_data(erin)
    async with server.bot.db.read() as session:
        assert await key_values.get_value(session, "aliases settled") == "1"
    await remove_data(carol)
    state = (await server.alice.load_view()).state
    assert state.left == ((3, 1), (2, 0))
    assert not state.result


async def test_the_first_human_of_a_team_concedes_and_the_record_verifies(server):
    carol, erin = await start_with_computer_captain(server)
    assert "captain" in await carol.run_command("concede")
    assert "You have conceded" in await (await erin.run_command("concede")).click_button("Yes")
    assert (await server.alice.load_view()).state.result.winner == 0
    assert (await audit_attachment(server.spectator.get_last_post())).is_fully_replayed


async def test_the_team_panel_offers_the_computer_captain_as_successor(server):
    _, erin = await start_with_computer_captain(server)
    question = await (await erin.get_prompt().click_button("Team")).select_options(
        "Leave", "Computer 1"
    )
    assert "You have left" in await question.click_button("Yes")


async def test_the_last_human_in_the_match_concedes_although_the_computer_is_captain(server):
    erin, frank = await server.add_member("Erin"), await server.add_member("Frank")
    await server.alice.run_command("challenge", server.channel, team_size=3)
    await server.bob.get_last_post(server.channel).click_button("Join team 2")
    await server.alice.get_last_post(server.channel).click_button("Start, with")
    for player, user in (("Computer 2", erin), ("Computer 4", frank)):
        await server.organizer.run_command(
            "repair replace", player=player, substitute=user.member, reason="Joins"
        )
    for user in (server.alice, server.bob, frank, erin):
        await remove_data(user)
    state = (await server.spectator.load_view()).state
    assert state.left == ((0, 4), (1, 5), (5, 3))
    assert state.result.winner == 1


@pytest.mark.slow
async def test_a_forfeit_hands_the_mechs_to_the_computer_captain(server):
    carol, _ = await start_with_computer_captain(server, when_late="forfeit", misses=1)
    await server.alice.get_prompt().click_button("Ready")
    for user in (server.alice, carol):
        await (
            await (await user.run_command("orders")).click_button("Suggest a force")
        ).click_button("Confirm")
    await server.advance_hours(25)
    assert (3, 1) in (await server.spectator.load_view()).state.left
