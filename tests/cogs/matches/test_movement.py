"""Moving, by hex, by steps and by queue, in Discord."""

import re

import pytest

from scenarios.model.state import DecisionKind
from tests.bot.match_setup import advance_until
from tests.cogs.match_setup import MOVED, set_up_match

pytestmark = pytest.mark.usefixtures("fixed_scenarios")
POSITIONS = {"W1": "W0310 N", "W2": "W1212 N", "H1": "W1208 S", "H2": "E1601 S"}


@pytest.fixture
async def players(server, fixed_scenarios):
    return await set_up_match(server, ["Panther", "Hunchback"], ["Wasp", "Atlas"], POSITIONS)


async def get_position_label(user, tag):
    view = await user.load_view()
    return f"{view.board.format_hex(view.battlefield[tag].hex)} {view.battlefield[tag].facing.name}"


@pytest.mark.pictures
async def test_a_routine_move_takes_four_taps_and_one_hex(server, players):
    watcher, hunter = players
    watcher.tap_count = 0
    panel = await watcher.get_prompt().click_button("Move")
    assert "walk 4, run 6, jump 4" in panel
    assert "jump 49" in panel.message.attachments[0].description
    await (await panel.fill_modal("Go to hex", "w0307 ne")).click_button("Confirm")
    assert watcher.tap_count == 4
    assert await get_position_label(watcher, "W1") == "W0307 NE"
    post = hunter.get_last_post()
    assert "**W1 Panther** walks from W0310 to W0307, facing NE" in post
    assert [attachment.filename for attachment in post.message.attachments] == ["close-up.jpg"]
    assert server.list_pinged_users() == [hunter]
    assert "walks from W0310" in await hunter.get_prompt().click_button("Move"), (
        "the panel starts with a recap"
    )


async def test_a_typed_move_is_previewed_and_counts_only_on_confirm(players):
    watcher, _ = players
    panel = await watcher.run_command("move", mech="hunchback", steps="F3")
    assert "3 of 4 MP · +1 heat" in panel
    assert "Enemies need +1" in panel
    assert "H1 Wasp (range 1, yet to move): " in panel
    assert "AC/20 3+" in panel
    assert "kick" in panel
    assert await get_position_label(watcher, "W2") == "W1212 N"
    await panel.click_button("Confirm")
    assert await get_position_label(watcher, "W2") == "W1209 N"
    assert (await watcher.load_view()).battlefield["W2"].activity.heat == 1


async def test_moves_are_typed_in_many_ways(players):
    watcher, _ = players
    for options, text in [
        ({"steps": "F3 R1 F2"}, "run to W0506, facing NE"),
        ({"steps": "ffrf"}, "walk to W0407, facing NE"),
        ({"to": "0308"}, "walk to W0308, facing N"),
        ({"to": " W 03 08 ", "facing": "North-West"}, "walk to W0308, facing NW"),
        ({"to": "W0308", "mode": "jump", "facing": "s"}, "jump to W0308, facing S"),
        ({"to": "W0306", "facing": "s"}, "jump to W0306, facing S"),
        ({"facing": "se"}, "stay in its hex, facing SE, as a walk"),
        ({"steps": "b2 d"}, "walk to W0312, facing N, prone"),
        ({}, "stay where it is"),
    ]:
        assert f"will **{text}**" in await watcher.run_command("move", mech="w1", **options)


async def test_an_illegal_move_names_the_legal_alternatives(players):
    watcher, hunter = players
    before = await watcher.load_view()
    for user, options, reason in [
        (watcher, {"mech": "W2", "to": "W1201"}, "The nearest it can get: "),
        (watcher, {"mech": "W2", "to": "W1208"}, "H1 Wasp is there"),
        (watcher, {"mech": "W2", "steps": "F9"}, "H1 Wasp is in the way"),
        (watcher, {"mech": "W2", "steps": "forward"}, "For example F3 R1 F2"),
        (watcher, {"mech": "W2", "to": "W1218"}, "runs from W0101 to W1617"),
        (watcher, {"mech": "W2", "to": "W1211", "mode": "jump"}, "no jump jets"),
        (watcher, {"mech": "H1"}, "You can give this order to: W1 Panther, W2 Hunchback"),
        (watcher, {"mech": "pantehr"}, "Did you mean W1 Panther?"),
        (hunter, {"mech": "H1"}, "your opponent's turn to move"),
    ]:
        reply = await user.run_command("move", **options)
        assert reply.is_refused
        assert reason in reply
    assert await watcher.load_view() == before


async def test_a_bad_hex_leaves_the_panel_as_it_was(players):
    watcher, _ = players
    panel = await watcher.run_command("move", mech="W1", to="W0309")
    assert (await panel.fill_modal("Go to hex", "nowhere")).is_refused
    await panel.click_button("Confirm")
    assert await get_position_label(watcher, "W1") == "W0309 N"


