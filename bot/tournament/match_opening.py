"""Create a pairing's match once its thread exists."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.lobby import Lobby, create_match_row
from bot.matches.referee import Referee
from bot.member import Member
from bot.reserves import Reserves
from bot.tournament.extensions import LATE_MATCH_EXTENSION_DAYS, compute_extension_end, extend_match
from bot.tournament.notices import NoticeKind
from db.models import Entrant, Pairing, Round, RoundStage
from db.outbox import enqueue_post


def enqueue_match_threads(
    session: AsyncSession, channel_id: int, pairings: Iterable[Pairing]
) -> None:
    for pairing in pairings:
        if pairing.second_id and not pairing.match_id:
            enqueue_post(session, NoticeKind.TABLE, channel_id, pairing=pairing.id)


@dataclass(frozen=True, slots=True)
class PendingPairing:
    """A pairing whose thread and match have not been opened yet."""

    pairing: Pairing
    round: Round
    players: tuple[Member, Member]


class MatchOpener:
    def __init__(self, referee: Referee, lobby: Lobby, reserves: Reserves) -> None:
        self._referee, self._lobby, self._reserves = referee, lobby, reserves

    async def find_pending_pairing(self, pairing_id: int) -> PendingPairing | None:
        async with self._referee.db.read() as session:
            return await _load_pending_pairing(session, pairing_id)

    async def enqueue_pairing_post(self, pending: PendingPairing, channel_id: int) -> None:
        async with self._referee.open_transaction() as session:
            enqueue_match_threads(session, channel_id, [pending.pairing])

    async def open_match(self, pending: PendingPairing, thread_id: int) -> None:
        round_, (first, second) = pending.round, pending.players
        assert first.id and second.id
        options = round_.options
        config = await self._lobby.build_config(round_.guild_id, options)
        config = await self._reserves.add_to_config(config, round_.id, (first.id, second.id))
        row = create_match_row(round_.guild_id, thread_id, pending.players, options)
        row.round_id = round_.id
        async with self._referee.open_transaction() as session:
            if current := await _load_pending_pairing(session, pending.pairing.id):
                await self._referee.open_match(session, row, config)
                current.pairing.match_id = row.id
                if current.round.ends_at <= (now := self._referee.uptime_clock.wall_clock()):
                    ends_at = compute_extension_end(current.round, now, LATE_MATCH_EXTENSION_DAYS)
                    reason = "This match has opened after its round's last day."
                    await extend_match(session, row.id, ends_at, reason)


async def _load_pending_pairing(session: AsyncSession, pairing_id: int) -> PendingPairing | None:
    pairing = await session.get(Pairing, pairing_id)
    if pairing is None or pairing.match_id or pairing.second_id is None:
        return None
    round_ = await session.get_one(Round, pairing.round_id)
    if round_.stage != RoundStage.PAIRED:
        return None
    first, second = [await session.get_one(Entrant, player) for player in pairing.players]
    players = Member(first.user_id, first.name), Member(second.user_id, second.name)
    return PendingPairing(pairing, round_, players)
