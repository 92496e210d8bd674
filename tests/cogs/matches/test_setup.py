"""Forces, deployment, smoke, cooling faults and possession, in Discord."""

import hashlib

import pytest

from scenarios.model.state import DecisionKind
from tests.cogs.match_setup import set_up_match

pytestmark = pytest.mark.usefixtures("fixed_scenarios")
TWO_MECH_FORCE = ["Panther", "Hunchback"]


async def advance_to_attacker_deployment(server, tons=200):
    attacker, beast = await server.advance_to_deployment("shiny-beast", tons)
    await (await beast.get_prompt().click_button("Pick and deploy")).click_button("Confirm")
    return attacker


async def test_autocomplete_offers_affordable_designs_and_the_free_hexes(server):
    attacker = await advance_to_attacker_deployment(server, 120)
    panel = await attacker.run_command("pick", design="atlas", hex="e1501", facing="south-west")
    assert "**20 tons left.**" in panel
    assert "Atlas AS7-D (100 t) · E1501 SW" in panel
    designs = await attacker.list_suggestions("pick", "design")
    assert [design.split()[0] for design in designs] == ["Locust", "Stinger", "Wasp"]
    assert "20 t, leaves 0" in designs[0]
    hexes = await attacker.list_suggestions("pick", "hex", "E150")
    assert [label.split()[0] for label in hexes] == [f"E150{row}" for row in range(2, 7)]
    assert await attacker.list_suggestions("unpick", "mech") == ["A1 Atlas · E1501"]


@pytest.mark.parametrize("name", ["hunchback", "hbk4g", " “HBK-4G” ", "Hunchback  hbk 4g"])
async def test_a_design_is_named_loosely(server, name):
    attacker = await advance_to_attacker_deployment(server)
    assert "**A1** Hunchback HBK-4G" in await attacker.run_command("pick", design=name)


async def test_a_refused_pick_gives_the_reason_and_leaves_the_force_alone(server):
    attacker = await advance_to_attacker_deployment(server, 120)
    await attacker.run_command(
        "pick", design="Hunchback", hex="1501"
    )  # on both sheets, legal on one
    for options, reason in [
        ({"design": "hunchbak"}, "Did you mean Hunchback HBK-4G?"),
        ({"design": "Atlas"}, "30 over the 120"),
        ({"design": "Shiny Beast"}, "cannot field"),
        ({"design": "Wasp", "hex": "E1507"}, "within 5 hexes of E1501"),
        ({"design": "Wasp", "hex": "3101"}, "E1501 is taken"),
        ({"design": "Wasp", "facing": "east"}, "N, NE, SE, S, SW or NW"),
    ]:
        reply = await attacker.run_command("pick", **options)
        assert reply.is_refused
        assert reason in reply
    assert "1 pick, 50 tons" in await attacker.run_command("deploy")


async def test_a_force_of_one_is_warned_and_asked_twice(server):
    attacker = await advance_to_attacker_deployment(server)
    panel = await attacker.run_command("pick", design="Atlas")
    assert "all but lost" in panel
    question = await panel.click_button("Confirm")
    assert "all but lost" in question
    assert (await attacker.load_view()).state.deployed == 1
    await question.click_button("Yes")
    assert (await attacker.load_view()).state.deployed == 2


async def test_a_deployment_is_adjusted_by_tapping(server):
    attacker = await advance_to_attacker_deployment(server)
    panel = await (await attacker.get_prompt().click_button("Pick and deploy")).click_button(
        "Suggest a force"
    )
    assert "**0 tons left.**" in panel
    panel = await (await panel.select_options("Adjust", "A2")).fill_modal("Move A2", "e 16 01")
    panel = await (await panel.select_options("Facing", "A2 faces NW")).select_options(
        "Adjust", "A4"
    )
    assert (await panel.click_button("A4's record sheet")).message.attachments
    await (await panel.click_button("Remove A4")).click_button("Confirm")
    view = await attacker.load_view()
    assert [mech.tag for mech in view.state.mechs] == ["B1", "A1", "A2", "A3"]
    assert (
        view.board.format_hex(view.battlefield["A2"].hex),
        view.battlefield["A2"].facing.name,
    ) == ("E1601", "NW")


async def test_a_force_is_drafted_while_the_other_side_deploys(server):
    attacker, beast = await server.advance_to_deployment("shiny-beast")
    panel = await (await attacker.get_prompt().click_button("Draft my force")).select_options(
        "Add", "Wasp"
    )
    assert "This is a draft" in panel
    assert "Confirm" not in panel.buttons
    await beast.submit_order("deploy", hex="W0117", facing="ne")
    assert "Wasp WSP-1A" in await attacker.get_prompt().click_button("Pick and deploy")


