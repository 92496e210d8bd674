"""Organizer actions on a round: announce, correct, pair manually and extend."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.referee import Referee
from bot.member import Member
from bot.timing import clocks
from bot.tournament.drafts import check_draft_is_current, get_round_details, save_drafts
from bot.tournament.entries import (
    cancel_round,
    check_running,
    enqueue_correction,
    require_active_entrant,
)
from bot.tournament.extensions import compute_extension_end, extend_match
from bot.tournament.manual_pairing import set_pair
from bot.tournament.notices import NoticeKind, PairingBlocker
from bot.tournament.pairing_blockers import find_blocker
from bot.tournament.scheduler import RoundScheduler, announce_round
from bot.tournament.snapshot import BEGUN_STAGES, UPCOMING_STAGES, TournamentSnapshot
from bot.tournament.substitutes import enqueue_thread_rename
from bot.tournament.titles import resume_tournament
from bot.tournament.unfinished import UnfinishedMatch, load_unfinished_matches
from db.models import MatchOptions, MatchRow, Pairing, Round, RoundStage
from db.outbox import PostKind, enqueue_post
from db.tracked_posts import enqueue_refresh
from readmodels.escaping import escape_markdown_line
from render.text import format_count, format_relative_time
from rules.errors import UserError
from scenarios.model.state import Phase, Ruling

DAY = timedelta(days=1)


class RoundService:
    def __init__(self, referee: Referee, scheduler: RoundScheduler) -> None:
        self._referee, self._scheduler, self._db = referee, scheduler, referee.db

    def get_today(self, time_zone: str) -> date:
        return datetime.fromtimestamp(self._scheduler.now(), ZoneInfo(time_zone)).date()

    async def load_round(self, round_id: int) -> Round:
        async with self._db.read() as session:
            return await _require_round(session, round_id)

    async def list_rounds(self, guild_id: int) -> list[Round]:
        """Return the confirmed rounds of `guild_id`, newest first."""
        query = select(Round).where(
            Round.guild_id == guild_id, Round.stage.in_((*UPCOMING_STAGES, *BEGUN_STAGES))
        )
        async with self._db.read() as session:
            return list(await session.scalars(query.order_by(Round.id.desc())))

    async def create_drafts(self, candidates: list[Round]) -> list[Round]:
        """Save and return the `candidates` that have not ended, so a button can confirm a preview.

        Raise `UserError` if all have ended.
        """
        drafts = [
            round_ for round_ in candidates if round_.ends_at > self._scheduler.now()
        ] or candidates
        self._check_not_ended(drafts[0])
        async with self._db.write() as session:
            await save_drafts(session, drafts)
        return drafts

    async def record_announcement(self, round_id: int, message_id: int) -> None:
        async with self._db.write() as session:
            (await session.get_one(Round, round_id)).message_id = message_id

    def _check_not_ended(self, round_: Round) -> None:
        if round_.ends_at <= self._scheduler.now():
            raise UserError(f"Its last day, {round_.last_day}, has passed. Is the year right?")

    async def confirm_draft(self, round_id: int, announce_now: bool) -> None:
        """Confirm the draft `round_id`.

        Announce it on its first day, or at once if `announce_now`.
        """
        async with self._scheduler.open_transaction() as session:
            round_ = await _require_draft(session, round_id)
            self._check_not_ended(round_)
            if round_.tournament_id:
                check_running(
                    await TournamentSnapshot.load_from_database(session, round_.tournament_id)
                )
            await check_draft_is_current(session, round_)
            round_.stage = RoundStage.SCHEDULED
            if announce_now:
                await announce_round(session, round_)

    async def discard_draft(self, round_id: int) -> None:
        async with self._db.write() as session:
            (await _require_draft(session, round_id)).stage = RoundStage.CANCELLED

    async def correct_round(
        self, round_id: int, organizer: Member, options: MatchOptions, **details: Any
    ) -> None:
        async with self._scheduler.open_transaction() as session:
            round_ = await _require_confirmed_round(session, round_id)
            changes = self._compute_changes(round_, options, details)
            for name, value in details.items():
                setattr(round_, name, value)
            round_.options = options
            if "last_day" in changes:
                round_.review_at = round_.ends_at if round_.stage == RoundStage.PAIRED else None
            enqueue_correction(session, round_, organizer, list(changes))
            if "label" in changes and round_.channel_id:
                enqueue_refresh(session, round_.channel_id, NoticeKind.PAIRINGS, round_id)
            live_rows = [
                row
                for row in await _load_round_matches(session, round_id)
                if row.phase != Phase.OVER
            ]
            for row in live_rows:
                if "label" in changes:
                    await enqueue_thread_rename(session, row)
                if (row.extended_to or 0) <= round_.ends_at:
                    row.extended_to = None  # otherwise it would end before the round does
        if "first_day" in changes:
            for row in live_rows:
                await self._reschedule_clocks(row.id, round_.starts_at)

    def _compute_changes(
        self, round_: Round, options: MatchOptions, details: dict[str, Any]
    ) -> dict[str, Any]:
        """Return the items of `options` and `details` that differ from `round_`.

        Raise `UserError` if there are none, or if a change is not allowed.
        """
        if options != round_.options and round_.stage in BEGUN_STAGES:
            raise UserError(
                f"The matches of {escape_markdown_line(round_.label)} are open, and a match keeps "
                "the scenario "
                "and conditions that it began with. /round cancel calls the round off, so you can "
                "announce it afresh. To correct another round, name it in `round`."
            )
        current = get_round_details(round_) | asdict(round_.options)
        requested = details | asdict(options)
        changes = {name: value for name, value in requested.items() if current[name] != value}
        if not changes:
            raise UserError(
                f"That changes nothing in {escape_markdown_line(round_.label)}. Add the options "
                "that you want "
                "changed."
            )
        if "last_day" in changes:
            self._check_not_ended(Round(last_day=changes["last_day"], time_zone=round_.time_zone))
        return changes

    async def create_correction_draft(
        self, round_id: int, options: MatchOptions, **details: Any
    ) -> tuple[Round, list[str]]:
        """Save a corrected draft of `round_id`. Return it and the names of the changed fields."""
        async with self._db.write() as session:
            original = await _require_confirmed_round(session, round_id)
            changes = self._compute_changes(original, options, details)
            draft = Round(
                corrects=original.id,
                guild_id=original.guild_id,
                tournament_id=original.tournament_id,
                time_zone=original.time_zone,
                options=options,
                **get_round_details(original) | details,
            )
            await save_drafts(session, [draft])
        return draft, list(changes)

    async def confirm_correction(self, draft_id: int, organizer: Member) -> None:
        async with self._db.read() as session:
            draft = await _require_draft(session, draft_id)
            await check_draft_is_current(session, draft)
        assert draft.corrects
        await self.correct_round(
            draft.corrects, organizer, draft.options, **get_round_details(draft)
        )

    async def _reschedule_clocks(self, match_id: int, starts_at: float) -> None:
        """Start the clocks of `match_id` no earlier than `starts_at`, preserving remaining time."""
        async with self._referee.lock_match(match_id) as locked_match:
            row, uptime = locked_match.row, self._referee.uptime_clock
            now, start = uptime.get_time(), uptime.from_wall(starts_at)
            if max(start, row.clock_from or 0) <= now:
                return
            async with self._referee.open_transaction(locked_match) as session:
                row.clock_from = start
                for player in row.players:
                    if (remaining_seconds := clocks.get_remaining_seconds(player, now)) is not None:
                        clocks.restart_clock(row, player, now, remaining_seconds)
                start_text = format_relative_time(starts_at) if start > now else "now"
                text = f"⏳ The round's first day has moved, so the clocks start {start_text}."
                enqueue_post(session, PostKind.NOTE, row.thread_id, row.id, text=text, ping=[0, 1])

    async def check_cancellable(self, round_id: int) -> None:
        async with self._db.read() as session:
            await _load_voidable_matches(session, round_id)

    async def cancel_round(self, round_id: int, organizer: Member) -> list[int]:
        """Cancel `round_id`, and return the ids of its matches, which the caller must void."""
        async with self._scheduler.open_transaction() as session:
            round_ = await _require_confirmed_round(session, round_id)
            rows = await _load_voidable_matches(session, round_id)
            if round_.tournament_id and round_.stage in BEGUN_STAGES:
                await _remove_round_from_plan(
                    session,
                    await TournamentSnapshot.load_from_database(session, round_.tournament_id),
                )
            cancel_round(session, round_, organizer)
            return [row.id for row in rows]

    async def pair_players(self, tournament_id: int, organizer: Member, *user_ids: int) -> Round:
        """Pair `user_ids`, or give one user a bye, in the next or current round. Return the round.

        Two players whose match was void get a new match in that round.
        """
        if len(set(user_ids)) < len(user_ids):
            raise UserError("Name two different players, or only one for a bye.")
        async with self._scheduler.open_transaction() as session:
            snapshot = await TournamentSnapshot.load_from_database(session, tournament_id)
            return await set_pair(session, snapshot, organizer, user_ids, self._scheduler.now())

    async def unpair_player(self, tournament_id: int, user_id: int) -> Round:
        async with self._scheduler.open_transaction() as session:
            snapshot = await TournamentSnapshot.load_from_database(session, tournament_id)
            entrant_id = require_active_entrant(snapshot, user_id).id
            for pairing in snapshot.list_pairings(*snapshot.upcoming_rounds[:1]):
                if entrant_id in pairing.players:
                    await session.delete(pairing)
                    return snapshot.upcoming_rounds[0]
        raise UserError(f"<@{user_id}> is not paired in a round that has yet to start.")

    async def start_round(self, round_id: int, pair_rest: bool) -> None:
        """Pair `round_id` without waiting for its first day, for results or for more
        manual pairs.
        """
        async with self._scheduler.open_transaction() as session:
            round_ = await _require_confirmed_round(session, round_id)
            if round_.stage in BEGUN_STAGES or not round_.tournament_id:
                raise UserError(f"{escape_markdown_line(round_.label)} has started already.")
            snapshot = await TournamentSnapshot.load_from_database(session, round_.tournament_id)
            round_.go_ahead, round_.by_hand = True, not pair_rest
            if blocker := find_blocker(snapshot, round_, self._scheduler.now()):
                raise UserError(_BLOCKER_MESSAGES[blocker])
            if round_.stage == RoundStage.SCHEDULED:
                await announce_round(session, round_)

    async def load_unfinished_matches(
        self, tournament_id: int
    ) -> tuple[TournamentSnapshot, list[UnfinishedMatch]]:
        async with self._db.read() as session:
            snapshot = await TournamentSnapshot.load_from_database(session, tournament_id)
            return snapshot, await load_unfinished_matches(
                session, self._referee.match_repository, snapshot
            )

    async def extend_matches(
        self, overdue: Collection[UnfinishedMatch], organizer: Member, days: int
    ) -> None:
        """Extend each of the `overdue` matches to the end of the day `days` after today."""
        for match in overdue:
            async with self._referee.lock_match(match.match_info.id) as locked_match:
                row = locked_match.row
                assert row.round
                if (row.extended_to or row.round.ends_at) != match.ends_at:
                    continue  # a double click
                ends_at = compute_extension_end(row.round, self._scheduler.now(), days)
                async with self._scheduler.open_transaction() as session:
                    reason = f"<@{organizer.id}> has extended this match."
                    await extend_match(session, row.id, ends_at, reason)


_BLOCKER_MESSAGES = {
    PairingBlocker.ENDED: "Its last day has passed. /round correct gives it new days.",
    PairingBlocker.EARLIER_ROUND: "An earlier round has yet to start.",
    PairingBlocker.TOO_FEW: "It needs at least two players.",
    PairingBlocker.BY_HAND: "Nobody is paired yet. /round pair sets a pair.",
    PairingBlocker.ALL_MET: "Everyone has met already. /round pair sets a rematch.",
}


async def _remove_round_from_plan(session: AsyncSession, snapshot: TournamentSnapshot) -> None:
    """Undo a begun round's effect on the tournament's end and round count, before cancelling it."""
    tournament = snapshot.tournament
    if snapshot.is_complete and len(snapshot.begun_rounds) == snapshot.planned_round_count:
        with suppress(UserError):  # another tournament now uses the channel
            await resume_tournament(session, snapshot)
    if tournament.rounds_are_automatic and len(snapshot.begun_rounds) == 1:
        tournament.rounds, tournament.rounds_are_automatic = None, False


async def _load_round_matches(session: AsyncSession, round_id: int) -> list[MatchRow]:
    match_ids = select(Pairing.match_id).filter_by(round_id=round_id)
    return list(
        (await session.scalars(select(MatchRow).where(MatchRow.id.in_(match_ids)))).unique()
    )


async def _load_voidable_matches(session: AsyncSession, round_id: int) -> list[MatchRow]:
    """Return the non-void matches of `round_id`. Raise `UserError` if any has begun or ended."""
    rows = [
        row for row in await _load_round_matches(session, round_id) if row.ruling != Ruling.VOID
    ]
    if begun_rows := [row for row in rows if row.turn or row.phase == Phase.OVER]:
        raise UserError(
            f"It is too late for that: it has {format_count(len(begun_rows), 'match')} in play "
            "or finished. "
            "To call it off all the same, first use /repair void, as in "
            f"<#{begun_rows[0].thread_id}>."
        )
    return rows


async def _require_round(session: AsyncSession, round_id: int) -> Round:
    if round_ := await session.get(Round, round_id):
        return round_
    raise UserError("That preview is too old. Use the command again for a new one.")


async def _require_draft(session: AsyncSession, round_id: int) -> Round:
    round_ = await _require_round(session, round_id)
    if round_.stage != RoundStage.DRAFT:
        outcome = "discarded" if round_.stage == RoundStage.CANCELLED else "confirmed"
        raise UserError(f"That round has been {outcome} already.")
    return round_


async def _require_confirmed_round(session: AsyncSession, round_id: int) -> Round:
    round_ = await _require_round(session, round_id)
    if round_.stage in (RoundStage.DRAFT, RoundStage.CANCELLED):
        raise UserError("That round has been called off.")
    return round_
