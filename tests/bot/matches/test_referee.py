"""An order is one transaction: it is stored exactly once, or not at all."""

import asyncio
import sys
from dataclasses import replace
from datetime import date

import pytest
from sqlalchemy.exc import DBAPIError

from db import matches
from db.models import MatchOptions, MatchRow, Player, Round
from rules.errors import IllegalOrder
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.orders import Bid, Concede, Ready, SetFloor
from scenarios.model.plans import Floor
from tests.bot.harness import ALICE, BOB, GUILD_ID, USERS, dump_database, open_harness


async def test_a_repeated_interaction_gets_the_first_receipt_and_changes_nothing(harness):
    match_id, opener, decision = await harness.advance_to_bidding()
    first = await harness.referee.submit_order(
        match_id, opener, Bid(200), decision, interaction_id=7
    )
    stored = dump_database(harness.path)
    again = await harness.referee.submit_order(
        match_id, opener, Bid(200), decision, interaction_id=7
    )
    assert again == first
    assert len(first.events) > 1
    assert dump_database(harness.path) == stored


async def test_one_interaction_delivered_many_times_at_once_is_one_order(harness):
    match_id, opener, decision = await harness.advance_to_bidding()
    repeats = [
        harness.referee.submit_order(match_id, opener, Bid(200), decision, 7) for _ in range(10)
    ]
    receipts = await asyncio.gather(*repeats)
    assert all(receipt == receipts[0] for receipt in receipts)
    assert harness.execute_sql("SELECT count(*) FROM orders") == [(4,)]


async def test_of_rival_answers_to_one_decision_exactly_one_counts(harness):
    match_id, opener, decision = await harness.advance_to_bidding()
    bids = range(200, 250, 5)
    rivals = [
        harness.referee.submit_order(match_id, opener, Bid(tons), decision, tons) for tons in bids
    ]
    results = await asyncio.gather(*rivals, return_exceptions=True)
    pairs = zip(bids, results, strict=True)
    (accepted,) = [tons for tons, result in pairs if not isinstance(result, IllegalOrder)]
    assert [bid.amount for bid in (await harness.load_view(match_id)).state.bids] == [accepted]


async def test_concurrent_orders_in_many_matches_are_all_stored(harness):
    ids = [await harness.start_match() for _ in range(25)]
    await asyncio.gather(
        *(
            harness.referee.submit_order(match_id, user, Ready(str(user)))
            for match_id in ids
            for user in USERS
        )
    )
    assert harness.execute_sql("SELECT DISTINCT phase, latest, steps FROM matches") == [
        ("bidding", 2, 2)
    ]
    assert harness.execute_sql("SELECT count(*) FROM orders") == [(75,)]


async def test_two_connections_to_one_file_wait_for_each_other(harness):
    first_ids, second_ids = [[await harness.start_match() for _ in range(6)] for _ in range(2)]
    async with open_harness(harness.path) as other:
        await asyncio.gather(
            *(harness.referee.submit_order(match_id, ALICE, Ready("a")) for match_id in first_ids),
            *(other.referee.submit_order(match, ALICE, Ready("a")) for match in second_ids),
        )
    assert harness.execute_sql("SELECT DISTINCT latest FROM matches") == [(1,)]


async def test_a_failure_inside_the_transaction_stores_nothing(harness):
    match_id, opener, decision = await harness.advance_to_bidding()
    harness.execute_sql(
        "CREATE TRIGGER full BEFORE INSERT ON posts BEGIN SELECT RAISE(FAIL, 'disk full'); END"
    )
    stored = dump_database(harness.path)
    with pytest.raises(DBAPIError, match="disk full"):
        await harness.referee.submit_order(match_id, opener, Bid(200), decision, 7)
    assert dump_database(harness.path) == stored

    harness.execute_sql("DROP TRIGGER full")
    receipt = await harness.referee.submit_order(match_id, opener, Bid(200), decision, 7)
    assert [bid.amount for bid in receipt.player_view.view.state.bids] == [200]


