"""A rewind is previewed with the orders that it discards, and can be reverted."""

from bot.cli.main import main
from tests.cogs.matches.test_requests import start_organizer_match
from tests.cogs.matches.test_undo import list_bid_amounts, start_with_two_bids
from tests.cogs.repairs.test_repairs import (
    find_last_post,
    load_match_info,
    rewind_match,
    run_repair,
)


async def test_a_rewind_lists_the_affected_orders_and_waits(server):
    opener, opponent = await start_with_two_bids(server)
    post_count = len(opener.list_posts())
    question = await run_repair(server.organizer, "rewind", before="3")
    assert question.is_private
    assert "plans would be cancelled" in question
    assert "bids **250 tons**" in question
    assert "bids **245 tons**" in question
    assert "Nothing has changed" in await question.click_button("No")
    assert await list_bid_amounts(server) == [250, 245]
    assert len(opponent.list_posts()) == post_count


async def test_a_rewind_is_not_confirmed_once_there_is_more_to_lose(server):
    opener, _ = await start_with_two_bids(server)
    question = await run_repair(server.organizer, "rewind", before="3")
    await opener.run_command("bid", tons="240")
    assert "moved on" in await question.click_button("Yes")
    assert await list_bid_amounts(server) == [250, 245, 240]


async def test_a_rewind_is_taken_back_with_the_plans_that_it_cancelled(server):
    opener, opponent = await start_with_two_bids(server)
    await opponent.submit_order("floor", tons="150")
    receipt = await rewind_match(server.organizer, "3")
    assert await list_bid_amounts(server) == []
    await server.restart_bot()
    assert "✅" in await receipt.click_button("Take the rewind back")
    assert "take back the rewind" in find_last_post(opener, "**Repair**")
    assert "your plans are as they were" in opponent.get_last_post(opponent.dm)
    await opener.run_command("bid", tons="240")
    assert await list_bid_amounts(server) == [250, 245, 240, 235]
    suggestions = await server.organizer.list_suggestions("repair rewind", "before")
    assert [suggestion.split()[1] for suggestion in suggestions] == ["7", "4", "3"]


async def test_a_rewind_stands_once_play_has_gone_on(server):
    opener, _ = await start_with_two_bids(server)
    receipt = await rewind_match(server.organizer, "3")
    await opener.run_command("bid", tons="300")
    assert "can no longer be taken back" in await receipt.click_button("Take the rewind back")
    assert await list_bid_amounts(server) == [300]


async def test_a_reopening_is_taken_back_from_the_list_and_the_record_holds(server, tmp_path):
    organizer, (opener, _) = server.organizer, await start_with_two_bids(server)
    await (await opener.run_command("concede")).click_button("Yes")
    winner, server.bot.referee.generate_seed = (
        (await load_match_info(server)).winner,
        lambda: "second",
    )
    await rewind_match(organizer, (await organizer.list_suggestions("repair rewind", "before"))[0])
    assert not (await load_match_info(server)).is_over
    newest, *_ = await organizer.list_suggestions("repair rewind", "before")
    assert newest.endswith("the rewind")
    await rewind_match(organizer, newest)
    assert (await load_match_info(server)).is_over
    assert (await load_match_info(server)).winner == winner
    (tmp_path / "record.json").write_bytes(
        await opener.get_last_post().message.attachments[-1].read()
    )
    assert main(["verify", str(tmp_path / "record.json")]) == 0


async def test_a_confirmed_rewind_of_ones_own_match_still_needs_the_opponent(server):
    judy, bob = await start_organizer_match(server), server.bob
    for user in (judy, bob):
        await user.get_prompt().click_button("Ready")
    opener = judy if (await judy.load_view()).decision else bob
    await opener.run_command("bid", tons="250")
    assert "asked in its thread" in await rewind_match(judy, "3")
    assert await list_bid_amounts(server) == [250]
    await bob.get_last_post().click_button("Agree")
    assert await list_bid_amounts(server) == []
