"""After `batchall restore`: data removals are repeated, and live matches get a new seed."""

import asyncio
import json
import shutil
from itertools import count

import pytest

from bot.cli.main import main
from bot.client import Batchall
from bot.records.audit import audit_record
from bot.records.export import export_record
from db.backups import create_backup
from db.outbox import PostKind, enqueue_post
from scenarios.model.secret import compute_digest
from tests.bot.harness import execute_sql
from tests.cogs import tournaments
from tests.cogs.matches import test_teams
from tests.cogs.matches.test_attacks import hold_fire, set_up_weapon_phase
from tests.cogs.paused_workers import restart_and_wake_workers
from tests.cogs.repairs.test_repairs import rewind_match, run_repair
from tests.cogs.test_privacy import find_traces
from tests.cogs.test_worker_isolation import remove_data
from tests.db import corruption


@pytest.fixture
def run_cli(server, monkeypatch):
    """Return a function that runs a CLI command while the bot is stopped.

    After the first restart, every new seed is different.
    """
    path, seeds = server.bot.db.path, (f"new seed {number}" for number in count())
    monkeypatch.setenv("BATCHALL_DATABASE", str(path))
    server._make_bot = lambda: Batchall(path, generate_seed=lambda: next(seeds))

    async def run_command(*arguments, restart=True):
        await server.bot.release_resources()
        assert await asyncio.to_thread(main, list(map(str, arguments))) == 0
        if restart:
            await restart_and_wake_workers(server)

    return run_command


async def test_removed_data_stays_removed_after_a_restore(server, run_cli):
    path, alice = server.bot.db.path, server.alice
    await server.start_match()
    backup = create_backup(path)
    await remove_data(alice)
    await run_cli("restore", backup, restart=False)
    assert find_traces(path, alice.id, "Alice") == []
    others = [file for file in path.parent.rglob("*") if file.is_file() and file != backup]
    assert [file for file in others if find_traces(file, alice.id, "Alice")] == []

    await restart_and_wake_workers(server)
    assert execute_sql(path, "SELECT phase, winner FROM matches") == [("over", 1)]


async def test_a_user_who_is_only_in_an_owed_post_stays_removed(server, run_cli):
    path, user_id = server.bot.db.path, server.alice.id
    async with server.bot.db.write() as session:
        enqueue_post(
            session, PostKind.PRACTICE, server.channel.id, player={"id": user_id, "name": "Alice"}
        )
    backup = create_backup(path)
    await run_cli("forget", "user", user_id, "--yes", restart=False)
    await run_cli("restore", backup, restart=False)
    assert find_traces(path, user_id, "Alice") == []


async def test_a_removed_server_stays_removed_after_a_restore(server, run_cli):
    path, guild_id = server.bot.db.path, server.channel.guild.id
    await server.start_match()
    backup = create_backup(path)
    await run_cli("forget", "server", guild_id, "--yes")
    await run_cli("restore", backup)
    assert find_traces(path, guild_id, "Alice") == []


async def test_a_backup_that_is_copied_into_place_has_its_removals_repeated(server):
    path = server.bot.db.path
    await server.start_match()
    backup = create_backup(path)
    await remove_data(server.alice)
    await server.bot.release_resources()
    shutil.copy(backup, path)
    await restart_and_wake_workers(server)
    assert find_traces(path, server.alice.id, "Alice") == []


async def test_a_user_who_returned_before_the_backup_is_not_removed_again(server, run_cli):
    path, names = server.bot.db.path, "SELECT name FROM players ORDER BY match_id, seat"
    await server.start_match()
    first_backup = create_backup(path)
    await remove_data(server.alice)
    await server.start_match()
    second_backup = create_backup(path)
    await remove_data(server.bob)
    await run_cli("restore", second_backup)
    assert [name for (name,) in execute_sql(path, names)][::2] == ["Former player 1", "Alice"]
    assert find_traces(path, server.bob.id) == []
    await run_cli("restore", first_backup)
    assert execute_sql(path, names) == [("Former player 1",), ("Former player 2",)]


async def get_state(server):
    return (await server.spectator.load_view()).state


async def press_ready(server):
    for user in (server.alice, server.bob):
        assert not (await user.get_prompt().click_button("Ready")).is_refused


async def download_record(server):
    ((_, data),) = (await export_record(server.bot.match_repository, 1)).files
    return json.loads(data)


