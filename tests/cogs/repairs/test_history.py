"""A match's history names a concession, and credits each order to whoever gave it."""

import pytest

from scenarios.model.state import DecisionKind
from tests.cogs.repairs.test_repairs import find_last_post, rewind_match, run_repair, set_up_battle
from tests.cogs.tournaments import concede_match


async def list_steps(server):
    return await server.organizer.list_suggestions("repair rewind", "before")


async def test_a_rewind_names_the_concession_that_it_takes_back(server):
    await server.advance_to_bidding()
    await concede_match(server.alice, server.thread)
    step, *_ = await list_steps(server)
    assert step.endswith("Bidding · Alice conceded")
    question = await run_repair(server.organizer, "rewind", before=step)
    result = "The result: a win for **Bob** (Alice conceded)."
    assert f"**This would no longer count**\n{result}" in question
    await question.click_button("Yes")
    assert "Alice conceded" in find_last_post(server.bob, "**Repair**")
    assert f"~~{result}~~" in find_last_post(server.bob, "took back")


async def test_a_forfeit_is_named_before_a_rewind_and_after_that_is_taken_back(server):
    await server.start_match(when_late="forfeit", misses=1, hours=1)
    await server.alice.get_prompt().click_button("Ready")
    await server.bob.get_prompt().click_button("Ready")
    (late_user,) = await server.list_awaited_users()
    await server.advance_hours(2)
    step, *_ = await list_steps(server)
    assert step.endswith(f"{late_user.name} ran out of time")
    await (await rewind_match(server.organizer, step)).click_button("Take the rewind back")
    assert "ran out of time" in find_last_post(late_user, "Victory")


async def test_a_rewind_lists_a_corrected_result_as_lost(server):
    await server.advance_to_bidding()
    await concede_match(server.alice, server.thread)
    await run_repair(server.organizer, "correct", result="draw")
    question = await run_repair(server.organizer, "rewind", before=(await list_steps(server))[0])
    assert "The result: a draw (the ruling)." in question


@pytest.mark.parametrize("is_rewound", [False, True])
async def test_the_orders_of_a_replaced_player_are_the_predecessors(server, is_rewound):
    (opener, opponent), carol = await server.advance_to_bidding(), await server.add_member("Carol")
    await opener.run_command("bid", tons="250")
    await opponent.run_command("bid", tons="245")
    await run_repair(server.organizer, "replace", player=opener.name, substitute=carol.member)
    if is_rewound:  # to before the replacement, which stays in effect
        await rewind_match(server.organizer, "4")
        await opponent.run_command("bid", tons="240")
    bid = "**Carol's predecessor** bids **250 tons**"
    panel = await carol.run_command("orders")
    assert bid in panel
    assert "**Carol** bids" not in panel
    assert "**Carol** takes over" in panel
    assert "Your last order" not in panel

    await carol.run_command("bid", tons="235")
    question = await run_repair(server.organizer, "rewind", before="3")
    assert bid in question
    assert "**Carol** bids **235" in question
    assert "takes over" not in question
    await question.click_button("Yes")
    undone = find_last_post(carol, "took back")
    assert bid in undone
    assert "takes over" not in undone


async def test_the_full_log_credits_an_opened_secret_to_the_predecessor(server, fixed_scenarios):
    (_, hunters), carol = (
        await set_up_battle(server, DecisionKind.FIRE),
        await server.add_member("Carol"),
    )
    await hunters.submit_order("fire", mech="H1", target="W1")
    await run_repair(server.organizer, "replace", player=hunters.name, substitute=carol.member)
    await run_repair(server.organizer, "decide", result="draw")
    log = await find_last_post(carol, "A draw").click_button("Every roll")
    assert "weapon attacks sealed by **Carol's predecessor**" in log
    proofs = (await log.message.attachments[0].read()).decode()
    assert "attacks, sealed by Carol's predecessor" in proofs
