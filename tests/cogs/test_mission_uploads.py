"""Copying a mission onto other maps, and checking a mission's record."""

import re
from hashlib import sha256

from bot.records.verdict import format_findings
from scenarios.files.library import read_built_in_text
from scenarios.model.state import DecisionKind
from tests.bot.records.sample_match import read_attachment
from tests.cogs.matches.test_records import audit_latest_summary
from tests.cogs.missions import play_to_turn, play_until_decision, submit_suggested_order
from tests.cogs.test_uploads import run_scenario_command, upload_file


async def test_a_mission_that_needs_two_maps_says_so_when_it_is_remapped_onto_one(server):
    options = {"scenario": "headhunt", "map": "Old Forest"}
    rejection = await run_scenario_command(server.organizer, "remap", **options)
    assert rejection.is_refused
    assert "lacks: E1009, W0709" in rejection
    assert "`east` adds a second" in rejection
    assert "sides.0" not in rejection
    assert not (
        await run_scenario_command(server.organizer, "remap", east="Fen Crossing", **options)
    ).is_refused


async def test_a_remapped_mission_keeps_its_own_sheet_letters(server):
    text = (
        read_built_in_text("headhunt").replace('letter = "W"', 'letter = "L"').replace("W07", "L07")
    )
    await upload_file(server.organizer, "left.toml", text.replace("Headhunt", "Left"))
    options = {"scenario": "Left", "map": "Old Forest", "east": "Fen Crossing"}
    assert "Old Forest (L)" in await run_scenario_command(server.organizer, "remap", **options)


async def test_the_one_hash_posted_for_six_mines_is_the_one_that_verify_prints(server):
    await server.start_match("minefield")
    sapper = await play_until_decision(server, DecisionKind.CHOOSE)
    await submit_suggested_order(server)
    thread = "\n".join(post.text for post in server.spectator.list_posts())
    (digest,) = set(re.findall(r"has sealed 6 picks\.\n-# `([0-9a-f]{64})`", thread))
    await (await sapper.run_command("concede")).click_button("Yes")
    assert any(digest in line for line in format_findings(await audit_latest_summary(server)))
    proofs = await read_attachment(
        await server.spectator.get_last_post().click_button("Hashes"), "proofs.txt"
    )
    (text,) = re.findall(rf"hash: {digest}\ntext: (.*)", proofs.decode())
    assert sha256(text.encode()).hexdigest() == digest


async def test_headhunt_with_one_mech_a_side_verifies_after_a_concession(server):
    await server.start_match("headhunt", mechs=1)
    await play_to_turn(server, 1)
    await (await server.alice.run_command("concede")).click_button("Yes")
    assert (await audit_latest_summary(server)).is_fully_replayed
