"""Judge calls, repairs and reported results, in Discord."""

import re
from hashlib import sha256

import pytest

from cogs.interactions.messages import parse_custom_id
from rules.errors import UserError
from scenarios.model.state import DecisionKind
from tests.cogs import tournaments
from tests.cogs.match_setup import set_up_match
from tests.cogs.matches.test_clocks import find_posts, parse_deadline_hours
from tests.cogs.server import HOUR, list_components

POSITIONS = {"W1": "W0910 N", "W2": "W1210 N", "H1": "W0908 S"}


async def set_up_battle(server, until=DecisionKind.MOVE):
    """Set up a match at the decision `until`. Return the Watchers' and the Hunters' users."""
    return await set_up_match(server, ["Hunchback", "Panther"], ["Hunchback"], POSITIONS, until)


async def run_repair(user, subcommand, channel=None, reason="Because", **options):
    return await user.run_command(f"repair {subcommand}", channel, reason=reason, **options)


async def rewind_match(user, before):
    return await (await run_repair(user, "rewind", before=before)).click_button("Yes, rewind")


async def load_match_info(server):
    with server.env.time_context():
        return (await server.bot.match_repository.load_player_view(1, None)).match_info


async def list_hours_taken(server):
    return [round(seat.waited_seconds / HOUR) for seat in (await load_match_info(server)).seats]


async def list_judge_calls(server):
    return await server.bot.repairs.list_open_calls(server.channel.guild.id)


def find_last_post(user, text):
    return next(post for post in reversed(user.list_posts()) if text in post)


def get_notified_ids(server, text):
    payload = next(
        post for post in reversed(server.list_sent_payloads()) if text in (post["content"] or "")
    )
    return {int(user_id) for user_id in payload["allowed_mentions"].get("users", [])}


async def make_organizer(server, name):
    role = server.channel.guild.create_role("Judges")
    await server.env.settle()
    await server.bot.organizers.set_role(server.channel.guild.id, role.id)
    return await server.add_member(name, role)


async def test_a_call_stops_the_clock_but_stalling_gains_nothing(server):
    alice, bob, organizer = server.alice, server.bob, server.organizer
    await server.start_match(hours=12, when_late="forfeit")
    await alice.get_prompt().click_button("Ready")
    assert (await run_repair(organizer, "resume")).is_refused
    assert (await server.spectator.run_command("judge")).is_refused
    await server.advance_hours(10)
    assert "The clock is stopped" in await bob.run_command(
        "judge", bob.dm, reason="@everyone **help**"
    )
    assert get_notified_ids(server, "calls a judge") == {organizer.id, alice.id}
    assert "@everyone" not in alice.get_last_post()
    assert await list_judge_calls(server) == [1]
    assert "still open" in await bob.run_command("judge")
    await server.advance_hours(23)
    assert "you may restart the clock" in await alice.run_command("resume")
    await server.restart_bot()
    await server.advance_hours(1)
    await alice.run_command("resume")
    # Bob keeps his remaining two hours, the 24 hours count as his time, and the call stays open.
    assert parse_deadline_hours(alice.get_prompt()) == [36]
    assert await list_hours_taken(server) == [
        0,
        34,
    ]
    assert await list_judge_calls(server) == [1]

    await run_repair(organizer, "resume", reason="Nothing is wrong")
    assert await list_judge_calls(server) == []
    await bob.run_command("judge")
    await bob.run_command("resume")
    assert await list_judge_calls(server) == []
    assert "does not stop the clock" in await bob.run_command("judge")
    assert not (await load_match_info(server)).paused

    await alice.run_command("judge")
    await run_repair(organizer, "pause", reason="I will look at it")
    assert "An organizer paused" in await alice.run_command("resume")
    assert "only an organizer restarts" in await bob.run_command("status")
    await server.advance_hours(100)
    await run_repair(organizer, "resume")
    assert await list_hours_taken(server) == [0, 34]
    assert parse_deadline_hours(bob.get_prompt()) == [137]

    await bob.run_command("judge")
    await server.advance_hours(5)
    carol = await server.add_member("Carol")
    await run_repair(organizer, "replace", player="Alice", substitute=carol.member)
    assert await list_hours_taken(server) == [0, 0]
    assert not (await load_match_info(server)).paused


