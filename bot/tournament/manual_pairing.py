"""Manual pairings: for the next round, for idle players, or to replace a void match."""

from collections.abc import Collection

from sqlalchemy.ext.asyncio import AsyncSession

from bot.member import Member
from bot.tournament.entries import check_running, require_active_entrant
from bot.tournament.match_opening import enqueue_match_threads
from bot.tournament.notices import NoticeKind, enqueue_note
from bot.tournament.snapshot import BEGUN_STAGES, TournamentSnapshot
from bot.tournament.titles import find_match_snapshot, resume_tournament
from db.models import Entrant, Pairing, Round, RoundStage
from db.tracked_posts import enqueue_refresh
from readmodels.erased_players import format_mention
from readmodels.escaping import escape_markdown_line
from rules.errors import UserError
from rules.formatting import format_list


async def set_pair(
    session: AsyncSession,
    snapshot: TournamentSnapshot,
    organizer: Member,
    user_ids: tuple[int, ...],
    now: float,
) -> Round:
    """Pair `user_ids`, or give a single user a bye, and return the round of the pairing."""
    entrant_ids = [require_active_entrant(snapshot, user_id).id for user_id in user_ids]
    if round_ := _find_rematch_round(snapshot, entrant_ids, now):
        await _resume_round(session, snapshot, round_)
    else:
        check_running(snapshot)
        round_ = _select_round_to_pair(snapshot, entrant_ids)
    busy_ids = [
        entrant_id for entrant_id in entrant_ids if entrant_id in snapshot.get_playing_ids(round_)
    ]
    if round_.stage in BEGUN_STAGES and busy_ids:
        raise UserError(
            f"{escape_markdown_line(snapshot.entrants[busy_ids[0]].name)} has a match in "
            f"{escape_markdown_line(round_.label)} already. "
            "To set the next round's pairs, announce it first."
        )
    if round_.stage in BEGUN_STAGES and user_ids == (organizer.id,):
        raise UserError(
            f"{escape_markdown_line(round_.label)} is on, so a bye would score for you at once. "
            "Another organizer "
            "must give you that."
        )
    await _add_pairing(session, snapshot, round_, entrant_ids, organizer.id)
    return round_


async def create_rematch(session: AsyncSession, match_id: int, organizer_id: int) -> None:
    """Create a new pairing in the same round for the players of `match_id`, which is
    being voided.
    """
    snapshot = await find_match_snapshot(session, match_id)
    if snapshot is None:
        raise UserError(f"Match {match_id} does not count towards a tournament.")
    (pairing,) = (pairing for pairing in snapshot.pairings if pairing.match_id == match_id)
    entrant_ids = [
        require_active_entrant(snapshot, snapshot.entrants[entrant_id].user_id).id
        for entrant_id in pairing.players
    ]
    round_ = await session.get_one(Round, pairing.round_id)
    await _resume_round(session, snapshot, round_)
    await _add_pairing(session, snapshot, round_, entrant_ids, organizer_id)


async def _resume_round(session: AsyncSession, snapshot: TournamentSnapshot, round_: Round) -> None:
    await resume_tournament(session, snapshot)
    if round_.stage == RoundStage.CLOSED:
        round_.stage, round_.review_at = RoundStage.PAIRED, round_.ends_at


def list_bye_holders(
    snapshot: TournamentSnapshot, round_: Round, user_ids: Collection[int]
) -> list[Entrant]:
    """Return the entrants among `user_ids` who have scored a bye in `round_`."""
    byes = (pairing for pairing in snapshot.list_pairings(round_) if pairing.second_id is None)
    holders = (snapshot.entrants[bye.first_id] for bye in byes if round_.stage in BEGUN_STAGES)
    return [holder for holder in holders if holder.user_id in user_ids]


def format_lost_byes(holders: list[Entrant]) -> str:
    """Return one sentence per entrant in `holders`, each with a leading space."""
    return "".join(
        f" {format_mention(holder.user_id)} gives up the bye and its point, and plays for "
        "it instead."
        for holder in holders
    )


async def _add_pairing(
    session: AsyncSession,
    snapshot: TournamentSnapshot,
    round_: Round,
    entrant_ids: list[int],
    organizer_id: int | None,
) -> None:
    tournament, (first, *second) = snapshot.tournament, entrant_ids
    entrants = [snapshot.entrants[entrant_id] for entrant_id in entrant_ids]
    user_ids = [entrant.user_id for entrant in entrants]
    holders = list_bye_holders(snapshot, round_, user_ids) if second else []
    # Delete void pairings too, or correcting their result would score a player twice in a round.
    for old_pairing in snapshot.list_pairings(round_):
        if not set(entrant_ids).isdisjoint(old_pairing.players):
            await session.delete(old_pairing)
    new_pairing = Pairing(round_id=round_.id, first_id=first, second_id=next(iter(second), None))
    session.add(new_pairing)
    await session.flush()
    if round_.stage in BEGUN_STAGES:
        names = format_list(f"**{escape_markdown_line(entrant.name)}**" for entrant in entrants)
        description = f"paired {names}" if second else f"given {names} a bye"
        text = f"<@{organizer_id}> has {description} in {escape_markdown_line(round_.label)}."
        ping = [holder.user_id for holder in holders]
        enqueue_note(session, tournament, text + format_lost_byes(holders), ping=ping)
        enqueue_refresh(session, tournament.channel_id, NoticeKind.PAIRINGS, round_.id)
        enqueue_match_threads(session, tournament.channel_id, [new_pairing])


def _find_rematch_round(
    snapshot: TournamentSnapshot, entrant_ids: list[int], now: float
) -> Round | None:
    """Return the round in which `entrant_ids` had a void match, or None.

    Skip a round that ended by `now` if a later one has begun or the next is paired manually.
    """
    next_is_by_hand = bool(snapshot.upcoming_rounds) and snapshot.upcoming_rounds[0].by_hand
    for round_ in reversed(snapshot.begun_rounds):
        if round_.ends_at <= now and (next_is_by_hand or round_ is not snapshot.begun_rounds[-1]):
            continue
        for pairing in snapshot.list_pairings(round_):
            if snapshot.is_void(pairing) and set(pairing.players) == set(entrant_ids):
                return round_
    return None


def _select_round_to_pair(snapshot: TournamentSnapshot, entrant_ids: list[int]) -> Round:
    """Return the round in which to pair `entrant_ids`. Raise `UserError` if there is none.

    Prefer the next round, unless it is only scheduled, is paired automatically, and both players
    are idle in the current one.
    """
    current_rounds = [
        round_ for round_ in snapshot.begun_rounds if round_.stage == RoundStage.PAIRED
    ]
    if not (snapshot.upcoming_rounds or current_rounds):
        raise UserError("Announce the round first: /round announce, with `pairings: by hand`.")
    if not (snapshot.upcoming_rounds and current_rounds):
        return snapshot.upcoming_rounds[0] if snapshot.upcoming_rounds else current_rounds[-1]
    next_round = snapshot.upcoming_rounds[0]
    are_idle = len(entrant_ids) == 2 and snapshot.get_playing_ids(current_rounds[-1]).isdisjoint(
        entrant_ids
    )
    return (
        current_rounds[-1]
        if are_idle and next_round.stage == RoundStage.SCHEDULED and not next_round.by_hand
        else next_round
    )
