"""The database's schema, its pragmas, and the errors for a file that cannot be used."""

import asyncio
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from db import files, key_values
from db.database import Database, DatabaseError
from db.models import Base, Snapshot
from tests.bot.harness import execute_sql
from tests.db.corruption import REJECTION_CASES, make_read_only, read_directory_files


async def migrate_database(path):
    database = Database(path)
    try:
        await database.migrate_schema()
    finally:
        await database.close()


@pytest.fixture
async def database(tmp_path):
    database = Database(tmp_path / "new folder" / "100% ?#é.db")
    await database.migrate_schema()
    yield database
    await database.close()


async def test_the_migrations_make_the_schema_that_the_models_describe(database):
    def list_schema_differences(connection):
        return compare_metadata(MigrationContext.configure(connection), Base.metadata)

    async with database.read() as session:
        assert await (await session.connection()).run_sync(list_schema_differences) == []


async def test_migrating_again_keeps_stored_data(database):
    async with database.write() as session:
        await key_values.set_value(session, "key", "value")
    await migrate_database(database.path)
    assert execute_sql(database.path, "SELECT * FROM memos") == [("key", "value")]


@pytest.mark.parametrize("method_name", ["read", "write"])
async def test_every_connection_has_wal_full_sync_and_foreign_keys(database, method_name):
    async with getattr(database, method_name)() as session:
        pragmas = ("journal_mode", "synchronous", "foreign_keys")
        assert [await session.scalar(text(f"PRAGMA {pragma}")) for pragma in pragmas] == [
            "wal",
            2,
            1,
        ]


async def test_a_row_of_a_match_that_does_not_exist_is_refused(database):
    with pytest.raises(IntegrityError):
        async with database.write() as session:
            session.add(Snapshot(match_id=1, number=0, turn=0, blob=b""))


async def test_a_reader_neither_waits_for_a_writer_nor_sees_half_its_work(database):
    async with database.write() as write_session:
        await key_values.set_value(write_session, "key", "value")
        await write_session.flush()
        async with database.read() as read_session:
            assert await key_values.get_value(read_session, "key") is None


async def test_a_write_that_is_cancelled_while_it_waits_leaves_the_database_usable(database):
    async def write_value(value):
        async with database.write() as session:
            await key_values.set_value(session, "key", value)

    await write_value("first")
    with closing(sqlite3.connect(database.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        blocked_write = asyncio.create_task(write_value("cancelled"))
        async with database.read() as session:  # the event loop is not blocked meanwhile
            assert await key_values.get_value(session, "key") == "first"
        await asyncio.sleep(0.05)
        assert blocked_write.cancel()
    await asyncio.wait([blocked_write])
    await write_value("last")
    assert execute_sql(database.path, "SELECT value FROM memos") == [("last",)]


def test_the_revisions_are_those_that_alembic_finds():
    scripts = ScriptDirectory(Path(files.__file__).with_name("migrations"))
    assert [script.revision for script in scripts.walk_revisions()] == files.REVISIONS[::-1]


async def test_a_file_that_is_up_to_date_is_opened_without_alembic(database):
    script = (
        "import sys, pathlib, db.database; db.schema.prepare_database(pathlib.Path(sys.argv[1]))"
    )
    script += "; sys.exit('alembic' in sys.modules)"
    child = await asyncio.create_subprocess_exec(sys.executable, "-c", script, database.path)
    assert await child.wait() == 0


@pytest.mark.parametrize(
    ("corrupt", "expected_text"), [*REJECTION_CASES, (make_read_only, "readonly")]
)
async def test_an_unusable_file_gets_one_line_and_is_unchanged(tmp_path, corrupt, expected_text):
    path = tmp_path / "batchall.db"
    await migrate_database(path)
    corrupt(path)
    before = read_directory_files(path)
    with pytest.raises(DatabaseError, match=expected_text) as raised:
        await migrate_database(path)
    assert str(path) in str(raised.value)
    assert "\n" not in str(raised.value)
    assert read_directory_files(path) == before


@pytest.mark.parametrize("relative_path", ["folder", "file/batchall.db"])
async def test_an_unwritable_path_gets_one_line(tmp_path, relative_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(DatabaseError, match=r"^Cannot use the database .*\.$"):
        await migrate_database(tmp_path / relative_path)