async def test_a_failed_write_does_not_put_the_secret_in_its_error(harness):
    match_id = await harness.start_match()
    harness.execute_sql(
        "CREATE TRIGGER full BEFORE INSERT ON orders BEGIN SELECT RAISE(FAIL, 'no'); END"
    )
    with pytest.raises(DBAPIError) as caught:
        await harness.referee.submit_order(match_id, ALICE, SetFloor(Floor(185)))
    assert "185" not in str(caught.value)


async def test_a_secret_plan_changes_nothing_that_others_can_see(harness):
    match_id = await harness.start_match()
    before, posts = (
        await harness.repository.load_player_view(match_id, BOB),
        harness.execute_sql("SELECT * FROM posts"),
    )
    await harness.referee.submit_order(match_id, ALICE, SetFloor(Floor(185)))
    assert (await harness.load_view(match_id, ALICE)).plans.floor == Floor(185)
    assert await harness.repository.load_player_view(match_id, BOB) == before
    assert harness.execute_sql("SELECT * FROM posts") == posts


async def test_a_config_is_stored_once_however_many_matches_use_it(harness):
    await harness.start_match()
    ((documents,),) = harness.execute_sql("SELECT count(*) FROM documents")
    await harness.start_match()
    assert harness.execute_sql("SELECT count(*) FROM documents") == [(documents,)]
    await harness.start_match(attack_order="book")
    assert harness.execute_sql("SELECT count(*) FROM documents") == [(documents + 1,)]


async def test_a_match_keeps_its_config_when_the_scenario_of_that_name_changes(harness):
    today = load_built_in_scenarios()["spread-out"]
    older = replace(today, scenario=today.scenario.model_copy(update={"summary": "Last year's."}))
    players = [Player(seat=seat, user_id=user_id, name="x") for seat, user_id in enumerate(USERS)]
    row = MatchRow(guild_id=GUILD_ID, thread_id=5, players=players)
    row.options = MatchOptions("spread-out")
    async with harness.referee.open_transaction() as session:
        await harness.referee.open_match(session, row, older)
    newer = await harness.start_match()
    async with open_harness(harness.path) as restarted:
        assert (await restarted.load_view(row.id)).config == older
        assert (await restarted.load_view(newer)).config == today


async def test_a_finished_match_has_no_clock_running(harness):
    match_id = await harness.start_match()
    await harness.referee.submit_order(match_id, ALICE, Concede())
    assert await harness.deadline_scheduler.process_timers() is None
    assert harness.execute_sql("SELECT winner FROM matches") == [(1,)]


async def test_fetching_a_match_directly_agrees_with_a_session(harness):
    def list_column_values(model):
        return model and [repr(getattr(model, column.key)) for column in model.__table__.columns]

    alone, in_a_round = await harness.start_match(), await harness.start_match()
    async with harness.db.write() as session:
        days = {"first_day": date(2027, 1, 1), "last_day": date(2027, 1, 14)}
        options = MatchOptions("spread-out")
        round_ = Round(guild_id=GUILD_ID, channel_id=2, label="R", note="", options=options, **days)
        (await matches.get_match(session, in_a_round)).round = round_
    for match_id in (alone, in_a_round):
        async with harness.db.read() as session:
            both = (
                await matches.get_match(session, match_id),
                matches.get_match_sync(harness.db, match_id),
            )
        slow, quick = (
            [list_column_values(model) for model in (row, row.round, *row.players)] for row in both
        )
        assert quick == slow
        assert (quick[1] is None) == (match_id == alone)


async def test_a_row_can_be_fetched_before_any_session_has_been_used(harness):
    match_id = await harness.start_match()
    script = "import sys, pathlib, db.database, db.matches"
    script += "; opened = db.database.Database(pathlib.Path(sys.argv[1]))"
    script += f"; sys.exit(len(db.matches.get_match_sync(opened, {match_id}).players))"
    child = await asyncio.create_subprocess_exec(sys.executable, "-c", script, harness.path)
    assert await child.wait() == 2
