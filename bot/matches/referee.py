"""The referee, which applies each change to a match in one transaction."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass
from weakref import WeakValueDictionary

from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.exits import create_concession
from bot.matches.post_scheduling import (
    create_initial_cursor,
    enqueue_order_posts,
    enqueue_plan_notices,
    enqueue_result,
    enqueue_retraction,
    split_event_spans,
)
from bot.matches.prompt_clock import PromptClock
from bot.matches.repository import MatchRepository, load_order_events
from bot.matches.request_expiry import delete_obsolete_requests
from bot.timing import clocks
from db import drafts, matches
from db.database import Database
from db.models import MatchRow, OrderRow, Round, Snapshot
from db.outbox import PostKind, enqueue_post
from readmodels.match_info import PlayerView
from rules.events import Event
from scenarios.definition.match_config import MatchConfig
from scenarios.engine import match_engine
from scenarios.engine.match_engine import Outcome
from scenarios.model.events import DiceRolled, PhaseBegan, SecretOpened
from scenarios.model.match import Match
from scenarios.model.orders import Concede, Leave, Order
from scenarios.model.state import Phase
from scenarios.serialization import storage


@dataclass(frozen=True, slots=True)
class Receipt:
    """The result returned to a player after their order is committed."""

    player_view: PlayerView
    events: list[Event]


@dataclass(frozen=True, slots=True)
class LockedMatch:
    """A match loaded under its lock. `Referee.open_transaction` saves changes to `row`."""

    row: MatchRow
    match: Match

    def find_seat(self, user_id: int) -> int | None:
        active_players = (player for player in self.row.players if not player.has_left)
        return next((player.seat for player in active_players if player.user_id == user_id), None)


class Referee:
    def __init__(
        self, match_repository: MatchRepository, generate_seed: Callable[[], str] | None = None
    ) -> None:
        self.match_repository, self.db, self.uptime_clock = (
            match_repository,
            match_repository.db,
            match_repository.uptime_clock,
        )
        self.listeners: list[Callable[[], None]] = []
        # Called inside the transaction that sets, changes or clears a match's result.
        self.result_hooks: list[Callable[[AsyncSession, MatchRow, Match], Awaitable[None]]] = []
        self.computer_match_changed = True  # cleared by `ComputerPlayer`
        self.generate_seed = generate_seed or (lambda: secrets.token_hex(32))
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    def wake_workers(self) -> None:
        """Call the listeners, so that workers check for posts, deadlines and computer orders."""
        for listener in self.listeners:
            listener()

    @asynccontextmanager
    async def lock_match(self, match_id: int) -> AsyncIterator[LockedMatch]:
        """Acquire the lock of `match_id` and yield the loaded match."""
        async with self._locks.setdefault(match_id, asyncio.Lock()):
            yield LockedMatch(*await self.match_repository.load_row_and_match(match_id))

    @asynccontextmanager
    async def open_transaction(
        self, locked_match: LockedMatch | None = None, refresh_prompt: bool = True
    ) -> AsyncIterator[AsyncSession]:
        """Open a write transaction that saves `locked_match`, and wake the workers after it.

        If `refresh_prompt` and the match's `PromptClock` changes, enqueue a prompt refresh.
        """
        async with self.db.write() as session:
            with (
                self._refresh_prompt(session, locked_match.row)
                if locked_match and refresh_prompt
                else nullcontext()
            ):
                if locked_match:
                    session.add(locked_match.row)
                yield session
            await self.uptime_clock.write_heartbeat(session)
        self.computer_match_changed |= locked_match is None or not all(
            p.user_id for p in locked_match.row.players
        )
        self.wake_workers()

    @contextmanager
    def _refresh_prompt(self, session: AsyncSession, row: MatchRow) -> Iterator[None]:
        step, clock = (
            row.steps,
            PromptClock.from_match_info(self.match_repository.build_match_info(row)),
        )
        yield
        # A public order enqueues its own prompt.
        if row.steps == step and clock != PromptClock.from_match_info(
            self.match_repository.build_match_info(row)
        ):
            enqueue_post(session, PostKind.PROMPT_REFRESH, row.thread_id, row.id, edit=True)

    async def open_match(self, session: AsyncSession, row: MatchRow, config: MatchConfig) -> None:
        """Start the match that `row` describes, within the transaction of `session`."""
        match = match_engine.create_match(config, self.generate_seed())
        row.config_hash, documents = storage.dump_config(config)
        row.title, row.turn, row.phase = config.scenario.name, 0, match.state.phase
        row.latest, row.steps, row.paused = 0, 0, False
        row.posted = create_initial_cursor(match)
        row.opened_at = self.uptime_clock.wall_clock()
        match_round = await session.get_one(Round, row.round_id) if row.round_id else None
        row.rated = bool(row.rated or (match_round and match_round.tournament_id))
        if match_round and match_round.starts_at > row.opened_at:
            row.clock_from = self.uptime_clock.from_wall(match_round.starts_at)
        await matches.save_documents(session, documents)
        session.add(row)
        await session.flush()
        order_row = OrderRow(step=0, binding=False, events=storage.dump_events([]))
        self._append_order(session, row, order_row, match, match)
        ping_seats = clocks.sync_clocks(
            row, match.get_view().pending_decisions, self.uptime_clock.get_time()
        )
        enqueue_post(session, PostKind.BRIEFING, row.thread_id, row.id, 0)
        if config.reserves is not None:
            enqueue_post(session, PostKind.RESERVES, row.thread_id, row.id, 0)
        enqueue_post(
            session, PostKind.PROMPT, row.thread_id, row.id, 0, step=0, span=(0, 1), ping=ping_seats
        )

    async def submit_order(
        self,
        match_id: int,
        user_id: int,
        order: Order,
        decision_id: int | None = None,
        interaction_id: int | None = None,
        for_seat: int | None = None,
    ) -> Receipt:
        """Apply and commit `order` for `user_id`, or raise `IllegalOrder`.

        A duplicate submission returns the original order's events. A proxy controls two seats;
        `for_seat` selects one, and defaults to the acting seat.
        """
        async with self.lock_match(match_id) as locked_match:
            own_seat, match = locked_match.find_seat(user_id), locked_match.match
            is_personal = isinstance(order, Concede | Leave)
            seat = (
                own_seat
                if is_personal
                else self.match_repository.build_match_info(locked_match.row).find_acting_seat(
                    user_id
                )
            )
            if for_seat is not None and own_seat is not None and not is_personal:
                seat = for_seat
            if isinstance(order, Concede):
                order = create_concession(
                    self.match_repository.build_match_info(locked_match.row), own_seat
                )
            if interaction_id and self.db.query_sync(
                matches.SELECT_ORDER_BY_INTERACTION, interaction=interaction_id
            ):
                async with self.db.read() as session:
                    order_row = await matches.find_order_by_interaction(session, interaction_id)
            else:
                order_row = _find_duplicate_order(self.db, locked_match, seat, order, decision_id)
            if order_row is None:
                if seat is not None and seat != own_seat:
                    self.match_repository.build_match_info(locked_match.row).check_acting_for(
                        user_id, seat
                    )
                outcome = match_engine.apply_order(match, seat, order, decision_id)
                order_row, match = self.create_order_row(seat, order, outcome), outcome.match
                order_row.interaction_id = interaction_id
                note = ""
                if own_seat is not None and seat != own_seat and outcome.events:
                    seat_infos = self.match_repository.build_match_info(locked_match.row).seats
                    note = f"🤝 {seat_infos[own_seat].name} has stood in for you."
                await self.commit_order(
                    locked_match, order_row, outcome, present_seat=own_seat, note=note
                )
                phase_event = PhaseBegan(order_row.turn, Phase(order_row.phase))
                events = [] if order_row.step is None else [phase_event, *outcome.events]
            else:
                events = load_order_events([order_row])
            match_info = self.match_repository.build_match_info(locked_match.row)
            return Receipt(
                PlayerView(match_info, match.get_view(match_info.find_acting_seat(user_id))), events
            )

    async def play_order(
        self, locked_match: LockedMatch, seat: int, order: Order, note: str = ""
    ) -> None:
        """Apply and commit `order` on behalf of `seat`, such as a computer or default order."""
        outcome = match_engine.apply_order(locked_match.match, seat, order)
        await self.commit_order(
            locked_match, self.create_order_row(seat, order, outcome), outcome, note=note
        )

    @staticmethod
    def create_order_row(seat: int | None, order: Order, outcome: Outcome) -> OrderRow:
        reveals_information = any(
            isinstance(event, DiceRolled | SecretOpened) for event in outcome.events
        )
        triggers_other_plan = any(other != seat for other, _ in outcome.planned_orders)
        return OrderRow(
            seat=seat,
            order=storage.dump_order(order),
            binding=reveals_information or triggers_other_plan,
        )

    async def commit_order(
        self,
        locked_match: LockedMatch,
        order_row: OrderRow,
        outcome: Outcome,
        present_seat: int | None = None,
        note: str = "",
        before_hook: Callable[[AsyncSession], Awaitable[None]] | None = None,
    ) -> None:
        """Store `order_row` with its snapshot, clock changes and posts in one transaction.

        `present_seat` is not pinged. `before_hook` runs in the same transaction, before the clocks
        are updated or any post is enqueued.
        """
        row, before, after = locked_match.row, locked_match.match, outcome.match
        is_public = bool(outcome.events) or before.state != after.state
        order_row.events = storage.dump_events(outcome.events)
        events = [PhaseBegan(before.state.turn, before.state.phase), *outcome.events]
        spans = split_event_spans(
            PlayerView(self.match_repository.build_match_info(row), after.get_view()), events
        )
        async with self.open_transaction(locked_match) as session:
            if before_hook:
                await before_hook(session)
            if after.config.added_design_names != before.config.added_design_names:
                await _save_config(session, row, after.config)
            row.latest += 1
            if is_public:
                row.steps += 1
                order_row.step = row.steps
            self._append_order(session, row, order_row, before, after)
            _record_presence(row, order_row, present_seat)
            _sync_departures(row, after)
            if note:
                enqueue_post(
                    session, PostKind.NOTE, row.thread_id, row.id, text=note, ping=[order_row.seat]
                )
            if is_public:
                ping_seats = await self._advance_step(
                    session, locked_match, order_row, after, present_seat
                )
                is_correction = order_row.restores is not None or order_row.seat is None
                enqueue_order_posts(
                    session, row, before, after, spans, ping_seats, events, is_correction
                )
            enqueue_plan_notices(session, row, before, after)
            if before.state.result != after.state.result:
                enqueue_result(session, row, before, after)
                for hook in self.result_hooks:
                    await hook(session, row, after)

    async def _advance_step(
        self,
        session: AsyncSession,
        locked_match: LockedMatch,
        order_row: OrderRow,
        after: Match,
        present_seat: int | None,
    ) -> list[int]:
        """Update the clocks, drafts and requests after the public order `order_row`.

        Return the seats to ping: those with a new decision, except `present_seat`.
        """
        row = locked_match.row
        if order_row.restores is not None and order_row.seat is not None:
            for other_seat in set(range(len(row.players))) - {order_row.seat}:
                enqueue_retraction(session, row, after, other_seat)
        new_seats = self._update_clocks(row, order_row, after, present_seat)
        # Retain force drafts through deployment, so that an undo does not discard the selection.
        is_deployment = Phase.DEPLOYMENT in (locked_match.match.state.phase, after.state.phase)
        await _delete_stale_rows(session, row, None if is_deployment else order_row.seat)
        return [seat for seat in new_seats if seat != present_seat]

    def _update_clocks(
        self, row: MatchRow, order_row: OrderRow, after: Match, present_seat: int | None
    ) -> list[int]:
        """Update the clocks after `order_row`. Return the seats that have a new decision.

        An order records its player's remaining time, which an undo may restore.
        """
        now, awaited = self.uptime_clock.get_time(), after.get_view().pending_decisions
        ordering_player = None if order_row.seat is None else row.players[order_row.seat]
        is_undo = order_row.restores is not None
        for player in row.players:
            if player is not ordering_player or not (is_undo or present_seat == player.seat):
                player.undone_clocks = None  # their next decision is not self-timed
        if ordering_player and is_undo:
            clocks.push_clock(ordering_player, now)
            if (
                all(decision.seat == ordering_player.seat for decision in awaited)
                and present_seat is not None
            ):
                for other in row.players:
                    if other is not ordering_player:
                        clocks.discard_current_wait(other, now)
        elif ordering_player:
            order_row.time_left = clocks.get_remaining_seconds(ordering_player, now)
        new_seats = clocks.sync_clocks(row, awaited, now)
        if after.state.result:
            clocks.resume_clocks(row, now)  # a finished match is never paused
        if ordering_player and is_undo:
            clocks.restore_clock(row, ordering_player, now, order_row.time_left)
        elif ordering_player and ordering_player.seat in new_seats:
            clocks.pop_clock(row, ordering_player, now)
        return new_seats

    def _append_order(
        self, session: AsyncSession, row: MatchRow, order_row: OrderRow, before: Match, after: Match
    ) -> None:
        state, now = after.state, self.uptime_clock.wall_clock()
        order_row.match_id, order_row.number, order_row.given_at = row.id, row.latest, now
        order_row.turn, order_row.phase = before.state.turn, before.state.phase
        blob = storage.dump_snapshot(after)
        self.match_repository.cache_match(row, blob, after)
        session.add(order_row)
        session.add(Snapshot(match_id=row.id, number=row.latest, turn=state.turn, blob=blob))
        row.turn, row.phase = state.turn, state.phase
        row.winner = state.result.winner if state.result else None
        row.ruling = state.result.ruling if state.result else None
        row.ended_at = (row.ended_at or now) if state.result else None
        if state.turn and row.play_began_at is None:
            row.play_began_at = now


async def _save_config(session: AsyncSession, row: MatchRow, config: MatchConfig) -> None:
    config_hash, documents = storage.dump_config(config)
    await matches.save_documents(session, documents)
    row.config_hash = config_hash


def _record_presence(row: MatchRow, order_row: OrderRow, present_seat: int | None) -> None:
    """If `present_seat` gave `order_row` in person, reset that seat's absences and proxy."""
    if order_row.seat is not None and present_seat is not None:
        row.players[order_row.seat].last_order = row.latest
        row.players[present_seat].absences, row.players[present_seat].proxy_seat = 0, None


