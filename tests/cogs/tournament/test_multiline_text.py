"""A note or a reason keeps its line breaks, and each line stays inside the quote."""

from tests.cogs import tournaments
from tests.cogs.repairs.test_repairs import find_last_post, run_repair

TEXT = "Bring dice.\n# No *proxies*\nRules: https://a.example/rules"
QUOTE = "> Bring dice.\n> \\# No \\*proxies\\*\n> Rules: "


async def test_a_note_keeps_its_lines_in_the_announcement_and_in_a_correction(server):
    await tournaments.announce_round(server, note=TEXT)
    assert f"{QUOTE}<https://a.example/rules>\n" in tournaments.find_channel_post(
        server, "The scenario is"
    )
    await server.organizer.run_command("round correct", server.channel, note="One\n\n\n\nTwo")
    for text in ("A correction by", "The scenario is"):
        assert "> One\n> \n> Two" in tournaments.find_channel_post(server, text)


async def test_a_note_of_many_lines_loses_no_text(server):
    await tournaments.announce_round(server, note="x\n" * 349 + "Z")
    post = tournaments.find_channel_post(server, "The scenario is")
    assert post.message.content.count("\n> ") == 20
    assert "x x Z\n-# It ends" in post


async def test_a_reason_keeps_its_lines(server):
    await server.start_match()
    await server.bob.run_command("judge", reason=TEXT)
    await run_repair(server.organizer, "resume", reason=TEXT)
    assert QUOTE in find_last_post(server.alice, "calls a judge")
    assert QUOTE in find_last_post(server.alice, "Repair")
