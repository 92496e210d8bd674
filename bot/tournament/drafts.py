"""Round drafts: rounds and corrections that are previewed but not yet confirmed."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.tournament.snapshot import BEGUN_STAGES, UPCOMING_STAGES
from db.models import Round, RoundStage, Tournament
from rules.errors import UserError
from scenarios.model.secret import compute_digest

MAX_DRAFT_COUNT = 20  # per guild


def get_round_details(round_: Round) -> dict[str, Any]:
    """Return the fields of `round_` that a correction can change, except the match options."""
    return {name: getattr(round_, name) for name in ("label", "first_day", "last_day", "note")}


async def _compute_basis_digest(session: AsyncSession, draft: Round) -> str:
    """Return a digest of the data on which the defaults and warnings of `draft` depend."""
    rounds = select(Round).filter_by(guild_id=draft.guild_id, tournament_id=draft.tournament_id)
    rounds = rounds.where(Round.stage.in_((*UPCOMING_STAGES, *BEGUN_STAGES))).order_by(Round.id)
    tournaments = select(Tournament.id, Tournament.time_zone).order_by(Tournament.id)
    if draft.tournament_id:
        tournaments = tournaments.filter_by(id=draft.tournament_id)
    else:
        tournaments = tournaments.filter_by(guild_id=draft.guild_id, finished=False)
    schedule = [
        (round_.id, get_round_details(round_), asdict(round_.options))
        for round_ in await session.scalars(rounds)
    ]
    return compute_digest(repr((schedule, list(map(tuple, await session.execute(tournaments))))))


async def save_drafts(session: AsyncSession, drafts: list[Round]) -> None:
    basis = await _compute_basis_digest(session, drafts[0])
    for draft in drafts:
        draft.stage, draft.basis = RoundStage.DRAFT, basis
    session.add_all(drafts)
    await session.flush()
    draft_ids = select(Round.id).filter_by(guild_id=drafts[0].guild_id, stage=RoundStage.DRAFT)
    expired_ids = draft_ids.order_by(Round.id.desc()).offset(MAX_DRAFT_COUNT)
    await session.execute(delete(Round).where(Round.id.in_(expired_ids)))


async def check_draft_is_current(session: AsyncSession, draft: Round) -> None:
    if draft.basis not in (None, await _compute_basis_digest(session, draft)):
        command = "correct" if draft.corrects else "announce"
        raise UserError(
            "That preview is out of date, so nothing was posted: the rounds or the tournament "
            f"have changed since. /round {command} makes a new one."
        )