async def test_each_of_two_open_panels_confirms_its_own_draft_and_only_once(players):
    watcher, _ = players
    first = await watcher.run_command("move", mech="W1", to="W0309")
    second = await watcher.run_command("move", mech="W2", to="W1211")
    await first.click_button("Confirm")
    assert "earlier decision" in await second.click_button("Confirm")
    assert (await get_position_label(watcher, "W1"), await get_position_label(watcher, "W2")) == (
        "W0309 N",
        "W1212 N",
    )


async def test_the_piloting_roll_previewed_is_the_one_made(server, players):
    watcher, _ = players
    await server.modify_mechs(
        W1={"hex": (await watcher.load_view()).battlefield["W1"].hex._replace(row=6)}
    )
    panel = await watcher.run_command("move", mech="W1", steps="F")
    assert "Piloting roll for entering depth 1 water: 4+ (92%)" in panel
    await panel.click_button("Confirm")
    rolls = await watcher.get_last_post().click_button("Every roll")
    assert rolls.is_private
    assert "(entering depth 1 water): needs 4, rolled" in rolls


async def test_a_player_whose_mech_fails_to_stand_goes_straight_on_with_no_ping(server, players):
    watcher, _ = players
    await server.modify_mechs(W1={"prone": True, "piloting": 13})
    panel = await (await watcher.get_prompt().click_button("Move")).select_options(
        "Other moves", "Stand up"
    )
    assert "13+ (cannot succeed)" in panel
    panel = await panel.click_button("Confirm")
    assert "fails to stand" in panel
    assert "2 MP left of its walk" in panel
    assert "finish moving W1 Panther" in watcher.get_last_post()
    assert server.list_pinged_users() == []


@pytest.mark.parametrize(
    ("move", "fate"), [("Eject", "the pilot ejects"), ("Leave the map", "leaves the map")]
)
async def test_ejecting_and_leaving_the_map_ask_twice(server, players, move, fate):
    watcher, _ = players
    await server.modify_mechs(
        W1={"hex": (await watcher.load_view()).battlefield["W1"].hex._replace(row=17)}
    )
    panel = await (await watcher.run_command("orders")).select_options("Other moves", move)
    question = await panel.click_button("Confirm")
    assert "count as destroyed" in question
    assert not (await watcher.load_view()).battlefield["W1"].destroyed
    await question.click_button("Yes")
    assert fate in watcher.get_last_post()


@pytest.mark.parametrize(
    ("command", "mech", "preview", "declared"),
    [
        ("charge", "W2", "Charge: 6+ (72%), 15 damage", "declares a **charge** on H1 Wasp"),
        ("dfa", "W1", "Death from above: 8+ (42%), 11 damage", "a **death from above** on H1"),
    ],
)
async def test_rams_are_declared_as_moves(server, players, command, mech, preview, declared):
    watcher, _ = players
    assert "yet to move" in await watcher.run_command(command, mech=mech, target="H1")
    adjacent_hex = (await watcher.load_view()).battlefield["H1"].hex._replace(column=9)
    await server.modify_mechs(H1={"activity": MOVED}, W1={"hex": adjacent_hex})
    offered = (await watcher.run_command("move", mech=mech)).list_options("Other moves")
    assert {"Charge H1 Wasp", "Death from above on H1 Wasp"} & set(offered)
    panel = await watcher.run_command(command, mech=mech, target="wasp")
    assert preview in panel
    await panel.click_button("Confirm")
    assert declared in watcher.get_last_post()


async def test_planning_the_other_mechs_too_plays_them_as_their_turns_come(server, players):
    watcher, hunter = players
    panel = await (await watcher.run_command("move", mech="W1", steps="F")).click_button(
        "Plan my other"
    )
    receipt = await (await panel.fill_modal("Steps", "B")).click_button("Confirm")
    assert "1 move queued" in receipt
    assert await get_position_label(watcher, "W2") == "W1212 N"
    assert "W2" not in hunter.get_last_post()
    assert "W2 Hunchback**: walk to W1213" in await watcher.run_command("queue")
    panel = await hunter.submit_order("move", mech="H2")
    assert "**W2 Hunchback** walks from W1212 to W1213" in panel
    assert "H1 Wasp" in panel


async def test_a_queue_whose_condition_fails_stops_and_its_owner_gets_the_reason(server, players):
    watcher, hunter = players
    await watcher.submit_order("move", mech="W1")
    await watcher.submit_order("queue", mech="W2", to="W1211", unless_within=2)
    await hunter.submit_order("move", mech="H1", steps="F")
    reason = "H1 Wasp has ended its move at range 2 from W1211"
    assert reason in watcher.get_last_post(watcher.dm)
    assert reason in await watcher.get_prompt().click_button("Move")
    assert server.list_pinged_users() == [watcher]
    assert await get_position_label(watcher, "W2") == "W1212 N"
    assert not any("queue" in message.text.lower() for message in server.spectator.list_messages())


