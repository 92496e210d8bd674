"""Online backup, verification and restoration of the database."""

import os
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from db import integrity
from db.files import (
    DatabaseError,
    copy_ownership,
    create_private_file,
    get_sidecar_path,
    open_for_inspection,
    read_revision,
    read_supported_revision,
    translate_errors,
)

RESTORED_KEY = "restored"  # set until the players have been notified
DAILY_LABEL, REPLACED_LABEL = "daily", "replaced"  # suffixes of backup file names
_AUTOMATIC_LABEL_PATTERN = rf"{DAILY_LABEL}|{REPLACED_LABEL}|schema-\d{{4}}"
_TIMESTAMP_FORMAT = "%Y-%m-%d-%H%M%S"
_CORRUPTION_ERROR_NAMES = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


def generate_backup_path(
    database: Path,
    label: str = "",
    directory: Path | None = None,
    created_at: datetime | None = None,
) -> Path:
    """Return an unused backup path in `directory` (default: `backups` next to `database`)."""
    real_path = get_sidecar_path(database, "")
    directory = directory or real_path.parent / "backups"
    if not directory.exists():
        directory.mkdir(0o700, exist_ok=True)
        copy_ownership(directory, real_path)
    timestamp = (created_at or datetime.now(UTC)).strftime(_TIMESTAMP_FORMAT)
    stem = "-".join(filter(None, (real_path.stem, timestamp, label)))
    candidates = (directory / (f"{stem}-{n}.db" if n > 1 else f"{stem}.db") for n in count(1))
    return next(candidate for candidate in candidates if not candidate.exists())


def list_backups(database: Path) -> list[Path]:
    """Return the backups in the `backups` directory of `database`, oldest first.

    Files that a restore replaced are excluded, since they may be invalid.
    """
    real_path = get_sidecar_path(database, "")
    name_pattern = re.compile(
        rf"{re.escape(real_path.stem)}-\d{{4}}-\d\d-\d\d-\d{{6}}(?!-replaced)"
    )
    paths = (
        path for path in real_path.parent.glob("backups/*.db") if name_pattern.match(path.name)
    )
    return sorted(paths, key=lambda path: path.stem)


def find_automatic_backups(
    database: Path, label: str = _AUTOMATIC_LABEL_PATTERN
) -> dict[Path, datetime]:
    """Return the creation time by path of the automatic backups matching the regex `label`."""
    real_path, created_at_by_path = get_sidecar_path(database, ""), {}
    pattern = re.compile(rf"{re.escape(real_path.stem)}-([\d-]{{17}})-(?:{label})(?:-\d+)?\.db")
    for path in sorted(real_path.parent.glob("backups/*.db")):
        if match := pattern.fullmatch(path.name):
            with suppress(ValueError):  # not a date, so not from `generate_backup_path`
                created_at_by_path[path] = datetime.strptime(match[1], _TIMESTAMP_FORMAT).replace(
                    tzinfo=UTC
                )
    return created_at_by_path


@contextmanager
def create_verified_copy(source: Path, directory: Path) -> Iterator[Path]:
    """Yield the path of a consistent, verified, private copy of `source` in `directory`.

    The copy is deleted on exit unless it has been moved.
    """
    if not source.is_file():
        raise DatabaseError(f"There is no database at {source}.")
    file_descriptor, temporary_name = tempfile.mkstemp(".partial", ".batchall-", directory)
    os.close(file_descriptor)
    try:
        with (
            open_for_inspection(source) as source_connection,
            closing(sqlite3.connect(temporary_name)) as copy_connection,
        ):
            if read_revision(source_connection, source) is None:
                raise DatabaseError(f"{source} is empty.")
            integrity.check_file_length(source_connection, source)
            # A single step is one read transaction, which blocks no writer.
            source_connection.backup(copy_connection)
            copy_connection.execute("PRAGMA journal_mode = DELETE")  # a single file, with no WAL
            copy_connection.execute("PRAGMA user_version = 0")  # clear the source file's checksum
            integrity.check_integrity(copy_connection, source)
        yield Path(temporary_name)
    finally:
        for suffix in ("", "-wal", "-shm", "-journal"):
            Path(temporary_name + suffix).unlink(missing_ok=True)


