"""Replace a player in a tournament match."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.member import Member
from bot.tournament.entries import delete_upcoming_pairings
from bot.tournament.manual_pairing import format_lost_byes, list_bye_holders
from bot.tournament.notices import NoticeKind, enqueue_note
from bot.tournament.snapshot import TournamentSnapshot
from db.models import Entrant, MatchRow, Pairing, Round
from db.outbox import PostKind, enqueue_post
from db.tracked_posts import enqueue_refresh, track_post
from readmodels.escaping import escape_markdown_line
from rules.errors import UserError


async def substitute_entrant(
    session: AsyncSession, row: MatchRow, seat: int, member: Member
) -> None:
    """Enter `member` in the tournament of `row`, if any, and give them the pairing of `seat`.

    The replaced player is withdrawn, and retains their earlier results.
    """
    pairing = await session.scalar(select(Pairing).filter_by(match_id=row.id))
    if pairing is None:
        return
    column_name = ("first_id", "second_id")[seat]
    replaced = await session.get_one(Entrant, getattr(pairing, column_name))
    key = {"tournament_id": replaced.tournament_id, "user_id": member.id}
    entrant = await session.scalar(select(Entrant).filter_by(**key)) or Entrant(**key)
    entrant.name, entrant.withdrawn, replaced.withdrawn = member.name, False, True
    session.add(entrant)
    await session.flush()
    snapshot = await TournamentSnapshot.load_from_database(session, replaced.tournament_id)
    await delete_upcoming_pairings(session, snapshot, replaced)
    round_ = await session.get_one(Round, pairing.round_id)
    if entrant.id in snapshot.get_playing_ids(round_):
        raise UserError(f"{escape_markdown_line(member.name)} already has a match in this round.")
    holders = list_bye_holders(snapshot, round_, [entrant.user_id])
    for other in snapshot.list_pairings(round_):
        if entrant.id in other.players:
            await session.delete(other)  # the match replaces their bye or void match
    setattr(pairing, column_name, entrant.id)
    replaced_name = f"**{escape_markdown_line(replaced.name)}**"
    text = (
        f"**{escape_markdown_line(member.name)}** replaces {replaced_name} in <#{row.thread_id}>. "
        f"{replaced_name} is withdrawn "
        f"from {escape_markdown_line(snapshot.tournament.name)}, and their earlier results stand."
    )
    enqueue_note(session, snapshot.tournament, text + format_lost_byes(holders))
    enqueue_refresh(session, snapshot.tournament.channel_id, NoticeKind.PAIRINGS, round_.id)


async def enqueue_thread_rename(session: AsyncSession, row: MatchRow) -> None:
    """Enqueue updates to the thread name and starter post of `row`, for a new player or label."""
    enqueue_post(session, PostKind.RENAME, row.thread_id, row.id)
    if row.round and row.round.tournament_id and (channel_id := row.round.channel_id):
        # The starter post has the same id as its thread.
        await track_post(session, NoticeKind.TABLE, row.id, channel_id, row.thread_id)
        enqueue_refresh(session, channel_id, NoticeKind.TABLE, row.id)
