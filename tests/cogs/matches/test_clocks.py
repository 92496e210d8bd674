"""Deadlines, reminders, the three timeout policies, outages and pauses, in Discord."""

import re
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from scenarios.model.state import DecisionKind
from tests.bot.match_setup import advance_until, place_attacker_adjacent
from tests.cogs.playing import PlayStyle, submit_by_components
from tests.cogs.server import HOUR

START_TIMESTAMP = datetime(2026, 1, 1, tzinfo=UTC).timestamp()
PAUSED = "The clock is paused"


def get_elapsed_hours(timestamp):
    """Return the hours from `START_TIMESTAMP` to `timestamp`, rounded to the minute."""
    return round((timestamp - START_TIMESTAMP) / 60) / 60


def parse_deadline_hours(message):
    return [get_elapsed_hours(int(text)) for text in re.findall(r"<t:(\d+):R>", message.text)]


def list_reminders(user):
    return [message for message in user.list_messages(user.dm) if "You are awaited" in message]


def list_reminder_hours(user):
    return [
        get_elapsed_hours(reminder.message.created_at.timestamp())
        for reminder in list_reminders(user)
    ]


def find_posts(server, text):
    return [post for post in server.spectator.list_posts() if text in post]


async def start_match_awaiting_bob(server, **options):
    await server.start_match(**options)
    await server.alice.get_prompt().click_button("Ready")


async def pause_by_agreement(server):
    await server.bob.run_command("pause")
    await server.alice.get_last_post().click_button("Agree")


async def test_each_decision_has_the_full_limit_shown_as_a_timestamp(server):
    await server.start_match(hours=12)
    assert parse_deadline_hours(server.alice.get_prompt()) == [12, 12]
    await server.advance_hours(2)
    await server.alice.get_prompt().click_button("Ready")
    assert parse_deadline_hours(server.alice.get_prompt()) == [12]
    await server.advance_hours(3)
    await server.bob.get_prompt().click_button("Ready")
    assert parse_deadline_hours(server.alice.get_prompt()) == [17]


async def test_one_reminder_names_every_match_that_waits(server):
    await start_match_awaiting_bob(server)
    await server.advance_hours(0.5)
    await start_match_awaiting_bob(server)
    await server.start_match()
    await server.bob.get_prompt().click_button("Ready")
    await server.advance_hours(19)
    (reminder,) = list_reminders(server.bob)
    assert list_reminder_hours(server.bob) == [18]
    assert re.findall(r"\*\*Match (\d)", reminder.text) == ["2", "1"]
    assert parse_deadline_hours(reminder) == [24.5, 24]
    assert "Ready" in (await reminder.click_button("Match 1")).buttons
    assert "You are awaited in 1 match" in list_reminders(server.alice)[0]


async def test_by_default_a_late_player_is_only_reminded_and_ever_less_often(server):
    await start_match_awaiting_bob(server, hours=8)
    await server.advance_hours(20)
    await server.restart_bot()
    await server.bob.run_command("reminders", time_zone="Asia/Tokyo")
    await server.advance_hours(50)
    assert list_reminder_hours(server.bob) == [6, 8, 16, 32, 64]
    assert list_reminders(server.alice) == []
    assert "✅" in await server.bob.get_prompt().click_button("Ready")


async def test_quiet_hours_apply_in_the_players_own_zone_across_a_restart(server):
    await start_match_awaiting_bob(server, hours=8)
    reply = await server.bob.run_command(
        "reminders", time_zone="new york", quiet_from=22, quiet_until=8
    )
    assert "America/New\\_York" in reply
    assert "22:00 to 8:00" in reply
    await server.advance_hours(7)
    await server.restart_bot()
    await server.advance_hours(33)
    # The quiet hours are 03:00 to 13:00 UTC. The warning precedes them, and the notice of the miss
    # follows.
    assert list_reminder_hours(server.bob) == [2.75, 13, 26]


