"""The worker that processes deadlines and reminders when they are due."""

from collections.abc import Collection
from secrets import token_hex
from typing import Any

from sqlalchemy import bindparam, func, select, update
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import InstrumentedAttribute

from bot.background.isolation import ItemFailures
from bot.background.worker import Worker
from bot.matches.referee import LockedMatch, Referee
from bot.matches.teams import find_seats_without_mechs, play_forfeit
from bot.timing import clocks
from bot.timing.clocks import HOUR
from bot.timing.quiet_hours import adjust_for_quiet_hours, find_next_allowed_time
from bot.timing.uptime import HEARTBEAT_INTERVAL_SECONDS
from db.models import MatchRow, Player, ReminderSettingsRow
from db.outbox import PostKind, enqueue_post, has_pending_reminder
from render.text import format_count
from scenarios.engine.default_orders import create_default_order
from scenarios.model.time_limits import TimeoutPolicy

ABANDONMENT_MISS_COUNT = 3  # consecutive default orders, for every player
_TIMER_TOLERANCE_SECONDS = 0.01  # timers may fire slightly early
_SELECT_NEXT_DUE_TIMES = select(
    *(
        select(func.min(attribute)).scalar_subquery()
        for attribute in (Player.expires_at, Player.remind_at)
    )
)
_SELECT_EXPIRED_SEATS = select(Player.match_id, Player.seat).where(
    Player.expires_at <= bindparam("now")
)
_SELECT_USERS_TO_REMIND = select(Player.user_id).where(Player.remind_at <= bindparam("now"))
_SELECT_QUIET_HOURS_USERS = (
    select(ReminderSettingsRow.user_id)
    .where(ReminderSettingsRow.quiet_from != ReminderSettingsRow.quiet_until)
    .correlate(None)
)
_SELECT_UNADJUSTED_REMINDERS = select(Player, ReminderSettingsRow).where(
    Player.user_id == ReminderSettingsRow.user_id,
    # This subquery makes SQLite start from these users instead of scanning all players.
    Player.user_id.in_(_SELECT_QUIET_HOURS_USERS),
    Player.remind_at.is_not(None),
    Player.fitted_to.is_distinct_from(Player.deadline),
)


_SELECT_ANY_UNADJUSTED = _SELECT_UNADJUSTED_REMINDERS.with_only_columns(Player.seat).limit(1)