async def test_adjustments_are_logged_roll_nothing_and_show_no_secret(server, fixed_scenarios):
    watchers, hunters = await set_up_battle(server, DecisionKind.FIRE)
    organizer = server.organizer
    await watchers.submit_order("fire", mech="W1", target="H1")
    old_prompt, dice_count = hunters.get_prompt(), (await organizer.load_view()).state.counters.dice
    await hunters.run_command("judge")
    await server.advance_hours(3)
    receipt = await run_repair(
        organizer, "position", mech="H1", hex="w0907", facing="se", reason="Typo"
    )
    log = find_last_post(hunters, "**Repair**")
    assert "✅" in receipt
    assert receipt.is_private
    assert f"<@{organizer.id}>" in log
    assert "> Typo" in log
    assert "hex W0908 → W0907; facing S → SE" in log
    assert await list_hours_taken(server) == [0, 0]
    assert await list_judge_calls(server) == []
    assert "declared again" in hunters.get_prompt()
    assert len(await server.list_awaited_users()) == 2
    assert "earlier decision" in await old_prompt.click_button("Declare attacks")
    assert "only an organizer can go back" in await watchers.run_command("undo")

    assert "CT 4 gyro" in await organizer.list_suggestions("repair damage", "hit", "gy", mech="W1")
    await run_repair(organizer, "damage", mech="W1", location="LL", structure=0, hit="CT gyro")
    assert re.search(
        r"standing → prone.*left leg structure 12 → \*\*lost", find_last_post(hunters, "Rep").text
    )
    await run_repair(organizer, "damage", server.channel, mech="W1", mend="CT 4", match=1)
    await run_repair(organizer, "heat", mech="W1", heat=9)
    await run_repair(organizer, "ammo", mech="W1", bin="2", shots=1)
    await run_repair(organizer, "damage", mech="Panther", pilot_hits=6)
    view = await organizer.load_view()
    mech = view.battlefield["W1"]
    assert (mech.crits, mech.heat, mech.ammo, mech.prone) == ((), 9, (5, 1), True)
    assert view.battlefield["W2"].destroyed
    assert view.state.counters.dice == dice_count

    post_count = len(organizer.list_posts())
    for subcommand, options, text in [
        ("heat", {"mech": "W1", "heat": 9}, "change nothing"),
        ("heat", {"mech": "W1", "heat": -1}, "from 0 to"),
        ("heat", {"mech": "W1", "heat": 1, "reason": " "}, "Give a `reason`"),
        ("heat", {"mech": "W1", "heat": 1, "match": 2}, "no match 2"),
        ("position", {"mech": "W1", "hex": "W0907"}, "H1 Hunchback is in W0907"),
        ("damage", {"mech": "W1", "armor": 1}, "which `location`"),
        ("damage", {"mech": "W1", "location": "HD", "armor": 10}, "from 0 to 9"),
        ("ammo", {"mech": "W1", "bin": "AC/20", "shots": 1}, "Which ammo bin"),
        ("correct", {"result": "draw"}, "no result yet"),
        ("rewind", {"before": "999"}, "cannot go back"),
    ]:
        reply = await run_repair(organizer, subcommand, **options)
        assert reply.is_refused
        assert text in reply
    channel, stranger = await server.create_other_guild()
    assert "no match 1" in await run_repair(stranger, "void", channel, match=1)
    assert await stranger.member.autocomplete(channel, "repair void", "match", "") == []
    assert "Only an organizer" in await run_repair(hunters, "void")
    assert await hunters.list_suggestions("repair rewind", "before") == []
    assert len(await organizer.list_suggestions("repair void", "match", "ali")) == 1
    assert len(organizer.list_posts()) == post_count

    await run_repair(organizer, "heat", mech="H1", heat=20)
    newest, *_ = await organizer.list_suggestions("repair rewind", "before", "turn 1 weapon")
    await rewind_match(organizer, newest)
    assert (await organizer.load_view()).state.mechs == view.state.mechs
    assert hunters.list_posts()[-2].text.startswith("↩️ An organizer took back")

    # The replaced player knew the cooling faults, so the substitute chooses them again.
    await hunters.submit_order("fire", mech="H1", target="W1")
    carol = await server.add_member("Carol")
    assert "already plays" in await run_repair(
        organizer, "replace", player=hunters.name, substitute=watchers.member
    )
    await run_repair(organizer, "replace", player=hunters.name, substitute=carol.member)
    view = await carol.load_view()
    assert view.decision.kind is DecisionKind.FAULTS
    assert not view.secrets
    assert get_notified_ids(server, "▶️") == {carol.id}
    assert "not playing" in await hunters.run_command("orders")
    assert not any("turn 30" in message for message in organizer.list_messages())

    suggestions = " ".join(await organizer.list_suggestions("repair rewind", "before"))
    assert "Carol's predecessor (Hunters) has sealed" in suggestions
    assert "the repair to W1" in suggestions

    await run_repair(organizer, "decide", result="Carol wins")
    proofs_text = (
        await (await carol.get_last_post().click_button("Hashes")).message.attachments[0].read()
    ).decode()
    assert "attacks, sealed by Carol's predecessor" in proofs_text
    assert f"sealed by {watchers.name}\n" in proofs_text
    assert (await organizer.list_suggestions("repair rewind", "before"))[0].endswith("the ruling")
    assert "An organizer has decided it" in carol.get_last_post()
    assert "pilot killed on turn 1" in await carol.get_last_post().click_button("Fates")


