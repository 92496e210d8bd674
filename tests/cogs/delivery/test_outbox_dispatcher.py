"""Pending posts are delivered once and in order, despite Discord and rendering errors."""

import pytest

from cogs.delivery.registry import AFTER_SEND_HOOKS
from db.outbox import PostKind
from tests.bot.harness import execute_sql
from tests.bot.match_setup import advance_until, place_attacker_adjacent
from tests.cogs.fault_injection import (
    count_pending_posts,
    enqueue_and_dispatch_post,
    inject_post_error,
    inject_post_timeout,
    slow_retries,  # noqa: F401
    start_match_with_note,
)
from tests.cogs.playing import PlayStyle, submit_by_components

pytestmark = pytest.mark.usefixtures("slow_retries")


async def submit_ready(server, user, thread=None):
    assert "✅" in await user.run_command("ready", thread)


@pytest.mark.parametrize(("status", "code"), [(503, 0), (429, 0)])
async def test_a_failing_thread_blocks_no_other_and_catches_up_in_order(server, status, code):
    await start_match_with_note(server)
    failing_thread = server.thread
    await start_match_with_note(server)
    post_count, attempt_count = (
        len(server.alice.list_posts(failing_thread)),
        len(server.list_sent_payloads(failing_thread)),
    )
    inject_post_error(server, failing_thread, status, code, times=4)
    for thread in (failing_thread, server.thread):
        await submit_ready(server, server.alice, thread)
        await submit_ready(server, server.bob, thread)
    assert "open the bidding" in server.alice.get_last_post()
    assert len(server.alice.list_posts(failing_thread)) == post_count
    assert len(server.list_sent_payloads(failing_thread)) == attempt_count + 2, (
        "only its own news hurries a failing thread"
    )

    await server.advance_hours(1)
    prompt, resumed = server.alice.list_posts(failing_thread)[post_count:]
    assert "you have your whole time" in resumed
    assert "open the bidding" in prompt, "the first prompt was posted, and then edited"
    *retry_nonces, last_nonce = [
        post["nonce"] for post in server.list_sent_payloads(failing_thread)[attempt_count:]
    ]
    assert len(retry_nonces) == 5
    assert len(set(retry_nonces)) == 1
    assert last_nonce not in retry_nonces
    assert count_pending_posts(server) == 0


async def test_retries_grow_rarer_until_they_are_hourly(server):
    await start_match_with_note(server)
    inject_post_error(server, server.thread, 503, times=None)
    await submit_ready(server, server.alice)
    await server.advance_hours(2)
    attempt_count = len(server.list_sent_payloads())
    assert attempt_count < 10
    await server.advance_hours(3)
    assert len(server.list_sent_payloads()) == attempt_count + 3


async def test_a_pending_post_is_sent_after_a_restart_with_the_same_nonce(server):
    await start_match_with_note(server)
    inject_post_error(server, server.thread, 503)
    await submit_ready(server, server.alice)
    post_count = len(server.alice.list_posts())
    await server.restart_bot()
    assert len(server.alice.list_posts()) == post_count + 1
    assert server.list_sent_payloads()[-1]["nonce"] == server.list_sent_payloads()[-2]["nonce"]


async def test_a_post_that_got_no_answer_is_looked_for_before_it_is_sent_again(server):
    await start_match_with_note(server)
    post_count = len(server.alice.list_posts())
    inject_post_timeout(server, server.thread, is_delivered=True)
    await submit_ready(server, server.alice)
    await server.spectator.member.send(server.thread, "Good luck")
    assert count_pending_posts(server) == 1
    await server.restart_bot(downtime_seconds=3 * 24 * 3600)
    assert len(server.alice.list_posts()) == post_count + 2
    assert count_pending_posts(server) == 0


