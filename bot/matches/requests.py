"""Stored requests for consent to an undo or a pause."""

from secrets import token_hex

from bot.matches.referee import LockedMatch, Referee
from bot.matches.request_expiry import delete_requests
from bot.timing import clocks
from db.models import Request
from db.outbox import PostKind, enqueue_post
from rules.errors import UserError
from scenarios.engine.legality import check_playing

UNDO, PAUSE = "undo", "pause"  # the values of `Request.kind`


def get_active_seat(locked_match: LockedMatch, user_id: int) -> int:
    seat = locked_match.find_seat(user_id)
    check_playing(locked_match.match.get_view(seat))
    assert seat is not None
    return seat


def list_responder_seats(referee: Referee, locked_match: LockedMatch, seat: int) -> list[int]:
    return referee.match_repository.build_match_info(locked_match.row).list_approver_seats(seat)


async def find_pending_request(
    referee: Referee, locked_match: LockedMatch, kind: str
) -> Request | None:
    async with referee.db.read() as session:
        request = await session.get(Request, (locked_match.row.id, kind))
    if request and request.lapses_at and request.lapses_at <= referee.uptime_clock.get_time():
        return None
    return request


async def get_pending_request(
    referee: Referee, locked_match: LockedMatch, kind: str, token: str
) -> Request:
    request = await find_pending_request(referee, locked_match, kind)
    if request is None or request.token != token:
        raise UserError(
            "That request has been answered or withdrawn, or it has lapsed because its time "
            f"is up or the match has moved on. /{kind} makes a new one."
        )
    return request


async def create_request(referee: Referee, locked_match: LockedMatch, seat: int, kind: str) -> str:
    """Store a request and return its token. It expires after the decision time limit."""
    row, token, pending = (
        locked_match.row,
        token_hex(6),
        await find_pending_request(referee, locked_match, kind),
    )
    if pending and pending.seat == seat:
        raise UserError(
            "You have already asked. Your opponent has yet to answer, and until then you can "
            "press Withdraw under the request."
        )
    if (
        pending
        and locked_match.match.config.teams[pending.seat] == locked_match.match.config.teams[seat]
    ):
        raise UserError("A teammate has asked that already, and waits for an answer.")
    request = Request(match_id=row.id, kind=kind, seat=seat, token=token)
    request.lapses_at = referee.uptime_clock.get_time() + row.options.hours * clocks.HOUR
    async with referee.open_transaction(locked_match) as session:
        await delete_requests(session, row, kind)
        session.add(request)
        enqueue_post(
            session,
            PostKind.REQUEST,
            row.thread_id,
            row.id,
            request=kind,
            seat=seat,
            token=token,
        )
    return token
