"""The worker that announces, pairs, reviews and closes each round when it is due."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.background.isolation import ItemFailures
from bot.background.process import WorkerProcess
from bot.background.worker import Worker
from bot.matches.referee import Referee
from bot.reserves import Reserves
from bot.tournament.match_opening import enqueue_match_threads
from bot.tournament.meetings import Meeting, Pair
from bot.tournament.notices import NoticeKind, PairingBlocker, enqueue_note
from bot.tournament.pairing_blockers import clear_blocker, find_blocker, record_blocker
from bot.tournament.round_robin import pair_round_robin
from bot.tournament.snapshot import PairingSystem, TournamentSnapshot
from bot.tournament.swiss import pair_swiss
from bot.tournament.titles import enqueue_sign_up_refresh, handle_changed_result
from bot.tournament.unfinished import load_unfinished_matches
from db.models import MatchRow, Pairing, Round, RoundStage, Tournament
from db.outbox import PostKind, enqueue_post
from db.tracked_posts import enqueue_strikeout
from db.writer import call_after_commit
from readmodels.escaping import escape_markdown_line
from scenarios.model.match import Match

_TIMER_TOLERANCE_SECONDS = 0.01  # timers may fire slightly early


@dataclass(frozen=True, slots=True)
class _PairingInput:
    """All the inputs from which a round's pairings are computed."""

    round_id: int
    players: list[int]
    meetings: list[Meeting]


