"""Team matches and sealed movement, through the real bot. Alice and Carol play Bob and Dave."""

import pytest

from scenarios.model.state import DecisionKind
from tests.bot.records.sample_match import audit_attachment
from tests.cogs.matches.test_practice import slow_retries  # noqa: F401
from tests.cogs.tapping import answer_by_tapping


async def start_team_match(server, **options):
    """Start a match of two against two with `options`. Return the four users in seat order."""
    carol, dave = await server.add_member("Carol"), await server.add_member("Dave")
    await server.alice.run_command("challenge", server.channel, team_size=2, **options)
    for user, team in ((server.bob, 2), (carol, 1), (dave, 2)):
        await user.get_last_post(server.channel).click_button(f"Join team {team}")
    return server.alice, server.bob, carol, dave


async def play_until(server, users, is_done):
    while (view := await server.spectator.load_view()).pending_decisions and not is_done(view):
        user = users[view.pending_decisions[0].seat]
        await answer_by_tapping(
            user, lambda message: "Plot turn" in message and is_done is is_plotting
        )
    return view


def is_plotting(view):
    return bool(view.pending_decisions) and view.pending_decisions[0].kind is DecisionKind.MOVE


@pytest.fixture
async def team_players(server):
    users = await start_team_match(server)
    await play_until(server, users, is_plotting)
    return users


async def seal_plot(user):
    panel = await (await user.run_command("orders")).click_button("Plan all for me")
    return await panel.click_button("Confirm")


def get_pinged_ids(server):
    return set(map(int, server.list_sent_payloads()[-1]["allowed_mentions"].get("users", [])))


async def test_seats_are_taken_by_button_and_the_computer_fills_the_rest(server):
    carol = await server.add_member("Carol")
    await server.alice.run_command(
        "challenge", server.channel, team_size=2, opponent=server.bob.member
    )

    def get_challenge_post(user):
        return user.get_last_post(server.channel)

    assert "Nobody has joined" in await get_challenge_post(server.alice).click_button(
        "Start as we are"
    )
    await get_challenge_post(carol).click_button("Join team 2")
    assert "kept for" in await get_challenge_post(server.spectator).click_button("Join team 2")
    await get_challenge_post(carol).click_button("Join team 1")
    assert "Join team 1" not in get_challenge_post(carol).buttons
    assert "Only the challenger" in await get_challenge_post(carol).click_button("Start, with")
    await server.restart_bot()
    await get_challenge_post(server.alice).click_button("Start, with")
    assert "Alice & Carol v Computer 1 & Computer 2" in server.alice.list_posts()[0]
    await play_until(server, {0: server.alice, 2: carol}, lambda view: view.state.turn == 2)
    assert get_pinged_ids(server) <= {server.alice.id, carol.id}


async def test_all_are_pinged_at_once_and_each_has_a_clock(server, team_players):
    assert len(get_pinged_ids(server)) == 3  # all but the one who has just acted
    assert server.alice.get_prompt().text.count("plot your moves") == 4
    await server.advance_hours(5)
    post_count = len(server.spectator.list_posts())
    await seal_plot(team_players[2])
    assert len(server.spectator.list_posts()) == post_count
    match_info = (await server.bot.match_repository.load_player_view(1, None)).match_info
    assert [bool(seat_info.deadline) for seat_info in match_info.seats] == [True, True, False, True]


async def test_orders_for_another_s_mech_and_from_outsiders_are_refused(server, team_players):
    alice, _, carol, _ = team_players
    tag = (await carol.load_view()).decision.mechs[0]
    assert "your teammate's" in await alice.run_command("move", mech=tag)
    assert "not playing" in await server.spectator.run_command("move", mech=tag)
    assert "not playing" in await server.spectator.get_prompt().click_button("Team")
    assert "captain" in await carol.run_command("concede")
    assert not any(
        "Stand in" in label for label in (await alice.get_prompt().click_button("Team")).buttons
    )


async def test_typed_moves_build_one_plot_which_can_be_changed(server, team_players):
    alice = team_players[0]
    first, *others = (await alice.load_view()).decision.mechs
    await alice.run_command("move", mech=first, steps="R")
    for tag in others:
        panel = await alice.run_command("move", mech=tag, steps="L")
    sealed = await (await panel.click_button("Fire for me")).click_button("Confirm")
    assert "Your moves are sealed" in sealed
    panel = await (await sealed.click_button("Change my orders")).select_options(
        "Change a move", first
    )
    await (await panel.click_button("A")).click_button("Confirm")
    assert "left to the suggestion" in await team_players[2].get_prompt().click_button("Team")
    assert "taken back" in await alice.run_command("undo")


