"""Read-only commands, and conceding."""

import json
import re

import pytest

from render.help import TOPICS
from tests.cogs.match_setup import set_up_match

POSITIONS = {"W1": "W0504 S", "W2": "W0705 S", "H1": "W0507 N", "H2": "W0708 N"}


@pytest.fixture
async def players(server, fixed_scenarios):
    return await set_up_match(server, ["Panther", "Hunchback"], ["Wasp", "Atlas"], POSITIONS)


def get_alt_texts(reply):
    return {attachment.filename: attachment.description for attachment in reply.message.attachments}


async def test_status_gives_the_turn_who_is_awaited_and_every_mech(server, players):
    await server.modify_mechs(H2={"heat": 9, "prone": True})
    status = await server.spectator.run_command("status")
    assert status.is_private
    assert "Turn 1 · Movement" in status
    assert "widest pair 2 of 25" in status
    assert f"<@{players[0].id}> (Watchers): move a 'Mech" in status
    assert "**H2 Atlas** W0708 N · armor 304/304, heat 9 (-1 MP, +1 to hit), prone" in status


@pytest.mark.pictures
async def test_the_map_pairs_an_overview_with_a_close_up(server, players):
    alt_texts = get_alt_texts(await server.spectator.run_command("map", around="atlas"))
    assert list(alt_texts) == ["map.jpg", "close-up.jpg"]
    assert "W0708" in alt_texts["close-up.jpg"]


async def test_line_of_sight_names_the_obstruction(server, players):
    run_command = server.spectator.run_command
    sight_reply = await run_command("los", **{"from": "W1", "to": "wasp"})
    assert "range 3" in sight_reply
    assert "1 hex of heavy woods: +2 to hit" in sight_reply
    assert get_alt_texts(sight_reply)
    assert "**Blocked** by higher ground at W0706" in await run_command(
        "los", **{"from": "W2", "to": "H2"}
    )
    assert "**In sight**." in await run_command("los", **{"from": "e 01 01", "to": "1705"})
    assert "Which sheet" in await run_command("los", **{"from": "0101", "to": "H1"})


@pytest.mark.pictures
async def test_a_sheet_shows_a_mech_in_play_or_any_design(server, players):
    await server.modify_mechs(H2={"heat": 9})
    assert "heat 9" in await players[0].run_command("sheet", name="h2")
    assert "**Atlas AS7-D**: 100 t" in await players[0].run_command("sheet", name="Atlas AS7-D")
    dm_reply = await server.spectator.run_command("sheet", server.spectator.dm, name="mad3r")
    assert "Marauder" in get_alt_texts(dm_reply)["record-sheet.png"]
    assert "Did you mean Marauder" in await server.spectator.run_command("sheet", name="marrauder")
    assert (await players[0].list_suggestions("sheet", "name", "atl"))[0] == "H2 Atlas · W0708"


async def test_matches_lists_those_that_wait_for_you_first(server):
    assert "None yet" in await server.alice.run_command("matches")
    await server.start_match("shiny-beast")
    await server.start_match("spread-out")
    await server.alice.run_command("ready")
    listing = await server.alice.run_command("matches", server.alice.dm)
    assert re.findall(r"\*\*Match (\d)", listing.text) == ["1", "2"]
    assert "Your turn to press Ready" in listing
    assert "Waiting for Bob" in listing
    assert "Match 1" in await (await listing.click_button("Match 1")).click_button("Ready")


async def test_a_server_never_sees_another_servers_matches(server):
    await server.start_match()
    other_guild = server.env.create_guild("Elsewhere")
    channel, alice = (
        other_guild.create_text_channel("x"),
        other_guild.add_member(server.alice.member.user),
    )
    await server.env.settle()
    assert "None yet" in (await alice.slash(channel, "matches")).response.embeds[0].description
    assert "not one of yours" in (await alice.slash(channel, "status", match=1)).response.content


async def test_help_pages_name_only_commands_that_exist_and_name_them_all(server):
    page, named_commands = await server.spectator.run_command("help"), set()
    for topic in [*TOPICS][1:] + [*TOPICS][:1]:
        page = await page.click_button(topic)
        named_commands |= set(re.findall(r"(?:\*\*|<)/(\w+)", page.text))
    commands = {
        name.split()[0] for name in server.organizer.member.available_commands(server.channel)
    }
    assert named_commands == commands - {"help"}
    await server.restart_bot()
    assert re.search(r"</orders:\d+> opens", (await server.spectator.run_command("help")).text)


async def test_conceding_asks_twice_and_ends_the_match(server, players):
    watcher, hunter = players
    assert "not playing" in await server.spectator.run_command("concede")
    assert "Match 1" in await (await hunter.run_command("concede", hunter.dm)).click_button("No")
    assert not (await hunter.load_view()).state.result
    last_prompt = watcher.get_prompt()
    await (await hunter.run_command("concede")).click_button("Yes")
    summary = watcher.get_last_post()
    assert (
        f"**Victory** for <@{watcher.id}> (Watchers) on turn 1. <@{hunter.id}> conceded" in summary
    )
    assert "**H2 Atlas**: armor 304/304 · never left W0708" in await summary.click_button("Fates")
    assert "match is over" in await last_prompt.click_button("Move")


async def test_every_command_and_option_is_described_in_full(server):
    listing = [command.to_dict(server.bot.tree) for command in server.bot.tree.get_commands()]
    descriptions = re.findall(r'"description": "([^"]*)"', json.dumps(listing, ensure_ascii=False))
    # discord.py uses an ellipsis for a missing description, and to truncate a long one.
    assert len(descriptions) > 100
    assert [description for description in descriptions if "…" in description] == []
