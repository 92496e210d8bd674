"""`batchall backup` and `restore`. With a running bot: see tests/bot/hosting/test_hosting.py."""

import asyncio
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock

from bot.cli.main import main
from db.backups import list_backups
from db.files import DatabaseError
from db.schema import prepare_database
from tests.bot.harness import execute_sql, open_harness
from tests.db import corruption


@pytest.fixture(scope="module")
def template_database(tmp_path_factory):
    prepare_database(path := tmp_path_factory.mktemp("fresh") / "batchall.db")
    return path


@pytest.fixture
def database_path(template_database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BATCHALL_DATABASE", "batchall.db")
    return Path(shutil.copy(template_database, "batchall.db"))


@pytest.fixture
def run_cli(capsys):
    def run_command(*arguments):
        exit_code = main([str(argument) for argument in arguments])
        return exit_code, "".join(capsys.readouterr()).strip()

    return run_command


def list_marker_keys(path):
    return [key for (key,) in execute_sql(path, "SELECT key FROM memos WHERE value = 'note'")]


def insert_marker(connection, key):
    connection.execute("INSERT INTO memos VALUES (?, 'note')", [key])


def test_a_backup_has_the_committed_data_in_one_private_file(database_path, run_cli):
    with closing(sqlite3.connect(database_path)) as bot:
        with bot:
            insert_marker(bot, "still in the log")
        insert_marker(bot, "not committed")
        first, second = (Path(run_cli("backup")[1]) for _ in range(2))
    assert set(Path("backups").resolve().iterdir()) == {first, second}
    assert first != second
    assert list_marker_keys(first) == ["still in the log"]
    assert [path.stat().st_mode & 0o777 for path in (first, first.parent)] == [0o600, 0o700]


def test_a_backup_goes_to_the_given_path_and_replaces_nothing(database_path, run_cli):
    Path("usb").mkdir()
    assert Path(run_cli("backup", "usb")[1]).parent == Path("usb")
    assert run_cli("backup", "é ?#.db") == (0, "é ?#.db")
    for existing_path in ("é ?#.db", database_path):
        exit_code, output = run_cli("backup", existing_path)
        assert exit_code == 1
        assert "never replaces a file" in output
    assert run_cli("backup", "nowhere/a.db") == (1, "batchall: There is no folder nowhere.")
    corruption.break_table_page(database_path)
    assert run_cli("backup", "bad.db")[0] == 1
    database_path.unlink()
    assert run_cli("backup") == (1, "batchall: There is no database at batchall.db.")
    assert sorted(path.name for path in Path().iterdir()) == ["usb", "é ?#.db"]


@pytest.mark.parametrize(
    "corrupt", [None, corruption.replace_with_text, corruption.set_newer_revision]
)
def test_a_restore_keeps_the_replaced_database_and_leaves_no_old_wal(
    database_path, run_cli, corrupt
):
    execute_sql(database_path, "INSERT INTO memos VALUES ('before', 'note')")
    run_cli("backup", "old.db")
    corruption.execute_without_checkpoint(
        database_path, "INSERT INTO memos VALUES ('after', 'note')"
    )
    if corrupt:
        corrupt(database_path)
    exit_code, output = run_cli("restore", "old.db")
    assert exit_code == 0
    assert not Path("batchall.db-wal").exists()
    assert list_marker_keys(database_path) == ["before"]
    assert database_path.stat().st_mode & 0o777 == 0o600
    (replaced_path,) = Path("backups").glob("*replaced.db")
    assert str(replaced_path) in output
    if corrupt is not corruption.replace_with_text:
        assert set(list_marker_keys(replaced_path)) == {"before", "after"}


@pytest.mark.parametrize(
    ("corrupt", "expected_text"),
    [
        *corruption.REJECTION_CASES,
        (corruption.break_index_page, "damaged"),
        (Path.unlink, "There is no database at old.db"),
        (lambda path: path.write_bytes(b""), "is empty"),
    ],
)
def test_an_invalid_file_is_not_restored(database_path, run_cli, corrupt, expected_text):
    run_cli("backup", "old.db")
    corrupt(Path("old.db"))
    before = corruption.read_directory_files(database_path)
    exit_code, output = run_cli("restore", "old.db")
    assert exit_code == 1
    assert expected_text in output
    assert "old.db" in output
    assert "\n" not in output
    assert corruption.read_directory_files(database_path) == before


def test_nothing_is_restored_under_another_program_or_a_bot_that_cannot_be_asked(
    database_path, run_cli
):
    run_cli("backup", "old.db")
    assert "is the database itself" in run_cli("restore", database_path)[1]
    with closing(sqlite3.connect(database_path)) as other:
        with other:
            insert_marker(other, "since")
        assert "Another program has" in run_cli("restore", "old.db")[1]
    with FileLock("batchall.db.lock"):
        assert "did not stand aside" in run_cli("restore", "old.db")[1]
    assert list_marker_keys(database_path) == ["since"]


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can give files away")
def test_files_restored_by_root_still_belong_to_the_bot(database_path, run_cli):
    run_cli("backup", "old.db")
    os.chown(database_path, 1234, 1234)
    assert run_cli("restore", "old.db")[0] == 0
    assert {path.stat().st_uid for path in Path().rglob("ba*")} == {1234}


def truncate_by_100_bytes(path):
    path.write_bytes(path.read_bytes()[:-100])


def modify_document(path):
    execute_sql(path, "UPDATE documents SET body = replace(body, 'Beast', 'Feast')")


def modify_snapshot(path):
    execute_sql(path, "UPDATE snapshots SET blob = substr(blob, 1, 40) || zeroblob(40)")


def delete_order(path):
    execute_sql(path, "DELETE FROM orders WHERE number = 1")


def delete_board(path):
    execute_sql(
        path, "DELETE FROM documents WHERE hash IN (SELECT body ->> 'board' FROM documents)"
    )


@pytest.mark.parametrize(
    ("corrupt", "expected_text"),
    [
        (truncate_by_100_bytes, "its end is missing"),
        (modify_document, "documents does not match its hash"),
        (modify_snapshot, "snapshots does not match its hash"),
        (delete_order, "rows are missing"),
        (delete_board, "rows are missing"),
    ],
)
async def test_damage_that_sqlite_passes_is_neither_backed_up_nor_restored(
    database_path, run_cli, corrupt, expected_text
):
    async with open_harness(database_path) as harness:
        await harness.advance_to_bidding(scenario="shiny-beast")
    assert (await asyncio.to_thread(run_cli, "backup", "good.db"))[0] == 0
    corrupt(database_path)
    exit_code, output = await asyncio.to_thread(run_cli, "backup")
    assert exit_code == 1
    assert expected_text in output
    assert "damaged" in output
    assert not list_backups(database_path)

    corrupt(Path(shutil.copy("good.db", "bad.db")))
    exit_code, output = await asyncio.to_thread(run_cli, "restore", "bad.db")
    assert exit_code == 1
    assert "damaged" in output
    assert (await asyncio.to_thread(run_cli, "restore", "good.db"))[0] == 0


def test_a_backup_that_has_changed_by_one_byte_is_not_restored(database_path, run_cli):
    with closing(sqlite3.connect(database_path)) as bot, bot:
        insert_marker(bot, "round four")
    run_cli("backup", "old.db")
    Path("old.db").write_bytes(Path("old.db").read_bytes().replace(b"round four", b"round five"))
    exit_code, output = run_cli("restore", "old.db")
    assert exit_code == 1
    assert "has changed since it was made" in output


@pytest.mark.parametrize("destroy", [Path.unlink, lambda path: path.write_bytes(b"")])
@pytest.mark.parametrize("backed_up", [True, False])
def test_a_used_database_that_is_emptied_or_gone_is_not_started_afresh(
    database_path, run_cli, destroy, backed_up
):
    prepare_database(database_path)
    advice = f"batchall restore {run_cli('backup')[1]}" if backed_up else "no backups"
    destroy(database_path)
    before = corruption.read_directory_files(database_path)
    with pytest.raises(DatabaseError, match="has been used") as raised:
        prepare_database(database_path)
    assert advice in str(raised.value)
    assert corruption.read_directory_files(database_path) == before
