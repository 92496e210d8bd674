"""/status shows a player their own secrets and plans, and /matches shows a pause."""

from scenarios.model.state import DecisionKind
from tests.cogs.match_setup import set_up_match

FORCES = ["Panther", "Hunchback"], ["Wasp", "Atlas"]
POSITIONS = {"W1": "W0910 N", "W2": "W1110 N", "H1": "W0909 S", "H2": "W1109 S"}


async def get_secrets_text(server, holder):
    """Return the secrets section of /status for `holder`.

    Assert that it is the same in their DM, and hidden from the spectator and the organizer.
    """
    public_text = (await server.spectator.run_command("status")).text
    assert "🔒" not in public_text
    assert public_text == (await server.organizer.run_command("status")).text
    status = await holder.run_command("status")
    _, _, secrets = status.text.partition("🔒")
    assert status.is_private
    assert secrets in await holder.run_command("status", holder.dm)
    assert not any(line in public_text for line in secrets.splitlines())
    return secrets


async def test_a_floor_is_shown_to_its_owner_alone(server):
    await server.start_match()
    await server.bob.submit_order("floor", tons="190", opening="240", then_ask=True)
    floor = "I open at 240 tons, underbid for you down to **190 tons**, then ask you"
    assert floor in await get_secrets_text(server, server.bob)
    assert await get_secrets_text(server, server.alice) == ""


async def test_the_hunters_see_their_faults_and_their_queue(server, fixed_scenarios):
    watcher, hunter = await set_up_match(server, *FORCES, POSITIONS)
    await hunter.submit_order("queue", mech="H1", to="W0907", facing="S", unless_within=2)
    await server.restart_bot()
    secrets = await get_secrets_text(server, hunter)
    assert "Cooling fault: **W1 Panther** on turn 30." in secrets
    assert "**W2 Hunchback**" in secrets
    assert "turn 1:\n- **H1 Wasp** will walk to W0907, facing S, unless an enemy" in secrets
    assert await get_secrets_text(server, watcher) == ""
    await server.modify_mechs(H1={"prone": True})
    assert "a move from W0909, which cannot be played" in await get_secrets_text(server, hunter)
    await (await watcher.run_command("concede")).click_button("Yes")
    assert "🔒" not in await hunter.run_command("status", match=1)


async def test_smoke_is_listed_for_everyone(server, fixed_scenarios):
    await set_up_match(server, *FORCES, POSITIONS, until=DecisionKind.FAULTS)
    assert "Smoke: E1417, E1517 and E1617." in await server.spectator.run_command("status")


async def test_sealed_and_planned_attacks_are_shown_until_they_open(server, fixed_scenarios):
    watcher, hunter = await set_up_match(server, *FORCES, POSITIONS, until=DecisionKind.FIRE)
    panel = await watcher.run_command("fire", mech="W1", target="H1", weapons="SRM 4")
    await (await panel.click_button("Declare physical attacks now too")).click_button("Confirm")
    secrets = await get_secrets_text(server, watcher)
    assert "Sealed weapon attacks:\n- **W1 Panther** fires SRM 4 at H1 Wasp." in secrets
    assert "Planned physical attacks:\n- **W1 Panther** kicks H1 Wasp" in secrets
    assert "attacks" not in await get_secrets_text(server, hunter)
    await (await hunter.run_command("orders")).click_button("Confirm")
    assert "weapon attacks" not in await get_secrets_text(server, watcher)


async def test_the_beast_sees_whom_it_keeps(server, fixed_scenarios):
    beast, attacker = await set_up_match(
        server, None, ["Panther", "Wasp"], {}, until=DecisionKind.POSSESS
    )
    await beast.submit_order("possess", mech="A2", keep=True)
    assert "You keep possessing **A2 Wasp**" in await get_secrets_text(server, beast)
    assert await get_secrets_text(server, attacker) == ""


async def test_matches_shows_a_pause_to_both_players(server):
    await server.start_match()
    await server.alice.run_command("ready")
    await server.bob.run_command("pause")
    await server.alice.get_last_post().click_button("Agree")
    for user in (server.alice, server.bob):
        assert "The clock is paused" in await user.run_command("matches")
    await server.bob.run_command("resume")
    assert "paused" not in await server.alice.run_command("matches")
