"""Missions through the real bot, by buttons alone."""

from itertools import takewhile

import pytest

from rules.events import Damaged
from rules.locations import get_armor_face
from scenarios.files.library import read_built_in_text
from scenarios.model.events import RuleEffectApplied
from scenarios.model.state import DecisionKind, Phase
from tests.cogs.matches.test_records import audit_latest_summary
from tests.cogs.missions import play_to_turn, play_until_decision, submit_suggested_order
from tests.cogs.test_uploads import upload_file


@pytest.mark.parametrize("key", ["king-of-the-hill", "headhunt", "cold-start", "last-stand"])
async def test_a_mission_is_set_up_by_buttons_and_shown_in_status(server, key):
    await server.start_match(key)
    await play_to_turn(server, 1)
    expected_texts = {
        "king-of-the-hill": "Northerners 0 · Southerners 0",
        "headhunt": "Turn 1",
        "cold-start": "Winning Bid: 12 turns",
        "last-stand": "Old Anvil · Captain Ilse Varga",
    }
    assert expected_texts[key] in await server.spectator.run_command("status")


async def test_mines_are_asked_by_dm_survive_a_restart_and_show_only_to_their_owner(server):
    await server.start_match("minefield")
    sapper = await play_until_decision(server, DecisionKind.CHOOSE)
    panel = await sapper.get_last_post(sapper.dm).click_button("Choose")
    assert "Pick 6 different hexes" in await panel.fill_modal("Type the hexes…", "W0505, W0506")
    panel = await panel.fill_modal("Type the hexes…", "W0505, W0506, W0507, W0508, W0509, W0510")
    assert "Sealed: W0505" in await panel.click_button("Confirm")
    await server.restart_bot()
    await play_to_turn(server, 1)
    assert "Mines: **W0505" in await sapper.run_command("status")
    assert "W0505" not in await server.get_opponent(sapper).run_command("status")
    await (await sapper.run_command("concede")).click_button("Yes")
    assert (await server.spectator.load_view()).state.phase is Phase.OVER
    assert any("W0505" in post for post in server.spectator.list_posts())


async def test_the_list_describes_each_mission(server):
    assert "**Recon**: Light Scouts must scan" in await server.alice.run_command("scenario list")


async def test_a_full_label_from_the_list_names_its_mission(server):
    (label,) = await server.alice.list_suggestions("practice", "scenario", "recon")
    assert label.startswith("Recon · Light Scouts")
    assert "Your practice match is in" in await server.alice.run_command(
        "practice", server.channel, scenario=label
    )


async def test_a_briefing_too_long_for_a_post_is_attached_in_full_as_a_file(server):
    rule = """
        [[rules]]
        when = "turn end"
        if = {{ turn = {0}, tons = "Wolves", more_than = {{ tons = "Bears", percent = 50 }} }}
        mechs = {{ side = "Wolves", in = "north edge", is_not = ["prone", "moved", "fired"] }}
        then = {{ heat = {0}, damage = 5, piloting_roll = 1, score = 1 }}
    """
    rules = "".join(rule.format(turn) for turn in range(1, 29))
    text = read_built_in_text("headhunt").replace("Headhunt", "Wordy").split("[choices")[0] + rules
    text += '[[victory]]\nwinner = "Wolves"\nif.turn = 30\n'
    reply = await upload_file(server.organizer, "wordy.toml", text)
    assert "All of it is in briefing.md" in reply.message.embeds[0].footer.text
    (file,) = (file for file in reply.message.attachments if file.filename == "briefing.md")
    assert "turn 28" in (await file.read()).decode()


@pytest.mark.parametrize("mode", ["walk", "jump"])
async def test_a_queued_move_sets_off_a_mine_and_its_undo_survives_a_restart_and_verifies(
    server, mode
):
    text = read_built_in_text("minefield").replace("The Minefield", "Short field")
    text = text.replace('zone = "west edge"', 'zone = "E0505"').replace(
        "force = { fewest = 2 }", 'force = { designs = ["Spider SDR-5V"], most = 1 }'
    )
    text = text.replace("at_least = 2", "at_least = 1")
    assert "✅" in await upload_file(server.organizer, "short.toml", text)
    await server.start_match("Short field")
    sapper = await play_until_decision(server, DecisionKind.CHOOSE)
    raider = server.get_opponent(sapper)
    panel = await sapper.run_command("orders")
    panel = await panel.fill_modal("Type the hexes…", "E0504, E0604, E0605, E0506, E0405, E0404")
    await panel.click_button("Confirm")
    await play_to_turn(server, 1)
    while (await server.list_awaited_users()) != [raider]:
        await submit_suggested_order(server)
    await raider.submit_order("move", mech="R1")
    await raider.submit_order("queue", mech="R1", to="E0605", mode=mode)
    while not any("Revealed for the mines: **E0605**" in post for post in raider.list_posts()):
        before = (await raider.load_view()).battlefield["R1"]
        assert (await raider.load_view()).state.turn <= 2
        assert not (await submit_suggested_order(server)).is_refused
    damaged_mech = (await raider.load_view()).battlefield["R1"]
    assert sum(damaged_mech.armor.values()) < sum(before.armor.values())
    assert "E0604" not in await raider.run_command("status")
    # `before` is too early: the order that plays the queue can also resolve turn 1's weapon fire.
    events, _ = await server.bot.match_repository.load_history(
        await server.bot.match_repository.find_match_id_by_thread(server.thread.id)
    )
    expected_armor = dict(damaged_mech.design.armor)
    for event in takewhile(lambda event: not isinstance(event, RuleEffectApplied), events):
        if isinstance(event, Damaged) and event.mech == "R1":
            expected_armor[get_armor_face(event.location, event.rear)] -= event.armor

    await raider.run_command("undo")
    await server.restart_bot()
    await sapper.get_last_post().click_button("Agree")
    restored_mech = (await raider.load_view()).battlefield["R1"]
    assert restored_mech.hex == before.hex != damaged_mech.hex
    assert restored_mech.armor == expected_armor != damaged_mech.armor
    assert [decision.kind for decision in (await sapper.load_view()).pending_decisions] == [
        DecisionKind.CHOOSE
    ]
    assert not (await submit_suggested_order(server)).is_refused
    await (await raider.run_command("concede")).click_button("Yes")
    await audit_latest_summary(server)