async def test_quiet_hours_end_by_local_time_when_summer_time_begins(server):
    berlin = ZoneInfo("Europe/Berlin")
    start_time = datetime(2026, 3, 28, 17, tzinfo=berlin)
    await server.advance_hours(get_elapsed_hours(start_time.timestamp()))
    await start_match_awaiting_bob(server, hours=8)
    await server.bob.run_command(
        "reminders", time_zone="Europe/Berlin", quiet_from=22, quiet_until=8
    )
    await server.advance_hours(16)
    sent = [
        reminder.message.created_at.astimezone(berlin) for reminder in list_reminders(server.bob)
    ]
    assert [f"{moment:%d %H:%M %Z}" for moment in sent] == ["28 21:45 CET", "29 08:00 CEST"]


async def test_giving_up_quiet_hours_brings_the_reminder_that_they_held_back(server):
    await start_match_awaiting_bob(server)
    await server.bob.run_command("reminders", quiet_from=17, quiet_until=22)
    await server.advance_hours(19)
    await server.bob.run_command("reminders", quiet_from=0, quiet_until=0)
    await server.advance_hours(4)
    assert list_reminder_hours(server.bob) == [19]


@pytest.mark.parametrize("options", [{"time_zone": "Terra/Unity City"}, {"quiet_from": 22}])
async def test_reminder_settings_that_make_no_sense_are_refused(server, options):
    assert (await server.bob.run_command("reminders", server.bob.dm, **options)).is_refused
    reply = await server.bob.run_command("reminders", server.bob.dm)
    assert "**UTC**" in reply
    assert "**none**" in reply


async def test_a_snooze_puts_off_reminders_but_not_the_clock(server):
    await start_match_awaiting_bob(server, hours=8)
    await server.advance_hours(7)
    assert parse_deadline_hours(await list_reminders(server.bob)[0].click_button("Snooze")) == [15]
    await server.restart_bot()
    await server.advance_hours(9)
    assert list_reminder_hours(server.bob) == [6, 15]
    assert "(1 miss)" in await server.bob.run_command("status")


async def test_ending_a_snooze_brings_the_reminder_that_it_held_back(server):
    await start_match_awaiting_bob(server, hours=8)
    await server.bob.run_command("snooze", hours=100)
    await server.advance_hours(10)
    assert "on again" in await server.bob.run_command("snooze", hours=0)
    assert list_reminder_hours(server.bob) == [10]


async def test_with_closed_dms_the_reminder_goes_to_each_thread_whose_clock_runs(server):
    await start_match_awaiting_bob(server, hours=8)
    running = server.thread
    await start_match_awaiting_bob(server, hours=8)
    await pause_by_agreement(server)
    server.bob.close_dms()
    await server.advance_hours(7)
    assert f"<@{server.bob.id}> ⏰ This match is waiting" in server.bob.get_last_post(running)
    assert server.list_sent_payloads(running)[-1]["allowed_mentions"]["users"] == [server.bob.id]
    assert PAUSED in server.bob.get_last_post()
    assert len(server.list_sent_payloads(server.bob.dm)) == 1


async def test_every_kind_of_decision_has_a_default_order(server):
    defaulted_kinds = set()

    async def expire_clocks_until(last_kind):
        while last_kind not in defaulted_kinds:
            await server.alice.run_command("resume")  # the match pauses if both players seem absent
            await server.alice.run_command(
                "snooze", hours=0
            )  # only the bot's own timers can be skipped
            before = (await server.spectator.load_view()).pending_decisions
            await server.advance_hours(1)
            if "You both seem to be away" not in server.alice.get_last_post():
                assert (await server.spectator.load_view()).pending_decisions != before
                defaulted_kinds.add(before[0].kind)

    await server.start_match("spread-out", hours=1, when_late="default order")
    await expire_clocks_until(DecisionKind.MOVE)
    await (await server.alice.run_command("concede")).click_button("Yes")
    await server.start_match("shiny-beast", hours=1, when_late="default order")
    await advance_until(server, lambda state: state.turn == 1)
    await expire_clocks_until(DecisionKind.POSSESS)
    await place_attacker_adjacent(server)
    await advance_until(server, lambda state: state.phase != "movement")
    await expire_clocks_until(DecisionKind.PHYSICAL)
    await (await server.alice.run_command("concede")).click_button("Yes")
    for mission, last_kind in (
        ("king-of-the-hill", DecisionKind.PLACE),
        ("headhunt", DecisionKind.CHOOSE),
    ):
        await server.start_match(mission, hours=1, when_late="default order")
        await expire_clocks_until(last_kind)
        await (await server.alice.run_command("concede")).click_button("Yes")
    assert defaulted_kinds == set(DecisionKind)


