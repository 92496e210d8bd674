"""/setup checks player and organizer permissions, and DMs list only commands that work there."""

import discord
import pytest

from bot.access.permissions import PERMISSIONS


async def run_setup_with_overwrites(server, everyone_permissions, **roles):
    guild = server.channel.guild
    overwrites = {
        guild.me: discord.PermissionOverwrite.from_pair(PERMISSIONS, ~PERMISSIONS),
        guild.default_role: discord.PermissionOverwrite(**everyone_permissions),
    }
    staff = guild.create_role("Admins", permissions=discord.Permissions(administrator=True))
    for name, allowed in roles.items():
        overwrites[guild.create_role(name)] = discord.PermissionOverwrite(**allowed)
    channel = guild.create_text_channel("games", overwrites=overwrites)
    await server.env.settle()
    return await (await server.add_member("Admin", staff)).run_command("setup", channel)


@pytest.mark.parametrize(
    ("flag", "name"),
    [
        ("use_application_commands", "Use Application Commands"),
        ("send_messages_in_threads", "Send Messages in Threads"),
    ],
)
async def test_a_permission_that_players_lack_is_named(server, flag, name):
    reply = await run_setup_with_overwrites(server, {flag: False})
    assert f"members lack **{name}**, so they cannot play" in reply
    assert "✅" not in reply


async def test_a_private_channel_names_the_role_that_can_play(server):
    reply = await run_setup_with_overwrites(
        server, {"view_channel": False}, Players={"view_channel": True}
    )
    assert "so players need the role <@&" in reply
    assert reply.text.count("<@&") == 1


@pytest.mark.parametrize("mentionable", [False, True])
async def test_an_organizers_role_that_cannot_be_pinged_is_pointed_out(server, mentionable):
    role = server.channel.guild.create_role("Judges", mentionable=mentionable)
    await server.env.settle()
    named = await server.organizer.run_command("tournament organizers", role=role)
    for reply in (named, await server.organizer.run_command("setup")):
        assert ("will not let me ping" in reply) is not mentionable


async def test_a_dm_lists_no_command_that_needs_a_server(server):
    listed = {name.split()[0] for name in server.alice.member.user.available_commands()}
    assert {"orders", "move", "matches", "help", "privacy"} <= listed
    assert not listed & {
        *("challenge", "practice", "setup", "standings", "tournament"),
        *("round", "repair", "reserves", "designs", "scenario"),
    }