class RoundScheduler:
    def __init__(self, referee: Referee, reserves: Reserves, process: WorkerProcess) -> None:
        self._referee, self._reserves, self._process = referee, reserves, process
        self.db, self.now = referee.db, referee.uptime_clock.wall_clock
        self.worker = Worker("round scheduler", self._process_due_rounds)
        self._due_at: float | None = 0
        referee.listeners.append(self._wake_if_due)
        referee.result_hooks.append(self._handle_result)

    def _wake_if_due(self) -> None:
        """Wake the worker only if its due time has passed. This is called after every order."""
        if self._due_at is not None and self._due_at <= self.now():
            self._due_at = None
            self.worker.wake()

    @asynccontextmanager
    async def open_transaction(self) -> AsyncIterator[AsyncSession]:
        """Open a write transaction, and wake the scheduler after it commits."""
        async with self._referee.open_transaction() as session:
            yield session
        self.worker.wake()

    async def _handle_result(self, session: AsyncSession, row: MatchRow, match: Match) -> None:
        round_ = await session.get(Round, row.round_id) if row.round_id else None
        if not (round_ and round_.tournament_id):
            return
        call_after_commit(session, self.worker.wake)
        previous = (
            await self._referee.match_repository.load_match(session, row, row.latest - 1)
        ).state.result
        if previous is None:
            return
        tournament = await session.get_one(Tournament, round_.tournament_id)
        subject = f"{row.id}, in {escape_markdown_line(round_.label)},"
        change_text = (
            f"The result of match {subject} has changed"
            if match.state.result
            else f"Match {subject} is open again"
        )
        if not await session.scalar(select(Pairing.id).filter_by(match_id=row.id)):
            enqueue_note(
                session, tournament, f"{change_text}. It does not count: a new pair took its place."
            )
        elif round_.stage == RoundStage.CLOSED:  # so that the standings are posted again
            round_.stage, round_.review_at = RoundStage.PAIRED, round_.ends_at
            enqueue_note(session, tournament, f"{change_text}: see <#{row.thread_id}>.")
        await handle_changed_result(session, row.id, previous)

    async def _process_due_rounds(self) -> float | None:
        scheduled_query = select(Round).where(Round.stage == RoundStage.SCHEDULED)
        live_query = select(Round.tournament_id).where(
            Round.stage.in_((RoundStage.ANNOUNCED, RoundStage.PAIRED))
        )
        running_query = select(Tournament.id).where(
            ~Tournament.finished | Tournament.id.in_(live_query)
        )
        async with self.db.read() as session:
            scheduled = list(
                await session.scalars(scheduled_query.order_by(Round.first_day, Round.id))
            )
            tournament_ids = list(await session.scalars(running_query))
        now = self.now() + _TIMER_TOLERANCE_SECONDS
        due_times = [round_.starts_at for round_ in scheduled if round_.starts_at > now]
        failures = ItemFailures()
        for round_ in scheduled:
            if round_.starts_at <= now:
                with failures.isolate_item(round_.id, f"Round {round_.id} could not be announced."):
                    await self._announce_scheduled_round(round_.id)
        for tournament_id in tournament_ids:
            with failures.isolate_item(
                tournament_id, f"Tournament {tournament_id} could not move on."
            ):
                due_times += await self._advance_tournament(tournament_id)
        delay = failures.get_delay(min(due_times) - self.now() if due_times else None)
        self._due_at = None if delay is None else self.now() + delay
        return delay

    async def _announce_scheduled_round(self, round_id: int) -> None:
        async with self._referee.open_transaction() as session:
            round_ = await session.get_one(Round, round_id)
            if round_.stage != RoundStage.SCHEDULED:
                return
            # A tournament round is blocked instead, so that its dates can still be corrected.
            if round_.ends_at <= self.now() and round_.channel_id and not round_.tournament_id:
                round_.stage = RoundStage.CANCELLED
                text = (
                    f"{escape_markdown_line(round_.label)} is called off: its days passed while I "
                    "was offline."
                )
                enqueue_post(session, NoticeKind.NOTE, round_.channel_id, text=text, users=[])
            else:
                await announce_round(session, round_)

    async def _advance_tournament(self, tournament_id: int) -> list[float]:
        """Perform all due work for `tournament_id`, and return the times at which more is due."""
        while True:
            now = self.now()
            async with self.db.read() as session:
                snapshot = await TournamentSnapshot.load_from_database(session, tournament_id)
                pairing_input = await self._build_pairing_input(session, snapshot)
            if self._has_pending_updates(snapshot):
                async with self._referee.open_transaction() as session:
                    await self._apply_updates(
                        session, await TournamentSnapshot.load_from_database(session, tournament_id)
                    )
            elif pairing_input:
                await self._pair_round(snapshot, pairing_input)
            else:
                return _list_due_times(snapshot, now)

    def _has_pending_updates(self, snapshot: TournamentSnapshot) -> bool:
        newly_blocked = [
            round_
            for round_, blocker in _list_blockers(snapshot, self.now())
            if blocker and blocker != round_.held
        ]
        return bool(
            _list_completed_rounds(snapshot)
            or _should_finish_tournament(snapshot)
            or self._list_rounds_to_review(snapshot)
            or newly_blocked
        )

    def _list_rounds_to_review(self, snapshot: TournamentSnapshot) -> list[Round]:
        return [
            round_
            for round_ in snapshot.begun_rounds
            if round_.review_at and round_.review_at <= self.now() + _TIMER_TOLERANCE_SECONDS
        ]

    async def _apply_updates(self, session: AsyncSession, snapshot: TournamentSnapshot) -> None:
        tournament, completed_rounds = snapshot.tournament, _list_completed_rounds(snapshot)
        for round_ in completed_rounds:
            round_.stage, round_.review_at = RoundStage.CLOSED, None
            note = "Every match of this round has its result."
            enqueue_strikeout(session, tournament.channel_id, NoticeKind.REVIEW, round_.id, note)
        if should_finish := _should_finish_tournament(snapshot):
            tournament.finished = True
            enqueue_sign_up_refresh(session, tournament)
        if completed_rounds or should_finish:
            enqueue_post(
                session, NoticeKind.STANDINGS, tournament.channel_id, tournament=tournament.id
            )
        for round_ in self._list_rounds_to_review(snapshot):
            match_ids = {pairing.match_id for pairing in snapshot.list_pairings(round_)}
            unfinished_matches = await load_unfinished_matches(
                session, self._referee.match_repository, snapshot
            )
            end_times = [
                match.ends_at for match in unfinished_matches if match.match_info.id in match_ids
            ]
            round_.review_at = min(
                (end for end in end_times if end > self.now() + _TIMER_TOLERANCE_SECONDS),
                default=None,
            )
            enqueue_post(session, NoticeKind.REVIEW, tournament.channel_id, round=round_.id)
        for round_, blocker in _list_blockers(snapshot, self.now()):
            if blocker and blocker != round_.held:
                clear_blocker(session, round_, "This is out of date: see below.")
                record_blocker(round_, blocker, self.now())
                enqueue_post(
                    session, NoticeKind.HELD, tournament.channel_id, round=round_.id, why=blocker
                )

    async def _build_pairing_input(
        self, session: AsyncSession, snapshot: TournamentSnapshot
    ) -> _PairingInput | None:
        """Return the pairing input of the next round, or None if no announced round is
        unblocked.
        """
        round_ = next(
            (round_ for round_, blocker in _list_blockers(snapshot, self.now()) if blocker is None),
            None,
        )
        if round_ is None:
            return None
        unfinished_matches = await load_unfinished_matches(
            session, self._referee.match_repository, snapshot
        )
        meetings = snapshot.list_meetings(
            {match.match_info.id: match.proposal.result for match in unfinished_matches}
        )
        return _PairingInput(
            round_.id, [] if round_.by_hand else snapshot.list_unpaired_ids(round_), meetings
        )

    async def _pair_round(self, snapshot: TournamentSnapshot, pairing_input: _PairingInput) -> None:
        job = partial(
            pair_swiss, pairing_input.players, pairing_input.meetings, self._referee.generate_seed()
        )
        if snapshot.tournament.system == PairingSystem.ROUND_ROBIN:
            job = partial(pair_round_robin, pairing_input.players, pairing_input.meetings)
        pairs: list[Pair] = await self._process.run(job) if pairing_input.players else []
        async with self._referee.open_transaction() as session:
            snapshot = await TournamentSnapshot.load_from_database(session, snapshot.tournament.id)
            if await self._build_pairing_input(session, snapshot) != pairing_input:
                return  # an entry, withdrawal or result changed the input meanwhile
            tournament, round_ = (
                snapshot.tournament,
                await session.get_one(Round, pairing_input.round_id),
            )
            added = [Pairing(round_id=round_.id, first_id=a, second_id=b) for a, b in pairs]
            session.add_all(added)
            provisional_count = len(snapshot.list_unfinished_pairings())
            if tournament.system == PairingSystem.SWISS and not tournament.rounds:
                # Fix the count now, or a withdrawal or a last-round entry could change it.
                tournament.rounds, tournament.rounds_are_automatic = (
                    snapshot.planned_round_count,
                    True,
                )
            round_.number = (
                max((round_.number or 0 for round_ in snapshot.begun_rounds), default=0) + 1
            )
            round_.stage, round_.review_at = RoundStage.PAIRED, round_.ends_at
            clear_blocker(session, round_, "This round has been paired.")
            await session.flush()
            await self._reserves.freeze_for_round(session, round_)
            channel_id = tournament.channel_id
            manual_pairing_ids = [pairing.id for pairing in snapshot.list_pairings(round_)]
            details: dict[str, Any] = {
                "provisional": provisional_count,
                "by_hand": manual_pairing_ids,
            }
            enqueue_post(session, NoticeKind.PAIRINGS, channel_id, round=round_.id, **details)
            enqueue_match_threads(session, channel_id, [*snapshot.list_pairings(round_), *added])


