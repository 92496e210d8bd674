"""Weapon and physical attacks, in Discord."""

import pytest

from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.weapon_plan import Volley
from rules.mech import Blow
from scenarios.model.orders import DeclareFire
from scenarios.model.state import DecisionKind
from tests.cogs.match_setup import set_up_match
from tests.cogs.paused_workers import pause_workers

pytestmark = pytest.mark.usefixtures("fixed_scenarios")
DISTANT_POSITIONS = {"W1": "W1212 N", "W2": "W1312 N", "H1": "W1208 S", "H2": "W1308 S"}
ADJACENT_POSITIONS = {"W1": "W1210 N", "W2": "W1510 N", "H1": "W1209 S", "H2": "W1509 S"}
HUNTERS = ["Awesome", "Atlas"]


async def set_up_weapon_phase(
    server, watchers=("Panther", "Hunchback"), positions=DISTANT_POSITIONS, **options
):
    return await set_up_match(
        server, watchers, HUNTERS, positions, until=DecisionKind.FIRE, **options
    )


async def hold_fire(user):
    for tag in (await user.load_view()).decision.mechs:
        panel = await user.run_command("fire", mech=tag)
    return await panel.click_button("Confirm")


def find_phase_report(server, phase):
    return next(
        post
        for post in reversed(server.spectator.list_posts())
        if f"· {phase}" in post and post.message.embeds[:1] and "▶️" not in post
    )


async def test_the_preselected_volley_takes_two_taps_and_stays_sealed(server):
    watcher, hunter = await set_up_weapon_phase(server)
    assert server.list_pinged_users() == [server.alice, server.bob]
    watcher.tap_count, sent_count = 0, len(server.list_sent_payloads())
    panel = await watcher.get_prompt().click_button("Declare attacks")
    assert "**W1 Panther** fires SRM 4, PPC" in panel
    assert "✅ PPC (RA): 2+ (100%), about 10.0" in panel
    assert "SRM 4 (CT): 4+ (92%)" in panel
    assert "gunnery 2, medium range +2" in panel
    assert "sealed" in await panel.click_button("Confirm")
    assert watcher.tap_count == 2
    sealed = hunter.get_last_post()
    assert "has sealed weapon attacks" in sealed
    assert "PPC" not in sealed
    assert len(server.list_sent_payloads()) == sent_count
    await hold_fire(hunter)
    assert "**W1 Panther** fires at H1 Awesome: hits with" in find_phase_report(server, "Weapon")


async def test_a_sealed_order_is_changed_until_the_other_is_in(server):
    watcher, hunter = await set_up_weapon_phase(server)
    stale_panel = await watcher.run_command("orders")
    hunter_panel = await hunter.run_command("fire", mech="H1")
    receipt = await watcher.submit_order("fire", mech="W1", target="H1", weapons="ppc")
    panel = await receipt.click_button("Change my orders")
    assert "**W1 Panther** fires PPC at H1" in panel
    await (await panel.click_button("W1 holds fire")).click_button("Confirm")
    await hunter_panel.click_button("Confirm")  # opened before either seal, and still valid
    assert "**W1 Panther** fires" not in find_phase_report(server, "Weapon")
    assert (await stale_panel.click_button("Confirm")).is_refused


async def test_weapons_are_split_between_targets_by_tapping(server):
    _, hunter = await set_up_weapon_phase(server)
    panel = await hunter.run_command("fire", mech="H1", target="W1", weapons="all")
    panel = await (await panel.select_options("Target", "At W2")).select_options(
        "Weapons at W2", "2."
    )
    assert "fires 2× PPC at W1 Panther and fires PPC at W2" in panel
    assert "secondary target +1" in panel
    assert "Small Laser (HD): no shot, range 4 is beyond" in panel


async def test_typed_volleys_that_are_illegal_give_the_reason(server):
    watcher, _ = await set_up_weapon_phase(server)
    for options, reason in [
        ({"mech": "W1", "target": "W2"}, "It may attack: H1, H2"),
        ({"mech": "W1", "target": "H1", "weapons": "7"}, "1 SRM 4 (CT), 2 PPC (RA)"),
        ({"mech": "W1", "target": "H1", "weapons": "pcp"}, "PPC"),
        ({"mech": "W2", "target": "H1", "weapons": "sl"}, "beyond its maximum of 3"),
        ({"mech": "W1", "target": "H1", "aim": "HD"}, "shut-down or unconscious"),
        ({"mech": "W1", "twist": "flip"}, "cannot flip"),
        ({"mech": "W1", "weapons": "ppc"}, "Name a target"),
        ({"mech": "H1", "target": "W1"}, "not yours to command"),
        ({"target": "H1"}, "Which `mech`: W1 or W2?"),
    ]:
        reply = await watcher.run_command("fire", **options)
        assert reply.is_refused
        assert reason in reply


