"""Loading and caching of matches. The cogs receive only views, never a `Match`."""

import asyncio
from collections.abc import Iterable, Sequence
from datetime import timedelta

from cachetools import LRUCache
from sqlalchemy.ext.asyncio import AsyncSession

from bot.timing import clocks
from bot.timing.uptime import UptimeClock
from db import matches
from db.database import Database
from db.models import MatchRow, OrderRow, Player
from readmodels.match_info import MatchInfo, PlayerView, RoundDates, SeatInfo
from rules.events import Event
from scenarios.definition.match_config import MatchConfig
from scenarios.model.events import PhaseBegan, PlayerReplaced, Rewound
from scenarios.model.match import Match
from scenarios.model.state import DecisionKind, Phase, Ruling
from scenarios.model.time_limits import PauseReason, TimeoutPolicy
from scenarios.serialization import storage

MAX_CACHED_CONFIG_COUNT = 32
MAX_CACHED_MATCH_COUNT = 64  # processing one order loads its match several times
ROUND_LENGTH = timedelta(days=14)
MAX_RECAP_ORDER_COUNT = 60


def load_order_events(rows: Iterable[OrderRow]) -> list[Event]:
    """Return the events of the public `rows`, each row's preceded by its `PhaseBegan`."""
    return [
        event
        for row in rows
        if row.step is not None
        for event in _load_events_with_phase(row.turn, row.phase, row.events)
    ]


def _load_events_with_phase(turn: int, phase: str, events_json: str) -> list[Event]:
    return [PhaseBegan(turn, Phase(phase)), *storage.load_events(events_json)]


def list_effective_parts(rows: list[OrderRow]) -> list[tuple[OrderRow, int | None]]:
    """Return `(row, retained_count)` for each order that led to the current position.

    `retained_count` is the number of the row's events in effect, or None for all. An undo can
    return to the point within an order at which a plan executed.
    """
    return [
        (row, retained_count)
        for row, retained_count in _trace_position(rows)
        if row.restores is None
    ]


def _trace_position(rows: list[OrderRow]) -> list[tuple[OrderRow, int | None]]:
    """Return `list_effective_parts(rows)` together with the undos that link them."""
    parts: list[tuple[OrderRow, int | None]] = []
    retained_count: int | None = None
    number = rows[-1].number if rows else 0
    for row in reversed(rows):
        if row.number > number:
            continue
        parts.append((row, retained_count))
        if row.restores is None:
            number, retained_count = row.number - 1, None
        else:
            rewound = (event for event in load_order_events([row]) if isinstance(event, Rewound))
            number, retained_count = (
                row.restores,
                next((event.retained_event_count for event in rewound), None),
            )
    return parts[::-1]


def _count_undone_steps(rows: list[OrderRow]) -> dict[int, int]:
    """Map each fully or partly undone step to its count of events still in effect.

    A nonzero count includes the leading `PhaseBegan`.
    """
    retained_count_by_step = {
        row.step: retained_count for row, retained_count in _trace_position(rows)
    }
    counts = {
        row.step: 0
        for row in rows
        if row.step is not None and row.step not in retained_count_by_step
    }
    return counts | {
        step: retained_count + 1
        for step, retained_count in retained_count_by_step.items()
        if step and retained_count is not None
    }


def list_effective_orders(rows: list[OrderRow]) -> list[OrderRow]:
    """Return the `rows` that are not undone. A partly undone row is a truncated copy."""
    return [
        row if retained_count is None else _truncate_order(row, retained_count)
        for row, retained_count in list_effective_parts(rows)
    ]


def _is_replacement(row: OrderRow) -> bool:
    return row.seat is None and any(isinstance(e, PlayerReplaced) for e in load_order_events([row]))


def list_effective_with_replacements(rows: list[OrderRow]) -> list[OrderRow]:
    """Return `list_effective_orders(rows)` plus all player replacements.

    A rewind never reverts a replacement, and reports need them to attribute earlier orders.
    """
    by_number = {
        row.number: row for row in (*filter(_is_replacement, rows), *list_effective_orders(rows))
    }
    return [by_number[number] for number in sorted(by_number)]


