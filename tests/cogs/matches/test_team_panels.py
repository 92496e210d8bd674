"""What teammates can see and control. Alice and Carol play Bob and Dave."""

import re

import pytest

from scenarios.model.orders import Deploy, PlotMoves
from scenarios.model.state import DecisionKind
from tests.cogs.matches.test_teams import (
    is_plotting,
    play_until,
    seal_plot,
    start_team_match,
    team_players,  # noqa: F401
)
from tests.cogs.tapping import answer_by_tapping


async def ask_to_stand_in(absent, stand_in):
    await (await absent.get_prompt().click_button("Team")).select_options(
        "Ask a teammate", stand_in.name
    )


async def start_picking(server, users):
    """Play until several of `users` must pick a force at once, and return those users."""

    def is_shared_pick(message):
        return "your share" in message or "Pick in secret" in message

    while [decision.kind for decision in (await server.spectator.load_view()).pending_decisions][
        :2
    ] != [DecisionKind.DEPLOY] * 2:
        view = await server.spectator.load_view()
        await answer_by_tapping(users[view.pending_decisions[0].seat], is_shared_pick)
    return [
        users[decision.seat] for decision in (await server.spectator.load_view()).pending_decisions
    ]


async def suggest_force(user):
    return await (await user.run_command("orders")).click_button("Suggest a force")


async def confirm_force(panel):
    reply = await panel.click_button("Confirm")
    return await reply.click_button("Yes") if "Yes, I am sure" in reply.buttons else reply


async def test_a_stand_in_changes_their_own_sealed_plot(server, team_players):  # noqa: F811
    _, bob, _, dave = team_players
    receipt = await seal_plot(dave)
    await ask_to_stand_in(bob, dave)
    panel = await receipt.click_button("Change my orders")
    assert "Bob**'s orders" not in panel
    await (
        await (await panel.click_button("Start afresh")).click_button("Plan all for me")
    ).click_button("Confirm")
    assert not (await bob.load_view()).decision.answered
    tag = (await dave.load_view()).decision.mechs[0]
    follow_up = await dave.submit_order("move", mech=tag, steps="R")
    assert "Your moves are sealed" in follow_up
    assert "Bob**'s orders" in follow_up
    (sealed,) = (await dave.load_view()).list_own_sealed(DecisionKind.MOVE, PlotMoves)
    assert any(entry.move.mech == tag and len(entry.move.steps) == 1 for entry in sealed.moves)
    assert "Bob**'s orders" not in await follow_up.click_button("My own orders")
    assert "Bob**'s orders" not in await (
        await dave.get_prompt().click_button("Team")
    ).click_button("My own orders")
    assert "Sealed moves" in (await dave.run_command("status")).text.split("Your secrets")[1]


async def test_a_stand_in_declines_and_their_open_panel_gives_no_order(server, team_players):  # noqa: F811
    _, bob, _, dave = team_players
    await ask_to_stand_in(bob, dave)
    request = dave.get_last_post()
    panel = await (await seal_plot(dave)).click_button("Plan all for me")
    await (await request.click_button("Team")).click_button("Do not stand in for Bob")
    assert "Dave will not stand in" in bob.get_last_post()
    assert server.list_pinged_users() == [bob]
    assert "not yours to give" in await panel.click_button("Confirm")
    assert not (await bob.load_view()).decision.answered
    assert "Bob**'s orders" not in await dave.run_command("orders")


@pytest.mark.parametrize("options", [{"mechs": 3}, {"scenario": "shiny-beast"}])
async def test_teammates_who_both_take_the_suggested_force_are_accepted(server, options):
    pickers = await start_picking(server, await start_team_match(server, **options))
    captain, teammate = pickers[:: len(pickers) // 2]
    captain_panel, teammate_panel = [await suggest_force(picker) for picker in (captain, teammate)]
    assert "Your force is sealed" in await confirm_force(teammate_panel)
    (sealed,) = (await teammate.load_view()).list_own_sealed(DecisionKind.DEPLOY, Deploy)
    text = (await captain.run_command("orders")).text
    tags = re.findall(r"\*\*([A-Z]\d+)\*\*", text)
    assert text.count("🤝 **") == len(sealed.placements)
    assert len(set(tags)) == len(tags)
    reply = await confirm_force(captain_panel)
    assert "✅" in reply
    assert not reply.is_refused


async def test_a_stand_in_saves_the_force_of_the_panel_that_they_press(server):
    alice, _, carol, _ = await start_picking(server, await start_team_match(server))
    await confirm_force(await suggest_force(alice))
    await ask_to_stand_in(carol, alice)
    own_panel = await (await alice.get_prompt().click_button("Team")).click_button("My own orders")
    assert "Saved as" in await own_panel.fill_modal("Save this force", "Lance")
    label = next(label for label in own_panel.buttons if "record sheet" in label)
    assert not (await own_panel.click_button(label)).is_refused


async def test_a_hex_that_the_player_chose_does_not_move(server):
    captain, teammate = await start_picking(
        server, await start_team_match(server, scenario="shiny-beast")
    )
    chosen, panel = await suggest_force(captain), await suggest_force(teammate)
    label = re.search(r"· ([A-Z]?\d{4}) [NS]", chosen.text)[1]
    await chosen.fill_modal("Move", label)
    await confirm_force(panel)
    assert f"{label} is taken" in await captain.run_command("orders")


async def test_a_player_who_forfeits_and_the_thread_get_the_reason(server):
    alice, bob, carol, dave = users = await start_team_match(
        server, when_late="forfeit", misses=1, rated=True
    )
    await play_until(server, users, is_plotting)
    for user in (alice, bob, dave):
        await seal_plot(user)
    await server.advance_hours(25)
    (note,) = [
        payload
        for payload in server.list_sent_payloads()
        if "time ran out" in (payload["content"] or "")
    ]
    assert list(map(int, note["allowed_mentions"]["users"])) == [carol.id]
    for text in (note["content"], carol.get_last_post(carol.dm).text):
        assert "time ran out" in text
        assert "Alice" in text
        assert "rating" in text


async def test_the_team_panel_shows_the_side_s_cooling_faults(server):
    users = await start_team_match(server, scenario="spread-out")
    view = await play_until(server, users, is_plotting)
    team = next(seal.seat for seal in view.state.seals if seal.decision_kind is DecisionKind.FAULTS)
    for index, user in enumerate(users):
        assert ("Cooling fault" in await user.get_prompt().click_button("Team")) == (
            index % 2 == team
        )


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, "sealed"), ({"scenario": "spread-out"}, "book"), ({"movement": "book"}, "book")],
)
async def test_a_team_challenge_states_its_movement(server, options, expected):
    await server.alice.run_command("challenge", server.channel, team_size=2, **options)
    assert f"Movement: {expected}." in server.bob.get_last_post(server.channel)
