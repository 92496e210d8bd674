"""Create, edit and finish tournaments, and manage their entrants."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.member import Member
from bot.tournament.match_opening import enqueue_match_threads
from bot.tournament.notices import NoticeKind, enqueue_note, format_settings
from bot.tournament.pairing_blockers import clear_blocker
from bot.tournament.scheduler import RoundScheduler
from bot.tournament.snapshot import BEGUN_STAGES, TournamentSnapshot
from bot.tournament.swiss import compute_swiss_round_count
from bot.tournament.titles import enqueue_sign_up_refresh, find_running_name, resume_tournament
from db.models import Entrant, Round, RoundStage, Tournament
from db.outbox import PostKind, enqueue_post
from db.tracked_posts import enqueue_refresh, enqueue_strikeout
from readmodels.erased_players import format_mention
from readmodels.escaping import escape_markdown_line
from render.text import format_count
from rules.errors import UserError

MAX_ENTRANT_COUNT = 512  # pairing time is cubic in the entrant count


@dataclass(frozen=True, slots=True)
class AbandonedMatch:
    """An unfinished match from which one player has withdrawn."""

    match_id: int
    remaining_seat: int


class TournamentService:
    def __init__(self, scheduler: RoundScheduler) -> None:
        self._scheduler, self._db = scheduler, scheduler.db

    async def list_tournaments(self, guild_id: int) -> list[Tournament]:
        """Return the tournaments of `guild_id`, newest first."""
        query = select(Tournament).filter_by(guild_id=guild_id).order_by(Tournament.id.desc())
        async with self._db.read() as session:
            return list(await session.scalars(query))

    async def load_snapshot(self, tournament_id: int) -> TournamentSnapshot:
        async with self._db.read() as session:
            return await TournamentSnapshot.load_from_database(session, tournament_id)

    async def create_tournament(self, tournament: Tournament) -> None:
        async with self._scheduler.open_transaction() as session:
            await _check_channel_is_free(session, tournament.channel_id)
            session.add(tournament)
            await session.flush()
            enqueue_post(
                session, NoticeKind.SIGN_UP, tournament.channel_id, tournament=tournament.id
            )

    async def edit_tournament(self, tournament_id: int, organizer: Member, **changes: Any) -> None:
        """Apply `changes` to the tournament. Adding rounds resumes a finished tournament."""
        async with self._scheduler.open_transaction() as session:
            snapshot = await TournamentSnapshot.load_from_database(session, tournament_id)
            tournament, begun_count = snapshot.tournament, len(snapshot.begun_rounds)
            if changes.get("rounds", begun_count) < begun_count:
                raise UserError(f"It has had {format_count(begun_count, 'round')} already.")
            channel_id = changes.get("channel_id", tournament.channel_id)
            is_moved, is_resumed = (
                channel_id != tournament.channel_id,
                changes.get("rounds", 0) > begun_count,
            )
            if is_moved or (tournament.finished and is_resumed):
                await _check_channel_is_free(session, channel_id)
            before = tournament.name, format_settings(tournament)
            for name, value in changes.items():
                setattr(tournament, name, value)
            if is_resumed:
                await resume_tournament(session, snapshot)
                tournament.final_round_count = None
            tournament.rounds_are_automatic &= "rounds" not in changes
            for round_ in snapshot.upcoming_rounds:
                round_.time_zone = tournament.time_zone
            if is_moved:
                _enqueue_current_posts(session, snapshot)
            if before != (tournament.name, format_text := format_settings(tournament)):
                name = escape_markdown_line(tournament.name)
                enqueue_note(
                    session, tournament, f"<@{organizer.id}> has changed **{name}**. {format_text}"
                )
                enqueue_sign_up_refresh(session, tournament)

    async def add_entrant(
        self, tournament_id: int, member: Member, organizer: Member | None = None
    ) -> bool:
        """Enter `member` in the tournament, and return whether it is a late entry."""
        async with self._scheduler.open_transaction() as session:
            snapshot = await TournamentSnapshot.load_from_database(session, tournament_id)
            tournament, entrant = check_running(snapshot), snapshot.find_entrant(member.id)
            if entrant and not entrant.withdrawn:
                subject = f"{escape_markdown_line(member.name)} is" if organizer else "You are"
                raise UserError(f"{subject} signed up already.")
            if not organizer and entrant and entrant.removed:
                raise UserError("An organizer withdrew you, so only one can enter you again.")
            if not organizer and snapshot.begun_rounds and not tournament.late_entry:
                raise UserError("Sign-up has closed. An organizer can still enter you.")
            if len(snapshot.active_entrant_ids) >= MAX_ENTRANT_COUNT:
                raise UserError(f"The tournament is full: it has {MAX_ENTRANT_COUNT} players.")
            entrant = entrant or Entrant(tournament_id=tournament_id, user_id=member.id)
            entrant.name, entrant.withdrawn, entrant.removed = member.name, False, False
            session.add(entrant)
            _update_round_count(session, snapshot, len({*snapshot.active_entrant_ids, entrant.id}))
            if organizer:
                text = f"<@{organizer.id}> has entered <@{member.id}>."
                enqueue_note(session, tournament, text, ping=[entrant.user_id])
            return bool(snapshot.begun_rounds)

    async def withdraw_entrant(
        self, tournament_id: int, user_id: int, organizer: Member | None = None
    ) -> list[AbandonedMatch]:
        """Withdraw `user_id`, retaining their results.

        Return the matches that the caller must end.
        """
        async with self._scheduler.open_transaction() as session:
            snapshot = await TournamentSnapshot.load_from_database(session, tournament_id)
            return await apply_withdrawal(
                session, snapshot, user_id, organizer.id if organizer else None
            )

    async def finish_tournament(self, tournament_id: int, organizer: Member) -> None:
        """Finish the tournament with the rounds played so far, and cancel the upcoming ones."""
        async with self._scheduler.open_transaction() as session:
            snapshot = await TournamentSnapshot.load_from_database(session, tournament_id)
            tournament = check_running(snapshot)
            check_finishable(snapshot)
            tournament.finished = True
            for round_ in snapshot.upcoming_rounds:
                cancel_round(session, round_, organizer)
            enqueue_sign_up_refresh(session, tournament)
            verb = "ended" if snapshot.begun_rounds else "called off"
            enqueue_note(
                session,
                tournament,
                f"<@{organizer.id}> has {verb} **{escape_markdown_line(tournament.name)}**.",
            )
            if snapshot.begun_rounds:
                enqueue_post(
                    session, NoticeKind.STANDINGS, tournament.channel_id, tournament=tournament_id
                )


def enqueue_correction(
    session: AsyncSession, round_: Round, organizer: Member, changed_fields: list[str]
) -> None:
    if round_.stage != RoundStage.SCHEDULED and (channel_id := round_.channel_id):
        enqueue_post(
            session,
            NoticeKind.CORRECTION,
            channel_id,
            round=round_.id,
            changed=changed_fields,
            by=organizer.id,
        )


def cancel_round(session: AsyncSession, round_: Round, organizer: Member) -> None:
    """Cancel `round_` and enqueue corrections to its posts."""
    enqueue_correction(session, round_, organizer, [])
    clear_blocker(session, round_, "This round will not be played.")
    if round_.stage in BEGUN_STAGES and round_.channel_id:
        for kind in (NoticeKind.PAIRINGS, NoticeKind.REVIEW):
            enqueue_strikeout(
                session, round_.channel_id, kind, round_.id, "These matches do not count."
            )
    round_.stage, round_.review_at = RoundStage.CANCELLED, None


async def apply_withdrawal(
    session: AsyncSession, snapshot: TournamentSnapshot, user_id: int, organizer_id: int | None
) -> list[AbandonedMatch]:
    """Withdraw `user_id` within `session`. Return the matches that the caller must end."""
    tournament, entrant = check_running(snapshot), require_active_entrant(snapshot, user_id)
    entrant.withdrawn, entrant.removed = True, organizer_id is not None
    await delete_upcoming_pairings(session, snapshot, entrant)
    abandoned_matches = []
    for pairing in snapshot.list_unfinished_for(entrant):
        remaining_seat = 1 - pairing.players.index(entrant.id)
        if pairing.match_id:
            abandoned_matches.append(AbandonedMatch(pairing.match_id, remaining_seat))
        else:
            pairing.first_id, pairing.second_id = pairing.players[remaining_seat], None
            bye_user_id = snapshot.entrants[pairing.first_id].user_id
            text = f"{format_mention(bye_user_id)} has a bye, as their opponent has withdrawn."
            enqueue_note(session, tournament, text, ping=[bye_user_id])
            enqueue_refresh(session, tournament.channel_id, NoticeKind.PAIRINGS, pairing.round_id)
    if organizer_id:
        enqueue_note(
            session, tournament, f"<@{organizer_id}> has withdrawn <@{user_id}>.", ping=[user_id]
        )
    return abandoned_matches


def _update_round_count(
    session: AsyncSession, snapshot: TournamentSnapshot, player_count: int
) -> None:
    """Raise an automatic round count to suit `player_count`, during round 1 only."""
    tournament, required_rounds = snapshot.tournament, compute_swiss_round_count(player_count)
    is_early = tournament.rounds_are_automatic and len(snapshot.begun_rounds) == 1
    if is_early and required_rounds > (tournament.rounds or 0):
        tournament.rounds = required_rounds
        name = escape_markdown_line(tournament.name)
        enqueue_note(
            session,
            tournament,
            f"With {player_count} players, **{name}** now has {required_rounds} rounds.",
        )
        enqueue_sign_up_refresh(session, tournament)


def _enqueue_current_posts(session: AsyncSession, snapshot: TournamentSnapshot) -> None:
    """Enqueue all current posts in the tournament's new channel; the old one may be deleted."""
    channel_id = snapshot.tournament.channel_id
    enqueue_post(session, NoticeKind.SIGN_UP, channel_id, tournament=snapshot.tournament.id)
    for round_ in snapshot.rounds:
        if round_.stage in (RoundStage.ANNOUNCED, RoundStage.PAIRED):
            enqueue_post(session, PostKind.ROUND, channel_id, round=round_.id)
        if round_.stage == RoundStage.PAIRED:
            round_.review_at = round_.ends_at
        if round_.held:
            enqueue_post(session, NoticeKind.HELD, channel_id, round=round_.id, why=round_.held)
        round_.channel_id = channel_id
    enqueue_match_threads(session, channel_id, snapshot.list_pairings(*snapshot.begun_rounds))