def replace_durably(source: Path, target: Path) -> None:
    """Atomically rename `source` to `target`, and sync the directory.

    The content of `source` must already be synced.
    """
    source.replace(target)
    if os.name == "posix":
        directory_descriptor = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(directory_descriptor)
        finally:
            os.close(directory_descriptor)


def create_backup(database: Path, target: Path | None = None, label: str = "") -> Path:
    """Back up `database` and return the backup's path.

    `target` is a new file or a directory, and defaults to the `backups` directory.
    """
    with translate_errors(f"Cannot back up {database}"):
        if not database.is_file():
            raise DatabaseError(f"There is no database at {database}.")
        if target is None or target.is_dir():
            target = generate_backup_path(database, label, target)
        if not target.parent.is_dir():
            raise DatabaseError(f"There is no folder {target.parent}.")
        with create_verified_copy(database, target.parent) as copy_path:
            if os.path.lexists(target):
                raise DatabaseError(f"{target} exists already, and a backup never replaces a file.")
            integrity.write_checksum(copy_path)
            replace_durably(copy_path, target)
    return target


@contextmanager
def prepare_restore(backup: Path, database: Path) -> Iterator[Path]:
    """Yield a verified copy of `backup` that can replace `database`. The bot may be running."""
    with translate_errors(f"Cannot restore {backup}"):
        if backup.exists() and database.exists() and backup.samefile(database):
            raise DatabaseError(f"{backup} is the database itself. Name a backup.")
        with create_verified_copy(backup, get_sidecar_path(database, "").parent) as copy_path:
            integrity.verify_checksum(backup)
            with closing(sqlite3.connect(copy_path)) as connection, connection:
                read_supported_revision(connection, backup)
                # Force a command sync: Discord's command list may have changed since the backup.
                connection.execute("DELETE FROM memos WHERE key = 'commands'")
                connection.execute("INSERT OR REPLACE INTO memos VALUES (?, 'yes')", [RESTORED_KEY])
            yield copy_path


def replace_database(copy_path: Path, database: Path) -> Path | None:
    """Replace `database` with `copy_path`. The bot must not be running.

    Return the path at which the previous database is saved, or None if there was none.
    """
    real_path, replaced_path = get_sidecar_path(database, ""), None
    if real_path.exists():
        if real_path.stat().st_size:  # SQLite deletes the WAL of an empty file
            _checkpoint_wal(real_path)
        replaced_path = generate_backup_path(real_path, REPLACED_LABEL)
        # Copy the bytes, since SQLite may be unable to read the database being replaced.
        try:
            for suffix in ("", "-wal"):
                if get_sidecar_path(real_path, suffix).exists():
                    _copy_bytes(
                        get_sidecar_path(real_path, suffix), get_sidecar_path(replaced_path, suffix)
                    )
                    copy_ownership(get_sidecar_path(replaced_path, suffix), real_path)
        except OSError:
            replaced_path.unlink(missing_ok=True)
            raise
    copy_ownership(copy_path, real_path)
    # SQLite would apply a stale WAL or journal to the new file.
    for suffix in ("-wal", "-shm", "-journal"):
        get_sidecar_path(real_path, suffix).unlink(missing_ok=True)
    replace_durably(copy_path, real_path)
    return replaced_path


def _checkpoint_wal(database: Path) -> None:
    """Checkpoint the WAL by opening and closing a connection.

    Only the last connection deletes the WAL, so raise `DatabaseError` if it still exists.
    """
    try:
        with closing(sqlite3.connect(database)) as connection:
            connection.execute("SELECT 1 FROM sqlite_master").fetchall()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname not in _CORRUPTION_ERROR_NAMES:
            raise
    else:
        if get_sidecar_path(database, "-wal").exists():
            raise DatabaseError(f"Another program has {database} open. Close it, and try again.")


def _copy_bytes(source: Path, target: Path) -> None:
    create_private_file(target)
    with source.open("rb") as source_file, target.open("wb") as target_file:
        shutil.copyfileobj(source_file, target_file)
        target_file.flush()
        os.fsync(target_file.fileno())
