"""The Standard rules, through the real bot."""

from dataclasses import replace

import pytest

from benchmarks.equipment import STAR, create_fire_view
from cogs.interactions.messages import (
    MAX_DESCRIPTION_LENGTH,
    MAX_OPTION_COUNT,
    MAX_ROW_COUNT,
    Select,
)
from cogs.panels.fire import FIRE_PANEL
from rules.equipment.levels import Level
from rules.hexes import Facing, Hex
from scenarios.model.state import DecisionKind
from tests.bot.records.sample_match import audit_attachment
from tests.cogs.matches.test_practice import slow_retries  # noqa: F401
from tests.cogs.playing import confirm_if_asked
from tests.cogs.skirmishes import add_to_library, open_skirmish, place_all_mechs
from tests.cogs.tapping import answer_by_tapping
from tests.reference.published import list_playable_paths, load_unit_files
from tests.rules.equipment.factories import make_fitted_mech

MAD_CAT = "Mad Cat (Timber Wolf) Prime"


@pytest.fixture
async def library(server, tmp_path):
    paths = [path for path in list_playable_paths() if "/3055U/" in path]
    await add_to_library(
        server,
        tmp_path / "library",
        {f"{index}.mtf": load_unit_files()[path] for index, path in enumerate(paths)},
    )
    return (await server.bot.library.get_designs()).listings


async def test_a_match_offers_the_designs_of_its_level(server, library):
    await open_skirmish(server)
    assert await server.alice.list_suggestions("pick", "design", "mad cat") == []
    offered = await server.alice.list_suggestions("pick", "design", "")
    assert not any(
        library[name].level == Level.STANDARD
        for name in library
        if any(label.startswith(f"{name} ·") for label in offered)
    )
    await open_skirmish(server, tech_base="Clan", year=2950)
    assert "Standard rules, Clan designs only, up to 2950" in server.alice.list_posts()[0]
    assert (await server.alice.list_suggestions("pick", "design", "mad cat"))[0].startswith(MAD_CAT)
    for name in ("Atlas AS7-D", "Daishi (Dire Wolf) Prime"):
        assert (await server.alice.run_command("pick", design=name)).is_refused
    await server.restart_bot()
    assert "sealed" in await confirm_if_asked(
        await server.alice.submit_order("pick", design=MAD_CAT)
    )


async def test_a_bare_chassis_is_the_introductory_design_if_one_exists(server):
    for typed_text, name in (
        ("Atlas", "Atlas AS7-D"),
        ("AS7-K", "Atlas AS7-K"),
        (MAD_CAT, MAD_CAT),
    ):
        assert f"**{name}**" in await server.alice.run_command(
            "sheet", server.channel, name=typed_text
        )
    for typed_text in ("mad cat", "Timber Wolf", "timber wolf prime"):
        assert f"**{MAD_CAT}**" in await server.alice.run_command(
            "sheet", server.channel, name=typed_text
        )


async def test_a_level_that_leaves_nothing_to_play_is_refused(server):
    run_command = server.alice.run_command
    rejection = await run_command(
        "challenge", server.channel, scenario="trial-of-possession", rules="introductory"
    )
    assert "needs the Standard rules" in rejection
    assert "no design" in await run_command(
        "practice", server.channel, scenario="spread-out", tech_base="Clan"
    )


async def test_the_computer_picks_from_the_library(server, library):
    await server.alice.run_command("practice", server.channel, tech_base="Clan", battle_value=8000)
    await answer_by_tapping(server.alice, lambda message: "Place a" in message)
    view = await server.alice.load_view()
    computer_designs = [
        mech.design for mech in (*view.state.mechs, *view.state.waiting) if mech.side != view.side
    ]
    assert {design.tech_base for design in computer_designs} == {"Clan"}
    assert any(design.name in library for design in computer_designs)