async def test_the_heat_forecast_gives_the_odds_and_comes_true(server):
    watcher, hunter = await set_up_weapon_phase(server, ["Rifleman", "Hunchback"])
    panel = await watcher.run_command("fire", mech="W1", target="H1", weapons="all")
    assert "Heat 0 + 24 − 10 sinks → **14** (-2 MP, +2 to hit) · ⚠️ shutdown 8%" in panel
    await server.modify_mechs(W1={"heat": 6})
    panel = await watcher.run_command("fire", mech="W1", target="H1", weapons="all")
    assert "→ **20**" in panel
    assert "shutdown 28% · ⚠️ ammo explosion 8%" in panel
    await panel.click_button("Confirm")
    await hold_fire(hunter)
    rolls = await find_phase_report(server, "Heat").click_button("Every roll")
    assert "had 6 heat, gains 24 and can shed 10: now 20" in rolls
    assert "used the match's dice" in await find_phase_report(server, "Weapon").click_button(
        "Every roll"
    )
    assert "against shutdown: needs 6" in rolls
    assert "against ammo explosion: needs 4" in rolls


async def test_flips_aimed_shots_flamer_heat_and_prone_fire_are_all_playable(server):
    positions = {"W1": "W1206 N", "W2": "W1310 N", "H1": "W1208 S", "H2": "W1308 S"}
    watcher, hunter = await set_up_weapon_phase(server, ["Rifleman", "Firestarter"], positions)
    await server.modify_mechs(H1={"shut_down": True}, H2={"prone": True})
    panel = await watcher.run_command("fire", mech="W1", target="H1", weapons="large lasers")
    assert "flips its arms and fires 2× Large Laser" in panel
    await panel.select_options("Twist, aim", "Aim at its left leg")
    await watcher.submit_order("fire", mech="W2", target="H2", weapons="1, 6", flamer_heat=True)
    assert "one arm only" in await hunter.run_command("fire", mech="H2", target="W2", weapons="6 7")
    await hunter.run_command("fire", mech="H1")
    await hunter.submit_order("fire", mech="H2", target="W2", weapons="6")
    rolls = await find_phase_report(server, "Weapon").click_button("Every roll")
    for text in ("flips its arms", "its aim at the left leg", "gains 2 heat", "firing prone +2"):
        assert text in rolls


async def test_book_order_declares_one_mech_at_a_time_in_the_open(server):
    watcher, hunter = await set_up_weapon_phase(server, attacks="book")
    assert "opponent's turn" in await hunter.run_command("fire", mech="H1")
    await watcher.submit_order("fire", mech="W2", target="H2", weapons="ac20")
    assert "**W2 Hunchback** declares that it fires AC/20 at H2 Atlas" in hunter.get_last_post()
    assert server.list_pinged_users() == [hunter]
    for user in (hunter, watcher, hunter):
        await (await user.get_prompt().click_button("Declare attacks")).click_button("Confirm")
    assert "**W2 Hunchback** fires at H2 Atlas" in find_phase_report(server, "Weapon")


async def test_in_book_order_a_punch_planned_earlier_does_not_block_the_panel(server):
    watcher, hunter = await set_up_weapon_phase(
        server, positions=ADJACENT_POSITIONS, attacks="book"
    )
    order = DeclareFire((Volley("W1"),), then=(PhysicalAttack("W2", Blow.PUNCH, "H2"),))
    with pause_workers(), server.env.time_context():
        await server.bot.referee.submit_order(1, watcher.id, order)
    await hunter.submit_order("fire", mech="H1", weapons="none")
    panel = await watcher.get_prompt().click_button("Declare attacks")
    assert "Medium Laser (LA)" in panel  # the suggested volley uses the arms
    assert "✅" in await panel.click_button("Confirm")


async def test_nobody_is_preselected_to_shoot_their_own_possessed_mech(server):
    positions = {"A1": "E1005 S", "A2": "E1007 N"}
    beast, attacker = await set_up_match(
        server, [], ["Hunchback"] * 2, positions, until=DecisionKind.FIRE
    )
    panel = await attacker.get_prompt().click_button("Declare attacks")
    assert "**A2 Hunchback** holds fire" in panel
    assert "At A1 Hunchback (yours, possessed)" in panel
    assert "which is yours" in await attacker.run_command("fire", mech="A2", target="A1")
    panel = await beast.get_prompt().click_button("Declare attacks")
    assert "at A2 Hunchback" in panel
    assert "possessed: weapons may make 13" in panel
    assert "may make 13, not 14" in await beast.run_command(
        "fire", mech="A1", target="A2", weapons="1 2 3 4"
    )