class DeadlineScheduler:
    def __init__(self, referee: Referee) -> None:
        self._referee, self._db, self._uptime_clock = referee, referee.db, referee.uptime_clock
        self._last_heartbeat_at = 0.0
        self.worker = Worker("deadline scheduler", self.process_timers)
        referee.listeners.append(self.worker.wake)

    async def update_reminder_settings(self, user_id: int, **changes: Any) -> ReminderSettingsRow:
        """Apply `changes` to the reminder settings of `user_id`, and return the settings."""
        async with self._referee.open_transaction() as session:
            settings = await session.get(ReminderSettingsRow, user_id) or ReminderSettingsRow(
                user_id=user_id
            )
            for name, value in changes.items():
                setattr(settings, name, value)
            session.add(settings)
            await session.flush()
            # Re-evaluate postponed reminders, which the new settings may allow sooner.
            update_postponed = update(Player).filter_by(user_id=user_id, put_off=True)
            await session.execute(update_postponed.values(remind_at=self._uptime_clock.get_time()))
            await session.execute(update(Player).filter_by(user_id=user_id).values(fitted_to=None))
        return settings

    async def process_timers(self) -> float | None:
        """Process due deadlines and reminders. Return the seconds until the next run, or None."""
        if self._uptime_clock.is_down:
            return None
        now = self._uptime_clock.get_time() + _TIMER_TOLERANCE_SECONDS
        if self._db.query_sync(_SELECT_ANY_UNADJUSTED):
            async with self._db.write() as session:
                failures = ItemFailures()
                for player, settings in (await session.execute(_SELECT_UNADJUSTED_REMINDERS)).all():
                    message = f"Quiet hours could not be applied in match {player.match_id}."
                    with failures.isolate_item(player.match_id, message):
                        self._adjust_reminder(player, settings, now)
        if (next_due_at := self._get_next_due_time()) is not None and next_due_at <= now:
            await self._handle_due_timers(now)
            next_due_at = self._get_next_due_time()
        return await self._schedule_next_run(next_due_at)

    def _get_next_due_time(self) -> float | None:
        (due_times,) = self._db.query_sync(_SELECT_NEXT_DUE_TIMES)
        return min((due_time for due_time in due_times if due_time is not None), default=None)

    async def _handle_due_timers(self, now: float) -> None:
        for match_id, seat in self._db.query_sync(_SELECT_EXPIRED_SEATS, now=now):
            await self._try_to_expire(match_id, seat, now)
        for user_id in dict.fromkeys(
            user_id
            for (user_id,) in self._db.query_sync(_SELECT_USERS_TO_REMIND, now=now)
            if user_id
        ):
            await self._try_to_remind(user_id, now)

    def _adjust_reminder(self, player: Player, settings: ReminderSettingsRow, now: float) -> None:
        """Move `player`'s reminder earlier if quiet hours would delay it too long."""
        player.fitted_to = player.deadline
        if player.remind_at and player.expires_at:
            remind_at, deadline = map(
                self._uptime_clock.to_wall, (player.remind_at, player.expires_at)
            )
            adjusted_time = self._uptime_clock.from_wall(
                adjust_for_quiet_hours(settings, remind_at, deadline)
            )
            # A player who was prompted within the hour before quiet hours needs no early reminder.
            if (
                now < adjusted_time < player.remind_at
                and adjusted_time > (player.since or now) + HOUR
            ):
                player.remind_at = adjusted_time

    async def _schedule_next_run(self, next_due_at: float | None) -> float | None:
        now = self._uptime_clock.get_time()
        self._uptime_clock.is_heartbeat_active = next_due_at is not None
        if next_due_at is None:
            return None
        if now + _TIMER_TOLERANCE_SECONDS >= self._last_heartbeat_at + HEARTBEAT_INTERVAL_SECONDS:
            self._last_heartbeat_at = now
            async with self._db.write() as session:
                await self._uptime_clock.write_heartbeat(session)
        return float(min(next_due_at, self._last_heartbeat_at + HEARTBEAT_INTERVAL_SECONDS) - now)

    async def _try_to_expire(self, match_id: int, seat: int, now: float) -> None:
        failures = ItemFailures()
        message = f"Match {match_id}'s deadline failed, and is tried again in an hour."
        with failures.isolate_item(match_id, message):
            async with self._referee.lock_match(match_id) as locked_match:
                await self._expire_deadline(locked_match, seat, now)
        if failures.keys:
            await self._postpone_timer(Player.expires_at, now, match_id=match_id, seat=seat)

    async def _try_to_remind(self, user_id: int, now: float) -> None:
        failures = ItemFailures()
        with failures.isolate_item(user_id, "A reminder failed, and is tried again in an hour."):
            async with self._referee.open_transaction() as session:
                await self._remind_user(session, user_id, now)
        if failures.keys:
            await self._postpone_timer(Player.remind_at, now, user_id=user_id)

    async def _postpone_timer(
        self, timer: InstrumentedAttribute[float | None], now: float, **player_filter: int
    ) -> None:
        """Postpone a failed `timer` by an hour, so that the worker does not busy-loop."""
        still_due = update(Player).filter_by(**player_filter).where(timer <= now)
        async with self._db.write() as session:
            await session.execute(still_due.values({timer: now + HOUR}))

    async def _expire_deadline(self, locked_match: LockedMatch, seat: int, now: float) -> None:
        row, player = locked_match.row, locked_match.row.players[seat]
        if not _is_late(player, now):
            return  # the order arrived while waiting for the lock
        if _is_abandoned(row, now, find_seats_without_mechs(locked_match.match.get_view())):
            await self._pause_abandoned_match(locked_match, now)
            return
        forfeits = _would_forfeit(row, player)
        player.misses, player.absences = player.misses + 1, player.absences + 1
        player.expires_at = None
        if row.options.when_late == TimeoutPolicy.DEFAULT_ORDER:
            order = create_default_order(locked_match.match.get_view(seat), token_hex(8))
            note = "⏰ Your time ran out, so the default order has been played for you."
            await self._referee.play_order(locked_match, seat, order, note)
        elif row.options.when_late == TimeoutPolicy.REMIND:
            async with self._referee.open_transaction(locked_match) as session:
                player.remind_at = now
                self._notify_teammates(session, row, seat)
        elif forfeits:
            await play_forfeit(self._referee, locked_match, seat)
        else:
            async with self._referee.open_transaction(locked_match) as session:
                clocks.restart_clock(row, player, now)
                note = (
                    f"⏰ Your time ran out. That is miss {player.misses} of the "
                    f"{row.options.misses_allowed} that forfeit the match. You have another "
                    f"{format_count(row.options.hours, 'hour')}."
                )
                enqueue_post(session, PostKind.NOTE, row.thread_id, row.id, text=note, ping=[seat])
                self._notify_teammates(session, row, seat)

    def _notify_teammates(self, session: AsyncSession, row: MatchRow, seat: int) -> None:
        match_info = self._referee.match_repository.build_match_info(row)
        if teammate_seats := match_info.list_human_teammates(seat):
            text = (
                f"⏰ {match_info.seats[seat].name} is late. You can stand in for them, under Team."
            )
            enqueue_post(
                session,
                PostKind.NOTE,
                row.thread_id,
                row.id,
                text=text,
                ping=teammate_seats,
                team=True,
            )

    async def _pause_abandoned_match(self, locked_match: LockedMatch, now: float) -> None:
        row = locked_match.row
        async with self._referee.open_transaction(locked_match) as session:
            clocks.pause_clocks(row, now)
            for player in row.players:
                if player.awaited:
                    clocks.restart_clock(row, player, now)
            seats = [player.seat for player in _list_active_humans(row)]
            subject_text = "You all" if len(seats) > 2 else "You both"
            note = (
                f"⏸️ {subject_text} seem to be away, so I have paused the clock. /resume "
                "restarts it."
            )
            enqueue_post(session, PostKind.NOTE, row.thread_id, row.id, text=note, ping=seats)

    async def _remind_user(self, session: AsyncSession, user_id: int, now: float) -> None:
        """Enqueue one reminder for all of `user_id`'s matches, or postpone it if not allowed."""
        settings = await session.get(ReminderSettingsRow, user_id)
        allowed_at = self._uptime_clock.from_wall(
            find_next_allowed_time(settings, self._uptime_clock.to_wall(now))
        )
        if allowed_at > now + 1:
            update_due = update(Player).where(Player.user_id == user_id, Player.remind_at <= now)
            await session.execute(update_due.values(remind_at=allowed_at, put_off=True))
            return
        query = select(Player).where(Player.user_id == user_id, Player.remind_at <= now + HOUR)
        players = list(await session.scalars(query))
        for player in players:
            # After the deadline, each interval equals the total wait so far (exponential backoff).
            is_overdue = player.expires_at is None and player.since is not None
            player.remind_at = 2 * now - (player.since or 0) if is_overdue else None
            player.put_off = False
        # A reminder is rendered when it is sent, so a pending one already covers these matches.
        if players and not await has_pending_reminder(session, user_id):
            enqueue_post(session, PostKind.REMINDER, user_id, direct=True)


def _list_active_humans(row: MatchRow) -> list[Player]:
    return [player for player in row.players if player.user_id and not player.has_left]


def _is_late(player: Player, now: float) -> bool:
    return player.expires_at is not None and player.expires_at <= now


def _would_forfeit(row: MatchRow, player: Player) -> bool:
    return (
        row.options.when_late == TimeoutPolicy.FORFEIT
        and player.misses + 1 >= row.options.misses_allowed
    )


def _is_abandoned(row: MatchRow, now: float, idle_seats: Collection[int] = ()) -> bool:
    """Return whether all humans are absent, so the timeout policy should not be applied."""
    if row.options.when_late == TimeoutPolicy.DEFAULT_ORDER:
        # A player with no 'Mechs gets no decisions, so never accumulates misses.
        active_players = [
            player for player in _list_active_humans(row) if player.seat not in idle_seats
        ]
        return all(player.absences >= ABANDONMENT_MISS_COUNT for player in active_players)
    return all(
        _is_late(player, now) and _would_forfeit(row, player) for player in _list_active_humans(row)
    )
