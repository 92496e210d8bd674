"""The `Repairs` service, which commands call to request, preview and answer repairs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.referee import LockedMatch, Referee
from bot.matches.request_expiry import delete_proposals
from bot.member import Member
from bot.repairs import judge, proposals
from bot.repairs.execution import (
    PreparedRepair,
    RepairRequest,
    VoidAndPairAgain,
    execute_repair,
    prepare_repair,
)
from bot.repairs.parties import load_party_seats
from bot.repairs.steps import (
    list_rewind_points,
    load_events_from_step,
    load_leaver_seals,
    load_replaced_seats,
)
from bot.timing.clocks import HOUR, REMINDER_FRACTION, is_timed
from bot.tournament.titles import VOID_RESULT, find_match_snapshot, list_champions_after_void
from db import matches
from db.models import MatchRow
from db.models.repairs import Proposal
from db.tracked_posts import untrack_post
from readmodels.match_info import MatchInfo, PlayerView
from render.match_text import format_turn_and_phase
from rules.errors import UserError
from rules.events import Event
from rules.notation import normalize_name
from scenarios.engine.legality import check_playing
from scenarios.model.orders import CorrectResult, Repair, Rewind, SetResult
from scenarios.model.state import Commitment, Phase, Result

_MISSING_REASON_MESSAGE = "Give a `reason`. It is posted in the match's thread."


@dataclass(frozen=True, slots=True)
class RewindPreview:
    token: str  # for `confirm_rewind`
    description: str
    undone_events: list[Event]


@dataclass(frozen=True, slots=True)
class VoidPreview:
    token: str  # for `confirm_void`
    tournament_name: str
    champion_ids: list[int]  # the users who would win the title


class Repairs:
    """Repair operations. Callers must check that the user organizes the match's server."""

    def __init__(self, referee: Referee) -> None:
        self._referee, self._db, self._uptime_clock = referee, referee.db, referee.uptime_clock

    async def impose_result(
        self, match_id: int, organizer: Member, result: Result, reason: str
    ) -> bool:
        """End an unfinished match with `result`. Return False if that awaits consent."""
        return await self.request_repair(match_id, organizer, SetResult(result), reason)

    async def request_repair(
        self,
        match_id: int,
        organizer: Member,
        order: Repair,
        reason: str,
        substitute: Member | None = None,
        interaction_id: int | None = None,
    ) -> bool:
        """Apply the repair `order`, or raise `UserError`. Return False if it awaits consent."""
        if not reason.strip():
            raise UserError(_MISSING_REASON_MESSAGE)
        assert organizer.id
        request = RepairRequest(organizer.id, order, reason, substitute)
        async with self._referee.lock_match(match_id) as locked_match:
            async with self._db.read() as session:
                if interaction_id and await matches.find_order_by_interaction(
                    session, interaction_id
                ):
                    return True
            return await self._apply_or_propose(locked_match, request, interaction_id)

    async def _apply_or_propose(
        self, locked_match: LockedMatch, request: RepairRequest, interaction_id: int | None = None
    ) -> bool:
        prepared = await prepare_repair(self._referee, locked_match, request)
        if not proposals.needs_consent(locked_match, prepared):
            await execute_repair(
                self._referee, locked_match, prepared, interaction_id=interaction_id
            )
            return True
        async with self._referee.open_transaction() as session:
            await proposals.propose_repair(
                session, locked_match, prepared, self._uptime_clock.get_time()
            )
        return False

    async def preview_rewind(
        self, match_id: int, organizer: Member, step: int, reason: str
    ) -> RewindPreview:
        """Return what a rewind to before `step` would undo. `confirm_rewind` applies it."""
        if not reason.strip():
            raise UserError(_MISSING_REASON_MESSAGE)
        assert organizer.id
        async with self._referee.lock_match(match_id) as locked_match:
            prepared = await prepare_repair(
                self._referee, locked_match, RepairRequest(organizer.id, Rewind(step), reason)
            )
            async with self._db.read() as session:
                undone_events = await load_events_from_step(session, match_id, step)
            async with self._referee.open_transaction() as session:
                now = self._uptime_clock.get_time()
                token = await proposals.save_proposal(
                    session, locked_match.row, prepared.request, now, is_draft=True
                )
            return RewindPreview(token, prepared.description, undone_events)

    async def confirm_rewind(
        self, match_id: int, token: str, user_id: int
    ) -> tuple[bool, int | None]:
        """Apply or propose the previewed rewind `token`.

        Return whether it was applied, and its step if it can be reverted.
        """
        async with self._referee.lock_match(match_id) as locked_match:
            request = await self._load_draft_request(locked_match, token, user_id)
            is_applied = await self._apply_or_propose(locked_match, request)
            return is_applied, locked_match.row.steps if is_applied and type(
                request.order
            ) is Rewind else None

    async def preview_void(
        self, match_id: int, organizer: Member, order: Repair, reason: str
    ) -> VoidPreview | None:
        """Return a preview if `order` is a void that decides a title, otherwise None.

        `confirm_void` applies it.
        """
        if not (isinstance(order, SetResult | CorrectResult) and order.result == VOID_RESULT):
            return None
        if not reason.strip():
            raise UserError(_MISSING_REASON_MESSAGE)
        assert organizer.id
        async with self._referee.lock_match(match_id) as locked_match:
            async with self._db.read() as session:
                snapshot = await find_match_snapshot(session, match_id)
            if not (snapshot and (champions := list_champions_after_void(snapshot, match_id))):
                return None
            prepared = await prepare_repair(
                self._referee, locked_match, RepairRequest(organizer.id, order, reason)
            )
            async with self._referee.open_transaction() as session:
                now = self._uptime_clock.get_time()
                token = await proposals.save_proposal(
                    session, locked_match.row, prepared.request, now, is_draft=True
                )
            return VoidPreview(token, snapshot.tournament.name, champions)

    async def confirm_void(self, match_id: int, token: str, user_id: int, pair_again: bool) -> bool:
        """Apply the previewed void `token`. Return False if it awaits consent."""
        async with self._referee.lock_match(match_id) as locked_match:
            request = await self._load_draft_request(locked_match, token, user_id)
            return await self._apply_or_propose(
                locked_match, replace(request, order=VoidAndPairAgain()) if pair_again else request
            )

    async def _load_draft_request(
        self, locked_match: LockedMatch, token: str, user_id: int
    ) -> RepairRequest:
        draft = await self._get_pending_proposal(locked_match, token, is_draft=True)
        if draft.asker_id != user_id:
            raise UserError("Only the organizer who asked for that can confirm it.")
        return proposals.parse_request(draft)

    def list_parties(self, match_id: int) -> list[int]:
        """Return the user ids of the current and former players of `match_id`."""
        return list(load_party_seats(self._db, match_id))

    async def is_pending(self, match_id: int, token: str) -> bool:
        async with self._db.read() as session:
            return await session.get(Proposal, (match_id, token)) is not None

    async def _get_pending_proposal(
        self, locked_match: LockedMatch, token: str, is_draft: bool = False
    ) -> Proposal:
        async with self._db.read() as session:
            proposal = await session.get(Proposal, (locked_match.row.id, token))
        if (
            proposal is None
            or proposal.is_draft != is_draft
            or proposals.is_stale(proposal, locked_match.row, self._uptime_clock.get_time())
        ):
            raise UserError(
                "That has been answered or withdrawn, or it has lapsed because its time is up or "
                "the match has moved on."
            )
        return proposal

    async def report_result(self, match_id: int, user_id: int, result: Result) -> None:
        """Ask the opponent of `user_id` to confirm the `result` of a tabletop game."""
        async with self._referee.lock_match(match_id) as locked_match:
            seat = _get_timed_match_seat(locked_match, user_id)
            check_playing(locked_match.match.get_view(seat))
            if not all(player.user_id for player in locked_match.row.players):
                raise UserError("The computer cannot have played at a table.")
            prepared = await prepare_repair(
                self._referee, locked_match, RepairRequest(user_id, SetResult(result), None)
            )
            async with self._referee.open_transaction(locked_match) as session:
                await proposals.propose_repair(session, locked_match, prepared)
                # Schedule a reminder for the opponent even if they have no pending decision.
                opponent = locked_match.row.players[
                    proposals.get_opponent_seat(
                        locked_match, prepared.request, prepared.party_seats
                    )
                ]
                if opponent.remind_at is None:
                    delay_seconds = (1 - REMINDER_FRACTION) * locked_match.row.options.hours * HOUR
                    opponent.remind_at, opponent.fitted_to = (
                        self._uptime_clock.get_time() + delay_seconds,
                        opponent.deadline,
                    )

    async def find_reporters(self, match_ids: Sequence[int]) -> dict[int, set[int]]:
        """Map each of `match_ids` that has unconfirmed reports to the reporters' user ids."""
        query = select(Proposal.match_id, Proposal.asker_id).filter_by(reason=None)
        reporters_by_match: dict[int, set[int]] = {}
        async with self._db.read() as session:
            rows = await session.execute(query.where(Proposal.match_id.in_(match_ids)))
        for match_id, user_id in rows:
            reporters_by_match.setdefault(match_id, set()).add(user_id)
        return reporters_by_match

    async def get_pending_report(self, match_id: int, user_id: int) -> tuple[str, PreparedRepair]:
        """Return the token and the repair of the report that awaits `user_id`'s answer."""
        async with self._referee.lock_match(match_id) as locked_match:
            _get_timed_match_seat(locked_match, user_id)
            for token, prepared in (
                await proposals.load_pending_repairs(self._referee, locked_match)
            ).items():
                if prepared.request.reason is None and prepared.request.asker_id != user_id:
                    return token, prepared
        raise UserError("No report waits for your word in this match.")

    async def withdraw_proposal(self, match_id: int, token: str, user_id: int) -> None:
        async with self._referee.lock_match(match_id) as locked_match:
            proposal = await self._get_pending_proposal(locked_match, token)
            if proposal.asker_id != user_id:
                raise UserError("Only the one who asked can withdraw that.")
            async with self._referee.open_transaction() as session:
                await session.delete(proposal)

    async def answer_proposal(
        self,
        match_id: int,
        token: str,
        user_id: int,
        is_organizer: bool,
        is_accepted: bool,
        message_id: int = 0,
    ) -> RepairRequest:
        """Accept or decline the proposal `token`, and return its request.

        The caller edits the answer into `message_id`, so that post is not struck out.
        """
        async with self._referee.lock_match(match_id) as locked_match:
            request = proposals.parse_request(await self._get_pending_proposal(locked_match, token))
            party_seats = load_party_seats(self._db, match_id)
            proposals.check_may_answer(
                locked_match, request, party_seats, user_id, is_organizer, is_accepted
            )
            prepared = (
                await prepare_repair(self._referee, locked_match, request) if is_accepted else None
            )
            async with self._db.write() as session:
                await untrack_post(session, message_id)
            if prepared:
                await execute_repair(self._referee, locked_match, prepared, user_id)
                return request
            async with self._referee.open_transaction() as session:
                await delete_proposals(session, locked_match.row, Proposal.token == token)
                if request.reason is None and user_id != request.asker_id:
                    seat = proposals.get_opponent_seat(locked_match, request, party_seats)
                    await self._dispute_report(session, locked_match.row, seat)
            return request

    async def _dispute_report(self, session: AsyncSession, row: MatchRow, seat: int) -> None:
        """Call a judge for `seat` without pausing, so a false report cannot stop the clock."""
        if not await judge.has_open_call(session, row.id, seat):
            reason = "The reported result is disputed."
            await judge.call_judge(session, row, seat, reason, self._uptime_clock, stop_clock=False)

    async def call_judge(self, match_id: int, user_id: int, reason: str) -> bool:
        """Call a judge for `user_id`. Return whether that paused the clock."""
        async with self._referee.lock_match(match_id) as locked_match:
            seat = _get_timed_match_seat(locked_match, user_id)
            async with self._referee.open_transaction(locked_match) as session:
                return await judge.call_judge(
                    session, locked_match.row, seat, reason, self._uptime_clock
                )

    async def list_open_calls(self, guild_id: int) -> list[int]:
        """Return the ids of the matches in `guild_id` with an open judge call, oldest first."""
        async with self._db.read() as session:
            return await judge.list_open_calls(session, guild_id)

    async def find_guild_id(self, match_id: int) -> int | None:
        async with self._db.read() as session:
            row = await session.get(MatchRow, match_id)
        return row.guild_id if row else None

    async def search_matches(
        self, guild_id: int, search_text: str, max_count: int
    ) -> list[MatchInfo]:
        async with self._db.read() as session:
            rows = await matches.search_matches(session, guild_id, search_text.strip(), max_count)
        return list(map(self._referee.match_repository.build_match_info, rows))

    async def search_rewind_points(
        self, player_view: PlayerView, search_text: str, max_count: int
    ) -> dict[int, str]:
        """Return labels by step for the newest `max_count` rewind points that match.

        `search_text` is compared with the step number, turn and phase.
        """
        async with self._db.read() as session:
            rewind_points = await list_rewind_points(
                session, await matches.get_match(session, player_view.match_info.id)
            )
        matching_points = [
            point
            for point in rewind_points
            if normalize_name(search_text)
            in normalize_name(
                f"Step {point.number} "
                f"{format_turn_and_phase(point.order.turn, Phase(point.order.phase))}"
            )
        ]
        return {
            point.number: point.format_label(player_view) for point in matching_points[:max_count]
        }

    async def load_leaver_seals(self, match_id: int, step: int) -> set[Commitment]:
        async with self._db.read() as session:
            return await load_leaver_seals(session, match_id, step)

    async def load_view_at_step(self, player_view: PlayerView, step: int) -> PlayerView:
        """Return `player_view` with the player replacements after `step` reverted."""
        async with self._db.read() as session:
            return player_view.rename_to_predecessors(
                await load_replaced_seats(session, player_view.match_info.id, step)
            )


def _get_timed_match_seat(locked_match: LockedMatch, user_id: int) -> int:
    seat = locked_match.find_seat(user_id)
    if seat is None:
        raise UserError("You are not playing in this match.")
    if not is_timed(locked_match.row):
        raise UserError("That is not for practice matches. /undo takes back any order here.")
    return seat
