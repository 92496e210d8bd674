"""The worker that plays the computer's seats. Orders are chosen in a worker process."""

import asyncio
import logging
from concurrent.futures import BrokenExecutor
from functools import partial

from bot.background.isolation import ItemFailures
from bot.background.process import WorkerProcess, WorkerTimeoutError
from bot.background.worker import Worker
from bot.library.store import HostLibrary
from bot.matches.referee import Referee
from db import matches
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.legality import get_rejection_reason
from scenarios.model.orders import Order
from scenarios.model.secret import compute_digest
from scenarios.model.view import View
from scenarios.opponent import choose
from scenarios.opponent.library import add_shortlist, attach_library_designs, can_pick_from_library

log = logging.getLogger(__name__)


class ComputerPlayer:
    def __init__(self, referee: Referee, library: HostLibrary | None = None) -> None:
        self._referee, self._library = referee, library
        self.process = WorkerProcess()
        self._decision_lock = asyncio.Lock()
        self._worker = Worker("computer player", self._play_pending_orders)
        referee.listeners.append(self._wake_if_needed)

    def _wake_if_needed(self) -> None:
        if self._referee.computer_match_changed:
            self._referee.computer_match_changed = False
            self._worker.wake()

    async def _play_pending_orders(self) -> float | None:
        """Play one order in each match that awaits the computer.

        Each committed order wakes the worker again.
        """
        failures = ItemFailures()
        for (match_id,) in self._referee.db.query_sync(matches.SELECT_AWAITING_COMPUTER):
            with failures.isolate_item(
                match_id, f"The computer could not play in match {match_id}."
            ):
                await self._play_next_order(match_id)
        return failures.get_delay()

    async def play_while_awaited(self, match_id: int) -> None:
        """Play until `match_id` no longer awaits the computer. The worker retries a failure."""
        try:
            while await self._play_next_order(match_id):
                pass
        except BrokenExecutor:
            log.exception("The computer's process died in match %s.", match_id)

    async def _play_next_order(self, match_id: int) -> bool:
        """Play the computer's next order in `match_id`. Return False if none was awaited."""
        async with self._decision_lock:
            return await self._choose_and_play(match_id)

    async def _choose_and_play(self, match_id: int) -> bool:
        async with self._referee.lock_match(match_id) as locked_match:
            seats = [
                player.seat
                for player in locked_match.row.players
                if player.awaited and not player.user_id
            ]
            if not seats:
                return False
            view, match_seed = (
                locked_match.match.get_view(seat := seats[0]),
                locked_match.match.private_state.seed,
            )
        # Derived from the match's seed, so that the opponent cannot predict secret choices.
        order = await self._choose_order(view, compute_digest(f"computer {match_seed}"))
        async with self._referee.lock_match(match_id) as locked_match:
            current_view = locked_match.match.get_view(seat)
            # A teammate may have used the hex or part of the budget in the meantime.
            if current_view.decision == view.decision and not get_rejection_reason(
                current_view, order
            ):
                await self._referee.play_order(locked_match, seat, order)
        return True

    async def _choose_order(self, view: View, seed: str) -> Order:
        shortlist_view = view
        if self._library and can_pick_from_library(view):
            shortlist_view = add_shortlist(view, await self._library.get_designs(), seed)
        job = partial(choose, shortlist_view, seed)
        try:
            try:
                order = await self.process.run(job)
            # retry in a new process, to rule out a cause other than the position
            except WorkerTimeoutError:
                order = await self.process.run(job)
        except Exception as error:
            if isinstance(error, BrokenExecutor) and not isinstance(error, WorkerTimeoutError):
                raise  # unrelated to the position, so the worker retries in a new process
            log.exception("The computer could not decide, and plays the default order.")
            return create_default_order(view, seed[:16])
        order = attach_library_designs(order, view, shortlist_view)
        if reason := get_rejection_reason(view, order):
            log.error("The computer's order was illegal, so it plays the default: %s", reason)
            return create_default_order(view, seed[:16])
        return order

    async def stop(self) -> None:
        await self._worker.stop()
        self.process.terminate()
