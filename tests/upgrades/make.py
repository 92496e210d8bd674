"""Create a database for `test_upgrades.py`: `python -m tests.upgrades.make`.

Add one with each release that changes what is stored. Never regenerate an old one.
"""

import asyncio
import lzma
from pathlib import Path
from tempfile import TemporaryDirectory

from db.files import REVISIONS
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.orders import Leave
from scenarios.model.state import DecisionKind
from scenarios.opponent import choose, plan_ahead
from tests.bot.harness import execute_sql
from tests.bot.test_library import INSTALLATION
from tests.cogs import tournaments
from tests.cogs.paused_workers import pause_workers
from tests.cogs.server import open_server
from tests.cogs.skirmishes import add_to_library, concede_match
from tests.cogs.test_uploads import RIDGE_MAP, RIDGE_RUN_TOML, upload_file
from tests.rules.files.samples import make_named_mtf
from tests.rules.files.test_mul import format_entity, make_mul


def make_awaiting_predicate(decision_kind, turn=0):
    return lambda view: view.pending_decisions[0].kind is decision_kind and view.state.turn >= turn


def make_half_sealed_predicate(decision_kind):
    return lambda view: any(
        decision.answered and decision.kind is decision_kind for decision in view.state.decisions
    )


async def start_and_play(server, scenario, is_done, **options):
    """Start `scenario`, and play the computer's orders for both players until `is_done`."""
    await server.start_match(scenario, **options)
    await play_until(server, (server.alice, server.bob), is_done)


async def play_until(server, users, is_done):
    """Play the computer's orders for `users`, indexed by seat, until `is_done` or the end."""
    bot = server.bot
    match_id = await bot.match_repository.find_match_id_by_thread(server.thread.id)
    with pause_workers(), server.env.time_context():
        while (view := await server.spectator.load_view()).pending_decisions and not is_done(view):
            user = users[view.pending_decisions[0].seat]
            await bot.referee.submit_order(
                match_id, user.id, choose(await user.load_view(), user.name)
            )
            if plan := plan_ahead(await user.load_view(), user.name):
                await bot.referee.submit_order(match_id, user.id, plan)
    execute_sql(bot.db.path, "DELETE FROM posts")  # sending them would take minutes


async def create_matches(server):
    alice, bob = server.alice, server.bob
    await start_and_play(server, "shiny-beast", make_awaiting_predicate(DecisionKind.MOVE, turn=2))
    await (await bob.run_command("concede")).click_button("Yes")

    await start_and_play(
        server, "shiny-beast", make_awaiting_predicate(DecisionKind.READY), when_late="forfeit"
    )
    await start_and_play(
        server, "shiny-beast", lambda view: view.state.deployed, when_late="default order"
    )
    await (await server.list_awaited_users())[0].run_command("pick", design="Locust")
    await start_and_play(server, "spread-out", make_awaiting_predicate(DecisionKind.SMOKE))
    await start_and_play(server, "spread-out", make_awaiting_predicate(DecisionKind.FAULTS))
    await start_and_play(server, "shiny-beast", make_awaiting_predicate(DecisionKind.POSSESS))
    await start_and_play(server, "spread-out", make_awaiting_predicate(DecisionKind.MOVE, turn=2))
    mover = (await server.list_awaited_users())[0]
    await (await mover.run_command("orders")).select_options("Other moves", "Stand still")
    await start_and_play(server, "spread-out", make_half_sealed_predicate(DecisionKind.FIRE))
    await start_and_play(
        server, "shiny-beast", make_awaiting_predicate(DecisionKind.FIRE), attacks="book"
    )
    await start_and_play(
        server, "shiny-beast", make_awaiting_predicate(DecisionKind.PHYSICAL), attacks="book"
    )
    await alice.run_command("pause")
    await bob.run_command("pause")

    opener, other = await server.advance_to_bidding("spread-out")
    await other.submit_order("floor", tons="200")
    return opener


