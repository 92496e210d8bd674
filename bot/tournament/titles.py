"""Determine a tournament's champions, and retract the title on a resume or a changed result."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.tournament.notices import NoticeKind, enqueue_note
from bot.tournament.snapshot import BEGUN_STAGES, TournamentSnapshot
from bot.tournament.standings import find_champions
from db.models import Pairing, Round, Tournament
from db.tracked_posts import enqueue_refresh, enqueue_strikeout
from readmodels.erased_players import format_mention
from readmodels.escaping import escape_markdown_line
from rules.errors import UserError
from rules.formatting import format_list
from scenarios.model.state import Result, Ruling

MAX_NAMED_CHAMPION_COUNT = 8
VOID_RESULT = Result(None, ruling=Ruling.VOID)


def _list_leaders(snapshot: TournamentSnapshot) -> list[int]:
    return [
        snapshot.entrants[leader.entrant].user_id
        for leader in find_champions(snapshot.compute_standings())
    ]


def list_champions(snapshot: TournamentSnapshot) -> list[int]:
    """Return the user ids of the champions, or an empty list until the tournament is over."""
    is_over = (
        snapshot.tournament.finished
        and snapshot.begun_rounds
        and not snapshot.list_unfinished_pairings()
    )
    return _list_leaders(snapshot) if is_over else []


def format_champions(user_ids: list[int]) -> str:
    is_few = len(user_ids) <= MAX_NAMED_CHAMPION_COUNT
    return format_list(map(format_mention, user_ids)) if is_few else f"{len(user_ids)} players"


def list_champions_after_void(snapshot: TournamentSnapshot, match_id: int) -> list[int]:
    """Return the champions' user ids if `match_id` were void, or [] if that decides no
    new title.
    """
    after = snapshot.copy_with_result(match_id, VOID_RESULT)
    is_over = (
        snapshot.tournament.finished and not after.list_unfinished_pairings()
    ) or after.is_complete
    leaders = _list_leaders(after) if is_over else []
    return [] if set(leaders) == set(list_champions(snapshot)) else leaders


async def find_match_snapshot(session: AsyncSession, match_id: int) -> TournamentSnapshot | None:
    """Return the snapshot of the tournament in which `match_id` counts, or None."""
    query = select(Round.tournament_id).join(Pairing).where(Pairing.match_id == match_id)
    tournament_id = await session.scalar(query.where(Round.stage.in_(BEGUN_STAGES)))
    return (
        await TournamentSnapshot.load_from_database(session, tournament_id)
        if tournament_id
        else None
    )


async def find_running_name(session: AsyncSession, channel_id: int) -> str | None:
    query = select(Tournament.name).filter_by(channel_id=channel_id, finished=False)
    return await session.scalar(query)


async def check_resumable(session: AsyncSession, tournament: Tournament) -> None:
    """Raise `UserError` if `tournament` is finished and another is running in its channel."""
    if tournament.finished and (name := await find_running_name(session, tournament.channel_id)):
        raise UserError(
            f"That would resume {escape_markdown_line(tournament.name)}, but "
            f"{escape_markdown_line(name)} is still on in "
            f"<#{tournament.channel_id}>. Move that one with /tournament edit and `move_here`, or "
            "end it with /tournament finish. /repair correct changes a result without resuming."
        )


async def resume_tournament(session: AsyncSession, snapshot: TournamentSnapshot) -> None:
    """Resume the tournament if it is finished.

    `snapshot` has the results that decided the title.
    """
    tournament = snapshot.tournament
    if not tournament.finished:
        return
    await check_resumable(session, tournament)
    _retract_title(session, snapshot, f"**{escape_markdown_line(tournament.name)}** is on again.")
    tournament.finished, tournament.final_round_count = False, len(snapshot.begun_rounds)
    enqueue_sign_up_refresh(session, tournament)


async def handle_changed_result(session: AsyncSession, match_id: int, previous: Result) -> None:
    """Resume the tournament or retract its title as needed, after `match_id` changes result.

    `previous` is the result that was corrected or removed.
    """
    snapshot = await find_match_snapshot(session, match_id)
    if not (snapshot and snapshot.tournament.finished):
        return
    before = snapshot.copy_with_result(match_id, previous)
    if snapshot.list_unfinished_pairings():
        await resume_tournament(session, before)
    elif set(list_champions(before)) != set(list_champions(snapshot)):
        name = escape_markdown_line(snapshot.tournament.name)
        _retract_title(session, before, f"That changes who has won **{name}**.")


def _retract_title(session: AsyncSession, snapshot: TournamentSnapshot, text: str) -> None:
    tournament, holders = snapshot.tournament, list_champions(snapshot)
    if holders:
        text += f" The title that was given to {format_champions(holders)} is retracted."
        note = "This title has been retracted."
        enqueue_strikeout(session, tournament.channel_id, NoticeKind.STANDINGS, tournament.id, note)
    enqueue_note(session, tournament, text, ping=holders[:MAX_NAMED_CHAMPION_COUNT])


def enqueue_sign_up_refresh(session: AsyncSession, tournament: Tournament) -> None:
    enqueue_refresh(session, tournament.channel_id, NoticeKind.SIGN_UP, tournament.id)
