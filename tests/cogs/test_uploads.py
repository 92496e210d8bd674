import re

import discord
from sqlalchemy import func, select

from bot.content import catalogue
from db.models.uploads import Upload
from rules.board import Terrain
from scenarios.files.library import load_built_in_scenarios, read_built_in_text
from scenarios.files.uploads import UploadKind
from tests.cogs.matches.test_practice import drop_out, play_to_turn
from tests.rules.files.samples import MTF


def create_board_file(width=16, height=17, **terrain):
    """Return the bytes of a .board file. `terrain` sets hexes, such as `h0203="woods:1"`."""
    hexes = [f"{x:02}{y:02}" for y in range(1, height + 1) for x in range(1, width + 1)]
    lines = [f'hex {label} 0 "{terrain.get(f"h{label}", "")}" ""' for label in hexes]
    return "\n".join([f"size {width} {height}", *lines, "end"]).encode()


SPREAD_OUT_TOML = read_built_in_text("spread-out")
RIDGE_MAP = ("Long_Ridge.board", create_board_file(h0203="woods:1"))
TOWN_MAP = (
    "Town.board",
    create_board_file(h0101="road:1", h0102="road:1;woods:2", h0505="building:1"),
)
RIDGE_RUN_TOML = SPREAD_OUT_TOML.replace('"Spread out"', '"Ridge run"').replace(
    "fen-crossing", "long ridge"
)


async def run_scenario_command(user, command, channel=None, **options):
    return await user.run_command(f"scenario {command}", channel or user.server.channel, **options)


async def upload_file(user, name, data, channel=None, /, **options):
    data = data.encode() if isinstance(data, str) else data
    return await run_scenario_command(user, "upload", channel, file=(name, data), **options)


async def export_scenario(user, name):
    (file,) = (await run_scenario_command(user, "export", scenario=name)).message.attachments
    return file.filename, await file.read()


async def list_upload_names(server):
    async with server.bot.db.read() as session:
        rows = await session.execute(select(Upload.name))
        return sorted(name for (name,) in rows)


def list_attachment_names(reply):
    return [attachment.filename for attachment in reply.message.attachments]


async def test_a_map_and_a_scenario_are_uploaded_played_replaced_and_removed(server):
    organizer, alice, guild_id = server.organizer, server.alice, server.channel.guild.id
    too_soon = await upload_file(organizer, "run.toml", RIDGE_RUN_TOML)
    assert too_soon.is_refused
    assert "sheet: there is no map 'long ridge'" in too_soon
    added = await upload_file(organizer, *RIDGE_MAP)
    assert "✅ Added the map **Long Ridge**" in added
    assert list_attachment_names(added) == ["map.jpg"]
    assert "16 by 17 hexes, level ground; 271 clear and 1 light woods" in added
    added = await upload_file(organizer, "run.toml", RIDGE_RUN_TOML)
    assert "✅ Added the scenario **Ridge run**" in added
    assert "Long Ridge (W)" in added
    assert await alice.list_suggestions("challenge", "scenario", "ridge") == ["Ridge run"]
    assert "Long Ridge (W)" in await run_scenario_command(alice, "show", name="ridge RUN")
    assert "- Ridge run" in (listing := await run_scenario_command(alice, "list"))
    assert "- Long Ridge" in listing

    # A challenge that was made before the change keeps its original config.
    await alice.run_command("challenge", server.channel, scenario="Ridge run")
    again = await upload_file(organizer, RIDGE_MAP[0], create_board_file(h0203="rough:1"))
    assert "Replaced the map" in again
    assert "until sent again: Ridge run" in again
    easier = RIDGE_RUN_TOML.replace("at_least = 25", "at_least = 20").replace(
        "Ridge run", "RIDGE RUN"
    )
    assert "Replaced the scenario" in await upload_file(organizer, "run.toml", easier)
    offers = await server.bot.catalogue.list_scenarios(guild_id)
    assert list(offers.values())[len(load_built_in_scenarios()) :] == ["RIDGE RUN"]

    in_use = await (
        await run_scenario_command(organizer, "remove", name="Long Ridge")
    ).click_button("Remove it")
    assert in_use.is_refused
    assert "First remove RIDGE RUN" in in_use
    for name in ("Ridge run", "Long Ridge"):
        assert "✅ Removed" in await (
            await run_scenario_command(organizer, "remove", name=name)
        ).click_button("Remove")
    assert (await alice.run_command("practice", server.channel, scenario="Ridge run")).is_refused
    await server.restart_bot()
    await server.bob.get_last_post(server.channel).click_button("Accept")
    view = await alice.load_view()
    assert view.scenario.victory[0].at_least == 25
    assert view.board[2, 3].terrain is Terrain.LIGHT_WOODS


