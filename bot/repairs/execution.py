"""Validation of a repair, and its application in one transaction."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sqlalchemy import delete
from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.referee import LockedMatch, Referee
from bot.matches.request_expiry import IS_REPAIR, delete_proposals, delete_requests
from bot.matches.requests import PAUSE
from bot.member import Member
from bot.repairs import judge
from bot.repairs.parties import load_party_seats
from bot.repairs.steps import list_rewind_points
from bot.reserves.rounds import clear_seat_reserves
from bot.timing import clocks
from bot.tournament.manual_pairing import create_rematch
from bot.tournament.substitutes import enqueue_thread_rename, substitute_entrant
from bot.tournament.titles import VOID_RESULT, check_resumable, find_match_snapshot
from db import drafts
from db.models import MatchRow, OrderRow, OutboxRow
from db.models.repairs import FormerPlayer, Proposal
from db.outbox import PostKind, enqueue_post
from db.tracked_posts import enqueue_strikeout
from readmodels.erased_players import ALIAS_IDS
from readmodels.escaping import escape_markdown_line
from readmodels.match_info import MatchInfo, PlayerView
from render.match_text import format_turn_and_phase
from render.repairs import (
    format_adjustment,
    format_clock_resumed,
    format_reported_result,
    format_result,
)
from rules.errors import UserError
from rules.formatting import format_list
from scenarios.engine.match_engine import Outcome
from scenarios.engine.repairs import apply_repair
from scenarios.model.orders import (
    AdjustMech,
    CancelRewind,
    Concede,
    CorrectResult,
    Repair,
    ReplacePlayer,
    Rewind,
    SetResult,
)
from scenarios.model.state import Phase
from scenarios.model.time_limits import PauseReason, TimeoutPolicy
from scenarios.serialization import storage
from scenarios.serialization.tags import register_tag

REPAIR_LOG_POST_KIND = "repair"
REPLACED_POST_KIND = "replaced"  # the DM to a replaced player


@register_tag("Pause")
@dataclass(frozen=True)
class Pause(Repair):
    """Pauses the clock. Like `Resume`, it is not stored among the match's orders."""


@register_tag("Resume")
@dataclass(frozen=True)
class Resume(Repair):
    pass


@register_tag("VoidAndPairAgain")
@dataclass(frozen=True)
class VoidAndPairAgain(Repair):
    """Voids and pairs again in one transaction, so that no title is awarded in between.

    The match stores it as a void.
    """


def create_void_order(is_over: bool) -> SetResult | CorrectResult:
    return CorrectResult(VOID_RESULT) if is_over else SetResult(VOID_RESULT)


@dataclass(frozen=True)
class Arrangement(Repair):
    """A change to a match's metadata, such as its last day. It is not stored as an order.

    Like any repair, it requires consent if the organizer is a party to the match.
    """

    async def describe_change(self, referee: Referee, locked_match: LockedMatch) -> str:
        """Return a phrase to follow "asks to". Raise `UserError` if the change is invalid."""
        raise NotImplementedError

    async def apply_change(
        self, referee: Referee, session: AsyncSession, row: MatchRow, asker_id: int
    ) -> None:
        raise NotImplementedError


@dataclass(frozen=True, slots=True)
class RepairRequest:
    asker_id: int
    order: Repair
    reason: str | None  # None for a player's report
    substitute: Member | None = None


@dataclass(frozen=True, slots=True)
class PreparedRepair:
    """A validated repair. `description` is public; `outcome` may contain unrevealed dice."""

    request: RepairRequest
    description: str
    outcome: Outcome | None = None
    restores: int | None = None
    party_seats: Mapping[int, int] = field(default_factory=dict)  # from `load_party_seats`


async def prepare_repair(
    referee: Referee, locked_match: LockedMatch, request: RepairRequest
) -> PreparedRepair:
    """Validate `request` and compute its outcome. Raise `UserError` if it is invalid."""
    prepared = await _prepare_by_type(referee, locked_match, request)
    return replace(prepared, party_seats=load_party_seats(referee.db, locked_match.row.id))


