"""/record and the summary's record, for repaired, altered and oversized matches."""

import gzip
import json
import re

import pytest
from sqlalchemy import func, update

from bot.records.audit import audit_record
from bot.records.commitments import RecordMismatchError
from bot.records.verdict import check_digest, format_findings
from db.models import OrderRow
from rules.errors import InvalidDataError
from tests.bot.records.sample_match import audit_attachment, read_attachment
from tests.cogs import tournaments
from tests.cogs.playing import confirm_if_asked
from tests.cogs.repairs.test_repairs import rewind_match
from tests.cogs.small_board import pair_alice_and_bob
from tests.cogs.test_uploads import create_board_file
from tests.rules.files.samples import make_named_mtf

SCENARIO = """
format = 1
name = "Scrap"
summary = "Two 'Mechs in a yard."
board = [{ letter = "W", sheet = "yard" }]
special = [{ kind = "cooling faults", side = "Reds", faults = 1, heat = 5 }]
victory = [
    { winner = "Reds", kind = "count", of = "Blues", counting = "active", fewer_than = 1 },
    { winner = "Blues", kind = "count", of = "Reds", counting = "active", fewer_than = 1 },
]

[[sides]]
name = "Blues"
tag = "B"
gunnery = 4
piloting = 5
zone = { kind = "anywhere" }
force = { designs = ["Panther PNT-9R"], fewest = 1, most = 1 }

[[sides]]
name = "Reds"
tag = "R"
bid_for = true
reserves = true
gunnery = 4
piloting = 5
zone = { kind = "anywhere" }
"""


async def apply_repair(server, subcommand, **options):
    assert "✅" in await server.organizer.run_command(
        f"repair {subcommand}", reason="Because", **options
    )


async def audit_latest_summary(server):
    """Return the audit of the latest summary's record, asserting that every order replays."""
    summary = next(
        post
        for post in reversed(server.spectator.list_posts())
        if "Hashes and proofs" in post.buttons
    )
    audit_result = await audit_attachment(summary)
    assert audit_result.replayed_count == len(audit_result.record.orders)
    assert audit_result.record.players.hash in await summary.click_button("Hashes")
    return audit_result


async def advance_to_turn_one(server):
    """Play a tournament match to turn 1 on an uploaded map, with one of Alice's Reserves."""
    alice, bob, organizer = server.alice, server.bob, server.organizer
    await organizer.run_command("scenario upload", file=("yard.board", create_board_file(6, 6)))
    assert "✅" in await organizer.run_command(
        "scenario upload", file=("scrap.toml", SCENARIO.encode())
    )
    await tournaments.create_tournament(server, alice, bob, pairings="by hand")
    await alice.run_command("reserves add", file=("ox.mtf", make_named_mtf("Ox")))
    await tournaments.announce_round(server, scenario="Scrap")
    await pair_alice_and_bob(server)
    await alice.submit_order("floor", tons="290", opening="300")
    await bob.submit_order("floor", tons="305", opening="305")
    for user in (alice, bob):
        await user.get_prompt().click_button("Ready")
    await confirm_if_asked(await bob.submit_order("deploy", mech="B1", hex="W0202"))
    await confirm_if_asked(await alice.submit_order("pick", design="Ox", hex="W0204"))
    await alice.submit_order("faults", first="B1", first_turn=3)


async def test_a_match_that_was_repaired_in_every_way_verifies(server):
    await advance_to_turn_one(server)
    bob, substitute = server.bob, server.spectator
    await apply_repair(server, "heat", mech="B1", heat=4)
    await apply_repair(server, "replace", player="Alice", substitute=substitute.member)
    await substitute.submit_order("faults", first="B1", first_turn=4)
    await apply_repair(server, "decide", result="Bob")
    first_audit = await audit_latest_summary(server)
    assert first_audit.record.opening.terms["reserves"] == [{"Ox X-1": 0}, {}]
    await apply_repair(server, "correct", result="draw")
    corrected = await audit_attachment(
        await server.organizer.run_command("record", server.channel, match=1)
    )
    assert corrected.record.players.hash in bob.get_last_post()
    assert bob.get_last_post().message.attachments
    channel, stranger = await server.create_other_guild()
    assert (await stranger.run_command("record", channel, match=1)).is_refused
    findings_text = "\n".join(format_findings(corrected))
    assert "(ruling: draw)" in findings_text
    assert first_audit.record.players.hash in findings_text
    assert re.findall(r"faults, (.*)", findings_text) == ["Spectator's predecessor", "Spectator"]
    with pytest.raises(
        InvalidDataError, match=f"holds up to order {len(first_audit.record.orders)},"
    ):
        check_digest(corrected, first_audit.record.players.hash)

    server.bot.referee.generate_seed = lambda: "the second seed"
    steps = await server.organizer.list_suggestions("repair rewind", "before")
    await rewind_match(server.organizer, next(step for step in steps if "Deployment" in step))
    for user in (bob, substitute):
        await user.get_prompt().click_button("Ready")
    await substitute.submit_order("faults", first="B1", first_turn=5)
    live_record = await read_attachment(await bob.run_command("record"), "so-far.json")
    assert b"the second seed" not in live_record
    assert [
        seeding.seed for seeding in audit_record(json.loads(live_record)).commitments.seed_segments
    ] == ["seed", None]
    await (await bob.run_command("concede")).click_button("Yes")
    final_audit = await audit_latest_summary(server)
    assert [
        (seeding.seed, seeding.dice_count > 0) for seeding in final_audit.commitments.seed_segments
    ] == [
        ("seed", True),
        ("the second seed", True),
    ]

    for user in (bob, server.alice):
        await (
            await (await user.run_command("privacy")).click_button("Remove my data")
        ).click_button("Yes")
    renamed = (await audit_attachment(await substitute.run_command("record"))).record
    assert renamed.match.hash == final_audit.record.match.hash
    assert renamed.players.hash != final_audit.record.players.hash
    assert "Bob" not in renamed.players.names


async def test_a_change_in_the_database_is_found_and_a_large_record_is_packed(server, monkeypatch):
    assert "no match in progress" in await server.alice.run_command("record")
    opener, opponent = await server.advance_to_bidding()
    await opener.run_command("bid", tons="250")
    await (await opponent.run_command("concede")).click_button("Yes")
    plain_record = await read_attachment(server.spectator.get_last_post())
    _, stranger = await server.create_other_guild()
    assert (await stranger.run_command("record", stranger.dm, match=1)).is_refused

    monkeypatch.setattr("bot.records.export.MAX_UNCOMPRESSED_BYTES", len(plain_record) - 1)
    assert (
        gzip.decompress(await read_attachment(await opener.run_command("record"), ".json.gz"))
        == plain_record
    )
    with monkeypatch.context() as patch:
        patch.setattr("bot.records.export.MAX_ATTACHMENT_BYTES", 100)
        too_large = await opener.run_command("record")
    assert "too large to send" in too_large
    assert not too_large.message.attachments

    async with server.bot.db.write() as session:
        forged = func.replace(OrderRow.events, '"tons":250', '"tons":200')
        await session.execute(update(OrderRow).values(events=forged))
    data = json.loads(
        gzip.decompress(await read_attachment(await opener.run_command("record"), ".gz"))
    )
    with pytest.raises(
        RecordMismatchError, match=re.escape("order 3 (Bidding): Its BidPlaced has tons 200")
    ):
        audit_record(data)
