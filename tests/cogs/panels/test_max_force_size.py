"""A force of 25 'Mechs stays within Discord's limits, which SimCord enforces."""

import pytest

from scenarios.model.state import DecisionKind
from tests.cogs.match_setup import set_up_match

pytestmark = pytest.mark.usefixtures("fixed_scenarios")
WATCHERS = ["Stalker", "Panther", "Rifleman"]
POSITIONS = {f"W{n}": f"E{n + 1:02}12 N" for n in (1, 2, 3)} | {
    f"H{n + 1}": f"E{n % 7 + 1:02}{n // 7 + 4:02} S" for n in range(25)
}


async def test_twenty_five_are_deployed_with_a_paged_list_of_designs(server):
    attacker, beast = await server.advance_to_deployment("shiny-beast", 2500)
    await (await beast.run_command("deploy")).click_button("Confirm")
    panel = await attacker.run_command("orders")
    first_page = panel.list_options("Add")
    panel = await panel.select_options("Add", "➡️ More")
    assert len({*first_page[:-1], *panel.list_options("Add")[:-1]}) == 42
    panel = await panel.click_button("Suggest a force")
    assert "25 picks, 2500 tons" in panel
    assert len(panel.list_options("Adjust")) == 25
    assert "at most 25" in await attacker.run_command("pick", design="Wasp")
    await panel.click_button("Confirm")
    assert len((await beast.get_prompt().click_button("Possess")).list_options("Whom")) == 25
    assert "A25" in await server.spectator.run_command("status")


async def test_their_volleys_are_previewed_reported_and_logged(server):
    watcher, hunter = await set_up_match(
        server, WATCHERS, ["Stalker"] * 25, POSITIONS, until=DecisionKind.FIRE
    )
    panel = await watcher.get_prompt().click_button("Declare attacks")
    assert len(panel.list_options("Target")) == 25
    assert "**At H25 Stalker**" in await panel.select_options("Target", "At H25")
    await (await watcher.run_command("orders")).click_button("Confirm")
    panel = await hunter.get_prompt().click_button("Declare attacks")
    assert "pick a 'Mech to see its volley" in panel
    await panel.click_button("Confirm all")

    report = next(post for post in server.spectator.list_posts() if "fires at" in post)
    assert all(f"**H{n} Stalker** fires at" in report for n in range(1, 26))
    page, log = await report.click_button("Every roll"), ""
    while "Next" in page.buttons:
        log, page = log + page.text, await page.click_button("Next")
    assert all(f"**H{n} Stalker** fires" in log + page.text for n in range(1, 26))
    if not (await hunter.load_view()).state.result:
        await (await watcher.run_command("concede")).click_button("Yes")
    assert "**H25 Stalker**" in server.spectator.get_last_post()
