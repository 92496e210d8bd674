"""A panel names the cause when it leaves an order out, or when an order will not be played."""

from dataclasses import replace

import pytest

from render.previews.attacks import preview_shot
from rules.attacks.weapon_plan import Shot, Volley
from scenarios.model.state import DecisionKind
from tests.cogs.match_setup import set_up_match

pytestmark = pytest.mark.usefixtures("fixed_scenarios")
POSITIONS = {"W1": "W0310 N", "W2": "W1212 N", "W3": "W0812 N", "H1": "W1208 S", "H2": "E1601 S"}
WARNING = "broken already, so the queue will stop. H1 Wasp has ended its move at range 2"


async def test_a_queue_with_a_broken_condition_warns_and_asks_before_it_is_stored(server):
    first_force = ["Panther", "Hunchback", "Rifleman"]
    watcher, hunter = await set_up_match(server, first_force, ["Wasp", "Atlas"], POSITIONS)
    await watcher.submit_order("move", mech="W1")
    # H1 is at range 3, but has not ended its move.
    assert "⚠️" not in await watcher.run_command("queue", mech="W2", to="W1211", unless_within=3)
    await hunter.submit_order("move", mech="H1", steps="F")
    assert "⚠️" not in await watcher.run_command("queue", mech="W2", to="W1211", unless_within=1)

    panel = await watcher.run_command("queue", mech="W2", to="W1211", unless_within=2)
    assert WARNING in panel
    question = await panel.click_button("Confirm")
    assert WARNING in question
    assert question.buttons == ["Yes, I am sure", "No, go back"]
    assert not (await watcher.load_view()).plans.notice

    panel = await (await question.click_button("No")).select_options(
        "Condition", "Play it whatever"
    )
    assert "⚠️" not in panel
    assert "✅" in await panel.click_button("Confirm")


async def test_the_move_panel_lists_the_restrictions_on_a_possessed_mech(server):
    beast, _ = await set_up_match(
        server, [], ["Panther", "Wasp"], {"A1": "E1502 N", "A2": "E1503 N"}
    )
    expected = (
        "A possessed 'Mech may not charge, make a death from above, eject, enter an edge hex or "
        "leave the map."
    )
    assert expected in await (await beast.run_command("orders")).select_options("Which 'Mech", "A1")
    assert "may not" not in await beast.run_command("move", mech="B1")


async def test_a_shot_that_exceeds_the_heat_cap_names_it(server):
    positions = {"A1": "E1005 S", "A2": "E1007 N"}
    beast, _ = await set_up_match(
        server, [], ["Awesome", "Jenner"], positions, DecisionKind.FIRE, possessed="A2"
    )
    panel = await beast.run_command("fire", mech="A2", target="A1", weapons="1 2 3")
    assert "but not with the shots now chosen (over the heat cap of 10)" in panel


async def test_a_shot_that_needs_another_twist_or_arm_names_that(server):
    positions = {"W1": "W0910 N", "H1": "W0711 N", "H2": "W1111 N"}
    watcher, _ = await set_up_match(
        server, ["Stalker", "Panther"], ["Wasp"] * 2, positions, DecisionKind.FIRE
    )
    battlefield = (await watcher.load_view()).battlefield
    weapons = battlefield["W1"].design.weapons
    left, right, torso, other_torso = (
        next(index for index, mount in enumerate(weapons) if mount.location == location)
        for location in ("LA", "RA", "LT", "RT")
    )
    prospect = preview_shot(
        battlefield, Volley("W1", (Shot(torso, "H1"),)), Shot(other_torso, "H2")
    )
    assert str(prospect).endswith("shots now chosen (they need another twist)")
    battlefield = battlefield.replace_mech(replace(battlefield["W1"], prone=True))
    prospect = preview_shot(battlefield, Volley("W1", (Shot(left, "H1"),)), Shot(right, "H2"))
    assert str(prospect).endswith("shots now chosen (prone, it fires from one arm only)")
