"""Continuing the live matches of a restored backup: each gets a new seed, and a note."""

import asyncio
import logging

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.background.isolation import ItemFailures
from bot.hosting.disclosed_secrets import find_opened_digests
from bot.matches.referee import LockedMatch, Referee
from db import key_values
from db.backups import RESTORED_KEY
from db.database import Database
from db.models import KeyValueRow, MatchRow, OrderRow
from db.outbox import PostKind, enqueue_post
from render.text import format_relative_time
from scenarios.engine.repairs import apply_repair, find_sealed_orders
from scenarios.model.orders import Reseed
from scenarios.model.state import Phase
from scenarios.serialization import storage

log = logging.getLogger(__name__)

# One row for each match that has yet to be reseeded, so that a crash skips and repeats none.
_PENDING_PREFIX = "reseed "


async def notify_players_of_restore(referee: Referee) -> None:
    """Reseed the live matches after a restore. Call it at start-up, before any worker runs."""
    if not (match_ids := await _get_pending_matches(referee.db)):
        return
    opened_digests = await asyncio.to_thread(find_opened_digests, referee.db.path, match_ids)
    # This one has no listeners. A woken worker could roll dice in a match that has its old seed.
    startup_referee, failures = (
        Referee(referee.match_repository, referee.generate_seed),
        ItemFailures(),
    )
    for match_id in match_ids:
        with failures.isolate_item(match_id, f"Match {match_id} could not be reseeded."):
            async with startup_referee.lock_match(match_id) as locked_match:
                await _reseed_match(startup_referee, locked_match, opened_digests.get(match_id))
    log.info("The database has been restored. Live matches notified: %d.", len(match_ids))


async def _get_pending_matches(db: Database) -> list[int]:
    live_ids = select(MatchRow.id).where(MatchRow.phase != Phase.OVER)
    is_pending = KeyValueRow.key.startswith(_PENDING_PREFIX)
    if db.query_sync(select(KeyValueRow.key).filter_by(key=RESTORED_KEY)):
        async with db.write() as session:
            await session.execute(
                delete(KeyValueRow).where(is_pending | (KeyValueRow.key == RESTORED_KEY))
            )
            for match_id in list(await session.scalars(live_ids)):
                await key_values.set_value(session, f"{_PENDING_PREFIX}{match_id}", str(match_id))
    return [
        int(match_id) for (match_id,) in db.query_sync(select(KeyValueRow.value).where(is_pending))
    ]


async def _reseed_match(
    referee: Referee, locked_match: LockedMatch, opened: set[str] | None
) -> None:
    """`opened` has the digests of the secrets that were opened, or is None if that is unknown."""
    row, private_state = locked_match.row, locked_match.match.private_state
    delete_marker = delete(KeyValueRow).filter_by(key=f"{_PENDING_PREFIX}{row.id}")
    if locked_match.match.state.result:  # it ended after an earlier attempt failed
        async with referee.db.write() as session:
            await session.execute(delete_marker)
        return
    if opened is None:
        opened = set(find_sealed_orders(locked_match.match))
    digests = (
        secret.commitment.digest for secret in (*private_state.withdrawn, *private_state.secrets)
    )
    order = Reseed(tuple(digest for digest in digests if digest in opened))
    outcome = apply_repair(locked_match.match, order, seed=referee.generate_seed())
    # Use the last public order: the timestamp of a secret plan would reveal that it exists.
    last_time = select(OrderRow.given_at).filter_by(match_id=row.id, step=row.steps)
    ((given_at,),) = referee.db.query_sync(last_time)
    note = (
        "⏪ My host has restored a backup. This match goes on from the order given "
        f"{format_relative_time(given_at)}. Any since are gone, so check your plans too. So that "
        "no roll comes twice, the dice get a new seed, and each side presses Ready again."
    )
    if outcome.match.state.seals != locked_match.match.state.seals:
        note += " Secret choices that may have been seen are then made again."

    async def enqueue_note(session: AsyncSession) -> None:
        await session.execute(delete_marker)
        seats = [player.seat for player in row.players if player.user_id and not player.has_left]
        enqueue_post(session, PostKind.NOTE, row.thread_id, row.id, text=note, ping=seats)

    entry = OrderRow(order=storage.dump_order(order), binding=True)
    await referee.commit_order(locked_match, entry, outcome, before_hook=enqueue_note)
