"""Interactions that exceed the rate limit, or whose replies Discord rejects."""

import asyncio

from bot.access.user_throttle import (
    BURST_COUNT,
    MAX_IN_PROGRESS_COUNT,
    MAX_TRACKED_USER_COUNT,
    ThrottleDecision,
    UserThrottle,
)
from tests.bot.harness import execute_sql


def get_latest_order_number(server):
    return execute_sql(server.bot.db.path, "SELECT latest FROM matches")[0][0]


def inject_error(server, method, path, status, code, times=1):
    server.env.inject_error(method, path, status=status, code=code, times=times)


async def test_an_order_whose_answer_cannot_be_given_counts_exactly_once(server):
    opener, opponent = await server.advance_to_bidding()
    before = get_latest_order_number(server)
    inject_error(server, "POST", "/interactions/*", 404, 10062)
    assert not (await opener.member.slash(server.thread, "bid", tons="300")).acknowledged
    assert get_latest_order_number(server) == before, (
        "Discord said that it failed, so it will be typed again"
    )

    inject_error(server, "PATCH", "/webhooks/*", 401, 50027)
    await opener.member.slash(server.thread, "bid", tons="300")
    assert get_latest_order_number(server) == before + 1
    assert "300" in opponent.get_prompt()

    prompt = opponent.get_prompt()
    inject_error(server, "POST", "/interactions/*", 404, 10062)
    inject_error(server, "PATCH", "/webhooks/*", 404, 10015)
    assert not (await opponent.member.click(prompt.message, label="Bid 295")).acknowledged
    assert get_latest_order_number(server) == before + 2
    assert (await prompt.click_button("Bid 295")).is_refused
    assert get_latest_order_number(server) == before + 2

    inject_error(server, "POST", "/interactions/*", 404, 10062)
    assert not (await opener.member.click(opener.get_prompt().message, label="Bid…")).acknowledged
    inject_error(server, "POST", "/interactions/*", 404, 10062)
    assert not await opener.member.autocomplete(server.thread, "reopen", "match", "")


async def test_a_user_over_the_rate_limit_is_refused_and_then_ignored_while_others_are_served(
    server,
):
    await server.start_match()
    await server.env.advance_time(1)
    alice, outcomes = server.alice, []
    for _ in range(BURST_COUNT + 6):
        await server.env.advance_time(0.002)
        result = await alice.member.slash(server.thread, "matches")
        outcomes.append(result.acknowledged and alice.get_reply(result, False).is_refused + 1)
    assert outcomes == [1] * BURST_COUNT + [2] * 3 + [False] * 3
    assert "faster than I can go" in alice.list_messages()[-1]
    assert not (await alice.member.click(alice.get_prompt().message, label="Ready")).acknowledged
    assert await alice.list_suggestions("reopen", "match"), "typing has its own allowance"
    assert "✅" in await server.bob.run_command("ready")
    await server.env.advance_time(1)
    assert "✅" in await alice.get_prompt().click_button("Ready")


async def test_concurrent_interactions_are_limited_per_user(server, monkeypatch):
    release_event, list_match_infos = asyncio.Event(), server.bot.match_repository.list_match_infos

    async def hold_alice_query(user_id, guild_id):
        if user_id == server.alice.id:
            await server.env.external_wait(release_event.wait(), reason="a slow answer")
        return await list_match_infos(user_id, guild_id)

    monkeypatch.setattr(server.bot.match_repository, "list_match_infos", hold_alice_query)
    for _ in range(MAX_IN_PROGRESS_COUNT):
        await server.alice.member.slash(server.channel, "matches")
    assert (await server.alice.run_command("help")).is_refused
    assert "Your matches" in await server.bob.run_command("matches")
    release_event.set()
    await server.env.settle()
    assert not (await server.alice.run_command("help")).is_refused


def test_a_fast_player_is_never_refused_and_old_quotas_are_evicted():
    quotas = UserThrottle()
    # Panels of a dozen taps, four a second, with three seconds to read each new one.
    timestamps = [1.8e9 + 6 * panel + tap / 4 for panel in range(100) for tap in range(12)]
    assert {quotas.get_quota(0).check_request(timestamp) for timestamp in timestamps} == {
        ThrottleDecision.SERVE
    }
    first = quotas.get_quota(0)
    for user in range(1, MAX_TRACKED_USER_COUNT + 1):
        quotas.get_quota(user)
    assert quotas.get_quota(0) is not first