@pytest.mark.parametrize(
    ("attack", "preview", "expected_report"),
    [
        ({"attack": "kick"}, "Kick, right leg: 3+ (97%), 9 damage", "kicks H1 Awesome"),
        ({"attack": "punch", "limb": "LA"}, "Punch, left arm: 5+ (83%)", "punches H1 Awesome"),
        ({"attack": "push"}, "Push: 4+ (92%), no damage", "pushes H1 Awesome"),
        ({"attack": "hatchet", "table": "punch"}, "punch table +4", "swings its hatchet at H1"),
    ],
)
async def test_physical_attacks_are_previewed_and_resolved(
    server, attack, preview, expected_report
):
    watcher, hunter = await set_up_match(
        server, ["Hatchetman", "Panther"], HUNTERS, ADJACENT_POSITIONS, DecisionKind.PHYSICAL
    )
    panel = await watcher.run_command("physical", mech="W1", **attack)
    assert preview in panel
    await panel.click_button("Confirm")
    await hunter.submit_order("physical", mech="H1", attack="none")
    physical = find_phase_report(server, "Physical")
    assert f"**W1 Hatchetman** {expected_report}" in physical
    assert "**H1 Awesome** kicks" not in physical


async def test_finding_a_club_takes_the_full_turn(server):
    watcher, hunter = await set_up_weapon_phase(
        server, positions=ADJACENT_POSITIONS | {"W1": "W1010 N", "H1": "W1009 S"}
    )
    assert "cannot pick up a tree" in await watcher.run_command("club", mech="W2")
    await watcher.submit_order("club", mech="W1")
    await hold_fire(hunter)
    assert "**W1 Panther** picks up a tree as a club" in find_phase_report(server, "Weapon")
    assert "finding a club" in await watcher.run_command("physical", mech="W1", attack="club")


async def test_physical_attacks_declared_with_the_weapons_need_no_second_visit(server):
    watcher, hunter = await set_up_weapon_phase(server, positions=ADJACENT_POSITIONS)
    for user in (watcher, hunter):
        for tag in (await user.load_view()).decision.mechs:
            panel = await user.run_command("fire", mech=tag)
        panel = await panel.click_button("Declare physical attacks now")
        panel = await panel.select_options(
            "Twist, aim", f"{tag} pushes" if user is watcher else f"{tag} makes"
        )
        await panel.click_button("Confirm")
    physical = find_phase_report(server, "Physical")
    assert "**W1 Panther** kicks" in physical
    assert "**W2 Hunchback** pushes" in physical
    assert "**H2 Atlas** kicks" not in physical
    assert (await watcher.load_view()).state.turn == 2


async def test_a_dm_says_which_match_it_is_about_and_asks_when_that_is_ambiguous(server):
    watcher, _ = await set_up_weapon_phase(server)
    first = server.thread
    await watcher.get_prompt().click_button("In a DM")
    assert "Match 1" in await watcher.get_last_post(watcher.dm).click_button("Declare attacks")
    await server.start_match("shiny-beast")
    panel = await watcher.run_command("fire", watcher.dm)  # only one match waits for attacks
    assert "**Match 1** · Spread out" in panel
    question = await watcher.run_command("status", watcher.dm)
    assert question.is_refused
    assert "Match 1" in question
    assert "Match 2" in question
    assert question.buttons == ["Match 2", "Match 1"]
    assert "**Match 2** · The Shiny Beast" in await watcher.run_command(
        "status", watcher.dm, match=2
    )
    receipt = await panel.click_button("Confirm")
    assert "Match 1" in receipt
    assert "has sealed" in watcher.get_last_post(first)
    assert "not one of yours" in await server.spectator.run_command(
        "map", server.spectator.dm, match=1
    )


async def test_a_weapons_name_means_those_that_bear_and_heat_is_not_damage(server):
    watcher, _ = await set_up_weapon_phase(
        server, ["Firestarter", "Hatchetman"], ADJACENT_POSITIONS
    )
    panel = await watcher.run_command(
        "fire", mech="W1", target="H1", weapons="flamers", flamer_heat=True
    )
    assert "fires 3× Flamer for heat at H1 Awesome, for about 0.0 damage" in panel
    assert "2+ (100%), 2 heat" in panel
    assert "3× Flamer for heat" in await watcher.run_command(
        "fire", mech="W1", target="H1", flamer_heat=True
    )
    panel = await watcher.run_command("fire", mech="W2", target="H2", weapons="all")
    assert "W2 cannot attack by hatchet, punch or push this turn" in panel


async def test_the_physical_panel_explains_a_missing_attack(server):
    watcher, hunter = await set_up_weapon_phase(
        server, ["Hatchetman", "Panther"], ADJACENT_POSITIONS
    )
    await watcher.submit_order("fire", mech="W1", target="H1", weapons="ml")
    await hold_fire(hunter)
    panel = await watcher.run_command("physical", mech="W1", attack="none")
    assert "No hatchet: its right arm fired a weapon this turn" in panel
    assert "needs a hatchet" in await hunter.run_command("physical", mech="H1", attack="hatchet")
