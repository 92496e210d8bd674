"""Erasure of a user or a server from every table."""

import json
import re
from collections.abc import Collection

from sqlalchemy import ColumnElement, Table, delete, select, union, update
from sqlalchemy.ext.asyncio import AsyncSession

from db.known_ids import SERVER_KEY_PREFIX
from db.models import (
    Base,
    Challenge,
    Document,
    Entrant,
    KeyValueRow,
    MatchRow,
    Organizer,
    Player,
    ReminderSettingsRow,
    Round,
    Tournament,
)
from db.models.library import ForceRow
from db.models.matches import ChallengeSeat
from db.models.outbox import DestinationRow, OutboxRow
from db.models.repairs import FormerPlayer, Proposal
from db.models.reserves import ReserveEntryRow
from db.models.tracked_posts import TrackedPost
from scenarios.serialization import storage

# Together these list every column that can hold a user id. Other players' results depend on the
# `ALIASED_COLUMNS` rows, so those are retained under an alias. Each pair is (id column, name
# column).
ALIASED_COLUMNS = (
    (Player.user_id, Player.name),
    (Entrant.user_id, Entrant.name),
    (Challenge.challenger_id, Challenge.challenger_name),
    (Challenge.opponent_id, None),
)
DELETED_COLUMNS = (
    ReminderSettingsRow.user_id,
    ChallengeSeat.user_id,
    ForceRow.user_id,
    FormerPlayer.user_id,
    Organizer.user_id,
    Proposal.asker_id,
    Proposal.substitute_id,
    OutboxRow.destination_id,
    DestinationRow.destination_id,
)
_FREE_TEXT_KEYS = {"text", "told", "reason"}  # keys of `OutboxRow.details`


async def get_user_ids(session: AsyncSession) -> set[int]:
    """Every value that could be a user's id, in a column or in the details of an owed post."""
    columns = [*(column for column, _ in ALIASED_COLUMNS), *DELETED_COLUMNS]
    details = json.dumps(list(await session.scalars(select(OutboxRow.details))))
    in_posts = map(int, re.findall(r"\b\d+\b", details))
    return {*filter(None, await session.scalars(union(*map(select, columns)))), *in_posts}


async def erase_user(session: AsyncSession, user_id: int, alias: int, name: str) -> bool:
    """Replace `user_id` with `alias` and `name`, or delete its rows. Return whether any exist."""
    connection = await session.connection()
    involves_user = (Challenge.challenger_id == user_id) | (Challenge.opponent_id == user_id)
    is_user_reserve = ReserveEntryRow.entrant_id.in_(select(Entrant.id).filter_by(user_id=user_id))
    row_count = await _delete_user_posts(
        session,
        user_id,
        set(await session.scalars(select(Player.match_id).filter_by(user_id=user_id))),
        challenge=set(await session.scalars(select(Challenge.id).where(involves_user))),
        holding=set(await session.scalars(select(ReserveEntryRow.id).where(is_user_reserve))),
    )
    await connection.execute(update(Challenge).where(involves_user).values(closed=True))
    await connection.execute(delete(ReserveEntryRow).where(is_user_reserve))
    for column, name_column in ALIASED_COLUMNS:
        values = {column.key: alias, name_column.key: name} if name_column else {column.key: alias}
        update_statement = update(column.class_).where(column == user_id).values(values)
        row_count += (await connection.execute(update_statement)).rowcount
    for column in DELETED_COLUMNS:
        delete_statement = delete(column.class_).where(column == user_id)
        row_count += (await connection.execute(delete_statement)).rowcount
    return bool(row_count)


async def _delete_user_posts(
    session: AsyncSession, user_id: int, match_ids: Collection[int], **subjects: Collection[int]
) -> int:
    """Delete the pending posts that may identify `user_id`, and return their count.

    Other posts are rendered when they are sent, so they will use the alias.
    """
    post_ids = [
        post.id
        for post in await session.execute(
            select(OutboxRow.id, OutboxRow.match_id, OutboxRow.details)
        )
        if re.search(rf"\b{user_id}\b", json.dumps(post.details))
        or (post.match_id in match_ids and _FREE_TEXT_KEYS & post.details.keys())
        or any(post.details.get(key) in ids for key, ids in subjects.items())
    ]
    await session.execute(delete(OutboxRow).where(OutboxRow.id.in_(post_ids)))
    return len(post_ids)


async def erase_server(session: AsyncSession, guild_id: int) -> bool:
    """Delete all data of `guild_id`. Return whether there was any."""
    channel_columns = (
        MatchRow.thread_id,
        Tournament.channel_id,
        Round.channel_id,
        DestinationRow.destination_id,
    )
    channels = union(
        *(select(attribute).filter_by(guild_id=guild_id) for attribute in channel_columns)
    )
    for column in (OutboxRow.destination_id, TrackedPost.channel_id, DestinationRow.destination_id):
        await session.execute(delete(column.class_).where(column.in_(channels)))
    for key, model in (("challenge", Challenge), ("round", Round), ("match", MatchRow)):
        ids = select(model.id).filter_by(guild_id=guild_id)
        await session.execute(delete(OutboxRow).where(OutboxRow.details[key].as_integer().in_(ids)))
    is_server_key = KeyValueRow.key == f"{SERVER_KEY_PREFIX}{guild_id}"
    row_count = (
        await (await session.connection()).execute(delete(KeyValueRow).where(is_server_key))
    ).rowcount
    for table in reversed(Base.metadata.sorted_tables):
        if "guild_id" in table.c:
            row_count += await _delete_with_dependents(session, table, table.c.guild_id == guild_id)
    await _delete_unused_documents(session)
    return bool(row_count)


async def _delete_with_dependents(
    session: AsyncSession, table: Table, condition: ColumnElement[bool]
) -> int:
    for child_table in reversed(Base.metadata.sorted_tables):
        for foreign_key in child_table.foreign_keys:
            if foreign_key.column.table is table:
                child_condition = foreign_key.parent.in_(
                    select(foreign_key.column).where(condition)
                )
                await _delete_with_dependents(session, child_table, child_condition)
    return (await (await session.connection()).execute(delete(table).where(condition))).rowcount


async def _delete_unused_documents(session: AsyncSession) -> None:
    """Delete the documents that no match references, including uploaded maps and designs."""
    config_documents = await session.scalars(
        select(Document).where(Document.hash.in_(select(MatchRow.config_hash)))
    )
    used_hashes = {
        key
        for document in config_documents
        for key in (document.hash, *storage.list_part_hashes(document.body))
    }
    for key in set(await session.scalars(select(Document.hash))) - used_hashes:
        await session.execute(delete(Document).filter_by(hash=key))
