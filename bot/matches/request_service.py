"""Describing, answering and withdrawing a pending undo or pause request."""

from dataclasses import replace

from bot.matches.pause import PauseService
from bot.matches.referee import LockedMatch, Referee
from bot.matches.request_expiry import delete_requests
from bot.matches.requests import (
    UNDO,
    find_pending_request,
    get_active_seat,
    get_pending_request,
    list_responder_seats,
)
from bot.matches.undo import UndoService
from db.models import Request
from db.outbox import PostKind, enqueue_post
from db.tracked_posts import untrack_posts
from render.undo import (
    UndoOutcome,
    UndoResult,
)
from rules.errors import UserError


class RequestService:
    def __init__(self, referee: Referee) -> None:
        self._referee, self._db = referee, referee.db
        self._undo_service, self._pause_service = UndoService(referee), PauseService(referee)

    async def describe_request(self, match_id: int, kind: str, token: str) -> UndoOutcome | None:
        """Return the public description of request `token`, or None if it is not pending."""
        async with self._referee.lock_match(match_id) as locked_match:
            request = await find_pending_request(self._referee, locked_match, kind)
            if request is None or request.token != token:
                return None
            lapses_at = request.lapses_at and self._referee.uptime_clock.to_wall(request.lapses_at)
            outcome = (
                await self._undo_service.describe_undo(locked_match, request.seat)
                if kind == UNDO
                else UndoOutcome(UndoResult.ASKED)
            )
            return outcome and replace(outcome, token=token, expires_at=lapses_at)

    async def answer_request(
        self, match_id: int, user_id: int, kind: str, token: str, is_accepted: bool
    ) -> None:
        async with self._referee.lock_match(match_id) as locked_match:
            seat, request = (
                get_active_seat(locked_match, user_id),
                await get_pending_request(self._referee, locked_match, kind, token),
            )
            if request.seat == seat:
                raise UserError(
                    "That is your own request. Your opponent answers it, or you can withdraw it."
                )
            if seat not in list_responder_seats(self._referee, locked_match, request.seat):
                raise UserError("That is your teammate's request. An opponent answers it.")
            async with self._db.write() as session:  # the caller edits the answer into the post
                await untrack_posts(session, PostKind.REQUEST, token)
            if not is_accepted:
                await self._decline_request(locked_match, request)
            elif kind == UNDO:
                await self._undo_service.apply_agreed_undo(locked_match, request.seat)
            else:
                await self._pause_service.apply_agreed_pause(locked_match, request.seat)

    async def _decline_request(self, locked_match: LockedMatch, request: Request) -> None:
        row = locked_match.row
        actor_text = "Another player" if locked_match.match.config.has_teams else "Your opponent"
        text = f"{actor_text} has declined the {request.kind}."
        async with self._referee.open_transaction(locked_match) as session:
            await delete_requests(session, row, request.kind)
            enqueue_post(
                session, PostKind.NOTE, row.thread_id, row.id, text=text, ping=[request.seat]
            )

    async def withdraw_request(self, match_id: int, user_id: int, kind: str, token: str) -> None:
        async with self._referee.lock_match(match_id) as locked_match:
            seat, request = (
                get_active_seat(locked_match, user_id),
                await get_pending_request(self._referee, locked_match, kind, token),
            )
            if request.seat != seat:
                raise UserError(
                    "Only the one who asked can withdraw that."
                    if locked_match.match.config.has_teams
                    else "That is your opponent's request. You can decline it."
                )
            async with self._referee.open_transaction() as session:
                await delete_requests(session, locked_match.row, kind)
                # The caller edits the withdrawal into the post.
                await untrack_posts(session, PostKind.REQUEST, token)
