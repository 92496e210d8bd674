"""Repairs that await consent: those by a party to the match, and reported results."""

from collections.abc import Mapping
from contextlib import suppress
from secrets import token_hex

from sqlalchemy import ColumnElement, select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.referee import LockedMatch, Referee
from bot.matches.request_expiry import PROPOSAL_POST_KIND, delete_proposals
from bot.member import Member
from bot.repairs.execution import PreparedRepair, RepairRequest, prepare_repair
from bot.timing.clocks import HOUR, is_timed
from db.models import MatchRow
from db.models.repairs import Proposal
from db.outbox import enqueue_post
from rules.errors import UserError
from scenarios.model.orders import Repair, ReplacePlayer
from scenarios.serialization import storage

PROPOSAL_TIMEOUT_SECONDS = 72 * HOUR  # a public order invalidates it sooner


def _is_party(request: RepairRequest, user_id: int, party_seats: Mapping[int, int]) -> bool:
    is_substitute = request.substitute is not None and request.substitute.id == user_id
    return is_substitute or user_id in party_seats


def needs_consent(locked_match: LockedMatch, prepared: PreparedRepair) -> bool:
    """Return whether the requester is a party to a timed match with a human opponent."""
    request, party_seats = prepared.request, prepared.party_seats
    if not (is_timed(locked_match.row) and _is_party(request, request.asker_id, party_seats)):
        return False
    return bool(
        locked_match.row.players[get_opponent_seat(locked_match, request, party_seats)].user_id
    )


def get_opponent_seat(
    locked_match: LockedMatch, request: RepairRequest, party_seats: Mapping[int, int]
) -> int:
    """Return the seat of the first human in the team opposing the requester.

    The requester may be a current, former or proposed player. For a team of computers, return the
    captain's seat.
    """
    if (
        isinstance(request.order, ReplacePlayer)
        and request.substitute
        and request.substitute.id == request.asker_id
    ):
        seat = request.order.seat
    else:
        seat = party_seats[request.asker_id]
    team = 1 - locked_match.match.config.teams[seat]
    members = [
        player for player in locked_match.row.players if player.team == team and not player.has_left
    ]
    return next((player for player in members if player.user_id), members[0]).seat


def check_may_answer(
    locked_match: LockedMatch,
    request: RepairRequest,
    party_seats: Mapping[int, int],
    user_id: int,
    is_organizer: bool,
    is_accepted: bool,
) -> None:
    """Raise `UserError` if `user_id` may not answer. The requester may only decline."""
    if user_id == request.asker_id and not is_accepted:
        return
    seat, teams = locked_match.find_seat(user_id), locked_match.match.config.teams
    if (
        seat is not None
        and teams[seat] == teams[get_opponent_seat(locked_match, request, party_seats)]
    ):
        return
    if request.reason is None:
        raise UserError("Only the other player can answer a report.")
    if not is_organizer or _is_party(request, user_id, party_seats):
        raise UserError("Only the opponent, or an organizer with no part in it, can answer.")


async def propose_repair(
    session: AsyncSession,
    locked_match: LockedMatch,
    prepared: PreparedRepair,
    now: float | None = None,
) -> None:
    """Store and post `prepared`, unless an identical proposal is pending.

    It replaces the requester's previous proposal of the same kind.
    """
    row, request = locked_match.row, prepared.request
    previous = await session.scalar(
        select(Proposal).where(*_build_same_kind_criteria(row, request, is_draft=False))
    )
    if not (previous and parse_request(previous) == request and not is_stale(previous, row, now)):
        enqueue_proposal_post(
            session, locked_match, await save_proposal(session, row, request, now), prepared
        )


def _build_same_kind_criteria(
    row: MatchRow, request: RepairRequest, is_draft: bool
) -> list[ColumnElement[bool]]:
    """Return filters for the requester's proposal of the same kind: report, repair or draft."""
    return [
        Proposal.match_id == row.id,
        Proposal.asker_id == request.asker_id,
        Proposal.is_draft == is_draft,
        Proposal.reason.is_(None) if request.reason is None else Proposal.reason.is_not(None),
    ]


async def save_proposal(
    session: AsyncSession,
    row: MatchRow,
    request: RepairRequest,
    now: float | None,
    is_draft: bool = False,
) -> str:
    """Store `request` as a proposal, and return its token."""
    await delete_proposals(session, row, *_build_same_kind_criteria(row, request, is_draft))
    order, token, substitute = storage.dump_order(request.order), token_hex(6), request.substitute
    proposal = Proposal(match_id=row.id, token=token, step=row.steps, asker_id=request.asker_id)
    proposal.order, proposal.reason, proposal.is_draft = order, request.reason, is_draft
    if request.reason is not None and now is not None:
        proposal.lapses_at = now + PROPOSAL_TIMEOUT_SECONDS
    proposal.substitute_id, proposal.substitute_name = (
        (substitute.id, substitute.name) if substitute else (None, None)
    )
    session.add(proposal)
    return token


def enqueue_proposal_post(
    session: AsyncSession, locked_match: LockedMatch, token: str, prepared: PreparedRepair
) -> None:
    row, request = locked_match.row, prepared.request
    details = {"by": request.asker_id, "what": prepared.description, "reason": request.reason}
    seat = get_opponent_seat(locked_match, request, prepared.party_seats)
    enqueue_post(
        session, PROPOSAL_POST_KIND, row.thread_id, row.id, token=token, seat=seat, told=details
    )


async def load_pending_repairs(
    referee: Referee, locked_match: LockedMatch
) -> dict[str, PreparedRepair]:
    """Return the pending proposals that are still valid, by token."""
    async with referee.db.read() as session:
        query = select(Proposal).filter_by(match_id=locked_match.row.id, is_draft=False)
        rows = list(await session.scalars(query))
    repair_by_token = {}
    for proposal in rows:
        if not is_stale(proposal, locked_match.row, referee.uptime_clock.get_time()):
            with suppress(UserError):
                repair_by_token[proposal.token] = await prepare_repair(
                    referee, locked_match, parse_request(proposal)
                )
    return repair_by_token


def parse_request(proposal: Proposal) -> RepairRequest:
    order = storage.load_order(proposal.order)
    assert isinstance(order, Repair)
    name = proposal.substitute_name
    substitute = None if name is None else Member(proposal.substitute_id, name)
    return RepairRequest(proposal.asker_id, order, proposal.reason, substitute)


def is_stale(proposal: Proposal, row: MatchRow, now: float | None = None) -> bool:
    """Return whether `proposal` has expired or predates an order. A report never does."""
    is_expired = proposal.lapses_at is not None and now is not None and proposal.lapses_at <= now
    return proposal.reason is not None and (proposal.step != row.steps or is_expired)
