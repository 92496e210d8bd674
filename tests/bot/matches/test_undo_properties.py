"""Seeded random play, with plans, waits and undos, through the referee on a real database."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from bot.matches.request_service import RequestService
from bot.matches.undo import UndoService, UndoTarget
from bot.timing import clocks
from render.match_text import format_turn_and_phase
from render.undo import UndoResult
from rules.errors import UserError
from scenarios.engine import match_engine
from scenarios.model import orders
from scenarios.model.state import SEATS, Counters, DecisionKind
from tests.bot.harness import USERS
from tests.scenarios.fuzz_orders import generate_blows, generate_plan
from tests.scenarios.random_play import generate_random_order

STEP_COUNT = 90


def normalize_state(state):
    """Return `state` without its counters, decisions and commitments, which an undo may change."""
    return replace(state, counters=Counters(), decisions=(), seals=())


class UndoFuzzer:
    def __init__(self, harness, match_id, seed):
        self.harness, self.match_id, self.rng = harness, match_id, Random(seed)
        self.undo_service, self.coverage = UndoService(harness.referee), Counter()
        self.request_service = RequestService(harness.referee)
        # Each public order not undone, as (seat, previous match, remaining seconds or None for a
        # plan).
        self.history = []

    async def load_match_and_clocks(self):
        row, match = await self.harness.repository.load_row_and_match(self.match_id)
        return match, [
            clocks.get_remaining_seconds(player, self.harness.uptime.get_time())
            for player in row.players
        ]

    async def run_step(self):
        match, remaining_seconds = await self.load_match_and_clocks()
        roll, seat = self.rng.random(), self.rng.choice(SEATS)
        self.harness.time += (
            self.rng.random() * 0.3 * min(time for time in remaining_seconds if time is not None)
        )
        if roll < 0.25:
            await self.check_undo(self.history[-1][0] if self.history and roll < 0.15 else seat)
        elif roll < 0.5:
            if plan := generate_plan(match.get_view(seat), self.rng):
                await self.submit_order(seat, plan)
        else:
            view = match.get_view(self.rng.choice(match.get_view().pending_decisions).seat)
            order = generate_random_order(view, self.rng)
            if isinstance(order, orders.Possess):
                order = replace(order, keep=True)
            elif isinstance(order, orders.DeclareFire):
                order = replace(order, then=generate_blows(view, order, self.rng))
            await self.submit_order(view.seat, order)

    async def submit_order(self, seat, order):
        match, remaining_seconds = await self.load_match_and_clocks()
        await self.harness.referee.submit_order(self.match_id, USERS[seat], order)
        if order.decision_kind not in (None, DecisionKind.READY):
            self.history.append((seat, match, remaining_seconds[seat]))
        checkpoints = match_engine.apply_order(match, seat, order).checkpoints
        self.history += [(point.seat, point.match, None) for point in checkpoints]

    async def check_undo(self, seat):
        before, remaining_seconds = await self.load_match_and_clocks()
        own_indexes = [
            index for index, (owner_seat, *_) in enumerate(self.history) if owner_seat == seat
        ]
        if not own_indexes:
            with pytest.raises(UserError):
                await self.undo_service.undo_last_action(
                    self.match_id, USERS[seat], target=UndoTarget.ORDER
                )
            return
        _, earlier, earlier_seconds = self.history[own_indexes[-1]]
        undo = await self.undo_service.undo_last_action(
            self.match_id, USERS[seat], target=UndoTarget.ORDER
        )
        assert undo.order_text.startswith(
            format_turn_and_phase(earlier.state.turn, earlier.state.phase)
        )
        is_free = undo.result is UndoResult.DONE
        if is_free:
            assert own_indexes[-1] == len(self.history) - 1
        else:
            assert (await self.load_match_and_clocks())[0] == before
            assert (
                await self.request_service.describe_request(self.match_id, "undo", undo.token)
            ).order_text == undo.order_text
            await self.request_service.answer_request(
                self.match_id, USERS[1 - seat], "undo", undo.token, is_accepted=True
            )
        del self.history[own_indexes[-1] :]
        after, remaining_after = await self.load_match_and_clocks()
        assert normalize_state(after.state) == normalize_state(earlier.state)

        if remaining_after[seat] is not None:
            min_seconds = 0 if is_free else 6 * clocks.HOUR  # the minimum stated in the request
            assert (
                earlier_seconds is None
                or remaining_after[seat] <= max(earlier_seconds, min_seconds) + 0.01
            )
            assert (
                remaining_seconds[seat] is None
                or remaining_after[seat] <= remaining_seconds[seat] + 0.01
            )
        if is_free and remaining_after[1 - seat] is not None:
            assert remaining_after[1 - seat] == remaining_seconds[1 - seat]
            assert after.get_view(1 - seat).decision == before.get_view(1 - seat).decision
        self.check_plans(before.get_view(1 - seat), after.get_view(1 - seat))
        self.coverage.update(
            ["free" if is_free else "agreed", "by plan" if earlier_seconds is None else "by hand"]
        )

    def check_plans(self, before, after):
        old_plans, new_plans = before.plans, after.plans
        assert old_plans.floor in (None, new_plans.floor)
        if old_plans.queue and after.side is not None and after.state.deployed > after.side:
            assert (
                new_plans.queue[-len(old_plans.queue) :] == old_plans.queue
                and new_plans.queue_turn == old_plans.queue_turn
            )
            self.coverage["queue kept"] += 1
        if old_plans.keep_choice and before.state.possession.tag == after.state.possession.tag:
            assert new_plans.keep_choice


@pytest.mark.parametrize(("seed", "scenario"), [(0, "spread-out"), (1, "shiny-beast")])
async def test_an_undo_restores_the_named_state_and_gains_neither_time_nor_plans(
    harness, seed, scenario
):
    play = UndoFuzzer(harness, await harness.start_match(scenario), seed)
    for _ in range(STEP_COUNT):
        if not (await play.load_match_and_clocks())[0].state.result:
            await play.run_step()
    assert set(play.coverage) == {"free", "agreed", "by plan", "by hand", "queue kept"}
