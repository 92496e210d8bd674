"""Tournament Reserves, and the Standard Designs that a server adds."""

from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.referee import Referee
from bot.reserves import rounds
from bot.reserves.added_designs import AddedDesigns
from bot.reserves.approvals import Approvals
from bot.reserves.entries import ReserveEntryService
from bot.reserves.inventory import ConsumptionRule
from db.models import Round
from scenarios.definition.match_config import MatchConfig

__all__ = ["AddedDesigns", "Reserves"]


class Reserves:
    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self.entries, self.approvals = ReserveEntryService(referee), Approvals(referee)
        referee.result_hooks.append(rounds.record_usage)

    async def freeze_for_round(self, session: AsyncSession, round_: Round) -> None:
        """Freeze every player's Reserves for `round_`. Call in the transaction that pairs it."""
        await rounds.freeze_reserves(session, self._referee.match_repository, round_)

    async def add_to_config(
        self, config: MatchConfig, round_id: int, user_ids: tuple[int, int]
    ) -> MatchConfig:
        """Return `config` with the Reserves frozen in `round_id` for `user_ids`, in seat order."""
        async with self._referee.db.read() as session:
            return await rounds.add_reserves_to_config(session, config, round_id, user_ids)

    async def load_consumption_rule(self, match_id: int) -> ConsumptionRule:
        async with self._referee.db.read() as session:
            return await rounds.load_consumption_rule(session, match_id)
