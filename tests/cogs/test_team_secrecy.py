"""Two matches that differ only in Carol's plot and volley look the same to all but her teammate."""

import pytest

from rules.hexes import Hex
from scenarios.model.state import DecisionKind
from tests.bot.records.sample_match import SEED, fix_entropy
from tests.cogs.matches.test_teams import is_plotting, play_until, start_team_match
from tests.cogs.playing import confirm_if_asked
from tests.cogs.server import open_server
from tests.cogs.test_secrecy import OutputRecorder


async def record_team_match(server, steps, weapons):
    """Play a match in which Carol seals `steps` and `weapons`.

    Return the output to the opponents and the spectator, and the output to her teammate.
    """
    alice, bob, carol, dave = users = await start_team_match(server)
    fix_entropy(server)
    for captain in (alice, bob):
        await captain.get_prompt().click_button("Ready")
    for user in users:  # a suggested force would be random
        await confirm_if_asked(await user.submit_order("pick", design="Hunchback HBK-4G"))
    await play_until(server, users, is_plotting)
    outsider_recorder, teammate_recorder = (
        OutputRecorder(server, alice),
        OutputRecorder(server, bob),
    )
    outsider_recorder.observers, teammate_recorder.observers = (
        (bob, dave, server.spectator),
        (alice,),
    )
    mechs = (await alice.load_view()).state.mechs
    await server.modify_mechs(
        **{mech.tag: {"hex": Hex(9 + int(mech.tag[1:]), 8 + mech.side)} for mech in mechs}
    )
    first, *others = (await carol.load_view()).decision.mechs

    async def record_outputs(stage):
        await outsider_recorder.run_all_commands(bob, server.spectator)
        await dave.run_command("orders")
        await alice.get_prompt().click_button("Team")
        await outsider_recorder.record_stage(stage)
        await teammate_recorder.record_stage(stage)

    async def submit_plot(plot_steps):
        for tag in others:
            await carol.run_command("move", mech=tag)
        assert "sealed" in await carol.submit_order("move", mech=first, steps=plot_steps)

    await submit_plot(steps)
    await record_outputs("a plot")
    await submit_plot("R")
    for user in (alice, bob, dave):
        for tag in (await user.load_view()).decision.mechs:
            panel = await user.run_command("move", mech=tag)
        await panel.click_button("Confirm")
    view = await carol.load_view()
    assert view.decision.kind is DecisionKind.FIRE
    target = {"target": (await bob.load_view()).decision.mechs[0]} if weapons == "all" else {}
    await carol.submit_order("fire", mech=view.decision.mechs[0], weapons=weapons, **target)
    await record_outputs("a volley")
    return outsider_recorder.stages, teammate_recorder.stages


@pytest.mark.slow
async def test_only_a_teammate_sees_a_sealed_order(tmp_path):
    recordings = []
    for steps, weapons in (("L", "all"), ("R2", "none")):
        async with open_server(tmp_path / f"{weapons}.db", SEED) as server:
            recordings.append(await record_team_match(server, steps, weapons))
    (outsider_output, teammate_output), (other_outsider_output, other_teammate_output) = recordings
    for stage in outsider_output:
        assert outsider_output[stage] == other_outsider_output[stage], stage
        assert teammate_output[stage] != other_teammate_output[stage], stage