async def test_a_match_that_both_have_left_is_paused_rather_than_played_for_ever(server):
    await server.start_match("shiny-beast", hours=1, when_late="default order")
    await server.advance_hours(100)
    assert "You both seem to be away" in server.alice.get_last_post()
    assert set(server.list_pinged_users()) == {server.alice, server.bob}
    assert len(find_posts(server, "default order has been played")) == 6

    await server.bob.run_command("resume")
    assert parse_deadline_hours(server.bob.get_prompt()) == [101]
    await server.advance_hours(1)
    assert len(find_posts(server, "default order has been played")) == 7


async def test_a_player_who_is_there_keeps_the_match_going_against_one_who_is_not(server):
    bidder, opponent = await server.advance_to_deployment(hours=1, when_late="default order")
    for _ in range(5):
        while bidder in await server.list_awaited_users():
            await submit_by_components(bidder, PlayStyle(["Locust"]))
        await server.advance_hours(1)
    notes = find_posts(server, "default order has been played")
    assert len(notes) == 5
    assert all(f"<@{opponent.id}>" in note for note in notes)


async def test_the_last_miss_allowed_forfeits_the_match(server):
    await start_match_awaiting_bob(server, hours=2, when_late="forfeit", misses=2)
    await server.advance_hours(3)
    assert "miss 1 of the 2" in server.bob.get_last_post()
    assert parse_deadline_hours(server.bob.get_prompt()) == [4]
    assert server.list_pinged_users() == [server.bob]
    await server.advance_hours(1)
    victory = f"**Victory** for <@{server.alice.id}>. <@{server.bob.id}> ran out of time."
    assert victory in server.spectator.get_last_post()
    before = list_reminder_hours(server.bob)
    await server.advance_hours(100)
    assert list_reminder_hours(server.bob) == before == [1.5, 3.5]


async def test_conceding_after_a_miss_is_not_called_running_out_of_time(server):
    await start_match_awaiting_bob(server, hours=2, when_late="forfeit", misses=2)
    await server.advance_hours(3)
    await (await server.bob.run_command("concede")).click_button("Yes")
    assert f"<@{server.bob.id}> conceded" in server.spectator.get_last_post()


async def test_two_who_would_forfeit_together_lose_only_once_the_other_is_back(server):
    await server.start_match(hours=2, when_late="forfeit", misses=1)
    await server.advance_hours(10)
    assert "You both seem to be away" in server.spectator.get_last_post()
    await server.bob.get_prompt().click_button("Ready")
    await server.bob.run_command("resume")
    await server.advance_hours(2)
    assert f"**Victory** for <@{server.bob.id}>" in server.spectator.get_last_post()


async def simulate_clean_stop(server):
    await server.restart_bot(downtime_seconds=50 * HOUR)


async def simulate_crash(server):
    """Restart after 50 hours, from a copy of the database made before the clean shutdown."""
    path = server.bot.db.path
    copy_path = path.with_name("left behind")
    with closing(sqlite3.connect(path)) as live, closing(sqlite3.connect(copy_path)) as copy:
        live.backup(copy)
    await server.bot.release_resources()
    shutil.copy(copy_path, path)
    await server.restart_bot(downtime_seconds=50 * HOUR)


async def simulate_gateway_loss(server):
    for event, hours in (("disconnect", 20), ("disconnect", 30), ("resumed", 0)):
        # SimCord cannot disconnect its gateway, and advances only timers set in this scope.
        with server.env._bot_scope():
            server.bot.dispatch(event)
        await server.env.settle()
        await server.advance_hours(hours)


@pytest.mark.parametrize(
    ("simulate_outage", "elapsed_hours"),
    [(simulate_clean_stop, 5.5), (simulate_crash, 5), (simulate_gateway_loss, 5.5)],
)
async def test_time_that_the_bot_was_down_is_not_held_against_anyone(
    server, simulate_outage, elapsed_hours
):
    await start_match_awaiting_bob(server, hours=8, when_late="forfeit", misses=1)
    await server.advance_hours(5.5)
    await simulate_outage(server)
    assert parse_deadline_hours(await server.bob.run_command("status")) == [
        55.5 + 8 - elapsed_hours
    ]
    await server.advance_hours(8 - elapsed_hours - 0.1)
    assert not find_posts(server, "ran out of time")
    await server.advance_hours(0.2)
    assert find_posts(server, "ran out of time")


