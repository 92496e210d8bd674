"""A sized challenge, from the channel to the result, with the host's library."""

import pytest

from rules.board import Paving
from rules.events import Moved
from rules.hexes import Hex
from rules.moves.reach import find_destinations
from scenarios.model.state import DecisionKind
from scenarios.opponent.travel import TravelMap
from tests.bot.records.sample_match import audit_attachment
from tests.cogs.missions import submit_suggested_order
from tests.cogs.skirmishes import (
    add_to_library,
    concede_match,
    confirm_order,
    open_force_panel,
    open_skirmish,
    place_all_mechs,
)
from tests.cogs.test_uploads import TOWN_MAP, create_board_file, upload_file
from tests.external_files import FILES_DIRECTORY
from tests.rules.files.samples import make_named_mtf

LIBRARY = {
    "Brute.mtf": make_named_mtf("Brute"),
    "16x17 Highway.board": create_board_file(h0101="road:1"),
}


async def move_toward(user, tag, goal):
    """Move the 'Mech `tag` toward the hex `goal`, using the panel's modal."""
    view = await user.load_view()
    costs, hexes_by_mode = (
        TravelMap(view.board).get_costs_to_hex(goal),
        find_destinations(view.battlefield, view.battlefield[tag]),
    )
    hex = min(hexes_by_mode["walk"] | hexes_by_mode["run"], key=lambda hex: (costs[hex], hex))
    panel = await user.run_command("move", mech=tag)
    await confirm_order(await panel.fill_modal("Go to hex", view.board.format_hex(hex)))


@pytest.mark.slow
@pytest.mark.pictures
@pytest.mark.skipif(not FILES_DIRECTORY.is_dir(), reason="needs Grassland 2 and a real force")
async def test_from_an_open_challenge_over_a_bridge_to_a_rated_result(server, tmp_path):
    alice, bob, name = server.alice, server.bob, "16x17 Grassland 2.board"
    await add_to_library(
        server, tmp_path / "mm", {name: (FILES_DIRECTORY / "boards" / "boxed" / name).read_bytes()}
    )
    await open_skirmish(server, "Accept, rated", map="grassland 2", battle_value=2500, rated=True)
    assert "A step along a road or bridge" in alice.list_posts()[0]
    file = "twins.mul", (FILES_DIRECTORY / "forces" / "twins.mul").read_bytes()
    panel = await alice.run_command("force upload", file=file)
    assert "Right 3/5 · 1,249 BV" in panel
    assert "210 BV left" in panel
    await confirm_order(panel)
    panel = await (await open_force_panel(bob)).select_options("Add a 'Mech", "Locust")
    panel = await (await panel.select_options("Show one weight", "100 tons")).select_options(
        "Add a 'Mech", "Atlas"
    )
    await confirm_order(await panel.fill_modal(panel.buttons[-2], "Anvil", "", "5"))
    await place_all_mechs(server)

    view = await bob.load_view()
    tag = next(mech.tag for mech in view.state.mechs if mech.design.chassis == "Locust")
    goals = [Hex(4, 10), Hex(10, 7)]  # the road at each end of the bridge
    while goals:
        view = await bob.load_view()
        assert view.state.turn < 12
        if view.battlefield[tag].hex == goals[0]:
            goals.pop(0)
        elif (
            view.decision in view.pending_decisions
            and view.decision.kind is DecisionKind.MOVE
            and tag in view.decision.mechs
        ):
            await move_toward(bob, tag, goals[0])
        elif view.pending_decisions[0].kind is DecisionKind.FIRE:
            user = (await server.list_awaited_users())[0]
            for mech in (await user.load_view()).decision.mechs:
                panel = await user.run_command("fire", mech=mech, weapons="none")
            await confirm_order(panel)
        else:
            await submit_suggested_order(server)
    _, events = await server.bot.match_repository.load_history(1)
    visited_hexes = {hex for event in events if isinstance(event, Moved) for hex in event.path}
    assert Hex(7, 9) in visited_hexes
    assert view.board[Hex(7, 9)].road.kind is Paving.BRIDGE

    await concede_match(alice)
    assert (await audit_attachment(bob.get_last_post())).is_fully_replayed
    result = bob.get_last_post(server.channel)
    assert "Victory" in result
    assert "Bob 1053 (+53) and Alice 947 (-53)" in result
    assert "**1. Bob** 1053? · 1-0-0" in await alice.run_command("ladder", server.channel)


async def test_a_suggested_force_reaches_turn_1_in_few_taps(server):
    await open_skirmish(server)
    for user in (server.alice, server.bob):
        await confirm_order(await (await open_force_panel(user)).click_button("Suggest a force"))
    await place_all_mechs(server)
    view = await server.alice.load_view()
    assert view.state.turn == 1
    assert len(view.state.mechs) == 8
    assert max(server.alice.tap_count, server.bob.tap_count) <= 8


