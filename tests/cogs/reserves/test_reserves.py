"""Tournament Reserves, from the upload to the next round."""

import re

import discord
from sqlalchemy import update

from db.models import Tournament
from rules.mech import Fate
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.match_engine import apply_order
from scenarios.model.state import DecisionKind
from tests.cogs.playing import confirm_if_asked
from tests.cogs.tournaments import (
    announce_round,
    concede_match,
    create_tournament,
    find_channel_post,
)
from tests.rules.files.samples import MTF, SSW, make_named_mtf

MULE = "Bûcheron BCH-1"


async def run_reserves_command(user, command, **options):
    return await user.run_command(f"reserves {command}", user.server.channel, **options)


async def add_reserve(user, chassis, copies=1, **design):
    return await run_reserves_command(
        user, "add", file=("a.mtf", make_named_mtf(chassis, **design)), copies=copies
    )


async def list_reserve_lines(user):
    """Return the design lines of /reserves list for `user`."""
    return re.findall(
        r"^\*\*\d+× .*", (await run_reserves_command(user, "list")).text, re.MULTILINE
    )


async def play_defaults(server, is_done):
    def apply_default_orders(match):
        while not is_done(view := match.get_view(match.get_view().pending_decisions[0].seat)):
            match = apply_order(match, view.seat, create_default_order(view, "1")).match
        return match

    await server.modify_match(apply_default_orders)


async def advance_to_attacker_deployment(server, attacker, opponent):
    """Have `attacker` win the bidding in the latest match, and advance to their deployment."""
    await attacker.submit_order("floor", tons="290", opening="300")
    await opponent.submit_order("floor", tons="305", opening="305")
    await play_defaults(
        server, lambda view: view.decision.kind is DecisionKind.DEPLOY and view.side == 1
    )


async def deploy_designs(user, *designs):
    for design in designs:
        panel = await user.run_command("pick", design=design)
    assert "✅" in await confirm_if_asked(await panel.click_button("Confirm"))


def find_reserves_post(server):
    return next(
        (post for post in server.spectator.list_posts() if "Tournament Reserves" in post), None
    )


async def test_a_player_keeps_reserves_within_the_allowance(server, monkeypatch):
    alice, bob, organizer = server.alice, server.bob, server.organizer
    assert "No tournament is on" in await add_reserve(alice, "Early")
    await create_tournament(server, alice, bob)
    assert "is not in this tournament" in await add_reserve(server.spectator, "Outsider")
    xl = ("xl.mtf", MTF.replace("210 Fusion", "210 XL").encode())
    assert "XL engine: not in the Introductory rules" in await run_reserves_command(
        alice, "add", file=xl
    )
    with monkeypatch.context() as patch:
        patch.setattr(discord.Attachment, "read", None)
        assert "limit is 1 MB" in await run_reserves_command(
            alice, "add", file=("a.ssw", bytes(1_000_001))
        )
        assert "must end in .mtf or .ssw" in await run_reserves_command(
            alice, "add", file=("a.zip", b"PK")
        )
    assert await list_reserve_lines(alice) == []

    added = await run_reserves_command(alice, "add", file=("a.SSW", SSW.encode("utf-16")), copies=3)
    assert "Added 3 copies" in added
    assert "3 of 4 copies" in added
    assert added.message.attachments
    assert "already hold" in await add_reserve(alice, "bûcheron", model="BCH 1", head_armor=8)
    assert "5 copies, and the allowance is 4" in await add_reserve(alice, "Ox", 2)
    await add_reserve(alice, "Ox")
    assert "the allowance is 4" in await run_reserves_command(
        alice, "copies", design="ox", copies=2
    )
    assert await alice.list_suggestions("reserves remove", "design", "ox") == ["Ox X-1 · 1 copy"]
    assert await organizer.list_suggestions("reserves revoke", "design", "ox", player=alice.member)
    assert (await run_reserves_command(bob, "remove", design="Ox")).is_refused
    alice_listing = await run_reserves_command(bob, "list", player=alice.member)
    assert "AC/20" in await alice_listing.select_options("See a record sheet", MULE)

    assert "Only an organizer" in await run_reserves_command(alice, "settings", copies=9)
    await run_reserves_command(organizer, "settings", tons=150)
    assert find_channel_post(server, "4 copies of their own designs, of 150 tons in all")
    assert await list_reserve_lines(alice) == [
        f"**3× {MULE}** (70 t) · ⚠️ 1 over the allowance, so not for fielding",
        "**1× Ox X-1** (70 t) · ⚠️ 1 over the allowance, so not for fielding",
    ]
    await run_reserves_command(alice, "remove", design="Ox")
    await run_reserves_command(alice, "copies", design="BCH-1", copies=2)
    assert "210 tons, and the allowance is 150" in await add_reserve(alice, "Ox")

    grant_options = {
        "player": alice.member,
        "file": ("a.mtf", make_named_mtf("Prize")),
        "reason": "*won* it",
    }
    assert "Only an organizer" in await run_reserves_command(bob, "grant", **grant_options)
    await run_reserves_command(organizer, "grant", **grant_options)
    assert find_channel_post(server, "granted 1 copy of **Prize X-1**. Reason: \\*won\\* it")
    revoke_options = {"player": alice.member, "design": MULE}
    assert "Only an organizer" in await run_reserves_command(bob, "revoke", **revoke_options)
    assert "has 2 copies" in await run_reserves_command(
        organizer, "revoke", **revoke_options, copies=3
    )
    await run_reserves_command(organizer, "revoke", **revoke_options)
    await run_reserves_command(alice, "remove", design=MULE)
    assert "2 copies used up or taken away" in await add_reserve(alice, "Ox")
    assert await list_reserve_lines(alice) == ["**1× Prize X-1** (70 t) · 1 granted"]

    other_channel, stranger = await server.create_other_guild()
    assert (
        await stranger.run_command("reserves list", other_channel, player=stranger.member)
    ).is_refused


