"""Removing a user's or a server's data so that it stays removed after a restore."""

import asyncio

from sqlalchemy.ext.asyncio import AsyncSession

from db import driver, erasure, key_values, removal_log
from db.database import Database
from db.known_ids import get_server_ids
from db.removal_log import SubjectKind
from readmodels.erased_players import ALIAS_IDS, format_alias_name

ALIAS_COUNT_KEY = "aliases made"
# The sequence number of the last log entry that was applied. A backup holds its own value, so a
# user who was removed and returned before the backup was made is not removed again.
_LAST_APPLIED_KEY = "last removal"


async def remove_data(db: Database, kind: SubjectKind, discord_id: int) -> bool:
    """Log and erase the data of `discord_id`. Return whether any was stored.

    Calls on one database must not overlap. The log is written first, so `repeat_removals` completes
    a removal that a crash interrupts.
    """
    last_sequence = await _get_last_applied_sequence(db)
    logging_task = asyncio.ensure_future(
        asyncio.to_thread(removal_log.add_entry, db.path, kind, discord_id, last_sequence)
    )
    sequence = await driver.await_uncancellable(logging_task)
    async with db.write() as session:
        await key_values.set_value(session, _LAST_APPLIED_KEY, str(sequence))
        return await _erase_subject(session, kind, discord_id)


async def repeat_removals(db: Database) -> int:
    """Apply the logged removals that are newer than `db`. Return how many found data."""
    last_sequence, removal_count = await _get_last_applied_sequence(db), 0
    entries = [e for e in removal_log.read_entries(db.path) if e.sequence > last_sequence]
    if not entries:
        return 0
    async with db.write() as session:
        stored_ids = {
            "user": await erasure.get_user_ids(session),
            "server": await get_server_ids(session),
        }
        for entry in entries:
            for discord_id in filter(entry.matches_id, stored_ids[entry.kind]):
                removal_count += await _erase_subject(session, entry.kind, discord_id)
        await key_values.set_value(session, _LAST_APPLIED_KEY, str(entries[-1].sequence))
    await db.vacuum_database()
    return removal_count


async def _get_last_applied_sequence(db: Database) -> int:
    async with db.read() as session:
        return int(await key_values.get_value(session, _LAST_APPLIED_KEY) or 0)


async def _erase_subject(session: AsyncSession, kind: SubjectKind, discord_id: int) -> bool:
    if kind == "server":
        return await erasure.erase_server(session, discord_id)
    alias_number = int(await key_values.get_value(session, ALIAS_COUNT_KEY) or 0) + 1
    alias = ALIAS_IDS[alias_number]
    had_data = await erasure.erase_user(session, discord_id, alias, format_alias_name(alias))
    if had_data:
        await key_values.set_value(session, ALIAS_COUNT_KEY, str(alias_number))
    return had_data