async def test_a_library_design_is_secret_until_shown_and_outlives_the_library(server, tmp_path):
    alice, bob = server.alice, server.bob
    await add_to_library(server, tmp_path / "mm", LIBRARY)
    await open_skirmish(server, map="By lot", second_map="Highway", turned="second map", mechs=1)
    assert (
        "up to 1 'Mech, on a map drawn by lot and 16x17 Highway (turned)"
        in bob.list_posts(server.channel)[0]
    )
    assert (await alice.load_view()).board[Hex(32, 17)].road
    assert (await alice.list_suggestions("pick", "design", "bru"))[0].startswith("Brute X-1 · 70 t")
    panel = await (await open_force_panel(alice)).fill_modal("Search…", "brute", "", "")
    assert panel.list_options("Add a 'Mech") == ["Brute X-1"]
    panel = await panel.select_options("Add a 'Mech", "Brute")
    assert "**Brute X-1**" in await panel.click_button(panel.buttons[1])
    await confirm_order(panel)
    record = await (await bob.run_command("record")).message.attachments[0].read()
    assert b"Brute" not in record
    assert "Brute" not in await bob.run_command("status")
    await server.bot.library.remove_source(str(tmp_path / "mm"))
    await server.restart_bot()

    await confirm_order(await bob.run_command("pick", design="Wasp"))
    assert any("Brute X-1" in post for post in bob.list_posts())
    await bob.run_command("undo")
    await alice.get_last_post().click_button("Agree")
    await server.restart_bot()
    await confirm_order(await alice.run_command("pick", design="Locust"))
    await confirm_order(await bob.run_command("orders"))
    await place_all_mechs(server)
    await concede_match(bob)
    assert (await audit_attachment(bob.get_last_post())).is_fully_replayed
    assert "no longer in the host's library" in await bob.get_last_post(
        server.channel
    ).click_button("Rematch")


async def test_the_library_is_offered_everywhere_but_in_the_tournament_scenarios(server, tmp_path):
    organizer = server.organizer
    await add_to_library(server, tmp_path / "mm", LIBRARY)
    channel, stranger = await server.create_other_guild()
    assert "**Brute X-1**" in await stranger.run_command("sheet", channel, name="brute x1")
    assert "1 road" in await stranger.run_command("scenario show", channel, name="16x17 Highway")
    remapped = await organizer.run_command(
        "scenario remap", server.channel, scenario="duel", map="Highway"
    )
    assert "✅" in remapped
    assert "16x17 Highway (A)" in remapped
    hunters, _ = await server.advance_to_deployment()
    assert not await hunters.list_suggestions("pick", "design", "brute")
    assert (await hunters.run_command("pick", design="Brute X-1")).is_refused


async def test_a_size_that_cannot_be_played_is_refused_before_anything_is_posted(server):
    await upload_file(server.organizer, "Odd.board", create_board_file(15, 17))
    for command in ("challenge", "practice"):
        for options, text in (
            ({"scenario": "spread-out", "battle_value": 3000}, "has a bid"),
            ({"map": "Odd", "turned": "map"}, "even number of columns"),
            ({"map": "Odd", "turned": "both"}, "To turn a map, name it"),
            ({"second_map": "Odd"}, "Give `map` too"),
            ({"map": "Nowhere"}, "I know no map"),
        ):
            assert text in await server.alice.run_command(command, server.channel, **options)
    assert not server.alice.list_posts(server.channel)
    assert not server.channel.threads


async def test_the_briefing_names_fallback_terrain(server):
    await upload_file(server.organizer, *TOWN_MAP, other_terrain="rough")
    await open_skirmish(server, scenario="headhunt", map="Town", turns=4, battle_value=2000)
    briefing = server.alice.list_posts()[0]
    assert "building (1 hex) as rough" in briefing
    assert "up to 2,000 BV" in briefing


async def test_a_mech_is_placed_in_a_hex_that_is_picked_by_taps(server):
    await open_skirmish(server)
    for user in (server.alice, server.bob):
        await confirm_order(await (await open_force_panel(user)).click_button("Suggest a force"))
    (user,) = await server.list_awaited_users()
    panel = await user.get_prompt().click_button("Place a 'Mech")
    panel = await panel.select_options("Pick ", panel.list_options("Pick ")[-1])
    label = next(name for name in panel.list_options("Pick ") if name not in panel.text)
    await confirm_order(await panel.select_options("Pick ", label))
    view = await user.load_view()
    assert [view.board.format_hex(mech.hex) for mech in view.state.mechs] == [label]
