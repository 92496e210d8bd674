"""Challenges."""

import discord

from bot.access.permissions import PERMISSIONS
from tests.cogs.tournaments import announce_round


async def test_a_challenge_in_a_round_takes_its_conditions(server):
    await announce_round(server, label="Round 4", attacks="book", hours=48)
    await server.start_match(scenario="spread-out")
    briefing = server.spectator.list_posts()[0]
    assert "Round 4, January 1" in briefing
    assert "48 hours" in briefing
    assert "book order" in briefing


async def test_accepting_opens_a_thread_with_the_briefing_and_pings_both(server):
    await server.start_match("shiny-beast")
    assert server.thread.name == "Alice v Bob: The Shiny Beast of Thought"
    briefing, prompt = server.spectator.list_posts()
    assert "Possession" in briefing
    assert briefing.message.attachments
    assert "press Ready" in prompt
    assert server.list_pinged_users() == [server.alice, server.bob]
    (challenge,) = [post for post in server.bob.list_posts(server.channel) if "challenges" in post]
    assert "accepted" in challenge
    assert challenge.buttons == []


async def test_only_the_named_opponent_accepts(server):
    await server.alice.run_command(
        "challenge", server.channel, opponent=server.bob.member, scenario="spread-out"
    )
    for user, reason in ((server.alice, "your own"), (server.spectator, "someone else")):
        reply = await user.get_last_post(server.channel).click_button("Accept")
        assert reply.is_refused
        assert reason in reply
    assert (await server.spectator.get_last_post(server.channel).click_button("Decline")).is_refused
    assert "declined" in await server.bob.get_last_post(server.channel).click_button("Decline")
    assert server.channel.threads == []


async def test_anyone_accepts_an_open_challenge(server):
    await server.alice.run_command("challenge", server.channel, scenario="spread-out")
    await server.spectator.get_last_post(server.channel).click_button("Accept")
    assert server.thread.name.startswith("Alice v Spectator")


async def test_a_thread_that_discord_refuses_leaves_the_challenge_open(server):
    await server.alice.run_command("challenge", server.channel, scenario="spread-out")
    challenge = server.bob.get_last_post(server.channel)
    path = f"/channels/{server.channel.id}/messages/{challenge.message.id}/threads"
    server.env.inject_error("POST", path, status=400, code=160006, message="Too many threads")
    assert "Too many threads" in await challenge.click_button("Accept")
    await challenge.click_button("Accept")
    assert "press Ready" in server.bob.get_last_post()


async def test_challenges_that_cannot_be_played_are_refused(server):
    alice, channel = server.alice, server.channel
    assert "yourself" in await alice.run_command(
        "challenge", channel, opponent=alice.member, scenario="spread-out"
    )
    await server.start_match()
    assert "not in a thread" in await alice.run_command("challenge", scenario="spread-out")


async def test_a_missing_permission_is_named(server):
    guild, allowed = server.env.guild, PERMISSIONS & ~discord.Permissions(attach_files=True)
    overwrite = discord.PermissionOverwrite.from_pair(allowed, ~allowed)
    channel = guild.create_text_channel("locked", overwrites={guild.me: overwrite})
    await server.env.settle()
    reply = await server.alice.run_command("challenge", channel, scenario="spread-out")
    assert reply.is_refused
    assert reply.text.endswith("give me: Attach Files.")


async def test_a_name_full_of_markdown_stays_text(server):
    user = server.env.create_user("x", global_name="**@everyone** `_" + "y" * 16)
    member = server.env.guild.add_member(user)
    await member.slash(server.channel, "challenge", scenario="shiny-beast")
    await server.bob.get_last_post(server.channel).click_button("Accept")
    await member.slash(server.thread, "ready")
    assert "\\*\\*@\u200beveryone\\*\\* \\`\\_" in server.bob.get_last_post()