async def test_a_finished_match_is_corrected_and_reopened_with_a_new_seed(server):
    alice, organizer, results = server.alice, server.organizer, []

    async def record_result(_, row, __):
        results.append((row.winner, row.ruling))

    server.bot.referee.result_hooks.append(record_result)
    opener, opponent = await server.advance_to_bidding()
    await opener.run_command("bid", tons="250")
    suggestions = await organizer.list_suggestions("repair rewind", "before")
    await opener.submit_order("floor", tons="100")
    assert await organizer.list_suggestions("repair rewind", "before") == suggestions
    assert suggestions == [f"Step 3 · Bidding · {opener.name} bids 250 tons"]
    await rewind_match(organizer, "3")
    assert await server.list_awaited_users() == [opener]
    assert not (await opener.load_view()).plans.floor
    assert (await run_repair(organizer, "rewind", before="3")).is_refused
    await opener.run_command("bid", tons="240")

    await run_repair(organizer, "decide", result="a draw")
    assert "**A draw**" in alice.get_last_post()
    assert "Ruled a draw" in await alice.run_command("matches")
    assert "This match is over" in await run_repair(organizer, "decide", result="Bob")
    await alice.run_command("judge", reason="I was winning")
    assert await list_judge_calls(server) == [1]
    await run_repair(organizer, "correct", result="Alice")
    assert "from a draw to a win for **Alice**" in alice.get_last_post()
    assert await list_judge_calls(server) == []
    assert "won, by an organizer's ruling" in await alice.run_command("status")
    assert "already" in await run_repair(organizer, "correct", result="Alice")
    await run_repair(organizer, "void")
    assert "Ruled void" in await alice.run_command("status")

    server.bot.referee.generate_seed = lambda: "second"
    (suggestion,) = await organizer.list_suggestions("repair rewind", "before")
    await rewind_match(organizer, suggestion)
    assert sha256(b"second").hexdigest() in alice.get_prompt()
    for user in (opener, opponent):
        await user.get_prompt().click_button("Ready")
    assert "bid 235 tons or less" in alice.get_prompt()
    assert "Ready cannot be taken back" in await opponent.run_command("undo")
    await opponent.run_command("bid", tons="235")
    await run_repair(organizer, "decide", result="double loss")
    assert "**A loss for both**" in alice.get_last_post()
    assert results == [
        (None, "draw"),
        (0, "decided"),
        (None, "void"),
        (None, None),
        (None, "double loss"),
    ]
    files = {
        attachment.filename: await attachment.read()
        for attachment in (await alice.get_last_post().click_button("Hashes")).message.attachments
    }
    assert re.findall(r"text: (\w+)\nentropy", files["match-1-proofs.txt"].decode()) == [
        "second",
        "seed",
    ]

    removal = await (await alice.run_command("privacy")).click_button("Remove")
    await removal.click_button("Yes")
    newest, *_ = await organizer.list_suggestions("repair rewind", "before")
    await rewind_match(organizer, newest)
    assert "Former player 1 can give no orders" in find_last_post(organizer, "**Repair**")


