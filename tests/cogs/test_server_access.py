"""A private bot serves the servers that have data, and those that its owner has enabled."""

import pytest

from db.erasure import erase_server
from tests.bot.harness import dump_database


async def restart_as_private(server):
    await server.restart_bot()
    await server.bot.server_access.restrict_servers()
    server.bot.owner_id = server.spectator.id


@pytest.fixture
async def foreign_server(server):
    """The channel and organizer of a server with no data, while the first server has a match."""
    await server.start_match()
    channel, stranger = await server.create_other_guild()
    await restart_as_private(server)
    return channel, stranger


async def test_another_server_is_refused_and_nothing_is_stored(server, foreign_server):
    channel, stranger = foreign_server
    expected_contents = dump_database(server.bot.db.path)
    for command, options in [
        ("practice", {"scenario": "spread-out"}),
        ("tournament create", {"name": "Cup"}),
        ("setup", {}),
    ]:
        reply = await stranger.run_command(command, channel, **options)
        assert reply.is_refused
        assert "has not enabled this server" in reply
    assert await stranger.member.autocomplete(channel, "practice", "scenario", "") == []
    assert "private bot" in await stranger.run_command("snooze", stranger.dm, hours=1)
    assert dump_database(server.bot.db.path) == expected_contents
    assert "✅" in await server.alice.get_prompt().click_button("Ready")


async def test_a_dm_works_for_the_users_of_an_enabled_server(server, foreign_server):
    assert not (await server.bob.run_command("status", server.bob.dm)).is_refused
    newcomer = await server.add_member("Carol")
    await newcomer.run_command("help", server.channel)
    assert not (await newcomer.run_command("snooze", newcomer.dm, hours=1)).is_refused


async def test_privacy_works_on_any_server_and_in_any_dm(server, foreign_server):
    channel, stranger = foreign_server
    question = await (await stranger.run_command("privacy", channel)).click_button("Remove")
    assert not (await question.click_button("No")).is_refused
    question = await (await stranger.run_command("privacy", stranger.dm)).click_button("Remove")
    assert "I keep nothing about you" in await question.click_button("Yes")


async def test_the_owner_enables_a_server_until_its_data_is_removed(server):
    await restart_as_private(server)
    assert (await server.alice.run_command("help", server.channel)).is_refused
    assert "is enabled" in await server.spectator.run_command("setup", server.channel)
    assert not (await server.alice.run_command("help", server.channel)).is_refused
    await restart_as_private(server)
    assert not (await server.alice.run_command("help", server.channel)).is_refused

    async with server.bot.db.write() as session:
        assert await erase_server(session, server.channel.guild.id)
    await restart_as_private(server)
    assert (await server.alice.run_command("help", server.channel)).is_refused
