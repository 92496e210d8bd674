"""Removal of a user's data.

One transaction replaces the user with an alias and records that. A worker then ends the alias's
matches and vacuums the database, so the removal completes even after a crash between the two.
"""

import asyncio
from contextlib import suppress

from sqlalchemy import select

from bot.background.isolation import ItemFailures
from bot.background.worker import RETRY_SECONDS, Worker
from bot.hosting.removals import ALIAS_COUNT_KEY, remove_data
from bot.matches.referee import Referee
from bot.matches.teams import create_exit_order
from bot.tournament.entries import TournamentService
from db import key_values
from db.database import Database
from db.models import Entrant
from readmodels.erased_players import ALIAS_IDS
from rules.errors import UserError
from scenarios.model.orders import Concede

# `VACUUM` blocks all orders, so users must not be able to trigger it repeatedly.
VACUUM_INTERVAL_SECONDS = 3600
_CREATED_COUNT_KEY, _COMPLETED_COUNT_KEY = ALIAS_COUNT_KEY, "aliases settled"
_FAILED_ALIASES_KEY = "aliases failed"  # alias numbers with a withdrawal or concession to retry


async def remove_user_data(db: Database, user_id: int) -> bool:
    """Erase the data of `user_id`. Return whether any was stored."""
    return await remove_data(db, "user", user_id)


class UserDataRemover:
    def __init__(self, referee: Referee, tournament_service: TournamentService) -> None:
        self._referee, self._db, self._tournament_service = referee, referee.db, tournament_service
        self._next_vacuum_at = 0.0
        self._removal_lock = asyncio.Lock()
        self.worker = Worker("data removal", self._complete_removals)

    async def remove_user(self, user_id: int) -> bool:
        async with self._removal_lock:
            had_data = await remove_user_data(self._db, user_id)
        self.worker.wake()
        return had_data

    async def _complete_removals(self) -> float | None:
        async with self._db.read() as session:
            created_count, completed_count = [
                int(await key_values.get_value(session, key) or 0)
                for key in (_CREATED_COUNT_KEY, _COMPLETED_COUNT_KEY)
            ]
            failed = await key_values.get_value(session, _FAILED_ALIASES_KEY) or ""
        failures = ItemFailures()
        for number in sorted(
            {*map(int, failed.split()), *range(completed_count + 1, created_count + 1)}
        ):
            with failures.isolate_item(
                number, f"Data removal {number} failed, and will be retried."
            ):
                await self._withdraw_alias(number, failures)
        if (still_failed := " ".join(sorted(map(str, failures.keys)))) != failed:
            async with self._db.write() as session:
                await key_values.set_value(session, _FAILED_ALIASES_KEY, still_failed)
        return failures.get_delay(
            await self._vacuum_if_due(created_count) if created_count != completed_count else None
        )

    async def _vacuum_if_due(self, alias_count: int) -> float | None:
        """Vacuum the database. Return None on success, or the seconds until the next attempt."""
        now = self._referee.uptime_clock.wall_clock()
        if now < self._next_vacuum_at - 1:
            return self._next_vacuum_at - now
        if not await self._db.vacuum_database():
            return RETRY_SECONDS
        self._next_vacuum_at = now + VACUUM_INTERVAL_SECONDS
        async with self._db.write() as session:
            await key_values.set_value(session, _COMPLETED_COUNT_KEY, str(alias_count))
        return None

    async def _withdraw_alias(self, alias_number: int, failures: ItemFailures) -> None:
        """Withdraw the alias from its tournaments, then exit its live matches.

        In the reverse order, a concession that ends a round would pair the alias in the next.
        """
        alias, prefix = ALIAS_IDS[alias_number], f"Data removal {alias_number} failed in"
        query = select(Entrant.tournament_id).filter_by(user_id=alias, withdrawn=False)
        async with self._db.read() as session:
            tournament_ids = list(await session.scalars(query))
        for tournament_id in tournament_ids:
            with (
                failures.isolate_item(alias_number, f"{prefix} tournament {tournament_id}."),
                suppress(UserError),  # the tournament is finished
            ):
                await self._tournament_service.withdraw_entrant(tournament_id, alias)
        for match_info in await self._referee.match_repository.list_match_infos(alias, None):
            if not match_info.is_over:
                with failures.isolate_item(alias_number, f"{prefix} match {match_info.id}."):
                    await self._concede_match(match_info.id, alias)

    async def _concede_match(self, match_id: int, alias: int) -> None:
        async with self._referee.lock_match(match_id) as locked_match:
            seat = locked_match.find_seat(alias)
            if seat is not None and not locked_match.match.state.result:
                order = create_exit_order(
                    self._referee.match_repository.build_match_info(locked_match.row), seat
                )
                consequence_text = (
                    "which concedes the match"
                    if isinstance(order, Concede)
                    else "and so leaves the match"
                )
                await self._referee.play_order(
                    locked_match, seat, order, f"has had their data removed, {consequence_text}."
                )