async def test_a_repair_to_ones_own_match_needs_the_opponent_or_another_organizer(server):
    bob, organizer, judge = server.bob, server.organizer, await make_organizer(server, "Judy")
    await judge.run_command("challenge", server.channel, opponent=bob.member, scenario="spread-out")
    await bob.get_last_post(server.channel).click_button("Accept")
    for _ in range(2):
        assert "asked in its thread" in await run_repair(judge, "decide", result="Judy")
    (request,) = find_posts(server, "asks to end the match as a win for **Judy**")
    token = parse_custom_id(list_components(request.message)[0]["custom_id"])[2]
    assert (await request.click_button("Agree")).is_refused
    assert (await judge.get_last_post().click_button("Agree")).is_refused
    await bob.get_prompt().click_button("Ready")
    assert not find_last_post(bob, "asks to").buttons
    with pytest.raises(UserError, match="moved on"):  # a tap that was already in flight
        await server.bot.repairs.answer_proposal(
            1, token, bob.id, is_organizer=False, is_accepted=True
        )

    await run_repair(judge, "pause")
    await bob.get_last_post().click_button("Agree")
    assert "✅" in await bob.run_command(
        "resume"
    )  # only a neutral organizer's pause binds a player
    await run_repair(judge, "void")
    assert "**Declined**" in await bob.get_last_post().click_button("Decline")
    assert not (await load_match_info(server)).is_over

    await run_repair(organizer, "replace", player="Bob", substitute=organizer.member)
    assert (await bob.get_last_post().click_button("Agree")).is_refused
    await server.restart_bot()
    await judge.get_last_post().click_button("Agree")
    assert [seat.user_id for seat in (await load_match_info(server)).seats] == [
        judge.id,
        organizer.id,
    ]

    await run_repair(judge, "void")
    third = await make_organizer(server, "Third")
    await third.get_last_post().click_button("Agree")
    assert f"agreed to by <@{third.id}>" in find_last_post(bob, "**Repair**")
    assert "**Void**" in bob.get_last_post()


async def test_a_table_result_and_a_substitutes_reach_the_standings(server):
    alice, bob, carol = server.alice, server.bob, await server.add_member("Carol")
    await tournaments.create_tournament(server, alice, bob)
    await tournaments.announce_round(server, first_day="January 3 - January 16", hours=12)
    await tournaments.start_round(server)
    assert parse_deadline_hours(alice.get_prompt()) == [60, 60]  # no clock runs before the round
    for user in (alice, bob):
        await user.run_command("pause")
    await run_repair(server.organizer, "replace", player="Bob", substitute=carol.member)
    assert "running again" in find_last_post(alice, "replace **Bob**")
    assert not (await load_match_info(server)).paused
    result = {"winner": "Carol", "side": "hunters", "bid": "185 t"}
    assert "from 20 to" in await alice.run_command("report", **result | {"bid": "5"})
    assert (await bob.run_command("report", **result)).is_refused
    await alice.run_command("report", alice.dm, **result | {"winner": "Alice"})
    assert (await server.organizer.get_last_post().click_button("Confirm")).is_refused
    assert "**Disputed**" in await carol.get_last_post().click_button("Dispute")
    assert await list_judge_calls(server) == [1]
    assert not (await load_match_info(server)).paused

    await carol.run_command("report", **result | {"winner": "me"})
    assert "Carol played the Hunters, with a bid of 185 tons" in alice.get_last_post()
    assert (await carol.get_last_post().click_button("Confirm")).is_refused
    await server.advance_hours(1)
    await find_last_post(alice, "▶️").click_button("Ready")
    await run_repair(server.organizer, "resume")
    await find_last_post(alice, "reports").click_button("Confirm")
    for message in (find_last_post(alice, "Victory"), await alice.run_command("status")):
        assert "Winning Bid: 185 tons, by Carol" in message
        assert "**Alice** (Watchers)" in message
    assert await tournaments.fetch_points(server) == {"Carol": 1, "Alice": 0}
    assert await list_judge_calls(server) == []
    assert await list_hours_taken(server) == [0, 0]
    await run_repair(server.organizer, "correct", result="Alice")
    assert await tournaments.fetch_points(server) == {"Carol": 0, "Alice": 1}