def _truncate_order(row: OrderRow, retained_count: int) -> OrderRow:
    columns = {column.key: getattr(row, column.key) for column in OrderRow.__table__.columns}
    events = storage.dump_events(storage.load_events(row.events)[:retained_count])
    return OrderRow(**columns | {"events": events})


class MatchRepository:
    def __init__(self, db: Database, uptime_clock: UptimeClock) -> None:
        self.db, self.uptime_clock = db, uptime_clock
        self._config_cache: LRUCache[str, MatchConfig] = LRUCache(MAX_CACHED_CONFIG_COUNT)
        # Keyed by the configuration hash and the snapshot bytes, so entries never become stale.
        self._match_cache: LRUCache[tuple[str, bytes], Match] = LRUCache(MAX_CACHED_MATCH_COUNT)

    async def load_config(self, session: AsyncSession, key: str) -> MatchConfig:
        config = self._config_cache.get(key)
        if config is None:
            root = (await matches.load_documents(session, [key]))[key]
            cached_parts = storage.get_cached_parts(root)
            parts = await matches.load_documents(
                session, set(storage.list_part_hashes(root)) - set(cached_parts)
            )
            config = storage.load_config(root, parts.__getitem__, cached_parts)
            self._config_cache[key] = config
        return config

    async def load_match(
        self, session: AsyncSession, row: MatchRow, number: int | None = None
    ) -> Match:
        """Return the match, with its secrets, after order `number` (default: the latest)."""
        key = {"id": row.id, "number": row.latest if number is None else number}
        # Inside a write transaction, `row` may refer to an uncommitted snapshot.
        snapshot_rows = self.db.query_sync(matches.SELECT_SNAPSHOT, **key)
        blob = (
            snapshot_rows[0][0]
            if snapshot_rows
            else (await session.scalars(matches.SELECT_SNAPSHOT, key)).one()
        )
        config = await self.load_config(session, row.config_hash)
        match = self._match_cache.get((row.config_hash, blob)) or storage.load_snapshot(
            config, blob
        )
        self.cache_match(row, blob, match)
        return match

    def cache_match(self, row: MatchRow, snapshot: bytes, match: Match) -> None:
        """Cache `match` as the deserialized form of `snapshot`."""
        # a repair may have changed `row.terms`
        if match.config is self._config_cache.get(row.config_hash):
            self._match_cache[row.config_hash, snapshot] = match

    async def load_row_and_match(
        self, match_id: int, number: int | None = None
    ) -> tuple[MatchRow, Match]:
        """Return a detached row, which a transaction can add, and the match at `number`."""
        async with self.db.read() as session:
            row = matches.get_match_sync(self.db, match_id)
            return row, await self.load_match(session, row, number)

    async def load_player_view(
        self,
        match_id: int,
        user_id: int | None,
        number: int | None = None,
        use_acting_seat: bool = False,
    ) -> PlayerView:
        """Return the match as `user_id` may see it. A non-player gets the spectator view.

        If `use_acting_seat`, use the seat of any teammate for whom the user must act now.
        """
        row, match = await self.load_row_and_match(match_id, number)
        match_info = self.build_match_info(row)
        seat = (
            match_info.find_acting_seat(user_id)
            if use_acting_seat
            else match_info.find_seat(user_id)
        )
        return PlayerView(match_info, match.get_view(seat))

    async def load_step_events(self, match_id: int, step: int) -> list[Event]:
        (order,) = self.db.query_sync(matches.SELECT_STEP_EVENTS, id=match_id, step=step)
        return _load_events_with_phase(*order)

    async def load_event_span(
        self, match_id: int, first_step: int, last_step: int, span: Sequence[int]
    ) -> list[Event]:
        """Return the events from `span[0]` in `first_step` up to `span[1]` in `last_step`."""
        orders = [
            await self.load_step_events(match_id, step) for step in range(first_step, last_step + 1)
        ]
        orders[-1] = orders[-1][: span[1]]
        return [event for order in orders for event in order][span[0] :]

    async def load_recap(self, match_id: int, seat: int) -> list[Event]:
        """Return the events of `seat`'s last order and all later ones, except undone events."""
        rows = matches.list_orders_since_last(self.db, match_id, seat)
        included_rows = list_effective_with_replacements(rows)
        included_rows += [row for row in rows if row.restores is not None]
        public_rows = sorted(
            (row for row in included_rows if row.step is not None), key=lambda row: row.number
        )
        return load_order_events(public_rows[-MAX_RECAP_ORDER_COUNT:])

    def has_given_order(self, match_id: int, seat: int) -> bool:
        """Return whether the current player of `seat`, not a predecessor, has given an order."""
        return bool(
            self.db.query_sync(matches.SELECT_LAST_ORDER_NUMBER, id=match_id, seat=seat)[0][0]
        )

    async def load_history(self, match_id: int) -> tuple[list[Event], list[Event]]:
        """Return all events of `match_id`, and the subset that has not been undone."""
        async with self.db.read() as session:
            rows = await matches.list_orders(session, match_id)
        return await asyncio.to_thread(
            lambda: (load_order_events(rows), load_order_events(list_effective_orders(rows)))
        )

    async def _load_orders(self, match_id: int, last_number: int) -> list[OrderRow]:
        async with self.db.read() as session:
            return (await matches.list_orders(session, match_id))[: last_number + 1]

    async def count_undone_steps(self, match_id: int, number: int) -> dict[int, int]:
        """Map each step that is undone as of order `number` to its count of effective events."""
        return _count_undone_steps(await self._load_orders(match_id, number))

    async def load_undone_events(self, match_id: int, number: int) -> list[Event]:
        """Return the events that order `number` undid, preceded by the first one's phase."""
        rows = await self._load_orders(match_id, number)
        counts, undone = _count_undone_steps(rows), list[Event]()
        for row in list_effective_with_replacements(rows[:-1]):
            if row.step in counts and (undone or not _is_replacement(row)):
                events, count = load_order_events([row]), counts[row.step]
                undone += [event for event in events[:count] if isinstance(event, PhaseBegan)][-1:]
                undone += events[count:]
        return undone

    async def find_match_id_by_thread(self, thread_id: int) -> int | None:
        rows = self.db.query_sync(matches.SELECT_ID_BY_THREAD, thread=thread_id)
        return rows[0][0] if rows else None

    async def list_match_infos(self, user_id: int, guild_id: int | None) -> list[MatchInfo]:
        async with self.db.read() as session:
            return [
                self.build_match_info(row)
                for row in await matches.list_user_matches(session, user_id, guild_id)
            ]

    def build_match_info(self, row: MatchRow) -> MatchInfo:
        now = self.uptime_clock.wall_clock()
        ends_at, dates = row.opened_at + ROUND_LENGTH.total_seconds(), None
        if row.round:
            dates = RoundDates(row.round.label, row.round.first_day, row.round.last_day)
            ends_at = row.extended_to or row.round.ends_at
        return MatchInfo(
            id=row.id,
            guild_id=row.guild_id,
            thread_id=row.thread_id,
            title=row.title,
            seats=tuple(map(self._build_seat, row.players)),
            turn=row.turn,
            phase=Phase(row.phase),
            winner=row.winner,
            hours=row.options.hours,
            timeout_policy=TimeoutPolicy(row.options.when_late),
            misses_allowed=row.options.misses_allowed,
            paused=row.paused,
            round=dates,
            seconds_in_play=now - (row.play_began_at or now),
            remaining_seconds=ends_at - now,
            ruling=Ruling(row.ruling) if row.ruling else None,
            pause_reason=PauseReason(row.pause_reason) if row.pause_reason else None,
            teams=tuple(player.team for player in row.players),
        )

    def _build_seat(self, player: Player) -> SeatInfo:
        return SeatInfo(
            player.user_id,
            player.name,
            DecisionKind(player.awaited) if player.awaited else None,
            None if player.deadline is None else self.uptime_clock.to_wall(player.deadline),
            clocks.get_waited_seconds(player, self.uptime_clock.get_time()),
            player.misses,
            overdue=player.deadline is not None and player.deadline <= self.uptime_clock.get_time(),
            is_absent=bool(player.absences),
            has_left=player.has_left,
            proxy_seat=player.proxy_seat,
        )
