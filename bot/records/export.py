"""Export of a stored match as a record. A live match's record has only public data."""

import asyncio
import gzip
import json
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from bot.matches.repository import MatchRepository
from bot.records.schema import OrderEntry
from bot.records.writing import serialize_record
from db import matches
from db.models import OrderRow
from scenarios.model.secret import compute_digest
from scenarios.serialization import storage

# Discord's attachment limit is 10 MiB. Compression starts well below it, for mobile users.
MAX_UNCOMPRESSED_BYTES, MAX_ATTACHMENT_BYTES = 4 * 2**20, 10 * 2**20


@dataclass(frozen=True, slots=True)
class RecordExport:
    files: Sequence[tuple[str, bytes]]  # empty if the record exceeds the attachment limit
    digest: str
    nameless_digest: str
    is_finished: bool


async def export_record(
    match_repository: MatchRepository, match_id: int, number: int | None = None
) -> RecordExport:
    """Export `match_id` as of order `number` (default: the latest), the same for all users."""
    async with match_repository.db.read() as session:
        row = await matches.get_match(session, match_id)
        last_number = row.latest if number is None else number
        state = (await match_repository.load_match(session, row, last_number)).state
        rows = [
            row
            for row in await matches.list_orders(session, match_id, 1)
            if row.number <= last_number
        ]
        documents = await matches.load_documents(session, [row.config_hash])
        documents |= await matches.load_documents(
            session, storage.list_part_hashes(documents[row.config_hash])
        )
    names, is_finished = [player.name for player in row.players], state.result is not None

    def build_export() -> RecordExport:
        orders = [_create_entry(row) for row in rows] if is_finished else _list_public_entries(rows)
        seed_hash = _find_first_seed_hash(orders) or state.seed_hash
        serialized = serialize_record(
            match_id, names, seed_hash, (row.config_hash, documents), orders
        )
        name = f"match-{match_id}-record{'' if is_finished else '-so-far'}.json"
        data = serialized.text.encode()
        if len(data) > MAX_UNCOMPRESSED_BYTES:
            name, data = f"{name}.gz", gzip.compress(data, mtime=0)
        files = [(name, data)] if len(data) <= MAX_ATTACHMENT_BYTES else []
        return RecordExport(files, serialized.digest, serialized.nameless_digest, is_finished)

    return await asyncio.to_thread(build_export)


def _find_first_seed_hash(orders: Sequence[OrderEntry]) -> str | None:
    """Of a match that may have changed its seed, by being reopened or restored from a backup."""
    for event in (event for entry in orders for event in entry.events):
        if event["type"] == "MatchEnded":
            return compute_digest(event["seed"])
        if event["type"] == "Reseeded":
            return str(event["previous_hash"])
    return None


def _create_entry(row: OrderRow) -> OrderEntry:
    stored = json.loads(row.events)
    return OrderEntry(
        number=row.number,
        turn=row.turn,
        phase=row.phase,
        seat=row.seat,
        time=f"{datetime.fromtimestamp(row.given_at, UTC):%Y-%m-%d %H:%M:%S} UTC",
        rules=stored.get("rules"),
        order=json.loads(row.order)["order"] if row.order else None,
        restores=row.restores,
        events=stored["events"],
    )


def _list_public_entries(rows: Sequence[OrderRow]) -> list[OrderEntry]:
    """Return entries for the public `rows`, renumbered consecutively, with events only.

    All orders are omitted: even a move contains unrevealed choices, and omitting only some would
    reveal which came from a plan.
    """
    public_rows = [row for row in rows if row.step is not None]
    numbers = [row.number for row in public_rows]
    entries = []
    for row in public_rows:
        restores = None if row.restores is None else bisect_right(numbers, row.restores)
        overrides = {"number": row.step, "order": None, "restores": restores}
        entries.append(_create_entry(row).model_copy(update=overrides))
    return entries
