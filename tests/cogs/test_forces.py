"""Saved forces: building, uploading, exporting and fielding them."""

from rules.files.mul import Unit, read_mul
from tests.cogs.skirmishes import confirm_order, open_force_panel, open_skirmish
from tests.rules.files.test_mul import format_entity, make_mul

HOSTILE_NAME = "**x** @everyone <@&9>"


async def load_saved_forces(user):
    return await user.server.bot.saved_forces.list_forces(user.id)


async def test_a_force_is_built_by_taps_persisted_across_a_restart_exported_and_deleted(server):
    alice = server.alice
    panel = await alice.run_command("force new", alice.dm, name=HOSTILE_NAME, battle_value=3000)
    panel = await (await panel.fill_modal("Search…", "", "Assault", "2760")).select_options(
        "Add a", "Atlas"
    )
    assert "up to 2760" in panel
    assert "Hatchetman HCT-3F" not in panel.list_options("Add a")
    panel = await panel.fill_modal("Pilot 1…", HOSTILE_NAME, "3", "4")
    assert "2,504 of 3,000 BV. **496 BV left.**" in panel
    assert "**x**" not in panel
    assert "@everyone" not in panel
    assert "at most 30 characters" in await panel.fill_modal("Pilot 1…", "x" * 31, "", "")
    await server.restart_bot()
    panel = await (await alice.run_command("force list", alice.dm)).select_options(
        "Open a force", HOSTILE_NAME
    )
    assert max(len(name) for name in panel.list_options("Add a"))
    assert "Jenner JR7-D" not in panel.list_options("Add a")
    panel = await panel.click_button("Suggest a force")
    (file,) = (await panel.click_button("Export")).message.attachments
    units = [entry.unit for entry in read_mul(await file.read())]
    assert units[0] == Unit("Atlas AS7-D", HOSTILE_NAME, 3, 4)
    assert len(units) == 2
    assert tuple(units) == (await load_saved_forces(alice))[0].units
    assert not await load_saved_forces(server.bob)
    assert "None yet" in await (await panel.click_button("Delete")).click_button("Yes")


async def test_a_late_tap_removes_no_other_mech(server):
    alice = server.alice
    await (await alice.run_command("force new", server.channel)).click_button("Suggest a force")
    first, second = [
        await (await alice.run_command("force list", server.channel)).select_options("Open", "My")
        for _ in range(2)
    ]
    await first.click_button("Remove")
    assert "did nothing" in await second.click_button("Remove")
    assert len((await load_saved_forces(alice))[0].units) == 3


async def test_an_upload_names_unplayable_units_and_stores_nothing_unasked(server):
    alice, damage_xml = server.alice, '<location><armor points="1"/></location>'
    data = make_mul(
        format_entity(inside=damage_xml),
        format_entity("Rommel Tank", kind="Tracked"),
        format_entity("Mad Cat Z"),
    )
    panel = await alice.run_command(
        "force upload", server.channel, file=("a.mul", data), name="Raiders"
    )
    assert panel.is_refused
    assert not await load_saved_forces(alice)
    for text in ("Wasp WSP-1A is damaged", "Rommel Tank is not a", "Mad Cat Z is not a known"):
        assert text in panel
    await server.restart_bot()
    assert "Saved as **Raiders**" in await panel.click_button("Do that")
    assert (await load_saved_forces(alice))[0].units == (Unit("Wasp WSP-1A", "Ace", 3, 4),)
    assert "ends in .mul" in await alice.run_command(
        "force upload", server.channel, file=("a.txt", data)
    )


async def test_a_saved_force_is_fielded_as_far_as_each_scenario_allows(server):
    alice, bob = server.alice, server.bob
    pilot = f'name="{HOSTILE_NAME.replace("<", "&lt;")}" gunnery="3" piloting="4"'
    data = make_mul(format_entity("Atlas AS7-D", pilot=pilot), format_entity())
    for user in (alice, bob):
        await user.run_command("force upload", server.channel, file=("Big_two.mul", data))
    await open_skirmish(server, battle_value=2600)
    panel = await (await open_force_panel(alice)).select_options("Use a saved force", "Big two")
    assert "BV over" in panel
    assert "Confirm" not in panel.buttons
    panel = await (
        await panel.select_options("Adjust", panel.list_options("Adjust")[1])
    ).click_button("Remove")
    assert "Saved as **Big two (2)**" in await panel.fill_modal("Save this force…", "Big two")
    await confirm_order(panel)
    await confirm_order(await (await open_force_panel(bob)).click_button("Suggest a force"))
    visible_text = "\n".join(
        [*(post.text for post in bob.list_posts()), (await bob.run_command("status")).text]
    )
    assert "3/4" in visible_text
    assert "**x**" not in visible_text
    assert "@everyone" not in visible_text

    _, watchers = await server.advance_to_deployment("duel", tons=60)
    panel = await (await open_force_panel(watchers)).select_options("Use a saved force", "Big two")
    assert "sets every pilot at 3/5" in panel


async def test_privacy_deletes_saved_forces(server):
    await server.alice.run_command("force new", server.channel)
    question = await (await server.alice.run_command("privacy", server.channel)).click_button(
        "Remove my data"
    )
    assert "is removed" in await question.click_button("Yes")
    assert not await load_saved_forces(server.alice)
