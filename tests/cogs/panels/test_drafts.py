"""A draft keeps the player's choices, reports side effects and is distinct from an order."""

import pytest

from rules.notation import parse_hex
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.state import DecisionKind
from tests.cogs.match_setup import MOVED, set_up_match

pytestmark = pytest.mark.usefixtures("fixed_scenarios")
TWO_MECH_FORCE = ["Panther", "Hunchback"]
DISTANT_POSITIONS = {"W1": "W1212 N", "W2": "W1312 N", "H1": "W1208 S", "H2": "W1308 S"}
ADJACENT_POSITIONS = {"W1": "W1210 N", "W2": "W1510 N", "H1": "W1209 S", "H2": "W1509 S"}


async def pick_watcher_force(server, *designs):
    _, watcher = await server.advance_to_deployment()
    for design in designs:
        await watcher.run_command("pick", design=design)
    return watcher


async def advance_to_attacker_deployment(server, tons):
    attacker, beast = await server.advance_to_deployment("shiny-beast", tons)
    await beast.submit_order("deploy")
    return attacker


async def test_a_drafted_change_is_shown_beside_the_sealed_volley(server):
    watcher, _ = await set_up_match(
        server, TWO_MECH_FORCE, TWO_MECH_FORCE, DISTANT_POSITIONS, until=DecisionKind.FIRE
    )
    panel = await watcher.run_command("fire", mech="W1", target="H1", weapons="ppc")
    assert "A draft" in panel
    assert "Sealed" not in panel
    panel = await (await panel.click_button("Confirm")).click_button("Change my orders")
    assert "Sealed" in panel
    assert "draft" not in panel
    await panel.click_button("W1 holds fire")
    panel = await watcher.run_command("orders")
    drafted, sealed = panel.text.partition("Your draft")[2].split("Sealed now")
    assert "**W1 Panther** holds fire" in drafted
    assert "**W1 Panther** fires PPC" in sealed
    assert "holds fire." not in await panel.click_button("Keep what is sealed")


async def test_a_drafted_change_is_shown_beside_the_sealed_blow(server):
    watcher, _ = await set_up_match(
        server, TWO_MECH_FORCE, TWO_MECH_FORCE, ADJACENT_POSITIONS, until=DecisionKind.PHYSICAL
    )
    assert "Sealed" not in await watcher.run_command("orders")
    await watcher.submit_order("physical", mech="W1", attack="kick")
    panel = await watcher.run_command("physical", mech="W1", attack="none")
    assert "**W1 Panther** kicks" in panel.text.partition("Sealed now")[2]


async def test_a_drafted_floor_names_the_one_that_stands(server):
    await server.start_match()
    await server.alice.submit_order("floor", tons="200", opening="300")
    panel = await (await server.alice.run_command("floor")).fill_modal("Type it", "150", "")
    assert "Until you confirm, it is 200 tons" in panel
    assert "I will bid 300" in panel
    assert (await server.alice.run_command("floor", opening="250")).is_refused


async def test_watchers_placed_one_by_one_keep_their_hexes(server):
    watcher = await pick_watcher_force(server, "Panther", "Hunchback", "Hatchetman", "Firestarter")
    expected = {"W1": "E0108", "W2": "E0207", "W3": "E0208"}
    panels = [
        await watcher.run_command("deploy", mech=tag, hex=hex_label)
        for tag, hex_label in expected.items()
    ]
    assert "together, so I moved W2 Hunchback from" in panels[0]
    await panels[-1].click_button("Confirm")
    view = await watcher.load_view()
    assert {tag: view.board.format_hex(view.battlefield[tag].hex) for tag in expected} == expected


async def test_a_chosen_facing_survives_a_move_and_a_removal(server):
    watcher = await pick_watcher_force(server, "Panther", "Hunchback")
    await watcher.run_command("deploy", mech="W2", facing="NW")
    await watcher.run_command("unpick", mech="W1")
    assert "W0202 NW" in await watcher.run_command("deploy", mech="W1", hex="W0202")


