"""In every background worker, an item that always fails blocks no other item."""

import pytest

from bot.matches.deadline_scheduler import DeadlineScheduler
from bot.privacy import UserDataRemover
from bot.tournament import scheduler
from cogs.delivery import pipeline
from db.outbox import PostKind
from tests.bot.harness import execute_sql
from tests.cogs import tournaments
from tests.cogs.fault_injection import count_pending_posts, enqueue_and_dispatch_post
from tests.cogs.paused_workers import restart_and_wake_workers
from tests.cogs.server import HOUR
from tests.cogs.test_privacy import find_traces


@pytest.fixture(autouse=True)
def long_retry_delay(monkeypatch):
    """SimCord waits in real time for a timer of under two minutes."""
    monkeypatch.setattr("bot.background.isolation.RETRY_SECONDS", 200)


def inject_failure(monkeypatch, owner, name, should_fail):
    """Patch the coroutine function `owner.name` to raise if `should_fail(*arguments)`."""
    original = getattr(owner, name)

    async def call_or_raise(*arguments):
        if should_fail(*arguments):
            raise RuntimeError("injected")
        return await original(*arguments)

    monkeypatch.setattr(owner, name, call_or_raise)


async def remove_data(user):
    await (await (await user.run_command("privacy", user.dm)).click_button("Remove")).click_button(
        "Yes"
    )


async def test_a_failing_concession_blocks_no_vacuum_and_no_other_removal(
    server, monkeypatch, error_log
):
    path, failing_match_ids = server.bot.db.path, {1}
    for user in (server.alice, server.alice, server.bob):
        await user.run_command("practice", server.channel, scenario="spread-out")
    inject_failure(
        monkeypatch,
        UserDataRemover,
        "_concede_match",
        lambda _, match_id, alias: match_id in failing_match_ids,
    )
    live_matches_sql = "SELECT id FROM matches WHERE phase != 'over'"

    await remove_data(server.alice)
    assert find_traces(path, server.alice.id) == []
    await remove_data(server.bob)
    assert execute_sql(path, live_matches_sql) == [(1,)]
    assert all("match 1" in line.partition("\n")[0] for line in error_log.pop_errors())

    failing_match_ids.clear()
    await restart_and_wake_workers(server)
    assert execute_sql(path, live_matches_sql) == []


async def test_a_failing_reminder_blocks_no_other_reminder(server, monkeypatch, error_log):
    await server.start_match(hours=24)
    alice = server.alice
    inject_failure(
        monkeypatch, DeadlineScheduler, "_remind_user", lambda *arguments: arguments[2] == alice.id
    )
    await server.advance_hours(19)
    assert server.list_sent_payloads(server.bob.dm)
    assert not server.list_sent_payloads(alice.dm)
    assert 1 <= len(error_log.pop_errors()) <= 19, "at most one retry an hour"


async def test_a_failing_announcement_blocks_no_other_round(server, monkeypatch, error_log):
    for label in ("Broken", "Sound"):
        preview = await tournaments.preview_round(server, label=label, first_day="January 5")
        await preview.click_button("Post on")
    inject_failure(
        monkeypatch, scheduler, "announce_round", lambda _, round_: round_.label == "Broken"
    )
    await server.restart_bot(downtime_seconds=5 * 24 * HOUR)
    stages = execute_sql(server.bot.db.path, "SELECT label, stage FROM rounds ORDER BY id")
    assert stages == [("Broken", "scheduled"), ("Sound", "announced")]
    assert error_log.pop_errors()


@pytest.mark.parametrize(
    ("step", "is_failing", "expected"),
    [
        (
            "add_player_names",
            lambda _, message_spec, *rest: "Broken" in message_spec.content,
            "could not make",
        ),
        (
            "list_follow_up_writes",
            lambda _, post, *rest: post.details.get("text") == "Broken",
            "Broken",
        ),
    ],
    ids=["before sending", "after sending"],
)
async def test_a_failing_post_blocks_no_later_post_in_its_thread(
    server, slow_retries, monkeypatch, error_log, step, is_failing, expected
):
    await server.start_match()
    inject_failure(monkeypatch, pipeline, step, is_failing)
    for text in ("Broken", "Sound"):
        await enqueue_and_dispatch_post(server, PostKind.NOTE, server.thread, text=text, ping=[])
    await server.advance_hours(0.5)
    notes = [post for post in server.alice.list_posts() if expected in post or "Sound" in post]
    assert [expected in post for post in notes] == [True, False]
    assert count_pending_posts(server) == 0
    assert 1 <= len(error_log.pop_errors()) <= 3
