"""Pausing and resuming the clock at a player's request."""

from bot.matches.referee import LockedMatch, Referee
from bot.matches.request_expiry import delete_requests
from bot.matches.requests import (
    PAUSE,
    create_request,
    find_pending_request,
    get_active_seat,
    list_responder_seats,
)
from bot.repairs import judge
from bot.timing import clocks
from db.models import MatchRow
from db.outbox import PostKind, enqueue_post
from render.repairs import format_clock_resumed
from rules.errors import UserError


class PauseService:
    def __init__(self, referee: Referee) -> None:
        self._referee = referee

    async def request_pause(self, match_id: int, user_id: int) -> bool:
        """Request a pause. Return True if it took effect, as when an opponent also asked."""
        async with self._referee.lock_match(match_id) as locked_match:
            seat = get_active_seat(locked_match, user_id)
            if not clocks.is_timed(locked_match.row):
                raise UserError("A practice match has no clock. Take as long as you like.")
            if locked_match.row.paused:
                raise UserError("The clock is already paused. /status says who restarts it.")
            request = await find_pending_request(self._referee, locked_match, PAUSE)
            if request and seat in list_responder_seats(self._referee, locked_match, request.seat):
                await self.apply_agreed_pause(locked_match, request.seat)
                return True
            if not list_responder_seats(
                self._referee, locked_match, seat
            ):  # no human opponent remains
                async with self._referee.open_transaction(locked_match):
                    clocks.pause_clocks(locked_match.row, self._referee.uptime_clock.get_time())
                return True
            await create_request(self._referee, locked_match, seat, PAUSE)
            return False

    async def apply_agreed_pause(self, locked_match: LockedMatch, seat: int) -> None:
        """Pause the clock and notify `seat`, whose request has been accepted."""
        row = locked_match.row
        async with self._referee.open_transaction(locked_match) as session:
            await delete_requests(session, row, PAUSE)
            if row.paused:
                raise UserError("The clock has been stopped since that was asked.")
            clocks.pause_clocks(row, self._referee.uptime_clock.get_time())
            text = "⏸️ The clock is paused. Orders still count, and /resume restarts it."
            enqueue_post(session, PostKind.NOTE, row.thread_id, row.id, text=text, ping=[seat])

    async def resume_match(self, match_id: int, user_id: int) -> bool:
        """End a pause. Return False if this only withdrew the user's own pause request."""
        async with self._referee.lock_match(match_id) as locked_match:
            row, seat = locked_match.row, get_active_seat(locked_match, user_id)
            if not row.paused:
                request = await find_pending_request(self._referee, locked_match, PAUSE)
                if request and request.seat == seat:
                    await self._withdraw_pause_request(row)
                    return False
                raise UserError("The clock is not paused. /pause asks your opponent for that.")
            async with self._referee.open_transaction(locked_match) as session:
                await judge.release_pause(session, row, seat, self._referee.uptime_clock)
                await delete_requests(session, row, PAUSE)
                clocks.resume_clocks(row, self._referee.uptime_clock.get_time(), resuming_seat=seat)
                text = (
                    "The pause is over. "
                    f"{format_clock_resumed(self._referee.match_repository.build_match_info(row))}"
                )
                other_seats = [p.seat for p in row.players if p.seat != seat and not p.has_left]
                enqueue_post(
                    session, PostKind.NOTE, row.thread_id, row.id, text=text, ping=other_seats
                )
            return True

    async def _withdraw_pause_request(self, row: MatchRow) -> None:
        async with self._referee.open_transaction() as session:
            await delete_requests(session, row, PAUSE)
            text = "The request to pause has been withdrawn."
            enqueue_post(session, PostKind.NOTE, row.thread_id, row.id, text=text, ping=[])