async def test_an_agreed_pause_stops_the_clock_until_either_resumes(server):
    await start_match_awaiting_bob(server, when_late="forfeit", misses=1)
    await server.advance_hours(4)
    await server.bob.run_command("pause")
    assert server.list_pinged_users() == [server.alice]
    await server.advance_hours(1)
    await server.alice.get_last_post().click_button("Agree")
    await server.advance_hours(50)
    await server.restart_bot()
    await server.advance_hours(45)
    status = await server.bob.run_command("status")
    assert PAUSED in status
    assert parse_deadline_hours(status) == []
    assert "Bob 5 h" in status
    assert list_reminders(server.bob) == []
    assert (await server.bob.run_command("pause")).is_refused

    await server.alice.run_command("resume")
    assert parse_deadline_hours(server.bob.get_prompt()) == [119]
    assert server.list_pinged_users() == [server.bob]
    assert (await server.alice.run_command("resume")).is_refused
    await server.advance_hours(19)
    assert find_posts(server, "ran out of time")


async def test_ending_a_pause_leaves_the_opponent_a_minimum_time(server):
    await start_match_awaiting_bob(server, hours=8, when_late="forfeit", misses=1)
    await server.advance_hours(7.9)
    await pause_by_agreement(server)
    await server.advance_hours(2.1)
    await server.alice.run_command("resume")
    assert parse_deadline_hours(server.bob.get_prompt()) == [12]


async def test_orders_count_during_a_pause_and_the_next_clock_waits_for_its_end(server):
    await start_match_awaiting_bob(server, hours=8)
    await pause_by_agreement(server)
    await server.bob.get_prompt().click_button("Ready")
    assert "open the bidding" in server.bob.get_prompt()
    assert parse_deadline_hours(server.bob.get_prompt()) == []
    await server.advance_hours(30)
    await server.bob.run_command("resume")
    assert parse_deadline_hours(await server.bob.run_command("status")) == [38]


async def test_only_the_opponent_answers_a_request_to_pause_and_only_once(server):
    await start_match_awaiting_bob(server)
    await server.bob.run_command("pause")
    request = server.alice.get_last_post()
    assert "already asked" in await server.bob.run_command("pause")
    assert "your own request" in await server.bob.get_last_post().click_button("Agree")
    assert "not playing" in await server.spectator.get_last_post().click_button("Agree")
    assert "not playing" in await server.spectator.run_command("pause")
    await request.click_button("Decline")
    assert "declined the pause" in server.bob.get_last_post()
    assert server.list_pinged_users() == [server.bob]
    assert parse_deadline_hours(await server.bob.run_command("status")) == [24]


async def test_two_players_who_both_ask_for_a_pause_have_agreed(server):
    await start_match_awaiting_bob(server)
    await server.bob.run_command("pause")
    request = server.alice.get_last_post()
    assert "✅" in await server.alice.run_command("pause")
    assert PAUSED in server.bob.get_last_post()
    assert (await request.click_button("Agree")).is_refused


async def test_status_shows_the_time_taken_by_each_player(server):
    await server.start_match()
    await server.advance_hours(2)
    await server.alice.get_prompt().click_button("Ready")
    await server.advance_hours(3)
    await server.restart_bot(downtime_seconds=10 * HOUR)
    await server.advance_hours(1)
    status = await server.spectator.run_command("status")
    assert "Time taken: Alice 2 h, Bob 6 h." in status
    assert "Pace: too early to say" in status


async def test_status_says_whether_the_pace_will_fit(server):
    bidder, _ = await server.advance_to_deployment("shiny-beast")
    await advance_until(server, lambda state: state.turn == 2)
    await server.advance_hours(5)
    status = await bidder.run_command("status")
    assert "Pace: 5 h a turn" in status
    assert "14 turns **will fit** in two weeks" in status
    await server.advance_hours(43)
    assert "**will not fit**" in await bidder.run_command("status")