async def test_a_suggested_force_is_built_round_the_picks(server):
    attacker = await advance_to_attacker_deployment(server, 200)
    await attacker.run_command("pick", design="Wasp", hex="E1501", facing="NW")
    panel = await (await attacker.run_command("pick", design="Atlas")).click_button(
        "Suggest a force"
    )
    assert "**A1** Wasp WSP-1A (20 t) · E1501 NW" in panel
    assert "**A2** Atlas" in panel
    assert "**0 tons left.**" in panel
    assert "nothing that I can add" in await panel.click_button("Suggest a force")


async def test_a_force_far_under_its_tons_is_asked_about(server):
    attacker = await advance_to_attacker_deployment(server, 700)
    for design in ("Atlas", "Atlas", "Atlas", "Awesome", "Awesome"):
        panel = await attacker.run_command("pick", design=design)
    question = await panel.click_button("Confirm")
    assert "only 460 of your 700 tons" in question
    assert (await attacker.load_view()).state.deployed == 1


async def test_queued_moves_add_up_before_confirm(server):
    _, hunter = await set_up_match(
        server, TWO_MECH_FORCE, [*TWO_MECH_FORCE, "Wasp"], DISTANT_POSITIONS
    )
    await hunter.run_command("queue", mech="H1", steps="F")
    panel = await hunter.run_command("queue", mech="H2", steps="B")
    await (
        await (await panel.select_options("Which 'Mech", "H3")).fill_modal("Steps", "R")
    ).click_button("Confirm")
    assert [entry.move.mech for entry in (await hunter.load_view()).plans.queue] == [
        "H1",
        "H2",
        "H3",
    ]
    panel = await hunter.run_command("queue", mech="H1", steps="B")
    assert "Still queued, unless you confirm this: **H1 Panther**: walk to W1209" in panel
    await panel.select_options("Other moves", "Discard this draft")
    assert "draft" not in await hunter.run_command("queue")


async def test_a_drafted_move_survives_the_playing_of_a_queued_one(server):
    watcher, hunter = await set_up_match(server, TWO_MECH_FORCE, TWO_MECH_FORCE, DISTANT_POSITIONS)
    await hunter.submit_order("queue", mech="H1", steps="F")
    await hunter.run_command("queue", mech="H2", steps="B")
    await watcher.submit_order("move", mech="W1")
    panel = await hunter.run_command("queue")
    assert "1. **H2 Hunchback**: walk to W1307, facing S · ✏️ draft" in panel
    await panel.click_button("Confirm")
    assert "H2 Hunchback**: walk" in await hunter.run_command("queue")
    await (await hunter.run_command("queue", mech="H2", steps="F")).click_button("Cancel my queue")
    assert "Confirm" not in (await hunter.run_command("queue")).buttons


async def test_weapons_over_the_heat_cap_are_named_with_the_reason(server):
    positions = {"A1": "E1005 S", "A2": "E1008 N"}
    beast, _ = await set_up_match(
        server, [], ["Warhammer", "Wasp"], positions, until=DecisionKind.FIRE
    )
    panel = await beast.run_command("fire", mech="A1", target="A2", weapons="all")
    assert "Left out: " in panel
    assert "more heat than its 18 heat sinks" in panel


async def test_a_floor_that_would_drop_out_asks_first(server):
    opener, opponent = await server.advance_to_bidding()
    await opener.run_command("bid", tons="285")
    assert "as soon as your opponent bids" in await opener.submit_order("floor", tons="290")
    question = await opponent.submit_order("floor", tons="290")
    assert "Drop out?" in question
    assert not (await opponent.load_view()).state.team_by_side
    await question.click_button("Yes")
    assert (await opponent.load_view()).state.team_by_side