async def test_other_terrain_is_named_and_played_as_the_organizer_chooses(server):
    organizer = server.organizer
    question = await upload_file(organizer, *TOWN_MAP)
    assert "has building (1 hex): not in the Introductory rules" in question
    assert question.buttons == [
        "Play it as clear",
        "Play it as rough",
    ]
    assert not await list_upload_names(server)
    await server.restart_bot()
    added = await question.click_button("Play it as rough")
    assert "Played as rough: building (1 hex)" in added
    assert "269 clear, 1 rough, 1 heavy woods and 1 road" in added
    assert list_attachment_names(added) == ["map.jpg"]
    added = await upload_file(
        organizer, *TOWN_MAP, name="**@everyone** Town", other_terrain="clear"
    )
    assert (
        "**everyone Town**: 16 by 17 hexes, level ground; 270 clear, 1 heavy woods and 1 road"
        in added
    )
    scenario_catalogue = server.bot.catalogue
    assert len(await scenario_catalogue.list_uploads(server.channel.guild.id, UploadKind.MAP)) == 2


async def test_an_export_uploads_again_unchanged_and_a_scenario_moves_to_another_map(server):
    organizer, guild_id = server.organizer, server.channel.guild.id
    for built_in in load_built_in_scenarios().values():
        name = f"{built_in.scenario.name} (custom)"
        assert name in await upload_file(
            organizer, *await export_scenario(server.alice, built_in.scenario.name)
        )
        before = await server.bot.catalogue.list_scenarios(guild_id)
        assert "Replaced" in await upload_file(organizer, *await export_scenario(organizer, name))
        # a key is its config's hash
        assert await server.bot.catalogue.list_scenarios(guild_id) == before

    await upload_file(organizer, *RIDGE_MAP)
    short = await run_scenario_command(organizer, "remap", scenario="spread-out", map="Long Ridge")
    assert short.is_refused
    assert "longest range on this board is 24" in short
    assert "east" in short
    moved = await run_scenario_command(
        organizer, "remap", scenario="spread-out", map="long ridge", range=18
    )
    assert "**Spread out on Long Ridge**" in moved
    assert "18 or more hexes apart" in moved
    wide = {"scenario": "spread-out", "map": "Long Ridge", "east": "Old Forest"}
    assert "**Spread out on Long Ridge (2)**" in await run_scenario_command(
        organizer, "remap", **wide
    )
    beast = await run_scenario_command(
        organizer, "remap", scenario="shiny-beast", map="Long Ridge", name="Lair"
    )
    assert "within 5 hexes of A0117" in beast
    assert "within 5 hexes of A1601" in beast
    await server.alice.run_command("practice", server.channel, scenario="Lair")
    await server.alice.get_prompt().click_button("Ready")
    assert (await server.alice.load_view()).state.phase == "bidding"


async def test_only_organizers_change_anything_and_only_on_their_own_server(server):
    channel, stranger = await server.create_other_guild()
    await upload_file(server.organizer, *RIDGE_MAP)
    await upload_file(server.organizer, "run.toml", RIDGE_RUN_TOML)
    (key,) = await server.bot.catalogue.list_uploads(server.channel.guild.id, UploadKind.SCENARIO)
    for rejection in (
        await upload_file(server.alice, *TOWN_MAP, other_terrain="clear"),
        await run_scenario_command(server.alice, "remap", scenario="shiny-beast", map="Long Ridge"),
        await run_scenario_command(server.alice, "remove", name="Ridge run"),
    ):
        assert rejection.is_refused
        assert "Only an organizer" in rejection

    role = server.channel.guild.create_role("Staff", permissions=discord.Permissions(32))
    former = await server.add_member("Former", role)
    questions = [
        await upload_file(former, *TOWN_MAP),
        await run_scenario_command(former, "remove", name="Ridge run"),
    ]
    await server.bot.http.remove_role(server.channel.guild.id, former.id, role.id)
    for question in questions:
        assert "Only an organizer" in await question.click_button(question.buttons[0])

    assert "Ridge run" not in await run_scenario_command(stranger, "list", channel)
    assert not await stranger.member.autocomplete(channel, "scenario show", "name", "run")
    for rejection in (
        await run_scenario_command(stranger, "show", channel, name=key),
        await run_scenario_command(stranger, "export", channel, scenario=key),
        await run_scenario_command(stranger, "remove", channel, name=key),
        await stranger.run_command("practice", channel, scenario=key),
        await upload_file(stranger, "run.toml", RIDGE_RUN_TOML, channel),
    ):
        assert rejection.is_refused
        assert "Long Ridge" not in rejection
    assert await list_upload_names(server) == ["Long Ridge", "Ridge run"]