async def delete_upcoming_pairings(
    session: AsyncSession, snapshot: TournamentSnapshot, entrant: Entrant
) -> None:
    for pairing in snapshot.list_pairings(*snapshot.upcoming_rounds):
        if entrant.id in pairing.players:
            await session.delete(pairing)


def check_running(snapshot: TournamentSnapshot) -> Tournament:
    if snapshot.tournament.finished:
        raise UserError(
            f"{escape_markdown_line(snapshot.tournament.name)} is over. The Standings button on "
            "its sign-up post "
            "has its results."
        )
    return snapshot.tournament


def check_finishable(snapshot: TournamentSnapshot) -> None:
    if unfinished_pairings := snapshot.list_unfinished_pairings():
        raise UserError(
            f"It has {format_count(len(unfinished_pairings), 'match')} without a result. "
            "/tournament dashboard lists "
            "what is unfinished, and /repair decides a match."
        )


def require_active_entrant(snapshot: TournamentSnapshot, user_id: int) -> Entrant:
    entrant = snapshot.find_entrant(user_id)
    if entrant is None or entrant.withdrawn:
        raise UserError(
            f"<@{user_id}> is not playing in {escape_markdown_line(snapshot.tournament.name)}."
        )
    return entrant


async def _check_channel_is_free(session: AsyncSession, channel_id: int) -> None:
    if name := await find_running_name(session, channel_id):
        raise UserError(
            f"{escape_markdown_line(name)} is still on in <#{channel_id}>. Use another channel, "
            "or end it with "
            "/tournament finish."
        )
