"""Functions that corrupt a database file, or make it unusable."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tests.bot.harness import execute_sql

PAGE_BYTES = 4096


def read_directory_files(path):
    """Return the bytes of each file under the directory of `path`, by name.

    SQLite's shared-memory file is excluded, since it is only an index of the WAL.
    """
    files = [file for file in path.parent.rglob("*") if file.is_file() and file.suffix != ".db-shm"]
    return {file.name: file.read_bytes() for file in files}


def execute_without_checkpoint(path, sql):
    """Execute `sql`, and leave its change only in the WAL, as a killed process does."""
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(sql)
        contents_by_path = {file: file.read_bytes() for file in (path, Path(f"{path}-wal"))}
    for file, data in contents_by_path.items():
        file.write_bytes(data)


def set_newer_revision(path):
    execute_sql(path, "UPDATE alembic_version SET version_num = '9999'")


def set_newer_revision_in_wal(path):
    execute_sql(path, "PRAGMA journal_mode = WAL")
    execute_without_checkpoint(path, "UPDATE alembic_version SET version_num = '9999'")


def set_newer_revision_without_wal(path):
    set_newer_revision(path)
    execute_sql(path, "PRAGMA journal_mode = DELETE")


def replace_with_foreign_database(path):
    path.unlink()
    execute_sql(path, "CREATE TABLE recipes (name)")


def replace_with_text(path):
    path.write_text("Round 4: Alice v Bob\n" * 100)


def truncate_file(path):
    path.write_bytes(path.read_bytes()[: 5 * PAGE_BYTES])


def _replace_root_page(path, name, prefix_bytes):
    ((page,),) = execute_sql(path, "SELECT rootpage FROM sqlite_master WHERE name = ?", name)
    data = bytearray(path.read_bytes())
    data[(page - 1) * PAGE_BYTES : page * PAGE_BYTES] = prefix_bytes.ljust(PAGE_BYTES, b"\0")
    path.write_bytes(data)


def break_table_page(path):
    _replace_root_page(path, "orders", b"\xff" * PAGE_BYTES)


def break_index_page(path):
    execute_sql(path, "INSERT INTO memos VALUES ('key', 'value')")
    # a valid but empty page
    _replace_root_page(path, "sqlite_autoindex_memos_1", b"\x0a\0\0\0\0\x10\0")


def make_read_only(path):
    # Root ignores file permissions. SQLite treats an unknown write version as read-only.
    data = bytearray(path.read_bytes())
    data[18] = 3
    path.write_bytes(data)


REJECTION_CASES = [
    (set_newer_revision, "from a newer Batchall"),
    (set_newer_revision_in_wal, "from a newer Batchall"),
    (set_newer_revision_without_wal, "from a newer Batchall"),
    (replace_with_foreign_database, "not a Batchall database"),
    (replace_with_text, "not a database"),
    (truncate_file, "damaged"),
    (break_table_page, "damaged"),
]