async def play_missions(server):
    """Create a live match of each mission, and finished ones with secret picks and hexes."""
    for key, config in load_built_in_scenarios().items():
        if config.scenario.is_mission:
            await start_and_play(server, key, make_awaiting_predicate(DecisionKind.MOVE, turn=2))
    await start_and_play(server, "skirmish", make_half_sealed_predicate(DecisionKind.DEPLOY))
    await start_and_play(server, "skirmish", make_awaiting_predicate(DecisionKind.PLACE))
    await start_and_play(server, "minefield", make_awaiting_predicate(DecisionKind.CHOOSE))
    await start_and_play(server, "headhunt", make_awaiting_predicate(DecisionKind.CHOOSE), mechs=1)
    await start_and_play(
        server,
        "skirmish",
        make_half_sealed_predicate(DecisionKind.MOVE),
        movement="sealed",
        tech_base="Clan",
    )
    for key, options in (("headhunt", {"mechs": 1}), ("minefield", {}), ("turncoat", {})):
        await start_and_play(
            server, key, make_awaiting_predicate(DecisionKind.MOVE, turn=3), rated=True, **options
        )
        await concede_match(server.bob)


async def play_in_teams(server):
    """Create team matches: a finished one that a player left, and two with half-sealed plots."""
    carol, dave = await server.add_member("Carol"), await server.add_member("Dave")
    users = server.alice, server.bob, carol, dave

    async def start_match(**options):
        await server.alice.run_command("challenge", server.channel, team_size=2, **options)
        for user, team in ((server.bob, 2), (carol, 1), (dave, 2)):
            await user.get_last_post(server.channel).click_button(f"Join team {team}")

    await start_match(rated=True, rules="standard")
    await play_until(server, users, make_awaiting_predicate(DecisionKind.MOVE, turn=3))
    with pause_workers(), server.env.time_context():
        match_id = await server.bot.match_repository.find_match_id_by_thread(server.thread.id)
        await server.bot.referee.submit_order(match_id, dave.id, Leave(1))
    await play_until(server, users, make_awaiting_predicate(DecisionKind.MOVE, turn=5))
    await concede_match(server.bob)
    for scenario in ("spread-out", "skirmish"):
        await start_match(scenario=scenario)
        await play_until(server, users, make_half_sealed_predicate(DecisionKind.MOVE))


async def save_forces(server):
    """Create a library, and a saved force with a library design and a Clan design."""
    with TemporaryDirectory() as directory:
        await add_to_library(server, Path(directory), INSTALLATION)
    force = make_mul(
        format_entity("Brute X-1"), format_entity("Mad Cat (Timber Wolf) Prime"), format_entity()
    )
    reply = await server.bob.run_command(
        "force upload", server.channel, file=("Raiders.mul", force)
    )
    assert not reply.is_refused, reply


async def create_tournament(server):
    """Create round 4 on an uploaded scenario, with Reserves, a bye, a judge call and a report."""
    alice, organizer, channel = server.alice, server.organizer, server.channel
    replies = [
        await upload_file(organizer, *RIDGE_MAP),
        await upload_file(organizer, "run.toml", RIDGE_RUN_TOML),
    ]
    await tournaments.create_tournament(server, alice, server.bob, organizer)
    for user in (alice, server.bob, organizer):
        design = f"{user.name}.mtf", make_named_mtf(f"{user.name}s Own")
        replies.append(await user.run_command("reserves add", channel, file=design))
    replies.append(await tournaments.announce_round(server, scenario="Ridge run", label="Round 4"))
    ((names, thread),) = tournaments.get_threads_by_pair(server, "Round 4").items()
    caller = alice if alice.name in names else server.bob
    replies.append(await caller.run_command("judge", thread, reason="The map looks wrong."))
    replies.append(
        await caller.run_command("report", thread, winner=caller.name, side="Hunters", bid="200")
    )
    assert not any(reply.is_refused for reply in replies), replies


async def populate_database(server):
    alice, channel = server.alice, server.channel
    opener = await create_matches(server)
    bidding_thread = server.thread
    await play_missions(server)
    await play_in_teams(server)
    await save_forces(server)
    await alice.run_command("snooze", alice.dm, hours=1)
    await create_tournament(server)
    with pause_workers():  # so that these posts stay pending
        await opener.run_command("pause", bidding_thread)
        await alice.run_command(
            "challenge", channel, opponent=server.bob.member, scenario="spread-out"
        )
        await alice.run_command("practice", channel, scenario="spread-out")


async def create_database(path):
    async with open_server(path) as server:
        await populate_database(server)


if __name__ == "__main__":
    with TemporaryDirectory() as directory:
        asyncio.run(create_database(path := Path(directory, "batchall.db")))
        execute_sql(path, "VACUUM")
        with lzma.open(Path(__file__).with_name(f"schema-{REVISIONS[-1]}.db.xz"), "xb") as file:
            file.write(path.read_bytes())