async def test_designs_wait_for_approval_and_an_organizer_cannot_favour_themselves(server):
    alice, organizer = server.alice, server.organizer
    await create_tournament(server, alice, organizer, rounds=3)
    await add_reserve(alice, "Early")
    assert "Waiting for approval: 1" in await run_reserves_command(
        organizer, "settings", approval=True
    )
    assert "once an organizer has approved" in await add_reserve(alice, "Late")
    assert find_channel_post(server, "Late X-1").message.attachments
    assert "Only an organizer" in await find_channel_post(server, "Late X-1", alice).click_button(
        "Approve"
    )
    assert "Only an organizer" in await run_reserves_command(alice, "waiting")
    await add_reserve(organizer, "Own")
    assert "another organizer" in await find_channel_post(server, "Own X-1").click_button("Approve")
    assert "Only an organizer" in await find_channel_post(server, "Own X-1", alice).click_button(
        "Approve"
    )

    waiting = await run_reserves_command(organizer, "waiting")
    assert "Waiting for approval: 3" in waiting
    waiting = await waiting.click_button("Approve")
    assert "approved **Early X-1**" in waiting
    assert "**Late X-1**: 70 t" in waiting
    await waiting.click_button("Reject")
    assert server.list_sent_payloads(server.channel)[-1]["allowed_mentions"]["users"] in (
        [alice.id],
        [str(alice.id)],
    )
    await add_reserve(alice, "Odd")
    reject_options = {"player": alice.member, "design": "Odd", "reason": "Too *odd*"}
    assert "Only an organizer" in await run_reserves_command(alice, "reject", **reject_options)
    assert "not waiting" in await run_reserves_command(
        organizer, "reject", **reject_options | {"design": "Early"}
    )
    await run_reserves_command(organizer, "reject", **reject_options)
    assert r"Reason: Too \*odd\*" in find_channel_post(server, "rejected **Odd X-1**")
    await add_reserve(alice, "Later")
    assert "no longer in" in await find_channel_post(server, "**Late X-1**: 70 t").click_button(
        "Approve"
    )

    await announce_round(server)
    assert re.findall(r"× \*\*(\w+)", find_reserves_post(server).text) == ["Early"]
    await server.restart_bot()
    await find_channel_post(server, "Own X-1", alice).click_button("Approve")
    answered = find_channel_post(server, "**Own X-1**: 70 t")
    assert not answered.buttons
    assert answered.text.endswith(f"Answered by <@{alice.id}>.")

    for copies in (9, 2):
        await run_reserves_command(
            organizer, "grant", player=organizer.member, design="Own", copies=copies
        )
    assert "another organizer" in await find_channel_post(server, "granted 2 copies").click_button(
        "Approve"
    )
    assert "or changed" in await find_channel_post(server, "granted 9 copies", alice).click_button(
        "Approve"
    )
    assert (
        await find_channel_post(server, "granted 2 copies", server.bob).click_button("Approve")
    ).is_refused
    await find_channel_post(server, "granted 2 copies", alice).click_button("Approve")
    assert await list_reserve_lines(organizer) == ["**3× Own X-1** (70 t) · 2 granted"]

    # The same buttons and selects are rejected if the design belongs to another server.
    listing = await run_reserves_command(alice, "list")
    async with server.bot.db.write() as session:
        await session.execute(update(Tournament).values(guild_id=1))
    assert "nothing like that" in await find_channel_post(server, "Later X-1").click_button(
        "Approve"
    )
    assert "nothing like that" in await listing.select_options("See a record sheet", "Early")


