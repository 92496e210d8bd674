"""A draw at a table is reported and confirmed like a win."""

import pytest

from tests.bot.records.sample_match import audit_attachment
from tests.cogs import tournaments
from tests.cogs.repairs.test_repairs import find_last_post

pytestmark = pytest.mark.usefixtures("fixed_scenarios")


async def test_a_draw_in_a_mission_is_confirmed_by_the_opponent(server):
    alice, bob = server.alice, server.bob
    await server.start_match("king-of-the-hill", rated=True)
    assert "A draw" in await alice.list_suggestions("report", "winner")
    assert "Which side?" in await alice.run_command("report", winner="Alice")
    side = (await alice.load_view()).scenario.sides[1]
    assert not (await alice.run_command("report", winner="draw", side=side.name)).is_refused
    assert f"Alice played {side.display_name}" in find_last_post(
        bob, "reports, from a table, a draw."
    )
    assert (await find_last_post(alice, "reports").click_button("Confirm")).is_refused
    await find_last_post(bob, "reports").click_button("Confirm")
    assert "**A draw**. They played at a table" in bob.get_last_post()
    assert "A draw, at a table" in await bob.run_command("matches")
    assert (await bob.run_command("ladder", server.channel)).text.count("0-1-0") == 2
    assert (await audit_attachment(await bob.run_command("record"))).is_fully_replayed


@pytest.mark.slow
async def test_a_reported_draw_is_proposed_on_the_dashboard_and_scores_a_half(server):
    await tournaments.create_tournament(server, server.alice, server.bob)
    await tournaments.announce_round(server)
    await server.alice.run_command("report", winner="A draw")
    await server.advance_hours(15 * 24)
    dashboard = await server.organizer.run_command("tournament dashboard", server.channel)
    assert "Alice **reported** a draw" in dashboard
    assert "Proposed: **a draw**" in dashboard
    await find_last_post(server.bob, "reports").click_button("Confirm")
    assert await tournaments.fetch_points(server) == {"Alice": 0.5, "Bob": 0.5}
