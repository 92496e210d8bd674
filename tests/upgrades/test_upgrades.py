"""Databases written by earlier releases can be opened, and their matches continued.

Each was written by its release's `make.py`. If a test fails, fix the code, never the file.
"""

import json
import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import discord
import pytest

from bot.records.audit import audit_record
from bot.records.export import export_record
from db import schema
from db.files import REVISIONS, DatabaseError, list_tables
from scenarios.engine.default_orders import create_default_order
from scenarios.model.events import SecretOpened
from scenarios.model.orders import Concede
from scenarios.model.state import DecisionKind, Phase
from tests.bot.harness import dump_database, execute_sql, open_harness
from tests.cogs import tournaments
from tests.cogs.paused_workers import restart_and_wake_workers
from tests.cogs.playing import confirm_if_asked
from tests.cogs.server import open_server

DATABASE_ARCHIVES = sorted(Path(__file__).parent.glob("schema-*.db.xz"))
parametrize_databases = pytest.mark.parametrize(
    "old_database",
    [
        pytest.param(
            path, id=path.name[:11], marks=[pytest.mark.slow] * (path != DATABASE_ARCHIVES[0])
        )
        for path in DATABASE_ARCHIVES
    ],
    indirect=True,
)


@pytest.fixture
def old_database(request, tmp_path):
    path = tmp_path / "old.db"
    path.write_bytes(lzma.decompress(getattr(request, "param", DATABASE_ARCHIVES[0]).read_bytes()))
    return path


def test_a_backup_is_taken_before_a_migration_and_only_then(old_database):
    before = dump_database(old_database)
    for _ in range(2):
        schema.prepare_database(old_database)
    (backup,) = (old_database.parent / "backups").iterdir()
    assert dump_database(backup) == before
    assert backup.name.endswith("-schema-0001.db")
    assert execute_sql(old_database, "SELECT * FROM alembic_version") == [(REVISIONS[-1],)]


def test_a_migration_that_fails_half_way_leaves_the_file_as_it_was(old_database):
    execute_sql(old_database, "CREATE TABLE mailboxes (in_the_way)")
    before = old_database.read_bytes()
    with pytest.raises(DatabaseError, match=r"left as it was: table mailboxes already exists"):
        schema.prepare_database(old_database)
    assert old_database.read_bytes() == before
    assert list(old_database.parent.glob("*/*")) == []


def test_with_nowhere_to_put_the_backup_nothing_is_migrated(old_database):
    (old_database.parent / "backups").touch()
    before = old_database.read_bytes()
    with pytest.raises(DatabaseError, match=r"no folder .*backups"):
        schema.prepare_database(old_database)
    assert old_database.read_bytes() == before


@parametrize_databases
async def test_every_match_is_read_back_and_played_on(old_database):
    seen_states, revealed_kinds, plan_kinds = set(), set(), set()
    has_missions = execute_sql(old_database, "SELECT * FROM alembic_version") >= [("0012",)]
    async with open_harness(old_database) as harness:
        for (match_id,) in harness.execute_sql("SELECT id FROM matches"):
            await harness.repository.load_history(match_id)
            async with harness.referee.lock_match(match_id) as locked_match:
                start, private_state = locked_match.match.state, locked_match.match.private_state
            seen_states |= {
                (locked_match.row.options.scenario, start.phase),
                *(decision.kind for decision in start.decisions),
            }
            plan_kinds |= {"queue" for plan in private_state.plans if plan.queue}
            plan_kinds |= {
                "floor"
                for plan in private_state.plans
                if plan.floor and start.phase is Phase.BIDDING
            }
            view = await harness.load_view(match_id)
            while view.pending_decisions and view.state.turn <= start.turn:
                async with harness.referee.lock_match(match_id) as locked_match:
                    seat = view.pending_decisions[0].seat
                    await harness.referee.play_order(
                        locked_match,
                        seat,
                        create_default_order(locked_match.match.get_view(seat), "1"),
                    )
                view = await harness.load_view(match_id)
            assert view.state.result or view.state.turn > start.turn

            # Secrets sealed before the upgrade are revealed unchanged, by the end of the match.
            if not view.state.result:
                await harness.referee.submit_order(
                    match_id, locked_match.row.players[0].user_id, Concede()
                )
            events, _ = await harness.repository.load_history(match_id)
            assert set(private_state.secrets) <= {
                event.secret for event in events if type(event) is SecretOpened
            }
            revealed_kinds |= {secret.decision_kind for secret in private_state.secrets}
            ((_, record),) = (await export_record(harness.repository, match_id)).files
            assert audit_record(json.loads(record)).is_fully_replayed
    expected_kinds = set(DecisionKind) - (
        set() if has_missions else {DecisionKind.PLACE, DecisionKind.CHOOSE}
    )
    assert seen_states >= {
        *expected_kinds,
        ("shiny-beast", Phase.OVER),
        ("spread-out", Phase.MOVEMENT),
    }
    assert revealed_kinds >= {DecisionKind.FAULTS, DecisionKind.FIRE}
    assert plan_kinds == {
        "queue",
        "floor",
    }


