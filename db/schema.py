"""Start-up checks and migration of the database. The checks do not read every row."""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL, NullPool, create_engine
from sqlalchemy.exc import DBAPIError
lazy from alembic import command
lazy from alembic.config import Config

from db import files, integrity, usage_marker
from db.backups import create_backup
from db.files import REVISIONS, DatabaseError

log = logging.getLogger(__name__)


def prepare_database(path: Path) -> None:
    """Create the database at `path`, or back it up and migrate it if it is outdated.

    Raise `DatabaseError` if it is unusable, and leave it unchanged.
    """
    with files.translate_errors(f"Cannot use the database {path}"):
        files.ensure_writable_path(path)
        # Check before SQLite opens it: SQLite treats an empty file as new, and deletes its WAL.
        if not (path.exists() and path.stat().st_size):
            usage_marker.check_never_used(path)
        files.check_free_space(path)
        files.create_private_file(files.get_sidecar_path(path, ""))
        with files.open_for_inspection(path) as connection:
            if revision := files.read_supported_revision(connection, path):
                integrity.check_file_length(connection, path)
            else:
                usage_marker.check_never_used(path)
            # Read only one row of each table. A backup checks every page.
            for table in files.list_tables(connection):
                connection.execute(f'SELECT * FROM "{table}" LIMIT 1').fetchall()
        if revision != REVISIONS[-1]:
            _upgrade_schema(path, revision)
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("PRAGMA journal_mode = WAL")
            # A no-op write detects a read-only file now instead of at the first order.
            connection.execute("DELETE FROM alembic_version WHERE version_num IS NULL")
        usage_marker.record_usage(path)


def _upgrade_schema(path: Path, revision: str | None) -> None:
    backup = create_backup(path, label=f"schema-{revision}") if revision else None
    try:
        _run_migrations(path)
    except Exception as error:
        if backup:
            backup.unlink()  # otherwise each retry would leave another identical backup
        cause = error.orig if isinstance(error, DBAPIError) else None
        reason = files.describe_cause(cause) if cause else type(error).__name__
        raise DatabaseError(f"Cannot upgrade {path}, which is left as it was: {reason}.") from error
    if backup:
        log.info("Upgraded the database to schema %s. The old one is %s.", REVISIONS[-1], backup)


def _run_migrations(path: Path) -> None:
    """Apply all pending migrations to `path` in one transaction."""

    url = URL.create("sqlite", database=str(path))
    # sqlite3's implicit BEGIN would come after the DDL statements.
    engine = create_engine(url, poolclass=NullPool, connect_args={"isolation_level": None})
    with engine.begin() as connection:
        connection.exec_driver_sql("PRAGMA foreign_keys = ON")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "db:migrations")
        command.upgrade(config, "head")
