"""Content integrity checks. SQLite's own check covers only the page structure."""

import sqlite3
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from db import files
from db.files import CorruptDatabaseError

# Byte offsets in the SQLite file header, and its size. SQLite leaves the user version and the
# application id to the application.
_CHANGE_COUNTER_OFFSET, _USER_VERSION_OFFSET, _APPLICATION_ID_OFFSET, _HEADER_BYTES = (
    24,
    60,
    68,
    100,
)


def _has_hash(body: bytes, key: bytes) -> bool:
    return sha256(body).hexdigest().encode().startswith(key.removeprefix(b"own-"))


def _can_decompress(blob: bytes) -> bool:
    """Return whether `blob` decompresses, which verifies zlib's checksum."""
    try:
        return bool(zlib.decompress(blob))
    except zlib.error:
        return False


# By table: the columns to read, and the predicate that they must satisfy.
_ROW_VALIDATORS: dict[str, tuple[tuple[str, ...], Callable[..., bool]]] = {
    "documents": (("body", "hash"), _has_hash),
    "uploads": (("body", "key"), _has_hash),
    "drafts": (("body", "token"), _has_hash),
    "snapshots": (("blob",), _can_decompress),
}
_JSON_COLUMNS = (
    ("orders", "order"),
    ("orders", "events"),
    ("posts", "details"),
    ("added_designs", "body"),
    ("holdings", "body"),
)
_SELECT_INCOMPLETE_MATCHES = """SELECT 1 FROM matches WHERE
    NOT EXISTS (SELECT 1 FROM snapshots WHERE match_id = id AND number = latest)
    OR (SELECT count(*) FROM orders WHERE match_id = id) != latest + 1"""
_SELECT_MISSING_DOCUMENTS = """SELECT 1 FROM documents AS terms, json_tree(terms.body) AS part
    WHERE terms.hash IN (SELECT terms FROM matches)
    AND (part.key IN ('scenario', 'board') OR part.path = '$.designs')
    AND part.atom NOT IN (SELECT hash FROM documents)"""


def check_integrity(connection: sqlite3.Connection, path: Path) -> None:
    """Read the entire database. Raise `CorruptDatabaseError` at the first error."""
    if connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        raise CorruptDatabaseError
    if files.read_revision(connection, path) in files.REVISIONS:  # a newer schema may differ
        for message in _iter_integrity_errors(connection):
            raise CorruptDatabaseError(message)


def _iter_integrity_errors(connection: sqlite3.Connection) -> Iterator[str]:
    table_names = files.list_tables(connection)
    for table, (columns, is_valid) in _ROW_VALIDATORS.items():
        blob_columns = ", ".join(f"CAST(coalesce({column}, '') AS BLOB)" for column in columns)
        rows = (
            connection.execute(f"SELECT {blob_columns} FROM {table}")
            if table in table_names
            else ()
        )
        if not all(is_valid(*row) for row in rows):
            yield f"a row of {table} does not match its hash"
    for table, column in _JSON_COLUMNS:
        query = f'SELECT 1 FROM {table} WHERE "{column}" NOTNULL AND NOT json_valid("{column}")'
        if table in table_names and connection.execute(query).fetchone():
            yield f"a row of {table} cannot be read"
    for query in (
        "PRAGMA foreign_key_check",
        _SELECT_INCOMPLETE_MATCHES,
        _SELECT_MISSING_DOCUMENTS,
    ):
        if connection.execute(query).fetchone():
            yield "rows are missing"


def is_truncated(connection: sqlite3.Connection, path: Path) -> bool:
    """Return whether the last page of `path` is incomplete. SQLite would pad it with zeros."""
    (page_size,) = connection.execute("PRAGMA page_size").fetchone()
    return bool(path.stat().st_size % page_size)


def check_file_length(connection: sqlite3.Connection, path: Path) -> None:
    if is_truncated(connection, path):
        # A full disk can leave a partial page in the file while the WAL has the complete page.
        wal_path = files.get_sidecar_path(path, "-wal")
        if not (wal_path.exists() and wal_path.stat().st_size):
            raise CorruptDatabaseError("its end is missing")
        check_integrity(connection, path)


def _compute_checksum(backup: Path) -> int:
    checksum = 0
    with backup.open("rb") as file:
        file.seek(_HEADER_BYTES)
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _read_header_fields(backup: Path) -> list[int]:
    with backup.open("rb") as file:
        header = file.read(_HEADER_BYTES).ljust(_HEADER_BYTES)
    offsets = (_CHANGE_COUNTER_OFFSET, _USER_VERSION_OFFSET, _APPLICATION_ID_OFFSET)
    return [struct.unpack_from(">i", header, offset)[0] for offset in offsets]


def write_checksum(backup: Path) -> None:
    """Write the checksum of the closed `backup`, and its change counter, into its header."""
    change_counter, checksum = _read_header_fields(backup)[0], _compute_checksum(backup) >> 1
    with closing(sqlite3.connect(backup, isolation_level=None)) as connection:
        connection.executescript(
            f"BEGIN; PRAGMA user_version = {checksum}; PRAGMA application_id = "
            f"{change_counter + 1}; COMMIT"
        )


def verify_checksum(backup: Path) -> None:
    """Raise `CorruptDatabaseError` if `backup` does not match its checksum.

    Skip a backup that has no checksum, or that SQLite has modified since it was written.
    """
    change_counter, checksum, recorded_counter = _read_header_fields(backup)
    if (
        recorded_counter == change_counter
        and checksum
        and checksum != _compute_checksum(backup) >> 1
    ):
        raise CorruptDatabaseError("it has changed since it was made")
