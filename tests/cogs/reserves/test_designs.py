"""/designs: an organizer adds to the Standard Designs."""

import re

import discord

from rules.equipment.levels import Level
from rules.files.design_toml import load_standard_designs
from rules.files.designs import is_design
from rules.notation import normalize_name
from scenarios.model.orders import DeclareFire
from scenarios.model.state import DecisionKind
from tests.cogs.match_setup import set_up_match
from tests.cogs.playing import confirm_if_asked
from tests.rules.files.samples import MTF, SSW, make_named_mtf, make_zip
from tests.rules.files.test_real_files import FOLDER, cases  # noqa: F401


async def read_first_attachment(reply):
    return (await reply.message.attachments[0].read()).decode()


async def test_an_organizer_adds_and_removes_designs_on_their_own_server_alone(server, monkeypatch):
    organizer, alice, channel = server.organizer, server.alice, server.channel
    mule = ("mule.mtf", MTF.encode())
    assert "Only an organizer" in await alice.run_command("designs add", file=mule)
    report = await organizer.run_command(
        "designs add",
        file=mule,
        file2=("same.ssw", SSW.encode()),
        file3=("xl.mtf", MTF.replace("210 Fusion", "210 XXL").encode()),
        file4=("atlas.mtf", make_named_mtf("ATLAS", "as7-d")),
    )
    assert report.text.splitlines()[1:] == [
        "mule.mtf: added as Bûcheron BCH-1.",
        "same.ssw: refused. Bûcheron BCH-1 is also in mule.mtf.",
        "xl.mtf: refused. XXL engine: not in the Standard rules that Batchall plays.",
        "atlas.mtf: refused. ATLAS as7-d is a built-in Standard Design.",
    ]
    assert "was added before" in await organizer.run_command("designs add", file=mule)

    good, truncated_zip = (
        ("good.mtf", make_named_mtf("Good")),
        ("cut.zip", make_zip({"a.mtf": MTF})[:-30]),
    )
    rejection = await organizer.run_command("designs add", file=good, file2=truncated_zip)
    assert rejection.is_refused
    assert "cut.zip is refused, and nothing is stored" in rejection
    with monkeypatch.context() as patch:
        patch.setattr("bot.reserves.added_designs.MAX_ADDED_DESIGN_COUNT", 1)
        assert "the limit is 1. None" in await organizer.run_command("designs add", file=good)
        patch.setattr(discord.Attachment, "read", None)
        huge = ("huge.ssw", bytes(1_000_001))
        assert "limit is 1 MB" in await organizer.run_command("designs add", file=huge)

    listing = await (await alice.run_command("designs list")).click_button("Next")
    assert "**Bûcheron BCH-1** · 70 t, 3/5/1, 122 armor, 10 sinks, 1,032 BV · added" in listing
    assert "Good" not in listing
    assert (await listing.select_options("See a record sheet", "Bûcheron")).message.attachments

    other_channel, stranger = await server.create_other_guild()
    assert "I know no design" in await stranger.run_command("sheet", other_channel, name="Bûcheron")
    assert "No designs have been added" in await stranger.run_command(
        "designs remove", other_channel
    )

    await server.restart_bot()
    bidder, _ = await server.advance_to_deployment()
    assert "Only an organizer" in await alice.run_command("designs remove", design="BCH-1")
    assert "Removed Bûcheron" in await organizer.run_command(
        "designs remove", channel, design="bch 1"
    )
    assert "I know no design" in await server.spectator.run_command(
        "sheet", channel, name="Bûcheron"
    )
    panel = await bidder.run_command("pick", bidder.dm, design="Bûcheron")
    assert "AC/20" in await panel.click_button("H1's record sheet")

    await organizer.run_command("designs add", file=good)
    await (await organizer.run_command("designs remove")).click_button("Yes")
    assert not await server.bot.added_designs.get_designs(channel.guild.id)