async def _prepare_by_type(
    referee: Referee, locked_match: LockedMatch, request: RepairRequest
) -> PreparedRepair:
    order, player_view = (
        request.order,
        PlayerView(
            referee.match_repository.build_match_info(locked_match.row),
            locked_match.match.get_view(),
        ),
    )
    if isinstance(order, Pause | Resume):
        return PreparedRepair(
            request, await _describe_clock_repair(referee, locked_match.row, order)
        )
    if isinstance(order, Arrangement):
        return PreparedRepair(request, await order.describe_change(referee, locked_match))
    if isinstance(order, Rewind):
        return await _prepare_rewind(referee, locked_match, player_view, request, order)
    if isinstance(order, VoidAndPairAgain):
        outcome = apply_repair(
            locked_match.match, create_void_order(player_view.match_info.is_over)
        )
        return PreparedRepair(request, "void the match, and pair its players again", outcome)
    outcome = apply_repair(locked_match.match, order)
    if isinstance(order, SetResult) and request.reason is None:
        description = format_reported_result(player_view, order.result)
    elif isinstance(order, SetResult):
        description = f"end the match as {format_result(player_view.match_info, order.result)}"
    elif isinstance(order, CorrectResult):
        assert player_view.view.state.result
        old_result_text, new_result_text = (
            format_result(player_view.match_info, result)
            for result in (player_view.view.state.result, order.result)
        )
        description = f"correct the result from {old_result_text} to {new_result_text}"
    elif isinstance(order, AdjustMech):
        description = format_adjustment(player_view.view, order)
    else:
        assert isinstance(order, ReplacePlayer) and request.substitute and request.substitute.id
        if not clocks.is_timed(locked_match.row):
            raise UserError("Nobody can be replaced in a practice match.")
        if any(player.user_id == request.substitute.id for player in locked_match.row.players):
            raise UserError(
                f"{escape_markdown_line(request.substitute.name)} already plays in this match."
            )
        description = (
            f"replace {player_view.format_player(order.seat)} with <@{request.substitute.id}>"
        )
        if reserves := locked_match.match.config.reserves:
            request = replace(request, order=ReplacePlayer(order.seat, dict(reserves[order.seat])))
    return PreparedRepair(request, description, outcome)


async def _describe_clock_repair(referee: Referee, row: MatchRow, order: Pause | Resume) -> str:
    if isinstance(order, Pause):
        if not clocks.is_timed(row) or row.phase == Phase.OVER:
            raise UserError("This match has no clock to pause.")
        if row.pause_reason == PauseReason.ORGANIZER:
            raise UserError("An organizer has paused it already. /repair resume ends that.")
        return "pause the clock"
    async with referee.db.read() as session:
        has_open_call = await judge.has_open_call(session, row.id)
    if not (has_open_call or row.paused):
        raise UserError("The clock is not paused, and nobody has called a judge.")
    return " and ".join(
        (["close the call"] if has_open_call else [])
        + (["restart the clock"] if row.paused else [])
    )


async def _prepare_rewind(
    referee: Referee,
    locked_match: LockedMatch,
    player_view: PlayerView,
    request: RepairRequest,
    order: Rewind,
) -> PreparedRepair:
    async with referee.db.read() as session:
        matching_points = [
            step
            for step in await list_rewind_points(session, locked_match.row)
            if step.number == order.step
        ]
        if isinstance(order, CancelRewind) and not (
            matching_points and matching_points[0].is_rewind
        ):
            raise UserError(
                "That rewind can no longer be taken back: it has been, or play has gone on."
            )
        if not matching_points:
            raise UserError(
                f"The match cannot go back to before step {order.step}. Pick a step from the list "
                "that appears as you type."
            )
        (step,) = matching_points
        if player_view.match_info.is_over and (
            snapshot := await find_match_snapshot(session, locked_match.row.id)
        ):
            await check_resumable(session, snapshot.tournament)
        earlier = await referee.match_repository.load_match(
            session, locked_match.row, step.restores
        )
    if step.is_rewind:
        request = replace(request, order=CancelRewind(order.step))
        stage_text = format_turn_and_phase(earlier.state.turn, earlier.state.phase)
        description = f"take back the rewind, and return to {stage_text}"
        return PreparedRepair(
            request,
            description,
            apply_repair(locked_match.match, request.order, earlier),
            step.restores,
        )
    is_over = player_view.match_info.is_over
    outcome = apply_repair(
        locked_match.match, order, earlier, referee.generate_seed() if is_over else None
    )
    step_text = escape_markdown_line(step.format_label(player_view))
    prefix = (
        "reopen the match, and"
        if is_over
        else "leave "
        f"{format_turn_and_phase(locked_match.row.turn, player_view.match_info.phase)}, and"
    )
    description = f"{prefix} go back to before step {order.step} ({step_text})"
    return PreparedRepair(request, description, outcome, step.restores)