async def test_neither_an_identical_post_nor_a_reply_is_mistaken_for_a_lost_post(server):
    await server.start_match(hours=100)
    bob = server.bob
    await server.advance_hours(76)
    (reminder,) = bob.list_posts(bob.dm)
    inject_post_timeout(server, bob.dm, is_delivered=False)
    await server.advance_hours(24.01)
    await bob.run_command("status", bob.dm)  # creates an edited bot message after the attempt
    assert count_pending_posts(server) == 1
    await server.advance_hours(0.1)
    reminders = [post for post in bob.list_posts(bob.dm) if "You are awaited" in post]
    assert len(reminders) == 2
    assert reminder.text in reminders[0]

    await enqueue_and_dispatch_post(server, PostKind.NOTE, server.thread, text="Twins", ping=[])
    inject_post_timeout(server, server.thread, is_delivered=False)
    await enqueue_and_dispatch_post(server, PostKind.NOTE, server.thread, text="Twins", ping=[])
    assert count_pending_posts(server) == 1
    await server.restart_bot()
    assert [post.text.strip() for post in bob.list_posts()[-2:]] == ["Twins", "Twins"]
    dm_requests = [
        request for request in server.env.http_requests if request.path == "/users/@me/channels"
    ]
    assert len(dm_requests) == 2, "one for each player"


async def test_an_after_send_hook_is_retried_without_its_post_and_dropped_if_it_keeps_failing(
    server, monkeypatch, error_log
):
    await server.start_match()
    failures, message_ids = [TimeoutError(), *map(KeyError, "abc")], []

    async def run_failing_hook(bot, post, message_id):
        if post.details["text"] == "Once":
            message_ids.append(message_id)
            raise failures.pop(0)

    monkeypatch.setitem(AFTER_SEND_HOOKS, PostKind.NOTE, run_failing_hook)
    await enqueue_and_dispatch_post(server, PostKind.NOTE, server.thread, text="Once", ping=[])
    await submit_ready(server, server.alice)
    assert "Once" in server.alice.get_last_post(), "nothing passes it while it is being tried"
    await server.advance_hours(1)
    (sent_post,) = [post for post in server.alice.list_posts() if "Once" in post]
    assert message_ids == [sent_post.message.id] * 4
    assert len(error_log.pop_errors()) == 3
    assert count_pending_posts(server) == 0


async def test_a_post_that_discord_will_never_take_does_not_block_the_next(server, error_log):
    await start_match_with_note(server)
    inject_post_error(server, server.thread, 400, 200000)
    await submit_ready(server, server.alice)
    assert "Try /status" in server.alice.get_last_post()
    await submit_ready(server, server.bob)
    assert "open the bidding" in server.alice.get_last_post()
    assert len(error_log.pop_errors()) == 1


async def test_reminders_that_are_held_up_arrive_as_one(server):
    await server.start_match(hours=1)
    inject_post_error(server, server.bob.dm, 503, times=5)
    await server.advance_hours(3.5)
    assert len(server.bob.list_messages(server.bob.dm)) == 1


@pytest.mark.pictures
async def test_a_picture_that_cannot_be_drawn_still_sends_the_text(server, error_log):
    server.bot.render_queue.close()
    await server.start_match()
    briefing, prompt = server.alice.list_posts()
    assert "Match 1" in briefing
    assert not briefing.message.attachments
    assert "Ready" in prompt.buttons
    (logged,) = error_log.pop_errors()
    assert "A picture could not be drawn" in logged


async def fetch_roll_logs(server):
    posts = [post for post in server.spectator.list_posts() if "Every roll" in post.buttons]
    return [(await post.click_button("Every roll")).text for post in posts]


async def test_a_finished_match_keeps_one_snapshot_a_turn_and_all_its_rolls(server):
    bidder, _ = await server.advance_to_deployment("shiny-beast")
    await advance_until(server, lambda state: state.phase == "movement")
    await place_attacker_adjacent(server)
    await advance_until(server, lambda state: state.phase != "movement")
    for user in await server.list_awaited_users():
        await submit_by_components(user, PlayStyle(should_attack=True))
    await advance_until(server, lambda state: state.turn == 2)
    while_playing = await fetch_roll_logs(server)
    await (await bidder.run_command("concede")).click_button("Yes")
    path = server.bot.db.path
    assert execute_sql(path, "SELECT turn FROM snapshots ORDER BY number") == [
        (0,),
        (1,),
        (2,),
        (2,),
    ]
    assert execute_sql(path, "SELECT * FROM drafts") == []

    await server.restart_bot()
    logs = await fetch_roll_logs(server)
    assert logs
    assert all(log.startswith("Every roll") for log in logs)
    assert logs == while_playing
