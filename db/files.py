"""Database file utilities: permissions, sidecar files, errors and schema revisions."""

import errno
import os
import re
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

# Read from the file names, since importing Alembic costs time and memory on every start.
REVISIONS = sorted(
    path.name.partition("_")[0]
    for path in Path(__file__).parent.glob("migrations/versions/[0-9]*.py")
)
DAMAGED_MESSAGE = "it is damaged. Restore an earlier backup"
MIN_FREE_BYTES = 256 * 1024  # enough for many orders
_DISK_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_INITIAL_TABLES = {"alembic_version", "memos", "matches", "orders", "snapshots"}


class DatabaseError(Exception):
    """The database is unusable. The message is one line, addressed to the host."""


class CorruptDatabaseError(sqlite3.DatabaseError):
    """Corruption found by Batchall's own checks. The optional message describes it."""


def is_disk_full(error: BaseException) -> bool:
    """Return whether `error` indicates a full disk.

    That includes `SQLITE_IOERR`, which SQLite reports if the WAL index cannot grow.
    """
    if isinstance(error, DatabaseError):
        return error.__cause__ is not None and is_disk_full(error.__cause__)
    if isinstance(error, OSError):
        return error.errno in _DISK_FULL_ERRNOS
    code = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0)
    return code & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


def describe_cause(error: BaseException) -> str:
    """Return a description of the SQLite or OS `error` for the host."""
    if is_disk_full(error):
        return "the disk is full or failing. Free some space"
    if isinstance(error, CorruptDatabaseError) and error.args:
        return f"{error}, so {DAMAGED_MESSAGE}"
    is_corrupt = getattr(error, "sqlite_errorname", "").startswith("SQLITE_CORRUPT")
    return DAMAGED_MESSAGE if is_corrupt or isinstance(error, CorruptDatabaseError) else str(error)


@contextmanager
def translate_errors(message_prefix: str) -> Iterator[None]:
    """Re-raise SQLite and OS errors as a one-line `DatabaseError` after `message_prefix`."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise DatabaseError(f"{message_prefix}: {describe_cause(error)}.") from error
    except UnicodeDecodeError as error:  # SQLite's message quotes a corrupt schema
        raise DatabaseError(f"{message_prefix}: {DAMAGED_MESSAGE}.") from error


def get_sidecar_path(path: Path, suffix: str) -> Path:
    """Return `path` with symbolic links resolved and `suffix` appended."""
    return Path(os.path.realpath(path) + suffix)


def ensure_writable_path(path: Path) -> None:
    """Create the parent directory of `path`. Raise `OSError` if `path` is unusable.

    SQLite would report only "unable to open database file", regardless of the cause.
    """
    real_path = get_sidecar_path(path, "")
    real_path.parent.mkdir(parents=True, exist_ok=True)
    if real_path.is_dir():
        raise OSError("it is a folder, and the setting must name a file")
    for checked_path in (real_path.parent, real_path):  # the WAL is created in the same directory
        if checked_path.exists() and not os.access(checked_path, os.R_OK | os.W_OK):
            raise OSError(f"this user may not write to {checked_path}")


def check_free_space(path: Path) -> None:
    """Raise `OSError` if the disk of `path` is full. SQLite's errors for that vary."""
    with tempfile.TemporaryFile(dir=get_sidecar_path(path, "").parent) as file:
        file.write(os.urandom(MIN_FREE_BYTES))  # random, so the file system cannot compress it


def copy_ownership(path: Path, database: Path) -> None:
    """If running as root, give `path` the owner of `database`, so that the bot can open it."""
    if os.name == "posix" and os.geteuid() == 0:
        owner = (database if database.exists() else database.parent).stat()
        os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)


def create_private_file(path: Path) -> None:
    """Create `path` as an empty file with mode 0600, unless it exists."""
    if not path.exists():
        path.touch(0o600)


@contextmanager
def open_for_inspection(path: Path) -> Iterator[sqlite3.Connection]:
    """Yield a connection that neither modifies `path` nor leaves new sidecar files."""
    real_path = get_sidecar_path(path, "")
    if get_sidecar_path(path, "-wal").exists():
        uri_query = "mode=ro"  # otherwise closing would checkpoint the WAL
    elif os.access(real_path, os.W_OK) and os.access(real_path.parent, os.W_OK):
        uri_query = "mode=rw"  # otherwise it could not delete the WAL that it creates
    else:
        uri_query = "immutable=1"
    with closing(sqlite3.connect(f"{real_path.as_uri()}?{uri_query}", uri=True)) as connection:
        yield connection


def list_tables(connection: sqlite3.Connection) -> set[str]:
    return {
        name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type='table'")
    }


def read_revision(connection: sqlite3.Connection, path: Path) -> str | None:
    """Return the schema revision, or None if the database is empty.

    Raise `DatabaseError` if it is not a Batchall database.
    """
    if not (table_names := list_tables(connection)):
        return None
    if table_names >= _INITIAL_TABLES:
        (version,) = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()
        if re.fullmatch(r"\d{4}", str(version)):
            return str(version)
    raise DatabaseError(f"{path} is not a Batchall database. It has been left as it is.")


def read_supported_revision(connection: sqlite3.Connection, path: Path) -> str | None:
    """Return `read_revision`, but raise `DatabaseError` if it is not in `REVISIONS`."""
    version = read_revision(connection, path)
    if version and version not in REVISIONS:
        raise DatabaseError(
            f"{path} is from a newer Batchall: its schema is {version}, and this one knows up to "
            f"{REVISIONS[-1]}. It has been left as it is. Upgrade Batchall, or use an older backup."
        )
    return version
