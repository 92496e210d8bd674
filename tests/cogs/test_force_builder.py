"""Saved forces with rules levels, custom designs and names from other versions."""

import json

from sqlalchemy import update

from bot.content.saved_forces import MAX_FORCE_COUNT
from db.models.library import ForceRow, LibraryDesign
from rules.files.design_toml import load_standard_designs
from rules.files.mul import Unit
from scenarios.builder.listings import SavedForce
from tests.bot.records.sample_match import audit_attachment
from tests.bot.test_force_files import LOW_ARMOR, embed_design, make_clan_design, make_entity
from tests.cogs.reserves.test_reserves import add_reserve
from tests.cogs.skirmishes import (
    add_to_library,
    concede_match,
    confirm_order,
    open_force_panel,
    open_skirmish,
    place_all_mechs,
)
from tests.cogs.test_forces import load_saved_forces
from tests.cogs.tournaments import create_tournament
from tests.rules.files.samples import make_named_mtf
from tests.rules.files.test_mul import make_mul


def make_standard_design(chassis):
    return make_named_mtf(chassis).replace(
        b"-Empty-\nMedium Laser (R)", b"ISCASE\nMedium Laser (R)"
    )


async def upload_force(user, *entities, channel=None):
    file = ("Lance.mul", make_mul(*entities))
    return await user.run_command("force upload", channel or user.server.channel, file=file)


async def export_force(panel):
    return await (await panel.click_button("Export")).message.attachments[0].read()


async def test_a_new_force_is_introductory_until_standard_rules_are_allowed(server):
    panel = await server.alice.run_command("force new", server.channel, battle_value=30000)
    assert "Introductory rules" in panel
    panel = await panel.click_button("Suggest a force")
    assert {unit.design for unit in (await load_saved_forces(server.alice))[0].units} <= set(
        load_standard_designs()
    )

    panel = await server.alice.run_command("force new", server.channel)
    panel = await panel.fill_modal("Search…", "", "", "3025")
    assert "42 designs up to 3025" in panel
    panel = await (await panel.click_button("Allow Standard")).fill_modal(
        "Search…", "Mad Cat", "", ""
    )
    panel = await panel.select_options("Add a", "Mad Cat")
    assert "2,737 BV · Standard rules" in panel
    rejection = await panel.click_button("Introductory only")
    assert rejection.is_refused
    assert "Mad Cat (Timber Wolf) Prime" in rejection


async def test_a_match_gives_the_reason_for_each_unit_that_it_leaves_out(server, tmp_path):
    files = {"a.mtf": make_standard_design("Ox"), "b.mtf": make_named_mtf("Ox", "X1")}
    await add_to_library(server, tmp_path / "mm", files)
    names = (("Atlas", "AS7-K"), ("Ox", "X-1"), ("Wasp", "WSP-1A"))
    await upload_force(server.alice, *(make_entity(*name) for name in names))
    await open_skirmish(server)
    panel = await (await open_force_panel(server.alice)).select_options(
        "Use a saved force", "Lance"
    )
    assert "Left out, since it needs the Standard rules: Atlas AS7-K and Ox X-1." in panel
    assert "Wasp WSP-1A (20 t)" in panel
    assert "Ox X1" not in panel


async def test_an_export_has_the_chassis_and_model_of_the_design_file(server, tmp_path):
    files = {
        "a.mtf": make_clan_design("Ox", "Yak", "B"),
        "b.mtf": make_named_mtf("Gnu 2", "Old Horn"),
    }
    await add_to_library(server, tmp_path / "mm", files)
    names = (("Yak", "B"), ("Gnu 2 Old", "Horn"), ("Mad Cat", "Prime"))
    data = await export_force(await upload_force(server.alice, *(make_entity(*n) for n in names)))
    for name in (("Ox (Yak)", "B"), ("Gnu 2", "Old Horn"), ("Mad Cat (Timber Wolf)", "Prime")):
        assert 'chassis="{}" model="{}"'.format(*name) in data.decode()


