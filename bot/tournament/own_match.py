"""Organizer actions on their own match, which require approval like any repair."""

from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.referee import LockedMatch, Referee
from bot.repairs.execution import Arrangement, RepairRequest, execute_repair, prepare_repair
from bot.tournament.entries import apply_withdrawal, require_active_entrant
from bot.tournament.extensions import compute_extension_end, extend_match
from bot.tournament.notices import NoticeKind
from bot.tournament.snapshot import TournamentSnapshot
from db.models import MatchRow
from db.outbox import enqueue_post
from readmodels.escaping import escape_markdown_line
from render.text import format_count
from rules.errors import UserError
from scenarios.model.orders import SetResult
from scenarios.model.state import Phase, Result, Ruling
from scenarios.serialization.tags import register_tag

WITHDRAWAL_REASON = "A withdrawal."  # recorded with the result


def _check_unfinished(row: MatchRow) -> None:
    if row.phase == Phase.OVER:
        raise UserError("That match has finished since.")


@register_tag("ExtendMatch")
@dataclass(frozen=True)
class ExtendMatch(Arrangement):
    days: int  # counted from the day of approval

    async def describe_change(self, referee: Referee, locked_match: LockedMatch) -> str:
        row = locked_match.row
        assert row.round
        _check_unfinished(row)
        if (row.extended_to or row.round.ends_at) > referee.uptime_clock.wall_clock():
            raise UserError("That match has been given more time since.")
        return f"extend the match by {format_count(self.days, 'day')}"

    async def apply_change(
        self, referee: Referee, session: AsyncSession, row: MatchRow, asker_id: int
    ) -> None:
        assert row.round
        ends_at = compute_extension_end(row.round, referee.uptime_clock.wall_clock(), self.days)
        await extend_match(session, row.id, ends_at, "This match is extended.")


@register_tag("WithdrawOpponent")
@dataclass(frozen=True)
class WithdrawOpponent(Arrangement):
    seat: int  # of the player to withdraw

    async def describe_change(self, referee: Referee, locked_match: LockedMatch) -> str:
        _check_unfinished(locked_match.row)
        async with referee.db.read() as session:
            snapshot = await _load_snapshot(session, locked_match.row)
        withdrawn_player = require_active_entrant(
            snapshot, locked_match.row.players[self.seat].user_id or 0
        )
        name = escape_markdown_line(snapshot.tournament.name)
        return (
            f"withdraw **{escape_markdown_line(withdrawn_player.name)}** from {name}, which "
            "loses them this match"
        )

    async def apply_change(
        self, referee: Referee, session: AsyncSession, row: MatchRow, asker_id: int
    ) -> None:
        snapshot, withdrawn_player = (
            await _load_snapshot(session, row),
            row.players[self.seat].user_id,
        )
        # Each match needs its own lock, so end them through the outbox, which also survives a
        # crash.
        for match in await apply_withdrawal(session, snapshot, withdrawn_player or 0, asker_id):
            details = {"match": match.match_id, "stayer": match.remaining_seat, "by": asker_id}
            enqueue_post(
                session, NoticeKind.WITHDRAWN, row.thread_id, row.id, None, direct=False, **details
            )


async def _load_snapshot(session: AsyncSession, row: MatchRow) -> TournamentSnapshot:
    assert row.round and row.round.tournament_id
    return await TournamentSnapshot.load_from_database(session, row.round.tournament_id)


async def end_after_withdrawal(
    referee: Referee, match_id: int, remaining_seat: int, actor_id: int
) -> None:
    """Award `match_id` to `remaining_seat`.

    The withdrawal is approved, so this needs no approval.
    """
    request = RepairRequest(
        actor_id, SetResult(Result(remaining_seat, ruling=Ruling.DECIDED)), WITHDRAWAL_REASON
    )
    async with referee.lock_match(match_id) as locked_match:
        with suppress(UserError):  # the match has already ended
            await execute_repair(
                referee, locked_match, await prepare_repair(referee, locked_match, request)
            )
