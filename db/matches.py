"""Queries on matches, orders, snapshots and documents."""

from collections.abc import Iterable, Mapping

from sqlalchemy import LargeBinary, Text, bindparam, cast, delete, func, select, update
from sqlalchemy.exc import NoResultFound
from sqlalchemy.ext.asyncio import AsyncSession

from db.database import Database
from db.files import DAMAGED_MESSAGE, DatabaseError
from db.models import Document, MatchRow, OrderRow, OutboxRow, Player, Snapshot
from db.models.outbox import DestinationRow
from scenarios.model.secret import compute_digest
from scenarios.model.state import Phase

# Statements for `Database.query_sync`.
SELECT_ID_BY_THREAD = select(MatchRow.id).filter_by(thread_id=bindparam("thread"))
SELECT_AWAITING_COMPUTER = (
    select(Player.match_id).where(Player.user_id.is_(None), Player.awaited.is_not(None)).distinct()
)
SELECT_SNAPSHOT = select(Snapshot.blob).filter_by(
    match_id=bindparam("id"), number=bindparam("number")
)
SELECT_STEP_EVENTS = select(OrderRow.turn, OrderRow.phase, OrderRow.events).filter_by(
    match_id=bindparam("id"), step=bindparam("step")
)
SELECT_ORDER_BY_INTERACTION = select(OrderRow.number).filter_by(
    interaction_id=bindparam("interaction")
)
SELECT_LAST_ORDER_NUMBER = select(Player.last_order).filter_by(
    match_id=bindparam("id"), seat=bindparam("seat")
)
_SELECT_ORDERS_SINCE_LAST = (
    select(OrderRow)
    .where(
        OrderRow.match_id == bindparam("id"),
        OrderRow.number >= SELECT_LAST_ORDER_NUMBER.scalar_subquery(),
    )
    .order_by(OrderRow.number)
)
_SELECT_MATCH = select(MatchRow).filter_by(id=bindparam("id"))


async def get_match(session: AsyncSession, match_id: int) -> MatchRow:
    return await session.get_one(MatchRow, match_id)


def get_match_sync(db: Database, match_id: int) -> MatchRow:
    """Return the detached row of `match_id`, or raise `NoResultFound`."""
    for (row,) in db.query_sync(_SELECT_MATCH, id=match_id):
        match_row: MatchRow = row
        return match_row
    raise NoResultFound(f"There is no match {match_id}.")


async def list_user_matches(
    session: AsyncSession, user_id: int, guild_id: int | None
) -> list[MatchRow]:
    """Return the matches of `user_id` in `guild_id` (None: all servers), newest first."""
    user_match_ids = select(Player.match_id).where(Player.user_id == user_id)
    query = select(MatchRow).where(MatchRow.id.in_(user_match_ids)).order_by(MatchRow.id.desc())
    if guild_id is not None:
        query = query.where(MatchRow.guild_id == guild_id)
    return list((await session.scalars(query)).unique())


async def search_matches(
    session: AsyncSession, guild_id: int, search_text: str, max_count: int
) -> list[MatchRow]:
    """Return matches whose id starts with, or whose player's name contains, `search_text`.

    Unfinished matches come first.
    """
    ids_by_player_name = select(Player.match_id).where(
        Player.name.icontains(search_text, autoescape=True)
    )
    has_id_prefix = cast(MatchRow.id, Text).startswith(search_text, autoescape=True)
    query = (
        select(MatchRow)
        .filter_by(guild_id=guild_id)
        .where(MatchRow.id.in_(ids_by_player_name) | has_id_prefix)
    )
    query = query.order_by(MatchRow.phase == Phase.OVER, MatchRow.id.desc()).limit(max_count)
    return list((await session.scalars(query)).unique())


