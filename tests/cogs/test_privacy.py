"""Data removal, by /privacy and by the host."""

import asyncio
from pathlib import Path

import pytest
from sqlalchemy import JSON, BigInteger

from bot.cli.main import main
from db import erasure
from db.models import Base
from tests.bot.harness import dump_database, execute_sql
from tests.cogs import tournaments
from tests.cogs.paused_workers import pause_workers, restart_and_wake_workers
from tests.cogs.test_uploads import RIDGE_MAP, RIDGE_RUN_TOML, upload_file
from tests.rules.files.samples import make_named_mtf

NAME, REASON, DESIGN = "Wilhelmina", "My cat sat on the phone", "Kittenbane"


def test_every_column_that_could_hold_a_user_is_covered():
    """If this fails, add the new column to `db.erasure` and document it in docs/privacy.md."""
    columns = {str(column): column for table in Base.metadata.tables.values() for column in table.c}
    handled = [
        *(attribute for pair in erasure.ALIASED_COLUMNS for attribute in pair if attribute),
        *erasure.DELETED_COLUMNS,
    ]
    non_user_suffixes = (
        "guild_id",
        "channel_id",
        "thread_id",
        "message_id",
        "role_id",
        "parent_id",
    )
    non_user_suffixes += ("interaction_id", "prompt_id", "report_id")
    candidate_columns = {
        name
        for name, column in columns.items()
        if not name.endswith(non_user_suffixes)
        and (
            isinstance(column.type, BigInteger | JSON)
            or name.endswith(("user_id", "name", "reason"))
        )
    }
    assert candidate_columns - {str(attribute.expression) for attribute in handled} == {
        "players.undone_clocks",  # seconds
        "matches.posted",  # event indexes
        "mailboxes.sent_posts",  # message ids, event indexes, seats and deadlines
        *("rounds.size", "challenges.size", "matches.size"),  # numbers and maps
        *(f"{table}.level" for table in ("rounds", "challenges", "matches", "reserve_settings")),
        *("library_designs.name", "library_maps.name"),  # host data
        "library_name_changes.new_name",  # host data
        *("posts.details", "holdings.name"),  # deleted by other means
        *("proposals.reason", "proposals.substitute_name"),  # deleted with their row
        "challenge_seats.name",  # deleted with its row
        # server data
        *("added_designs.name", "tournaments.name", "uploads.name", "mailboxes.told"),
    }


def find_traces(path, user_id, *texts):
    """Return the encodings of `user_id` and `texts` that occur in the file `path` or its WAL."""
    data = b"".join(file.read_bytes() for file in (path, Path(f"{path}-wal")) if file.exists())
    encoded_ids = [user_id.to_bytes(8), str(user_id).encode()]
    return [
        pattern for pattern in (*encoded_ids, *(text.encode() for text in texts)) if pattern in data
    ]