async def test_a_player_can_ask_for_a_stand_in(server, team_players):
    alice, _, carol, _ = team_players
    await (await carol.get_prompt().click_button("Team")).select_options("Ask a teammate", "Alice")
    assert get_pinged_ids(server) == {alice.id}
    teammate_panel = await seal_plot(alice)
    assert "These are **Carol**'s orders" in teammate_panel
    await (await teammate_panel.click_button("Plan all for me")).click_button("Confirm")
    assert [decision.seat for decision in (await alice.load_view()).pending_decisions] in (
        [1, 3],
        [3, 1],
    )
    assert "Alice has stood in for you" in "".join(post.text for post in carol.list_posts())


async def test_an_opponent_agrees_to_an_undo_or_a_pause_and_a_teammate_cannot(server, team_players):
    alice, bob, carol, dave = team_players
    await seal_plot(alice)
    await seal_plot(bob)
    assert "another player has acted" in await alice.run_command("undo")
    assert get_pinged_ids(server) == {bob.id, dave.id}
    request = carol.get_last_post()
    assert "teammate's request" in await request.click_button("Agree")
    await dave.get_last_post().click_button("Agree")
    assert len((await alice.load_view()).pending_decisions) == 4
    await carol.run_command("pause")
    assert "teammate has asked" in await alice.run_command("pause")
    await bob.run_command("pause")
    assert (await server.bot.match_repository.load_player_view(1, None)).match_info.paused


async def test_whoever_forfeits_or_is_erased_leaves_and_the_last_loses(server):
    alice, bob, carol, dave = users = await start_team_match(server, when_late="forfeit", misses=1)
    await play_until(server, users, is_plotting)
    for user in (alice, bob, dave):
        await seal_plot(user)
    await server.advance_hours(25)
    assert (await server.spectator.load_view()).state.left == ((2, 0),)
    assert "You have left it" in await carol.run_command("matches")
    for user in (bob, dave):
        assert not (await alice.load_view()).state.result
        await (await (await user.run_command("privacy")).click_button("Remove")).click_button("Yes")
    assert (await alice.load_view()).state.result.winner == 0


async def test_the_default_order_stands_in_for_each_who_is_late(server):
    users = await start_team_match(server, when_late="default order")
    await play_until(server, users, is_plotting)
    await seal_plot(users[0])
    await server.advance_hours(25)
    view = await server.spectator.load_view()
    assert (view.state.turn, view.state.phase) != (1, "movement")
    assert "Stand in for Carol" in (await users[0].get_prompt().click_button("Team")).buttons


@pytest.mark.slow
async def test_two_against_two_with_a_restart_a_late_player_and_a_leaver(server):
    alice, bob, carol, dave = users = await start_team_match(server, rated=True)
    await play_until(server, users, is_plotting)
    for user in (alice, bob, dave):
        await seal_plot(user)
    await server.restart_bot()
    await server.advance_hours(25)
    note = next(post for post in reversed(alice.list_posts()) if "Carol is late" in post)
    panel = await (await note.click_button("Team")).click_button("Stand in for Carol")
    await (await panel.click_button("Plan all for me")).click_button("Confirm")
    await play_until(server, users, lambda view: view.state.turn >= 3)
    question = await (await bob.get_prompt().click_button("Team")).select_options("Leave", "Dave")
    assert "You have left" in await question.click_button("Yes")
    assert "not playing" in await bob.run_command("orders")
    result = (await play_until(server, users, lambda _: False)).state.result
    summary = server.spectator.get_last_post()
    assert result.winner is None or f"<@{users[result.winner + 2].id}>" in summary
    assert (await audit_attachment(summary)).is_fully_replayed
    ladder = await alice.run_command("ladder", server.channel)
    assert all(user.name in ladder for user in users)
    await carol.get_last_post(server.channel).click_button("Rematch")
    assert "Join team 2" in carol.get_last_post(server.channel).buttons


async def test_practice_in_teams_gives_the_player_computer_teammates(server):
    await server.alice.run_command("practice", server.channel, team_size=2)
    view = await play_until(server, [server.alice], is_plotting)
    assert len(view.config.teams) == 4
    assert view.config.has_sealed_movement
    assert "Computer 1" in await server.alice.get_prompt().click_button("Team")