async def test_a_queue_is_cancelled(players):
    _, hunter = players
    await hunter.submit_order("queue", mech="H1", steps="F")
    assert "queue is empty" in await (await hunter.get_prompt().click_button("Plan")).click_button(
        "Cancel my queue"
    )
    assert (await hunter.load_view()).plans.queue == ()


async def test_a_possessed_mech_is_neither_offered_nor_allowed_forbidden_moves(server):
    positions = {"A1": "E1502 N", "A2": "E1503 N"}
    beast, _ = await set_up_match(server, [], ["Panther", "Wasp"], positions)
    await server.modify_mechs(A2={"activity": MOVED})
    offered = (await beast.run_command("move", mech="A1")).list_options("Other moves")
    assert offered == [
        "Go somewhere else",
        "Stand still",
        "Drop prone",
        "Dodge if shoved into",
        "All my other 'Mechs stay put",
    ]
    assert "edge hex" in await beast.run_command("move", mech="A1", to="E1501")
    assert "may not eject" in await beast.run_command("eject", mech="A1")
    assert "may not charge" in await beast.run_command("dfa", mech="A1", target="A2")


@pytest.mark.pictures
async def test_a_wide_reach_can_be_zoomed_in_on(players):
    watcher, _ = players
    full_panel = await watcher.run_command("orders")
    zoomed_panel = await full_panel.select_options("Pick a hex: zoom", "North")
    rows = [
        [
            int(row)
            for row in re.findall(r"from \w{3}(\d\d) to \w{3}(\d\d)", attachment.description)[0]
        ]
        for attachment in (await watcher.run_command("orders")).message.attachments
        + zoomed_panel.message.attachments
    ]
    (top, bottom), (zoomed_top, zoomed_bottom) = rows
    assert zoomed_bottom - zoomed_top < bottom - top
    assert zoomed_top < 10


async def test_all_the_other_mechs_stay_put_in_one_tap(server, players):
    watcher, hunter = players
    await (
        await (await hunter.run_command("queue")).select_options("Other moves", "All stay put")
    ).click_button("Confirm")
    panel = await watcher.run_command("move", mech="W1", steps="F")
    await (await panel.select_options("Other moves", "All my other")).click_button("Confirm")
    assert (await watcher.load_view()).state.phase == "weapon attacks"
    assert watcher.get_last_post().text.count("stays where it is") == 3


async def test_a_move_preview_lists_only_shots_that_can_be_fired_together(server):
    positions = {"W1": "W1210 N", "W2": "E1210 N", "H1": "W1211 S"}
    _, hunter = await set_up_match(server, ["Panther", "Hunchback"], ["Archer"], positions)
    await server.get_opponent(hunter).submit_order("queue", mech="W1")
    await server.get_opponent(hunter).submit_order("move", mech="W2")
    assert (
        "W1 Panther (range 1, on its **rear**): 2× Medium Laser (rear) 2+"
        in await hunter.run_command("move", mech="H1")
    )


async def test_a_queue_that_the_enemy_has_blocked_says_so_before_its_turn(server, players):
    watcher, hunter = players
    await hunter.submit_order("queue", mech="H2", steps="F")
    await hunter.submit_order("queue", mech="H1", steps="F2")
    await watcher.submit_order("move", mech="W2", steps="F2")
    panel = await hunter.run_command("queue")
    assert "your queue for H1 will stop" in panel
    assert "W2 Hunchback is in the way" in panel


async def test_a_dodge_is_ordered_by_tapping_and_shown(players):
    watcher, _ = players
    panel = await (await watcher.run_command("move", mech="W1", steps="F")).select_options(
        "Other moves", "Dodge"
    )
    assert "it will try to step away" in panel
    await panel.click_button("Confirm")
    assert (await watcher.load_view()).battlefield["W1"].activity.will_dodge


async def test_keeping_a_possessed_mech_skips_the_question_until_it_is_stopped(server):
    beast, _ = await set_up_match(server, [], ["Panther", "Wasp"], {}, until=DecisionKind.POSSESS)
    await (
        await (await beast.run_command("possess", mech="A1")).click_button("Keep it")
    ).click_button("Confirm")
    await advance_until(server, lambda state: state.turn == 2)
    assert (await beast.load_view()).state.phase == "movement"
    assert "ask whom to possess" in await (await beast.run_command("status")).click_button(
        "Stop keeping A1"
    )
    await advance_until(server, lambda state: state.turn == 3)
    assert (await beast.load_view()).decision.kind is DecisionKind.POSSESS


async def test_a_queued_move_skipped_for_possession_says_so(server):
    beast, attacker = await set_up_match(
        server, [], ["Panther", "Wasp"], {}, until=DecisionKind.POSSESS
    )
    await attacker.submit_order("queue", mech="A1")
    await beast.submit_order("possess", mech="A1")
    while (await server.list_awaited_users()) == [beast]:
        await beast.submit_order("move", mech=(await beast.load_view()).decision.mechs[0])
    assert attacker.get_last_post(attacker.dm).text.endswith(
        "possessed this turn, so its move is skipped."
    )
