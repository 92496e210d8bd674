"""Reopening, changing and undoing a sealed order, and the last panel of a practice match."""

import re

import pytest

from cogs.panels.plot import PLOT_PANEL
from scenarios.model.orders import Deploy, PlotMoves
from scenarios.model.state import DecisionKind
from tests.cogs.matches.test_team_panels import start_picking, suggest_force
from tests.cogs.matches.test_teams import is_plotting, play_until, seal_plot
from tests.cogs.tapping import answer_by_tapping
from tests.scenarios.match_driver import WATCHERS, create_move_order, create_unit
from tests.scenarios.phases.test_plots import create_sealed_match, submit_plot


async def start_plotting(server):
    await server.start_match("skirmish", movement="sealed")
    await play_until(server, (server.alice, server.bob), is_plotting)


async def list_plotted_tags(user):
    (sealed,) = (await user.load_view()).list_own_sealed(DecisionKind.MOVE, PlotMoves)
    return [entry.move.mech for entry in sealed.moves]


async def test_the_force_panel_starts_from_the_sealed_force_and_shows_it_beside_a_draft(server):
    alice = server.alice
    await server.start_match("skirmish")
    await start_picking(server, (alice, server.bob))
    await (await suggest_force(alice)).click_button("Confirm")
    (sealed,) = (await alice.load_view()).list_own_sealed(DecisionKind.DEPLOY, Deploy)
    panel = await alice.run_command("orders")
    assert all(placement.design in panel for placement in sealed.placements)
    assert "🔒 Sealed" in panel
    assert "not yet confirmed" not in panel
    changed = await panel.click_button("Remove")
    draft_text, sealed_text = changed.text.split("🔒 Sealed now")
    assert "not yet confirmed" in draft_text
    assert all(placement.design in sealed_text for placement in sealed.placements)
    assert "not yet confirmed" not in await changed.click_button("Keep what is sealed")


async def test_a_changed_move_keeps_its_index_in_the_plot(server):
    await start_plotting(server)
    receipt = await seal_plot(server.alice)
    expected = await list_plotted_tags(server.alice)
    await server.alice.submit_order("move", mech=expected[0], steps="R")
    assert await list_plotted_tags(server.alice) == expected
    panel = await (await receipt.click_button("Change my orders")).select_options(
        "Change a move", expected[1]
    )
    await (await panel.click_button("A")).click_button("Confirm")
    assert await list_plotted_tags(server.alice) == expected


def test_a_changed_move_that_needs_a_later_one_follows_it_with_a_warning():
    table = create_sealed_match(
        create_unit("W1", "0509"), create_unit("W2", "0510"), create_unit("H1", "2004")
    )
    submit_plot(table, WATCHERS, create_move_order("W2", "R"), create_move_order("W1", "F"))
    view = table.match.get_view(WATCHERS)
    draft = PLOT_PANEL.edit_draft(
        view, PLOT_PANEL.replan_mech(view, PLOT_PANEL.create_draft(view), "W2"), "steps", ["F"]
    )
    assert [entry.move.mech for entry in PLOT_PANEL.get_order(view, draft).moves] == ["W1", "W2"]
    text = "\n".join(PLOT_PANEL.render_page(view, draft).lines)
    assert "so it comes later" in text
    assert "Still sealed: **W2" in text


@pytest.mark.parametrize("last_seat", [0, 1])
async def test_an_undo_of_the_last_plot_names_the_player_s_own(server, last_seat):
    await start_plotting(server)
    last_user = (server.alice, server.bob)[last_seat]
    own_tags = (await last_user.load_view()).decision.mechs
    await seal_plot(server.get_opponent(last_user))
    await seal_plot(last_user)
    quoted = re.search(r"^> .*", (await last_user.run_command("undo")).text, re.MULTILINE)[0]
    assert f"{last_user.name}'s plot" in quoted
    assert set(re.findall(r"\b[A-Z]\d\b", quoted)) <= set(own_tags)


async def test_an_undo_of_the_last_force_names_the_player_s_own(server):
    await server.start_match("skirmish")
    await start_picking(server, (server.alice, server.bob))
    for user in (server.alice, server.bob):
        await (await suggest_force(user)).click_button("Confirm")
    assert "Bob's force" in await server.bob.run_command("undo")


@pytest.mark.parametrize("attacks", ["sealed", "book"])
async def test_the_last_panel_of_a_practice_match_gives_the_result(server, attacks):
    alice = server.alice
    await alice.run_command(
        "practice", server.channel, scenario="skirmish", attacks=attacks, turns=1
    )
    while not (await alice.load_view()).state.result:
        await answer_by_tapping(alice, lambda _: False)
    receipt = [message for message in alice.list_messages() if message.is_private][-1]
    assert "Next is" not in receipt
    assert "Plan moves" not in receipt.buttons
    assert "Victory" in receipt or "draw" in receipt
