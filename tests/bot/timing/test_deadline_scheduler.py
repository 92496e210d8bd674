"""Deadline cases that SimCord cannot produce: races, system suspend and a corrupt match."""

import asyncio

import pytest

from bot.hosting.clock import JUMP_CONFIRMATION_SECONDS, SteadyClock
from bot.timing.clocks import HOUR
from scenarios.engine.default_orders import OPENING_BID
from scenarios.engine.legality import OutOfTurnError
from scenarios.model.orders import Bid


async def run_until_the_deadline(harness):
    """Advance time exactly to the deadline, without letting the scheduler process it."""
    for _ in range(2):
        await harness.deadline_scheduler.process_timers()
        harness.time += HOUR


async def run_in_lock_order(harness, match_id, *coroutines):
    """Queue `coroutines` in order on the lock of `match_id`, release it, and return the results."""
    tasks = []
    async with harness.referee.lock_match(match_id):
        lock = harness.referee._locks[match_id]
        for coroutine in coroutines:
            tasks.append(asyncio.create_task(coroutine))
            while len(lock._waiters or ()) < len(tasks):  # noqa: ASYNC110
                await asyncio.sleep(0.005)
    return await asyncio.gather(*tasks, return_exceptions=True)


@pytest.mark.parametrize("when_late", ["default order", "forfeit"])
async def test_an_order_that_beats_the_expiring_clock_counts_and_is_no_miss(harness, when_late):
    conditions = {"hours": 2, "when_late": when_late, "misses_allowed": 1}
    match_id, opener, decision = await harness.advance_to_bidding(**conditions)
    await run_until_the_deadline(harness)
    order = harness.referee.submit_order(match_id, opener, Bid(200), decision)
    await run_in_lock_order(harness, match_id, order, harness.deadline_scheduler.process_timers())
    state = (await harness.load_view(match_id)).state
    assert [bid.amount for bid in state.bids] == [200]
    assert not state.result
    assert harness.execute_sql("SELECT sum(misses) FROM players") == [(0,)]


async def test_an_order_that_the_expiring_clock_beats_is_refused(harness):
    match_id, opener, decision = await harness.advance_to_bidding(
        hours=2, when_late="default order"
    )
    await run_until_the_deadline(harness)
    order = harness.referee.submit_order(match_id, opener, Bid(200), decision)
    _, answer = await run_in_lock_order(
        harness, match_id, harness.deadline_scheduler.process_timers(), order
    )
    assert isinstance(answer, OutOfTurnError)
    assert [bid.amount for bid in (await harness.load_view(match_id)).state.bids] == [OPENING_BID]


async def test_time_that_the_machine_slept_is_not_held_against_anyone(harness):
    match_id, opener, _ = await harness.advance_to_bidding(
        hours=2, when_late="forfeit", misses_allowed=1
    )
    await harness.deadline_scheduler.process_timers()
    harness.time += 9 * HOUR
    await harness.deadline_scheduler.process_timers()
    match_info = (await harness.repository.load_player_view(match_id, None)).match_info
    seat = match_info.seats[match_info.find_seat(opener)]
    assert (match_info.winner, seat.waited_seconds, seat.deadline) == (
        None,
        0,
        harness.time + 2 * HOUR,
    )


async def test_a_damaged_match_stops_no_other_clock(harness, error_log):
    conditions = {"hours": 2, "when_late": "forfeit", "misses_allowed": 1}
    (damaged, *_), (intact, *_) = [await harness.advance_to_bidding(**conditions) for _ in range(2)]
    harness.execute_sql("UPDATE snapshots SET blob = x'00' WHERE match_id = ?", damaged)
    await run_until_the_deadline(harness)
    assert await harness.deadline_scheduler.process_timers() > 60
    assert (await harness.load_view(intact)).state.result
    (logged,) = error_log.pop_errors()
    assert f"Match {damaged}'s deadline failed" in logged


@pytest.mark.parametrize("days", [30, -30])
async def test_deadlines_recover_from_a_clock_that_is_wrong_for_a_minute(harness, days):
    match_id, opener, _ = await harness.advance_to_bidding(
        hours=2, when_late="forfeit", misses_allowed=1
    )
    await harness.deadline_scheduler.process_timers()
    due = harness.time + 2 * HOUR
    for step in (days * 24 * HOUR, 60, -days * 24 * HOUR):
        harness.time += step
        await harness.deadline_scheduler.process_timers()
    match_info = (await harness.repository.load_player_view(match_id, None)).match_info
    assert match_info.winner is None
    assert match_info.seats[match_info.find_seat(opener)].deadline == due


def test_the_calendar_follows_a_jump_only_if_it_lasts():
    elapsed = 0
    clock, month = SteadyClock(lambda: elapsed), 30 * 24 * HOUR
    readings = [
        (0, 0),
        (60, month),
        (120, 0),
        (180, month),
        (179 + JUMP_CONFIRMATION_SECONDS, month),
    ]
    for elapsed, jump in readings:
        assert clock.filter_time(5000 + elapsed + jump) == 5000 + elapsed
    elapsed += 1
    assert clock.filter_time(5000 + elapsed + month) == 5000 + elapsed + month
