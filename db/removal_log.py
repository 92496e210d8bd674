"""The log of data removals. It is a file beside the database, so a restore does not overwrite it.

An entry holds a keyed hash of the removed id: it can recognise that id, but does not contain it.
"""

import logging
import os
import re
import time
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from secrets import token_hex
from typing import Literal, cast

from db.backups import replace_durably
from db.files import copy_ownership, create_private_file, get_sidecar_path

log = logging.getLogger(__name__)

SubjectKind = Literal["user", "server"]

_ENTRY_PATTERN = re.compile(r"(\d{1,18}) (user|server) ([0-9a-f]{32}) ([0-9a-f]{64})")


@dataclass(frozen=True, slots=True)
class RemovalEntry:
    sequence: int  # the Unix time of the removal, raised if necessary to be strictly increasing
    kind: SubjectKind
    key: str
    digest: str

    def matches_id(self, discord_id: int) -> bool:
        return _hash_id(discord_id, self.key) == self.digest


def _hash_id(discord_id: int, key: str) -> str:
    return blake2b(str(discord_id).encode(), key=key.encode(), digest_size=32).hexdigest()


def get_log_path(database: Path) -> Path:
    """Return the log's path: a dotfile, so that `rm batchall.db*` does not match it."""
    real_path = get_sidecar_path(database, "")
    return real_path.with_name(f".{real_path.name}.removals")


def read_entries(database: Path) -> list[RemovalEntry]:
    """Return the entries of `database`, oldest first. Log and skip malformed lines."""
    path, entries = get_log_path(database), []
    text = path.read_text("utf-8-sig", "replace") if path.exists() else ""
    for line_number, line in enumerate(text.splitlines(), 1):
        if regex_match := _ENTRY_PATTERN.fullmatch(" ".join(line.split())):
            entries.append(
                RemovalEntry(
                    int(regex_match[1]),
                    cast(SubjectKind, regex_match[2]),
                    regex_match[3],
                    regex_match[4],
                )
            )
        elif line.strip():
            log.warning(
                "Line %d of %s is malformed: a restore cannot repeat it.", line_number, path
            )
    return sorted(entries, key=lambda entry: entry.sequence)


def add_entry(database: Path, kind: SubjectKind, discord_id: int, last_sequence: int) -> int:
    """Durably add an entry that supersedes any for `discord_id`. Return its sequence number.

    That is greater than `last_sequence`, the last one that was applied to the database.
    """
    entries, key = read_entries(database), token_hex(16)
    sequence = max(int(time.time()), last_sequence + 1, *(entry.sequence + 1 for entry in entries))
    entries = [entry for entry in entries if entry.kind != kind or not entry.matches_id(discord_id)]
    entries.append(RemovalEntry(sequence, kind, key, _hash_id(discord_id, key)))
    path = get_log_path(database)
    temporary_path = path.with_name(f"{path.name}.partial")
    create_private_file(temporary_path)
    copy_ownership(temporary_path, database)
    with temporary_path.open("w", encoding="utf-8") as file:
        file.writelines(f"{e.sequence} {e.kind} {e.key} {e.digest}\n" for e in entries)
        file.flush()
        os.fsync(file.fileno())
    replace_durably(temporary_path, path)
    return sequence
