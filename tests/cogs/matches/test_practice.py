"""/practice, against the computer in its real worker process."""

import psutil
import pytest

from scenarios.phases.bidding import get_max_bid
from tests.bot.harness import execute_sql
from tests.cogs.playing import PlayStyle, confirm_if_asked, submit_by_components

pytestmark = [pytest.mark.slow, pytest.mark.pictures]


@pytest.fixture
def slow_retries(monkeypatch):
    """Lengthen the retry delay: SimCord waits in real time for a timer under two minutes."""
    monkeypatch.setattr("bot.background.isolation.RETRY_SECONDS", 200)


async def start_practice(server, scenario="spread-out"):
    assert "✅" in await server.alice.run_command("practice", server.channel, scenario=scenario)
    await server.alice.get_prompt().click_button("Ready")


async def start_computer_process(server):
    await start_practice(server)
    return psutil.Process(server.bot.computer_player.process.pid)


async def load_state(server):
    return (await server.alice.load_view()).state


async def play_to_turn(server, turn):
    while (current_state := await load_state(server)).turn < turn and not current_state.result:
        assert f"<@{server.alice.id}>" in server.alice.get_prompt()
        if (await server.alice.load_view()).decision.kind == "deploy":
            panel = await server.alice.run_command("deploy")
            if "Suggest a force" in panel.buttons:
                panel = await panel.click_button("Suggest a force")
            await confirm_if_asked(await panel.click_button("Confirm"))
        else:
            await submit_by_components(server.alice, PlayStyle())


async def drop_out(server):
    """Drop out of the bidding, so that the computer plays the side that is bid for."""
    if not (await load_state(server)).bids:
        await server.alice.run_command("bid", tons="400")
    await (await server.alice.run_command("dropout")).click_button("Yes")


@pytest.mark.parametrize("scenario", ["spread-out", "shiny-beast"])
async def test_the_computer_plays_its_side_across_a_restart_and_agrees_to_an_undo(server, scenario):
    await start_practice(server, scenario)
    await drop_out(server)
    await play_to_turn(server, 1)
    await server.restart_bot()
    before = await load_state(server)
    await submit_by_components(server.alice, PlayStyle())
    assert "✅" in await server.alice.run_command("undo")
    after = await load_state(server)
    assert (after.mechs, after.phase) == (before.mechs, before.phase)

    await play_to_turn(server, 2)
    view = await server.alice.load_view()
    computer_mechs = [mech for mech in view.state.mechs if mech.side != view.side]
    assert {mech.hex for mech in computer_mechs} - {mech.hex for mech in before.mechs}, (
        "it has moved"
    )
    if not view.state.result:
        await (await server.alice.run_command("concede")).click_button("Yes")
    assert "**Victory** for" in server.alice.get_last_post()


async def test_there_is_no_clock_and_an_idle_computer_gives_back_its_process(server):
    process = await start_computer_process(server)
    assert "<t:" not in server.alice.get_prompt()
    assert "no clock" in await server.alice.run_command("status")
    assert "no clock" in await server.alice.run_command("pause")
    post_count = len(server.alice.list_posts())
    await server.advance_hours(24 * 30)
    assert len(server.alice.list_posts()) == post_count
    assert server.alice.list_messages(server.alice.dm) == []
    assert not psutil.wait_procs([process], timeout=60)[1]


async def test_a_process_that_dies_is_replaced(server, error_log, slow_retries):
    process = await start_computer_process(server)
    process.kill()
    await server.alice.run_command("bid", tons=str(get_max_bid(await server.alice.load_view())))
    await server.advance_hours(0.1)
    assert [decision.seat for decision in (await server.alice.load_view()).pending_decisions] == [0]
    (logged,) = error_log.pop_errors()
    assert "BrokenProcessPool" in logged


async def test_a_damaged_match_does_not_keep_the_computer_from_another(
    server, error_log, slow_retries
):
    await start_practice(server)
    execute_sql(server.bot.db.path, "UPDATE snapshots SET blob = x'00'")
    execute_sql(server.bot.db.path, "UPDATE players SET awaited = 'bid' WHERE user_id IS NULL")
    await start_practice(server)
    assert (await load_state(server)).phase == "bidding"
    assert {line.partition("\n")[0] for line in error_log.pop_errors()} == {
        "The computer could not play in match 1."
    }