async def test_a_library_and_a_force_stored_without_clan_names_keep_working(server, tmp_path):
    alice = server.alice
    await add_to_library(
        server,
        tmp_path / "mm",
        {"a.mtf": make_named_mtf("Ox", "B"), "b.mtf": make_named_mtf("Yak")},
    )
    await alice.run_command("force new", server.channel)
    units = [{"design": "Ox B"}, {"design": "Mad Cat Prime"}]
    body = {"format": 1, "force_in_hand": {"force": {"name": "Old", "units": units}}}
    async with server.bot.db.write() as session:
        await session.execute(update(LibraryDesign).values(full_chassis="", model=""))
        duplicate = update(LibraryDesign).filter_by(name="Yak X-1")
        await session.execute(duplicate.values(name="Mad Cat Prime", key="madcatprime"))
        await session.execute(update(ForceRow).values(body=json.dumps(body)))
    await server.restart_bot()
    assert list((await server.bot.library.get_designs()).listings) == ["Ox B"]
    assert "Ox B (70 t)" in await upload_force(alice, make_entity("Ox (Yak)", "B"))
    assert (await upload_force(alice, make_entity("Ox B", "(Cale)"))).is_refused

    await add_to_library(server, tmp_path / "mm", {"a.mtf": make_clan_design("Ox", "Yak", "B")})
    panel = await (await alice.run_command("force list", server.channel)).select_options(
        "Open", "Old"
    )
    assert "Ox (Yak) B (70 t)" in panel
    assert "Mad Cat (Timber Wolf) Prime (75 t)" in panel
    assert "Introductory only" in panel.buttons
    assert b'chassis="Ox (Yak)" model="B"' in await export_force(panel)


async def test_custom_designs_of_one_name_are_saved_exported_and_fielded_apart(server):
    alice, bob = server.alice, server.bob
    for user, options in ((bob, LOW_ARMOR), (alice, {})):
        custom = embed_design(make_named_mtf("Wasp", "WSP-1A", **options))
        editor = await upload_force(user, make_entity("Wasp", "WSP-1A", custom))
        assert "Wasp WSP-1A (custom-" in editor
        assert "(70 t)" in editor
    assert "1,032 BV" in await editor.click_button("Record sheet")
    exported = await export_force(editor)
    assert b'chassis="Wasp" model="WSP-1A"' in exported
    await alice.run_command("force upload", server.channel, file=("Again.mul", exported))
    assert len({force.units for force in await load_saved_forces(alice)}) == 1

    await server.restart_bot()
    await open_skirmish(server, battle_value=1100)
    for user in (alice, bob):
        panel = await (await open_force_panel(user)).select_options("Use a saved force", "Lance")
        await panel.fill_modal("Save this force…", "Copy")
        await confirm_order(panel)
    await place_all_mechs(server)
    mechs = (await server.spectator.load_view()).state.mechs
    assert sorted(mech.design.armor["HD"] for mech in mechs) == [1, 9]
    await concede_match(alice)
    assert (await audit_attachment(bob.get_last_post())).is_fully_replayed
    copy = await (await alice.run_command("force list", server.channel)).select_options(
        "Open", "Copy"
    )
    assert await export_force(copy) == exported


async def test_a_tournament_scenario_takes_a_custom_design_only_from_its_roster(server):
    entities = [
        make_entity("Ox", "X-1", embed_design(make_named_mtf("Ox"))),
        make_entity("Yak", "X-1", embed_design(make_named_mtf("Yak", **LOW_ARMOR))),
    ]
    for user in (server.alice, server.bob):
        await upload_force(user, *entities)
    await server.organizer.run_command(
        "designs add", server.channel, file=("a.mtf", make_named_mtf("Ox"))
    )
    user, _ = await server.advance_to_deployment("spread-out", tons=200)
    panel = await user.get_prompt().click_button("Draft my force")
    panel = await panel.select_options("Use a saved force", "Lance")
    assert "Ox X-1 (70 t)" in panel
    assert "takes no custom design: Yak X-1 (custom-" in panel


async def test_an_illegal_embedded_design_stores_nothing(server):
    custom = embed_design(make_named_mtf("Wasp", "WSP-1A", head_armor=12))
    rejection = await upload_force(server.alice, make_entity("Wasp", "WSP-1A", custom))
    assert rejection.is_refused
    assert "Wasp WSP-1A" in rejection
    assert not await load_saved_forces(server.alice)


