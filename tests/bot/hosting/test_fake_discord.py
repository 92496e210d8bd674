"""The fake Discord server enforces Discord's rules, which other tests and benchmarks rely on."""

import asyncio

import aiohttp
import pytest

from tests.fake_discord import APPLICATION_ID, CHANNEL_ID, TOKEN, User, open_fake_discord


@pytest.fixture
async def api():
    async with open_fake_discord() as fake_discord, aiohttp.ClientSession() as session:

        async def send_request(method, path, **body):
            url, login = f"http://{fake_discord.address}/api/v10{path}", f"Bot {TOKEN}"
            async with session.request(
                method, url, json=body, headers={"Authorization": login}
            ) as response:
                return response.status, await response.json()

        send_request.stand_in = fake_discord
        yield send_request


async def test_a_nonce_stops_a_repeat_until_it_expires_and_history_does_not_show_it(api):
    post = {"content": "Hello ", "nonce": "n", "enforce_nonce": True}
    api.stand_in.faults.inject_error("POST /channels/*/messages", 503, takes_effect=True)
    assert (await api("POST", "/channels/5/messages", **post))[0] == 503
    _, first = await api("POST", "/channels/5/messages", **post)
    api.stand_in.state.expire_nonces()
    _, second = await api("POST", "/channels/5/messages", **post)
    _, history = await api("GET", "/channels/5/messages")
    assert [message["id"] for message in history] == [second["id"], first["id"]]
    assert history[0]["content"] == "Hello"
    assert "nonce" not in history[0]


async def test_a_message_has_one_thread_which_shares_its_id(api):
    _, message = await api("POST", f"/channels/{CHANNEL_ID}/messages", content="Challenge")
    path = f"/channels/{CHANNEL_ID}/messages/{message['id']}/threads"
    assert (await api("POST", path, name="Match"))[1]["id"] == message["id"]
    assert (await api("POST", path, name="Match"))[1]["code"] == 160004


async def test_the_sixth_post_and_the_fifty_first_request_wait_but_replies_do_not(api):
    posts = await asyncio.gather(*(api("POST", "/channels/5/messages") for _ in range(6)))
    assert sorted(status for status, _ in posts) == [200] * 5 + [429]
    overall = api.stand_in.limits.global_bucket = type(api.stand_in.limits.global_bucket)(50, 600)
    assert [overall.try_acquire() for _ in range(50)] == [True] * 50
    status, error_body = await api("GET", "/users/@me")
    assert status == 429
    assert error_body["global"]
    assert error_body["retry_after"] > 0
    interaction = await api.stand_in.interactions.send_command(User(7, "Alice"), 5, "status")
    assert (await api("POST", f"/interactions/{interaction.id}/{interaction.id}/callback", type=5))[
        0
    ] == 200


async def test_an_interaction_is_acknowledged_once_and_within_three_seconds(api):
    prompt, late = [
        await api.stand_in.interactions.send_command(User(7, "Alice"), 5, "status") for _ in "ab"
    ]
    late.sent_at -= 3
    codes = [
        (await api("POST", f"/interactions/{interaction.id}/{interaction.id}/callback", type=5))[
            1
        ].get("code")
        for interaction in (prompt, prompt, late)
    ]
    assert codes == [None, 40060, 10062]
    await api("PATCH", f"/webhooks/{APPLICATION_ID}/{prompt.id}/messages/@original", content="Done")
    assert (await prompt.wait_for_reply()).content == "Done"
