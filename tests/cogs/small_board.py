"""The Spread out scenario on a 4x4 board, where a few orders reach every kind of secret."""

from dataclasses import replace

from rules.board import Board
from scenarios.files.library import load_built_in_scenarios
from tests.cogs.playing import confirm_if_asked
from tests.rules.helpers import make_board

DESIGNS = ("Panther PNT-9R", "UrbanMech UM-R60")


def create_small_board_scenarios():
    config = load_built_in_scenarios()["spread-out"]
    watchers, hunters = config.scenario.sides
    force = watchers.force.model_copy(update={"designs": DESIGNS})
    sides = (watchers.model_copy(update={"force": force}), hunters)
    faults_only = config.scenario.special[1:]
    small_config = replace(
        config,
        scenario=config.scenario.model_copy(update={"sides": sides, "special": faults_only}),
        board=Board((("W", make_board({"0404": "w"}, 4, 4).sheets[0][1]),)),
        designs={name: config.designs[name] for name in DESIGNS},
    )
    return {"spread-out": small_config}


async def deploy_forces(watcher, hunter):
    """Deploy both forces, with W1 and H1 adjacent and facing each other."""
    await watcher.run_command("pick", design="Panther", hex="W0202", facing="N")
    await confirm_if_asked(
        await watcher.submit_order("pick", design="UrbanMech", hex="W0203", facing="N")
    )
    await hunter.run_command("pick", design="Panther", hex="W0201", facing="S")
    await confirm_if_asked(
        await hunter.submit_order("pick", design="UrbanMech", hex="W0301", facing="S")
    )


async def skip_movement(server):
    """Order each 'Mech to stand still until the Movement Phase ends."""
    while (await server.spectator.load_view()).state.phase == "movement":
        (mover,) = await server.list_awaited_users()
        await mover.submit_order("move", mech=(await mover.load_view()).decision.mechs[0])


async def pair_alice_and_bob(server):
    """Start a manually paired round, so that the seats are deterministic."""
    pair = {"player": server.alice.member, "opponent": server.bob.member}
    await (await server.organizer.run_command("round pair", **pair)).click_button("Start the round")