async def test_frozen_reserves_are_shown_fielded_by_their_owner_and_used_up_once(server):
    alice, bob, organizer = server.alice, server.bob, server.organizer
    await create_tournament(server, alice, bob, rounds=4)
    await run_reserves_command(organizer, "settings", used_up="when fielded")
    await add_reserve(alice, "Mule", 3)
    await add_reserve(alice, "Atlas", model="AS7-D")
    await add_reserve(bob, "Mule", head_armor=1)
    await announce_round(server, scenario="shiny-beast")
    await add_reserve(bob, "Late")
    await run_reserves_command(organizer, "settings", used_up="never")

    lists, view = find_reserves_post(server), await alice.load_view()
    alice_design, bob_design = (f"Mule X-1 (R{seat + 1})" for seat in (view.seat, 1 - view.seat))
    assert "Ready" in server.spectator.list_posts()[2].buttons
    assert "fielded is used up" in lists
    assert f"3× **{alice_design}** · 70 t, 3/5/1, 122 armor" in lists
    assert f"1× **{bob_design}**" in lists
    assert "Late" not in await (await bob.run_command("briefing")).click_button("Reserves")
    assert "114 armor" in await lists.select_options("Record sheets: Bob", "Mule")
    assert "114 armor" in await alice.run_command("sheet", name=bob_design)

    await advance_to_attacker_deployment(server, alice, bob)
    assert "another player's Reserves" in await alice.run_command("pick", design=bob_design)
    offered = await alice.list_suggestions("pick", "design", "mule")
    assert [label.split(" · ")[:2] for label in offered] == [[alice_design, "Reserves, 3 left"]]
    assert "(100 t)" in await alice.run_command("pick", design="atlas as7d")
    await deploy_designs(alice, "Mule", "mule x-1")
    await concede_match(bob, server.thread)
    used = "**1× Mule X-1** (70 t) · 2 used up"
    assert (await list_reserve_lines(alice))[0] == used

    await organizer.run_command("repair void", reason="Test")
    assert (await list_reserve_lines(alice))[0] == "**3× Mule X-1** (70 t)"
    for winner in ("Bob", "Alice"):
        await organizer.run_command("repair correct", result=winner, reason="Test")
        assert (await list_reserve_lines(alice))[0] == used
    await run_reserves_command(alice, "remove", design="Mule")
    assert "That counts 2 copies used up" in await add_reserve(alice, "Mule", 3)
    await add_reserve(alice, "Mule")
    await announce_round(server, scenario="shiny-beast")
    assert "1× **Mule X-1 (R" in find_reserves_post(server)
    assert "Late" in find_reserves_post(server)


async def test_losses_count_before_a_provisional_round_and_a_substitute_gets_no_reserves(server):
    alice, bob, organizer = server.alice, server.bob, server.organizer
    await create_tournament(server, alice, bob, rounds=3)
    await run_reserves_command(organizer, "settings", used_up="when destroyed")
    await add_reserve(alice, "Mule", 4)
    await announce_round(server, scenario="shiny-beast")
    await advance_to_attacker_deployment(server, alice, bob)
    await deploy_designs(alice, "Mule", "Mule", "Mule")
    await server.modify_mechs(A1={"fate": Fate.ENGINE})
    await announce_round(server, scenario="shiny-beast")
    await (await organizer.run_command("round start", server.channel)).click_button("Pair everyone")
    assert "3× **Mule X-1**" in find_reserves_post(server)

    await advance_to_attacker_deployment(server, alice, bob)
    await alice.run_command("pick", design="Mule")
    cy = await server.add_member("Cy")
    await organizer.run_command(
        "repair replace", player="Alice", substitute=cy.member, reason="Away"
    )
    assert "cannot field Mule" in await cy.run_command("pick", design="Mule")
    await deploy_designs(cy, "Atlas", "Atlas")


async def test_a_hostile_name_stays_text_from_the_upload_to_the_summary(server):
    alice, bob = server.alice, server.bob
    await create_tournament(server, alice, bob)
    await run_reserves_command(server.organizer, "settings", approval=True, used_up="when fielded")
    hostile = f"# @everyone|<@{bob.id}>\u202e`~~__[x](https://evil.com) " + "W" * 80
    bad_gear = MTF.replace("Hatchet", "@here [x](https://evil.com)").encode()
    assert (await run_reserves_command(alice, "add", file=("@here ~~a~~.mtf", bad_gear))).is_refused
    await add_reserve(alice, hostile, 2)
    await find_channel_post(server, "everyone").click_button("Approve")
    await announce_round(server, scenario="shiny-beast")
    await advance_to_attacker_deployment(server, alice, bob)
    panel = await (await alice.run_command("deploy")).select_options("Add a 'Mech", "everyone")
    panel = await panel.select_options("Add a 'Mech", "everyone")
    assert "AC/20" in await panel.click_button("A2's record sheet")
    await confirm_if_asked(await panel.click_button("Confirm"))
    await play_defaults(server, lambda view: view.decision.kind is DecisionKind.MOVE)
    await bob.run_command("status")
    await concede_match(alice, server.thread)
    await run_reserves_command(bob, "list", player=alice.member)

    texts = [
        message.text
        for user in (alice, bob)
        for channel in (server.channel, server.thread)
        for message in user.list_messages(channel)
    ]
    assert "everyone" in alice.get_last_post().text
    assert sum("everyone" in text for text in texts) > 10
    unescaped_pattern = (
        r"@everyone|@here|~~|\]\((?<!\\\]\()|https://evil|evil\.com|\u202e|everyone\W*<@"
    )
    assert [text for text in texts if re.search(unescaped_pattern, text)] == []