async def test_a_match_at_ready_gets_a_new_seed_and_its_record_verifies(server, run_cli):
    await server.start_match()
    await server.alice.get_prompt().click_button("Ready")
    await run_cli("restore", create_backup(server.bot.db.path))
    *_, note, prompt = server.alice.list_posts()
    assert "restored a backup" in note
    assert compute_digest("new seed 0") in prompt
    await press_ready(server)
    assert (await get_state(server)).phase == "bidding"
    assert not audit_record(await download_record(server)).is_fully_replayed

    await restart_and_wake_workers(server)
    assert (await get_state(server)).seed_hash == compute_digest("new seed 0"), (
        "it is reseeded only once"
    )
    await tournaments.concede_match(server.bob, server.thread)
    found = audit_record(await download_record(server))
    assert found.is_fully_replayed
    assert [seeding.seed for seeding in found.commitments.seed_segments] == ["seed", "new seed 0"]
    proofs = await server.alice.get_last_post().click_button("Hashes and proofs")
    assert "`seed`" in proofs
    assert "`new seed 0`" in proofs


@pytest.mark.slow
async def test_a_practice_match_continues_after_one_tap(server, run_cli):
    await server.alice.run_command("practice", server.channel, scenario="spread-out")
    await server.alice.run_command("ready")
    expected = await get_state(server)
    await run_cli("restore", create_backup(server.bot.db.path))
    await server.alice.get_prompt().click_button("Ready")
    state = await get_state(server)
    assert (state.phase, state.bids) == (expected.phase, expected.bids)
    assert all(state.entropy)
    assert state.seed_hash != expected.seed_hash


@pytest.mark.usefixtures("fixed_scenarios")
@pytest.mark.parametrize(
    ("lost_play", "is_kept"), [("none", True), ("attacks opened", False), ("unreadable", False)]
)
async def test_a_sealed_attack_is_declared_again_only_if_it_may_have_been_seen(
    server, run_cli, lost_play, is_kept
):
    path = server.bot.db.path
    watcher, hunter = await set_up_weapon_phase(server)
    faults = (await get_state(server)).seals
    await watcher.submit_order("fire", mech="W1", target="H1", weapons="ppc")
    seals, backup = (await get_state(server)).seals, create_backup(path)
    if lost_play == "attacks opened":
        await hold_fire(hunter)
        await run_cli("restore", backup)  # what was seen must outlast a second restore too
    elif lost_play == "unreadable":
        await server.bot.release_resources()
        corruption.replace_with_text(path)
    await run_cli("restore", backup)
    assert ("may have been seen" in server.alice.list_posts()[-2]) is not is_kept
    assert "restored a backup" in await watcher.run_command("undo")
    await press_ready(server)
    assert faults
    assert (await get_state(server)).seals == (seals if is_kept else faults)
    assert set(await server.list_awaited_users()) == ({hunter} if is_kept else {hunter, watcher})


@pytest.mark.usefixtures("fixed_scenarios")
async def test_the_same_order_rolls_other_dice_after_a_restore(server, run_cli):
    path = server.bot.db.path
    watcher, hunter = await set_up_weapon_phase(server)
    await (await watcher.run_command("orders")).click_button("Confirm")
    backup, rolls = create_backup(path), []

    async def resolve_attacks():
        await hold_fire(hunter)
        ((events,),) = execute_sql(path, "SELECT events FROM orders ORDER BY number DESC LIMIT 1")
        rolls.append(json.loads(events)["events"][-1]["dice"][:8])

    await resolve_attacks()
    await run_cli("restore", backup)
    if "Ready" in watcher.get_prompt().buttons:
        await press_ready(server)
        await (await watcher.run_command("orders")).click_button("Confirm")
    await resolve_attacks()
    assert rolls[0] != rolls[1]


@pytest.mark.slow
async def test_a_team_match_is_restored_and_rewound_and_its_proofs_give_both_seeds(server, run_cli):
    users = await test_teams.start_team_match(server)
    await test_teams.play_until(server, users, test_teams.is_plotting)
    await test_teams.seal_plot(users[2])
    expected = await get_state(server)
    await run_cli("restore", create_backup(server.bot.db.path))
    await press_ready(server)
    state = await get_state(server)
    assert (state.seals, state.mechs) == (expected.seals, expected.mechs)

    ((step_count,),) = execute_sql(server.bot.db.path, "SELECT steps FROM matches")
    await rewind_match(server.organizer, str(step_count - 3))  # to before the plot and the restore
    assert (await get_state(server)).seed_hash == compute_digest("new seed 0")
    await run_repair(server.organizer, "decide", result="a draw")

    summary = next(
        post for post in server.alice.list_posts() if "Hashes and proofs" in post.buttons
    )
    assert not (await summary.click_button("Every roll")).is_refused
    (attachment,) = (await summary.click_button("Hashes and proofs")).message.attachments
    proofs, found = (await attachment.read()).decode(), audit_record(await download_record(server))
    assert found.is_fully_replayed
    assert len(found.commitments.seed_segments) == 2
    for seeding in found.commitments.seed_segments:
        assert f"text: {seeding.seed}\nentropy: {':'.join(seeding.entropy)}" in proofs