async def test_charging_your_own_possessed_mech_asks_first(server):
    positions = {"A1": "E1005 S", "A2": "E1008 N"}
    beast, attacker = await set_up_match(server, [], TWO_MECH_FORCE, positions)
    while await server.list_awaited_users() == [beast]:
        await beast.submit_order("move", mech=(await beast.load_view()).decision.mechs[-1])
    await server.modify_mechs(A1={"activity": MOVED})
    question = await attacker.submit_order("charge", mech="A2", target="A1")
    assert "Attack your own A1 Panther?" in question
    assert not (await attacker.load_view()).battlefield["A2"].activity.moved


@pytest.mark.parametrize(
    ("until", "order"),
    [(DecisionKind.FIRE, {"weapons": "ml"}), (DecisionKind.PHYSICAL, {"attack": "kick"})],
)
async def test_shooting_or_kicking_your_own_possessed_mech_asks_first(server, until, order):
    _, attacker = await set_up_match(
        server, [], TWO_MECH_FORCE, {"A1": "E1007 S", "A2": "E1008 N"}, until
    )
    assert "Attack your own A1" in await attacker.submit_order(
        until.value, mech="A2", target="A1", **order
    )


async def test_a_possessed_mech_may_push_the_beast_but_is_never_assumed_to(server):
    positions = {"A1": "E1007 S", "B1": "E1008 N"}
    beast, _ = await set_up_match(server, [], TWO_MECH_FORCE, positions, DecisionKind.PHYSICAL)
    panel = await beast.run_command("orders")
    if "Which 'Mech" in panel.selects:
        panel = await panel.select_options("Which 'Mech", "A1")
    assert "(yours this turn)** makes no physical attack" in panel
    assert "Name a `target`" in await beast.run_command("physical", mech="A1", attack="kick")
    panel = await panel.select_options("Attack", "A1 pushes B1")
    assert "your own B1" in panel
    assert "✅" in await panel.click_button("Confirm")


async def test_a_prone_mech_is_offered_a_charge(server):
    watcher, _ = await set_up_match(server, TWO_MECH_FORCE, TWO_MECH_FORCE, DISTANT_POSITIONS)
    await server.modify_mechs(W1={"prone": True}, H1={"activity": MOVED})
    panel = await (await watcher.run_command("orders")).select_options("Other moves", "Charge H1")
    assert "steps U F3" in panel
    assert "✅" in await panel.click_button("Confirm")


async def test_the_move_panel_opens_on_a_mech_that_can_move(server):
    watcher, _ = await set_up_match(server, TWO_MECH_FORCE, TWO_MECH_FORCE, DISTANT_POSITIONS)
    await server.modify_mechs(W1={"prone": True, "heat": 25})
    panel = await watcher.run_command("orders")
    assert "MP: walk 4, run 6." in panel
    panel = await panel.select_options("Which 'Mech", "W1")
    assert "W1 Panther cannot move: it cannot stand up" in panel
    assert "Go to hex" not in panel
    assert "✅" in await panel.click_button("Confirm")


async def test_a_forms_example_is_a_hex_of_this_board(server, monkeypatch):
    monkeypatch.setattr("bot.content.catalogue.load_built_in_scenarios", load_built_in_scenarios)
    await server.advance_to_deployment("duel", tons=60)
    (champion,) = await server.list_awaited_users()
    panel = await champion.run_command("pick", design="Wasp")
    form = await champion.member.click(panel.message, label=panel.buttons[1])
    example = form.modal["components"][0]["component"]["placeholder"]
    assert parse_hex((await champion.load_view()).board, example.split()[0])
    assert example in await panel.fill_modal("Move", example)


async def test_a_rear_weapon_is_distinguished_from_a_front_one(server):
    positions = DISTANT_POSITIONS | {"H1": "W1210 S", "W2": "W1208 S"}
    _, hunter = await set_up_match(
        server, TWO_MECH_FORCE, ["Centurion", "Wasp"], positions, until=DecisionKind.FIRE
    )
    panel = await hunter.run_command("fire", mech="H1", target="W2", weapons="rear ml")
    assert "✅ Medium Laser (CT, rear)" in panel
    assert "✖️" in panel
    assert any("Medium Laser (CT, rear)" in label for label in panel.list_options("Weapons at"))