def _sync_departures(row: MatchRow, match: Match) -> None:
    seating = match.get_view().seating
    for player in row.players:
        player.has_left = seating.has_left(player.seat)
        if player.proxy_seat is not None and (
            player.has_left or seating.has_left(player.proxy_seat)
        ):
            player.proxy_seat = None


def _find_duplicate_order(
    db: Database, locked_match: LockedMatch, seat: int | None, order: Order, decision_id: int | None
) -> OrderRow | None:
    """Return the stored row if `order` repeats the sealed answer of `seat`, else None.

    A sealed answer may be changed, so only equality distinguishes a double click from a change.
    """
    own_decision = next(
        (decision for decision in locked_match.match.state.decisions if decision.seat == seat), None
    )
    if not (
        own_decision
        and own_decision.answered
        and order.decision_kind
        and decision_id in (None, own_decision.id)
    ):
        return None
    last_row, *_ = matches.list_orders_since_last(db, locked_match.row.id, own_decision.seat)
    return last_row if last_row.order == storage.dump_order(order) else None


async def _delete_stale_rows(session: AsyncSession, row: MatchRow, seat: int | None) -> None:
    """After a public order, delete obsolete requests and the drafts of `seat`.

    If the match is over, delete every player's drafts.
    """
    is_over = row.phase == Phase.OVER
    for player in row.players:
        if is_over or player.seat == seat:
            await drafts.delete_seat_drafts(session, row.id, player.seat)
    await delete_obsolete_requests(session, row, has_result=is_over)