async def announce_round(session: AsyncSession, round_: Round) -> None:
    if round_.tournament_id:
        round_.channel_id = (await session.get_one(Tournament, round_.tournament_id)).channel_id
    assert round_.channel_id
    round_.stage = RoundStage.ANNOUNCED
    enqueue_post(session, PostKind.ROUND, round_.channel_id, round=round_.id)


def _list_completed_rounds(snapshot: TournamentSnapshot) -> list[Round]:
    return [
        round_
        for round_ in snapshot.begun_rounds
        if round_.stage == RoundStage.PAIRED and not snapshot.list_unfinished_pairings([round_])
    ]


def _should_finish_tournament(snapshot: TournamentSnapshot) -> bool:
    return not snapshot.tournament.finished and snapshot.is_complete


def _list_blockers(
    snapshot: TournamentSnapshot, now: float
) -> list[tuple[Round, PairingBlocker | None]]:
    """Return each announced, unpaired round with its blocker at `now`."""
    announced = [
        round_ for round_ in snapshot.upcoming_rounds if round_.stage == RoundStage.ANNOUNCED
    ]
    return [
        (round_, find_blocker(snapshot, round_, now + _TIMER_TOLERANCE_SECONDS))
        for round_ in announced
    ]


def _list_due_times(snapshot: TournamentSnapshot, now: float) -> list[float]:
    """Return the timestamps at which a blocker can change or a round is due for review."""
    blocker_times = [
        timestamp
        for round_, _ in _list_blockers(snapshot, now)
        for timestamp in (round_.starts_at, round_.pair_at, round_.ends_at)
        if timestamp and timestamp > now + _TIMER_TOLERANCE_SECONDS
    ]
    return [
        *blocker_times,
        *(round_.review_at for round_ in snapshot.begun_rounds if round_.review_at),
    ]