async def test_a_rejection_names_its_cause_and_stores_nothing(server, monkeypatch):
    organizer = server.organizer
    for name, data, cause in (
        ("map.png", b"\x89PNG", "ending in .board"),
        ("a.board", create_board_file()[:900], "needs 272 hex lines"),
        ("a.board", b"size 301 2", "the limit is 300 hexes a side"),
        ("___.board", create_board_file(), "needs a letter or a digit"),
        ("a.toml", RIDGE_RUN_TOML.replace("gunnery", "gunery"), "Did you mean gunnery?"),
        ("a.toml", '"**@everyone**" = 1\n' + RIDGE_RUN_TOML, "\\*\\*@\u200beveryone"),
    ):
        rejection = await upload_file(organizer, name, data)
        assert rejection.is_refused
        assert cause in rejection
        assert "nothing is stored" in rejection
    with monkeypatch.context() as patch:
        patch.delattr(discord.Attachment, "read")
        assert "the limit is 1 MB" in await upload_file(organizer, "a.toml", b"#" * 1_000_001)
    assert not await list_upload_names(server)

    monkeypatch.setitem(catalogue.MAX_UPLOAD_COUNTS, UploadKind.MAP, 1)
    await upload_file(organizer, *RIDGE_MAP)
    assert "can keep 1 maps" in await upload_file(organizer, "Other.board", create_board_file())
    assert "Replaced" in await upload_file(organizer, *RIDGE_MAP)

    # At the storage limit, old versions are deleted unless a challenge still references them.
    await upload_file(organizer, "run.toml", RIDGE_RUN_TOML)
    await server.alice.run_command("challenge", server.channel, scenario="Ridge run")
    await upload_file(organizer, "run.toml", RIDGE_RUN_TOML.replace("heat = 15", "heat = 16"))
    async with server.bot.db.read() as session:
        size = func.sum(func.length(Upload.body))
        monkeypatch.setattr(catalogue, "MAX_GUILD_UPLOAD_BYTES", await session.scalar(size) + 500)
    assert "Replaced" in await upload_file(
        organizer, "run.toml", RIDGE_RUN_TOML.replace("heat = 15", "heat = 17")
    )
    assert "MB of maps and scenarios" in await upload_file(
        organizer, "run.toml", RIDGE_RUN_TOML, name="Another"
    )
    assert await list_upload_names(server) == ["Long Ridge", "Ridge run", "Ridge run"]
    await server.bob.get_last_post(server.channel).click_button("Accept")
    assert (await server.bob.load_view()).scenario.special[1].heat == 15


async def test_sixteen_sheets_and_an_added_design_reach_a_practice_match(server):
    organizer, alice = server.organizer, server.alice
    sheets = (
        f'{{ letter = "{letter}", sheet = "old forest", row = {1 + n // 4} }}'
        for n, letter in enumerate("ABCDEFGHIJKLMNOP")
    )
    text = re.sub("board = .*", f"board = [{', '.join(sheets)}]", read_built_in_text("duel"))
    text = text.replace("A0801", "P0801").replace("A0917", "K1617")
    text = text.replace("most = 1, tons = 60", 'most = 1, designs = ["bucheron bch-1"]')
    assert "there is no design" in await upload_file(organizer, "big.toml", text)
    await organizer.run_command("designs add", server.channel, file=("a.mtf", MTF.encode()))
    added = await upload_file(organizer, "big.toml", text, name="Big")
    assert "64 by 68 hexes" in added
    assert "Bûcheron BCH-1" in added
    await alice.run_command("practice", server.channel, scenario="Big")
    await alice.get_prompt().click_button("Ready")
    await drop_out(server)
    await play_to_turn(server, 1)
    view = await alice.load_view()
    assert view.battlefield["C1"].design.name == "Bûcheron BCH-1"
    assert all(view.board.format_hex(mech.hex)[0] in "KLOP" for mech in view.state.mechs)