async def test_rate_ammo_masc_and_standing_orders_are_set_in_the_panels(server):
    server.bot.referee.generate_seed = lambda: "the MASC holds"
    await open_skirmish(server, rules="standard")
    for user in (server.alice, server.bob):
        await confirm_if_asked(await user.submit_order("pick", design="Hunchback HBK-5M"))
    await place_all_mechs(server)
    guns = [
        "IS Rotary AC/5",
        "IS Rotary AC/5 ammo",
        "IS Anti-Missile System",
        "IS Anti-Missile System ammo",
    ]
    lbx = ["IS LB 10-X AC", "IS LB 10-X AC ammo", "IS LB 10-X AC cluster ammo"]
    equipped_mech = make_fitted_mech("A", "0101", RT=guns, LT=lbx, RA=["IS MASC"])

    def replace_mechs(match):
        mechs = tuple(
            replace(
                equipped_mech,
                tag=mech.tag,
                side=mech.side,
                controller=mech.side,
                hex=Hex(16, 1 + 10 * mech.side),
                facing=Facing.N if mech.side else Facing.S,
            )
            for mech in match.state.mechs
        )
        config = match.config.add_designs([equipped_mech.design])
        return replace(match, config=config, state=replace(match.state, mechs=mechs))

    await server.modify_match(replace_mechs)
    (first,) = await server.list_awaited_users()
    panel = await (await first.run_command("orders")).select_options("Other moves", "Run with MASC")
    assert "6 with MASC on 3+" in panel
    panel = await (await panel.fill_modal("Steps", "F6")).select_options(
        "Other moves", "Anti-missile system: off"
    )
    assert "MASC roll" in panel
    assert "Anti-missile system: off" in panel
    await panel.click_button("Confirm")
    await server.get_opponent(first).submit_order(
        "move", mech=(await server.get_opponent(first).load_view()).decision.mechs[0]
    )
    assert (await first.load_view()).decision.kind is DecisionKind.FIRE
    target = (await first.load_view()).battlefield.list_enemies(
        (await first.load_view()).battlefield[(await first.load_view()).decision.mechs[0]]
    )[0]
    panel = await first.run_command("fire", target=target.tag, weapons="all")
    panel = await panel.select_options("Twist", "IS Rotary AC/5: 6 rounds")
    panel = await panel.select_options("Twist", "IS LB 10-X AC: cluster")
    assert "6 rounds, 17% to jam" in panel
    assert "(cluster)" in panel
    await panel.click_button("Confirm")
    await server.get_opponent(first).submit_order("fire", weapons="none")
    thread = "\n".join(post.text for post in server.spectator.list_posts())
    assert "(6 rounds)" in thread
    assert "engages its MASC" in thread
    assert "MASC needs 5+" in await first.run_command("status")
    await server.organizer.run_command(
        "repair damage", mech=target.tag, reason="Test", armor=1, location="HD"
    )
    tag = next(mech.tag for mech in (await first.load_view()).state.mechs if mech.tag != target.tag)
    assert "✅" in await server.organizer.run_command(
        "repair damage", mech=tag, reason="Test", clear_gear=True
    )
    assert "MASC needs" not in await first.run_command("status")


@pytest.mark.slow
@pytest.mark.pictures
async def test_the_trial_is_played_to_its_end_by_taps_and_its_record_verifies(server):
    await server.start_match("trial-of-possession")
    while users := await server.list_awaited_users():
        await answer_by_tapping(users[0])
    view = await server.spectator.load_view()
    assert view.state.result.condition is not None
    assert {mech.design.tech_base for mech in view.state.mechs if mech.side} == {"Clan"}
    assert (await audit_attachment(server.spectator.get_last_post())).is_fully_replayed
    assert (await server.alice.run_command("sheet", name="C1")).message.attachments


def test_a_star_s_attack_panel_fits_discord_s_limits():
    view = create_fire_view(STAR)
    draft = FIRE_PANEL.create_draft(view)
    for tag in view.decision.mechs:
        page = FIRE_PANEL.render_page(view, replace(draft, focus=tag))
        rows = [row.options if isinstance(row, Select) else row for row in page.rows]
        assert len("\n".join(page.lines)) <= MAX_DESCRIPTION_LENGTH
        assert len(list(filter(None, rows))) <= MAX_ROW_COUNT
        assert all(len(row) <= MAX_OPTION_COUNT for row in rows)
        assert all(f"**{other_tag} " in "\n".join(page.lines) for other_tag in view.decision.mechs)