async def execute_repair(
    referee: Referee,
    locked_match: LockedMatch,
    prepared: PreparedRepair,
    agreed_by: int | None = None,
    interaction_id: int | None = None,
) -> None:
    was_over = locked_match.row.phase == Phase.OVER
    if pairs_again := isinstance(prepared.request.order, VoidAndPairAgain):
        prepared = replace(
            prepared, request=replace(prepared.request, order=create_void_order(was_over))
        )
    row, request, now = locked_match.row, prepared.request, referee.uptime_clock.get_time()
    if isinstance(request.order, Arrangement):
        async with referee.open_transaction(locked_match) as session:
            await request.order.apply_change(referee, session, row, request.asker_id)
            await delete_proposals(
                session, row, Proposal.order == storage.dump_order(request.order)
            )
            _enqueue_repair_log(session, row, prepared, agreed_by)
        return
    # If only parties to the match authorized a pause, either player may end it.
    is_neutral = (agreed_by or request.asker_id) not in prepared.party_seats

    async def apply_side_effects(session: AsyncSession) -> None:
        was_paused = row.paused
        await _close_superseded_items(session, row, request.order, now)
        if was_over and prepared.outcome:
            _strike_out_result(session, row, is_reopened=not prepared.outcome.match.state.result)
        if pairs_again:
            await create_rematch(session, row.id, request.asker_id)
        await _update_match_row(session, locked_match, prepared, is_neutral, now)
        if request.reason is None:
            return  # the summary post covers a reported result
        match_info = referee.match_repository.build_match_info(row)
        follow_up_text = _format_follow_up(match_info, prepared, is_neutral, was_paused)
        _enqueue_repair_log(session, row, prepared, agreed_by, follow_up_text)
        if isinstance(request.order, ReplacePlayer):
            await enqueue_thread_rename(session, row)

    if prepared.outcome is None:
        async with referee.open_transaction(locked_match) as session:
            await apply_side_effects(session)
        return
    order_row = OrderRow(
        order=storage.dump_order(request.order), restores=prepared.restores, binding=True
    )
    order_row.interaction_id = interaction_id
    await referee.commit_order(
        locked_match, order_row, prepared.outcome, before_hook=apply_side_effects
    )


async def _close_superseded_items(
    session: AsyncSession, row: MatchRow, order: Repair, now: float
) -> None:
    """Close the judge calls and delete the proposals that `order` supersedes."""
    await judge.close_calls(session, row, now, is_upheld=not isinstance(order, Resume))
    # A reported tabletop result remains valid after any other repair.
    invalidates_reports = isinstance(order, SetResult | ReplacePlayer)
    await delete_proposals(session, row, *([] if invalidates_reports else [IS_REPAIR]))


async def _update_match_row(
    session: AsyncSession,
    locked_match: LockedMatch,
    prepared: PreparedRepair,
    is_neutral: bool,
    now: float,
) -> None:
    """Apply the changes that `prepared` makes outside the engine, to clocks and players."""
    row, order, substitute = locked_match.row, prepared.request.order, prepared.request.substitute
    if isinstance(order, Pause | Resume):  # `commit_order` does this for other repairs
        await delete_requests(session, row, PAUSE)
    if isinstance(order, Pause):
        clocks.pause_clocks(row, now, PauseReason.ORGANIZER if is_neutral else None)
    elif isinstance(order, Resume) and row.paused:
        clocks.resume_clocks(row, now)
    elif isinstance(order, ReplacePlayer) and substitute:
        await clear_seat_reserves(session, row, locked_match.match, order.seat)
        await _assign_substitute(session, row, order.seat, substitute, now)
    elif isinstance(order, Rewind | AdjustMech):
        await _reset_players(session, row)
    if isinstance(order, CancelRewind):
        _restore_forfeit(row, await session.get_one(OrderRow, (row.id, prepared.restores)))


