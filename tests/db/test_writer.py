"""Writers that share a commit: each is atomic, and none returns before it is durable."""

import asyncio

import pytest
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from db import key_values
from db.database import Database
from db.disk_space import is_disk_full
from db.driver import SharedConnection
from db.models import Snapshot
from db.writer import call_after_commit
from tests.bot.harness import execute_sql


@pytest.fixture
async def database(tmp_path):
    database = Database(tmp_path / "batchall.db")
    await database.migrate_schema()
    async with database.write():  # connect before the test's writers start
        pass
    yield database
    await database.close()


def list_keys(database):
    return [key for (key,) in execute_sql(database.path, "SELECT key FROM memos ORDER BY key")]


async def write_key(database, key, extra_step=None):
    async with database.write() as session:
        await key_values.set_value(session, key, "value")
        if extra_step:
            await extra_step(session)
    assert key in list_keys(database)


def create_sql_step(*statements):
    async def execute_statements(session):
        for statement in statements:
            await session.execute(text(statement))

    return execute_statements


async def gather_results(*writes):
    return await asyncio.gather(*writes, return_exceptions=True)


async def test_writers_that_come_together_or_during_a_commit_share_one(database, monkeypatch):
    commit, key_counts, late_writes = SharedConnection.commit_transaction, [], []

    async def commit_and_count(connection):
        if not key_counts:
            late_writes.extend(
                asyncio.create_task(write_key(database, f"late {n}")) for n in range(10)
            )
        await commit(connection)
        key_counts.append(len(list_keys(database)))

    monkeypatch.setattr(SharedConnection, "commit_transaction", commit_and_count)
    await asyncio.gather(*(write_key(database, f"early {n}") for n in range(10)))
    await asyncio.gather(*late_writes)
    assert key_counts == [10, 20]


async def test_a_failed_or_cancelled_writer_rolls_back_only_its_own_work(database):
    async def add_orphan_row(session):
        session.add(Snapshot(match_id=1, number=0, turn=0, blob=b""))

    async def cancel_current_task(_):
        asyncio.current_task().cancel()
        await asyncio.sleep(0)

    steps = {"a": None, "b": add_orphan_row, "c": None, "d": cancel_current_task, "e": None}
    a, b, c, d, e = await gather_results(*(write_key(database, *item) for item in steps.items()))
    assert a is c is e is None
    assert list_keys(database) == ["a", "c", "e"]
    assert isinstance(b, IntegrityError)
    assert isinstance(d, asyncio.CancelledError)


async def test_when_a_full_disk_aborts_the_transaction_all_its_writers_get_the_error(database):
    await write_key(database, "before", create_sql_step("CREATE TABLE ballast (weight)"))
    fill = create_sql_step(
        "PRAGMA max_page_count = 1", "INSERT INTO ballast VALUES (zeroblob(900000))"
    )
    steps = {"a": None, "b": fill, "c": None}
    a, b, c = await gather_results(*(write_key(database, *item) for item in steps.items()))
    assert is_disk_full(a)
    assert is_disk_full(b)
    assert c is None
    assert list_keys(database) == ["before", "c"]


async def test_a_failed_commit_fails_every_writer_and_runs_no_callback(database):
    observed_keys = []

    async def register_callback(session):
        call_after_commit(session, lambda: observed_keys.append(list_keys(database)))

    late_orphan = create_sql_step(
        "PRAGMA defer_foreign_keys = ON",
        "INSERT INTO snapshots (match_id, number, turn, blob) VALUES (1, 0, 0, '')",
    )
    failures = await gather_results(
        write_key(database, "a", register_callback), write_key(database, "b", late_orphan)
    )
    assert [type(failure) for failure in failures] == [IntegrityError] * 2
    await write_key(database, "c", register_callback)
    assert observed_keys == [["c"]]


async def test_close_and_vacuum_wait_for_the_pending_commit(database):
    assert await gather_results(write_key(database, "a"), database.vacuum_database()) == [
        None,
        True,
    ]
    assert await gather_results(write_key(database, "b"), database.close()) == [None, None]
