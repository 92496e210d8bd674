"""An order that was tested against another team's secret is undone only with consent."""

import pytest

from scenarios.files.library import read_built_in_text
from scenarios.model.state import DecisionKind
from tests.cogs.missions import play_to_turn, play_until_decision, submit_suggested_order
from tests.cogs.test_uploads import upload_file

NEAR_MINES = "E0504, E0604, E0506, E0405, E0404, E0705"
FAR_MINES = "W0101, W0102, W0103, W0104, W0105, W0106"
REASON = "checked against a secret, such as hidden mines, so your opponent must agree."


async def start_minefield(server, mines=FAR_MINES):
    """The Sapper and the Raider, with the Raider's first move awaited."""
    text = read_built_in_text("minefield").replace("The Minefield", "Short field")
    text = text.replace('zone = "west edge"', 'zone = "E0505"').replace(
        "at_least = 2", "at_least = 1"
    )
    for force in ("fewest = 2", "tons = 100, most = 3"):
        text = text.replace(force, 'designs = ["Spider SDR-5V"], most = 1')
    assert "✅" in await upload_file(server.organizer, "short.toml", text)
    await server.start_match("Short field")
    sapper = await play_until_decision(server, DecisionKind.CHOOSE)
    await (
        await (await sapper.run_command("orders")).fill_modal("Type the hexes…", mines)
    ).click_button("Confirm")
    await play_to_turn(server, 1)
    return sapper, server.get_opponent(sapper)


async def play_until_awaited(server, user):
    while await server.list_awaited_users() != [user]:
        await submit_suggested_order(server)


@pytest.mark.parametrize(("mines", "mode"), [(NEAR_MINES, "walk"), (FAR_MINES, "jump")])
async def test_a_move_that_meets_no_mine_needs_consent_to_undo(server, mines, mode):
    sapper, raider = await start_minefield(server, mines)
    await play_until_awaited(server, raider)
    start = (await raider.load_view()).battlefield["R1"].hex
    await raider.submit_order("move", mech="R1", to="E0605", mode=mode)
    await server.restart_bot()
    assert REASON in await raider.run_command("undo")
    assert (await raider.load_view()).battlefield["R1"].hex != start
    await sapper.get_last_post().click_button("Agree")
    assert (await raider.load_view()).battlefield["R1"].hex == start


@pytest.mark.slow
async def test_a_queued_move_needs_consent_to_undo(server):
    _, raider = await start_minefield(server)
    await raider.submit_order("queue", mech="R1", to="E0605")
    while not (await raider.load_view()).battlefield["R1"].activity.moved:
        await submit_suggested_order(server)
    assert REASON in await raider.run_command("undo")


async def test_turning_on_the_spot_is_undone_at_once(server):
    _, raider = await start_minefield(server)
    await play_until_awaited(server, raider)
    await raider.submit_order("move", mech="R1", steps="L")
    assert "is taken back" in await raider.run_command("undo")


@pytest.mark.slow
async def test_a_move_among_ones_own_mines_is_undone_at_once(server):
    sapper, _ = await start_minefield(server)
    await play_until_awaited(server, sapper)
    view = await sapper.load_view()
    landing = next(
        at for at in view.battlefield["S1"].hex.list_neighbours() if not view.board[at].depth
    )
    await sapper.submit_order("move", mech="S1", to=view.board.format_hex(landing), mode="jump")
    assert "is taken back" in await sapper.run_command("undo")