def _format_follow_up(
    match_info: MatchInfo, prepared: PreparedRepair, is_neutral: bool, was_paused: bool
) -> str:
    """Return the text that follows `prepared` in the repair log, or "" if there is none."""
    if isinstance(prepared.request.order, Pause):
        return f"Orders still count. {'An organizer' if is_neutral else '/resume'} restarts it."
    if isinstance(prepared.request.order, Resume) and was_paused:
        return format_clock_resumed(match_info)
    if prepared.outcome and not prepared.outcome.match.state.result:
        return _format_play_status(match_info, was_paused)
    return ""


def _strike_out_result(session: AsyncSession, row: MatchRow, is_reopened: bool) -> None:
    if channel_id := row.channel_id or (row.round and row.round.channel_id):
        note = "The match has been reopened." if is_reopened else "This result has been corrected."
        enqueue_strikeout(session, channel_id, PostKind.RESULT, row.id, note)


def _enqueue_repair_log(
    session: AsyncSession,
    row: MatchRow,
    prepared: PreparedRepair,
    agreed_by: int | None,
    follow_up_text: str = "",
) -> None:
    request = prepared.request
    details = {
        "by": request.asker_id,
        "agreed_by": agreed_by,
        "what": prepared.description,
        "then": follow_up_text,
    }
    # A correction has no summary, so its own post carries the new record's digest.
    number = row.latest + 1 if isinstance(request.order, CorrectResult) else None
    enqueue_post(
        session,
        REPAIR_LOG_POST_KIND,
        row.thread_id,
        row.id,
        number,
        told=details | {"reason": request.reason},
    )


def _format_play_status(match_info: MatchInfo, was_paused: bool) -> str:
    """Return a sentence on what may still block the match. The next prompt has deadlines."""
    if erased_names := [
        seat.name
        for seat in match_info.seats
        if (seat.user_id or 0) in ALIAS_IDS and not seat.has_left
    ]:
        return (
            f"{format_list(erased_names)} can give no orders: /repair replace gives their side "
            "to someone."
        )
    if match_info.paused:
        return "The clock is still paused."
    return "The clock is running again." if was_paused else ""


async def _reset_players(session: AsyncSession, row: MatchRow) -> None:
    for player in row.players:
        await drafts.delete_seat_drafts(session, row.id, player.seat)
        if row.phase == Phase.OVER:  # an overturned forfeit must not count
            player.misses, player.absences = min(player.misses, row.options.misses_allowed - 1), 0


def _restore_forfeit(row: MatchRow, restored: OrderRow) -> None:
    """Restore the miss that `_reset_players` removed, if `restored` is a timeout forfeit."""
    if restored.seat is None or restored.interaction_id or not restored.order:
        return
    player = row.players[restored.seat]
    is_last_miss = TimeoutPolicy(row.options.when_late).should_forfeit(
        player.misses + 1, row.options.misses_allowed
    )
    if is_last_miss and storage.load_order(restored.order) == Concede():
        player.misses += player.user_id not in ALIAS_IDS  # an erasure concedes too


async def _assign_substitute(
    session: AsyncSession, row: MatchRow, seat: int, member: Member, now: float
) -> None:
    await substitute_entrant(session, row, seat, member)
    player = row.players[seat]
    await drafts.delete_seat_drafts(session, row.id, seat)
    await delete_requests(session, row)
    await session.execute(
        delete(OutboxRow).filter_by(match_id=row.id, destination_id=player.user_id)
    )
    if player.user_id and player.user_id not in ALIAS_IDS:
        enqueue_post(session, REPLACED_POST_KIND, player.user_id, row.id, direct=True, seat=seat)
        await session.merge(FormerPlayer(match_id=row.id, user_id=player.user_id, seat=seat))
    player.user_id, player.name = member.id, member.name
    player.misses = player.absences = player.last_order = 0
    player.proxy_seat = None
    # Resetting `decision_id` makes the open decision new, with a full time limit and a ping.
    player.decision_id = None if player.awaited is None else -1
    # Waiting times are comparable only between the current players.
    for other in row.players:
        clocks.set_waited_seconds(other, now, 0)
    if row.paused and not row.pause_reason:  # the replaced player agreed to or caused this pause
        clocks.resume_clocks(row, now)
