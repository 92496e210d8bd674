"""Both scenarios, each won by each side, from /challenge to the victory post."""

import hashlib
import re

import pytest

from scenarios.definition import rosters
from scenarios.files.library import load_built_in_scenarios
from tests.cogs.playing import (
    PlayStyle,
    confirm_if_asked,
    find_nearest_enemy_hex,
    get_edge_hex,
    play_until,
    submit_by_command,
    submit_by_components,
)

pytestmark = [pytest.mark.slow, pytest.mark.pictures]


def pick_watcher_designs(key):
    """Return the names of the first two designs of the Watchers' roster, sorted by `key`."""
    return [
        design.name
        for design in sorted(
            rosters.list_roster(load_built_in_scenarios()["spread-out"], 0), key=key
        )[:2]
    ]


MATCHES = {
    "Attackers": (
        "shiny-beast",
        PlayStyle(["Awesome", "Awesome", "Awesome"], find_nearest_enemy_hex, should_attack=True),
        PlayStyle(
            get_goal=lambda view, mech: (
                find_nearest_enemy_hex(view, mech) if mech.tag == "B1" else None
            )
        ),
        submit_by_command,
        "The Beast is not active",
    ),
    "Beast": (
        "shiny-beast",
        PlayStyle(["Hunchback", "Locust"]),
        PlayStyle(get_goal=find_nearest_enemy_hex, should_attack=True),
        submit_by_components,
        "The Attackers have fewer than 2 active 'Mechs",
    ),
    "Watchers": (
        "spread-out",
        PlayStyle(["Locust"]),
        PlayStyle(pick_watcher_designs(lambda design: (-design.jump, design.tons)), get_edge_hex),
        submit_by_command,
        "Two of the Watchers' intact 'Mechs are 25 or more hexes apart",
    ),
    "Hunters": (
        "spread-out",
        PlayStyle(
            ["Grasshopper", "Grasshopper", "Grasshopper"],
            find_nearest_enemy_hex,
            should_attack=True,
        ),
        PlayStyle(pick_watcher_designs(lambda design: design.tons)),
        submit_by_components,
        "The Watchers have fewer than 2 intact 'Mechs",
    ),
}


async def play_bidding_by_components(server, scenario):
    opener, opponent = await server.advance_to_bidding(scenario)
    await (
        await (await opener.get_prompt().click_button("Bid…")).fill_modal("Type a bid", "260t")
    ).click_button("Confirm")
    await opponent.get_prompt().click_button("Bid 255")
    await (
        await (await opener.get_prompt().click_button("Bid…")).select_options("Your bid", "240")
    ).click_button("Confirm")
    await confirm_if_asked(await opponent.get_prompt().click_button("Drop out"))
    return opener, opponent


@pytest.mark.parametrize("winner", MATCHES)
async def test_a_match_is_played_to_victory_across_a_restart(server, winner):
    scenario, bid_style, other_style, submit_order, _ = MATCHES[winner]
    if submit_order is submit_by_components:
        bidder, opponent = await play_bidding_by_components(server, scenario)
    else:
        bidder, opponent = await server.advance_to_deployment(scenario, tons=240)
    styles = {bidder: bid_style, opponent: other_style}
    await play_until(server, styles, submit_order, lambda view: view.state.phase == "movement")

    # A panel opened before the restart, and then the prompts posted before it, still work.
    (mover,) = await server.list_awaited_users()
    panel = await (await mover.get_prompt().click_button("Move")).select_options(
        "Other moves", "Stand still"
    )
    await server.restart_bot()
    assert "✅" in await panel.click_button("Confirm")
    await server.restart_bot()
    await submit_by_components(
        (next_user := (await server.list_awaited_users())[0]), styles[next_user]
    )
    await play_until(server, styles, submit_order, lambda view: view.state.result)

    victor = bidder if winner in ("Attackers", "Hunters") else opponent
    summary = server.spectator.get_last_post()
    assert f"🏆 **Victory** for <@{victor.id}> ({winner})" in summary
    assert MATCHES[winner][-1] in summary
    assert set(server.list_pinged_users()) == {bidder, opponent}
    seed = re.search(r"Dice seed: `(\w+)`", (await summary.click_button("Hashes")).text)[1]
    assert hashlib.sha256(seed.encode()).hexdigest() in server.spectator.list_posts()[0]
    assert "This match is over" in await victor.run_command("orders")