async def test_the_watchers_stay_together_when_one_is_moved(server):
    _, watcher = await server.advance_to_deployment()
    for design in ("Panther", "Hunchback", "Hatchetman", "Firestarter"):
        await watcher.run_command("pick", design=design)
    assert "Which sheet do you mean: W0210 or E0210?" in await watcher.run_command(
        "deploy", mech="w3", hex="0210"
    )
    await watcher.submit_order("deploy", mech="w3", hex="W0210")
    view = await watcher.load_view()
    assert view.board.format_hex(view.battlefield["W3"].hex) == "W0210"
    assert max(mech.hex.get_range_to(view.battlefield["W3"].hex) for mech in view.state.mechs) <= 2


async def test_smoke_is_offered_and_can_be_moved(server):
    watcher, _ = await set_up_match(
        server, TWO_MECH_FORCE, TWO_MECH_FORCE, {}, until=DecisionKind.SMOKE
    )
    assert "each in a different hex" in await watcher.run_command(
        "smoke", hexes="W0101 W0101 W0102"
    )
    assert "like W1503" in await watcher.run_command("smoke", hexes="here and there")
    panel = await (await watcher.run_command("orders")).fill_modal("Move cloud 1", "E0116")
    assert "**E0116**, and ⚠️ gone before turn 1" in panel
    await panel.click_button("Confirm")
    assert "Smoke rises in E0116" in watcher.get_last_post()


async def test_cooling_faults_are_chosen_in_a_dm_and_only_hashes_are_posted(server):
    watcher, hunter = await set_up_match(
        server, TWO_MECH_FORCE, TWO_MECH_FORCE, {}, until=DecisionKind.FAULTS
    )
    invitation = hunter.get_last_post(hunter.dm)
    assert "Match 1" in invitation
    assert "Spread out" in invitation
    assert not watcher.list_messages(watcher.dm)
    panel = await (await invitation.click_button("Choose")).select_options("Pick 2", "W1", "W2")
    assert "Match 1" in panel
    assert "Confirm" not in panel.buttons
    await (await panel.fill_modal("Type the turns", "1, 77")).click_button("Confirm")
    sealed = server.spectator.get_prompt()
    assert sealed.text.count("has sealed a cooling fault") == 2
    assert "77" not in sealed.text.split()

    await (await watcher.run_command("concede")).click_button("Yes")
    summary = server.spectator.get_last_post()
    assert "Cooling fault: W2 Hunchback, turn 77 (the match ended before it came)" in summary
    proofs = (await (await summary.click_button("Hashes")).message.attachments[0].read()).decode()
    revealed_texts = [line[6:] for line in proofs.splitlines() if line.startswith("text: ")][1:]
    assert len(revealed_texts) == 2
    assert all(hashlib.sha256(text.encode()).hexdigest() in sealed for text in revealed_texts)


async def test_with_dms_closed_the_faults_are_chosen_privately_in_the_thread(server):
    server.alice.close_dms()
    server.bob.close_dms()
    _, hunter = await set_up_match(
        server, TWO_MECH_FORCE, TWO_MECH_FORCE, {}, until=DecisionKind.FAULTS
    )
    assert "I cannot DM you" in hunter.get_last_post()
    panel = await hunter.get_prompt().click_button("Choose cooling faults")
    assert panel.is_private
    assert "different" in await hunter.run_command(
        "faults", first="W1", first_turn=1, second="panther"
    )
    faults = {"first": "W1", "first_turn": 3, "second": "W2", "second_turn": 3}
    assert "Sealed: W1 Panther on turn 3" in await hunter.submit_order("faults", **faults)
    assert not any("on turn 3" in message for message in server.spectator.list_messages())


async def test_a_possessed_mech_is_labelled_for_each_reader(server):
    beast, attacker = await set_up_match(server, [], TWO_MECH_FORCE, {}, until=DecisionKind.POSSESS)
    assert "cannot be possessed" in await beast.run_command("possess", mech="B1")
    await beast.submit_order("possess", mech="hunchback")
    assert "**A2 Hunchback** is possessed by the Beast" in attacker.get_last_post()
    assert "A2 Hunchback (yours this turn)" in await beast.run_command("status")
    assert "A2 Hunchback (yours, possessed)" in await attacker.run_command("status")
    assert "A2 Hunchback (possessed)" in await server.spectator.run_command("status")


async def test_a_recap_keeps_each_hash_under_its_sentence(server):
    watcher, hunter = await set_up_match(
        server, TWO_MECH_FORCE, TWO_MECH_FORCE, {}, until=DecisionKind.FAULTS
    )
    await hunter.submit_order("faults", first="W1", first_turn=3, second="W2", second_turn=3)
    lines = (await watcher.get_prompt().click_button("Plan moves")).text.splitlines()
    hashes = [index for index, line in enumerate(lines) if line.startswith("-# `")]
    assert len(hashes) == 2
    assert all("has sealed" in lines[index - 1] for index in hashes)