async def test_a_zip_of_hundreds_is_reported_file_by_file_and_leaves_the_panels_usable(server):
    files = {f"mechs/{n}.mtf": make_named_mtf("Mule", f"M-{n}") for n in range(300)}
    files |= {"tanks/a.blk": "", "__MACOSX/._a.mtf": "\0"}
    report = await server.organizer.run_command("designs add", file=("units.ZIP", make_zip(files)))
    assert "Added 300 Standard Designs, and refused 1 file." in report
    lines = (await read_first_attachment(report)).splitlines()
    assert (len(lines), lines[0]) == (301, "mechs/0.mtf: added as Mule M-0.")
    assert lines[-1].startswith("tanks/a.blk: refused. This is not a design")

    bidder, _ = await server.advance_to_deployment()
    assert [
        suggestion[:10] for suggestion in await bidder.list_suggestions("pick", "design", "m 299")
    ] == ["Mule M-299"]
    assert len(await bidder.list_suggestions("sheet", "name", "mule")) == 25
    assert "or 288 more?" in await bidder.run_command("pick", design="mule")
    panel = await (await bidder.run_command("pick", design="M-7")).select_options(
        "Show one weight", "100 tons"
    )
    assert panel.list_options("Add a 'Mech") == ["Atlas AS7-D"]
    assert "**H2** Atlas AS7-D" in await panel.select_options("Add a 'Mech", "Atlas")


async def test_a_zip_of_the_real_files_adds_just_those_that_are_legal(server, cases):  # noqa: F811
    expected = [test_case for test_case in cases if is_design(test_case["file"])]
    files = {line["file"]: (FOLDER / line["file"]).read_bytes() for line in expected}
    report = await server.organizer.run_command("designs add", file=("real.zip", make_zip(files)))
    assert len((await read_first_attachment(report)).splitlines()) == len(files)
    added = await server.bot.added_designs.get_designs(server.channel.guild.id)
    legal = {normalize_name(line["name"]) for line in expected if line["verdict"] == "accept"}
    by_level = {level: set() for level in Level}
    for name, design in added.items():
        by_level[design.level].add(normalize_name(name))
    assert by_level[Level.INTRODUCTORY] == legal - set(map(normalize_name, load_standard_designs()))
    assert {"locustlct1l", "cyclopscp11a"} <= by_level[Level.STANDARD]


async def test_a_split_cannon_fires_and_so_do_more_weapons_than_a_select_holds(
    server, fixed_scenarios
):
    gear = r"Hatchet|Autocannon/20|SRM 6|IS .*Ammo.*|Medium Laser \(R\)|Machine Gun|-Empty-"
    laser_design = re.sub(gear, "Small Laser", make_named_mtf("Boat").decode()).encode()
    await server.organizer.run_command(
        "designs add", file=("a.mtf", laser_design), file2=("b.mtf", MTF.encode())
    )
    positions = {"W1": "W0909 S", "W2": "E1616 N", "H1": "W0910 N", "H2": "W0908 S"}
    forces = ("Stalker", "Panther"), ("Boat", "Bûcheron")
    watchers, hunters = await set_up_match(server, *forces, positions, until=DecisionKind.FIRE)
    await hunters.run_command("fire", mech="H2", target="W1", weapons="AC/20")
    panel = await hunters.run_command("fire", mech="H1", target="W1", weapons="1")
    panel = await panel.select_options("Weapons at", "1. ", "2. ", "➡️")
    panel = await panel.select_options("Weapons at", "30. ")
    await confirm_if_asked(await panel.click_button("Confirm"))
    (sealed,) = (await hunters.load_view()).list_own_sealed(DecisionKind.FIRE, DeclareFire)
    assert [shot.weapon for shot in sealed.volleys[0].shots] == [0, 1, 29]
    assert (await hunters.run_command("sheet", name="H1")).message.attachments
    await watchers.submit_order("orders")
    assert min((await hunters.load_view()).battlefield["H2"].ammo) == 4