async def test_an_added_standard_design_is_offered_only_under_standard_rules(server):
    file = ("a.mtf", make_standard_design("Ox"))
    assert "Added 1" in await server.organizer.run_command("designs add", server.channel, file=file)
    assert not (await upload_force(server.alice, make_entity("Ox", "X-1"))).is_refused
    for options, expected in (
        ({}, "Standard rules: Ox X-1"),
        ({"rules": "standard"}, "Ox X-1 (70 t)"),
    ):
        await open_skirmish(server, **options)
        assert expected in await (await open_force_panel(server.alice)).select_options(
            "Use a saved", "Lance"
        )


async def test_a_zip_over_the_design_limit_still_adds_its_introductory_designs(server, monkeypatch):
    monkeypatch.setattr("bot.reserves.added_designs.MAX_ADDED_DESIGN_COUNT", 1)
    files = {
        "file": ("a.mtf", make_standard_design("Ox")),
        "file2": ("b.mtf", make_named_mtf("Yak")),
    }
    report = await server.organizer.run_command("designs add", server.channel, **files)
    assert "added as Yak X-1" in report
    assert "Ox X-1 needs the Standard rules" in report


async def test_added_designs_and_reserves_keep_similar_names_apart(server):
    files = {
        "file": ("a.mtf", make_named_mtf("Ox II", "C")),
        "file2": ("b.mtf", make_named_mtf("Ox", "IIC")),
    }
    assert "Added 2" in await server.organizer.run_command("designs add", server.channel, **files)
    assert "**Ox IIC**" in await server.alice.run_command("sheet", server.channel, name="ox iic")
    await create_tournament(server, server.alice)
    for chassis in ("Yak II C", "Yak IIC"):
        assert not (await add_reserve(server.alice, chassis)).is_refused


async def test_suggest_another_asks_before_it_replaces_a_force_that_was_edited(server):
    await open_skirmish(server, mechs=1)
    panel = await (await open_force_panel(server.alice)).click_button("Suggest a force")
    panel = await panel.click_button("Suggest another")
    assert "Yes, replace it" not in panel.buttons
    pilot_button = next(label for label in panel.buttons if label.endswith("pilot…"))
    panel = await panel.fill_modal(pilot_button, "Kestrel", "", "")
    question = await panel.click_button("Suggest another")
    assert "Kestrel" in question
    assert "Yes, replace it" in question.buttons
    panel = await question.click_button("No, keep it")
    assert "Kestrel" in panel
    assert "Confirm" in panel.buttons
    panel = await (await panel.click_button("Suggest another")).click_button("Yes, replace it")
    assert "Kestrel" not in panel
    assert "Confirm" in panel.buttons


async def test_a_suggested_force_that_was_named_is_not_replaced(server):
    panel = await (await server.alice.run_command("force new", server.channel)).click_button(
        "Suggest a force"
    )
    panel = await panel.fill_modal("Name and limit…", "Keepers", "")
    assert "Suggest another" not in panel.buttons


async def test_force_names_stay_unique_and_within_the_length_limit(server):
    long_name = "x" * 40
    for name in ("Lance", long_name, long_name, "Other"):
        panel = await server.alice.run_command("force new", server.channel, name=name)
    panel = await panel.fill_modal("Name and limit…", "LANCE", "")
    await panel.fill_modal("Name and limit…", "", "3000")
    names = [force.name for force in await load_saved_forces(server.alice)]
    assert names == ["LANCE (2)", f"{'x' * 36} (2)", long_name, "Lance"]


async def test_an_upload_in_a_match_is_picked_even_if_it_cannot_be_saved(server):
    alice, atlas = server.alice, make_entity("Atlas", "AS7-D")
    for index in range(MAX_FORCE_COUNT):
        await server.bot.saved_forces.add_force(
            alice.id, SavedForce(str(index), (Unit("Wasp WSP-1A"),))
        )
    assert (await upload_force(alice, atlas)).is_refused
    await open_skirmish(server)
    panel = await upload_force(alice, atlas, channel=server.thread)
    assert "Atlas AS7-D (100 t)" in panel
    assert "not saved" in panel
    await confirm_order(panel)
    assert len(await load_saved_forces(alice)) == MAX_FORCE_COUNT
