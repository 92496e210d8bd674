"""Repairs that race, repeat or outlive a match, tested without Discord."""

import asyncio

import pytest

from bot.matches.undo import UndoService
from bot.member import Member
from bot.repairs.service import Repairs
from rules.errors import UserError
from scenarios.model.orders import Bid, Concede, CorrectResult, SetResult
from scenarios.model.state import Result, Ruling
from tests.bot.harness import ALICE, BOB, GUILD_ID, dump_database

JUDGE = Member(900, "Judge")
DRAW, VOID = (Result(None, ruling=ruling) for ruling in (Ruling.DRAW, Ruling.VOID))


async def run_twice_concurrently(action):
    """Run `action` twice concurrently. Return whether each call raised `UserError`, sorted."""
    results = await asyncio.gather(action(), action(), return_exceptions=True)
    return sorted(isinstance(result, UserError) for result in results)


async def test_a_double_click_or_a_repeated_interaction_takes_effect_once(harness):
    repairs, match_id = Repairs(harness.referee), await harness.start_match()
    assert not await repairs.request_repair(
        match_id, Member(ALICE, "Alice"), SetResult(DRAW), "Time"
    )
    ((token,),) = harness.execute_sql("SELECT token FROM proposals")
    assert await run_twice_concurrently(
        lambda: repairs.answer_proposal(match_id, token, BOB, False, True)
    ) == [False, True]
    await repairs.request_repair(match_id, JUDGE, CorrectResult(VOID), "No", interaction_id=7)
    await repairs.request_repair(match_id, JUDGE, CorrectResult(DRAW), "Yes", interaction_id=8)
    before = dump_database(harness.path)
    assert await repairs.request_repair(
        match_id, JUDGE, CorrectResult(VOID), "No", interaction_id=7
    )
    assert dump_database(harness.path) == before
    assert harness.execute_sql("SELECT count(*) FROM posts WHERE kind = 'repair'") == [(3,)]


async def test_a_repair_that_fails_half_way_leaves_nothing_and_a_call_outlives_the_match(harness):
    repairs, match_id = Repairs(harness.referee), await harness.start_match()
    await repairs.call_judge(match_id, ALICE, "")

    async def raise_os_error(*_):
        raise OSError

    harness.referee.result_hooks.append(raise_os_error)
    before = dump_database(harness.path)
    with pytest.raises(OSError):
        await repairs.impose_result(match_id, JUDGE, DRAW, "Time")
    assert dump_database(harness.path) == before
    harness.referee.result_hooks.clear()
    await harness.referee.submit_order(match_id, BOB, Concede())
    assert (
        await repairs.list_open_calls(GUILD_ID) == [match_id]
        and await repairs.list_open_calls(GUILD_ID + 1) == []
    )


async def test_two_undos_at_once_take_back_one_order(harness):
    match_id, opener, _ = await harness.advance_to_bidding()
    await harness.referee.submit_order(match_id, opener, Bid(200))
    await harness.referee.submit_order(match_id, ALICE + BOB - opener, Bid(195))
    seen = (await harness.referee.submit_order(match_id, opener, Bid(190))).player_view.view.state
    assert await run_twice_concurrently(
        lambda: UndoService(harness.referee).undo_without_prompt(match_id, opener, seen)
    ) == [
        False,
        True,
    ]
    assert [bid.amount for bid in (await harness.load_view(match_id)).state.bids] == [200, 195]
    assert harness.execute_sql("SELECT * FROM requests") == []