async def start_on_old_database(server, old_database):
    """Start the bot on `old_database`, with its Discord ids remapped to those of `server`."""
    alice, bob = execute_sql(
        old_database, "SELECT user_id FROM players WHERE match_id = 1 ORDER BY seat"
    )
    ((guild,),) = execute_sql(old_database, "SELECT DISTINCT guild_id FROM matches")
    ((channel,),) = execute_sql(old_database, "SELECT address FROM posts WHERE kind = 'challenge'")
    ids = {alice[0]: server.alice.id, bob[0]: server.bob.id}
    ids |= {guild: server.channel.guild.id, channel: server.channel.id}
    for (thread,) in execute_sql(old_database, "SELECT thread_id FROM matches ORDER BY id"):
        parent_channel = server.bot.get_channel(server.channel.id)
        new_thread = await parent_channel.create_thread(
            name="Match", type=discord.ChannelType.public_thread
        )
        ids[thread] = new_thread.id
    await server.bot.release_resources()
    with closing(sqlite3.connect(old_database)) as connection, connection:
        # Other ids are offset, so that they cannot collide with those of `server`.
        connection.create_function("today", 1, lambda key: ids.get(key, key and key + 10**6))
        for table in list_tables(connection):
            for _, column, column_type, *_ in connection.execute(
                f"PRAGMA table_info({table})"
            ).fetchall():
                if column_type == "BIGINT":  # negate first, to avoid violating unique constraints
                    connection.execute(f"UPDATE {table} SET {column} = -today({column})")
                    connection.execute(f"UPDATE {table} SET {column} = -{column}")
    old_database.replace(server.bot.db.path)
    await restart_and_wake_workers(server)
    return dict(enumerate(server.channel.threads, 1))


@parametrize_databases
async def test_players_find_their_posts_drafts_requests_and_challenges(old_database, tmp_path):
    latest_drafts_sql = "SELECT max(id) FROM drafts WHERE match_id IN (3, 7) GROUP BY match_id"
    drafts = execute_sql(
        old_database,
        f"SELECT match_id, seat, slot, token FROM drafts WHERE id IN ({latest_drafts_sql})",
    )
    ((paused_match_id,),) = execute_sql(old_database, "SELECT min(id) FROM matches WHERE paused")
    ((request_match_id, requester_seat),) = execute_sql(
        old_database, "SELECT match_id, seat FROM requests"
    )
    ((practice_match_id,),) = execute_sql(
        old_database, "SELECT match_id FROM players WHERE user_id IS NULL"
    )
    async with open_server(tmp_path / "batchall.db") as server:
        threads, users = (
            await start_on_old_database(server, old_database),
            (server.alice, server.bob),
        )
        alice, bob = users
        assert execute_sql(server.bot.db.path, "SELECT * FROM posts") == []

        assert "Alice v Computer" in alice.list_posts(threads[practice_match_id])[0]
        assert [
            decision.seat
            for decision in (await alice.load_view(threads[practice_match_id])).pending_decisions
        ] == [0]
        other = users[1 - requester_seat]
        assert "agreed to the pause" in await other.get_last_post(
            threads[request_match_id]
        ).click_button("Agree")
        assert not (await bob.run_command("resume", threads[paused_match_id])).is_refused
        assert "Victory" in await server.spectator.run_command("status", threads[1])

        for match_id, seat, slot, token in drafts:
            panel, scope = slot.split()
            old_custom_id = f"batchall|edit|{match_id}|{scope}|{panel}|{token}|confirm"
            view = discord.ui.View().add_item(
                discord.ui.Button(label="Go", custom_id=old_custom_id)
            )
            view.stop()
            await server.bot.get_partial_messageable(threads[match_id].id).send(view=view)
            assert "✅" in await confirm_if_asked(
                await users[seat].get_last_post(threads[match_id]).click_button("Go")
            )
        assert len(drafts) == 2
        assert "Locust" in await alice.run_command("status", threads[3])

        challenge = next(
            post for post in bob.list_posts(server.channel) if "Accept" in post.buttons
        )
        await challenge.click_button("Accept")
        assert "Alice v Bob" in bob.list_posts()[0]
        if execute_sql(server.bot.db.path, "SELECT 1 FROM forces"):
            force = await (await bob.run_command("force list", server.channel)).select_options(
                "Open", "Raiders"
            )
            assert all(name in force for name in ("Brute X-1", "Mad Cat (Timber Wolf) Prime"))
        if execute_sql(server.bot.db.path, "SELECT 1 FROM tournaments"):
            await finish_the_round(server)


async def finish_the_round(server):
    alice, bob = server.alice, server.bob
    assert "Alices Own" in await alice.run_command("reserves list", server.channel)
    assert "Ridge run" in await alice.run_command("scenario list", server.channel)
    ((thread_id,),) = execute_sql(
        server.bot.db.path, "SELECT thread_id FROM matches JOIN pairings ON match_id = matches.id"
    )
    thread = next(thread for thread in server.channel.threads if thread.id == thread_id)
    player = alice if (await alice.load_view(thread)).seat is not None else bob
    await tournaments.concede_match(player, thread)
    points = await tournaments.fetch_points(server)
    assert points.pop(player.name) == 0
    assert list(points.values()) == [1, 1]
