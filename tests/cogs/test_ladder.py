"""Rated matches, the effect of repairs and data removal on ratings, and rematches."""

from bot.ladder import compute_ladder
from tests.cogs import tournaments
from tests.cogs.repairs.test_repairs import rewind_match, run_repair
from tests.cogs.skirmishes import concede_match, open_skirmish


async def get_ladder_text(server, **options):
    return (await server.spectator.run_command("ladder", server.channel, **options)).text


async def test_a_challenge_is_rated_only_if_both_agree(server):
    for accept, options in (("Accept", {}), ("Accept, unrated", {"rated": True})):
        await open_skirmish(server, accept, **options)
        await concede_match(server.alice)
        result = server.bob.get_last_post(server.channel)
        assert "Victory" in result
        assert "ladder" not in result
    assert "No rated match" in await get_ladder_text(server)


async def test_the_ladder_follows_corrections_a_void_a_reopening_and_privacy(server):
    alice, bob, organizer = server.alice, server.bob, server.organizer
    await open_skirmish(server, "Accept, rated", rated=True)
    await concede_match(alice)
    assert "**1. Bob** 1053? · 1-0-0\n**2. Alice** 947? · 0-0-1" in await get_ladder_text(server)
    assert "Lost against Bob (-53) · Skirmish" in await get_ladder_text(server, player=alice.member)
    await run_repair(organizer, "correct", result="draw")
    assert "**1. Alice** 1000? · 0-1-0\n**1. Bob** 1000?" in await get_ladder_text(server)
    assert "Corrected" in bob.get_last_post(server.channel)
    assert "A draw" in bob.get_last_post(server.channel)
    await run_repair(organizer, "void")
    assert "No rated match" in await get_ladder_text(server)
    await rewind_match(organizer, (await organizer.list_suggestions("repair rewind", "before"))[0])
    assert "No rated match" in await get_ladder_text(server)
    await concede_match(bob)
    await (await (await bob.run_command("privacy")).click_button("Remove my data")).click_button(
        "Yes"
    )
    assert "**1. Alice** 1053? · 1-0-0" in await get_ladder_text(server)
    assert "2." not in await get_ladder_text(server)
    assert "Won against Former player" in await get_ladder_text(server, player=alice.member)
    assert "data removed" in await alice.get_last_post(server.channel).click_button("Rematch")


async def test_a_draw_moves_unequal_ratings_towards_each_other(server):
    await server.start_match(rated=True)
    await concede_match(server.alice)
    await server.start_match(rated=True)
    await run_repair(server.organizer, "decide", result="draw")
    entries = await compute_ladder(server.bot.db, server.channel.guild.id)
    changes = {entry.name: entry.matches[-1].rating_change for entry in entries}
    assert changes["Bob"] < 0 < changes["Alice"]


async def test_a_tournament_match_is_always_rated_on_its_own_server(server):
    await tournaments.create_tournament(server, server.alice, server.bob)
    await tournaments.announce_round(server)
    await concede_match(server.bob)
    assert "**1. Alice** 1053?" in await get_ladder_text(server)
    channel, stranger = await server.create_other_guild()
    assert "No rated match" in await stranger.run_command("ladder", channel)


async def test_a_rematch_has_the_same_conditions_and_is_offered_once(server):
    alice, bob, channel = server.alice, server.bob, server.channel
    await open_skirmish(server, "Accept, rated", rated=True, battle_value=3000, turns=6, hours=12)
    await concede_match(alice)
    await server.restart_bot()
    assert "for its two players" in await server.spectator.get_last_post(channel).click_button(
        "Rematch"
    )
    alice_post, bob_post = alice.get_last_post(channel), bob.get_last_post(channel)
    await bob_post.click_button("Rematch")
    assert "offered already" in await alice_post.click_button("Rematch")
    offer = alice.get_last_post(channel)
    assert f"challenges <@{alice.id}> to **Skirmish**: 3,000 BV, 6 turns. Rated" in offer
    await offer.click_button("Accept, rated")
    assert (await alice.load_view()).scenario.turns == 6
    assert "12 hours" in alice.list_posts()[0]