async def list_running_with_destinations(
    session: AsyncSession,
) -> list[tuple[MatchRow, DestinationRow]]:
    """Return each match that has an unexpired deadline, with its thread's `DestinationRow`."""
    running_ids = select(Player.match_id).where(Player.expires_at.is_not(None))
    query = select(MatchRow, DestinationRow).join(
        DestinationRow, DestinationRow.destination_id == MatchRow.thread_id
    )
    result = await session.execute(query.where(MatchRow.id.in_(running_ids)))
    return [(row, destination) for row, destination in result.unique()]


async def find_order_by_interaction(session: AsyncSession, interaction_id: int) -> OrderRow | None:
    return await session.scalar(select(OrderRow).where(OrderRow.interaction_id == interaction_id))


async def list_orders(
    session: AsyncSession, match_id: int, first_number: int = 0
) -> list[OrderRow]:
    query = select(OrderRow).where(OrderRow.match_id == match_id, OrderRow.number >= first_number)
    return list(await session.scalars(query.order_by(OrderRow.number)))


def list_orders_since_last(db: Database, match_id: int, seat: int) -> list[OrderRow]:
    """Return the last order of `seat` and all later orders."""
    return [row for (row,) in db.query_sync(_SELECT_ORDERS_SINCE_LAST, id=match_id, seat=seat)]


async def list_snapshot_numbers(session: AsyncSession, match_id: int) -> set[int]:
    return set(await session.scalars(select(Snapshot.number).filter_by(match_id=match_id)))


async def prune_snapshots(session: AsyncSession, match_id: int) -> None:
    """Delete the snapshots of a finished match that are no longer needed.

    Retain each turn's last, the final one, and those that pending posts reference.
    """
    row = await get_match(session, match_id)
    if row.phase != Phase.OVER:
        return  # the match was reopened
    public_numbers = (
        select(OrderRow.number).filter_by(match_id=match_id).where(OrderRow.step.is_not(None))
    )
    final_number = select(func.max(OrderRow.number)).filter_by(match_id=match_id)
    final_number = final_number.where(OrderRow.phase != row.phase)
    in_match = Snapshot.match_id == match_id
    in_play = Snapshot.number.in_(public_numbers), Snapshot.number < final_number.scalar_subquery()
    turn_ends = select(func.max(Snapshot.number)).where(in_match, *in_play).group_by(Snapshot.turn)
    pending_numbers = select(OutboxRow.number).where(
        OutboxRow.match_id == match_id, OutboxRow.number.is_not(None)
    )
    is_unneeded = Snapshot.number.not_in(turn_ends), Snapshot.number.not_in(pending_numbers)
    await session.execute(
        delete(Snapshot).where(in_match, Snapshot.number != row.latest, *is_unneeded)
    )


async def load_documents(session: AsyncSession, hashes: Iterable[str]) -> dict[str, str]:
    """Return document bodies by hash. Raise `DatabaseError` if one is missing or corrupt."""
    requested_hashes = set(hashes)
    rows = await session.scalars(select(Document).where(Document.hash.in_(requested_hashes)))
    bodies = {document.hash: document.body for document in rows}
    if any(compute_digest(bodies.get(key, "")) != key for key in requested_hashes):
        raise DatabaseError(
            f"A document in the database does not match its hash, so {DAMAGED_MESSAGE}."
        )
    return bodies


async def save_documents(session: AsyncSession, bodies: Mapping[str, str]) -> None:
    """Insert the missing `bodies` by hash, and overwrite any stored copy that is corrupt."""
    query = select(Document.hash, cast(Document.body, LargeBinary)).where(Document.hash.in_(bodies))
    stored_bodies = {row[0]: row[1] for row in await session.execute(query)}
    for key, stored_body in stored_bodies.items():
        if stored_body != bodies[key].encode():
            await session.execute(update(Document).filter_by(hash=key).values(body=bodies[key]))
    session.add_all(
        Document(hash=key, body=bodies[key]) for key in bodies.keys() - stored_bodies.keys()
    )
    await session.flush()