async def test_a_player_goes_from_every_table_and_their_opponents_lose_nothing(server):
    channel, bob, path = server.channel, server.bob, server.bot.db.path
    removed_user = await server.add_member(NAME)
    await tournaments.create_tournament(server, removed_user, bob, rounds=3)
    await removed_user.run_command(
        "reserves add", channel, file=("cat.mtf", make_named_mtf("Fielded"))
    )
    await tournaments.announce_round(server, label="Round 1")
    await removed_user.run_command(
        "reserves add", channel, file=("cat.mtf", make_named_mtf(DESIGN))
    )
    first_thread = server.thread
    await tournaments.concede_match(bob, first_thread)
    await removed_user.run_command(
        "challenge", channel, opponent=server.alice.member, scenario="shiny-beast"
    )
    await server.alice.get_last_post(channel).click_button("Accept")
    live_thread = server.thread
    await removed_user.run_command("snooze", removed_user.dm, hours=1)
    await bob.run_command(
        "challenge", channel, opponent=removed_user.member, scenario="shiny-beast"
    )
    question = await (await removed_user.run_command("privacy", removed_user.dm)).click_button(
        "Remove my data"
    )
    assert "You concede 1 match in progress" in question
    with pause_workers():
        await removed_user.run_command("practice", channel, scenario="spread-out")
        await removed_user.run_command("judge", live_thread, reason=REASON)
        await removed_user.run_command("report", live_thread, winner=NAME, side="Beast", bid="200")
    assert execute_sql(path, "SELECT asker_id FROM proposals") == [(removed_user.id,)]
    assert len(find_traces(path, removed_user.id, NAME, REASON, DESIGN)) == 5

    question = await question.click_button("Yes")
    assert "You concede 2 matches in progress" in question
    assert "Your data is removed" in await question.click_button("Yes")
    assert find_traces(path, removed_user.id, NAME, REASON, DESIGN) == []

    assert execute_sql(path, "SELECT DISTINCT phase FROM matches") == [("over",)]
    assert await tournaments.fetch_points(server) == {"Former player 1": 1, "Bob": 0}
    assert execute_sql(path, "SELECT withdrawn FROM entrants ORDER BY id") == [(1,), (0,)]
    *_, note, summary = server.alice.list_posts(live_thread)
    assert "has had their data removed" in note
    assert f"**Victory** for <@{server.alice.id}>" in summary
    assert "Former player 1" in await bob.run_command("matches", channel)
    for command in ("status", "record"):
        assert not (await bob.run_command(command, first_thread)).is_refused
    assert (
        await tournaments.find_channel_post(server, "challenges", removed_user).click_button(
            "Accept"
        )
    ).is_refused
    assert "no match in progress" in await removed_user.run_command("status", removed_user.dm)
    second_question = await (await removed_user.run_command("privacy", channel)).click_button(
        "Remove"
    )
    assert "I keep nothing about you" in await second_question.click_button("Yes")

    # The next removal is also immediate, but its vacuum is deferred for the hour and survives a
    # restart.
    await (await (await bob.run_command("privacy", bob.dm)).click_button("Remove")).click_button(
        "Yes"
    )
    assert str(bob.id) not in "".join(dump_database(path))
    assert find_traces(path, bob.id)
    await restart_and_wake_workers(server)
    assert find_traces(path, bob.id) == []


@pytest.fixture
def run_cli(server, monkeypatch, capsys):
    monkeypatch.setenv("BATCHALL_DATABASE", str(server.bot.db.path))

    async def run_cli(*arguments):
        await server.bot.release_resources()
        code = await asyncio.to_thread(main, [str(argument) for argument in arguments])
        await restart_and_wake_workers(server)
        return code, capsys.readouterr().out

    return run_cli


async def test_the_host_removes_someone_who_has_left_and_then_a_server(
    server, run_cli, monkeypatch
):
    path, alice, guild_id = server.bot.db.path, server.alice, server.channel.guild.id
    other_channel, stranger = await server.create_other_guild()
    await stranger.run_command("practice", other_channel, scenario="shiny-beast")
    await upload_file(server.organizer, *RIDGE_MAP)
    await upload_file(server.organizer, "run.toml", RIDGE_RUN_TOML)
    await tournaments.create_tournament(server, alice, server.bob)
    await server.bob.run_command(
        "reserves add", server.channel, file=("cat.mtf", make_named_mtf(DESIGN))
    )
    await tournaments.announce_round(server, scenario="Ridge run")

    monkeypatch.setattr("builtins.input", lambda _: "")
    assert (await run_cli("forget", "user", alice.id))[0] == 1
    assert find_traces(path, alice.id)
    code, output = await run_cli("forget", "user", alice.id, "--yes")
    assert code == 0
    assert output.startswith("Removed user")
    assert find_traces(path, alice.id, "Alice") == []
    assert await tournaments.fetch_points(server) == {"Bob": 1, "Former player 1": 0}

    monkeypatch.setattr("builtins.input", lambda _: "Yes")
    assert (await run_cli("forget", "server", guild_id))[0] == 0
    assert (
        find_traces(path, guild_id, "Bob", "Long Ridge", "Ridge run", DESIGN)
        == find_traces(path, server.channel.id)
        == []
    )
    assert "press Ready" in await stranger.run_command("status", other_channel.threads[0])
    assert "Nothing is kept" in (await run_cli("forget", "server", guild_id))[1]
